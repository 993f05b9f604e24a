#include "frontend/sadg/notation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "model/support/limits.hpp"

namespace kpnc::sadg {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_name_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

class Scanner {
 public:
  Scanner(std::string_view text, const Location& location) : rest_(text), location_(location) {}

  char peek() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    return rest_.empty() ? '\0' : rest_[0];
  }

  bool take(char letter) {
    if (peek() != letter) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char letter) {
    if (!take(letter)) fail(fmt::format("'{}'", letter));
  }

  void expect_end() {
    if (peek() != '\0') fail("the end of the attribute");
  }

  int64_t integer() {
    const bool is_negative = !take('+') && take('-');
    if (!is_digit(peek())) fail("an integer");
    int64_t number = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    if (error != std::errc()) fail("an integer of at most 64 bits");
    rest_.remove_prefix(static_cast<size_t>(end - rest_.data()));
    return is_negative ? -number : number;
  }

  std::string name() {
    if (!is_name_letter(peek()) || is_digit(peek())) fail("a name");
    const std::string word(rest_.begin(), std::ranges::find_if_not(rest_, is_name_letter));
    rest_.remove_prefix(word.size());
    return word;
  }

  [[noreturn]] void fail(std::string_view wanted) const {
    const std::string_view next = rest_.substr(0, std::min<size_t>(rest_.find_first_of("\r\n"), 24));
    throw UserError("network-file", location_,
                    rest_.empty() ? fmt::format("expected {} at the end of the attribute", wanted)
                                  : fmt::format("expected {} at \"{}\"", wanted, next));
  }

 private:
  std::string_view rest_;
  const Location& location_;
};

// Values are rational until floor, ceil or div rounds them.
class ExpressionParser {
 public:
  ExpressionParser(Scanner& in, size_t rank, const NameLookup& lookup)
      : in_(in), rank_(rank), lookup_(lookup) {}

  isl::pw_aff sum() {
    if (++depth_ > limits::kNetworkFileNesting) in_.fail("an expression that is less deeply nested");
    isl::pw_aff total = !in_.take('+') && in_.take('-') ? term().neg() : term();
    while (in_.peek() == '+' || in_.peek() == '-') {
      total = !in_.take('+') && in_.take('-') ? total.sub(term()) : total.add(term());
    }
    --depth_;
    return total;
  }

 private:
  isl::val divisor() {
    const int64_t number = in_.integer();
    if (number <= 0) in_.fail("a positive divisor");
    return to_val(number);
  }

  isl::val fraction() {
    const isl::val above = to_val(in_.integer());
    return in_.take('/') ? above.div(divisor()) : above;
  }

  isl::pw_aff term() {
    if (is_digit(in_.peek()) || in_.peek() == '-') {
      const isl::val factor = fraction();
      return (in_.take('*') ? atom() : isl::pw_aff(constant_on(rank_, 1))).scale(factor);
    }
    const isl::pw_aff value = atom();
    return in_.take('*') ? value.scale(fraction()) : value;
  }

  isl::pw_aff atom() {
    std::string name = in_.peek() == '(' ? "" : in_.name();
    if (!in_.take('(')) return lookup_(name);
    std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
    isl::pw_aff value = sum();
    if (name == "div" || name == "mod") {
      in_.expect(',');
      const isl::val by = divisor();
      const isl::pw_aff quotient = value.scale_down(by).floor();
      value = name == "div" ? quotient : value.sub(quotient.scale(by));
    } else if (name == "min" || name == "max") {
      in_.expect(',');
      value = name == "min" ? value.min(sum()) : value.max(sum());
    } else if (name == "floor" || name == "ceil") {
      value = name == "floor" ? value.floor() : value.ceil();
    } else if (!name.empty()) {
      in_.fail(fmt::format("div, mod, floor, ceil, min or max in place of {}", name));
    }
    in_.expect(')');
    return value;
  }

  Scanner& in_;
  size_t rank_;
  const NameLookup& lookup_;
  int depth_ = 0;
};

}  // namespace

bool is_name(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_name_letter);
}

std::vector<std::string> parse_names(std::string_view text, const Location& location) {
  std::vector<std::string> names;
  for (Scanner in(text, location); in.peek() != '\0'; in.take(',')) names.push_back(in.name());
  return names;
}

int64_t parse_integer(std::string_view text, const Location& location) {
  Scanner in(text, location);
  const int64_t number = in.integer();
  in.expect_end();
  return number;
}

Matrix parse_matrix(std::string_view text, const Location& location) {
  Scanner in(text, location);
  Matrix rows;
  in.expect('[');
  while (!in.take(']')) {
    if (!rows.empty() && !in.take(';')) in.fail("',', ';' or ']'");
    rows.push_back({in.integer()});
    while (in.take(',')) rows.back().push_back(in.integer());
  }
  in.expect_end();
  return rows;
}

isl::pw_aff parse_expression(std::string_view text, size_t rank, const NameLookup& lookup,
                             const Location& location) {
  Scanner in(text, location);
  const isl::pw_aff value = ExpressionParser(in, rank, lookup).sum();
  in.expect_end();
  if (!value.domain().is_subset(value.le_set(value.floor()))) {
    throw UserError("network-file", location, fmt::format("{} is not always an integer", text),
                    "Round it with floor or ceil.");
  }
  return value;
}

}  // namespace kpnc::sadg
