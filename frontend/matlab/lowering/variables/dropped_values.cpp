#include "frontend/matlab/lowering/variables/dropped_values.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {

bool DroppedValues::includes(const std::string& name) const { return covers(names_, name); }

void DroppedValues::add(const std::string& name, const Location& location) {
  names_.insert(name);
  path_dependent_.erase(name);
  dropped_at_[name] = location;
}

void DroppedValues::remove(const std::string& name) { erase_whole(names_, name); }

void DroppedValues::note_path_dependent(const Names& before) {
  std::ranges::set_difference(names_, before, std::inserter(path_dependent_, path_dependent_.end()));
}

void DroppedValues::check_is_kept(const std::string& variable, const Location& use) const {
  if (!includes(variable)) return;
  throw UserError("dropped-value", use,
                  fmt::format("'{}' comes from printing, plotting or timing, which is dropped", variable),
                  "Compute it from numbers alone.");
}

void DroppedValues::check_result(const std::string& name) const {
  for (const auto& [dropped, location] : dropped_at_) {
    if (names_.contains(dropped) && touches(Names{dropped}, name)) check_is_kept(dropped, location);
  }
}

}  // namespace kpnc::matlab
