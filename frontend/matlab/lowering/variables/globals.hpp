// Global variables. The kernel's caller supplies them, or a function sets them outside all branches and
// loops. Inside a function they are ordinary variables, which are copied from and to here around each call.
#pragma once

#include <map>

#include "frontend/matlab/targets/target.hpp"

namespace kpnc::matlab {

struct CallFrame;

class Globals {
 public:
  // For a variable that the kernel's caller supplies.
  void set(const std::string& name, const Tensor& value) { values_[name] = value; }
  // The statement "global name".
  void declare(CallFrame& frame, const std::string& name);
  // Runs `call`, so that the callee sees what the caller has assigned, and then the other way round.
  Values around_call(CallFrame& caller, const std::function<Values()>& call);
  // Takes over what a function has assigned, at its end.
  void leave_function(CallFrame& frame);

 private:
  void copy_assigned(CallFrame& frame);

  std::map<std::string, Tensor> values_;
  size_t version_ = 0;  // Counts the calls that have assigned a global variable.
};

}  // namespace kpnc::matlab
