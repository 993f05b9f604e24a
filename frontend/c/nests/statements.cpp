#include "frontend/c/nests/statements.hpp"

#include <fmt/core.h>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/nests/branches.hpp"
#include "frontend/c/nests/calls.hpp"
#include "frontend/c/nests/expressions.hpp"
#include "frontend/c/nests/loops/loops.hpp"
#include "frontend/c/nests/pointers.hpp"
#include "frontend/c/nests/variables.hpp"
#include "frontend/c/refusals.hpp"
#include "model/support/limits.hpp"
#include "model/support/work_limit.hpp"

namespace kpnc::c_source {
namespace {

void lower_jump(NestWalk& walk, const Node& jump) {
  if (jump.form == Form::Break) {
    if (walk.data_tests > walk.loops.back().data_tests) {
      throw UserError("not-affine", jump.location,
                      "the data decide whether this break ends the loop, or its test is not affine",
                      "Let the loop run to its end, and guard its body with a flag.");
    }
    walk.loops.back().broken = walk.loops.back().broken.unite(walk.iterations.where()).coalesce();
  }
  if (jump.form != Form::Return) return;
  if (!walk.loops.empty()) {
    throw UserError("not-affine", jump.location,
                    "a return within a loop makes the number of its iterations uncertain",
                    "Let the loop run to its end, and guard its body with a flag.");
  }
  const bool is_in_kernel = walk.unit.kernel_code->begin <= jump.begin &&
                            jump.end <= walk.unit.kernel_code->end &&
                            jump.location.file == walk.unit.layout.file;
  if (is_in_kernel) walk.boundary.check_may_return(jump);
  if (jump.children.empty()) return;
  if (walk.result == nullptr) {
    if (jump[0].type.rank > 0 || jump[0].form == Form::Variable) refuse_unsupported(jump);
    lower_effects(walk, jump[0]);
  } else {
    const Number returned = lower_value(walk, jump[0]);
    store(walk, walk.storages.place_of(*walk.result, jump.location), returned, jump.location);
  }
  walk.statement.flush();
}

// `rest` holds the statements that are still to run, the next one last. A jump drops them.
void lower_sequence(NestWalk& walk, std::vector<const Node*> rest) {
  while (!rest.empty()) {
    const Node& node = *rest.back();
    rest.pop_back();
    if (node.form == Form::Block) {
      for (size_t child = node.children.size(); child-- > 0;) rest.push_back(node.children[child].get());
      continue;
    }
    walk.statement.set_location(node.location);
    count_lowering_step(walk.statement.location());
    if (walk.builder.statement_count() > limits::kCStatements) {
      throw UserError("too-long", walk.statement.location(),
                      "once unrolled and inlined, this kernel has more statements than the limit of " +
                          std::to_string(limits::kCStatements),
                      "Split it, or move a part into a function on scalars.");
    }
    if (node.form == Form::Break || node.form == Form::Continue || node.form == Form::Return)
      return lower_jump(walk, node);
    if (const std::optional<isl::set> some = split_for_pointers(walk, node)) {
      // The later statements go into both branches too, since they may use what this one declares.
      rest.push_back(&node);
      const auto go_on = [&] {
        walk.tracker.narrow_targets();
        lower_sequence(walk, rest);
      };
      return branch(walk, *some, go_on, go_on);
    }
    const bool may_jump =
        node.form == Form::If &&
        (leaves_by(node, Form::Break) || leaves_by(node, Form::Continue) || leaves_by(node, Form::Return));
    if (may_jump) {
      // The later statements go into each branch, where a jump drops them.
      const auto go_on_from = [&](const Node& arm) {
        std::vector<const Node*> longer = rest;
        longer.push_back(&arm);
        lower_sequence(walk, longer);
      };
      return branch(
          walk, node[0], [&] { go_on_from(node[1]); }, [&] { go_on_from(node[2]); });
    }
    lower_effects(walk, node);
    walk.statement.flush();
  }
}

}  // namespace

void lower_statement(NestWalk& walk, const Node& statement) { lower_sequence(walk, {&statement}); }

void lower_effects(NestWalk& walk, const Node& node) {
  const auto nothing = [] {};
  switch (node.form) {
    case Form::Block: return walk.statement.in_sequence([&] { lower_statement(walk, node); });
    case Form::Declare:
      if (node.variable->lifetime == Lifetime::Static &&
          (node.variable->is_pointer || !node.variable->is_const)) {
        throw UserError(
            "global-state", node.location,
            fmt::format("{} is static, and keeps its value from call to call", node.variable->name));
      }
      walk.boundary.check_stays_inside(node);
      if (constant_table(*node.variable).empty()) declare(walk, *node.variable);
      return;
    case Form::If:
    case Form::Conditional:
      return branch(
          walk, node[0], [&] { lower_statement(walk, node[1]); }, [&] { lower_statement(walk, node[2]); });
    case Form::And:
      return branch(
          walk, node[0], [&] { lower_statement(walk, node[1]); }, nothing);
    case Form::Or: return branch(walk, node[0], nothing, [&] { lower_statement(walk, node[1]); });
    case Form::Loop:
    case Form::DoLoop: return lower_loop(walk, node);
    case Form::Comma:
      walk.statement.in_sequence([&] { lower_effects(walk, node[0]); });
      return lower_effects(walk, node[1]);
    case Form::Cast: return lower_effects(walk, node[0]);
    case Form::Variable: return;
    case Form::Call: return lower_call_statement(walk, node);
    case Form::Library: lower_library_call(walk, node); return;
    default: break;
  }
  if (node.type.rank > 0) {
    lower_pointer(walk, node);
  } else {
    lower_value(walk, node);
  }
}

}  // namespace kpnc::c_source
