#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "driver/data/formats.hpp"
#include "driver/system/files.hpp"

namespace kpnc {
namespace {

using Cells = std::vector<std::string_view>;

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kPadding = " \t\"";
  text.remove_prefix(std::min(text.find_first_not_of(kPadding), text.size()));
  return text.substr(0, text.find_last_not_of(kPadding) + 1);
}

// Without the empty cells at the end.
Cells cells_of(std::string_view line, char separator) {
  Cells cells;
  bool is_quoted = false;
  for (size_t start = 0, at = 0; at <= line.size(); ++at) {
    if (at < line.size() && line[at] == '"') is_quoted = !is_quoted;
    if (at < line.size() && (is_quoted || line[at] != separator)) continue;
    cells.push_back(trimmed(line.substr(start, at - start)));
    start = at + 1;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

template <typename Number>
std::optional<Number> parse(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

// Integers are read as such, since a double cannot hold them all.
std::optional<Value> value_of(std::string_view text, const Type& type) {
  if (!type.is_float()) {
    if (const auto whole = parse<uint64_t>(text)) return exactly_as(type, Kind::U64, {*whole});
    if (const auto whole = parse<int64_t>(text)) return exactly_as(type, Kind::I64, Value::of_int(*whole));
  }
  const std::optional<double> number = parse<double>(text);
  if (!number) return std::nullopt;
  return exactly_as(type, Kind::F64,
                    Value::of_float(type == Kind::F32 ? static_cast<float>(*number) : *number));
}

bool is_heading(const Cells& cells) {
  return std::all_of(cells.begin(), cells.end(), [](std::string_view cell) {
    if (cell == "NA" || cell == "N/A") return false;  // A missing number.
    return cell.empty() || (!parse<double>(cell) && std::isalpha(static_cast<unsigned char>(cell[0])) != 0);
  });
}

Cells lines_of(std::string_view text) {
  Cells lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + (text.substr(end, 2) == "\r\n" ? 2 : 1), text.size()));
  }
  return lines;
}

// The last line with digits decides, since a heading may hold anything.
char separator_of(std::string_view text) {
  text = text.substr(0, text.find_last_of("0123456789"));
  const std::string_view line = text.substr(text.find_last_of("\r\n") + 1);
  for (const char separator : {';', '\t'}) {
    if (line.find(separator) != std::string_view::npos) return separator;
  }
  return ',';
}

}  // namespace

DataArray read_csv(const std::string& path, std::optional<Type> declared) {
  const std::string file = read_file(path);
  if (file.find('\0') != std::string::npos)
    throw FormatError("it is not plain text; it may be UTF-16", "Save it as CSV in UTF-8.");
  const std::string_view text = std::string_view(file).substr(file.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  const char separator = separator_of(text);
  DataArray table{.type = declared.value_or(Kind::F64), .shape = {0, 0}};
  int line_number = 0;
  for (const std::string_view line : lines_of(text)) {
    ++line_number;
    const Cells cells = cells_of(line, separator);
    if (cells.empty() || line.starts_with("# ") || (table.shape[0] == 0 && is_heading(cells))) continue;
    for (size_t at = 0; at < cells.size(); ++at) {
      const std::optional<Value> value = value_of(cells[at], table.type);
      if (!value) {
        throw FormatError(
            fmt::format("line {}, column {} holds '{}', which is not a {} number", line_number, at + 1,
                        cells[at], table.type.name()),
            "Fill every cell with a number, with a decimal point and nothing between thousands.");
      }
      append_element(table.type, table.elements, *value);
    }
    if (table.shape[0]++ == 0) table.shape[1] = std::ssize(cells);
    if (table.shape[1] != std::ssize(cells)) {
      throw FormatError(fmt::format("line {} has {} numbers, and those before it have {}", line_number,
                                    cells.size(), table.shape[1]));
    }
  }
  if (table.shape[0] == 0) throw FormatError("it holds no row of numbers");
  table.elements = to_column_major(table.elements, table.shape);
  return table;
}

void write_csv(const std::string& path, const DataArray& array) {
  if (array.shape.size() > 2 || array.imaginary) {
    throw FormatError(fmt::format("{} is {} {}, and CSV holds a real matrix", array.name,
                                  shape_text(array.shape), class_text(array)),
                      "Write it to a .mat or .npy file.");
  }
  const Bytes by_rows = to_row_major(array.elements, array.shape);
  std::string text;
  for (size_t at = 0; at < count_of(array.shape); ++at) {
    text += to_string(array.type, element_at(array.type, by_rows, at));
    text += (at + 1) % static_cast<size_t>(array.shape[1]) == 0 ? '\n' : ',';
  }
  write_file(path, text);
}

}  // namespace kpnc
