#include "transform/circuit/process/demand.hpp"

#include <algorithm>
#include <map>

namespace kpnc {
namespace {

bool is_choice_on_counters(const Expr& node) {
  return node.op == Op::Select && node.operands[0]->op == Op::Test;
}

// The firings in which each node is used. Unused nodes may be missing.
std::map<const Expr*, isl::set> demand_of(const Network& network, size_t number,
                                          const ParameterValues& sizes) {
  const Process& process = network.processes[number];
  std::map<const Expr*, isl::set> demand;
  const auto want = [&](const ExprPtr& value, const isl::set& where) {
    const auto [found, is_new] = demand.try_emplace(value.get(), where);
    if (!is_new && !where.is_subset(found->second)) found->second = found->second.unite(where).coalesce();
  };
  for (size_t lane = 0; process.kind == NodeKind::Sink && lane < process.stream->lanes.size(); ++lane)
    want(process.values[lane], fix_parameters(process.domain, sizes));
  for (const Channel& channel : network.channels) {
    if (channel.producer == number && !channel.is_order_only)
      want(process.values[channel.value], fix_parameters(channel.mapping.range(), sizes));
  }
  std::vector<ExprPtr> users_first = in_evaluation_order(process.values);
  std::reverse(users_first.begin(), users_first.end());
  for (const ExprPtr& value : users_first) {
    const Expr& node = *value;
    if (!demand.contains(&node)) continue;
    const isl::set where = demand.at(&node);
    if (is_choice_on_counters(node)) {
      const isl::set test = fix_parameters(process.tests[node.operands[0]->slot], sizes);
      want(node.operands[1], where.intersect(test));
      want(node.operands[2], where.subtract(test));
    } else {
      for (const ExprPtr& operand : node.operands) want(operand, where);
    }
  }
  return demand;
}

}  // namespace

void drop_decided_choices(Network& network, const ParameterValues& sizes) {
  for (size_t number = 0; number < network.processes.size(); ++number) {
    Process& process = network.processes[number];
    const std::map<const Expr*, isl::set> demand = demand_of(network, number, sizes);
    std::map<const Expr*, ExprPtr> replaced;
    for (const ExprPtr& node : in_evaluation_order(roots_of(process))) {
      Expr copy = *node;
      for (ExprPtr& operand : copy.operands) operand = replaced.at(operand.get());
      ExprPtr result = std::make_shared<const Expr>(copy);
      if (const auto where = demand.find(node.get()); where != demand.end() && is_choice_on_counters(*node)) {
        const isl::set test = fix_parameters(process.tests[node->operands[0]->slot], sizes);
        if (where->second.is_subset(test)) result = copy.operands[1];
        if (where->second.is_disjoint(test)) result = copy.operands[2];
      }
      replaced[node.get()] = result;
    }
    for (ExprPtr& call : process.calls) call = replaced.at(call.get());
    for (ExprPtr& value : process.values) value = replaced.at(value.get());
  }
}

std::vector<bool> operands_used_unread(const Network& network, size_t process, const ParameterValues& sizes) {
  const Process& node = network.processes[process];
  std::vector<isl::set> unread(node.operands.size(), fix_parameters(node.domain, sizes));
  for (const Channel& channel : network.channels) {
    if (channel.consumer == process && !channel.is_order_only)
      unread[channel.operand] =
          unread[channel.operand].subtract(fix_parameters(channel.mapping.domain(), sizes));
  }
  std::vector<bool> result(node.operands.size());
  for (const auto& [expr, where] : demand_of(network, process, sizes)) {
    if (expr->op == Op::Operand && !where.is_disjoint(unread[expr->slot])) result[expr->slot] = true;
  }
  return result;
}

}  // namespace kpnc
