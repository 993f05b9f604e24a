// The errors that a module's code may raise. Hardware cannot stop, so each sets a flag that a reset clears.
#pragma once

#include "transform/circuit/process/self_channel.hpp"

namespace kpnc {

class Checks {
 public:
  // Those that cannot fail are left out.
  void add(ModuleBuilder& builder, const Note& check, Net fails);
  // One that is already in its stage, and holds only for a real firing.
  void add_scheduled(ModuleBuilder& builder, const Note& check, Net fails);
  // Those that have been added since the last `watch`, for a pipeline to schedule.
  std::vector<Net> conditions() const;
  void watch(Stages& stages);
  // Gives the module an Error port for each, and returns what they tell of.
  std::vector<Note> report(ModuleBuilder& builder) const;

 private:
  std::vector<Note> notes_;
  std::vector<std::pair<size_t, Net>> added_;
  std::vector<std::vector<Net>> failures_;  // By note: whether a firing fails in this cycle.
};

}  // namespace kpnc
