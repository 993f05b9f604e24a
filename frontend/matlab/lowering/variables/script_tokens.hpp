// The arrays of a script in Compaan's dialect. They have no sizes, and each element is a token of a C type
// that C functions make and take: [a(i, j)] = Source(). calls/linked_calls.hpp has those calls.
#pragma once

#include "frontend/matlab/targets/target.hpp"

namespace kpnc::matlab {

struct CallFrame;

class ScriptTokens {
 public:
  // Collects the variables of the block that hold tokens: those that are assigned with subscripts or by a C
  // function, or that have a %typedef.
  void find(CallFrame& frame, const Block& block);
  bool contains(const std::string& name) const { return names_.contains(name); }

 private:
  Names names_;
};

// The element that "a" or "a(i, j)" names, with its present value. The first use allocates the array.
Write token_of(CallFrame& frame, const Node& node);

}  // namespace kpnc::matlab
