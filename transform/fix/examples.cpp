#include "transform/fix/examples.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

#include "model/run/region_interpreter.hpp"
#include "model/support/activity.hpp"
#include "transform/fix/constants.hpp"
#include "transform/fix/stored_numbers.hpp"
#include "transform/fix/watching.hpp"

namespace kpnc::fix {
namespace {

// An argument or a result with fewer values than these is too small a sample.
constexpr size_t kFewArguments = 16;
constexpr size_t kFewResults = 256;
constexpr int64_t kMostVariants = 12;
constexpr int64_t kRunsForVariants = 500'000;
constexpr double kMostShrinking = 1.0 / 16;

void note(Observations& seen, double number) {
  if (is_beyond_numbers(number)) return;
  ++seen.count;
  if (number == 0) return;
  seen.least = std::min(seen.least, number);
  seen.most = std::max(seen.most, number);
  ++seen.leading_bits[std::ilogb(number)];
  seen.places = std::max(seen.places, places_of(number));
}

// The kernel with a call of the watcher for each value of a row. To count its runs, graph k also reports as
// row rows.size() + k.
RegionTree watched_tree(const Survey& survey) {
  LoweredKernel form = survey.original;
  const size_t watcher = add_watcher(kernel_in(form), Kind::F64);
  size_t number = 0;
  edit_graphs(form, [&](Graph& graph) {
    const auto conditions = conditions_of_use(graph, [](const ExprPtr& test) { return test; });
    const auto add = [&](const ExprPtr& guard, size_t row, const ExprPtr& value) {
      graph.added_calls.push_back(watch(watcher, guard, row, make_conversion(Op::Convert, Kind::F64, value)));
    };
    const GraphPlan& plan = survey.plans[number];
    for (const ExprPtr& node : in_evaluation_order(graph.roots)) {
      const auto how = plan.find(node.get());
      if (how == plan.end()) continue;
      if (how->second.row && (how->second.is_operand || how->second.row != how->second.stored_in))
        add(conditions.at(node.get()), *how->second.row, node);
      if (how->second.constants) add(conditions.at(node.get()), *how->second.constants, make_int64(0));
    }
    for (size_t root = 0; root < graph.roots.size(); ++root) {
      const std::optional<size_t> row =
          graph.targets[root] ? survey.row_of_storage[*graph.targets[root]] : std::nullopt;
      if (row) add(make_bool(true), *row, graph.roots[root]);
    }
    for (const ExprPtr& node : in_evaluation_order(graph.roots)) {
      const std::optional<size_t> source = graph.source_of(*node);
      if (source && node->type.is_float() && survey.rows[*survey.row_of_storage[*source]].is_constant)
        add(conditions.at(node.get()), *survey.row_of_storage[*source], make_int64(0));
    }
    add(make_bool(true), survey.rows.size() + number++, make_int64(0));
  });
  return survey.as_tree(std::move(form));
}

// The largest magnitude, or infinity if any number is not finite.
double peak_of(const std::vector<double>& numbers) {
  double peak = 0;
  for (const double number : numbers)
    peak = std::isfinite(number) ? std::max(peak, std::abs(number)) : HUGE_VAL;
  return peak;
}

class Observer {
 public:
  explicit Observer(const Survey& survey)
      : survey_(survey), kernel_(kernel_in(survey.original)), tree_(watched_tree(survey)) {}

  Examples run(std::vector<RunData> calls) && {
    all_.seen.resize(survey_.rows.size());
    all_.runs.resize(survey_.plans.size());
    all_.given = example(std::move(calls), INT64_MAX);
    check_results();
    const int64_t runs = std::accumulate(all_.runs.begin(), all_.runs.end(), int64_t{1});
    all_.most_steps = 16 * runs + 10'000;
    find_settings();
    find_barely_tried();
    const bool has_few_results =
        std::ranges::any_of(all_.given.wanted, [](const auto& it) { return it.size() < kFewResults; });
    const int64_t wanted = has_few_results ? kMostVariants : settings_.empty() ? 0 : kMostVariants / 3;
    for (int64_t number = 1; number <= std::min(wanted, kRunsForVariants / runs + 1); ++number) {
      // If the kernel fails on the variant, try again with whole numbers left alone: they may be subscripts
      // or counts.
      if (!add_variant(number, true)) add_variant(number, false);
    }
    for (size_t row = 0; row < survey_.rows.size(); ++row) {
      const int64_t count = all_.seen[row].count;
      for (const double constant : survey_.rows[row].constants) note(all_.seen[row], constant);
      all_.seen[row].count = count;
    }
    return std::move(all_);
  }

 private:
  std::vector<double> numbers_of(const RunData& call, size_t array) const {
    return numbers_in(kernel_.arrays[array].type, call.arrays.at(array));
  }

  Example example(std::vector<RunData> calls, int64_t most_steps) {
    const LinkedCode watcher = watcher_code([&](size_t row, const Value& value) {
      if (row < all_.seen.size()) return note(all_.seen[row], value.as_float());
      ++all_.runs[row - all_.seen.size()];
    });
    const std::vector<RunData> outputs = interpret(tree_, calls, watcher, most_steps);
    for (const RunData& call : calls) {
      for (const auto& [array, elements] : call.arrays) {
        const std::optional<size_t> row = survey_.row_of_array(array);
        for (const double number : row ? numbers_of(call, array) : std::vector<double>())
          note(all_.seen[*row], number);
      }
    }
    return {std::move(calls), results_in(survey_, {}, outputs)};
  }

  void check_results() const {
    for (size_t at = 0; at < kernel_.results.size(); ++at) {
      if (!is_beyond_numbers(peak_of(all_.given.wanted[at]))) continue;
      throw UserError(
          "no-fixed-point", kernel_.location,
          fmt::format(
              "on these data {} holds NaN, an infinity or a number past 2^64, and no fixed-point type does",
              kernel_.results[at].name),
          "Give data on which every result is finite, or scale the kernel.");
    }
  }

  void find_settings() {
    for (const auto& [array, elements] : all_.given.calls[0].arrays) {
      if (!survey_.row_of_array(array) || numbers_of(all_.given.calls[0], array).size() >= kFewArguments)
        continue;
      std::set<double> values;
      for (const RunData& call : all_.given.calls) {
        for (const double number : numbers_of(call, array)) values.insert(std::isnan(number) ? 0 : number);
      }
      if (values.size() < kFewArguments) settings_.insert(array);
    }
  }

  void find_barely_tried() {
    bool has_decision = false;
    for (size_t at = 0; at < kernel_.results.size(); ++at) {
      const std::optional<size_t> row = survey_.row_of_array(kernel_.results[at].array.value_or(SIZE_MAX));
      has_decision |= all_.given.wanted[at].size() < kFewResults && (!row || survey_.rows[*row].is_whole);
    }
    all_.is_barely_tried.assign(survey_.rows.size(), has_decision);
    for (const size_t array : settings_) all_.is_barely_tried[*survey_.row_of_array(array)] = true;
  }

  RunData varied(RunData call, int64_t number, bool moves_whole_numbers) const {
    for (auto& [array, elements] : call.arrays) {
      if (!survey_.row_of_array(array)) continue;
      // Multiples of the golden ratio spread evenly.
      const double share =
          std::fmod(static_cast<double>(number + 7 * static_cast<int64_t>(array)) * std::numbers::phi, 1);
      std::vector<double> numbers = numbers_of(call, array);
      const bool is_setting = settings_.contains(array);
      if (!is_setting && moves_whole_numbers)
        std::rotate(numbers.begin(),
                    numbers.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(numbers.size())),
                    numbers.end());
      if ((is_setting && moves_whole_numbers) || !std::ranges::all_of(numbers, is_short)) {
        for (double& element : numbers) element *= 1 - share * kMostShrinking;
      }
      elements = float_elements(kernel_.arrays[array].type, numbers);
    }
    return call;
  }

  // Returns false, and drops the variant, if the kernel fails on it or some range grows more than fourfold.
  // Such data are not typical.
  bool add_variant(int64_t number, bool moves_whole_numbers) {
    std::vector<RunData> calls;
    for (const RunData& call : all_.given.calls) calls.push_back(varied(call, number, moves_whole_numbers));
    const std::vector<Observations> seen = all_.seen;
    const std::vector<int64_t> runs = all_.runs;
    try {
      Example variant = example(std::move(calls), all_.most_steps / 4);
      const auto is_like = [](const Observations& now, const Observations& before) {
        return before.count == 0 || now.magnitude() <= 4 * before.magnitude();
      };
      const auto is_finite = [](const std::vector<double>& result) {
        return !is_beyond_numbers(peak_of(result));
      };
      if (std::ranges::equal(all_.seen, seen, is_like) && std::ranges::all_of(variant.wanted, is_finite)) {
        all_.variants.push_back(std::move(variant));
        return true;
      }
    } catch (const UserError&) {
      // It is dropped below.
    }
    all_.seen = seen;
    all_.runs = runs;
    return false;
  }

  const Survey& survey_;
  const Kernel& kernel_;
  const RegionTree tree_;
  std::set<size_t> settings_;  // The arguments that take only a few values, such as a gain.
  Examples all_;
};

}  // namespace

Examples observe(const Survey& survey, std::vector<RunData> calls) {
  const Activity activity("running the kernel in floating point");
  return Observer(survey).run(std::move(calls));
}

Results results_in(const Survey& survey, const Types& types, std::span<const RunData> outputs) {
  const Kernel& kernel = kernel_in(survey.original);
  Results results;
  for (const Binding& result : kernel.results) {
    std::vector<double>& all = results.emplace_back();
    for (const std::optional<size_t>& array : {result.array, result.imaginary}) {
      if (!array || kernel.arrays[*array].type.kind > Kind::F64) continue;
      Type type = kernel.arrays[*array].type;
      int places = result.fixed_type ? result.fixed_type->fraction_length : 0;
      if (type.is_float() && !types.empty()) {
        const fixed::FixedType& stored = types[survey.row_of_array(*array).value()].type;
        type = stored.part_types()[0];
        places = stored.fraction_length;
      }
      for (const RunData& call : outputs) {
        const std::vector<double> numbers = numbers_in(type, call.arrays.at(*array), places);
        all.insert(all.end(), numbers.begin(), numbers.end());
      }
    }
  }
  return results;
}

}  // namespace kpnc::fix
