// Builds a Program from a walk over source code. Both languages' front ends use it.
//
// The affine functions and sets that it takes may be of the parameters alone, or of the counters of the outer
// few open loops. Those that it returns are of the counters of all the open loops.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/program/program.hpp"

namespace kpnc {

enum class LoopOrigin : uint8_t {
  User,
  WholeArray,  // The front end's walk over an array value, whose order the user did not choose.
};

struct Assignment {
  size_t array;
  std::vector<isl::pw_aff> subscripts;
  ExprPtr value;  // Of the array's type.
  Location location;
};

class ProgramBuilder {
 public:
  explicit ProgramBuilder(Kernel kernel);

  Kernel& kernel() { return kernel_; }
  const Kernel& kernel() const { return kernel_; }
  size_t statement_count() const { return statements_.size(); }
  // An access outside the array is a fault: see exclude_fault in model/program/context.hpp.
  size_t add_array(Array array);
  // An array that is as large as its writes make it.
  size_t add_unbounded_array(const std::string& name, const Type& type, size_t rank,
                             const Location& location);

  size_t depth() const { return counters_.size(); }
  // The iterations that reach this place.
  const isl::set& domain() const { return domains_.back(); }

  // Runs from `first` by `step`, which may be negative, while it has not passed `last`. Returns the counter.
  isl::pw_aff open_loop(const std::string& counter, const isl::pw_aff& first, const isl::pw_aff& last,
                        int64_t step, LoopOrigin origin = LoopOrigin::User);
  void close_loop();

  // A test on counters splits the domain.
  void open_if(const isl::set& condition);
  // A test on data, a Bool, guards the statements below it.
  void open_if(const ExprPtr& condition, const Location& location);
  void open_else();
  void close_if();
  // The conjunction of the open tests on data. The guard of a call must include it.
  ExprPtr guard();

  // Leaves for expressions. A read takes place in the statement that uses the leaf, and only where
  // `only_where` holds.
  ExprPtr read(size_t array, const std::vector<isl::pw_aff>& subscripts, const Location& location,
               const std::optional<isl::set>& only_where = std::nullopt);
  ExprPtr index(const isl::pw_aff& value);
  ExprPtr test(const isl::set& condition);

  // Adds a statement, unless no iteration reaches it. Of `calls`, those with state run first, in that order;
  // the values' other calls with state follow from left to right. Pure calls run only if they are used.
  void emit(const std::vector<Assignment>& assignments, const std::vector<ExprPtr>& calls,
            const Location& location);

  Program finish() &&;

 private:
  struct PendingRead {
    size_t array;
    std::vector<isl::pw_aff> subscripts;
    Location location;
    std::optional<isl::set> only_where;
    bool keeps_old_value = false;
  };

  // What the leaves from read(), index() and test() stand for, by Expr::slot. The tables only grow, and
  // unused entries are harmless.
  struct Leaves {
    std::vector<PendingRead> reads;
    std::vector<isl::pw_aff> indices;
    std::vector<isl::set> tests;
  };

  struct OpenIf {
    std::optional<size_t> outcome;  // The array that holds the outcome of a test on data.
    size_t depth;
    size_t first_statement;
    bool is_in_else = false;
    std::vector<Access> written;          // The writes that are certain whenever the open branch runs.
    std::vector<Access> written_by_then;  // The same for the first branch, once the else branch is open.
  };

  ExprPtr localise(Statement& statement, const ExprPtr& leaf) const;
  void check_bounds(const Statement& statement, const Access& access, const char* verb);
  void track_guarded_accesses(const Statement& statement);
  void drop_old_value(const Access& written, size_t first_statement);
  OpenIf* innermost_test_on_data();

  // A front end copies the builder before each attempt that it may undo, so copies share what is large.
  Kernel kernel_;
  std::vector<std::shared_ptr<const Statement>> statements_;
  std::shared_ptr<Leaves> leaves_ = std::make_shared<Leaves>();
  std::vector<isl::set> domains_;  // One for the program, and one for each open loop and test.
  std::vector<Counter> counters_;
  std::vector<LoopOrigin> origins_;
  std::vector<int> position_ = {0};
  std::vector<OpenIf> ifs_;
  // The arrays whose earlier value is read under the open tests on data.
  std::set<size_t> read_before_written_;
  std::set<size_t> unbounded_;
};

}  // namespace kpnc
