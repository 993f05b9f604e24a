#include "transform/fix/prepare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>
#include <utility>

#include "model/scalar/straight_line.hpp"
#include "transform/fix/graphs.hpp"

namespace kpnc::fix {
namespace {

bool any_step(const std::vector<Step>& steps, const std::function<bool(const Step&)>& holds) {
  return std::ranges::any_of(steps, [&](const Step& step) {
    return holds(step) || any_step(step.body, holds) || any_step(step.tail, holds);
  });
}

bool complains(const Step& step) { return step.kind == Step::Kind::Fail || step.kind == Step::Kind::Warn; }

bool is_float(const ExprPtr& node) { return node->type.is_float(); }

// Whether the function only raises an error or a warning. A static kernel has its run-time checks in that
// form, with a result that is never set.
bool only_complains(const Function& function) {
  return function.arguments.empty() && !function.is_linked && std::ranges::all_of(function.body, complains);
}

bool computes_with_floats(const Function& function) {
  if (only_complains(function)) return false;
  return std::ranges::any_of(function.variables, [](const Variable& it) { return it.type.is_float(); }) ||
         any_step(function.body, [](const Step& step) {
           return std::ranges::any_of(in_evaluation_order(step.values), is_float);
         });
}

std::optional<std::vector<ExprPtr>> as_graph(const Function& function) {
  if (function.is_linked || function.state || any_step(function.body, complains)) return std::nullopt;
  try {
    return straight_line(function);
  } catch (const UserError&) {
    return std::nullopt;
  }
}

ExprPtr inlined(const Expr& result, const std::vector<ExprPtr>& graph) {
  const Expr& call = *result.operands[0];
  const ExprPtr value = rewrite({&graph[result.slot], 1}, [&](const ExprPtr& node) {
    return node->op == Op::Variable ? call.operands[1 + node->slot] : node;
  })[0];
  return make_op(Op::Select, {call.operands[0], value, make_constant(result.type)});
}

void inline_functions(LoweredKernel& form) {
  std::map<size_t, std::vector<ExprPtr>> graphs;
  std::vector<Function>& functions = kernel_in(form).functions;
  for (size_t at = 0; at < functions.size(); ++at) {
    Function& function = functions[at];
    if (function.is_linked) {
      throw UserError("no-fixed-point", function.location,
                      fmt::format("{} is linked C, which kpnc cannot bring into fixed point", function.name),
                      "Give it a body in the kernel's file, or call it outside the kernel.");
    }
    if (!computes_with_floats(function)) continue;
    const std::optional<std::vector<ExprPtr>> graph = as_graph(function);
    if (!graph) {
      throw UserError("no-fixed-point", function.location,
                      fmt::format("{} has no fixed-point form", function.name),
                      "Write its body out where it is called.");
    }
    graphs[at] = *graph;
    function = {function.name, function.location};
  }
  edit_graphs(form, [&](Graph& graph) {
    graph.roots = rewrite(graph.roots, [&](const ExprPtr& node) {
      const bool is_inlined = node->op == Op::Result && graphs.contains(node->operands[0]->slot);
      return is_inlined ? inlined(*node, graphs.at(node->operands[0]->slot)) : node;
    });
    // A call that is still a root has no used result, and so is switched off.
    for (ExprPtr& root : graph.roots) {
      if (root->op == Op::Call && graphs.contains(root->slot))
        root = make_call(root->slot, make_bool(false), {});
    }
  });
}

// Removes two selections that only floats need: select(x == 0, 0, x), which turns -0 into 0, and the test by
// which MATLAB's mod gives 0 within a rounding error of a multiple.
ExprPtr without_float_repair(const ExprPtr& node) {
  if (node->op != Op::Select || !is_float(node) || !is_zero(node->operands[1])) return node;
  const Expr& test = *node->operands[0];
  const ExprPtr& other = node->operands[2];
  if (test.op == Op::Eq && test.operands[0] == other && is_zero(test.operands[1])) return other;
  const bool is_tolerance =
      test.op == Op::Lt && test.operands[0]->op == Op::Abs && test.operands[0]->operands[0]->op == Op::Div &&
      test.operands[0]->operands[0]->operands[1]->op == Op::Round && test.operands[1]->op == Op::Constant &&
      test.operands[1]->value.as_float() <= 0x1p-23;
  return is_tolerance && as_modulus(*other) ? other : node;
}

// Clamps the subscripts that are computed from floats. A front end omits the bounds check if the float value
// is provably inside, but the fixed-point value may not be.
class SubscriptClamps {
 public:
  explicit SubscriptClamps(RegionTree& tree) : tree_(tree) {
    for (size_t known = SIZE_MAX; std::exchange(known, moved_.size()) != moved_.size();)
      for_each_region(tree.body, [&](const Region& region) { spread(region); });
  }

  void add_to(Regions& regions) const {
    for (Region& region : regions) {
      rewrite_roots(region, [&](const ExprPtr& node) {
        if (node->op != Op::Load) return node;
        std::vector<ExprPtr> subscripts(node->operands.begin() + 1, node->operands.end());
        if (!clamp(node->slot, subscripts)) return node;
        return make_load(node->slot, node->type, node->operands[0], subscripts, node->location);
      });
      for (Store& store : region.stores) clamp(store.memory, store.subscripts);
      add_to(region.body);
      add_to(region.otherwise);
    }
  }

 private:
  bool may_move(std::span<const ExprPtr> roots) const {
    return std::ranges::any_of(in_evaluation_order(roots), [&](const ExprPtr& node) {
      return is_float(node) ||
             ((node->op == Op::Variable || node->op == Op::Load) && moved_.contains(node->slot));
    });
  }

  void spread(const Region& region) {
    if (region.kind == Region::Kind::For && may_move(region.values)) moved_.insert(region.memory);
    for (const Store& store : region.stores) {
      if (may_move({&store.value, 1})) moved_.insert(store.memory);
    }
  }

  // Returns whether any has changed.
  bool clamp(size_t memory, std::vector<ExprPtr>& subscripts) const {
    std::vector<ExprPtr> extents = tree_.memories[memory].extents;
    for (; extents.size() > subscripts.size(); extents.pop_back())
      extents[0] = make_op(Op::Mul, {extents[0], extents.back()});
    bool has_changed = false;
    for (size_t at = 0; at < subscripts.size(); ++at) {
      if (!may_move({&subscripts[at], 1})) continue;
      const ExprPtr last = make_op(Op::Sub, {extents[at], make_int64(1)});
      subscripts[at] = make_op(Op::Max, {make_op(Op::Min, {subscripts[at], last}), make_int64(0)});
      has_changed = true;
    }
    return has_changed;
  }

  const RegionTree& tree_;
  std::set<size_t> moved_;  // The memories whose values come from floats.
};

void refuse_routines(const RegionTree& tree) {
  for_each_region(tree.body, [&](const Region& region) {
    const auto holds_floats = [&](size_t memory) { return tree.memories[memory].type.is_float(); };
    if (region.kind != Region::Kind::Call || std::ranges::none_of(region.arrays, holds_floats)) return;
    throw UserError(
        "no-fixed-point", region.location,
        "this sorts or transforms a whole array with a library routine, which has no fixed-point form",
        "Give the array a fixed size with --arg or --param.");
  });
}

}  // namespace

bool can_inline_functions(const Kernel& kernel) {
  return std::ranges::all_of(kernel.functions, [](const Function& function) {
    return function.is_linked || !computes_with_floats(function) || as_graph(function);
  });
}

void prepare(LoweredKernel& form) {
  inline_functions(form);
  edit_graphs(form, [](Graph& graph) { graph.roots = rewrite(graph.roots, without_float_repair); });
  if (RegionTree* tree = std::get_if<RegionTree>(&form)) {
    refuse_routines(*tree);
    SubscriptClamps(*tree).add_to(tree->body);
  }
}

}  // namespace kpnc::fix
