#include "transform/machine/partial_tape.hpp"

namespace kpnc::machine_plan {

PartialTape::PartialTape(std::vector<ExprPtr> roots) : graph_(std::move(roots)) {
  std::unordered_map<const Expr*, size_t> numbers;
  for (const ExprPtr& node : in_evaluation_order(graph_)) {
    numbers[node.get()] = values_.size();
    values_.push_back(node->op == Op::Constant ? MaybeBits(node->value.bits) : std::nullopt);
    if (node->op == Op::Constant || node->op == Op::Operand) continue;
    const Operation operation =
        node->op > Op::Select ? operation_of(node->op, node->type, node->operands[0]->type) : nullptr;
    Entry& entry = entries_.emplace_back(Entry{node.get(), operation, values_.size() - 1});
    for (const ExprPtr& operand : node->operands) entry.operands.push_back(numbers.at(operand.get()));
  }
  for (const ExprPtr& root : graph_) roots_.push_back(numbers.at(root.get()));
}

MaybeBits PartialTape::operate(const Entry& entry) const {
  const MaybeBits &a = values_[entry.operands.front()], &b = values_[entry.operands.back()];
  if (a && b) return entry.operation(*a, *b);
  const Op op = entry.node->op;
  if (entry.node->type.kind != Kind::Bool || (op != Op::And && op != Op::Or)) return std::nullopt;
  const MaybeBits decisive = op == Op::Or ? 1 : 0;
  return a == decisive || b == decisive ? decisive : std::nullopt;
}

// Only the functions of --math portable are evaluated. They have one result, and no side effect.
MaybeBits PartialTape::call(const Entry& entry, const Function& function, Evaluator& evaluator) const {
  std::vector<Value> arguments;
  for (const size_t operand : entry.operands) {
    if (!function.is_math || !values_[operand]) return std::nullopt;
    arguments.push_back({*values_[operand]});
  }
  return arguments[0].as_bool() ? evaluator.call(function, std::span(arguments).subspan(1))[0].bits : 0;
}

void PartialTape::evaluate(const Kernel& kernel, Evaluator& evaluator, const Read& read) {
  for (const Entry& entry : entries_) {
    const Expr& node = *entry.node;
    const auto operand = [&](size_t at) { return values_[entry.operands[at]]; };
    MaybeBits& value = values_[entry.result];
    switch (node.op) {
      case Op::Variable: value = read(node, {}, {}); break;
      case Op::Load:
        value = operand(0) == 0U
                    ? 0
                    : read(node, operand(0), entry.operands.size() == 2 ? operand(1) : std::nullopt);
        break;
      case Op::Call: value = call(entry, kernel.functions[node.slot], evaluator); break;
      case Op::Result: value = operand(0); break;
      case Op::Select: value = operand(0) ? operand(operand(0) != 0U ? 1 : 2) : std::nullopt; break;
      default: value = operate(entry);
    }
  }
}

}  // namespace kpnc::machine_plan
