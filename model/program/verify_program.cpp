#include "model/program/verify_program.hpp"

#include <algorithm>
#include <set>

namespace kpnc {
namespace {

bool is_number(const Type& type) { return type.kind <= Kind::F64; }

// make_op knows what each operation takes.
bool is_well_typed(const Expr& node) {
  try {
    return make_op(node.op, node.operands)->type == node.type;
  } catch (const InternalError&) {
    return false;
  }
}

bool has_types(std::span<const ExprPtr> values, std::span<const Variable> variables,
               const std::vector<size_t>& numbers) {
  return std::ranges::equal(values, numbers, [&](const ExprPtr& value, size_t number) {
    return value->type == variables[number].type;
  });
}

bool are_scalars(std::span<const Variable> variables, const std::vector<size_t>& numbers) {
  return std::ranges::all_of(
      numbers, [&](size_t number) { return number < variables.size() && !variables[number].length; });
}

void verify_call(const Invariants& check, const Expr& call, const ExprScope& scope) {
  check.require(call.slot < scope.functions.size(), "a call names an earlier function");
  check.require(call.type == Kind::Tuple && !call.operands.empty() && call.operands[0]->type == Kind::Bool,
                "a call has a guard");
  const Function& function = scope.functions[call.slot];
  check.require(has_types(std::span(call.operands).subspan(1), function.variables, function.arguments),
                "a call has the arguments of its function");
}

// The node's operands have been verified already.
void verify_node(const Invariants& check, const Expr& node, const ExprScope& scope) {
  const Expr* only = node.operands.size() == 1 ? node.operands[0].get() : nullptr;
  const Variable* variable = node.slot < scope.variables.size() ? &scope.variables[node.slot] : nullptr;
  check.require(node.op >= Op::Load || node.operands.empty(), "a leaf has no operands");
  switch (node.op) {
    case Op::Constant: return check.require(node.type != Kind::Tuple, "a constant is one value");
    case Op::Operand:
      return check.require(node.slot < scope.operands.size() && scope.operands[node.slot] == node.type,
                           "an operand has its type");
    case Op::Index:
      return check.require(node.slot < scope.indices && node.type == Kind::I64, "an index exists");
    case Op::Test: return check.require(node.slot < scope.tests && node.type == Kind::Bool, "a test exists");
    case Op::Variable:
      return check.require(variable != nullptr && !variable->length && variable->type == node.type,
                           "a variable is a scalar of its type");
    case Op::Element:
      return check.require(variable != nullptr && variable->length && variable->type == node.type &&
                               only != nullptr && only->type == Kind::I64,
                           "an element lies at an int64 offset in an array of its type");
    case Op::Call: return verify_call(check, node, scope);
    case Op::Result: {
      check.require(only != nullptr && only->op == Op::Call, "a result is that of a call");
      const Function& function = scope.functions[only->slot];
      return check.require(node.slot < function.results.size() &&
                               function.variables[function.results[node.slot]].type == node.type,
                           "a result has the type that its function gives");
    }
    case Op::Load:
      return check.require(node.operands.size() == 2 && node.operands[1]->type == Kind::I64,
                           "a table is read at one int64 offset");
    case Op::Reinterpret:
      return check.require(only != nullptr && only->type.is_float() != node.type.is_float() &&
                               only->type.bits() == node.type.bits(),
                           "bits pass between a float and an integer of one width");
    case Op::Convert:
    case Op::Saturate:
      return check.require(only != nullptr && is_number(only->type) &&
                               (node.op == Op::Convert ? is_number(node.type) : node.type.is_integer()),
                           "numbers are converted, and only integers saturate");
    default: return check.require(is_well_typed(node), "an operation takes its operands' types");
  }
}

void verify_steps(const Invariants& check, const Function& function, const ExprScope& scope,
                  std::span<const Step> steps, bool is_in_loop) {
  for (const Step& step : steps) {
    verify_expressions(check, step.values, scope);
    for (const ExprPtr& node : in_evaluation_order(step.values)) {
      if (node->op != Op::Call) continue;
      const std::optional<size_t>& state = scope.functions[node->slot].state;
      check.require(!state || state == function.state, "a function calls none with another state");
    }
    const std::span<const ExprPtr> values = step.values;
    const size_t count = step.variables.size();
    switch (step.kind) {
      case Step::Kind::Assign:
        check.require(are_scalars(scope.variables, step.variables) && count <= values.size() &&
                          has_types(values.first(count), scope.variables, step.variables),
                      "an assignment gives each scalar a value of its type");
        break;
      case Step::Kind::Store:
        check.require(count == 1 && step.variables[0] < scope.variables.size() &&
                          scope.variables[step.variables[0]].length && values.size() == 2 &&
                          values[0]->type == Kind::I64 &&
                          has_types(values.last(1), scope.variables, step.variables),
                      "a store has an array, an int64 offset and a value of the array's type");
        break;
      case Step::Kind::If:
        check.require(values.size() == 1 && values[0]->type == Kind::Bool, "a test is logical");
        break;
      case Step::Kind::Break:
      case Step::Kind::Continue: check.require(is_in_loop, "a break or a continue is in a loop"); break;
      default: break;
    }
    const bool is_loop = step.kind == Step::Kind::Loop;
    check.require(is_loop || step.kind == Step::Kind::If || (step.body.empty() && step.tail.empty()),
                  "only tests and loops hold steps");
    verify_steps(check, function, scope, step.body, is_in_loop || is_loop);
    verify_steps(check, function, scope, step.tail, is_in_loop || is_loop);
  }
}

bool has_only_known_sizes(const Kernel& kernel, const isl::set& set) {
  const std::vector<std::string> names = parameter_names(set);
  for (unsigned at = 0; at < names.size(); ++at) {
    if (std::ranges::count(kernel.parameters, names[at]) == 0 &&
        isl_set_involves_dims(set.get(), isl_dim_param, at, 1) == isl_bool_true)
      return false;
  }
  return true;
}

void verify_binding(const Invariants& check, const Kernel& kernel, const Binding& binding) {
  check.require(
      int{binding.array.has_value()} + int{binding.parameter.has_value()} + int{binding.fixed.has_value()} <=
          1,
      "a binding is an array, a size or a fixed value");
  for (const std::optional<size_t>& array : {binding.array, binding.imaginary}) {
    check.require(!array || (*array < kernel.arrays.size() && kernel.arrays[*array].type == binding.type),
                  "a binding has an array of its type");
  }
  check.require(!binding.parameter || std::ranges::count(kernel.parameters, *binding.parameter) == 1,
                "a binding's size is one of the kernel's");
}

void verify_ranks(const Invariants& check, const Kernel& kernel, const Statement& statement,
                  const Access& access) {
  check.require(access.array < kernel.arrays.size(), "an access names an array");
  const isl::map element = access.element.as_map();
  check.require(element.domain_tuple_dim() == statement.counters.size() &&
                    element.range_tuple_dim() == kernel.arrays[access.array].dimensions.size(),
                "an access leads from a firing to a subscript for each dimension");
}

// Whether position `first` precedes `second`, and neither is a prefix of the other.
bool comes_before(const std::vector<int>& first, const std::vector<int>& second) {
  const auto [one, other] = std::ranges::mismatch(first, second);
  return one != first.end() && other != second.end() && *one < *other;
}

}  // namespace

void verify_expressions(const Invariants& check, std::span<const ExprPtr> roots, const ExprScope& scope) {
  check.require(std::ranges::count(roots, ExprPtr()) == 0, "a value has an expression");
  for (const ExprPtr& node : in_evaluation_order(roots)) verify_node(check, *node, scope);
}

void verify_function(const Invariants& check, const Kernel& kernel, size_t number) {
  const Function& function = kernel.functions[number];
  check.require(are_scalars(function.variables, function.arguments) &&
                    are_scalars(function.variables, function.results),
                "arguments and results are scalar variables");
  check.require(!function.is_linked || function.body.empty(), "a linked function has no body");
  check.require(!function.state || *function.state < kernel.states.size(), "a function's state exists");
  for (const Variable& variable : function.variables) {
    if (!variable.state_slot) continue;
    check.require(function.state && *variable.state_slot < kernel.states[*function.state].variables.size(),
                  "a lasting variable has a place in the function's state");
    const Variable& kept = kernel.states[*function.state].variables[*variable.state_slot];
    check.require(kept.type == variable.type && kept.length == variable.length,
                  "a lasting variable has the type and length of its place");
  }
  const ExprScope scope{.variables = function.variables,
                        .functions = std::span(kernel.functions).first(number)};
  verify_steps(check, function, scope, function.body, false);
}

void verify_kernel(const Invariants& check, const Kernel& kernel) {
  check.require(has_only_known_sizes(kernel, kernel.context),
                "the context speaks of the kernel's sizes alone");
  check.require(!kernel.context.is_empty(), "the kernel is valid at some sizes");
  for (const Binding& argument : kernel.arguments) verify_binding(check.at(argument.name), kernel, argument);
  for (const Binding& result : kernel.results) {
    verify_binding(check.at(result.name), kernel, result);
    check.at(result.name)
        .require(!result.array || kernel.arrays[*result.array].is_output, "a result's array is an output");
  }
  for (size_t at = 0; at < kernel.functions.size(); ++at)
    verify_function(check.at(kernel.functions[at].name), kernel, at);
}

void verify_computation(const Invariants& check, const Kernel& kernel, const Computation& computation,
                        std::span<const Type> operands) {
  const size_t rank = rank_of(computation.domain);
  check.require(computation.counters.size() == rank, "each coordinate has a counter");
  check.require(has_only_known_sizes(kernel, computation.domain),
                "a domain depends on the kernel's sizes alone");
  for (const isl::set& test : computation.tests)
    check.require(rank_of(test) == rank, "a test is a set of firings");
  const std::vector<ExprPtr> roots = roots_of(computation);
  verify_expressions(check, roots,
                     {operands, computation.indices.size(), computation.tests.size(), {}, kernel.functions});
  for (const ExprPtr& node : in_evaluation_order(roots)) {
    const bool has_state = node->op == Op::Call && kernel.functions[node->slot].state;
    check.require(std::ranges::count(computation.calls, node) == (has_state ? 1 : 0),
                  "the calls with state, and no others, are listed once");
  }
}

void verify_statement(const Invariants& check, const Kernel& kernel, const Statement& statement) {
  std::vector<Type> operands;
  for (const Read& read : statement.reads) {
    verify_ranks(check, kernel, statement, read);
    operands.push_back(kernel.arrays[read.array].type);
  }
  verify_computation(check, kernel, statement, operands);
  check.require(statement.writes.size() == statement.values.size(), "each value is written");
  for (size_t at = 0; at < statement.writes.size(); ++at) {
    verify_ranks(check, kernel, statement, statement.writes[at]);
    check.require(statement.values[at]->type == kernel.arrays[statement.writes[at].array].type,
                  "a value has its array's type");
  }
  check.require(statement.position.size() == statement.counters.size() + 1,
                "a position passes through each loop");
}

void verify_accesses(const Invariants& check, const Kernel& kernel, const Statement& statement) {
  const isl::set firings = statement.domain.intersect_params(kernel.context);
  const auto stays_inside = [&](const Access& access) {
    const Array& array = kernel.arrays[access.array];
    return array.dimensions.empty() || firings.apply(access.element.as_map()).is_subset(elements_of(array));
  };
  for (const Access& write : statement.writes) {
    check.require(firings.is_subset(write.element.domain()), "every firing writes");
    check.require(stays_inside(write), "a write stays in its array");
  }
  // Only reads of inputs are checked. Other arrays may be sized to what is written, and a read beyond that is
  // the user's fault, which the dataflow analysis reports.
  for (const Read& read : statement.reads)
    check.require(!kernel.arrays[read.array].is_input || stays_inside(read), "a read stays in its argument");
}

void verify(const Program& program, std::string_view after_pass) {
  const Invariants whole(after_pass);
  verify_kernel(whole, program.kernel);
  std::set<std::string> names;
  const Statement* before = nullptr;
  for (const Statement& statement : program.statements) {
    const Invariants check = whole.at(statement.name);
    check.require(names.insert(statement.name).second, "a statement has a name of its own");
    verify_statement(check, program.kernel, statement);
    verify_accesses(check, program.kernel, statement);
    check.require(before == nullptr || comes_before(before->position, statement.position),
                  "statements come in the order of their positions");
    before = &statement;
  }
}

}  // namespace kpnc
