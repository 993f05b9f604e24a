// Runs a Network firing by firing, with every channel at exactly its size.
#pragma once

#include <string>
#include <vector>

#include "model/network/process_control.hpp"
#include "model/program/array_data.hpp"
#include "model/run/evaluator.hpp"

namespace kpnc {

// One link in a cycle of processes that wait for each other.
struct Wait {
  size_t process;
  size_t channel;
  bool is_for_room;  // Otherwise it waits for a token.
};

// "S1 waits for room in c3, which S2 reads; S2 waits for a token on c4, which S1 writes"
std::string describe(const Network& network, const std::vector<Wait>& cycle);

// Moves tokens without computing them. Returns the cycle of waiting processes, which is empty if the run
// ends. The answer holds for every order of firing.
std::vector<Wait> find_deadlock(const Network& network, const ParameterValues& parameters);

// Fires the processes in a random order that the seed decides. Throws InternalError on a deadlock.
RunData simulate(const Network& network, const RunData& inputs, uint64_t seed, const LinkedCode& linked = {});

// For many runs of one network: the controls are slow to compute, and do not depend on the channels' sizes.
std::vector<ProcessControl> controls_of(const Network& network);
RunData simulate(const Network& network, const std::vector<ProcessControl>& controls, const RunData& inputs,
                 uint64_t seed, const LinkedCode& linked = {});

}  // namespace kpnc
