// Indented text, which the printers of the forms write.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace kpnc {

class Outline {
 public:
  template <typename... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_.append(2 * depth_, ' ');
    text_ += fmt::format(format, std::forward<Arguments>(arguments)...) + '\n';
  }

  // Prints the heading, and then whatever `print` writes, indented one level further.
  template <typename Print>
  void nest(std::string_view heading, Print print) {
    line("{}", heading);
    ++depth_;
    print();
    --depth_;
  }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
  size_t depth_ = 0;
};

}  // namespace kpnc
