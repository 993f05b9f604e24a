#include "transform/machine/section_code.hpp"

#include <algorithm>
#include <utility>

#include "transform/machine/registers.hpp"

namespace kpnc::machine_plan {
namespace {

using Holding = Crossing::Holding;

// A range of iterations, with both ends included.
struct Iterations {
  int64_t first, last;
};

bool is_taken(const Crossing& crossing) { return crossing.start && crossing.start->is_stream(); }

// The iterations in which a window takes tokens, or gives them.
Iterations busy_iterations(const Draft& draft, const Crossing& crossing, bool gives) {
  const auto& [slide, lead, lag] = crossing.window;
  const int64_t length = length_of(draft[crossing.memory]) - (gives ? 0 : crossing.start->shift);
  const int64_t first = gives ? -lag : -lead;
  return {first, first + (length - 1) / slide.stride};
}

// The iterations of the phase's loop, plus the prologue that fills its windows and the epilogue that empties
// them.
Iterations all_iterations(const Draft& draft, const SectionPlan& plan, size_t phase) {
  Iterations all{0, *trips_of(plan.phases[phase].regions[*plan.phases[phase].loop]) - 1};
  for (const Crossing& crossing : plan.crossings) {
    if (crossing.holding != Holding::Window || crossing.first_phase != phase ||
        crossing.window.slide.depth > 0)
      continue;
    for (const bool gives : {false, true}) {
      if (!(gives ? crossing.is_given : is_taken(crossing))) continue;
      const Iterations busy = busy_iterations(draft, crossing, gives);
      all = {std::min(all.first, busy.first), std::max(all.last, busy.last)};
    }
  }
  return all;
}

ExprPtr is_among(const ExprPtr& counter, const Iterations& some, const Iterations& all) {
  if (some.first == some.last && all.first < all.last) return compared(Op::Eq, counter, some.first);
  return make_op(Op::And, {some.first > all.first ? compared(Op::Ge, counter, some.first) : make_bool(true),
                           some.last < all.last ? compared(Op::Le, counter, some.last) : make_bool(true)});
}

// Another memory that takes an array's place, with `by` added to each offset.
struct Move {
  size_t memory;
  ExprPtr by;
};

// Sends the reads of `array` to `read`, and its writes to each of `written`.
void redirect(Regions& regions, size_t array, const std::optional<Move>& read,
              const std::vector<Move>& written) {
  edit_each(regions, [&](Region& region) {
    rewrite_roots(region, [&](const ExprPtr& node) {
      if (node->op != Op::Load || node->slot != array) return node;
      if (!read) return make_constant(node->type);
      return make_load(read->memory, node->type, node->operands[0],
                       {make_op(Op::Add, {read->by, node->operands[1]})}, node->location);
    });
    std::vector<Store> stores;
    for (const Store& store : region.stores) {
      if (store.memory != array) stores.push_back(store);
      for (size_t at = 0; store.memory == array && at < written.size(); ++at)
        stores.push_back(
            {written[at].memory, {make_op(Op::Add, {written[at].by, store.subscripts[0]})}, store.value});
    }
    region.stores = std::move(stores);
  });
}

class FrameWriter {
 public:
  FrameWriter(Draft& draft, Wiring& wiring, SectionPlan plan, const std::vector<CrossingJoints>& joints)
      : draft_(draft), wiring_(wiring), plan_(std::move(plan)), joints_(joints) {}

  Regions write() && {
    Regions middle;
    for (size_t phase = 0; phase < plan_.phases.size(); ++phase) append(middle, with_windows(phase));
    for (size_t at = 0; at < plan_.crossings.size(); ++at) {
      const Crossing& crossing = plan_.crossings[at];
      if (crossing.holding == Holding::Whole) hold_whole(crossing, joints_[at], middle);
      if (crossing.holding == Holding::Ram) hold_in_ram(crossing, joints_[at]);
      if (crossing.holding == Holding::Banks) hold_in_banks(crossing, joints_[at], middle);
    }
    Regions frame = std::move(entry_);
    for (Regions* part : {&loads_, &middle, &unloads_, &exit_}) append(frame, std::move(*part));
    const auto drop_discards = [](Regions& regions) {
      std::erase_if(regions, [](const Region& region) { return region.kind == Region::Kind::Discard; });
    };
    drop_discards(frame);
    edit_each(frame, [&](Region& region) { drop_discards(region.body), drop_discards(region.otherwise); });
    put_in_registers(draft_, frame, in_registers_, shared_);
    return frame;
  }

 private:
  Region filling(size_t array, int64_t first, int64_t end, const ExprPtr& value) const {
    Region all = assignment({}, draft_[array].location);
    for (int64_t at = first; at < end; ++at) all.stores.push_back(draft_.store(array, at, value));
    return all;
  }

  void hold_whole(const Crossing& crossing, const CrossingJoints& joints, Regions& middle) {
    const size_t memory = crossing.memory;
    const size_t renewed = crossing.is_renewed ? draft_.add_like(memory, length_of(draft_[memory])) : memory;
    if (renewed != memory) redirect(middle, memory, Move{memory, make_int64(0)}, {{renewed, make_int64(0)}});
    if (!draft_[memory].is_scalar()) in_registers_.insert({memory, renewed});
    if (joints.from)
      entry_.push_back(wiring_.take(joints.from->link, memory, make_int64(crossing.start->shift)));
    if (crossing.start && crossing.start->constant)
      entry_.push_back(filling(memory, 0, length_of(draft_[memory]), crossing.start->constant));
    for (const Joint& joint : joints.to)
      exit_.push_back(wiring_.give(joint.link, renewed, make_int64(0), make_bool(false)));
  }

  void hold_in_ram(const Crossing& crossing, const CrossingJoints& joints) {
    const size_t memory = crossing.memory;
    const int64_t last = length_of(draft_[memory]) - 1;
    const size_t counter = draft_.add_counter("element", 0, last);
    const ExprPtr at = draft_.read(counter);
    const Location location = draft_[memory].location;
    if (joints.from)
      loads_.push_back(counting(counter, crossing.start->shift, last,
                                {wiring_.take(joints.from->link, memory, at)}, location));
    if (crossing.start && crossing.start->constant)
      loads_.push_back(counting(
          counter, 0, last, {assignment({{memory, {at}, crossing.start->constant}}, location)}, location));
    Regions gives;
    for (const Joint& joint : joints.to)
      gives.push_back(wiring_.give(joint.link, memory, at, make_bool(false)));
    if (!gives.empty()) unloads_.push_back(counting(counter, 0, last, gives, location));
  }

  void hold_in_banks(const Crossing& crossing, const CrossingJoints& joints, Regions& middle) {
    const auto take_turns = [&](const Joint& joint, bool writes) {
      const Turn turn = wiring_.turn_at(joint, writes);
      append(entry_, turn.before);
      append(exit_, turn.after);
      shared_.insert(joint.memory);
      return Move{joint.memory, turn.base};
    };
    const std::optional<Move> read =
        joints.from ? std::optional(take_turns(*joints.from, false)) : std::nullopt;
    std::vector<Move> written;
    for (const Joint& joint : joints.to) written.push_back(take_turns(joint, true));
    redirect(middle, crossing.memory, read, written);
  }

  // Normalises the loop to count from 0 in steps of 1, unless that has been done.
  void count_from_zero(Region& loop) {
    const int64_t trips = *trips_of(loop), first = loop.values[0]->value.as_int();
    if (!counted_.insert(&loop).second) return;
    const size_t counter = draft_.add_counter(draft_[loop.memory].name, 0, trips - 1);
    const ExprPtr old = plus(times(draft_.read(counter), loop.step), first);
    rewrite_all(loop.body, [&](const ExprPtr& node) {
      return node->op == Op::Variable && node->slot == loop.memory ? old : node;
    });
    loop = counting(counter, 0, trips - 1, std::move(loop.body), loop.location);
  }

  // The code at the start and the end of each iteration of the window's loop.
  struct Sliding {
    Regions before, after;
  };

  // Replaces the array by a shift register. Each iteration shifts it by the stride, takes a token into its
  // top, and gives one.
  void slide(size_t number, Regions& regions, const ExprPtr& iteration, const Iterations& all,
             Sliding& code) {
    const Crossing& crossing = plan_.crossings[number];
    const Slide& slide = crossing.window.slide;
    const size_t window = draft_.add_like(crossing.memory, slide.width());
    in_registers_.insert(window);
    const Move move{window, plus(times(iteration, -slide.stride), -slide.lowest)};
    redirect(regions, crossing.memory, move, {move});
    const Location location = draft_[window].location;
    const int64_t kept = slide.width() - slide.stride;
    const ExprPtr blank = crossing.start && crossing.start->constant ? crossing.start->constant
                                                                     : make_constant(draft_[window].type);
    if (crossing.start && crossing.start->constant)
      entry_.push_back(filling(window, slide.stride, slide.width(), blank));
    Region& shift =
        code.before.emplace_back(filling(window, kept, joints_[number].from ? kept : slide.width(), blank));
    for (int64_t at = 0; at < kept; ++at)
      shift.stores.push_back(draft_.store(window, at, draft_.element(window, at + slide.stride)));
    if (const std::optional<Joint>& from = joints_[number].from) {
      const ExprPtr takes = is_among(iteration, busy_iterations(draft_, crossing, false), all);
      Regions taking = only_if(takes, {wiring_.take(from->link, window, make_int64(kept))}, location);
      // Clearing the window first shows that no register must hold the last token through the iterations that
      // take none.
      if (takes->op != Op::Constant && kept == 0)
        code.before.push_back(filling(window, 0, slide.width(), blank));
      append(code.before, std::move(taking));
    }
    for (const Joint& to : joints_[number].to) {
      const Iterations busy = busy_iterations(draft_, crossing, true);
      const Region give =
          wiring_.give(to.link, window, make_int64(slide.stride * crossing.window.lag - slide.lowest),
                       compared(Op::Eq, iteration, busy.last));
      append(code.after, only_if(is_among(iteration, busy, all), {give}, location));
    }
  }

  void slide_inside(size_t phase, const std::vector<size_t>& path, const std::vector<size_t>& crossings) {
    Region* loop = &plan_.phases[phase].regions[*plan_.phases[phase].loop];
    ExprPtr iteration = draft_.read(loop->memory);
    for (const size_t position : path) {
      loop = &loop->body[position];
      iteration = make_op(Op::Add, {times(iteration, *trips_of(*loop)), draft_.read(loop->memory)});
    }
    Sliding code;
    for (const size_t number : crossings)
      slide(number, loop->body, iteration, {0, plan_.crossings[number].window.slide.iterations - 1}, code);
    append(code.before, std::move(loop->body));
    append(code.before, std::move(code.after));
    loop->body = std::move(code.before);
  }

  Regions slide_outermost(size_t phase, const std::vector<size_t>& crossings) {
    const Iterations all = all_iterations(draft_, plan_, phase);
    Regions& regions = plan_.phases[phase].regions;
    const auto position = static_cast<ptrdiff_t>(*plan_.phases[phase].loop);
    const size_t counter = regions[static_cast<size_t>(position)].memory;
    const ExprPtr iteration = draft_.read(counter);
    draft_.ranges[counter] = {static_cast<ValueRange::Bound>(all.first),
                              static_cast<ValueRange::Bound>(all.last)};
    Sliding code;
    for (const size_t number : crossings) slide(number, regions, iteration, all, code);
    Regions before(regions.begin(), regions.begin() + position),
        after(regions.begin() + position + 1, regions.end());
    Region loop = std::move(regions[static_cast<size_t>(position)]);
    const int64_t last = *trips_of(loop) - 1;
    // Statements before or after the loop that use a window move into its first or last iteration.
    const auto sink = [&](Regions& side, int64_t when) {
      if (memories_read_in(side).contains(counter))
        append(code.before,
               only_if(is_among(iteration, {when, when}, all), std::exchange(side, {}), loop.location));
    };
    sink(before, 0);
    append(code.before, only_if(is_among(iteration, {0, last}, all), std::move(loop.body), loop.location));
    sink(after, last);
    append(code.before, std::move(code.after));
    before.push_back(counting(counter, all.first, all.last, std::move(code.before), loop.location));
    append(before, std::move(after));
    return before;
  }

  Regions with_windows(size_t phase) {
    std::map<std::vector<size_t>, std::vector<size_t>> by_path;
    for (size_t at = 0; at < plan_.crossings.size(); ++at) {
      const Crossing& crossing = plan_.crossings[at];
      if (crossing.holding == Holding::Window && crossing.first_phase == phase)
        by_path[crossing.window.slide.path].push_back(at);
    }
    if (by_path.empty()) return std::move(plan_.phases[phase].regions);
    counted_.clear();
    for (const auto& [path, crossings] : by_path) {
      Region* loop = &plan_.phases[phase].regions[*plan_.phases[phase].loop];
      count_from_zero(*loop);
      for (const size_t position : path) count_from_zero(*(loop = &loop->body[position]));
    }
    const std::vector<size_t> outermost = by_path[{}];
    // Inner loops first, since code that is added to a body changes the paths to the loops in it.
    for (; by_path.size() > 1; by_path.erase(std::prev(by_path.end())))
      slide_inside(phase, by_path.rbegin()->first, by_path.rbegin()->second);
    return slide_outermost(phase, outermost);
  }

  Draft& draft_;
  Wiring& wiring_;
  SectionPlan plan_;
  const std::vector<CrossingJoints>& joints_;
  Regions entry_, loads_, unloads_, exit_;
  MemorySet in_registers_, shared_;
  std::set<const Region*> counted_;
};

}  // namespace

End end_of(const Draft& draft, const SectionPlan& plan, size_t section, const Crossing& crossing,
           bool gives) {
  const Pace at_once = gives ? Pace{1, 1} : Pace{0, 0};
  switch (crossing.holding) {
    case Holding::Whole:
      return {section, length_of(draft[crossing.memory]) - (gives ? 0 : crossing.start->shift), at_once};
    case Holding::Ram: return {section, 1, at_once};
    case Holding::Banks: return {section, 0, at_once};
    case Holding::Window: break;
  }
  const Slide& slide = crossing.window.slide;
  const Iterations all = all_iterations(draft, plan, crossing.first_phase),
                   busy = busy_iterations(draft, crossing, gives);
  const int64_t each =
      slide.iterations /
      *trips_of(plan.phases[crossing.first_phase].regions[*plan.phases[crossing.first_phase].loop]);
  // Each phase is taken to last an equal share of the frame. That need not be true, but it keeps the tokens
  // in their real order.
  const int64_t count = (all.last - all.first + 1) * each;
  const int64_t start = static_cast<int64_t>(crossing.first_phase) * count - all.first * each;
  return {section, slide.stride,
          pace_in_loop(start + busy.first, start + busy.last, count * std::ssize(plan.phases), gives)};
}

Regions frame_of(Draft& draft, Wiring& wiring, SectionPlan plan, const std::vector<CrossingJoints>& joints) {
  return FrameWriter(draft, wiring, std::move(plan), joints).write();
}

}  // namespace kpnc::machine_plan
