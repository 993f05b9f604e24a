// One for or while loop that is being lowered, and the lowering of a single iteration.
#pragma once

#include "frontend/matlab/lowering/frame.hpp"

namespace kpnc::matlab {

struct OpenLoop {
  OpenLoop(CallFrame& owner, const Command& statement);

  // Whether an iteration may read the value that the one before left in the variable.
  bool is_read(const std::string& name) const;
  // The variables that the body uses as subscripts of arrays.
  Names subscripts_in_body(bool in_branches) const;
  // Whether what the loop varies chooses among cells or fields, as in c{k}. It then has to be unrolled.
  bool picks_members() const;
  // Decides to unroll the loop, and throws Restart. Returns if that has been decided before.
  void restart_unrolled() const;

  // Whether no break or return has stopped the loop.
  Condition goes_on();
  // Gives a for loop's variable its value for this value of the counter.
  void take_value(const Index& counter);
  // Lowers the body once, under the condition goes_on().
  void run_iteration(const Index& counter);

  CallFrame& frame;
  const Command& command;
  const Location location;
  Names wanted;  // The variables that it assigns, and that a later iteration or the code after it may read.
  std::string counter_name;
  std::string counting_variable;                 // The variable that equals the counter, if one does.
  std::function<Tensor(const Index&)> value_of;  // Of a for loop's variable, from the counter.
  bool may_be_unrolled = false;                  // It has a constant number of iterations.
  bool is_peeled = false;                        // Its first iteration has been lowered by itself.
};

}  // namespace kpnc::matlab
