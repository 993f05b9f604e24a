#include "driver/command_line.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "backend/c/writer.hpp"
#include "driver/commands/commands.hpp"
#include "driver/errors.hpp"
#include "driver/system/cleanup.hpp"
#include "driver/system/progress.hpp"
#include "driver/targets/target.hpp"
#include "model/device/device.hpp"
#include "model/passes/pass_observer.hpp"
#include "transform/network/stripe_network.hpp"

namespace kpnc {
namespace {

constexpr int kMostThreads = 1024;
constexpr int kMostRanks = 65536;
constexpr int64_t kMostCalls = 10'000'000;
constexpr int kLongestLatency = 100000;
constexpr int64_t kLatestDeadline = 1'000'000'000'000'000'000;

// An option that may be given many times, each with one value.
CLI::Option* add_repeated(CLI::App& app, const std::string& name, const std::string& form,
                          const std::string& help, const std::function<void(const std::string&)>& take) {
  return app.add_option(name)
      ->description(help)
      ->type_name(form)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->each(take);
}

// The help shows the choices, and leaves a range to the message for a value outside it.
CLI::Option* limit_to(CLI::Option* option, const std::vector<std::string>& choices) {
  return option->check(CLI::IsMember(choices).description(""))->type_name(c::join(choices, "|"));
}

template <typename Number>
CLI::Validator between(Number least, Number most) {
  return CLI::Range(least, most).description("");
}

// An option that takes the name of an enumerator.
template <typename Enum>
void add_choice(CLI::App& app, const std::string& name, Enum& chosen,
                const std::map<std::string, Enum>& values, const std::string& help) {
  std::vector<std::string> choices;
  for (const auto& value : values) choices.push_back(value.first);
  const auto take = [&chosen, values](const std::string& text) { chosen = values.at(text); };
  limit_to(app.add_option_function<std::string>(name, take, help), choices);
}

template <typename Map>
void set_last(Map& map, std::pair<std::string, typename Map::mapped_type> entry) {
  map.insert_or_assign(entry.first, entry.second);
}

void add_kernel_options(CLI::App& app, Options& options) {
  app.option_defaults()->group("The kernel and its arguments");
  FrontendOptions& frontend = options.frontend;
  app.add_option("KERNEL", options.kernel, "The file to compile")->required()->type_name("");
  add_repeated(app, "--input", "[NAME=]FILE",
               "Arguments from a .mat file, or one from any data file or a number",
               [&](const std::string& text) { options.inputs.push_back(parse_named_file(text)); });
  add_repeated(app, "--arg", "NAME=CLASS[SIZE,...]",
               "An argument's class and shape; named sizes stay symbolic", [&](const std::string& text) {
                 const ArgumentSpec spec = parse_argument(text);
                 std::erase_if(frontend.arguments,
                               [&](const ArgumentSpec& earlier) { return earlier.name == spec.name; });
                 frontend.arguments.push_back(spec);
               });
  add_repeated(
      app, "--param", "NAME=INTEGER", "Fixes a symbolic size, or a scalar argument",
      [&](const std::string& text) { set_last(frontend.parameters, parse_named_integer("--param", text)); });
  app.add_option_function<std::string>(
         "--function", [&](const std::string& name) { frontend.function = name; },
         "The kernel, in a file of several")
      ->type_name("NAME");
  app.add_option("--results", options.results, "The results that the call asks for: nargout (default: all)")
      ->type_name("N")
      ->check(between(0, 256));
  add_repeated(app, "-I", "DIR", "A folder of helper functions or C headers",
               [&](const std::string& folder) { frontend.include_folders.push_back(folder); });
  add_repeated(app, "-D", "NAME[=VALUE]", "A C macro",
               [&](const std::string& text) { frontend.definitions.push_back(text); });
  add_repeated(app, "--link", "FILE.c", "C bodies of called functions",
               [&](const std::string& path) { options.links.push_back(path); });
  add_choice(app, "--math", options.has_portable_math, {{"library", false}, {"portable", true}},
             "Which sin, exp and the like: the C library's (default), or kpnc's own");
  app.add_option("--types", options.types, "Computes in the fixed-point types that `kpnc fix` chose")
      ->type_name("FILE.json");
}

void add_network_options(CLI::App& app, Options& options) {
  app.option_defaults()->group("The network");
  NetworkOptions& network = options.network;
  app.add_flag("--plain", network.is_plain, "A process for each statement and a channel for each edge");
  add_choice(
      app, "--classifier", network.classifier,
      {{"hierarchical", Classifier::Hierarchical}, {"paper", Classifier::Paper}, {"ilp", Classifier::Ilp}},
      "How channels are classified (default: hierarchical)");
  add_repeated(app, "--order", "NAME=rows|columns", "The order in which an argument or result streams",
               [&](const std::string& text) { set_last(network.orders, parse_order(text)); });
  add_repeated(app, "--size", "CHANNEL=TOKENS", "A channel's size", [&](const std::string& text) {
    set_last(network.sizes, parse_named_integer("--size", text));
  });
}

void add_thread_options(CLI::App& app, Options& options) {
  app.option_defaults()->group("Threads");
  app.add_option("--threads", options.threads, "Worker threads (default: KPNC_THREADS, or one for each core)")
      ->type_name("N")
      ->check(between(1, kMostThreads));
  add_choice(app, "--grain", options.grain,
             {{"auto", Grain::Auto}, {"statement", Grain::Statement}, {"tile", Grain::Tile}},
             "What a thread runs: statements, or tiles of loop nests (default: auto)");
  app.add_option("--tile", options.tile, "The side of a tile, in iterations (default: to suit each nest)")
      ->type_name("N")
      ->check(between(1, 1 << 16));
  app.add_flag_callback(
      "--no-fallback", [&options] { options.allows_fallback = false; },
      "A drop-in for C fails rather than run its original loops");
}

void add_rank_options(CLI::App& app, Options& options) {
  app.option_defaults()->group("MPI");
  app.add_option("--ranks", options.ranks,
                 "The ranks that run and verify start (default: 2), and analyze shows")
      ->type_name("N")
      ->check(between(1, kMostRanks));
  add_repeated(
      app, "--place", "PROCESS=RANK,...", "The rank of a process of the network, from 0",
      [&](const std::string& text) { set_last(options.places, parse_named_integer("--place", text)); })
      ->delimiter(',');
}

// "add=2,mul=1"
void add_times(CLI::App& app, const std::string& noun, const std::string& form, const std::string& help,
               std::map<std::string, int64_t>& times) {
  const std::string option = "--" + noun;
  add_repeated(app, option, form, help, [option, noun, &times](const std::string& text) {
    const auto entry = parse_named_integer(option, text);
    if (entry.second < 0 || entry.second > kLongestLatency)
      throw UsageError(option + " " + text + ": a " + noun + " lies between 0 and " +
                       std::to_string(kLongestLatency));
    set_last(times, entry);
  })->delimiter(',');
}

void add_timing_options(CLI::App& app, Options& options) {
  app.option_defaults()->group("Timing and hardware");
  add_times(app, "latency", "NAME=CYCLES,...", "Pipeline cycles of operations and functions",
            options.latencies);
  add_times(app, "delay", "NAME=TIME,...", "Combinational delays of operations and functions",
            options.network.delays);
  app.add_option("--deadline", options.network.deadline, "Retimes and unrolls loops to finish in this time")
      ->type_name("TIME")
      ->check(between(int64_t{1}, kLatestDeadline));
  app.add_option("--clock", options.clock, "The clock to aim for (default: 100)")
      ->type_name("MHZ")
      ->check(between(0.001, 10000.0));
  limit_to(
      app.add_option("--device", options.device, "The FPGA that the hardware is shaped for; synth needs it"),
      device_names());
  app.add_option("--stripe", options.network.stripe, "Unrolls each process into so many parallel lanes")
      ->type_name("FACTOR")
      ->check(between(int64_t{1}, kMostLanes));
  app.add_option("--operators", options.operators,
                 "A library of custom operators, or the built-in one for DSP blocks")
      ->type_name("FILE.m|dsp");
  app.add_flag("--rtl-channels", options.has_rtl_channels,
               "Puts the Verilated channel hardware in the SystemC model");
}

void add_port_options(CLI::App& app, Options& options) {
  app.option_defaults()->group("The ports of hardware");
  StreamWishes& wishes = options.wishes;
  add_repeated(app, "--rate", "NAME=N|1/N", "The stream moves N elements a cycle, or one in N cycles",
               [&](const std::string& text) { set_last(wishes.rates, parse_rate(text)); });
  add_repeated(app, "--budget", "dsp=N,ram=N,luts=N", "The fewest cycles within these blocks of --device",
               [&, all = std::string()](const std::string& text) mutable {
                 wishes.budget = parse_budget(all += (all.empty() ? "" : ",") + text);
               });
  add_repeated(app, "--register", "NAME", "An argument that AXI4-Lite sets, and that has no stream",
               [&](const std::string& name) { wishes.registers.insert(name); })
      ->delimiter(',');
  app.add_flag("--video", wishes.is_video, "Images travel as AXI4-Stream video");
  app.add_flag("--axis", options.has_axis_ports,
               "SystemC gets the RTL's ports; HLS gets TLAST, and runs without ap_start");
  add_repeated(app, "--max", "NAME=N", "A symbolic size is a register, up to N",
               [&](const std::string& text) {
                 const auto entry = parse_named_integer("--max", text);
                 if (entry.second < 1 || entry.second > INT32_MAX)
                   throw UsageError(fmt::format("--max {}: a size lies between 1 and {}", text, INT32_MAX));
                 set_last(wishes.maxima, entry);
               });
}

void add_pass_options(CLI::App& app, PassOptions& options) {
  app.option_defaults()->group("Looking into the compiler");
  const auto take = [&options](const std::string& name) {
    if (name != kAllPasses && std::ranges::count(kPassNames, name) == 0) {
      throw UsageError(fmt::format("--dump-after {}: there is no such pass. Give {}, or one of: {}", name,
                                   kAllPasses, fmt::join(kPassNames, ", ")));
    }
    options.dumped.insert(name);
  };
  add_repeated(app, "--dump-after", "PASS,...", "Prints what these passes leave, or all, to standard error",
               take)
      ->delimiter(',');
  app.add_flag("--time-passes", options.reports_times, "Prints the time of each pass to standard error");
}

template <typename Member>
CLI::Option* add_target(CLI::App& app, Options& options, Member Target::*ability, const std::string& help) {
  std::vector<std::string> names;
  for (const Target& target : targets()) {
    if (target.*ability != nullptr) names.emplace_back(target.name);
  }
  return limit_to(app.add_option("--target", options.targets, help)->allow_extra_args(false), names);
}

void add_calls(CLI::App& app, Options& options, const std::string& help) {
  app.add_option("--calls", options.calls, help)->type_name("N")->check(between(int64_t{1}, kMostCalls));
}

void add_analyze_options(CLI::App& app, Options& options) {
  limit_to(app.add_option("--format", options.format, "The report's format (default: text)"),
           report_formats());
  app.add_option("-o", options.destination, "Writes the report to a file")->type_name("FILE");
}

void add_run_options(CLI::App& app, Options& options) {
  add_target(app, options, &Target::run, "What runs it (default: pthread)")->expected(1);
  add_repeated(app, "-o,--output", "[NAME=]FILE", "All results to a .mat file, or one to any data file",
               [&](const std::string& text) { options.outputs.push_back(parse_named_file(text)); });
  add_calls(app, options, "Calls the kernel on so many blocks of the signal, and joins the results");
  app.add_option("--stats", options.statistics, "Writes the time and each channel's traffic")
      ->type_name("FILE.json");
  app.add_option("--trace", options.trace, "Writes the waves of a SystemC run")->type_name("FILE.vcd");
}

void add_compile_options(CLI::App& app, Options& options) {
  add_target(app, options, &Target::generate, "The code to write")->expected(1)->required();
  app.add_option("-o", options.destination, "The folder to write it to")->type_name("DIR")->required();
}

void add_verify_options(CLI::App& app, Options& options) {
  add_target(app, options, &Target::run, "A target to check; may be repeated (default: every one)");
  limit_to(app.add_option("--against", options.against, "Also compares the reference with Octave"),
           {"octave"});
  add_calls(app, options, "Calls to compare (default: 4 for a kernel with state, otherwise 1)");
  app.add_option("--seed", options.seed, "Seeds the arguments that have no data (default: 1)")
      ->type_name("N");
}

void add_synth_options(CLI::App& app, Options& options) {
  app.add_flag("--channels-only", options.has_channels_only, "Each channel by itself, and no process");
  app.add_flag("--estimate-only", options.has_estimate_only,
               "The estimate of LUTs, DSP and RAM, with no outside tool");
  app.add_option("--pins", options.pins, "The pin of each port, for the bitstream")
      ->type_name("FILE.pcf|lpf");
  app.add_option("-o", options.destination, "The folder for the results")->type_name("DIR")->required();
}

void add_fix_options(CLI::App& app, Options& options) {
  app.add_option("--snr", options.snr, "Each result's least signal-to-noise ratio")
      ->type_name("DB")
      ->check(between(0.0, 300.0));
  app.add_option("--max-error", options.max_error, "The largest error of any element of a result")
      ->type_name("E")
      ->check(between(1e-70, 1e18));
  add_calls(app, options, "Calls the kernel on so many blocks of the signal");
  app.add_option("-o", options.destination, "The file of types to write")->type_name("FILE.json");
  app.add_option("--page", options.page, "Also writes a page with ranges, errors and hardware cost")
      ->type_name("FILE.html");
}

void add_prepare_options(CLI::App& app, Options& options) {
  add_repeated(app, "--value", "[FIELD:]CLASS[SIZE,...][=HEX]",
               "The call's next argument, with its bytes if it is small",
               [&](const std::string& text) { options.values.push_back(parse_value(text)); });
  app.add_flag("--dispatcher", options.wants_dispatcher,
               "The source of the Octave package's MEX file instead");
}

struct Command {
  const char* name;
  const char* help;
  void (*add_options)(CLI::App&, Options&);
  int (*run)(const Options&);
};

constexpr Command kCommands[] = {
    {"analyze", "Report the process network", add_analyze_options, analyze_command},
    {"run", "Run the kernel on data", add_run_options, run_command},
    {"compile", "Write code for a target", add_compile_options, compile_command},
    {"verify", "Compare targets with the reference, bit for bit", add_verify_options, verify_command},
    {"synth", "Synthesize the hardware, and report its size and clock", add_synth_options, synth_command},
    {"fix", "Choose fixed-point types for a kernel in floating point", add_fix_options, fix_command},
    {"prepare", "Build a library for a call from Octave or Python", add_prepare_options, prepare_command},
};

std::string network_request(const Options& options) {
  if (options.has_channels_only) return "--channels-only";
  const NetworkOptions& network = options.network;
  const std::pair<bool, const char*> requests[] = {
      {network.deadline.has_value(), "--deadline"}, {!network.delays.empty(), "--delay"},
      {!options.operators.empty(), "--operators"},  {options.grain == Grain::Statement, "--grain statement"},
      {!options.places.empty(), "--place"},         {network.is_plain, "--plain"},
      {network.stripe.has_value(), "--stripe"}};
  for (const auto& [is_given, option] : requests) {
    if (is_given) return option;
  }
  return "";
}

// The words as one line that a POSIX shell splits into those words again.
std::string shell_line(const std::vector<std::string>& words) {
  constexpr std::string_view kPlain =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=.,/:@%";
  std::string line = "kpnc";
  for (const std::string& word : words) {
    if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) {
      line += ' ' + word;
      continue;
    }
    line += " '";
    for (const char byte : word) line += byte == '\'' ? R"('\'')" : std::string(1, byte);
    line += '\'';
  }
  return line;
}

int parse_and_run(std::vector<std::string> words) {
  CLI::App app("Compiles nested-loop kernels to Kahn process networks.", "kpnc");
  app.set_version_flag("--version", "kpnc " KPNC_VERSION);
  std::string diagnostic;
  const CLI::Option* const explain =
      app.add_option("--explain", diagnostic,
                     "What the [name] at the end of a message means; alone, lists all")
          ->type_name("[NAME]")
          ->expected(0, 1);
  app.footer("For a command's options: kpnc COMMAND --help");
  app.require_subcommand(0, 1);
  Options options;
  options.command_line = shell_line(words);
  PassOptions passes;
  bool shows_progress = isatty(STDERR_FILENO) != 0;
  for (const Command& command : kCommands) {
    CLI::App& parser = *app.add_subcommand(command.name, command.help)->footer("");
    command.add_options(parser, options);
    add_kernel_options(parser, options);
    add_network_options(parser, options);
    add_thread_options(parser, options);
    add_rank_options(parser, options);
    add_timing_options(parser, options);
    add_port_options(parser, options);
    add_pass_options(parser, passes);
    parser.add_flag("--progress", shows_progress,
                    "After two seconds, says what it is busy with (default: at a terminal)");
    parser.add_flag_callback(
        "--no-progress", [&shows_progress] { shows_progress = false; },
        "Show no progress, even at a terminal");
  }
  try {
    std::reverse(words.begin(), words.end());
    app.parse(words);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  if (explain->count() > 0) return explain_diagnostics(diagnostic);
  for (const Command& command : kCommands) {
    if (!app.got_subcommand(command.name)) continue;
    if (options.wishes.budget && options.device.empty())
      throw UsageError("--budget counts the blocks of a device, so it needs --device: " +
                       c::join(device_names()));
    options.network_request = network_request(options);
    const bool has_model = std::ranges::any_of(
        options.targets, [](const std::string& name) { return target_named(name).is_model; });
    options.wants_model = has_model && !options.has_axis_ports;
    options.wants_hardware =
        (has_model && options.has_axis_ports) || command.run == synth_command ||
        std::ranges::count(options.targets, "verilog") > 0 ||
        (command.run == analyze_command && (!options.wishes.is_plain() || !options.device.empty()));
    return with_late_sigpipe([&] {
      const PassObserver observer(passes, std::cerr);
      std::optional<ProgressLines> progress;
      if (shows_progress) progress.emplace(stderr);
      return command.run(options);
    });
  }
  std::cerr << app.help();
  return kBadUsage;
}

}  // namespace

int run_command_line(std::vector<std::string> words) {
  return status_of([&] { return with_checked_output([&] { return parse_and_run(std::move(words)); }); },
                   [](const std::string& message) { std::cerr << message; });
}

}  // namespace kpnc
