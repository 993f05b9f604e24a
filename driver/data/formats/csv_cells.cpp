#include "driver/data/formats/csv_cells.hpp"

#include <algorithm>

namespace kpnc::csv {
namespace {

constexpr std::string_view kDigits = "0123456789";

bool take_prefix(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (!text.starts_with(prefix)) continue;
    text.remove_prefix(prefix.size());
    return true;
  }
  return false;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of(kDigits));
  text.remove_prefix(digits.size());
  return digits;
}

std::string_view trimmed(std::string_view text, std::string_view padding) {
  text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

// Where the first of the marks stands outside quotes. A quote inside a cell, as in 5", opens nothing.
size_t find_unquoted(std::string_view text, std::string_view marks) {
  constexpr std::string_view kBeforeCell = ",;|\t ";
  for (size_t at = 0; at < text.size(); ++at) {
    if (marks.find(text[at]) != std::string_view::npos) return at;
    if (text[at] != '"' || (at > 0 && kBeforeCell.find(text[at - 1]) == std::string_view::npos)) continue;
    size_t end = text.find('"', at + 1);
    while (end != std::string_view::npos && text.substr(end, 2) == "\"\"") end = text.find('"', end + 2);
    if (end != std::string_view::npos) at = end;
  }
  return text.size();
}

std::vector<std::string_view> cells_of(std::string_view text, char separator) {
  std::vector<std::string_view> cells;
  while (true) {
    if (separator == ' ') text = trimmed(text, " ");
    const size_t end = find_unquoted(text, {&separator, 1});
    cells.push_back(trimmed(text.substr(0, end), " \t\""));
    if (end == text.size()) return cells;
    text.remove_prefix(end + 1);
  }
}

std::vector<Row> rows_of(std::string_view text) {
  std::vector<Row> rows;
  for (size_t line = 1; !text.empty(); ++line) {
    const bool is_comment = text.starts_with("# ") || text.starts_with("% ");
    const std::string_view row =
        text.substr(0, is_comment ? text.find_first_of("\r\n") : find_unquoted(text, "\r\n"));
    if (!is_comment) rows.push_back({line, row});
    line += static_cast<size_t>(std::ranges::count(row, '\n'));
    text.remove_prefix(row.size());
    // Python on Windows writes the first, unless it is told not to.
    take_prefix(text, {"\r\r\n", "\r\n", "\r", "\n"});
  }
  return rows;
}

// The last line with digits decides, since a heading may hold anything.
char separator_of(const std::vector<Row>& rows) {
  const auto last = std::find_if(rows.rbegin(), rows.rend(), [](const Row& row) {
    return row.text.find_first_of(kDigits) != std::string_view::npos;
  });
  if (last == rows.rend()) return ',';
  const auto splits = [&](char separator) { return cells_of(last->text, separator).size() > 1; };
  const auto gives_numbers = [&](char separator) {
    return std::ranges::all_of(cells_of(last->text, separator),
                               [](std::string_view cell) { return is_missing(cell) || is_number(cell); });
  };
  if (splits(';')) return ';';
  // A tab may also pad a comma.
  if (splits('\t') && (!splits(',') || gives_numbers('\t') || !gives_numbers(','))) return '\t';
  if (splits('|')) return '|';
  return !gives_numbers(',') && gives_numbers(' ') ? ' ' : ',';
}

}  // namespace

size_t Row::filled() const {
  size_t count = cells.size();
  while (count > 0 && cells[count - 1].empty()) --count;
  return count;
}

Sheet split(std::string_view text) {
  take_prefix(text, {"\xEF\xBB\xBF"});
  Sheet sheet{.rows = rows_of(text)};
  sheet.separator = separator_of(sheet.rows);
  for (Row& row : sheet.rows) row.cells = cells_of(row.text, sheet.separator);
  return sheet;
}

std::optional<std::string> plain_number(std::string_view cell, Decimal mark) {
  if (cell == "TRUE" || cell == "True" || cell == "true") return "1";
  if (cell == "FALSE" || cell == "False" || cell == "false") return "0";
  std::string plain = take_prefix(cell, {"-", "\u2212"}) ? "-" : "";
  if (plain.empty() && take_prefix(cell, {"+"}) && cell.starts_with('-')) return std::nullopt;
  const std::string_view first = take_digits(cell), other_mark = mark == Decimal::Point ? "," : ".";
  plain += first;
  const bool may_group = !first.empty() && first.size() <= 3 && first[0] != '0';
  while (may_group && take_prefix(cell, {other_mark, " ", "'", "\u2019", "\u00A0", "\u2009", "\u202F"})) {
    const std::string_view group = take_digits(cell);
    if (group.size() != 3) return std::nullopt;
    plain += group;
  }
  if (cell.starts_with(other_mark) || cell == ",") return std::nullopt;
  if (take_prefix(cell, {mark == Decimal::Point ? "." : ","})) plain += '.';
  plain += cell;
  return parse<double>(plain) ? std::optional(std::move(plain)) : std::nullopt;
}

bool is_number(std::string_view cell) {
  return plain_number(cell, Decimal::Point) || plain_number(cell, Decimal::Comma);
}

bool is_missing(std::string_view cell) {
  constexpr std::string_view kWords[] = {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "None"};
  return std::ranges::find(kWords, cell) != std::end(kWords);
}

}  // namespace kpnc::csv
