// Lowers into the static Program.
#pragma once

#include "frontend/matlab/lowering/decisions.hpp"
#include "frontend/matlab/targets/kernel_space.hpp"
#include "model/program/program_builder.hpp"

namespace kpnc::matlab {

struct Firing;

// The refusal of a value that depends on no data and no symbolic size, but is not affine even with its loops
// unrolled. The whole kernel may still work as one firing.
class NotAffine : public NotStatic {
 public:
  using NotStatic::NotStatic;
};

class ProgramTarget : public Target, public KernelSpace {
 public:
  ProgramTarget(Kernel kernel, Decisions& decisions);

  bool is_program() const override { return true; }
  void prefer_regions(const std::string& cause) override;
  Action checkpoint() override;
  Index room_for(const Index&) const override { return Index::kUnbounded; }
  Layout layout_for(const Class& kind, const Shape& shape) override;
  Storage allocate(const std::string& name, const Layout& layout) override;
  Scalar load(const Storage& storage, const Subscripts& subscripts) override;
  void store(const std::vector<Write>& writes, const std::vector<ExprPtr>& calls = {}) override;
  Shape record_shape(const Storage&, const Shape& shape) override { return shape; }
  void loop(const LoopHeader& header, const std::function<void(const Index&)>& body) override;
  void branch(const Condition& condition, const Action& then, const Action& otherwise = {}) override;
  void where(const Condition& condition, const Action& compute) override;
  ExprPtr guard() override;
  void require(const Condition& condition, const Complaint& complaint) override;
  void raise(const std::string& message) override;
  ExprPtr checked(const ExprPtr& value, const ExprPtr& is_wrong, const std::string& message,
                  Reaction reaction) override;
  Index to_index(const Scalar& value, const std::string& what) override;
  [[noreturn]] void not_static(const ExprPtr& value, const std::string& what) override;
  void try_to_make_static(const ExprPtr& value) override;

  isl::set known() const override;
  ExprPtr leaf(const isl::pw_aff& value) override;
  ExprPtr leaf(const isl::set& condition) override;
  bool wants_affine_tables() const override { return decisions_.affine_tables; }

  Kernel& kernel() override { return state_.builder.kernel(); }
  const std::vector<LoopHeader>& loops() const override { return state_.loops; }
  Storage allocate_input(const std::string& name, const Layout& layout) override;
  void bind_input(Binding& binding, const Storage& storage) override;
  void bind_output(Binding& binding, const Tensor& value, const std::optional<Storage>& home) override;
  // An array of a script, whose subscripts have no bounds.
  Storage allocate_tokens(const std::string& name, const Type& type, size_t rank);
  // Whether a test on data surrounds this place, other than in `where`.
  bool is_guarded() const { return !state_.guards.empty(); }
  // The conditions of the open `where`s.
  Condition wanted() const;
  // Functions that have been lowered, by their signature.
  std::map<std::string, std::shared_ptr<const Firing>>& firings() { return state_.firings; }

  size_t statement_count() const { return state_.statements; }
  // Throws NotStatic if this many statements would pass the limit.
  void check_statement_count(size_t count);

  Program finish() &&;

 private:
  struct Read {
    size_t array;
    Subscripts subscripts;
    std::optional<isl::set> only_where;
  };

  // All that a checkpoint saves.
  struct State {
    ProgramBuilder builder;
    size_t statements = 0;
    std::vector<LoopHeader> loops;
    std::vector<Origin> guards;     // Of the open tests on data.
    std::vector<Condition> wanted;  // Of the open `where`s.
    // By array.
    std::map<size_t, std::shared_ptr<const Origin>> origins;
    std::map<size_t, isl::set> grown;  // The elements written so far, if it is growable.
    std::map<size_t, std::vector<Dimension>> final_dimensions;
    std::map<std::string, std::shared_ptr<const Firing>> firings;
  };

  bool overlaps(const Write& write, size_t loops) override;
  // Makes the storage a result of this shape. Returns false if it holds elements outside that shape.
  bool make_output(const Storage& storage, const Shape& shape);
  std::vector<isl::pw_aff> functions_of(const Subscripts& subscripts, size_t array);
  void branch_on_set(const Condition& condition, const Action& then, const Action& otherwise);
  Origin origin_of(const ExprPtr& value);
  ExprPtr failing_call(const ExprPtr& when, const Type& result, const std::string& message, bool always_runs,
                       Reaction reaction = Reaction::Stop, const std::vector<ExprPtr>& passed = {});

  Decisions& decisions_;
  State state_;
  // What each Op::Operand, Op::Index and Op::Test stands for, by its slot. No slot is used twice, so these
  // need no checkpoint.
  std::map<size_t, Read> reads_;
  std::map<size_t, isl::pw_aff> indices_;
  std::map<size_t, isl::set> tests_;
};

}  // namespace kpnc::matlab
