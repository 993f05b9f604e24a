// Parses expressions, by recursive descent over MATLAB's levels of precedence.
#pragma once

#include "frontend/matlab/syntax/token_cursor.hpp"

namespace kpnc::matlab {

class ExpressionParser {
 public:
  explicit ExpressionParser(TokenCursor& tokens) : tokens_(tokens) {}

  // The limits on operators and listed elements are for each statement.
  void start_statement();

  Node parse_expression();
  // A primary with its subscripts and fields: a(1).b{2}.
  Node parse_postfix();
  // A literal, a name, a function handle, or anything in brackets.
  Node parse_primary();
  // Arguments or subscripts, and the closing bracket.
  std::vector<Node> parse_list(std::string_view closing);

 private:
  const Token& take_operator();
  Node parse_level(size_t level);
  Node parse_range(size_t level);
  Node parse_prefixed(Node (ExpressionParser::*parse_operand)());
  Node parse_powers();
  Node parse_suffixes(Node left);
  Node parse_rows(Node::Kind kind, std::string_view closing);

  TokenCursor& tokens_;
  int operators_ = 0;
  size_t elements_ = 0;
};

}  // namespace kpnc::matlab
