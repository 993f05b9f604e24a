#include "model/region/verify_regions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "model/passes/invariants.hpp"
#include "model/region/found_sizes.hpp"

namespace kpnc {
namespace {

class RegionVerifier {
 public:
  RegionVerifier(const RegionTree& tree, std::string_view after_pass) : tree_(tree), check_(after_pass) {}

  void verify() {
    for_each_region(tree_.body, [&](const Region& region) {
      if (region.kind == Region::Kind::For) counters_.insert(region.memory);
    });
    for (const Memory& memory : tree_.memories) check_memory(memory);
    check_interface();
    check(tree_.body);
  }

 private:
  void require(bool holds, std::string_view invariant) const {
    if (!holds) check_.at(fmt::format("line {}", line_)).require(false, invariant);
  }

  const Memory& memory_at(size_t number) const {
    require(number < tree_.memories.size(), "a memory exists");
    return tree_.memories[number];
  }

  static bool are_int64(std::span<const ExprPtr> values) {
    return std::ranges::all_of(values, [](const ExprPtr& value) { return value->type == Kind::I64; });
  }

  bool is_parameter(const Memory& memory) const {
    return memory.size && std::ranges::count(kernel_.parameters, *memory.size) > 0;
  }

  void check_memory(const Memory& memory) {
    line_ = memory.location.line;
    const bool lasts = memory.lifetime != Memory::Lifetime::Call;
    require(are_int64(memory.extents), "extents are I64s");
    require(memory.lifetime != Memory::Lifetime::Persistent || kernel_.has_lasting_state,
            "the kernel knows of its state");
    require(!memory.is_resizable || (!memory.is_scalar() && memory.lifetime != Memory::Lifetime::Constant),
            "a resizable memory is an array that may be written");
    for (const ExprPtr& extent : memory.extents) {
      require(memory.is_resizable || !lasts || extent->op == Op::Constant,
              "what outlasts a call has constant extents");
      if (!memory.is_resizable) continue;
      require(extent->op == Op::Variable && memory_at(extent->slot).lifetime == memory.lifetime &&
                  rooms_.insert(extent->slot).second,
              "each extent of a resizable memory is a scalar of its own, which lasts as long");
    }
    for (const ExprPtr& node : in_evaluation_order(memory.extents)) {
      const bool is_size = node->op == Op::Variable && is_parameter(memory_at(node->slot));
      require(memory.is_resizable || is_size || node->op == Op::Constant || node->op >= Op::Select,
              "fixed extents are functions of the symbolic sizes");
    }
    require(!memory.is_scalar() || memory.initial.size() <= 1, "a scalar has one initial value");
    if (memory.size) {
      require(memory.is_scalar() && memory.type == Kind::I64, "a size is an I64 scalar");
      require(is_parameter(memory) || std::ranges::count(kernel_.found_sizes, *memory.size) > 0,
              "a size is the kernel's");
    }
    if (!memory.array) return;
    require(*memory.array < kernel_.arrays.size(), "a memory's array exists");
    const Array& array = kernel_.arrays[*memory.array];
    require(array.type == memory.type, "a memory has its array's type");
    require(!array.is_input || (!memory.is_resizable && !lasts),
            "an argument has fixed extents, and lasts for a call");
    require(!memory.is_resizable || array.dimensions.size() == memory.extents.size(),
            "a resizable result has its array's rank");
    require(memory.is_resizable || !has_found_size(kernel_, *memory.array),
            "a result of found size is resizable");
  }

  void check_interface() {
    line_ = kernel_.location.line;
    for (size_t at = 0; at < kernel_.arrays.size(); ++at) {
      const auto holders = std::ranges::count(tree_.memories, std::optional(at), &Memory::array);
      require(!kernel_.arrays[at].is_output || holders == 1, "one memory holds each result");
    }
    for (const std::string& size : kernel_.found_sizes)
      require(std::ranges::count(tree_.memories, std::optional(size), &Memory::size) == 1,
              "one memory holds each found size");
    for (const State& state : kernel_.states)
      require(state.variables.empty() || kernel_.has_lasting_state,
              "the kernel knows of its functions' state");
  }

  void check_access(size_t number, const Type& type, std::span<const ExprPtr> subscripts) const {
    const Memory& memory = memory_at(number);
    const bool is_offset = subscripts.size() == 1 && !memory.is_scalar() && !memory.is_resizable;
    require(is_offset || subscripts.size() == memory.extents.size(),
            "an access has a subscript for each extent, or an offset");
    require(are_int64(subscripts), "subscripts are I64s");
    require(type == memory.type, "an access has its memory's type");
  }

  void check_graph(std::span<const ExprPtr> roots) const {
    for (const ExprPtr& node : in_evaluation_order(roots)) {
      require(
          node->op != Op::Operand && node->op != Op::Index && node->op != Op::Test && node->op != Op::Element,
          "a region has no leaf of a firing or a function");
      require(node->op != Op::Call || node->slot < kernel_.functions.size(), "a called function exists");
      if (node->op == Op::Load) check_access(node->slot, node->type, std::span(node->operands).subspan(1));
      if (node->op != Op::Variable) continue;
      check_access(node->slot, node->type, {});
      require(!counters_.contains(node->slot) || open_counters_.contains(node->slot),
              "a counter is read only in its loop");
    }
  }

  bool is_shared(size_t memory) const {
    return parallel_ != nullptr && std::ranges::count(*parallel_->private_memories, memory) == 0;
  }

  void check_store(const Store& store) const {
    check_access(store.memory, store.value->type, store.subscripts);
    const Memory& memory = tree_.memories[store.memory];
    require(memory.lifetime != Memory::Lifetime::Constant && !is_parameter(memory) &&
                !counters_.contains(store.memory) && !rooms_.contains(store.memory),
            "constants, symbolic sizes, counters and extents are not assigned");
    require(!memory.is_scalar() || !is_shared(store.memory), "a parallel loop writes only private scalars");
  }

  void check_room(const Region& region) const {
    const Memory& memory = memory_at(region.memory);
    require(memory.is_resizable || region.kind == Region::Kind::Discard,
            "only a resizable memory is given room");
    if (!memory.is_resizable) return;
    require(region.values.size() == memory.extents.size() && are_int64(region.values),
            "room is an I64 for each extent");
    require(!is_shared(region.memory), "a parallel loop resizes only private memories");
  }

  void check_loop(const Region& loop) const {
    const Memory& counter = memory_at(loop.memory);
    require(loop.values.size() == 2 && are_int64(loop.values) && loop.step != 0,
            "a For has two I64 bounds and a step");
    require(counter.is_scalar() && counter.type == Kind::I64 && !open_counters_.contains(loop.memory),
            "a counter is an I64 scalar of no loop around it");
    if (!loop.private_memories) return;
    require(parallel_ == nullptr, "a parallel loop holds no other");
    require(are_int64(loop.work), "work is counted in I64s");
    check_graph(loop.work);
    for (const size_t number : *loop.private_memories) {
      require(memory_at(number).lifetime != Memory::Lifetime::Constant && !is_parameter(memory_at(number)),
              "a private memory may be written");
    }
  }

  void check_nest(const StaticNest& nest) const {
    const Kernel& kernel = nest.program.kernel;
    require(parallel_ == nullptr, "a parallel loop holds no Nest");
    require(kernel.functions.empty() && kernel.notation == kernel_.notation,
            "a nest has the tree's notation, and no functions");
    require(nest.parameters.size() == kernel.parameters.size() && are_int64(nest.parameters),
            "a nest is given each parameter");
    require(nest.guard && nest.guard->type == Kind::Bool, "a nest's guard is a Bool");
    check_graph(nest.parameters);
    check_graph(std::span(&nest.guard, 1));
    require(nest.memories.size() == kernel.arrays.size(), "a nest says what each of its arrays is");
    for (size_t at = 0; at < kernel.arrays.size(); ++at) {
      const std::optional<size_t>& memory = nest.memories[at];
      const Array& array = kernel.arrays[at];
      require(memory || !(array.is_input || array.is_output), "a nest's inputs and outputs are memories");
      require(!memory ||
                  (memory_at(*memory).type == array.type && std::ranges::count(nest.memories, memory) == 1),
              "a memory is one array of a nest, of the same type");
    }
  }

  void check_call(const Region& call) const {
    require(call.values.size() == 1 && are_int64(call.values) && !call.arrays.empty(),
            "a Call has arrays and a length");
    for (const size_t array : call.arrays) require(!memory_at(array).is_scalar(), "a Call takes no scalar");
    for (const size_t array : written_arrays(call))
      require(!is_shared(array), "a Call in a parallel loop writes only private arrays");
  }

  void check_failure(const Region& region) const {
    size_t holes = 0;
    for (size_t at = region.message.find("{}"); at != std::string::npos;
         at = region.message.find("{}", at + 2))
      ++holes;
    require(are_int64(region.values) && holes >= region.values.size(), "a Fail has a {} for each I64");
  }

  void check_itself(const Region& region) const {
    check_graph(roots_of(region));
    require(region.stores.empty() || region.kind == Region::Kind::Assign, "only an Assign stores");
    require(region.otherwise.empty() || region.kind == Region::Kind::If, "only an If has two branches");
    require(!region.private_memories || region.kind == Region::Kind::For, "only a For is parallel");
    require((region.nest != nullptr) == (region.kind == Region::Kind::Nest),
            "a Nest, and nothing else, has a nest");
    switch (region.kind) {
      case Region::Kind::Assign:
        for (const ExprPtr& value : region.values)
          require(value->op == Op::Call, "an Assign's values are calls");
        for (const Store& store : region.stores) check_store(store);
        return;
      case Region::Kind::Discard:
      case Region::Kind::Reserve: return check_room(region);
      case Region::Kind::If:
        return require(region.values.size() == 1 && region.values[0]->type == Kind::Bool,
                       "an If tests one Bool");
      case Region::Kind::For: return check_loop(region);
      case Region::Kind::Leave:
        return require(region.label && open_labels_.contains(*region.label),
                       "a Leave is inside what it leaves, and does not end a parallel loop or a Nest");
      case Region::Kind::Fail: return check_failure(region);
      case Region::Kind::Nest: return check_nest(*region.nest);
      case Region::Kind::Call: return check_call(region);
      case Region::Kind::Take:
      case Region::Kind::Give: return require(false, "only a Machine has links");
      case Region::Kind::Warn:
      case Region::Kind::Repeat:
      case Region::Kind::Block: return;
    }
  }

  void check(const Regions& regions) {
    for (const Region& region : regions) {
      line_ = region.location.line;
      check_itself(region);
      if (region.kind == Region::Kind::Leave) continue;
      const std::set<size_t> outer_labels = open_labels_;
      if (region.label) {
        require(labels_.insert(*region.label).second, "a label is unique");
        open_labels_.insert(*region.label);
      }
      if (region.private_memories || region.nest) open_labels_.clear();
      if (region.private_memories) parallel_ = &region;
      if (region.kind == Region::Kind::For) open_counters_.insert(region.memory);
      check(region.body);
      check(region.otherwise);
      if (region.kind == Region::Kind::For) open_counters_.erase(region.memory);
      if (region.private_memories) parallel_ = nullptr;
      open_labels_ = outer_labels;
    }
  }

  const RegionTree& tree_;
  const Kernel& kernel_ = tree_.kernel;
  const Invariants check_;
  int line_ = 0;
  std::set<size_t> counters_, open_counters_;
  std::set<size_t> rooms_;  // The scalars that hold the extents of resizable memories.
  std::set<size_t> labels_, open_labels_;
  const Region* parallel_ = nullptr;
};

}  // namespace

void verify(const RegionTree& tree, std::string_view after_pass) {
  RegionVerifier(tree, after_pass).verify();
}

}  // namespace kpnc
