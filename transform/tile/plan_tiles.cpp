#include "transform/tile/plan_tiles.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/passes/pass_observer.hpp"
#include "model/program/array_data.hpp"
#include "model/program/print_program.hpp"
#include "model/program/verify_program.hpp"
#include "model/tile/print_tile_plan.hpp"
#include "model/tile/verify_tile_plan.hpp"
#include "transform/narrow/narrow_arithmetic.hpp"
#include "transform/tile/rewrite/extremes.hpp"
#include "transform/tile/rewrite/reshape.hpp"
#include "transform/tile/rewrite/temporaries.hpp"
#include "transform/tile/rewrite/windows.hpp"
#include "transform/tile/schedule/leaves.hpp"
#include "transform/tile/schedule/schedule.hpp"

namespace kpnc {
namespace {

using namespace tile;

bool keeps_old_values(const Program& program, size_t array) {
  return std::ranges::any_of(program.statements, [&](const Statement& statement) {
    return std::ranges::any_of(statement.reads,
                               [&](const Read& read) { return read.array == array && read.keeps_old_value; });
  });
}

Group whole_program(const Program& program) {
  Group group;
  for (const Statement& statement : program.statements)
    group.parts.push_back({group.parts.size(),
                           statement.domain,
                           {},
                           std::vector<std::optional<IndexExpr>>(statement.counters.size())});
  return group;
}

TileStatement with_addresses(const Kernel& kernel, const Statement& statement) {
  const isl::set firings = statement.domain.intersect_params(kernel.context);
  const auto address_of = [&](const Access& access) {
    const isl::set touching = access.element.domain().intersect(firings);
    return Address{index_test(touching, firings), offset_of(kernel, access.array, access.element, touching)};
  };
  TileStatement made{statement};
  for (const Access& read : statement.reads) made.read_addresses.push_back(address_of(read));
  for (const Access& write : statement.writes) made.write_addresses.push_back(address_of(write));
  for (const isl::pw_aff& index : statement.indices) made.index_values.push_back(index_value(index, firings));
  for (const isl::set& test : statement.tests) made.test_values.push_back(index_test(test, firings));
  return made;
}

// Only the old value under a guarded write can be read before anything is written, and it must then be zero.
std::set<size_t> arrays_that_need_zeros(const Program& program) {
  std::set<size_t> arrays;
  for (size_t at = 0; at < program.kernel.arrays.size(); ++at) {
    if (!program.kernel.arrays[at].is_input && keeps_old_values(program, at)) arrays.insert(at);
  }
  return arrays;
}

void wrap_round(Access& access, const Planning& planning) {
  const auto ring = planning.rings.find(access.array);
  if (ring == planning.rings.end()) return;
  const size_t rank = planning.program.kernel.arrays[access.array].dimensions.size(), along = ring->second;
  const isl::val lines = to_val(constant_of(planning.windows.at(access.array).at(along).extent).value());
  const isl::multi_aff place = isl::multi_aff::identity_on_domain(tuple_space(rank))
                                   .set_at(static_cast<int>(along), coordinate(rank, along).mod(lines));
  access.element = isl::pw_multi_aff(place).pullback(access.element);
}

TilePlan finish(const Planning& planning, TileNodes body, const std::set<size_t>& zeroed) {
  TilePlan plan{.kernel = planning.program.kernel,
                .body = std::move(body),
                .uses_threads = planning.uses_threads,
                .always_uses_threads = planning.options.always_uses_threads,
                .leaves_heavy_calls_unshared = planning.leaves_heavy_calls_unshared,
                .explanation = planning.explanation};
  std::ranges::stable_sort(plan.explanation, {}, [](const Note& note) { return note.location.line; });
  if (planning.options.only_explains) return plan;
  for (const auto& [array, window] : planning.windows) {
    for (const auto& [at, dimension] : window) plan.kernel.arrays[array].dimensions[at] = dimension;
  }
  for (size_t at = 0; at < plan.kernel.arrays.size(); ++at) {
    plan.storage.push_back({.length = element_count(plan.kernel, at),
                            .is_private = planning.private_arrays.contains(at),
                            .needs_zeros = zeroed.contains(at)});
  }
  for (Statement statement : planning.program.statements) {
    for (Access& read : statement.reads) wrap_round(read, planning);
    for (Access& write : statement.writes) wrap_round(write, planning);
    plan.statements.push_back(with_addresses(plan.kernel, statement));
    for (const Access& write : statement.writes) plan.storage[write.array].is_written = true;
  }
  return plan;
}

// The expansions to undo. A variable whose copies did not shrink to one tile is too costly if its loops
// stayed on one thread anyway, or if the copies would have more dimensions than the kernel's own arrays.
std::set<Lifetime> too_costly(const Planning& planning, const std::vector<Expansion>& expansions,
                              size_t highest) {
  std::set<Lifetime> costly;
  for (const auto& [lifetime, expanded, location] : expansions) {
    const std::vector<Array>& arrays = planning.program.kernel.arrays;
    const size_t shrunk = planning.windows.contains(expanded) ? planning.windows.at(expanded).size() : 0;
    const size_t before = long_dimensions(arrays[lifetime.first]);
    const size_t affordable = planning.serial_arrays.contains(expanded) ? 0
                              : before == 0                             ? highest
                                                                        : highest - 1;
    if (long_dimensions(arrays[expanded]) > shrunk + std::max(before, affordable)) costly.insert(lifetime);
  }
  return costly;
}

TilePlan plan_with(Program program, const TileOptions& options, Effort effort) {
  std::vector<Note> explanation;
  run_pass("dead-writes", program, drop_dead_writes);
  if (effort == Effort::Full) {
    run_pass("single-loops", program, drop_single_loops);
    run_pass("straighten-windows", program, straighten_windows);
    run_pass("unroll-windows", program, [&](Program& it) { unroll_windows(it, explanation); });
    run_pass("inline-temporaries", program, [&](Program& it) { inline_temporaries(it, explanation); });
    run_pass("merge-siblings", program, merge_siblings);
    run_pass("split-extremes", program, split_extremes);
    run_pass("split-borders", program, split_borders);
  }
  run_pass("narrow-arithmetic", program, [](Program& it) { narrow_arithmetic(it); });
  // After narrowing, which makes sums of pixels integers: only integer sums may be regrouped.
  if (effort == Effort::Full)
    run_pass("separate-windows", program, [&](Program& it) { separate_windows(it, explanation); });

  for (std::set<Lifetime> unexpanded;;) {
    Program expanded = program;
    std::vector<Expansion> expansions;
    run_pass("expand-temporaries", expanded,
             [&](Program& it) { expansions = expand_temporaries(it, unexpanded); });
    std::set<size_t> zeroed = arrays_that_need_zeros(expanded);
    std::erase_if(zeroed, [&](size_t array) {
      const std::optional<ArrayFlow> flow = find_array_flow(expanded, array);
      return flow && flow->initial_reads.empty();
    });
    Group group = whole_program(expanded);
    group.dependences = find_dependences(expanded);
    for (size_t at = 0; at < expanded.kernel.arrays.size(); ++at) {
      const Array& array = expanded.kernel.arrays[at];
      if (!array.is_input && !array.is_output && !zeroed.contains(at)) group.local_arrays.insert(at);
    }
    Planning planning(expanded, options);
    planning.explanation = explanation;
    TileNodes body = schedule(planning, group, effort);

    const std::set<Lifetime> costly = too_costly(planning, expansions, highest_rank(program.kernel));
    if (costly.empty()) {
      for (const auto& [lifetime, copies, location] : expansions) {
        planning.explanation.push_back(
            {location,
             fmt::format("each iteration has its own {}{}", program.kernel.arrays[lifetime.first].name,
                         planning.windows.contains(copies) ? ", kept for one tile" : "")});
      }
      return finish(planning, std::move(body), zeroed);
    }
    unexpanded.insert(costly.begin(), costly.end());
  }
}

TilePlan best_plan(const Program& program, const TileOptions& options, Effort effort) {
  Program merged = program;
  run_pass("merge-statements", merged, merge_statements);
  TilePlan plan = plan_with(merged, options, effort);
  if (plan.uses_threads || !options.always_uses_threads ||
      merged.statements.size() == program.statements.size())
    return plan;
  // A statement that is merged with a recurrence stays on that one thread. That is faster, but the user asked
  // for threads, so try without merging.
  TilePlan apart = plan_with(program, options, effort);
  return apart.uses_threads ? apart : plan;
}

TilePlan plan_within_budget(const Program& program, const TileOptions& options) {
  const auto explained = [&](TilePlan plan, const char* simpler) {
    plan.explanation.insert(
        plan.explanation.begin(),
        {program.kernel.location, fmt::format("the analysis reached its work limit, so {}", simpler)});
    return plan;
  };
  if (auto plan = within_budget(options.budget, [&] { return best_plan(program, options, Effort::Full); }))
    return *plan;
  if (auto plan =
          within_budget(options.budget, [&] { return best_plan(program, options, Effort::ParallelLoops); }))
    return explained(*plan, "only parallel loops go to threads, in the program's order");
  Planning planning(program, options);
  return explained(
      finish(planning, in_original_order(planning, whole_program(program)), arrays_that_need_zeros(program)),
      "the loops run as they are written, on one thread");
}

}  // namespace

TilePlan plan_tiles(const Program& program, const TileOptions& options) {
  return run_pass("tiles", [&] { return plan_within_budget(program, options); });
}

}  // namespace kpnc
