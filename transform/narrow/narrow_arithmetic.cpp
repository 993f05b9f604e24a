#include "transform/narrow/narrow_arithmetic.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "analysis/regions/effects.hpp"
#include "model/program/access.hpp"
#include "model/ranges/stored_ranges.hpp"
#include "model/scalar/arithmetic.hpp"
#include "transform/narrow/narrow_integers.hpp"

namespace kpnc {
namespace {

constexpr int kMostPlaces = 24;
// A rounded product with a constant is checked on every value of its operand, if there are at most this many.
constexpr int64_t kMostTried = 1024;
constexpr int kLongestShift = 20;
// Up to here, the root of a whole number is either a multiple of 1/2 or too far from one for a single's error
// to change its rounding.
constexpr double kLargestSquare = 4e6;

// A float's exact value as integer / 2^places. The sign of a zero is lost.
struct Fixed {
  ExprPtr integer;
  int places = 0;
  int operations = 0;  // How many floating-point operations this form saves.
};

int precision_of(const Type& type) { return type == Kind::F32 ? 24 : 53; }

class Narrower {
 public:
  Narrower(GraphRanges& ranges, int least_bits) : ranges_(ranges), integers_(ranges, least_bits) {}

  ExprPtr replace(const ExprPtr& node) {
    if (node->op < Op::Select || node->type.kind > Kind::F64) return node;
    const ValueRange range = ranges_.of(node);
    // A decided test becomes a constant, unless it holds a call, which may fail.
    if (node->type == Kind::Bool && range.low == range.high && !holds_call({&node, 1}))
      return make_bool(range.low == 1);
    const ExprPtr same = node->type.is_float()                     ? of_float(node)
                         : !node->operands.back()->type.is_float() ? integers_.narrowed(node)
                         : is_comparison(node->op)                 ? of_comparison(*node)
                                                                   : of_conversion(*node);
    if (!same) return node;
    if (same->op >= Op::Select && node->op != Op::Select) ranges_.equate(node, same);
    return same;
  }

 private:
  bool is_fixable(const ExprPtr& node) {
    const ValueRange range = ranges_.of(node);
    return !range.may_be_nan && range.places <= kMostPlaces &&
           std::ldexp(range.magnitude(), range.places) <
               std::ldexp(1.0, std::min(31, precision_of(node->type)));
  }

  std::optional<Fixed> fixed(const ExprPtr& node) {
    if (fixed_.contains(node)) return fixed_.at(node);
    if (node->op != Op::Constant || !is_fixable(node)) return std::nullopt;
    const int places = ranges_.of(node).places;
    return Fixed{make_number(Kind::I32, std::ldexp(node->value.as_float(), places)), places};
  }

  ExprPtr at_places(const Fixed& x, int places) {
    return places == x.places ? x.integer
                              : integers_.apply(Op::Mul, x.integer, int64_t{1} << (places - x.places));
  }

  // The quotient by a positive constant, rounded to a whole number by `how`: Floor, Ceil, Round or Trunc.
  // Null if there is no cheap form.
  ExprPtr whole_quotient(Op how, const ExprPtr& dividend, int64_t divisor) {
    if (!dividend || divisor == 1) return dividend;
    const bool is_plus = ranges_.of(dividend).low >= 0;
    if (how == Op::Round) return integers_.rounded_quotient(dividend, divisor);
    if (how == Op::Trunc) return integers_.quotient(dividend, divisor);
    if (!is_plus && !std::has_single_bit(static_cast<uint64_t>(divisor))) return nullptr;
    const ExprPtr raised = how == Op::Ceil ? integers_.apply(Op::Add, dividend, divisor - 1) : dividend;
    return is_plus ? integers_.quotient(raised, divisor)
                   : integers_.apply(Op::Shr, raised, std::countr_zero(static_cast<uint64_t>(divisor)));
  }

  // `scaled` is x times or over a constant. Searches for (factor * x + bias) >> shift that equals it, rounded
  // by `how`, on every value of x. Null if there is none.
  ExprPtr tried_on_all(Op how, const Expr& scaled, size_t side, const Fixed& x) {
    const ValueRange range = ranges_.of(x.integer);
    if (range.high - range.low >= kMostTried || range.low == range.high) return nullptr;
    const auto first = static_cast<int64_t>(range.low);
    std::vector<double> wanted;
    for (int64_t at = first; at <= static_cast<int64_t>(range.high); ++at) {
      Value operands[] = {scaled.operands[0]->value, scaled.operands[1]->value};
      operands[side] = Value::of_float(std::ldexp(static_cast<double>(at), -x.places));
      const Value exact = apply(scaled.op, scaled.type, scaled.type, operands);
      wanted.push_back(apply(how, scaled.type, scaled.type, {&exact, 1}).as_float());
      if (!(std::abs(wanted.back()) < 0x1p30)) return nullptr;
    }
    const double constant = scaled.operands[1 - side]->value.as_float();
    const double slope = std::ldexp(scaled.op == Op::Mul ? constant : 1 / constant, -x.places);
    for (int shift = 0; shift <= kLongestShift; ++shift) {
      for (const double factor :
           {std::floor(std::ldexp(slope, shift)), std::ceil(std::ldexp(slope, shift))}) {
        double least = -0x1p30, most = 0x1p30;
        for (size_t at = 0; at < wanted.size(); ++at) {
          const double gap =
              std::ldexp(wanted[at], shift) - factor * static_cast<double>(first + static_cast<int64_t>(at));
          least = std::max(least, gap);
          most = std::min(most, gap + std::ldexp(1.0, shift) - 1);
        }
        if (least > most || std::abs(factor) > 0x1p30) continue;
        const ExprPtr product = integers_.apply(Op::Mul, x.integer, static_cast<int64_t>(factor));
        return integers_.apply(
            Op::Shr, integers_.apply(Op::Add, product, static_cast<int64_t>(std::clamp(0.0, least, most))),
            shift);
      }
    }
    return nullptr;
  }

  ExprPtr whole_root(Op how, const ExprPtr& square) {
    const std::optional<Fixed> x = fixed(square);
    if (!x || x->places > 0 || square->type == Kind::F32) return nullptr;
    if (const ValueRange range = ranges_.of(x->integer); range.low < 0 || range.high > kLargestSquare)
      return nullptr;
    const ExprPtr root = make_op(Op::Sqrt, {make_conversion(Op::Convert, Kind::F32, x->integer)});
    return make_conversion(how == Op::Round ? Op::Saturate : Op::Convert, Kind::I32,
                           how == Op::Ceil ? make_op(how, {root}) : root);
  }

  // The float, rounded by `how`, as an integer expression, or null. The float itself need not be exact, if
  // its rounding error cannot change the result.
  ExprPtr rounded(Op how, const ExprPtr& node) {
    if (const std::optional<Fixed> x = fixed(node))
      return whole_quotient(how, x->integer, int64_t{1} << x->places);
    if (node->op == Op::Sqrt) return whole_root(how, node->operands[0]);
    if (node->op != Op::Mul && node->op != Op::Div) return nullptr;
    const size_t side = node->op == Op::Mul && node->operands[0]->op == Op::Constant ? 1 : 0;
    const std::optional<Fixed> x = fixed(node->operands[side]);
    if (!x || node->operands[1 - side]->op != Op::Constant) return nullptr;
    // The exact quotient is a multiple of 1/2, or at least 1 / (2 * divisor) from one. So the float division
    // rounds the same way.
    const double divisor = std::ldexp(node->operands[1]->value.as_float(), x->places);
    if (node->op == Op::Div && divisor >= 1 && divisor < 0x1p30 && divisor == std::floor(divisor) &&
        ranges_.of(x->integer).magnitude() < std::ldexp(1.0, precision_of(node->type) - 2))
      return whole_quotient(how, x->integer, static_cast<int64_t>(divisor));
    return tried_on_all(how, *node, side, *x);
  }

  std::optional<Fixed> fix_binary(const Expr& node, const Fixed& a, const Fixed& b) {
    const int places = std::max(a.places, b.places), operations = a.operations + b.operations + 1;
    switch (node.op) {
      case Op::Select:
        return Fixed{integers_.select(node.operands[0], at_places(a, places), at_places(b, places)), places,
                     operations};
      case Op::Add:
      case Op::Sub:
      case Op::Min:
      case Op::Max:
        return Fixed{integers_.apply(node.op, at_places(a, places), at_places(b, places)), places,
                     operations};
      case Op::Mul:
        return Fixed{integers_.apply(Op::Mul, a.integer, b.integer), a.places + b.places, operations};
      case Op::Div: {
        const ValueRange divisor = ranges_.of(b.integer);
        if (divisor.low != divisor.high || divisor.low <= 0 ||
            !std::has_single_bit(static_cast<uint64_t>(divisor.low)))
          return std::nullopt;
        const int moved = a.places + std::countr_zero(static_cast<uint64_t>(divisor.low)) - b.places;
        return Fixed{at_places({a.integer, moved}, std::max(moved, 0)), std::max(moved, 0), operations};
      }
      case Op::Neg:
        return Fixed{integers_.apply(Op::Sub, make_constant(Kind::I32), a.integer), a.places,
                     a.operations + 1};
      case Op::Abs: return Fixed{integers_.magnitude(a.integer), a.places, a.operations + 1};
      default: return std::nullopt;
    }
  }

  std::optional<Fixed> fix(const Expr& node) {
    const ExprPtr& first = node.operands[node.op == Op::Select ? 1 : 0];
    if (node.op == Op::Convert)
      return first->type.is_float() ? fixed(first) : Fixed{integers_.unwidened(first)};
    if (node.op >= Op::Floor && node.op <= Op::Trunc) return Fixed{rounded(node.op, first), 0, 2};
    const std::optional<Fixed> a = fixed(first), b = fixed(node.operands.back());
    return a && b ? fix_binary(node, *a, *b) : std::nullopt;
  }

  // Simplifies an operation that the ranges show to be idle, such as floor of a whole number. Otherwise null.
  ExprPtr plainer_float(const Expr& node) {
    const ExprPtr &first = node.operands[0], &last = node.operands.back();
    const ValueRange a = ranges_.of(first), b = ranges_.of(last);
    const bool is_capped = last->op == Op::Constant && !a.may_be_nan;
    if ((node.op >= Op::Floor && node.op <= Op::Rint && a.places == 0) ||
        (node.op == Op::Abs && a.is_plus() && !a.may_be_nan) ||
        (node.op == Op::Min && is_capped && a.high <= b.low) ||
        (node.op == Op::Max && is_capped && a.low >= b.high))
      return first;
    // `x == 0 ? 0 : x` only turns -0 into 0, as MATLAB's sum needs. x + 0 does the same more cheaply.
    if (node.op != Op::Select || first->op != Op::Eq || first->operands[0] != last ||
        !is_zero(first->operands[1]) || !is_zero(node.operands[1]))
      return nullptr;
    return b.may_be_minus_zero ? make_op(Op::Add, {last, node.operands[1]}) : last;
  }

  ExprPtr of_float(const ExprPtr& node) {
    if (const ExprPtr plainer = plainer_float(*node)) {
      const std::optional<Fixed> x = node->op == Op::Select ? fixed(node->operands.back()) : std::nullopt;
      if (x) fixed_.emplace(plainer, *x);
      return plainer;
    }
    std::optional<Fixed> x = is_fixable(node) ? fix(*node) : std::nullopt;
    if (!x || !x->integer || x->places > kMostPlaces) return nullptr;
    x->operations = std::min(x->operations, 2);
    ExprPtr same = node;
    if (x->operations == 2 && !ranges_.of(node).may_be_minus_zero) {
      same = make_conversion(Op::Convert, node->type, x->integer, node->location);
      if (x->places > 0)
        same = make_op(Op::Mul, {same, make_number(node->type, std::ldexp(1.0, -x->places))});
    }
    fixed_.emplace(same, *x);
    return same;
  }

  ExprPtr of_comparison(const Expr& node) {
    const std::optional<Fixed> a = fixed(node.operands[0]), b = fixed(node.operands[1]);
    if (!a || !b) return nullptr;
    const int places = std::max(a->places, b->places);
    return integers_.apply(node.op, at_places(*a, places), at_places(*b, places));
  }

  ExprPtr of_conversion(const Expr& node) {
    if (!node.type.is_integer() || node.op == Op::Reinterpret) return nullptr;
    const ExprPtr& number = node.operands[0];
    const Op how = node.op == Op::Saturate ? Op::Round : Op::Trunc;
    // In an unsigned type all negative numbers become 0, so clamp first, and round the cheaper non-negative
    // way.
    const std::optional<Fixed> x = fixed(number);
    if (x && !node.type.is_signed() && x->places > 0) {
      const ExprPtr plus = integers_.apply(Op::Max, x->integer, int64_t{0});
      return integers_.clamped(whole_quotient(how, plus, int64_t{1} << x->places), node.type);
    }
    return integers_.clamped(rounded(how, number), node.type);
  }

  GraphRanges& ranges_;
  NarrowIntegers integers_;
  std::unordered_map<ExprPtr, Fixed> fixed_;
};

// Narrows the regions' arithmetic. `lately` has the range of each scalar's latest assignment, which is
// tighter than `ever`.
void narrow_regions(const RegionTree& tree, Regions& regions, const GraphRanges::LeafRange& ever,
                    std::map<size_t, ValueRange> lately) {
  // Outside vectors, narrower words gain nothing.
  constexpr int kScalarBits = 32;
  for (Region& region : regions) {
    GraphRanges ranges([&](const Expr& leaf) {
      return leaf.op == Op::Variable && lately.contains(leaf.slot) ? lately.at(leaf.slot) : ever(leaf);
    });
    Narrower narrower(ranges, kScalarBits);
    rewrite_roots(region, [&](const ExprPtr& node) { return narrower.replace(node); });
    std::map<size_t, ValueRange> assigned;
    for (const Store& store : region.stores) {
      if (store.subscripts.empty()) assigned[store.memory] = ranges.of(store.value);
    }
    const MemorySet written = memories_written(tree, {&region, 1});
    const auto forget = [&] {
      std::erase_if(lately, [&](const auto& scalar) { return written.contains(scalar.first); });
    };
    if (is_loop(region)) forget();
    narrow_regions(tree, region.body, ever, lately);
    narrow_regions(tree, region.otherwise, ever, lately);
    forget();
    lately.merge(assigned);
  }
}

void retype(Regions& regions, const MemorySet& floats) {
  for (Region& region : regions) {
    rewrite_roots(region, [&](const ExprPtr& node) {
      if (node->op != Op::Variable || !floats.contains(node->slot)) return node;
      return make_conversion(Op::Convert, node->type,
                             make_leaf(Op::Variable, Kind::I32, node->slot, node->location));
    });
    for (Store& store : region.stores) {
      if (floats.contains(store.memory)) store.value = make_conversion(Op::Convert, Kind::I32, store.value);
    }
    retype(region.body, floats);
    retype(region.otherwise, floats);
  }
}

// Makes I32s of floating-point scalars that only ever hold small whole numbers, such as a grey level that
// becomes a subscript.
void make_whole_scalars_integers(RegionTree& tree, const GraphRanges::LeafRange& ever) {
  MemorySet floats;
  for (size_t at = 0; at < tree.memories.size(); ++at) {
    Memory& memory = tree.memories[at];
    if (!memory.is_scalar() || !memory.type.is_float() || memory.array ||
        memory.lifetime != Memory::Lifetime::Call)
      continue;
    const ValueRange range = ever(*read_scalar(tree, at));
    if (range.places == 0 && !range.may_be_nan && !range.may_be_minus_zero && range.fits(Kind::I32)) {
      floats.insert(at);
      memory.type = Kind::I32;
    }
  }
  if (!floats.empty()) retype(tree.body, floats);
}

}  // namespace

std::vector<ExprPtr> narrowed(std::span<const ExprPtr> roots, GraphRanges& ranges, int least_bits) {
  Narrower narrower(ranges, least_bits);
  return rewrite(roots, [&](const ExprPtr& node) { return narrower.replace(node); });
}

void narrow_arithmetic(Program& program) {
  const ProgramRanges all(program);
  for (Statement& statement : program.statements) {
    GraphRanges ranges = all.of(statement);
    Narrower narrower(ranges, 8);
    rewrite_graph(statement, [&](const ExprPtr& node) { return narrower.replace(node); });
    drop_unused_reads(statement);
  }
}

void narrow_arithmetic(RegionTree& tree) {
  const GraphRanges::LeafRange ever = leaf_ranges(tree);
  make_whole_scalars_integers(tree, ever);
  narrow_regions(tree, tree.body, ever, {});
}

}  // namespace kpnc
