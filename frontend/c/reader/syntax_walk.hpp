// The state of turning libclang's cursors into our own syntax tree. This folder's functions share it.
// Reading throws only at a limit. The kernel may be just a part of its function, so what kpnc cannot compile
// becomes a Form::Unsupported or a Declaration::refusal, which is an error only if the kernel reaches it.
#pragma once

#include "frontend/c/clang/cursors.hpp"
#include "frontend/c/reader/named_structs.hpp"
#include "frontend/c/reader/syntax_limits.hpp"

namespace kpnc::c_source {

// What has been made for each cursor so far.
template <typename Made>
class CursorMap {
 public:
  // Null if there is nothing.
  const Made* find(CXCursor cursor) const {
    for (const auto& [known, made] : entries_) {
      if (KPNC_CLANG(equalCursors)(known, cursor) != 0) return made;
    }
    return nullptr;
  }
  void add(CXCursor cursor, const Made& made) { entries_.emplace_back(cursor, &made); }

 private:
  std::vector<std::pair<CXCursor, const Made*>> entries_;
};

// The named structs that a call passes, by the number of the argument.
using StructArguments = std::map<size_t, NamedStruct>;

// The m of `typedef int row[m]; row a;`. C evaluates it at the typedef, and kpnc at the array's declaration.
struct TypedefSize {
  Declaration* array;
  NodePtr extent;
  size_t offset;  // Of the typedef, in the file.
};

// One reading of a function.
struct FunctionScope {
  const Routine* routine;
  StructArguments structs;
  CursorMap<Declaration> locals;
  std::vector<TypedefSize> typedef_sizes;
};

struct SyntaxWalk {
  TranslationUnit& clang;
  Unit& unit;
  NamedStructs structs;

  SyntaxLimits limits;
  CursorMap<Record> records;
  CursorMap<Declaration> globals;  // And static locals.
  // The lower and the upper part of each _BitInt variable of more than 64 bits.
  std::map<const Declaration*, std::vector<Declaration*>> long_variables;
  std::deque<FunctionScope> functions;
  FunctionScope* function = nullptr;  // The one being read.
};

}  // namespace kpnc::c_source
