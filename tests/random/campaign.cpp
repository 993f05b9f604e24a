#include "tests/random/campaign.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <csignal>
#include <fstream>
#include <iostream>
#include <utility>

#include "backend/c/writer.hpp"
#include "driver/data/binding.hpp"
#include "driver/data/data_files.hpp"
#include "driver/system/files.hpp"
#include "tests/support/catch.hpp"

namespace kpnc::random {
namespace {

uint64_t setting(const char* variable, uint64_t otherwise) {
  return std::stoull(words_of_variable(variable, std::to_string(otherwise)).at(0));
}

constexpr Toolchain kClang = {"clang-19", "clang++-19", "on"};

// Each takes one seed in six.
std::optional<Toolchain> toolchain_for(uint64_t turn) {
  if (turn % 3 != 0) return std::nullopt;
  return turn % 2 == 0 ? Toolchain{"gcc", "g++", "fast"} : kClang;
}

Value edge_value(const Type& type, Dice& dice) {
  if (!type.is_float())
    return dice.pick<Value>({Value::of_int(type.lowest()), {type.highest()}, {type.highest() - 1}, {}});
  const bool is_single = type == Kind::F32;
  // Infinities and NaN spread, so they are the rarest.
  const double size = dice.chance(85)
                          ? dice.pick<double>({0, 0, 0.2, 0.5, 0.75, 2.5})
                          : dice.pick<double>({0x1p31, 0x1p63, is_single ? FLT_TRUE_MIN : DBL_TRUE_MIN,
                                               is_single ? FLT_MAX : DBL_MAX, INFINITY, NAN});
  return Value::of_float(dice.chance(50) ? size : -size);
}

void add_edge_values(const Kernel& kernel, Dice dice, RunData& data) {
  for (auto& [array, elements] : data.arrays) {
    // The limits of a fi are not those of its array, and are among its random data already.
    const auto is_fi = [at = array](const Binding& argument) {
      return argument.fixed_type && argument.array == at;
    };
    if (std::ranges::any_of(kernel.arguments, is_fi)) continue;
    const Type& type = kernel.arrays[array].type;
    const auto bytes = static_cast<size_t>(type.bytes());
    for (size_t at = 0; at < elements.size(); at += bytes) {
      if (dice.chance(40)) store_value(type, edge_value(type, dice), &elements[at], bytes);
    }
  }
}

// One line for each program, which scripts/campaign counts.
void add_to_tally(const Route& route, const Trial& trial, uint64_t seed,
                  const std::optional<Failure>& failure) {
  for (const std::string& file : words_of_variable("KPNC_RANDOM_TALLY")) {
    std::ofstream(file, std::ios::app)
        << fmt::format("{} {} {} {} {} {}\n", route.name, trial.file_name(), seed,
                       route.control == Control::ByData ? "steered" : "static",
                       trial.toolchain ? trial.toolchain->c : "plain",
                       !failure                    ? "passed"
                       : failure->is_right_refusal ? "refused"
                                                   : "failed");
  }
}

}  // namespace

void Trial::choose_compilers() const {
  if (!toolchain) return;
  // These come last, so they undo the flags with which the tests build an original.
  const std::string flags = "-O3 -march=native";
  setenv("CC", toolchain->c, 1);
  setenv("CXX", toolchain->cxx, 1);
  setenv("KPNC_CFLAGS", (flags + " -fno-wrapv -ffp-contract=" + toolchain->contraction).c_str(), 1);
  setenv("KPNC_CXXFLAGS", flags.c_str(), 1);
}

RunData Trial::inputs(const Kernel& kernel, const ParameterValues& at_sizes) const {
  RunData data = bind_arguments(kernel, {}, at_sizes, seed);
  if (toolchain) add_edge_values(kernel, Dice(seed), data);
  // If no array that the kernel uses has this size, it is data. A random one could mean billions of
  // iterations.
  for (const Binding& argument : kernel.arguments) {
    if (!argument.array || !at_sizes.contains(argument.name)) continue;
    auto& bytes = data.arrays.at(*argument.array);
    store_value(kernel.arrays[*argument.array].type, Value::of_int(at_sizes.at(argument.name)), bytes.data(),
                bytes.size());
  }
  return data;
}

void save_arguments(const std::string& path, const Kernel& kernel, const RunData& inputs) {
  std::vector<DataArray> arrays;
  for (const Binding& argument : kernel.arguments) {
    if (argument.array && inputs.arrays.contains(*argument.array))
      arrays.push_back(*data_of(kernel, argument, inputs));
  }
  PendingFile pending(path);
  write_data(path, pending, arrays);
  pending.commit();
}

void announce(const std::string& stage) { std::cout << "stage: " << stage << std::endl; }

std::optional<Failure> attempt(const Trial& trial, const Check& check) {
  const TemporaryFolder folder;
  write_file(folder / trial.file_name(), to_source(trial.program, trial.language));
  const Outcome outcome = run_forked([&] {
    for (const int signal : {SIGSEGV, SIGABRT, SIGFPE, SIGILL}) std::signal(signal, SIG_DFL);
    const rlim_t seconds = setting("KPNC_RANDOM_SECONDS", 300);
    const rlimit limit{seconds, seconds};
    setrlimit(RLIMIT_CPU, &limit);
    try {
      return check(trial, folder / trial.file_name());
    } catch (const std::exception& error) {
      std::cerr << error.what() << std::endl;
      return dynamic_cast<const UserError*>(&error) != nullptr ? 1 : 3;
    }
  });
  if (outcome.status == 0) return std::nullopt;
  if (outcome.status == kRightlyRefused) return Failure{.is_right_refusal = true};
  const std::string last =
      outcome.output.substr(std::min(outcome.output.rfind("stage: "), outcome.output.size()));
  return Failure{last.substr(0, last.find('\n')) + ", " + outcome.ending(),
                 last + outcome.errors + outcome.ending()};
}

void shrink(Trial& trial, Failure& failure, const Check& check) {
  uint64_t attempts_left = setting("KPNC_RANDOM_SHRINK", 300);
  // After a success the list is made anew, but what has failed to help is not tried again until the next
  // pass.
  for (bool has_shrunk = true; std::exchange(has_shrunk, false);) {
    std::vector<RandomProgram> simpler = simpler_programs(trial.program);
    for (size_t at = 0; at < simpler.size() && attempts_left > 0;) {
      Trial smaller = trial;
      smaller.program = simpler[at++];
      if (to_source(smaller.program, trial.language) == to_source(trial.program, trial.language)) continue;
      --attempts_left;
      const std::optional<Failure> found = attempt(smaller, check);
      if (!found || found->stage != failure.stage) continue;
      trial = smaller;
      failure = *found;
      simpler = simpler_programs(trial.program);
      has_shrunk = true;
      --at;
    }
  }
}

void run_campaign(const Route& route, Language language, const Check& check) {
  const uint64_t first = setting("KPNC_RANDOM_FIRST", 1);
  // So that routes with a single program do not all build alike.
  const uint64_t offset = std::string_view(route.name).size() + (language == Language::C ? 1 : 0);
  for (uint64_t seed = first;
       seed < first + setting("KPNC_RANDOM_COUNT", static_cast<uint64_t>(route.programs)); ++seed) {
    // Each route has programs of its own.
    uint64_t mixed = 2 * seed + (language == Language::C ? 1 : 0);
    for (const char letter : std::string_view(route.name))
      mixed = mixed * 131 + static_cast<unsigned char>(letter);
    Dice dice(mixed + 1);
    const auto size = [&] {
      if (route.sizes == Sizes::Prime) return 2 + dice.pick<int>({5, 7, 11, 13});
      return route.sizes == Sizes::Large ? dice.between(17, 48) : dice.between(3, 10);
    };
    const bool is_pipeline = route.control == Control::Pipeline;
    Trial trial{is_pipeline ? make_pipeline(mixed) : make_program(mixed, route.numbers, route.control),
                language,
                mixed,
                {{"H", size()}, {"W", size()}},
                route.sizes == Sizes::Fixed || route.sizes == Sizes::Prime ||
                    (route.sizes != Sizes::Symbolic && dice.chance(50)),
                toolchain_for(is_pipeline ? 3 * seed : seed + offset)};
    // gcc 12 has no _BitInt.
    if (route.numbers == Numbers::Fixed && language == Language::C) trial.toolchain = kClang;
    std::optional<Failure> failure = attempt(trial, check);
    add_to_tally(route, trial, seed, failure);
    if (!failure || failure->is_right_refusal) {
      SUCCEED();
      continue;
    }
    shrink(trial, *failure, check);
    const std::string name =
        fmt::format("random_{}_{}{}", route.name, seed, Path(trial.file_name()).extension().string());
    Dice options = trial.dice();
    const std::string text =
        fmt::format("{0} kpnc verify {1} {2}\n{3}", language == Language::C ? "//" : "%", name,
                    c::join(trial.words() + route.options(options), " "), to_source(trial.program, language));
    write_file(name, text);
    const std::string build =
        trial.toolchain ? fmt::format(", with extreme data and {} -O3 -march=native", trial.toolchain->c)
                        : "";
    FAIL_CHECK("seed " << seed << build << ", saved as " << name << "\n" << text << failure->text);
  }
}

}  // namespace kpnc::random
