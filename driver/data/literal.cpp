#include "driver/data/literal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "driver/data/formats/csv_cells.hpp"
#include "driver/data/formats/formats.hpp"
#include "driver/system/process.hpp"

namespace kpnc {
namespace {

template <typename Number>
std::optional<Number> number_of(std::string_view word) {
  return csv::parse<Number>(word.substr(word.starts_with('+') ? 1 : 0));
}

bool is_truth(const std::string& word) { return word == "true" || word == "false"; }

// Integers are parsed as integers, since a double would round those beyond 2^53.
Value value_of(const std::string& word, const Type& type) {
  const double number = is_truth(word) ? static_cast<double>(word == "true") : *number_of<double>(word);
  if (type.is_float()) return Value::of_float(type == Kind::F32 ? static_cast<float>(number) : number);
  std::optional<Value> value = exactly_as(type, Kind::F64, Value::of_float(number));
  if (const auto whole = number_of<int64_t>(word)) value = exactly_as(type, Kind::I64, Value::of_int(*whole));
  if (const auto whole = number_of<uint64_t>(word)) value = exactly_as(type, Kind::U64, {*whole});
  if (!value) throw FormatError(fmt::format("{} is no {}", word, type.name()));
  return *value;
}

}  // namespace

std::optional<DataArray> read_literal(const std::string& text, const std::optional<Type>& type) {
  const auto is_between = [&](char first, char last) {
    return text.size() >= 2 && text[0] == first && text.back() == last;
  };
  std::string inside =
      is_between('[', ']') || is_between('\'', '\'') ? text.substr(1, text.size() - 2) : text;
  if (is_between('\'', '\'')) {
    DataArray array{
        .type = Kind::U16, .is_text = true, .shape = {inside.empty() ? 0 : 1, std::ssize(inside)}};
    for (const char letter : inside)
      append_element(array.type, array.elements, Value::of_int(static_cast<unsigned char>(letter)));
    return array;
  }
  std::ranges::replace(inside, ',', ' ');
  std::vector<Words> rows;
  Words all;
  std::istringstream lines(inside);
  for (std::string line; std::getline(lines, line, ';');) {
    if (!words_of(line).empty()) all = all + rows.emplace_back(words_of(line));
  }
  const auto is_number = [](const std::string& word) { return is_truth(word) || number_of<double>(word); };
  if (!std::ranges::all_of(all, is_number) || (!is_between('[', ']') && all != Words{text}))
    return std::nullopt;
  const bool is_logical = !all.empty() && std::ranges::all_of(all, is_truth);
  DataArray array{.type = type.value_or(is_logical ? Kind::Bool : Kind::F64),
                  .shape = {std::ssize(rows), rows.empty() ? 0 : std::ssize(rows[0])}};
  if (std::ranges::any_of(rows, [&](const Words& row) { return row.size() != rows[0].size(); }))
    throw FormatError("its rows differ in length");
  for (const std::string& word : all) append_element(array.type, array.elements, value_of(word, array.type));
  array.elements = to_column_major(array.elements, array.shape);
  return array;
}

}  // namespace kpnc
