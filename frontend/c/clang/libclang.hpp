// libclang, loaded on first use: linking it would add some 25 ms to the start of every command.
#pragma once

#include <clang-c/Index.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/support/diagnostic.hpp"

// KPNC_CLANG(getCursorType) is the function clang_getCursorType.
#define KPNC_CLANG(name)                                                                              \
  [] {                                                                                                \
    static const auto kFunction =                                                                     \
        reinterpret_cast<decltype(&clang_##name)>(::kpnc::c_source::libclang_symbol("clang_" #name)); \
    return kFunction;                                                                                 \
  }()

namespace kpnc::c_source {

// Throws UserError if the library is not installed.
void* libclang_symbol(const char* name);

std::string take_text(CXString text);
std::string spelling(CXCursor cursor);
std::vector<CXCursor> children_of(CXCursor cursor);
bool is_system(CXCursor cursor);
// Offsets in the file, with a macro's tokens at the place of its use.
size_t offset_of(CXSourceLocation place);
size_t begin_of(CXCursor cursor);
size_t end_of(CXCursor cursor);
// The variables, functions and constants that expressions anywhere below the cursor name.
std::set<std::string> names_used_in(CXCursor cursor);
// A declaration as Clang prints it, with its macros expanded. It shows what cursors leave out.
std::string printed(CXCursor declaration);
// Whether the linker may replace the function or variable with another of its name.
bool is_weak(CXCursor declaration);

struct Token {
  std::string text;
  bool is_name;
  size_t offset;
  unsigned line;
};

// A file, parsed as GNU C17.
class TranslationUnit {
 public:
  // Throws the first error in the file as a UserError, and one for a file past the limits on parsing.
  TranslationUnit(const std::shared_ptr<const SourceFile>& file, const std::vector<std::string>& flags);

  CXCursor root() const;
  bool is_in_main_file(CXCursor cursor);
  std::shared_ptr<const SourceFile> source(CXFile file);
  Location location(CXSourceLocation place);
  Location location(CXCursor cursor);
  // As written, without comments.
  std::vector<Token> tokens(CXSourceRange range) const;
  std::vector<Token> tokens(CXCursor cursor) const;
  // Whether an #if leaves out this place in the main file.
  bool is_skipped(size_t offset) const;

 private:
  std::shared_ptr<const SourceFile> main_;
  std::shared_ptr<void> index_;
  std::shared_ptr<CXTranslationUnitImpl> unit_;
  std::map<std::string, std::shared_ptr<const SourceFile>> sources_;
};

}  // namespace kpnc::c_source
