// An expression graph in evaluation order, with room for the value of each node.
#pragma once

#include <span>
#include <vector>

#include "model/scalar/arithmetic.hpp"
#include "model/scalar/expr.hpp"

namespace kpnc {

class Tape {
 public:
  // A node that is not a constant. Its result and operands are indices into the tape's values.
  struct Entry {
    Operation operation;  // Null for leaves, loads, calls and selections.
    uint32_t result, first_operand, last_operand;
    const Expr* node;
    std::vector<size_t> operands;
  };

  explicit Tape(std::span<const ExprPtr> roots);

  // For leaves and loads, `read(entry, value)` sets the value. `call(function, arguments)` returns results.
  template <typename Read, typename Call>
  void evaluate(const Read& read, const Call& call) {
    Value* const values = values_.data();
    for (const Entry& entry : entries_) {
      Value& value = values[entry.result];
      if (entry.operation != nullptr) {
        value.bits = entry.operation(values[entry.first_operand].bits, values[entry.last_operand].bits);
      } else if (entry.node->op == Op::Select) {
        value = values[entry.operands[values[entry.first_operand].as_bool() ? 1 : 2]];
      } else if (entry.node->op == Op::Result) {
        const std::vector<Value>& results = results_of_calls_[entry.first_operand];
        value = results.empty() ? Value() : results[entry.node->slot];
      } else if (entry.node->op != Op::Call) {
        read(entry, value);
      } else if (values[entry.first_operand].as_bool()) {
        results_of_calls_[entry.result] = call(entry.node->slot, arguments_of(entry));
      } else {
        results_of_calls_[entry.result].clear();
      }
    }
  }

  // For callers that evaluate the tape on something other than Values, such as ranges.
  const std::vector<Entry>& entries() const { return entries_; }
  size_t size() const { return nodes_.size(); }
  const Expr& node(size_t number) const { return *nodes_[number]; }

  const Value& value(size_t number) const { return values_[number]; }
  const std::vector<size_t>& roots() const { return roots_; }
  const Value& root(size_t number) const { return values_[roots_[number]]; }

 private:
  std::span<const Value> arguments_of(const Entry& call);

  std::vector<ExprPtr> nodes_;
  std::vector<Entry> entries_;
  std::vector<size_t> roots_;
  std::vector<Value> values_;
  // By value number: the results of a call that ran. Empty for all others.
  std::vector<std::vector<Value>> results_of_calls_;
  std::vector<Value> arguments_;
};

}  // namespace kpnc
