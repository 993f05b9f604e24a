#include "transform/tile/rewrite/extremes.hpp"

#include <algorithm>
#include <cmath>

#include "model/program/access.hpp"
#include "transform/tile/schedule/order.hpp"

namespace kpnc::tile {
namespace {

constexpr int64_t kFewestLines = 8;

// Whether it is `s = max(s, x)` or `s = min(s, x)` for a scalar that x does not depend on.
bool keeps_extreme(const Kernel& kernel, const Statement& statement) {
  if (statement.writes.size() != 1 || !statement.calls.empty()) return false;
  const Expr& value = *statement.values[0];
  if ((value.op != Op::Max && value.op != Op::Min) || !value.type.is_float() ||
      value.operands[0]->op != Op::Operand)
    return false;
  const size_t array = statement.writes[0].array;
  const auto reads_it = [&](const ExprPtr& node) {
    return node->op == Op::Operand && statement.reads[node->slot].array == array;
  };
  return kernel.arrays[array].dimensions.empty() && reads_it(value.operands[0]) &&
         std::ranges::none_of(in_evaluation_order({&value.operands[1], 1}), reads_it) &&
         statement.domain.is_subset(statement.reads[value.operands[0]->slot].element.domain());
}

bool is_worth_splitting(const Program& program, const Statement& statement) {
  const auto shares_nest = [&](const Statement& other) { return other.position[0] == statement.position[0]; };
  return statement.counters.size() > 1 && keeps_extreme(program.kernel, statement) &&
         std::ranges::count_if(program.statements, shares_nest) == 1 &&
         !is_narrow(statement.domain, 0, kFewestLines);
}

// Three nests: one clears the extreme of each line, one finds it, and one combines them.
std::vector<Statement> split(Kernel& kernel, Statement search) {
  const Expr& extreme = *search.values[0];
  const size_t whole = search.writes[0].array, of_lines = kernel.arrays.size();
  const isl::set lines = first_coordinates(search.domain, 1).coalesce();
  kernel.arrays.push_back({kernel.arrays[whole].name, extreme.type, bounding_box(lines), search.location});
  const auto own_line = [&](const isl::set& firings) {
    return Access{of_lines, isl::pw_multi_aff(pick(rank_of(firings), {0})).intersect_domain(firings),
                  search.location};
  };

  Statement clear = search;
  clear.name += "_clear";
  clear.domain = lines;
  clear.counters.resize(1);
  clear.implicit_rank = 0;
  clear.position = {search.position[0], 0};
  clear.values = {make_number(extreme.type, NAN)};  // min and max skip a NaN.
  clear.writes = {own_line(lines)};
  drop_unused_reads(clear);

  Statement join = clear;
  join.name = search.name + "_join";
  join.position[0] += 2;
  join.writes = {Access{whole, tuple_of(lines, {}), search.location}};
  join.reads = {Read{join.writes[0]}, Read{own_line(lines)}};
  join.values = {make_op(extreme.op,
                         {make_leaf(Op::Operand, extreme.type, 0), make_leaf(Op::Operand, extreme.type, 1)})};

  ++search.position[0];
  search.writes = {own_line(search.domain)};
  search.reads[extreme.operands[0]->slot] = Read{search.writes[0]};
  return {clear, search, join};
}

}  // namespace

void split_extremes(Program& program) {
  std::vector<Statement>& all = program.statements;
  for (size_t at = all.size(); at-- > 0;) {
    if (!is_worth_splitting(program, all[at])) continue;
    const std::vector<Statement> three = split(program.kernel, all[at]);
    const auto place = all.erase(all.begin() + static_cast<ptrdiff_t>(at));
    std::for_each(place, all.end(), [](Statement& later) { later.position[0] += 2; });
    all.insert(place, three.begin(), three.end());
  }
}

}  // namespace kpnc::tile
