// Persistent variables. During a call they are ordinary variables. They start in storage that outlives the
// call, and are moved back there at its end. That storage must fit what every call leaves, so lowering
// starts over with a wider PersistentType until one more call changes nothing.
#pragma once

#include <map>

#include "frontend/matlab/lowering/decisions.hpp"
#include "frontend/matlab/lowering/variables/local.hpp"

namespace kpnc::matlab {

struct CallFrame;

class PersistentVariables {
 public:
  // Allocates storage for the variables that earlier attempts have found.
  void allocate(const Decisions& decisions, Target& target);
  // The statement "persistent name".
  void declare(CallFrame& frame, const std::string& name) const;
  // isempty(name), for a variable in Routine::set_when_read. Its storage always has the shape of its value,
  // so a flag tells whether it has one yet. Nothing for any other name.
  std::optional<Condition> is_empty(CallFrame& frame, const std::string& name) const;
  // Sets that flag, after a statement that may give the variables their first values.
  void mark_as_set(CallFrame& frame, const Names& names) const;
  // Moves the function's variables to their storage, at its end. Throws Restart if one does not fit.
  void leave_function(CallFrame& frame) const;

 private:
  struct Kept {
    Storage value;
    Storage is_set;
  };

  // The type that fits the variable both at the start of the call and at its end.
  PersistentType widened_type(CallFrame& frame, const std::string& name, const Local& end) const;
  // Moves one variable to its storage. Returns true if its type or outline had to be revised instead.
  bool save(CallFrame& frame, const std::string& name) const;

  std::map<PersistentKey, Kept> kept_;
};

}  // namespace kpnc::matlab
