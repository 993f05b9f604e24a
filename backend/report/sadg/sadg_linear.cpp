#include "backend/report/sadg/sadg_linear.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "model/support/diagnostic.hpp"

namespace kpnc::sadg {
namespace {

int64_t narrow(int64_t number) {
  if (number < -INT32_MAX || number > INT32_MAX) {
    throw UserError("too-large", {},
                    fmt::format("SADG holds 32-bit numbers, and this network needs {}", number),
                    "Use smaller sizes, or --format json.");
  }
  return number;
}

bool is_keyword(std::string name) {
  static const std::set<std::string> kKeywords = {"for", "if",  "else",  "end",  "equal", "ipd", "opd",
                                                  "div", "mod", "floor", "ceil", "min",   "max"};
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return kKeywords.contains(name);
}

}  // namespace

Linear Linear::plus(const Linear& other, int64_t factor) const {
  Linear sum = *this;
  sum.constant += narrow(factor) * narrow(other.constant);
  for (const auto& [name, own] : other.factors) sum.factors[name] += factor * narrow(own);
  std::erase_if(sum.factors, [](const auto& term) { return term.second == 0; });
  return sum;
}

std::string Linear::text() const {
  std::string text;
  for (const auto& [name, factor] : factors) text += fmt::format("{:+}*{}", narrow(factor), name);
  if (constant != 0 || text.empty()) text += fmt::format("{:+}", narrow(constant));
  return text.substr(text[0] == '+' ? 1 : 0);
}

std::string Linear::row(const std::vector<std::string>& columns) const {
  std::string text;
  for (const std::string& name : columns)
    text += fmt::format("{}, ", factors.contains(name) ? narrow(factors.at(name)) : 0);
  return text + std::to_string(narrow(constant));
}

Vocabulary::Vocabulary(const std::vector<std::string>& parameters) {
  std::set<std::string> taken(parameters.begin(), parameters.end());
  for (const std::string& parameter : parameters) {
    std::string name = parameter;
    if (is_keyword(name)) {
      while (!taken.insert(name).second) name += '_';
    }
    parameters_[parameter] = name;
    // Our own names are a letter, a number and the suffix.
    const size_t end = std::min(name.find_first_not_of("0123456789", 1), name.size());
    if (end > 1 && name.find_first_not_of('_', end) == std::string::npos)
      suffix_.resize(std::max(suffix_.size(), name.size() - end + 1), '_');
  }
}

std::string Vocabulary::own(char letter, size_t number) const {
  return fmt::format("{}{}{}", letter, number, suffix_);
}

}  // namespace kpnc::sadg
