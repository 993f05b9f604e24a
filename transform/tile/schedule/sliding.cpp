#include "transform/tile/schedule/sliding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace kpnc::tile {
namespace {

// Each strip recomputes a few lines of its neighbour's. These lengths make that a small share of its work.
constexpr int64_t kLinesPerReach = 32;
constexpr int64_t kSamplesInStrip = 4096;

Direction shifted(Direction direction, int64_t by) {
  for (isl::aff& function : direction.functions) function = function.add_constant(to_val(by));
  for (int64_t& shift : direction.shifts) shift += by;
  return direction;
}

Group alone(const Planning& planning, const Group& group, const Stage& stage) {
  Group some = subgroup(planning.program, group, stage.members);
  some.local_arrays.clear();
  some.is_shared = true;
  return some;
}

Span span_of_chain(const Planning& planning, const Group& group, const Chain& chain) {
  Group all;
  Direction lines;
  for (const Stage& stage : chain.stages) {
    const Direction direction = shifted(stage.line, -stage.most);
    for (size_t at = 0; at < stage.members.size(); ++at) {
      const Part& part = group.parts[stage.members[at]];
      // A stage with a call may raise an error, so it must run even on lines that no later stage reads.
      if (stage.least != stage.most && !has_call(planning.statement(part))) continue;
      all.parts.push_back(part);
      lines.functions.push_back(direction.functions[at]);
    }
  }
  return span_of(all, lines);
}

void give_window(Planning& planning, const Stage& stage, const isl::pw_aff& first, int64_t length) {
  for (const auto& [array, dimension] : stage.temporaries) {
    planning.windows[array].insert_or_assign(dimension, Dimension{first, constant_aff(length)});
    planning.private_arrays.insert(array);
    ++planning.shrinkings;
  }
}

}  // namespace

Strips in_sliding_strips(Planning& planning, const Group& group, const Chain& chain,
                         const std::function<TileNodes(const Group&)>& schedule) {
  int64_t reach = 1;
  for (const Stage& stage : chain.stages) reach = std::max(reach, stage.most - stage.least);
  const Part& last = group.parts[chain.stages.back().members[0]];
  const std::string name = planning.counter_name(last, chain.stages.back().line.counters[0]);
  Strips strips{planning.new_cut(name, span_of_chain(planning, group, chain), chain.is_signal ? 64 : 1),
                planning.at_most_tile(chain.is_signal ? kSamplesInStrip + 8 * reach : kLinesPerReach * reach),
                Sharing::Independent};
  planning.uses_threads = true;
  planning.explain(
      last,
      fmt::format("{} filter stages are fused, {}; threads take independent strips of {} {}",
                  chain.stages.size(), chain.is_signal ? "block by block" : "with line buffers between them",
                  strips.size, name));
  const IndexExpr low = IndexExpr::parameter(strips.cut.low), high = IndexExpr::parameter(strips.cut.high);
  if (chain.is_signal) {
    for (const Stage& stage : chain.stages) {
      Strips whole{planning.new_cut(name, {low + stage.least, high + stage.most}, 1),
                   strips.size + stage.most - stage.least};
      give_window(planning, stage, parameter_aff(strips.cut.low).add_constant(to_val(stage.least)),
                  whole.size);
      whole.body = schedule(within(alone(planning, group, stage), stage.line, whole.cut));
      strips.body.emplace_back(whole);
    }
    return strips;
  }
  Steps steps{planning.new_variable(name), {low - reach, high}};
  for (const Stage& stage : chain.stages) {
    give_window(planning, stage, constant_aff(0),
                static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(stage.kept_lines))));
    planning.rings.insert(stage.temporaries.begin(), stage.temporaries.end());
    const IndexExpr has_begun = IndexExpr::make(
        IndexExpr::Kind::Le, {low + (stage.least - stage.most), IndexExpr::parameter(steps.variable)});
    steps.body.emplace_back(Branch{
        has_begun,
        schedule(at_value(alone(planning, group, stage), shifted(stage.line, -stage.most), steps.variable))});
  }
  strips.body = {steps};
  return strips;
}

}  // namespace kpnc::tile
