// Where a kernel lies in the user's C, and what that file needs in order to compile.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "model/support/diagnostic.hpp"

namespace kpnc::c_source {

// An #include of a file that is not the system's.
struct Inclusion {
  std::shared_ptr<const SourceFile> in;
  size_t begin, end;  // Of the directive.
  std::shared_ptr<const SourceFile> included;
};

// Where a declaration starts, or where a #define has the macro's name.
struct DefinitionPlace {
  std::shared_ptr<const SourceFile> in;
  size_t offset;
  bool is_macro;
};

// Places are offsets in the file's bytes.
struct SourceLayout {
  std::shared_ptr<const SourceFile> file;
  bool is_whole_function = true;  // As opposed to a #pragma scop.
  size_t region_begin = 0;        // After the function's brace, or at the start of #pragma scop.
  size_t region_end = 0;          // At the closing brace, or after #pragma endscop.
  std::vector<Inclusion> inclusions;
  // The user's macros that the kernel depends on and that stand for plain tokens, with those tokens.
  std::map<std::string, std::string> macros;
  // Those that come from -D and have arguments, quotes or other macros in them.
  std::set<std::string> given_macros;
  // The names that #if tests within the kernel, and whether each was defined.
  std::map<std::string, bool> switches;
  // The kernel's other macros, and its types, functions and globals. Other flags may make an #if swap them.
  std::vector<DefinitionPlace> definitions;
  // Tests in C that the kernel's structs and enums are laid out as Clang had them.
  std::vector<std::string> layout_tests;
  // For each variable that stands for a member of a struct, the C for that member: S_taps is S->taps.
  std::map<std::string, std::string> members;
  std::set<std::string> struct_pointers;  // The pointers to those structs, which must not be null.
};

}  // namespace kpnc::c_source
