#include "backend/hls/machine_names.hpp"

#include <algorithm>

#include "backend/hls/widths.hpp"

namespace kpnc::hls {
namespace {

constexpr size_t kValuesInALine = 12;

}  // namespace

MachineNames::MachineNames(const Machine& machine, const HlsStorage& storage, const Shell& shell)
    : machine(machine), storage(storage), scope(shell.scope()), functions(machine.tree.kernel, scope) {
  for (size_t at = 0; at < machine.links.size(); ++at) {
    const Link& link = machine.links[at];
    links.push_back(scope.claim("stream_" + link.name));
    tokens.push_back(link.lanes == 0
                         ? "bool"
                         : lanes_type(stored_type(link.type, storage.channels[at].width), link.lanes));
  }
  for (const MachinePort& port : machine.ports) {
    const Shell::Stream& stream = *shell.stream_of(port.array, port.is_output);
    links[port.link] = stream.inner;
    tokens[port.link] = stream.token;
  }
  const auto share = [&](size_t memory, const std::string& prefix) {
    if (!shared.contains(memory)) shared[memory] = scope.claim(prefix + machine.tree.memories[memory].name);
  };
  for (const Buffer& buffer : machine.buffers) share(buffer.memory, "buffer_");
  for (const Section& section : machine.sections) {
    sections.push_back(scope.claim("section_" + section.name));
    for_each_region(section.frame, [&](const Region& region) {
      for (const ExprPtr& node : in_evaluation_order(roots_of(region))) {
        if ((node->op == Op::Load || node->op == Op::Variable) &&
            machine.tree.memories[node->slot].lifetime == Memory::Lifetime::Constant)
          share(node->slot, "table_");
      }
    });
  }
}

bool MachineNames::is_stream(const Link& link) {
  return link.purpose == Link::Purpose::Data || link.purpose == Link::Purpose::FullBank;
}

const Buffer* MachineNames::buffer_of(size_t memory) const {
  const auto found = std::ranges::find(machine.buffers, memory, &Buffer::memory);
  return found == machine.buffers.end() ? nullptr : &*found;
}

// Only RAMs and state get narrow types. Synthesis narrows ROMs and temporaries by itself.
bool MachineNames::is_narrow(size_t memory) const {
  const Memory& stored = machine.tree.memories[memory];
  return storage.memories[memory] && stored.lifetime != Memory::Lifetime::Constant &&
         (!stored.is_scalar() || stored.lifetime == Memory::Lifetime::Persistent);
}

std::string MachineNames::declaration(size_t memory, const std::string& name) const {
  const Memory& stored = machine.tree.memories[memory];
  const std::string text =
      stored_type(stored.type, is_narrow(memory) ? storage.memories[memory] : std::nullopt) + " " + name;
  if (stored.is_scalar()) return text;
  const int64_t length = length_of(stored) / (buffer_of(memory) != nullptr ? buffer_of(memory)->frames : 1);
  return fmt::format("{}[{}]", text, std::max<int64_t>(length, 1));
}

std::string MachineNames::initialiser(size_t memory) const {
  const Memory& stored = machine.tree.memories[memory];
  std::vector<Value> values = stored.initial;
  while (!values.empty() && values.back().bits == 0) values.pop_back();
  if (stored.is_scalar()) return " = " + c::literal(stored.type, values.empty() ? Value() : values[0]);
  std::string text = " = {";
  for (size_t at = 0; at < values.size(); ++at) {
    const bool starts_line = values.size() > kValuesInALine && at % kValuesInALine == 0;
    text += (at == 0 ? "" : ",") +
            std::string(starts_line ? "\n    "
                        : at == 0   ? ""
                                    : " ") +
            c::literal(stored.type, values[at]);
  }
  return text + "}";
}

}  // namespace kpnc::hls
