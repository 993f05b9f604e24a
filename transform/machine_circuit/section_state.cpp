#include "transform/machine_circuit/section_state.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "transform/circuit/word_arithmetic.hpp"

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

// The later of two that hold wins, and the first needs no test.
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
  const auto number = static_cast<size_t>(buffer - machine.buffers.begin());
  const std::string name = fmt::format("{}_bank{}_", identifier(machine.tree.memories[array].name), number);
  const int bits[] = {address_bits(array), format_of(array).bits()};
  if (is_shared && buffer->reader == section) {
    return {builder.input(name + "write", 1, {Joint::Buffer, number, Valid}),
            {builder.input(name + "address", bits[0], {Joint::Buffer, number, Address}),
             builder.input(name + "data", bits[1], {Joint::Buffer, number, Data})}};
  }
  const Net never = builder.constant(0);
  Access port = writes_[array].empty() ? Access{never, {never, never}} : merged(writes_[array]);
  port.when = builder.both(advance, port.when);
  if (!is_shared) return port;
  builder.output(name + "write", port.when, 1, {Joint::Buffer, number, Valid});
  builder.output(name + "address", port.words[0], bits[0], {Joint::Buffer, number, Address});
  builder.output(name + "data", port.words[1], bits[1], {Joint::Buffer, number, Data});
  return port;
}

// Each read port has a copy of its own.
void SectionState::add_ram(size_t array, const std::map<size_t, ReadPort>& ports) {
  const Memory& memory = machine.tree.memories[array];
  const Access write = write_port(array);
  const int width = format_of(array).bits();
  for (const auto& [number, port] : ports) {
    std::vector<Access> reads = port.reads;
    std::ranges::stable_sort(reads, {}, &Access::stage);
    builder.module().instances.push_back({"kpnc_ram",
                                          fmt::format("{}_ram{}_{}", memory.name, array, number),
                                          {{"WIDTH", width},
                                           {"DEPTH", std::max<int64_t>(length_of(memory), 2)},
                                           {"FORWARD", writes_[array].empty() ? 0 : 1}},
                                          {{"clk", kClock, 1},
                                           {"enable", advance, 1},
                                           {"read_address", merged(reads).words[0], address_bits(array)},
                                           {"write", write.when, 1},
                                           {"write_address", write.words[0], address_bits(array)},
                                           {"write_data", write.words[1], width},
                                           {"read_data", port.data, width, true}}});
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
