#include "transform/machine_circuit/section_state.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "transform/circuit/datapath/word_arithmetic.hpp"
#include "transform/circuit/netlist/ram_operator.hpp"
#include "transform/machine_circuit/bank_slices.hpp"
#include "transform/machine_circuit/buffer_ports.hpp"

namespace kpnc {

using Joint = Role::Joint;
using enum Role::Signal;

Format format_of(const Link& link) { return Format::of(link.type, link.values); }

SectionState::SectionState(const Machine& machine, size_t section, const CircuitOptions& options)
    : machine(machine),
      section(section),
      builder(fmt::format("{}_section_{}", identifier(machine.tree.kernel.name),
                          distinct_identifier(machine.sections[section].name, section))),
      numbers(builder, options),
      settings(numbers),
      advance(builder.wire("advance")) {}

Net SectionState::bits_of(size_t scalar) {
  const auto [found, is_new] = registers_.try_emplace(scalar);
  if (!is_new) return found->second;
  const Memory& memory = machine.tree.memories[scalar];
  const Format format = format_of(scalar);
  std::optional<WideInt> reset;
  if (memory.lifetime != Memory::Lifetime::Call)
    reset = packed(memory.initial.empty() ? Value() : memory.initial[0], format, memory.type);
  return found->second = builder.state(memory.name, Range::of_bits(format.bits()), reset);
}

Net SectionState::read_element(size_t array, size_t port, int stage, Net when, Net address) {
  const auto [found, is_new] = reads_[array].try_emplace(port);
  if (is_new)
    found->second.data =
        builder.wire(machine.tree.memories[array].name + "_read", Range::of_bits(format_of(array).bits()));
  found->second.reads.push_back({when, {address}, stage});
  return found->second.data;
}

bool SectionState::is_sliced(size_t array) const {
  const auto buffer = std::ranges::find(machine.buffers, array, &Buffer::memory);
  return buffer != machine.buffers.end() && machine.sections[buffer->writer].array &&
         length_of(machine.tree.memories[array]) > kWordsOfASlice;
}

// Only one load reads such a buffer, so this builds its RAMs at once.
Net SectionState::read_slices(size_t array, Net address) {
  const Memory& memory = machine.tree.memories[array];
  const int width = format_of(array).bits();
  const Access write = write_port(array);
  memories.push_back({memory.name, memory.location, width * length_of(memory)});
  std::vector<Net> words;
  for (const BankSlice& slice : slices_of(builder, length_of(memory), write.when, write.words[0])) {
    const int bits = Range{0, slice.depth - 1}.bits();
    const Operator ram = ram_operator(width, slice.depth, 2);
    words.push_back(builder.operate(
        ram,
        {builder.low_bits(address, bits), builder.steady(slice.write),
         builder.steady(builder.low_bits(write.words[0], bits)), builder.steady(write.words[1])},
        width));
  }
  for (int bit = kSliceAddressBits; words.size() > 1; ++bit)
    words = chosen_by(builder, builder.bit(address, bit), words);
  return builder.named(words[0], memory.name);
}

std::string SectionState::port_name(size_t link, const char* signal) const {
  return fmt::format("{}_{}", distinct_identifier(machine.links[link].name, link), signal);
}

SectionState::LinkEnd SectionState::add_input(size_t link) {
  LinkEnd end{builder.input(port_name(link, "valid"), 1, {Joint::OutOfChannel, link, Valid})};
  for (size_t lane = 0; lane < machine.links[link].lanes; ++lane) {
    end.lanes.push_back(builder.input(port_name(link, "data") + std::to_string(lane),
                                      kpnc::format_of(machine.links[link]).bits(),
                                      {Joint::OutOfChannel, link, Data, lane}));
  }
  return end;
}

void SectionState::add_ready(size_t link, Net ready) {
  builder.output(port_name(link, "ready"), ready, 1, {Joint::OutOfChannel, link, Ready});
}

void SectionState::add_output(size_t link, Net is_sent, const std::vector<Net>& lanes) {
  outputs_.push_back({link, is_sent});
  for (size_t lane = 0; lane < lanes.size(); ++lane) {
    builder.output(port_name(link, "data") + std::to_string(lane), lanes[lane],
                   kpnc::format_of(machine.links[link]).bits(), {Joint::IntoChannel, link, Data, lane});
  }
}

// A priority multiplexer: the last access whose `when` holds wins, and the first is the default.
SectionState::Access SectionState::merged(std::span<const Access> accesses) {
  Access all = accesses[0];
  for (const Access& access : accesses.subspan(1)) {
    all.when = builder.either(all.when, access.when);
    for (size_t at = 0; at < all.words.size(); ++at)
      all.words[at] = builder.mux(access.when, access.words[at], all.words[at]);
  }
  return all;
}

SectionState::Access SectionState::write_port(size_t array) {
  const auto buffer = std::ranges::find(machine.buffers, array, &Buffer::memory);
  const bool is_shared = buffer != machine.buffers.end();
  const std::array<Port, 3> ports =
      is_shared ? buffer_ports(machine, static_cast<size_t>(buffer - machine.buffers.begin()))
                : std::array<Port, 3>();
  if (is_shared && buffer->reader == section) {
    const auto input = [&](const Port& port) { return builder.input(port.name, port.bits, port.role); };
    return {input(ports[0]), {input(ports[1]), input(ports[2])}};
  }
  const Net never = builder.constant(0);
  Access access = writes_[array].empty() ? Access{never, {never, never}} : merged(writes_[array]);
  access.when = builder.both(advance, access.when);
  for (size_t at = 0; is_shared && at < ports.size(); ++at)
    builder.output(ports[at].name, at == 0 ? access.when : access.words[at - 1], ports[at].bits,
                   ports[at].role);
  return access;
}

// Each read port gets its own copy of the RAM, and all copies are written together.
void SectionState::add_ram(size_t array, const std::map<size_t, ReadPort>& ports) {
  const Memory& memory = machine.tree.memories[array];
  const Access write = write_port(array);
  const int width = format_of(array).bits();
  for (const auto& [number, port] : ports) {
    std::vector<Access> reads = port.reads;
    std::ranges::stable_sort(reads, {}, &Access::stage);
    memories.push_back({memory.name, memory.location, width * length_of(memory)});
    builder.module().instances.push_back(ram_instance(
        fmt::format("{}_ram{}_{}", memory.name, array, number), length_of(memory), width,
        !writes_[array].empty(),
        {advance, merged(reads).words[0], write.when, write.words[0], write.words[1], port.data}));
  }
}

void SectionState::finish() {
  for (const Buffer& buffer : machine.buffers) {
    if (buffer.writer == section) reads_[buffer.memory];
  }
  for (const auto& [array, ports] : reads_) add_ram(array, ports);
  for (const auto& [scalar, bits] : registers_) {
    const Access write =
        writes_[scalar].empty()
            ? Access{builder.constant(1), {builder.constant(builder.cell(bits).reset.value_or(0))}}
            : merged(writes_[scalar]);
    builder.update(bits, write.words[0], builder.both(advance, write.when));
  }
  std::vector<Net> have_room;
  for (const Output& output : outputs_) {
    const Net ready =
        builder.input(port_name(output.link, "ready"), 1, {Joint::IntoChannel, output.link, Ready});
    have_room.push_back(builder.either(builder.invert(output.is_sent), ready));
  }
  const std::vector<Net> others = all_but_each(builder, have_room);
  builder.drive(advance, others.back());
  for (size_t at = 0; at < outputs_.size(); ++at) {
    const size_t link = outputs_[at].link;
    builder.output(port_name(link, "valid"), builder.both(outputs_[at].is_sent, others[at]), 1,
                   {Joint::IntoChannel, link, Valid});
  }
}

}  // namespace kpnc
