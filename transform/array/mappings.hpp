// Enumerates the space-time mappings of one stage, each with its predicted cycles and resources.
#pragma once

#include "model/device/device.hpp"
#include "transform/array/banking.hpp"
#include "transform/array_circuit/element_circuit.hpp"

namespace kpnc::array_plan {

// Whether the RAMs between stages hold enough frames for all stages to work at once, or a single one.
enum class Buffering : uint8_t { Overlapped, Single };
inline constexpr Buffering kBufferings[] = {Buffering::Overlapped, Buffering::Single};

inline int64_t frames_of(const Input& input, Buffering buffering) {
  return buffering == Buffering::Single ? 1 : input.frames;
}

struct Option {
  const Resources& resources(Buffering buffering) const {
    return by_buffering[static_cast<size_t>(buffering)];
  }

  SpaceTime mapping;
  int64_t cycles;
  std::array<Resources, 2> by_buffering;  // Of the array with its banks.
};

// A chosen mapping, with its grid and its banks.
struct Placement {
  SpaceTime mapping;
  Grid grid;
  std::map<size_t, Banking> feeds;  // By operand.
  std::vector<Banking> drains;      // By reader.
};

class Mappings {
 public:
  // Throws UserError if the stage's operations have no hardware.
  Mappings(const StageGraph& graph, size_t stage, const CircuitOptions& options, const Device& device);

  // The options with at most so many processing elements. The one with a single element is always among them.
  std::vector<Option> options(int64_t most_elements);
  Placement placement(const SpaceTime& mapping) const;
  const Resources& of_one_element() const { return of_whole_element_; }

 private:
  void add_options(const Grid& grid, std::vector<Option>& options);
  Resources of_elements(const Grid& grid);
  Resources of_banks(const Input& input, const Banking& banking, Buffering buffering) const;
  Resources of_drain(const Input& input, const Banking& banking, Buffering buffering) const;
  Banking drain_for(size_t reader, const Grid& grid, const SpaceTime& mapping) const;
  Resources of_delay(int bits, int64_t cycles) const;
  int bits_of(const Input& input) const;

  const StageGraph& graph_;
  const size_t number_;
  const Stage& stage_;
  const Device& device_;
  const ElementCircuit element_;
  const Resources of_whole_element_;
  const std::vector<Carry> carries_;
  const std::vector<Reader> readers_;
  std::vector<int64_t> latencies_;              // By carry.
  std::vector<std::vector<bool>> fixed_loops_;  // By reader.
  std::map<ElementKind, Resources> kinds_;
};

}  // namespace kpnc::array_plan
