#include "backend/hls/machine_design.hpp"

#include <algorithm>

#include "backend/hls/section.hpp"
#include "backend/hls/widths.hpp"

namespace kpnc::hls {
namespace {

// Writers before their readers, since Vitis simulates one after the other.
std::vector<size_t> section_order(const Machine& machine) {
  std::vector<size_t> order;
  std::vector<bool> is_seen(machine.sections.size());
  const std::function<void(size_t)> visit = [&](size_t section) {
    if (is_seen[section]) return;
    is_seen[section] = true;
    for (const Link& link : machine.links) {
      if (MachineNames::is_stream(link) && link.consumer == section && link.producer) visit(*link.producer);
    }
    order.push_back(section);
  };
  for (size_t at = 0; at < is_seen.size(); ++at) visit(at);
  return order;
}

void declare_links(c::Writer& out, const MachineNames& names) {
  const Machine& machine = names.machine;
  for (size_t at = 0; at < machine.links.size(); ++at) {
    const Link& link = machine.links[at];
    if (MachineNames::is_stream(link) && link.producer && link.consumer)
      print_stream(out, names.tokens[at], names.links[at], link.name, names.storage.channels[at].size);
  }
  for (const Buffer& buffer : machine.buffers) {
    const std::string& name = names.shared.at(buffer.memory);
    out.line("KPNC_MEMORY {};", names.declaration(buffer.memory, name));
    out.line("#pragma HLS stream variable={} type=pipo depth={}", name, buffer.frames);
    if (buffer.ways > 1)
      out.line("#pragma HLS array_partition variable={} type=cyclic factor={}", name, buffer.ways);
  }
}

}  // namespace

DesignText print_design(const Machine& machine, const HlsStorage& storage, Shell& shell) {
  const MachineNames names(machine, storage, shell);
  c::Writer out;
  shell.print_prologue(out);
  names.functions.print_operator_files(out);
  names.functions.print_functions_without_heap(out);
  for (const auto& [memory, name] : names.shared) {
    if (names.buffer_of(memory) != nullptr) continue;
    out.line("KPNC_UNUSED static const {}{};", names.declaration(memory, name), names.initialiser(memory));
    out.blank();
  }
  std::vector<RegionCall> calls;
  size_t failures = c::failures_of(machine.tree.kernel).size();
  for (const Section& section : machine.sections) {
    calls.push_back(print_section(out, names, shell, calls.size(), failures));
    for_each_region(section.frame,
                    [&](const Region& region) { failures += region.kind == Region::Kind::Fail ? 1 : 0; });
  }
  Shell::Inside inside{
      [&](const std::string& type, const std::string& name) { print_stream(out, type, name, name, 2); },
      [&] { declare_links(out, names); }};
  for (const size_t at : section_order(machine)) inside.calls.push_back(calls[at].statement());
  shell.print_top(out, inside);
  return {shell.header(), out.text()};
}

}  // namespace kpnc::hls
