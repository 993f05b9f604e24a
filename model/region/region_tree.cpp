#include "model/region/region_tree.hpp"

namespace kpnc {

const Kernel& kernel_in(const LoweredKernel& form) {
  return std::visit([](const auto& it) -> const Kernel& { return it.kernel; }, form);
}

Kernel& kernel_in(LoweredKernel& form) {
  return std::visit([](auto& it) -> Kernel& { return it.kernel; }, form);
}

void for_each_region(RegionSpan regions, const std::function<void(const Region&)>& visit) {
  for (const Region& region : regions) {
    visit(region);
    for_each_region(region.body, visit);
    for_each_region(region.otherwise, visit);
  }
}

std::vector<ExprPtr> roots_of(const Region& region) {
  std::vector<ExprPtr> roots = region.values;
  for (const Store& store : region.stores) {
    roots.insert(roots.end(), store.subscripts.begin(), store.subscripts.end());
    roots.push_back(store.value);
  }
  return roots;
}

void rewrite_roots(Region& region, const std::function<ExprPtr(const ExprPtr&)>& replace) {
  set_roots(region, rewrite(roots_of(region), replace));
}

void set_roots(Region& region, const std::vector<ExprPtr>& roots) {
  auto next = roots.begin();
  for (ExprPtr& value : region.values) value = *next++;
  for (Store& store : region.stores) {
    for (ExprPtr& subscript : store.subscripts) subscript = *next++;
    store.value = *next++;
  }
}

std::span<const size_t> written_arrays(const Region& region) {
  return std::span(region.arrays).first(region.routine == ArrayRoutine::Fourier ? 1 : region.arrays.size());
}

ExprPtr read_scalar(const RegionTree& tree, size_t memory) {
  return make_leaf(Op::Variable, tree.memories[memory].type, memory);
}

bool comes_from_caller(const RegionTree& tree, const Memory& memory) {
  return memory.size || (memory.array && tree.kernel.arrays[*memory.array].is_input);
}

}  // namespace kpnc
