#include "transform/ranks/survey.hpp"

#include <isl/aff.h>

#include <algorithm>
#include <numeric>

#include "analysis/dependences/distance.hpp"
#include "model/passes/pass_observer.hpp"
#include "model/polyhedra/loop_nest.hpp"
#include "model/program/print_program.hpp"
#include "model/program/verify_program.hpp"
#include "transform/ranks/sizes.hpp"
#include "transform/ranks/wrapped_reads.hpp"
#include "transform/tile/rewrite/extremes.hpp"
#include "transform/tile/rewrite/reshape.hpp"
#include "transform/tile/rewrite/temporaries.hpp"
#include "transform/tile/rewrite/windows.hpp"
#include "transform/tile/schedule/statement_traits.hpp"

namespace kpnc::ranks {
namespace {

Range range_between(const isl::val& least, const isl::val& most) {
  if (least.is_nan() || least.gt(most)) return {};
  const auto clamped = [](const isl::val& end) {
    return to_int(end.max(to_val(-Range::kUnbounded)).min(to_val(Range::kUnbounded)));
  };
  return {clamped(least), clamped(most)};
}

// Gives each unrelated use of a scalar a variable of its own, without making a copy for each iteration.
void rename_scalars(Program& program) {
  std::set<tile::Lifetime> all;
  for (const Statement& statement : program.statements) {
    for (const Access& write : statement.writes) all.emplace(write.array, statement.name);
  }
  tile::expand_temporaries(program, all);
}

void drop_temporaries(Program& program) {
  std::vector<Note> unused;
  run_pass("merge-statements", program, tile::merge_statements);
  run_pass("dead-writes", program, tile::drop_dead_writes);
  run_pass("single-loops", program, tile::drop_single_loops);
  run_pass("straighten-windows", program, tile::straighten_windows);
  run_pass("unroll-windows", program, [&](Program& it) { tile::unroll_windows(it, unused); });
  run_pass("inline-temporaries", program, [&](Program& it) { tile::inline_temporaries(it, unused); });
  run_pass("split-extremes", program, tile::split_extremes);
  run_pass("wrapped-reads", program, split_wrapped_reads);
  run_pass("expand-temporaries", program, rename_scalars);
}

}  // namespace

Range range_of(const isl::pw_aff& function) {
  return range_between(least_of(function), greatest_of(function));
}

Range distances_of(const isl::map& pairs, const isl::aff& at_source, const isl::aff& at_target) {
  const isl::set steps = pairs.apply_domain(at_source.as_map()).apply_range(at_target.as_map()).deltas();
  return range_between(least_of(steps, 0), greatest_of(steps, 0));
}

isl::map in_same_iteration(isl::map pairs, size_t loops) {
  for (size_t loop = 0; loop < loops; ++loop) pairs = without_step_along(pairs, loop);
  return pairs;
}

size_t loops_used_by(const isl::aff& function) {
  auto loops = static_cast<unsigned>(isl_aff_dim(function.get(), isl_dim_in));
  while (loops > 0 && isl_aff_involves_dims(function.get(), isl_dim_in, loops - 1, 1) == isl_bool_false)
    --loops;
  return loops;
}

isl::set Survey::firings(size_t number) const {
  return statement(number).domain.intersect_params(program.kernel.context);
}

double Survey::values_of(size_t number, const isl::aff& function) const {
  const isl::set values = fix_parameters(statement(number).domain.apply(function.as_map()), sizes);
  return static_cast<double>(range_between(least_of(values, 0), greatest_of(values, 0)).width() + 1);
}

size_t Survey::heaviest(const Members& members) const {
  return *std::ranges::max_element(members, {}, [&](size_t number) { return weights[number]; });
}

double Survey::weight_of(const Members& members) const {
  double sum = 0;
  for (const size_t number : members) sum += weights[number];
  return sum;
}

double Survey::total_weight() const { return std::accumulate(weights.begin(), weights.end(), 0.0); }

Members Survey::users_of(size_t array) const {
  Members users;
  for (size_t at = 0; at < program.statements.size(); ++at) {
    if (std::ranges::count(statement(at).reads, array, &Access::array) > 0 ||
        std::ranges::count(statement(at).writes, array, &Access::array) > 0)
      users.push_back(at);
  }
  return users;
}

std::set<size_t> Survey::written_by(const Members& members) const {
  std::set<size_t> arrays;
  for (const size_t member : members) {
    for (const Access& write : statement(member).writes) arrays.insert(write.array);
  }
  return arrays;
}

std::optional<Survey> survey_of(Program program) {
  drop_temporaries(program);
  Survey survey{.program = program,
                .dependences = find_dependences(program),
                .sizes = sizes_for_weighing(program.kernel, program.statements)};
  for (size_t at = 0; at < program.kernel.arrays.size(); ++at) {
    program.kernel.arrays[at].is_output = false;  // So that find_array_flow skips the last writes.
    std::optional<ArrayFlow> flow = find_array_flow(program, at);
    if (!flow) return std::nullopt;
    survey.flows.push_back(*std::move(flow));
  }
  for (size_t at = 0; at < program.statements.size(); ++at) {
    const size_t rank = program.statements[at].counters.size();
    const auto cost = static_cast<double>(tile::cost_of(program.kernel, program.statements[at]));
    double weight = cost;
    for (size_t counter = 0; counter < rank; ++counter)
      weight *= survey.values_of(at, coordinate(rank, counter));
    // Count a domain of several pieces exactly: a border fills little of its bounding box.
    const std::optional<int64_t> count = program.statements[at].domain.n_basic_set() > 1
                                             ? count_points(fix_parameters(survey.firings(at), survey.sizes))
                                             : std::nullopt;
    survey.weights.push_back(count ? static_cast<double>(*count) * cost : weight);
  }
  return survey;
}

bool is_small(const Array& array) {
  constexpr double kMostElements = 4096;
  double elements = 1;
  for (const Dimension& dimension : array.dimensions)
    elements *= static_cast<double>(constant_of(dimension.extent).value_or(Range::kUnbounded));
  return elements <= kMostElements;
}

bool is_slight(const Survey& survey, size_t statement) {
  constexpr double kLeastWeight = 256;
  const auto is_short = [&](const Access& access) {
    return is_small(survey.program.kernel.arrays[access.array]);
  };
  return survey.weights[statement] < kLeastWeight &&
         std::ranges::all_of(survey.statement(statement).reads, is_short) &&
         std::ranges::all_of(survey.statement(statement).writes, is_short);
}

std::vector<size_t> dimensions_to_cut(const Kernel& kernel, size_t array) {
  return tile::dimensions_slowest_first(kernel, array, 2);
}

}  // namespace kpnc::ranks
