#include "driver/data/binding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <set>
#include <span>

#include "driver/data/fi_data.hpp"
#include "driver/data/memory.hpp"
#include "model/region/found_sizes.hpp"
#include "model/support/limits.hpp"

namespace kpnc {
namespace {

// The data's extents, one for each of the array's dimensions. Nothing if the ranks cannot be reconciled.
std::optional<Shape> at_rank(Shape shape, size_t rank) {
  if (rank == 1 && shape.size() == 2 && (shape[0] == 1 || count_of(shape) == 0)) {
    return Shape{static_cast<int64_t>(count_of(shape))};
  }
  while (shape.size() > rank && shape.back() == 1) shape.pop_back();
  if (shape.size() > rank) return std::nullopt;
  shape.resize(rank, 1);
  return shape;
}

isl::set where_equal(const isl::pw_aff& function, int64_t number) {
  return function.eq_set(constant_aff(number));
}

// The sizes at which the array's extents are products of neighbouring extents of the data: 3x4x2 may stand
// for 24, 3x8 or 12x2.
isl::set where_merged(const isl::set& sizes, std::span<const Dimension> dimensions,
                      std::span<const int64_t> shape) {
  if (dimensions.empty() && shape.empty()) return sizes;
  isl::set fitting = isl::set::empty(sizes.space());
  if (dimensions.empty() || sizes.is_empty()) return fitting;
  int64_t extent = 1;
  for (size_t taken = 1; taken <= shape.size(); ++taken) {
    extent *= shape[taken - 1];
    fitting = fitting.unite(where_merged(sizes.intersect(where_equal(dimensions[0].extent, extent)),
                                         dimensions.subspan(1), shape.subspan(taken)));
  }
  return fitting;
}

// The sizes at which the array has `count` elements, which is positive.
isl::set where_count_is(const isl::set& sizes, std::span<const Dimension> dimensions, int64_t count) {
  if (sizes.is_empty()) return sizes;
  if (dimensions.size() == 1) return sizes.intersect(where_equal(dimensions[0].extent, count));
  isl::set fitting = isl::set::empty(sizes.space());
  for (int64_t factor = 1; factor * factor <= count; ++factor) {
    if (count % factor != 0) continue;
    for (const int64_t extent : std::set{factor, count / factor}) {
      fitting = fitting.unite(where_count_is(sizes.intersect(where_equal(dimensions[0].extent, extent)),
                                             dimensions.subspan(1), count / extent));
    }
  }
  return fitting;
}

// A flat C array, as in a[i * w + j], has rows of w elements while w is symbolic, and one dimension once w is
// fixed. Its file should serve either way, so these are the sizes at which the data fit in row-major order.
// A vector does not fit rows of a constant length, which only a declaration such as a[3][4] gives.
isl::set where_flat_array_fits(const isl::set& sizes, const std::vector<Dimension>& dimensions,
                               const Shape& shape) {
  const auto count = static_cast<int64_t>(count_of(shape));
  const bool is_vector = count > 0 && std::ranges::count(shape, count) > 0;
  const bool has_symbolic_rows =
      dimensions.size() > 1 && std::any_of(dimensions.begin() + 1, dimensions.end(),
                                           [](const Dimension& one) { return !constant_of(one.extent); });
  return is_vector && has_symbolic_rows ? where_count_is(sizes, dimensions, count)
                                        : where_merged(sizes, dimensions, shape);
}

// Small and unlike each other, so that a run is short and mixed-up sizes show.
int64_t pick_size(const isl::set& sizes, const std::string& name, size_t number) {
  const auto wish = static_cast<int64_t>(13 + 4 * (number % 4));
  const isl::set values = extend(sizes, 1)
                              .intersect(extend(parameter_aff(name), 1).eq_set(coordinate(1, 0)))
                              .project_out_all_params();
  const isl::set large = values.intersect(coordinate(1, 0).ge_set(constant_on(1, wish)));
  return to_int(large.is_empty() ? greatest_of(values, 0) : least_of(large, 0));
}

// Mostly small numbers, so that not every sum saturates. Now and then an integer is any at all or a limit,
// and a float is a zero of either sign or a tie. Huge floats would drown the others in every sum.
Value random_element(const Type& type, bool is_text, std::optional<uint64_t> greatest,
                     std::mt19937_64& random) {
  const uint64_t bits = random();
  if (greatest && type != Kind::Bool && !is_text)
    return make_number(type, static_cast<double>(1 + bits % *greatest))->value;
  constexpr double kEdges[] = {0.0, -0.0, 0.5, -0.5, 2.5, -2.5};
  if (type.is_float() && bits % 128 < std::size(kEdges)) return Value::of_float(kEdges[bits % 128]);
  if (type.is_float()) return Value::of_float(static_cast<double>(bits >> 11) * 0x1p-53 * 16 - 8);
  if (type == Kind::Bool) return {bits & 1};
  if (is_text) return {' ' + bits % 95};
  const uint64_t roll = random() % 64;
  if (roll == 0) return bits % 2 == 0 ? Value{type.highest()} : Value::of_int(type.lowest());
  if (roll % 8 == 0) return {bits};
  return Value::of_int(static_cast<int64_t>(bits % 100) - (type.is_signed() ? 50 : 0));
}

class Binder {
 public:
  Binder(const Kernel& kernel, std::optional<uint64_t> seed = {}, std::optional<uint64_t> greatest = {})
      : kernel_(kernel), makes_up_(seed), greatest_(greatest), random_(seed.value_or(0)) {}

  RunData refill(RunData inputs, const std::vector<DataArray>& data) && {
    inputs_ = std::move(inputs);
    for (const Binding& argument : kernel_.arguments) {
      const DataArray* array = find_named(data, argument.name);
      if (array != nullptr && argument.array && kernel_.arrays[*argument.array].is_input)
        take_elements(argument, *array);
    }
    return std::move(inputs_);
  }

  RunData bind(const std::vector<DataArray>& data, const ParameterValues& given) && {
    for (const std::string& name : kernel_.parameters) {
      if (given.contains(name)) sizes_ = sizes_.intersect(where_equal(parameter_aff(name), given.at(name)));
    }
    for (const Binding& argument : kernel_.arguments) {
      const DataArray* array = find_named(data, argument.name);
      if (array != nullptr && argument.parameter) learn_parameter(argument, *array);
      if (array != nullptr && argument.array) learn_shape(argument, *array);
      if (array == nullptr && argument.array && !makes_up_ && kernel_.arrays[*argument.array].is_input) {
        throw UserError("undescribed", kernel_.location,
                        fmt::format("the argument {} has no data", argument.name),
                        fmt::format("Give it some: --input FILE.mat, or --input {}=FILE", argument.name));
      }
    }
    settle_parameters();
    for (const Binding& argument : kernel_.arguments) {
      if (!argument.array || !kernel_.arrays[*argument.array].is_input) continue;
      with_memory_for([&] { return array_text(kernel_, *argument.array, inputs_.parameters); },
                      [&] { fill(argument, find_named(data, argument.name)); });
    }
    return std::move(inputs_);
  }

 private:
  void fill(const Binding& argument, const DataArray* array) {
    if (array != nullptr) return take_elements(argument, *array);
    make_up(*argument.array, argument);
    if (argument.imaginary) make_up(*argument.imaginary, argument);
  }

  void learn_parameter(const Binding& argument, const DataArray& array) {
    const bool is_scalar = count_of(array.shape) == 1 && !array.imaginary;
    const std::optional<Value> value =
        is_scalar ? exactly_as(Kind::I64, array.type, element_at(array.type, array.elements, 0))
                  : std::nullopt;
    if (!value) {
      throw UserError(
          "data-mismatch", kernel_.location,
          fmt::format("{} controls a loop or a size, so it must be one whole number", argument.name));
    }
    sizes_ = sizes_.intersect(where_equal(parameter_aff(*argument.parameter), value->as_int()));
    if (!sizes_.is_empty()) return;
    throw UserError("data-mismatch", kernel_.location,
                    fmt::format("{} is {}, which contradicts the sizes of the other arguments", argument.name,
                                value->as_int()));
  }

  void learn_shape(const Binding& argument, const DataArray& array) {
    const std::vector<Dimension>& dimensions = kernel_.arrays[*argument.array].dimensions;
    const std::optional<Shape> shape = at_rank(array.shape, dimensions.size());
    isl::set fitting = sizes_;
    for (size_t at = 0; shape && at < dimensions.size(); ++at) {
      fitting = fitting.intersect(where_equal(dimensions[at].extent, (*shape)[at]));
    }
    if (!shape) fitting = isl::set::empty(sizes_.space());
    if (fitting.is_empty() && kernel_.notation == Notation::C)
      fitting = where_flat_array_fits(sizes_, dimensions, array.shape);
    if (!fitting.is_empty()) {
      sizes_ = fitting;
      return;
    }
    std::string wanted;
    for (const IndexExpr& extent : extents_of(kernel_, *argument.array)) {
      wanted += (wanted.empty() ? "" : " by ") + to_string(extent);
    }
    const ParameterValues known = known_parameters();
    throw UserError("data-mismatch", kernel_.location,
                    fmt::format("{} is {}, but must be {}{}", argument.name, shape_text(array.shape),
                                wanted.empty() ? "a scalar" : wanted,
                                known.empty() ? "" : ", where " + parameters_text(known)));
  }

  ParameterValues known_parameters() const {
    ParameterValues known;
    for (const std::string& name : kernel_.parameters) {
      if (const auto value = constant_of(parameter_aff(name).intersect_params(sizes_))) known[name] = *value;
    }
    return known;
  }

  void settle_parameters() {
    // Outside the context the sizes stay as they are, for the message.
    if (const isl::set valid = sizes_.intersect(kernel_.context); !valid.is_empty()) sizes_ = valid;
    for (size_t at = 0; makes_up_ && at < kernel_.parameters.size(); ++at) {
      const std::string& name = kernel_.parameters[at];
      sizes_ = sizes_.intersect(where_equal(parameter_aff(name), pick_size(sizes_, name, at)));
    }
    inputs_.parameters = known_parameters();
    check_parameters(kernel_, inputs_.parameters);
    for (size_t array = 0; array < kernel_.arrays.size(); ++array) check_bytes(array);
  }

  void check_bytes(size_t number) const {
    if (has_found_size(kernel_, number)) return;
    const Array& array = kernel_.arrays[number];
    const Shape shape = shape_of(kernel_, number, inputs_.parameters);
    if (bytes_of(array.type, shape) <= static_cast<double>(limits::kArrayBytes)) return;
    throw UserError("too-large", array.location,
                    fmt::format("{} is {} {}, which is larger than the limit of {} GiB", array.name,
                                shape_text(shape), array.type.name(), limits::kArrayBytes >> 30),
                    "Run it at smaller sizes. `kpnc analyze` takes these.");
  }

  void take_elements(const Binding& argument, const DataArray& array) {
    if (!argument.fixed_type) return take_as_declared(argument, array);
    take_as_declared(argument, to_stored_integers(array, *argument.fixed_type, kernel_.location));
  }

  void take_as_declared(const Binding& argument, const DataArray& array) {
    // A C kernel declares its own types, and takes any numbers that they hold.
    const bool is_c = kernel_.notation == Notation::C;
    if ((!is_c && (array.type != argument.type || array.is_text != argument.is_text)) ||
        (array.imaginary && !argument.imaginary)) {
      throw UserError(
          "data-mismatch", kernel_.location,
          fmt::format("{} is {}, but is declared {}", argument.name, class_text(array),
                      class_text(argument.type, argument.is_text, argument.imaginary.has_value())),
          "Change its --arg, or leave that out.");
    }
    const Bytes elements = array.type == argument.type ? array.elements : converted(array, argument.type);
    inputs_.arrays[*argument.array] = is_c ? to_row_major(elements, array.shape) : elements;
    if (argument.imaginary)
      inputs_.arrays[*argument.imaginary] = array.imaginary.value_or(Bytes(elements.size()));
  }

  Bytes converted(const DataArray& array, const Type& to) const {
    Bytes elements;
    for (size_t at = 0; at < count_of(array.shape); ++at) {
      const Value value = element_at(array.type, array.elements, at);
      const std::optional<Value> same = exactly_as(to, array.type, value);
      if (!same) {
        throw UserError("data-mismatch", kernel_.location,
                        fmt::format("{} holds {}, which is not a value of {}", array.name,
                                    to_string(array.type, value), to.name()),
                        fmt::format("Save it as {}.", to.name()));
      }
      append_element(to, elements, *same);
    }
    return elements;
  }

  void make_up(size_t array, const Binding& argument) {
    const Type& type = kernel_.arrays[array].type;
    Bytes& elements = inputs_.arrays[array];
    const size_t count = count_of(shape_of(kernel_, array, inputs_.parameters));
    elements.reserve(count * static_cast<size_t>(type.bytes()));
    for (size_t left = count; left > 0; --left) {
      const uint64_t roll = argument.fixed_type ? random_() : 0;
      append_element(type, elements,
                     argument.fixed_type ? made_up_fi(*argument.fixed_type, random_(), roll)
                                         : random_element(type, argument.is_text, greatest_, random_));
    }
  }

  const Kernel& kernel_;
  const bool makes_up_;
  const std::optional<uint64_t> greatest_;
  std::mt19937_64 random_;
  isl::set sizes_ = all_parameters();  // The parameter values that the data allow so far.
  RunData inputs_;
};

}  // namespace

Shape shape_of(const Kernel& kernel, size_t array, const ParameterValues& parameters) {
  Shape shape;
  for (const IndexExpr& extent : extents_of(kernel, array))
    shape.push_back(evaluate(at_sizes(extent, parameters)));
  return shape;
}

RunData bind_arguments(const Kernel& kernel, const std::vector<DataArray>& data, const ParameterValues& given,
                       std::optional<uint64_t> seed, std::optional<uint64_t> greatest) {
  return Binder(kernel, seed, greatest).bind(data, given);
}

RunData with_elements(const Kernel& kernel, RunData inputs, const std::vector<DataArray>& data) {
  return Binder(kernel).refill(std::move(inputs), data);
}

RunData bind_arguments(const Prdg& dataflow, const std::vector<DataArray>& data,
                       const ParameterValues& given) {
  Kernel kernel = dataflow.kernel;
  for (Array& array : kernel.arrays) array.is_input = array.is_input && !array.is_output;
  for (const Node& node : dataflow.nodes) {
    if (node.kind == NodeKind::Source) kernel.arrays[node.stream->array].is_input = true;
  }
  RunData inputs = bind_arguments(kernel, data, given);
  for (size_t array = 0; array < kernel.arrays.size(); ++array) {
    if (!dataflow.kernel.arrays[array].is_input || kernel.arrays[array].is_input) continue;
    const size_t bytes = count_of(shape_of(kernel, array, inputs.parameters)) *
                         static_cast<size_t>(kernel.arrays[array].type.bytes());
    with_memory_for([&] { return array_text(kernel, array, inputs.parameters); },
                    [&] { inputs.arrays[array].resize(bytes); });
  }
  return inputs;
}

std::optional<DataArray> data_of(const Kernel& kernel, const Binding& binding, const RunData& data) {
  DataArray array{.name = binding.name, .type = binding.type, .is_text = binding.is_text, .shape = {1, 1}};
  if (binding.parameter) {
    const Value value = Value::of_int(data.parameters.at(*binding.parameter));
    append_element(array.type, array.elements, exactly_as(array.type, Kind::I64, value).value_or(value));
  } else if (binding.fixed) {
    for (const Value& value : *binding.fixed) append_element(array.type, array.elements, value);
    array.shape[1] = static_cast<int64_t>(binding.fixed->size());
  } else if (binding.array) {
    const Shape shape = shape_of(kernel, *binding.array, data.parameters);
    const Bytes& elements = data.arrays.at(*binding.array);
    ensure(elements.size() == count_of(shape) * static_cast<size_t>(array.type.bytes()),
           "an array has its size");
    array.shape = matlab_shape(shape);
    array.elements = kernel.notation == Notation::C ? to_column_major(elements, shape) : elements;
    if (binding.imaginary) array.imaginary = data.arrays.at(*binding.imaginary);
  } else {
    return std::nullopt;
  }
  return array;
}

std::vector<DataArray> results_of(const Kernel& kernel, const RunData& inputs, RunData outputs) {
  outputs.parameters.insert(inputs.parameters.begin(), inputs.parameters.end());
  std::vector<DataArray> results;
  for (const Binding& result : kernel.results) {
    DataArray& array = results.emplace_back(data_of(kernel, result, outputs).value());
    bool is_real = array.imaginary && !result.stays_complex;
    for (size_t at = 0; is_real && at < count_of(array.shape); ++at)
      is_real = element_at(array.type, *array.imaginary, at).as_float() == 0;
    if (is_real) array.imaginary.reset();
    if (result.fixed_type) array = to_real_values(std::move(array), *result.fixed_type);
  }
  return results;
}

}  // namespace kpnc
