#include "transform/stream_wishes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "model/program/array_data.hpp"

namespace kpnc {
namespace {

constexpr int64_t kMostColours = 4;

int64_t count_of(std::span<const int64_t> shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

const Binding* named(const std::vector<Binding>& bindings, const std::string& name) {
  const auto found = std::ranges::find(bindings, name, &Binding::name);
  return found == bindings.end() ? nullptr : &*found;
}

const Binding* stream_named(const Kernel& kernel, const std::string& name) {
  const Binding* argument = named(kernel.arguments, name);
  return argument != nullptr ? argument : named(kernel.results, name);
}

}  // namespace

const Binding* binding_of(const Kernel& kernel, size_t array, bool is_result) {
  for (const Binding& binding : is_result ? kernel.results : kernel.arguments) {
    if (binding.array == array || binding.imaginary == array) return &binding;
  }
  return nullptr;
}

std::string port_variable(const Kernel& kernel, size_t array, bool is_result) {
  const Binding* binding = binding_of(kernel, array, is_result);
  return binding == nullptr ? kernel.arrays[array].name
                            : binding->name + (binding->imaginary == array ? "_imag" : "");
}

std::vector<int64_t> shape_at(const Kernel& kernel, size_t array, const ParameterValues& sizes) {
  std::vector<int64_t> shape;
  for (const IndexExpr& extent : extents_of(kernel, array))
    shape.push_back(evaluate(at_sizes(extent, sizes)));
  return shape;
}

bool is_image(std::span<const int64_t> shape) {
  return (shape.size() == 2 || (shape.size() == 3 && shape[2] <= kMostColours)) && shape[0] > 1 &&
         shape[1] > 1;
}

void check_wishes(const Kernel& kernel, const StreamWishes& wishes) {
  const auto refuse = [&](const std::string& cause, const std::string& way_out = {}) {
    throw UserError("option-conflict", kernel.location, cause, way_out);
  };
  for (const auto& [name, rate] : wishes.rates) {
    const Binding* binding = stream_named(kernel, name);
    if (binding == nullptr)
      refuse(fmt::format("--rate names {}, which is not an argument or a result of {}", name, kernel.name));
    if (!binding->array || wishes.registers.contains(name))
      refuse(fmt::format("--rate names {}, which has no stream", name),
             "Give the rate of a signal or an image.");
  }
  for (const std::string& name : wishes.registers) {
    if (named(kernel.arguments, name) == nullptr)
      refuse(fmt::format("--register names {}, which is not an argument of {}", name, kernel.name));
    if (named(kernel.arguments, name)->fixed)
      refuse(fmt::format("--register names {}, which is fixed when compiling", name),
             "Leave out its --param.");
  }
  for (const auto& [name, most] : wishes.maxima) {
    if (std::ranges::count(kernel.parameters, name) > 0) continue;
    refuse(fmt::format("--max names {}, which is not a symbolic size of {}", name, kernel.name),
           "Name the sizes of an argument, as in --arg 'img=uint8[H,W]'.");
  }
}

std::optional<int64_t> frame_cycles(const Kernel& kernel, const StreamWishes& wishes,
                                    const ParameterValues& sizes) {
  std::optional<int64_t> least;
  for (const auto& [name, rate] : wishes.rates) {
    const std::vector<int64_t> shape = shape_at(kernel, *stream_named(kernel, name)->array, sizes);
    const int64_t cycles = (count_of(shape) * rate.cycles + rate.elements - 1) / rate.elements;
    least = std::min(least.value_or(INT64_MAX), std::max<int64_t>(cycles, 1));
  }
  return least;
}

std::optional<int64_t> wished_lanes(const Kernel& kernel, size_t array, bool is_result,
                                    const StreamWishes& wishes, const ParameterValues& sizes) {
  const std::vector<int64_t> shape = shape_at(kernel, array, sizes);
  const int64_t count = count_of(shape);
  const std::optional<int64_t> cycles = frame_cycles(kernel, wishes, sizes);
  if (wishes.is_video && is_image(shape)) {
    if (cycles.value_or(INT64_MAX) >= shape[0] * shape[1]) return shape.size() == 3 ? shape[2] : 1;
    throw UserError(
        "option-conflict", kernel.location,
        fmt::format("with --video a transfer is one pixel, and {} has more pixels than a frame has cycles",
                    port_variable(kernel, array, is_result)),
        "Lower the rate, or leave out --video.");
  }
  if (!cycles) return std::nullopt;
  const Binding* binding = binding_of(kernel, array, is_result);
  const auto rate = binding != nullptr ? wishes.rates.find(binding->name) : wishes.rates.end();
  const int64_t asked = rate == wishes.rates.end() ? 1 : std::min(rate->second.elements, count);
  return std::max({asked, (count + *cycles - 1) / *cycles, int64_t{1}});
}

std::map<std::string, StreamOrder> wished_orders(const Kernel& kernel, const StreamWishes& wishes,
                                                 const ParameterValues& sizes,
                                                 std::map<std::string, StreamOrder> pinned) {
  for (const std::vector<Binding>* bindings : {&kernel.arguments, &kernel.results}) {
    for (const Binding& binding : *bindings) {
      if (!wishes.is_video || !binding.array || wishes.registers.contains(binding.name) ||
          !is_image(shape_at(kernel, *binding.array, sizes)))
        continue;
      if (pinned.try_emplace(binding.name, StreamOrder::Rows).first->second == StreamOrder::Rows) continue;
      throw UserError("option-conflict", kernel.location,
                      fmt::format("--video sends {} by rows, and --order asks for columns", binding.name),
                      "Leave out one of the two.");
    }
  }
  return pinned;
}

}  // namespace kpnc
