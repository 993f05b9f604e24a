#include "model/run/evaluator.hpp"

#include <fmt/core.h>

namespace kpnc {

size_t LinkedCode::size_of(const Type& type) const {
  if (type.kind != Kind::Opaque) return static_cast<size_t>(type.bytes());
  const auto found = opaque_sizes.find(type.opaque_name);
  if (found != opaque_sizes.end()) return found->second;
  throw UserError("linked-c", {}, fmt::format("the C type {} is not defined", type.opaque_name),
                  "Name the file that defines it: --link FILE.c");
}

Evaluator::Evaluator(const Kernel& kernel, const LinkedCode& linked) : kernel_(kernel), linked_(linked) {
  for (const State& state : kernel.states) {
    std::vector<Cells>& cells = states_.emplace_back();
    for (const Variable& variable : state.variables) cells.emplace_back(variable.length.value_or(1));
  }
}

std::vector<Value> Evaluator::evaluate(Tape& tape, const Leaves& leaves) {
  evaluate_with(tape, [&](const Tape::Entry& entry, Value& value) {
    const Expr& leaf = *entry.node;
    value = leaf.op == Op::Operand
                ? leaves.operands[leaf.slot]
                : Value::of_int((leaf.op == Op::Index ? leaves.indices : leaves.tests)[leaf.slot]);
  });
  std::vector<Value> roots;
  roots.reserve(tape.roots().size());
  for (const size_t root : tape.roots()) roots.push_back(tape.value(root));
  return roots;
}

Evaluator::Frame& Evaluator::fresh_frame(const Function& function) {
  Frame& frame = frames_[&function];
  frame.own.resize(function.variables.size());
  frame.variables.clear();
  for (size_t at = 0; at < function.variables.size(); ++at) {
    const Variable& variable = function.variables[at];
    if (!variable.state_slot) frame.own[at].assign(variable.length.value_or(1), Value());
    frame.variables.push_back(variable.state_slot ? &states_[*function.state][*variable.state_slot]
                                                  : &frame.own[at]);
  }
  return frame;
}

std::vector<Value> Evaluator::call(const Function& function, std::span<const Value> arguments) {
  if (function.is_linked) return call_linked(function, arguments);
  Frame& frame = fresh_frame(function);
  for (size_t at = 0; at < arguments.size(); ++at)
    frame.variables[function.arguments[at]]->front() = arguments[at];
  run(function.body, frame);
  std::vector<Value> results;
  for (const size_t result : function.results) results.push_back(frame.variables[result]->front());
  return results;
}

std::vector<Value> Evaluator::call_linked(const Function& function, std::span<const Value> arguments) const {
  const auto found = linked_.functions.find(function.name);
  if (found == linked_.functions.end()) {
    throw UserError("linked-c", function.location, fmt::format("{} has no body", function.name),
                    "Name the C file that defines it: --link FILE.c");
  }
  std::vector<std::vector<std::byte>> buffers;
  for (size_t at = 0; at < arguments.size(); ++at) {
    const Type& type = function.variables[function.arguments[at]].type;
    std::vector<std::byte>& buffer = buffers.emplace_back(linked_.size_of(type));
    store_value(type, arguments[at], buffer.data(), buffer.size());
  }
  for (const size_t result : function.results)
    buffers.emplace_back(linked_.size_of(function.variables[result].type));
  std::vector<void*> addresses;
  addresses.reserve(buffers.size());
  for (std::vector<std::byte>& buffer : buffers) addresses.push_back(buffer.data());

  found->second(addresses.data());

  std::vector<Value> results;
  for (const size_t result : function.results) {
    const std::vector<std::byte>& buffer = buffers[arguments.size() + results.size()];
    results.push_back(load_value(function.variables[result].type, buffer.data(), buffer.size()));
  }
  return results;
}

Evaluator::Exit Evaluator::run(const std::vector<Step>& steps, Frame& frame) {
  for (const Step& step : steps) {
    if (const Exit exit = run(step, frame); exit != Exit::Next) return exit;
  }
  return Exit::Next;
}

Evaluator::Exit Evaluator::run(const Step& step, Frame& frame) {
  Tape& tape = tapes_.try_emplace(&step, step.values).first->second;
  evaluate_with(tape, [&](const Tape::Entry& entry, Value& value) {
    const Cells& cells = *frame.variables[entry.node->slot];
    const uint64_t offset = entry.node->op == Op::Element ? tape.value(entry.first_operand).bits : 0;
    value = offset < cells.size() ? cells[offset] : Value();
  });
  switch (step.kind) {
    case Step::Kind::Assign:
      for (size_t at = 0; at < step.variables.size(); ++at)
        frame.variables[step.variables[at]]->front() = tape.root(at);
      return Exit::Next;
    case Step::Kind::Store:
      if (Cells& cells = *frame.variables[step.variables[0]]; tape.root(0).bits < cells.size()) {
        cells[tape.root(0).bits] = tape.root(1);
      }
      return Exit::Next;
    case Step::Kind::If: return run(tape.root(0).as_bool() ? step.body : step.tail, frame);
    case Step::Kind::Loop:
      while (true) {
        const Exit exit = run(step.body, frame);
        if (exit == Exit::Break) return Exit::Next;
        if (exit == Exit::Return || run(step.tail, frame) == Exit::Return) return Exit::Return;
      }
    case Step::Kind::Break: return Exit::Break;
    case Step::Kind::Continue: return Exit::Continue;
    case Step::Kind::Return: return Exit::Return;
    case Step::Kind::Warn:
      if (!warning_) warning_ = {step.location, step.message};
      return Exit::Next;
    case Step::Kind::Fail: break;
  }
  throw UserError("run-stopped", step.location, step.message);
}

}  // namespace kpnc
