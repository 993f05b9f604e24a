#include "transform/fix/row_traits.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "transform/fix/constants.hpp"

namespace kpnc::fix {
namespace {

struct Traits {
  // Returns whether that changed them.
  bool absorb(const Traits& other) {
    const Traits before = *this;
    is_whole = is_whole && other.is_whole;
    follows_data = follows_data || other.follows_data;
    return is_whole != before.is_whole || follows_data != before.follows_data;
  }

  bool is_whole = true;
  bool follows_data = false;
};

bool is_whole(double number) { return is_beyond_numbers(number) || number == std::floor(number); }

bool keeps_whole_numbers(Op op) { return (op <= Op::Max && op != Op::Div) || op >= Op::Copysign; }

// Propagates the traits through one graph. Returns whether those of any storage have changed.
bool spread(const Graph& graph, const GraphPlan& plan, std::vector<Traits>& storages,
            std::vector<Traits>& rows) {
  std::unordered_map<const Expr*, Traits> known;
  for (const ExprPtr& node : in_evaluation_order(graph.roots)) {
    Traits traits{is_whole(constant_float(*node).value_or(0))};
    if (const std::optional<size_t> source = graph.source_of(*node)) traits = storages[*source];
    // The condition of a selection is skipped: a choice among constants has the same few values for all data.
    for (size_t side = node->op == Op::Select ? 1 : 0; side < node->operands.size(); ++side)
      traits.absorb(known.at(node->operands[side].get()));
    traits.is_whole =
        !node->type.is_float() || rounding_of(*node) || (traits.is_whole && keeps_whole_numbers(node->op));
    known[node.get()] = traits;
    const auto how = plan.find(node.get());
    if (how != plan.end() && how->second.row) rows[*how->second.row].absorb(traits);
  }
  bool has_changed = false;
  for (size_t root = 0; root < graph.roots.size(); ++root) {
    if (graph.targets[root])
      has_changed |= storages[*graph.targets[root]].absorb(known.at(graph.roots[root].get()));
  }
  return has_changed;
}

void find_kinds_of_values(Survey& survey) {
  const Kernel& kernel = kernel_in(survey.original);
  std::vector<Traits> storages, rows;
  for (const Row& row : survey.rows) rows.push_back({std::ranges::all_of(row.constants, is_whole)});
  for (const Memory& storage : survey.storages) {
    const std::optional<size_t> row = survey.row_of_storage[storages.size()];
    const bool is_input = storage.array && kernel.arrays[*storage.array].is_input;
    storages.push_back({!row || (!is_input && rows[*row].is_whole), is_input});
  }
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    auto plan = survey.plans.begin();
    edit_graphs(survey.original,
                [&](Graph& graph) { has_changed |= spread(graph, *plan++, storages, rows); });
  }
  for (size_t at = 0; at < storages.size(); ++at) {
    if (survey.row_of_storage[at]) rows[*survey.row_of_storage[at]].absorb(storages[at]);
  }
  for (size_t at = 0; at < rows.size(); ++at) {
    survey.rows[at].is_whole = rows[at].is_whole;
    survey.rows[at].follows_data = rows[at].follows_data;
  }
}

// Adds the rows whose values the root only selects, negates or copies. Returns false if it computes new
// values.
bool add_sources(const ExprPtr& root, const Graph& graph, const Survey& survey, std::set<size_t>& sources) {
  std::set<const Expr*> seen;
  for (std::vector<const Expr*> left = {root.get()}; !left.empty();) {
    const Expr& node = *left.back();
    left.pop_back();
    if (!seen.insert(&node).second || node.op == Op::Constant) continue;
    if (const std::optional<size_t> source = graph.source_of(node)) {
      sources.insert(*survey.row_of_storage[*source]);
    } else if (node.op == Op::Select || (node.op >= Op::Neg && node.op <= Op::Max) || node.op >= Op::Fmin) {
      for (size_t side = node.op == Op::Select ? 1 : 0; side < node.operands.size(); ++side)
        left.push_back(node.operands[side].get());
    } else {
      return false;
    }
  }
  return true;
}

void find_copies(Survey& survey) {
  std::vector<Row>& rows = survey.rows;
  std::map<size_t, std::set<size_t>> sources;
  std::set<size_t> computed;
  edit_graphs(survey.original, [&](Graph& graph) {
    for (size_t root = 0; root < graph.roots.size(); ++root) {
      const std::optional<size_t> row =
          graph.targets[root] ? survey.row_of_storage[*graph.targets[root]] : std::nullopt;
      if (row && !add_sources(graph.roots[root], graph, survey, sources[*row])) computed.insert(*row);
    }
  });
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (const auto& [row, copied] : sources) {
      if (computed.contains(row) || rows[row].is_argument || rows[row].original != row) continue;
      std::set<size_t> originals;
      for (const size_t source : copied) originals.insert(rows[source].original);
      originals.erase(row);
      if (originals.size() != 1 || rows[*originals.begin()].is_whole != rows[row].is_whole) continue;
      for (Row& other : rows) other.original = other.original == row ? *originals.begin() : other.original;
      has_changed = true;
    }
  }
}

}  // namespace

void find_row_traits(Survey& survey) {
  find_kinds_of_values(survey);
  find_copies(survey);
}

}  // namespace kpnc::fix
