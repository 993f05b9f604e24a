// Dynamic programming. Matches are decided one by one, in the order of the graph. Two partial covers that
// constrain the undecided matches in the same way are equivalent, so only the better is kept. A chain or a
// tree of any size has few classes. If the best cover has a cycle, forbidding that cycle becomes one more
// constraint, and the search starts again.
#include "transform/operators/cover.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <unordered_map>

#include "analysis/math/graph.hpp"

namespace kpnc {
namespace {

constexpr int kMostRounds = 64;
// Once the search has had to drop partial covers, it is no longer exact, and keeps only this many.
constexpr size_t kNarrowSearch = 256;

using Numbers = std::vector<size_t>;

// A set of matches that grows, with the tests for adding one more.
class Selection {
 public:
  Selection(const FlowGraph& graph, const std::vector<Match>& matches) : graph_(graph), matches_(matches) {}

  bool overlaps(size_t match) const {
    return std::ranges::any_of(matches_[match].members,
                               [&](size_t member) { return covered_.contains(member); });
  }

  // The matches on a shortest cycle that taking `match` would close, itself included. Empty if there is none.
  // Only a match with several results can join paths that were apart.
  Numbers cycle_with(size_t match) const {
    const Match& closing = matches_[match];
    if (closing.results.size() == 1 || joining_.empty()) return {};
    std::unordered_map<size_t, size_t> user_of;
    std::deque<size_t> pending(closing.arguments.begin(), closing.arguments.end());
    for (const size_t argument : pending) user_of[argument] = argument;
    for (; !pending.empty(); pending.pop_front()) {
      size_t vertex = pending.front();
      if (std::ranges::count(closing.results, vertex) != 0) {
        std::set<size_t> cycle{match};
        while (user_of.at(vertex) != vertex) {
          vertex = user_of.at(vertex);
          if (joining_.contains(vertex)) cycle.insert(joining_.at(vertex));
        }
        return {cycle.begin(), cycle.end()};
      }
      for (const size_t operand : joining_.contains(vertex) ? matches_[joining_.at(vertex)].arguments
                                                            : graph_.vertices[vertex].operands) {
        if (user_of.emplace(operand, vertex).second) pending.push_back(operand);
      }
    }
    return {};
  }

  void take(size_t match) {
    taken_.insert(match);
    covered_.insert(matches_[match].members.begin(), matches_[match].members.end());
    if (matches_[match].results.size() == 1) return;
    for (const size_t result : matches_[match].results) joining_[result] = match;
  }

  void take_all_that_fit() {
    for (size_t match = 0; match < matches_.size(); ++match) {
      if (matches_[match].verdict == Verdict::Taken && !overlaps(match) && cycle_with(match).empty())
        take(match);
    }
  }

  Numbers taken() const { return {taken_.begin(), taken_.end()}; }

 private:
  const FlowGraph& graph_;
  const std::vector<Match>& matches_;
  std::set<size_t> taken_;
  std::set<size_t> covered_;
  // For the taken matches with several results: from each result to its match.
  std::unordered_map<size_t, size_t> joining_;
};

// At most `most` of these matches may be taken.
struct CoverConstraint {
  Numbers matches;
  size_t most;
};

class Search {
 public:
  Search(const std::vector<Match>& matches, const std::vector<CoverConstraint>& constraints, size_t width)
      : matches_(matches), constraints_(constraints), width_(width), constraints_of_(matches.size()) {
    for (size_t number = 0; number < constraints.size(); ++number) {
      undecided_.push_back(constraints[number].matches.size());
      for (const size_t match : constraints[number].matches) constraints_of_[match].push_back(number);
    }
  }

  Cover run() {
    std::vector<Arc> arcs;
    for (const CoverConstraint& constraint : constraints_) {
      for (const size_t match : constraint.matches) arcs.push_back({match, constraint.matches[0]});
    }
    Components groups = connected_components(matches_.size(), arcs);
    for (Numbers& group : groups.members) {
      if (matches_[group[0]].verdict != Verdict::Taken) continue;
      std::ranges::stable_sort(group, {}, [&](size_t match) { return matches_[match].members.back(); });
      solve(group);
    }
    std::ranges::sort(cover_.taken);
    return cover_;
  }

 private:
  struct Partial {
    int64_t saving = 0;
    size_t last_choice = 0;
  };
  struct Choice {
    size_t match;
    size_t before;
  };
  // The key lists the constraints that still have undecided matches, each once for every match of it that the
  // cover has taken.
  using Partials = std::map<Numbers, Partial>;

  void solve(const Numbers& group) {
    size_t width = width_;
    choices_ = {{}};
    Partials partials{{{}, {}}};
    for (const size_t match : group) {
      partials = decided(partials, match);
      if (partials.size() <= width) continue;
      cover_.is_exact = false;
      width = std::min(width, kNarrowSearch);
      keep_best(partials, width);
    }
    for (size_t choice = partials.at({}).last_choice; choice != 0; choice = choices_[choice].before)
      cover_.taken.push_back(choices_[choice].match);
  }

  Partials decided(const Partials& partials, size_t match) {
    const Numbers& own = constraints_of_[match];
    for (const size_t constraint : own) --undecided_[constraint];
    Partials next;
    const auto offer = [&](Numbers drawn, const Partial& partial) {
      std::erase_if(drawn, [&](size_t constraint) { return undecided_[constraint] == 0; });
      const auto [known, is_new] = next.try_emplace(std::move(drawn), partial);
      if (!is_new && known->second.saving >= partial.saving) return false;
      known->second = partial;
      return true;
    };
    for (const auto& [drawn, partial] : partials) {
      offer(drawn, partial);
      const auto is_spent = [&drawn = drawn, this](size_t constraint) {
        return static_cast<size_t>(std::ranges::count(drawn, constraint)) == constraints_[constraint].most;
      };
      if (std::ranges::any_of(own, is_spent)) continue;
      Numbers more;
      std::ranges::merge(drawn, own, std::back_inserter(more));
      if (offer(std::move(more), {partial.saving + matches_[match].saving, choices_.size()}))
        choices_.push_back({match, partial.last_choice});
    }
    return next;
  }

  static void keep_best(Partials& partials, size_t count) {
    std::vector<std::pair<Numbers, Partial>> ranked(partials.begin(), partials.end());
    std::ranges::stable_sort(ranked, std::greater{}, [](const auto& entry) { return entry.second.saving; });
    ranked.resize(count);
    partials = {ranked.begin(), ranked.end()};
  }

  const std::vector<Match>& matches_;
  const std::vector<CoverConstraint>& constraints_;
  size_t width_;
  std::vector<Numbers> constraints_of_;  // By match.
  Numbers undecided_;                    // By constraint: how many of its matches are undecided.
  std::vector<Choice> choices_;          // Linked lists of taken matches. Number 0 ends a list.
  Cover cover_;
};

std::vector<CoverConstraint> overlaps_of(const std::vector<Match>& matches) {
  std::map<size_t, Numbers> rivals;  // By vertex.
  for (size_t match = 0; match < matches.size(); ++match) {
    if (matches[match].verdict != Verdict::Taken) continue;
    for (const size_t member : matches[match].members) rivals[member].push_back(match);
  }
  std::vector<CoverConstraint> constraints;
  for (const auto& [vertex, numbers] : rivals) {
    if (numbers.size() > 1) constraints.push_back({numbers, 1});
  }
  return constraints;
}

int64_t saving_of(const Cover& cover, const std::vector<Match>& matches) {
  int64_t saving = 0;
  for (const size_t match : cover.taken) saving += matches[match].saving;
  return saving;
}

}  // namespace

Cover best_cover(const FlowGraph& graph, const std::vector<Match>& matches, size_t most_partial_covers) {
  std::vector<CoverConstraint> constraints = overlaps_of(matches);
  for (int round = 1;; ++round) {
    Cover cover = Search(matches, constraints, most_partial_covers).run();
    Selection selection(graph, matches);
    const size_t known = constraints.size();
    for (const size_t match : cover.taken) {
      if (const Numbers cycle = selection.cycle_with(match); cycle.empty()) {
        selection.take(match);
      } else {
        constraints.push_back({cycle, cycle.size() - 1});
      }
    }
    if (cover.is_exact && constraints.size() == known) return cover;
    if (cover.is_exact && round < kMostRounds) continue;
    selection.take_all_that_fit();
    const Cover found{selection.taken(), false};
    const Cover first = first_match_cover(graph, matches);
    return saving_of(found, matches) >= saving_of(first, matches) ? found : first;
  }
}

Cover first_match_cover(const FlowGraph& graph, const std::vector<Match>& matches) {
  Selection selection(graph, matches);
  selection.take_all_that_fit();
  return {selection.taken(), false};
}

void set_verdicts(const FlowGraph& graph, const Cover& cover, std::vector<Match>& matches) {
  Selection selection(graph, matches);
  for (const size_t match : cover.taken) selection.take(match);
  for (size_t match = 0; match < matches.size(); ++match) {
    if (matches[match].verdict == Verdict::Taken && !std::ranges::binary_search(cover.taken, match))
      matches[match].verdict = selection.overlaps(match) ? Verdict::Overlaps : Verdict::ClosesCycle;
  }
}

std::vector<ExprPtr> covered_roots(const FlowGraph& graph, size_t block, const std::vector<Match>& matches,
                                   const std::function<size_t(const OperatorPtr&)>& function_for) {
  std::unordered_map<ExprPtr, const Match*> yielder;
  for (const Match& match : matches) {
    if (match.verdict != Verdict::Taken) continue;
    for (const size_t result : match.results) yielder[graph.vertices[result].expr] = &match;
  }
  const auto exprs_of = [&](const Numbers& vertices) {
    std::vector<ExprPtr> exprs;
    for (const size_t vertex : vertices) exprs.push_back(graph.vertices[vertex].expr);
    return exprs;
  };
  std::vector<ExprPtr> roots = exprs_of(graph.blocks[block].roots);
  // One result of a match may precede the arguments of its other results, so the old order of evaluation is
  // no longer valid. Build depth first.
  std::unordered_map<ExprPtr, ExprPtr> built;
  for (std::vector<ExprPtr> pending(roots.rbegin(), roots.rend()); !pending.empty();) {
    const ExprPtr node = pending.back();
    const Match* match = yielder.contains(node) ? yielder.at(node) : nullptr;
    Expr copy = *node;
    if (match != nullptr) copy.operands = exprs_of(match->arguments);
    for (ExprPtr& operand : copy.operands) {
      if (built.contains(operand)) {
        operand = built.at(operand);
      } else {
        pending.push_back(operand);
      }
    }
    if (pending.back() != node) continue;
    pending.pop_back();
    if (match == nullptr) {
      built.try_emplace(node, std::make_shared<Expr>(std::move(copy)));
      continue;
    }
    const ExprPtr call =
        make_call(function_for(match->custom), make_bool(true), copy.operands, node->location);
    const std::vector<ExprPtr> results = exprs_of(match->results);
    for (size_t at = 0; at < results.size(); ++at)
      built.try_emplace(results[at], make_result(call, at, results[at]->type));
  }
  for (ExprPtr& root : roots) root = built.at(root);
  return roots;
}

}  // namespace kpnc
