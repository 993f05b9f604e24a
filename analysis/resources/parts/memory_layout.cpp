#include "analysis/resources/parts/memory_layout.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace kpnc::logic {
namespace {

enum class Ports : uint8_t { OneAddress, Separate, Either };

// A RAM primitive, as Yosys's brams*.txt and lutrams*.txt give it.
struct Primitive {
  int64_t depth;                  // The depth at the first width. Each further width halves it.
  std::array<int64_t, 7> widths;  // Zeros follow them.
  int64_t byte;                   // The bits that share a write enable, at most.
  Ports ports;
  Resources takes;
  double price;
  double price_by_width = 0;  // The part of the price that is paid only for the bits in use.
};

// Of equal prices, the first wins.
constexpr Primitive kIce40[] = {{2048, {2, 4, 8, 16}, 1, Ports::Separate, {.ram = 1}, 64}};
constexpr Primitive kEcp5[] = {
    {16, {4}, 4, Ports::Separate, {.luts = 6}, 4},
    {16384, {1, 2, 4, 9, 18}, 9, Ports::Either, {.ram = 1}, 128},
    {16384, {1, 2, 4, 9, 18, 36}, 9, Ports::Separate, {.ram = 1}, 128},
};
constexpr Primitive kXilinx7[] = {
    {32, {8}, 8, Ports::OneAddress, {.luts = 4}, 8, 8},
    {64, {4}, 4, Ports::OneAddress, {.luts = 4}, 8, 8},
    {128, {2}, 2, Ports::OneAddress, {.luts = 4}, 8, 8},
    {256, {1}, 1, Ports::OneAddress, {.luts = 4}, 8, 8},
    {32, {4}, 4, Ports::Either, {.luts = 4}, 8, 8},
    {64, {2}, 2, Ports::Either, {.luts = 4}, 8, 8},
    {128, {1}, 1, Ports::Either, {.luts = 4}, 8, 8},
    {32, {2}, 2, Ports::Either, {.luts = 4}, 7, 7},
    {64, {1}, 1, Ports::Either, {.luts = 4}, 7, 7},
    {32, {6}, 6, Ports::Separate, {.luts = 4}, 8, 7},
    {64, {3}, 3, Ports::Separate, {.luts = 4}, 8, 7},
    {16384, {1, 2, 4, 9, 18}, 9, Ports::Either, {.ram = 1}, 129},
    {32768, {1, 2, 4, 9, 18, 36}, 9, Ports::Either, {.ram = 2}, 257},
    {65536, {1}, 9, Ports::Either, {.ram = 4}, 513},
    {16384, {1, 2, 4, 9, 18, 36}, 9, Ports::Separate, {.ram = 1}, 129},
    {32768, {1, 2, 4, 9, 18, 36, 72}, 9, Ports::Separate, {.ram = 2}, 257},
};

std::span<const Primitive> primitives_of(Family family) {
  if (family == Family::Ice40) return kIce40;
  if (family == Family::Ecp5) return kEcp5;
  return kXilinx7;
}

int64_t pieces(int64_t whole, int64_t piece) { return (whole + piece - 1) / piece; }

struct Offer {
  MemoryLayout layout;
  double price;
};

// The prices are those of the pass memory_libmap.
Offer best_offer(const MemoryShape& shape, const Primitive& primitive) {
  constexpr double kPriceOfMuxInput = 0.5;
  constexpr double kPriceOfOwnReadPort = 2;
  Offer best{{}, INFINITY};
  int64_t depth = primitive.depth;
  for (const int64_t width : primitive.widths) {
    if (width == 0) break;
    const int64_t rows = pieces(shape.depth, depth);
    const int64_t byte = shape.is_rom ? 1 : std::min(primitive.byte, width);
    const int64_t padded_width = shape.lanes * pieces(pieces(shape.width, shape.lanes), byte) * byte;
    const int64_t copies = pieces(rows * padded_width, width);
    const int64_t mux_inputs =
        (rows - 1) * shape.width + (rows > 1 && !shape.is_rom ? rows * shape.lanes : 0);
    const double price =
        (primitive.price - primitive.price_by_width) * static_cast<double>(copies) +
        primitive.price_by_width * static_cast<double>(rows * shape.width) / static_cast<double>(width) +
        kPriceOfMuxInput * static_cast<double>(mux_inputs) +
        (shape.has_one_address && primitive.ports != Ports::Separate ? 0 : kPriceOfOwnReadPort);
    // Among the widths of one primitive, Yosys remembers only the whole part of the best price.
    if (price < std::floor(best.price)) best = {{depth, rows, primitive.takes * copies}, price};
    depth /= 2;
  }
  return best;
}

}  // namespace

MemoryLayout layout_of(const MemoryShape& shape, Family family) {
  const double price_of_bit = !shape.is_rom ? 1 : family == Family::Xilinx7 ? 1.0 / 64 : 1.0 / 16;
  Offer best{{.rows = shape.depth}, price_of_bit * static_cast<double>(shape.width * shape.depth)};
  for (const Primitive& primitive : primitives_of(family)) {
    if (primitive.takes.ram > 0 ? !shape.has_clocked_read : shape.is_rom) continue;
    if (primitive.ports == Ports::OneAddress && !shape.has_one_address) continue;
    if (const Offer offer = best_offer(shape, primitive); offer.price < best.price) best = offer;
  }
  return best.layout;
}

}  // namespace kpnc::logic
