#include "frontend/c/syntax_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <span>
#include <utility>

#include "frontend/c/operators.hpp"
#include "frontend/c/usage.hpp"
#include "model/limits.hpp"

namespace kpnc::c_source {
namespace {

CXType canonical(CXType type) { return KPNC_CLANG(getCanonicalType)(type); }
CXType type_of(CXCursor cursor) { return canonical(KPNC_CLANG(getCursorType)(cursor)); }
bool is_expression(CXCursor cursor) { return KPNC_CLANG(isExpression)(cursor.kind) != 0; }
bool is_null(CXCursor cursor) { return KPNC_CLANG(Cursor_isNull)(cursor) != 0; }

std::vector<CXCursor> operands_of(CXCursor cursor) {
  std::vector<CXCursor> operands = children_of(cursor);
  std::erase_if(operands, [](CXCursor child) { return !is_expression(child); });
  return operands;
}

// libclang has no kind of cursor for these. One has a single operand, and starts and ends with its tokens.
bool is_implicit_conversion(CXCursor cursor) {
  if (cursor.kind != CXCursor_UnexposedExpr) return false;
  const std::vector<CXCursor> parts = children_of(cursor);
  const auto extent_of = KPNC_CLANG(getCursorExtent);
  return parts.size() == 1 && KPNC_CLANG(equalRanges)(extent_of(cursor), extent_of(parts[0])) != 0;
}

bool any_has_effects(std::span<const NodePtr> nodes) {
  return std::any_of(nodes.begin(), nodes.end(), [](const NodePtr& node) { return has_effects(*node); });
}

// The type, then what it is an array of or points to, and so on down to the element.
std::vector<CXType> levels_of(CXType type) {
  std::vector<CXType> levels = {type};
  while (true) {
    const CXType below = levels.back().kind == CXType_Pointer
                             ? KPNC_CLANG(getPointeeType)(levels.back())
                             : KPNC_CLANG(getArrayElementType)(levels.back());
    if (below.kind == CXType_Invalid) return levels;
    levels.push_back(canonical(below));
  }
}

std::optional<Type> number_type(CXType type) {
  const auto bits = [&] { return 8 * static_cast<int>(KPNC_CLANG(Type_getSizeOf)(type)); };
  if (type.kind == CXType_Bool) return Kind::Bool;
  if (type.kind == CXType_Float) return Kind::F32;
  if (type.kind == CXType_Double) return Kind::F64;
  if (type.kind >= CXType_Char_U && type.kind <= CXType_ULongLong) return Type::integer(bits(), false);
  if (type.kind >= CXType_Char_S && type.kind <= CXType_LongLong) return Type::integer(bits(), true);
  if (type.kind != CXType_Enum) return std::nullopt;
  return number_type(canonical(KPNC_CLANG(getEnumDeclIntegerType)(KPNC_CLANG(getTypeDeclaration)(type))));
}

CType c_type(CXType type) {
  const std::vector<CXType> levels = levels_of(type);
  return {number_type(levels.back()), levels.size() - 1};
}

std::optional<Value> constant_value(CXCursor cursor) {
  CXEvalResult result = KPNC_CLANG(Cursor_Evaluate)(cursor);
  if (result == nullptr) return std::nullopt;
  const std::shared_ptr<void> owner(result, KPNC_CLANG(EvalResult_dispose));
  const CXEvalResultKind kind = KPNC_CLANG(EvalResult_getKind)(result);
  if (kind == CXEval_Int) return Value::of_int(KPNC_CLANG(EvalResult_getAsLongLong)(result));
  if (kind == CXEval_Float) return Value::of_float(KPNC_CLANG(EvalResult_getAsDouble)(result));
  return std::nullopt;
}

Op operation_of(CXBinaryOperatorKind kind) {
  switch (kind) {
    case CXBinaryOperator_Mul:
    case CXBinaryOperator_MulAssign: return Op::Mul;
    case CXBinaryOperator_Div:
    case CXBinaryOperator_DivAssign: return Op::Div;
    case CXBinaryOperator_Rem:
    case CXBinaryOperator_RemAssign: return Op::Rem;
    case CXBinaryOperator_Add:
    case CXBinaryOperator_AddAssign: return Op::Add;
    case CXBinaryOperator_Sub:
    case CXBinaryOperator_SubAssign: return Op::Sub;
    case CXBinaryOperator_Shl:
    case CXBinaryOperator_ShlAssign: return Op::Shl;
    case CXBinaryOperator_Shr:
    case CXBinaryOperator_ShrAssign: return Op::Shr;
    case CXBinaryOperator_And:
    case CXBinaryOperator_AndAssign: return Op::And;
    case CXBinaryOperator_Xor:
    case CXBinaryOperator_XorAssign: return Op::Xor;
    case CXBinaryOperator_Or:
    case CXBinaryOperator_OrAssign: return Op::Or;
    case CXBinaryOperator_LT: return Op::Lt;
    case CXBinaryOperator_GT: return Op::Gt;
    case CXBinaryOperator_LE: return Op::Le;
    case CXBinaryOperator_GE: return Op::Ge;
    case CXBinaryOperator_EQ: return Op::Eq;
    case CXBinaryOperator_NE: return Op::Ne;
    default: return Op::Constant;
  }
}

struct WrittenSize {
  CXCursor expression;
  CXCursor declaration;  // The variable's own, or a typedef.
};

// The sizes written in a declarator and in the typedefs that it names, outermost first. The operand of a
// typeof looks like one more.
std::vector<WrittenSize> written_sizes(CXCursor declaration) {
  std::vector<CXCursor> operands = operands_of(declaration);
  if (!is_null(KPNC_CLANG(Cursor_getVarDeclInitializer)(declaration))) operands.pop_back();
  std::vector<WrittenSize> sizes;
  for (const CXCursor operand : operands) sizes.insert(sizes.begin(), {operand, declaration});
  for (const CXCursor child : children_of(declaration)) {
    const CXCursor named = KPNC_CLANG(getCursorReferenced)(child);
    if (child.kind != CXCursor_TypeRef || named.kind != CXCursor_TypedefDecl) continue;
    for (const WrittenSize& size : written_sizes(named)) sizes.push_back(size);
  }
  return sizes;
}

// Whether the expression, at this offset in the function, might have another value further on.
bool may_change_after(const Node& expression, size_t offset, const Node& body) {
  return contains(expression, [&](const Node& part) {
    if (part.form == Form::Deref || part.form == Form::Call) return true;
    if (part.form != Form::Variable || part.variable->is_const) return false;
    return part.variable->lifetime >= Lifetime::Static || contains(body, [&](const Node& node) {
             return (node.form == Form::AddressOf || (is_assignment(node) && node.begin >= offset)) &&
                    node[0].variable == part.variable;
           });
  });
}

// The offsets of the two semicolons in the head of a for. Nothing if the preprocessor has a hand in them.
std::optional<std::array<size_t, 2>> semicolons_of_for(const std::vector<Token>& tokens) {
  if (tokens.empty() || tokens[0].text != "for") return std::nullopt;
  std::vector<size_t> offsets;
  int depth = 0;
  for (const Token& token : std::span(tokens).subspan(1)) {
    if (token.text == "#") return std::nullopt;
    if (token.text == "(") ++depth;
    if (token.text == ")" && --depth == 0) break;
    if (token.text == ";" && depth == 1) offsets.push_back(token.offset);
  }
  return offsets.size() == 2 ? std::optional(std::array{offsets[0], offsets[1]}) : std::nullopt;
}

Lifetime lifetime_of(CXCursor declaration) {
  if (declaration.kind == CXCursor_ParmDecl) return Lifetime::Argument;
  if (KPNC_CLANG(Cursor_hasVarDeclGlobalStorage)(declaration) == 0) return Lifetime::Local;
  return KPNC_CLANG(getCursorLinkage)(declaration) == CXLinkage_NoLinkage ? Lifetime::Static
                                                                          : Lifetime::Global;
}

bool is_struct(CXType type) {
  return type.kind == CXType_Record && KPNC_CLANG(getTypeDeclaration)(type).kind == CXCursor_StructDecl &&
         KPNC_CLANG(isVolatileQualifiedType)(type) == 0;
}

bool is_struct_pointer(CXType type) {
  return type.kind == CXType_Pointer && is_struct(canonical(KPNC_CLANG(getPointeeType)(type)));
}

// A struct that can be named where the kernel starts, or a pointer to it.
struct NamedStruct {
  const Declaration* whole;
  std::string path;  // What stands before a member's name, such as "S->" or "S->band.".
  bool operator==(const NamedStruct&) const = default;
};

class SyntaxReader {
 public:
  SyntaxReader(TranslationUnit& clang, Unit& unit) : clang_(clang), unit_(unit) {}

  // By the number of the argument.
  using StructArguments = std::map<size_t, NamedStruct>;

  // A helper is read once for each choice of the structs that it is given, and has no arguments for those.
  const Routine* routine(CXCursor definition, const StructArguments& structs = {}) {
    const std::string name = spelling(definition);
    for (const Reading& known : readings_) {
      if (known.routine->name == name && (known.structs == structs || !known.routine->body))
        return known.routine;
    }
    Routine& made = unit_.routines.emplace_back(Routine{name, clang_.location(definition)});
    Reading* const caller = std::exchange(reading_, &readings_.emplace_back(Reading{&made, structs}));
    for (int at = 0; at < KPNC_CLANG(Cursor_getNumArguments)(definition); ++at) {
      const CXCursor cursor = KPNC_CLANG(Cursor_getArgument)(definition, static_cast<unsigned>(at));
      const Declaration* argument = declaration(cursor);
      if (const auto given = structs.find(static_cast<size_t>(at)); given != structs.end()) {
        reading_->named.emplace(argument, given->second);
        continue;
      }
      made.arguments.push_back(argument);
      if (caller == nullptr)
        reading_->named.emplace(argument,
                                NamedStruct{argument, argument->name + (argument->is_pointer ? "->" : ".")});
    }
    made.result = number_type(canonical(KPNC_CLANG(getCursorResultType)(definition)));
    const std::vector<CXCursor> children = children_of(definition);
    const std::vector<TypedefSize> outer = std::exchange(typedef_sizes_, {});
    made.body = read(*std::find_if(children.begin(), children.end(),
                                   [](CXCursor child) { return child.kind == CXCursor_CompoundStmt; }));
    for (const TypedefSize& size : std::exchange(typedef_sizes_, outer)) {
      if (may_change_after(*size.extent, size.offset, *made.body))
        size.array->refusal = "has a size that may have changed since its typedef";
    }
    made.is_formula = has_formula_body(made);
    reading_ = caller;
    return &made;
  }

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

  NodePtr read(CXCursor cursor) {
    Node node{.form = Form::Unsupported, .location = clang_.location(cursor)};
    // Macros and calls can nest what no one statement of the text does.
    if (++depth_ > limits::kCOperators + limits::kNesting) {
      throw UserError(node.location,
                      fmt::format("this has more operators than the limit of {}", limits::kCOperators),
                      "Split it into several statements.");
    }
    if (++nodes_ > limits::kCSyntaxNodes) {
      throw UserError(
          node.location,
          fmt::format("with its macros expanded, this kernel's syntax tree passes the limit of {} nodes",
                      limits::kCSyntaxNodes),
          "Split it, or write the macros that use other macros many times as functions or loops.");
    }
    if (is_expression(cursor)) {
      node.type = c_type(type_of(cursor));
      read_expression(cursor, node);
      if (node.form != Form::Unsupported && node.form != Form::Variable && !node.type.element &&
          node.type.rank == 0 && type_of(cursor).kind != CXType_Void) {
        refuse(node, "a value of type " + take_text(KPNC_CLANG(getTypeSpelling)(type_of(cursor))));
      }
    } else {
      read_statement(cursor, node);
    }
    --depth_;
    node.begin = begin_of(cursor);
    node.end = end_of(cursor);
    return std::make_shared<Node>(std::move(node));
  }

  std::vector<NodePtr> read_all(const std::vector<CXCursor>& cursors) {
    std::vector<NodePtr> nodes;
    for (const CXCursor cursor : cursors) nodes.push_back(read(cursor));
    return nodes;
  }

  static void refuse(Node& node, const std::string& what) {
    node.form = Form::Unsupported;
    node.text = fmt::format("{} is not supported in a kernel", what);
  }

  const Declaration* declaration(CXCursor cursor) {
    const CXCursor first = KPNC_CLANG(getCanonicalCursor)(cursor);
    Declarations& declarations = lifetime_of(cursor) >= Lifetime::Static ? globals_ : reading_->locals;
    for (const auto& [known, made] : declarations) {
      if (KPNC_CLANG(equalCursors)(known, first) != 0) return made;
    }
    if (const CXCursor defined = KPNC_CLANG(getCursorDefinition)(cursor); !is_null(defined)) cursor = defined;
    Declaration& made = unit_.declarations.emplace_back(Declaration{
        spelling(cursor), clang_.location(cursor), clang_.is_in_main_file(first) ? begin_of(first) : 0,
        c_type(type_of(cursor)), lifetime_of(cursor)});
    declarations.emplace_back(first, &made);
    read_type(cursor, made);
    if (KPNC_CLANG(Cursor_hasAttrs)(cursor) != 0 && printed(cursor).find("cleanup(") != std::string::npos)
      made.refusal = "has a cleanup function";
    const CXCursor initial = KPNC_CLANG(Cursor_getVarDeclInitializer)(cursor);
    if (is_null(initial)) return &made;
    if (made.type.rank > 0 && !made.is_pointer) {
      size_t next = 0;
      read_elements(initial, made, 0, next);
      // The cursors of [0 ... 3] are those of [0][3].
      if (printed(cursor).find(" ... ") != std::string::npos) made.refusal = "has a range in its initialiser";
    } else {
      const bool is_braced = initial.kind == CXCursor_InitListExpr && operands_of(initial).size() == 1;
      made.initial = read(is_braced ? operands_of(initial)[0] : initial);
    }
    return &made;
  }

  // The struct that the expression is or points to, if the kernel's caller can name it.
  std::optional<NamedStruct> named_struct(CXCursor cursor) {
    if (!is_struct(type_of(cursor)) && !is_struct_pointer(type_of(cursor))) return std::nullopt;
    const std::vector<CXCursor> operands = operands_of(cursor);
    const CXCursor named = KPNC_CLANG(getCursorReferenced)(cursor);
    if (cursor.kind == CXCursor_DeclRefExpr) {
      const Declaration* variable = declaration(named);
      if (variable->lifetime == Lifetime::Global && !variable->is_pointer)
        return NamedStruct{variable, variable->name + "."};
      const auto found = reading_->named.find(variable);
      if (found == reading_->named.end()) return std::nullopt;
      if (found->second.whole->is_pointer) unit_.layout.struct_pointers.insert(found->second.whole->name);
      return found->second;
    }
    if (operands.size() != 1) return std::nullopt;
    const auto unary = KPNC_CLANG(getCursorUnaryOperatorKind)(cursor);
    const bool keeps_type =
        KPNC_CLANG(equalCursors)(KPNC_CLANG(getTypeDeclaration)(levels_of(type_of(cursor)).back()),
                                 KPNC_CLANG(getTypeDeclaration)(levels_of(type_of(operands[0])).back())) != 0;
    if (unary == CXUnaryOperator_Deref || unary == CXUnaryOperator_AddrOf ||
        cursor.kind == CXCursor_ParenExpr || (is_implicit_conversion(cursor) && keeps_type))
      return named_struct(operands[0]);
    if (cursor.kind != CXCursor_MemberRefExpr || !is_struct(type_of(cursor)) || spelling(named).empty())
      return std::nullopt;
    std::optional<NamedStruct> outer = named_struct(operands[0]);
    if (outer) outer->path += spelling(named) + ".";
    return outer;
  }

  // A member stands as a global variable of its own. Any use of the whole struct is refused.
  void read_member(CXCursor cursor, Node& node) {
    const std::vector<CXCursor> operands = operands_of(cursor);
    const std::optional<NamedStruct> owner = operands.empty() ? std::nullopt : named_struct(operands[0]);
    const CXCursor field = KPNC_CLANG(getCursorReferenced)(cursor);
    if (!owner) {
      node.children = read_all(operands);
      return refuse(node, "a member of anything but a struct that is an argument or a global");
    }
    const std::string path = owner->path + spelling(field);
    const Declaration*& known = members_[{owner->whole, path}];
    if (known == nullptr) {
      std::string name = path;
      std::erase(name, '-');
      std::replace_if(
          name.begin(), name.end(), [](char sign) { return sign == '.' || sign == '>'; }, '_');
      const auto has_name = [&](const Declaration& other) { return other.name == name; };
      while (std::any_of(unit_.declarations.begin(), unit_.declarations.end(), has_name)) name += '_';
      Declaration& made = unit_.declarations.emplace_back(
          Declaration{name, node.location, owner->whole->offset, c_type(type_of(field)), Lifetime::Global});
      made.whole = owner->whole;
      read_type(field, made);
      if (KPNC_CLANG(Cursor_isBitField)(field) != 0) made.refusal = "is a bit-field";
      if (KPNC_CLANG(Cursor_isAnonymousRecordDecl)(KPNC_CLANG(getCursorSemanticParent)(field)) != 0)
        made.refusal = "is in a union or struct that has no name";
      unit_.layout.members[name] = path;
      known = &made;
    }
    node.form = Form::Variable;
    node.variable = known;
  }

  // The kernel runs only if such pointers are not null.
  bool points_to_struct(CXCursor cursor) {
    return is_struct_pointer(type_of(cursor)) && named_struct(cursor);
  }

  // Like read_all, with true for a pointer to a struct that stands as a test.
  std::vector<NodePtr> read_parts(CXCursor whole, const std::vector<CXCursor>& parts) {
    const CXBinaryOperatorKind binary = KPNC_CLANG(getCursorBinaryOperatorKind)(whole);
    const bool is_logic = binary == CXBinaryOperator_LAnd || binary == CXBinaryOperator_LOr ||
                          KPNC_CLANG(getCursorUnaryOperatorKind)(whole) == CXUnaryOperator_LNot;
    const bool is_choice = whole.kind == CXCursor_IfStmt || whole.kind == CXCursor_ConditionalOperator;
    std::vector<NodePtr> nodes;
    for (const CXCursor part : parts) {
      const bool is_true = (is_logic || (is_choice && nodes.empty())) && points_to_struct(part);
      nodes.push_back(is_true ? make_integer(1, clang_.location(part)) : read(part));
    }
    return nodes;
  }

  // Of comparing a pointer to a struct with null.
  std::optional<bool> null_test_outcome(CXCursor cursor) {
    const CXBinaryOperatorKind binary = KPNC_CLANG(getCursorBinaryOperatorKind)(cursor);
    if (binary != CXBinaryOperator_EQ && binary != CXBinaryOperator_NE) return std::nullopt;
    const std::vector<CXCursor> sides = operands_of(cursor);
    for (size_t side = 0; side < 2; ++side) {
      if (points_to_struct(sides[side]) && is_null_pointer(*read(sides[1 - side])))
        return binary == CXBinaryOperator_NE;
    }
    return std::nullopt;
  }

  void read_type(CXCursor cursor, Declaration& made) {
    const std::vector<CXType> levels = levels_of(type_of(cursor));
    made.is_pointer =
        made.type.rank > 0 && (levels[0].kind == CXType_Pointer || made.lifetime == Lifetime::Argument);
    made.extents.resize(made.type.rank);
    if (!made.type.element) made.refusal = "has a type that is not supported in a kernel";
    const std::vector<WrittenSize> sizes = written_sizes(cursor);
    size_t next = 0;
    for (size_t level = 0; level < levels.size(); ++level) {
      const CXType type = levels[level];
      if (KPNC_CLANG(isVolatileQualifiedType)(type) != 0) made.refusal = "is volatile";
      if (type.kind == CXType_Pointer && level > 0)
        made.refusal = "holds pointers, and its rows may lie anywhere";
      if (type.kind != CXType_Pointer && KPNC_CLANG(isConstQualifiedType)(type) != 0) made.is_const = true;
      if (type.kind == CXType_ConstantArray) {
        made.extents[level] = make_integer(KPNC_CLANG(getArraySize)(type), made.location, Kind::I64);
        ++next;
      } else if (type.kind == CXType_VariableArray) {
        if (next < sizes.size() && c_type(type_of(sizes[next].expression)).is_integer()) {
          made.extents[level] = read_extent(sizes[next++], made);
        } else {
          made.refusal = "has a size that its declaration does not show";
        }
      }
    }
  }

  NodePtr read_extent(const WrittenSize& size, Declaration& array) {
    NodePtr extent = read(size.expression);
    if (size.declaration.kind == CXCursor_TypedefDecl)
      typedef_sizes_.push_back({&array, extent, begin_of(size.declaration)});
    // Only a local declaration runs as a statement.
    if (size.declaration.kind != CXCursor_VarDecl && has_effects(*extent))
      array.refusal = "has a size that may have side effects";
    return extent;
  }

  // Reads the initialiser of the part of an array, `level` subscripts deep, that starts at element `next`.
  void read_elements(CXCursor list, Declaration& made, size_t level, size_t& next) {
    const auto count_below = [&](size_t depth) {
      size_t count = 1;
      for (; depth < made.type.rank; ++depth)
        count *= made.extents[depth] ? made.extents[depth]->value.bits : 1;
      return count;
    };
    if (!made.elements) made.elements.emplace();
    if (list.kind != CXCursor_InitListExpr) made.refusal = "has an initialiser that is not a list of numbers";
    const size_t start = next;
    const size_t end = start + count_below(level);
    // Braces replace all that a designator has put there before.
    for (size_t at = start; at < std::min(end, made.elements->size()); ++at) (*made.elements)[at] = nullptr;
    for (CXCursor item : operands_of(list)) {
      size_t depth = std::min(level + 1, made.type.rank);
      if (item.kind == CXCursor_UnexposedExpr && type_of(item).kind == CXType_Void) {
        const std::vector<CXCursor> parts = operands_of(item);  // [2][1] = value
        next = start;
        for (depth = level; depth - level + 1 < parts.size(); ++depth)
          next += constant_value(parts[depth - level]).value_or(Value{}).bits * count_below(depth + 1);
        item = parts.back();
      }
      if (next >= end) continue;
      if (next >= limits::kCListedElements)
        made.refusal = fmt::format("has more than {} initial values", limits::kCListedElements);
      if (!made.refusal.empty()) return;
      if (item.kind == CXCursor_InitListExpr) {
        while (next % std::max<size_t>(count_below(depth), 1) != 0) ++depth;
        read_elements(item, made, depth, next);
        continue;
      }
      made.elements->resize(std::max(made.elements->size(), next + 1));
      (*made.elements)[next++] = read(item);
    }
    next = end;
  }

  void read_expression(CXCursor cursor, Node& node) {
    if (cursor.kind == CXCursor_StmtExpr) return read_statement_expression(cursor, node);
    if (cursor.kind == CXCursor_CallExpr) return read_call(cursor, node);
    if (cursor.kind == CXCursor_MemberRefExpr) return read_member(cursor, node);
    if (const std::optional<bool> outcome = null_test_outcome(cursor)) {
      node = *make_integer(*outcome ? 1 : 0, node.location);
      return;
    }
    node.children = read_parts(cursor, operands_of(cursor));
    switch (cursor.kind) {
      case CXCursor_DeclRefExpr: {
        const CXCursor named = KPNC_CLANG(getCursorReferenced)(cursor);
        if (named.kind != CXCursor_VarDecl && named.kind != CXCursor_ParmDecl)
          return read_constant(cursor, node);
        node.form = Form::Variable;
        node.variable = declaration(named);
        return;
      }
      case CXCursor_IntegerLiteral:
      case CXCursor_FloatingLiteral:
      case CXCursor_CharacterLiteral:
      case CXCursor_UnaryExpr: return read_constant(cursor, node);
      case CXCursor_UnexposedExpr:
        if (is_implicit_conversion(cursor)) return read_cast(cursor, node);
        // Clang's evaluation drops side effects.
        if (any_has_effects(node.children)) return refuse(node, "this kind of expression");
        return read_constant(cursor, node);
      case CXCursor_ParenExpr:
      case CXCursor_CStyleCastExpr: return read_cast(cursor, node);
      case CXCursor_ArraySubscriptExpr:
        if (node[0].type.rank == 0) std::swap(node.children[0], node.children[1]);
        node.children = {
            std::make_shared<Node>(Node{Form::Binary, node.location, node[0].type, node.children, Op::Add})};
        node.form = Form::Deref;
        return;
      case CXCursor_UnaryOperator: return read_unary(cursor, node);
      case CXCursor_BinaryOperator:
      case CXCursor_CompoundAssignOperator: return read_binary(cursor, node);
      case CXCursor_ConditionalOperator: node.form = Form::Conditional; return;
      default: return refuse(node, "this kind of expression");
    }
  }

  static void read_constant(CXCursor cursor, Node& node) {
    if (const std::optional<Value> value = constant_value(cursor)) {
      node.form = Form::Constant;
      node.value = *value;
      node.children.clear();
      return;
    }
    refuse(node, "this kind of expression");
    if (cursor.kind != CXCursor_UnaryExpr || node.children.size() != 1 || node[0].type.rank == 0 ||
        has_effects(node[0]))
      return;
    const Node* array = &node[0];
    for (; array->form == Form::Deref; ++node.value.bits)
      array = (*array)[0].form == Form::Binary ? &(*array)[0][0] : &(*array)[0];
    node.variable = array->variable;
    if (array->form == Form::Variable) node.form = Form::SizeOfArray;
  }

  static void read_cast(CXCursor cursor, Node& node) {
    const NodePtr operand = node.children.back();
    if (any_has_effects(std::span(node.children).first(node.children.size() - 1)))
      return refuse(node, "a cast to a type with side effects");
    const bool is_same = operand->type.element == node.type.element && operand->type.rank == node.type.rank;
    // Rows of another length have the same CType, so an explicit cast to rows stays.
    if (is_same && (node.type.rank < 2 || cursor.kind != CXCursor_CStyleCastExpr)) {
      node = *operand;
      return;
    }
    node.form = Form::Cast;
    node.children = {operand};
  }

  static void read_unary(CXCursor cursor, Node& node) {
    const CXUnaryOperatorKind kind = KPNC_CLANG(getCursorUnaryOperatorKind)(cursor);
    switch (kind) {
      case CXUnaryOperator_PostInc:
      case CXUnaryOperator_PostDec:
      case CXUnaryOperator_PreInc:
      case CXUnaryOperator_PreDec:
        node.form = kind <= CXUnaryOperator_PostDec ? Form::PostUpdate : Form::Update;
        node.op = kind == CXUnaryOperator_PostInc || kind == CXUnaryOperator_PreInc ? Op::Add : Op::Sub;
        node.children.push_back(make_integer(1, node.location));
        return;
      case CXUnaryOperator_AddrOf: node.form = Form::AddressOf; return;
      case CXUnaryOperator_Deref: node.form = Form::Deref; return;
      case CXUnaryOperator_LNot: node.form = Form::Not; return;
      case CXUnaryOperator_Plus:
      case CXUnaryOperator_Extension: return read_cast(cursor, node);
      case CXUnaryOperator_Minus:
      case CXUnaryOperator_Not:
        node.form = Form::Unary;
        node.op = kind == CXUnaryOperator_Minus ? Op::Neg : Op::Not;
        return;
      default: return refuse(node, "this operator");
    }
  }

  static void read_binary(CXCursor cursor, Node& node) {
    const CXBinaryOperatorKind kind = KPNC_CLANG(getCursorBinaryOperatorKind)(cursor);
    node.op = operation_of(kind);
    switch (kind) {
      case CXBinaryOperator_LAnd: node.form = Form::And; return;
      case CXBinaryOperator_LOr: node.form = Form::Or; return;
      case CXBinaryOperator_Assign: node.form = Form::Assign; return;
      case CXBinaryOperator_Comma: node.form = Form::Comma; return;
      default: node.form = cursor.kind == CXCursor_CompoundAssignOperator ? Form::Update : Form::Binary;
    }
    // (i > 0) & (j > 0) can then split a domain as && does.
    const bool joins_tests = node.form == Form::Binary && (node.op == Op::And || node.op == Op::Or) &&
                             is_logical(node[0]) && is_logical(node[1]);
    if (joins_tests &&
        !contains(node[1], [](const Node& part) { return is_assignment(part) || !part.text.empty(); }))
      node.form = node.op == Op::And ? Form::And : Form::Or;
    if (node.op == Op::Add && node[1].type.rank > 0) std::swap(node.children[0], node.children[1]);
  }

  void read_call(CXCursor cursor, Node& node) {
    const std::vector<CXCursor> operands = operands_of(cursor);
    CXCursor callee = operands[0];
    while (is_implicit_conversion(callee) || callee.kind == CXCursor_ParenExpr)
      callee = operands_of(callee).at(0);
    if (callee.kind == CXCursor_DeclRefExpr) callee = KPNC_CLANG(getCursorReferenced)(callee);
    const CXCursor definition = KPNC_CLANG(getCursorDefinition)(callee);
    StructArguments structs;
    for (size_t at = 0; at + 1 < operands.size(); ++at) {
      const bool may_be_named =
          definition.kind == CXCursor_FunctionDecl && is_struct_pointer(type_of(operands[at + 1])) &&
          is_struct_pointer(type_of(KPNC_CLANG(Cursor_getArgument)(definition, static_cast<unsigned>(at))));
      if (const auto named = may_be_named ? named_struct(operands[at + 1]) : std::nullopt) {
        structs.emplace(at, *named);
      } else {
        node.children.push_back(read(operands[at + 1]));
      }
    }
    if (callee.kind != CXCursor_FunctionDecl) return refuse(node, "a call through a pointer");
    node.text = spelling(callee);
    if (is_null(definition)) {
      node.form = Form::Library;
      if (!node.text.starts_with("__builtin_") || node.text == kExpect) return;
      node.text.erase(0, std::string_view("__builtin_").size());
      if (node.text.starts_with("nan") || node.children.empty()) read_constant(cursor, node);
      return;
    }
    node.callee = routine(definition, structs);
    node.form = Form::Call;
    if (!node.callee->body) refuse(node, fmt::format("recursion, through {},", node.text));
    if (node.callee->arguments.size() != node.children.size()) refuse(node, "a variable number of arguments");
  }

  // GNU's ({ ...; value; })
  void read_statement_expression(CXCursor cursor, Node& node) {
    std::vector<NodePtr> statements = read(children_of(cursor).at(0))->children;
    const NodePtr last = node.type.element ? statements.back() : make_node(Form::Block, node.location);
    if (node.type.element) statements.pop_back();
    node.children = {make_node(Form::Block, node.location, statements), last};
    node.form = Form::Comma;
    for (const Form jump : {Form::Break, Form::Continue, Form::Return}) {
      if (leaves_by(node, jump)) refuse(node, "a jump out of an expression");
    }
  }

  void read_statement(CXCursor cursor, Node& node) {
    if (cursor.kind == CXCursor_SwitchStmt) return read_switch(cursor, node);
    node.form = Form::Block;
    if (cursor.kind == CXCursor_VarDecl) {
      node.variable = declaration(cursor);
      if (node.variable->lifetime != Lifetime::Global) node.form = Form::Declare;
    }
    if (cursor.kind == CXCursor_TypedefDecl) {
      std::vector<NodePtr> sizes = read_all(operands_of(cursor));
      if (!any_has_effects(sizes)) return;
      node.children = std::move(sizes);
      return refuse(node, "a typedef with side effects");
    }
    if (KPNC_CLANG(isStatement)(cursor.kind) == 0) return;
    const std::vector<CXCursor> parts = children_of(cursor);
    if (cursor.kind == CXCursor_CompoundStmt && (statements_ += parts.size()) > limits::kWrittenStatements) {
      throw UserError(
          node.location,
          fmt::format("this kernel has more statements than the limit of {}", limits::kWrittenStatements),
          "Split it, or write repeated statements as a loop.");
    }
    node.children = read_parts(cursor, parts);
    const NodePtr nothing = make_node(Form::Block, node.location);
    switch (cursor.kind) {
      case CXCursor_CompoundStmt:
      case CXCursor_DeclStmt:
      case CXCursor_LabelStmt:
      case CXCursor_UnexposedStmt:  // One with an attribute, such as #pragma unroll.
      case CXCursor_NullStmt: return;
      case CXCursor_IfStmt: node.form = Form::If; return node.children.resize(3, nothing);
      case CXCursor_WhileStmt: node.form = Form::Loop; return node.children.push_back(nothing);
      case CXCursor_DoStmt:
        node.form = Form::DoLoop;
        node.children = {node.children[1], node.children[0], nothing};
        return;
      case CXCursor_ForStmt: return read_for(cursor, node);
      case CXCursor_BreakStmt: node.form = Form::Break; return;
      case CXCursor_ContinueStmt: node.form = Form::Continue; return;
      case CXCursor_ReturnStmt: node.form = Form::Return; return;
      case CXCursor_GotoStmt:
      case CXCursor_IndirectGotoStmt: return refuse(node, "goto");
      case CXCursor_GCCAsmStmt:
        // Even from outside the scop, it may change its operands.
        for (NodePtr& operand : node.children) operand = make_node(Form::AddressOf, node.location, {operand});
        return refuse(node, "asm");
      default: return refuse(node, "this kind of statement");
    }
  }

  // libclang leaves out the missing parts of a for, so the semicolons must tell which parts there are.
  void read_for(CXCursor cursor, Node& node) {
    const NodePtr nothing = make_node(Form::Block, node.location);
    std::vector<NodePtr> parts = {nothing, make_integer(1, node.location), nothing};
    if (node.children.size() == 4) {
      parts = node.children;
    } else if (node.children.size() > 1) {
      const auto semicolons = semicolons_of_for(clang_.tokens(cursor));
      if (!semicolons) return refuse(node, "a for with a part missing, and a macro or #if in its head,");
      for (const NodePtr& part : std::span(node.children).first(node.children.size() - 1))
        parts[part->begin < (*semicolons)[0] ? 0 : part->begin < (*semicolons)[1] ? 1 : 2] = part;
    }
    node.children = {parts[0],
                     make_node(Form::Loop, node.location, {parts[1], node.children.back(), parts[2]})};
  }

  // The statements up to the break that ends their case. Nothing if a break is conditional.
  static std::optional<std::vector<NodePtr>> until_break(std::vector<NodePtr> rest) {
    std::vector<NodePtr> taken;
    while (!rest.empty() && rest[0]->form != Form::Break) {
      const NodePtr first = rest[0];
      rest.erase(rest.begin());
      if (!leaves_by(*first, Form::Break)) {
        taken.push_back(first);
      } else if (first->form == Form::Block) {
        rest.insert(rest.begin(), first->children.begin(), first->children.end());
      } else {
        return std::nullopt;
      }
    }
    return taken;
  }

  // A switch becomes a chain of ifs, each with the statements that its label runs.
  void read_switch(CXCursor cursor, Node& node) {
    const std::vector<CXCursor> parts = children_of(cursor);
    const NodePtr selector = read(parts[0]);
    std::vector<NodePtr> statements;
    struct Label {
      NodePtr value;  // Null for the default, which comes first.
      size_t first_statement;
    };
    std::vector<Label> labels;
    bool is_plain = parts[1].kind == CXCursor_CompoundStmt &&
                    !contains(*selector, [](const Node& part) { return is_assignment(part) || part.callee; });
    for (CXCursor statement : children_of(parts[1])) {
      while (statement.kind == CXCursor_CaseStmt || statement.kind == CXCursor_DefaultStmt) {
        const std::vector<CXCursor> label = children_of(statement);
        is_plain = is_plain && label.size() <= 2;
        const bool is_default = statement.kind == CXCursor_DefaultStmt;
        labels.insert(is_default ? labels.begin() : labels.end(),
                      {is_default ? nullptr : read(label[0]), statements.size()});
        statement = label.back();
      }
      statements.push_back(read(statement));
    }
    NodePtr chain = make_node(Form::Block, node.location);
    for (const auto& [value, start] : labels) {
      const auto taken = until_break({statements.begin() + static_cast<ptrdiff_t>(start), statements.end()});
      is_plain = is_plain && taken;
      if (!is_plain) break;
      const NodePtr block = make_node(Form::Block, node.location, *taken);
      Node matches = *make_node(Form::Binary, selector->location, {selector, value}, {Kind::I32});
      matches.op = Op::Eq;
      chain = value ? make_node(Form::If, value->location, {std::make_shared<Node>(matches), block, chain})
                    : block;
    }
    node.form = Form::Block;
    node.children = {chain};
    if (is_plain) return;
    node.children = {selector, make_node(Form::Block, node.location, statements)};
    refuse(node, "a switch with a conditional break, a range, or a call or assignment in its selector");
  }

  TranslationUnit& clang_;
  Unit& unit_;
  int depth_ = 0;
  size_t nodes_ = 0;
  size_t statements_ = 0;
  std::vector<TypedefSize> typedef_sizes_;  // In the function that is being read.
  Declarations globals_;
  std::map<std::pair<const Declaration*, std::string>, const Declaration*> members_;
  std::deque<Reading> readings_;
  Reading* reading_ = nullptr;
};

}  // namespace

const Routine* read_routine(TranslationUnit& clang, CXCursor definition, Unit& unit) {
  return SyntaxReader(clang, unit).routine(definition);
}

}  // namespace kpnc::c_source
