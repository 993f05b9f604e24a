#include "transform/fix/survey.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <unordered_set>

#include "transform/fix/constants.hpp"
#include "transform/fix/prepare.hpp"
#include "transform/fix/row_traits.hpp"

namespace kpnc::fix {
namespace {

// Whether that operand is a constant that needs no type of its own, such as one in a comparison.
bool is_taken_exactly(const Expr& user, size_t side) {
  if (!constant_float(*user.operands[side])) return false;
  return is_comparison(user.op) || user.op == Op::Pow || (user.op == Op::Div && side == 1) ||
         (as_shift(user) && as_shift(user)->first != side);
}

// Whether the node must be rounded: its exact value has endless bits, as 1 / x has, or too many.
bool is_inexact(const Expr& node) {
  if (!node.type.is_float()) return false;
  if (node.op == Op::Div) return !constant_float(*node.operands[1]);
  if (node.op == Op::Convert)
    return node.operands[0]->type.is_integer() && node.operands[0]->type.bits() == 64;
  return node.op == Op::Sqrt || (node.op >= Op::Cbrt && node.op <= Op::OwnHypot);
}

// Whether the node is upper * 2^53 + lower, by which an integer of more than 64 bits becomes a double.
// Neither half may be rounded.
bool joins_halves(const Expr& node) {
  const auto is_integer = [](const ExprPtr& half) {
    return half->op == Op::Convert && half->operands[0]->type.is_integer();
  };
  if (node.op != Op::Add || !is_integer(node.operands[1])) return false;
  const Expr& upper = *node.operands[0];
  const auto shift = as_shift(upper);
  return shift && shift->second == 0x1p53 && is_integer(upper.operands[shift->first]);
}

std::string label_of(const Expr& node) {
  if (node.op == Op::Div) return "quotient";
  return node.op == Op::Convert ? "whole"
                                : std::string(name_of(node.op == Op::OwnHypot ? Op::Hypot : node.op));
}

// Finds how each node is used, from the roots down to the leaves.
GraphPlan uses_in(const Graph& graph, const std::vector<ExprPtr>& nodes, const Survey& survey) {
  GraphPlan plan;
  const auto use = [&](const ExprPtr& node, const NodePlan& how) {
    NodePlan& known = plan.try_emplace(node.get(), how).first->second;
    known.is_operand = known.is_operand || how.is_operand || known.stored_in != how.stored_in;
    known.root = std::min(known.root, how.root);
  };
  for (size_t root = 0; root < graph.roots.size(); ++root) {
    const std::optional<size_t> target = graph.targets[root];
    use(graph.roots[root], {false, target ? survey.row_of_storage[*target] : std::nullopt, root});
  }
  for (size_t at = nodes.size(); at-- > 0;) {
    if (!plan.contains(nodes[at].get())) continue;
    const NodePlan how = plan.at(nodes[at].get());
    const Expr* division = rounded_division(*nodes[at]);
    const Expr& user = division != nullptr ? *division : *nodes[at];
    for (size_t side = 0; side < user.operands.size(); ++side) {
      if (division == nullptr && is_taken_exactly(user, side)) continue;
      use(user.operands[side], user.op == Op::Select && side > 0 ? how : NodePlan{true, {}, how.root});
    }
  }
  return plan;
}

class Surveyor {
 public:
  explicit Surveyor(Survey& survey) : survey_(survey), kernel_(kernel_in(survey.original)) {
    edit_graphs(survey.original, [&](Graph& graph) { note_flows(graph); });
  }

  void run() {
    survey_.row_of_storage.resize(survey_.storages.size());
    // Arguments and results come first, so that their names never get a suffix such as "#2".
    for (const std::vector<Binding>* side : {&kernel_.arguments, &kernel_.results}) {
      for (const Binding& binding : *side) add_interface(binding);
    }
    for (size_t at = 0; at < survey_.storages.size(); ++at) add_storage(at);
    edit_graphs(survey_.original, [&](Graph& graph) { survey_.plans.push_back(plan_of(graph)); });
  }

 private:
  // What tells rows apart: a name, the storage that they go into, and a place in the source.
  using Key = std::tuple<std::string, std::optional<size_t>, const SourceFile*, int, int>;

  void note_flows(const Graph& graph) {
    for (size_t root = 0; root < graph.roots.size(); ++root) {
      for (const ExprPtr& node : in_evaluation_order({&graph.roots[root], 1})) {
        const std::optional<size_t> source = graph.source_of(*node), target = graph.targets[root];
        if (source) read_.insert(*source);
        if (source && target && source != target) feeds_.try_emplace(*source, *target);
      }
    }
  }

  // The user's variable that a storage is, or ends up in.
  std::string owner_of(std::optional<size_t> storage) const {
    for (size_t steps = 0; storage && steps <= feeds_.size(); ++steps) {
      if (!survey_.storages[*storage].name.empty()) return survey_.storages[*storage].name;
      storage = feeds_.contains(*storage) ? std::optional(feeds_.at(*storage)) : std::nullopt;
    }
    return kernel_.name;
  }

  size_t row_for(const Key& key, const Location& location) {
    const auto [found, is_new] = rows_.try_emplace(key, survey_.rows.size());
    if (!is_new) return found->second;
    const std::string& name = std::get<0>(key);
    const int count = ++namesakes_[name];
    survey_.rows.push_back({.name = count == 1 ? name : fmt::format("{}#{}", name, count),
                            .location = location.file ? location : kernel_.location,
                            .original = found->second});
    return found->second;
  }

  void add_interface(const Binding& binding) {
    for (size_t at = 0; binding.array && at < survey_.storages.size(); ++at) {
      const Memory& storage = survey_.storages[at];
      const bool is_part =
          storage.array && (storage.array == binding.array || storage.array == binding.imaginary);
      if (!is_part || !storage.type.is_float() || survey_.row_of_storage[at]) continue;
      const size_t row = row_for({binding.name, binding.array, nullptr, 0, 0}, storage.location);
      survey_.row_of_storage[at] = row;
      const Array& array = kernel_.arrays[*storage.array];
      survey_.rows[row].is_argument |= array.is_input && (read_.contains(at) || !array.is_output);
    }
  }

  void add_storage(size_t number) {
    const Memory& storage = survey_.storages[number];
    if (!storage.type.is_float() || survey_.row_of_storage[number]) return;
    const bool is_table = storage.lifetime == Memory::Lifetime::Constant;
    const Location& place = storage.location;
    const Key key = storage.name.empty()
                        ? Key{owner_of(number) + (is_table ? ":table" : ":temporary"), number, nullptr, 0, 0}
                        : Key{storage.name, is_table ? std::optional(number) : std::nullopt, place.file.get(),
                              place.line, place.column};
    Row& row = survey_.rows[survey_.row_of_storage[number].emplace(row_for(key, place))];
    row.is_constant = is_table;
    for (const Value& value : storage.initial) row.constants.push_back(value.as_float());
  }

  size_t add_constant(double number, const Graph& graph, const NodePlan& how) {
    const std::optional<size_t> target = graph.targets[how.root];
    const size_t row = row_for({owner_of(target) + ":constants", target, nullptr, 0, 0}, graph.location);
    survey_.rows[row].is_constant = true;
    survey_.rows[row].constants.push_back(number);
    return row;
  }

  void add_row(const Expr& node, const std::string& label, const Graph& graph, NodePlan& how) {
    // A value that is only stored is rounded once, straight to the variable's type.
    if (how.stored_in && !how.is_operand) return void(how.row = how.stored_in);
    const std::optional<size_t> target = graph.targets[how.root];
    const Location& place = node.location.file ? node.location : graph.location;
    how.row =
        row_for({owner_of(target) + ":" + label, target, place.file.get(), place.line, place.column}, place);
  }

  // A variable is shown where it is first computed, not where it is declared or cleared.
  void place_targets(const Graph& graph) {
    for (size_t root = 0; root < graph.roots.size(); ++root) {
      const Expr& value = *graph.roots[root];
      if (!value.type.is_float() || value.op == Op::Constant) continue;
      const size_t row = *survey_.row_of_storage[graph.targets[root].value()];
      if (survey_.rows[row].is_argument || !graph.location.file || !placed_.insert(row).second) continue;
      survey_.rows[row].location =
          value.op > Op::Select && value.location.file ? value.location : graph.location;
    }
  }

  GraphPlan plan_of(const Graph& graph) {
    place_targets(graph);
    const std::vector<ExprPtr> nodes = in_evaluation_order(graph.roots);
    GraphPlan plan = uses_in(graph, nodes, survey_);
    std::unordered_set<const Expr*> products;  // The nodes that contain a product at full precision.
    const auto round_factor = [&](const ExprPtr& factor) {
      if (products.erase(factor.get()) > 0) add_row(*factor, "factor", graph, plan.at(factor.get()));
    };
    std::unordered_set<const Expr*> halves;
    for (const ExprPtr& node : nodes) {
      if (joins_halves(*node))
        halves.insert({node->operands[0]->operands[as_shift(*node->operands[0])->first].get(),
                       node->operands[1].get()});
    }
    for (const ExprPtr& node : nodes) {
      if (!plan.contains(node.get()) || halves.contains(node.get())) continue;
      if (const Expr* division = rounded_division(*node)) round_factor(division->operands[1]);
      if (!node->type.is_float() || rounding_of(*node)) continue;
      NodePlan& how = plan.at(node.get());
      const std::optional<double> divisor =
          node->op == Op::Div ? constant_float(*node->operands[1]) : std::nullopt;
      const std::optional<double> number = divisor ? 1 / *divisor : constant_float(*node);
      if (number && !is_short(*number) && !is_beyond_numbers(*number) && !as_shift(*node) &&
          (divisor || how.is_operand))
        how.constants = add_constant(*number, graph, how);
      const bool multiplies =
          (node->op == Op::Mul || divisor) && std::ranges::none_of(node->operands, [&](const ExprPtr& it) {
            return as_shift(*node) || (node->op == Op::Mul && is_short(constant_float(*it).value_or(NAN)));
          });
      if (multiplies) round_factor(node->operands[0]);
      if (multiplies || node->op == Op::Div) round_factor(node->operands[1]);
      const auto holds_product = [&](const ExprPtr& operand) { return products.contains(operand.get()); };
      if (is_inexact(*node)) {
        add_row(*node, label_of(*node), graph, how);
      } else if (multiplies || std::ranges::any_of(node->operands, holds_product)) {
        products.insert(node.get());
      }
    }
    return plan;
  }

  Survey& survey_;
  const Kernel& kernel_;
  std::set<size_t> read_;
  std::set<size_t> placed_;         // The rows whose location has been set by place_targets.
  std::map<size_t, size_t> feeds_;  // For each storage, the first other one that is computed from it.
  std::map<Key, size_t> rows_;
  std::map<std::string, int> namesakes_;
};

}  // namespace

RegionTree Survey::as_tree(LoweredKernel form) const {
  return tree_plan ? tree_plan->build(std::get<Program>(form)) : std::get<RegionTree>(std::move(form));
}

std::optional<size_t> Survey::row_of_array(size_t array) const {
  const auto holder = std::ranges::find(storages, std::optional(array), &Memory::array);
  return holder == storages.end() ? std::nullopt
                                  : row_of_storage[static_cast<size_t>(holder - storages.begin())];
}

Survey survey_of(LoweredKernel form) {
  prepare(form);
  Survey survey{std::move(form)};
  survey.storages = storages_of(survey.original);
  if (const Program* program = std::get_if<Program>(&survey.original)) survey.tree_plan.emplace(*program);
  Surveyor(survey).run();
  find_row_traits(survey);
  return survey;
}

}  // namespace kpnc::fix
