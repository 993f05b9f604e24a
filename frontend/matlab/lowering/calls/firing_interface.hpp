// How a Program hands arrays to a Function and takes them back. A small array passes as scalar arguments or
// results. A large one lies in the function's state, which other firings fill or empty an element at a time.
#pragma once

#include "frontend/matlab/targets/target.hpp"
#include "model/program/kernel.hpp"

namespace kpnc::matlab {

constexpr int64_t kMostScalarsForAnArray = 32;

// A function that has been lowered for calls as one firing.
struct Firing {
  // An argument or a result.
  struct Port {
    Storage storage;              // Inside the function.
    std::optional<size_t> mover;  // For a large array: the function that puts or gets one element.
  };

  size_t function = 0;       // In Kernel::functions.
  std::vector<Port> inputs;  // The arguments that are data.
  std::vector<Port> outputs;
  std::vector<bool> stays_complex;  // For each result, whether it is Realness::Complex.
};

// Gives the function arguments, results and state for the firing's ports, and adds it to the kernel. Sets
// Firing::function and the movers.
void add_to_kernel(Kernel& kernel, Function function, Firing& firing);

}  // namespace kpnc::matlab
