#include "transform/fix/graphs.hpp"

namespace kpnc::fix {
namespace {

using Edit = std::function<void(Graph&)>;

void edit_statement(Statement& statement, const Edit& edit) {
  Graph graph{statement.location, roots_of(statement), {}, &statement};
  graph.targets.resize(statement.calls.size());
  for (const Access& write : statement.writes) graph.targets.emplace_back(write.array);
  edit(graph);
  const auto first_value = graph.roots.begin() + std::ssize(statement.calls);
  statement.calls.assign(graph.roots.begin(), first_value);
  statement.calls.insert(statement.calls.end(), graph.added_calls.begin(), graph.added_calls.end());
  statement.values.assign(first_value, graph.roots.end());
}

// Returns the calls that were added.
std::vector<ExprPtr> edit_region(Region& region, const Edit& edit) {
  Graph graph{region.location, roots_of(region)};
  graph.targets.resize(region.values.size());
  for (const Store& store : region.stores) {
    graph.targets.resize(graph.targets.size() + store.subscripts.size());
    graph.targets.emplace_back(store.memory);
  }
  edit(graph);
  auto next = graph.roots.begin();
  for (ExprPtr& value : region.values) value = *next++;
  for (Store& store : region.stores) {
    for (ExprPtr& subscript : store.subscripts) subscript = *next++;
    store.value = *next++;
  }
  return graph.added_calls;
}

void edit_regions(Regions& regions, const Edit& edit) {
  Regions edited;
  for (Region& region : regions) {
    const std::vector<ExprPtr> calls = edit_region(region, edit);
    if (region.kind == Region::Kind::Assign) {
      region.values.insert(region.values.end(), calls.begin(), calls.end());
    } else if (!calls.empty()) {
      edited.push_back({Region::Kind::Assign, region.location, calls});
    }
    edit_regions(region.body, edit);
    edit_regions(region.otherwise, edit);
    edited.push_back(std::move(region));
  }
  regions = std::move(edited);
}

}  // namespace

std::vector<Memory> storages_of(const LoweredKernel& form) {
  if (const RegionTree* tree = std::get_if<RegionTree>(&form)) return tree->memories;
  std::vector<Memory> storages;
  for (const Array& array : kernel_in(form).arrays) {
    storages.push_back({array.name, array.type, array.location});
    if (array.is_input || array.is_output) storages.back().array = storages.size() - 1;
  }
  return storages;
}

std::optional<size_t> Graph::source_of(const Expr& node) const {
  if (node.op == Op::Operand) return statement->reads[node.slot].array;
  return node.op == Op::Variable || node.op == Op::Load ? std::optional(node.slot) : std::nullopt;
}

void edit_graphs(LoweredKernel& form, const std::function<void(Graph&)>& edit) {
  if (RegionTree* tree = std::get_if<RegionTree>(&form)) return edit_regions(tree->body, edit);
  for (Statement& statement : std::get<Program>(form).statements) edit_statement(statement, edit);
}

}  // namespace kpnc::fix
