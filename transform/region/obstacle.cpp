#include "transform/region/obstacle.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "transform/region/views.hpp"

namespace kpnc::region_plan {
namespace {

using Words = std::optional<std::string>;

class ObstacleFinder {
 public:
  ObstacleFinder(const RegionTree& tree, RegionSpan regions)
      : tree_(tree), changes_(tree, regions), views_(tree, regions, changes_) {
    for (const size_t memory : changes_.written) {
      if (tree.memories[memory].is_resizable) rooms_.merge(memories_read(tree.memories[memory].extents));
    }
  }

  std::optional<Note> first_in(RegionSpan regions) const {
    for (const Region& region : regions) {
      if (const Words words = in_region(region)) return Note{region.location, *words};
      if (is_check(region)) continue;
      if (std::optional<Note> inside = first_in(region.body)) return inside;
      if (std::optional<Note> inside = first_in(region.otherwise)) return inside;
    }
    return std::nullopt;
  }

 private:
  // Why the expression is not affine, as a relative clause. Nothing if it is affine.
  Words fault_of(const ExprPtr& expr) const {
    if (changes_.form_of(expr).is_affine) return std::nullopt;
    const bool is_from_data = std::ranges::any_of(in_evaluation_order({&expr, 1}), [&](const ExprPtr& node) {
      return node->op == Op::Load || (node->op == Op::Variable && changes_.written.contains(node->slot) &&
                                      !changes_.counters.contains(node->slot));
    });
    return is_from_data ? "that is known only as the loop runs" : "that is not affine";
  }

  Words in_check(const ExprPtr& condition) const {
    for (const ExprPtr& failure : alternatives_of(condition)) {
      // The failure is a conjunction, so it is enough if one of its terms is affine and can be ruled out.
      const bool can_be_ruled_out =
          std::ranges::any_of(alternatives_of(make_op(Op::Not, {failure})),
                              [&](const ExprPtr& part) { return changes_.form_of(part).is_affine; });
      if (!can_be_ruled_out && !views_.offset_check(failure))
        return "checks a value " + fault_of(failure).value();
    }
    return std::nullopt;
  }

  Words in_accesses(const Region& region) const {
    for (const auto& [memory, subscripts, is_write] : accesses_of(region)) {
      const std::string name = name_or(tree_.memories[memory], "an array");
      const std::optional<ViewedAccess> viewed = views_.access(memory, subscripts);
      if (!viewed) return fmt::format("takes {} both by rows and as one vector", name);
      for (const ExprPtr& subscript : viewed->subscripts) {
        if (const Words fault = fault_of(subscript))
          return fmt::format("{} {} at a subscript {}", is_write ? "writes" : "reads", name, *fault);
      }
    }
    return std::nullopt;
  }

  Words in_region(const Region& region) const {
    const std::vector<ExprPtr> roots = roots_of(region);
    if (holds_call(roots)) return "calls a function";
    if (std::ranges::any_of(memories_read(roots), [&](size_t read) { return rooms_.contains(read); }))
      return "changes the size of an array";
    if (is_check(region)) return in_check(region.values[0]);
    switch (region.kind) {
      case Region::Kind::Repeat: return "loops until a condition holds";
      case Region::Kind::Block:
      case Region::Kind::Nest:
      case Region::Kind::Discard: return std::nullopt;
      case Region::Kind::Leave: return "jumps out of a loop or a function";
      case Region::Kind::Call: return "sorts or transforms a whole array";
      case Region::Kind::Warn: return "may warn";
      case Region::Kind::Fail: return "ends with an error";
      case Region::Kind::Reserve:
        return fmt::format("makes {} grow", name_or(tree_.memories[region.memory], "an array"));
      case Region::Kind::For:
        for (const ExprPtr& bound : region.values) {
          if (const Words fault = fault_of(bound)) return "has a bound " + *fault;
        }
        return std::nullopt;
      case Region::Kind::Take:
      case Region::Kind::Give:
      case Region::Kind::Assign:
      case Region::Kind::If: break;
    }
    return in_accesses(region);
  }

  const RegionTree& tree_;
  Changes changes_;
  Views views_;
  MemorySet rooms_;  // The extents of the resizable memories that are written.
};

}  // namespace

std::optional<Note> obstacle_in(const RegionTree& tree, RegionSpan regions) {
  return ObstacleFinder(tree, regions).first_in(regions);
}

std::string name_or(const Memory& memory, const std::string& otherwise) {
  return memory.name.empty() ? otherwise : memory.name;
}

}  // namespace kpnc::region_plan
