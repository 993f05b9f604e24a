#include "transform/tile/schedule/statement_traits.hpp"

#include <isl/aff.h>

#include <algorithm>
#include <set>

namespace kpnc::tile {
namespace {

// Guesses, for what the compiler cannot see.
constexpr int64_t kLinkedCost = 200;
constexpr int64_t kTripsOfLoop = 20;
constexpr int64_t kLibraryCost = 20;
constexpr int64_t kDivisionCost = 4;
constexpr int64_t kHighestCost = 1'000'000;

int64_t steps_cost(const Kernel& kernel, const std::vector<Step>& steps) {
  int64_t cost = 0;
  for (const Step& step : steps) {
    const int64_t inside = steps_cost(kernel, step.body) + steps_cost(kernel, step.tail);
    cost += graph_cost(kernel, step.values) + inside * (step.kind == Step::Kind::Loop ? kTripsOfLoop : 1);
  }
  return std::min(cost, kHighestCost);
}

bool is_vector_operation(const Expr& node) {
  if (node.type == Kind::Bool) return is_comparison(node.op) && node.operands[0]->type != Kind::Bool;
  for (size_t at = node.op == Op::Select ? 1 : 0; at < node.operands.size(); ++at) {
    if (node.operands[at]->type == Kind::Bool) return false;
  }
  switch (node.op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::Neg:
    case Op::Abs:
    case Op::Min:
    case Op::Max:
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::Select: return true;
    case Op::Div: return node.type.is_float();
    case Op::Convert: return node.type.is_float() || node.operands[0]->type.is_integer();
    case Op::Saturate: return node.operands[0]->type.is_float() && node.type.bits() <= 16;
    default: return false;
  }
}

bool has_unit_weight(const isl::pw_aff& function, unsigned counter) {
  bool is_unit = true;
  function.foreach_piece([&](const isl::set&, const isl::multi_aff& piece) {
    const isl::val weight =
        own(isl_aff_get_coefficient_val(piece.at(0).get(), isl_dim_in, static_cast<int>(counter)));
    is_unit = is_unit && !piece.involves_locals() && weight.is_one();
  });
  return is_unit;
}

}  // namespace

std::vector<Stride> strides_of(const Kernel& kernel, const Statement& statement, const Access& access) {
  const std::vector<Dimension>& dimensions = kernel.arrays[access.array].dimensions;
  const isl::pw_multi_aff element = access.element.gist(access.element.domain());
  std::vector<Stride> strides(statement.counters.size(), Stride::None);
  bool is_fastest = true;
  for (size_t step = 0; step < dimensions.size(); ++step) {
    const size_t at = kernel.notation == Notation::C ? dimensions.size() - 1 - step : step;
    if (constant_of(dimensions[at].extent) == 1) continue;
    const isl::pw_aff subscript = element.at(static_cast<int>(at)).coalesce();
    const bool has_cases = subscript.n_piece() > 1;
    for (unsigned counter = 0; counter < strides.size(); ++counter) {
      bool moves = false;
      subscript.foreach_piece([&](const isl::set&, const isl::multi_aff& piece) {
        moves = moves || isl_multi_aff_involves_dims(piece.get(), isl_dim_in, counter, 1) != isl_bool_false;
      });
      // With several pieces, the counter may also choose among them.
      moves = moves || (has_cases &&
                        isl_pw_aff_involves_dims(subscript.get(), isl_dim_in, counter, 1) != isl_bool_false);
      if (!moves) continue;
      const bool is_unit = !has_cases && has_unit_weight(subscript, counter);
      strides[counter] = !is_fastest ? Stride::Far : is_unit ? Stride::Unit : Stride::Near;
    }
    is_fastest = false;
  }
  return strides;
}

std::vector<int> walking_costs(const Kernel& kernel, const Statement& statement) {
  std::vector<int> costs(statement.counters.size());
  const auto add = [&](const Access& access) {
    constexpr int kCosts[] = {0, -1, 0, 8};
    const std::vector<Stride> strides = strides_of(kernel, statement, access);
    for (size_t at = 0; at < costs.size(); ++at) costs[at] += kCosts[static_cast<size_t>(strides[at])];
  };
  std::ranges::for_each(statement.reads, add);
  std::ranges::for_each(statement.writes, add);
  return costs;
}

int64_t graph_cost(const Kernel& kernel, const std::vector<ExprPtr>& roots) {
  int64_t cost = 0;
  for (const ExprPtr& node : in_evaluation_order(roots)) {
    if (node->op == Op::Call) {
      const Function& function = kernel.functions[node->slot];
      cost += function.is_linked ? kLinkedCost : steps_cost(kernel, function.body);
    } else if (node->op >= Op::Cbrt || node->op == Op::Rem) {
      cost += kLibraryCost;
    } else if (node->op == Op::Div || node->op == Op::DivSat || node->op == Op::Sqrt) {
      cost += kDivisionCost;
    } else if (node->op >= Op::Select) {
      ++cost;
    }
  }
  return cost;
}

int64_t cost_of(const Kernel& kernel, const Statement& statement) {
  return std::max<int64_t>(1, graph_cost(kernel, roots_of(statement)));
}

int narrowest_bytes(const Statement& statement) {
  int bytes = sizeof(double);
  for (const ExprPtr& node : in_evaluation_order(statement.values)) {
    const bool is_element = node->op == Op::Operand || std::ranges::count(statement.values, node) > 0;
    if (is_element && node->type.kind <= Kind::F64) bytes = std::min(bytes, node->type.bytes());
  }
  return bytes;
}

bool has_vector_form(const Statement& statement, const std::vector<bool>& read_varies) {
  std::set<const Expr*> varying;
  for (const ExprPtr& node : in_evaluation_order(roots_of(statement))) {
    if (node->op == Op::Call || node->type.kind == Kind::Opaque) return false;
    if (node->op == Op::Operand && read_varies[node->slot]) {
      if (node->type == Kind::Bool) return false;
      varying.insert(node.get());
    }
    if (std::ranges::none_of(node->operands,
                             [&](const ExprPtr& from) { return varying.contains(from.get()); }))
      continue;
    if (!is_vector_operation(*node)) return false;
    varying.insert(node.get());
  }
  return std::ranges::none_of(statement.values,
                              [](const ExprPtr& value) { return value->type == Kind::Bool; });
}

std::vector<size_t> dimensions_slowest_first(const Kernel& kernel, size_t array, int64_t least_extent) {
  const std::vector<Dimension>& dimensions = kernel.arrays[array].dimensions;
  std::vector<size_t> found;
  for (size_t at = 0; at < dimensions.size(); ++at) {
    if (constant_of(dimensions[at].extent).value_or(INT64_MAX) >= least_extent) found.push_back(at);
  }
  if (kernel.notation == Notation::Matlab) std::ranges::reverse(found);
  return found;
}

}  // namespace kpnc::tile
