#include "frontend/region_builder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/support/limits.hpp"

namespace kpnc {

size_t RegionBuilder::add_memory(Memory memory) {
  for (size_t at = 0; memory.is_resizable && at < memory.extents.size(); ++at)
    memory.extents[at] = scalar(add_memory({"", Kind::I64, memory.location, memory.lifetime}));
  tree_.memories.push_back(std::move(memory));
  return tree_.memories.size() - 1;
}

ExprPtr RegionBuilder::size(const std::string& name) {
  if (std::ranges::count(kernel().parameters, name) == 0) kernel().parameters.push_back(name);
  const auto found = std::ranges::find(tree_.memories, std::optional(name), &Memory::size);
  if (found != tree_.memories.end()) return scalar(static_cast<size_t>(found - tree_.memories.begin()));
  return scalar(add_memory({.name = name, .type = Kind::I64, .location = kernel().location, .size = name}));
}

void RegionBuilder::add(Region region) {
  if (++region_count_ > limits::kRegions) {
    throw UserError(
        "too-long", region.location,
        fmt::format("once its calls are inlined, this kernel has more statements than the limit of {}",
                    limits::kRegions),
        "Write repeated calls as a loop.");
  }
  blocks_.back().push_back(std::move(region));
}

Regions RegionBuilder::block_of(const Action& action) {
  blocks_.emplace_back();
  if (action) action();
  Regions block = std::move(blocks_.back());
  blocks_.pop_back();
  return block;
}

void RegionBuilder::branch(const ExprPtr& condition, const Location& location, const Action& then,
                           const Action& otherwise) {
  if (condition->op == Op::Constant) {
    if (const Action& taken = condition->value.as_bool() ? then : otherwise) taken();
    return;
  }
  Region region{.kind = Region::Kind::If,
                .location = location,
                .values = {condition},
                .body = block_of(then),
                .otherwise = block_of(otherwise)};
  if (!region.body.empty() || !region.otherwise.empty()) add(std::move(region));
}

ExprPtr RegionBuilder::held(const ExprPtr& value, const Location& location) {
  if (value->op == Op::Constant) return value;
  const size_t memory = add_memory({"", value->type, location});
  add({.kind = Region::Kind::Assign, .location = location, .stores = {{memory, {}, value}}});
  return scalar(memory);
}

// Memories and regions are only ever appended, so their counts are enough.
RegionBuilder::Action RegionBuilder::checkpoint() {
  return [this, memories = tree_.memories.size(), blocks = blocks_.size(), regions = blocks_.back().size(),
          region_count = region_count_] {
    tree_.memories.resize(memories);
    blocks_.resize(blocks);
    blocks_.back().resize(regions);
    region_count_ = region_count;
  };
}

RegionTree RegionBuilder::finish() && {
  ensure(blocks_.size() == 1, "every block is closed");
  tree_.body = std::move(blocks_[0]);
  for (const Memory& memory : tree_.memories)
    tree_.kernel.has_lasting_state |= memory.lifetime == Memory::Lifetime::Persistent;
  return std::move(tree_);
}

}  // namespace kpnc
