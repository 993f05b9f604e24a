#include "driver/linked_c.hpp"

#include <dlfcn.h>

#include <array>

#include "backend/c/kernel_printer.hpp"
#include "driver/options.hpp"
#include "driver/tools/compilers.hpp"

namespace kpnc {
namespace {

constexpr size_t kMostPointers = 64;
constexpr std::string_view kSizeMark = "kpnc_size_is ";

template <size_t>
using Pointer = void*;

template <size_t... At>
void call_with(void* function, [[maybe_unused]] void* const* pointers, std::index_sequence<At...> /*which*/) {
  reinterpret_cast<void (*)(Pointer<At>...)>(function)(pointers[At]...);
}

// Element k calls a function of k pointers.
constexpr auto kCallers = []<size_t... Count>(std::index_sequence<Count...>) {
  return std::array<void (*)(void*, void* const*), sizeof...(Count)>{
      [](void* function, void* const* pointers) {
        call_with(function, pointers, std::make_index_sequence<Count>());
      }...};
}
(std::make_index_sequence<kMostPointers + 1>());

// The types of the arguments, then of the results.
std::vector<Type> signature_of(const Function& function) {
  std::vector<Type> types;
  for (const size_t at : function.arguments) types.push_back(function.variables[at].type);
  for (const size_t at : function.results) types.push_back(function.variables[at].type);
  return types;
}

std::string users_type_name(const Type& type) {
  return type.kind == Kind::Opaque ? type.opaque_name : type == Kind::Bool ? "_Bool" : c::type_name(type);
}

std::string prototype_of(const Function& function) {
  Words pointers;
  for (const Type& type : signature_of(function)) {
    pointers.push_back((pointers.size() < function.arguments.size() ? "const " : "") + users_type_name(type) +
                       " *");
  }
  return fmt::format("void {}({})", function.name, pointers.empty() ? "void" : c::join(pointers));
}

std::string renamed(const Function& function) { return "kpnc_traced_" + function.name; }

[[noreturn]] void fail_to_compile(const std::shared_ptr<const SourceFile>& file, const Outcome& outcome) {
  require_working_compiler(Dialect::C);
  throw UserError("linked-c", {file}, "it does not compile as C", outcome.errors);
}

}  // namespace

LinkedC::LinkedC(const Kernel& kernel, const Options& options, Tracing tracing)
    : kernel_(kernel), tracing_(tracing), files_(options.links) {
  for (const std::string& folder : options.frontend.include_folders) flags_.push_back("-I" + folder);
  for (const std::string& macro : options.frontend.definitions) flags_.push_back("-D" + macro);
  for (const Function& function : kernel.functions) {
    if (function.is_linked) functions_.push_back(&function);
  }
  for (const std::string& file : files_) {
    const auto source = read_source(file);
    if (const Outcome outcome = probe(file, "", {"-fsyntax-only"}); outcome.status != 0)
      fail_to_compile(source, outcome);
    std::map<std::string, size_t> sizes = measure_types(file);
    check_declarations(file, sizes);
    code_.opaque_sizes.merge(sizes);
  }
}

// Compiles the text as if it stood at the end of the file.
Outcome LinkedC::probe(const std::string& file, const std::string& text, const Words& flags) const {
  write_file(folder_ / "probe.c", "#include <stdint.h>\nvoid kpnc_probe(void) {\n" + text + "}\n");
  return run_compiler(
      Dialect::C, flags_ + flags + Words{"-include", std::filesystem::absolute(file), folder_ / "probe.c"});
}

// The compiler writes each size into its assembly, so nothing need run.
std::map<std::string, size_t> LinkedC::measure_types(const std::string& file) const {
  std::map<std::string, size_t> sizes;
  for (const Type& type : c::opaque_types_of(kernel_)) {
    const std::string text = fmt::format("__asm__(\".ascii \\\"{}%c0\\\"\" : : \"i\"(sizeof *({}*)0));\n",
                                         kSizeMark, type.opaque_name);
    const std::string assembly = probe(file, text, {"-S", "-o", "-"}).output;
    if (const size_t mark = assembly.find(kSizeMark); mark != std::string::npos) {
      sizes[type.opaque_name] = std::stoul(assembly.substr(mark + kSizeMark.size()));
    }
  }
  return sizes;
}

// A function that is declared with other types than the kernel passes would give nonsense. `verify` would
// miss that, since the reference calls it too.
void LinkedC::check_declarations(const std::string& file,
                                 const std::map<std::string, size_t>& known_types) const {
  const auto call_of = [&](const Function& function) {
    Words pointers;
    for (const Type& type : signature_of(function)) {
      const bool is_known = type.kind != Kind::Opaque || known_types.contains(type.opaque_name);
      pointers.push_back(fmt::format("({}*)0", is_known ? users_type_name(type) : "void"));
    }
    return fmt::format("{}({});\n", function.name, c::join(pointers));
  };
  const Words flags = {"-fsyntax-only", "-fno-builtin", "-Wno-implicit-function-declaration",
                       "-Werror=incompatible-pointer-types", "-Werror=int-conversion"};
  std::string calls;
  for (const Function* function : functions_) calls += call_of(*function);
  if (probe(file, calls, flags).status == 0) return;
  for (const Function* function : functions_) {
    if (probe(file, call_of(*function), flags).status == 0) continue;
    throw UserError(
        "linked-c", function->location,
        fmt::format("{} declares {} with other types than this call has", file, function->name),
        fmt::format("Make it {}, or give the tokens their types with %typedef.", prototype_of(*function)));
  }
}

bool LinkedC::is_traced(const Function& function) const {
  return tracing_ == Tracing::On && function.state && !function.arguments.empty();
}

std::string LinkedC::trace_file(const Function& function) const {
  return folder_ / (renamed(function) + ".bin");
}

// C source with a wrapper for each traced function. The wrapper records the arguments, and calls the
// original, which is compiled under another name.
std::string LinkedC::tracers() const {
  c::Writer out;
  out.line("#include \"kpnc_trace.h\"");
  for (const Function* function : functions_) {
    if (!is_traced(*function)) continue;
    const std::vector<Type> types = signature_of(*function);
    Words pointers;
    for (size_t at = 0; at < types.size(); ++at) pointers.push_back(fmt::format("p{}", at));
    const std::string parameters = "void* " + c::join(pointers, ", void* ");
    out.line("void {}({});", renamed(*function), parameters);
    out.line("void kpnc_tracer_{}({}) KPNC_SYMBOL({});", function->name, parameters,
             c::string_literal(function->name));
    out.open("void kpnc_tracer_{}({})", function->name, parameters);
    out.line("static FILE* trace;");
    for (size_t at = 0; at < function->arguments.size(); ++at) {
      out.line("kpnc_trace(&trace, {}, p{}, {});", c::string_literal(trace_file(*function)), at,
               code_.size_of(types[at]));
    }
    out.line("{}({});", renamed(*function), c::join(pointers));
    out.close();
  }
  return out.text();
}

// Checks with nm that the objects define every function. A linker would silently take one of the same name
// from the C library.
void LinkedC::check_bodies(const Words& objects) const {
  const std::string symbols =
      objects.empty()
          ? ""
          : "\n" + run_tool_or_fail({"nm", "binutils"}, Words{"-P", "-g", "--defined-only"} + objects).output;
  for (const Function* function : functions_) {
    const std::string symbol = is_traced(*function) ? renamed(*function) : function->name;
    if (symbols.find("\n" + symbol + " ") != std::string::npos) continue;
    throw UserError(
        "linked-c", function->location, fmt::format("{} has no body", function->name),
        fmt::format("Name a C file that defines {}, not static: --link FILE.c", prototype_of(*function)));
  }
}

const Words& LinkedC::objects() {
  if (objects_) return *objects_;
  // A file may have a main of its own, for trying the functions by themselves.
  Words flags = flags_ + Words{"-c", "-O3", "-ffp-contract=off", "-fPIC", "-Dmain=kpnc_unused_main"};
  bool has_tracers = false;
  for (const Function* function : functions_) {
    if (!is_traced(*function)) continue;
    flags.push_back(fmt::format("-D{}={}", function->name, renamed(*function)));
    has_tracers = true;
  }
  Words objects;
  for (const std::string& file : functions_.empty() ? Words() : files_) {
    objects.push_back(folder_ / fmt::format("linked_{}.o", objects.size()));
    const Outcome outcome = run_compiler(
        Dialect::C, flags + Words{"-x", "c", std::filesystem::absolute(file), "-o", objects.back()});
    if (outcome.status != 0) fail_to_compile(read_source(file), outcome);
  }
  check_bodies(objects);
  if (has_tracers) {
    GeneratedFiles files = {{"tracers.c", tracers()}};
    add_embedded(files, "runtime/kpnc_math.h");
    add_embedded(files, "runtime/kpnc_system.h");
    add_embedded(files, "runtime/kpnc_trace.h");
    write_files(folder_.path(), files);
    compile_generated_c(
        {"-c", "-fPIC", folder_ / "tracers.c", "-o", objects.emplace_back(folder_ / "tracers.o")});
  }
  if (!objects.empty()) {
    const Outcome outcome = run_compiler(
        Dialect::C,
        objects + Words{"-shared", "-Wl,-Bsymbolic,-z,defs", "-pthread", "-lm", "-o", folder_ / "linked.so"});
    if (outcome.status != 0)
      throw UserError("linked-c", {}, "the files given with --link do not link", outcome.errors);
  }
  return objects_.emplace(std::move(objects));
}

const LinkedCode& LinkedC::code() {
  if (library_ || objects().empty()) return code_;
  void* const handle = dlopen((folder_ / "linked.so").c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr)
    throw UserError("linked-c", {}, fmt::format("cannot load the linked C: {}", dlerror()));
  library_ = std::shared_ptr<void>(handle, dlclose);
  for (const Function* function : functions_) {
    const size_t count = signature_of(*function).size();
    if (count > kMostPointers) {
      throw UserError("too-large", function->location,
                      fmt::format("{} has more than {} arguments and results", function->name, kMostPointers),
                      "Put some of them in a struct.");
    }
    code_.functions[function->name] = [address = dlsym(handle, function->name.c_str()),
                                       count](void* const* pointers) { kCallers[count](address, pointers); };
  }
  return code_;
}

// `verify` hides what the functions print, which would get in between its verdicts.
Launch LinkedC::launch() const { return {tracing_ == Tracing::On ? Streams::Captured : Streams::Shared}; }

std::vector<Trace> LinkedC::take_traces() {
  std::vector<Trace> traces;
  for (const Function* function : functions_) {
    if (!is_traced(*function)) continue;
    Trace& trace = traces.emplace_back(Trace{function->name});
    for (const size_t at : function->arguments) {
      const Type& type = function->variables[at].type;
      trace.arguments.push_back({type, code_.size_of(type)});
    }
    if (std::filesystem::exists(trace_file(*function)))
      trace.bytes = as_bytes(read_file(trace_file(*function)));
    std::filesystem::remove(trace_file(*function));
  }
  return traces;
}

}  // namespace kpnc
