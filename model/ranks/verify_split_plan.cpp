// States the invariants of a SplitPlan.
#include <algorithm>

#include "model/program/verify_program.hpp"
#include "model/ranks/split_plan.hpp"
#include "model/tile/verify_tile_plan.hpp"

namespace kpnc::ranks {
namespace {

class StageVerifier {
 public:
  StageVerifier(const SplitPlan& plan, std::string_view after_pass)
      : plan_(plan), after_pass_(after_pass), check_(after_pass) {
    variables_.insert(plan.kernel.parameters.begin(), plan.kernel.parameters.end());
    for (size_t axis = 0; axis < plan.axes.size(); ++axis) variables_.insert(shortest_block_of(axis));
  }

  void require_known(const IndexExpr& expr) const {
    check_.require(expr.kind != IndexExpr::Kind::Counter &&
                       (expr.kind != IndexExpr::Kind::Parameter || variables_.contains(expr.name)),
                   "a variable is set where it is used");
    for (const IndexExpr& operand : expr.operands) require_known(operand);
  }

  // Verifies a stage. What it declares is in scope for its body alone, so each stage gets a copy of the
  // verifier.
  void enter(const Stage& stage) {
    using enum Stage::Kind;
    check_.require(stage.axis.has_value() == (stage.kind != Alone && stage.kind != Loop) &&
                       stage.axis.value_or(0) < plan_.axes.size(),
                   "a stage that all ranks compute has an axis");
    check_.require(stage.kind == Loop ? stage.pieces.empty() : stage.body.empty(),
                   "only a loop holds stages");
    for (const IndexExpr& expr : {stage.steps.first, stage.steps.last, stage.depth}) require_known(expr);
    for (const Halo& halo : stage.before.halos) verify_halo(halo);
    for (const Copy& copy : stage.before.copies) {
      StageVerifier with_lines = *this;
      if (copy.axis) with_lines.variables_.insert({kLow, kHigh});
      with_lines.verify_box(copy.array, copy.box);
      fill(copy.array);
    }
    check_.require(stage.relays.empty() || !stage.is_backward, "a relay starts at rank 0");
    for (const size_t relay : stage.relays) fill(relay);
    if (stage.kind == Stencil || stage.kind == Pipeline) variables_.insert({kStepLow, kStepHigh});
    for (const Halo& halo : stage.each_step) verify_halo(halo);
    if (stage.axis) variables_.insert({kLow, kHigh});
    for (const Feed& feed : stage.feeds) verify_box(feed.array, feed.box);
    if (stage.kind == Loop)
      check_.require(variables_.insert(stage.variable).second, "a variable hides no other");
    check_.require(std::ranges::is_sorted(stage.pieces, {}, &Piece::needs_halos),
                   "what needs no halo runs first");
    for (const Piece& piece : stage.pieces)
      check_.require(piece.nest < stage.nests.size(), "a piece names a nest");
    for (const Nest& nest : stage.nests) verify_nest(stage, nest);
    for (const Stage& inner : stage.body) StageVerifier(*this).enter(inner);
  }

 private:
  void fill(size_t copy) {
    check_.require(plan_.homes.at(copy).original && filled_.insert(copy).second, "a copy is filled once");
  }

  void verify_box(size_t array, const Box& box) const {
    check_.require(box.sides.size() == plan_.kernel.arrays.at(array).dimensions.size(),
                   "a box has a side for each dimension");
    require_known(box.when);
    for (const Span& side : box.sides) require_known(side.first + side.last);
  }

  void verify_halo(const Halo& halo) const {
    const Home& home = plan_.homes.at(halo.array);
    check_.require(home.cutting && home.is_stored && home.halo != 0, "a halo has a place beside a block");
    require_known(halo.below + halo.above);
    verify_box(halo.array, halo.box);
  }

  void verify_access(const Stage& stage, const Nest& nest, size_t array) const {
    const Home& home = plan_.homes.at(array);
    const Invariants check = check_.at(plan_.kernel.arrays[array].name);
    check.require(nest.given.contains(array) == (home.is_stored || filled_.contains(array)),
                  "a nest is given the arrays that are stored or copied");
    if (!home.is_stored) return;
    check.require((home.cutting ? std::optional(home.cutting->axis) : std::nullopt) == stage.axis,
                  "a stage touches only the arrays of its own axis");
  }

  void verify_nest(const Stage& stage, const Nest& nest) const {
    verify(nest.program, after_pass_);
    if (nest.tiles) verify(*nest.tiles, after_pass_);
    for (const std::string& name : nest.program.kernel.parameters) require_known(IndexExpr::parameter(name));
    for (const Statement& statement : nest.program.statements) {
      check_.at(statement.name).require(statement.calls.empty() || !stage.axis, "state stays on rank 0");
      for (const Access& read : statement.reads) verify_access(stage, nest, read.array);
      for (const Access& write : statement.writes) {
        verify_access(stage, nest, write.array);
        check_.require(stage.written.contains(plan_.homes[write.array].original.value_or(write.array)),
                       "a stage knows what it writes");
      }
    }
  }

  const SplitPlan& plan_;
  std::string_view after_pass_;
  Invariants check_;
  std::set<std::string> variables_;
  std::set<size_t> filled_;
};

}  // namespace

void verify(const SplitPlan& plan, std::string_view after_pass) {
  const Invariants whole(after_pass);
  verify_kernel(whole, plan.kernel);
  whole.require(plan.homes.size() == plan.kernel.arrays.size(), "each array has a home");
  const StageVerifier outermost(plan, after_pass);
  for (size_t at = 0; at < plan.homes.size(); ++at) {
    const std::optional<Cutting>& cutting = plan.homes[at].cutting;
    whole.at(plan.kernel.arrays[at].name)
        .require(!cutting || (cutting->axis < plan.axes.size() &&
                              cutting->dimension < plan.kernel.arrays[at].dimensions.size()),
                 "an array is cut along a dimension of its own");
    outermost.require_known(plan.homes[at].halo);
  }
  for (const Stage& stage : plan.stages) StageVerifier(outermost).enter(stage);
}

}  // namespace kpnc::ranks
