// Functions and statements. expression_parser.hpp has the expressions in them.
#include "frontend/matlab/syntax/parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "frontend/matlab/syntax/clears.hpp"
#include "frontend/matlab/syntax/expression_parser.hpp"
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

const Operators kUpdates = {{"+=", "plus"},   {"-=", "minus"},  {"*=", "mtimes"},   {"/=", "mrdivide"},
                            {"^=", "mpower"}, {".*=", "times"}, {"./=", "rdivide"}, {".^=", "power"},
                            {"|=", "or"},     {"&=", "and"}};
const std::map<std::string, CommandKind> kJumps = {
    {"break", CommandKind::Break}, {"continue", CommandKind::Continue}, {"return", CommandKind::Return}};

class Parser {
 public:
  explicit Parser(std::vector<Token> tokens) : tokens_(std::move(tokens)), expressions_(tokens_) {}

  void parse_file(Unit& unit) {
    unit.script.body = parse_block();
    while (tokens_.peek().kind != Token::Kind::EndOfFile) {
      if (!tokens_.is("function")) tokens_.fail_here("a statement");
      unit.functions.push_back(parse_function());
      const Block more = parse_block();
      if (unit.script.body.empty() && (!more.empty() || tokens_.is("end"))) {
        throw UserError("syntax", more.empty() ? tokens_.peek().location : more[0].location,
                        "this is outside every function",
                        "Remove an 'end' that is too many. If a function is nested in another, move it "
                        "out, and pass it what it needs as arguments.");
      }
      unit.script.body.insert(unit.script.body.end(), more.begin(), more.end());
    }
  }

 private:
  void expect_end(const Token& opening) {
    if (tokens_.accept("end") || tokens_.accept("end" + opening.text) ||
        (opening.text == "try" && tokens_.accept("end_try_catch")))
      return;
    throw UserError("syntax", opening.location, fmt::format("this '{}' has no 'end'", opening.text));
  }

  Node hidden_name(std::string_view purpose) {
    return name_node(fmt::format("{}{}{}", kHiddenMark, purpose, tokens_.position()),
                     tokens_.peek().location);
  }

  Routine parse_function() {
    Routine routine{.location = tokens_.take().location};
    if (tokens_.accept("[")) {
      routine.results = tokens_.parse_names("]");
      tokens_.expect("=");
    } else if (tokens_.is("=", 1)) {
      routine.results = {tokens_.parse_name().text};
      tokens_.take();
    }
    routine.name = tokens_.parse_name().text;
    if (tokens_.accept("(")) routine.parameters = tokens_.parse_names(")");
    while (tokens_.skip_separators(), tokens_.is_word("arguments") && tokens_.is_separator(1))
      parse_arguments_block(routine);
    for (Command& command : parse_block()) routine.body.push_back(std::move(command));
    if (!tokens_.accept("end")) tokens_.accept("endfunction");
    return routine;
  }

  // The argument, converted to a declared size such as (1,:) or (3,1). Nothing if no value needs converting.
  static std::optional<Node> resized(const Node& name, const std::vector<Node>& size) {
    if (size.size() != 2) return std::nullopt;
    std::vector<Node> operands = {name};
    for (const Node& extent : size)
      operands.push_back(
          {.location = name.location, .number = extent.kind == NodeKind::Number ? extent.number : -1});
    if (operands[1].number == operands[2].number && operands[1].number <= 1) return std::nullopt;
    return operator_node("internal_sized", std::move(operands), name.location);
  }

  // An `arguments` block. Defaults, classes and sizes become statements, and validators are skipped. If
  // the last parameter has fields, they are name-value arguments: it is replaced by varargin, and filled from
  // that.
  void parse_arguments_block(Routine& routine) {
    Block& block = routine.body;
    Node named{NodeKind::Row, tokens_.take().location};
    while (tokens_.skip_separators(), !tokens_.accept("end")) {
      Node name = tokens_.parse_name();
      const Location location = name.location;
      if (tokens_.accept(".")) {
        if (named.children.empty()) block.push_back(assignment(name, operator_node("struct", {}, location)));
        name.text +=
            "." + named.children.emplace_back(Node{NodeKind::Text, location, tokens_.parse_name().text}).text;
        const Node given = operator_node("internal_named",
                                         {name_node(*parent_of(name.text), location), named.children.back(),
                                          name_node("varargin", location)},
                                         location);
        block.push_back(assignment(given.children[0], given));
      }
      const std::vector<Node> size = tokens_.accept("(") ? expressions_.parse_list(")") : std::vector<Node>();
      const std::string type = tokens_.peek().kind == Token::Kind::Name ? tokens_.take().text : "";
      if (tokens_.is("{")) expressions_.parse_primary();
      const Node is_given = operator_node("exist", {{NodeKind::Text, location, name.text}}, location);
      if (tokens_.accept("="))
        block.push_back({CommandKind::If,
                         location,
                         {},
                         is_given,
                         {},
                         {assignment(name, expressions_.parse_expression())}});
      // A string is held as a row of characters, so its declared size does not apply to those.
      if (const std::optional<Node> sized = type == "string" ? std::nullopt : resized(name, size))
        block.push_back({CommandKind::If, location, {}, is_given, {assignment(name, *sized)}});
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
    if (tokens_.peek().kind == Token::Kind::EndOfFile || (open_do_loops_ > 0 && tokens_.is_word("until")))
      return true;
    return tokens_.peek().kind == Token::Kind::Keyword &&
           (tokens_.peek().text.starts_with("end") || tokens_.peek().text.starts_with("else") ||
            tokens_.is("case") || tokens_.is("otherwise") || tokens_.is("catch") || tokens_.is("function"));
  }

  Block parse_block() {
    const TokenCursor::Nesting nesting(tokens_);
    Block block;
    while (tokens_.skip_separators(), !ends_block()) parse_command(block);
    return block;
  }

  void parse_command(Block& block) {
    expressions_.start_statement();
    if (++statements_ > limits::kWrittenStatements) {
      tokens_.refuse_past_limit("this file has more statements", limits::kWrittenStatements,
                                "Split it, or write repeated statements as a loop.");
    }
    if (tokens_.is_word("do") && tokens_.is_separator(1)) return parse_do_until(block);
    if (tokens_.peek().kind != Token::Kind::Keyword) {
      append_expanded(block, parse_simple_command());
      if (!tokens_.is_separator() && !ends_block()) tokens_.fail_here("the end of the statement");
      return;
    }
    const Token& keyword = tokens_.take();
    if (kJumps.contains(keyword.text)) return block.push_back({kJumps.at(keyword.text), keyword.location});
    if (keyword.text == "persistent") return parse_persistent(keyword, block);
    if (keyword.text == "global") {
      while (!tokens_.is_separator())
        block.push_back({CommandKind::Global, keyword.location, {tokens_.parse_name()}});
      return;
    }
    if (keyword.text == "if") {
      block.push_back(parse_if(keyword));
    } else if (keyword.text == "for" || keyword.text == "parfor") {
      block.push_back(parse_for(keyword));
    } else if (keyword.text == "while") {
      block.push_back(
          {CommandKind::While, keyword.location, {}, expressions_.parse_expression(), parse_block()});
    } else if (keyword.text == "switch") {
      const Node subject = hidden_name("switch");
      block.push_back(assignment(subject, expressions_.parse_expression()));
      for (Command& command : parse_cases(subject)) block.push_back(std::move(command));
    } else if (keyword.text == "try") {
      Block attempt = parse_block();
      // In "catch problem", the name is that of the exception, and not a statement.
      if (tokens_.accept("catch") && tokens_.peek().kind == Token::Kind::Name && tokens_.is_separator(1))
        tokens_.take();
      append_try(block, std::move(attempt), parse_block());
    } else {
      throw UserError("unsupported-syntax", keyword.location,
                      fmt::format("'{}' is not supported", keyword.text),
                      "Write a function, and pass its data as arguments and results.");
    }
    expect_end(keyword);
  }

  Command parse_if(const Token& keyword) {
    const TokenCursor::Nesting nesting(tokens_);
    Command command{CommandKind::If, keyword.location, {}, expressions_.parse_expression(), parse_block()};
    if (tokens_.is("elseif")) {
      command.otherwise.push_back(parse_if(tokens_.take()));
    } else if (tokens_.accept("else")) {
      command.otherwise = parse_block();
    }
    return command;
  }

  Command parse_for(const Token& keyword) {
    const bool is_in_parentheses = tokens_.accept("(");
    Command command{CommandKind::For, keyword.location, {tokens_.parse_name()}};
    tokens_.expect("=");
    command.value = expressions_.parse_expression();
    if (is_in_parentheses) tokens_.expect(")");
    command.body = parse_block();
    return command;
  }

  void parse_do_until(Block& block) {
    const Node is_first = hidden_name("first");
    const Location location = tokens_.take().location;
    block.push_back(assignment(is_first, operator_node("true", {}, location)));
    Block body = {assignment(is_first, operator_node("false", {}, location))};
    ++open_do_loops_;
    for (Command& command : parse_block()) body.push_back(std::move(command));
    --open_do_loops_;
    if (!tokens_.is_word("until")) throw UserError("syntax", location, "this 'do' has no 'until'");
    tokens_.take();
    const Node goes_on = operator_node(
        "not", {operator_node("internal_truth", {expressions_.parse_expression()}, location)}, location);
    block.push_back(
        {CommandKind::While, location, {}, {NodeKind::OrElse, location, "", {is_first, goes_on}}, body});
  }

  Block parse_cases(const Node& subject) {
    const TokenCursor::Nesting nesting(tokens_);
    tokens_.skip_separators();
    if (tokens_.accept("otherwise")) return parse_block();
    if (!tokens_.is("case")) return {};
    const Location location = tokens_.take().location;
    const Node label = expressions_.parse_expression();
    return {{CommandKind::If,
             location,
             {},
             operator_node("internal_matches", {subject, label}, location),
             parse_block(),
             parse_cases(subject)}};
  }

  void parse_persistent(const Token& keyword, Block& block) {
    while (!tokens_.is_separator()) {
      const Node name = tokens_.parse_name();
      block.push_back({CommandKind::Persistent, keyword.location, {name}});
      if (!tokens_.accept("=")) continue;
      const Node is_unset{NodeKind::Apply, name.location, "", {name_node("isempty", name.location), name}};
      block.push_back({CommandKind::If,
                       name.location,
                       {},
                       is_unset,
                       {assignment(name, expressions_.parse_expression())}});
    }
  }

  static Command update(const Node& target, const std::string& function, const Node& operand) {
    check_target(target);
    return assignment(target, operator_node(function, {target, operand}, target.location));
  }

  std::string take_step() {
    tokens_.take();
    return tokens_.take().text == "+" ? "plus" : "minus";
  }

  Command parse_simple_command() {
    const Location location = tokens_.peek().location;
    const Node one{.kind = NodeKind::Number, .location = location, .number = 1};
    if (tokens_.is_step()) {
      const std::string function = take_step();
      return update(expressions_.parse_postfix(), function, one);
    }
    const Node left = expressions_.parse_expression();
    if (tokens_.is_step()) return update(left, take_step(), one);
    if (tokens_.is_in(kUpdates)) {
      const std::string& function = kUpdates.at(tokens_.take().text);
      return update(left, function, expressions_.parse_expression());
    }
    if (!tokens_.accept("=")) return {CommandKind::Evaluate, location, {}, left};
    std::vector<Node> targets;
    if (left.kind != NodeKind::Matrix) targets.push_back(left);
    // Compaan's lists of results run over several lines.
    for (size_t row = 0; left.kind == NodeKind::Matrix && row < left.children.size(); ++row) {
      targets.insert(targets.end(), left.children[row].children.begin(), left.children[row].children.end());
    }
    for (const Node& target : targets) check_target(target);
    return {targets.empty() ? CommandKind::Evaluate : CommandKind::Assign, location, targets,
            expressions_.parse_expression()};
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

  TokenCursor tokens_;
  ExpressionParser expressions_;
  size_t statements_ = 0;
  int open_do_loops_ = 0;
};

}  // namespace

Unit parse(const std::shared_ptr<const SourceFile>& source) {
  Tokens tokens = tokenize(source);
  Unit unit{source, std::move(tokens.pragmas), {std::filesystem::path(source->path).stem(), {source, 1, 1}}};
  Parser(std::move(tokens.tokens)).parse_file(unit);
  const auto prepare = [](Routine& routine) {
    expand_clears(routine);
    expand_properties(routine);
    add_existence_flags(routine);
    prepare_flow(routine);
  };
  prepare(unit.script);
  std::ranges::for_each(unit.functions, prepare);
  return unit;
}

}  // namespace kpnc::matlab
