#include "frontend/c/arithmetic/operators.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>

#include "frontend/c/arithmetic/rounded_library.hpp"
#include "frontend/c/syntax/library_functions.hpp"

namespace kpnc::c_source {
namespace {

Type promoted(const Type& type) { return type.bits() < 32 ? Kind::I32 : type; }

std::optional<Op> library_op(const std::string& name) {
  static const std::map<std::string, Op> kOtherNames = {
      {"fabs", Op::Abs},   {"fmod", Op::Rem},    {"lround", Op::Round},  {"llround", Op::Round},
      {"lrint", Op::Rint}, {"llrint", Op::Rint}, {"nearbyint", Op::Rint}};
  if (name == "abs" || name == "labs" || name == "llabs") return Op::Abs;
  for (const std::string& stem : {name, name.ends_with('f') ? name.substr(0, name.size() - 1) : name}) {
    if (kOtherNames.contains(stem)) return kOtherNames.at(stem);
    if (const std::optional<Op> op = op_named(stem); op && is_library_function(*op)) return op;
  }
  return std::nullopt;
}

// isnan, isfinite or isinf. Null for any other name.
ExprPtr classification(const std::string& name, const ExprPtr& x) {
  const ExprPtr infinity = make_number(x->type, std::numeric_limits<double>::infinity());
  if (name == "isnan") return make_op(Op::Ne, {x, x});
  if (name == "isfinite") return make_op(Op::Lt, {make_op(Op::Abs, {x}), infinity});
  if (name != "isinf_sign") return nullptr;
  return binary(Op::Sub, make_op(Op::Eq, {x, infinity}), make_op(Op::Eq, {make_op(Op::Neg, {x}), infinity}),
                {});
}

// fmin(0.0, -0.0) and fmax return their second operand, so the order matters, and gcc reorders them:
// expressions first, then variables, then constants. It also swaps two expressions.
bool has_swapped_operands(const Node& call) {
  enum class Rank : uint8_t { Expression, Variable, Constant };
  const auto rank_of = [](const Node& operand) {
    if (constant_expression(operand)) return Rank::Constant;
    const Node& plain =
        operand.form == Form::Cast && operand[0].type.element == operand.type.element ? operand[0] : operand;
    const bool is_named = plain.form == Form::Variable && plain.variable->lifetime <= Lifetime::Local &&
                          plain.variable->whole == nullptr;
    return is_named ? Rank::Variable : Rank::Expression;
  };
  return rank_of(call[0]) > rank_of(call[1]) || rank_of(call[1]) == Rank::Expression;
}

// lround and lrint. C leaves the result open where it does not fit, and x86-64 gives the lowest value.
ExprPtr as_long(const Type& type, const ExprPtr& whole, const Location& location) {
  const ExprPtr limit = make_number(whole->type, -static_cast<double>(type.lowest()));
  return make_op(Op::Select,
                 {make_op(Op::Lt, {make_op(Op::Abs, {whole}), limit}), convert(type, whole, location),
                  make_constant(type, Value::of_int(type.lowest()))},
                 location);
}

// A call of <math.h> with these arguments, or null if it has no Op.
ExprPtr math_call(const Node& call, const std::vector<ExprPtr>& arguments) {
  const std::optional<Op> op = library_op(call.text);
  if (!op || !call.type.element) return nullptr;
  const size_t arity = *op == Op::Rem || *op >= Op::Pow ? 2 : 1;
  const bool fits = arguments.size() == arity && arguments[0]->type == arguments.back()->type &&
                    (arguments[0]->type.is_float() || (op == Op::Abs && arguments[0]->type.is_signed()));
  if (!fits) return nullptr;
  // gcc turns these powers into arithmetic, which rounds better than the library.
  const ExprPtr& x = arguments[0];
  if (const ExprPtr power = op == Op::Pow ? constant_expression(call[1]) : nullptr) {
    if (power->value.bits == make_number(x->type, 2)->value.bits)
      return make_op(Op::Mul, {x, x}, call.location);
    if (power->value.bits == make_number(x->type, -1)->value.bits)
      return make_op(Op::Div, {make_number(x->type, 1), x}, call.location);
  }
  if ((op == Op::Fmin || op == Op::Fmax) && has_swapped_operands(call))
    return make_op(*op, {arguments[1], x}, call.location);
  const ExprPtr result = make_op(*op, arguments, call.location);
  const bool is_long = x->type.is_float() && call.type.element->is_signed();
  return is_long ? as_long(*call.type.element, result, call.location) : result;
}

// gcc evaluates a call with constant arguments itself, and rounds better than the C library.
ExprPtr constant_math_call(const Node& call, const std::vector<ExprPtr>& arguments) {
  const ExprPtr plain = math_call(call, arguments);
  if (!plain) return nullptr;
  // gcc folds lround as a round and a cast, and its constant casts saturate.
  if (library_op(call.text) == Op::Round) return convert(*call.type.element, make_op(Op::Round, arguments));
  const ExprPtr rounded = correctly_rounded(*library_op(call.text), arguments);
  return convert(*call.type.element, rounded ? rounded : plain);
}

// Node::graph, applied to the arguments.
ExprPtr own_function(const Node& call, const std::vector<ExprPtr>& arguments) {
  return rewrite({&call.graph, 1}, [&](const ExprPtr& node) {
    return node->op == Op::Operand ? convert(node->type, arguments[node->slot]) : node;
  })[0];
}

ExprPtr select_from(std::span<const ExprPtr> values, const ExprPtr& offset, size_t first) {
  if (std::all_of(values.begin(), values.end(), [&](const ExprPtr& value) { return value == values[0]; }))
    return values[0];
  const size_t half = values.size() / 2;
  const ExprPtr is_low = make_op(Op::Lt, {offset, make_constant(offset->type, Value{first + half})});
  return make_op(Op::Select, {is_low, select_from(values.first(half), offset, first),
                              select_from(values.subspan(half), offset, first + half)});
}

}  // namespace

Type operand_type(Op op, const Type& left, const Type& right) {
  if (op == Op::Shl || op == Op::Shr) return promoted(left);
  // Kind lists the types by rank, each unsigned type after its signed one.
  return std::max(promoted(left).kind, promoted(right).kind);
}

ExprPtr convert(const Type& to, const ExprPtr& value, const Location& location) {
  if (to == Kind::Bool && value->op == Op::Convert && value->operands[0]->type == Kind::Bool)
    return value->operands[0];
  // C leaves a float beyond the type's range undefined. Processors convert to a wider integer and wrap.
  if (value->type.is_float() && to.is_integer() && to.bits() < 64 && to != Kind::I32)
    return convert(to, convert(to == Kind::U32 ? Kind::I64 : Kind::I32, value, location), location);
  return make_conversion(Op::Convert, to, value, location);
}

ExprPtr truth_of(const ExprPtr& value) {
  const ExprPtr plain = convert(Kind::Bool, value);
  return plain->op == Op::Convert ? make_op(Op::Ne, {value, make_constant(value->type)}, value->location)
                                  : plain;
}

ExprPtr binary(Op op, const ExprPtr& left, const ExprPtr& right, const Location& location) {
  const Type type = operand_type(op, left->type, right->type);
  const Type right_type = op == Op::Shl || op == Op::Shr ? promoted(right->type) : type;
  return make_op(op, {convert(type, left, location), convert(right_type, right, location)}, location);
}

ExprPtr memset_value(const ExprPtr& byte, const Type& type, const Location& location) {
  const ExprPtr bits =
      make_op(Op::Mul, {convert(Kind::U64, byte), make_constant(Kind::U64, {UINT64_MAX / 255})});
  if (!type.is_float()) return convert(type, bits);
  if (bits->op != Op::Constant)
    throw UserError("not-constant", location, "this memset of floats has a value that is not constant",
                    "Write it as a loop.");
  return make_constant(type, load_value(type, reinterpret_cast<const std::byte*>(&bits->value.bits),
                                        static_cast<size_t>(type.bytes())));
}

ExprPtr library_call(const Node& call, const std::function<std::vector<ExprPtr>()>& evaluate_arguments) {
  const bool takes_numbers = std::all_of(call.children.begin(), call.children.end(),
                                         [](const NodePtr& argument) { return argument->type.rank == 0; });
  const std::vector<ExprPtr> arguments = takes_numbers ? evaluate_arguments() : std::vector<ExprPtr>{};
  if (call.graph) return own_function(call, arguments);
  if (call.text == kExpect) return arguments.at(0);
  if (arguments.size() == 1 && arguments[0]->type.is_float()) {
    if (const ExprPtr truth = classification(call.text, arguments[0])) return convert(Kind::I32, truth);
  }
  if (const ExprPtr constant = constant_expression(call)) return constant;
  if (const ExprPtr result = math_call(call, arguments))
    return convert(*call.type.element, result, call.location);
  throw UserError(
      "unknown-function", call.location,
      fmt::format("{} has no body here, so its effects are not known", call.text),
      "Define it in this file or in a header, or move the call out of the kernel with #pragma scop.");
}

ExprPtr constant_expression(const Node& node) {
  if (node.type.rank > 0 || !node.type.element) return nullptr;
  const Type& type = *node.type.element;
  if (node.form == Form::Constant) return make_constant(type, node.value);
  if (node.form == Form::Variable) {
    const Declaration& variable = *node.variable;
    if (!variable.is_const || !variable.initial || !variable.refusal.empty()) return nullptr;
    if (!variable.constant) {
      variable.constant = nullptr;  // For an initial value that names the variable itself.
      variable.constant = constant_expression(*variable.initial);
    }
    return *variable.constant;
  }
  std::vector<ExprPtr> operands;
  for (const NodePtr& child : node.children) {
    if (!operands.emplace_back(constant_expression(*child))) return nullptr;
  }
  switch (node.form) {
    case Form::Cast: return convert(type, operands[0]);
    case Form::Unary: return make_op(node.op, operands);
    case Form::Not: return convert(type, make_op(Op::Not, {truth_of(operands[0])}));
    case Form::And:
    case Form::Or:
      return convert(type, make_op(node.form == Form::And ? Op::And : Op::Or,
                                   {truth_of(operands[0]), truth_of(operands[1])}));
    case Form::Library: return node.graph ? own_function(node, operands) : constant_math_call(node, operands);
    case Form::Binary: return convert(type, binary(node.op, operands[0], operands[1], {}));
    case Form::Conditional: return convert(type, operands[truth_of(operands[0])->value.as_bool() ? 1 : 2]);
    default: return nullptr;
  }
}

std::vector<ExprPtr> constant_table(const Declaration& variable) {
  if (!variable.is_table() || !variable.refusal.empty() || !variable.type.element ||
      variable.type.pointer_levels != 0)
    return {};
  const ExprPtr zero = make_constant(*variable.type.element);
  std::vector<ExprPtr> values;
  for (const NodePtr& element : *variable.elements) {
    if (!values.emplace_back(element ? constant_expression(*element) : zero)) return {};
  }
  values.push_back(zero);
  return values;
}

ExprPtr select_by_offset(std::span<const ExprPtr> values, const ExprPtr& offset) {
  return select_from(values, convert(Kind::I32, offset), 0);
}

bool is_constant_table(const Declaration& variable) {
  return variable.is_table() && variable.refusal.empty() && variable.type.pointer_levels == 0 &&
         std::ranges::all_of(*variable.elements, [](const NodePtr& element) {
           return !element || constant_expression(*element);
         });
}

}  // namespace kpnc::c_source
