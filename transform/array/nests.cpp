#include "transform/array/nests.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "analysis/math/affine.hpp"
#include "analysis/math/graph.hpp"
#include "transform/network/graph_edit.hpp"

namespace kpnc::array_plan {
namespace {

bool holds(const Group& group, size_t node) { return std::ranges::count(group, node) > 0; }

std::vector<size_t> first_numbers(size_t count, size_t from = 0) {
  std::vector<size_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), from);
  return numbers;
}

// x_one - y_other, over the pairs x -> y.
isl::pw_aff difference_on(const isl::map& pairs, size_t one, size_t other) {
  const isl::set flat = flat_pairs(pairs);
  const size_t rank = rank_of(flat);
  return isl::pw_aff(coordinate(rank, one).sub(coordinate(rank, pairs.domain_tuple_dim() + other)))
      .intersect_domain(flat);
}

// Adds a node that copies the value of the edge `like`, and returns it. The caller adds the edge into it.
size_t add_copy(Prdg& graph, const Edge& like, const isl::set& domain) {
  const Node& producer = graph.nodes[like.producer];
  Node made;
  made.name = fmt::format("pass{}", graph.nodes.size());
  made.location = producer.location;
  made.statements = {made.location};
  made.domain = domain.coalesce();
  made.counters = producer.counters;
  made.kind = NodeKind::Tap;
  made.operands = {producer.values[like.value]->type};
  made.values = {make_leaf(Op::Operand, made.operands[0], 0)};
  made.labels = {std::nullopt};
  if (const std::optional<Access>& label = producer.labels[like.value]) made.labels = {label};
  graph.nodes.push_back(std::move(made));
  return graph.nodes.size() - 1;
}

class NestBuilder {
 public:
  NestBuilder(Prdg& graph, Group members) : graph_(graph), members_(std::move(members)) {
    for (const size_t node : members_) rank_ = std::max(rank_, rank_of(graph_.nodes[node].domain));
  }

  Group build() && {
    add_temporaries();
    embed();
    shift_statements();
    // By index, since make_uniform adds edges, which must be visited too.
    for (size_t edge = 0; edge < graph_.edges.size(); ++edge) {
      if (is_inside(graph_.edges[edge])) make_uniform(edge);
    }
    skew_by_outer_loop();
    return std::move(members_);
  }

 private:
  bool is_inside(const Edge& edge) const {
    return holds(members_, edge.producer) && holds(members_, edge.consumer) && !is_constant(graph_, edge);
  }

  // Adds the statements of the innermost loop whose values are used only by the nest, in the same iteration.
  void add_temporaries() {
    for (size_t node = graph_.nodes.size(); node-- > 0;) {
      const Node& candidate = graph_.nodes[node];
      if (holds(members_, node) || is_stream(candidate) || rank_of(candidate.domain) != rank_) continue;
      const std::vector<size_t> uses =
          edges_where(graph_, [&](const Edge& edge) { return edge.producer == node; });
      const auto is_at_once = [&](size_t number) {
        const Edge& edge = graph_.edges[number];
        return holds(members_, edge.consumer) && !is_constant(graph_, edge) &&
               edge.mapping.domain_tuple_dim() == rank_ &&
               edge.mapping.is_subset(candidate.domain.identity());
      };
      if (!uses.empty() && std::ranges::all_of(uses, is_at_once)) members_.push_back(node);
    }
  }

  size_t shared_loops(size_t one, size_t other) const {
    const Node &a = graph_.nodes[one], &b = graph_.nodes[other];
    const auto count = static_cast<size_t>(
        std::mismatch(a.position.begin(), a.position.end(), b.position.begin(), b.position.end()).first -
        a.position.begin());
    return std::min({count, rank_of(a.domain), rank_of(b.domain)});
  }

  // The free loop of an anchor whose counter differs by a constant from this loop of the node, along some
  // edge between them.
  std::optional<size_t> partner_of(size_t node, size_t loop, const std::vector<bool>& is_taken) const {
    for (const Edge& edge : graph_.edges) {
      const size_t other = edge.producer == node ? edge.consumer : edge.producer;
      if (!is_inside(edge) || (edge.producer != node && edge.consumer != node) || !holds(anchors_, other))
        continue;
      const isl::map pairs = edge.producer == node ? edge.mapping : edge.mapping.reverse();
      if (least_of(pairs.range(), loop).eq(greatest_of(pairs.range(), loop))) continue;
      for (size_t theirs = 0; theirs < rank_; ++theirs) {
        if (!is_taken[theirs] && constant_of(difference_on(pairs, theirs, loop))) return theirs;
      }
    }
    return std::nullopt;
  }

  // Maps a statement's iterations into the nest. One that lies outside a loop, such as `s = 0`, runs one
  // iteration before that loop's start, or one after its end.
  isl::map embedding_of(size_t node) const {
    const Node& own_node = graph_.nodes[node];
    const size_t nearest =
        std::ranges::max(anchors_, {}, [&](size_t other) { return shared_loops(node, other); });
    const Node& anchor = graph_.nodes[nearest];
    const size_t rank = rank_of(own_node.domain), shared = shared_loops(node, nearest);
    std::vector<bool> is_taken(rank_);
    std::map<size_t, size_t> own_loops;
    for (size_t loop = 0; loop < rank; ++loop) {
      const auto first_free = static_cast<size_t>(std::ranges::find(is_taken, false) - is_taken.begin());
      const size_t place = loop < shared ? loop : partner_of(node, loop, is_taken).value_or(first_free);
      is_taken[place] = true;
      own_loops[place] = loop;
    }
    const bool is_before = own_node.position < anchor.position;
    std::vector<isl::pw_aff> parts;
    for (size_t loop = 0; loop < rank_; ++loop) {
      if (is_taken[loop]) {
        parts.emplace_back(coordinate(rank, own_loops.at(loop)));
        continue;
      }
      const isl::map range = last_by_prefix(first_coordinates(anchor.domain, loop + 1));
      const isl::aff bound = affine_pieces(is_before ? range.lexmin() : range.lexmax()).at(0).function.at(0);
      parts.push_back(
          isl::pw_aff(bound.add_constant(is_before ? -1 : 1)).pullback(tuple_of(own_node.domain, parts)));
    }
    return tuple_of(own_node.domain, parts).as_map();
  }

  void embed() {
    const size_t deepest =
        *std::ranges::find(members_, rank_, [&](size_t node) { return rank_of(graph_.nodes[node].domain); });
    for (const size_t node : members_) {
      if (node == deepest || shared_loops(node, deepest) == rank_) anchors_.push_back(node);
    }
    std::map<size_t, isl::map> embeddings;
    for (const size_t node : members_) {
      if (!holds(anchors_, node)) embeddings.emplace(node, embedding_of(node));
    }
    for (const auto& [node, embedding] : embeddings)
      reindex(graph_, node, embedding, graph_.nodes[deepest].counters);
  }

  std::vector<std::pair<const Edge*, Distance>> uniform_edges() const {
    std::vector<std::pair<const Edge*, Distance>> found;
    for (const Edge& edge : graph_.edges) {
      if (!is_inside(edge)) continue;
      if (const auto distance = uniform_distance(edge.mapping.reverse()))
        found.emplace_back(&edge, *distance);
    }
    return found;
  }

  // Fusion with shifting: loops that followed each other now run as one, so each statement is delayed until
  // those that it reads have run.
  void shift_statements() {
    std::map<size_t, Distance> lags;
    for (const size_t node : members_) lags[node] = Distance(rank_);
    const auto edges = uniform_edges();
    for (size_t round = 0; round < members_.size(); ++round) {
      for (const auto& [edge, distance] : edges) {
        Distance least = lags[edge->producer];
        for (size_t loop = 0; loop < rank_; ++loop) least[loop] -= distance[loop];
        lags[edge->consumer] = std::max(lags[edge->consumer], least);
      }
    }
    for (const auto& [node, lag] : lags) {
      if (!is_zero(lag)) reindex(graph_, node, translation(lag).as_map(), graph_.nodes[node].counters);
    }
  }

  // Skews the inner loops by the outermost. In a stencil, step t reads a(i + 1) of step t - 1, which is a
  // negative distance. Once skewed, each time step can have a processing element of its own.
  void skew_by_outer_loop() {
    Distance slopes(rank_);
    const auto edges = uniform_edges();
    for (size_t loop = 1; loop < rank_; ++loop) {
      for (const auto& [edge, distance] : edges) {
        bool decides = distance[0] > 0;
        for (size_t outer = 1; outer < loop; ++outer)
          decides &= distance[outer] + slopes[outer] * distance[0] == 0;
        if (decides) slopes[loop] = std::max(slopes[loop], (distance[0] - 1 - distance[loop]) / distance[0]);
      }
    }
    if (is_zero(slopes)) return;
    std::vector<isl::pw_aff> parts;
    for (size_t loop = 0; loop < rank_; ++loop)
      parts.emplace_back(coordinate(rank_, loop).add(coordinate(rank_, 0).scale(slopes[loop])));
    const isl::map skew = tuple_of(tuple_space(rank_).universe_set(), parts).as_map();
    for (const size_t node : members_) reindex(graph_, node, skew, graph_.nodes[node].counters);
  }

  [[noreturn]] static void refuse(const Edge& edge, std::string_view cause) {
    throw UserError("no-array", edge.read_at,
                    fmt::format("this reads a value of line {} {}", edge.written_at.line, cause));
  }

  void make_uniform(size_t number) {
    const Edge edge = graph_.edges[number];
    if (const std::optional<Distance> distance = uniform_distance(edge.mapping.reverse())) {
      if (*distance < Distance(rank_)) refuse(edge, "that a separate loop must compute first");
      return;
    }
    auto known = std::ranges::find_if(handed_on_, [&](const auto& done) {
      return done.first.producer == edge.producer && done.first.value == edge.value &&
             done.first.mapping.is_equal(edge.mapping);
    });
    for (size_t loop = rank_; known == handed_on_.end() && loop-- > 0;) {
      if (!can_hand_on(edge.mapping, loop)) continue;
      known = handed_on_.emplace(known, edge, hand_on(edge, loop));
    }
    if (known == handed_on_.end()) refuse(edge, "at a distance that is not constant");
    Edge& changed = graph_.edges[number];
    changed.producer = known->second;
    changed.value = 0;
    changed.mapping = edge.mapping.domain().identity();
  }

  // Whether all iterations on a line along the loop read the same value, and none comes before its write.
  bool can_hand_on(const isl::map& mapping, size_t loop) const {
    const isl::pw_aff gap = difference_on(mapping, loop, loop);
    std::vector<size_t> others = first_numbers(rank_);
    std::erase(others, loop);
    return !constant_of(gap) && least_of(gap).ge(0) &&
           mapping.apply_domain(pick(rank_, others).as_map()).is_single_valued();
  }

  // Replaces a broadcast by a new node that passes the value along the loop. Returns that node.
  size_t hand_on(const Edge& edge, size_t loop) {
    std::vector<size_t> start = first_numbers(rank_);
    start[loop] += rank_;
    const isl::map entering = pick(2 * rank_, start)
                                  .as_map()
                                  .intersect_domain(flat_pairs(edge.mapping))
                                  .reverse()
                                  .apply_range(pick(2 * rank_, first_numbers(rank_, rank_)).as_map())
                                  .coalesce();
    isl::set ahead = tuple_space(rank_).universe_set();
    for (size_t at = 0; at < rank_; ++at) {
      const isl::aff step = coordinate(rank_, at), zero = constant_on(rank_, 0);
      ahead = ahead.intersect(at == loop ? step.ge_set(zero) : step.eq_set(zero));
    }
    const isl::map along = ahead.translation();
    const isl::set lines =
        entering.domain().apply(along).intersect(edge.mapping.domain().apply(along.reverse()));
    const size_t node = add_copy(graph_, edge, lines);
    members_.push_back(node);
    Distance back(rank_);
    back[loop] = -1;
    add_like(graph_, {edge.producer, edge.value, node, 0, entering, edge.written_at, edge.read_at},
             {entering});
    add_like(graph_, {node, 0, node, 0, entering, edge.written_at, edge.read_at},
             {translation(back).as_map().intersect_domain(lines.subtract(entering.domain()))});
    return node;
  }

  Prdg& graph_;
  Group members_;
  Group anchors_;  // The statements of the innermost loop, which keep their coordinates.
  size_t rank_ = 0;
  std::vector<std::pair<Edge, size_t>> handed_on_;
};

// Puts a copying node on each edge between two nests. Their banks have different shapes, so a streaming stage
// must move the values across.
void add_relays(Prdg& graph, const std::vector<Group>& nests) {
  const auto nest_of = [&](size_t node) {
    return std::ranges::find_if(nests, [&](const Group& nest) { return holds(nest, node); });
  };
  std::map<std::pair<size_t, size_t>, std::vector<size_t>> crossing;
  for (size_t at = 0; at < graph.edges.size(); ++at) {
    const Edge& edge = graph.edges[at];
    const auto from = nest_of(edge.producer), to = nest_of(edge.consumer);
    if (from != to && from != nests.end() && to != nests.end() && !is_constant(graph, edge))
      crossing[{edge.producer, edge.value}].push_back(at);
  }
  for (const auto& [value, edges] : crossing) {
    Edge into = graph.edges[edges[0]];
    isl::set wanted = into.mapping.range();
    for (const size_t at : edges) wanted = wanted.unite(graph.edges[at].mapping.range());
    into.consumer = add_copy(graph, into, wanted);
    into.operand = 0;
    for (const size_t at : edges)
      std::tie(graph.edges[at].producer, graph.edges[at].value) = std::pair(into.consumer, 0);
    add_like(graph, into, {wanted.identity()});
  }
}

}  // namespace

bool is_constant(const Prdg& graph, const Edge& edge) {
  return graph.nodes[edge.producer].values[edge.value]->op == Op::Constant;
}

std::vector<Group> make_uniform_nests(Prdg& graph) {
  std::vector<Arc> arcs;
  std::vector<bool> feeds_itself(graph.nodes.size());
  for (const Edge& edge : graph.edges) {
    if (is_constant(graph, edge)) continue;
    arcs.push_back({edge.producer, edge.consumer});
    if (edge.is_self()) feeds_itself[edge.producer] = true;
  }
  std::vector<Group> nests;
  for (const Group& members : strong_components(graph.nodes.size(), arcs).members) {
    if (members.size() > 1 || feeds_itself[members[0]]) nests.push_back(NestBuilder(graph, members).build());
  }
  add_relays(graph, nests);
  return nests;
}

}  // namespace kpnc::array_plan
