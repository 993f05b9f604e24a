// The FPGAs that a design can be shaped for, and what they have room for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kpnc {

struct Resources {
  int64_t luts = 0;  // Including LUT RAM, shift registers and the LUTs of carry cells.
  int64_t dsp = 0;
  int64_t ram = 0;  // In blocks: of 4 kbit on the iCE40, and of 18 kbit on the others.

  Resources& operator+=(const Resources& other) { return *this = *this + other; }
  Resources operator+(const Resources& other) const {
    return {luts + other.luts, dsp + other.dsp, ram + other.ram};
  }
  Resources operator*(int64_t copies) const { return {luts * copies, dsp * copies, ram * copies}; }
  bool operator==(const Resources&) const = default;
};

enum class Family : uint8_t { Ice40, Ecp5, Xilinx7 };

struct Device {
  std::string_view name;
  Family family;
  double speed;                   // Roughly, relative to an iCE40 HX.
  std::optional<int> block_bits;  // The wider operand of its DSP blocks, if it has any.
  Resources capacity;
  // Extra factors on the delays of a block RAM's output and of a DSP block, routing included.
  double ram_slowness = 1;
  double block_slowness = 1;
};

std::vector<std::string> device_names();
const Device& device_named(std::string_view name);

}  // namespace kpnc
