// A drop-in has five ways to notice that the user's compiler reads the file otherwise than Clang did:
//
//   SourceLayout::switches     At the kernel's start, a name is still defined, or still undefined.
//   SourceLayout::macros       At the kernel's start, a macro still stands for the same tokens.
//   SourceLayout::given_macros At the file's start, a macro from -D still expands to the same text.
//   SourceLayout::definitions  No #if has left out a place in the file.
//   SourceLayout::layout_tests No flag such as -fshort-enums or -fpack-struct has changed a type.
//
// A check that fails makes the original loops run. So each one is as narrow as it can be.
#include "frontend/c/clang/macro_survey.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "frontend/c/clang/cursors.hpp"
#include "frontend/c/clang/source_lines.hpp"
#include "frontend/c/clang/system_types.hpp"

namespace kpnc::c_source {
namespace {

// Clang claims to be gcc 4.2.
bool is_compiler_version(const std::string& name) {
  return name.starts_with("__GNUC_") || name.starts_with("__clang") || name == "__STDC_VERSION__";
}

// An OpenMP directive that divides work among the threads that run it, or keeps them apart.
bool is_team_directive(const SourceLine& line) {
  static const std::set<std::string> kWords = {"atomic", "barrier", "critical", "for",   "loop",
                                               "masked", "master",  "sections", "single"};
  return line.word(0) == "omp" && kWords.contains(line.word(1));
}

bool is_declared_const(CXCursor variable) {
  return std::ranges::any_of(levels_of(type_of(variable)),
                             [](CXType level) { return KPNC_CLANG(isConstQualifiedType)(level) != 0; });
}

void add_globals_named(CXCursor declaration, std::set<std::string>& names) {
  const auto collect = [](CXCursor below, CXCursor, CXClientData found) {
    if (below.kind == CXCursor_DeclRefExpr &&
        KPNC_CLANG(getCursorLinkage)(KPNC_CLANG(getCursorReferenced)(below)) > CXLinkage_NoLinkage)
      static_cast<std::set<std::string>*>(found)->insert(spelling(below));
    return CXChildVisit_Recurse;
  };
  KPNC_CLANG(visitChildren)(declaration, collect, &names);
}

// Whether the name is some of the pieces, joined.
bool is_made_of(const std::string& name, const std::set<std::string>& pieces) {
  std::vector<size_t> joints = {0};
  for (size_t end = 1; end <= name.size(); ++end) {
    if (std::ranges::any_of(joints,
                            [&](size_t begin) { return pieces.contains(name.substr(begin, end - begin)); }))
      joints.push_back(end);
  }
  return joints.back() == name.size();
}

[[noreturn]] void refuse_storage_order(const Location& location) {
  throw UserError("c-type", location, "scalar_storage_order is not supported in a kernel",
                  "Use a plain struct, and swap the bytes with shifts and masks.");
}

class MacroSurvey {
 public:
  MacroSurvey(TranslationUnit& clang, const std::vector<CXCursor>& top_level, SourceLayout& layout)
      : clang_(clang), layout_(layout) {
    CXTranslationUnit parsed = KPNC_CLANG(Cursor_getTranslationUnit)(clang.root());
    add_file(KPNC_CLANG(getFile)(parsed, spelling(clang.root()).c_str()));
    bool is_past_start = false;
    for (const CXCursor cursor : top_level) {
      if (cursor.kind != CXCursor_MacroDefinition && cursor.kind != CXCursor_InclusionDirective) continue;
      is_past_start =
          is_past_start || (clang.is_in_main_file(cursor) && begin_of(cursor) > layout.region_begin);
      if (cursor.kind == CXCursor_MacroDefinition) {
        definitions_[spelling(cursor)].push_back(cursor);
        if (!is_past_start) at_start_.insert_or_assign(spelling(cursor), cursor);
      } else if (!is_system(cursor) && clang.location(cursor).file) {
        CXFile included = KPNC_CLANG(getIncludedFile)(cursor);
        if (KPNC_CLANG(Location_isInSystemHeader)(KPNC_CLANG(getLocationForOffset)(parsed, included, 0)) != 0)
          continue;
        layout.inclusions.push_back(
            {clang.location(cursor).file, begin_of(cursor), end_of(cursor), clang.source(included)});
        add_file(included);
      }
    }
  }

  // Whether what has been visited names this type or variable, or one of an enum's constants.
  bool needs(CXCursor declaration) const {
    if (declaration.kind == CXCursor_VarDecl) return globals_.contains(spelling(declaration));
    return pastes_ || seen_.contains(spelling(declaration)) ||
           std::ranges::any_of(children_of(declaration), [&](CXCursor part) {
             return part.kind == CXCursor_EnumConstantDecl && seen_.contains(spelling(part));
           });
  }

  void visit_declaration(CXCursor declaration) {
    add_definition(declaration);
    add_globals_named(declaration, globals_);
    const auto found = files_.find(clang_.location(declaration).file);
    if (found == files_.end()) return;
    const SourceLines& file = found->second;
    const auto first = std::ranges::lower_bound(file.tokens, begin_of(declaration), {}, &Token::offset);
    auto last = std::ranges::lower_bound(first, file.tokens.end(), end_of(declaration), {}, &Token::offset);
    if (declaration.kind != CXCursor_FunctionDecl) {
      // Clang's extent stops short in `struct s { ... } PACKED;` and in `int x = TWICE(N);`.
      last = std::ranges::find(last, file.tokens.end(), ";", &Token::text);
      // Windows packs bit-fields in its own way, which moves the members after them.
      if (std::ranges::count(first, last, ":", &Token::text) > 0) add_switch("_WIN32");
    }
    if (std::ranges::count(first, last, "struct", &Token::text) > 0) uses_structs_ = true;
    visit_text(file, {first, last});
  }

  // Visits the user's macros that ## may name, as GAIN_2 in `JOIN(GAIN_, MODE)`. Returns whether any was new.
  bool visit_pasted_macros() {
    const size_t known = seen_.size();
    for (const auto& [name, macros] : definitions_) {
      if (pastes_ && !is_system(macros.back()) && is_made_of(name, seen_)) visit_name(name);
    }
    return seen_.size() > known;
  }

  // kpnc has made a constant of a static variable, since no code that Clang saw changes it.
  void keep_unchanged(const std::string& variable) {
    const auto [first, last] = skipped_mentions_.equal_range(variable);
    for (auto mention = first; mention != last; ++mention) keep_branch(mention->second);
  }

  // For the pragmas and flags that act at a distance.
  void finish() {
    // Threads of the caller's may share the kernel's loops, and a drop-in would run them in full on each.
    if (has_team_directive_ && !starts_team_) add_switch("_OPENMP");
    if (seen_.contains("enum")) layout_.layout_tests.emplace_back("sizeof(enum { kpnc_an_enum }) == 4");
    if (!uses_structs_) return;
    // A #pragma pack that is in force at the kernel would pack this struct too.
    if (!has_pack_pragma_) layout_.layout_tests.emplace_back("sizeof(struct { char c; double d; }) == 16");
    if (storage_order_pragma_) refuse_storage_order(*storage_order_pragma_);
    for (const GroupInFile& group : packing_groups_) keep_branch(group);
  }

 private:
  using GroupInFile = std::pair<const SourceLines*, const IfGroup*>;

  void add_file(CXFile handle) {
    const auto [entry, is_new] = files_.try_emplace(clang_.source(handle), clang_, handle);
    if (!is_new) return;
    const SourceLines& file = entry->second;
    for (const SourceLine& line : file.lines) {
      if (line.directive == "undef") undefined_.insert(line.word(0));
      has_pack_pragma_ = has_pack_pragma_ || (line.directive == "pragma" && line.word(0) == "pack");
      if (line.directive == "pragma" && line.word(0) == "scalar_storage_order")
        storage_order_pragma_ = {file.source, static_cast<int>(line.tokens[0].line), 1};
    }
    for (const IfGroup& group : file.groups) {
      for (size_t branch = 0; branch + 1 < group.directives.size(); ++branch) {
        for (const SourceLine& line : file.branch(group, branch))
          index_line(line, {&file, &group}, branch != group.taken);
      }
    }
  }

  void index_line(const SourceLine& line, const GroupInFile& group, bool is_skipped) {
    if (line.directive == "pragma" && line.word(0) == "pack") packing_groups_.push_back(group);
    if (!is_skipped) return;
    if (line.directive == "define" || line.directive == "undef")
      skipped_definitions_.emplace(line.word(0), group);
    for (const Token& token : line.tokens) {
      if (token.is_name) skipped_mentions_.emplace(token.text, group);
    }
  }

  void visit_text(const SourceLines& file, std::span<const Token> tokens) {
    if (tokens.empty()) return;
    const auto is_inside = [&](size_t offset) {
      return tokens.front().offset <= offset && offset <= tokens.back().offset;
    };
    add_system_switches({tokens.begin(), tokens.end()});
    for (const SourceLine& line : lines_of(tokens, file.source->text)) {
      if (line.directive == "pragma") note_pragma(file, line);
      if (!line.directive.empty()) continue;
      for (const Token& token : line.tokens) visit_token(token, file.source);
    }
    for (const IfGroup& group : file.groups) {
      const std::span<const SourceLine> lines =
          std::span(file.lines)
              .subspan(group.directives.front(), group.directives.back() - group.directives.front());
      const auto is_more_than_pragma = [](const SourceLine& line) {
        return line.directive.empty() || line.directive == "define" || line.directive == "undef" ||
               line.directive == "include";
      };
      if (std::ranges::any_of(group.directives,
                              [&](size_t at) { return is_inside(file.lines[at].offset()); }) &&
          std::ranges::any_of(lines, is_more_than_pragma))
        keep_branch({&file, &group});
    }
    for (const Inclusion& inclusion : layout_.inclusions) {
      if (inclusion.in != file.source || !is_inside(inclusion.begin)) continue;
      const SourceLines& included = files_.at(inclusion.included);
      if (visited_files_.insert(&included).second) visit_text(included, included.tokens);
    }
  }

  void note_pragma(const SourceLines& file, const SourceLine& line) {
    has_team_directive_ = has_team_directive_ || is_team_directive(line);
    if (line.word(0) == "omp" && line.word(1) == "parallel" && file.source == layout_.file &&
        layout_.region_begin <= line.offset() && line.offset() < layout_.region_end)
      starts_team_ = true;
  }

  // Makes the drop-in check that the group chooses as it did for Clang. If it chose no branch, there is no
  // place to mark, and the macros in its tests are checked instead.
  void keep_branch(const GroupInFile& place) {
    const auto [file, group] = place;
    if (!kept_groups_.insert(group).second) return;
    if (group->taken) {
      const size_t end = file->lines[group->directives[*group->taken + 1]].offset();
      return layout_.definitions.push_back({file->source, end, false});
    }
    for (const size_t at : group->directives) {
      const SourceLine& line = file->lines[at];
      if (line.directive != "endif") keep_test(line.tokens.subspan(2), line.directive.ends_with("def"));
    }
  }

  // `wants_no_value` is true of the name after #ifdef.
  void keep_test(std::span<const Token> test, bool wants_no_value) {
    for (const Token& token : test) {
      if (!token.is_name) continue;
      const std::string& name = token.text;
      if (std::exchange(wants_no_value, name == "defined")) {
        keep_defined(name);
      } else if (name != "defined" && tested_.insert(name).second) {
        keep_defined(name);
        visit_name(name);
        if (!definitions_.contains(name)) continue;
        for (const CXCursor macro : definitions_.at(name)) keep_test(body_of(macro), false);
      }
    }
  }

  // The check stands at the kernel's start, so it misses an #undef before that, and a #define after it.
  void keep_defined(const std::string& name) {
    add_switch(name);
    if (at_start_.contains(name) && !undefined_.contains(name)) return;
    if (definitions_.contains(name)) keep_definitions(name);
  }

  // Makes the drop-in check that the same #defines and #undefs of the name are read.
  void keep_definitions(const std::string& name) {
    for (const CXCursor macro : definitions_.at(name)) {
      if (!is_system(macro)) add_definition(macro);
    }
    const auto [first, last] = skipped_definitions_.equal_range(name);
    for (auto skipped = first; skipped != last; ++skipped) keep_branch(skipped->second);
  }

  void add_switch(const std::string& name) { layout_.switches[name] = at_start_.contains(name); }

  void add_system_switches(const std::vector<Token>& tokens) {
    for (const std::string& name : system_macros_behind(tokens)) add_switch(name);
  }

  void add_definition(CXCursor cursor) {
    // A macro of the command line is in no file.
    if (const auto file = clang_.location(cursor).file)
      layout_.definitions.push_back({file, begin_of(cursor), cursor.kind == CXCursor_MacroDefinition});
  }

  // The tokens after a macro's name.
  std::vector<Token> body_of(CXCursor macro) const {
    std::vector<Token> body = clang_.tokens(macro);
    if (!body.empty()) body.erase(body.begin());
    return body;
  }

  // What the macro stands for, unless it has arguments, quotes or other macros.
  std::optional<std::string> plain_text_of(CXCursor macro) const {
    if (KPNC_CLANG(Cursor_isMacroFunctionLike)(macro) != 0) return std::nullopt;
    std::string text;
    size_t end = 0;
    for (const Token& token : body_of(macro)) {
      if (definitions_.contains(token.text) || token.text.find_first_of("\"'#") != std::string::npos)
        return std::nullopt;
      text += (!text.empty() && token.offset > end ? " " : "") + token.text;
      end = token.offset + token.text.size();
    }
    return text;
  }

  void visit_token(const Token& token, const std::shared_ptr<const SourceFile>& file) {
    if (token.text == "scalar_storage_order" || token.text == "__scalar_storage_order__")
      refuse_storage_order({file, static_cast<int>(token.line), 1});
    visit_name(token.text);
  }

  void visit_name(const std::string& name) {
    if (!seen_.insert(name).second) return;
    if (!definitions_.contains(name)) {
      if (skipped_definitions_.contains(name)) add_switch(name);
      return;
    }
    const std::vector<CXCursor>& macros = definitions_.at(name);
    if (std::ranges::all_of(macros, is_system)) return visit_system_macro(name);
    for (const CXCursor macro : macros) {
      if (is_system(macro)) continue;
      if (!clang_.location(macro).file && !plain_text_of(macro)) layout_.given_macros.insert(name);
      const std::vector<Token> body = body_of(macro);
      add_system_switches(body);
      for (const Token& token : body) {
        pastes_ = pastes_ || token.text == "##";
        uses_structs_ = uses_structs_ || token.text == "struct";
        visit_token(token, clang_.location(macro).file);
      }
    }
    const auto text = at_start_.contains(name) ? plain_text_of(at_start_.at(name)) : std::nullopt;
    if (text && !is_system(at_start_.at(name))) layout_.macros[name] = *text;
    // A helper may see another definition than the kernel's start does.
    if (!text || macros.size() > 1 || undefined_.contains(name)) keep_definitions(name);
  }

  // Most are the same for every compiler, though they may be spelt otherwise. But strict ISO C has no M_PI,
  // so the file may define its own.
  void visit_system_macro(const std::string& name) {
    if (!at_start_.contains(name) || !(is_compiler_version(name) || skipped_definitions_.contains(name)))
      return;
    if (is_compiler_version(name)) add_switch(name);
    const std::vector<Token> body = body_of(at_start_.at(name));
    if (body.size() == 1 && std::isdigit(static_cast<unsigned char>(body[0].text[0])) != 0)
      layout_.macros[name] = body[0].text;
  }

  TranslationUnit& clang_;
  SourceLayout& layout_;

  // What the user's files hold.
  std::map<std::shared_ptr<const SourceFile>, SourceLines> files_;
  std::map<std::string, std::vector<CXCursor>> definitions_;     // Of each macro, the system's too.
  std::map<std::string, CXCursor> at_start_;                     // The last one before the kernel's start.
  std::set<std::string> undefined_;                              // The names after #undef.
  std::multimap<std::string, GroupInFile> skipped_definitions_;  // By the name after #define or #undef.
  std::multimap<std::string, GroupInFile> skipped_mentions_;
  std::vector<GroupInFile> packing_groups_;  // Those around a #pragma pack.
  bool has_pack_pragma_ = false;
  std::optional<Location> storage_order_pragma_;

  // What the visits have met.
  std::set<std::string> seen_;  // Each token's text.
  std::set<std::string> globals_;
  std::set<std::string> tested_;  // The names whose values an #if needs.
  std::set<const IfGroup*> kept_groups_;
  std::set<const SourceLines*> visited_files_;
  bool pastes_ = false;  // A macro uses ##, and so may name any type.
  bool uses_structs_ = false;
  bool has_team_directive_ = false;
  bool starts_team_ = false;  // The kernel has a #pragma omp parallel.
};

// The kernel's function, its helpers and its globals.
std::set<std::string> names_used_by_kernel(const Unit& unit) {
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
  return used;
}

}  // namespace

void survey_preprocessor(TranslationUnit& clang, const std::vector<CXCursor>& top_level, Unit& unit) {
  MacroSurvey survey(clang, top_level, unit.layout);
  const std::set<std::string> used = names_used_by_kernel(unit);
  // Types, and the variables that the kernel may name only in a sizeof.
  std::vector<CXCursor> others;
  for (const CXCursor cursor : top_level) {
    if (KPNC_CLANG(isDeclaration)(cursor.kind) == 0 || is_system(cursor) || !clang.location(cursor).file)
      continue;
    const std::string name = spelling(cursor);
    const bool is_variable = cursor.kind == CXCursor_VarDecl;
    if (used.contains(name) && (is_variable || cursor.kind == CXCursor_FunctionDecl)) {
      survey.visit_declaration(cursor);
      const auto is_taken_as_constant = [&](const Declaration& one) {
        return one.is_const && one.name == name;
      };
      if (is_variable && !is_declared_const(cursor) &&
          std::ranges::any_of(unit.declarations, is_taken_as_constant))
        survey.keep_unchanged(name);
    } else if (is_variable || cursor.kind == CXCursor_TypedefDecl || cursor.kind == CXCursor_EnumDecl ||
               cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_UnionDecl) {
      others.push_back(cursor);
    }
  }
  const auto visit_if_needed = [&](CXCursor declaration) {
    const bool is_needed = survey.needs(declaration);
    if (is_needed) survey.visit_declaration(declaration);
    return is_needed;
  };
  while (std::erase_if(others, visit_if_needed) > 0 || survey.visit_pasted_macros()) {
  }
  survey.finish();
}

}  // namespace kpnc::c_source
