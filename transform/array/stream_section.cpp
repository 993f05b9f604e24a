#include "transform/array/stream_section.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "model/program/array_data.hpp"
#include "transform/stream_wishes.hpp"

namespace kpnc::array_plan {
namespace {

using namespace machine_plan;

IndexExpr divided(IndexExpr::Kind kind, const IndexExpr& number, int64_t divisor) {
  if (divisor == 1) return kind == IndexExpr::Kind::Div ? number : 0;
  return IndexExpr::make(kind, {number, divisor});
}

class StreamWriter {
 public:
  StreamWriter(Draft& draft, Machine& machine, const Crossings& crossings, const Stage& stage, size_t number)
      : draft_(draft),
        machine_(machine),
        crossings_(crossings),
        stage_(stage),
        number_(number),
        box_(box_of(stage.extents)) {
    for (size_t loop = 0; loop < stage.extents.size(); ++loop)
      counters_.push_back(draft.read(draft.add_counter(stage.counters[loop], 0, stage.extents[loop] - 1)));
  }

  void write(const std::set<size_t>& registers) {
    std::vector<ExprPtr> ports, operands;
    for (const StagePort& port : stage_.ports)
      ports.push_back(port.value ? nullptr : registers.contains(port.array) ? setting(port) : take(port));
    while (operands.size() < stage_.inputs.size())
      operands.push_back(load(crossings_.into(number_, operands.size())));
    const std::vector<ExprPtr> values = kept(rewrite(stage_.code.values, [&](const ExprPtr& leaf) {
      switch (leaf->op) {
        case Op::Variable: return ports[leaf->slot];
        case Op::Operand: return operands[leaf->slot];
        case Op::Index: return graph_over(stage_.indices[leaf->slot], counters_);
        case Op::Test:
          return test_over(index_test(stage_.tests[leaf->slot].holds, stage_.tests[leaf->slot].known),
                           counters_);
        default: return leaf;
      }
    }));
    for (const Crossing* crossing : crossings_.out_of(number_))
      store(*crossing, values[crossing->input->value]);
    for (const StagePort& port : stage_.ports) {
      if (port.value)
        body_.push_back({Region::Kind::Give, stage_.location, {values[*port.value]}, {}, add_link(port)});
    }
    for (size_t loop = counters_.size(); loop-- > 0;)
      body_ = {
          counting(counters_[loop]->slot, 0, stage_.extents[loop] - 1, std::move(body_), stage_.location)};
    Section& section = machine_.sections[number_];
    section.frame = crossings_.with_turns(number_, std::move(body_));
    section.counts.firings = stage_.iterations();
    if (reads_registers_) Wiring(draft_, machine_).follow_frames(number_);
  }

 private:
  const Kernel& kernel() const { return draft_.tree.kernel; }

  Datum element_of(const StagePort& port) const {
    const Type& type = kernel().arrays[port.array].type;
    return {port_variable(kernel(), port.array, port.value.has_value()), type, ValueRange::of(type)};
  }

  size_t add_link(const StagePort& port) {
    const Datum element = element_of(port);
    const size_t link = machine_.links.size();
    const int64_t count = stage_.iterations();
    const Pace pace = pace_in_loop(0, count - 1, count, port.value.has_value());
    machine_.links.push_back({fmt::format("{}_{}", element.name, link),
                              Link::Purpose::Data,
                              element.type,
                              element.values,
                              1,
                              count,
                              {},
                              {},
                              pace,
                              pace});
    (port.value ? machine_.links[link].producer : machine_.links[link].consumer) = number_;
    machine_.ports.push_back({link, port.array, port.value.has_value(), port.order});
    return link;
  }

  ExprPtr take(const StagePort& port) {
    const Datum element = element_of(port);
    const size_t scalar = add_memory(draft_, element, stage_.location);
    body_.push_back({Region::Kind::Take,
                     stage_.location,
                     {},
                     {{scalar, {}, make_leaf(Op::Operand, element.type, 0)}},
                     add_link(port)});
    return draft_.read(scalar);
  }

  ExprPtr setting(const StagePort& port) {
    const size_t memory =
        add_memory(draft_, element_of(port), stage_.location, evaluate(element_count(kernel(), port.array)));
    draft_.tree.memories[memory].array = port.array;
    draft_.registers.insert(memory);
    reads_registers_ = true;
    return draft_.load(memory, graph_over(port.offset, counters_));
  }

  // Assigns the values to scalars, so that several regions can use them. Returns the reads of those.
  std::vector<ExprPtr> kept(const std::vector<ExprPtr>& values) {
    std::vector<Store> stores;
    std::vector<ExprPtr> reads;
    for (size_t at = 0; at < values.size(); ++at) {
      stores.push_back({add_memory(draft_, stage_.code.results[at], stage_.location), {}, values[at]});
      reads.push_back(draft_.read(stores.back().memory));
    }
    body_.push_back(assignment(std::move(stores), stage_.location));
    return reads;
  }

  // Where a value lies: the address, and the position of its bank.
  struct Place {
    IndexExpr address;
    std::array<IndexExpr, 2> position;
  };

  // `coordinates` are the counters of the loops that are the systolic array's two axes.
  static Place place_of(const Crossing& crossing, std::span<const IndexExpr> keys,
                        const std::array<IndexExpr, 2>& coordinates) {
    const Banking& banking = crossing.banking;
    std::array<IndexExpr, 2> tiles, position;
    for (size_t axis = 0; axis < tiles.size(); ++axis) {
      const bool is_one_tile = banking.tiles[axis] == 1;
      tiles[axis] =
          is_one_tile ? 0 : divided(IndexExpr::Kind::Div, coordinates[axis], banking.axes[axis].size);
      position[axis] = is_one_tile
                           ? coordinates[axis]
                           : divided(IndexExpr::Kind::Rem, coordinates[axis], banking.axes[axis].size);
    }
    return {banking.address(*crossing.input, keys, tiles, position), position};
  }

  size_t memory_of(size_t buffer) const { return machine_.buffers[buffer].memory; }

  // A multiplexer tree over the banks, which must be sorted by position.
  ExprPtr chosen(std::span<const std::pair<Position, size_t>> banks, const std::array<ExprPtr, 2>& position,
                 const ExprPtr& address) const {
    if (banks.size() == 1) return draft_.load(memory_of(banks[0].second), address);
    const size_t axis = banks.front().first[0] != banks.back().first[0] ? 0 : 1;
    const auto low = static_cast<uint64_t>(banks.front().first[axis]),
               high = static_cast<uint64_t>(banks.back().first[axis]);
    const int64_t bit = int64_t{1} << (std::bit_width(low ^ high) - 1);
    const auto lower = static_cast<size_t>(
        std::ranges::count_if(banks, [&](const auto& bank) { return (bank.first[axis] & bit) == 0; }));
    return make_op(Op::Select, {compared(Op::Eq, make_op(Op::And, {position[axis], make_int64(bit)}), 0),
                                chosen(banks.first(lower), position, address),
                                chosen(banks.subspan(lower), position, address)});
  }

  // Where the iteration reads nothing, it reads address 0.
  ExprPtr load(const Crossing& crossing) {
    const Input& input = *crossing.input;
    std::vector<IndexExpr> keys;
    for (const Key& key : input.keys) keys.push_back(key.read);
    std::array<IndexExpr, 2> coordinates;
    for (size_t axis = 0; axis < coordinates.size(); ++axis) {
      if (const std::optional<size_t>& loop = crossing.banking.axes[axis].loop)
        coordinates[axis] = input.origin[*loop];
    }
    const Place place = place_of(crossing, keys, coordinates);
    const IndexExpr address = IndexExpr::make(IndexExpr::Kind::Select,
                                              {index_test(input.mapping.domain(), box_), place.address, 0});
    const std::vector<std::pair<Position, size_t>> banks(crossing.buffers.begin(), crossing.buffers.end());
    return chosen(banks, {graph_over(place.position[0], counters_), graph_over(place.position[1], counters_)},
                  make_op(Op::Add, {crossings_.base_of(crossing, number_), graph_over(address, counters_)}));
  }

  ExprPtr in_scalar(const char* name, const ExprPtr& number, int64_t count, Regions& regions) {
    const size_t scalar = draft_.add_counter(name, 0, count - 1);
    regions.push_back(assignment({{scalar, {}, number}}, stage_.location));
    return draft_.read(scalar);
  }

  void store(const Crossing& crossing, const ExprPtr& value) {
    const Banking& banking = crossing.banking;
    std::vector<IndexExpr> keys;
    std::array<IndexExpr, 2> coordinates;
    for (const Key& key : crossing.input->keys) {
      keys.push_back(key.written);
      if (const std::optional<size_t> axis = banking.axis_of(key)) coordinates[*axis] = key.written;
    }
    const Place place = place_of(crossing, keys, coordinates);
    Regions stores;
    const ExprPtr address = in_scalar(
        "address",
        make_op(Op::Add, {crossings_.base_of(crossing, number_), graph_over(place.address, counters_)}),
        length_of(draft_[memory_of(crossing.buffers.begin()->second)]), stores);
    std::array<ExprPtr, 2> position;
    for (size_t axis = 0; axis < position.size(); ++axis) {
      if (banking.spreads[axis] == Spread::Split)
        position[axis] = in_scalar("position", graph_over(place.position[axis], counters_),
                                   banking.axes[axis].size, stores);
    }
    for (const auto& [bank, buffer] : crossing.buffers) {
      ExprPtr is_here = make_bool(true);
      for (size_t axis = 0; axis < position.size(); ++axis) {
        if (position[axis])
          is_here = make_op(Op::And, {is_here, compared(Op::Eq, position[axis], bank[axis])});
      }
      append(stores, only_if(is_here, {assignment({{memory_of(buffer), {address}, value}}, stage_.location)},
                             stage_.location));
    }
    append(body_, only_if(test_over(index_test(crossing.input->mapping.range(), box_), counters_),
                          std::move(stores), stage_.location));
  }

  Draft& draft_;
  Machine& machine_;
  const Crossings& crossings_;
  const Stage& stage_;
  const size_t number_;
  const isl::set box_;
  std::vector<ExprPtr> counters_;
  Regions body_;
  bool reads_registers_ = false;
};

}  // namespace

void write_stream_section(Draft& draft, Machine& machine, const Crossings& crossings, const Stage& stage,
                          size_t number, const std::set<size_t>& registers) {
  StreamWriter(draft, machine, crossings, stage, number).write(registers);
}

}  // namespace kpnc::array_plan
