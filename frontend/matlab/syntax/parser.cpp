#include "frontend/matlab/syntax/parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "frontend/matlab/syntax/flow.hpp"
#include "frontend/matlab/syntax/lexer.hpp"
#include "frontend/matlab/syntax/paths.hpp"
#include "frontend/matlab/syntax/properties.hpp"
#include "frontend/matlab/syntax/shorthands.hpp"
#include "model/support/limits.hpp"

namespace kpnc::matlab {
namespace {

using NodeKind = Node::Kind;
using CommandKind = Command::Kind;
using Operators = std::map<std::string, std::string>;

// From the loosest to the tightest. Ranges come between the comparisons and the sums.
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
const Operators kUpdates = {{"+=", "plus"},   {"-=", "minus"},  {"*=", "mtimes"},   {"/=", "mrdivide"},
                            {"^=", "mpower"}, {".*=", "times"}, {"./=", "rdivide"}, {".^=", "power"},
                            {"|=", "or"},     {"&=", "and"}};
const std::map<std::string, CommandKind> kJumps = {
    {"break", CommandKind::Break}, {"continue", CommandKind::Continue}, {"return", CommandKind::Return}};

[[noreturn]] void refuse_past_limit(const Location& location, std::string_view what, size_t limit,
                                    const std::string& way_out) {
  throw UserError("too-deep", location, fmt::format("{} than the limit of {}", what, limit), way_out);
}

class Parser {
 public:
  explicit Parser(std::vector<Token> tokens) : tokens_(std::move(tokens)) {}

  void parse_file(Unit& unit) {
    unit.script.body = parse_block();
    while (peek().kind != Token::Kind::EndOfFile) {
      if (!is("function")) fail_here("a statement");
      unit.functions.push_back(parse_function());
      const Block more = parse_block();
      if (unit.script.body.empty() && (!more.empty() || is("end"))) {
        throw UserError("syntax", more.empty() ? peek().location : more[0].location,
                        "this is outside every function",
                        "Remove an 'end' that is too many. If a function is nested in another, move it "
                        "out, and pass it what it needs as arguments.");
      }
      unit.script.body.insert(unit.script.body.end(), more.begin(), more.end());
    }
  }

 private:
  // Keeps the depth of the tree within what the stack allows.
  struct Nesting {
    explicit Nesting(Parser& parser) : depth(parser.depth_) {
      if (++depth <= limits::kNesting) return;
      refuse_past_limit(parser.peek().location, "this is nested deeper", limits::kNesting,
                        "Split it into several statements.");
    }
    ~Nesting() { --depth; }
    int& depth;
  };

  const Token& peek(size_t ahead = 0) const { return tokens_[std::min(at_ + ahead, tokens_.size() - 1)]; }
  const Token& take() { return tokens_[std::min(at_++, tokens_.size() - 1)]; }
  bool is(std::string_view text, size_t ahead = 0) const {
    const Token& token = peek(ahead);
    return (token.kind == Token::Kind::Symbol || token.kind == Token::Kind::Keyword) && token.text == text;
  }
  bool is_in(const Operators& operators) const {
    return peek().kind == Token::Kind::Symbol && operators.contains(peek().text);
  }
  bool is_separator(size_t ahead = 0) const {
    return peek(ahead).kind == Token::Kind::Newline || is(",", ahead) || is(";", ahead);
  }
  bool is_word(std::string_view word) const {
    return peek().kind == Token::Kind::Name && peek().text == word;
  }
  bool is_step() const { return ((is("+") && is("+", 1)) || (is("-") && is("-", 1))); }
  bool accept(std::string_view text) { return is(text) && (take(), true); }

  [[noreturn]] void fail_here(std::string_view wanted) const {
    std::string found = fmt::format("'{}'", peek().text);
    if (peek().kind == Token::Kind::Newline) found = "the end of the line";
    if (peek().kind == Token::Kind::EndOfFile) found = "the end of the file";
    throw UserError("syntax", peek().location, fmt::format("expected {}, but found {}", wanted, found));
  }

  void expect(std::string_view text) {
    if (!accept(text)) fail_here(fmt::format("'{}'", text));
  }

  void expect_end(const Token& opening) {
    if (accept("end") || accept("end" + opening.text) || (opening.text == "try" && accept("end_try_catch")))
      return;
    throw UserError("syntax", opening.location, fmt::format("this '{}' has no 'end'", opening.text));
  }

  void skip_separators() {
    while (is_separator()) take();
  }

  Node parse_name() {
    if (peek().kind != Token::Kind::Name) fail_here("a name");
    const Token& token = take();
    return name_node(token.text, token.location);
  }

  Node hidden_name(std::string_view purpose) {
    return name_node(fmt::format("{}{}{}", kHiddenMark, purpose, at_), peek().location);
  }

  std::vector<std::string> parse_names(std::string_view closing) {
    std::vector<std::string> names;
    while (!accept(closing)) {
      if (accept(",") || accept(";")) continue;
      names.push_back(accept("~") ? "~" : parse_name().text);
    }
    return names;
  }

  Routine parse_function() {
    Routine routine{.location = take().location};
    if (accept("[")) {
      routine.results = parse_names("]");
      expect("=");
    } else if (is("=", 1)) {
      routine.results = {parse_name().text};
      take();
    }
    routine.name = parse_name().text;
    if (accept("(")) routine.parameters = parse_names(")");
    while (skip_separators(), is_word("arguments") && is_separator(1)) parse_arguments_block(routine);
    for (Command& command : parse_block()) routine.body.push_back(std::move(command));
    if (!accept("end")) accept("endfunction");
    return routine;
  }

  // Defaults and classes become statements. Sizes and validators are skipped. Name-value arguments, which are
  // declared as the fields of the last parameter, come from a varargin in its place.
  void parse_arguments_block(Routine& routine) {
    Block& block = routine.body;
    Node named{NodeKind::Row, take().location};
    while (skip_separators(), !accept("end")) {
      Node name = parse_name();
      const Location location = name.location;
      if (accept(".")) {
        if (named.children.empty()) block.push_back(assignment(name, operator_node("struct", {}, location)));
        name.text +=
            "." + named.children.emplace_back(Node{NodeKind::Text, location, parse_name().text}).text;
        const Node given = operator_node("internal_named",
                                         {name_node(*parent_of(name.text), location), named.children.back(),
                                          name_node("varargin", location)},
                                         location);
        block.push_back(assignment(given.children[0], given));
      }
      if (accept("(")) parse_list(")");
      const std::string type = peek().kind == Token::Kind::Name ? take().text : "";
      if (is("{")) parse_primary();
      const Node is_given = operator_node("exist", {{NodeKind::Text, location, name.text}}, location);
      if (accept("="))
        block.push_back(
            {CommandKind::If, location, {}, is_given, {}, {assignment(name, parse_expression())}});
      if (type.empty() || type == "struct" || type == "cell" || type == "function_handle") continue;
      const Node converted{
          NodeKind::Apply, location, "", {name_node(type == "string" ? "char" : type, location), name}};
      block.push_back({CommandKind::If, location, {}, is_given, {assignment(name, converted)}});
    }
    if (named.children.empty() || routine.parameters.empty()) return;
    const Node options = name_node(std::exchange(routine.parameters.back(), "varargin"), named.location);
    const Node names{NodeKind::Cell, named.location, "", {named}};
    block.push_back(assignment(
        options, operator_node("internal_only_named", {options, names, name_node("varargin", named.location)},
                               named.location)));
  }

  bool ends_block() const {
    if (peek().kind == Token::Kind::EndOfFile || (open_do_loops_ > 0 && is_word("until"))) return true;
    return peek().kind == Token::Kind::Keyword &&
           (peek().text.starts_with("end") || peek().text.starts_with("else") || is("case") ||
            is("otherwise") || is("catch") || is("function"));
  }

  Block parse_block() {
    const Nesting nesting(*this);
    Block block;
    while (skip_separators(), !ends_block()) parse_command(block);
    return block;
  }

  void parse_command(Block& block) {
    operators_ = 0;
    elements_ = 0;
    if (++statements_ > limits::kWrittenStatements) {
      refuse_past_limit(peek().location, "this file has more statements", limits::kWrittenStatements,
                        "Split it, or write repeated statements as a loop.");
    }
    if (is_word("do") && is_separator(1)) return parse_do_until(block);
    if (peek().kind != Token::Kind::Keyword) {
      append_expanded(block, parse_simple_command());
      if (!is_separator() && !ends_block()) fail_here("the end of the statement");
      return;
    }
    const Token& keyword = take();
    if (kJumps.contains(keyword.text)) return block.push_back({kJumps.at(keyword.text), keyword.location});
    if (keyword.text == "persistent") return parse_persistent(keyword, block);
    if (keyword.text == "global") {
      while (!is_separator()) block.push_back({CommandKind::Global, keyword.location, {parse_name()}});
      return;
    }
    if (keyword.text == "if") {
      block.push_back(parse_if(keyword));
    } else if (keyword.text == "for" || keyword.text == "parfor") {
      block.push_back(parse_for(keyword));
    } else if (keyword.text == "while") {
      block.push_back({CommandKind::While, keyword.location, {}, parse_expression(), parse_block()});
    } else if (keyword.text == "switch") {
      const Node subject = hidden_name("switch");
      block.push_back(assignment(subject, parse_expression()));
      for (Command& command : parse_cases(subject)) block.push_back(std::move(command));
    } else if (keyword.text == "try") {
      Block attempt = parse_block();
      // The name in "catch problem" is no statement.
      if (accept("catch") && peek().kind == Token::Kind::Name && is_separator(1)) take();
      append_try(block, std::move(attempt), parse_block());
    } else {
      throw UserError("unsupported-syntax", keyword.location,
                      fmt::format("'{}' is not supported", keyword.text),
                      "Write a function, and pass its data as arguments and results.");
    }
    expect_end(keyword);
  }

  Command parse_if(const Token& keyword) {
    const Nesting nesting(*this);
    Command command{CommandKind::If, keyword.location, {}, parse_expression(), parse_block()};
    if (is("elseif")) {
      command.otherwise.push_back(parse_if(take()));
    } else if (accept("else")) {
      command.otherwise = parse_block();
    }
    return command;
  }

  Command parse_for(const Token& keyword) {
    const bool is_in_parentheses = accept("(");
    Command command{CommandKind::For, keyword.location, {parse_name()}};
    expect("=");
    command.value = parse_expression();
    if (is_in_parentheses) expect(")");
    command.body = parse_block();
    return command;
  }

  void parse_do_until(Block& block) {
    const Node is_first = hidden_name("first");
    const Location location = take().location;
    block.push_back(assignment(is_first, operator_node("true", {}, location)));
    Block body = {assignment(is_first, operator_node("false", {}, location))};
    ++open_do_loops_;
    for (Command& command : parse_block()) body.push_back(std::move(command));
    --open_do_loops_;
    if (!is_word("until")) throw UserError("syntax", location, "this 'do' has no 'until'");
    take();
    const Node goes_on =
        operator_node("not", {operator_node("internal_truth", {parse_expression()}, location)}, location);
    block.push_back(
        {CommandKind::While, location, {}, {NodeKind::OrElse, location, "", {is_first, goes_on}}, body});
  }

  Block parse_cases(const Node& subject) {
    const Nesting nesting(*this);
    skip_separators();
    if (accept("otherwise")) return parse_block();
    if (!is("case")) return {};
    const Location location = take().location;
    const Node label = parse_expression();
    return {{CommandKind::If,
             location,
             {},
             operator_node("internal_matches", {subject, label}, location),
             parse_block(),
             parse_cases(subject)}};
  }

  void parse_persistent(const Token& keyword, Block& block) {
    while (!is_separator()) {
      const Node name = parse_name();
      block.push_back({CommandKind::Persistent, keyword.location, {name}});
      if (!accept("=")) continue;
      const Node is_unset{NodeKind::Apply, name.location, "", {name_node("isempty", name.location), name}};
      block.push_back({CommandKind::If, name.location, {}, is_unset, {assignment(name, parse_expression())}});
    }
  }

  static Command update(const Node& target, const std::string& function, const Node& operand) {
    check_target(target);
    return assignment(target, operator_node(function, {target, operand}, target.location));
  }

  std::string take_step() {
    take();
    return take().text == "+" ? "plus" : "minus";
  }

  Command parse_simple_command() {
    const Location location = peek().location;
    const Node one{.kind = NodeKind::Number, .location = location, .number = 1};
    if (is_step()) {
      const std::string function = take_step();
      return update(parse_postfix(), function, one);
    }
    const Node left = parse_expression();
    if (is_step()) return update(left, take_step(), one);
    if (is_in(kUpdates)) {
      const std::string& function = kUpdates.at(take().text);
      return update(left, function, parse_expression());
    }
    if (!accept("=")) return {CommandKind::Evaluate, location, {}, left};
    std::vector<Node> targets;
    if (left.kind != NodeKind::Matrix) targets.push_back(left);
    // Compaan's lists of results run over several lines.
    for (size_t row = 0; left.kind == NodeKind::Matrix && row < left.children.size(); ++row) {
      targets.insert(targets.end(), left.children[row].children.begin(), left.children[row].children.end());
    }
    for (const Node& target : targets) check_target(target);
    return {targets.empty() ? CommandKind::Evaluate : CommandKind::Assign, location, targets,
            parse_expression()};
  }

  static void check_target(const Node& target) {
    if (target.kind == NodeKind::Name || target.kind == NodeKind::Ignored) return;
    if (target.kind != NodeKind::Apply && target.kind != NodeKind::Field &&
        target.kind != NodeKind::CellIndex) {
      throw UserError("syntax", target.location, "only a variable can be assigned to",
                      "To compare, write '=='.");
    }
    check_target(target.children[0]);
  }

  // Each operator makes the tree one deeper.
  const Token& take_operator() {
    if (++operators_ > limits::kMatlabOperators) {
      refuse_past_limit(peek().location, "this has more operators", limits::kMatlabOperators,
                        "Split it into several statements.");
    }
    return take();
  }

  Node parse_expression() {
    const Nesting nesting(*this);
    return parse_level(0);
  }

  Node parse_level(size_t level) {
    if (level == kLevels.size()) return parse_prefixed(&Parser::parse_powers);
    if (kLevels[level].empty()) return parse_range(level + 1);
    Node left = parse_level(level + 1);
    while (is_in(kLevels[level]) && !(is_step() && is_separator(2))) {
      const Token& symbol = take_operator();
      Node both = operator_node(kLevels[level].at(symbol.text), {}, symbol.location);
      if (level < 2) both.kind = level == 0 ? NodeKind::OrElse : NodeKind::AndAlso;
      both.children.push_back(std::move(left));
      both.children.push_back(parse_level(level + 1));
      left = std::move(both);
    }
    return left;
  }

  Node parse_range(size_t level) {
    Node left = parse_level(level);
    while (is(":")) {
      const Location location = take_operator().location;
      left = operator_node("colon", {left, parse_level(level)}, location);
      if (accept(":")) left.children.push_back(parse_level(level));
    }
    return left;
  }

  Node parse_prefixed(Node (Parser::*parse_operand)()) {
    if (!is_in(kPrefixes)) return (this->*parse_operand)();
    const Nesting nesting(*this);
    const Token& symbol = take();
    if (symbol.text == "~" && (is(",") || is("]"))) return {NodeKind::Ignored, symbol.location};
    return operator_node(kPrefixes.at(symbol.text), {parse_prefixed(parse_operand)}, symbol.location);
  }

  // Powers and transposes share a level, and go from left to right.
  Node parse_powers() {
    Node left = parse_postfix();
    while (is_in(kPowers) || is_in(kTransposes)) {
      const Token& symbol = take_operator();
      left = kPowers.contains(symbol.text)
                 ? operator_node(kPowers.at(symbol.text), {left, parse_prefixed(&Parser::parse_postfix)},
                                 symbol.location)
                 : parse_suffixes(operator_node(kTransposes.at(symbol.text), {left}, symbol.location));
    }
    return left;
  }

  Node parse_postfix() { return parse_suffixes(parse_primary()); }

  Node parse_suffixes(Node left) {
    while (is("(") || is("{") || is(".")) {
      const std::string& symbol = take_operator().text;
      Node whole{NodeKind::Field, left.location, "", {left}};
      if (symbol != ".") {
        whole.kind = symbol == "(" ? NodeKind::Apply : NodeKind::CellIndex;
        for (Node& item : parse_list(symbol == "(" ? ")" : "}")) whole.children.push_back(std::move(item));
      } else if (accept("(")) {
        whole.children.push_back(parse_expression());
        expect(")");
      } else if (left.kind == NodeKind::Name) {
        whole = name_node(left.text + "." + parse_name().text, left.location);
      } else {
        whole.children.push_back({NodeKind::Text, peek().location, parse_name().text});
      }
      left = std::move(whole);
    }
    return left;
  }

  std::vector<Node> parse_list(std::string_view closing) {
    std::vector<Node> items;
    while (!accept(closing)) {
      if (!items.empty() && !accept(",")) fail_here(fmt::format("',' or '{}'", closing));
      const bool is_colon = is(":") && (is(",", 1) || is(closing, 1));
      items.push_back(is_colon ? Node{NodeKind::Colon, take().location} : parse_expression());
    }
    return items;
  }

  Node parse_rows(NodeKind kind, std::string_view closing) {
    Node matrix{kind, take().location};
    bool starts_row = true;
    const int outer = operators_;
    while (!accept(closing)) {
      if (accept(",")) continue;
      if (accept(";")) {
        starts_row = true;
        continue;
      }
      if (std::exchange(starts_row, false)) matrix.children.push_back({NodeKind::Row, peek().location});
      if (++elements_ > limits::kMatlabListedElements) {
        refuse_past_limit(peek().location, "this lists more elements", limits::kMatlabListedElements,
                          "Pass the table as an argument.");
      }
      // Elements stand side by side, so only the longest makes the tree deeper.
      const int longest = std::exchange(operators_, outer);
      matrix.children.back().children.push_back(parse_expression());
      operators_ = std::max(operators_, longest);
      if (!is(",") && !is(";") && !is(closing)) fail_here(fmt::format("',', ';' or '{}'", closing));
    }
    return matrix;
  }

  Node parse_primary() {
    const Token& token = peek();
    switch (token.kind) {
      case Token::Kind::Number: return {NodeKind::Number, take().location, token.text, {}, token.number};
      case Token::Kind::Imaginary:
        return {NodeKind::Imaginary, take().location, token.text, {}, token.number};
      case Token::Kind::Text: return {NodeKind::Text, take().location, token.text};
      case Token::Kind::Name:
        return token.text == "end" ? Node{NodeKind::End, take().location} : parse_name();
      default: break;
    }
    if (is("[")) return parse_rows(NodeKind::Matrix, "]");
    if (is("{")) return parse_rows(NodeKind::Cell, "}");
    if (accept("(")) {
      Node inner = parse_expression();
      expect(")");
      return inner;
    }
    if (!accept("@")) fail_here("a value");
    if (!accept("(")) return {NodeKind::Handle, token.location, parse_name().text};
    const std::vector<std::string> parameters = parse_names(")");
    Node lambda{NodeKind::Lambda, token.location, "", {parse_expression()}};
    for (const std::string& parameter : parameters)
      lambda.children.push_back(name_node(parameter, token.location));
    return lambda;
  }

  std::vector<Token> tokens_;
  size_t at_ = 0;
  int depth_ = 0;
  int operators_ = 0;    // In the present statement.
  size_t elements_ = 0;  // Likewise.
  size_t statements_ = 0;
  int open_do_loops_ = 0;
};

}  // namespace

Unit parse(const std::shared_ptr<const SourceFile>& source) {
  Tokens tokens = tokenize(source);
  Unit unit{source, std::move(tokens.pragmas), {std::filesystem::path(source->path).stem(), {source, 1, 1}}};
  Parser(std::move(tokens.tokens)).parse_file(unit);
  const auto prepare = [](Routine& routine) {
    expand_properties(routine);
    add_existence_flags(routine);
    prepare_flow(routine);
  };
  prepare(unit.script);
  std::ranges::for_each(unit.functions, prepare);
  return unit;
}

}  // namespace kpnc::matlab
