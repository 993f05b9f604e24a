// By itself, isl fails whichever allocation or pivot spends the budget. Many of those error paths free an
// object twice, or follow a null pointer. So these wrappers let isl run on until it sets up its next tableau,
// where it expects failure. As in isl_repairs.cpp, the linker redirects the calls.
#include "model/polyhedra/isl_operations.hpp"

#include <isl/map.h>
#include <isl/set.h>

#include <cstdlib>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
struct isl_tab;
int __real_isl_ctx_next_operation(isl_ctx* context);
isl_tab* __real_isl_tab_from_basic_map(isl_basic_map* piece, int tracks);
isl_tab* __real_isl_tab_from_basic_set(isl_basic_set* piece, int tracks);
}
// NOLINTEND(readability-identifier-naming)

namespace {

// Without this bound, work that needs no new tableau would have none.
constexpr unsigned long kMostOverdrawn = 500'000;

// The operations since the budget was spent.
thread_local unsigned long overdrawn = 0;

bool may_go_on(isl_ctx* context) {
  return kpnc::count_isl_operation(context) || (context != nullptr && overdrawn <= kMostOverdrawn);
}

void* checked(isl_ctx* context, void* memory, size_t size) {
  if (memory == nullptr && size != 0)
    isl_handle_error(context, isl_error_alloc, "allocation failure", __FILE__, __LINE__);
  return memory;
}

// Counts nothing while the budget lasts.
bool must_stop(isl_ctx* context) { return overdrawn > 0 && !kpnc::count_isl_operation(context); }

}  // namespace

bool kpnc::count_isl_operation(isl_ctx* context) {
  overdrawn = __real_isl_ctx_next_operation(context) < 0 ? overdrawn + 1 : 0;
  return overdrawn == 0;
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

// Only a pivot calls it from another file.
int __wrap_isl_ctx_next_operation(isl_ctx* context) { return may_go_on(context) ? 0 : -1; }

void* __wrap_isl_malloc_or_die(isl_ctx* context, size_t size) {
  return may_go_on(context) ? checked(context, std::malloc(size), size) : nullptr;
}

void* __wrap_isl_calloc_or_die(isl_ctx* context, size_t count, size_t size) {
  return may_go_on(context) ? checked(context, std::calloc(count, size), count) : nullptr;
}

void* __wrap_isl_realloc_or_die(isl_ctx* context, void* memory, size_t size) {
  return may_go_on(context) ? checked(context, std::realloc(memory, size), size) : nullptr;
}

isl_tab* __wrap_isl_tab_from_basic_map(isl_basic_map* piece, int tracks) {
  return must_stop(isl_basic_map_get_ctx(piece)) ? nullptr : __real_isl_tab_from_basic_map(piece, tracks);
}

isl_tab* __wrap_isl_tab_from_basic_set(isl_basic_set* piece, int tracks) {
  return must_stop(isl_basic_set_get_ctx(piece)) ? nullptr : __real_isl_tab_from_basic_set(piece, tracks);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
