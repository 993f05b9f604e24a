#include "model/region/memory_uses.hpp"

namespace kpnc {
namespace {

class UseFinder {
 public:
  explicit UseFinder(const RegionTree& tree)
      : tree_(tree), uses_(tree.memories.size()), discards_(tree.memories.size()) {}

  std::vector<MemoryUse> find() && {
    walk(tree_.body);
    for (size_t at = 0; at < uses_.size(); ++at) {
      const std::optional<size_t> array = tree_.memories[at].array;
      if (array && tree_.kernel.arrays[*array].is_output) read(at);
    }
    return std::move(uses_);
  }

 private:
  void read(size_t memory) { uses_[memory].needs_start |= discards_[memory] == 0; }

  // Returns the memories that these regions are sure to discard. They stay counted in discards_.
  std::vector<size_t> walk(const Regions& regions) {
    std::vector<size_t> discarded;
    for (const Region& region : regions) {
      for (const ExprPtr& node : in_evaluation_order(roots_of(region))) {
        if (node->op == Op::Load || node->op == Op::Variable) read(node->slot);
      }
      for (const Store& store : region.stores) uses_[store.memory].is_written = true;
      for (const size_t array : region.arrays) read(array);
      for (const size_t array : written_arrays(region)) uses_[array].is_written = true;
      if (region.kind == Region::Kind::Discard) ++discards_[discarded.emplace_back(region.memory)];
      for (const Regions* inner : {&region.body, &region.otherwise}) {
        // Only a Nest is sure to run all of its body.
        for (const size_t memory : walk(*inner)) {
          if (region.kind == Region::Kind::Nest) {
            discarded.push_back(memory);
          } else {
            --discards_[memory];
          }
        }
      }
    }
    return discarded;
  }

  const RegionTree& tree_;
  std::vector<MemoryUse> uses_;
  std::vector<int> discards_;  // By memory: how many Discards lie on every path to the present region.
};

}  // namespace

std::vector<MemoryUse> memory_uses(const RegionTree& tree) { return UseFinder(tree).find(); }

}  // namespace kpnc
