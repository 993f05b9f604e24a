#include "transform/circuit/process/checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/circuit/ports.hpp"
#include "transform/circuit/datapath/word_arithmetic.hpp"

namespace kpnc {

void Checks::add(ModuleBuilder& builder, const Note& check, Net fails) {
  if (builder.value_of(fails) == 0) return;
  Note plain = check;
  plain.text = without_values(plain.text);
  const auto found =
      std::ranges::find_if(notes_, [&](const Note& known) { return is_same_check(known, plain); });
  added_.emplace_back(static_cast<size_t>(found - notes_.begin()), fails);
  if (found == notes_.end()) notes_.push_back(std::move(plain));
  failures_.resize(notes_.size());
}

void Checks::add_scheduled(ModuleBuilder& builder, const Note& check, Net fails) {
  add(builder, check, fails);
  for (const auto& [note, net] : std::exchange(added_, {})) failures_[note].push_back(net);
}

std::vector<Net> Checks::conditions() const {
  std::vector<Net> nets;
  for (const auto& [note, fails] : added_) nets.push_back(fails);
  return nets;
}

void Checks::watch(Stages& stages) {
  for (const auto& [note, fails] : added_)
    failures_[note].push_back(stages.holds(fails, stages.pipeline.stage_with(fails, kLutDelay)));
  added_.clear();
}

std::vector<Note> Checks::report(ModuleBuilder& builder) const {
  for (size_t at = 0; at < notes_.size(); ++at) {
    const Net flag = builder.state("has_failed", kCondition, 0);
    builder.update(flag, builder.constant(1), any_of(builder, failures_[at]));
    builder.output(fmt::format("error_{}", at), flag, 1, {Role::Joint::Error, at});
  }
  return notes_;
}

}  // namespace kpnc
