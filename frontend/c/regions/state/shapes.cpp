#include "frontend/c/regions/state/shapes.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace kpnc::c_source {
namespace {

constexpr int kDeepest = 10;

}  // namespace

ExprPtr Shapes::add_size(const std::string& name, const Type& type) {
  ExprPtr size = named_[name] = code_.size(name);
  const Range whole = Range::of(type);
  // A wide unsigned size stays below half its range, where sums of it do not wrap round.
  const Range range{std::max<__int128>(whole.low, -kHuge),
                    std::min<__int128>(whole.high, type.bits() == 64 ? kHuge / 2 : INT32_MAX)};
  code_.ranges().set(size->slot, range);
  isl::set& context = code_.kernel().context;
  if (!type.is_signed() || type.bits() < 32)
    context = context.intersect(parameter_aff(name).ge_set(constant_aff(type.lowest())));
  if (type == Kind::U32 || type.bits() < 32)
    context = context.intersect(parameter_aff(name).le_set(constant_aff(static_cast<int64_t>(range.high))));
  return size;
}

std::optional<Shapes::Factor> Shapes::affine(const ExprPtr& integer, int depth) const {
  const ExprPtr wide = code_.index(integer);
  if (const std::optional<int64_t> number = constant_in(wide)) return Factor{constant_aff(*number), wide};
  if (wide->op == Op::Variable) {
    const std::optional<std::string>& size = code_.memories()[wide->slot].size;
    return size ? std::optional(Factor{parameter_aff(*size), wide}) : std::nullopt;
  }
  const ExprPtr& node = wide->op == Op::Convert ? wide->operands[0] : wide;
  if (depth > kDeepest || node->op < Op::Add || node->operands.size() != 2 || !node->type.is_integer())
    return std::nullopt;
  const std::optional<Factor> a = affine(node->operands[0], depth + 1);
  const std::optional<Factor> b = affine(node->operands[1], depth + 1);
  if (!a || !b) return std::nullopt;
  const int64_t right = constant_in(b->value).value_or(-1);
  const ExprPtr value = node->op <= Op::Div || node->op == Op::Shl || node->op == Op::Shr
                            ? make_op(node->op, {a->value, b->value})
                            : nullptr;
  switch (node->op) {
    case Op::Add: return Factor{a->function.add(b->function), value};
    case Op::Sub: return Factor{a->function.sub(b->function), value};
    case Op::Mul:
      if (constant_in(a->value) || constant_in(b->value)) return Factor{a->function.mul(b->function), value};
      break;
    case Op::Div:
      if (right > 0) return Factor{a->function.tdiv_q(b->function), value};
      break;
    case Op::Shl:
      if (right >= 0 && right < 31) return Factor{a->function.scale(int64_t{1} << right), value};
      break;
    case Op::Shr:
      if (right >= 0 && right < 31) return Factor{a->function.scale_down(int64_t{1} << right).floor(), value};
      break;
    default: break;
  }
  return std::nullopt;
}

std::optional<Shapes::Factors> Shapes::factors_of(const ExprPtr& extent) const {
  if (const std::optional<Factor> one = affine(extent, 0)) return Factors{*one};
  const ExprPtr& node = extent->op == Op::Convert ? extent->operands[0] : extent;
  if (node->op != Op::Mul || !node->type.is_integer()) return std::nullopt;
  std::optional<Factors> factors = factors_of(code_.index(node->operands[0]));
  const std::optional<Factors> more = factors_of(code_.index(node->operands[1]));
  if (!factors || !more) return std::nullopt;
  factors->insert(factors->end(), more->begin(), more->end());
  return factors;
}

void Shapes::assume_exists(const Factors& factors) {
  isl::set& context = code_.kernel().context;
  for (const Factor& factor : factors) {
    context = context.intersect(factor.function.ge_set(constant_aff(0))).coalesce();
    if (factor.value->op == Op::Variable)
      code_.ranges().set(factor.value->slot, {0, code_.ranges().of(factor.value).high});
  }
}

ExprPtr Shapes::own_size(std::string name) {
  while (named_.contains(name)) name += '_';
  if (options_.parameters.contains(name)) return make_int64(options_.parameters.at(name));
  return add_size(name, Kind::U64);
}

ExprPtr Shapes::given_length(const Object& array, std::span<const Extent> shape) {
  ExprPtr length = make_int64(1);
  for (const Extent& extent : shape) {
    const auto* name = std::get_if<std::string>(&extent);
    if (name != nullptr && !named_.contains(*name)) {
      const ExprPtr size = own_size(*name);
      named_[*name] = size;
      if (!constant_in(size))
        origin_.obstacle = {array.location, fmt::format("a drop-in cannot know {}, the length of {}: in "
                                                        "--arg, use numbers and the names of arguments",
                                                        *name, array.name)};
    }
    length = times(length, name != nullptr ? named_.at(*name) : make_int64(std::get<int64_t>(extent)));
  }
  return length;
}

ExprPtr Shapes::computed_length(const Object& array, const ExprPtr& formula) {
  ExprPtr size = own_size(array.name + "_length");
  const std::vector<std::string>& parameters = code_.kernel().parameters;
  const auto by_number = [&](const ExprPtr& node) {
    if (node->op != Op::Variable) return node;
    const auto found = std::ranges::find(parameters, *code_.memories()[node->slot].size);
    return make_leaf(Op::Index, Kind::I64, static_cast<size_t>(found - parameters.begin()));
  };
  if (!constant_in(size)) origin_.lengths[parameters.back()] = rewrite({&formula, 1}, by_number)[0];
  return size;
}

ExprPtr Shapes::unknown_length(const Object& array) {
  const std::string type = array.element.element ? array.element.element->name() : "uint8";
  origin_.obstacle = {array.location,
                      fmt::format("a drop-in cannot know how long {0} is: declare it as in {0}[n], or give "
                                  "--arg '{0}={1}[n]' with an argument or a number for n",
                                  array.name, type)};
  return own_size(array.name + "_length");
}

}  // namespace kpnc::c_source
