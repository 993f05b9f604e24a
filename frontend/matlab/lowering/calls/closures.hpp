// Function handles. Which function a handle calls is always known at compile time.
#pragma once

#include "frontend/matlab/lowering/frame.hpp"

namespace kpnc::matlab {

// An anonymous function with the values that it captured, or a handle to a named function.
struct Closure {
  const Node* source;  // A Lambda or a Handle.
  Callee home;         // The function that made it, whose file decides what the names in it mean.
  std::map<std::string, Tensor> captured;
};

Tensor make_closure(CallFrame& frame, const Node& node);
Values call_closure(CallFrame& frame, const Closure& closure, const Values& arguments, size_t count);

}  // namespace kpnc::matlab
