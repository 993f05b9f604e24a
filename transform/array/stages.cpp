#include "transform/array/stages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "analysis/dependences/distance.hpp"
#include "model/network/print_network.hpp"
#include "model/network/verify_network.hpp"
#include "model/passes/pass_observer.hpp"
#include "transform/array/hoist.hpp"
#include "transform/array/stage_builder.hpp"
#include "transform/machine/layout.hpp"
#include "transform/network/copies.hpp"
#include "transform/network/dead_firings.hpp"
#include "transform/network/graph_edit.hpp"
#include "transform/network/tidy.hpp"

namespace kpnc::array_plan {
namespace {

// Range analysis follows a recurrence for at most kMostRounds steps. A longer one gets the full range of its
// type, unless it settles within kRoundsWithoutBound.
constexpr int64_t kMostRounds = 1 << 17;
constexpr int64_t kRoundsWithoutBound = 64;

void fix_sizes(Prdg& graph, const ParameterValues& sizes) {
  const auto fixed = [&](const isl::map& function) {
    return fix_parameters(function, sizes).as_pw_multi_aff();
  };
  for (Node& node : graph.nodes) {
    node.domain = fix_parameters(node.domain, sizes);
    for (isl::set& test : node.tests) test = fix_parameters(test, sizes);
    for (isl::pw_aff& index : node.indices) index = fixed(index.as_map()).at(0);
    for (std::optional<Access>& label : node.labels) {
      if (label) label->element = fixed(label->element.as_map());
    }
    if (node.stream) node.stream->lanes = {fixed(node.stream->lanes[0].as_map())};
  }
  for (Edge& edge : graph.edges) edge.mapping = fix_parameters(edge.mapping, sizes);
  std::erase_if(graph.edges, [](const Edge& edge) { return edge.mapping.is_empty(); });
  RegionTree tree{graph.kernel};
  machine_plan::fix_sizes(tree, sizes);
  graph.kernel = std::move(tree.kernel);
}

void refuse_what_has_no_stage(const Prdg& graph) {
  for (const Node& node : graph.nodes) {
    if (has_foreign_call(graph.kernel, node))
      throw UserError("no-array", node.location,
                      "this can raise an error, or calls linked C or a function with a state");
    if (node.domain.is_empty())
      throw UserError("no-array", node.location, "an argument or a result is empty");
  }
}

// An upper bound on the length of a chain of dependent iterations.
int64_t longest_chain(const Stage& stage, size_t number) {
  std::vector<bool> moves(stage.extents.size());
  bool only_advances = true;
  for (const Input& input : stage.inputs) {
    if (input.stage != number) continue;
    const Distance distance = *uniform_distance(input.mapping.reverse());
    for (size_t loop = 0; loop < moves.size(); ++loop) {
      moves[loop] = moves[loop] || distance[loop] != 0;
      only_advances &= distance[loop] >= 0;
    }
  }
  int64_t length = 1;
  for (size_t loop = 0; loop < moves.size(); ++loop) {
    if (moves[loop]) length = only_advances ? length + stage.extents[loop] - 1 : length * stage.extents[loop];
  }
  return length;
}

// Iterates the ranges of the stage's values. After n rounds, they hold every value of a chain of n
// iterations.
void find_ranges(std::vector<Stage>& stages, size_t number) {
  Stage& stage = stages[number];
  ElementCode& code = stage.code;
  const auto source_of = [&](const Input& input) -> const Datum& {
    return stages[input.stage].code.results[input.value];
  };
  const int64_t chain = longest_chain(stage, number);
  bool has_grown = true;
  for (int64_t round = 0; round < chain && std::exchange(has_grown, false); ++round) {
    GraphRanges ranges([&](const Expr& leaf) {
      if (leaf.op == Op::Operand) return source_of(stage.inputs[leaf.slot]).values;
      return leaf.op == Op::Index ? code.indices[leaf.slot] : ValueRange::of(leaf.type);
    });
    std::vector<ValueRange> found;
    for (const ExprPtr& value : code.values) found.push_back(ranges.of(value));
    for (size_t at = 0; at < found.size(); ++at) {
      Datum& result = code.results[at];
      const ValueRange grown = hull(result.values, found[at]);
      if (grown == result.values) continue;
      has_grown = true;
      result.values =
          chain > kMostRounds && round > kRoundsWithoutBound ? ValueRange::of(result.type) : grown;
    }
  }
  for (const Input& input : stage.inputs) code.operands.push_back(source_of(input));
}

// Chooses the subscripts of the RAM: as few as tell the values apart. It prefers the counters of a systolic
// array, so that the RAM can be banked along the axes.
void find_keys(Input& input, const Stage& writer, const Stage& reader) {
  const isl::set reads = input.mapping.domain(), writes = input.mapping.range();
  const isl::pw_multi_aff origin = input.mapping.as_pw_multi_aff();
  std::vector<isl::map> functions;  // Of the writing iteration.
  const auto add = [&](const isl::map& function, const IndexExpr& read, std::optional<size_t> loop) {
    functions.push_back(function);
    input.keys.push_back({index_value(function.as_pw_multi_aff().at(0), writes), read,
                          to_int(least_of(function.range(), 0)), to_int(greatest_of(function.range(), 0)),
                          loop});
  };
  for (size_t loop = 0; reader.is_array && loop < rank_of(reads); ++loop) {
    const isl::map function = input.mapping.reverse().apply_range(pick(rank_of(reads), {loop}).as_map());
    if (function.is_single_valued()) add(function, IndexExpr::counter(loop), loop);
  }
  for (size_t loop = 0; loop < rank_of(writes); ++loop) {
    input.origin.push_back(index_value(origin.at(static_cast<int>(loop)), reads));
    add(pick(rank_of(writes), {loop}).as_map().intersect_domain(writes), input.origin.back(),
        writer.is_array ? std::optional(loop) : std::nullopt);
  }
  for (size_t at = functions.size(); at-- > 0;) {
    isl::map others = pick(rank_of(writes), {}).as_map().intersect_domain(writes);
    for (size_t other = 0; other < functions.size(); ++other) {
      if (other != at) others = own(isl_map_flat_range_product(others.release(), functions[other].copy()));
    }
    if (!others.is_injective()) continue;
    functions.erase(functions.begin() + static_cast<ptrdiff_t>(at));
    input.keys.erase(input.keys.begin() + static_cast<ptrdiff_t>(at));
  }
}

// Sets Input::frames. Each stage runs as late as it can. A RAM between neighbours holds two frames, and one
// more for each stage that its values bypass.
void count_frames(std::vector<Stage>& stages) {
  std::vector<int64_t> lead(stages.size());
  for (size_t reader = stages.size(); reader-- > 0;) {
    for (const Input& input : stages[reader].inputs) {
      if (input.stage != reader) lead[input.stage] = std::max(lead[input.stage], lead[reader] + 1);
    }
  }
  for (size_t reader = 0; reader < stages.size(); ++reader) {
    for (Input& input : stages[reader].inputs) input.frames = lead[input.stage] - lead[reader] + 1;
  }
}

}  // namespace

int64_t Stage::iterations() const {
  return std::accumulate(extents.begin(), extents.end(), int64_t{1}, std::multiplies());
}

isl::set box_of(std::span<const int64_t> extents) {
  const size_t rank = extents.size();
  isl::set box = tuple_space(rank).universe_set();
  for (size_t at = 0; at < rank; ++at) {
    box = box.intersect(coordinate(rank, at).ge_set(constant_on(rank, 0)))
              .intersect(coordinate(rank, at).lt_set(constant_on(rank, extents[at])));
  }
  return box;
}

StageGraph find_stages(Prdg graph, const ParameterValues& sizes, const PinnedOrders& pinned) {
  run_pass("tidy", graph, [&](Prdg& it) {
    fix_sizes(it, sizes);
    tidy(it);
  });
  run_pass("copies", graph, propagate_copies);
  run_pass("dead-firings", graph, [](Prdg& it) { remove_dead_firings(it, true); });
  refuse_what_has_no_stage(graph);
  run_pass("pin-orders", graph, [&](Prdg& it) { pin_stream_orders(it, pinned); });
  run_pass("hoist-factors", graph, hoist_factors);
  std::vector<Group> nests;
  run_pass("uniform-nests", graph, [&](Prdg& it) { nests = make_uniform_nests(it); });
  if (nests.empty()) throw UserError("no-array", graph.kernel.location, "no loop has a sum or a recurrence");
  const std::vector<StageNodes> groups = group_stages(graph, nests, pinned);
  std::vector<Stage> stages = build_stages(graph, groups);
  for (size_t number = 0; number < stages.size(); ++number) {
    find_ranges(stages, number);
    for (Input& input : stages[number].inputs) {
      if (input.stage != number) find_keys(input, stages[input.stage], stages[number]);
    }
  }
  count_frames(stages);
  return {std::move(graph.kernel), std::move(stages)};
}

}  // namespace kpnc::array_plan
