// The run-time checks of one module. Hardware cannot stop, so a failed check sets a flag that stays until a
// reset.
#pragma once

#include "transform/circuit/process/self_channel.hpp"

namespace kpnc {

class Checks {
 public:
  // `fails` is not pipelined yet. A check whose `fails` is the constant 0 is left out.
  void add(ModuleBuilder& builder, const Note& check, Net fails);
  // For a `fails` that is already pipelined, and gated by its stage's valid bit.
  void add_scheduled(ModuleBuilder& builder, const Note& check, Net fails);
  // The `fails` nets since the last `watch`, for a pipeline to schedule.
  std::vector<Net> conditions() const;
  // Gates those nets by the valid bits of their stages, once they are scheduled.
  void watch(Stages& stages);
  // Builds the flags and their Error ports. Returns the check behind each port.
  std::vector<Note> report(ModuleBuilder& builder) const;

 private:
  std::vector<Note> notes_;
  std::vector<std::pair<size_t, Net>> added_;
  std::vector<std::vector<Net>> failures_;  // By note: whether a firing fails in this cycle.
};

}  // namespace kpnc
