#include "driver/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "driver/errors.hpp"

namespace kpnc {
namespace {

bool is_name(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 &&
         std::all_of(text.begin(), text.end(),
                     [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

std::optional<int64_t> as_integer(std::string_view text) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

// The two sides of NAME=VALUE, without blanks.
std::pair<std::string, std::string> split(std::string_view option, std::string text, std::string_view form) {
  std::erase(text, ' ');
  const size_t equals = text.find('=');
  if (equals == std::string::npos || !is_name(text.substr(0, equals))) {
    throw UsageError(fmt::format("{} takes {}, not '{}'", option, form, text));
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

void parse_class(std::string_view name, ArgumentSpec& spec) {
  constexpr std::string_view kComplex = "complex_";
  spec.is_complex = name.starts_with(kComplex);
  spec.is_text = name == "char";
  for (int kind = 0; kind <= static_cast<int>(Kind::F64); ++kind) {
    spec.type = static_cast<Kind>(kind);
    if (spec.type.name() == (spec.is_text ? "uint16" : name.substr(spec.is_complex ? kComplex.size() : 0)))
      return;
  }
  throw UsageError(fmt::format(
      "'{}' is not a class: use double, single, int8 to uint64, logical, char or complex_CLASS", name));
}

}  // namespace

NamedFile parse_named_file(const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos || !is_name(text.substr(0, equals))) return {"", text};
  return {text.substr(0, equals), text.substr(equals + 1)};
}

ArgumentSpec parse_argument(const std::string& text) {
  const auto [name, value] = split("--arg", text, "NAME=CLASS or NAME=CLASS[SIZE,...]");
  ArgumentSpec spec{.name = name};
  const size_t bracket = value.find('[');
  parse_class(value.substr(0, bracket), spec);
  if (bracket == std::string::npos) return spec;
  if (!value.ends_with(']')) throw UsageError(fmt::format("--arg {} lacks its closing ]", text));
  std::istringstream extents(value.substr(bracket + 1, value.size() - bracket - 2) + ",");
  for (std::string extent; std::getline(extents, extent, ',');) {
    if (const std::optional<int64_t> number = as_integer(extent); number >= 0) {
      spec.shape.emplace_back(*number);
    } else if (is_name(extent)) {
      spec.shape.emplace_back(extent);
    } else {
      throw UsageError(fmt::format("in --arg {}, '{}' is neither a size nor a name", text, extent));
    }
  }
  return spec;
}

std::pair<std::string, int64_t> parse_named_integer(std::string_view option, const std::string& text) {
  const auto [name, value] = split(option, text, "NAME=INTEGER");
  if (const std::optional<int64_t> number = as_integer(value)) return {name, *number};
  throw UsageError(fmt::format("in {} {}, '{}' is not an integer", option, text, value));
}

std::pair<std::string, Rate> parse_rate(const std::string& text) {
  constexpr int64_t kMostElements = 4096, kMostCycles = 1'000'000;
  const auto [name, value] = split("--rate", text, "NAME=N or NAME=1/N");
  const bool is_slow = value.starts_with("1/");
  const int64_t number = as_integer(value.substr(is_slow ? 2 : 0)).value_or(0);
  if (number >= 1 && number <= (is_slow ? kMostCycles : kMostElements))
    return {name, is_slow ? Rate{1, number} : Rate{number, 1}};
  throw UsageError(fmt::format("in --rate {}, '{}' is neither N, from 1 to {}, nor 1/N, up to 1/{}", text,
                               value, kMostElements, kMostCycles));
}

std::pair<std::string, StreamOrder> parse_order(const std::string& text) {
  const auto [name, value] = split("--order", text, "NAME=rows or NAME=columns");
  if (value == "rows") return {name, StreamOrder::Rows};
  if (value == "columns") return {name, StreamOrder::Columns};
  throw UsageError(fmt::format("in --order {}, '{}' is neither rows nor columns", text, value));
}

}  // namespace kpnc
