#include "tests/random/campaign.hpp"

#include <sys/resource.h>

#include <csignal>
#include <iostream>
#include <utility>

#include "backend/c/writer.hpp"
#include "driver/system/files.hpp"
#include "tests/support/catch.hpp"

namespace kpnc::random {
namespace {

uint64_t setting(const char* variable, uint64_t otherwise) {
  return std::stoull(words_of_variable(variable, std::to_string(otherwise)).at(0));
}

}  // namespace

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
  for (uint64_t seed = first;
       seed < first + setting("KPNC_RANDOM_COUNT", static_cast<uint64_t>(route.programs)); ++seed) {
    // Each route has programs of its own.
    uint64_t mixed = 2 * seed + (language == Language::C ? 1 : 0);
    for (const char letter : std::string_view(route.name))
      mixed = mixed * 131 + static_cast<unsigned char>(letter);
    Dice dice(mixed + 1);
    const auto size = [&] {
      return route.sizes == Sizes::Large ? dice.between(17, 48) : dice.between(3, 10);
    };
    Trial trial{make_program(mixed, route.numbers),
                language,
                mixed,
                {{"H", size()}, {"W", size()}},
                route.sizes == Sizes::Fixed || dice.chance(50)};
    std::optional<Failure> failure = attempt(trial, check);
    if (!failure) {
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
    FAIL_CHECK("seed " << seed << ", saved as " << name << "\n" << text << failure->text);
  }
}

}  // namespace kpnc::random
