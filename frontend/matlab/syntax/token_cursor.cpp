#include "frontend/matlab/syntax/token_cursor.hpp"

#include <fmt/core.h>

#include "model/support/limits.hpp"

namespace kpnc::matlab {

TokenCursor::Nesting::Nesting(TokenCursor& cursor) : depth_(cursor.depth_) {
  if (++depth_ > limits::kNesting)
    cursor.refuse_past_limit("this is nested deeper", limits::kNesting, "Split it into several statements.");
}

bool TokenCursor::is(std::string_view text, size_t ahead) const {
  const Token& token = peek(ahead);
  return (token.kind == Token::Kind::Symbol || token.kind == Token::Kind::Keyword) && token.text == text;
}

bool TokenCursor::is_in(const Operators& operators) const {
  return peek().kind == Token::Kind::Symbol && operators.contains(peek().text);
}

bool TokenCursor::is_separator(size_t ahead) const {
  return peek(ahead).kind == Token::Kind::Newline || is(",", ahead) || is(";", ahead);
}

bool TokenCursor::is_word(std::string_view word) const {
  return peek().kind == Token::Kind::Name && peek().text == word;
}

void TokenCursor::expect(std::string_view text) {
  if (!accept(text)) fail_here(fmt::format("'{}'", text));
}

void TokenCursor::skip_separators() {
  while (is_separator()) take();
}

Node TokenCursor::parse_name() {
  if (peek().kind != Token::Kind::Name) fail_here("a name");
  const Token& token = take();
  return name_node(token.text, token.location);
}

std::vector<std::string> TokenCursor::parse_names(std::string_view closing) {
  std::vector<std::string> names;
  while (!accept(closing)) {
    if (accept(",") || accept(";")) continue;
    names.push_back(accept("~") ? "~" : parse_name().text);
  }
  return names;
}

void TokenCursor::fail_here(std::string_view wanted) const {
  std::string found = fmt::format("'{}'", peek().text);
  if (peek().kind == Token::Kind::Newline) found = "the end of the line";
  if (peek().kind == Token::Kind::EndOfFile) found = "the end of the file";
  throw UserError("syntax", peek().location, fmt::format("expected {}, but found {}", wanted, found));
}

void TokenCursor::refuse_past_limit(std::string_view what, size_t limit, const std::string& way_out) const {
  throw UserError("too-deep", peek().location, fmt::format("{} than the limit of {}", what, limit), way_out);
}

}  // namespace kpnc::matlab
