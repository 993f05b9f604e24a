#include <fmt/core.h>

#include <algorithm>

#include "driver/data/formats/csv_layout.hpp"
#include "driver/data/formats/formats.hpp"
#include "driver/errors.hpp"
#include "driver/system/files.hpp"

namespace kpnc {
namespace {

using csv::Decimal;

struct CsvCell {
  size_t line;
  size_t column;
  std::string_view text;

  std::string place() const { return fmt::format("line {}, column {}", line, column); }
  std::string quoted() const {
    return fmt::format("{} holds '{}'", place(), text.substr(0, csv::kMostQuoted));
  }
};

template <typename Visit>
void for_each_cell(const csv::Layout& layout, const Visit& visit) {
  for (const csv::Row* row : layout.rows) {
    for (size_t at = layout.first_column; at < layout.end_column; ++at)
      visit(CsvCell{row->line, at + 1, row->cells[at]});
  }
}

// One mark holds for the whole file, so 0,5 anywhere tells what 1,234 is.
Decimal decimal_mark_of(const csv::Layout& layout, char separator) {
  std::optional<CsvCell> with_point, with_comma, with_either;
  for_each_cell(layout, [&](const CsvCell& cell) {
    if (cell.text.find_first_of(".,") == std::string_view::npos) return;
    if (with_point && cell.text.find(',') == std::string_view::npos) return;
    const bool takes_point = csv::plain_number(cell.text, Decimal::Point).has_value();
    const bool takes_comma = csv::plain_number(cell.text, Decimal::Comma).has_value();
    if (takes_point && !takes_comma && !with_point) with_point = cell;
    if (takes_comma && !takes_point && !with_comma) with_comma = cell;
    if (takes_point && takes_comma && !with_either && cell.text.find(',') != std::string_view::npos)
      with_either = cell;
  });
  constexpr const char* kWayOut = "Save it with decimal points, and nothing between thousands.";
  if (with_point && with_comma) {
    throw FormatError(
        fmt::format("{}, with a decimal comma, but {}", with_comma->quoted(), with_point->quoted()), kWayOut);
  }
  if (with_point || (!with_comma && !with_either)) return Decimal::Point;
  const CsvCell& cell = with_comma ? *with_comma : *with_either;
  // As in "1,2;", which may be a row of MATLAB's.
  if (separator != ',' && layout.end_column == 1)
    throw FormatError(fmt::format("{}, which may be one number or two", cell.quoted()), kWayOut);
  // Spreadsheets put semicolons between cells where the comma is decimal.
  if (with_comma || separator == ';') return Decimal::Comma;
  throw FormatError(fmt::format("{}, whose comma may be decimal or stand between thousands", cell.quoted()),
                    kWayOut);
}

// Integers are read as such, since a double cannot hold them all.
std::optional<Value> value_of(std::string_view text, const Type& type) {
  if (!type.is_float()) {
    if (const auto whole = csv::parse<uint64_t>(text)) return exactly_as(type, Kind::U64, {*whole});
    if (const auto whole = csv::parse<int64_t>(text))
      return exactly_as(type, Kind::I64, Value::of_int(*whole));
  }
  const double number = csv::parse<double>(text).value();
  return exactly_as(type, Kind::F64,
                    Value::of_float(type == Kind::F32 ? static_cast<float>(number) : number));
}

Value value_of(const CsvCell& cell, Decimal mark, const Type& type) {
  const bool is_missing = csv::is_missing(cell.text);
  if (is_missing && !type.is_float()) {
    throw FormatError(fmt::format("{} has no number, and {} has no NaN", cell.place(), type.name()),
                      "Fill it in, or declare the argument double or single.");
  }
  const std::optional<std::string> plain = is_missing ? "nan" : csv::plain_number(cell.text, mark);
  if (const std::optional<Value> value = plain ? value_of(*plain, type) : std::nullopt) return *value;
  throw FormatError(
      fmt::format("{}, which is not a {} number", cell.quoted(), type.name()),
      plain ? "Declare the argument with a class that holds it."
            : "Below the headings, leave only numbers, without units, labels or dates. A line that starts "
              "with '# ' is skipped.");
}

void note_what_is_left_out(const csv::Layout& layout, const std::string& path) {
  if (layout.has_index)
    print_note(
        {{}, fmt::format("column 1 of {} only numbers the rows, and is left out", path), "data-as-read"});
  if (layout.has_empty_end) {
    print_note({{},
                fmt::format("the rows of empty cells after line {} of {} are left out",
                            layout.rows.back()->line, path),
                "data-as-read"});
  }
  if (const csv::Row* row = layout.doubtful_heading)
    print_note({{},
                fmt::format("line {} of {}, '{}', is taken for a heading", row->line, path, row->cells[0]),
                "data-as-read"});
}

}  // namespace

DataArray read_csv(const std::string& path, std::optional<Type> declared) {
  const std::string file = read_file(path);
  if (file.find('\0') != std::string::npos)
    throw FormatError("it is not plain text; it may be UTF-16", "Save it as CSV in UTF-8.");
  const csv::Sheet sheet = csv::split(file);
  const csv::Layout layout = csv::layout_of(sheet);
  const Decimal mark = decimal_mark_of(layout, sheet.separator);
  DataArray table{
      .type = declared.value_or(Kind::F64),
      .shape = {std::ssize(layout.rows), static_cast<int64_t>(layout.end_column - layout.first_column)}};
  std::string first_missing;
  size_t missing = 0;
  for_each_cell(layout, [&](const CsvCell& cell) {
    append_element(table.type, table.elements, value_of(cell, mark, table.type));
    if (csv::is_missing(cell.text) && missing++ == 0) first_missing = cell.place();
  });
  table.elements = to_column_major(table.elements, table.shape);
  note_what_is_left_out(layout, path);
  if (missing > 0) {
    print_note({{},
                fmt::format("{} has {} missing number{}, read as NaN; the first is at {}", path, missing,
                            missing == 1 ? "" : "s", first_missing),
                "data-as-read"});
  }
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
