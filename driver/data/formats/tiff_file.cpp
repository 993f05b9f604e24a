#include "driver/data/formats/tiff_file.hpp"

#include <fmt/core.h>
#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <memory>

#include "driver/data/formats/formats.hpp"

namespace kpnc {
namespace {

constexpr const char* kSaveAsUsual = "Save it as a grey or RGB image of 8 or 16 bits.";

// Hands the file to libtiff, which passes over tags that are cut off, and only warns of some damaged pixels.
struct TiffSource {
  std::string_view file;
  uint64_t place = 0;
  bool ran_out = false;
  std::string complaint;  // The first one.
};

TiffSource& source_of(void* handle) { return *static_cast<TiffSource*>(handle); }

tmsize_t read_bytes(thandle_t handle, void* to, tmsize_t wanted) {
  TiffSource& source = source_of(handle);
  const size_t count = source.file.copy(static_cast<char*>(to), static_cast<size_t>(wanted),
                                        std::min<uint64_t>(source.place, source.file.size()));
  source.place += count;
  source.ran_out = source.ran_out || count < static_cast<size_t>(wanted);
  return static_cast<tmsize_t>(count);
}

toff_t seek(thandle_t handle, toff_t offset, int origin) {
  TiffSource& source = source_of(handle);
  return source.place = offset + (origin == SEEK_SET   ? 0
                                  : origin == SEEK_CUR ? source.place
                                                       : source.file.size());
}

int note_complaint(TIFF* /*tiff*/, void* handle, const char* /*module*/, const char* format, va_list values) {
  std::array<char, 200> text{};
  std::vsnprintf(text.data(), text.size(), format, values);
  if (source_of(handle).complaint.empty()) source_of(handle).complaint = text.data();
  return 1;
}

using Tiff = std::unique_ptr<TIFF, decltype(&TIFFClose)>;

Tiff open_tiff(TiffSource& source) {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                 TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), note_complaint, &source);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), note_complaint, &source);
  return {
      TIFFClientOpenExt(
          "TIFF", "rm", &source, read_bytes, [](thandle_t, void*, tmsize_t) { return tmsize_t{-1}; }, seek,
          [](thandle_t) { return 0; }, [](thandle_t handle) { return toff_t{source_of(handle).file.size()}; },
          nullptr, nullptr, options.get()),
      TIFFClose};
}

// Samples of fewer than 16 bits are packed from the highest bit down.
uint16_t packed_sample(const std::byte* row, size_t number, size_t bits) {
  unsigned sample = 0;
  for (size_t at = number * bits; at < (number + 1) * bits; ++at)
    sample = sample << 1 | (std::to_integer<unsigned>(row[at / 8]) >> (7 - at % 8) & 1U);
  return static_cast<uint16_t>(sample);
}

class TiffReader {
 public:
  TiffReader(std::string_view file, size_t most_bytes) : source_{file}, most_bytes_(most_bytes) {
    if (!tiff_ || source_.ran_out) fail_as_damaged();
    // Tags that it does not know are usual.
    source_.complaint.clear();
  }

  TiffImage read() && {
    bits_ = field<uint16_t>(TIFFTAG_BITSPERSAMPLE);
    samples_ = field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
    rows_ = field<uint32_t>(TIFFTAG_IMAGELENGTH);
    columns_ = field<uint32_t>(TIFFTAG_IMAGEWIDTH);
    type_ = sample_type();
    const uint16_t meaning = choose_colours();
    const Shape plane_shape = {static_cast<int64_t>(rows_), static_cast<int64_t>(columns_)};
    check_bytes(bytes_of(type_, plane_shape) * static_cast<double>(samples_));
    read_planes();
    TiffImage image{.pixels = {.type = type_, .shape = plane_shape},
                    .has_more_pages = TIFFLastDirectory(tiff_.get()) == 0};
    drop_transparency();
    if (meaning == PHOTOMETRIC_MINISWHITE) invert(planes_[0]);
    if (meaning == PHOTOMETRIC_PALETTE) {
      image.shades = look_up_colours();
      image.pixels.type = Kind::U8;
    } else if (bits_ == 1) {
      for (Bytes& plane : planes_) {
        for (std::byte& pixel : plane) pixel = pixel == std::byte{0} ? std::byte{0} : std::byte{UINT8_MAX};
      }
      if (planes_.size() == 1) image.shades = Shades::BlackAndWhite;
    }
    for (const Bytes& plane : planes_) {
      const Bytes turned = to_column_major(plane, plane_shape);
      image.pixels.elements.insert(image.pixels.elements.end(), turned.begin(), turned.end());
    }
    image.pixels.shape = matlab_shape({plane_shape[0], plane_shape[1], std::ssize(planes_)});
    return image;
  }

 private:
  [[noreturn]] void fail_as_damaged() const {
    throw FormatError(source_.ran_out || source_.complaint.empty()
                          ? kCutOff
                          : fmt::format("{} ({})", kCutOff, source_.complaint));
  }

  template <typename Number>
  Number field(uint32_t tag) const {
    Number value = 0;
    if (TIFFGetFieldDefaulted(tiff_.get(), tag, &value) == 0) fail_as_damaged();
    return value;
  }

  void check_bytes(double bytes) const {
    if (bytes == 0) fail_as_damaged();
    if (bytes > static_cast<double>(most_bytes_))
      throw FormatError(fmt::format("its image is larger than the limit of {} GiB", most_bytes_ >> 30));
  }

  Type sample_type() const {
    const auto format = field<uint16_t>(TIFFTAG_SAMPLEFORMAT);
    const bool is_unsigned = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
    const bool fills_bytes = bits_ == 8 || bits_ == 16 || bits_ == 32 || bits_ == 64;
    if (fills_bytes && (is_unsigned || format == SAMPLEFORMAT_INT))
      return Type::integer(static_cast<int>(bits_), !is_unsigned);
    if (is_unsigned && bits_ > 0 && bits_ < 16) return bits_ < 8 ? Kind::U8 : Kind::U16;
    if (format == SAMPLEFORMAT_IEEEFP && (bits_ == 32 || bits_ == 64))
      return bits_ == 32 ? Kind::F32 : Kind::F64;
    throw FormatError(fmt::format("its samples are {}-bit {}, for which there is no class", bits_,
                                  format == SAMPLEFORMAT_IEEEFP ? "floating point"
                                  : format > SAMPLEFORMAT_VOID  ? "complex numbers"
                                                                : "integers"),
                      "Save it with samples of 8 or 16 bits, or in single precision.");
  }

  // Returns the photometric interpretation of the samples as they will be decoded.
  uint16_t choose_colours() const {
    const auto compression = field<uint16_t>(TIFFTAG_COMPRESSION);
    if (TIFFIsCODECConfigured(compression) == 0) {
      throw FormatError(fmt::format("libtiff does not know its compression, number {}", compression),
                        "Save it with LZW or Deflate, or without compression.");
    }
    uint16_t meaning = PHOTOMETRIC_MINISBLACK;
    TIFFGetField(tiff_.get(), TIFFTAG_PHOTOMETRIC, &meaning);
    if (meaning == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG && !has_planes_apart()) {
      TIFFSetField(tiff_.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
      return PHOTOMETRIC_RGB;
    }
    if (meaning > PHOTOMETRIC_PALETTE && meaning != PHOTOMETRIC_SEPARATED) {
      throw FormatError(
          fmt::format("it is not grey, RGB, CMYK or a palette: its photometric interpretation is {}",
                      meaning),
          kSaveAsUsual);
    }
    const bool needs_levels = meaning == PHOTOMETRIC_MINISWHITE || meaning == PHOTOMETRIC_PALETTE;
    if (needs_levels && (type_.is_float() || type_.is_signed() || bits_ > 16)) {
      throw FormatError(
          fmt::format("it has {}, and samples of the class {}",
                      meaning == PHOTOMETRIC_PALETTE ? "a palette" : "0 for white", type_.name()),
          kSaveAsUsual);
    }
    return meaning;
  }

  bool has_planes_apart() const { return field<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE; }

  // A strip is a tile as wide as the image. Tiles at the edges overhang, but the last strip is short.
  void read_planes() {
    TIFF* const tiff = tiff_.get();
    const bool is_tiled = TIFFIsTiled(tiff) != 0;
    const size_t height = field<uint32_t>(is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP);
    const size_t width = is_tiled ? field<uint32_t>(TIFFTAG_TILEWIDTH) : columns_;
    const size_t together = has_planes_apart() ? 1 : samples_, row_bytes = (width * together * bits_ + 7) / 8;
    const size_t held_rows = is_tiled ? height : std::min(height, rows_);
    check_bytes(static_cast<double>(row_bytes) * static_cast<double>(held_rows));
    // It is left untouched, and the planes grow as they are decoded, since the sizes may be damaged.
    const auto tile = std::make_unique_for_overwrite<std::byte[]>(row_bytes * held_rows);
    planes_.resize(samples_);
    for (size_t first = 0; first < samples_; first += together) {
      for (size_t top = 0; top < rows_; top += height) {
        const size_t rows = std::min(height, rows_ - top);
        for (size_t left = 0; left < columns_; left += width) {
          decode(tile.get(), row_bytes * (is_tiled ? height : rows), top, left, first);
          for (size_t sample = 0; sample < together; ++sample) {
            Bytes& plane = planes_[first + sample];
            plane.resize((top + rows) * columns_ * sample_bytes());
            for (size_t row = 0; row < rows; ++row) {
              unpack(&tile[row * row_bytes], sample, together, std::min(width, columns_ - left),
                     &plane[((top + row) * columns_ + left) * sample_bytes()]);
            }
          }
        }
      }
    }
  }

  void decode(std::byte* to, size_t bytes, size_t top, size_t left, size_t plane) const {
    TIFF* const tiff = tiff_.get();
    const auto y = static_cast<uint32_t>(top), x = static_cast<uint32_t>(left);
    const auto sample = static_cast<uint16_t>(plane);
    const auto wanted = static_cast<tmsize_t>(bytes);
    const tmsize_t got = TIFFIsTiled(tiff) != 0
                             ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, x, y, 0, sample), to, wanted)
                             : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, sample), to, wanted);
    if (got != wanted || source_.ran_out || !source_.complaint.empty()) fail_as_damaged();
  }

  size_t sample_bytes() const { return static_cast<size_t>(type_.bytes()); }

  // So many samples of a row, from `first` on and `step` apart.
  void unpack(const std::byte* row, size_t first, size_t step, size_t count, std::byte* to) const {
    const size_t bytes = sample_bytes();
    for (size_t at = 0; at < count; ++at) {
      if (bits_ == 8 * bytes) {
        std::memcpy(to + at * bytes, row + (first + at * step) * bytes, bytes);
      } else {
        store_value(type_, {packed_sample(row, first + at * step, bits_)}, to + at * bytes, bytes);
      }
    }
  }

  // The extra samples come last. Those that are not marked as transparency are further bands.
  void drop_transparency() {
    uint16_t count = 0;
    const uint16_t* kinds = nullptr;
    TIFFGetField(tiff_.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
    if (count >= samples_) fail_as_damaged();
    for (size_t at = count; at-- > 0;) {
      if (kinds[at] != EXTRASAMPLE_UNSPECIFIED)
        planes_.erase(planes_.begin() + static_cast<ptrdiff_t>(samples_ - count + at));
    }
  }

  void invert(Bytes& plane) const {
    const uint64_t white = (uint64_t{1} << bits_) - 1;
    for (size_t at = 0; at < rows_ * columns_; ++at)
      store_value(type_, {white - element_at(type_, plane, at).bits}, &plane[at * sample_bytes()],
                  sample_bytes());
  }

  // Replaces the indices. The palette has 16 bits, of which writers fill the low eight in different ways.
  Shades look_up_colours() {
    std::array<const uint16_t*, 3> palette{};
    if (TIFFGetField(tiff_.get(), TIFFTAG_COLORMAP, palette.data(), &palette[1], &palette[2]) == 0)
      fail_as_damaged();
    const Bytes indices = std::move(planes_[0]);
    planes_.assign(palette.size(), Bytes(rows_ * columns_));
    bool is_grey = true;
    for (size_t colour = 0; colour < palette.size(); ++colour) {
      for (size_t index = 0; index < size_t{1} << bits_; ++index)
        is_grey = is_grey && size_t{palette[colour][index]} >> 8 == (bits_ == 1 ? index * UINT8_MAX : index);
      for (size_t at = 0; at < rows_ * columns_; ++at)
        planes_[colour][at] =
            static_cast<std::byte>(palette[colour][element_at(type_, indices, at).bits] >> 8);
    }
    return !is_grey ? Shades::Palette : bits_ == 1 ? Shades::BlackAndWhite : Shades::Grey;
  }

  TiffSource source_;
  const size_t most_bytes_;
  const Tiff tiff_ = open_tiff(source_);
  size_t rows_ = 0, columns_ = 0, samples_ = 0, bits_ = 0;
  Type type_;
  std::vector<Bytes> planes_;  // Row by row.
};

}  // namespace

// The byte order, then 42, or 43 for BigTIFF.
bool is_tiff(std::string_view file) {
  using namespace std::string_view_literals;
  const std::string_view start = file.substr(0, 4);
  return start == "II*\0"sv || start == "MM\0*"sv || start == "II+\0"sv || start == "MM\0+"sv;
}

TiffImage decode_tiff(std::string_view file, size_t most_bytes) {
  return TiffReader(file, most_bytes).read();
}

}  // namespace kpnc
