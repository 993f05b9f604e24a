#include "transform/operators/match.hpp"

#include <algorithm>
#include <functional>
#include <set>
#include <tuple>
#include <utility>

namespace kpnc {
namespace {

// The most search steps from one vertex. Only a large pattern in a bushy tree of commutative operations comes
// near.
constexpr int64_t kMostSteps = 200'000;
constexpr size_t kUnbound = SIZE_MAX;

// Wrapping and saturation need not agree if one of the two cannot overflow: on the same operands, neither can
// the other.
bool is_same_operation(const Vertex& a, const Vertex& b) {
  return a.op == b.op && a.expr->type == b.expr->type &&
         (a.overflow == b.overflow || a.overflow == Overflow::Never || b.overflow == Overflow::Never);
}

// Backtracks over the ways to give each vertex of the pattern an image in the graph.
class Embedder {
 public:
  using Then = std::function<void()>;

  Embedder(const FlowGraph& graph, size_t block, const Pattern& pattern)
      : graph_(graph),
        block_(graph.blocks[block]),
        pattern_(pattern),
        roots_(pattern.graph.blocks[0].roots),
        image_(pattern.graph.vertices.size(), kUnbound) {}

  // Returns false if the search was cut short.
  bool for_each_match(const std::function<void(Match)>& see) {
    bool is_complete = true;
    for (size_t vertex = block_.begin; vertex < block_.end; ++vertex) {
      steps_left_ = kMostSteps;
      bind_root(0, vertex, [&] { see(match()); });
      is_complete = is_complete && steps_left_ > 0;
    }
    return is_complete;
  }

 private:
  void bind_root(size_t root, size_t vertex, const Then& then) {
    if (!is_same_operation(pattern_.graph.vertices[roots_[root]], graph_.vertices[vertex])) return;
    bind(roots_[root], vertex, [&] {
      if (root + 1 == roots_.size()) return then();
      for (size_t next = block_.begin; next < block_.end; ++next) bind_root(root + 1, next, then);
    });
  }

  // If the vertex is a leaf whose value comes from one vertex of another block, that vertex. A match across
  // blocks is never taken, but is reported.
  size_t behind(size_t vertex) const {
    const std::optional<std::vector<size_t>>& sources = graph_.vertices[vertex].sources;
    const bool is_elsewhere = sources && sources->size() == 1 &&
                              graph_.vertices[sources->front()].block != graph_.vertices[vertex].block;
    return is_elsewhere ? sources->front() : vertex;
  }

  bool is_member(size_t vertex) const {
    for (size_t part = 0; part < image_.size(); ++part) {
      if (image_[part] == vertex && pattern_.graph.vertices[part].is_operation()) return true;
    }
    return false;
  }

  bool fits(const Vertex& wanted, size_t vertex) const {
    const Vertex& found = graph_.vertices[vertex];
    if (wanted.expr->type != found.expr->type) return false;
    if (wanted.op == Op::Variable) return found.is_whole || !pattern_.custom->needs_whole_numbers;
    if (wanted.op == Op::Constant)
      return found.op == Op::Constant && found.expr->value.bits == wanted.expr->value.bits;
    return is_same_operation(wanted, found) && !is_member(vertex);
  }

  void bind(size_t part, size_t vertex, const Then& then) {
    if (--steps_left_ <= 0) return;
    const Vertex& wanted = pattern_.graph.vertices[part];
    if (wanted.is_operation()) vertex = behind(vertex);
    if (image_[part] == vertex) return then();
    if (image_[part] != kUnbound || !fits(wanted, vertex)) return;
    image_[part] = vertex;
    const Vertex& found = graph_.vertices[vertex];
    bind_all(wanted.operands, found.operands, then);
    if ((is_commutative(*wanted.expr) || is_commutative(*found.expr)) && wanted.operands.size() == 2 &&
        found.operands[0] != found.operands[1]) {
      bind_all(wanted.operands, std::vector{found.operands[1], found.operands[0]}, then);
    }
    image_[part] = kUnbound;
  }

  void bind_all(std::span<const size_t> parts, std::span<const size_t> vertices, const Then& then) {
    if (parts.empty()) return then();
    bind(parts[0], vertices[0], [&] { bind_all(parts.subspan(1), vertices.subspan(1), then); });
  }

  Match match() const {
    Match match{.custom = pattern_.custom,
                .arguments = std::vector<size_t>(pattern_.custom->arguments.size())};
    for (size_t part = 0; part < image_.size(); ++part) {
      const Vertex& vertex = pattern_.graph.vertices[part];
      if (vertex.is_operation()) match.members.push_back(image_[part]);
      if (vertex.op == Op::Variable) match.arguments[vertex.expr->slot] = image_[part];
    }
    std::ranges::sort(match.members);
    for (const size_t root : roots_) match.results.push_back(image_[root]);
    return match;
  }

  const FlowGraph& graph_;
  const FlowBlock& block_;
  const Pattern& pattern_;
  const std::vector<size_t>& roots_;
  std::vector<size_t> image_;
  int64_t steps_left_ = 0;
};

bool holds(const std::vector<size_t>& vertices, size_t vertex) {
  return std::ranges::count(vertices, vertex) != 0;
}

// Whether no path leaves the match and enters it again. Such a path could only enter at an argument.
bool is_convex(const FlowGraph& graph, const Match& match) {
  std::set<size_t> seen;
  for (std::vector<size_t> pending = match.arguments; !pending.empty();) {
    const size_t vertex = pending.back();
    pending.pop_back();
    if (holds(match.members, vertex)) return false;
    if (vertex < match.members.front() || !seen.insert(vertex).second) continue;
    const std::vector<size_t>& operands = graph.vertices[vertex].operands;
    pending.insert(pending.end(), operands.begin(), operands.end());
  }
  return true;
}

// The members that must still be computed outside the operator, because others use them and they are not
// among its results.
std::vector<size_t> still_needed(const FlowGraph& graph, const Match& match) {
  std::vector<size_t> needed;
  const auto stays = [&](size_t user) { return !holds(match.members, user) || holds(needed, user); };
  for (size_t at = match.members.size(); at-- > 0;) {
    const Vertex& member = graph.vertices[match.members[at]];
    if (!holds(match.results, match.members[at]) &&
        (member.is_root || std::ranges::any_of(member.users, stays)))
      needed.push_back(match.members[at]);
  }
  return needed;
}

// The cycles from a recurrence's leaf to its root, with the match taken if there is one.
int64_t length_of(const FlowGraph& graph, const Recurrence& recurrence, const Match* match) {
  const FlowBlock& block = graph.blocks[graph.vertices[recurrence.leaf].block];
  std::vector<std::optional<int64_t>> ready(block.end - block.begin);
  ready[recurrence.leaf - block.begin] = 0;
  // An argument of the match may have a higher number than one of its results, so it takes two rounds.
  for (int round = 0; round < 2; ++round) {
    for (size_t vertex = block.begin; vertex < block.end; ++vertex) {
      if (vertex == recurrence.leaf) continue;
      const bool is_result = match != nullptr && holds(match->results, vertex);
      std::optional<int64_t> start;
      for (const size_t operand : is_result ? match->arguments : graph.vertices[vertex].operands)
        start = std::max(start, ready[operand - block.begin]);
      if (start)
        ready[vertex - block.begin] =
            *start + (is_result ? match->custom->latency : graph.vertices[vertex].cycles);
    }
  }
  return ready[recurrence.root - block.begin].value_or(0);
}

// The initiation interval that the block's recurrences allow, with the match taken if there is one.
int64_t interval_of(const FlowGraph& graph, size_t block, const Match* match) {
  int64_t interval = 1;
  for (const Recurrence& recurrence : graph.blocks[block].recurrences)
    interval = std::max(interval, (length_of(graph, recurrence, match) - 1) / recurrence.distance + 1);
  return interval;
}

int64_t cycles_of(const FlowGraph& graph, const std::vector<size_t>& vertices) {
  int64_t cycles = 0;
  for (const size_t vertex : vertices) cycles += graph.vertices[vertex].cycles;
  return cycles;
}

Verdict judge(const FlowGraph& graph, size_t block, int64_t interval, Match& match) {
  match.saving = cycles_of(graph, match.members) - match.custom->latency;
  if (std::ranges::any_of(match.members,
                          [&](size_t member) { return graph.vertices[member].block != block; }))
    return Verdict::SpansBlocks;
  if (!is_convex(graph, match)) return Verdict::NotConvex;
  if (match.saving <= 0) return Verdict::SavesNothing;
  const int64_t again = cycles_of(graph, still_needed(graph, match));
  if (again >= match.saving) return Verdict::UsedOutside;
  match.saving -= again;
  return interval_of(graph, block, &match) > interval ? Verdict::SlowsRecurrence : Verdict::Taken;
}

}  // namespace

Pattern::Pattern(OperatorPtr defined, Spelling spelling) : custom(std::move(defined)) {
  graph.add_block(normal_form(custom->values, spelling));
}

Matches find_matches(const FlowGraph& graph, size_t block, const std::vector<Pattern>& patterns) {
  Matches matches;
  const int64_t interval = interval_of(graph, block, nullptr);
  // A symmetric pattern, or the wrapping variant of an operator, finds the same place again.
  std::set<std::tuple<std::string, std::vector<size_t>, std::set<size_t>>> places;
  for (const Pattern& pattern : patterns) {
    matches.is_complete &= Embedder(graph, block, pattern).for_each_match([&](Match match) {
      const std::set results(match.results.begin(), match.results.end());
      if (!places.emplace(match.custom->name, match.members, results).second) return;
      match.verdict = judge(graph, block, interval, match);
      matches.found.push_back(std::move(match));
    });
  }
  return matches;
}

}  // namespace kpnc
