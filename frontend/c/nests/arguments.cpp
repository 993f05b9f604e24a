#include "frontend/c/nests/arguments.hpp"

#include <fmt/core.h>

#include "frontend/c/nests/numbers.hpp"
#include "frontend/c/nests/variables.hpp"
#include "frontend/c/read_c.hpp"
#include "frontend/c/refusals.hpp"
#include "model/program/context.hpp"
#include "model/program/footprint.hpp"

namespace kpnc::c_source {
namespace {

void add_written_arguments(Program& program) {
  Kernel& kernel = program.kernel;
  for (const Statement& statement : program.statements) {
    for (const Access& write : statement.writes)
      kernel.arrays[write.array].is_output |= kernel.arrays[write.array].is_input;
  }
  for (const Binding& argument : kernel.arguments) {
    if (argument.array && kernel.arrays[*argument.array].is_output) kernel.results.push_back(argument);
  }
}

// The scalar becomes a constant, a symbolic size, or data.
Binding bind_scalar(NestWalk& walk, const Declaration& variable) {
  const Type& type = *variable.type.element;
  Kernel& kernel = walk.builder.kernel();
  Binding binding{variable.name, type};
  const bool is_result = walk.boundary.is_changed(variable) && walk.boundary.is_wanted_afterwards(variable);
  const size_t array = walk.storages[add_storage(walk, variable)].array;
  std::optional<Number> initial;
  if (const std::optional<int64_t> fixed =
          type.is_float() ? std::nullopt : walk.boundary.fixed_value(variable, walk.usage.control)) {
    binding.fixed = {Value::of_int(*fixed)};
    initial = number_of(walk, make_constant(type, Value::of_int(*fixed)), std::nullopt);
  } else if (walk.usage.control.contains(&variable) && walk.boundary.needs_first_value(variable)) {
    binding.parameter = kernel.parameters.emplace_back(variable.name);
    const isl::pw_aff size = parameter_aff(variable.name);
    if (!type.is_signed() || type.bits() < 32)
      kernel.context = kernel.context.intersect(size.ge_set(constant_aff(type.lowest())));
    if (type.bits() < 32)
      kernel.context =
          kernel.context.intersect(size.le_set(constant_aff(static_cast<int64_t>(type.highest()))));
    if (type == Kind::I32)
      walk.sizes_that_fit_int =
          walk.sizes_that_fit_int.intersect(walk.iterations.integers().fitting(type, size).params());
    if (type == Kind::U32) walk.iterations.limit_size_bits(31);
    initial = number_of(walk, type, size);
  } else if (walk.boundary.is_changed(variable) && !is_result) {
    binding.array = walk.builder.add_array({variable.name, type, {}, variable.location, true});
    initial = {walk.builder.read(*binding.array, {}, variable.location)};
  } else {
    binding.array = array;
    kernel.arrays[array].is_input = true;
    return binding;
  }
  kernel.arrays[array].is_output = is_result;
  if (is_result) kernel.results.push_back({.name = variable.name, .type = type, .array = array});
  walk.statement.set_location(variable.location);
  store(walk, walk.storages.place_of(variable, variable.location), *initial, variable.location);
  walk.statement.flush();
  return binding;
}

Binding bind_array(NestWalk& walk, const Declaration& variable) {
  const size_t array =
      walk.storages[add_storage(walk, variable, walk.boundary.has_declared_length(variable))].array;
  walk.builder.kernel().arrays[array].is_input = true;
  return {.name = variable.name, .type = *variable.type.element, .array = array};
}

// Sets the first extent from the array's --input or --arg, or else from its accesses.
void close_open_array(const NestWalk& walk, const VariableStorage& storage, Program& program) {
  Kernel& kernel = program.kernel;
  Array& array = kernel.arrays[storage.array];
  const isl::set touched = touched_elements(program, storage.array);
  isl::pw_aff first =
      highest(touched, 0).add_constant(1).union_add(constant_aff(0).subtract_domain(touched.params()));
  const ArgumentSpec* spec = array.is_input ? walk.boundary.spec_of(*storage.variable) : nullptr;
  int64_t count = spec == nullptr ? -1 : given_extents(*spec, 1, walk.options.parameters)[0].value_or(-1);
  for (size_t at = 0; at < storage.rows.size(); ++at) {
    array.dimensions[at + 1] = {constant_aff(0), storage.rows[at]};
    const int64_t row = constant_of(storage.rows[at]).value_or(0);
    count = count >= 0 && row > 0 ? count / row : -1;
  }
  if (count >= 0) {
    exclude_fault(kernel, first.gt_set(constant_aff(count)), array.location, [&](const Sample&) {
      return Fault{fmt::format("the kernel reaches beyond the end of the given {}", array.name),
                   "Give a larger array."};
    });
    first = constant_aff(count);
  }
  array.dimensions[0] = {constant_aff(0), first.gist(kernel.context).coalesce()};
}

}  // namespace

Boundary::Bindings bind_kernel_arguments(NestWalk& walk) {
  const Boundary& boundary = walk.boundary;
  const std::vector<const Declaration*> outer = boundary.outer_variables(check_static);
  Boundary::Bindings bindings;
  boundary.in_binding_order(outer, [&](const Declaration& variable) {
    walk.statement.set_location(variable.location);
    if (boundary.is_own(variable)) return declare(walk, variable);
    bindings.emplace(&variable,
                     variable.type.rank == 0 ? bind_scalar(walk, variable) : bind_array(walk, variable));
  });
  Kernel& kernel = walk.builder.kernel();
  kernel.arguments = boundary.arguments(outer, bindings);
  if (const std::optional<Type> type = boundary.returned_type()) {
    walk.result = &walk.storages.add_temporary("result", *type, kernel.location);
    const size_t array = walk.storages.place_of(*walk.result, {}).array;
    kernel.arrays[array].is_output = true;
    kernel.results.push_back({.name = kReturnedName, .type = *type, .array = array});
  }
  return bindings;
}

void finish_kernel_arguments(const NestWalk& walk, Program& program) {
  add_written_arguments(program);
  for (const VariableStorage& storage : walk.storages.all()) {
    if (storage.is_open) close_open_array(walk, storage, program);
  }
}

}  // namespace kpnc::c_source
