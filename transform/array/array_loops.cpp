#include "transform/array/array_loops.hpp"

#include <algorithm>
#include <bit>

#include "transform/array/crossings.hpp"

namespace kpnc::array_plan {
namespace {

using namespace machine_plan;

class LoopWriter {
 public:
  LoopWriter(Draft& draft, const Machine& machine, ProcessorArray& array, const Location& location)
      : draft_(draft),
        machine_(machine),
        array_(array),
        mapping_(array.mapping),
        location_(location),
        counters_(mapping_.loops.size()) {
    for (const TimeLoop& loop : mapping_.loops) {
      const std::string name = array.counters[loop.loop] + (mapping_.axis_of(loop.loop) ? "_tile" : "");
      counters_[loop.loop] = counter(name, loop.trips);
      step_ = make_op(Op::Add, {times(step_, loop.trips), counters_[loop.loop]});
    }
    for (const Axis& axis : mapping_.axes)
      counters_.push_back(counter(axis.loop ? array.counters[*axis.loop] + "_element" : "", axis.size));
  }

  Regions write() {
    std::vector<ExprPtr> operands(array_.code.operands.size());
    Regions step;
    for (const Feed& feed : array_.feeds) operands[feed.operand] = read_banks(feed, step);
    for (const Carry& carry : array_.carries) size_ring(carry);
    for (const Carry& carry : array_.carries) operands[carry.operand] = read_ring(carry);
    Regions element = element_code(operands);
    for (size_t axis = mapping_.axes.size(); axis-- > 0;) {
      if (position(axis)->op != Op::Constant) array_.position_counters.push_back(position(axis)->slot);
      element = over(position(axis), mapping_.axes[axis].size, std::move(element));
    }
    append(step, std::move(element));
    for (size_t at = mapping_.loops.size(); at-- > 0;)
      step = over(counters_[mapping_.loops[at].loop], mapping_.loops[at].trips, std::move(step));
    return step;
  }

 private:
  // A circular buffer for each processing element, which holds the latest results of one carried value.
  struct Ring {
    int64_t length = 1;
    std::optional<size_t> memory;
  };

  ExprPtr counter(const std::string& name, int64_t trips) {
    return trips == 1 ? make_int64(0) : draft_.read(draft_.add_counter(name, 0, trips - 1));
  }

  Regions over(const ExprPtr& counter, int64_t trips, Regions body) const {
    return trips == 1 ? body : Regions{counting(counter->slot, 0, trips - 1, std::move(body), location_)};
  }

  const ExprPtr& position(size_t axis) const { return counters_[mapping_.loops.size() + axis]; }
  int64_t positions() const { return mapping_.axes[0].size * mapping_.axes[1].size; }
  ExprPtr number_of(const ExprPtr& first, const ExprPtr& second) const {
    return make_op(Op::Add, {times(first, mapping_.axes[1].size), second});
  }

  size_t add_partitioned(const Datum& datum, int64_t parts, int64_t length) {
    const size_t memory = add_memory(draft_, datum, location_, parts * length);
    if (parts > 1) array_.partitions[memory] = parts;
    return memory;
  }

  // Reads each bank once a step, into registers. The address is clamped, since the padding of a partial tile
  // may ask for any.
  ExprPtr read_banks(const Feed& feed, Regions& step) {
    const auto kept = [&](size_t axis) { return feed.banks.is_shared[axis] ? 1 : mapping_.axes[axis].size; };
    const size_t edge = add_partitioned(array_.code.operands[feed.operand], kept(0) * kept(1), 1);
    Region reads = assignment({}, location_);
    for (const auto& [owner, number] : feed.banks.buffers) {
      const Buffer& buffer = machine_.buffers[number];
      std::vector<ExprPtr> counters = counters_;
      for (size_t axis = 0; axis < owner.size(); ++axis)
        counters[mapping_.loops.size() + axis] = make_int64(owner[axis]);
      const IndexExpr address =
          min(max(feed.banks.address, 0), length_of(draft_[buffer.memory]) / buffer.frames - 1);
      reads.stores.push_back(draft_.store(edge, owner[0] * kept(1) + owner[1],
                                          draft_.load(buffer.memory, graph_over(address, counters))));
    }
    step.push_back(std::move(reads));
    const auto part = [&](size_t axis) {
      return feed.banks.is_shared[axis] ? make_int64(0) : position(axis);
    };
    return draft_.load(edge, make_op(Op::Add, {times(part(0), kept(1)), part(1)}));
  }

  void size_ring(const Carry& carry) {
    int64_t& length = rings_[carry.value].length;
    for (const Element& element : array_.elements) {
      if (!element.takes[carry.operand]) continue;
      const int64_t steps = steps_of(mapping_, hop_back(mapping_, carry.distance, element.position));
      length = std::max(length, static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(steps) + 1)));
    }
  }

  ExprPtr cell_of(size_t value, const ExprPtr& element, const ExprPtr& step) {
    Ring& ring = rings_.at(value);
    if (!ring.memory) ring.memory = add_partitioned(array_.code.results[value], positions(), ring.length);
    return make_op(Op::Add,
                   {times(element, ring.length), make_op(Op::And, {step, make_int64(ring.length - 1)})});
  }

  // The first processing elements of an axis take their values from its other end, one tile earlier.
  ExprPtr read_ring(const Carry& carry) {
    const Position last = {mapping_.axes[0].size - 1, mapping_.axes[1].size - 1};
    const Hop straight = hop_back(mapping_, carry.distance, last);
    ExprPtr step = plus(step_, -steps_of(mapping_, straight));
    std::array<ExprPtr, 2> from;
    for (size_t axis = 0; axis < from.size(); ++axis) {
      const int64_t back = last[axis] - straight.from[axis];
      from[axis] = plus(position(axis), -back);
      if (back == 0) continue;
      Hop tile{.counters = std::vector<int64_t>(carry.distance.size())};
      tile.counters[*mapping_.axes[axis].loop] = 1;
      const ExprPtr wraps = compared(Op::Lt, position(axis), back);
      from[axis] = make_op(Op::Select, {wraps, plus(from[axis], mapping_.axes[axis].size), from[axis]});
      step = make_op(Op::Select, {wraps, plus(step, -steps_of(mapping_, tile)), step});
    }
    const ExprPtr cell = cell_of(carry.value, number_of(from[0], from[1]), step);
    return draft_.load(*rings_.at(carry.value).memory, cell);
  }

  Regions element_code(const std::vector<ExprPtr>& operands) {
    const std::vector<ExprPtr> values = rewrite(array_.code.values, [&](const ExprPtr& leaf) {
      if (leaf->op == Op::Test) return test_over(array_.tests[leaf->slot], counters_);
      if (leaf->op == Op::Index) return graph_over(array_.indices[leaf->slot], counters_);
      return leaf->op == Op::Operand ? operands[leaf->slot] : leaf;
    });
    Region work = assignment({}, location_);
    for (const auto& [value, ring] : rings_)
      work.stores.push_back(
          {*ring.memory, {cell_of(value, number_of(position(0), position(1)), step_)}, values[value]});
    Regions drains;
    for (const Drain& drain : array_.drains) {
      const size_t result = add_memory(draft_, array_.code.results[drain.value], location_);
      work.stores.push_back({result, {}, values[drain.value]});
      append(drains,
             only_if(test_over(drain.when, counters_), write_banks(drain, draft_.read(result)), location_));
    }
    drains.insert(drains.begin(), std::move(work));
    return drains;
  }

  Regions write_banks(const Drain& drain, const ExprPtr& value) const {
    const ExprPtr address = graph_over(drain.banks.address, counters_);
    Regions stores;
    for (const auto& [owner, buffer] : drain.banks.buffers) {
      ExprPtr is_here = make_bool(true);
      for (size_t axis = 0; axis < owner.size(); ++axis) {
        if (!drain.banks.is_shared[axis])
          is_here = make_op(Op::And, {is_here, compared(Op::Eq, position(axis), owner[axis])});
      }
      append(stores,
             only_if(is_here, {assignment({{machine_.buffers[buffer].memory, {address}, value}}, location_)},
                     location_));
    }
    return stores;
  }

  Draft& draft_;
  const Machine& machine_;
  ProcessorArray& array_;
  const SpaceTime& mapping_;
  const Location location_;
  std::vector<ExprPtr> counters_;  // The loops, then the two axes, as in processor_array.hpp.
  ExprPtr step_ = make_int64(0);
  std::map<size_t, Ring> rings_;  // By value.
};

}  // namespace

Regions array_loops(Draft& draft, const Machine& machine, ProcessorArray& array, const Location& location) {
  return LoopWriter(draft, machine, array, location).write();
}

}  // namespace kpnc::array_plan
