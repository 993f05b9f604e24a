#include "transform/fix/overflows.hpp"

#include <cmath>

#include "analysis/regions/interval_run.hpp"
#include "model/run/region_interpreter.hpp"
#include "model/support/activity.hpp"
#include "transform/fix/watching.hpp"

namespace kpnc::fix {
namespace {

RegionTree reporting_tree(const Survey& survey, const Types& types) {
  return survey.as_tree(converted(survey, {.types = types, .reports_overflows = true}));
}

}  // namespace

ValueRange stored_integers_of(const fixed::FixedType& type) {
  const ValueRange::Bound end = std::ldexp(1.0L, type.word_length - (type.is_signed ? 1 : 0));
  return {type.is_signed ? -end : 0, end - 1};
}

std::vector<ValueRange> proved_bounds(const Survey& survey, const Types& types) {
  const Activity activity("proving ranges");
  const RegionTree tree = reporting_tree(survey, types);
  std::vector<ValueRange> limits;
  for (const Memory& memory : tree.memories) {
    const bool is_given = memory.array && tree.kernel.arrays[*memory.array].is_input;
    const std::optional<size_t> row =
        limits.size() < survey.storages.size() ? survey.row_of_storage[limits.size()] : std::nullopt;
    limits.push_back(row && !is_given ? stored_integers_of(types[*row].type) : ValueRange::of(memory.type));
  }
  std::vector<ValueRange> bounds(survey.rows.size());
  run_on_intervals(tree, limits, [&](size_t function, std::span<const ValueRange> operands) {
    if (function + 1 != tree.kernel.functions.size()) return;
    ValueRange& bound = bounds[static_cast<size_t>(operands[1].low)];
    bound = hull(bound, operands[2]);
  });
  return bounds;
}

std::vector<bool> cannot_overflow(const std::vector<ValueRange>& bounds, const Types& types) {
  std::vector<bool> fits;
  for (size_t row = 0; row < bounds.size(); ++row)
    fits.push_back(bounds[row].lies_in(stored_integers_of(types[row].type)));
  return fits;
}

std::vector<int64_t> count_overflows(const Survey& survey, const Types& types,
                                     std::span<const RunData> calls) {
  const Activity activity("counting overflows");
  std::vector<int64_t> counts(survey.rows.size());
  interpret(reporting_tree(survey, types), calls,
            watcher_code([&](size_t row, const Value&) { ++counts[row]; }));
  return counts;
}

}  // namespace kpnc::fix
