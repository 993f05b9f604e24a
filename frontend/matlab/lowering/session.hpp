// What all function calls share during one attempt at a kernel.
#pragma once

#include <list>

#include "frontend/matlab/lowering/decisions.hpp"
#include "frontend/matlab/lowering/variables/globals.hpp"
#include "frontend/matlab/lowering/variables/persistent.hpp"
#include "frontend/matlab/syntax/sources.hpp"
#include "frontend/matlab/targets/program_target.hpp"

namespace kpnc::matlab {

// What the kernel's %typedef, %function and %pure comments declare.
struct Declarations {
  // The C type of the variable's tokens. The default is int.
  Type token_type(const std::string& variable) const;

  std::map<std::string, Type> types;  // By variable.
  Names linked;                       // The functions that are written in C.
  Names pure;                         // The linked functions that keep no state.
};

// An entry of the call stack.
struct Caller {
  const Routine* routine = nullptr;  // Null for an anonymous function.
  std::optional<int64_t> elements;   // The total size of the arguments, if it is constant.
  Values arguments;                  // Empty for the kernel itself.
};

struct Session {
  // Adds a note for the user, unless the kernel has one with this text.
  void note(DiagnosticName name, const Location& location, const std::string& text);
  // Valid only while the kernel is lowered to a Program.
  ProgramTarget& program() const { return dynamic_cast<ProgramTarget&>(space); }

  Sources& sources;
  Decisions& decisions;
  const Declarations& declarations;
  KernelSpace& space;
  PersistentVariables persistent;
  Globals globals;
  std::vector<Caller> callers;        // The call stack, from the kernel inwards.
  std::set<const Routine*> too_long;  // Functions whose inlining has passed the limit on statements.
  size_t recursive_calls = 0;
  size_t anonymous_calls = 0;          // Calls of anonymous functions since a named function last made one.
  size_t open_tests = 0;               // The branches and loops around the code being lowered.
  bool looks_at_fields = false;        // As isfield does, so a field that is never read may change a result.
  std::vector<Condition> single_rows;  // The sizes for which reduce_either_way has emitted code.
  // These two own what no syntax tree holds, and what other code refers to by address.
  std::set<Names> single_names;  // The `assigned` sets of branches that lowering adds itself.
  std::list<Node> handles;       // The nodes of handles from str2func.
};

// Adds one to Session::open_tests for its own lifetime.
class OpenTest {
 public:
  explicit OpenTest(Session& session) : count_(session.open_tests) { ++count_; }
  OpenTest(const OpenTest&) = delete;
  OpenTest& operator=(const OpenTest&) = delete;
  ~OpenTest() { --count_; }

 private:
  size_t& count_;
};

}  // namespace kpnc::matlab
