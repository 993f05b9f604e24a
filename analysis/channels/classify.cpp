#include "analysis/channels/classify.hpp"

#include <algorithm>

#include "analysis/channels/witness.hpp"
#include "analysis/math/lattice.hpp"

namespace kpnc {
namespace {

// The mapping's matrix M, restricted to the steps that the reader can take: T = M K. The columns of K are a
// basis of the steps that the domain's equalities allow; for `i = 0:2:n` that is the step 2. K is in Hermite
// form, so the order of the reads is the lexicographic order of their coordinates in that basis.
struct LatticeMapping {
  IntegerMatrix steps;   // K, transposed: each row is a step.
  IntegerMatrix matrix;  // T, one row for each coordinate of the writer.
};

// Nothing if the equalities do not make the writer an affine function of the reader.
std::optional<LatticeMapping> on_lattice(const isl::map& mapping) {
  const isl::basic_set hull = flat_pairs(mapping).affine_hull();
  const isl_size parameters = isl_basic_set_dim(hull.get(), isl_dim_param);
  const size_t variables = hull.tuple_dim() + static_cast<size_t>(isl_basic_set_dim(hull.get(), isl_dim_div));
  IntegerMatrix equalities;
  // Parameters are constants here: they shift the lattice and leave its steps alone.
  for (const IntegerRow& row : constraint_rows(hull, ConstraintKind::Equality)) {
    equalities.emplace_back(row.begin() + parameters, row.end() - 1);
  }
  const size_t readers = mapping.domain_tuple_dim();
  LatticeMapping lattice{{}, IntegerMatrix(mapping.range_tuple_dim())};
  for (const IntegerRow& step : integer_kernel(equalities, variables)) {
    const auto pivot = static_cast<size_t>(
        std::find_if(step.begin(), step.end(), [](int64_t x) { return x != 0; }) - step.begin());
    if (pivot >= hull.tuple_dim()) break;
    if (pivot >= readers) return std::nullopt;
    lattice.steps.emplace_back(step.begin(), step.begin() + static_cast<ptrdiff_t>(readers));
    for (size_t row = 0; row < lattice.matrix.size(); ++row)
      lattice.matrix[row].push_back(step[readers + row]);
  }
  return lattice;
}

// The matrix's rank, if it provably preserves lexicographic order: its first independent rows form [L 0],
// with L lower triangular and a positive diagonal.
std::optional<size_t> rank_if_order_preserving(const IntegerMatrix& matrix) {
  size_t rank = 0;
  for (const IntegerRow& row : matrix) {
    if (rank == row.size()) break;
    const auto beyond = row.begin() + static_cast<ptrdiff_t>(rank) + 1;
    if (row[rank] < 0 || std::any_of(beyond, row.end(), [](int64_t x) { return x != 0; }))
      return std::nullopt;
    if (row[rank] > 0) ++rank;
  }
  return rank;
}

// The paper's test that no token is read twice: the mapping's own matrix M has full column rank.
bool has_full_column_rank(const isl::map& mapping) {
  const isl::pw_multi_aff function = mapping.as_pw_multi_aff();
  if (function.n_piece() != 1) return false;
  IntegerMatrix matrix;
  bool has_division = false;
  function.foreach_piece([&](const isl::set&, const isl::multi_aff& piece) {
    for (unsigned row = 0; row < piece.size(); ++row) {
      const isl::aff entry = piece.at(static_cast<int>(row));
      const isl::val denominator = own(isl_aff_get_denominator_val(entry.get()));
      has_division = has_division || entry.involves_locals();
      IntegerRow& coefficients = matrix.emplace_back();
      for (int column = 0; column < static_cast<int>(mapping.domain_tuple_dim()); ++column) {
        coefficients.push_back(
            to_int(own(isl_aff_get_coefficient_val(entry.get(), isl_dim_in, column)).mul(denominator)));
      }
    }
  });
  return !has_division && smith_rank(matrix) == mapping.domain_tuple_dim();
}

// The directions in which the reader can move and still read the same token.
IntegerMatrix steps_on_one_token(const LatticeMapping& lattice) {
  IntegerMatrix directions;
  for (const IntegerRow& weights : integer_kernel(lattice.matrix, lattice.steps.size())) {
    IntegerRow& direction = directions.emplace_back(lattice.steps[0].size());
    for (size_t step = 0; step < weights.size(); ++step) {
      for (size_t at = 0; at < direction.size(); ++at)
        direction[at] += weights[step] * lattice.steps[step][at];
    }
  }
  return directions;
}

// { read -> later read : `between_tokens` relates the first read's token to the second's }
isl::map later_reads(const isl::map& mapping, const isl::map& between_tokens) {
  return mapping.apply_range(between_tokens)
      .apply_range(mapping.reverse())
      .intersect(lex_before(mapping.domain_tuple_dim()));
}

isl::map crossing_reads(const isl::map& mapping) {
  return later_reads(mapping, lex_before(mapping.range_tuple_dim()).reverse());
}

std::optional<ReadPair> solve(const isl::map& mapping, const isl::map& reads) {
  if (reads.is_empty()) return std::nullopt;
  const Sample sample = first_sample(flat_pairs(mapping.product(mapping).intersect_domain(reads.wrap())));
  auto next = sample.point.begin();
  const auto take = [&](unsigned count) {
    next += count;
    return std::vector<int64_t>(next - count, next);
  };
  const unsigned readers = mapping.domain_tuple_dim();
  const unsigned writers = mapping.range_tuple_dim();
  return ReadPair{sample.parameters, take(readers), take(readers), take(writers), take(writers)};
}

}  // namespace

bool is_in_order(const isl::map& mapping) {
  // In deep nests try the cheap tests first: the integer program grows steeply with the loops, and with the
  // square of the pieces.
  constexpr unsigned kDeepNest = 4;
  if (mapping.domain_tuple_dim() >= kDeepNest && !mapping.is_empty()) {
    const std::optional<LatticeMapping> lattice = on_lattice(mapping);
    if (lattice && rank_if_order_preserving(lattice->matrix)) return true;
    if (find_witnesses(mapping, {true, false, {}}).crossing) return false;
  }
  return crossing_reads(mapping).is_empty();
}

Classification classify(const isl::map& mapping, Classifier classifier) {
  // A matrix test can only prove "in order" and "no multiplicity". A witness can only prove the opposite.
  bool is_order_open = true;
  bool is_multiplicity_open = true;
  const std::optional<LatticeMapping> lattice =
      classifier == Classifier::Ilp ? std::nullopt : on_lattice(mapping);
  if (lattice && classifier == Classifier::Paper) {
    // The paper's test of order passes only injective matrices, so a pass settles multiplicity too.
    is_order_open = rank_if_order_preserving(lattice->matrix) != lattice->steps.size();
    is_multiplicity_open = is_order_open && !has_full_column_rank(mapping);
  } else if (lattice) {
    is_order_open = !rank_if_order_preserving(lattice->matrix);
    is_multiplicity_open = smith_rank(lattice->matrix) != lattice->steps.size();
  }

  Classification result;
  Witnesses found;
  if (classifier == Classifier::Hierarchical && (is_order_open || is_multiplicity_open)) {
    found = find_witnesses(mapping, {is_order_open, is_multiplicity_open,
                                     lattice ? steps_on_one_token(*lattice) : IntegerMatrix{}});
  }
  if (is_order_open) {
    result.order_decided_by = found.crossing ? DecidedBy::Witness : DecidedBy::Ilp;
    result.crossing = found.crossing ? found.crossing : solve(mapping, crossing_reads(mapping));
  }
  if (is_multiplicity_open) {
    const isl::map same_token = tuple_space(mapping.range_tuple_dim()).universe_set().identity();
    result.multiplicity_decided_by = found.sharing ? DecidedBy::Witness : DecidedBy::Ilp;
    result.sharing = found.sharing ? found.sharing : solve(mapping, later_reads(mapping, same_token));
  }
  result.is_in_order = !result.crossing;
  result.has_multiplicity = result.sharing.has_value();
  return result;
}

}  // namespace kpnc
