// Splits a deep RAM of a systolic array into "slices" that are each one block RAM deep.
//
// Left to itself, synthesis puts the multiplexer directly behind the slow outputs of the blocks. With slices,
// a register comes in between.
#pragma once

#include "transform/circuit/netlist/module_builder.hpp"

namespace kpnc {

// The block RAM of every device has a configuration of this depth that wastes no bits.
constexpr int kSliceAddressBits = 11;
constexpr int64_t kWordsOfASlice = int64_t{1} << kSliceAddressBits;

struct BankSlice {
  int64_t depth;
  Net write;  // The slice's write enable.
};

std::vector<BankSlice> slices_of(ModuleBuilder& builder, int64_t depth, Net write, Net write_address);

// One level of the read multiplexer: `bit` chooses within each pair of words.
std::vector<Net> chosen_by(ModuleBuilder& builder, Net bit, const std::vector<Net>& words);

}  // namespace kpnc
