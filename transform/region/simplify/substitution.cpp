// substitute_indices of simplify.hpp.
#include <algorithm>
#include <map>

#include "analysis/regions/effects.hpp"
#include "transform/region/simplify/simplify.hpp"

namespace kpnc::region_plan {
namespace {

constexpr size_t kMostNodes = 32;
constexpr size_t kMostDefinitions = 256;

struct Definition {
  ExprPtr value;
  MemorySet read;
};
using Definitions = std::map<size_t, Definition>;

// Cheap enough to compute at every use, and of possible use in a subscript, a bound or a test.
bool is_index(const ExprPtr& value) {
  const std::vector<ExprPtr> nodes = in_evaluation_order({&value, 1});
  return nodes.size() <= kMostNodes && std::ranges::all_of(nodes, [](const ExprPtr& node) {
           if (node->op == Op::Constant) return node->type.kind <= Kind::F64;
           if (node->op == Op::Variable) return node->type.is_integer() || node->type == Kind::Bool;
           if (node->op == Op::Div || node->op == Op::Rem)
             return node->type.is_integer() && node->operands[1]->op == Op::Constant;
           return node->op >= Op::Select && node->op != Op::DivSat && !is_library_function(node->op);
         });
}

void forget(Definitions& definitions, const MemorySet& written) {
  std::erase_if(definitions, [&](const auto& definition) {
    return written.contains(definition.first) ||
           std::ranges::any_of(definition.second.read, [&](size_t read) { return written.contains(read); });
  });
}

void substitute_in(Region& region, const Definitions& definitions) {
  rewrite_roots(region, [&](const ExprPtr& node) {
    const auto found = node->op == Op::Variable ? definitions.find(node->slot) : definitions.end();
    return found == definitions.end() ? node : found->second.value;
  });
}

// Names an unnamed counter after the user's variable that the loop's first statement computes from it.
void name_counter(RegionTree& tree, const Region& loop) {
  std::string& name = tree.memories[loop.memory].name;
  if (!name.empty() || loop.body.empty() || loop.body[0].stores.size() != 1) return;
  const Store& store = loop.body[0].stores[0];
  if (store.subscripts.empty() && is_index(store.value) && reads_any(store.value, {loop.memory}))
    name = tree.memories[store.memory].name;
}

void substitute(RegionTree& tree, Regions& regions, Definitions definitions) {
  for (Region& region : regions) {
    substitute_in(region, definitions);
    const MemorySet written = memories_written(tree, {&region, 1});
    if (region.kind == Region::Kind::For) name_counter(tree, region);
    if (is_loop(region)) forget(definitions, written);
    if (!region.body.empty()) substitute(tree, region.body, definitions);
    if (!region.otherwise.empty()) substitute(tree, region.otherwise, definitions);
    forget(definitions, written);
    for (const auto& [memory, subscripts, value] : region.stores) {
      definitions.erase(memory);
      if (!subscripts.empty() || !is_index(value) || reads_any(value, written)) continue;
      if (definitions.size() == kMostDefinitions) definitions.erase(definitions.begin());
      definitions[memory] = {value, memories_read({&value, 1})};
    }
  }
}

}  // namespace

void substitute_indices(RegionTree& tree) { substitute(tree, tree.body, {}); }

}  // namespace kpnc::region_plan
