#include "driver/hardware/hardware.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/dependences/dataflow.hpp"
#include "driver/errors.hpp"
#include "driver/hardware/at_rate.hpp"
#include "driver/hardware/budget.hpp"
#include "driver/hardware/design_notes.hpp"
#include "driver/operators/library.hpp"
#include "driver/targets/target.hpp"
#include "model/device/device.hpp"
#include "model/support/work_limit.hpp"
#include "transform/circuit/build_circuit.hpp"

namespace kpnc {
namespace {

// A kernel becomes a network where it can, and otherwise a Machine. With a pragma, or with a rate and no
// image, the Machine is tried first, since it can share operators.
class HardwareChoice {
 public:
  HardwareChoice(Compilation& compilation, DesignRequest request)
      : compilation_(compilation), request_(std::move(request)) {}

  Circuit build() {
    const Kernel& kernel = compilation_.kernel();
    check_wishes(kernel, wishes_);
    Kernel open = kernel;
    std::erase_if(open.parameters, [&](const std::string& name) {
      return request_.sizes.contains(name) || wishes_.maxima.contains(name);
    });
    require_fixed_sizes(open, "hardware");
    if (wishes_.budget) return within_budget();
    const RegionTree* tree = compilation_.regions();
    if (tree == nullptr && !options_.network_request.empty()) return static_network();
    const bool has_images = std::ranges::any_of(kernel.arguments, [&](const Binding& argument) {
      return argument.array && is_image(shape_at(kernel, *argument.array, request_.largest_sizes()));
    });
    std::vector<std::function<std::optional<Circuit>()>> ways = {[&] { return try_network(has_images); },
                                                                 [&] { return try_machine(); }};
    if (!kernel.loop_hints.empty() || (!wishes_.rates.empty() && !has_images)) std::swap(ways[0], ways[1]);
    for (const auto& way : ways) {
      std::optional<Circuit> circuit;
      if (const std::optional<UserError> refusal = refusal_of([&] { circuit = way(); })) refusal_ = refusal;
      if (circuit) return *std::move(circuit);
    }
    throw UserError(*refusal_);
  }

 private:
  Circuit within_budget() {
    const auto with_rates = [&](const std::map<std::string, Rate>& rates) {
      DesignRequest request = request_;
      request.wishes.budget.reset();
      request.wishes.rates = rates;
      return HardwareChoice(compilation_, request).build();
    };
    DesignSources sources{[&] { return with_rates(wishes_.rates); },
                          [&](const Budget& budget) { return arrays(budget); }};
    sources.longest_delay = kClockMargin * 1000 / options_.clock_mhz() * device_speed(options_);
    sources.most_cycles = frame_cycles(compilation_.kernel(), wishes_, request_.largest_sizes());
    if (wishes_.rates.empty() && options_.network_request.empty())
      sources.at_rate = [&](const std::string& stream, int64_t cycles) {
        return with_rates({{stream, {1, cycles}}});
      };
    return fastest_within(*wishes_.budget, device_named(options_.device), sources);
  }

  std::unique_ptr<ArrayDesigns> arrays(const Budget& budget) {
    const Location& location = compilation_.kernel().location;
    if (!options_.network_request.empty())
      throw UserError("option-conflict", location, options_.network_request + " asks for a network");
    if (!wishes_.maxima.empty()) throw UserError("option-conflict", location, "--max leaves its sizes open");
    std::optional<LoweredKernel> again =
        compilation_.read_again([](FrontendOptions& it) { it.keeps_sums_as_loops = true; });
    const RegionTree* tree = again ? std::get_if<RegionTree>(&*again) : compilation_.regions();
    if (tree != nullptr) throw UserError("not-static", tree->cause.location, tree->cause.text);
    Program program = again ? std::get<Program>(*std::move(again)) : compilation_.program();
    program.kernel = with_reads_checked(program);
    const Kernel& kernel = program.kernel;
    for (size_t array = 0; array < kernel.arrays.size(); ++array) {
      const Array& data = kernel.arrays[array];
      if ((data.is_input || data.is_output) &&
          wished_lanes(kernel, array, data.is_output, wishes_, request_.sizes) > 1)
        throw UserError("option-conflict", location,
                        fmt::format("{} moves several elements in a transfer", data.name));
    }
    const auto stages = [&] {
      return array_plan::find_stages(find_dataflow(program), request_.sizes,
                                     wished_orders(kernel, wishes_, request_.sizes, options_.network.orders));
    };
    return std::make_unique<ArrayDesigns>(limited(location, stages), wishes_, request_.options_for(kernel),
                                          device_named(options_.device), budget);
  }

  // Without wishes, the network that the other targets use will do.
  Circuit static_network() {
    const Program& program = compilation_.program();
    if (!wishes_.is_plain()) return network_at_rate(request_, program);
    return build_circuit(compilation_.network(), request_.options_for(program.kernel));
  }

  // A MATLAB kernel whose data only pick entries of tables becomes static if it is read with
  // `looks_up_tables`.
  std::optional<Circuit> try_network(bool has_images) {
    if (compilation_.regions() == nullptr) return static_network();
    const Kernel& kernel = compilation_.kernel();
    if (kernel.has_lasting_state || kernel.notation != Notation::Matlab ||
        (!has_images && wishes_.maxima.empty() && !refusal_))
      return std::nullopt;
    std::optional<LoweredKernel> again =
        compilation_.read_again([](FrontendOptions& it) { it.looks_up_tables = true; });
    Program* program = again ? std::get_if<Program>(&*again) : nullptr;
    if (program == nullptr) return std::nullopt;
    program->kernel = with_reads_checked(*program);
    return network_at_rate(request_, std::move(*program));
  }

  std::optional<Circuit> try_machine() {
    const RegionTree* tree = compilation_.regions();
    if (!wishes_.maxima.empty()) {
      if (refusal_ || tree == nullptr) return std::nullopt;
      throw UserError("not-static", tree->cause.location,
                      tree->cause.text + ", so the kernel is not one static network, which --max needs",
                      "Fix the sizes with --param.");
    }
    std::optional<LoweredKernel> again = tree != nullptr ? std::optional<LoweredKernel>(*tree)
                                                         : compilation_.read_again([&](FrontendOptions& it) {
                                                             it.wants_regions = true;
                                                             it.has_rate = !wishes_.rates.empty();
                                                           });
    if (!again || !std::holds_alternative<RegionTree>(*again)) return std::nullopt;
    return machine_at_rate(request_, std::get<RegionTree>(*again));
  }

  Compilation& compilation_;
  const DesignRequest request_;
  const Options& options_ = request_.options;
  const StreamWishes& wishes_ = request_.wishes;
  std::optional<UserError> refusal_;  // Of the last form that was tried.
};

}  // namespace

Circuit quiet_circuit_of(Compilation& compilation, const ParameterValues& sizes) {
  compilation.linked();  // Refuses a network from an XML file, which has no code for its processes.
  DesignRequest request{compilation.options(), compilation.options().wishes, sizes};
  for (const auto& [name, most] : request.wishes.maxima) request.sizes.erase(name);
  Circuit circuit = HardwareChoice(compilation, request).build();
  check_operators(compilation, circuit);
  return circuit;
}

Circuit circuit_of(Compilation& compilation, const ParameterValues& sizes) {
  Circuit circuit = quiet_circuit_of(compilation, sizes);
  add_design_notes(compilation.options(), circuit);
  for (const Note& note : circuit.notes) print_note(note);
  return circuit;
}

}  // namespace kpnc
