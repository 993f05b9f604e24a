#include "tests/region/sketch.hpp"

#include <random>
#include <utility>

#include "model/region/print_regions.hpp"
#include "model/region/verify_regions.hpp"
#include "tests/support/catch.hpp"

namespace kpnc::sketch {
namespace {

std::vector<ExprPtr> graphs_of(const std::vector<Term>& terms) {
  std::vector<ExprPtr> graphs;
  for (const Term& term : terms) graphs.push_back(term.to(Kind::I64).expr);
  return graphs;
}

int64_t value_at(const RegionTree& tree, const ExprPtr& extent, const ParameterValues& sizes) {
  const auto given = [&](const ExprPtr& node) {
    return node->op == Op::Variable ? make_int64(sizes.at(tree.memories[node->slot].name)) : node;
  };
  return rewrite({&extent, 1}, given)[0]->value.as_int();
}

}  // namespace

Sketch::Sketch(Notation notation)
    : written{Kernel{.name = "sketch", .notation = notation}}, n(add_size("n")), m(add_size("m")) {
  written.kernel.context = isl::set(isl_context(), "[n, m] -> { : n >= 0 and m >= 0 }");
}

size_t Sketch::add_memory(Memory memory) {
  written.memories.push_back(std::move(memory));
  return written.memories.size() - 1;
}

Term Sketch::add_size(const std::string& name) {
  written.kernel.parameters.push_back(name);
  return get(add_memory({.name = name, .type = Kind::I64, .size = name}));
}

// The regions that `action` adds, which are kept out of the present block.
Regions Sketch::block_of(const Action& action) {
  Regions around = std::exchange(written.body, {});
  if (action) action();
  return std::exchange(written.body, std::move(around));
}

size_t Sketch::argument(const std::string& name, const Type& type, const std::vector<Term>& extents) {
  const size_t memory = local(name, type, extents);
  written.memories[memory].array = written.kernel.arrays.size();
  written.kernel.arrays.push_back({.name = name, .type = type, .is_input = true, .is_output = true});
  return memory;
}

size_t Sketch::local(const std::string& name, const Type& type, const std::vector<Term>& extents) {
  const size_t memory = add_memory({.name = name, .type = type, .extents = graphs_of(extents)});
  shapes_[memory] = graphs_of(extents);
  return memory;
}

size_t Sketch::resizable(const std::string& name, size_t rank) {
  std::vector<ExprPtr> extents;
  while (extents.size() < rank) extents.push_back(get(add_memory({.type = Kind::I64})).expr);
  return add_memory({.name = name, .extents = extents, .is_resizable = true});
}

std::vector<ExprPtr> Sketch::checked(size_t memory, const std::vector<Term>& subscripts, const Term& guard) {
  std::vector<ExprPtr> graphs = graphs_of(subscripts), shape = shapes_.at(memory);
  if (graphs.size() < shape.size()) shape = {make_op(Op::Mul, shape)};
  for (size_t at = 0; at < graphs.size(); ++at) {
    const Term outside = operation(Op::Or, Term(graphs[at]) < 0, operation(Op::Ge, graphs[at], shape[at]));
    branch(operation(Op::And, guard, outside), [&] {
      add({.kind = Region::Kind::Fail,
           .location = next_line(),
           .values = {graphs[at]},
           .message = "subscript {} at line " + std::to_string(lines_)});
    });
  }
  return graphs;
}

Term Sketch::get(size_t memory, const std::vector<Term>& subscripts, const Term& guard) {
  if (subscripts.empty()) return read_scalar(written, memory);
  return make_load(memory, written.memories[memory].type, guard.expr, checked(memory, subscripts, guard));
}

void Sketch::set(size_t memory, const std::vector<Term>& subscripts, const Term& value) {
  const Store store{memory, checked(memory, subscripts, make_bool(true)),
                    value.to(written.memories[memory].type).expr};
  add({.kind = Region::Kind::Assign, .location = next_line(), .stores = {store}});
}

void Sketch::discard(size_t memory, const std::vector<Term>& extents) {
  if (!extents.empty()) shapes_[memory] = graphs_of(extents);
  add({.kind = Region::Kind::Discard,
       .location = next_line(),
       .values = graphs_of(extents),
       .memory = memory});
}

void Sketch::loop(const Term& first, const Term& last, const std::function<void(Term)>& body, int64_t step) {
  const size_t counter = local("i" + std::to_string(lines_), Kind::I64);
  add({.kind = Region::Kind::For,
       .location = next_line(),
       .values = graphs_of({first, last}),
       .memory = counter,
       .step = step,
       .body = block_of([&] { body(read_scalar(written, counter)); })});
}

void Sketch::branch(const Term& condition, const Action& then, const Action& otherwise) {
  const Location line = next_line();
  if (condition.expr->op == Op::Constant) {
    if (const Action& taken = is_zero(condition.expr) ? otherwise : then) taken();
    return;
  }
  add({.kind = Region::Kind::If,
       .location = line,
       .values = {condition.expr},
       .body = block_of(then),
       .otherwise = block_of(otherwise)});
}

void Sketch::labelled(Region::Kind kind, const std::function<void(const Action&)>& body) {
  const size_t label = labels_++;
  const Action leave = [&] { add({.kind = Region::Kind::Leave, .location = next_line(), .label = label}); };
  add({.kind = kind, .location = next_line(), .label = label, .body = block_of([&] { body(leave); })});
}

RegionTree Sketch::finish() && {
  for (const Memory& memory : written.memories)
    written.kernel.has_lasting_state |= memory.lifetime == Memory::Lifetime::Persistent;
  verify(written, "the sketch");
  return std::move(written);
}

RunData random_data(const RegionTree& tree, int64_t n, int64_t m, unsigned seed) {
  RunData data{{{"n", n}, {"m", m}}};
  std::mt19937 random(seed);
  for (const Memory& memory : tree.memories) {
    if (!memory.array) continue;
    int64_t count = 1;
    for (const ExprPtr& extent : memory.extents) count *= value_at(tree, extent, data.parameters);
    std::vector<std::byte>& elements = data.arrays[*memory.array];
    const auto bytes = static_cast<size_t>(memory.type.bytes());
    elements.resize(static_cast<size_t>(count) * bytes);
    for (size_t at = 0; at < elements.size(); at += bytes) {
      const auto most = memory.type.is_float() ? 4 : static_cast<double>(std::min(n, m));
      const double number = most * static_cast<double>(random() % 1000) / 1000;
      store_value(memory.type, make_number(memory.type, number)->value, &elements[at], bytes);
    }
  }
  return data;
}

Comparison compare(const RegionTree& tree, const RegionTree& plan, const RunData& data) {
  verify(plan, "plan-regions");
  Comparison comparison;
  const auto outcome_of = [&](const std::function<std::vector<RunData>()>& run) {
    try {
      return std::pair(run()[0].arrays, std::string());
    } catch (const UserError& error) {
      return std::pair(RunData().arrays, error.cause);
    }
  };
  const auto expected = outcome_of([&] { return interpret(tree, {&data, 1}); });
  const bool is_same_as_written = outcome_of([&] { return interpret(plan, {&data, 1}); }) == expected;
  const bool is_same_as_planned = outcome_of([&] {
                                    return interpret_as_planned(plan, {&data, 1}, comparison.counts);
                                  }) == expected;
  if (!is_same_as_written || !is_same_as_planned)
    UNSCOPED_INFO(to_text(tree) << to_text(plan) << parameters_text(data.parameters));
  REQUIRE((is_same_as_written && is_same_as_planned));
  comparison.error = expected.second;
  return comparison;
}

}  // namespace kpnc::sketch
