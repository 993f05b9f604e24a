// A drop-in is the user's C file with a call put in, copies of its headers, the generated kernel, and a gate.
#include <algorithm>
#include <regex>

#include "backend/pthread/interface.hpp"
#include "driver/drop_in/gate.hpp"
#include "driver/errors.hpp"
#include "driver/targets/target.hpp"

namespace kpnc {
namespace {

using c_source::SourceLayout;

const std::string kHeaderFolder = "kpnc_headers/";

// Replacements of ranges of a file's bytes, by where they begin.
struct Edit {
  size_t end;
  std::string text;
};
using Edits = std::map<size_t, Edit>;

std::string edited(const std::string& text, const Edits& edits) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  size_t copied = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  std::string result;
  for (const auto& [begin, edit] : edits) {
    result += text.substr(copied, begin - copied) + edit.text;
    copied = edit.end;
  }
  return result + text.substr(copied);
}

// Keeps __LINE__, and the compiler's messages, as they were.
std::string resume_at(const std::string& text, size_t offset) {
  size_t line = 1;
  for (size_t at = 0; at < offset; ++at)
    line += text[at] == '\n' || (text[at] == '\r' && text[at + 1] != '\n') ? 1U : 0U;
  return fmt::format("#line {}\n", line);
}

struct Header {
  std::string name;  // Of its copy.
  const SourceFile* file;
  Edits edits;
};
using Headers = std::map<Path, Header>;

// The user's headers are copied, so that the file needs no -I. `own` gets the edits to its #include lines.
Headers headers_to_copy(const SourceLayout& layout, Edits& own) {
  Headers headers;
  const auto header_of = [&](const SourceFile& file) -> Header& {
    const std::string name = Path(file.path).filename();
    const bool is_taken = std::any_of(headers.begin(), headers.end(),
                                      [&](const auto& other) { return other.second.name == name; });
    return headers
        .try_emplace(std::filesystem::weakly_canonical(file.path),
                     Header{is_taken ? fmt::format("{}_{}", headers.size(), name) : name, &file})
        .first->second;
  };
  for (const c_source::Inclusion& inclusion : layout.inclusions) {
    const bool is_own = inclusion.in == layout.file;
    const std::string name = (is_own ? kHeaderFolder : "") + header_of(*inclusion.included).name;
    (is_own ? own : header_of(*inclusion.in).edits)[inclusion.begin] = {inclusion.end,
                                                                        "#include \"" + name + "\""};
  }
  return headers;
}

// In the drop-in's folder, __has_include("config.h") would no longer find a file of the user's.
void settle_has_include(const SourceFile& file, const std::vector<std::string>& include_folders,
                        Edits& edits) {
  static const std::regex kTest(R"(__has_include[ \t]*\([ \t]*(["<])([^">\n]{1,255})[">][ \t]*\))");
  for (std::sregex_iterator test(file.text.begin(), file.text.end(), kTest), end; test != end; ++test) {
    const auto holds_it = [&](const Path& folder) {
      std::error_code unreadable;
      return std::filesystem::is_regular_file(folder / test->str(2), unreadable);
    };
    const auto begin = static_cast<size_t>(test->position());
    const size_t line = file.text.rfind('\n', begin) + 1;
    const bool is_in_string = std::ranges::count(file.text.substr(line, begin - line), '"') % 2 != 0;
    if (is_in_string) continue;
    if ((test->str(1) == "\"" && holds_it(Path(file.path).parent_path())) ||
        std::ranges::any_of(include_folders, holds_it))
      edits[begin] = {begin + test->str().size(), "(1)"};
  }
}

// Under other flags, an #if may choose other definitions than kpnc saw. So each one that the kernel uses gets
// a marker macro beside it, and the end of the file sets `flag` only if all the markers are defined.
void mark_definitions(const SourceLayout& layout, const std::string& flag, Edits& own, Headers& headers) {
  std::string verdict;
  size_t count = 0;
  for (const auto& [file, offset, is_macro] : layout.definitions) {
    const auto header = headers.find(std::filesystem::weakly_canonical(file->path));
    if (file != layout.file && header == headers.end()) continue;
    const std::string mark = fmt::format("KPNC_MET_{}", count);
    const std::string rest = mark + "\n" + resume_at(file->text, offset);
    Edits& edits = file == layout.file ? own : header->second.edits;
    if (!edits.try_emplace(offset, Edit{offset, is_macro ? rest + "#define " : "\n#define " + rest}).second)
      continue;
    verdict += fmt::format("{}defined {}", count++ == 0 ? "" : " && \\\n    ", mark);
  }
  const size_t end = layout.file->text.size();
  own[end] = {end,
              fmt::format("\n\n#if {0}\nstatic _Bool {1} = 1;\n#endif\n", count == 0 ? "1" : verdict, flag)};
}

// A -D option.
struct GivenMacro {
  std::string parameters;  // With their brackets.
  std::string body;
};

// By name. As for a compiler, the last of two counts.
std::map<std::string, GivenMacro> given_macros(const Options& options) {
  std::map<std::string, GivenMacro> macros;
  for (const std::string& definition : options.frontend.definitions) {
    const size_t equals = definition.find('=');
    const std::string head = definition.substr(0, equals);
    const std::string name = head.substr(0, head.find('('));
    macros[name] = {head.substr(name.size()),
                    equals == std::string::npos ? "1" : definition.substr(equals + 1)};
  }
  return macros;
}

// A function that compares the expansion of the macro with that of kpnc's definition. It stands before the
// user's text, which may define the macro anew.
std::string test_of_given_macro(const std::string& name, const GivenMacro& macro) {
  return fmt::format(
      "#define KPNC_GIVEN_{0}{1} {2}\n"
      "static _Bool kpnc_as_given_{0}(void) {{ return KPNC_SAYS(KPNC_TEXT(KPNC_GIVEN_{0}{1}), {0}{1}); }}\n",
      name, macro.parameters, macro.body);
}

std::string preamble(const Options& options, const SourceLayout& layout, const std::string& declarations) {
  const std::string name = Path(layout.file->path).filename();
  std::string text = "/* Generated by kpnc. Change the original file, not this. */\n";
  for (const auto& [macro, given] : given_macros(options))
    text += fmt::format("#ifndef {0}\n#define {0}{1} {2}\n#endif\n", macro, given.parameters, given.body);
  if (!layout.macros.empty() || !layout.given_macros.empty()) {
    text +=
        "#define KPNC_QUOTE(...) #__VA_ARGS__\n"
        "#define KPNC_TEXT(...) KPNC_QUOTE(__VA_ARGS__)\n"
        "#define KPNC_SAYS(text, ...) (__builtin_strcmp(KPNC_QUOTE(__VA_ARGS__), text) == 0)\n"
        "#define KPNC_STILL(name, text) (KPNC_SAYS(text, name) || KPNC_SAYS(#name, name))\n";
  }
  return text + declarations + fmt::format("#line 1 {}\n", c::string_literal(name));
}

void add_call(const SourceLayout& layout, const GateCode& gate, const std::string& is_same, Edits& edits) {
  const std::string& text = layout.file->text;
  std::string call = fmt::format("{}  {{\n    extern {};\n    const _Bool kpnc_same_macros = {}",
                                 layout.is_whole_function ? "\n" : "", gate.declaration, is_same);
  for (const auto& [name, tokens] : layout.macros)
    call += fmt::format("\n        && KPNC_STILL({}, {})", name, c::string_literal(tokens));
  for (const std::string& test : layout.layout_tests) call += "\n        && " + test;
  for (const auto& [name, was_defined] : layout.switches)
    call += fmt::format("\n#if{}def {}\n        && 0\n#endif\n", was_defined ? "n" : "", name);
  call += ";\n";
  if (!layout.is_whole_function) {
    call += fmt::format("    if (!{}) {{\n", gate.call);
    edits[layout.region_end] = {layout.region_end, "\n    }\n  }\n" + resume_at(text, layout.region_end)};
  } else if (gate.result_type.empty()) {
    call += fmt::format("    if ({}) return;\n  }}\n", gate.call);
  } else {
    call += fmt::format("    {} kpnc_result;\n    if ({}) return kpnc_result;\n  }}\n", gate.result_type,
                        gate.call);
  }
  // The original follows, for when the call declines.
  edits[layout.region_begin] = {layout.region_begin, call + resume_at(text, layout.region_begin)};
}

// Why the kernel cannot stand in for the original, if it cannot.
std::optional<Note> obstacle(const Kernel& kernel, const COrigin& origin) {
  const SourceLayout& layout = origin.layout;
  if (layout.is_whole_function && layout.file->text[layout.region_begin - 1] != '{')
    return Note{
        kernel.location,
        fmt::format("a macro writes the body of {}, so a drop-in cannot put a call in it", kernel.name)};
  return origin.obstacle;
}

}  // namespace

GeneratedFiles compile_pthread(Compilation& compilation) {
  if (!compilation.c_origin()) return generate_pthread(compilation);
  const Options& options = compilation.options();
  const Kernel& kernel = compilation.kernel();
  const SourceLayout& layout = compilation.c_origin()->layout;
  GeneratedFiles files;
  Edits edits;
  Headers headers = headers_to_copy(layout, edits);
  settle_has_include(*layout.file, options.frontend.include_folders, edits);
  for (auto& [path, header] : headers)
    settle_has_include(*header.file, options.frontend.include_folders, header.edits);
  std::string declarations;
  const Path source = layout.file->path;
  if (const std::optional<Note> reason = obstacle(kernel, *compilation.c_origin())) {
    if (!options.allows_fallback)
      throw UserError("option-conflict", reason->location, reason->text,
                      options.types.empty() ? "Without --no-fallback, the original loops are kept."
                                            : "Without --types, the original loops are kept.");
    print_note({reason->location, reason->text + "; the original loops are kept", "original-loops"});
  } else {
    files.merge(generate_pthread(compilation));
    // The prefix keeps the generated symbols from clashing with the user's, and with those for a static
    // kernel of the same name in another file.
    const std::string stem = c::Names().claim(source.stem().string());
    const std::string prefix = stem == kernel.name ? "kpnc_" : "kpnc_" + stem + "_";
    const pthread::Interface interface(kernel);
    std::vector<std::string> functions = {interface.function};
    if (const auto& stepping = interface.stepping)
      functions.insert(functions.end(), {stepping->open, stepping->step, stepping->close});
    for (const std::string& function : functions)
      files.at(interface.header()).insert(0, fmt::format("#define {0} {1}{0}\n", function, prefix));
    const GateCode gate =
        make_gate(compilation, prefix + kernel.name + "_gate",
                  files.contains("kpnc_network.h") ? Reach::WholeArrays : Reach::OwnElements);
    files[kernel.name + "_gate.c"] = gate.source;
    add_embedded(files, "runtime/kpnc_drop_in.h");
    const std::string flag = prefix + kernel.name + "_same_definitions";
    declarations = fmt::format("static _Bool {};\n", flag);
    std::string is_same = flag;
    for (const auto& [name, macro] : given_macros(options)) {
      if (!layout.given_macros.contains(name)) continue;
      declarations += test_of_given_macro(name, macro);
      is_same += fmt::format(" && kpnc_as_given_{}()", name);
    }
    add_call(layout, gate, is_same, edits);
    mark_definitions(layout, flag, edits, headers);
  }
  for (const auto& [path, header] : headers)
    files[kHeaderFolder + header.name] = edited(header.file->text, header.edits);
  // A compiler would take NAME.C for C++.
  std::string name = source.stem().string() + ".c";
  if (files.contains(name)) name.insert(0, "own_");
  files[name] = preamble(options, layout, declarations) + edited(layout.file->text, edits);
  return files;
}

}  // namespace kpnc
