#include "frontend/matlab/syntax/lexer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <sstream>

namespace kpnc::matlab {
namespace {

using TokenKind = Token::Kind;

const Names kKeywords = {"break",     "case",      "catch",  "classdef",    "continue", "else",
                         "elseif",    "end",       "endfor", "endfunction", "endif",    "endparfor",
                         "endswitch", "endwhile",  "for",    "function",    "global",   "end_try_catch",
                         "if",        "otherwise", "parfor", "persistent",  "return",   "switch",
                         "try",       "while"};
// Longer ones first.
const std::vector<std::string> kSymbols = {
    ".**", ".*=", "./=", ".^=", ".*", "./", ".\\", ".^", ".'", "==", "~=", "!=", "<=", ">=", "&&", "||", "+=",
    "-=",  "*=",  "/=",  "^=",  "|=", "&=", "**",  "+",  "-",  "*",  "/",  "\\", "^",  "<",  ">",  "&",  "|",
    "~",   "!",   "=",   "(",   ")",  "[",  "]",   "{",  "}",  ",",  ";",  ":",  ".",  "@",  "'"};
const std::map<std::string, std::string> kSpellings = {{"!=", "~="}, {"!", "~"}, {"**", "^"}, {".**", ".^"}};

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
bool is_letter(char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || byte == '_';
}
bool is_blank(char byte) { return byte == ' ' || byte == '\t' || byte == '\f' || byte == '\v'; }
bool is_one_of(char byte, std::string_view bytes) { return bytes.find(byte) != std::string_view::npos; }

class Lexer {
 public:
  explicit Lexer(const std::shared_ptr<const SourceFile>& source) : source_(source), text_(source->text) {
    if (text_.starts_with("\xEF\xBB\xBF")) at_ = 3;
    if (text_.find('\0') != std::string_view::npos) {
      throw UserError("text-encoding", {source},
                      "the file holds zero bytes, as UTF-16 text and binary files do",
                      "Save it as plain text in UTF-8.");
    }
  }

  Tokens run() && {
    while (skip_blanks(), at_ < text_.size()) next_token();
    if (!open_.empty()) {
      throw UserError(
          "syntax", open_.back().location,
          fmt::format("this '{}' is never closed", open_.back().text == "({" ? '{' : open_.back().text[0]));
    }
    add(TokenKind::Newline, here(), "\n");
    add(TokenKind::EndOfFile, here(), "");
    return std::move(result_);
  }

 private:
  char peek(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\n'; }
  bool is_at_line_end() const { return peek() == '\n' || peek() == '\r'; }
  Location here() const { return {source_, line_, static_cast<int>(at_ - line_start_) + 1}; }
  bool is_in_matrix() const { return !open_.empty() && is_one_of(open_.back().text[0], "[{"); }

  void add(TokenKind kind, const Location& location, std::string text, double number = 0) {
    follows_value_ = kind == TokenKind::Symbol ? is_one_of(text.back(), ")]}'")
                                               : kind != TokenKind::Keyword && kind != TokenKind::Newline;
    result_.tokens.push_back({kind, location, std::move(text), number});
  }

  std::string_view rest_of_line() {
    const size_t start = at_;
    while (!is_at_line_end()) ++at_;
    return text_.substr(start, at_ - start);
  }

  void pass_line_end() {
    if (at_ >= text_.size()) return;
    at_ += text_.substr(at_, 2) == "\r\n" ? 2 : 1;
    line_start_ = at_;
    ++line_;
  }

  void skip_blanks() {
    const size_t start = at_;
    while (at_ < text_.size()) {
      if (is_blank(peek())) {
        ++at_;
      } else if (text_.substr(at_, 3) == "...") {
        rest_of_line();
        pass_line_end();
        skip_comment_lines();
      } else {
        break;
      }
    }
    follows_blank_ = at_ > start;
  }

  void skip_comment_lines() {
    while (true) {
      while (is_blank(peek())) ++at_;
      if (!is_one_of(peek(), "%#")) return;
      skip_comment();
      pass_line_end();
    }
  }

  // 1 if the current line opens a block comment, -1 if it closes one.
  int block_marker() const {
    std::string_view line = text_.substr(line_start_, at_ - line_start_);
    if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
    std::string marks;
    std::copy_if(line.begin(), line.end(), std::back_inserter(marks),
                 [](char byte) { return !is_blank(byte); });
    if (marks == "%{" || marks == "#{") return 1;
    return marks == "%}" || marks == "#}" ? -1 : 0;
  }

  void skip_comment() {
    const Location location = here();
    std::string comment(rest_of_line().substr(1));
    for (int depth = std::max(block_marker(), 0); depth > 0 && at_ < text_.size(); depth += block_marker()) {
      pass_line_end();
      rest_of_line();
    }
    const size_t end = comment.find(';');
    if (end == std::string::npos || !is_letter(comment[0])) return;
    std::istringstream words(comment.substr(0, end));
    Pragma pragma{location, {}};
    for (std::string word; words >> word;) pragma.words.push_back(word);
    result_.pragmas.push_back(pragma);
  }

  bool starts_statement() const {
    if (result_.tokens.empty()) return true;
    const Token& last = result_.tokens.back();
    return open_.empty() && (last.kind == TokenKind::Newline ||
                             (last.kind == TokenKind::Symbol && is_one_of(last.text[0], ",;")));
  }

  // Whether a new element starts here, after a blank in brackets: [a -b] has two, and [a - b] one.
  bool starts_element() const {
    if (is_one_of(peek(), "+-")) return !is_blank(peek(1));
    if (is_one_of(peek(), "~!")) return peek(1) != '=';
    return is_letter(peek()) || is_digit(peek()) || is_one_of(peek(), "([{'\"@") ||
           (peek() == '.' && is_digit(peek(1)));
  }

  void next_token() {
    if (is_one_of(peek(), "%#")) return skip_comment();
    if (is_at_line_end()) {
      if (open_.empty()) add(TokenKind::Newline, here(), "\n");
      if (is_in_matrix()) add(TokenKind::Symbol, here(), ";");
      return pass_line_end();
    }
    if (is_in_matrix() && follows_value_ && follows_blank_ && starts_element())
      add(TokenKind::Symbol, here(), ",");
    if (is_letter(peek())) return read_word();
    if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) return read_number();
    if (peek() == '"' || (peek() == '\'' && !follows_value_)) return read_text();
    read_symbol();
  }

  void read_word() {
    const Location location = here();
    const bool is_first = starts_statement();
    const bool is_field = !result_.tokens.empty() && result_.tokens.back().kind == TokenKind::Symbol &&
                          result_.tokens.back().text == ".";
    std::string word;
    while (is_letter(peek()) || is_digit(peek())) word += text_[at_++];
    const bool is_keyword = kKeywords.contains(word) && !is_field && !(word == "end" && !open_.empty());
    add(is_keyword ? TokenKind::Keyword : TokenKind::Name, location, word);
    if (is_keyword) return;
    if (is_first && word != "until" && word != "do" && has_command_words(word)) {
      return read_command_words();
    }
    seen_.insert(word);
  }

  bool has_command_words(const std::string& name) const {
    size_t ahead = 0;
    while (is_blank(peek(ahead))) ++ahead;
    const char first = peek(ahead);
    if (seen_.contains(name)) {
      // No expression has two names in a row, so "clear all" is a command even after a plain "clear".
      std::string next;
      while (is_letter(peek(ahead)) || is_digit(peek(ahead))) next += peek(ahead++);
      return is_letter(first) && !kKeywords.contains(next) && next != "until";
    }
    return ahead > 0 && (is_letter(first) || is_digit(first) || is_one_of(first, "'\"") ||
                         (first == '-' && is_letter(peek(ahead + 1))));
  }

  void read_command_words() {
    add(TokenKind::Symbol, here(), "(");
    const auto is_at_end = [&] { return is_at_line_end() || is_one_of(peek(), ",;%#"); };
    for (bool is_first = true; skip_blanks(), !is_at_end(); is_first = false) {
      if (!is_first) add(TokenKind::Symbol, here(), ",");
      if (is_one_of(peek(), "'\"")) {
        read_text();
        continue;
      }
      const Location location = here();
      std::string word;
      while (!is_at_end() && !is_blank(peek())) word += text_[at_++];
      add(TokenKind::Text, location, word);
    }
    add(TokenKind::Symbol, here(), ")");
  }

  void read_number() {
    const Location location = here();
    if (peek() == '0' && is_one_of(peek(1), "xXbB")) return read_bit_pattern();
    std::string digits;
    const auto take_digits = [&] {
      while (is_digit(peek())) digits += text_[at_++];
    };
    take_digits();
    if (peek() == '.' && !is_one_of(peek(1), "*/\\^'") && !(peek(1) == '.' && peek(2) == '.')) {
      digits += text_[at_++];
      take_digits();
    }
    if (is_one_of(peek(), "eEdD") && (is_digit(peek(1)) || (is_one_of(peek(1), "+-") && is_digit(peek(2))))) {
      digits += {'e', peek(1)};
      at_ += 2;
      take_digits();
    }
    const bool is_imaginary = is_one_of(peek(), "ijIJ") && !is_letter(peek(1)) && !is_digit(peek(1));
    if (is_imaginary) ++at_;
    add(is_imaginary ? TokenKind::Imaginary : TokenKind::Number, location, digits,
        std::strtod(digits.c_str(), nullptr));
  }

  // 0xFF is uint8(255): the digits decide the class, unless a suffix such as u16 does.
  void read_bit_pattern() {
    const Location location = here();
    const bool is_hex = is_one_of(peek(1), "xX");
    std::string digits;
    for (at_ += 2; is_one_of(peek(), is_hex ? "0123456789abcdefABCDEF" : "01");) digits += text_[at_++];
    size_t bits = 8;
    while (bits < digits.size() * (is_hex ? 4 : 1)) bits *= 2;
    std::string suffix;
    while (is_letter(peek()) || is_digit(peek())) suffix += text_[at_++];
    if (digits.empty() || bits > 64 || !Names{"", "u8", "u16", "u32", "u64"}.contains(suffix)) {
      throw UserError("syntax", location, "this number cannot be read",
                      "Write it as 0xFF, 0xFFu16 or 0b1010.");
    }
    add(TokenKind::Name, location, "uint" + (suffix.empty() ? std::to_string(bits) : suffix.substr(1)));
    add(TokenKind::Symbol, location, "(");
    const unsigned long long number = std::strtoull(digits.c_str(), nullptr, is_hex ? 16 : 2);
    add(TokenKind::Number, location, std::to_string(number), static_cast<double>(number));
    add(TokenKind::Symbol, location, ")");
  }

  // After a backslash in double quotes.
  char read_escape() {
    constexpr std::string_view kLetters = "abfnrtv";
    if (is_one_of(peek(), kLetters)) return "\a\b\f\n\r\t\v"[kLetters.find(text_[at_++])];
    const int base = peek() == 'x' ? 16 : 8;
    const std::string_view digits = base == 16 ? text_.substr(at_ + 1, 2) : text_.substr(at_, 3);
    unsigned code = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), code, base);
    if (error != std::errc()) return text_[at_++];
    at_ = static_cast<size_t>(end - text_.data());
    return static_cast<char>(code);
  }

  void read_text() {
    const Location location = here();
    const char quote = text_[at_++];
    std::string text;
    while (peek() != quote || peek(1) == quote) {
      if (is_at_line_end()) throw UserError("syntax", location, "this text has no closing quote");
      char byte = text_[at_++];
      if (byte == quote) ++at_;
      if (quote == '"' && byte == '\\' && !is_at_line_end()) byte = read_escape();
      text += byte;
    }
    ++at_;
    add(TokenKind::Text, location, text);
  }

  void read_symbol() {
    const Location location = here();
    const auto found = std::find_if(kSymbols.begin(), kSymbols.end(), [&](const std::string& symbol) {
      return text_.substr(at_).starts_with(symbol);
    });
    if (found == kSymbols.end()) {
      const auto byte = static_cast<unsigned char>(peek());
      if (byte > ' ' && byte < 0x7F)
        throw UserError("syntax", location, fmt::format("'{}' has no meaning here", peek()));
      throw UserError("text-encoding", location,
                      fmt::format("the byte 0x{:02X} has no meaning outside comments and text", byte),
                      "Retype it: word processors and web pages put in their own blanks, quotes and dashes.");
    }
    at_ += found->size();
    const bool follows_at = !result_.tokens.empty() && result_.tokens.back().kind == TokenKind::Symbol &&
                            result_.tokens.back().text == "@";
    // Blanks do not separate the subscripts of c{k + 1}.
    const bool opens_subscripts = *found == "{" && follows_value_ && !follows_blank_;
    add(TokenKind::Symbol, location, kSpellings.contains(*found) ? kSpellings.at(*found) : *found);
    if (is_one_of(found->front(), "([{")) {
      open_.push_back({TokenKind::Symbol, location, follows_at ? "(@" : opens_subscripts ? "({" : *found});
    } else if (is_one_of(found->front(), ")]}") && !open_.empty()) {
      // The body of an anonymous function starts after its parameters.
      if (open_.back().text == "(@") follows_value_ = false;
      open_.pop_back();
    }
  }

  std::shared_ptr<const SourceFile> source_;
  std::string_view text_;
  size_t at_ = 0;
  size_t line_start_ = 0;
  int line_ = 1;
  bool follows_value_ = false;
  bool follows_blank_ = false;
  // The open brackets. "(@" opens the parameters of an anonymous function, and "({" subscripts in braces.
  std::vector<Token> open_;
  // Names that have occurred outside command syntax. They may be variables, so "a -b" then subtracts.
  Names seen_;
  Tokens result_;
};

}  // namespace

bool is_identifier(std::string_view word) {
  return !word.empty() && is_letter(word[0]) &&
         std::ranges::all_of(word, [](char byte) { return is_letter(byte) || is_digit(byte); });
}

Tokens tokenize(const std::shared_ptr<const SourceFile>& source) { return Lexer(source).run(); }

}  // namespace kpnc::matlab
