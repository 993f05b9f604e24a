#include "driver/hardware/hardware.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/dependences/dataflow.hpp"
#include "driver/errors.hpp"
#include "driver/hardware/budget.hpp"
#include "driver/hardware/design_notes.hpp"
#include "driver/operators/library.hpp"
#include "driver/targets/target.hpp"
#include "model/device/device.hpp"
#include "model/passes/pass_observer.hpp"
#include "model/program/print_program.hpp"
#include "model/program/verify_program.hpp"
#include "model/support/work_limit.hpp"
#include "transform/circuit/build_circuit.hpp"
#include "transform/circuit/settings.hpp"
#include "transform/machine/plan_machine.hpp"
#include "transform/machine_circuit/machine_circuit.hpp"
#include "transform/network/rate.hpp"

namespace kpnc {
namespace {

// Stages that suit the slowest device suit any.
double speed_of(const Options& options) {
  return options.device.empty() ? 1 : device_named(options.device).speed;
}

Timing timing_of(const Options& options) {
  const double period = 1000 / options.clock_mhz() * speed_of(options);
  const double budget = std::max(period - kRegisterOverhead, kLutDelay);
  if (options.device.empty()) return {budget, Products::Whole};
  const Device& device = device_named(options.device);
  return {budget, device.block_bits ? Products::InBlocks : Products::InLogic,
          device.block_bits.value_or(kBlockBits), kRamOutputDelay * device.ram_slowness,
          kHardMultiplierDelay * device.block_slowness};
}

int64_t cycles_of(const ProcessPart& part) { return part.cycles.value_or(INT64_MAX); }

std::string text_of(const Rate& rate) {
  return rate.cycles > 1 ? fmt::format("1/{}", rate.cycles) : std::to_string(rate.elements);
}

// A kernel is a network where it can be, and otherwise a machine. Under a rate or a pragma, one on plain
// signals is a machine first, since that can share its operators.
class HardwareChoice {
 public:
  HardwareChoice(Compilation& compilation, ParameterValues sizes, StreamWishes wishes)
      : compilation_(compilation),
        options_(compilation.options()),
        wishes_(std::move(wishes)),
        sizes_(std::move(sizes)) {
    for (const auto& [name, most] : wishes_.maxima) sizes_.erase(name);
  }

  Circuit build() {
    const Kernel& kernel = compilation_.kernel();
    check_wishes(kernel, wishes_);
    Kernel open = kernel;
    std::erase_if(open.parameters, [&](const std::string& name) {
      return sizes_.contains(name) || wishes_.maxima.contains(name);
    });
    require_fixed_sizes(open, "hardware");
    if (wishes_.budget) return within_budget();
    const RegionTree* tree = compilation_.regions();
    if (tree == nullptr && !options_.network_request.empty()) return as_network(compilation_.program());
    const bool has_images = std::ranges::any_of(kernel.arguments, [&](const Binding& argument) {
      return argument.array && is_image(shape_at(kernel, *argument.array, largest_sizes()));
    });
    std::vector<std::function<std::optional<Circuit>()>> ways = {[&] { return try_network(has_images); },
                                                                 [&] { return try_machine(); }};
    if (!kernel.loop_hints.empty() || (!wishes_.rates.empty() && !has_images)) std::swap(ways[0], ways[1]);
    for (const auto& way : ways) {
      try {
        if (std::optional<Circuit> circuit = way()) return *std::move(circuit);
      } catch (const Shortage&) {
        throw;
      } catch (const UserError& error) {
        refusal_ = error;
      }
    }
    throw UserError(*refusal_);
  }

 private:
  Circuit within_budget() {
    const auto with_rates = [&](const std::map<std::string, Rate>& rates) {
      StreamWishes wishes = wishes_;
      wishes.budget.reset();
      wishes.rates = rates;
      return HardwareChoice(compilation_, sizes_, wishes).build();
    };
    DesignSources sources{[&] { return with_rates(wishes_.rates); },
                          [&](const Budget& budget) { return arrays(budget); }};
    sources.longest_delay = kClockMargin * 1000 / options_.clock_mhz() * speed_of(options_);
    sources.most_cycles = frame_cycles(compilation_.kernel(), wishes_, largest_sizes());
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
          wished_lanes(kernel, array, data.is_output, wishes_, sizes_) > 1)
        throw UserError("option-conflict", location,
                        fmt::format("{} moves several elements in a transfer", data.name));
    }
    const auto stages = [&] {
      return array_plan::find_stages(find_dataflow(program), sizes_,
                                     wished_orders(kernel, wishes_, sizes_, options_.network.orders));
    };
    return std::make_unique<ArrayDesigns>(limited(location, stages), wishes_, options_for(kernel),
                                          device_named(options_.device), budget);
  }

  ParameterValues largest_sizes() const {
    ParameterValues largest = sizes_;
    largest.insert(wishes_.maxima.begin(), wishes_.maxima.end());
    return largest;
  }

  // Every stream must have an element, or its port could not tell when a frame has ended.
  isl::set valid_sizes(const Kernel& kernel) const {
    isl::set valid = kernel.context;
    for (const auto& [name, most] : wishes_.maxima) {
      const isl::pw_aff size = parameter_aff(name);
      valid = valid.intersect(size.ge_set(constant_aff(1))).intersect(size.le_set(constant_aff(most)));
    }
    for (size_t array = 0; !wishes_.maxima.empty() && array < kernel.arrays.size(); ++array) {
      if (kernel.arrays[array].is_input || kernel.arrays[array].is_output)
        valid = valid.intersect(elements_of(kernel.arrays[array]).params());
    }
    return valid.coalesce();
  }

  CircuitOptions options_for(const Kernel& kernel) const {
    CircuitOptions circuit = circuit_options(options_, sizes_);
    if (!wishes_.maxima.empty()) circuit.run_time_sizes = fix_parameters(valid_sizes(kernel), sizes_);
    circuit.registers = register_map(kernel, wishes_, sizes_, circuit.run_time_sizes);
    circuit.is_video = wishes_.is_video;
    return circuit;
  }

  // The part that is furthest from the rate, if one misses it by more than this factor.
  const ProcessPart* too_slow(const Circuit& circuit, const StreamWishes& wishes, double room = 1) const {
    const std::optional<int64_t> cycles = frame_cycles(circuit.kernel, wishes, largest_sizes());
    const auto slowest = std::ranges::max_element(circuit.processes, {}, cycles_of);
    const bool is_late = cycles && slowest != circuit.processes.end() &&
                         static_cast<double>(cycles_of(*slowest)) > room * static_cast<double>(*cycles);
    return is_late ? &*slowest : nullptr;
  }

  // Of the first stream that has one.
  Rate rate_within(const Kernel& kernel, int64_t cycles) const {
    const StreamWishes each_cycle{.rates = {{wishes_.rates.begin()->first, {}}}};
    const int64_t elements = *frame_cycles(kernel, each_cycle, largest_sizes());
    Rate rate;
    if (cycles > elements) rate.cycles = (cycles + elements - 1) / elements;
    if (cycles <= elements) rate.elements = elements / cycles;
    return rate;
  }

  [[noreturn]] void refuse_rate(const ProcessPart& part, const Rate& best) const {
    const auto& [name, rate] = *wishes_.rates.begin();
    const Note cause = part.obstacle.value_or(Note{part.location, "this is more than kpnc unrolls"});
    const std::string asked = fmt::format("--rate {}={}", name, text_of(rate));
    if (!part.cycles)
      throw UserError("rate-missed", cause.location,
                      fmt::format("{}, so {} cannot be promised", cause.text, asked),
                      "Give the loop a fixed bound. It may still break early.");
    throw UserError(
        "rate-missed", cause.location,
        fmt::format("{}, so {} cannot be met: a frame takes {} cycles", cause.text, asked, *part.cycles),
        fmt::format(
            "The best rate is {}={}. A lower --clock, or whole numbers in place of floats, may allow more.",
            name, text_of(best)));
  }

  Circuit as_network(Program program) const {
    if (wishes_.is_plain()) return build_circuit(compilation_.network(), options_for(program.kernel));
    const ParameterValues largest = largest_sizes();
    check_parameters(program.kernel, largest);
    program.kernel.context = valid_sizes(program.kernel);
    const size_t known_notes = program.kernel.notes.size();
    run_pass("read-registers", program, [&](Program& it) { read_from_registers(it, wishes_, largest); });
    if (const std::optional<int64_t> cycles = frame_cycles(program.kernel, wishes_, largest))
      run_pass("unroll-inner-loops", program, [&](Program& it) { unroll_inner_loops(it, *cycles, largest); });
    return network_for(program, known_notes);
  }

  Circuit network_for(const Program& program, size_t known_notes) const {
    NetworkOptions shape = options_.network;
    shape.wishes = wishes_;
    shape.largest_sizes = largest_sizes();
    shape.orders = wished_orders(program.kernel, wishes_, shape.largest_sizes, shape.orders);
    const Network network = derive_network(find_dataflow(program), shape);
    Circuit circuit = build_circuit(network, options_for(program.kernel));
    circuit.notes.insert(circuit.notes.begin(),
                         network.kernel.notes.begin() + static_cast<ptrdiff_t>(known_notes),
                         network.kernel.notes.end());
    if (const ProcessPart* slow = too_slow(circuit, wishes_, kRoomForBorders))
      refuse_rate(*slow, rate_within(circuit.kernel, slow->cycles.value_or(1)));
    if (const ProcessPart* slow = too_slow(circuit, wishes_)) {
      circuit.notes.push_back(
          {slow->location,
           fmt::format("with its borders, this takes {} cycles a frame, and the streams pause for the {} "
                       "that are more than their own",
                       *slow->cycles,
                       *slow->cycles - *frame_cycles(circuit.kernel, wishes_, largest_sizes())),
           "long-interval"});
    }
    return circuit;
  }

  std::optional<Circuit> try_network(bool has_images) {
    if (compilation_.regions() == nullptr) return as_network(compilation_.program());
    const Kernel& kernel = compilation_.kernel();
    if (kernel.has_lasting_state || kernel.notation != Notation::Matlab ||
        (!has_images && wishes_.maxima.empty() && !refusal_))
      return std::nullopt;
    std::optional<LoweredKernel> again =
        compilation_.read_again([](FrontendOptions& it) { it.looks_up_tables = true; });
    Program* program = again ? std::get_if<Program>(&*again) : nullptr;
    if (program == nullptr) return std::nullopt;
    program->kernel = with_reads_checked(*program);
    return wishes_.is_plain() ? network_for(*program, program->kernel.notes.size())
                              : as_network(std::move(*program));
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
    const RegionTree& regions = std::get<RegionTree>(*again);
    Circuit circuit = quickest_machine(regions, wishes_);
    const ProcessPart* slow = too_slow(circuit, wishes_);
    if (slow == nullptr) return circuit;
    refuse_rate(*slow, slow->cycles ? best_rate(regions, *slow->cycles) : Rate());
  }

  // Unrolls further while that helps, until the rate is met.
  Circuit quickest_machine(const RegionTree& tree, const StreamWishes& wishes) const {
    const auto build = [&](int64_t haste) {
      Machine machine = plan_machine(tree, {sizes_, wishes, options_.network.orders, haste});
      const CircuitOptions circuit = options_for(machine.tree.kernel);
      return build_circuit(std::move(machine), circuit);
    };
    constexpr int64_t kMostHaste = 8;
    Circuit circuit = build(1);
    for (int64_t haste = 2; haste <= kMostHaste; haste *= 2) {
      const ProcessPart* slow = too_slow(circuit, wishes);
      if (slow == nullptr || !slow->cycles) break;
      Circuit faster = build(haste);
      const ProcessPart* still = too_slow(faster, wishes);
      if (still != nullptr && cycles_of(*still) >= *slow->cycles - *slow->cycles / 8) break;
      circuit = std::move(faster);
    }
    return circuit;
  }

  // A lower rate gives another design, which may be slower again. So each is tried before it is named.
  Rate best_rate(const RegionTree& tree, int64_t cycles) const {
    StreamWishes lower = wishes_;
    for (;;) {
      const Rate rate = rate_within(tree.kernel, cycles);
      lower.rates = {{wishes_.rates.begin()->first, rate}};
      const Circuit circuit = quickest_machine(tree, lower);
      const ProcessPart* slow = too_slow(circuit, lower);
      if (slow == nullptr || !slow->cycles) return rate;
      cycles = *slow->cycles;
    }
  }

  Compilation& compilation_;
  const Options& options_;
  const StreamWishes wishes_;
  ParameterValues sizes_;  // Those that are fixed.
  std::optional<UserError> refusal_;
};

}  // namespace

CircuitOptions circuit_options(const Options& options, const ParameterValues& sizes) {
  CircuitOptions circuit{sizes, timing_of(options), options.latencies};
  for (const auto& [channel, size] : options.network.sizes) circuit.fixed_channels.insert(channel);
  return circuit;
}

Circuit quiet_circuit_of(Compilation& compilation, const ParameterValues& sizes) {
  compilation.linked();  // A network from a file does not say what its processes compute.
  Circuit circuit = HardwareChoice(compilation, sizes, compilation.options().wishes).build();
  check_operators(compilation, circuit);
  return circuit;
}

Circuit circuit_of(Compilation& compilation, const ParameterValues& sizes) {
  Circuit circuit = quiet_circuit_of(compilation, sizes);
  add_design_notes(compilation.options(), speed_of(compilation.options()), circuit);
  for (const Note& note : circuit.notes) print_note(note);
  return circuit;
}

}  // namespace kpnc
