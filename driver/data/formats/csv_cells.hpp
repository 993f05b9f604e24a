// The rows and cells of a CSV file, and the ways in which a cell spells a number.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kpnc::csv {

// The bytes of a line or cell that a message shows.
constexpr size_t kMostQuoted = 60;

struct Row {
  size_t line;
  std::string_view text;
  std::vector<std::string_view> cells;  // Without their quotes and padding.

  bool is_blank() const { return text.find_first_not_of(' ') == std::string_view::npos; }
  // Without the empty cells at the end.
  size_t filled() const;
};

struct Sheet {
  char separator;
  std::vector<Row> rows;  // Without comments.
};

// The sheet points into the text.
Sheet split(std::string_view text);

// What stands before a fraction. The other of the two, a space or an apostrophe may stand between thousands.
enum class Decimal : char { Point = '.', Comma = ',' };

// The cell as `parse` takes it, or nothing if it is no number with that mark.
std::optional<std::string> plain_number(std::string_view cell, Decimal mark);
// With either mark.
bool is_number(std::string_view cell);
// Empty, or a word such as NA.
bool is_missing(std::string_view cell);

template <typename Number>
std::optional<Number> parse(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace kpnc::csv
