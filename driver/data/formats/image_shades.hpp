// What an image file's header says about the class and shape that imread gives it, which decoding loses.
#pragma once

#include <cstdint>
#include <string_view>

namespace kpnc {

enum class Shades : uint8_t {
  AsDecoded,
  BlackAndWhite,  // One bit for each pixel.
  Grey,           // A palette in which each index is its own level of grey.
  Palette,        // Any other.
};

// Throws FormatError for a PNG or BMP file that its own lengths and checksums show to be cut off or damaged.
Shades shades_of(std::string_view file);

}  // namespace kpnc
