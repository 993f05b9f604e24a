#include "transform/fix/choose_types.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "transform/fix/accuracy.hpp"
#include "transform/fix/overflows.hpp"
#include "transform/fix/word_search.hpp"

namespace kpnc::fix {
namespace {

Examples examples_for(const Survey& survey, std::vector<RunData> calls) {
  const Kernel& kernel = kernel_in(survey.original);
  if (survey.rows.empty())
    throw UserError(
        "no-fixed-point", kernel.location,
        fmt::format("{} stores no floating-point value, so there is no type to choose", kernel.name),
        "Compile it as it is. Check that its data have the classes that you mean.");
  Examples examples = observe(survey, std::move(calls));
  if (std::ranges::all_of(examples.given.wanted, &std::vector<double>::empty))
    throw UserError("accuracy-goal", kernel.location,
                    fmt::format("on these data {} has no result whose error could be measured", kernel.name),
                    "Give it a result, and data that fill it.");
  return examples;
}

TypeChoice evidence_for(const Survey& survey, const Examples& examples, const Goal& goal,
                        const Types& types) {
  TypeChoice choice{.goal = goal, .results = compared_results(survey, examples, types)};
  choice.accuracy = worst_of(choice.results);
  const std::vector<ValueRange> bounds = proved_bounds(survey, types);
  const std::vector<bool> fits = cannot_overflow(bounds, types);
  for (size_t number = 0; number < types.size(); ++number) {
    const Row& row = survey.rows[number];
    const Observations& seen = examples.seen[number];
    ChosenType& variable =
        choice.variables.emplace_back(ChosenType{row.name, row.location, types[number], seen,
                                                 fits[number] && !row.is_argument, seen.least, seen.most});
    if (variable.is_proved) {
      const int places = types[number].type.fraction_length;
      variable.least = std::min(seen.least, std::ldexp(static_cast<double>(bounds[number].low), -places));
      variable.most = std::max(seen.most, std::ldexp(static_cast<double>(bounds[number].high), -places));
    }
    if (seen.count == 0 || (seen.magnitude() == 0 && row.follows_data)) {
      choice.notes.push_back({row.location,
                              fmt::format("on these data {} {}, so its type is a guess", row.name,
                                          seen.count == 0 ? "is never used" : "is always zero"),
                              "uncertain-type"});
    }
  }
  return choice;
}

[[noreturn]] void refuse_goal(const Survey& survey, const Examples& examples, const Goal& goal,
                              const Types& best) {
  const Location& place = kernel_in(survey.original).location;
  std::vector<ComparedResult> results;
  try {
    results = compared_results(survey, examples, best);
  } catch (const UserError& error) {
    throw UserError("accuracy-goal", error.location, "in fixed point, at every word length, " + error.cause,
                    "Look for a test that needs the last bits of a float, such as a very small tolerance.");
  }
  for (const ComparedResult& result : results) {
    if (meets(result.accuracy, goal)) continue;
    if (result.wanted.size() != result.got.size())
      throw UserError(
          "accuracy-goal", place,
          fmt::format("no word length gives {} the size that it has in floating point", result.name),
          "Look for a test that needs the last bits of a float.");
    throw UserError(
        "accuracy-goal", place,
        fmt::format("no word length meets the goal: at best {} has {:.1f} dB, and errors of up to {:.3g}",
                    result.name, result.accuracy.snr, result.accuracy.max_error),
        "Ask for less. A result that is zero but for rounding needs --max-error in place of --snr.");
  }
  throw UserError("accuracy-goal", place, "no word length meets the goal once the data change a little",
                  "Ask for less, or give longer data.");
}

}  // namespace

TypeChoice choose_types(const Survey& survey, std::vector<RunData> calls, const Goal& goal) {
  const Examples examples = examples_for(survey, std::move(calls));
  const FoundTypes found = search_words(survey, examples, goal);
  if (!found.meets_goal) refuse_goal(survey, examples, goal, found.types);
  TypeChoice choice = evidence_for(survey, examples, goal, found.types);
  choice.by_word_length = found.by_word_length;
  if (found.is_cut_short)
    choice.notes.push_back({{},
                            "the search ran out of trials, so some words may be longer than they need be; "
                            "shorter data allow more trials",
                            "uncertain-type"});
  return choice;
}

TypeChoice assess_types(const Survey& survey, std::vector<RunData> calls, const Goal& goal,
                        const Types& types) {
  return evidence_for(survey, examples_for(survey, std::move(calls)), goal, types);
}

}  // namespace kpnc::fix
