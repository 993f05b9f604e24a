// Runs a check on many random programs, and shrinks those that fail it.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <optional>

#include "driver/options.hpp"
#include "model/program/array_data.hpp"
#include "tests/random/routes.hpp"

namespace kpnc::random {

struct Toolchain {
  const char* c;
  const char* cxx;
  const char* contraction;  // What it does when it is not told.
};

// One program, with everything else that its seed decides.
struct Trial {
  RandomProgram program;
  Language language;
  uint64_t seed;
  ParameterValues sizes;
  bool has_fixed_sizes;
  // If it is built as users build, with -O3 -march=native. Its data then hold extreme values.
  std::optional<Toolchain> toolchain;

  std::string file_name() const { return language == Language::C ? "kernel.c" : "kernel.m"; }
  Dice dice() const { return Dice(~seed); }

  // For all that this process builds from now on.
  void choose_compilers() const;
  RunData inputs(const Kernel& kernel, const ParameterValues& at_sizes) const;

  Options options(const std::string& path) const {
    Options options{.kernel = path};
    if (has_fixed_sizes) options.frontend.parameters = sizes;
    for (const std::string& argument : language == Language::C ? Words{} : matlab_arguments(program))
      options.frontend.arguments.push_back(parse_argument(argument));
    return options;
  }

  Words words() const {
    Words words;
    for (const std::string& argument : language == Language::C ? Words{} : matlab_arguments(program))
      words = words + Words{"--arg", argument};
    for (const auto& [name, value] : has_fixed_sizes ? sizes : ParameterValues{})
      words = words + Words{"--param", fmt::format("{}={}", name, value)};
    return words;
  }
};

// As a .mat file for --input.
void save_arguments(const std::string& path, const Kernel& kernel, const RunData& inputs);

// Throws, or returns a status other than 0, if the program in the file shows a fault. It first prints the
// name of each stage on a line of standard output, so that a shrunk program fails where the original did.
using Check = std::function<int(const Trial&, const std::string& path)>;

// The status of a Check whose program kpnc refuses with good cause, so that no bits are compared.
constexpr int kRightlyRefused = 77;

void announce(const std::string& stage);

struct Failure {
  std::string stage;
  std::string text;
  bool is_right_refusal = false;
};

// In a process of its own, so that a crash or an endless analysis is a failure like any other.
std::optional<Failure> attempt(const Trial& trial, const Check& check);

// Leaves the simplest program found that fails at the same stage.
void shrink(Trial& trial, Failure& failure, const Check& check);

// Each failure fails the running test, and is saved in the working folder.
void run_campaign(const Route& route, Language language, const Check& check);

}  // namespace kpnc::random
