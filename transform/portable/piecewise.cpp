#include "transform/portable/piecewise.hpp"

#include <algorithm>
#include <vector>

namespace kpnc::portable {
namespace {

constexpr int kGuardBits = 3;
constexpr int kHighestDegree = 16;

// The coefficients, the constant one first. The variable is the offset from the middle of a segment, from
// -1/2 to 1/2.
using Polynomial = std::vector<Precise>;

// By Newton's divided differences.
Polynomial interpolated(const std::vector<Precise>& nodes, std::vector<Precise> values) {
  const size_t count = nodes.size();
  for (size_t order = 1; order < count; ++order) {
    for (size_t at = count - 1; at >= order; --at)
      values[at] = (values[at] - values[at - 1]) / (nodes[at] - nodes[at - order]);
  }
  for (size_t node = count - 1; node-- > 0;) {
    for (size_t at = node; at + 1 < count; ++at) values[at] = values[at] - nodes[node] * values[at + 1];
  }
  return values;
}

// A polynomial for each segment, which interpolates the function at the Chebyshev nodes.
std::vector<Polynomial> fitted(const Piecewise& shape, int degree) {
  std::vector<Precise> nodes;
  for (int at = 0; at <= degree; ++at)
    nodes.push_back(precise::cos(precise::pi() * (2 * at + 1) / (2 * degree + 2)) / 2);
  std::vector<Polynomial> polynomials;
  for (int segment = 0; segment < shape.end << shape.segment_places; ++segment) {
    std::vector<Precise> values;
    for (const Precise node : nodes)
      values.push_back(shape.function((segment + Precise(1) / 2 + node) / (1 << shape.segment_places)));
    polynomials.push_back(interpolated(nodes, values));
  }
  return polynomials;
}

// The error at degree n is the leading coefficient at degree n + 1, divided by 2^(2n + 1).
std::vector<Polynomial> shortest_fit(const Piecewise& shape) {
  std::vector<Polynomial> fit = fitted(shape, 1);
  for (int degree = 1; degree <= kHighestDegree; ++degree) {
    const std::vector<Polynomial> next = fitted(shape, degree + 1);
    const auto adds_nothing = [&](const Polynomial& polynomial) {
      return polynomial.back().rounded(shape.accuracy - 2 * degree - 2) == 0;
    };
    if (std::ranges::all_of(next, adds_nothing)) return fit;
    fit = next;
  }
  throw InternalError("no short polynomial fits the function");
}

}  // namespace

Fixed evaluate(const Piecewise& shape, const Fixed& x) {
  const std::vector<Polynomial> polynomials = shortest_fit(shape);
  const int places = shape.accuracy + kGuardBits;
  const Fixed position = x.scaled(shape.segment_places);
  const Word segment = position.floor();
  const Fixed offset = position.fraction() - Fixed{1, 1};
  const auto coefficient = [&](size_t power) {
    std::vector<WideInt> column;
    for (const Polynomial& polynomial : polynomials) column.push_back(polynomial[power].rounded(places));
    return Fixed{look_up(column, segment), places};
  };
  size_t power = polynomials[0].size() - 1;
  Fixed sum = coefficient(power);
  while (power-- > 0) sum = coefficient(power) + product(sum, offset, places);
  return sum;
}

}  // namespace kpnc::portable
