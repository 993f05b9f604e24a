// A deep bank of an array, as RAMs that are each one block deep.
//
// Synthesis would put a selector straight behind the blocks' slow outputs. Here a register comes between.
#pragma once

#include "transform/circuit/netlist/module_builder.hpp"

namespace kpnc {

// The blocks of every device have a shape this deep, and it wastes no bits.
constexpr int kSliceAddressBits = 11;
constexpr int64_t kWordsOfASlice = int64_t{1} << kSliceAddressBits;

struct BankSlice {
  int64_t depth;
  Net write;  // Whether the bank's write goes here.
};

std::vector<BankSlice> slices_of(ModuleBuilder& builder, int64_t depth, Net write, Net write_address);

// Halves the number of words, by one bit of a slice's number.
std::vector<Net> chosen_by(ModuleBuilder& builder, Net bit, const std::vector<Net>& words);

}  // namespace kpnc
