// Evaluates an expression graph again and again, with values that may be unknown.
#pragma once

#include <functional>

#include "model/run/evaluator.hpp"

namespace kpnc::machine_plan {

using MaybeBits = std::optional<uint64_t>;

class PartialTape {
 public:
  explicit PartialTape(std::vector<ExprPtr> roots);

  // `read(node, guard, offset)` gives the value of a Variable, or of a Load whose guard may hold.
  using Read = std::function<MaybeBits(const Expr&, MaybeBits, MaybeBits)>;
  void evaluate(const Kernel& kernel, Evaluator& evaluator, const Read& read);
  MaybeBits root(size_t number) const { return values_[roots_[number]]; }

 private:
  struct Entry {
    const Expr* node;
    Operation operation;
    size_t result;
    std::vector<size_t> operands;
  };

  MaybeBits operate(const Entry& entry) const;
  MaybeBits call(const Entry& entry, const Function& function, Evaluator& evaluator) const;

  std::vector<ExprPtr> graph_;
  std::vector<Entry> entries_;
  std::vector<size_t> roots_;
  std::vector<MaybeBits> values_;
};

}  // namespace kpnc::machine_plan
