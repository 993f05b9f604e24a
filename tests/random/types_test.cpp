// Random programs in random fixed-point types.
#include <algorithm>
#include <iostream>

#include "driver/command_line.hpp"
#include "driver/compilation.hpp"
#include "driver/types/types_file.hpp"
#include "model/run/region_interpreter.hpp"
#include "tests/random/campaign.hpp"
#include "tests/random/random_types.hpp"
#include "tests/support/catch.hpp"
#include "transform/fix/overflows.hpp"
#include "transform/fix/stored_numbers.hpp"

namespace kpnc::random {
namespace {

// Rounding may keep a loop from ending, or make a subscript no whole number.
bool runs_to_end(const fix::Survey& survey, const fix::Types& types, std::span<const RunData> calls) {
  const RegionTree tree = survey.as_tree(fix::converted(survey, {types}));
  try {
    interpret(tree, calls, {}, 2'000'000);
    return true;
  } catch (const UserError&) {
    return false;
  }
}

void check_proofs(const fix::Survey& survey, const fix::Types& types, std::span<const RunData> calls) {
  const std::vector<bool> is_proved = fix::cannot_overflow(fix::proved_bounds(survey, types), types);
  const std::vector<int64_t> counts = fix::count_overflows(survey, types, calls);
  for (size_t row = 0; row < counts.size(); ++row)
    ensure(counts[row] == 0 || !is_proved[row], survey.rows[row].name + " was proved not to overflow");
}

int check_types(const Trial& trial, const std::string& path, const Words& options) {
  announce("types");
  Options in_floats = trial.options(path);
  in_floats.chooses_types = true;
  const fix::Survey survey = fix::survey_of(Compilation(in_floats).lowered());
  const Kernel& kernel = kernel_in(survey.original);
  const RunData inputs = trial.inputs(kernel, trial.sizes);
  const TemporaryFolder folder;
  Dice dice = trial.dice();
  for (int attempt = 0; attempt < 20; ++attempt) {
    const std::string text = types_file_text("kernel", random_types(survey, dice));
    write_file(folder / "types.json", text);
    const fix::Types types = parse_types_file(read_source(folder / "types.json"), survey).types;
    const std::vector<RunData> calls(4, fix::stored_inputs(survey, types, inputs));
    if (!runs_to_end(survey, types, calls)) continue;
    announce("proofs");
    check_proofs(survey, types, calls);
    announce("verify");
    std::cout << text;
    save_arguments(folder / "inputs.mat", kernel, inputs);
    trial.choose_compilers();
    return run_command_line(
        Words{"verify", path, "--types", folder / "types.json", "--input", folder / "inputs.mat"} +
        trial.words() + options);
  }
  throw InternalError("the program does not run to its end in any of the types that were tried");
}

Words verilog(Dice& dice) { return Words{"--target", "verilog"} + hardware(dice); }

const Route kTypeRoutes[] = {{"types_tile", 3, Sizes::Any, Numbers::Any, small_tiles},
                             {"types_steered", 3, Sizes::Any, Numbers::Any, any_grain, Control::ByData},
                             {"types_pipeline", 1, Sizes::Large, Numbers::Any, any_grain, Control::Pipeline},
                             {"types_verilog", 1, Sizes::Fixed, Numbers::Any, verilog}};

TEST_CASE("random programs keep their bits and their proved ranges in random fixed-point types") {
  for (const Route& route : kTypeRoutes) {
    DYNAMIC_SECTION(route.name) {
      for (const Language language : {Language::Matlab, Language::C}) {
        if (language == Language::C && route.control == Control::Pipeline) continue;
        run_campaign(route, language, [&](Trial trial, const std::string& path) {
          // The data would fix some sizes, and then a flat array has another shape than that of the saved
          // inputs.
          if (language == Language::C && std::ranges::any_of(trial.program.arrays, &RandomArray::is_flat))
            trial.has_fixed_sizes = true;
          Dice dice = trial.dice();
          return check_types(trial, path, route.options(dice));
        });
      }
    }
  }
}

}  // namespace
}  // namespace kpnc::random
