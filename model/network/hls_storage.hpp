// What HLS C++ is told of its channels and memories, beyond their C types.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace kpnc {

// Values that are a whole number of so many bits, over 2^scale.
struct StoredWidth {
  int bits = 0;
  bool is_signed = false;
  int scale = 0;
  bool has_minus_zero = false;  // That takes one more bit.
};

struct ChannelStorage {
  std::optional<StoredWidth> width;  // None if the tokens need their whole type.
  int64_t size = 0;                  // These two at the largest sizes.
  int64_t positions = 0;             // Of a reordering channel.
  int64_t distance = 1;              // To its own process: no read comes fewer firings after its write.
};

struct HlsStorage {
  std::vector<ChannelStorage> channels;              // Or the links of a Machine.
  std::vector<std::optional<StoredWidth>> memories;  // Of a Machine.
  std::vector<std::vector<int>> counter_bits;        // By process and loop: signed, with room for a step.
};

}  // namespace kpnc
