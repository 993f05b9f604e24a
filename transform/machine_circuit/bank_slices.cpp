#include "transform/machine_circuit/bank_slices.hpp"

#include <algorithm>

#include "transform/circuit/netlist/pairwise.hpp"

namespace kpnc {

std::vector<BankSlice> slices_of(ModuleBuilder& builder, int64_t depth, Net write, Net write_address) {
  if (depth <= kWordsOfASlice) return {{std::max<int64_t>(depth, 2), write}};
  const Net number = builder.shift_right(write_address, kSliceAddressBits);
  std::vector<BankSlice> slices;
  for (int64_t first = 0; first < depth; first += kWordsOfASlice) {
    slices.push_back({std::clamp<int64_t>(depth - first, 2, kWordsOfASlice),
                      builder.both(write, builder.equal(number, builder.constant(std::ssize(slices))))});
  }
  return slices;
}

std::vector<Net> chosen_by(ModuleBuilder& builder, Net bit, const std::vector<Net>& words) {
  return pairwise(words, [&](Net even, Net odd) { return builder.mux(bit, odd, even); });
}

}  // namespace kpnc
