#include "frontend/c/syntax_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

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

// The sizes written in a declarator and in the typedefs that it names, outermost first.
std::vector<CXCursor> written_sizes(CXCursor declaration) {
  std::vector<CXCursor> sizes = operands_of(declaration);
  if (!is_null(KPNC_CLANG(Cursor_getVarDeclInitializer)(declaration))) sizes.pop_back();
  std::reverse(sizes.begin(), sizes.end());
  for (const CXCursor child : children_of(declaration)) {
    const CXCursor named = KPNC_CLANG(getCursorReferenced)(child);
    if (child.kind != CXCursor_TypeRef || named.kind != CXCursor_TypedefDecl) continue;
    for (const CXCursor size : written_sizes(named)) sizes.push_back(size);
  }
  return sizes;
}

Lifetime lifetime_of(CXCursor declaration) {
  if (declaration.kind == CXCursor_ParmDecl) return Lifetime::Argument;
  if (KPNC_CLANG(Cursor_hasVarDeclGlobalStorage)(declaration) == 0) return Lifetime::Local;
  return KPNC_CLANG(getCursorLinkage)(declaration) == CXLinkage_NoLinkage ? Lifetime::Static
                                                                          : Lifetime::Global;
}

class SyntaxReader {
 public:
  SyntaxReader(TranslationUnit& clang, Unit& unit) : clang_(clang), unit_(unit) {}

  const Routine* routine(CXCursor definition) {
    const std::string name = spelling(definition);
    for (const Routine& known : unit_.routines) {
      if (known.name == name) return &known;
    }
    Routine& made = unit_.routines.emplace_back(Routine{name, clang_.location(definition)});
    for (int at = 0; at < KPNC_CLANG(Cursor_getNumArguments)(definition); ++at)
      made.arguments.push_back(
          declaration(KPNC_CLANG(Cursor_getArgument)(definition, static_cast<unsigned>(at))));
    made.result = number_type(canonical(KPNC_CLANG(getCursorResultType)(definition)));
    const std::vector<CXCursor> children = children_of(definition);
    made.body = read(*std::find_if(children.begin(), children.end(),
                                   [](CXCursor child) { return child.kind == CXCursor_CompoundStmt; }));
    return &made;
  }

 private:
  NodePtr read(CXCursor cursor) {
    Node node{.form = Form::Unsupported, .location = clang_.location(cursor)};
    // Macros and calls can nest what no one statement of the text does.
    if (++depth_ > limits::kCOperators + limits::kNesting) {
      throw UserError(node.location,
                      fmt::format("this has more operators than the limit of {}", limits::kCOperators),
                      "Split it into several statements.");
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
    for (const auto& [known, made] : declarations_) {
      if (KPNC_CLANG(equalCursors)(known, first) != 0) return made;
    }
    if (const CXCursor defined = KPNC_CLANG(getCursorDefinition)(cursor); !is_null(defined)) cursor = defined;
    Declaration& made = unit_.declarations.emplace_back(Declaration{
        spelling(cursor), clang_.location(cursor), clang_.is_in_main_file(first) ? begin_of(first) : 0,
        c_type(type_of(cursor)), lifetime_of(cursor)});
    declarations_.emplace_back(first, &made);
    read_type(cursor, made);
    const CXCursor initial = KPNC_CLANG(Cursor_getVarDeclInitializer)(cursor);
    if (is_null(initial)) return &made;
    if (made.type.rank > 0 && !made.is_pointer) {
      size_t next = 0;
      read_elements(initial, made, 0, next);
    } else {
      const bool is_braced = initial.kind == CXCursor_InitListExpr && operands_of(initial).size() == 1;
      made.initial = read(is_braced ? operands_of(initial)[0] : initial);
    }
    return &made;
  }

  void read_type(CXCursor cursor, Declaration& made) {
    const std::vector<CXType> levels = levels_of(type_of(cursor));
    made.is_pointer =
        made.type.rank > 0 && (levels[0].kind == CXType_Pointer || made.lifetime == Lifetime::Argument);
    std::vector<CXCursor> sizes = written_sizes(cursor);
    made.extents.resize(made.type.rank);
    if (!made.type.element) made.refusal = "has a type that is not supported in a kernel";
    for (size_t level = levels.size(); level-- > 0;) {
      const CXType type = levels[level];
      if (KPNC_CLANG(isVolatileQualifiedType)(type) != 0) made.refusal = "is volatile";
      if (type.kind == CXType_Pointer && level > 0)
        made.refusal = "holds pointers, and its rows may lie anywhere";
      if (type.kind != CXType_Pointer && KPNC_CLANG(isConstQualifiedType)(type) != 0) made.is_const = true;
      if (type.kind == CXType_ConstantArray) {
        made.extents[level] = make_integer(KPNC_CLANG(getArraySize)(type), made.location, Kind::I64);
      } else if (type.kind == CXType_VariableArray && !sizes.empty()) {
        made.extents[level] = read(sizes.back());
      } else if (type.kind == CXType_VariableArray) {
        made.refusal = "has a size that its declaration does not show";
      } else {
        continue;
      }
      if (!sizes.empty()) sizes.pop_back();
    }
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
    for (CXCursor item : operands_of(list)) {
      size_t depth = std::min(level + 1, made.type.rank);
      if (item.kind == CXCursor_UnexposedExpr && type_of(item).kind == CXType_Void) {
        const std::vector<CXCursor> parts = operands_of(item);  // [2][1] = value
        const std::vector<Token> tokens = clang_.tokens(item);
        if (std::any_of(tokens.begin(), tokens.end(), [](const Token& token) { return token.text == "..."; }))
          made.refusal = "has a range in its initialiser";
        next = start;
        for (depth = level; depth - level + 1 < parts.size(); ++depth)
          next += constant_value(parts[depth - level]).value_or(Value{}).bits * count_below(depth + 1);
        item = parts.back();
      }
      if (next >= end) break;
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
    node.children = read_all(operands_of(cursor));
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
      case CXCursor_UnexposedExpr:  // An implicit conversion, if it spans just its operand.
        if (node.children.size() != 1 || node[0].begin != begin_of(cursor) || node[0].end != end_of(cursor))
          return read_constant(cursor, node);
        [[fallthrough]];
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
      case CXCursor_MemberRefExpr: return refuse(node, "a member of a struct or union");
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
    if (cursor.kind != CXCursor_UnaryExpr || node.children.size() != 1 || node[0].type.rank == 0) return;
    const Node* array = &node[0];
    for (; array->form == Form::Deref; ++node.value.bits)
      array = (*array)[0].form == Form::Binary ? &(*array)[0][0] : &(*array)[0];
    node.variable = array->variable;
    if (array->form == Form::Variable) node.form = Form::SizeOfArray;
  }

  static void read_cast(CXCursor cursor, Node& node) {
    const NodePtr operand = node.children.back();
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
    node.children = read_all({operands.begin() + 1, operands.end()});
    CXCursor callee = operands[0];
    while (callee.kind == CXCursor_UnexposedExpr || callee.kind == CXCursor_ParenExpr)
      callee = operands_of(callee).at(0);
    callee = KPNC_CLANG(getCursorReferenced)(callee);
    if (callee.kind != CXCursor_FunctionDecl) return refuse(node, "a call through a pointer");
    node.text = spelling(callee);
    const CXCursor definition = KPNC_CLANG(getCursorDefinition)(callee);
    if (is_null(definition)) {
      node.form = Form::Library;
      if (!node.text.starts_with("__builtin_")) return;
      node.text.erase(0, std::string_view("__builtin_").size());
      if (node.text.starts_with("nan") || node.children.empty()) read_constant(cursor, node);
      return;
    }
    node.callee = routine(definition);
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
    if (KPNC_CLANG(isStatement)(cursor.kind) == 0) return;
    const std::vector<CXCursor> parts = children_of(cursor);
    if (cursor.kind == CXCursor_CompoundStmt && (statements_ += parts.size()) > limits::kWrittenStatements) {
      throw UserError(
          node.location,
          fmt::format("this kernel has more statements than the limit of {}", limits::kWrittenStatements),
          "Split it, or write repeated statements as a loop.");
    }
    node.children = read_all(parts);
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
      case CXCursor_GotoStmt: return refuse(node, "goto");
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
      const std::vector<Token> tokens = clang_.tokens(cursor);
      if (tokens.empty() || tokens[0].text != "for")
        return refuse(node, "a for with a part missing, in a macro,");
      for (size_t at = 0; at + 1 < node.children.size(); ++at) {
        const auto semicolons = std::count_if(tokens.begin(), tokens.end(), [&](const Token& token) {
          return token.text == ";" && token.offset < node[at].begin;
        });
        parts[std::min<size_t>(static_cast<size_t>(semicolons), 2)] = node.children[at];
      }
    }
    node.children = {parts[0],
                     make_node(Form::Loop, node.location, {parts[1], node.children.back(), parts[2]})};
  }

  // The statements from `from` up to the break that ends their case. Nothing if a break is conditional.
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
    std::vector<std::pair<NodePtr, size_t>> labels;  // The default, which has no value, comes first.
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
      const NodePtr block = make_node(Form::Block, node.location, taken.value_or(statements));
      Node matches = *make_node(Form::Binary, selector->location, {selector, value}, {Kind::I32});
      matches.op = Op::Eq;
      chain = value ? make_node(Form::If, value->location, {std::make_shared<Node>(matches), block, chain})
                    : block;
    }
    node.form = Form::Block;
    node.children = {chain};
    if (!is_plain)
      refuse(node, "a switch with a conditional break, a range, or a call or assignment in its selector");
  }

  TranslationUnit& clang_;
  Unit& unit_;
  int depth_ = 0;
  size_t statements_ = 0;
  std::vector<std::pair<CXCursor, const Declaration*>> declarations_;
};

}  // namespace

const Routine* read_routine(TranslationUnit& clang, CXCursor definition, Unit& unit) {
  return SyntaxReader(clang, unit).routine(definition);
}

}  // namespace kpnc::c_source
