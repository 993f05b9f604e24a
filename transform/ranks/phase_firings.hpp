// The firings of a phase's statements, narrowed to one iteration of the loops around it, one rank's block, or
// one step. The sets have the plan's variables as parameters.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "transform/ranks/phases.hpp"

namespace kpnc::ranks {

// `member` is always the number of one of the phase's statements.
class PhaseFirings {
 public:
  PhaseFirings(const Survey& survey, const Layout& layout, const Phase& phase, std::vector<std::string> outer)
      : survey(survey), layout(layout), phase(phase), outer(std::move(outer)) {}

  size_t depth(size_t member) const { return survey.statement(member).counters.size(); }
  // A variable of the plan, and the line that a firing runs on, as functions of the firing.
  isl::pw_aff value(size_t member, const std::string& name) const {
    return extend(parameter_aff(name), depth(member));
  }
  isl::pw_aff line(size_t member) const { return layout.lines[member]->function; }
  // What the stage steps through: the time loop of a Stencil or Loop, or the strips of a Pipeline.
  isl::aff time_of(size_t member) const;

  // At the present values of the `outer` variables.
  isl::set in_iteration(size_t member) const;
  // Of those, the firings on the lines kLow .. kHigh and in the statement's margin around them.
  isl::set in_block(size_t member) const;
  // Of those of in_iteration, the firings at the times kStepLow .. kStepHigh, if the stage has such steps.
  isl::set in_step(size_t member) const;
  Span all_steps() const;

  // The elements that the access touches in these firings, and perhaps some more.
  isl::set footprint(const Access& access, const isl::set& firings) const;
  const isl::set& context() const { return survey.program.kernel.context; }

  bool is_member(size_t statement) const;
  // Whether the phase itself writes the values, in the same iteration of the loops around it.
  bool stays_in_iteration(const ArrayFlow::Edge& edge) const;
  // Whether the read may see a value from before the stage, or from an earlier time step of a Stencil.
  bool sees_earlier_stage(const Site& read, size_t array) const;
  bool sees_earlier_step(const Site& read, size_t array) const;

  const Survey& survey;
  const Layout& layout;
  const Phase& phase;
  const std::vector<std::string>
      outer;  // The variables of the Loop stages around the phase, outermost first.
};

}  // namespace kpnc::ranks
