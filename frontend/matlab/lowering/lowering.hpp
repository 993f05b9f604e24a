// Lowers one call of a function, by running it as far as the compiler knows the values and emitting the rest.
#pragma once

#include <list>
#include <tuple>

#include "frontend/matlab/lowering/scope.hpp"
#include "frontend/matlab/syntax/sources.hpp"
#include "frontend/matlab/targets/program_target.hpp"

namespace kpnc::matlab {

// What the kernel's comments declare.
struct Declarations {
  std::map<std::string, Type> types;  // Of tokens, by variable.
  Names linked;
  Names pure;
};

// A call that has not returned.
struct Caller {
  const Routine* routine = nullptr;  // Null for an anonymous function.
  std::optional<int64_t> elements;   // Of its arguments, if that is constant.
  std::string known;                 // What is known of them when compiling.
};

// The storage of a persistent variable.
struct Lasting {
  Storage value;
  Storage is_set;
};

// What all calls share during one attempt at a kernel.
struct Session {
  void note(DiagnosticName name, const Location& location, const std::string& text);
  // Only if the kernel is lowered into one.
  ProgramTarget& program() const { return dynamic_cast<ProgramTarget&>(space); }

  Sources& sources;
  Decisions& decisions;
  const Declarations& declarations;
  KernelSpace& space;
  std::map<LastingName, Lasting> persistent;
  std::vector<Caller> callers;
  std::set<const Routine*> too_long;  // Inlining them has passed the limit on statements.
  size_t recursive_calls = 0;
  size_t anonymous_calls = 0;  // Since a named function last made one.
  std::map<std::string, Tensor> globals;
  size_t globals_version = 0;          // Counts the calls that have assigned them.
  size_t open_tests = 0;               // The branches and loops around the present place.
  bool looks_at_fields = false;        // A field that is never read may still change a result.
  std::vector<Condition> single_rows;  // The sizes for which reduce_either_way has made code.
  std::set<Names> lone_names;          // That branches of the front end's own making assign.
  std::list<Node> handles;             // That str2func has made.
};

// Counts as one of the session's open tests while it lasts.
class OpenTest {
 public:
  explicit OpenTest(Session& session) : count_(session.open_tests) { ++count_; }
  OpenTest(const OpenTest&) = delete;
  OpenTest& operator=(const OpenTest&) = delete;
  ~OpenTest() { --count_; }

 private:
  size_t& count_;
};

// An anonymous function with the values that it captured, or a handle to a named one.
struct Closure {
  const Node* source;
  Callee home;
  std::map<std::string, Tensor> captured;
};

class Lowering {
 public:
  Lowering(Session& session, Target& target, const Callee& callee);

  Scope& scope() { return scope_; }
  // Makes variables of the arguments, with `put` for each array in them.
  void take_arguments(const Values& arguments, const Scope::Putter& put);
  // The parameters that have values are in the scope.
  void run(size_t argument_count, size_t result_count);
  // Result `number` of the function that has run.
  Tensor result(size_t number);

  // Inlines the function, or makes it one firing.
  Values invoke(const Callee& callee, const Values& arguments, size_t result_count);

 private:
  friend class LoopLowering;

  // What `end` stands for.
  struct EndContext {
    Shape shape;
    size_t position;
    size_t count;
  };

  // A number that a loop carries.
  struct StrandKey {
    const Command* loop;
    size_t depth;
    std::string variable;
    size_t number;

    bool operator<(const StrandKey& other) const {
      return std::tie(loop, depth, variable, number) <
             std::tie(other.loop, other.depth, other.variable, other.number);
    }
  };

  // What the earlier iterations of a loop did to such a number.
  struct Change {
    Index amount;
    bool is_lower_bound;  // They raised it to the amount, rather than by it.
  };

  // expressions.cpp
  Tensor evaluate(const Node& node);
  Values evaluate_many(const Node& node, size_t count);
  Values evaluate_application(const Node& node, size_t count);
  Values evaluate_operator(const Node& node);
  bool is_product_with_conjugate(const Node& node, const Tensor& product);
  Tensor evaluate_brackets(const Node& node);
  Values evaluate_arguments(const Node& application);
  std::vector<Selector> evaluate_selectors(const Node& application, const Shape& shape);
  // Whether the node is find(x), which as a lone subscript selects what x ~= 0 does.
  bool is_plain_find(const Node& node);
  Tensor evaluate_lone_subscript(const Node& node);
  Condition evaluate_condition(const Node& node, bool is_tested);
  Tensor make_closure(const Node& node);
  bool is_variable(const std::string& name) const;
  Tensor read_variable(const Node& name, bool is_subscripted);
  // Stops the run where a test on data has left the variable without a value.
  Tensor read_assigned(const std::string& name);
  void place(const Node& node);

  // calls.cpp
  Values call(const std::string& name, const Values& arguments, size_t count);
  Values call_built_in(const std::string& name, const Values& arguments, size_t count);
  [[noreturn]] void refuse_call(const std::string& name) const;
  Values call_on_containers(const std::string& name, Values arguments, size_t count);
  std::optional<Values> call_hint(const std::string& name, const Values& arguments, size_t count);
  std::optional<Values> call_on_fi(const std::string& name, const Values& arguments, size_t count);
  Values call_closure(const Closure& closure, const Values& arguments, size_t count);
  void check_recursion(const Routine& routine, const Values& arguments);
  Values call_inline(const Callee& callee, const Values& arguments, size_t count);
  std::optional<Values> call_on_frame(const std::string& name, const Values& arguments, size_t count);
  Scalar existence(const Values& arguments);
  bool is_built_in(const std::string& name);
  Condition has_message(const Node& message);
  bool execute_guard(const Node& call);

  // maps.cpp
  Values map_function(const std::string& name, const Values& arguments, size_t count);
  Tensor map_elements(const Values& arguments);

  // single_rows.cpp
  std::optional<Values> reduce_either_way(const std::string& name, const Values& arguments, size_t count);

  // members.cpp
  std::string field_name(const Node& node);
  // The variable that the node stands for, if there is one: "c{2}" for c{k}.
  std::optional<std::string> member_name(const Node& node);
  // Whether it has a field or braces, and is not simply a variable.
  bool is_part_of_value(const Node& node) const;
  // As c{:} and s.x give any number of values.
  Values evaluate_list(const Node& node);
  Values evaluate_members(const Node& node);
  Values evaluate_field(const Node& node);
  Tensor evaluate_cells(const Node& node);
  Condition has_member(const std::string& name);
  std::optional<Tensor> ask_of_struct(const Node& call);
  Condition can_read(const std::string& name);
  // The dataflow finds most reads of an array that come too early, but not those of a whole struct.
  enum class Strictness : uint8_t { Array, Whole };
  void check_is_there(const std::string& name, Strictness strictness);
  Tensor read_whole(const std::string& name);
  // These make the structs and cells on the way to a target, and return its name.
  std::string make_member(const Node& target);
  std::string make_item(const Node& target);
  void forget_absent_elements(const std::string& name);
  void assign_member(const Node& target, const Tensor& value);
  // With a target for each cell of c{1:n}.
  std::vector<Node> listed_targets(const std::vector<Node>& targets);

  // globals.cpp
  void declare_global(const std::string& name);
  // Before and after a call, and at the end of the function.
  void lend_globals();
  void take_globals(size_t version);
  void leave_globals();

  // dropped_calls.cpp
  // A function such as hist only plots if its result is not used.
  enum class Use : uint8_t { Value, Statement };
  bool has_no_effect(const Node& node, Use use);
  // The first function with state that it may call.
  std::optional<std::string> calls_with_state(const Node& node);
  // Refuses the expression if that would change later results.
  void leave_out(const Node& node);
  // Likewise. The variables that it assigns are dropped with it.
  void leave_out(const Command& command);
  // Whether an `if` tests a dropped value, and has nothing but dropped statements in its branches.
  bool only_reports(const Command& branch);
  void check_is_kept(const std::string& variable, const Location& use) const;

  // statements.cpp
  void execute(const Block& block);
  void execute(const Command& command);
  void execute_assignment(const Command& command);
  bool is_one_element(const Node& target);
  void assign_all(const std::vector<Node>& targets, Values values);
  void assign(const Node& target, const Tensor& value);
  bool assign_under_mask(const Node& target, const Node& value);
  std::optional<Node> unmasked(const Node& node, const Node& mask, const Shape& shape);

  // ranges.cpp
  // For a loop whose counter is a subscript, the start has to be whole too.
  enum class RangeUse : uint8_t { Subscript, LoopOverSubscripts, Loop };
  Tensor evaluate_range(const Node& node, RangeUse use);

  // persistent.cpp
  void declare_persistent(const std::string& name);
  std::optional<Condition> persistent_is_empty(const std::string& name);
  void mark_as_set(const Names& names);
  LastingForm lasting_form(const std::string& name, const Local& end);
  // Whether the variable's form has changed.
  bool keep_lasting(const std::string& name);
  // At the end of the call.
  void keep_persistent();

  // branches.cpp
  void execute_if(const Command& command);
  // Afterwards only `names`, of those that the branches assign, have values.
  void branch_and_join(const Condition& condition, const Names& assigned, const Names& names,
                       const Target::Action& then, const Target::Action& otherwise);

  // compaan_dialect.cpp
  void find_tokens(const Block& block);
  bool is_linked_call(const Command& command);
  void execute_linked_call(const Command& command);
  Values call_linked(const std::string& name, const Values& arguments, const std::vector<Type>& results,
                     ExprPtr& call);
  Write token_of(const Node& node);

  Session& session_;
  Target& target_;
  Callee callee_;
  Scope scope_;
  size_t argument_count_ = 0;
  size_t result_count_ = 0;
  std::string known_arguments_;  // As in Caller.
  std::vector<EndContext> ends_;
  Names stop_flags_;  // Of the open loops.
  Names dropped_;     // Variables whose values may come from dropped calls.
  Names
      sometimes_dropped_;  // Those that took one in a branch or a loop, and may hold something else after it.
  std::map<std::string, Location> dropped_at_;  // Where each last took such a value.
  // What the last lowering of a branch or loop arrived at. The next one tries that first, or else each level
  // of nesting would double the attempts at the innermost.
  std::map<const Names*, std::map<std::string, Form>> last_forms_;  // By the statement's assigned variables.
  std::map<StrandKey, Change> last_changes_;
  Names token_names_;  // In a script.
};

// In dropped_calls.cpp.
bool is_dropped_function(const std::string& name);

// In ranges.cpp.
bool is_range(const Node& node);

// In loops.cpp.
void lower_loop(Lowering& lowering, const Command& loop);

// In firing.cpp: calls the function as one firing.
Values fire(Session& session, const Callee& callee, const Values& arguments, size_t result_count);

}  // namespace kpnc::matlab
