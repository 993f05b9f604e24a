// Derives networks from MATLAB text. Tests that include it must link the front end.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "frontend/matlab/matlab.hpp"
#include "tests/support/test_network.hpp"

namespace kpnc::test {

inline ArgumentSpec array(const std::string& name, Extent rows, Extent columns, Kind kind = Kind::I32) {
  return {.name = name, .type = kind, .shape = {std::move(rows), std::move(columns)}};
}

struct Derived : TestNetwork {
  Derived(const std::string& source, const std::vector<ArgumentSpec>& arguments = {},
          const NetworkOptions& options = {})
      : TestNetwork(
            matlab::read_program(std::make_shared<SourceFile>(SourceFile{"kernel.m", source}), {arguments}),
            options) {}
};

// The message with which the kernel is refused.
inline std::string refusal(const std::string& source, const std::vector<ArgumentSpec>& arguments = {},
                           const NetworkOptions& options = {}) {
  try {
    Derived(source, arguments, options);
  } catch (const UserError& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace kpnc::test
