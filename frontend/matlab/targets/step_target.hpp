// Lowers a function that is one firing into the Steps of a Function. Loops, subscripts and sizes may depend
// on data there, but each array has a fixed capacity.
#pragma once

#include "frontend/matlab/targets/dynamic_target.hpp"
#include "model/scalar/function.hpp"

namespace kpnc::matlab {

class StepTarget : public DynamicTarget {
 public:
  // The room in each dimension of an array whose size has no known bound.
  static constexpr int64_t kDefaultCapacity = 4096;

  Action checkpoint() override;
  Index room_for(const Index& extent) const override { return extent; }
  Layout layout_for(const Class& kind, const Shape& shape) override;
  Storage allocate(const std::string& name, const Layout& layout) override;
  Scalar load(const Storage& storage, const Subscripts& subscripts) override;
  void store(const std::vector<Write>& writes, const std::vector<ExprPtr>& calls = {}) override;
  Shape record_shape(const Storage& storage, const Shape& shape) override;
  void loop(const LoopHeader& header, const std::function<void(const Index&)>& body) override;
  void branch(const Condition& condition, const Action& then, const Action& otherwise = {}) override;
  void require(const Condition& condition, const Complaint& complaint) override;
  void raise(const std::string& message) override;
  void try_to_make_static(const ExprPtr&) override {}
  void repeat(const Action& body) override;
  void leave_loop_if(const Condition& condition) override;

  // Whether any array has got kDefaultCapacity, for want of a bound on its size.
  bool has_guessed_room() const { return has_guessed_room_; }
  // A Function with its variables and body, and no name, arguments or results yet.
  Function finish() &&;

 private:
  void react(const std::string& message, Reaction reaction) override;
  bool overlaps(const Write& write, size_t loops) override;
  size_t add_variable(const std::string& name, const Type& type, std::optional<size_t> length = std::nullopt);
  ExprPtr variable(size_t number) const;
  // A leaf with the value that the expression has now.
  ExprPtr held(const ExprPtr& value, const std::string& name);
  void add(Step step);
  std::vector<Step> block_of(const Action& action);

  std::vector<Variable> variables_;
  std::vector<std::vector<Step>> blocks_ = {{}};  // The open blocks, from the outermost.
  size_t step_count_ = 0;                         // In all blocks.
  bool has_guessed_room_ = false;
};

}  // namespace kpnc::matlab
