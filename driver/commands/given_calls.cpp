#include "driver/commands/given_calls.hpp"

#include <algorithm>
#include <utility>

#include "driver/data/binding.hpp"

namespace kpnc {
namespace {

// An argument that the kernel overwrites before reading needs no data. Only dataflow analysis can show that.
RunData inputs_of(Compilation& compilation, const std::vector<DataArray>& data) {
  const Kernel& kernel = compilation.kernel();
  const bool lacks_a_result = std::ranges::any_of(kernel.arguments, [&](const Binding& argument) {
    return argument.array && kernel.arrays[*argument.array].is_output &&
           find_named(data, argument.name) == nullptr;
  });
  const ParameterValues& sizes = compilation.options().frontend.parameters;
  return lacks_a_result && !compilation.regions() ? bind_arguments(compilation.dataflow(), data, sizes)
                                                  : bind_arguments(kernel, data, sizes);
}

// Whether the data of two calls give the same sizes.
bool are_alike(const Kernel& kernel, const std::vector<DataArray>& some,
               const std::vector<DataArray>& others) {
  return std::ranges::equal(some, others, [&](const DataArray& one, const DataArray& other) {
    const Binding* argument = find_named(kernel.arguments, one.name);
    return one.shape == other.shape &&
           (argument == nullptr || !argument->parameter || one.elements == other.elements);
  });
}

}  // namespace

std::vector<RunData> given_calls(Compilation& compilation) {
  std::vector<RunData> calls;
  calls.push_back(inputs_of(compilation, compilation.data()));
  if (!compilation.blocks()) return calls;
  std::vector<DataArray> before = compilation.data();
  while (std::ssize(calls) < compilation.options().calls) {
    std::vector<DataArray> data = compilation.blocks()->of_call(std::ssize(calls));
    calls.push_back(are_alike(compilation.kernel(), before, data)
                        ? with_elements(compilation.kernel(), calls.back(), data)
                        : inputs_of(compilation, data));
    before = std::move(data);
  }
  return calls;
}

}  // namespace kpnc
