#include "driver/harness/circuit_frames.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "driver/data/binding.hpp"
#include "driver/errors.hpp"

namespace kpnc {
namespace {

// The value of a size register in the bench, unless --input gives one.
constexpr int64_t kSizeInBench = 32;
// For a longer frame, `compile` writes no test bench, since the reference would take too long.
constexpr int64_t kMostFiringsInBench = 20'000'000;

int64_t firings_of(const Circuit& circuit) {
  int64_t firings = 0;
  for (const ProcessPart& process : circuit.processes) firings += process.firings;
  return firings;
}

// The same data for another form of the kernel, whose arrays have other numbers.
RunData translated(const RunData& data, const Kernel& from, const Kernel& to,
                   std::vector<Binding> Kernel::*side) {
  RunData made{data.parameters};
  for (const Binding& theirs : to.*side) {
    const Binding* mine = find_named(from.*side, theirs.name);
    for (const auto part : {&Binding::array, &Binding::imaginary}) {
      if (!(theirs.*part) || mine == nullptr) continue;
      std::vector<std::byte>& bytes = made.arrays[*(theirs.*part)];
      if (mine->*part && data.arrays.contains(*(mine->*part))) bytes = data.arrays.at(*(mine->*part));
      if (const auto given =
              part == &Binding::array && !mine->array ? data_of(from, *mine, data) : std::nullopt)
        bytes = given->elements;
      // An imaginary part that `from` lacks, since it found the value to be real, becomes zeros.
      bytes.resize(static_cast<size_t>(
          evaluate(at_sizes(element_count(to, *(theirs.*part)), data.parameters)) * theirs.type.bytes()));
    }
  }
  return made;
}

// Registers hold an array in its shape at the --max sizes, so a smaller one must be padded in each dimension.
Bytes padded_for(const RegisterPort& port, Shape shape, const Bytes& elements) {
  Shape largest = port.shape;
  if (port.order == StreamOrder::Rows) {
    std::ranges::reverse(shape);
    std::ranges::reverse(largest);
  }
  const int64_t width = port.type.bytes();
  Bytes padded(static_cast<size_t>(port.count * width));
  for (int64_t element = 0; element < std::ssize(elements) / width; ++element) {
    int64_t offset = 0, stride = 1, rest = element;
    for (size_t at = 0; at < shape.size(); ++at) {
      offset += rest % shape[at] * stride;
      rest /= shape[at];
      stride *= largest[at];
    }
    std::copy_n(elements.begin() + element * width, width, padded.begin() + offset * width);
  }
  return padded;
}

// The first `checked` frames get the reference's results.
std::vector<verilog::Frame> frames_of(Compilation& compilation, const Circuit& circuit, Calls calls,
                                      size_t checked) {
  const Kernel& kernel = compilation.kernel();
  const std::vector<RunData> results =
      checked > 0 ? run_reference(compilation, calls.first(checked)).outputs : std::vector<RunData>();
  std::vector<verilog::Frame> frames;
  for (const RunData& inputs : calls) {
    verilog::Frame& frame =
        frames.emplace_back(verilog::Frame{translated(inputs, kernel, circuit.kernel, &Kernel::arguments)});
    if (frames.size() <= checked) {
      frame.expected = translated(results[frames.size() - 1], kernel, circuit.kernel, &Kernel::results);
      // A C array that only dead code writes is a result of a tree, but not of a Program. It leaves as it
      // came.
      for (const Binding& result : circuit.kernel.results) {
        if (result.array && find_named(kernel.results, result.name) == nullptr)
          frame.expected->arrays[*result.array] = frame.inputs.arrays.at(*result.array);
      }
    }
    if (inputs.parameters != calls[0].parameters)
      throw UserError("option-conflict", {},
                      "the test bench of hardware makes all its calls at the same sizes",
                      "Choose --calls so that the blocks are equally long.");
    for (const RegisterPort& port : circuit.registers.ports) {
      const int64_t size = port.array ? 0 : inputs.parameters.at(port.variable);
      if (port.array || port.values.contains({size, size})) continue;
      throw UserError("data-mismatch", {},
                      fmt::format("{} is {}, and this hardware takes {} to {}", port.variable, size,
                                  port.values.low, port.values.high),
                      "Change --max.");
    }
    for (const RegisterPort& port : circuit.registers.ports) {
      if (!port.array) continue;
      Bytes& elements = frame.inputs.arrays.at(*port.array);
      elements = padded_for(port, shape_at(circuit.kernel, *port.array, inputs.parameters), elements);
    }
  }
  return frames;
}

// The same data, rotated by some elements. With different data in each frame, a token of the wrong frame
// shows in the results.
RunData rotated(const Kernel& kernel, const Circuit& circuit, RunData inputs, size_t elements) {
  const bool has_input = !std::ranges::all_of(circuit.streams, &StreamPort::is_output);
  for (auto& [array, bytes] : inputs.arrays) {
    const Binding* argument = find_named(circuit.kernel.arguments, port_variable(kernel, array, false));
    const size_t shift = elements * static_cast<size_t>(kernel.arrays[array].type.bytes());
    if (!bytes.empty() && has_input && (argument == nullptr || argument->array))
      std::rotate(bytes.begin(), bytes.begin() + static_cast<ptrdiff_t>(shift % bytes.size()), bytes.end());
  }
  return inputs;
}

// Data that the user did not give may make a kernel fail or loop for ever, so they are tried on the reference
// first.
bool runs_to_end(Compilation& compilation, Calls calls) {
  constexpr int64_t kMostSteps = 50'000'000;
  try {
    run_reference_within(compilation, calls, kMostSteps);
    return true;
  } catch (const UserError&) {
    return false;
  }
}

}  // namespace

std::vector<verilog::Frame> frames_to_ship(Compilation& compilation, const Circuit& circuit) {
  const Kernel& kernel = compilation.kernel();
  const Options& options = compilation.options();
  if (firings_of(circuit) > kMostFiringsInBench && options.wishes.maxima.empty()) {
    print_note({kernel.location, "a frame is too long for a test bench, so there is none", "no-test-bench"});
    return {};
  }
  ParameterValues sizes;
  for (const RegisterPort& port : circuit.registers.ports) {
    if (!port.array && compilation.data().empty())
      sizes[port.variable] =
          static_cast<int64_t>(std::clamp<WideInt>(kSizeInBench, port.values.low, port.values.high));
  }
  const std::vector<RunData> calls(kernel.has_lasting_state ? 2 : 1,
                                   bind_arguments(kernel, compilation.data(), sizes, options.seed));
  if (runs_to_end(compilation, calls)) return frames_of(compilation, circuit, calls, calls.size());
  print_note({kernel.location,
              "the kernel does not run to its end on these data, so there is no test bench; --input gives "
              "it others",
              "no-test-bench"});
  return {};
}

std::vector<verilog::Frame> frames_to_run(Compilation& compilation, const Circuit& circuit, Calls calls) {
  const Kernel& kernel = compilation.kernel();
  std::vector<RunData> all;
  if (compilation.is_verifying() && !kernel.has_lasting_state)
    all = {rotated(kernel, circuit, calls[0], 1), rotated(kernel, circuit, calls[0], 2)};
  if (!all.empty() && (!circuit.errors.empty() || compilation.regions() != nullptr) &&
      !runs_to_end(compilation, all))
    all = {calls[0]};
  const size_t checked = all.size();
  all.insert(all.end(), calls.begin(), calls.end());
  return frames_of(compilation, circuit, all, checked);
}

void renumber_results(Compilation& compilation, const Circuit& circuit, std::vector<RunData>& outputs) {
  for (RunData& call : outputs)
    call = translated(call, circuit.kernel, compilation.kernel(), &Kernel::results);
}

std::string optimisation_for(const Circuit& circuit, size_t frames) {
  constexpr int64_t kFewFirings = 3'000'000;
  return firings_of(circuit) * static_cast<int64_t>(std::max<size_t>(frames, 3)) < kFewFirings ? "-O0"
                                                                                               : "-O1";
}

}  // namespace kpnc
