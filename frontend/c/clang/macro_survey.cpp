#include "frontend/c/clang/macro_survey.hpp"

#include <algorithm>

#include "frontend/c/clang/system_types.hpp"

namespace kpnc::c_source {
namespace {

// The tokens of each line. A backslash at the end of a line joins it to the next.
std::vector<std::vector<Token>> lines_of(const std::vector<Token>& tokens, std::string_view text) {
  std::vector<std::vector<Token>> lines;
  size_t line_end = 0;
  for (const Token& token : tokens) {
    if (token.offset >= line_end) {
      lines.emplace_back();
      line_end = token.offset;
      do {
        line_end = text.find('\n', line_end + 1);
      } while (line_end != std::string_view::npos &&
               (text.substr(0, line_end).ends_with('\\') || text.substr(0, line_end).ends_with("\\\r")));
    }
    lines.back().push_back(token);
  }
  return lines;
}

class MacroSurvey {
 public:
  MacroSurvey(TranslationUnit& clang, const std::vector<CXCursor>& top_level, SourceLayout& layout)
      : clang_(clang), layout_(layout) {
    for (const CXCursor cursor : top_level) {
      if (cursor.kind != CXCursor_MacroDefinition) continue;
      if (clang.is_in_main_file(cursor) && begin_of(cursor) > layout.region_begin) {
        later_.insert(spelling(cursor));
      } else {
        macros_.insert_or_assign(spelling(cursor), cursor);
      }
    }
  }

  // Whether what has been visited names this type, or one of its constants.
  bool needs(CXCursor type) const {
    const std::vector<CXCursor> parts = children_of(type);
    return pastes_ || seen_.contains(spelling(type)) ||
           std::any_of(parts.begin(), parts.end(), [&](CXCursor part) {
             return part.kind == CXCursor_EnumConstantDecl && seen_.contains(spelling(part));
           });
  }

  void visit(CXCursor declaration) {
    add_definition(declaration);
    const std::vector<Token> tokens = clang_.tokens(declaration);
    add_system_switches(tokens);
    // Windows packs bit-fields in its own way, which moves the members after them.
    if (declaration.kind != CXCursor_FunctionDecl && std::ranges::count(tokens, ":", &Token::text) > 0)
      add_switch("_WIN32");
    // For each open #if, the compiler's own macros that it tests, such as _OPENMP. They matter only once the
    // #if turns out to hold more than pragmas.
    std::vector<std::vector<std::string>> reserved;
    for (const auto& line : lines_of(tokens, clang_.location(declaration).file->text)) {
      const std::string directive = line[0].text == "#" && line.size() > 1 ? line[1].text : "";
      if (directive == "pragma") continue;
      const bool is_test = directive.starts_with("if") || directive.starts_with("elif");
      if (directive.starts_with("if") || reserved.empty()) reserved.emplace_back();
      if (directive == "endif") reserved.pop_back();
      for (size_t at = directive.empty() ? 0 : 2; at < line.size(); ++at) {
        const std::string& name = line[at].text;
        if (!line[at].is_name || name == "defined" || later_.contains(name)) continue;
        if (is_test && name.starts_with('_')) reserved.back().push_back(name);
        if (is_test && !name.starts_with('_')) add_switch(name);
        visit_name(name);
      }
      if (is_test || directive == "else" || directive == "endif") continue;
      for (const std::vector<std::string>& names : reserved) {
        for (const std::string& name : names) add_switch(name);
      }
    }
  }

 private:
  void add_switch(const std::string& name) { layout_.switches[name] = macros_.contains(name); }

  void add_system_switches(const std::vector<Token>& tokens) {
    for (const std::string& name : system_macros_behind(tokens)) add_switch(name);
  }

  void add_definition(CXCursor cursor) {
    // A macro of the command line is in no file.
    if (const auto file = clang_.location(cursor).file)
      layout_.definitions.push_back({file, begin_of(cursor), cursor.kind == CXCursor_MacroDefinition});
  }

  void visit_name(const std::string& name) {
    const auto found = macros_.find(name);
    if (!seen_.insert(name).second || found == macros_.end() || name.starts_with("__") ||
        is_system(found->second))
      return;
    std::vector<Token> body = clang_.tokens(found->second);
    if (!body.empty()) body.erase(body.begin());
    add_system_switches(body);
    std::string text;
    bool is_plain = KPNC_CLANG(Cursor_isMacroFunctionLike)(found->second) == 0;
    for (const Token& token : body) {
      const bool is_apart = !text.empty() && token.offset > (&token - 1)->offset + (&token - 1)->text.size();
      text += (is_apart ? " " : "") + token.text;
      is_plain =
          is_plain && !macros_.contains(token.text) && token.text.find_first_of("\"'#") == std::string::npos;
      pastes_ = pastes_ || token.text == "##";
      if (token.is_name) visit_name(token.text);
    }
    if (is_plain) {
      layout_.macros[name] = text;
    } else {
      add_definition(found->second);
    }
  }

  TranslationUnit& clang_;
  SourceLayout& layout_;
  std::map<std::string, CXCursor> macros_;
  std::set<std::string> later_;  // Macros that are defined only after the kernel's start.
  std::set<std::string> seen_;
  bool pastes_ = false;  // A macro uses ##, and so may name any type.
};

}  // namespace

void survey_preprocessor(TranslationUnit& clang, const std::vector<CXCursor>& top_level, Unit& unit) {
  MacroSurvey macros(clang, top_level, unit.layout);
  std::set<std::string> used = {unit.kernel->name};
  const std::function<void(const Node&)> add_names = [&](const Node& node) {
    if (node.callee != nullptr) used.insert(node.callee->name);
    const Declaration* variable = node.variable;
    if (variable == nullptr || variable->lifetime != Lifetime::Global) return;
    // A global's initial value may name other globals.
    if (used.insert(variable->whole != nullptr ? variable->whole->name : variable->name).second)
      walk_nodes(Node{.form = Form::Declare, .variable = variable}, add_names);
  };
  walk_with_callees(*unit.kernel_code, add_names);
  std::vector<CXCursor> types;
  for (const CXCursor cursor : top_level) {
    if (cursor.kind == CXCursor_MacroExpansion || cursor.kind == CXCursor_MacroDefinition ||
        is_system(cursor) || !clang.location(cursor).file)
      continue;
    if (cursor.kind == CXCursor_InclusionDirective) {
      CXFile included = KPNC_CLANG(getIncludedFile)(cursor);
      CXTranslationUnit parsed = KPNC_CLANG(Cursor_getTranslationUnit)(cursor);
      if (KPNC_CLANG(Location_isInSystemHeader)(KPNC_CLANG(getLocationForOffset)(parsed, included, 0)) != 0)
        continue;
      unit.layout.inclusions.push_back(
          {clang.location(cursor).file, begin_of(cursor), end_of(cursor), clang.source(included)});
    } else if (cursor.kind == CXCursor_TypedefDecl || cursor.kind == CXCursor_EnumDecl ||
               cursor.kind == CXCursor_StructDecl) {
      types.push_back(cursor);
    } else if (used.contains(spelling(cursor))) {
      macros.visit(cursor);
    }
  }
  const auto visit_if_needed = [&](CXCursor type) {
    const bool is_needed = macros.needs(type);
    if (is_needed) macros.visit(type);
    return is_needed;
  };
  while (std::erase_if(types, visit_if_needed) > 0) {
  }
}

}  // namespace kpnc::c_source
