#include "transform/tile/schedule/bounds.hpp"

#include <algorithm>

#include "analysis/math/lattice.hpp"

namespace kpnc::tile {
namespace {

using IndexKind = IndexExpr::Kind;

// A sum, kept as what is added and what is taken away so that it prints without negative factors.
struct Sum {
  IndexExpr added = 0;
  IndexExpr taken = 0;

  void add(int64_t weight, const IndexExpr& term) {
    IndexExpr& side = weight > 0 ? added : taken;
    side = side + IndexExpr(std::abs(weight)) * term;
  }
};

Sum parameter_sum(const Inequality& inequality) {
  Sum sum;
  for (const auto& [name, weight] : inequality.parameter_weights) sum.add(weight, IndexExpr::parameter(name));
  return sum;
}

IndexExpr floor_div(const IndexExpr& added, const IndexExpr& taken, int64_t constant, int64_t divisor) {
  const IndexExpr value = added == 0 ? IndexExpr(constant) - taken : added - taken + constant;
  return divisor == 1 ? value : IndexExpr::make(IndexKind::FloorDiv, {value, divisor});
}

// Folds the terms with the operation, leaving out duplicates.
IndexExpr combined(IndexKind kind, const std::vector<IndexExpr>& terms) {
  IndexExpr all = terms.at(0);
  for (auto term = terms.begin() + 1; term != terms.end(); ++term) {
    if (std::find(terms.begin(), term, *term) == term) all = IndexExpr::make(kind, {all, *term});
  }
  return all;
}

Inequality inequality_of(const IntegerRow& row, const std::vector<std::string>& parameters, int64_t sign) {
  Inequality inequality{.constant = sign * row.back()};
  for (size_t at = 0; at + 1 < row.size(); ++at) {
    if (at >= parameters.size()) {
      inequality.weights.push_back(sign * row[at]);
    } else if (row[at] != 0) {
      inequality.parameter_weights.emplace_back(parameters[at], sign * row[at]);
    }
  }
  std::ranges::sort(inequality.parameter_weights);
  return inequality;
}

}  // namespace

IndexExpr Inequality::holds(const std::vector<IndexExpr>& point) const {
  Sum sum = parameter_sum(*this);
  for (size_t at = 0; at < point.size(); ++at) sum.add(weights[at], point[at]);
  sum.add(constant, 1);
  return IndexExpr::make(IndexKind::Ge, {sum.added, sum.taken});
}

std::vector<std::vector<Inequality>> relaxed_pieces(const isl::set& set) {
  std::vector<std::vector<Inequality>> pieces;
  const isl::set relaxed = own(isl_set_remove_redundancies(isl_set_remove_divs(set.copy())));
  const std::vector<std::string> parameters = parameter_names(relaxed);
  for (const isl::basic_set& piece : basic_sets(relaxed)) {
    if (piece.is_empty()) continue;
    std::vector<Inequality>& inequalities = pieces.emplace_back();
    for (const IntegerRow& row : constraint_rows(piece, ConstraintKind::Equality)) {
      inequalities.push_back(inequality_of(row, parameters, 1));
      inequalities.push_back(inequality_of(row, parameters, -1));
    }
    for (const IntegerRow& row : constraint_rows(piece, ConstraintKind::Inequality))
      inequalities.push_back(inequality_of(row, parameters, 1));
  }
  return pieces;
}

bool is_convex_without_strides(const isl::set& set) {
  return set.n_basic_set() == 1 && !set.involves_locals();
}

bool couples(const isl::set& set, size_t a, size_t b) {
  return std::ranges::any_of(relaxed_pieces(set), [&](const std::vector<Inequality>& piece) {
    return std::ranges::any_of(
        piece, [&](const Inequality& bound) { return bound.weights[a] != 0 && bound.weights[b] != 0; });
  });
}

Span span_from(const std::vector<Inequality>& inequalities, size_t coordinate) {
  std::vector<IndexExpr> firsts, lasts;
  for (const Inequality& inequality : inequalities) {
    const int64_t weight = inequality.weights[coordinate];
    const auto zeros = static_cast<size_t>(std::ranges::count(inequality.weights, 0));
    if (weight == 0 || zeros + 1 != inequality.weights.size()) continue;
    const Sum rest = parameter_sum(inequality);
    if (weight > 0) {
      firsts.push_back(floor_div(rest.taken, rest.added, weight - 1 - inequality.constant, weight));
    } else {
      lasts.push_back(floor_div(rest.added, rest.taken, inequality.constant, -weight));
    }
  }
  ensure(!firsts.empty() && !lasts.empty(), "a loop is bounded");
  return {combined(IndexKind::Max, firsts), combined(IndexKind::Min, lasts)};
}

Span span_around(const std::vector<isl::set>& sets) {
  std::vector<IndexExpr> firsts, lasts;
  for (const isl::set& set : sets) {
    for (const std::vector<Inequality>& piece : relaxed_pieces(set)) {
      const Span span = span_from(piece, 0);
      firsts.push_back(span.first);
      lasts.push_back(span.last);
    }
  }
  if (firsts.empty()) return {0, -1};
  return {combined(IndexKind::Min, firsts), combined(IndexKind::Max, lasts)};
}

IndexExpr all_of(const std::vector<IndexExpr>& conditions) {
  return conditions.empty() ? 1 : combined(IndexKind::And, conditions);
}

IndexExpr extent_of(const Span& span) {
  const std::optional<int64_t> first = span.first.constant();
  return first ? span.last + (1 - *first) : span.last - span.first + 1;
}

}  // namespace kpnc::tile
