// Indented lines of C or C++.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <vector>

#include "model/support/diagnostic.hpp"

namespace kpnc::c {

class Writer {
 public:
  template <typename... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    add_line(fmt::format(format, std::forward<Arguments>(arguments)...));
  }
  // "HEAD {", after which lines are indented. The head may be empty.
  template <typename... Arguments>
  void open(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    open_block(fmt::format(format, std::forward<Arguments>(arguments)...));
  }
  void otherwise(std::string_view head = "else");  // "} HEAD {"
  void close(std::string_view after = "");         // "}AFTER"

  // close_to(d) closes the blocks that were opened since depth() returned d.
  size_t depth() const { return depth_; }
  void close_to(size_t depth);

  void blank();
  // The text may be anything, even the user's: it cannot escape the comment.
  void comment(std::string_view text);
  // "sobel.m:8: gx = ...", or nothing if the place is not known.
  void quote_source(const Location& location);

  const std::string& text() const { return text_; }

 private:
  void add_line(std::string_view text);
  void open_block(std::string_view head);

  std::string text_;
  size_t depth_ = 0;
};

// Any bytes, as a C string with its quotes.
std::string string_literal(std::string_view text);

// The text on one line, such that it cannot end or continue a // comment.
std::string comment_text(std::string_view text);

// "sobel.m:8", without folders so that output does not depend on where kpnc ran. Empty if not known.
std::string short_place(const Location& location);

std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");

}  // namespace kpnc::c
