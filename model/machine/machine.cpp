#include "model/machine/machine.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/passes/invariants.hpp"
#include "model/passes/outline.hpp"
#include "model/region/print_regions.hpp"

namespace kpnc {
namespace {

void verify_region(const Invariants& check, const Machine& machine, const Region& region) {
  using enum Region::Kind;
  check.require(
      region.kind != Discard && region.kind != Reserve && region.kind != Call && region.kind != Nest,
      "a section neither gives room nor calls routines");
  const std::vector<Memory>& memories = machine.tree.memories;
  for (const Store& store : region.stores) {
    const Memory& memory = memories.at(store.memory);
    check.require(store.value->type == memory.type && store.subscripts.size() == memory.extents.size() &&
                      store.subscripts.size() <= 1 && !machine.registers.contains(store.memory),
                  "a store has its memory's type, and an offset if that is an array");
  }
  for (const ExprPtr& node : in_evaluation_order(roots_of(region))) {
    if (node->op == Op::Operand)
      check.require(region.kind == Take && node->slot < machine.links.at(region.memory).lanes,
                    "a lane is taken");
    if (node->op != Op::Load && node->op != Op::Variable) continue;
    const Memory& memory = memories.at(node->slot);
    check.require(node->type == memory.type && node->operands.size() == (memory.is_scalar() ? 0 : 2),
                  "a read has its memory's type, and an offset if that is an array");
  }
  if (region.kind == Give)
    check.require(region.values.size() == machine.links.at(region.memory).lanes, "a token has all its lanes");
}

}  // namespace

int64_t length_of(const Memory& memory) {
  int64_t length = 1;
  for (const ExprPtr& extent : memory.extents) length *= extent->value.as_int();
  return length;
}

std::string to_text(const Machine& machine) {
  RegionTree whole = machine.tree;
  Outline out;
  const auto end = [&](const std::optional<size_t>& section) {
    return section ? machine.sections[*section].name : "outside";
  };
  for (size_t at = 0; at < machine.links.size(); ++at) {
    const Link& link = machine.links[at];
    out.line("link {} {}: from {} to {}, {} tokens of {} {}", at, link.name, end(link.producer),
             end(link.consumer), link.tokens, link.lanes, link.type.name());
  }
  for (const Section& section : machine.sections) {
    out.line("section {}: {} firings; its start-up and its frame are two of the blocks below", section.name,
             section.counts.firings ? std::to_string(*section.counts.firings) : "unknown");
    for (const Regions* part : {&section.startup, &section.frame})
      whole.body.push_back({.kind = Region::Kind::Block, .location = section.location, .body = *part});
  }
  return out.text() + to_text(whole);
}

void verify(const Machine& machine, std::string_view after_pass) {
  const Invariants whole(after_pass);
  whole.require(machine.ranges.size() == machine.tree.memories.size(), "each memory has a range");
  std::vector<std::vector<size_t>> givers(machine.links.size()), takers(machine.links.size());
  for (size_t at = 0; at < machine.sections.size(); ++at) {
    const Section& section = machine.sections[at];
    for (const Regions* part : {&section.startup, &section.frame}) {
      for_each_region(*part, [&](const Region& region) {
        verify_region(whole.at(section.name), machine, region);
        if (region.kind == Region::Kind::Give) givers[region.memory].push_back(at);
        if (region.kind == Region::Kind::Take) takers.at(region.memory).push_back(at);
      });
    }
  }
  const auto is_only = [](const std::vector<size_t>& users, const std::optional<size_t>& section) {
    return users == (section ? std::vector{*section} : std::vector<size_t>());
  };
  for (size_t at = 0; at < machine.links.size(); ++at) {
    const Link& link = machine.links[at];
    whole.at(link.name).require(is_only(givers[at], link.producer) && is_only(takers[at], link.consumer),
                                "a link has one Give in its producer, and one Take in its consumer");
  }
}

}  // namespace kpnc
