#include <fmt/core.h>
#include <stb_image.h>
#include <stb_image_write.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <memory>
#include <utility>

#include "driver/data/formats/formats.hpp"
#include "driver/data/formats/image_shades.hpp"
#include "driver/data/formats/tiff_file.hpp"
#include "driver/errors.hpp"
#include "driver/system/files.hpp"
#include "model/support/limits.hpp"

namespace kpnc {
namespace {

// Hands the file to stb, which does not always notice that it read past the end.
struct ImageSource {
  std::string_view rest;
  bool ran_out = false;
};

constexpr stbi_io_callbacks kCallbacks = {
    [](void* user, char* to, int wanted) {
      auto& source = *static_cast<ImageSource*>(user);
      const size_t count = source.rest.copy(to, static_cast<size_t>(wanted));
      source.rest.remove_prefix(count);
      // stb fills its own small buffer ahead of need. A longer request is for pixels.
      constexpr int kReadAhead = 128;
      if (count < static_cast<size_t>(wanted) && (count == 0 || wanted != kReadAhead)) source.ran_out = true;
      return static_cast<int>(count);
    },
    [](void* user, int count) {
      std::string_view& rest = static_cast<ImageSource*>(user)->rest;
      rest.remove_prefix(std::min(rest.size(), static_cast<size_t>(count)));
    },
    [](void* user) { return static_cast<int>(static_cast<ImageSource*>(user)->rest.empty()); }};

struct Pixels {
  int rows, columns, colours;
  Bytes samples;  // Row by row.
};

// Bytes as imwrite makes them: logical and floating-point values run from 0 to 1.
Bytes as_samples(const DataArray& array) {
  if (array.type == Kind::U8 || array.type == Kind::U16) return array.elements;
  Bytes samples;
  for (size_t at = 0; at < count_of(array.shape); ++at) {
    const double level = as_double(array.type, element_at(array.type, array.elements, at));
    if (!(level >= 0 && level <= 1)) {
      throw FormatError(
          fmt::format("{} holds {}, and a {} image runs from 0 to 1", array.name, level, array.type.name()),
          "Make the result uint8, or write it to a .mat file.");
    }
    samples.push_back(static_cast<std::byte>(std::lround(level * UINT8_MAX)));
  }
  return samples;
}

Pixels pixels_of(const DataArray& array) {
  const Shape& shape = array.shape;
  const Type& type = array.type;
  const bool has_class =
      !array.imaginary && !array.is_text && (!type.is_integer() || type == Kind::U8 || type == Kind::U16);
  const bool has_shape = (shape.size() == 2 || (shape.size() == 3 && shape[2] == 3)) && count_of(shape) > 0 &&
                         count_of(shape) < INT_MAX / 2;
  if (!has_class || !has_shape) {
    throw FormatError(
        fmt::format("{} is {} {}, which is not an image", array.name, shape_text(shape), class_text(array)),
        "An image is MxN or MxNx3, and uint8, uint16, logical, or floating point from 0 to 1.");
  }
  return {static_cast<int>(shape[0]), static_cast<int>(shape[1]), shape.size() == 3 ? 3 : 1,
          to_row_major(as_samples(array), shape)};
}

void swap_byte_pairs(Bytes& samples) {
  for (size_t at = 0; at + 1 < samples.size(); at += 2) std::swap(samples[at], samples[at + 1]);
}

DataArray decode_with_stb(std::string_view file) {
  ImageSource header{file};
  const bool is_deep = stbi_is_16_bit_from_callbacks(&kCallbacks, &header) != 0;
  ImageSource source{file};
  int columns = 0;
  int rows = 0;
  int planes = 0;
  errno = 0;
  const std::unique_ptr<void, decltype(&stbi_image_free)> pixels(
      is_deep
          ? static_cast<void*>(stbi_load_16_from_callbacks(&kCallbacks, &source, &columns, &rows, &planes, 0))
          : stbi_load_from_callbacks(&kCallbacks, &source, &columns, &rows, &planes, 0),
      stbi_image_free);
  if (!pixels && errno == ENOMEM) throw std::bad_alloc();
  if (source.ran_out) throw FormatError("it is cut off, or not an image");
  if (!pixels) {
    throw FormatError(
        fmt::format("it is damaged, or not an image that stb reads ({})", stbi_failure_reason()),
        "Save it as PNG, PGM, TIFF or JPEG.");
  }
  DataArray image{.type = is_deep ? Kind::U16 : Kind::U8, .shape = {rows, columns, planes}};
  const auto width = static_cast<size_t>(image.type.bytes());
  image.elements = to_column_major(as_bytes(pixels.get(), count_of(image.shape) * width), image.shape);
  // Transparency is the last plane.
  image.shape = matlab_shape({rows, columns, planes < 3 ? 1 : 3});
  image.elements.resize(count_of(image.shape) * width);
  return image;
}

void keep_first_plane(DataArray& image) {
  image.shape.resize(2);
  image.elements.resize(count_of(image.shape));
}

std::pair<DataArray, Shades> decode(const std::string& path) {
  const std::string file = read_file(path);
  if (is_tiff(file)) {
    TiffImage image = decode_tiff(file, limits::kArrayBytes);
    if (image.has_more_pages)
      print_note({{}, path + " has several pages: the first is read, as by imread", "data-as-read"});
    return {std::move(image.pixels), image.shades};
  }
  const Shades shades = shades_of(file);
  return {is_pnm(file) ? decode_pnm(file) : decode_with_stb(file), shades};
}

}  // namespace

DataArray read_image(const std::string& path, std::optional<Type> declared) {
  auto [image, shades] = decode(path);
  if (shades == Shades::Grey || shades == Shades::BlackAndWhite) keep_first_plane(image);
  if (shades == Shades::BlackAndWhite && declared != Type(Kind::U8)) {
    image.type = Kind::Bool;
    for (std::byte& pixel : image.elements) pixel &= std::byte{1};
  }
  if (shades == Shades::Palette)
    print_note(
        {{},
         fmt::format("{} has a palette: it is read as its colours, not as the indices that imread gives",
                     path),
         "data-as-read"});
  return std::move(image);
}

void write_png(const std::string& path, const DataArray& array) {
  const Pixels pixels = pixels_of(array);
  if (array.type == Kind::U16) {
    throw FormatError(array.name + " is uint16, and PNG files are written with 8 bits",
                      "Write it to a .pgm or .ppm file.");
  }
  std::string file;
  const auto append = [](void* to, void* bytes, int count) {
    static_cast<std::string*>(to)->append(static_cast<char*>(bytes), static_cast<size_t>(count));
  };
  if (stbi_write_png_to_func(append, &file, pixels.columns, pixels.rows, pixels.colours,
                             pixels.samples.data(), 0) == 0) {
    throw std::bad_alloc();
  }
  write_file(path, file);
}

void write_pnm(const std::string& path, const DataArray& array) {
  Pixels pixels = pixels_of(array);
  if (array.type == Kind::U16) swap_byte_pairs(pixels.samples);
  write_file(path, fmt::format("P{}\n{} {}\n{}\n{}", pixels.colours == 1 ? 5 : 6, pixels.columns, pixels.rows,
                               array.type == Kind::U16 ? UINT16_MAX : UINT8_MAX, as_text(pixels.samples)));
}

}  // namespace kpnc
