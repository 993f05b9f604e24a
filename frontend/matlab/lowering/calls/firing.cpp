#include "frontend/matlab/lowering/calls/firing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "frontend/matlab/lowering/calls/closures.hpp"
#include "frontend/matlab/lowering/calls/firing_interface.hpp"
#include "frontend/matlab/lowering/calls/function_body.hpp"
#include "frontend/matlab/targets/step_target.hpp"
#include "frontend/matlab/values/signs.hpp"

namespace kpnc::matlab {
namespace {

// Constant arguments up to this size are compiled into the function.
constexpr int64_t kLargestConstant = 4096;

void append_parts(std::vector<ExprPtr>& parts, const Scalar& element) {
  for (const ExprPtr& part : element.parts()) parts.push_back(part);
}

Scalar take_result(const ExprPtr& call, size_t& next, const Class& kind) {
  return kind.element([&](size_t, const Type& type) { return make_result(call, next++, type); });
}

// A text that differs for any two classes of fi.
std::string signature_of(const FiClass& kind) {
  const Fimath rules = kind.fimath.value_or(Fimath());
  std::string text =
      fmt::format("{} {} {} {} {} {}", kind.description(), kind.may_lack_fimath, kind.has_scaling,
                  static_cast<int>(rules.rounding), static_cast<int>(rules.overflow), rules.casts_before_sum);
  for (const auto& [mode, word, fraction] : {rules.sum, rules.product})
    text += fmt::format(" {} {} {}", static_cast<int>(mode), word, fraction);
  return text;
}

// An argument as the callee sees it: constants stay, and `import` replaces each array of data. It appends to
// `signature` all that the callee is specialised for.
Tensor imported(const Tensor& value, std::string& signature,
                const std::function<Tensor(const Tensor&)>& import) {
  signature += fmt::format(";{} {} {} {}", value.kind.name(), value.kind.is_complex, shape_text(value.shape),
                           value.kind.is_complex && value.realness == Realness::Complex);
  if (value.kind.fi) signature += signature_of(*value.kind.fi);
  if (value.container) {
    Container whole = *value.container;
    signature += fmt::format("{} {}", static_cast<int>(whole.kind), fmt::join(whole.fields, ","));
    for (Tensor& member : whole.members) member = imported(member, signature, import);
    signature += ")";
    return container_value(std::move(whole), value.shape);
  }
  if (value.closure) {
    auto closure = std::make_shared<Closure>(*value.closure);
    signature += fmt::format("@{}", static_cast<const void*>(closure->source));
    for (auto& [name, captured] : closure->captured)
      captured = imported(captured, signature += " " + name, import);
    signature += ")";
    Tensor handle = value;
    handle.closure = closure;
    return handle;
  }
  const auto constants = value.constants(kLargestConstant);
  if (!constants) return import(value);
  for (const Scalar& element : *constants) {
    for (const ExprPtr& part : element.parts()) signature += fmt::format(" {:x}", part->value.bits);
  }
  return Tensor::table(value.kind, value.shape, *constants).with(value.realness);
}

// Whether the block assigns elements of the variable on every path, at subscripts that look up nothing.
bool always_fills(const Block& block, const std::string& name) {
  const std::function<bool(const Node&)> is_arithmetic = [&](const Node& node) {
    return node.kind != Node::Kind::Apply &&
           std::all_of(node.children.begin(), node.children.end(), is_arithmetic);
  };
  const auto fills = [&](const Node& target) {
    return target.kind == Node::Kind::Apply && target.children[0].text == name &&
           std::all_of(target.children.begin(), target.children.end(), is_arithmetic);
  };
  const std::function<bool(const Command&)> replaces = [&](const Command& command) {
    const bool deletes = command.value.kind == Node::Kind::Matrix && command.value.children.empty();
    return std::ranges::any_of(
               command.targets,
               [&](const Node& target) { return target.text == name || (deletes && fills(target)); }) ||
           std::ranges::any_of(command.body, replaces) || std::ranges::any_of(command.otherwise, replaces);
  };
  bool is_filled = false;
  for (const Command& command : block) {
    const bool fills_now = command.kind == Command::Kind::If
                               ? always_fills(command.body, name) && always_fills(command.otherwise, name)
                           : command.kind == Command::Kind::For
                               ? command.stop_flags.empty() && always_fills(command.body, name)
                               : !replaces(command) && std::ranges::any_of(command.targets, fills);
    is_filled = fills_now || (is_filled && !replaces(command));
  }
  return is_filled;
}

Storage result_storage(StepTarget& steps, CallFrame& frame, const Routine& routine, size_t number) {
  const std::string name = routine.result_name(number);
  Tensor value = result_of(frame, number);
  if (value.container)
    throw NotStatic("bad-result", steps.here, fmt::format("its result '{}' is {}", name, described(value)));
  const Local& local = *frame.scope.find(name);
  if (value.has_uncertain_class && value.kind.type == Kind::F64) throw UncertainClass(steps.here);
  if (local.home && !local.home->layout.is_growable && !value.effort.is_computed) return *local.home;
  Layout layout = steps.layout_for(value.kind, value.shape);
  if (layout.is_growable || value.closure) {
    // A result that a for loop grows is taken to end at the bound that the loop's range gives it.
    const auto is_open = [](const Index& extent) { return extent.is(StepTarget::kDefaultCapacity); };
    if (!always_fills(routine.body, name) || std::any_of(layout.shape.begin(), layout.shape.end(), is_open)) {
      throw NotStatic("not-static", steps.here, fmt::format("the size of its result '{}' is not fixed", name),
                      "Create the result at its largest size, and return the count of elements beside it.");
    }
    steps.require(have_same_shape(value.shape, layout.shape),
                  {fmt::format("in {}, create '{}' at its full size before assigning its elements",
                               routine.name, name)});
    layout.is_growable = false;
    value.shape = layout.shape;
  }
  const Storage storage = steps.allocate(name, layout);
  steps.write_all(storage, value);
  return storage;
}

Firing lower_function(Session& session, const Callee& callee, const Values& arguments, size_t result_count) {
  const Routine& routine = *callee.routine;
  Firing firing;
  StepTarget steps;
  steps.here = session.program().here;
  CallFrame frame(session, steps, callee);
  Values inside;
  std::vector<size_t> ports;  // For each argument, the number of inputs up to its own.
  for (size_t at = 0; at < arguments.size(); ++at) {
    std::string unused;
    inside.push_back(imported(arguments[at], unused, [&](const Tensor& data) {
      firing.inputs.push_back({steps.allocate(routine.parameter_name(at), {data.kind, data.shape})});
      const Tensor view = steps.view(firing.inputs.back().storage, data.shape);
      return data.realness == Realness::Complex ? view.with(data.realness) : view;
    }));
    ports.push_back(firing.inputs.size());
  }
  Scope& scope = frame.scope;
  take_arguments(frame, inside,
                 [&](const std::string& name, const Tensor& leaf) { scope.locals[name] = {leaf}; });
  for (size_t at = 0; at < inside.size(); ++at) {
    if (!inside[at].has_elements() || inside[at].effort.reads == 0) continue;
    scope.adopt(routine.parameter_name(at), firing.inputs[ports[at] - 1].storage);
    scope.locals[routine.parameter_name(at)].value.realness = inside[at].realness;
  }
  run_body(frame, arguments.size(), result_count);
  for (size_t at = 0; at < result_count; ++at)
    firing.outputs.push_back({result_storage(steps, frame, routine, at)});
  const auto is_large = [](const Firing::Port& port) {
    return count_of(port.storage.layout.shape).most() > kMostScalarsForAnArray;
  };
  if (!session.decisions.fires_on_arrays &&
      (steps.has_guessed_room() || std::ranges::any_of(firing.inputs, is_large) ||
       std::ranges::any_of(firing.outputs, is_large)))
    throw NotStatic("too-large", session.program().here, "its arrays are too large for one firing");
  for (size_t at = 0; at < result_count; ++at)
    firing.stays_complex.push_back(frame.scope.find(routine.result_name(at))->value.realness ==
                                   Realness::Complex);
  Function function = std::move(steps).finish();
  function.name = routine.name;
  // A helper of the library is named after the built-in function that called it.
  for (auto caller = session.callers.rbegin();
       function.name.starts_with("internal_") && caller != session.callers.rend(); ++caller)
    function.name = caller->routine ? caller->routine->name : function.name;
  function.location = callee.is_library ? session.program().here : routine.location;
  add_to_kernel(session.program().kernel(), std::move(function), firing);
  decide_signs(session.program().kernel().functions[firing.function]);
  return firing;
}

// Walks an array column by column, with each element's offset in the function's state.
void for_each_offset(ProgramTarget& program, const Shape& shape,
                     const std::function<void(const Subscripts&, const ExprPtr&)>& body) {
  program.for_each(shape,
                   [&](const Subscripts& point) { body(point, (position_in(shape, point) - 1).expr()); });
}

ExprPtr make_firing_call(ProgramTarget& program, const Firing& firing, const Values& data) {
  std::vector<ExprPtr> scalars;
  for (size_t at = 0; at < data.size(); ++at) {
    const Firing::Port& port = firing.inputs[at];
    if (!port.mover) {
      for (const Scalar& element : data[at].elements()) append_parts(scalars, element);
      continue;
    }
    for_each_offset(program, data[at].shape, [&](const Subscripts& point, const ExprPtr& offset) {
      std::vector<ExprPtr> parts = {offset};
      append_parts(parts, data[at].at(point));
      program.store({}, {make_call(*port.mover, program.guard(), parts, program.here)});
    });
  }
  return make_call(firing.function, program.guard(), scalars, program.here);
}

// Emits the call, and copies its results to `destinations`.
void store_outputs(ProgramTarget& program, const Firing& firing, const ExprPtr& call,
                   const std::vector<Storage>& destinations) {
  std::vector<Write> writes;
  size_t next = 0;
  for (size_t at = 0; at < destinations.size(); ++at) {
    const Layout& layout = destinations[at].layout;
    for (int64_t position = 1; !firing.outputs[at].mover && position <= count_of(layout.shape).most();
         ++position) {
      writes.push_back(
          {destinations[at], subscripts_at(layout.shape, position), take_result(call, next, layout.kind)});
    }
  }
  program.store(writes, {call});
  for (size_t at = 0; at < destinations.size(); ++at) {
    if (!firing.outputs[at].mover) continue;
    const Layout& layout = destinations[at].layout;
    for_each_offset(program, layout.shape, [&](const Subscripts& point, const ExprPtr& offset) {
      size_t first = 0;
      const ExprPtr get = make_call(*firing.outputs[at].mover, program.guard(), {offset}, program.here);
      program.store({{destinations[at], point, take_result(get, first, layout.kind)}});
    });
  }
}

}  // namespace

Values fire(Session& session, const Callee& callee, const Values& arguments, size_t result_count) {
  ProgramTarget& program = session.program();
  std::string signature = fmt::format("{} {}", static_cast<const void*>(callee.routine), result_count);
  Values data;
  for (const Tensor& argument : arguments) {
    imported(argument, signature, [&](const Tensor& value) {
      if (value.has_uncertain_class)
        throw NotStatic("class-varies", program.here, "the class of an argument depends on the path taken");
      if (!value.count().constant()) {
        throw NotStatic("not-static", program.here, "the size of an argument is not fixed",
                        "Fix the sizes with --param or --input, and pass whole arrays.");
      }
      return data.emplace_back(value);
    });
  }
  if (!program.firings().contains(signature)) {
    const auto lowered = std::make_shared<Firing>(lower_function(session, callee, arguments, result_count));
    program.firings().emplace(signature, lowered);
  }
  const std::shared_ptr<const Firing> firing = program.firings().at(signature);
  const ExprPtr call = make_firing_call(program, *firing, data);

  Values results;
  const auto with_realness = [&] {
    for (size_t at = 0; at < results.size(); ++at) {
      if (firing->stays_complex[at]) results[at].realness = Realness::Complex;
    }
    return results;
  };
  const auto is_scalar = [](const Firing::Port& port) { return count_of(port.storage.layout.shape).is(1); };
  if (!program.kernel().functions[firing->function].state &&
      std::all_of(firing->outputs.begin(), firing->outputs.end(), is_scalar)) {
    size_t next = 0;
    for (const Firing::Port& port : firing->outputs) {
      results.emplace_back(take_result(call, next, port.storage.layout.kind)).kind = port.storage.layout.kind;
      results.back().effort.is_computed = true;
    }
    return with_realness();
  }
  std::vector<Storage> destinations;
  for (size_t at = 0; at < result_count; ++at) {
    destinations.push_back(
        program.allocate(callee.routine->result_name(at), firing->outputs[at].storage.layout));
  }
  store_outputs(program, *firing, call, destinations);
  for (size_t at = 0; at < result_count; ++at)
    results.push_back(program.view(destinations[at], destinations[at].layout.shape));
  return with_realness();
}

}  // namespace kpnc::matlab
