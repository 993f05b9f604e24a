// The parsers' position in the tokens of a file, and the errors for a token that is not the expected one.
#pragma once

#include <map>
#include <string_view>

#include "frontend/matlab/syntax/lexer.hpp"

namespace kpnc::matlab {

// From an operator's symbol to the function that it stands for: "+" to "plus".
using Operators = std::map<std::string, std::string>;

class TokenCursor {
 public:
  // Counts one level of nesting for its own lifetime, and refuses a tree too deep for the stack.
  class Nesting {
   public:
    explicit Nesting(TokenCursor& cursor);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --depth_; }

   private:
    int& depth_;
  };

  explicit TokenCursor(std::vector<Token> tokens) : tokens_(std::move(tokens)) {}

  size_t position() const { return at_; }
  // Past the end, these give EndOfFile.
  const Token& peek(size_t ahead = 0) const { return tokens_[std::min(at_ + ahead, tokens_.size() - 1)]; }
  const Token& take() { return tokens_[std::min(at_++, tokens_.size() - 1)]; }

  // Whether the token is this symbol or keyword.
  bool is(std::string_view text, size_t ahead = 0) const;
  bool is_in(const Operators& operators) const;
  // Whether the token ends a statement.
  bool is_separator(size_t ahead = 0) const;
  // Whether the token is this name.
  bool is_word(std::string_view word) const;
  // Whether Octave's ++ or -- comes next.
  bool is_step() const { return (is("+") && is("+", 1)) || (is("-") && is("-", 1)); }

  // Takes the token if it is this symbol or keyword.
  bool accept(std::string_view text) { return is(text) && (take(), true); }
  void expect(std::string_view text);
  void skip_separators();
  Node parse_name();
  // The names of parameters or results, and the closing bracket.
  std::vector<std::string> parse_names(std::string_view closing);

  [[noreturn]] void fail_here(std::string_view wanted) const;
  // "`what` than the limit of `limit`".
  [[noreturn]] void refuse_past_limit(std::string_view what, size_t limit, const std::string& way_out) const;

 private:
  std::vector<Token> tokens_;
  size_t at_ = 0;
  int depth_ = 0;
};

}  // namespace kpnc::matlab
