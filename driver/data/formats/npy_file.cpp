// NumPy's format: a magic string, a Python dictionary that gives the type, order and shape, then the
// elements.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "driver/data/formats/formats.hpp"
#include "driver/system/files.hpp"

namespace kpnc {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr const char* kDamaged = "it is cut off, or not a NumPy file";

// "f8", "c16", "b1"
std::string type_code(const Type& type, bool is_complex) {
  const char letter = is_complex           ? 'c'
                      : type.is_float()    ? 'f'
                      : type == Kind::Bool ? 'b'
                      : type.is_signed()   ? 'i'
                                           : 'u';
  return fmt::format("{}{}", letter, type.bytes() * (is_complex ? 2 : 1));
}

// What stands between `open` and `close`, after the key.
std::string_view field(std::string_view header, std::string_view key, char open, std::string_view close) {
  const size_t found = header.find(key);
  const size_t start = found == std::string_view::npos ? found : header.find(open, header.find(':', found));
  const size_t end = start == std::string_view::npos ? start : header.find_first_of(close, start + 1);
  if (end == std::string_view::npos) throw FormatError(kDamaged);
  return header.substr(start + 1, end - start - 1);
}

Shape read_shape(std::string_view text) {
  Shape shape;
  for (size_t at = 0; (at = text.find_first_not_of(" ,L", at)) != std::string_view::npos;) {
    const auto [end, error] = std::from_chars(text.begin() + at, text.end(), shape.emplace_back());
    if (error != std::errc()) throw FormatError(kDamaged);
    at = static_cast<size_t>(end - text.begin());
  }
  return shape;
}

// Sets the type, and makes room for imaginary parts.
void read_type(std::string_view description, DataArray& array) {
  for (int kind = 0; kind <= static_cast<int>(Kind::F64) && !description.empty(); ++kind) {
    array.type = static_cast<Kind>(kind);
    if (description.substr(1) == type_code(array.type, false)) return;
    if (array.type.is_float() && description.substr(1) == type_code(array.type, true)) {
      array.imaginary.emplace();
      return;
    }
  }
  throw FormatError(fmt::format("its type is '{}'", description),
                    "Save it as bool, an integer type, float32, float64 or complex.");
}

}  // namespace

DataArray read_npy(const std::string& path, std::optional<Type> /*declared*/) {
  const std::string file = read_file(path);
  const size_t header_end = file.find('\n', kMagic.size() + 6);
  if (!file.starts_with(kMagic) || header_end == std::string::npos) throw FormatError(kDamaged);
  const std::string_view header = std::string_view(file).substr(0, header_end);
  const std::string_view description = field(header, "'descr'", '\'', "'");
  const Shape shape = read_shape(field(header, "'shape'", '(', ")"));
  const bool is_column_major =
      field(header, "'fortran_order'", ':', ",}").find("True") != std::string_view::npos;
  // A vector is a row, as it is when SciPy saves one for MATLAB.
  DataArray array{.shape = shape.size() == 1 ? Shape{1, shape[0]} : matlab_shape(shape)};
  read_type(description, array);

  const auto width = static_cast<size_t>(array.type.bytes());
  const size_t parts = array.imaginary ? 2 : 1;
  Bytes stored = as_bytes(std::string_view(file).substr(header_end + 1));
  if (stored.size() != count_of(shape) * width * parts) throw FormatError(kDamaged);
  if (!is_column_major) stored = to_column_major(stored, shape);
  for (size_t at = 0; at < stored.size() / width; ++at) {
    const std::span<std::byte> number(&stored[at * width], width);
    if (description[0] == '>') std::reverse(number.begin(), number.end());
    if (array.type == Kind::Bool) number[0] = std::byte{number[0] != std::byte{0}};
    Bytes& part = at % parts == 0 ? array.elements : *array.imaginary;
    part.insert(part.end(), number.begin(), number.end());
  }
  return array;
}

void write_npy(const std::string& path, const DataArray& array) {
  if (array.imaginary && !array.type.is_float()) throw FormatError("NumPy has no complex integers");
  std::string shape;
  for (const int64_t extent : array.shape) shape += fmt::format("{}, ", extent);
  std::string header = fmt::format("{{'descr': '<{}', 'fortran_order': True, 'shape': ({}), }}",
                                   type_code(array.type, array.imaginary.has_value()), shape);
  // The elements start at a multiple of 64 bytes.
  header.append(63 - (kMagic.size() + 4 + header.size()) % 64, ' ') += '\n';
  std::string file(kMagic);
  file += {'\1', '\0', static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256)};
  file += header;
  const auto width = static_cast<size_t>(array.type.bytes());
  for (size_t at = 0; at < array.elements.size(); at += width) {
    file += as_text(array.elements).substr(at, width);
    if (array.imaginary) file += as_text(*array.imaginary).substr(at, width);
  }
  write_file(path, file);
}

}  // namespace kpnc
