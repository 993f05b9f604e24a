#include "analysis/dependences.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "model/access.hpp"

namespace kpnc {
namespace {

// { x -> y : firing x of `a` runs before firing y of `b` }
isl::map runs_before(const Statement& a, const Statement& b) {
  const size_t common = common_loops(a, b);
  isl::map equal =
      own(isl_map_from_domain_and_range(tuple_space(a.counters.size()).universe_set().release(),
                                        tuple_space(b.counters.size()).universe_set().release()));
  isl::map before = isl::map::empty(equal.space());
  for (int level = 0; level < static_cast<int>(common); ++level) {
    before = before.unite(own(isl_map_order_lt(equal.copy(), isl_dim_in, level, isl_dim_out, level)));
    equal = own(isl_map_equate(equal.release(), isl_dim_in, level, isl_dim_out, level));
  }
  return a.position < b.position ? before.unite(equal) : before;
}

struct Touch {
  const Access* access;
  isl::map elements;
  bool is_write;
};

std::vector<Touch> touches_of(const Statement& statement, const isl::set& context) {
  const isl::set firings = statement.domain.intersect_params(context);
  std::vector<Touch> touches;
  for (const Access& read : statement.reads)
    touches.push_back({&read, read.element.as_map().intersect_domain(firings), false});
  for (const Access& write : statement.writes)
    touches.push_back({&write, write.element.as_map().intersect_domain(firings), true});
  return touches;
}

bool share_state(const Kernel& kernel, const Statement& a, const Statement& b) {
  return std::ranges::any_of(a.calls, [&](const ExprPtr& first) {
    return std::ranges::any_of(b.calls, [&](const ExprPtr& second) {
      return kernel.functions[first->slot].state == kernel.functions[second->slot].state;
    });
  });
}

// Gives each site a tuple name for isl, and tells the site from the name.
class FlowProblem {
 public:
  explicit FlowProblem(const Program& program) : program_(program), depth_(loop_depth(program)) {}

  // `step` orders the sites of one firing.
  isl::union_map add(const Site& site, const Access& access, size_t step) {
    const Statement& statement = program_.statements[site.statement];
    const isl::map elements = access.element.as_map().intersect_domain(statement.domain);
    return add(site, elements, original_time(statement.position, depth_), step);
  }

  isl::union_map add_final_read(size_t array) {
    const isl::set elements = elements_of(program_.kernel.arrays[array]);
    const int after = program_.statements.empty() ? 0 : program_.statements.back().position[0] + 1;
    const isl::multi_aff time = original_time({after}, depth_).pullback(pick(rank_of(elements), {}));
    return add({program_.statements.size(), 0}, elements.identity(), time, 0);
  }

  Site site_of(const isl::id& name) const { return sites_[std::stoul(name.name().substr(1))]; }
  const isl::union_map& times() const { return times_; }

 private:
  isl::union_map add(const Site& site, const isl::map& elements, const isl::multi_aff& time, size_t step) {
    const std::string name = "s" + std::to_string(sites_.size());
    sites_.push_back(site);
    const isl::aff last = constant_on(elements.domain_tuple_dim(), static_cast<int64_t>(step));
    times_ = times_.unite(time.flat_range_product(last).as_map().set_domain_tuple(name));
    return elements.intersect_params(program_.kernel.context).set_domain_tuple(name);
  }

  const Program& program_;
  size_t depth_;
  std::vector<Site> sites_;
  isl::union_map times_ = isl::union_map::empty(isl_context());
};

}  // namespace

size_t common_loops(const Statement& a, const Statement& b) {
  size_t common = 0;
  while (common < std::min(a.counters.size(), b.counters.size()) && a.position[common] == b.position[common])
    ++common;
  return common;
}

std::vector<Dependence> find_dependences(const Program& program) {
  const std::vector<Statement>& statements = program.statements;
  std::vector<std::vector<Touch>> touches;
  for (const Statement& statement : statements)
    touches.push_back(touches_of(statement, program.kernel.context));

  std::vector<Dependence> found;
  const auto add_between = [&](size_t source, size_t target) {
    const Statement &a = statements[source], &b = statements[target];
    std::map<std::tuple<std::optional<size_t>, bool, bool>, isl::map> conflicts;
    if (share_state(program.kernel, a, b)) {
      conflicts.emplace(std::tuple(std::nullopt, true, false),
                        own(isl_map_from_domain_and_range(a.domain.copy(), b.domain.copy())));
    }
    for (const Touch& first : touches[source]) {
      for (const Touch& second : touches[target]) {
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

ArrayFlow find_array_flow(const Program& program, size_t array) {
  FlowProblem problem(program);
  isl::union_map reads = isl::union_map::empty(isl_context());
  isl::union_map writes = reads;
  for (size_t number = 0; number < program.statements.size(); ++number) {
    const Statement& statement = program.statements[number];
    for (size_t at = 0; at < statement.reads.size(); ++at) {
      if (statement.reads[at].array == array)
        reads = reads.unite(problem.add({number, at}, statement.reads[at], 0));
    }
    for (size_t at = 0; at < statement.writes.size(); ++at) {
      if (statement.writes[at].array == array)
        writes = writes.unite(problem.add({number, at}, statement.writes[at], at + 1));
    }
  }
  if (program.kernel.arrays[array].is_output) reads = reads.unite(problem.add_final_read(array));
  const isl::union_flow solved =
      isl::union_access_info(reads).set_must_source(writes).set_schedule_map(problem.times()).compute_flow();

  ArrayFlow flow;
  solved.may_dependence().foreach_map([&](const isl::map& named) {
    if (named.is_empty()) return;
    const Site write = problem.site_of(named.domain_tuple_id());
    const Site read = problem.site_of(named.range_tuple_id());
    const isl::map pairs =
        own(isl_map_reset_tuple_id(isl_map_reset_tuple_id(named.copy(), isl_dim_in), isl_dim_out));
    if (read.statement == program.statements.size()) {
      flow.last_writes.push_back({write, pairs.domain().coalesce()});
    } else {
      flow.edges.push_back({write, read, pairs.coalesce()});
    }
  });
  solved.may_no_source().foreach_map([&](const isl::map& named) {
    const Site read = problem.site_of(named.domain_tuple_id());
    if (read.statement < program.statements.size() && !named.is_empty()) flow.initial_reads.push_back(read);
  });
  // isl lists the parts of a union in the order of a hash table.
  std::ranges::sort(flow.edges, {},
                    [](const ArrayFlow::Edge& edge) { return std::pair(edge.write, edge.read); });
  std::ranges::sort(flow.last_writes, {}, &ArrayFlow::LastWrite::write);
  std::ranges::sort(flow.initial_reads);
  return flow;
}

}  // namespace kpnc
