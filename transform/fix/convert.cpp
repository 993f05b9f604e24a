#include "transform/fix/convert.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/fixed/float_conversion.hpp"
#include "transform/fix/constants.hpp"
#include "transform/fix/functions.hpp"
#include "transform/fix/stored_numbers.hpp"
#include "transform/fix/watching.hpp"

namespace kpnc::fix {
namespace {

using fixed::FixedType;
using fixed::LongWord;
using fixed::Overflow;
using fixed::Quantiser;
using fixed::Rounding;

Type holder_of(const FixedType& type) { return type.part_types()[0]; }

// What is stored for a constant that no type holds: the type's limit with that sign, or zero for NaN.
FixedNumber as_limit(double number, const FixedType& type) {
  if (std::isnan(number)) return {0, type.fraction_length};
  return quantise(FixedNumber::constant(std::copysign(1, number)).scaled(type.integer_length()), {type})
      .number;
}

// A constant with this sign that lies outside the range of `other`, and so can stand for an infinity.
FixedNumber beyond(const FixedNumber& other, double sign) {
  const LongWord size = LongWord::power_of_two(other.integer.bits() + 1);
  return {sign < 0 ? -size : size, other.fraction_length};
}

FixedNumber constant_of_row(double number, const Row& row, const Quantiser& quantiser) {
  if (is_beyond_numbers(number)) return as_limit(number, quantiser.type);
  const fixed::Quantised result = quantise(FixedNumber::constant(number), quantiser);
  if (is_zero(result.overflowed)) return result.number;
  throw UserError(
      "types-file", row.location,
      fmt::format("the constant {} does not fit {}, the type of {}", number, quantiser.type.name(), row.name),
      "Lengthen that word in the types file, or run `kpnc fix` again.");
}

// Rounds the constant to the fraction length of x. For <, <=, > and >=, it rounds in the direction that keeps
// the outcome.
ExprPtr compare_with_constant(Op op, const FixedNumber& x, double number) {
  if (std::isnan(number)) return make_bool(op == Op::Ne);
  if (std::abs(number) >= std::ldexp(1, x.integer.bits() + 1 - x.fraction_length))
    return compare(op, x, beyond(x, number));
  const Rounding rounding = op == Op::Lt || op == Op::Ge   ? Rounding::Ceiling
                            : op == Op::Le || op == Op::Gt ? Rounding::Floor
                                                           : Rounding::Nearest;
  return compare(op, x, rounded(FixedNumber::constant(number), x.fraction_length, rounding));
}

Op mirrored(Op op) {
  return op == Op::Lt ? Op::Gt : op == Op::Gt ? Op::Lt : op == Op::Le ? Op::Ge : op == Op::Ge ? Op::Le : op;
}

class GraphConverter {
 public:
  GraphConverter(const Survey& survey, const Conversion& conversion, const GraphPlan& plan, Graph& graph)
      : survey_(survey), conversion_(conversion), plan_(plan), graph_(graph) {}

  void run(std::optional<size_t> watcher) {
    for (const ExprPtr& node : in_evaluation_order(graph_.roots)) {
      if (plan_.contains(node.get())) convert(node);
    }
    std::vector<ExprPtr> roots;
    for (size_t at = 0; at < graph_.roots.size(); ++at) {
      const Expr& root = *graph_.roots[at];
      roots.push_back(root.type.is_float() ? stored(root, graph_.targets[at].value()) : others_.at(&root));
    }
    if (watcher) report_overflows(*watcher);
    graph_.roots = roots;
  }

 private:
  struct Rounded {
    const Expr* node;
    size_t row;
    FixedNumber exact;
    ExprPtr overflowed;
  };

  const Location& place_of(const Expr& node) const {
    return node.location.file ? node.location : graph_.location;
  }

  void convert(const ExprPtr& node) {
    const NodePlan& how = plan_.at(node.get());
    try {
      if (!node->type.is_float()) return void(others_[node.get()] = other_value(node));
      const std::optional<FixedNumber> value = exact_value(*node, how);
      if (value) numbers_.emplace(node.get(), how.row ? in_row(*node, *value, *how.row) : *value);
    } catch (const TooPrecise&) {
      throw WordTooLong("fi-word", place_of(*node),
                        fmt::format("{} takes more bits than kpnc computes {} with",
                                    how.row ? survey_.rows[*how.row].name : "this", name_of(node->op)),
                        "Shorten its word, or those of its operands.");
    }
  }

  const FixedNumber& number(const Expr& user, size_t side) const {
    const auto found = numbers_.find(user.operands[side].get());
    if (found != numbers_.end()) return found->second;
    refuse_constant(user, constant_float(*user.operands[side]).value_or(INFINITY));
  }

  [[noreturn]] void refuse_constant(const Expr& user, double constant) const {
    throw UserError("no-fixed-point", place_of(user),
                    fmt::format("this computes with {}, which no fixed-point type holds", constant),
                    "Use a number that is only just beyond the data.");
  }

  // Quantises an exact value to the type of the row.
  FixedNumber in_row(const Expr& node, const FixedNumber& exact, size_t row) {
    Quantiser quantiser = conversion_.types[row];
    if (cannot_overflow(row)) quantiser.overflow = Overflow::Wrap;
    const fixed::Quantised result = quantise(exact, quantiser);
    if (conversion_.reports_overflows) rounded_.push_back({&node, row, exact, result.overflowed});
    return result.number;
  }

  bool cannot_overflow(size_t row) const {
    return !conversion_.cannot_overflow.empty() && conversion_.cannot_overflow[row];
  }
  bool stays_float(size_t storage) const {
    return conversion_.keeps_float_interface && survey_.storages[storage].array;
  }

  ExprPtr with_new_operands(const Expr& node, const Type& type) const {
    Expr copy = node;
    copy.type = type;
    for (ExprPtr& operand : copy.operands) operand = others_.at(operand.get());
    if (node.op < Op::Select) return std::make_shared<const Expr>(std::move(copy));
    return is_conversion(node.op) ? make_conversion(node.op, type, copy.operands[0], node.location)
                                  : make_op(node.op, copy.operands, node.location);
  }

  FixedNumber read(const Expr& leaf, size_t storage) {
    const Quantiser& quantiser = conversion_.types[*survey_.row_of_storage[storage]];
    if (stays_float(storage)) return from_float(with_new_operands(leaf, leaf.type), quantiser).number;
    const ExprPtr integer = with_new_operands(leaf, holder_of(quantiser.type));
    const std::optional<size_t> array = survey_.storages[storage].array;
    // A port is whole bytes wide, and the bits above the word do not count.
    if (array && kernel_in(survey_.original).arrays[*array].is_input)
      return reinterpreted(LongWord::of(integer), quantiser.type);
    others_[&leaf] = integer;
    return FixedNumber::stored(quantiser.type, {&integer, 1});
  }

  // Builds `s = s + x` as one addition of stored integers, if it cannot overflow, and rounding x alone gives
  // the same bits. Hardware can turn a chain of those into an adder tree. Null otherwise.
  ExprPtr running_sum(const Expr& root, size_t storage, size_t row) const {
    const Quantiser& quantiser = conversion_.types[row];
    const bool ignores_sum = quantiser.rounding == Rounding::Nearest || quantiser.rounding == Rounding::Floor;
    if (root.op != Op::Add || plan_.at(&root).row || !cannot_overflow(row) || !ignores_sum) return nullptr;
    const Expr* sum = root.operands[0].get();
    if (graph_.source_of(*sum) != storage || !others_.contains(sum)) return nullptr;
    const FixedNumber term = rounded(number(root, 1), quantiser.type.fraction_length, quantiser.rounding);
    return make_op(Op::Add, {others_.at(sum), term.integer.expr(holder_of(quantiser.type))}, root.location);
  }

  ExprPtr stored(const Expr& root, size_t storage) {
    const size_t row = *survey_.row_of_storage[storage];
    if (ExprPtr sum = running_sum(root, storage, row)) return sum;
    const FixedType& type = conversion_.types[row].type;
    const FixedNumber value = in_row(
        root, numbers_.contains(&root) ? numbers_.at(&root) : as_limit(root.value.as_float(), type), row);
    return stays_float(storage) ? to_float(value, root.type) : value.parts(type)[0];
  }

  // Nothing for NaN or an infinity, unless that is only stored in a variable.
  std::optional<FixedNumber> constant(double value, const NodePlan& how) const {
    if (how.constants)
      return constant_of_row(value, survey_.rows[*how.constants], conversion_.types[*how.constants]);
    if (how.is_operand || !how.stored_in)
      return is_beyond_numbers(value) ? std::nullopt : std::optional(FixedNumber::constant(value));
    const Quantiser& quantiser = conversion_.types[*how.stored_in];
    if (is_beyond_numbers(value)) return as_limit(value, quantiser.type);
    return rounded(FixedNumber::constant(value), quantiser.type.fraction_length, quantiser.rounding);
  }

  // The two values of a selection, a minimum or a maximum. An infinity becomes a number outside the range of
  // the other value, and NaN becomes the other value.
  std::pair<FixedNumber, FixedNumber> alternatives(const Expr& node) const {
    const size_t first = node.operands.size() - 2;
    const auto alternative = [&](size_t side, size_t other) {
      if (numbers_.contains(node.operands[side].get())) return number(node, side);
      const double special = node.operands[side]->value.as_float();
      return std::isnan(special) ? number(node, other) : beyond(number(node, other), special);
    };
    return {alternative(first, first + 1), alternative(first + 1, first)};
  }

  FixedNumber whole_number(const Expr& node) const {
    const Expr* division = rounded_division(node);
    if (division == nullptr) return rounded(number(node, 0), 0, *rounding_of(node));
    return quotient(number(*division, 0), number(*division, 1), {true, 1, 0}, *rounding_of(node));
  }

  FixedNumber product_or_quotient(const Expr& node, const NodePlan& how) const {
    if (const auto shift = as_shift(node)) {
      const FixedNumber shifted = number(node, shift->first).scaled(std::ilogb(shift->second));
      return shift->second < 0 ? -shifted : shifted;
    }
    if (node.op == Op::Mul) return number(node, 0) * number(node, 1);
    if (const std::optional<double> divisor = constant_float(*node.operands[1])) {
      const std::optional<FixedNumber> reciprocal =
          constant(1 / *divisor, {.is_operand = true, .constants = how.constants});
      if (!reciprocal || is_beyond_numbers(*divisor))
        refuse_constant(node, reciprocal ? *divisor : 1 / *divisor);
      return number(node, 0) * *reciprocal;
    }
    const Quantiser& quantiser = conversion_.types[*how.row];
    return quotient(number(node, 0), number(node, 1), quantiser.type, quantiser.rounding);
  }

  FixedNumber function(const Expr& node, const NodePlan& how) const {
    const auto operand = [&](size_t side) {
      const std::optional<double> known = constant_float(*node.operands[side]);
      return node.op == Op::Pow && known && !is_beyond_numbers(*known) ? FixedNumber::constant(*known)
                                                                       : number(node, side);
    };
    const std::optional<FixedNumber> value =
        how.row ? function_value(node.op, operand(0), operand(node.operands.size() - 1),
                                 conversion_.types[*how.row].type)
                : std::nullopt;
    if (!value) refuse_operation(node);
    return *value;
  }

  [[noreturn]] void refuse_operation(const Expr& node) const {
    if (node.op == Op::Reinterpret)
      throw UserError("no-fixed-point", place_of(node),
                      "this puts a float together from bits, which fixed point does not have",
                      "Write it with arithmetic.");
    throw UserError("no-fixed-point", place_of(node),
                    fmt::format("{} has no fixed-point form", name_of(node.op)),
                    "Write it as a table or a polynomial.");
  }

  std::optional<FixedNumber> exact_value(const Expr& node, const NodePlan& how) {
    if (const std::optional<size_t> storage = graph_.source_of(node)) return read(node, *storage);
    if (rounding_of(node)) return whole_number(node);
    switch (node.op) {
      case Op::Constant: return constant(node.value.as_float(), how);
      case Op::Result: return FixedNumber::whole(with_new_operands(node, Kind::Bool));
      case Op::Select: {
        const auto [a, b] = alternatives(node);
        return select(others_.at(node.operands[0].get()), a, b);
      }
      case Op::Convert:
        return node.operands[0]->type.is_float() ? number(node, 0)
                                                 : FixedNumber::whole(others_.at(node.operands[0].get()));
      case Op::Add: return number(node, 0) + number(node, 1);
      case Op::Sub: return number(node, 0) - number(node, 1);
      case Op::Mul:
      case Op::Div: return product_or_quotient(node, how);
      case Op::Rem:
        return number(node, 0) -
               number(node, 1) * quotient(number(node, 0), number(node, 1), {true, 1, 0}, Rounding::Zero);
      case Op::Neg: return -number(node, 0);
      case Op::Abs: return magnitude(number(node, 0));
      case Op::Min:
      case Op::Max:
      case Op::Fmin:
      case Op::Fmax: {
        const auto [a, b] = alternatives(node);
        return extreme(node.op == Op::Min || node.op == Op::Fmin ? Op::Min : Op::Max, a, b);
      }
      case Op::Copysign: {
        const FixedNumber size = magnitude(number(node, 0));
        return select(number(node, 1).integer.is_negative().expr, -size, size);
      }
      case Op::Reinterpret: refuse_operation(node);
      default: return function(node, how);
    }
  }

  ExprPtr comparison(const Expr& node) const {
    if (const auto right = constant_float(*node.operands[1]))
      return compare_with_constant(node.op, number(node, 0), *right);
    if (const auto left = constant_float(*node.operands[0]))
      return compare_with_constant(mirrored(node.op), number(node, 1), *left);
    // A comparison of x with itself is a test for NaN, which fixed point does not have.
    if (node.operands[0] == node.operands[1])
      return make_bool(node.op == Op::Eq || node.op == Op::Le || node.op == Op::Ge);
    return compare(node.op, number(node, 0), number(node, 1));
  }

  // Converts a node whose own type is not a float. Its operands may be floats.
  ExprPtr other_value(const ExprPtr& node) const {
    if (node->operands.empty()) return node;
    if (!node->operands[0]->type.is_float()) return with_new_operands(*node, node->type);
    if (is_comparison(node->op)) return comparison(*node);
    // The conversion of a float to a fi reads the float's bits.
    if (node->op == Op::Reinterpret)
      return make_conversion(node->op, node->type, to_float(number(*node, 0), node->operands[0]->type),
                             node->location);
    if (node->type == Kind::Bool) return (!number(*node, 0).integer.is_zero()).expr;
    const FixedType type{node->type.is_signed(), node->type.bits(), 0};
    return quantise(whole_number(*node), {type}).number.parts(type)[0];
  }

  void report_overflows(size_t watcher) {
    const auto conditions =
        conditions_of_use(graph_, [&](const ExprPtr& test) { return others_.at(test.get()); });
    for (const auto& [node, row, exact, overflowed] : rounded_) {
      const Quantiser& quantiser = conversion_.types[row];
      const FixedType widest{true, 64, quantiser.type.fraction_length};
      const ExprPtr integer = quantise(exact, {widest, quantiser.rounding}).number.parts(widest)[0];
      graph_.added_calls.push_back(
          watch(watcher, make_op(Op::And, {conditions.at(node), overflowed}), row, integer));
    }
  }

  const Survey& survey_;
  const Conversion& conversion_;
  const GraphPlan& plan_;
  Graph& graph_;
  std::unordered_map<const Expr*, FixedNumber> numbers_;
  // Nodes that are no floats, and the stored integers of variables that are read.
  std::unordered_map<const Expr*, ExprPtr> others_;
  std::vector<Rounded> rounded_;
};

void check_float_holds(const Memory& storage, const Row& row, const FixedType& type) {
  if (float_holds(storage.type, type)) return;
  throw UserError("types-file", row.location,
                  fmt::format("{} is handed over as {}, which cannot hold every number of {}", row.name,
                              storage.type.name(), type.name()),
                  "Shorten that word in the types file.");
}

void retype_storages(LoweredKernel& form, const Survey& survey, const Conversion& conversion) {
  Kernel& kernel = kernel_in(form);
  RegionTree* tree = std::get_if<RegionTree>(&form);
  for (size_t at = 0; at < survey.storages.size(); ++at) {
    const Memory& storage = survey.storages[at];
    if (!survey.row_of_storage[at]) continue;
    const Row& row = survey.rows[*survey.row_of_storage[at]];
    const Quantiser& quantiser = conversion.types[*survey.row_of_storage[at]];
    if (storage.array && conversion.keeps_float_interface) {
      check_float_holds(storage, row, quantiser.type);
      continue;
    }
    if (tree == nullptr || storage.array)
      kernel.arrays[storage.array.value_or(at)].type = holder_of(quantiser.type);
    if (tree == nullptr) continue;
    tree->memories[at].type = holder_of(quantiser.type);
    for (Value& value : tree->memories[at].initial)
      value = constant_of_row(value.as_float(), row, quantiser).parts(quantiser.type)[0]->value;
  }
  for (std::vector<Binding>* side : {&kernel.arguments, &kernel.results}) {
    for (Binding& binding : *side) {
      if (binding.array && binding.type.is_float()) binding.type = kernel.arrays[*binding.array].type;
    }
  }
  // The only floats left in functions are the dummy results of run-time checks, which are never set.
  for (Function& function : kernel.functions) {
    for (Variable& variable : function.variables)
      variable.type = variable.type.is_float() ? Kind::Bool : variable.type;
  }
}

}  // namespace

LoweredKernel converted(const Survey& survey, const Conversion& conversion) {
  LoweredKernel form = survey.original;
  retype_storages(form, survey, conversion);
  std::optional<size_t> watcher;
  if (conversion.reports_overflows) watcher = add_watcher(kernel_in(form), Kind::I64);
  auto plan = survey.plans.begin();
  edit_graphs(form, [&](Graph& graph) { GraphConverter(survey, conversion, *plan++, graph).run(watcher); });
  return form;
}

}  // namespace kpnc::fix
