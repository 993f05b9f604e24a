// The interface of a Program: its arguments, parameters and results.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/nests/dead_stores.hpp"
#include "frontend/c/nests/lowering.hpp"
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

}  // namespace

Lowering::Lowering(const Unit& unit, const Usage& usage, const FrontendOptions& options, Decisions& decisions)
    : unit_(unit),
      usage_(usage),
      options_(options),
      boundary_(unit, usage, options),
      decisions_(decisions),
      builder_({.name = unit.kernel->name,
                .location = unit.kernel->location,
                .notation = Notation::C,
                .notes = unit.notes,
                .loop_hints = unit.loop_hints}),
      statement_(unit.kernel->location) {}

Binding Lowering::bind_scalar(const Declaration& variable) {
  const Type& type = *variable.type.element;
  Kernel& kernel = builder_.kernel();
  Binding binding{variable.name, type};
  const bool is_result = boundary_.is_changed(variable) && boundary_.is_wanted_afterwards(variable);
  const bool has_value = variable.lifetime != Lifetime::Local || usage_.around.before.contains(&variable) ||
                         usage_.around.may_repeat;
  const size_t array = storages_[add_storage(variable)].array;
  std::optional<Number> initial;
  if (const std::optional<int64_t> fixed =
          type.is_float() ? std::nullopt : boundary_.fixed_value(variable, usage_.control)) {
    binding.fixed = {Value::of_int(*fixed)};
    initial = number(make_constant(type, Value::of_int(*fixed)), std::nullopt);
  } else if (usage_.control.contains(&variable) && has_value && is_read_before_set(variable, unit_)) {
    binding.parameter = kernel.parameters.emplace_back(variable.name);
    const isl::pw_aff size = parameter_aff(variable.name);
    if (!type.is_signed() || type.bits() < 32)
      kernel.context = kernel.context.intersect(size.ge_set(constant_aff(type.lowest())));
    if (type.bits() < 32)
      kernel.context =
          kernel.context.intersect(size.le_set(constant_aff(static_cast<int64_t>(type.highest()))));
    if (type == Kind::I32) typed_sizes_ = typed_sizes_.intersect(integers().fitting(type, size).params());
    if (type == Kind::U32) size_bits_ = std::min(size_bits_, 31);
    initial = number(type, size);
  } else if (boundary_.is_changed(variable) && !is_result) {
    binding.array = builder_.add_array({variable.name, type, {}, variable.location, true});
    initial = {builder_.read(*binding.array, {}, variable.location)};
  } else {
    binding.array = array;
    kernel.arrays[array].is_input = true;
    return binding;
  }
  kernel.arrays[array].is_output = is_result;
  if (is_result) kernel.results.push_back({.name = variable.name, .type = type, .array = array});
  statement_ = variable.location;
  store(place_of(variable, variable.location), *initial, variable.location);
  flush();
  return binding;
}

Binding Lowering::bind_array(const Declaration& variable) {
  // A pointer that may have moved no longer has the length of its declaration.
  const size_t array = storages_[add_storage(variable, !usage_.around.changed.contains(&variable))].array;
  builder_.kernel().arrays[array].is_input = true;
  return {.name = variable.name, .type = *variable.type.element, .array = array};
}

// Sets the first extent of an array whose declaration does not: from its data, or else from its accesses.
void Lowering::close_open_array(const Storage& storage, Program& program) const {
  Kernel& kernel = program.kernel;
  Array& array = kernel.arrays[storage.array];
  const isl::set touched = touched_elements(program, storage.array);
  isl::pw_aff first =
      highest(touched, 0).add_constant(1).union_add(constant_aff(0).subtract_domain(touched.params()));
  const ArgumentSpec* spec = array.is_input ? boundary_.spec_of(*storage.variable) : nullptr;
  int64_t count = spec == nullptr ? -1 : given_extents(*spec, 1, options_.parameters)[0].value_or(-1);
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

CKernel Lowering::run() && {
  const std::vector<const Declaration*> outer = boundary_.outer_variables(check_static);
  std::map<const Declaration*, Binding> bindings;
  // Scalars come first, since extents depend on them.
  for (const bool is_scalar : {true, false}) {
    for (const Declaration* variable : outer) {
      if ((variable->type.rank == 0) != is_scalar) continue;
      statement_ = variable->location;
      if (!is_scalar) boundary_.check_array(*variable);
      if (boundary_.is_own(*variable)) {
        declare(*variable);
        continue;
      }
      bindings.emplace(variable, is_scalar ? bind_scalar(*variable) : bind_array(*variable));
    }
  }
  builder_.kernel().arguments = boundary_.arguments(outer, bindings);
  if (unit_.layout.is_whole_function && unit_.kernel->result) {
    result_ = &temporary("result", *unit_.kernel->result, unit_.kernel->location);
    const size_t array = place_of(*result_, {}).array;
    builder_.kernel().arrays[array].is_output = true;
    builder_.kernel().results.push_back(
        {.name = kReturnedName, .type = *unit_.kernel->result, .array = array});
  }
  run(*unit_.region);

  Program program = std::move(builder_).finish();
  add_written_arguments(program);
  for (const Storage& storage : storages_) {
    if (storage.is_open) close_open_array(storage, program);
  }
  remove_dead_stores(program);
  return {std::move(program),
          {unit_.layout, boundary_.addressable(bindings), not_null_,
           size_bits_ < kWidestSizeBits ? std::optional(size_bits_) : std::nullopt}};
}

}  // namespace kpnc::c_source
