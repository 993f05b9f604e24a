// An index expression, prepared to be evaluated many times.
#pragma once

#include <span>
#include <vector>

#include "model/polyhedra/index_expr.hpp"

namespace kpnc {

// Most index expressions are weighted sums of the counters, which are quicker to evaluate than their trees.
class QuickIndex {
 public:
  // It must hold no parameter.
  explicit QuickIndex(const IndexExpr& expr = 0);

  int64_t at(std::span<const int64_t> counters) const {
    if (!operands_.empty()) return combine(counters);
    int64_t sum = constant_;
    for (const Term& term : terms_) sum += term.weight * counters[term.counter];
    return sum;
  }

 private:
  struct Term {
    size_t counter;
    int64_t weight;
  };

  void add(const IndexExpr& linear, int64_t weight);
  int64_t combine(std::span<const int64_t> counters) const;

  int64_t constant_ = 0;
  std::vector<Term> terms_;
  // For an expression that is not such a sum.
  IndexExpr::Kind kind_;
  std::vector<QuickIndex> operands_;
};

}  // namespace kpnc
