// Netpbm's formats: P and a digit, the width, the height, the value of white unless pixels are bits, and the
// samples. stb would not scale them, and reads only two of the six kinds.
#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "driver/data/formats/formats.hpp"

namespace kpnc {
namespace {

// As MATLAB's imread does: samples that fill a number of bits repeat them, and any others are rounded.
uint64_t scaled(uint64_t level, uint64_t white, int bits) {
  if (!std::has_single_bit(white + 1)) {
    const double factor = ((1 << bits) - 1) / static_cast<double>(white);
    return static_cast<uint64_t>(std::lround(factor * static_cast<double>(level)));
  }
  const int step = std::popcount(white);
  uint64_t repeated = 0;
  int filled = 0;
  for (; filled < bits; filled += step) repeated = repeated << step | level;
  return repeated >> (filled - bits);
}

class PnmReader {
 public:
  explicit PnmReader(std::string_view file)
      : rest_(file.substr(2)),
        is_text_(file[1] <= '3'),
        has_bits_(file[1] == '1' || file[1] == '4'),
        colours_(file[1] == '3' || file[1] == '6' ? 3 : 1) {}

  DataArray read() && {
    const int64_t columns = number(), rows = number();
    const uint64_t white = has_bits_ ? 1 : number();
    if (white == 0 || white > UINT16_MAX)
      throw FormatError(fmt::format("its largest value is {}, and must be from 1 to 65535", white));
    DataArray image{.type = white > UINT8_MAX ? Kind::U16 : Kind::U8, .shape = {rows, columns, colours_}};
    if (!is_text_) take(1);
    for (size_t at = 0, count = count_of(image.shape); at < count; ++at) {
      const uint64_t level = has_bits_ ? 1 - bit(at % static_cast<size_t>(columns)) : sample(image.type);
      if (level > white)
        throw FormatError(fmt::format("it holds {}, and says that its largest value is {}", level, white));
      append_element(image.type, image.elements, {scaled(level, white, image.type.bits())});
    }
    image.elements = to_column_major(image.elements, image.shape);
    image.shape = matlab_shape(image.shape);
    return image;
  }

 private:
  std::string_view take(size_t count) {
    if (count > rest_.size()) throw FormatError(kCutOff);
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  void skip_space_and_comments() {
    for (take(rest_.find_first_not_of(kSpace)); rest_[0] == '#'; take(rest_.find_first_not_of(kSpace)))
      take(rest_.find_first_of("\r\n"));
  }

  // The format wants white space after the last one too, and without that it may lack digits.
  uint32_t number() {
    skip_space_and_comments();
    uint32_t value = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    if (error != std::errc()) throw FormatError(kCutOff);
    if (end == rest_.end())
      throw FormatError("it ends in a digit, so it may be cut off", "If it is whole, end its last line.");
    take(static_cast<size_t>(end - rest_.begin()));
    return value;
  }

  uint64_t sample(const Type& type) {
    return is_text_ ? number() : number_in(take(static_cast<size_t>(type.bytes())), std::endian::big);
  }

  // 1 is black. In binary, each row starts with a new byte.
  uint64_t bit(size_t column) {
    if (is_text_) {
      skip_space_and_comments();
      const char digit = take(1)[0];
      if (digit != '0' && digit != '1') throw FormatError(kCutOff);
      return digit == '1' ? 1 : 0;
    }
    if (column % 8 == 0) eight_bits_ = static_cast<uint8_t>(take(1)[0]);
    return eight_bits_ >> (7 - column % 8) & 1U;
  }

  static constexpr std::string_view kSpace = " \t\r\n\v\f";

  std::string_view rest_;
  const bool is_text_;
  const bool has_bits_;
  const int colours_;
  uint8_t eight_bits_ = 0;
};

}  // namespace

bool is_pnm(std::string_view file) {
  return file.size() > 1 && file[0] == 'P' && file[1] >= '1' && file[1] <= '6';
}

DataArray decode_pnm(std::string_view file) { return PnmReader(file).read(); }

}  // namespace kpnc
