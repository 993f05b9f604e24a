#include "transform/machine/array_use.hpp"

#include <algorithm>

namespace kpnc::machine_plan {
namespace {

constexpr size_t kMostOffsets = 1024;
constexpr int64_t kFarEnough = 1024;
constexpr int64_t kNever = -kFarEnough;

struct Span {
  void add(int64_t offset) { *this = {std::min(low, offset), std::max(high, offset)}; }
  bool is_empty() const { return low > high; }

  int64_t low = INT64_MAX, high = INT64_MIN;
};

// A loop that is sure to make the same iterations each time.
struct RegularLoop {
  std::vector<size_t> path;
  int64_t iterations;
};

// The offsets that each iteration of one loop touches in one array.
struct Track {
  const Region* loop = nullptr;  // Null once accesses have been seen in two different loops of this depth.
  std::vector<Span> touched, written;  // By iteration.
};

// What the run has shown of one array so far.
struct Watch {
  ArrayUse use;
  std::vector<bool> is_set;
  std::vector<int64_t> written_in;  // The firing that may have written each element last.
  std::vector<Track> tracks;        // By depth.
  bool is_steered = false;          // Data decide an offset.
  bool may_be_all_written = false;
};

// Fits a window to the track. The stride is measured over the middle half of the iterations, away from the
// borders.
std::optional<Slide> slide_of(const Track& track, const RegularLoop& loop) {
  std::vector<int64_t> busy;
  for (size_t at = 0; at < track.touched.size(); ++at) {
    if (!track.touched[at].is_empty()) busy.push_back(static_cast<int64_t>(at));
  }
  if (busy.size() < 2) return std::nullopt;
  const int64_t early = busy[busy.size() / 4], late = busy[busy.size() - 1 - busy.size() / 4];
  const int64_t advance =
      track.touched[static_cast<size_t>(late)].high - track.touched[static_cast<size_t>(early)].high;
  const int64_t stride = (2 * advance + late - early) / (2 * (late - early));
  if (stride < 1) return std::nullopt;
  Span all, written, inner_ends;
  for (const int64_t at : busy) {
    const Span &touched = track.touched[static_cast<size_t>(at)],
               &set = track.written[static_cast<size_t>(at)];
    all.add(touched.low - stride * at);
    if (at >= early && at <= late) inner_ends.add(touched.high - stride * at);
    all.add(touched.high - stride * at);
    if (!set.is_empty()) written.add(set.low - stride * at);
  }
  return Slide{loop.path.size(),
               loop.path,
               loop.iterations,
               stride,
               all.low,
               all.high,
               std::min(written.low, all.high),
               inner_ends.low == inner_ends.high};
}

class UseWatcher : public TraceObserver {
 public:
  UseWatcher(const Draft& draft, RegionSpan regions, std::optional<size_t> loop) : draft_(draft) {
    if (loop) add_regular(*(outermost_ = &regions[*loop]), {}, 1);
  }

  void access(const TracedAccess& access) override {
    if (draft_[access.memory].lifetime == Memory::Lifetime::Constant) return;
    Watch& watch = watch_of(access.memory);
    const bool is_inside = access.offset && *access.offset >= 0 && *access.offset < std::ssize(watch.is_set);
    if (access.offset && !is_inside) return;
    ++(access.is_write ? watch.use.writes : watch.use.reads);
    note_site(watch, access);
    if (!access.offset) return note_steered(watch, access.is_write);
    note_slide(watch, access);
    const auto at = static_cast<size_t>(*access.offset);
    if (access.is_write) {
      watch.is_set[at] = watch.is_set[at] || access.is_certain;
      watch.written_in[at] = firings_;
      return;
    }
    watch.use.reads_old |= !watch.is_set[at];
    watch.use.reads_own |= watch.written_in[at] != kNever || watch.may_be_all_written;
    if (watch.written_in[at] < firings_)
      watch.use.least_distance = std::min(watch.use.least_distance, firings_ - watch.written_in[at]);
  }

  void write_scalar(size_t memory) override { ++counts_.writes[memory]; }
  void discard(size_t memory, bool is_certain) override {
    if (is_certain && !draft_[memory].is_scalar())
      watch_of(memory).is_set.assign(watch_of(memory).is_set.size(), true);
  }
  void iteration(bool is_first) override { ++(is_first ? counts_.loop_starts : firings_); }
  void end_loop(const Region& loop, std::optional<int64_t> trips, bool is_certain) override {
    is_past_loop_ |= &loop == outermost_;
    has_steered_loop_ |= !trips;
    has_uncertain_loop_ |= !is_certain || !trips;
  }

  Uses finish() && {
    Uses uses{.counts = counts_};
    if (!has_steered_loop_) uses.counts.firings = firings_ + 1;
    for (auto& [memory, watch] : watches_) {
      ArrayUse& use = uses.arrays[memory] = std::move(watch.use);
      use.covers = std::ranges::count(watch.is_set, false) == 0;
      if (watch.is_steered || has_uncertain_loop_ || draft_.lasts(memory)) use.least_distance = 1;
      for (size_t depth = watch.tracks.size(); !watch.is_steered && depth-- > 0;) {
        const Track& track = watch.tracks[depth];
        if (const auto slide =
                track.loop != nullptr ? slide_of(track, regular_.at(track.loop)) : std::nullopt)
          use.slides.push_back(*slide);
      }
      uses.counts.writes[memory] = use.writes;
      uses.counts.distances[memory] = use.least_distance;
    }
    return uses;
  }

 private:
  void add_regular(const Region& loop, const std::vector<size_t>& path, int64_t runs) {
    if (!trips_of(loop) || leave_out_of(loop.body) != nullptr || *trips_of(loop) > INT32_MAX / runs) return;
    regular_[&loop] = {path, runs * *trips_of(loop)};
    for (size_t at = 0; at < loop.body.size() && *trips_of(loop) > 0; ++at) {
      std::vector<size_t> longer = path;
      longer.push_back(at);
      add_regular(loop.body[at], longer, runs * *trips_of(loop));
    }
  }

  Watch& watch_of(size_t memory) {
    const auto [found, is_new] = watches_.try_emplace(memory);
    if (is_new) {
      const auto length = static_cast<size_t>(length_of(draft_[memory]));
      found->second.use.least_distance = kFarEnough;
      found->second.is_set.resize(length);
      found->second.written_in.resize(length, kNever);
    }
    return found->second;
  }

  static void note_steered(Watch& watch, bool is_write) {
    watch.is_steered = true;
    watch.may_be_all_written |= is_write;
    if (is_write) return;
    watch.use.reads_own |= watch.use.is_written();
    if (!watch.use.reads_old)
      watch.use.reads_old = std::ranges::find(watch.is_set, false) != watch.is_set.end();
  }

  static void note_site(Watch& watch, const TracedAccess& access) {
    const auto [found, is_new] =
        watch.use.sites.try_emplace(access.site, SiteUse{.is_write = access.is_write});
    SiteUse& site = found->second;
    if (!is_new && site.offsets.empty()) return;
    if (access.offset) site.offsets.insert(*access.offset);
    if (!access.offset || site.offsets.size() > kMostOffsets)
      return void(site = {.is_write = access.is_write});
    for (const OpenLoop& loop : access.loops) {
      const size_t counter = loop.region->memory;
      if (loop.region->kind != Region::Kind::For || (!is_new && !site.by_counter.contains(counter))) continue;
      std::map<int64_t, int64_t>& offsets = site.by_counter[counter];
      if (!loop.counter ||
          offsets.try_emplace(*loop.counter, *access.offset).first->second != *access.offset ||
          offsets.size() > kMostOffsets)
        site.by_counter.erase(counter);
    }
  }

  void note_slide(Watch& watch, const TracedAccess& access) {
    if (!regular_.contains(outermost_) || draft_.lasts(access.memory)) return;
    std::vector<OpenLoop> around;
    for (size_t at = 0; at < access.loops.size() && regular_.contains(access.loops[at].region); ++at)
      around.push_back(access.loops[at]);
    if (around.empty())
      around = {{outermost_, {}, is_past_loop_ ? regular_.at(outermost_).iterations - 1 : 0}};
    for (size_t depth = 0; watch.use.reads + watch.use.writes == 1 && depth < around.size(); ++depth) {
      const std::vector<Span> spans(static_cast<size_t>(regular_.at(around[depth].region).iterations));
      watch.tracks.push_back({around[depth].region, spans, spans});
    }
    for (size_t depth = 0; depth < watch.tracks.size(); ++depth) {
      Track& track = watch.tracks[depth];
      if (depth >= around.size() || around[depth].region != track.loop) track = {};
      if (track.loop == nullptr) continue;
      const auto ordinal = static_cast<size_t>(around[depth].ordinal);
      track.touched[ordinal].add(*access.offset);
      if (access.is_write) track.written[ordinal].add(*access.offset);
    }
  }

  const Draft& draft_;
  const Region* outermost_ = nullptr;
  std::map<const Region*, RegularLoop> regular_;
  std::map<size_t, Watch> watches_;
  SectionCounts counts_;
  int64_t firings_ = 0;
  bool is_past_loop_ = false;
  bool has_steered_loop_ = false;
  bool has_uncertain_loop_ = false;
};

// The worst case, for regions that are too long to run.
Uses any_uses(const Draft& draft, RegionSpan regions) {
  Uses uses;
  const auto add = [&](size_t memory, Site site, bool is_write) {
    if (draft[memory].lifetime == Memory::Lifetime::Constant) return;
    ArrayUse& use = uses.arrays[memory];
    ++(is_write ? use.writes : use.reads);
    use.reads_old = use.reads_own = use.reads > 0;
    use.sites[site].is_write = is_write;
  };
  for_each_region(regions, [&](const Region& region) {
    for (const ExprPtr& node : in_evaluation_order(roots_of(region))) {
      if (node->op == Op::Load) add(node->slot, {&region, node.get()}, false);
    }
    for (const Store& store : region.stores) {
      if (!store.subscripts.empty()) add(store.memory, {&region, &store}, true);
    }
  });
  return uses;
}

}  // namespace

Uses find_uses(const Draft& draft, RegionSpan regions, std::optional<size_t> loop) {
  UseWatcher watcher(draft, regions, loop);
  return trace(draft.tree, regions, watcher) ? std::move(watcher).finish() : any_uses(draft, regions);
}

}  // namespace kpnc::machine_plan
