#include "transform/fix/accuracy.hpp"

#include <algorithm>
#include <cmath>

#include "model/run/region_interpreter.hpp"
#include "transform/fix/stored_numbers.hpp"

namespace kpnc::fix {
namespace {

// Costs in interpreter operations: of converting one node, and the overhead of running one graph.
constexpr double kWorkOfNode = 400;
constexpr double kWorkOfGraph = 12;

struct ErrorSums {
  void add(const std::vector<double>& wanted, const std::vector<double>& got) {
    if (wanted.size() != got.size()) largest = HUGE_VAL;
    for (size_t at = 0; at < std::min(wanted.size(), got.size()); ++at) {
      const double error = got[at] - wanted[at];
      signal += wanted[at] * wanted[at];
      noise += error * error;
      largest = std::max(largest, std::abs(error));
    }
  }

  Accuracy accuracy() const {
    if (std::isinf(largest)) return {};
    return {noise == 0 ? HUGE_VAL : 10 * std::log10(signal / noise), largest};
  }

  double signal = 0;
  double noise = 0;
  double largest = 0;
};

Accuracy worse(const Accuracy& a, const Accuracy& b) {
  return {std::min(a.snr, b.snr), std::max(a.max_error, b.max_error)};
}

constexpr Accuracy kExact{HUGE_VAL, 0};

class Trial {
 public:
  Trial(const Survey& survey, const Types& types, int64_t most_steps)
      : survey_(survey),
        types_(types),
        tree_(survey.as_tree(converted(survey, {types}))),
        most_steps_(most_steps) {}

  Results results_of(const Example& example) const {
    std::vector<RunData> calls;
    for (const RunData& call : example.calls) calls.push_back(stored_inputs(survey_, types_, call));
    return results_in(survey_, types_, interpret(tree_, calls, {}, most_steps_));
  }

  Accuracy accuracy_on(std::span<const Example> examples) const {
    std::vector<ErrorSums> sums(tree_.kernel.results.size());
    try {
      for (const Example& example : examples) {
        const Results got = results_of(example);
        for (size_t at = 0; at < sums.size(); ++at) sums[at].add(example.wanted[at], got[at]);
      }
    } catch (const UserError&) {
      return {};
    }
    Accuracy worst = kExact;
    for (const ErrorSums& sum : sums) worst = worse(worst, sum.accuracy());
    return worst;
  }

 private:
  const Survey& survey_;
  const Types& types_;
  const RegionTree tree_;
  const int64_t most_steps_;
};

}  // namespace

bool meets(const Accuracy& accuracy, const Goal& goal) {
  return accuracy.snr >= goal.snr.value_or(-HUGE_VAL) &&
         accuracy.max_error <= goal.max_error.value_or(HUGE_VAL);
}

Accuracy worst_of(const std::vector<ComparedResult>& results) {
  Accuracy worst = kExact;
  for (const ComparedResult& result : results) worst = worse(worst, result.accuracy);
  return worst;
}

std::vector<ComparedResult> compared_results(const Survey& survey, const Examples& examples,
                                             const Types& types) {
  Results got = Trial(survey, types, examples.most_steps).results_of(examples.given);
  std::vector<ComparedResult> results;
  for (size_t at = 0; at < got.size(); ++at) {
    ErrorSums sums;
    sums.add(examples.given.wanted[at], got[at]);
    results.push_back({kernel_in(survey.original).results[at].name, examples.given.wanted[at],
                       std::move(got[at]), sums.accuracy()});
  }
  return results;
}

Accuracy accuracy_of(const Survey& survey, const Examples& examples, const Types& types, const Goal& goal) {
  try {
    const Trial trial(survey, types, examples.most_steps);
    const Accuracy given = trial.accuracy_on({&examples.given, 1});
    return meets(given, goal) ? worse(given, trial.accuracy_on(examples.variants)) : given;
  } catch (const WordTooLong&) {
    return {};
  }
}

double work_of_trial(const Survey& survey, const Examples& examples, const Types& types) {
  LoweredKernel form = converted(survey, {types});
  double work = 1;
  auto runs = examples.runs.begin();
  edit_graphs(form, [&](const Graph& graph) {
    const double nodes = static_cast<double>(in_evaluation_order(graph.roots).size()) + kWorkOfGraph;
    work += nodes * (kWorkOfNode + static_cast<double>(*runs++));
  });
  return work;
}

}  // namespace kpnc::fix
