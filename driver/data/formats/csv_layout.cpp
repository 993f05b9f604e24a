#include "driver/data/formats/csv_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "driver/data/formats/formats.hpp"

namespace kpnc::csv {
namespace {

using Rows = std::span<const Row>;

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

// Of UTF-8's first bytes, those that are left out here start signs and punctuation.
bool is_letter(char byte) {
  const auto code = static_cast<unsigned char>(byte);
  return std::isalpha(code) != 0 || (code > 0xC2 && code != 0xE2);
}

// "time" and "(s)", but neither "2nd" or "5 V", which may be spoilt numbers, nor a spreadsheet's "#DIV/0!".
bool is_word(std::string_view cell) {
  if (is_missing(cell) || (cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?'))))
    return false;
  if (cell >= "＋" && cell < "：") return false;  // It starts with a full-width sign or digit.
  const auto digit = std::ranges::find_if(cell, is_digit);
  if (digit == cell.end()) return cell != "-" && cell != "?";
  return std::any_of(cell.begin(), digit, is_letter);
}

bool has_number(const Row& row) { return std::ranges::any_of(row.cells, is_number); }

bool is_data(const Row& row) {
  return has_number(row) && std::ranges::all_of(row.cells, [](std::string_view cell) {
           return is_missing(cell) || is_number(cell);
         });
}

bool is_heading(const Row& row, bool has_columns) {
  if (has_number(row)) return false;
  if (std::ranges::any_of(row.cells, is_word)) return true;
  // "50Hz,60Hz" are no two slips.
  return has_columns && row.filled() > 0 && std::ranges::all_of(row.cells, [](std::string_view cell) {
           return cell.empty() || (is_digit(cell[0]) && std::ranges::any_of(cell, is_letter));
         });
}

bool counts_from(size_t first, const std::vector<std::string_view>& cells) {
  return std::ranges::all_of(cells, [&](std::string_view cell) { return parse<size_t>(cell) == first++; });
}

std::vector<std::string_view> first_cells(Rows rows) {
  std::vector<std::string_view> cells;
  for (const Row& row : rows) {
    if (!row.is_blank()) cells.push_back(row.cells[0]);
  }
  return cells;
}

// pandas numbers the columns of a frame that has no names for them: ",0,1".
bool numbers_the_columns(const Row& row, Rows below) {
  return row.cells.size() > 1 && row.cells[0].empty() &&
         counts_from(0, {row.cells.begin() + 1, row.cells.end()}) && !first_cells(below).empty() &&
         counts_from(0, first_cells(below));
}

// All up to the last heading above the numbers, so a line such as "Rate,8000" may come before that.
size_t count_heading_rows(Rows rows) {
  auto first = std::ranges::find_if(rows, is_data);
  if (first == rows.end()) first = std::ranges::find_if(rows, has_number);
  if (first == rows.end()) throw FormatError("it holds no row of numbers");
  auto count = static_cast<size_t>(first - rows.begin());
  if (numbers_the_columns(*first, rows.subspan(count + 1))) return count + 1;
  while (count > 0 && !is_heading(rows[count - 1], first->cells.size() > 1)) --count;
  return count;
}

// How many numbers the row holds if its commas stand inside them wherever they can.
size_t fewest_numbers(const Row& row) {
  size_t count = 0;
  for (size_t at = 0; at < row.filled(); ++count) {
    const char* const start = row.cells[at++].data();
    while (at < row.filled() && is_number({start, row.cells[at].data() + row.cells[at].size()})) ++at;
  }
  return count;
}

class LayoutFinder {
 public:
  explicit LayoutFinder(const Sheet& sheet)
      : separator_(sheet.separator),
        headings_(Rows(sheet.rows).first(count_heading_rows(sheet.rows))),
        body_(Rows(sheet.rows).subspan(headings_.size())) {
    for (const Row& row : body_) layout_.end_column = std::max(layout_.end_column, row.filled());
    if (!headings_.empty() && separator_ != ' ') named_columns_ = headings_.back().filled();
  }

  Layout find() && {
    check_commas();
    // A column that has a heading is there even if all its cells are empty.
    const size_t present = std::ranges::find_if(body_, has_number)->cells.size();
    layout_.end_column = std::max(layout_.end_column, std::min(named_columns_, present));
    trim_rows();
    doubt_last_heading();
    skip_columns();
    for (const Row& row : body_) {
      if (row.is_blank() && layout_.end_column > 1) continue;
      if (row.cells.size() < layout_.end_column) fail_as_short(row);
      layout_.rows.push_back(&row);
    }
    return std::move(layout_);
  }

 private:
  void check_commas() const {
    if (separator_ != ',' || named_columns_ == 0) return;
    const auto row =
        std::ranges::find_if(body_, [&](const Row& each) { return each.filled() > named_columns_; });
    if (row != body_.end() &&
        std::ranges::all_of(body_, [&](const Row& each) { return fewest_numbers(each) <= named_columns_; })) {
      throw FormatError(
          fmt::format("line {} holds '{}', more cells than there are headings, so its commas may be "
                      "decimal commas or stand between thousands",
                      row->line, row->text.substr(0, kMostQuoted)),
          "If so, save it with decimal points and nothing between thousands. If not, give every column a "
          "heading, or start the title with '# '.");
    }
  }

  // Spreadsheets leave empty rows around a table. Those that are left are missing samples.
  void trim_rows() {
    const bool is_one_column = layout_.end_column == 1;
    const auto is_margin = [&](const Row& row) {
      return row.filled() == 0 && row.text.find('"') == std::string_view::npos;
    };
    for (; is_margin(body_.back()); body_ = body_.first(body_.size() - 1))
      layout_.has_empty_end = layout_.has_empty_end || !body_.back().is_blank();
    const Row& first = body_.front();
    if (is_one_column && named_columns_ == 1 && is_margin(first)) {
      throw FormatError(
          fmt::format("line {} is empty, and may be a missing sample or only follow the heading", first.line),
          "Write NaN there, or remove the line.");
    }
    if (is_one_column && headings_.empty() && first.filled() > 0 && is_missing(first.cells[0])) {
      throw FormatError(fmt::format("line {} holds '{}', which may be a heading or a missing sample",
                                    first.line, first.cells[0]),
                        "Write NaN there, or remove the line.");
    }
    if (named_columns_ >= layout_.end_column) return;
    while (is_margin(body_.front())) body_ = body_.subspan(1);
  }

  // In a single column, "about 1.5" looks just like "Channel 1".
  void doubt_last_heading() {
    if (headings_.size() < 2 || layout_.end_column > 1) return;
    const std::string_view text = headings_.back().cells[0];
    if (is_number(text.substr(text.rfind(' ') + 1))) layout_.doubtful_heading = &headings_.back();
  }

  // Headings may take several rows, as names and units do. One of a single cell is a title.
  bool has_heading(size_t column) const {
    for (auto row = headings_.rbegin(); row != headings_.rend() && row->filled() > 1; ++row) {
      if (row->cells.size() != headings_.back().cells.size()) break;
      if (column < row->filled() && !row->cells[column].empty() && row->cells[column] != "Unnamed: 0")
        return true;
    }
    return false;
  }

  void skip_columns() {
    size_t& first = layout_.first_column;
    const auto is_empty = [&](const Row& row) { return row.filled() <= first || row.cells[first].empty(); };
    while (!has_heading(first) && std::ranges::all_of(body_, is_empty)) ++first;
    if (first > 0 || named_columns_ < 2 || layout_.end_column < 2 || has_heading(0)) return;
    // pandas counts from 0, and R from 1.
    layout_.has_index = counts_from(0, first_cells(body_)) || counts_from(1, first_cells(body_));
    if (!layout_.has_index) {
      throw FormatError(fmt::format("column 1 has no heading in line {}, and may be an index or data",
                                    headings_.back().line),
                        "Give it a heading, or leave it out: in pandas, to_csv(index=False).");
    }
    first = 1;
  }

  [[noreturn]] void fail_as_short(const Row& row) const {
    const Row& longest =
        *std::ranges::max_element(body_, {}, [](const Row& each) { return each.cells.size(); });
    throw FormatError(
        fmt::format("line {} has {} cell{}, '{}', and line {} has {}", row.line, row.cells.size(),
                    row.cells.size() == 1 ? "" : "s", row.text.substr(0, kMostQuoted), longest.line,
                    layout_.end_column),
        "Give every row the same number of cells, and see that the file is not cut off. If a comma stands "
        "inside a number, save it with decimal points and nothing between thousands.");
  }

  const char separator_;
  const Rows headings_;
  Rows body_;
  size_t named_columns_ = 0;
  Layout layout_;
};

}  // namespace

Layout layout_of(const Sheet& sheet) { return LayoutFinder(sheet).find(); }

}  // namespace kpnc::csv
