// What HLS C++ is told of its channels and memories, beyond their C types.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace kpnc {

// A fixed-point format: an integer of `bits` bits, divided by 2^scale.
struct StoredWidth {
  int bits = 0;
  bool is_signed = false;
  int scale = 0;
  bool has_minus_zero = false;  // A sign for zero, which takes one more bit.
};

struct ChannelStorage {
  std::optional<StoredWidth> width;  // None if the tokens need their whole type.
  int64_t size = 0;                  // `size` and `positions` are at the largest sizes.
  int64_t positions = 0;             // Of a reordering channel.
  int64_t distance = 1;  // For a channel to its own process: the fewest firings between a write and its read.
};

struct HlsStorage {
  std::vector<ChannelStorage> channels;              // By channel, or by link of a Machine.
  std::vector<std::optional<StoredWidth>> memories;  // Of a Machine.
  // By process and loop: the width of a signed counter that can also hold one step past its end.
  std::vector<std::vector<int>> counter_bits;
};

}  // namespace kpnc
