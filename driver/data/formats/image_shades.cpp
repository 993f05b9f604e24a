#include "driver/data/formats/image_shades.hpp"

#include <zlib.h>

#include "driver/data/formats/formats.hpp"

namespace kpnc {
namespace {

std::string_view part_of(std::string_view file, uint64_t offset, uint64_t count) {
  if (offset > file.size() || count > file.size() - offset) throw FormatError(kCutOff);
  return file.substr(offset, count);
}

// An entry starts with its three colours.
Shades shades_of_palette(std::string_view palette, size_t entry_bytes, uint64_t bits) {
  for (size_t index = 0; index < palette.size() / entry_bytes; ++index) {
    const auto grey = static_cast<char>(bits == 1 ? index * UINT8_MAX : index);
    if (palette.substr(index * entry_bytes, 3) != std::string(3, grey)) return Shades::Palette;
  }
  return bits == 1 ? Shades::BlackAndWhite : Shades::Grey;
}

// A chunk is its length, its name, its data, and a checksum of those two.
Shades shades_of_png(std::string_view file) {
  constexpr size_t kFirstChunk = 8, kBitsAt = 24, kColourTypeAt = 25;
  constexpr uint64_t kGreyType = 0, kPaletteType = 3;
  const auto number = [&](size_t at, size_t bytes) {
    return number_in(part_of(file, at, bytes), std::endian::big);
  };
  const uint64_t bits = number(kBitsAt, 1), colour_type = number(kColourTypeAt, 1);
  Shades shades = colour_type == kGreyType && bits == 1 ? Shades::BlackAndWhite : Shades::AsDecoded;
  for (size_t at = kFirstChunk;;) {
    const std::string_view chunk = part_of(file, at + 4, 4 + number(at, 4));
    at += chunk.size() + 8;
    const bool is_intact =
        number(at - 4, 4) == crc32_z(0, reinterpret_cast<const Bytef*>(chunk.data()), chunk.size());
    // Only a chunk whose name starts with a capital bears on the pixels.
    if (!is_intact && std::isupper(static_cast<unsigned char>(chunk[0])) != 0) throw FormatError(kCutOff);
    if (chunk.starts_with("PLTE") && colour_type == kPaletteType)
      shades = shades_of_palette(chunk.substr(4), 3, bits);
    if (chunk.starts_with("IEND")) return shades;
  }
}

Shades shades_of_bmp(std::string_view file) {
  constexpr size_t kPixelsAt = 10, kHeaderAt = 14, kOldHeaderBytes = 12, kColoursAt = 46;
  const auto number = [&](size_t at, size_t bytes) {
    return number_in(part_of(file, at, bytes), std::endian::little);
  };
  const uint64_t pixels = number(kPixelsAt, 4), header_bytes = number(kHeaderAt, 4);
  const bool is_old = header_bytes == kOldHeaderBytes;
  // The header holds its own length, the width, the height, a 1, the bits of a pixel and the compression.
  const size_t side_bytes = is_old ? 2 : 4, bits_at = kHeaderAt + 4 + 2 * side_bytes + 2;
  const uint64_t columns = number(kHeaderAt + 4, side_bytes), bits = number(bits_at, 2);
  const int64_t rows =
      std::abs(int64_t{static_cast<int32_t>(number(kHeaderAt + 4 + side_bytes, side_bytes))});
  const bool is_packed = !is_old && bits <= 8 && number(bits_at + 2, 4) != 0;
  if (is_packed) throw FormatError("it is a compressed BMP file", "Save it without compression, or as PNG.");
  const uint64_t row_bytes = (columns * bits + 31) / 32 * 4;
  if (row_bytes > file.size()) throw FormatError(kCutOff);
  part_of(file, pixels, row_bytes * static_cast<uint64_t>(rows));
  if (bits > 8) return Shades::AsDecoded;
  const uint64_t used = is_old ? 0 : number(kColoursAt, 4), entry_bytes = is_old ? 3 : 4;
  const uint64_t palette = kHeaderAt + header_bytes, entries = used != 0 ? used : uint64_t{1} << bits;
  return shades_of_palette(part_of(file, palette, std::min(entries * entry_bytes, pixels - palette)),
                           entry_bytes, bits);
}

}  // namespace

Shades shades_of(std::string_view file) {
  if (file.starts_with("\x89PNG")) return shades_of_png(file);
  if (file.starts_with("BM")) return shades_of_bmp(file);
  return file.starts_with("P1") || file.starts_with("P4") ? Shades::BlackAndWhite : Shades::AsDecoded;
}

}  // namespace kpnc
