#include "backend/host/entry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "backend/pthread/interface.hpp"
#include "model/program/array_data.hpp"
#include "model/program/context.hpp"

namespace kpnc::host {
namespace {

void check_keeps_its_state(const Kernel& kernel) {
  for (const Function& function : kernel.functions) {
    if (kernel.has_lasting_state || !function.state || kernel.states[*function.state].variables.empty())
      continue;
    throw UserError(
        "host-call", function.location,
        fmt::format("{} has persistent variables, which a MEX file would reset at every call", function.name),
        "Pass them in as arguments, and return them as results.");
  }
}

bool is_ignored(const Binding& argument) { return !argument.array && !argument.parameter && !argument.fixed; }

bool has_members(const std::vector<Packing>& packings) {
  return std::ranges::any_of(packings, [](const Packing& it) { return it.kind != Packing::Kind::Binding; });
}

// The struct of global variables after the arguments, if there is one.
const Packing* globals_of(const Kernel& kernel) {
  const std::vector<Packing>& all = kernel.packed_arguments;
  return !all.empty() && all.back().name == "global" ? &all.back() : nullptr;
}

void print_packings(c::Writer& out, const std::vector<Packing>& packings) {
  for (const Packing& packing : packings) {
    const bool is_cell = packing.kind == Packing::Kind::Cell;
    const std::vector<int64_t> shape = packing.shape.empty() ? std::vector<int64_t>{1, 1} : packing.shape;
    out.line("{{{}, {}, {}, {}, {}, (const int64_t[]){{{}}}, {}}},", c::string_literal(packing.name),
             c::string_literal(packing.name.substr(packing.name.rfind('.') + 1)),
             packing.kind == Packing::Kind::Binding ? "NULL"
             : is_cell                              ? "\"cell\""
                                                    : "\"struct\"",
             packing.members.size(), shape.size(), fmt::join(shape, ", "), packing.takes_more_fields);
    print_packings(out, packing.members);
  }
}

// Prints the C functions `enter` and `end_session`. They use none of the user's names, which could clash with
// those of mex.h.
class EntryPrinter {
 public:
  EntryPrinter(c::Writer& out, const Kernel& kernel, const EntryOptions& options, bool can_stop)
      : out_(out), kernel_(kernel), options_(options), can_stop_(can_stop), interface_(kernel) {
    check_keeps_its_state(kernel);
    for (size_t at = 0; at < kernel.parameters.size(); ++at)
      sizes_[kernel.parameters[at]] = fmt::format("size{}", at);
    c::ParameterNames all_sizes = sizes_;
    for (size_t at = 0; at < kernel.found_sizes.size(); ++at)
      all_sizes[kernel.found_sizes[at]] = fmt::format("found_size{}", at);
    syntax_ = c::index_syntax(all_sizes);
    for (const size_t array : interface_.arrays) {
      if (has_found_size(kernel, array)) found_.insert(array);
    }
    std::ranges::copy_if(kernel.results, std::back_inserter(results_),
                         [&](const Binding& result) { return !is_updated_in_place(kernel, result); });
  }

  void print() {
    out_.line("#include \"{}\"", interface_.header());
    out_.blank();
    for (size_t at = 0; at < kernel_.arguments.size(); ++at) describe("argument", at, kernel_.arguments[at]);
    for (size_t at = 0; at < results_.size(); ++at) describe("result", at, results_[at]);
    describe("argument_packings", kernel_.packed_arguments);
    describe("result_packings", kernel_.packed_results);
    out_.blank();
    out_.open("static void end_session(kpnc_session* session)");
    out_.line("kpnc_release_held(session);");
    if (interface_.stepping)
      out_.line("{}(session->state), session->state = NULL;", interface_.stepping->close);
    out_.close();
    out_.blank();
    out_.open("static kpnc_outcome enter(kpnc_host* host)");
    out_.line("kpnc_release_held(host->session);");
    unpack_arguments();
    check_classes();
    find_sizes();
    check_arguments();
    out_.blank();
    make_results(false);
    call();
    make_results(true);
    store_results();
    out_.line("kpnc_release_held(host->session);");
    out_.line("return KPNC_DONE;");
    out_.close();
    out_.blank();
  }

 private:
  bool is_c() const { return kernel_.notation == Notation::C; }

  void describe(std::string_view role, size_t number, const Binding& binding) {
    if (is_ignored(binding)) return;
    out_.line("static const kpnc_variable {}{} = {{{}, \"{}\", {}, {}}};", role, number,
              c::string_literal(binding.name), binding.is_text ? "char" : binding.type.name(),
              binding.type.bytes(), binding.imaginary.has_value());
  }

  void describe(std::string_view name, const std::vector<Packing>& packings) {
    if (!has_members(packings)) return;
    out_.line("static const kpnc_packing {}[] = {{", name);
    print_packings(out_, packings);
    out_.line("}};");
  }

  // The rank and the extents, as arguments of a C call.
  std::string shape_of(const Binding& binding) const {
    std::vector<std::string> extents;
    if (binding.array) {
      for (const IndexExpr& extent : extents_of(kernel_, *binding.array))
        extents.push_back(to_string(extent, syntax_));
    } else if (const auto found = options_.fixed_shapes.find(binding.name);
               found != options_.fixed_shapes.end()) {
      for (const int64_t extent : found->second) extents.push_back(std::to_string(extent));
    }
    if (is_c() && extents.empty()) return "0, NULL";
    if (!is_c() && extents.size() < 2) extents.resize(2, "1");
    return fmt::format("{}, (const int64_t[]){{{}}}", extents.size(), c::join(extents));
  }

  // Prints code after which given[k] is the value of the kernel's argument k.
  void unpack_arguments() {
    const std::vector<Packing>&arguments = kernel_.packed_arguments, &results = kernel_.packed_results;
    out_.line("KPNC_TRY(kpnc_check_counts(host, {}, {}, {}));",
              is_c() ? kernel_.arguments.size() : arguments.size() - (globals_of(kernel_) ? 1 : 0),
              is_c() ? results_.size() : results.size(), options_.has_exact_results);
    out_.line("host->result_packings = {};", has_members(results) ? "result_packings" : "NULL");
    if (!has_members(arguments))
      return out_.line("KPNC_UNUSED const kpnc_value* const given = host->arguments;");
    out_.line("kpnc_value given[{}], *next = given;", kernel_.arguments.size() + 1);
    out_.line("const kpnc_packing* packing = argument_packings;");
    out_.line(
        "for (int at = 0; at < {}; ++at) KPNC_TRY(kpnc_unpack(host, &host->arguments[at], &packing, &next));",
        arguments.size());
  }

  void check_classes() {
    for (size_t at = 0; at < kernel_.arguments.size(); ++at) {
      if (!is_ignored(kernel_.arguments[at]))
        out_.line("KPNC_TRY(kpnc_check_class(host, &given[{0}], &argument{0}));", at);
    }
  }

  void find_size(const std::string& parameter) {
    const std::string &size = sizes_.at(parameter), comment = c::comment_text(parameter);
    if (const auto scalar =
            std::ranges::find(kernel_.arguments, std::optional(parameter), &Binding::parameter);
        scalar != kernel_.arguments.end()) {
      out_.line("int64_t {} = 0;  // {}", size, comment);
      return out_.line(
          "KPNC_TRY(kpnc_whole_number(host, kpnc_count(&given[{0}]) == 1 ? (double)*(const "
          "{1}*)given[{0}].real : 0.5, "
          "argument{0}.name, &{2}));",
          scalar - kernel_.arguments.begin(), c::type_name(scalar->type), size);
    }
    for (size_t at = 0; at < kernel_.arguments.size(); ++at) {
      if (!kernel_.arguments[at].array) continue;
      const std::vector<Dimension>& dimensions = kernel_.arrays[*kernel_.arguments[at].array].dimensions;
      for (size_t which = 0; which < dimensions.size(); ++which) {
        if (!kernel_.context.is_subset(dimensions[which].extent.eq_set(parameter_aff(parameter)))) continue;
        const std::string extent = is_c() && dimensions.size() == 1
                                       ? fmt::format("kpnc_count(&given[{}])", at)
                                       : fmt::format("kpnc_extent(&given[{}], {})", at, which);
        return out_.line("const int64_t {} = {};  // {}", size, extent, comment);
      }
    }
    throw UserError("symbolic-sizes", kernel_.location,
                    fmt::format("the size {} does not follow from any argument", parameter),
                    fmt::format("Fix it: --param {}=VALUE", parameter));
  }

  // Checks the context here, ahead of the kernel's own check: outside it, a result's extents could be
  // negative.
  void find_sizes() {
    for (const std::string& name : kernel_.parameters) find_size(name);
    const IndexExpr is_valid = index_test(kernel_.context, all_parameters());
    if (is_valid == 1) return;
    std::string format = "it needs %s, but";
    std::string values = c::string_literal(context_text(kernel_.context));
    for (const auto& [name, size] : sizes_) {
      format += fmt::format("{} {} is %.0f", name == sizes_.begin()->first ? "" : ",", name);
      values += ", (double)" + size;
    }
    out_.open("if (!({}))", to_string(is_valid, syntax_));
    out_.line("return kpnc_refuse(host, KPNC_OTHER_SHAPE, {}, {});", c::string_literal(format), values);
    out_.close();
  }

  void check_fixed_value(size_t number, const Binding& argument) {
    std::vector<std::string> literals;
    std::vector<std::string> numbers;
    for (const Value& value : *argument.fixed) {
      literals.push_back(c::literal(argument.type, value));
      numbers.push_back(to_string(argument.type, value));
    }
    const std::string elements =
        literals.empty() ? "NULL"
                         : fmt::format("(const {}[]){{{}}}", c::type_name(argument.type), c::join(literals));
    out_.line("KPNC_TRY(kpnc_check_value(host, &given[{0}], &argument{0}, {1}, {2}, {3}));", number, elements,
              literals.size(), c::string_literal(c::join(numbers, " ")));
  }

  void check_apart(size_t written) {
    for (size_t at = 0; at < kernel_.arguments.size(); ++at) {
      if (at != written && kernel_.arguments[at].array)
        out_.line("KPNC_TRY(kpnc_check_apart(host, &given[{0}], &argument{0}, &given[{1}], &argument{1}));",
                  written, at);
    }
  }

  // The host's error may jump out of the entry at once, so allocations are kept in the session, to be freed
  // later.
  std::string held(size_t array) const { return fmt::format("host->session->held[{}]", array); }

  void check_arguments() {
    const bool is_complex =
        std::ranges::any_of(kernel_.arguments, [](const Binding& it) { return it.imaginary.has_value(); });
    if (is_complex || !found_.empty()) out_.line("KPNC_TRY(kpnc_hold(host, {}));", kernel_.arrays.size());
    for (size_t at = 0; at < kernel_.arguments.size(); ++at) {
      const Binding& argument = kernel_.arguments[at];
      if (is_ignored(argument)) continue;
      const bool is_pointer = is_c() && argument.array && !kernel_.arrays[*argument.array].dimensions.empty();
      out_.line("KPNC_TRY(kpnc_check_{1}(host, &given[{0}], argument{0}.name, {2}));", at,
                is_pointer ? "length" : "shape", shape_of(argument));
      if (is_updated_in_place(kernel_, argument)) check_apart(at);
      if (argument.array) given_[*argument.array] = {fmt::format("given[{}].real", at), at};
      if (argument.fixed) check_fixed_value(at, argument);
      if (!argument.imaginary) continue;
      given_[*argument.imaginary] = {fmt::format("imaginary{}", at), at};
      out_.line("void* imaginary{} = NULL;", at);
      out_.line("KPNC_TRY(kpnc_imaginary(host, &given[{0}], &argument{0}, &{1}, &imaginary{0}));", at,
                held(*argument.imaginary));
    }
  }

  // Lets the kernel write an array straight into the first result that holds it. If the array is also an
  // argument, the result starts as a copy, since the caller's elements must not change.
  void place(size_t array, const std::string& elements) {
    if (!placed_.insert(array).second) return;
    out_.line("void* const array{} = {};", array, elements);
    if (const auto found = given_.find(array); found != given_.end())
      out_.line("kpnc_store(array{0}, {1}, &given[{2}], &argument{2});", array, found->second.elements,
                found->second.argument);
  }

  // Allocates results: after the call those whose size the data decide, and before it the others.
  void make_results(bool is_after_call) {
    for (size_t at = 0; at < results_.size(); ++at) {
      const Binding& result = results_[at];
      ensure(result.array.has_value(), "a result is an array");
      if (found_.contains(*result.array) != is_after_call) continue;
      out_.line("kpnc_value made{} = {{NULL, {}, NULL, NULL, false, 0, NULL, NULL}};", at, shape_of(result));
      out_.line("KPNC_TRY(kpnc_make_result(host, {0}, &result{0}, {1}, &made{0}));", at,
                result.stays_complex);
      if (is_after_call) continue;
      place(*result.array, fmt::format("made{}.real", at));
      if (result.imaginary) place(*result.imaginary, fmt::format("made{}.imaginary", at));
    }
  }

  void call() {
    std::vector<std::string> arguments;
    if (interface_.stepping) {
      out_.line("if (!host->session->state) host->session->state = {}();", interface_.stepping->open);
      out_.line(R"(if (!host->session->state) return kpnc_lack_room(host, "its state");)");
      arguments.emplace_back("host->session->state");
    }
    for (const std::string& name : kernel_.parameters) arguments.push_back(sizes_.at(name));
    for (const size_t array : found_)
      out_.line("{} array{} = NULL;", pthread::pointer_type(kernel_.arrays[array]), array);
    for (const size_t array : interface_.arrays) {
      arguments.push_back(found_.contains(array)    ? fmt::format("&array{}", array)
                          : placed_.contains(array) ? fmt::format("array{}", array)
                                                    : given_.at(array).elements);
    }
    for (const std::string& name : kernel_.found_sizes) {
      out_.line("int64_t {} = 0;  // {}", syntax_.parameter(name), c::comment_text(name));
      arguments.push_back("&" + syntax_.parameter(name));
    }
    arguments.emplace_back("&run");
    out_.line("kpnc_run run = {{0}};");
    if (can_stop_) out_.line("kpnc_watch watch;\nkpnc_start_watch(host, &watch);");
    out_.line("const kpnc_status status = {}({});",
              interface_.stepping ? interface_.stepping->step : interface_.function, c::join(arguments));
    for (const size_t array : found_) out_.line("{} = array{};", held(array), array);
    if (can_stop_) out_.line("KPNC_TRY(kpnc_end_watch(host, &watch));");
    out_.line("KPNC_TRY(kpnc_outcome_of(host, status, &run));");
  }

  void store_results() {
    for (size_t at = 0; at < results_.size(); ++at) {
      const Binding& result = results_[at];
      out_.line("kpnc_store(made{0}.real, array{1}, &made{0}, &result{0});", at, *result.array);
      if (result.imaginary)
        out_.line("kpnc_store(made{0}.imaginary, array{1}, &made{0}, &result{0});", at, *result.imaginary);
    }
  }

  struct Given {
    std::string elements;
    size_t argument;
  };

  c::Writer& out_;
  const Kernel& kernel_;
  const EntryOptions& options_;
  const bool can_stop_;
  const pthread::Interface interface_;
  std::vector<Binding> results_;  // The results that the host allocates.
  c::ParameterNames sizes_;
  IndexSyntax syntax_;
  std::map<size_t, Given> given_;  // By array.
  std::set<size_t> placed_;
  std::set<size_t> found_;  // The arrays that the kernel allocates.
};

GeneratedFiles with_headers(const std::string& name, const c::Writer& out, const char* own_header) {
  GeneratedFiles files = {{name, out.text()}};
  for (const char* path : {"runtime/kpnc_host.h", "runtime/kpnc_entry.h", own_header})
    add_embedded(files, path);
  return files;
}

}  // namespace

bool is_updated_in_place(const Kernel& kernel, const Binding& binding) {
  if (kernel.notation != Notation::C || !binding.array) return false;
  const Array& array = kernel.arrays[*binding.array];
  return array.is_output && !array.dimensions.empty() &&
         std::ranges::count(kernel.arguments, binding.array, &Binding::array) > 0;
}

GeneratedFiles mex_gateway(const Kernel& kernel, const EntryOptions& options) {
  if (kernel.notation != Notation::Matlab) {
    throw UserError("option-conflict", kernel.location, "a MEX file is made from a MATLAB function",
                    "For a C kernel, use --target pthread.");
  }
  c::Writer out;
  out.comment(fmt::format("Generated by kpnc: the MEX gateway of {}. Build it in this folder with one of:",
                          kernel.name));
  out.comment(fmt::format("  mkoctfile --mex -O3 -march=native -o {} *.c", kernel.name));
  out.comment(fmt::format("  mex COPTIMFLAGS='-O3 -march=native' -output {} *.c", kernel.name));
  out.line("#include \"kpnc_math.h\"\n\n#include \"kpnc_entry.h\"\n#include \"kpnc_mex.h\"");
  EntryPrinter(out, kernel, options, false).print();
  out.line(
      "static kpnc_session only_session;\n\nstatic void on_clear(void) {{ end_session(&only_session); }}\n");
  out.open("void mexFunction(int nlhs, mxArray* plhs[], int nrhs, const mxArray* prhs[])");
  out.line("mexAtExit(on_clear);");
  out.line("kpnc_mex_call call;");
  out.line("kpnc_mex_start(&call, nlhs, nrhs, prhs);");
  if (const Packing* globals = globals_of(kernel)) {
    std::vector<std::string> names;
    for (const Packing& global : globals->members) names.push_back(c::string_literal(global.name));
    out.line("kpnc_mex_add_globals(&call, {}, (const char*[]){{{}}});", names.size(), c::join(names));
  }
  out.line("call.host.session = &only_session;");
  out.line("call.host.takes_real_for_complex = true;");
  out.line("kpnc_mex_finish(&call, enter(&call.host), plhs);");
  out.close();
  return with_headers(kernel.name + ".c", out, "runtime/kpnc_mex.h");
}

GeneratedFiles library_entry(const Kernel& kernel, const EntryOptions& options) {
  c::Writer out;
  out.line("#ifndef _GNU_SOURCE\n#define _GNU_SOURCE\n#endif");
  out.line("#include \"kpnc_math.h\"\n\n#include \"kpnc_library.h\"");
  EntryPrinter(out, kernel, options, true).print();
  out.line("KPNC_EXPORT kpnc_outcome kpnc_library_call(kpnc_host* host) {{ return enter(host); }}");
  out.line("KPNC_EXPORT void kpnc_library_end(kpnc_session* session) {{ end_session(session); }}");
  return with_headers("kpnc_library.c", out, "runtime/kpnc_library.h");
}

}  // namespace kpnc::host
