// How the folders of the C front end work together:
//
//   clang/       runs libclang on the file, and finds the kernel: a function, or a #pragma scop in one.
//   reader/      turns libclang's cursors into the tree of syntax/. Nothing later uses libclang.
//   syntax/      is that tree, and what it shows about the use of each variable.
//   nests/       is tried first. It lowers a static kernel to a Program: affine loops and subscripts.
//   regions/     takes any kernel that nests/ refuses, and lowers it as written to a RegionTree.
//   arithmetic/  has C's operators and <math.h> for both of those, and symbolic integers for nests/.
//
// Both lowerings ask boundary.hpp which variables are arguments and results, and share refusals.hpp. Each
// keeps the classes that hold its state in state/, and has a header for each kind of C construct.
#include "frontend/c/read_c.hpp"

#include <algorithm>

#include "frontend/c/clang/parse.hpp"
#include "frontend/c/nests/certain_faults.hpp"
#include "frontend/c/nests/lower_nests.hpp"
#include "frontend/c/regions/lower_regions.hpp"
#include "model/passes/pass_observer.hpp"
#include "model/program/context.hpp"
#include "model/program/print_program.hpp"
#include "model/program/verify_program.hpp"
#include "model/region/print_regions.hpp"
#include "model/region/verify_regions.hpp"

namespace kpnc {
namespace {

using namespace c_source;

CKernel parse_and_lower(const std::shared_ptr<const SourceFile>& file, const FrontendOptions& options) {
  const std::unique_ptr<const Unit> unit = parse(file, options);
  const Usage usage = survey_usage(*unit);
  if (options.wants_regions) return lower_regions(*unit, usage, options);
  Decisions decisions;
  Note cause;
  std::string way_to_static;
  try {
    return lower_nests(*unit, usage, options, decisions);
  } catch (const ProvenFault& fault) {
    // The fault is the user's only if the line runs for certain. And a subscript that leaves the rows guessed
    // for a flat array may still be inside the array.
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
