// Lowers a whole kernel into a RegionTree. Counters and sizes stay affine, as in a Program, so that most
// shapes and subscripts need no check. Those that depend on data are computed and checked at run time.
#pragma once

#include <unordered_map>

#include "frontend/matlab/lowering/decisions.hpp"
#include "frontend/matlab/targets/dynamic_target.hpp"
#include "frontend/matlab/targets/kernel_space.hpp"
#include "frontend/region_builder.hpp"

namespace kpnc::matlab {

class RegionTarget : public DynamicTarget, public KernelSpace {
 public:
  RegionTarget(Kernel kernel, Decisions& decisions);

  // In region_target.cpp: control, checks and whole numbers.
  bool has_regions() const override { return true; }
  Action checkpoint() override;
  void loop(const LoopHeader& header, const std::function<void(const Index&)>& body) override;
  void repeat(const Action& body) override;
  void leave_loop_if(const Condition& condition) override;
  void branch(const Condition& condition, const Action& then, const Action& otherwise = {}) override;
  void where(const Condition& condition, const Action& compute) override;
  void require(const Condition& condition, const Complaint& complaint) override;
  void raise(const std::string& message) override;
  Index to_index(const Scalar& value, const std::string& what) override;
  Index to_subscript(const Scalar& value) override;
  void try_to_make_static(const ExprPtr& value) override;
  [[noreturn]] void not_static(const ExprPtr& value, const std::string& what) override;
  isl::set known() const override;
  ExprPtr leaf(const isl::pw_aff& value) override;
  ExprPtr leaf(const isl::set& condition) override;
  bool wants_affine_tables() const override { return false; }
  Kernel& kernel() override { return builder_.kernel(); }
  const std::vector<LoopHeader>& loops() const override { return state_.loops; }

  // If the value is a scalar argument plus a whole number, as n - 1 is, decides that the argument is a
  // symbolic size, and throws Restart.
  void take_as_size(const Scalar& value);
  // b - a, if the terms that are data cancel, as in x(p:p + 3).
  std::optional<Index> distance(const Scalar& a, const Scalar& b);
  // A copy of the number, which later assignments do not change.
  Index held(const Index& number);
  // Whether the condition fails in some iteration at all the usual sizes, so that `require` would refuse the
  // kernel. False unless the condition and the open loops are static.
  bool fails_at_all_sizes(const Condition& condition);
  RegionTree finish() &&;

  // In region_memory.cpp: storage.
  Index room_for(const Index& extent) const override;
  Layout layout_for(const Class& kind, const Shape& shape) override;
  Storage allocate(const std::string& name, const Layout& layout) override;
  Storage allocate_temporary(const std::string& name, const Class& kind, const Shape& shape) override;
  Storage allocate_input(const std::string& name, const Layout& layout) override;
  Storage allocate_persistent(const std::string& name, const Layout& layout);
  void bind_input(Binding& binding, const Storage& storage) override;
  void bind_output(Binding& binding, const Tensor& value, const std::optional<Storage>& home) override;
  Scalar load(const Storage& storage, const Subscripts& subscripts) override;
  void store(const std::vector<Write>& writes, const std::vector<ExprPtr>& calls = {}) override;
  void reserve(const Storage& storage, const Shape& shape) override;
  Shape record_shape(const Storage& storage, const Shape& shape) override;
  Tensor tabulated(const Tensor& value) override;
  void call_routine(ArrayRoutine routine, const std::vector<Storage>& arrays, const Index& length);

 private:
  // What an Op::Index or an Op::Test stands for. Once a region uses it, it also has the iterations that reach
  // that region, and the counters of the loops around it.
  struct Leaf {
    std::variant<isl::pw_aff, isl::set> meaning;
    std::optional<isl::set> known;
    std::vector<ExprPtr> coordinates;
  };

  struct Read {
    Subscripts subscripts;
    isl::set only_where;
  };

  // Which iterations reach the code being lowered.
  struct Reach {
    isl::set iterations;     // A superset of those that do.
    bool is_exact = true;    // Every one of `iterations` does.
    bool has_bounds = true;  // Data may skip iterations, but decide no loop's range.
  };

  // All that a checkpoint saves besides the builder and the kernel.
  struct State {
    Reach reach;
    std::optional<isl::set> unconditional;  // The iterations around the outermost open `where`.
    std::vector<LoopHeader> loops;
    std::vector<ExprPtr> coordinates;
    std::vector<size_t> labels;         // Of the open loops and repeats.
    std::map<size_t, Names> arguments;  // By memory: the arguments that its value comes from.
    // By scalar memory: the argument that it holds, plus or minus a whole number.
    std::map<size_t, std::string> offset_arguments;
  };

  // A sum, split into the terms that are data, each with its sign, and an affine rest.
  struct Terms {
    std::vector<std::pair<ExprPtr, int>> data;
    Index rest;
  };

  void react(const std::string& message, Reaction reaction) override;
  bool overlaps(const Write& write, size_t loops) override;
  void overwrite(const Storage& storage, const Shape& shape, const Action& write) override;

  void add(Region region);
  ExprPtr placed(const ExprPtr& node);
  ExprPtr written_out(const ExprPtr& node);
  void write_out(Regions& regions);
  Regions block_within(Reach reach, const Action& action);
  void fail(const Complaint& complaint);
  void add_terms(Terms& terms, const ExprPtr& value, int sign);
  std::optional<std::string> offset_argument(const ExprPtr& value);
  Names arguments_of(const ExprPtr& value) const;

  Storage allocate(const std::string& name, const Layout& layout, Memory::Lifetime lifetime);
  void give_room(Region::Kind kind, const Storage& storage, const Shape& shape);
  Subscripts address_of(const Storage& storage, const Subscripts& subscripts);
  Condition lies_inside(const Storage& storage, const Subscripts& address);
  size_t add_array(size_t memory, const std::vector<Dimension>& dimensions);
  std::vector<Dimension> found_dimensions(const std::string& name, const Shape& shape);

  Decisions& decisions_;
  RegionBuilder builder_;
  State state_;
  std::vector<Leaf> leaves_;                     // By slot. A checkpoint does not undo them.
  std::map<std::string, ExprPtr> index_leaves_;  // By isl's text, so that equal extents are the same node.
  std::unordered_map<ExprPtr, Read> reads_;
};

}  // namespace kpnc::matlab
