#include "frontend/c/reader/syntax_limits.hpp"

#include <fmt/core.h>

#include "model/support/limits.hpp"

namespace kpnc::c_source {

void SyntaxLimits::descend(const Location& location) {
  // check_text_limits has seen the text, but macros and calls can nest more deeply than that shows.
  if (++depth_ > limits::kCOperators + limits::kNesting) {
    throw UserError("too-deep", location,
                    fmt::format("this has more operators than the limit of {}", limits::kCOperators),
                    "Split it into several statements.");
  }
  if (++nodes_ > limits::kCSyntaxNodes) {
    throw UserError(
        "too-long", location,
        fmt::format("with its macros expanded, this kernel's syntax tree passes the limit of {} nodes",
                    limits::kCSyntaxNodes),
        "Split it, or write the macros that use other macros many times as functions or loops.");
  }
}

void SyntaxLimits::add_statements(size_t count, const Location& location) {
  statements_ += count;
  if (statements_ <= limits::kWrittenStatements) return;
  throw UserError(
      "too-long", location,
      fmt::format("this kernel has more statements than the limit of {}", limits::kWrittenStatements),
      "Split it, or write repeated statements as a loop.");
}

}  // namespace kpnc::c_source
