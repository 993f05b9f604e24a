#include "transform/circuit/datapath/datapath.hpp"

#include <fmt/core.h>

#include <utility>

#include "transform/circuit/datapath/custom_instance.hpp"
#include "transform/circuit/datapath/operations.hpp"
#include "transform/circuit/datapath/stand_in.hpp"
#include "transform/circuit/datapath/sum_trees.hpp"
#include "transform/circuit/datapath/tables.hpp"

namespace kpnc {
namespace {

constexpr int kMostIterations = 1024;
constexpr size_t kMostCells = 1'000'000;

// Functions are if-converted. This is the state at one point of a function: the predicate for reaching it,
// and the value of each variable. A scalar is an array of one element.
struct Paths {
  Net is_taken;
  std::vector<std::vector<Number>> variables;
};

// The paths that have jumped by a break, a continue or a return, and wait to be merged at the jump's target.
struct Exits {
  std::optional<Paths> broken, continued, returned;
};

class DatapathBuilder {
 public:
  DatapathBuilder(Numbers& numbers, const Kernel& kernel, const DatapathLeaves& leaves)
      : numbers_(numbers), builder_(numbers.builder), kernel_(kernel), leaves_(leaves) {}

  std::vector<Number> evaluate(std::span<const ExprPtr> roots, const Paths* paths) {
    const std::vector<ExprPtr> order = in_evaluation_order(roots);
    NodeValues values;
    Tabulator tables(numbers_, kernel_, values);
    const SumTrees sums(order, roots);
    for (const ExprPtr& node : order) {
      if (node->location.file) builder_.set_location(node->location);
      if (tables.postpones(node)) continue;
      for (const ExprPtr& operand : node->operands) tables.complete(operand);
      values[node.get()] = build(*node, values, paths);
      if (const std::optional<Number> sum = sums.regrouped(numbers_, *node, values))
        values[node.get()] = {*sum};
      tables.note_built(node);
    }
    std::vector<Number> results;
    for (const ExprPtr& root : roots) {
      if (root->op != Op::Call) tables.complete(root);
      results.push_back(root->op == Op::Call ? zero() : values.at(root.get())[0]);
    }
    return results;
  }

 private:
  bool is_for_timing() const { return numbers_.options.unbuilt != nullptr; }
  Number zero() { return {builder_.constant(0)}; }

  std::vector<Number> build(const Expr& node, const NodeValues& values, const Paths* paths) {
    if (node.op == Op::Result) return {values.at(node.operands[0].get())[node.slot]};
    if (const auto parts = node.type.is_float() ? as_modulus(node) : std::nullopt;
        parts && values.contains(parts->second.get())) {
      const std::optional<Number> modulus = exact_modulus(
          numbers_, node.type, values.at(parts->first.get())[0], values.at(parts->second.get())[0]);
      if (modulus) return {*modulus};
    }
    std::vector<Number> operands;
    for (const ExprPtr& operand : node.operands) operands.push_back(values.at(operand.get())[0]);
    const auto plainly = [&] {
      return node.op == Op::Call ? call(node, operands, paths) : std::vector{value_of(node, operands, paths)};
    };
    return is_for_timing() && node.op >= Op::Call
               ? built_or_stood_in(numbers_, kernel_, node, operands, plainly)
               : plainly();
  }

  Number value_of(const Expr& node, std::span<const Number> operands, const Paths* paths) {
    switch (node.op) {
      case Op::Constant: return numbers_.constant(node.type, node.value);
      case Op::Operand: return leaves_.operands[node.slot];
      case Op::Index: return {leaves_.indices[node.slot]};
      case Op::Test: return {leaves_.tests[node.slot]};
      case Op::Variable:
        return paths != nullptr ? paths->variables[node.slot][0] : leaves_.variable(node.slot);
      case Op::Load:
        if (builder_.value_of(operands[0].net) == 0) return zero();
        return numbers_.select(operands[0].net, leaves_.load(node, operands[1].net), zero(), node.type);
      case Op::Element: return element(paths->variables[node.slot], operands[0].net, node.type);
      default: return build_operation(numbers_, node, operands);
    }
  }

  Number element(const std::vector<Number>& cells, Net offset, const Type& type) {
    if (cells.empty()) return zero();
    const Net is_not_past = builder_.less(offset, builder_.constant(static_cast<WideInt>(cells.size())));
    return numbers_.select(builder_.both(is_not_past, builder_.invert(builder_.is_negative(offset))),
                           chosen_by_offset(numbers_, cells, offset, type), zero(), type);
  }

  std::vector<Number> call(const Expr& node, std::span<const Number> operands, const Paths* caller) {
    const Function& function = kernel_.functions[node.slot];
    if (function.is_linked) {
      throw UserError("no-hardware", node.location,
                      fmt::format("{} is linked C, which has no hardware", function.name),
                      "Write its body in the kernel's file, or synthesize the channels alone: kpnc synth "
                      "--channels-only");
    }
    if (function.state) {
      throw UserError(
          "no-hardware", node.location,
          fmt::format("{} is not static, and takes or gives an array of more than 32 elements, which has no "
                      "hardware",
                      kernel_.states[*function.state].name),
          "Give it smaller arrays, or run it on the targets pthread, systemc or hls.");
    }
    const Net guard = operands[0].net;
    if (builder_.value_of(guard) == 0) return std::vector<Number>(function.results.size(), zero());
    if (function.custom) {
      std::vector<Number> results = build_custom_operator(numbers_, function.custom, operands.subspan(1));
      for (size_t at = 0; at < results.size(); ++at)
        results[at] = numbers_.select(guard, results[at], zero(), function.custom->results[at].type);
      return results;
    }
    Paths start{builder_.constant(1)};
    for (const Variable& variable : function.variables)
      start.variables.emplace_back(variable.length.value_or(1), zero());
    for (size_t at = 0; at < function.arguments.size(); ++at)
      start.variables[function.arguments[at]][0] = operands[at + 1];

    Exits exits;
    const Net here = builder_.both(guard, caller != nullptr ? caller->is_taken : builder_.constant(1));
    calls_run_.push_back(calls_run_.empty() ? here : builder_.both(calls_run_.back(), here));
    std::optional<Paths> end = run(function, function.body, std::move(start), exits);
    calls_run_.pop_back();
    merge(function, end, exits.returned);
    std::vector<Number> results;
    for (const size_t result : function.results)
      results.push_back(
          numbers_.select(guard, end->variables[result][0], zero(), function.variables[result].type));
    return results;
  }

  // Joins two sets of paths whose predicates exclude each other, with a multiplexer for each variable.
  void merge(const Function& function, std::optional<Paths>& paths, const std::optional<Paths>& others) {
    if (!others) return;
    if (!paths) {
      paths = others;
      return;
    }
    for (size_t variable = 0; variable < paths->variables.size(); ++variable) {
      for (size_t at = 0; at < paths->variables[variable].size(); ++at) {
        Number& cell = paths->variables[variable][at];
        cell = numbers_.select(others->is_taken, others->variables[variable][at], cell,
                               function.variables[variable].type);
      }
    }
    paths->is_taken = builder_.either(paths->is_taken, others->is_taken);
  }

  // Returns the paths that reach the end of the steps.
  std::optional<Paths> run(const Function& function, const std::vector<Step>& steps,
                           std::optional<Paths> paths, Exits& exits) {
    for (const Step& step : steps) {
      if (!paths || builder_.value_of(paths->is_taken) == 0) return std::nullopt;
      paths = run(function, step, std::move(*paths), exits);
    }
    return paths && builder_.value_of(paths->is_taken) == 0 ? std::nullopt : paths;
  }

  std::optional<Paths> run(const Function& function, const Step& step, Paths paths, Exits& exits) {
    const std::vector<Number> values = evaluate(step.values, &paths);
    switch (step.kind) {
      case Step::Kind::Assign:
        for (size_t at = 0; at < step.variables.size(); ++at) {
          paths.variables[step.variables[at]][0] = values[at];
          builder_.named(values[at].net, function.variables[step.variables[at]].name);
        }
        return paths;
      case Step::Kind::Store: {
        std::vector<Number>& cells = paths.variables[step.variables[0]];
        for (size_t at = 0; at < cells.size(); ++at) {
          const Net is_here = builder_.equal(values[0].net, builder_.constant(static_cast<WideInt>(at)));
          cells[at] =
              numbers_.select(is_here, values[1], cells[at], function.variables[step.variables[0]].type);
        }
        return paths;
      }
      case Step::Kind::If: {
        const Net taken = builder_.both(paths.is_taken, values[0].net);
        const Net skipped = builder_.both(paths.is_taken, builder_.invert(values[0].net));
        const std::optional<Paths> one = run(function, step.body, Paths{taken, paths.variables}, exits);
        std::optional<Paths> other = run(function, step.tail, Paths{skipped, paths.variables}, exits);
        const bool keeps_all = one && other && one->is_taken == taken && other->is_taken == skipped;
        merge(function, other, one);
        if (keeps_all) other->is_taken = paths.is_taken;
        return other;
      }
      case Step::Kind::Loop: return unroll(function, step, std::move(paths), exits);
      case Step::Kind::Break: merge(function, exits.broken, paths); return std::nullopt;
      case Step::Kind::Continue: merge(function, exits.continued, paths); return std::nullopt;
      case Step::Kind::Return: merge(function, exits.returned, paths); return std::nullopt;
      case Step::Kind::Warn: return paths;
      case Step::Kind::Fail: break;
    }
    // Hardware cannot stop, so it raises a flag and goes on.
    if (leaves_.fail && !step.is_software_only)
      leaves_.fail({step.location, step.message}, builder_.both(calls_run_.back(), paths.is_taken));
    return paths;
  }

  std::optional<Paths> unroll(const Function& function, const Step& loop, std::optional<Paths> paths,
                              Exits& outer) {
    Exits exits{.returned = std::move(outer.returned)};
    for (int iteration = 0; paths; ++iteration) {
      if (iteration > kMostIterations || builder_.module().cells.size() > kMostCells) {
        throw UserError(
            "no-hardware", loop.location,
            fmt::format("this loop of {} runs for as long as the data say, or too long to unroll, so it has "
                        "no hardware",
                        function.name),
            fmt::format("Give it a fixed bound of at most {} iterations. It may still break early.",
                        kMostIterations));
      }
      paths = run(function, loop.body, std::move(paths), exits);
      merge(function, paths, std::exchange(exits.continued, std::nullopt));
      paths = run(function, loop.tail, std::move(paths), exits);
    }
    outer.returned = std::move(exits.returned);
    return exits.broken;
  }

  Numbers& numbers_;
  ModuleBuilder& builder_;
  const Kernel& kernel_;
  const DatapathLeaves& leaves_;
  std::vector<Net> calls_run_;  // For each call that is being inlined: the predicate under which it runs.
};

}  // namespace

std::vector<Number> build_datapath(Numbers& numbers, const Kernel& kernel, std::span<const ExprPtr> roots,
                                   const DatapathLeaves& leaves) {
  return DatapathBuilder(numbers, kernel, leaves).evaluate(roots, nullptr);
}

}  // namespace kpnc
