#include "transform/machine/links.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "transform/machine/registers.hpp"

namespace kpnc::machine_plan {
namespace {

// Triple buffering: one bank is being written, one is being read, and the third covers the latency of the
// pipelines.
constexpr int64_t kBanks = 3;

Region signal(Region::Kind kind, size_t link) { return {.kind = kind, .memory = link}; }

Regions joined(Regions first, Regions second, Regions third) {
  append(first, std::move(second));
  append(first, std::move(third));
  return first;
}

}  // namespace

Pace pace_in_loop(int64_t first, int64_t last, int64_t count, bool is_given) {
  const auto at = [&](int64_t iteration) {
    return static_cast<double>(iteration + (is_given ? 1 : 0)) / static_cast<double>(count);
  };
  return {at(first), at(last)};
}

size_t Wiring::add_link(size_t memory, const End& from, const End& to, int64_t lanes) {
  const Memory& array = draft_[memory];
  const size_t number = machine_.links.size();
  machine_.links.push_back({.name = fmt::format("{}_{}", array.name.empty() ? "part" : array.name, number),
                            .type = array.type,
                            .values = draft_.ranges[memory],
                            .lanes = static_cast<size_t>(lanes),
                            .tokens = lanes == 0 ? kBanks : tokens_of(memory, lanes),
                            .producer = from.section,
                            .consumer = to.section,
                            .given = from.section ? from.pace : to.pace,
                            .taken = to.section ? to.pace : from.pace});
  lengths_[number] = length_of(array);
  return number;
}

Machine finished(Machine machine, Draft draft) {
  std::ranges::sort(machine.ports, {},
                    [](const MachinePort& port) { return std::pair(port.is_output, port.array); });
  machine.ranges = std::move(draft.ranges);
  machine.registers = draft.registers;
  machine.notes.insert(machine.notes.end(), draft.notes.begin(), draft.notes.end());
  machine.tree = std::move(draft.tree);
  machine.tree.body.clear();
  return machine;
}

void Wiring::follow_frames(size_t section) {
  Regions& frame = machine_.sections[section].frame;
  frame.insert(frame.begin(), signal(Region::Kind::Take, machine_.links.size()));
  machine_.links.push_back({.name = "start", .purpose = Link::Purpose::Start, .consumer = section});
  frame.push_back(signal(Region::Kind::Give, machine_.links.size()));
  machine_.links.push_back({.name = "done", .purpose = Link::Purpose::Done, .producer = section});
}

size_t Wiring::add_section(size_t memory, const char* job) {
  const Memory& array = draft_[memory];
  machine_.sections.push_back(
      {fmt::format("{}_{}{}", job, array.name.empty() ? "part" : array.name, machine_.sections.size()),
       array.location});
  return machine_.sections.size() - 1;
}

Region Wiring::take(size_t link, size_t array, const ExprPtr& first) const {
  Region made{.kind = Region::Kind::Take, .location = draft_[array].location, .memory = link};
  for (size_t lane = 0; lane < machine_.links[link].lanes; ++lane) {
    const ExprPtr value = make_leaf(Op::Operand, draft_[array].type, lane);
    made.stores.push_back(draft_.store(array, 0, value));
    if (!draft_[array].is_scalar()) made.stores.back().subscripts = {plus(first, static_cast<int64_t>(lane))};
  }
  return made;
}

Region Wiring::give(size_t link, size_t array, const ExprPtr& first, const ExprPtr& is_last) const {
  Region made{.kind = Region::Kind::Give, .location = draft_[array].location, .memory = link};
  const auto lanes = static_cast<int64_t>(machine_.links[link].lanes);
  for (int64_t lane = 0; lane < lanes; ++lane) {
    const bool may_be_empty = lane > (lengths_.at(link) - 1) % lanes;
    const ExprPtr guard = may_be_empty ? make_op(Op::Not, {is_last}) : make_bool(true);
    made.values.push_back(draft_[array].is_scalar()
                              ? draft_.read(array)
                              : make_load(array, draft_[array].type, guard, {plus(first, lane)}));
  }
  return made;
}

Joint Wiring::add_buffer(size_t memory, size_t writer, size_t reader) {
  const Joint joint{add_link(memory, {writer, 0, {1, 1}}, {reader, 0, {0, 0}}, 0),
                    add_link(memory, {reader}, {writer}, 0),
                    draft_.add_like(memory, kBanks * length_of(draft_[memory]))};
  machine_.links[joint.link].purpose = Link::Purpose::FullBank;
  machine_.links[joint.free_banks].purpose = Link::Purpose::FreeBank;
  machine_.buffers.push_back({joint.memory, writer, reader, kBanks, joint.link, joint.free_banks});
  return joint;
}

ExprPtr Turn::base_in(const Draft& draft, const Buffer& buffer) const {
  return times(frame, length_of(draft[buffer.memory]) / buffer.frames);
}

Turn turn_at(Draft& draft, Machine& machine, const Buffer& buffer, bool writes) {
  const auto lasting = [&](const char* name, int64_t most) {
    const size_t counter = draft.add_counter(name, 0, most);
    draft.tree.memories[counter].lifetime = Memory::Lifetime::Persistent;
    machine.sections[writes ? buffer.writer : buffer.reader].turn_counters.insert(counter);
    return counter;
  };
  const size_t bank = lasting("bank", buffer.frames - 1);
  const ExprPtr wraps = compared(Op::Eq, draft.read(bank), buffer.frames - 1);
  Turn turn{
      {signal(Region::Kind::Take, writes ? buffer.free_link : buffer.full_link)},
      {signal(Region::Kind::Give, writes ? buffer.full_link : buffer.free_link),
       assignment({{bank, {}, make_op(Op::Select, {wraps, make_int64(0), plus(draft.read(bank), 1)})}}, {})},
      draft.read(bank)};
  turn.base = turn.base_in(draft, buffer);
  if (!writes) return turn;
  // After a reset all banks are free, so the writer waits for none until it has used each once.
  const size_t laps = lasting("has_used_all_banks", 1);
  turn.before = only_if(compared(Op::Ne, draft.read(laps), 0), turn.before, {});
  turn.after.back().stores.push_back(
      {laps, {}, make_op(Op::Select, {wraps, make_int64(1), draft.read(laps)})});
  return turn;
}

Turn Wiring::turn_at(const Joint& joint, bool writes) {
  return machine_plan::turn_at(draft_, machine_,
                               *std::ranges::find(machine_.buffers, joint.memory, &Buffer::memory), writes);
}

// An adapter from a stream to a Buffer.
std::pair<Joint, Joint> Wiring::fill_buffer(size_t memory, const End& from, const End& to) {
  const size_t section = add_section(memory, "store");
  const int64_t tokens = tokens_of(memory, from.lanes), length = length_of(draft_[memory]);
  const size_t link =
      add_link(memory, from, {section, from.lanes, pace_in_loop(0, tokens - 1, tokens, false)}, from.lanes);
  const Joint buffer = add_buffer(memory, section, *to.section);
  const Turn turn = turn_at(buffer, true);
  const size_t counter = draft_.add_counter("token", 0, tokens - 1),
               token = draft_.add_like(memory, from.lanes);
  Regions body = {take(link, token, make_int64(0))};
  for (int64_t lane = 0; lane < from.lanes; ++lane) {
    const ExprPtr offset = plus(times(draft_.read(counter), from.lanes), lane);
    const Store store{buffer.memory, {make_op(Op::Add, {turn.base, offset})}, draft_.element(token, lane)};
    append(body, only_if(compared(Op::Lt, offset, length), {assignment({store}, {})}, {}));
  }
  Regions frame =
      joined(turn.before, {counting(counter, 0, tokens - 1, body, draft_[memory].location)}, turn.after);
  put_in_registers(draft_, frame, {token}, {buffer.memory});
  machine_.sections[section].frame = std::move(frame);
  return {{link}, buffer};
}

// An adapter from a Buffer to a stream.
std::pair<Joint, Joint> Wiring::empty_buffer(size_t memory, const End& from, const End& to) {
  const size_t section = add_section(memory, "fetch");
  const int64_t tokens = tokens_of(memory, to.lanes);
  const Joint buffer = add_buffer(memory, *from.section, section);
  const size_t link =
      add_link(memory, {section, to.lanes, pace_in_loop(0, tokens - 1, tokens, true)}, to, to.lanes);
  const Turn turn = turn_at(buffer, false);
  const size_t counter = draft_.add_counter("token", 0, tokens - 1);
  const Region send =
      give(link, buffer.memory, make_op(Op::Add, {turn.base, times(draft_.read(counter), to.lanes)}),
           compared(Op::Eq, draft_.read(counter), tokens - 1));
  machine_.sections[section].frame =
      joined(turn.before, {counting(counter, 0, tokens - 1, {send}, draft_[memory].location)}, turn.after);
  return {buffer, {link}};
}

// A width converter. The lanes of one end are a multiple of the other's.
std::pair<Joint, Joint> Wiring::regroup(size_t memory, const End& from, const End& to) {
  const bool gathers = from.lanes < to.lanes;
  const size_t section = add_section(memory, gathers ? "gather" : "scatter");
  const int64_t narrow = std::min(from.lanes, to.lanes), wide = std::max(from.lanes, to.lanes),
                parts = wide / narrow;
  const int64_t steps = tokens_of(memory, narrow), groups = tokens_of(memory, wide);
  const Pace of_parts = pace_in_loop(0, steps - 1, groups * parts, !gathers),
             of_groups = pace_in_loop(0, groups - 1, groups, gathers);
  const size_t in = add_link(memory, from, {section, from.lanes, gathers ? of_parts : of_groups}, from.lanes);
  const size_t out = add_link(memory, {section, to.lanes, gathers ? of_groups : of_parts}, to, to.lanes);
  const size_t group = draft_.add_counter("group", 0, groups - 1),
               part = draft_.add_counter("part", 0, parts - 1);
  const size_t held = draft_.add_like(memory, wide);
  const Location location = draft_[memory].location;
  const ExprPtr is_last_group = compared(Op::Eq, draft_.read(group), groups - 1),
                place = times(draft_.read(part), narrow);
  const int64_t last_part = (steps - 1) % parts;
  Region inner = counting(part, 0, parts - 1, {}, location);
  if (last_part < parts - 1)
    inner.values[1] = make_op(Op::Select, {is_last_group, make_int64(last_part), inner.values[1]});
  if (!gathers) {
    inner.body = {give(out, held, place,
                       make_op(Op::And, {is_last_group, compared(Op::Eq, draft_.read(part), last_part)}))};
  } else if (last_part < parts - 1) {
    inner.body = {take(in, held, place)};
  } else {
    inner.body = {assignment({}, location), take(in, held, make_int64(wide - narrow))};
    for (int64_t at = narrow; at < wide; ++at)
      inner.body[0].stores.push_back(draft_.store(held, at - narrow, draft_.element(held, at)));
  }
  const Regions body = gathers ? Regions{inner, give(out, held, make_int64(0), is_last_group)}
                               : Regions{take(in, held, make_int64(0)), inner};
  Regions frame = {counting(group, 0, groups - 1, body, location)};
  put_in_registers(draft_, frame, {held}, {});
  machine_.sections[section].frame = std::move(frame);
  return {{in}, {out}};
}

std::pair<Joint, Joint> Wiring::connect(size_t memory, const End& from, const End& to) {
  if (from.lanes == 0 && to.lanes == 0) {
    const Joint buffer = add_buffer(memory, *from.section, *to.section);
    return {buffer, buffer};
  }
  if (to.lanes == 0) return fill_buffer(memory, from, to);
  if (from.lanes == 0) return empty_buffer(memory, from, to);
  if (from.lanes == to.lanes) {
    const Joint link{add_link(memory, from, to, from.lanes)};
    return {link, link};
  }
  const int64_t common = std::gcd(from.lanes, to.lanes);
  if (common == std::min(from.lanes, to.lanes)) return regroup(memory, from, to);
  const size_t fork = add_fork(memory, common);
  const Joint start = feed(fork, memory, from);
  return {start, tap(fork, memory, to)};
}

size_t Wiring::add_fork(size_t memory, int64_t lanes) {
  const size_t section = add_section(memory, "pass");
  Region take{.kind = Region::Kind::Take};
  for (size_t lane = 0; std::ssize(take.stores) < lanes; ++lane)
    take.stores.push_back({draft_.add_like(memory), {}, make_leaf(Op::Operand, draft_[memory].type, lane)});
  const int64_t last = tokens_of(memory, lanes) - 1;
  machine_.sections[section].frame = {
      counting(draft_.add_counter("token", 0, last), 0, last, {take}, draft_[memory].location)};
  return section;
}

End Wiring::end_of_fork(size_t fork, size_t memory, bool gives) const {
  const int64_t lanes = std::ssize(machine_.sections[fork].frame[0].body[0].stores),
                tokens = tokens_of(memory, lanes);
  return {fork, lanes, pace_in_loop(0, tokens - 1, tokens, gives)};
}

Joint Wiring::feed(size_t fork, size_t memory, const End& from) {
  const auto [theirs, mine] = connect(memory, from, end_of_fork(fork, memory, false));
  machine_.sections[fork].frame[0].body[0].memory = mine.link;
  return theirs;
}

Joint Wiring::tap(size_t fork, size_t memory, const End& to) {
  const End from = end_of_fork(fork, memory, true);
  const int64_t lanes = from.lanes, tokens = tokens_of(memory, lanes);
  const auto [mine, theirs] = connect(memory, from, to);
  Region& loop = machine_.sections[fork].frame[0];
  Region send{.kind = Region::Kind::Give, .memory = mine.link};
  const ExprPtr is_last = compared(Op::Eq, draft_.read(loop.memory), tokens - 1);
  for (const Store& lane : loop.body[0].stores) {
    const bool may_be_empty = std::ssize(send.values) > (length_of(draft_[memory]) - 1) % lanes;
    send.values.push_back(make_op(Op::Select, {may_be_empty ? is_last : make_bool(false),
                                               make_constant(lane.value->type), draft_.read(lane.memory)}));
  }
  loop.body.push_back(std::move(send));
  return theirs;
}

Joint Wiring::constants(size_t memory, const ExprPtr& value, const End& to) {
  const size_t section = add_fork(memory, to.lanes);
  Region& first = machine_.sections[section].frame[0].body[0];
  first.kind = Region::Kind::Assign;
  for (Store& store : first.stores) store.value = value;
  return tap(section, memory, to);
}

}  // namespace kpnc::machine_plan
