#include "frontend/c/clang/text_limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <vector>

#include "model/support/limits.hpp"

namespace kpnc::c_source {
namespace {

bool is_in_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// A word, a comment, a literal, a directive, or else one character.
std::string_view first_piece(std::string_view text) {
  if (text.starts_with("/*")) return text.substr(0, std::min(text.find("*/", 2), text.size()) + 2);
  size_t end = 1;
  if (is_in_word(text[0])) {
    while (end < text.size() && is_in_word(text[end])) ++end;
  } else if (text[0] == '"' || text[0] == '\'' || text[0] == '#' || text.starts_with("//")) {
    const char closing = text[0] == '"' || text[0] == '\'' ? text[0] : '\n';
    while (end < text.size() && text[end] != closing && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
    ++end;
  }
  return text.substr(0, end);
}

[[noreturn]] void refuse(const std::shared_ptr<const SourceFile>& file, size_t offset,
                         const std::string& cause) {
  const std::string_view before = std::string_view(file->text).substr(0, offset);
  throw UserError("too-deep",
                  {file, static_cast<int>(std::count(before.begin(), before.end(), '\n')) + 1,
                   static_cast<int>(offset - before.rfind('\n'))},
                  cause, "Split it into several statements.");
}

}  // namespace

void check_text_limits(const std::shared_ptr<const SourceFile>& file) {
  constexpr std::string_view kOperators = "+-*/%&|^<>=!~?";
  int operators = 0;
  int prefixes = 0;           // Operators since the last operand.
  std::vector<int> chain{0};  // For each open brace: the ifs and loops that nest without braces.
  bool has_ended = false;     // Whether the statement is over, unless an else follows.
  int parentheses = 0;
  for (std::string_view rest = file->text; !rest.empty();) {
    const size_t offset = file->text.size() - rest.size();
    const std::string_view piece = first_piece(rest);
    rest.remove_prefix(piece.size());
    const char first = piece[0];
    if (std::isspace(static_cast<unsigned char>(first)) != 0 || first == '#' ||
        (first == '/' && piece != "/"))
      continue;
    if (has_ended && piece != "else") chain.back() = 0;
    if (piece == "if" || piece == "for" || piece == "while" || piece == "do") ++chain.back();
    if (first == '{') chain.push_back(0);
    if (first == '}' && chain.size() > 1) chain.pop_back();
    parentheses = first == '(' ? parentheses + 1 : std::max(parentheses - (first == ')' ? 1 : 0), 0);
    has_ended = first == '}' || (first == ';' && parentheses == 0);

    const bool is_operator = kOperators.find(first) != std::string_view::npos;
    prefixes = is_operator ? prefixes + 1 : 0;
    operators = first == ';' || first == ',' || first == '{' ? 0 : operators + (is_operator ? 1 : 0);
    if (prefixes > limits::kNesting || chain.back() > limits::kNesting)
      refuse(file, offset, fmt::format("this is nested deeper than the limit of {}", limits::kNesting));
    if (operators > limits::kCOperators)
      refuse(file, offset, fmt::format("this has more operators than the limit of {}", limits::kCOperators));
  }
}

}  // namespace kpnc::c_source
