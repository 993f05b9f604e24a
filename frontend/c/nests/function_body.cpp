#include "frontend/c/nests/function_body.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/refusals.hpp"
#include "frontend/c/syntax/library_functions.hpp"
#include "frontend/c/syntax/usage.hpp"

namespace kpnc::c_source {
namespace {

using StepKind = Step::Kind;

class BodyWriter {
 public:
  BodyWriter(const Routine& routine, Kernel& kernel)
      : kernel_(kernel), function_{routine.name, routine.location} {
    for (const Declaration* argument : routine.arguments)
      function_.arguments.push_back(slot(*argument, routine.location));
    if (routine.result) function_.results.push_back(temporary("result", *routine.result));
    function_.body = steps_of([&] { run(*routine.body); });
  }

  Function finish() && { return std::move(function_); }

 private:
  struct Place {
    size_t variable;
    ExprPtr offset;  // Null for a scalar.
  };

  std::vector<Step> steps_of(const std::function<void()>& write) {
    std::vector<Step> steps;
    std::swap(steps, steps_);
    write();
    std::swap(steps, steps_);
    return steps;
  }

  size_t temporary(const std::string& name, const Type& type) {
    function_.variables.push_back({name, type});
    return function_.variables.size() - 1;
  }

  // The number of elements in what remains of an array after `level` subscripts.
  static size_t length_of(const Declaration& variable, size_t level) {
    size_t length = 1;
    for (const NodePtr& extent : std::span(variable.extents).subspan(level)) {
      const ExprPtr constant = extent ? constant_expression(*extent) : nullptr;
      if (!constant) {
        throw UserError("symbolic-sizes", variable.location,
                        fmt::format("{} has no fixed size, in a function on scalars", variable.name),
                        "Give it a constant size.");
      }
      length *= constant->value.bits;
    }
    return length;
  }

  size_t slot(const Declaration& variable, const Location& use) {
    if (slots_.contains(&variable)) return slots_.at(&variable);
    check_static(variable, use);
    const size_t made = slots_[&variable] = temporary(variable.name, *variable.type.element);
    if (variable.type.rank > 0) function_.variables[made].length = length_of(variable, 0);
    return made;
  }

  ExprPtr load(const Place& place) const {
    const Type& type = function_.variables[place.variable].type;
    return place.offset ? make_element(place.variable, type, place.offset)
                        : make_leaf(Op::Variable, type, place.variable);
  }

  void store(const Place& place, const ExprPtr& value, const Location& location) {
    const ExprPtr converted = convert(function_.variables[place.variable].type, value, location);
    if (place.offset) {
      steps_.push_back({StepKind::Store, location, {place.variable}, {place.offset, converted}});
    } else {
      steps_.push_back({StepKind::Assign, location, {place.variable}, {converted}});
    }
  }

  // The value as it is now, whatever later steps do.
  ExprPtr held(const ExprPtr& value, const Location& location) {
    const Place place{temporary("held", value->type)};
    store(place, value, location);
    return load(place);
  }

  void add_if(
      const ExprPtr& test, const std::function<void()>& then,
      const std::function<void()>& otherwise = [] {}) {
    std::vector<Step> body = steps_of(then);
    std::vector<Step> tail = steps_of(otherwise);
    steps_.push_back({StepKind::If, test->location, {}, {test}, std::move(body), std::move(tail)});
  }

  // An array after `level` subscripts, which lead to the element at `offset`.
  struct Part {
    const Declaration* array;
    size_t level;
    ExprPtr offset;
  };

  Part part_of(const Node& node) {
    if (node.form == Form::Variable) return {node.variable, 0, make_constant(Kind::I64)};
    if (node.form != Form::Deref && node.form != Form::Binary) refuse_unsupported(node);
    Part part = part_of(node[0]);
    if (node.form == Form::Deref) return {part.array, part.level + 1, part.offset};
    const ExprPtr stride = make_constant(Kind::I64, Value{length_of(*part.array, part.level + 1)});
    part.offset =
        make_op(node.op, {part.offset, make_op(Op::Mul, {convert(Kind::I64, value(node[1])), stride})});
    return part;
  }

  Place place_of(const Node& node) {
    if (node.form == Form::Variable) return {slot(*node.variable, node.location)};
    const Part part = part_of(node);
    return {slot(*part.array, node.location), part.offset};
  }

  ExprPtr element(const Node& node) {
    const Part part = part_of(node);
    check_static(*part.array, node.location);
    const std::vector<ExprPtr> table = constant_table(*part.array);
    return table.empty() ? load({slot(*part.array, node.location), part.offset})
                         : select_by_offset(table, part.offset);
  }

  ExprPtr assignment(const Node& node) {
    Place place = place_of(node[0]);
    if (place.offset) place.offset = held(place.offset, node.location);
    const ExprPtr right = value(node[1]);
    const ExprPtr old = node.form == Form::PostUpdate ? held(load(place), node.location) : load(place);
    store(place, node.form == Form::Assign ? right : binary(node.op, old, right, node.location),
          node.location);
    return old;
  }

  ExprPtr choice(const Node& node) {
    const ExprPtr test = truth_of(value(node[0]));
    const auto arm = [&](bool holds) {
      if (node.form == Form::Conditional) return value(node[holds ? 1 : 2]);
      return convert(Kind::I32,
                     holds == (node.form == Form::And) ? truth_of(value(node[1])) : make_bool(holds));
    };
    if (!has_effects(node) && !contains(node, [](const Node& part) { return part.form == Form::Call; }))
      return make_op(Op::Select, {test, arm(true), arm(false)}, node.location);
    const Place chosen{temporary("chosen", *node.type.element)};
    add_if(
        test, [&] { store(chosen, arm(true), node.location); },
        [&] { store(chosen, arm(false), node.location); });
    return load(chosen);
  }

  std::vector<ExprPtr> arguments_of(const Node& call) {
    std::vector<ExprPtr> arguments;
    for (const NodePtr& argument : call.children) arguments.push_back(value(*argument));
    return arguments;
  }

  ExprPtr call(const Node& node) {
    const size_t callee = function_for(*node.callee, kernel_);
    // A function without a prototype is given promoted numbers.
    std::vector<ExprPtr> arguments = arguments_of(node);
    for (size_t at = 0; at < arguments.size(); ++at)
      arguments[at] = convert(*node.callee->arguments[at]->type.element, arguments[at]);
    const ExprPtr made = make_call(callee, make_bool(true), arguments, node.location);
    if (node.callee->result) return held(make_result(made, 0, *node.callee->result), node.location);
    steps_.push_back({StepKind::Assign, node.location, {}, {made}});
    return nullptr;
  }

  ExprPtr value(const Node& node) {
    if (ExprPtr constant = constant_expression(node)) return constant;
    if (node.variable != nullptr) check_static(*node.variable, node.location);
    if (node.type.rank > 0 || !node.type.element) refuse_unsupported(node);
    const Type& type = *node.type.element;
    switch (node.form) {
      case Form::Variable: return load(place_of(node));
      case Form::Deref: return element(node);
      case Form::Cast: return convert(type, value(node[0]), node.location);
      case Form::Unary: return make_op(node.op, {value(node[0])}, node.location);
      case Form::Binary: {
        const std::vector<ExprPtr> sides = arguments_of(node);
        return convert(type, binary(node.op, sides[0], sides[1], node.location));
      }
      case Form::Not: return convert(type, make_op(Op::Not, {truth_of(value(node[0]))}, node.location));
      case Form::And:
      case Form::Or:
      case Form::Conditional: return choice(node);
      case Form::Comma: run(node[0]); return value(node[1]);
      case Form::Assign:
      case Form::Update:
      case Form::PostUpdate: return assignment(node);
      case Form::Call: return call(node);
      case Form::Library: return library_call(node, [&] { return arguments_of(node); });
      default: refuse_unsupported(node);
    }
  }

  void declare(const Declaration& variable) {
    if (!constant_table(variable).empty()) return;
    const size_t at = slot(variable, variable.location);
    if (variable.initial) store({at}, value(*variable.initial), variable.location);
    for (size_t offset = 0; variable.elements && offset < length_of(variable, 0); ++offset) {
      const NodePtr given = offset < variable.elements->size() ? (*variable.elements)[offset] : nullptr;
      store({at, make_constant(Kind::I64, Value{offset})}, given ? value(*given) : make_bool(false),
            variable.location);
    }
  }

  void loop(const Node& node) {
    const auto leave_unless_true = [&] {
      add_if(make_op(Op::Not, {truth_of(value(node[0]))}), [&] {
        steps_.push_back({StepKind::Break, node.location});
      });
    };
    std::optional<Place> has_run;
    if (node.form == Form::DoLoop)
      store(has_run.emplace(Place{temporary("has_run", Kind::Bool)}), make_bool(false), node.location);
    std::vector<Step> body = steps_of([&] {
      if (has_run) {
        add_if(load(*has_run), leave_unless_true);
        store(*has_run, make_bool(true), node.location);
      } else {
        leave_unless_true();
      }
      run(node[1]);
    });
    std::vector<Step> tail = steps_of([&] { run(node[2]); });
    steps_.push_back({StepKind::Loop, node.location, {}, {}, std::move(body), std::move(tail)});
  }

  void run(const Node& node) {
    if (ends_program(node)) {
      steps_.push_back({.kind = StepKind::Fail,
                        .location = node.location,
                        .message = function_.name + " ends the program here"});
      return;
    }
    switch (node.form) {
      case Form::Block:
      case Form::Comma:
      case Form::Cast:
        for (const NodePtr& child : node.children) run(*child);
        return;
      case Form::Declare: return declare(*node.variable);
      case Form::If:
      case Form::Conditional:
        return add_if(
            truth_of(value(node[0])), [&] { run(node[1]); }, [&] { run(node[2]); });
      case Form::Loop:
      case Form::DoLoop: return loop(node);
      case Form::Break: return steps_.push_back({StepKind::Break, node.location});
      case Form::Continue: return steps_.push_back({StepKind::Continue, node.location});
      case Form::Return:
        if (!node.children.empty() && !function_.results.empty())
          store({function_.results[0]}, value(node[0]), node.location);
        return steps_.push_back({StepKind::Return, node.location});
      case Form::Call: call(node); return;
      case Form::Library: library_call(node, [&] { return arguments_of(node); }); return;
      default: value(node);
    }
  }

  Kernel& kernel_;
  Function function_;
  std::vector<Step> steps_;
  std::map<const Declaration*, size_t> slots_;
};

}  // namespace

size_t function_for(const Routine& routine, Kernel& kernel) {
  const auto known = std::find_if(kernel.functions.begin(), kernel.functions.end(),
                                  [&](const Function& function) { return function.name == routine.name; });
  if (known != kernel.functions.end()) return static_cast<size_t>(known - kernel.functions.begin());
  Function function = BodyWriter(routine, kernel).finish();
  kernel.functions.push_back(std::move(function));
  return kernel.functions.size() - 1;
}

}  // namespace kpnc::c_source
