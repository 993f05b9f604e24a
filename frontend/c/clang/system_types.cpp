#include "frontend/c/clang/system_types.hpp"

#include <algorithm>
#include <cctype>

namespace kpnc::c_source {
namespace {

constexpr const char* kLongIsWide = "__LP64__";
constexpr const char* kCharIsUnsigned = "__CHAR_UNSIGNED__";
constexpr const char* kLinux = "__linux__";

bool is_among(std::string_view list, const std::string& word) {
  return list.find(' ' + word + ' ') != std::string_view::npos;
}

bool is_long_literal(const std::string& text) {
  return std::isdigit(static_cast<unsigned char>(text[0])) != 0 &&
         std::ranges::count(text, 'l') + std::ranges::count(text, 'L') == 1;
}

// An escape by its number may be above 127, and so may a character outside ASCII.
bool may_be_high_character(const std::string& text) {
  const auto is_high = [](char character) { return static_cast<unsigned char>(character) > INT8_MAX; };
  return (text[0] == '\'' || text[0] == '"') &&
         (std::ranges::any_of(text, is_high) || text.find("\\x") != std::string::npos ||
          text.find("\\2") != std::string::npos || text.find("\\3") != std::string::npos);
}

// The keywords of one type, which may come in any order.
void add_for_type(const std::multiset<std::string>& words, std::set<std::string>& macros) {
  if (words.count("long") == 1) macros.insert(words.contains("double") ? kLinux : kLongIsWide);
  if (words.contains("char") && !words.contains("signed") && !words.contains("unsigned"))
    macros.insert(kCharIsUnsigned);
}

}  // namespace

std::set<std::string> system_macros_behind(const std::vector<Token>& tokens) {
  std::set<std::string> macros;
  std::multiset<std::string> type;
  for (const Token& token : tokens) {
    const std::string& text = token.text;
    if (is_among(" char const double int long signed unsigned ", text)) {
      type.insert(text);
      continue;
    }
    add_for_type(type, macros);
    type.clear();
    if (is_long_literal(text) ||
        is_among(" LONG_MAX LONG_MIN ULONG_MAX labs lrint lrintf lround lroundf __builtin_clzl __builtin_ctzl"
                 " __builtin_ffsl __builtin_parityl __builtin_popcountl ",
                 text))
      macros.insert(kLongIsWide);
    if (may_be_high_character(text) || is_among(" CHAR_MAX CHAR_MIN wchar_t ", text))
      macros.insert(kCharIsUnsigned);
    if (is_among(" RAND_MAX clock_t int_fast16_t int_fast32_t off_t uint_fast16_t uint_fast32_t wchar_t ",
                 text))
      macros.insert(kLinux);
  }
  add_for_type(type, macros);
  return macros;
}

}  // namespace kpnc::c_source
