#include "frontend/matlab/syntax/expression_parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/support/limits.hpp"

namespace kpnc::matlab {
namespace {

using NodeKind = Node::Kind;

// The binary operators, from the loosest to the tightest. The empty level is that of ranges.
const std::vector<Operators> kLevels = {
    {{"||", ""}},
    {{"&&", ""}},
    {{"|", "or"}},
    {{"&", "and"}},
    {{"==", "eq"}, {"~=", "ne"}, {"<", "lt"}, {"<=", "le"}, {">", "gt"}, {">=", "ge"}},
    {},
    {{"+", "plus"}, {"-", "minus"}},
    {{"*", "mtimes"},
     {"/", "mrdivide"},
     {"\\", "mldivide"},
     {".*", "times"},
     {"./", "rdivide"},
     {".\\", "ldivide"}}};
const Operators kPrefixes = {{"-", "uminus"}, {"+", "uplus"}, {"~", "not"}};
const Operators kPowers = {{"^", "mpower"}, {".^", "power"}};
const Operators kTransposes = {{"'", "ctranspose"}, {".'", "transpose"}};

}  // namespace

void ExpressionParser::start_statement() {
  operators_ = 0;
  elements_ = 0;
}

// Operators are counted, since each makes the tree one level deeper.
const Token& ExpressionParser::take_operator() {
  if (++operators_ > limits::kMatlabOperators) {
    tokens_.refuse_past_limit("this has more operators", limits::kMatlabOperators,
                              "Split it into several statements.");
  }
  return tokens_.take();
}

Node ExpressionParser::parse_expression() {
  const TokenCursor::Nesting nesting(tokens_);
  return parse_level(0);
}

Node ExpressionParser::parse_level(size_t level) {
  if (level == kLevels.size()) return parse_prefixed(&ExpressionParser::parse_powers);
  if (kLevels[level].empty()) return parse_range(level + 1);
  Node left = parse_level(level + 1);
  while (tokens_.is_in(kLevels[level]) && !(tokens_.is_step() && tokens_.is_separator(2))) {
    const Token& symbol = take_operator();
    Node both = operator_node(kLevels[level].at(symbol.text), {}, symbol.location);
    if (level < 2) both.kind = level == 0 ? NodeKind::OrElse : NodeKind::AndAlso;
    both.children.push_back(std::move(left));
    both.children.push_back(parse_level(level + 1));
    left = std::move(both);
  }
  return left;
}

Node ExpressionParser::parse_range(size_t level) {
  Node left = parse_level(level);
  while (tokens_.is(":")) {
    const Location location = take_operator().location;
    left = operator_node("colon", {left, parse_level(level)}, location);
    if (tokens_.accept(":")) left.children.push_back(parse_level(level));
  }
  return left;
}

Node ExpressionParser::parse_prefixed(Node (ExpressionParser::*parse_operand)()) {
  if (!tokens_.is_in(kPrefixes)) return (this->*parse_operand)();
  const TokenCursor::Nesting nesting(tokens_);
  const Token& symbol = tokens_.take();
  if (symbol.text == "~" && (tokens_.is(",") || tokens_.is("]"))) return {NodeKind::Ignored, symbol.location};
  return operator_node(kPrefixes.at(symbol.text), {parse_prefixed(parse_operand)}, symbol.location);
}

// Powers and transposes share a level, and go from left to right.
Node ExpressionParser::parse_powers() {
  Node left = parse_postfix();
  while (tokens_.is_in(kPowers) || tokens_.is_in(kTransposes)) {
    const Token& symbol = take_operator();
    left = kPowers.contains(symbol.text)
               ? operator_node(kPowers.at(symbol.text),
                               {left, parse_prefixed(&ExpressionParser::parse_postfix)}, symbol.location)
               : parse_suffixes(operator_node(kTransposes.at(symbol.text), {left}, symbol.location));
  }
  return left;
}

Node ExpressionParser::parse_postfix() { return parse_suffixes(parse_primary()); }

Node ExpressionParser::parse_suffixes(Node left) {
  while (tokens_.is("(") || tokens_.is("{") || tokens_.is(".")) {
    const std::string& symbol = take_operator().text;
    Node whole{NodeKind::Field, left.location, "", {left}};
    if (symbol != ".") {
      whole.kind = symbol == "(" ? NodeKind::Apply : NodeKind::CellIndex;
      for (Node& item : parse_list(symbol == "(" ? ")" : "}")) whole.children.push_back(std::move(item));
    } else if (tokens_.accept("(")) {
      whole.children.push_back(parse_expression());
      tokens_.expect(")");
    } else if (left.kind == NodeKind::Name) {
      whole = name_node(left.text + "." + tokens_.parse_name().text, left.location);
    } else {
      whole.children.push_back({NodeKind::Text, tokens_.peek().location, tokens_.parse_name().text});
    }
    left = std::move(whole);
  }
  return left;
}

std::vector<Node> ExpressionParser::parse_list(std::string_view closing) {
  std::vector<Node> items;
  while (!tokens_.accept(closing)) {
    if (!items.empty() && !tokens_.accept(",")) tokens_.fail_here(fmt::format("',' or '{}'", closing));
    const bool is_colon = tokens_.is(":") && (tokens_.is(",", 1) || tokens_.is(closing, 1));
    items.push_back(is_colon ? Node{NodeKind::Colon, tokens_.take().location} : parse_expression());
  }
  return items;
}

Node ExpressionParser::parse_rows(NodeKind kind, std::string_view closing) {
  Node matrix{kind, tokens_.take().location};
  bool starts_row = true;
  const int outer = operators_;
  while (!tokens_.accept(closing)) {
    if (tokens_.accept(",")) continue;
    if (tokens_.accept(";")) {
      starts_row = true;
      continue;
    }
    if (std::exchange(starts_row, false)) matrix.children.push_back({NodeKind::Row, tokens_.peek().location});
    if (++elements_ > limits::kMatlabListedElements) {
      tokens_.refuse_past_limit("this lists more elements", limits::kMatlabListedElements,
                                "Pass the table as an argument.");
    }
    // Elements stand side by side, so only the longest makes the tree deeper.
    const int longest = std::exchange(operators_, outer);
    matrix.children.back().children.push_back(parse_expression());
    operators_ = std::max(operators_, longest);
    if (!tokens_.is(",") && !tokens_.is(";") && !tokens_.is(closing))
      tokens_.fail_here(fmt::format("',', ';' or '{}'", closing));
  }
  return matrix;
}

Node ExpressionParser::parse_primary() {
  const Token& token = tokens_.peek();
  switch (token.kind) {
    case Token::Kind::Number:
      return {NodeKind::Number, tokens_.take().location, token.text, {}, token.number};
    case Token::Kind::Imaginary:
      return {NodeKind::Imaginary, tokens_.take().location, token.text, {}, token.number};
    case Token::Kind::Text: return {NodeKind::Text, tokens_.take().location, token.text};
    case Token::Kind::Name:
      return token.text == "end" ? Node{NodeKind::End, tokens_.take().location} : tokens_.parse_name();
    default: break;
  }
  if (tokens_.is("[")) return parse_rows(NodeKind::Matrix, "]");
  if (tokens_.is("{")) return parse_rows(NodeKind::Cell, "}");
  if (tokens_.accept("(")) {
    Node inner = parse_expression();
    tokens_.expect(")");
    return inner;
  }
  if (!tokens_.accept("@")) tokens_.fail_here("a value");
  if (!tokens_.accept("(")) return {NodeKind::Handle, token.location, tokens_.parse_name().text};
  const std::vector<std::string> parameters = tokens_.parse_names(")");
  Node lambda{NodeKind::Lambda, token.location, "", {parse_expression()}};
  for (const std::string& parameter : parameters)
    lambda.children.push_back(name_node(parameter, token.location));
  return lambda;
}

}  // namespace kpnc::matlab
