#include "frontend/c/regions/region_edits.hpp"

#include <algorithm>

namespace kpnc::c_source {
namespace {

bool names_memory(const Region& region) {
  return region.kind == Region::Kind::For || region.kind == Region::Kind::Discard ||
         region.kind == Region::Kind::Reserve;
}

void edit_each(Regions& regions, const std::function<void(Region&)>& edit) {
  for (Region& region : regions) {
    edit(region);
    edit_each(region.body, edit);
    edit_each(region.otherwise, edit);
  }
}

bool never_ends(const Regions& regions) {
  if (regions.empty()) return false;
  const Region& last = regions.back();
  return last.kind == Region::Kind::Leave || last.kind == Region::Kind::Fail ||
         (last.kind == Region::Kind::If && never_ends(last.body) && never_ends(last.otherwise));
}

// Replaces jumps to the end of these regions by nesting, where one branch of an If always jumps.
void nest_what_is_skipped(size_t label, Regions& regions) {
  const auto first = std::ranges::find_if(regions, [&](const Region& one) { return leaves(one, label); });
  if (first == regions.end()) return;
  if (first->kind == Region::Kind::Leave) {
    regions.erase(first, regions.end());
    return;
  }
  if (first->kind != Region::Kind::If) return;
  if (first + 1 != regions.end()) {
    if (!never_ends(first->body) && !never_ends(first->otherwise)) return;
    std::move(first + 1, regions.end(),
              std::back_inserter(never_ends(first->body) ? first->otherwise : first->body));
    regions.erase(first + 1, regions.end());
  }
  Region& choice = regions.back();
  nest_what_is_skipped(label, choice.body);
  nest_what_is_skipped(label, choice.otherwise);
  if (!choice.body.empty()) return;
  std::swap(choice.body, choice.otherwise);
  choice.values[0] = make_op(Op::Not, {choice.values[0]});
}

// Whether it has removed any.
bool remove_stores(Regions& regions, const std::function<bool(size_t)>& is_dead) {
  size_t removed = 0;
  for (Region& region : regions) {
    removed += std::erase_if(region.stores, [&](const Store& store) { return is_dead(store.memory); });
    removed += remove_stores(region.body, is_dead) ? 1U : 0U;
    removed += remove_stores(region.otherwise, is_dead) ? 1U : 0U;
  }
  removed += std::erase_if(regions, [&](const Region& region) {
    switch (region.kind) {
      case Region::Kind::Assign: return region.stores.empty();
      case Region::Kind::Discard:
      case Region::Kind::Reserve: return is_dead(region.memory);
      case Region::Kind::If:
      case Region::Kind::For: return region.body.empty() && region.otherwise.empty();
      default: return false;
    }
  });
  return removed > 0;
}

}  // namespace

Memories read_by(std::span<const ExprPtr> expressions) {
  Memories read;
  for (const ExprPtr& node : in_evaluation_order(expressions)) {
    if (node->op == Op::Variable || node->op == Op::Load) read.insert(node->slot);
  }
  return read;
}

Memories read_in(const Regions& regions) {
  Memories read;
  for_each_region(regions, [&](const Region& region) { read.merge(read_by(roots_of(region))); });
  return read;
}

Memories written_in(const Regions& regions) {
  Memories written;
  for_each_region(regions, [&](const Region& region) {
    for (const Store& store : region.stores) written.insert(store.memory);
    if (names_memory(region)) written.insert(region.memory);
  });
  return written;
}

bool is_check(const Region& region) {
  return region.kind == Region::Kind::If && region.otherwise.empty() && region.body.size() == 1 &&
         region.body[0].kind == Region::Kind::Fail;
}

bool leaves(const Region& region, size_t label) {
  const auto inner = [&](const Region& one) { return leaves(one, label); };
  return (region.kind == Region::Kind::Leave && region.label == label) ||
         std::ranges::any_of(region.body, inner) || std::ranges::any_of(region.otherwise, inner);
}

void rewrite_all(Regions& regions, const std::function<ExprPtr(const ExprPtr&)>& replace) {
  edit_each(regions, [&](Region& region) { rewrite_roots(region, replace); });
}

Regions ended_at(size_t label, Regions regions) {
  nest_what_is_skipped(label, regions);
  const auto first = std::ranges::find_if(regions, [&](const Region& one) { return leaves(one, label); });
  if (first == regions.end()) return regions;
  Region block{.kind = Region::Kind::Block, .location = first->location, .label = label};
  std::move(first, regions.end(), std::back_inserter(block.body));
  regions.erase(first, regions.end());
  regions.push_back(std::move(block));
  return regions;
}

void remove_unused(RegionTree& tree) {
  Memories used;
  const auto is_dead = [&](size_t memory) { return !used.contains(memory) && !tree.memories[memory].array; };
  do {
    used = read_in(tree.body);
  } while (remove_stores(tree.body, is_dead));
  used.merge(written_in(tree.body));
  for (size_t at = 0; at < tree.memories.size(); ++at) {
    if (tree.memories[at].array || tree.memories[at].size) used.insert(at);
    if (used.contains(at)) used.merge(read_by(tree.memories[at].extents));
  }

  std::vector<size_t> numbers(tree.memories.size());
  std::vector<Memory> memories;
  for (const size_t old : used) {
    numbers[old] = memories.size();
    memories.push_back(std::move(tree.memories[old]));
  }
  const auto renumber = [&](const ExprPtr& node) -> ExprPtr {
    if (node->op != Op::Variable && node->op != Op::Load) return node;
    Expr copy = *node;
    copy.slot = numbers[copy.slot];
    return std::make_shared<Expr>(std::move(copy));
  };
  for (Memory& memory : memories) memory.extents = rewrite(memory.extents, renumber);
  rewrite_all(tree.body, renumber);
  edit_each(tree.body, [&](Region& region) {
    if (names_memory(region)) region.memory = numbers[region.memory];
    for (Store& store : region.stores) store.memory = numbers[store.memory];
  });
  tree.memories = std::move(memories);
}

}  // namespace kpnc::c_source
