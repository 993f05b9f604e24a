#include "analysis/dependences/dependences.hpp"

#include <algorithm>
#include <climits>
#include <map>
#include <tuple>

#include "analysis/dependences/distance.hpp"
#include "analysis/dependences/last_writers.hpp"
#include "model/program/access.hpp"

namespace kpnc {
namespace {

constexpr unsigned long kBudgetPerFlow = 2'000'000;

// { x -> y : firing x of `a` runs before firing y of `b` }
isl::map runs_before(const Statement& a, const Statement& b) {
  const size_t common = common_loops(a, b);
  isl::map equal =
      own(isl_map_from_domain_and_range(tuple_space(a.counters.size()).universe_set().release(),
                                        tuple_space(b.counters.size()).universe_set().release()));
  isl::map before = isl::map::empty(equal.space());
  for (size_t level = 0; level < common; ++level) {
    const auto at = static_cast<int>(level);
    before = before.unite(own(isl_map_order_lt(equal.copy(), isl_dim_in, at, isl_dim_out, at)));
    equal = without_step_along(equal, level);
  }
  return a.position < b.position ? before.unite(equal) : before;
}

struct Use {
  const Access* access;
  isl::map elements;
  bool is_write;
};

std::vector<Use> uses_of(const Statement& statement, const isl::set& context) {
  const isl::set firings = statement.domain.intersect_params(context);
  std::vector<Use> uses;
  for (const Access& read : statement.reads)
    uses.push_back({&read, read.element.as_map().intersect_domain(firings), false});
  for (const Access& write : statement.writes)
    uses.push_back({&write, write.element.as_map().intersect_domain(firings), true});
  return uses;
}

bool share_state(const Kernel& kernel, const Statement& a, const Statement& b) {
  return std::ranges::any_of(a.calls, [&](const ExprPtr& first) {
    return std::ranges::any_of(b.calls, [&](const ExprPtr& second) {
      return kernel.functions[first->slot].state == kernel.functions[second->slot].state;
    });
  });
}

ArrayFlow exact_flow(const Program& program, size_t array) {
  const isl::set& context = program.kernel.context;
  std::vector<Touch> reads, writes;
  for (size_t number = 0; number < program.statements.size(); ++number) {
    const Statement& statement = program.statements[number];
    const auto add = [&](std::vector<Touch>& touches, size_t at, const Access& access, size_t turn) {
      if (access.array != array) return;
      const isl::map elements = access.element.as_map().intersect_domain(statement.domain);
      touches.push_back(
          {number, at, elements.intersect_params(context), access.location, &statement.position, turn});
    };
    for (size_t at = 0; at < statement.reads.size(); ++at) add(reads, at, statement.reads[at], 0);
    for (size_t at = 0; at < statement.writes.size(); ++at) add(writes, at, statement.writes[at], at + 1);
  }

  ArrayFlow flow;
  for (const Touch& read : reads) {
    const LastWriters found = last_writers(read, writes);
    for (const auto& [write, mapping] : found.flows) {
      if (mapping.is_empty()) continue;
      flow.edges.push_back(
          {{write->node, write->slot}, {read.node, read.slot}, mapping.reverse().coalesce()});
    }
    if (!found.unwritten.is_empty()) flow.initial_reads.push_back({read.node, read.slot});
  }
  std::ranges::sort(flow.edges, {},
                    [](const ArrayFlow::Edge& edge) { return std::pair(edge.write, edge.read); });
  if (!program.kernel.arrays[array].is_output) return flow;

  const isl::set elements = elements_of(program.kernel.arrays[array]).intersect_params(context);
  const std::vector<int> at_the_end(rank_of(elements) + 1, INT_MAX);
  for (const auto& [write, mapping] :
       last_writers({0, 0, elements.identity(), {}, &at_the_end, 0}, writes).flows) {
    if (!mapping.is_empty())
      flow.last_writes.push_back({{write->node, write->slot}, mapping.range().coalesce()});
  }
  return flow;
}

}  // namespace

size_t common_loops(const std::vector<int>& a, const std::vector<int>& b) {
  size_t common = 0;
  while (common + 1 < std::min(a.size(), b.size()) && a[common] == b[common]) ++common;
  return common;
}

std::vector<Dependence> find_dependences(const Program& program) {
  const std::vector<Statement>& statements = program.statements;
  std::vector<std::vector<Use>> uses;
  for (const Statement& statement : statements) uses.push_back(uses_of(statement, program.kernel.context));

  std::vector<Dependence> found;
  const auto add_between = [&](size_t source, size_t target) {
    const Statement &a = statements[source], &b = statements[target];
    std::map<std::tuple<std::optional<size_t>, bool, bool>, isl::map> conflicts;
    if (share_state(program.kernel, a, b)) {
      conflicts.emplace(std::tuple(std::nullopt, true, false),
                        own(isl_map_from_domain_and_range(a.domain.copy(), b.domain.copy())));
    }
    for (const Use& first : uses[source]) {
      for (const Use& second : uses[target]) {
        if (first.access->array != second.access->array || !(first.is_write || second.is_write)) continue;
        const isl::map pairs = first.elements.apply_range(second.elements.reverse());
        const bool is_same = source == target && is_same_access(*first.access, *second.access);
        const auto [at, is_new] =
            conflicts.emplace(std::tuple(first.access->array, !second.is_write, is_same), pairs);
        if (!is_new) at->second = at->second.unite(pairs);
      }
    }
    for (const auto& [key, pairs] : conflicts) {
      const isl::map ordered = pairs.intersect(runs_before(a, b));
      if (ordered.is_empty()) continue;
      const auto& [array, is_flow, is_same] = key;
      found.push_back({source, target, ordered.coalesce(), array, is_flow, is_same});
    }
  };
  for (size_t source = 0; source < statements.size(); ++source) {
    for (size_t target = 0; target < statements.size(); ++target) {
      if (source <= target || common_loops(statements[source], statements[target]) > 0)
        add_between(source, target);
    }
  }
  return found;
}

std::optional<ArrayFlow> find_array_flow(const Program& program, size_t array) {
  return within_budget(kBudgetPerFlow, [&] { return exact_flow(program, array); });
}

}  // namespace kpnc
