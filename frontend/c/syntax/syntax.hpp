// The syntax tree of a C kernel and of what it uses, with macros expanded and conversions explicit.
#pragma once

#include <deque>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "frontend/c/clang/source_layout.hpp"
#include "model/program/kernel.hpp"

namespace kpnc::c_source {

struct Node;
struct Record;
struct Routine;
using NodePtr = std::shared_ptr<const Node>;

// A number or a struct, or an array of or pointer to them.
struct CType {
  std::optional<Type> element;  // Nothing for a struct, for void, and for what kpnc does not read.
  size_t rank = 0;              // Levels of array and pointer.
  const Record* record = nullptr;
  uint64_t pointer_levels = 0;  // A bit for each level that is a pointer, from the outermost.

  bool is_integer() const { return rank == 0 && element && !element->is_float(); }
  bool is_struct() const { return rank == 0 && record != nullptr; }
  bool is_pointer() const { return (pointer_levels & 1) != 0; }
  // The type after this many subscripts.
  CType below(size_t levels = 1) const { return {element, rank - levels, record, pointer_levels >> levels}; }
};

enum class Lifetime : uint8_t { Argument, Local, Static, Global };

struct Declaration {
  std::string name;
  Location location;
  size_t offset = 0;  // Where it is first declared in the kernel's file; 0 if that is in a header.
  CType type;
  Lifetime lifetime = Lifetime::Local;
  bool is_pointer = false;       // True for every array argument too.
  bool is_const = false;         // Its numbers never change; a pointer to them may.
  std::vector<NodePtr> extents;  // One for each level; null where the type gives none.
  NodePtr initial;               // For a scalar, a pointer, or a struct that is copied.
  // The braced initialiser of an array or a struct, with a place for each number and pointer in the order of
  // memory. Null is zero, as is all beyond the end. A whole struct's value stands in the first of its places.
  std::optional<std::vector<NodePtr>> elements;
  std::string refusal;                      // Why it cannot be used, such as "is volatile".
  const Declaration* whole = nullptr;       // For the member S_gain of a named struct: S.
  mutable std::optional<ExprPtr> constant;  // The cache of constant_expression.

  bool is_table() const { return is_const && elements; }
};

struct Field {
  Declaration declaration;
  size_t offset;      // In bytes.
  size_t first_part;  // How many numbers and pointers come before it.
};

// A struct type.
struct Record {
  std::deque<Field> fields;
  size_t bytes = 0;
  size_t parts = 0;  // Its numbers and pointers, those in arrays and inner structs included.
};

enum class Form : uint8_t {
  Constant,
  Variable,
  Deref,        // *[0]; a[i] is *(a + i).
  Member,       // [0].field, where `value` numbers the field; p->x is (*p).x.
  AddressOf,    // &[0]
  Cast,         // [0], converted
  Unary,        // op [0]
  Binary,       // [0] op [1]. A pointer comes first.
  Not,          // ![0]
  And,          // [0] && [1]
  Or,           // [0] || [1]
  Conditional,  // [0] ? [1] : [2]
  Comma,        // [0], [1]. The first may be a statement.
  Assign,       // [0] = [1]
  Update,       // [0] op= [1]
  PostUpdate,   // [0]++ or [0]--, with 1 as [1].
  Call,         // Of `callee`.
  Library,      // A call of the function `text`, which has no body.
  SizeOfArray,  // sizeof of the variable-length array `variable`, after `value` subscripts.
  Block,        // If it has a `text`, that is a label in front of it.
  Declare,
  If,      // if ([0]) [1] else [2]
  Loop,    // for (; [0]; [2]) [1]
  DoLoop,  // do [1] while ([0])
  Switch,  // switch ([0]) [1], if it cannot be a chain of Ifs. The Cases are children of [1].
  Case,    // case [0]:, or case [0] ... [1]:. The default has no children.
  Goto,    // To the label `text`.
  Break,
  Continue,
  Return,
  Unsupported,  // Refused with `text` if the kernel reaches it. Its children are what it mentions.
};

// An expression or a statement.
struct Node {
  Form form;
  Location location;
  CType type;
  std::vector<NodePtr> children;
  Op op = Op::Constant;
  Value value;
  const Declaration* variable = nullptr;
  const Routine* callee = nullptr;
  std::string text;
  size_t begin = 0, end = 0;  // In the file's bytes.
  ExprPtr graph;              // Of a Library that the reader makes up. Op::Operand k is child k.

  const Node& operator[](size_t child) const { return *children[child]; }
};

// A C function that has a body.
struct Routine {
  std::string name;
  Location location;
  std::vector<const Declaration*> arguments;
  std::optional<Type> result;  // If it returns a number.
  NodePtr body;                // Null while it is being read.
  // A formula has only ifs, returns and initialised scalars, and no side effects. Its calls are expressions.
  bool is_formula = false;
  // Code besides the kernel's function and its helpers may call it, in this file or in another.
  bool has_other_callers = false;
};

// The kernel's function, and all that it uses.
struct Unit {
  std::deque<Declaration> declarations;
  std::deque<Record> records;
  std::deque<Routine> routines;
  const Routine* kernel = nullptr;
  NodePtr kernel_code;  // That function's body, or a block of the statements in its #pragma scop.
  SourceLayout layout;
  std::vector<Note> notes;
  std::vector<LoopHint> loop_hints;
};

// Sets of variables are in the order of the source, so that output does not depend on addresses.
struct InSourceOrder {
  bool operator()(const Declaration* a, const Declaration* b) const;
};
using Variables = std::set<const Declaration*, InSourceOrder>;

NodePtr make_node(Form form, const Location& location, std::vector<NodePtr> children = {},
                  const CType& type = {});
NodePtr make_integer(int64_t number, const Location& location, const Type& type = Kind::I32);
// A Form::Variable or a Form::Declare.
NodePtr make_mention(Form form, const Declaration& variable, const Location& location);
// `what` is the subject of "... is not supported in a kernel".
void mark_unsupported(Node& node, const std::string& what);

// Visits the node and those below it, with the extents and initialisers of what they declare.
void walk_nodes(const Node& node, const std::function<void(const Node&)>& visit);
// Likewise, and the bodies of the functions that they call, each once.
void walk_with_callees(const Node& node, const std::function<void(const Node&)>& visit);
bool contains(const Node& node, const std::function<bool(const Node&)>& is_wanted);

const Node& without_casts(const Node& node);
bool is_null_pointer(const Node& node);
// Whether it is a comparison, or has a logical operator.
bool is_logical(const Node& node);
bool is_assignment(const Node& node);
bool is_loop(const Node& node);
// A for is a Block of two children: the part before its first semicolon, and the Loop.
bool is_for(const Node& node);
// Whether the node holds a jump of this form. That of an inner loop or switch does not count.
bool leaves_by(const Node& node, Form jump);

Variables mentioned_in(const Node& node);
// These two look into called functions too.
Variables assigned_in(const Node& node);
Variables declared_in(const Node& node);

}  // namespace kpnc::c_source
