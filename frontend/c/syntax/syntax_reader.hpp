// From libclang's cursors to our own syntax tree. It refuses nothing but what passes a limit, since the
// kernel may be only a part of the function: what kpnc cannot compile becomes Form::Unsupported.
#pragma once

#include <deque>
#include <map>
#include <span>

#include "frontend/c/clang/cursors.hpp"
#include "model/fixed/long_word.hpp"

namespace kpnc::c_source {

struct WrittenSize {
  CXCursor expression;
  CXCursor declaration;  // The variable's own, or a typedef.
};

// A struct that can be named where the kernel starts, or a pointer to it.
struct NamedStruct {
  const Declaration* whole;
  std::string path;  // What stands before a member's name, such as "S->" or "S->band.".
  bool operator==(const NamedStruct&) const = default;
};

// Op::Constant for one that is no arithmetic or comparison.
Op operation_of(CXBinaryOperatorKind kind);
void refuse(Node& node, const std::string& what);
bool any_has_effects(std::span<const NodePtr> nodes);

class SyntaxReader {
 public:
  // The members of a struct that is an argument or a global stand as variables, unless it is one of `wholes`.
  SyntaxReader(TranslationUnit& clang, Unit& unit, std::set<std::string> wholes)
      : clang_(clang), unit_(unit), wholes_(std::move(wholes)) {}

  // By the number of the argument.
  using StructArguments = std::map<size_t, NamedStruct>;

  // Adds the function to the unit, with the functions and variables that it uses.
  // A helper is read once for each choice of the structs that it is given, and has no arguments for those.
  const Routine* routine(CXCursor definition, const StructArguments& structs = {});
  // The structs whose members stand as variables, although the code also uses them in some other way.
  std::set<std::string> structs_used_whole(const Node& code) const;
  // Their parts have no names in the C around a #pragma scop.
  void refuse_long_variables();

 private:
  // C works such a size out at the typedef, and kpnc at the array's declaration.
  struct TypedefSize {
    Declaration* array;
    NodePtr extent;
    size_t offset;  // Of the typedef.
  };

  using Declarations = std::vector<std::pair<CXCursor, const Declaration*>>;

  struct Reading {
    const Routine* routine;
    StructArguments structs;
    std::map<const Declaration*, NamedStruct> named;  // What its arguments stand for, if they are structs.
    Declarations locals;
  };

  // The numbers of up to 64 bits from which longer ones are computed.
  struct ShortOperands {
    std::vector<NodePtr> nodes;
    std::string fault;  // What is not supported, if anything is.
  };

  // syntax_reader.cpp
  // Counts one more node and one more level against the limits.
  void descend(const Location& location);
  NodePtr read(CXCursor cursor);
  std::vector<NodePtr> read_all(const std::vector<CXCursor>& cursors);

  // syntax_of_declarations.cpp
  const Declaration* declaration(CXCursor cursor);
  void read_type(CXCursor cursor, Declaration& made);
  NodePtr read_extent(const WrittenSize& size, Declaration& array);
  void read_initialiser(CXCursor initial, Declaration& made);
  // Reads the list for the part of an array or a struct that starts at element `start`.
  void read_elements(CXCursor list, CXType type, Declaration& made, size_t start);
  void read_compound_literal(CXCursor cursor, Node& node);

  // syntax_of_structs.cpp
  CType full_type(CXType type);
  const Record* record(CXType type);
  // The struct that the expression is or points to, if the kernel's caller can name it.
  std::optional<NamedStruct> named_struct(CXCursor cursor);
  // A member of such a struct stands as a global variable of its own.
  void read_member(CXCursor cursor, Node& node);
  void read_field(CXCursor cursor, Node& node);
  // The kernel runs only if such pointers are not null.
  bool points_to_struct(CXCursor cursor);
  // Like read_all, with true for a pointer to a struct that stands as a test.
  std::vector<NodePtr> read_parts(CXCursor whole, const std::vector<CXCursor>& parts);
  // Of comparing a pointer to a struct with null.
  std::optional<bool> null_test_outcome(CXCursor cursor);

  // syntax_of_expressions.cpp
  void read_expression(CXCursor cursor, Node& node);
  void read_call(CXCursor cursor, Node& node);

  // syntax_of_long_words.cpp: a _BitInt of more than 64 bits.
  // False unless the cursor declares, assigns, compares or converts one.
  bool read_long_use(CXCursor cursor, Node& node);
  void read_long_declaration(CXCursor cursor, Node& node);
  void read_long_assignment(CXCursor cursor, Node& node);
  fixed::LongWord long_value(CXCursor cursor, ShortOperands& operands);
  fixed::LongWord long_operation(CXCursor cursor, const fixed::FixedType& type, ShortOperands& operands);
  fixed::LongWord long_choice(CXCursor cursor, ShortOperands& operands);
  // The two variables that hold it. None unless the expression names a variable of a function.
  std::vector<Declaration*> long_variable(CXCursor cursor);

  // syntax_of_statements.cpp
  // GNU's ({ ...; value; })
  void read_statement_expression(CXCursor cursor, Node& node);
  void read_statement(CXCursor cursor, Node& node);
  // libclang leaves out the missing parts of a for, so the semicolons must tell which parts there are.
  void read_for(CXCursor cursor, Node& node);
  // A plain switch becomes a chain of ifs, each with the statements that its label runs.
  void read_switch(CXCursor cursor, Node& node);

  TranslationUnit& clang_;
  Unit& unit_;
  std::set<std::string> wholes_;
  std::vector<std::pair<CXCursor, const Record*>> records_;
  int depth_ = 0;
  size_t nodes_ = 0;
  size_t statements_ = 0;
  std::vector<TypedefSize> typedef_sizes_;  // In the function that is being read.
  Declarations globals_;
  std::map<const Declaration*, std::vector<Declaration*>> long_variables_;
  std::map<std::pair<const Declaration*, std::string>, const Declaration*> members_;
  std::deque<Reading> readings_;
  Reading* reading_ = nullptr;
};

}  // namespace kpnc::c_source
