#include "frontend/c/nests/lower_nests.hpp"

#include "frontend/c/nests/arguments.hpp"
#include "frontend/c/nests/dead_stores.hpp"
#include "frontend/c/nests/statements.hpp"
#include "model/support/work_limit.hpp"

namespace kpnc::c_source {
namespace {

constexpr int kMostAttempts = 60;

CKernel lower_once(NestWalk& walk) {
  const Boundary::Bindings bindings = bind_kernel_arguments(walk);
  lower_statement(walk, *walk.unit.kernel_code);
  Program program = std::move(walk.builder).finish();
  finish_kernel_arguments(walk, program);
  remove_dead_stores(program);
  const int size_bits = walk.iterations.size_bits();
  return {std::move(program),
          {walk.unit.layout, walk.boundary.addressable(bindings), walk.not_null,
           size_bits < kWidestSizeBits ? std::optional(size_bits) : std::nullopt}};
}

}  // namespace

CKernel lower_nests(const Unit& unit, const Usage& usage, const FrontendOptions& options,
                    Decisions& decisions) {
  const Boundary boundary(unit, usage, options);
  std::optional<CKernel> kernel;
  limit_lowering(unit.kernel->location, [&] {
    for (int attempt = 1; !kernel; ++attempt) {
      try {
        NestWalk walk{unit, usage, options, boundary, decisions};
        kernel = lower_once(walk);
      } catch (const Retry& retry) {
        if (attempt == kMostAttempts) throw decisions.refusal.value_or(retry);
      } catch (const NotStatic& refusal) {
        throw decisions.refusal.value_or(refusal);
      }
    }
  });
  return *std::move(kernel);
}

}  // namespace kpnc::c_source
