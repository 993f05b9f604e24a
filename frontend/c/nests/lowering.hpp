// Walks a C kernel in the order of execution and builds its Program.
//
// Every variable lives in an array of the Program, and every assignment is stored. Beside that, the walk
// tracks the value of each integer and pointer that controls a loop or a subscript, as a Polynomial.
#pragma once

#include <deque>
#include <map>

#include "frontend/c/arithmetic/integers.hpp"
#include "frontend/c/boundary.hpp"
#include "frontend/c/read_c.hpp"
#include "frontend/c/syntax/usage.hpp"
#include "model/program/program_builder.hpp"

namespace kpnc::c_source {

// A refusal that unrolling a loop around it might lift.
class NotStatic : public UserError {
 public:
  using UserError::UserError;
};

// Unrolling has failed, which says nothing new about the kernel.
class CannotUnroll : public NotStatic {
 public:
  using NotStatic::NotStatic;
};

// What earlier attempts have learnt.
struct Decisions {
  std::map<const Declaration*, std::vector<isl::pw_aff>> rows;  // Of flat arrays: the extents but the first.
  std::set<std::pair<const Declaration*, std::string>> tried_rows;
  std::set<const Node*> unrolled;
  std::optional<UserError> refusal;  // The latest one that unrolling was meant to lift.
};

// Ends an attempt after a change to the Decisions. `refusal` is what to say if no attempt succeeds.
class Retry : public UserError {
 public:
  explicit Retry(const UserError& refusal) : UserError(refusal) {}
};

class Lowering {
 public:
  Lowering(const Unit& unit, const Usage& usage, const FrontendOptions& options, Decisions& decisions);
  CKernel run() &&;

 private:
  using Action = std::function<void()>;
  using Pending = std::vector<const Node*>;  // Statements still to run, the next one last.

  enum class Order : uint8_t { Rising, Falling };

  struct Number {
    ExprPtr expr;
    std::optional<Polynomial> known;
  };

  struct Condition {
    ExprPtr truth;
    isl::set may_hold, may_fail;  // Disjoint if the counters decide it.
    bool depends_on_data = false;
  };

  struct Storage {
    const Declaration* variable;
    size_t array;
    std::vector<isl::pw_aff> rows;     // The array's extents but the first.
    std::optional<Polynomial> length;  // As declared.
    bool is_flat = false;              // Its rows are found from its subscripts.
    bool is_allocated = false;         // By the kernel itself.
    bool is_open = false;              // Its first extent is as large as its accesses need.
  };

  struct Pointer {
    size_t storage;
    Polynomial offset;                                  // In elements.
    std::vector<Polynomial> extents;                    // Of what it points to.
    std::optional<std::vector<Polynomial>> subscripts;  // As written, if they follow the array's own name.
  };

  // What a call gives each argument of its function, in their order.
  struct Arguments {
    std::vector<std::pair<const Declaration*, Number>> numbers;
    std::vector<std::pair<const Declaration*, Pointer>> pointers;
  };

  // What an assignment changes.
  struct Place {
    size_t array;
    std::vector<isl::pw_aff> subscripts;
    const Declaration* variable = nullptr;  // If it is a scalar by name.
  };

  // The storages that a pointer points into, each with its iterations. One alone has them all.
  using Targets = std::map<size_t, isl::set>;

  struct Tracked {
    Polynomial value;
    Targets targets;     // Of a pointer, whose offset the value is.
    size_t version = 0;  // Tells whether a branch has changed it.
  };
  using Tracking = std::map<const Declaration*, Tracked, InSourceOrder>;

  // What the next statement of the Program will do.
  struct Effects {
    std::vector<Assignment> assignments;
  };

  struct OpenLoop {
    isl::set broken;    // The iterations that reach a break.
    size_t data_tests;  // How many are open around the loop.
  };

  // A variable's value at the start of an iteration, from the number of iterations before it.
  using ClosedForm = std::function<std::optional<Polynomial>(const Polynomial&)>;
  struct Induction {
    std::map<const Declaration*, ClosedForm, InSourceOrder> forms;
    // Of variables that trade their values: what each holds in the first iterations, after which it repeats.
    std::map<const Declaration*, std::vector<Tracked>, InSourceOrder> rotations;
    // Of pointers that are in another array from the second iteration on.
    std::map<const Declaration*, Targets, InSourceOrder> later_targets;
    Variables stepped_by_sizes;
    const Declaration* counter = nullptr;
    int64_t step = 0;
    bool counter_wraps = false;  // The loop's own counter then runs on, beyond the type of the user's.
  };

  // The parameters that stand for values at the start of an iteration.
  using Unknowns = std::map<const Declaration*, std::string, InSourceOrder>;

  // The user's counter is `base` plus the loop's own, which starts at `first`. The base is 0 if it can be.
  struct Start {
    Polynomial base;
    isl::pw_aff first;
  };

  // lower_kernel.cpp
  Binding bind_scalar(const Declaration& variable);
  Binding bind_array(const Declaration& variable);
  void close_open_array(const Storage& storage, Program& program) const;

  // lower_statement.cpp
  void run(const Node& statement);
  void run(Pending rest);
  void run_jump(const Node& jump);
  void perform(const Node& node);
  void flush();
  void in_sequence(const Action& action);
  void within(const isl::set& iterations, const Action& action);
  void branch(const isl::set& holds, const Action& then, const Action& otherwise);
  void branch(const Node& test, const Action& then, const Action& otherwise);
  void branch_on_data(const Condition& test, const Location& location, const Action& then,
                      const Action& otherwise);
  void assume_no_fault(const isl::set& faulty, const Location& location, const std::string& cause,
                       const std::string& way_out);
  void assume_none(const isl::set& wrong, const Location& location, const std::string& cause,
                   const std::string& way_out);

  // lower_loop.cpp
  void run_loop(const Node& loop);
  void run_counted(const Node& loop);
  void run_unrolled(const Node& loop);
  std::optional<Polynomial> product_count(const Node& loop, const Induction& induction);
  bool run_over_product(const Node& loop, const Induction& induction);
  [[noreturn]] void refuse_loop(const Node& loop) const;
  Polynomial enter_iteration(const Node& loop, const Induction& induction, const Start& start,
                             const isl::pw_aff& at);
  isl::set run_iteration(const Node& loop, const Induction& induction, const Polynomial& done);
  isl::set onwards(const isl::pw_aff& first, int64_t step);
  isl::pw_aff find_last(const Node& loop, const Induction& induction, const Start& start);
  isl::pw_aff find_bound(const Node& loop, Induction& induction, const Start& start);
  Condition loop_test(const Node& loop);
  void assume_test_holds(const Node& loop, const Induction& induction, const isl::set& faulty);
  void require_test(const Node& loop, const Induction& induction, bool outcome);
  void in_loop(const std::string& counter, const isl::pw_aff& first, const isl::pw_aff& last, int64_t step,
               const std::function<void(const isl::pw_aff&)>& body, LoopOrigin origin = LoopOrigin::User);
  std::optional<std::vector<isl::pw_aff>> box_around(const Polynomial& count,
                                                     const std::vector<size_t>& storages) const;
  void in_box(const std::string& counter, std::span<const isl::pw_aff> extents, const Polynomial& before,
              const std::function<void(const Polynomial&)>& body, LoopOrigin origin);

  // lower_induction.cpp
  void probe(Guess guess, const Action& action);
  Variables carried_by(const Node& loop) const;
  Induction find_induction(const Node& loop);
  void find_rotations(Induction& induction, const Tracking& after, const Unknowns& unknowns);
  void start_iteration(const Node& loop, const Induction& induction, const Polynomial& done);
  void verify_iteration(const Node& loop, const Induction& induction, const Polynomial& done);
  void leave_loop(const Node& loop, const Tracking& at_end, const isl::pw_multi_aff& last);

  // lower_expression.cpp
  Number value(const Node& node);
  Number number(const ExprPtr& expr, const std::optional<Polynomial>& known);
  Number number(const Type& type, const Polynomial& known);
  Number converted(const Type& to, const Number& from, const Location& location);
  Number arithmetic(Op op, const Number& left, const Number& right, const Location& location);
  Number from_condition(const Condition& condition, const Type& type);
  Number assignment(const Node& node);
  Number choose(const Condition& test, const std::function<Number(bool)>& arm, const Location& location);
  Number choose_with_effects(const Node& node);
  Condition condition(const Node& node);
  Condition comparison(Op op, const Number& left, const Number& right, const Location& location);
  bool is_defined_at_large_sizes(const isl::set& defined, const Location& location, const std::string& what);
  Polynomial require(const Number& number, const Node& node, const std::string& what);
  std::string obstacle(const Node& node) const;

  // lower_call.cpp
  Number call(const Node& node);
  Arguments arguments_of(const Node& call);
  Number call_formula(const Node& node);
  Number formula(Pending rest, const Type& type);
  Number call_inline(const Node& node);
  Number call_library(const Node& node);
  void fill_or_copy(const Node& node);
  void set_bytes(const Pointer& to, const Polynomial& bytes, const Node& call,
                 const std::function<ExprPtr(const Polynomial&)>& element, Order order = Order::Rising);
  Pointer allocate(const Declaration& variable, const Node& call);

  // lower_memory.cpp
  size_t add_storage(const Declaration& variable, bool is_sized = true);
  const Declaration& temporary(const std::string& name, const Type& type, const Location& location);
  void declare(const Declaration& variable);
  void fill_array(const Storage& storage, const std::vector<ExprPtr>& values, const Polynomial& offset,
                  const std::vector<isl::pw_aff>& subscripts);
  std::vector<Polynomial> inner_extents(const Declaration& variable);
  void track(const Declaration& variable, const std::optional<Polynomial>& value,
             const Targets& targets = {});
  void point(const Declaration& variable, const Pointer& target);
  void point_anew(const Declaration& variable, const Pointer& target);
  std::optional<Number> look_up(const Node& element);
  Number load(const Declaration& variable, const Location& location);
  Number load(const Node& element);
  Number load(const Place& place, const Location& location);
  void store(const Place& place, const Number& number, const Location& location);
  Place place_of(const Declaration& variable, const Location& location) const;
  Place place_of(const Pointer& pointer, const Node& access);
  std::vector<isl::pw_aff> delinearised(const Storage& storage, const Polynomial& offset, const Node& access);
  [[noreturn]] void learn_rows(const Storage& storage, const Polynomial& offset, const Node& access);
  void check_open_bounds(const Storage& storage, const std::vector<isl::pw_aff>& subscripts,
                         const Location& location);

  // lower_pointer.cpp
  static Targets only(size_t storage) { return {{storage, tuple_space(0).universe_set()}}; }
  static bool is_same_target(const Targets& a, const Targets& b);
  Targets joined(const std::vector<std::pair<Targets, isl::set>>& cases);
  std::optional<isl::set> split_for_pointers(const Node& statement);
  void narrow_targets();
  Pointer pointer(const Node& node);
  Pointer pointer_for(const Declaration& variable, const Node& node);
  Pointer advanced(Pointer pointer, const Polynomial& steps, const Node& node) const;
  Pointer pointer_in(const Node& name);
  Condition is_not_null(const Node& node);
  Pointer choose_pointer(const Node& node);
  Number distance(const Node& node);
  Number size_of_array(const Node& node);

  size_t rank() const { return rank_of(where_); }
  isl::set reach() { return where_.intersect_params(builder_.kernel().context); }
  Integers integers() { return {reach(), is_probing_ ? nullptr : &size_bits_, guess_}; }

  const Unit& unit_;
  const Usage& usage_;
  const FrontendOptions& options_;
  const Boundary boundary_;
  Decisions& decisions_;
  ProgramBuilder builder_;
  int size_bits_ = kWidestSizeBits;
  isl::set typed_sizes_ = all_parameters();  // The context does not repeat the limits of int.
  std::set<std::string> not_null_;

  std::deque<Storage> storages_;
  std::deque<Declaration> temporaries_;
  std::map<const Declaration*, size_t> storage_of_;
  std::map<const Declaration*, std::vector<Polynomial>> extents_of_;  // Of what a pointer points to.
  std::map<const Declaration*, Number> named_;  // Within formulas, whose variables need no storage.
  Variables unstored_;                          // Counters whose steps nothing will read from memory.
  Tracking tracked_;
  size_t versions_ = 0;

  isl::set where_ = tuple_space(0).universe_set();  // The iterations that evaluate the present node.
  Effects effects_;
  Location statement_;
  std::vector<OpenLoop> loops_;          // Of the present function.
  const Declaration* result_ = nullptr;  // Likewise.
  size_t data_tests_ = 0;
  size_t unrolled_iterations_ = 0;
  // While it is set, the walk only works out what tracked variables do: nothing reaches the Program.
  bool is_probing_ = false;
  Guess guess_ = Guess::NothingWraps;
};

}  // namespace kpnc::c_source
