// Works around faults of isl. With the flags in isl_repairs.flags, the linker redirects calls of these isl
// functions here: both ours and those between isl's own files. The wrappers were checked against the sources
// of isl 0.25 and 0.27.
#include <isl/aff.h>
#include <isl/map.h>
#include <isl/mat.h>
#include <isl/set.h>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

isl_map* __real_isl_map_coalesce(isl_map* map);
isl_set* __real_isl_set_preimage(isl_set* set, isl_mat* matrix);
isl_basic_map* __real_isl_basic_map_extend(isl_basic_map* piece, unsigned divisions, unsigned equalities,
                                           unsigned inequalities);
isl_basic_map* isl_basic_map_cow(isl_basic_map* piece);  // Copies a piece that has other owners.

// Where pieces have integer divisions, coalescing may trip an assertion, or silently add points: it turns {
// [a] : 0 < a <= 341 or (0 < a <= 701 and a mod 360 <= 340) } into { [a] : 0 < a <= 701 }. So the result is
// checked, and if it is wrong the map is returned uncoalesced. Without divisions it may still fail.
isl_map* __wrap_isl_map_coalesce(isl_map* map) {
  if (isl_map_n_basic_map(map) <= 1) return __real_isl_map_coalesce(map);
  // Inside isl, sets and maps are one type.
  const bool has_divisions = isl_set_involves_locals(reinterpret_cast<isl_set*>(map)) == isl_bool_true;
  isl_map* const fewer = __real_isl_map_coalesce(isl_map_copy(map));
  const bool is_right =
      fewer != nullptr && (!has_divisions || isl_map_n_basic_map(fewer) == isl_map_n_basic_map(map) ||
                           isl_map_is_subset(fewer, map) == isl_bool_true);
  isl_map_free(is_right ? map : fewer);
  return is_right ? fewer : map;
}

isl_set* __wrap_isl_set_coalesce(isl_set* set) {
  return reinterpret_cast<isl_set*>(__wrap_isl_map_coalesce(reinterpret_cast<isl_map*>(set)));
}

// After a failed step of coalescing, isl passes a null matrix, and would dereference it if the set is empty.
isl_set* __wrap_isl_set_preimage(isl_set* set, isl_mat* matrix) {
  return matrix == nullptr ? isl_set_free(set) : __real_isl_set_preimage(set, matrix);
}

// When isl detects equalities, it extends a piece and then simplifies it in place, even if other sets share
// the piece. If the piece is reallocated half-way, those sets are left with a copy that has lost its strides.
// So unshare it first.
isl_basic_map* __wrap_isl_basic_map_extend(isl_basic_map* piece, unsigned divisions, unsigned equalities,
                                           unsigned inequalities) {
  if (piece == nullptr) return nullptr;
  // isl relies on an extension by nothing never failing, so not even an overdrawn budget or timer may stop
  // the copy (see isl_operations.cpp).
  isl_ctx* const context = isl_basic_map_get_ctx(piece);
  const unsigned long budget = isl_ctx_get_max_operations(context);
  const bool is_aborted = isl_ctx_aborted(context) != 0;
  isl_ctx_set_max_operations(context, 0);
  if (is_aborted) isl_ctx_resume(context);
  piece = isl_basic_map_cow(piece);
  if (is_aborted) isl_ctx_abort(context);
  isl_ctx_set_max_operations(context, budget);
  return __real_isl_basic_map_extend(piece, divisions, equalities, inequalities);
}

struct MaybeAff {  // As isl_maybe_isl_aff.
  isl_bool is_found;
  isl_aff* value;
};

// Before a lexicographic extreme, isl 0.27 tries a short cut for an output that is a quotient or a remainder.
// The short cut fails on strided sets, so this turns it off. isl 0.25 has no such function.
MaybeAff __wrap_isl_basic_map_try_find_any_output_div_mod(isl_basic_map* /*piece*/, int* /*output*/) {
  return {isl_bool_false, nullptr};
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
