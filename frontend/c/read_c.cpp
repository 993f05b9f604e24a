#include "frontend/c/read_c.hpp"

#include <algorithm>

#include "frontend/c/clang/parse.hpp"
#include "frontend/c/nests/certain_faults.hpp"
#include "frontend/c/nests/lowering.hpp"
#include "frontend/c/regions/lower_regions.hpp"
#include "model/passes/pass_observer.hpp"
#include "model/program/context.hpp"
#include "model/program/print_program.hpp"
#include "model/program/verify_program.hpp"
#include "model/region/print_regions.hpp"
#include "model/region/verify_regions.hpp"
#include "model/support/work_limit.hpp"

namespace kpnc {
namespace {

using namespace c_source;

CKernel lower_program(const Unit& unit, const Usage& usage, const FrontendOptions& options,
                      Decisions& decisions) {
  std::optional<CKernel> kernel;
  limit_lowering(unit.kernel->location, [&] {
    constexpr int kMostAttempts = 60;
    for (int attempt = 1; !kernel; ++attempt) {
      try {
        kernel = Lowering(unit, usage, options, decisions).run();
      } catch (const Retry& retry) {
        if (attempt == kMostAttempts) throw decisions.refusal.value_or(retry);
      } catch (const NotStatic& refusal) {
        throw decisions.refusal.value_or(refusal);
      }
    }
  });
  return *std::move(kernel);
}

CKernel parse_and_lower(const std::shared_ptr<const SourceFile>& file, const FrontendOptions& options) {
  const std::unique_ptr<const Unit> unit = parse(file, options);
  const Usage usage = survey_usage(*unit);
  if (options.wants_regions) return lower_regions(*unit, usage, options);
  Decisions decisions;
  Note cause;
  std::string way_to_static;
  try {
    return lower_program(*unit, usage, options, decisions);
  } catch (const ProvenFault& fault) {
    // A subscript of a flat array may leave the rows that were guessed for it, and stay in the array.
    const bool has_guessed_rows =
        std::ranges::any_of(decisions.rows, [](const auto& array) { return !array.second.empty(); });
    if (!has_guessed_rows && runs_whatever_the_data(fault.location, *unit, usage)) throw;
    cause = {fault.location, has_guessed_rows
                                 ? "this subscript may run on from one row of a flat array into the next"
                                 : "only the data can rule out that " + fault.cause};
  } catch (const UserError& refusal) {
    cause = {refusal.location, refusal.cause};
    way_to_static = refusal.way_out;
  }
  CKernel kernel = lower_regions(*unit, usage, options);
  std::get<RegionTree>(kernel.lowered).cause = std::move(cause);
  std::get<RegionTree>(kernel.lowered).way_to_static = std::move(way_to_static);
  return kernel;
}

}  // namespace

CKernel read_c(const std::shared_ptr<const SourceFile>& file, const FrontendOptions& options) {
  PassObserver& observer = PassObserver::current();
  std::optional<CKernel> kernel;
  observer.time("front-end", [&] { kernel = parse_and_lower(file, options); });
  std::visit([&](const auto& form) { observer.inspect("front-end", form); }, kernel->lowered);
  return *std::move(kernel);
}

}  // namespace kpnc
