#include "transform/region/plan_regions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "transform/narrow/narrow_arithmetic.hpp"
#include "transform/region/independence.hpp"
#include "transform/region/labels.hpp"
#include "transform/region/obstacle.hpp"
#include "transform/region/simplify/simplify.hpp"
#include "transform/region/static_run.hpp"
#include "transform/region/work.hpp"

namespace kpnc {
namespace {

using namespace region_plan;

// These bound the time that a very large kernel takes to compile.
constexpr int kMostNests = 24;
constexpr int kMostLoops = 300;

class RegionPlanner {
 public:
  RegionPlanner(RegionTree& tree, bool always_uses_threads)
      : tree_(tree), liveness_(tree), labels_(tree), always_uses_threads_(always_uses_threads) {}

  void plan() {
    plan(tree_.body, liveness_.after_call(), 0);
    std::ranges::stable_sort(tree_.explanation, {}, [](const Note& note) { return note.location.line; });
  }

 private:
  // `around` is the number of serial loops around the block.
  void plan(Regions& block, const MemorySet& live_after, int around) {
    if (!any_region(block, is_loop)) return;
    std::vector<MemorySet> live(block.size() + 1, live_after);
    for (size_t at = block.size(); at-- > 0;) live[at] = liveness_.before(block[at], live[at + 1]);
    std::vector<StaticRun> runs;
    for (size_t at = 0, floor = 0; at < block.size(); ++at) {
      if (!any_region({&block[at], 1}, is_loop) || block[at].private_memories) continue;
      std::optional<StaticRun> run;
      if (block[at].kind == Region::Kind::For && nests_left_ > 0 && loops_left_ > 0)
        run = find_static_run(tree_, block, floor, at, live, liveness_);
      if (run) {
        --nests_left_;
        at = run->end - 1;
        explain_nest(run->regions.back());
        runs.push_back(*std::move(run));
      } else {
        plan(block[at], live[at + 1], around);
      }
      floor = at + 1;
    }
    for (size_t at = runs.size(); at-- > 0;) {
      const auto& [begin, end, regions] = runs[at];
      const auto place = block.erase(block.begin() + static_cast<ptrdiff_t>(begin),
                                     block.begin() + static_cast<ptrdiff_t>(end));
      block.insert(place, regions.begin(), regions.end());
    }
  }

  void plan(Region& region, const MemorySet& live_after, int around) {
    const MemorySet live = liveness_.enter(region, live_after);
    if (region.kind == Region::Kind::For && share(region, live, around)) return;
    if (region.kind == Region::Kind::Repeat)
      explain(region.location, "this loop ends on a condition, so its iterations run in order");
    const int inside = around + (is_loop(region) ? 1 : 0);
    plan(region.body, live, inside);
    plan(region.otherwise, live, inside);
  }

  // Gives the loop's iterations to the threads, if they are independent and that may pay.
  bool share(Region& loop, const MemorySet& live, int around) {
    const bool holds_loops = any_region(loop.body, is_loop);
    if (is_short(loop) || is_tiny(tree_, {&loop, 1}) || (around > 1 && !holds_loops && !always_uses_threads_))
      return false;
    if (--loops_left_ < 0) {
      if (loops_left_ == -1)
        explain(loop.location, "the kernel has so many loops that from here on they run in order");
      return false;
    }
    const std::string& counter = tree_.memories[loop.memory].name;
    const std::string subject = counter.empty() ? "the elements" : "the iterations over " + counter;
    const std::variant<Independence, Note> verdict = find_independence(tree_, loop, live);
    if (const Note* const fault = std::get_if<Note>(&verdict)) {
      explain(loop.location, fmt::format("{} run in order on one thread: {}", subject, clause(*fault, loop)));
      return false;
    }
    const std::optional<Note> obstacle = obstacle_in(tree_, {&loop, 1});
    explain(loop.location,
            fmt::format("{} are independent, and threads share them{}", subject,
                        obstacle ? "; there are no tiles, because " + clause(*obstacle, loop) : ""));
    const auto& [private_memories, guard] = std::get<Independence>(verdict);
    Region shared = loop;
    shared.work = work_of(tree_, loop);
    shared.private_memories = private_memories;
    loop = labels_.choice(guard, std::move(shared), loop);
    return true;
  }

  static std::string clause(const Note& cause, const Region& loop) {
    const Location& place = cause.location;
    if (place.line == 0 || (place.line == loop.location.line && place.file == loop.location.file))
      return "this line " + cause.text;
    const bool is_elsewhere = place.file && place.file != loop.location.file;
    return fmt::format("line {}{} {}", place.line, is_elsewhere ? " of " + place.file->path : "", cause.text);
  }

  void explain_nest(const Region& region) {
    std::set<std::string> given;
    for (const size_t number : memories_read(region.nest->parameters)) {
      const Memory& memory = tree_.memories[number];
      if (!memory.name.empty() && !memory.size) given.insert(memory.name);
    }
    int last = region.location.line;
    for_each_region(region.body, [&](const Region& inside) {
      if (inside.location.file == region.location.file) last = std::max(last, inside.location.line);
    });
    explain(
        region.location,
        fmt::format("the loops {} are a static nest{}, and are tiled where possible",
                    last == region.location.line ? "of this line" : fmt::format("from here to line {}", last),
                    given.empty() ? "" : fmt::format(" at each value of {}", fmt::join(given, ", "))));
  }

  void explain(const Location& location, const std::string& text) {
    const auto is_same = [&](const Note& note) {
      return note.location.line == location.line && note.text == text;
    };
    if (std::ranges::none_of(tree_.explanation, is_same)) tree_.explanation.push_back({location, text});
  }

  RegionTree& tree_;
  Liveness liveness_;
  Labels labels_;
  bool always_uses_threads_;
  int nests_left_ = kMostNests;
  int loops_left_ = kMostLoops;
};

}  // namespace

RegionTree plan_regions(RegionTree tree, bool always_uses_threads) {
  narrow_arithmetic(tree);
  straighten_jumps(tree);
  substitute_indices(tree);
  close_inductions(tree);
  // Tests can be decided, and subscripts compared, only once they are functions of the counters.
  substitute_indices(tree);
  drop_dead_assignments(tree);
  drop_decided_tests(tree);
  // A decided test may have held the last jump, or the only other value of an index.
  straighten_jumps(tree);
  substitute_indices(tree);
  drop_dead_assignments(tree);
  split_counts(tree);
  put_loops_in_lanes(tree);
  straighten_jumps(tree);
  RegionPlanner(tree, always_uses_threads).plan();
  // Last, since it makes two versions of loops.
  hoist_checks(tree);
  return tree;
}

}  // namespace kpnc
