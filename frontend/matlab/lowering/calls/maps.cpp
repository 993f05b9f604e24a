#include "frontend/matlab/lowering/calls/maps.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/builtins/builtins.hpp"
#include "frontend/matlab/builtins/containers.hpp"
#include "frontend/matlab/lowering/calls/special_calls.hpp"

namespace kpnc::matlab {
namespace {

// Removes 'UniformOutput' and its value from the arguments, and returns that value.
bool is_uniform(Call& call) {
  Values& arguments = call.arguments;
  const size_t count = arguments.size();
  const std::string option = count >= 4 ? call.option(count - 2) : "";
  if (option == "errorhandler") call.unsupported();
  if (option.size() < 2 || !std::string("uniformoutput").starts_with(option)) return true;
  const bool is_wanted = call.target.to_constant(arguments.back(), "UniformOutput") != 0;
  arguments.resize(count - 2);
  return is_wanted;
}

// The elements, cells or fields of one argument, in the order of the calls.
Values parts_of(Call& call, const Tensor& whole, const Shape& shape) {
  if (call.name == "structfun") return whole.container->members;
  if (!holds(have_same_shape(whole.shape, shape)))
    refuse("wrong-shape", fmt::format("the arrays of {} differ in size", call.name));
  if (call.name == "cellfun" && !is_cell(whole))
    refuse("wrong-class", "cellfun takes cell arrays, and this is " + described(whole));
  Values parts;
  if (whole.container) parts = items_of(whole);
  for (Tensor& part : parts) {
    if (call.name == "arrayfun" && is_cell(whole)) part = cell_row({part});
  }
  for (int64_t at = 1; !whole.container && at <= count_of(shape).most(); ++at)
    parts.push_back(subscripted(call.target, whole, {Tensor(Scalar::counting(at))}, ""));
  return parts;
}

// arrayfun(f, a, ...) with one result, as a loop.
Tensor map_elements(CallFrame& frame, const Values& arguments) {
  const OpenTest open(frame.session);
  const Shape& shape = arguments[1].shape;
  for (size_t at = 2; at < arguments.size(); ++at) {
    frame.target.require(have_same_shape(shape, arguments[at].shape),
                         "the arrays of arrayfun differ in size");
  }
  const auto value_at = [&](const Subscripts& point) {
    Values elements = {arguments[0]};
    for (size_t at = 1; at < arguments.size(); ++at) {
      Tensor& element = elements.emplace_back(arguments[at].at(point));
      element.kind = arguments[at].kind;
      element.has_uncertain_class = arguments[at].has_uncertain_class;
    }
    const Values values = call_special(frame, "feval", elements, 1).value();
    if (values.empty()) refuse("argument-count", "the function of arrayfun gives too few results");
    return values[0];
  };
  // The first pass only finds the class.
  std::optional<Tensor> sample;
  const Target::Action undo = frame.target.checkpoint();
  frame.target.for_each(shape, [&](const Subscripts& point) { sample = value_at(point); });
  undo();
  if (!sample) return {Scalar::number(0), shape};
  const Storage results = frame.target.allocate_temporary("mapped", sample->kind, shape);
  frame.target.for_each(shape, [&](const Subscripts& point) {
    frame.target.store({{results, point, frame.target.to_scalar(value_at(point), "the function's result")}});
  });
  Tensor mapped = frame.target.view(results, shape);
  mapped.has_uncertain_class = sample->has_uncertain_class;
  return mapped;
}

}  // namespace

Values map_function(CallFrame& frame, const std::string& name, const Values& arguments, size_t count) {
  Call map{name, frame.target, arguments, count};
  const bool is_array = is_uniform(map);
  if (map.arguments.size() < 2) map.unsupported();
  if (is_array && count <= 1 && name == "arrayfun" && !has_container(map.arguments))
    return {map_elements(frame, map.arguments)};
  const Tensor first = map.arguments[1] = surely_set(frame.target, map.arguments[1]);
  if (name == "structfun" && (!is_one_struct(first) || map.arguments.size() > 2)) map.unsupported();
  if (name == "structfun") check_order_of_fields(first);
  frame.session.looks_at_fields |= name == "structfun";
  const Shape shape = name == "structfun"
                          ? Shape{std::ssize(first.container->fields), 1}
                          : constant_shape(frame.target, first.shape, "the size of what " + name + " walks");
  check_item_count(count_of(shape));
  std::vector<Values> calls(static_cast<size_t>(count_of(shape).most()), {map.arguments[0]});
  for (size_t at = 1; at < map.arguments.size(); ++at) {
    auto next = calls.begin();
    for (const Tensor& part : parts_of(map, map.arguments[at], shape)) (next++)->push_back(part);
  }
  std::vector<Values> gathered(std::max<size_t>(count, 1));
  for (const Values& words : calls) {
    const Values results = call_special(frame, "feval", words, count).value();
    if (results.size() < count)
      refuse("argument-count", fmt::format("the function of {} gives too few results", name));
    for (size_t at = 0; at < count; ++at) {
      if (is_array && !results[at].is_scalar()) frame.target.to_scalar(results[at], "the function's result");
      gathered[at].push_back(results[at]);
    }
  }
  if (count == 0) return {};
  Values results;
  for (Values& members : gathered) {
    if (is_array && !has_container(members)) {
      results.push_back(reshaped(concatenated(frame.target, 0, members), shape));
    } else if (is_array) {
      results.push_back(with_items(members[0], shape, members));
    } else {
      results.push_back(name == "structfun" ? struct_value(first.container->fields, members)
                                            : cell_value(shape, members));
    }
  }
  return results;
}

}  // namespace kpnc::matlab
