#include "model/circuit/circuit_module.hpp"

#include <algorithm>
#include <cctype>
#include <set>

namespace kpnc {

int bit_length(WideInt number) {
  int length = 0;
  for (; number > 0; number >>= 1) ++length;
  return length;
}

int Range::bits() const {
  if (is_signed()) return std::max(bit_length(high), bit_length(-(low + 1))) + 1;
  return std::max(bit_length(high), 1);
}

Range hull(const Range& a, const Range& b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

std::string identifier(std::string_view text) {
  std::string name(text);
  std::replace_if(
      name.begin(), name.end(),
      [](unsigned char letter) { return letter > 127 || std::isalnum(letter) == 0; }, '_');
  const bool starts_well =
      !name.empty() && std::isalpha(name[0]) != 0 && !(name + "_").starts_with(kLibraryPrefix);
  return starts_well ? name : "v" + name;
}

std::string distinct_identifier(std::string_view text, size_t number) {
  const std::string name = identifier(text);
  return name == text ? name : name + "_" + std::to_string(number);
}

std::vector<bool> live_cells(const Module& module) {
  std::vector<Net> pending;
  for (const Port& port : module.ports) pending.push_back(port.net);
  for (const Instance& instance : module.instances) {
    for (const Port& port : instance.ports) pending.push_back(port.net);
  }
  std::vector<bool> is_live(module.cells.size());
  while (!pending.empty()) {
    const Net net = pending.back();
    pending.pop_back();
    if (is_live[net]) continue;
    is_live[net] = true;
    pending.insert(pending.end(), module.cells[net].inputs.begin(), module.cells[net].inputs.end());
  }
  return is_live;
}

std::vector<Net> custom_cells(const Module& module) {
  std::vector<Net> nets;
  const std::vector<bool> is_live = live_cells(module);
  for (Net net = 0; net < module.cells.size(); ++net) {
    if (is_live[net] && module.cells[net].unit && module.cells[net].unit->custom) nets.push_back(net);
  }
  return nets;
}

std::vector<std::string> submodules_of(const Module& module) {
  std::set<std::string> names;
  for (const Instance& instance : module.instances) names.insert(instance.module);
  const std::vector<bool> is_live = live_cells(module);
  for (Net net = 0; net < module.cells.size(); ++net) {
    const Operator* unit = module.cells[net].unit.get();
    if (is_live[net] && unit != nullptr && unit->contents.empty()) names.insert(unit->module);
  }
  return {names.begin(), names.end()};
}

}  // namespace kpnc
