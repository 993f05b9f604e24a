#include "frontend/c/clang/libclang.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "frontend/c/clang/trial_parse.hpp"

namespace kpnc::c_source {
namespace {

std::string way_out_of(const std::string& cause) {
  if (cause.ends_with("file not found")) return "Name its folder: -I FOLDER";
  if (cause.starts_with("bracket nesting")) return "Split it into several statements.";
  return cause.starts_with("#embed") ? "List the numbers, or pass them as an argument." : "";
}

// A backslash at the end of a line joins it to the next, even within or just before a token.
std::string without_line_joins(std::string text) {
  for (const std::string_view join : {"\\\r\n", "\\\n", "\\\r"}) {
    for (size_t at = text.find(join); at != std::string::npos; at = text.find(join, at))
      text.erase(at, join.size());
  }
  return text;
}

}  // namespace

void* libclang_symbol(const char* name) {
  static void* const kLibrary = dlopen(KPNC_LIBCLANG, RTLD_LAZY | RTLD_LOCAL);
  void* symbol = kLibrary == nullptr ? nullptr : dlsym(kLibrary, name);
  if (symbol != nullptr) return symbol;
  throw UserError("missing-tool", {},
                  fmt::format("reading C needs {}, which cannot be loaded", KPNC_LIBCLANG),
                  "Install the package libclang-19-dev.");
}

std::string take_text(CXString text) {
  const char* characters = KPNC_CLANG(getCString)(text);
  std::string copy = characters == nullptr ? "" : characters;
  KPNC_CLANG(disposeString)(text);
  return copy;
}

std::string spelling(CXCursor cursor) { return take_text(KPNC_CLANG(getCursorSpelling)(cursor)); }

std::vector<CXCursor> children_of(CXCursor cursor) {
  std::vector<CXCursor> children;
  const auto collect = [](CXCursor child, CXCursor, CXClientData list) {
    static_cast<std::vector<CXCursor>*>(list)->push_back(child);
    return CXChildVisit_Continue;
  };
  KPNC_CLANG(visitChildren)(cursor, collect, &children);
  return children;
}

bool is_system(CXCursor cursor) {
  return KPNC_CLANG(Location_isInSystemHeader)(KPNC_CLANG(getCursorLocation)(cursor)) != 0;
}

size_t offset_of(CXSourceLocation place) {
  unsigned offset = 0;
  KPNC_CLANG(getExpansionLocation)(place, nullptr, nullptr, nullptr, &offset);
  return offset;
}

size_t begin_of(CXCursor cursor) {
  return offset_of(KPNC_CLANG(getRangeStart)(KPNC_CLANG(getCursorExtent)(cursor)));
}

size_t end_of(CXCursor cursor) {
  return offset_of(KPNC_CLANG(getRangeEnd)(KPNC_CLANG(getCursorExtent)(cursor)));
}

std::set<std::string> names_used_in(CXCursor cursor) {
  std::set<std::string> names;
  const auto collect = [](CXCursor below, CXCursor, CXClientData found) {
    if (below.kind == CXCursor_DeclRefExpr)
      static_cast<std::set<std::string>*>(found)->insert(spelling(below));
    return CXChildVisit_Recurse;
  };
  KPNC_CLANG(visitChildren)(cursor, collect, &names);
  return names;
}

std::string printed(CXCursor declaration) {
  return take_text(KPNC_CLANG(getCursorPrettyPrinted)(declaration, nullptr));
}

bool is_weak(CXCursor declaration) {
  const auto says_weak = [](CXCursor one) {
    if (KPNC_CLANG(Cursor_hasAttrs)(one) == 0) return false;
    const std::string text = printed(one);
    const bool is_function = KPNC_CLANG(getCursorKind)(one) == CXCursor_FunctionDecl;
    return text.find("((weak))") < (is_function ? text.find('{') : std::string::npos);
  };
  return says_weak(declaration) || says_weak(KPNC_CLANG(getCanonicalCursor)(declaration));
}

TranslationUnit::TranslationUnit(const std::shared_ptr<const SourceFile>& file,
                                 const std::vector<std::string>& flags)
    : main_(file), index_(KPNC_CLANG(createIndex)(0, 0), KPNC_CLANG(disposeIndex)) {
  // A name that starts with a dash would be taken for a flag.
  const std::string name = file->path.starts_with('-') ? "./" + file->path : file->path;
  sources_[name] = file;
  // Old C that gcc accepts is an error to Clang unless it is told otherwise.
  std::vector<const char*> words = {"-xc", "-std=gnu17", "-Wno-everything", "-Wc23-extensions"};
  for (const std::string& flag : flags) words.push_back(flag.c_str());
  CXUnsavedFile contents{name.c_str(), file->text.data(), file->text.size()};
  const auto parse = [&] {
    CXTranslationUnit parsed = nullptr;
    const CXErrorCode status = KPNC_CLANG(parseTranslationUnit2)(
        index_.get(), name.c_str(), words.data(), static_cast<int>(words.size()), &contents, 1,
        CXTranslationUnit_DetailedPreprocessingRecord, &parsed);
    unit_.reset(parsed, KPNC_CLANG(disposeTranslationUnit));
    return status != CXError_Crashed;
  };
  try_parse_within_limits(file, parse);
  parse();
  if (!unit_) throw UserError("syntax", {file}, "this cannot be read as C");
  for (unsigned at = 0; at < KPNC_CLANG(getNumDiagnostics)(unit_.get()); ++at) {
    const std::shared_ptr<void> diagnostic(KPNC_CLANG(getDiagnostic)(unit_.get(), at),
                                           KPNC_CLANG(disposeDiagnostic));
    const std::string cause = take_text(KPNC_CLANG(getDiagnosticSpelling)(diagnostic.get()));
    // Clang only warns of #embed, but libclang can neither list its elements nor print it.
    if (KPNC_CLANG(getDiagnosticSeverity)(diagnostic.get()) >= CXDiagnostic_Error ||
        cause.starts_with("#embed"))
      throw UserError("syntax", location(KPNC_CLANG(getDiagnosticLocation)(diagnostic.get())), cause,
                      way_out_of(cause));
  }
}

CXCursor TranslationUnit::root() const { return KPNC_CLANG(getTranslationUnitCursor)(unit_.get()); }

bool TranslationUnit::is_in_main_file(CXCursor cursor) {
  const CXSourceLocation place = KPNC_CLANG(getCursorLocation)(cursor);
  return KPNC_CLANG(Location_isInSystemHeader)(place) == 0 && location(place).file == main_;
}

std::shared_ptr<const SourceFile> TranslationUnit::source(CXFile file) {
  const std::string name = take_text(KPNC_CLANG(getFileName)(file));
  std::shared_ptr<const SourceFile>& known = sources_[name];
  if (!known) known = read_source(name);
  return known;
}

Location TranslationUnit::location(CXSourceLocation place) {
  CXFile file = nullptr;
  unsigned line = 0;
  unsigned column = 0;
  KPNC_CLANG(getFileLocation)(place, &file, &line, &column, nullptr);
  if (file == nullptr) return {};
  return {source(file), static_cast<int>(line), static_cast<int>(column)};
}

Location TranslationUnit::location(CXCursor cursor) {
  return location(KPNC_CLANG(getCursorLocation)(cursor));
}

std::vector<Token> TranslationUnit::tokens(CXSourceRange range) const {
  CXToken* found = nullptr;
  unsigned count = 0;
  KPNC_CLANG(tokenize)(unit_.get(), range, &found, &count);
  std::vector<Token> tokens;
  for (const CXToken& token : std::span(found, count)) {
    const CXTokenKind kind = KPNC_CLANG(getTokenKind)(token);
    if (kind == CXToken_Comment) continue;
    unsigned line = 0;
    unsigned end = 0;
    // Clang's token starts at a line join in front of it, so the offset is counted back from its end.
    const CXSourceRange extent = KPNC_CLANG(getTokenExtent)(unit_.get(), token);
    KPNC_CLANG(getFileLocation)(KPNC_CLANG(getRangeEnd)(extent), nullptr, &line, nullptr, &end);
    const std::string text = without_line_joins(take_text(KPNC_CLANG(getTokenSpelling)(unit_.get(), token)));
    // A stray NUL byte in skipped text has no spelling.
    if (!text.empty()) tokens.push_back({text, kind == CXToken_Identifier, end - text.size(), line});
  }
  KPNC_CLANG(disposeTokens)(unit_.get(), found, count);
  return tokens;
}

std::vector<Token> TranslationUnit::tokens(CXCursor cursor) const {
  CXFile file = nullptr;
  const CXSourceRange extent = KPNC_CLANG(getCursorExtent)(cursor);
  KPNC_CLANG(getExpansionLocation)(KPNC_CLANG(getRangeStart)(extent), &file, nullptr, nullptr, nullptr);
  if (file == nullptr) return tokens(extent);
  // The extent itself would start in a macro's definition if the cursor starts with a macro.
  const auto at = [&](size_t offset) {
    return KPNC_CLANG(getLocationForOffset)(unit_.get(), file, static_cast<unsigned>(offset));
  };
  return tokens(KPNC_CLANG(getRange)(at(begin_of(cursor)), at(end_of(cursor))));
}

bool TranslationUnit::is_skipped(size_t offset) const {
  CXFile file = KPNC_CLANG(getFile)(unit_.get(), spelling(root()).c_str());
  const std::shared_ptr<CXSourceRangeList> skipped(KPNC_CLANG(getSkippedRanges)(unit_.get(), file),
                                                   KPNC_CLANG(disposeSourceRangeList));
  return std::any_of(skipped->ranges, skipped->ranges + skipped->count, [&](const CXSourceRange& range) {
    return offset_of(KPNC_CLANG(getRangeStart)(range)) <= offset &&
           offset < offset_of(KPNC_CLANG(getRangeEnd)(range));
  });
}

}  // namespace kpnc::c_source
