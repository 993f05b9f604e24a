#include "driver/operators/library.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/timing/process_timing.hpp"
#include "backend/c/writer.hpp"
#include "frontend/matlab/operator_library.hpp"

namespace kpnc {
namespace {

// The name of the library that the binary carries.
constexpr std::string_view kBuiltInOperators = "dsp";

std::vector<CustomOperator> operators_in(const std::string& library) {
  if (library == kBuiltInOperators) {
    return matlab::read_operators("operators/dsp.m", [](const std::string& path) {
      return std::make_shared<const SourceFile>(SourceFile{path, std::string(embedded_file(path))});
    });
  }
  if (ending_of(library) == ".m") return matlab::read_operators(library, read_source);
  throw UserError("option-conflict", {}, fmt::format("--operators {}: a library's name ends in .m", library),
                  fmt::format("The built-in one is --operators {}.", kBuiltInOperators));
}

bool is_trusted(const Compilation& compilation) {
  const std::string& library = compilation.options().operators;
  return library.empty() || (library == kBuiltInOperators && !compilation.is_verifying());
}

}  // namespace

void read_operator_library(Options& options, Kernel& kernel) {
  std::vector<CustomOperator> operators = operators_in(options.operators);
  // An operator may come in a wrapping and a saturating form, and both match where nothing can overflow. The
  // first match is taken, so put the source language's own form first.
  std::map<std::string, size_t> rank;
  for (const CustomOperator& custom : operators) rank.try_emplace(custom.name, rank.size());
  std::ranges::stable_sort(operators, {}, [&](const CustomOperator& custom) {
    return std::pair(rank.at(custom.name), custom.wraps != (kernel.notation == Notation::C));
  });
  auto library = std::make_shared<OperatorLibrary>(OperatorLibrary{.latencies = options.latencies});
  for (CustomOperator& custom : operators) {
    if (op_named(custom.name) >= Op::Select) {
      throw UserError("operator-library", custom.location,
                      fmt::format("{} is the name of an operation", custom.name),
                      "Give the operator another, so that --latency can tell them apart.");
    }
    if (library->latencies.contains(custom.name)) custom.latency = library->latencies.at(custom.name);
    if (std::ranges::count(kernel.functions, custom.name, &Function::name) == 0)
      options.latencies.erase(custom.name);
    library->operators.push_back(std::make_shared<CustomOperator>(std::move(custom)));
  }
  check_latencies(kernel, options.latencies);
  if (options.grain == Grain::Tile && !options.network.is_plain)
    kernel.notes.push_back({kernel.location,
                            "the tile grain keeps the plain operations, and calls no custom operator",
                            "operators-unused"});
  options.network.operators = std::move(library);
}

void check_operators(Compilation& compilation, Dialect dialect) {
  if (!is_trusted(compilation))
    check_c_functions(operators_with_c(compilation.network().kernel.functions), dialect);
}

void check_operators(Compilation& compilation, Circuit& circuit) {
  if (compilation.options().operators.empty()) return;
  std::set<OperatorPtr> built;
  for (const ProcessPart& process : circuit.processes) {
    for (const Net net : custom_cells(process.module)) built.insert(process.module.cells[net].unit->custom);
  }
  for (const Function& function : compilation.network().kernel.functions) {
    const OperatorPtr& custom = function.custom;
    if (!custom || !custom->verilog_module) continue;
    const Implementation& module = *custom->verilog_module;
    if (module.name == circuit.top.name)
      throw UserError("operator-library", module.location,
                      fmt::format("the kernel's top module is also called {}", module.name),
                      "Rename one of them.");
    if (custom->is_generic && custom->arguments[0].type.is_float() && !built.contains(custom)) {
      circuit.notes.push_back({module.location,
                               fmt::format("{} takes integers, so {} on {} is built from its definition",
                                           module.name, custom->name, classes_text(*custom)),
                               "operators-unused"});
    }
  }
  if (!is_trusted(compilation)) check_verilog_modules(circuit);
}

std::string suspect_operators(Compilation& compilation, std::string_view target) {
  if (compilation.options().operators.empty()) return "";
  std::set<std::string> names;
  for (const Function& function : compilation.network().kernel.functions) {
    if (!function.custom) continue;
    const auto& implementation =
        target == "verilog" ? function.custom->verilog_module : function.custom->c_function;
    if (implementation) names.insert(fmt::format("{} (for {})", implementation->name, function.name));
  }
  if (names.empty()) return "";
  return fmt::format("  These operators passed their own tests, but may be wrong on these data: {}\n",
                     c::join({names.begin(), names.end()}));
}

}  // namespace kpnc
