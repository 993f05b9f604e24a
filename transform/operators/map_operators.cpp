#include "transform/operators/map_operators.hpp"

#include <algorithm>
#include <set>

#include "model/polyhedra/loop_nest.hpp"
#include "transform/operators/basic_blocks.hpp"
#include "transform/operators/cover.hpp"

namespace kpnc {
namespace {

using Firings = std::optional<int64_t>;  // Nothing while the sizes are symbolic.

// For an edge from a node to itself: the fewest firings from a write to its read, if both can lie in one run
// of the innermost loop.
std::optional<int64_t> distance_of(const Edge& edge) {
  isl::set steps = own(isl_map_deltas(edge.mapping.copy()));
  const unsigned last = static_cast<unsigned>(rank_of(steps)) - 1;
  for (unsigned at = 0; at < last; ++at) steps = own(isl_set_fix_si(steps.release(), isl_dim_set, at, 0));
  const isl::val nearest = greatest_of(steps, last);
  return nearest.is_int() && nearest.is_neg() ? std::optional(-to_int(nearest)) : std::nullopt;
}

// The matches and the best cover of the whole graph, in one Spelling. There is a block for each node, and
// then one for each step of the functions.
class Covering {
 public:
  Covering(const Prdg& graph, const OperatorLibrary& library, Spelling spelling)
      : graph_(graph), library_(library), spelling_(spelling), calls_(graph.kernel.functions.size(), 0) {
    for (const Node& node : graph.nodes) add_block(roots_of(node), {node.name, count_points(node.domain)});
    link_operands();
    for (const Function& function : graph.kernel.functions)
      functions_.push_back(with_merged_blocks(function));
    for (size_t function = functions_.size(); function-- > 0;) add_function(function);
    flow_.find_fractions();

    std::vector<Pattern> patterns;
    for (const OperatorPtr& custom : library.operators) patterns.emplace_back(custom, spelling);
    for (size_t block = 0; block < places_.size(); ++block) choose(block, patterns);
  }

  const OperatorCover& cover() const { return cover_; }

  double saving() const {
    double saving = 0;
    for (const OperatorUse& use : cover_.matches) {
      if (use.verdict == Verdict::Taken)
        saving += static_cast<double>(use.saving) * static_cast<double>(use.firings.value_or(1));
    }
    return saving;
  }

  // Returns the operators used. Their calls are numbered as if the operators followed the kernel's functions.
  std::vector<OperatorPtr> replace_in(Prdg& graph) {
    std::vector<OperatorPtr> used;
    const auto function_for = [&](const OperatorPtr& custom) {
      if (std::ranges::count(used, custom) == 0) used.push_back(custom);
      return functions_.size() + static_cast<size_t>(std::ranges::find(used, custom) - used.begin());
    };
    std::set<size_t> changed;
    for (size_t block = 0; block < places_.size(); ++block) {
      const Place& place = places_[block];
      if (std::ranges::count(place.matches, Verdict::Taken, &Match::verdict) == 0) continue;
      const std::vector<ExprPtr> roots = covered_roots(flow_, block, place.matches, function_for);
      if (place.step != nullptr) {
        place.step->values = roots;
        changed.insert(place.function);
      } else {
        set_roots(graph.nodes[block], roots);
      }
    }
    for (const size_t function : changed) graph.kernel.functions[function] = functions_[function];
    return used;
  }

 private:
  struct Place {
    std::string name;
    Firings firings;
    size_t function = 0;
    Step* step = nullptr;  // In functions_. Null for a node.
    bool may_change = true;
    std::vector<Match> matches;
  };

  const FlowBlock& add_block(const std::vector<ExprPtr>& roots, Place place) {
    const FlowBlock& block = flow_.add_block(normal_form(roots, spelling_), library_.latencies);
    for (size_t vertex = block.begin; vertex < block.end; ++vertex) {
      if (flow_.vertices[vertex].op != Op::Call) continue;
      const size_t callee = flow_.vertices[vertex].expr->slot;
      callers_[callee].push_back(vertex);
      Firings& calls = calls_[callee];
      if (!calls || !place.firings || __builtin_add_overflow(*calls, *place.firings, &*calls)) calls.reset();
      // A call with state may change variables that the step reads, so the step's order of evaluation must
      // stay.
      if (place.step != nullptr && graph_.kernel.functions[callee].state) place.may_change = false;
    }
    places_.push_back(std::move(place));
    return block;
  }

  void link_operands() {
    std::map<std::pair<size_t, size_t>, size_t> leaves;  // By node and operand.
    for (size_t number = 0; number < flow_.vertices.size(); ++number) {
      const Vertex& vertex = flow_.vertices[number];
      if (vertex.op == Op::Operand) leaves[{vertex.block, vertex.expr->slot}] = number;
    }
    for (const Edge& edge : graph_.edges) {
      const auto leaf = leaves.find({edge.consumer, edge.operand});
      if (leaf == leaves.end()) continue;
      const size_t root =
          flow_.blocks[edge.producer].roots[graph_.nodes[edge.producer].calls.size() + edge.value];
      std::optional<std::vector<size_t>>& sources = flow_.vertices[leaf->second].sources;
      (sources ? *sources : sources.emplace()).push_back(root);
      if (const auto distance = edge.is_self() ? distance_of(edge) : std::nullopt)
        flow_.blocks[edge.consumer].recurrences.push_back({leaf->second, root, *distance});
    }
  }

  // The function's callers must have been added. For counting, a step in a loop runs once for each call.
  void add_function(size_t number) {
    Function& function = functions_[number];
    if (callers_[number].empty()) return;
    std::vector<std::vector<size_t>> sources(function.variables.size());
    for (const size_t call : callers_[number]) {
      for (size_t at = 0; at < function.arguments.size(); ++at)
        sources[function.arguments[at]].push_back(flow_.vertices[call].operands[at + 1]);
    }
    const size_t first = flow_.vertices.size();
    for (Step* step : steps_of(function.body)) {
      const FlowBlock& block = add_block(step->values, {function.name, calls_[number], number, step});
      for (size_t at = 0; step->kind == Step::Kind::Assign && at < step->variables.size(); ++at)
        sources[step->variables[at]].push_back(block.roots[at]);
    }
    for (size_t vertex = first; vertex < flow_.vertices.size(); ++vertex) {
      const Expr& leaf = *flow_.vertices[vertex].expr;
      if (leaf.op == Op::Variable && !function.variables[leaf.slot].state_slot)
        flow_.vertices[vertex].sources = sources[leaf.slot];
    }
  }

  void choose(size_t block, const std::vector<Pattern>& patterns) {
    Place& place = places_[block];
    if (!place.may_change) return;
    Matches matches = find_matches(flow_, block, patterns);
    const Cover first = first_match_cover(flow_, matches.found);
    const Cover best = best_cover(flow_, matches.found);
    set_verdicts(flow_, best, matches.found);
    cover_.is_exact = cover_.is_exact && matches.is_complete && best.is_exact;
    place.matches = std::move(matches.found);
    for (size_t at = 0; at < place.matches.size(); ++at) {
      const Match& match = place.matches[at];
      std::set<int> lines;
      for (const size_t member : match.members) lines.insert(flow_.vertices[member].expr->location.line);
      lines.erase(0);
      cover_.matches.push_back({match.custom, match.verdict, place.name,
                                std::vector(lines.begin(), lines.end()), place.firings, match.saving,
                                std::ranges::binary_search(first.taken, at)});
    }
  }

  const Prdg& graph_;
  const OperatorLibrary& library_;
  Spelling spelling_;
  std::vector<Function> functions_;
  std::vector<Firings> calls_;                     // By function.
  std::map<size_t, std::vector<size_t>> callers_;  // By function: the vertices that call it.
  FlowGraph flow_;
  std::vector<Place> places_;  // By block.
  OperatorCover cover_;
};

// Inserts the operators at the start of the kernel's functions, since a function may call only earlier ones.
void put_first(const std::vector<OperatorPtr>& operators, Prdg& graph) {
  if (operators.empty()) return;
  std::vector<Function>& functions = graph.kernel.functions;
  const auto renumbered = [&](const ExprPtr& node) -> ExprPtr {
    if (node->op != Op::Call) return node;
    Expr call = *node;
    call.slot = (call.slot + operators.size()) % (functions.size() + operators.size());
    return std::make_shared<Expr>(std::move(call));
  };
  for (Node& node : graph.nodes) rewrite_graph(node, renumbered);
  for (Function& function : functions) {
    for (Step* step : steps_of(function.body)) step->values = rewrite(step->values, renumbered);
  }
  for (size_t at = operators.size(); at-- > 0;)
    functions.insert(functions.begin(), function_of(operators[at]));
}

}  // namespace

OperatorCover map_operators(Prdg& graph, const OperatorLibrary& library) {
  // Spelling::Idioms reveals a min or a clamp, but hides the comparison that another pattern may want. So try
  // both.
  Covering as_written(graph, library, Spelling::AsWritten);
  Covering with_idioms(graph, library, Spelling::Idioms);
  Covering& better = with_idioms.saving() > as_written.saving() ? with_idioms : as_written;
  put_first(better.replace_in(graph), graph);
  return better.cover();
}

}  // namespace kpnc
