// Estimates of how long logic takes, which decide where pipeline registers go.
#pragma once

#include "model/circuit/circuit_module.hpp"

namespace kpnc {

// Times are in nanoseconds, routing included, on an iCE40 HX: the slowest device, and the one that the open
// tools can time.
constexpr double kRegisterOverhead = 1.6;  // Clock to output, and set-up.
constexpr double kRamOutputDelay = 2.4;    // A block RAM's clock to output, beyond that of a register.
constexpr double kLutDelay = 1.0;
constexpr double kHardMultiplierDelay = 7;

// How a multiplier is built.
enum class Products : uint8_t {
  Whole,     // One `*` each, for the user's own tools to map.
  InLogic,   // In slices that each fit a stage.
  InBlocks,  // In pieces that each fit a DSP block.
};

constexpr int kBlockBits = 18;  // The operand width that every DSP block has, sign included.

struct Timing {
  double budget = 8.4;  // The time that the clock leaves for logic between two registers.
  Products products = Products::Whole;
  int longer_block_bits = kBlockBits;  // The wider operand of the device's DSP blocks.
  double ram_delay = kRamOutputDelay;
  double block_delay = kHardMultiplierDelay;
};

double adder_delay(int bits);
// For a ROM made of LUTs.
double rom_delay(int address_bits);
double multiplier_delay(int a_bits, int b_bits, const Timing& timing);
double delay_of(const Module& module, Net net, const Timing& timing);

}  // namespace kpnc
