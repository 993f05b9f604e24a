// Random programs must give the same bits everywhere. docs/internals/random-tests.md tells how to run more.
#include <iostream>
#include <regex>

#include "driver/command_line.hpp"
#include "driver/compilation.hpp"
#include "driver/data/binding.hpp"
#include "driver/data/compare.hpp"
#include "model/network/deadline_plan.hpp"
#include "model/run/interpreter.hpp"
#include "model/run/region_interpreter.hpp"
#include "model/run/simulator.hpp"
#include "tests/random/campaign.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/original_c.hpp"

namespace kpnc::random {
namespace {

void require_same(const Kernel& kernel, const RunData& inputs, const RunData& want, const RunData& got) {
  const std::vector<DataArray> wanted = results_of(kernel, inputs, want);
  const std::vector<DataArray> results = results_of(kernel, inputs, got);
  for (size_t at = 0; at < wanted.size(); ++at) {
    if (const auto found = difference(wanted[at], results[at], kernel.notation))
      throw InternalError(*found + " with " + parameters_text(inputs.parameters));
  }
}

// Data at the trial's sizes and, if those are symbolic, at the smallest too.
std::vector<RunData> inputs_for(const Trial& trial, const Kernel& kernel) {
  std::vector<RunData> inputs = {trial.inputs(kernel, trial.sizes)};
  if (!trial.has_fixed_sizes) inputs.push_back(trial.inputs(kernel, {{"H", 3}, {"W", 4}}));
  return inputs;
}

int check_networks(const Trial& trial, const std::string& path) {
  announce("dataflow");
  Compilation compilation(trial.options(path));
  const Kernel& kernel = compilation.kernel();
  const std::vector<RunData> inputs = inputs_for(trial, kernel);
  announce("reference");
  std::vector<RunData> wanted;
  for (const RunData& data : inputs) wanted.push_back(interpret(compilation.program(), data));
  if (trial.language == Language::C) {
    announce("the C compiler");
    const OriginalC original(path, {kernel});
    for (size_t at = 0; at < inputs.size(); ++at)
      require_same(kernel, inputs[at], original.run(kernel, inputs[at]), wanted[at]);
  }
  Dice dice = trial.dice();
  for (const bool is_plain : {true, false}) {
    NetworkOptions options{.is_plain = is_plain, .wants_one_schedule = dice.chance(25)};
    if (!options.wants_one_schedule && dice.chance(40)) options.stripe = dice.between(2, 4);
    const std::string name =
        fmt::format("{} network{}{}", is_plain ? "plain" : "optimised",
                    options.wants_one_schedule ? " with one schedule" : "",
                    options.stripe ? fmt::format(" with {} lanes", *options.stripe) : "");
    announce(name);
    Network network = derive_network(compilation.dataflow(), options);
    const std::vector<ProcessControl> controls = controls_of(network);
    for (const char* size : {"size", "min_size"}) {
      announce(fmt::format("{} at {}", name, size));
      for (size_t at = 0; at < inputs.size(); ++at) {
        for (uint64_t order = 0; order < (at == 0 ? 2 : 1); ++order)
          require_same(kernel, inputs[at], wanted[at],
                       simulate(network, controls, inputs[at], trial.seed + order));
      }
      for (Channel& channel : network.channels) channel.size = channel.min_size;
    }
  }
  return 0;
}

// With random costs, so that covers differ.
int check_operators(const Trial& trial, const std::string& path) {
  announce("operators");
  Dice dice = trial.dice();
  Options options = trial.options(path);
  options.operators = dice.chance(25) ? "dsp" : kRandomOperators;
  options.latencies = {{"add", dice.between(1, 3)}, {"sub", dice.between(1, 3)}, {"mul", dice.between(1, 5)}};
  options.network.is_plain = dice.chance(20);
  if (dice.chance(30)) options.network.stripe = dice.between(2, 3);
  // A deadline may refuse the cycles of processes that these two options leave.
  if (!options.network.is_plain && !options.network.stripe && dice.chance(50)) {
    options.network.delays = {{"add", 2}, {"mul", 3}, {"add3", dice.between(2, 3)}};
    options.network.deadline = INT64_MAX;
    const std::vector<Cost> designs =
        Compilation(options).network().deadline_plan->alternatives.back().designs;
    options.network.deadline = std::max<int64_t>(designs[std::min<size_t>(3, designs.size() - 1)].time(), 1);
  }
  Compilation compilation(options);
  Network network = compilation.network();
  for (Channel& channel : network.channels) channel.size = channel.min_size;
  for (const RunData& inputs : inputs_for(trial, compilation.kernel())) {
    require_same(compilation.kernel(), inputs, interpret(compilation.program(), inputs),
                 simulate(network, inputs, trial.seed));
  }
  return 0;
}

int verify(const Trial& trial, const std::string& path, Words options) {
  const TemporaryFolder folder;
  // The comparison with Octave allows for rounding in the largest element, which extreme data would abuse.
  // A file does not always tell the symbolic sizes of a flat C array.
  const bool needs_own_sizes =
      trial.language == Language::C && !trial.has_fixed_sizes && std::ranges::count(options, "mpi") > 0;
  if (trial.toolchain && !needs_own_sizes && std::ranges::count(options, "--against=octave") == 0) {
    Compilation compilation(trial.options(path));
    const std::string file = folder / "inputs.mat";
    save_arguments(file, compilation.kernel(), trial.inputs(compilation.kernel(), trial.sizes));
    options = options + Words{"--input", file};
  }
  trial.choose_compilers();
  return run_command_line(Words{"verify", path} + trial.words() + options);
}

// A refused rate must name the best one, which is then tried, or say that there is none, and so must a
// refused budget. A result whose size the data decide has no hardware.
int check_ports(const Trial& trial, const std::string& path, Words options) {
  announce("compile");
  const TemporaryFolder folder;
  const Outcome outcome = run_forked([&] {
    return run_command_line(Words{"compile", path, "-o", folder.path()} + trial.words() + options);
  });
  const auto says = [&](std::string_view text) { return outcome.errors.find(text) != std::string::npos; };
  if (says("the data decide the size of a result") || says("fits on ice40-hx8k")) return kRightlyRefused;
  // The argument r is a size if it decides the length of an array.
  if (says("these are symbolic: r [") && !trial.sizes.contains("r")) {
    Trial sized = trial;
    sized.sizes["r"] = 5;
    return check_ports(sized, path, options);
  }
  if (std::smatch least;
      std::regex_search(outcome.errors, least, std::regex(R"(The least budget is --budget (\S+)\.)")))
    std::ranges::find(options, "--budget")[1] = least[1];
  const auto rate = std::ranges::find(options, "--rate");
  if (std::smatch best;
      std::regex_search(outcome.errors, best, std::regex(R"(The best rate is (a=[\d/]+))"))) {
    rate[1] = best[1];
  } else if (says("cannot be promised") || says("--rate names a, which has no stream") ||
             (says("with --video a transfer is one pixel") && rate != options.end() &&
              (rate[1] == "a=2" || says("t has more pixels")))) {
    // Only t can be larger than a. The rate was refused before the budget was looked at.
    options.erase(rate, rate + 2);
    return check_ports(trial, path, options);
  }
  announce("verify");
  return verify(trial, path, options);
}

int check_drop_in(const Trial& trial, const std::string& path, const Words& options) {
  announce("drop-in");
  const TemporaryFolder folder;
  const int status = run_command_line(Words{"compile", path, "--no-fallback", "-o", folder.path()} +
                                      trial.words() + options);
  if (status != 0) return status;
  Compilation compilation(trial.options(path));
  const Kernel& kernel = compilation.kernel();
  const OriginalC original(path, {kernel});
  trial.choose_compilers();
  const OriginalC drop_in(folder / "kernel.c", {kernel},
                          {folder / "kernel_run.c", folder / "kernel_gate.c", "-pthread"});
  const std::vector<RunData> calls = inputs_for(trial, kernel);
  const RegionTree* const tree = compilation.regions();
  const std::vector<RunData> of_tree = tree ? interpret(*tree, calls) : std::vector<RunData>();
  for (size_t call = 0; call < calls.size(); ++call) {
    const RunData& inputs = calls[call];
    const RunData wanted = original.run(kernel, inputs);
    require_same(kernel, inputs, wanted, tree ? of_tree[call] : interpret(compilation.program(), inputs));
    require_same(kernel, inputs, wanted, drop_in.run(kernel, inputs));
  }
  return 0;
}

// Random delays, and a deadline that one of the program's smallest designs just meets.
NetworkOptions some_deadline(const Prdg& dataflow, Dice& dice) {
  NetworkOptions options{.is_plain = dice.chance(25),
                         .delays = {{"add", dice.between(1, 3)}, {"mul", dice.between(1, 5)}},
                         .deadline = INT64_MAX};
  if (dice.chance(20)) options.stripe = dice.between(2, 3);
  const std::vector<Cost> designs =
      derive_network(dataflow, options).deadline_plan->alternatives.back().designs;
  const size_t wanted = std::min(static_cast<size_t>(dice.between(1, 6)), designs.size() - 1);
  options.deadline = std::max<int64_t>(designs[wanted].time(), 1);
  return options;
}

// In the simulator, and then on the target, if one is named.
int check_deadline(const Trial& trial, const std::string& path, const std::string& target) {
  announce("choosing a deadline");
  Compilation compilation(trial.options(path));
  Dice dice = trial.dice();
  const NetworkOptions options = some_deadline(compilation.dataflow(), dice);
  Words words = {"--delay", fmt::format("add={},mul={}", options.delays.at("add"), options.delays.at("mul")),
                 "--deadline", std::to_string(*options.deadline)};
  if (options.is_plain) words.emplace_back("--plain");
  if (options.stripe) words = words + Words{"--stripe", std::to_string(*options.stripe)};
  announce("meeting it");
  std::cout << "with " << c::join(words, " ") << std::endl;
  if (!target.empty()) return verify(trial, path, Words{"--target", target} + words);
  Network network = derive_network(compilation.dataflow(), options);
  for (Channel& channel : network.channels) channel.size = channel.min_size;
  const RunData inputs = inputs_for(trial, compilation.kernel())[0];
  require_same(compilation.kernel(), inputs, interpret(compilation.program(), inputs),
               simulate(network, inputs, trial.seed));
  return 0;
}

Words no_options(Dice& /*dice*/) { return {}; }

TEST_CASE("random networks from MATLAB run at their sizes in any order") {
  run_campaign({"networks", 8, Sizes::Any, Numbers::Any, no_options}, Language::Matlab, check_networks);
}

TEST_CASE("random networks from C run at their sizes in any order") {
  run_campaign({"networks", 8, Sizes::Any, Numbers::Any, no_options}, Language::C, check_networks);
}

TEST_CASE("random programs give the same bits on every target") {
  for (const Route& route : kRoutes) {
    DYNAMIC_SECTION(route.name) {
      for (const Language language : {Language::Matlab, Language::C}) {
        if ((route.control == Control::Pipeline || route.control == Control::Members) &&
            language == Language::C)
          continue;
        run_campaign(route, language, [&](const Trial& trial, const std::string& path) {
          Dice dice = trial.dice();
          Words options = route.options(dice);
          if (language == Language::C && std::count(options.begin(), options.end(), "pthread") > 0) {
            std::erase(options, "--against=octave");
            if (route.numbers == Numbers::Fixed) setenv("CC", trial.toolchain->c, 1);
            return check_drop_in(trial, path, options);
          }
          if (std::ranges::count(options, "--rate") + std::ranges::count(options, "--budget") > 0 ||
              (route.control == Control::ByData && std::ranges::count(options, "pthread") == 0))
            return check_ports(trial, path, options);
          announce("verify");
          return verify(trial, path, options);
        });
      }
    }
  }
}

TEST_CASE("random networks keep their bits under a deadline") {
  for (const Language language : {Language::Matlab, Language::C}) {
    run_campaign({"deadlines", 4, Sizes::Fixed, Numbers::Any, no_options}, language,
                 [](const Trial& trial, const std::string& path) { return check_deadline(trial, path, ""); });
  }
}

TEST_CASE("random programs keep their bits under a deadline on every stream target") {
  for (const char* target : {"pthread", "systemc", "hls", "verilog"}) {
    DYNAMIC_SECTION(target) {
      const std::string name = fmt::format("deadline_{}", target);
      run_campaign(
          {name.c_str(), 1, Sizes::Fixed, Numbers::Integers, no_options}, Language::Matlab,
          [&](const Trial& trial, const std::string& path) { return check_deadline(trial, path, target); });
    }
  }
}

TEST_CASE("random networks keep their bits with custom operators") {
  for (const Language language : {Language::Matlab, Language::C})
    run_campaign({"covers", 6, Sizes::Fixed, Numbers::Any, no_options}, language, check_operators);
}

TEST_CASE("a failing program shrinks to what makes it fail") {
  const Check refuses_descent = [](const Trial&, const std::string& path) {
    return read_file(path).find(" -= ") == std::string::npos ? 0 : 1;
  };
  for (uint64_t seed = 1;; ++seed) {
    Trial trial{make_program(seed, Numbers::Any, Control::Static), Language::C};
    std::optional<Failure> failure = attempt(trial, refuses_descent);
    if (!failure) continue;
    shrink(trial, *failure, refuses_descent);
    CHECK_THAT(
        to_source(trial.program, Language::C),
        Catch::Matches(R"([^]*[^;]*;\n  for \(int . = 0; . >= 0; . -= .\) \{\n  \}\n  return s;\n\}\n)"));
    return;
  }
}

}  // namespace
}  // namespace kpnc::random
