#include "transform/ranks/stage_data.hpp"

#include <algorithm>

#include "transform/ranks/boxes.hpp"

namespace kpnc::ranks {
namespace {

// Reads whose first subscripts fall in one interval of this length share a copy.
constexpr int64_t kSubscriptsInCopy = 16;

// A key for where the box lies along each dimension. Only reads with the same key share a copy: one box
// around a row and a column, or around two opposite borders, would be the whole array.
std::vector<std::string> places_of(const Box& box) {
  std::vector<std::string> places;
  for (const auto& [first, last] : box.sides) {
    const bool follows_lines = mentions(first + last, kLow) || mentions(first + last, kHigh);
    places.push_back(follows_lines      ? "lines"
                     : first.constant() ? std::to_string(*first.constant() / kSubscriptsInCopy)
                                        : "sizes");
  }
  return places;
}

}  // namespace

StageData::StageData(SplitPlan& plan, Stage& stage, const PhaseFirings& firings)
    : plan_(plan), stage_(stage), firings_(firings) {
  for (const size_t member : phase_.members) statements_.emplace(member, survey_.statement(member));
  find_temporaries();
}

void StageData::find_temporaries() {
  const bool is_one_run = phase_.kind == Stage::Kind::Alone || phase_.kind == Stage::Kind::Blocks;
  for (const size_t array : stage_.written) {
    const Array& declared = plan_.kernel.arrays[array];
    const ArrayFlow& flow = survey_.flows[array];
    if (layout_.private_arrays.contains(array) ||
        (is_one_run && !declared.is_input && !declared.is_output && flow.initial_reads.empty() &&
         std::ranges::all_of(survey_.users_of(array),
                             [&](size_t user) { return firings_.is_member(user); }) &&
         std::ranges::all_of(flow.edges,
                             [&](const ArrayFlow::Edge& edge) { return firings_.stays_in_iteration(edge); })))
      temporaries_.insert(array);
  }
  for (const size_t array : stage_.written) {
    plan_.homes[array].is_written = true;
    plan_.homes[array].is_stored = !temporaries_.contains(array);
  }
}

size_t StageData::new_copy(size_t array) {
  Array copy = plan_.kernel.arrays[array];
  copy.name += "_copy";
  copy.is_input = copy.is_output = false;
  plan_.kernel.arrays.push_back(copy);
  plan_.homes.push_back({.original = array});
  return plan_.homes.size() - 1;
}

void StageData::for_each_access(const std::function<void(size_t, Access&)>& visit) {
  for (auto& [member, statement] : statements_) {
    for (Access& read : statement.reads) visit(member, read);
    for (Access& write : statement.writes) visit(member, write);
  }
}

size_t StageData::work_on_copy(size_t array) {
  const size_t copy = new_copy(array);
  for_each_access(
      [&](size_t, Access& access) { access.array = access.array == array ? copy : access.array; });
  return copy;
}

void StageData::copy_far_reads(const IndexExpr& further) {
  std::map<std::pair<size_t, std::vector<std::string>>, std::pair<size_t, Footprints>> copies;
  for (auto& [member, statement] : statements_) {
    for (size_t at = 0; at < statement.reads.size(); ++at) {
      Access& read = statement.reads[at];
      if (layout_.lines[member]->reaches[at] || temporaries_.contains(read.array) ||
          plan_.homes[read.array].original)
        continue;
      const isl::set elements = firings_.footprint(read, firings_.in_block(member));
      const Box place = is_small(plan_.kernel.arrays[read.array]) ? Box() : box_around({elements});
      const auto [entry, is_new] = copies.try_emplace({read.array, places_of(place)});
      if (is_new) entry->second.first = new_copy(read.array);
      entry->second.second.push_back(elements);
      read.array = entry->second.first;
    }
  }
  for (const auto& [key, copy] : copies) {
    const Box box = for_wider_block(guarded_box_around(copy.second, firings_.context()), further);
    stage_.before.copies.push_back({copy.first, phase_.axis, box});
  }
}

void StageData::gather_on_first_rank() {
  std::map<size_t, Footprints> touched;
  for_each_access([&](size_t member, const Access& access) {
    if (layout_.cuttings[access.array])
      touched[access.array].push_back(firings_.footprint(access, firings_.in_iteration(member)));
  });
  for (const auto& [array, footprints] : touched)
    stage_.before.copies.push_back(
        {work_on_copy(array), std::nullopt, guarded_box_around(footprints, firings_.context())});
}

std::map<size_t, StageData::HaloNeed> StageData::halo_needs() const {
  std::map<size_t, HaloNeed> all;
  for (const auto& [member, margin] : phase_.outside.margins) {
    const Statement& statement = survey_.statement(member);
    for (const Access& write : statement.writes) {
      if (layout_.cuttings[write.array]) all[write.array].stored = std::max(all[write.array].stored, margin);
    }
    for (size_t at = 0; at < statement.reads.size(); ++at) {
      const std::optional<Range>& reach = layout_.lines[member]->reaches[at];
      if (!reach) continue;
      const size_t array = statement.reads[at].array;
      HaloNeed& need = all[array];
      need.stored = std::max(need.stored, margin + reach->farthest());
      const bool is_each_step = firings_.sees_earlier_step({member, at}, array);
      if (!is_each_step && !firings_.sees_earlier_stage({member, at}, array)) continue;
      need.is_each_step = need.is_each_step || is_each_step;
      need.fetched = {std::min(need.fetched.least, reach->least - margin),
                      std::max(need.fetched.most, reach->most + margin)};
      need.reads.emplace_back(member, &statement.reads[at]);
    }
  }
  return all;
}

void StageData::fetch_inputs(const IndexExpr& further) {
  copy_far_reads(further);
  for (const auto& [array, need] : halo_needs()) {
    plan_.homes[array].halo = max(plan_.homes[array].halo, further + need.stored);
    if (need.reads.empty() || (further == 0 && need.fetched.width() == 0)) continue;
    Footprints wanted;
    for (const auto& [member, read] : need.reads)
      wanted.push_back(firings_.footprint(
          *read, need.is_each_step ? firings_.in_step(member) : firings_.in_iteration(member)));
    (need.is_each_step ? stage_.each_step : stage_.before.halos)
        .push_back({array, further + -need.fetched.least, further + need.fetched.most, box_around(wanted)});
  }
}

}  // namespace kpnc::ranks
