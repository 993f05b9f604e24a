// The registers, RAMs and ports of one section, which its steps take turns to use.
#pragma once

#include "model/machine/machine.hpp"
#include "transform/circuit/process/checks.hpp"
#include "transform/circuit/settings.hpp"

namespace kpnc {

Format format_of(const Link& link);

class SectionState {
 public:
  SectionState(const Machine& machine, size_t section, const CircuitOptions& options);

  Format format_of(size_t memory) const {
    return Format::of(machine.tree.memories[memory].type, machine.ranges[memory]);
  }
  int address_bits(size_t array) const {
    return Range{0, length_of(machine.tree.memories[array]) - 1}.bits();
  }

  // The register of a scalar, and the ports of registers and RAMs. Each step adds its own accesses, of which
  // at most one to a port may have `when` set in any cycle.
  Net bits_of(size_t scalar);
  void write_scalar(size_t scalar, Net when, Net bits) { writes_[scalar].push_back({when, {bits}}); }
  void write_element(size_t array, Net when, Net address, Net bits) {
    writes_[array].push_back({when, {address, bits}});
  }
  // Returns the data, which come a cycle after the address. If two stages read one port at once, the later
  // stage wins.
  Net read_element(size_t array, size_t port, int stage, Net when, Net address);

  // Whether the memory is a deep Buffer that a systolic array fills. read_slices reads such a one through
  // Operator cells, which the pipeline schedules; see bank_slices.hpp.
  bool is_sliced(size_t array) const;
  Net read_slices(size_t array, Net address);

  struct LinkEnd {
    Net partner;  // The other side's valid or ready.
    std::vector<Net> lanes;
  };
  LinkEnd add_input(size_t link);
  void add_ready(size_t link, Net ready);
  void add_output(size_t link, Net is_sent, const std::vector<Net>& lanes);

  // Call it after the last step. Builds the registers and RAMs, and stalls all stages while an output has no
  // room.
  void finish();

  const Machine& machine;
  const size_t section;
  ModuleBuilder builder;
  Numbers numbers;
  Settings settings;
  Checks checks;
  // The clock enable of all stages.
  const Net advance;
  std::vector<StoredMemory> memories;  // Complete after `finish`.

 private:
  struct Access {
    Net when;
    std::vector<Net> words;
    int stage = 0;
  };
  struct ReadPort {
    Net data;
    std::vector<Access> reads;
  };
  struct Output {
    size_t link;
    Net is_sent;
  };

  Access merged(std::span<const Access> accesses);
  Access write_port(size_t array);
  void add_ram(size_t array, const std::map<size_t, ReadPort>& ports);
  std::string port_name(size_t link, const char* signal) const;

  std::map<size_t, Net> registers_;
  std::map<size_t, std::vector<Access>> writes_;
  std::map<size_t, std::map<size_t, ReadPort>> reads_;
  std::vector<Output> outputs_;
};

}  // namespace kpnc
