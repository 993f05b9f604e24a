#include "transform/tile/rewrite/reshape.hpp"

#include <algorithm>

#include "analysis/dependences/dependences.hpp"
#include "model/program/access.hpp"
#include "transform/tile/schedule/bounds.hpp"
#include "transform/tile/schedule/order.hpp"

namespace kpnc::tile {
namespace {

// Maps the new counters to the old, where the new `inner` is the old `inner` less `outer`.
isl::multi_aff counted_from(size_t rank, size_t inner, size_t outer) {
  return isl::multi_aff::identity_on_domain(tuple_space(rank))
      .set_at(static_cast<int>(inner), coordinate(rank, inner).add(coordinate(rank, outer)));
}

// For each piecewise access, index or test of the statement: the sets of firings into which it divides the
// domain.
std::vector<std::vector<isl::set>> cases_of(const Statement& statement) {
  std::vector<std::vector<isl::set>> all;
  const auto add_pieces = [&](const isl::pw_multi_aff& function) {
    std::vector<isl::set>& cases = all.emplace_back(1, statement.domain.subtract(function.domain()));
    function.foreach_piece([&](const isl::set& piece, const isl::multi_aff&) {
      cases.push_back(piece.intersect(statement.domain));
    });
  };
  for (const Access& read : statement.reads) add_pieces(read.element);
  for (const Access& write : statement.writes) add_pieces(write.element);
  for (const isl::pw_aff& index : statement.indices) add_pieces(index);
  for (const isl::set& test : statement.tests)
    all.push_back({statement.domain.intersect(test), statement.domain.subtract(test)});
  for (std::vector<isl::set>& cases : all)
    std::erase_if(cases, [](const isl::set& one) { return one.is_empty(); });
  std::erase_if(all, [](const std::vector<isl::set>& cases) { return cases.size() < 2; });
  return all;
}

// The firings in the thin cases, such as those with a clamped subscript. Short loops, as over a window, are
// taken whole. Empty if no case is thin.
isl::set border_of(const Statement& statement) {
  isl::set border = isl::set::empty(statement.domain.space());
  const std::vector<std::vector<isl::set>> all = cases_of(statement);
  if (all.empty()) return border;
  std::vector<size_t> wide, narrow;
  for (size_t at = 0; at < statement.counters.size(); ++at)
    (is_narrow(statement.domain, at, kWidestBorder) ? narrow : wide).push_back(at);
  const auto is_thin = [&](const isl::basic_set& piece) {
    return std::ranges::any_of(wide,
                               [&](size_t counter) { return is_narrow(piece, counter, kWidestBorder); });
  };
  for (const std::vector<isl::set>& cases : all) {
    for (const isl::set& one : cases) {
      if (std::ranges::all_of(basic_sets(one), is_thin)) border = border.unite(one).coalesce();
    }
  }
  for (const size_t counter : narrow)
    border = own(isl_set_eliminate(border.release(), isl_dim_set, static_cast<unsigned>(counter), 1));
  return border.intersect(statement.domain).coalesce();
}

std::optional<int64_t> only_value(const Statement& statement, size_t counter) {
  const isl::val least = least_of(statement.domain, counter);
  if (!least.is_int() || !least.eq(greatest_of(statement.domain, counter))) return std::nullopt;
  return to_int(least);
}

void drop_counter(Statement& statement, size_t counter, int64_t value) {
  const size_t rank = statement.counters.size() - 1;
  isl::multi_aff counters =
      isl::multi_aff::zero(tuple_space(rank).add_unnamed_tuple(static_cast<unsigned>(rank + 1)));
  for (size_t at = 0; at <= rank; ++at)
    counters =
        counters.set_at(static_cast<int>(at), at == counter ? constant_on(rank, value)
                                                            : coordinate(rank, at < counter ? at : at - 1));
  change_counters(statement, counters);
  statement.implicit_rank = std::min(statement.implicit_rank, rank - counter);
  statement.counters.erase(statement.counters.begin() + static_cast<ptrdiff_t>(counter));
  statement.position[counter] += statement.position[counter + 1];
  statement.position.erase(statement.position.begin() + static_cast<ptrdiff_t>(counter) + 1);
}

}  // namespace

void change_counters(Statement& statement, const isl::multi_aff& old_counters) {
  statement.domain = statement.domain.preimage(old_counters);
  for (Access& read : statement.reads) read.element = read.element.pullback(old_counters);
  for (Access& write : statement.writes) write.element = write.element.pullback(old_counters);
  for (isl::pw_aff& index : statement.indices) index = index.pullback(old_counters);
  for (isl::set& test : statement.tests) test = test.preimage(old_counters);
}

Statement restricted(const Statement& statement, const isl::set& firings) {
  Statement some = statement;
  some.domain = firings;
  some.indices.clear();
  some.tests.clear();
  for (Access& read : some.reads) read.element = read.element.intersect_domain(firings).coalesce();
  for (Access& write : some.writes) write.element = write.element.intersect_domain(firings).coalesce();
  rewrite_graph(some, [&](const ExprPtr& node) {
    if (node->op == Op::Index) return add_index(some, statement.indices[node->slot]);
    if (node->op == Op::Test) return add_test(some, statement.tests[node->slot]);
    const bool is_unused = node->op == Op::Operand && some.reads[node->slot].element.domain().is_empty();
    return is_unused ? make_constant(node->type) : node;
  });
  drop_unused_reads(some);
  return some;
}

void drop_single_loops(Program& program) {
  std::vector<Statement>& all = program.statements;
  for (size_t counter = loop_depth(program); counter-- > 0;) {
    for (auto first = all.begin(), last = first; first != all.end(); first = last) {
      last = std::find_if(first + 1, all.end(),
                          [&](const Statement& other) { return common_loops(*first, other) <= counter; });
      // Keep a nest's only loop, so that its statement is still recognised as filling an array.
      if (first->counters.size() <= counter || (counter == 0 && first->counters.size() == 1)) continue;
      const std::optional<int64_t> value = only_value(*first, counter);
      if (!value || !std::all_of(first + 1, last,
                                 [&](const Statement& one) { return only_value(one, counter) == value; }))
        continue;
      for (auto later = last; later != all.end() && common_loops(*first, *later) == counter; ++later)
        later->position[counter] += last[-1].position[counter + 1];
      for (auto one = first; one != last; ++one) drop_counter(*one, counter, *value);
    }
  }
}

void straighten_windows(Program& program) {
  for (const Statement& statement : program.statements) {
    const size_t rank = statement.counters.size();
    for (size_t inner = 1; inner < rank; ++inner) {
      for (size_t outer = 0; outer < inner; ++outer) {
        const auto is_in_window = [&](const Statement* one) {
          return couples(one->domain, inner, outer) &&
                 !couples(one->domain.preimage(counted_from(one->counters.size(), inner, outer)), inner,
                          outer);
        };
        if (!is_in_window(&statement)) continue;
        std::vector<Statement*> in_loop;
        for (Statement& other : program.statements) {
          if (common_loops(statement, other) > inner) in_loop.push_back(&other);
        }
        if (!std::ranges::all_of(in_loop, is_in_window)) continue;
        for (Statement* other : in_loop)
          change_counters(*other, counted_from(other->counters.size(), inner, outer));
      }
    }
  }
}

void split_borders(Program& program) {
  for (size_t at = program.statements.size(); at-- > 0;) {
    const Statement statement = program.statements[at];
    if (!statement.calls.empty() || !is_convex_without_strides(statement.domain)) continue;
    const isl::set border = border_of(statement);
    const isl::set interior = statement.domain.subtract(border).coalesce();
    if (border.is_empty() || !is_convex_without_strides(interior)) continue;
    program.statements[at] = restricted(statement, interior);
    insert_after(program, restricted(statement, border));
  }
}

void insert_after(Program& program, Statement added) {
  const size_t level = added.counters.size();
  for (Statement& other : program.statements) {
    if (common_loops(other, added) == level && other.position[level] > added.position[level])
      ++other.position[level];
  }
  ++added.position[level];
  while (std::ranges::count(program.statements, added.name, &Statement::name) != 0) added.name += "_2";
  const auto place = std::ranges::upper_bound(program.statements, added.position, {}, &Statement::position);
  program.statements.insert(place, added);
}

}  // namespace kpnc::tile
