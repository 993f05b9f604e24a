#include "frontend/c/nests/dead_stores.hpp"

#include <fmt/core.h>

#include <utility>

namespace kpnc::c_source {
namespace {

std::vector<bool> live_arrays(const Program& program) {
  std::vector<bool> is_live;
  for (const Array& array : program.kernel.arrays) is_live.push_back(array.is_output);
  for (std::vector<bool> before; before != is_live;) {
    before = is_live;
    for (const Statement& statement : program.statements) {
      std::vector<ExprPtr> roots = statement.calls;
      for (size_t at = 0; at < statement.writes.size(); ++at) {
        if (is_live[statement.writes[at].array]) roots.push_back(statement.values[at]);
      }
      for (const ExprPtr& node : in_evaluation_order(roots)) {
        if (node->op == Op::Operand) is_live[statement.reads[node->slot].array] = true;
      }
    }
  }
  return is_live;
}

void drop_dead_writes(Statement& statement, const std::vector<bool>& is_live) {
  for (size_t at = statement.writes.size(); at-- > 0;) {
    if (is_live[statement.writes[at].array]) continue;
    statement.writes.erase(statement.writes.begin() + static_cast<ptrdiff_t>(at));
    statement.values.erase(statement.values.begin() + static_cast<ptrdiff_t>(at));
  }
  std::vector<Read> reads;
  for (const size_t kept : drop_unused_leaves(statement)) reads.push_back(statement.reads[kept]);
  statement.reads = reads;
}

void drop_dead_arrays(Program& program, const std::vector<bool>& is_live) {
  Kernel& kernel = program.kernel;
  std::vector<Array> kept;
  std::vector<size_t> numbers;
  for (size_t array = 0; array < kernel.arrays.size(); ++array) {
    numbers.push_back(kept.size());
    if (is_live[array] || kernel.arrays[array].is_input) kept.push_back(kernel.arrays[array]);
  }
  kernel.arrays = kept;
  for (Statement& statement : program.statements) {
    for (Access& read : statement.reads) read.array = numbers[read.array];
    for (Access& write : statement.writes) write.array = numbers[write.array];
  }
  for (std::vector<Binding>* bindings : {&kernel.arguments, &kernel.results}) {
    for (Binding& binding : *bindings) {
      if (binding.array) binding.array = numbers[*binding.array];
    }
  }
}

void renumber(std::vector<Statement>& statements) {
  std::vector<int> previous;
  for (size_t number = 0; number < statements.size(); ++number) {
    Statement& statement = statements[number];
    std::vector<int> compact(statement.position.size());
    for (size_t level = 0; level < previous.size(); ++level) {
      const bool is_shared = previous[level] == statement.position[level];
      compact[level] = statements[number - 1].position[level] + (is_shared ? 0 : 1);
      if (!is_shared) break;
    }
    previous = std::exchange(statement.position, compact);
    statement.name = fmt::format("S{}", number);
  }
}

}  // namespace

void remove_dead_stores(Program& program) {
  const std::vector<bool> is_live = live_arrays(program);
  for (Statement& statement : program.statements) drop_dead_writes(statement, is_live);
  std::erase_if(program.statements, [](const Statement& statement) {
    return statement.writes.empty() && statement.calls.empty();
  });
  drop_dead_arrays(program, is_live);
  renumber(program.statements);
}

}  // namespace kpnc::c_source
