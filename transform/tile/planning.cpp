#include "transform/tile/planning.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "transform/tile/schedule/statement_traits.hpp"

namespace kpnc::tile {
namespace {

constexpr int64_t kLeastWidth = 8;

// The array's subscript less the direction's value, if that is the same constant at every access in the
// group.
std::optional<int64_t> lead_over_direction(const Planning& planning, const Group& group,
                                           const Direction& direction, size_t array, size_t dimension) {
  std::set<std::optional<int64_t>> leads;
  for (size_t at = 0; at < group.parts.size(); ++at) {
    const auto add = [&](const Access& access) {
      if (access.array == array)
        leads.insert(
            constant_of(access.element.at(static_cast<int>(dimension)).sub(direction.functions[at])));
    };
    std::ranges::for_each(planning.statement(group.parts[at]).reads, add);
    std::ranges::for_each(planning.statement(group.parts[at]).writes, add);
  }
  return leads.size() == 1 ? *leads.begin() : std::nullopt;
}

}  // namespace

size_t Planning::leader_of(const Group& group) const {
  const auto weight = [&](const Part& part) {
    return std::pair(part.depth(), cost_of(program.kernel, statement(part)));
  };
  return static_cast<size_t>(std::ranges::max_element(group.parts, {}, weight) - group.parts.begin());
}

std::string Planning::counter_name(const Part& part, std::optional<size_t> counter) const {
  return counter ? statement(part).counters[*counter].name : "slice";
}

std::string Planning::new_variable(const std::string& stem) {
  return fmt::format("{}@{}", stem, variables_++);
}

Cut Planning::new_cut(const std::string& stem, const Span& span, int64_t quantum) {
  const std::string low = new_variable(stem + "_low");
  return {low, new_variable(stem + "_high"), span,
          options.size ? std::min(quantum, (*options.size + 1) / 2) : quantum};
}

int64_t Planning::at_most_tile(int64_t length) const { return options.size.value_or(length); }

int64_t Planning::least_width() const {
  return std::clamp<int64_t>(options.size.value_or(kLeastWidth), 2, kLeastWidth);
}

void Planning::explain(const Part& part, const std::string& text) {
  const Location& location = statement(part).location;
  const auto is_same = [&](const Note& note) {
    return note.location.line == location.line && note.text == text;
  };
  if (std::ranges::none_of(explanation, is_same)) explanation.push_back({location, text});
}

void Planning::shrink_local_arrays(Group& group, const Direction& direction, const std::string& variable,
                                   int64_t length, Sharing sharing) {
  std::erase_if(group.local_arrays, [&](size_t array) {
    for (size_t dimension = 0; dimension < program.kernel.arrays[array].dimensions.size(); ++dimension) {
      const std::optional<int64_t> lead = lead_over_direction(*this, group, direction, array, dimension);
      if (!lead) continue;
      windows[array].insert_or_assign(
          dimension, Dimension{parameter_aff(variable).add_constant(to_val(*lead)), constant_aff(length)});
      ++shrinkings;
      if (sharing == Sharing::Independent || sharing == Sharing::Processes) private_arrays.insert(array);
      return false;
    }
    return true;
  });
}

}  // namespace kpnc::tile
