#include "frontend/c/regions/state/loop_versions.hpp"

#include <algorithm>

namespace kpnc::c_source {
namespace {

constexpr size_t kMostCopies = 9;

}  // namespace

Pointer LoopVersions::narrowed(Pointer pointer) {
  if (pointer.tag->op != Op::Variable || pointer.may_be_null || pointer.targets.size() < 2) return pointer;
  const size_t memory = pointer.tag->slot;
  choices_[memory] = pointer.targets;
  if (!chosen_.contains(memory)) return pointer;
  pointer.targets = {chosen_.at(memory)};
  pointer.tag = tag_of(chosen_.at(memory));
  return objects_.in_rows(pointer, pointer.rows);
}

void LoopVersions::add_loop(const Location& location, const LowerLoop& lower) {
  Regions regions = lower();
  const Memories written = written_in(regions);
  std::vector<size_t> tags;
  size_t copies = 1;
  for (const size_t memory : read_in(regions)) {
    if (!choices_.contains(memory) || written.contains(memory) || chosen_.contains(memory)) continue;
    tags.push_back(memory);
    copies = std::min(copies * choices_.at(memory).size(), kMostCopies + 1);
  }
  if (tags.empty() || copies > kMostCopies || !chosen_.empty()) return code_.add_all(std::move(regions));
  add_copies(tags, location, lower);
}

void LoopVersions::add_copies(std::span<const size_t> tags, const Location& location,
                              const LowerLoop& lower) {
  if (tags.empty()) return code_.add_all(lower());
  const std::set<size_t> targets = choices_.at(tags[0]);
  const std::function<void(std::set<size_t>::const_iterator)> choose = [&](auto target) {
    const bool is_last = std::next(target) == targets.end();
    code_.branch(
        is_last ? make_bool(true) : make_op(Op::Eq, {code_.scalar(tags[0]), tag_of(*target)}), location,
        [&] {
          chosen_[tags[0]] = *target;
          add_copies(tags.subspan(1), location, lower);
        },
        [&] { choose(std::next(target)); });
  };
  choose(targets.begin());
  chosen_.erase(tags[0]);
}

}  // namespace kpnc::c_source
