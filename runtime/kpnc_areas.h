// Arrays of which each rank has a part, and boxes of their elements.
#ifndef KPNC_AREAS_H
#define KPNC_AREAS_H

#include "kpnc_math.h"

#include "kpnc_blocks.h"
#include "kpnc_mpi_interface.h"

enum { KPNC_MOST_DIMENSIONS = 8, KPNC_UNCUT = -1 };

// A box of subscripts, with the most slowly varying dimension first. Dimensions that the array lacks run from
// 0 to 0.
typedef struct {
  kpnc_lines sides[KPNC_MOST_DIMENSIONS];
} kpnc_area;

typedef struct {
  const char* name;
  size_t bytes_each;
  kpnc_area whole;
  // The side along which the array is divided among the ranks. If KPNC_UNCUT, rank 0 owns everything.
  int cut;
  kpnc_axis axis;
  int64_t offset;  // line = subscript + offset, on the side that is cut.
  int64_t halo;    // How many lines a rank stores beyond each end of its block.

  char* data;
  kpnc_area stored;
  bool owns_data;
} kpnc_array;

static inline int64_t kpnc_length(kpnc_lines lines) { return kpnc_max(0, lines.high - lines.low + 1); }

static inline kpnc_lines kpnc_common_lines(kpnc_lines a, kpnc_lines b) {
  return (kpnc_lines){kpnc_max(a.low, b.low), kpnc_min(a.high, b.high)};
}

static inline int64_t kpnc_elements(const kpnc_area* area) {
  int64_t count = 1;
  for (int side = 0; side < KPNC_MOST_DIMENSIONS; ++side)
    count = kpnc_times(count, kpnc_length(area->sides[side]));
  return count;
}

static inline kpnc_area kpnc_common_area(kpnc_area a, const kpnc_area* b) {
  for (int side = 0; side < KPNC_MOST_DIMENSIONS; ++side)
    a.sides[side] = kpnc_common_lines(a.sides[side], b->sides[side]);
  return a;
}

// The elements of a cut array that lie on these lines.
static inline kpnc_area kpnc_area_of_lines(const kpnc_array* array, kpnc_lines lines) {
  kpnc_area area = array->whole;
  const kpnc_lines subscripts = {lines.low - array->offset, lines.high - array->offset};
  area.sides[array->cut] = kpnc_common_lines(area.sides[array->cut], subscripts);
  return area;
}

// What the rank owns, plus `below` lines before its block and `above` lines after it.
static inline kpnc_area kpnc_area_around(const kpnc_array* array, int rank, int64_t below, int64_t above) {
  if (array->cut == KPNC_UNCUT) return rank == 0 ? array->whole : (kpnc_area){{{1, 0}}};
  const kpnc_lines block = kpnc_block_of(array->axis, rank);
  return kpnc_area_of_lines(
      array, block.high < block.low ? block : (kpnc_lines){block.low - below, block.high + above});
}

static inline kpnc_area kpnc_owned_area(const kpnc_array* array, int rank) {
  return kpnc_area_around(array, rank, 0, 0);
}

static inline kpnc_area kpnc_stored_area(const kpnc_array* array, int rank) {
  return kpnc_area_around(array, rank, array->halo, array->halo);
}

// `dimension` is the user's number for the side that is cut.
static inline kpnc_part kpnc_part_of(const kpnc_array* array, int rank, int dimension) {
  const kpnc_area owned = kpnc_owned_area(array, rank), stored = kpnc_stored_area(array, rank);
  if (array->cut == KPNC_UNCUT)
    return (kpnc_part){.dimension = KPNC_UNCUT, .elements = kpnc_elements(&stored)};
  const kpnc_lines own = owned.sides[array->cut], room = stored.sides[array->cut];
  const int64_t origin = array->whole.sides[array->cut].low;
  return (kpnc_part){dimension,         own.low - origin,  kpnc_length(own),
                     room.low - origin, kpnc_length(room), kpnc_elements(&stored)};
}

// Memory that holds the elements of `area`, densely.
typedef struct {
  char* data;
  const kpnc_area* area;
} kpnc_view;

static inline kpnc_view kpnc_view_of(const kpnc_array* array) {
  return (kpnc_view){array->data, &array->stored};
}

static inline char* kpnc_corner(kpnc_view view, const kpnc_area* box, size_t bytes_each) {
  int64_t offset = 0;
  for (int side = 0; side < KPNC_MOST_DIMENSIONS; ++side) {
    const kpnc_lines held = view.area->sides[side];
    offset = offset * kpnc_length(held) + box->sides[side].low - held.low;
  }
  return view.data + (size_t)offset * bytes_each;
}

// The outermost side from which on the box's elements are contiguous in the view.
static inline int kpnc_first_unbroken_side(kpnc_view view, const kpnc_area* box) {
  int side = KPNC_MOST_DIMENSIONS - 1;
  while (side > 0 && kpnc_length(box->sides[side]) == kpnc_length(view.area->sides[side])) --side;
  return side;
}

static inline bool kpnc_is_unbroken(kpnc_view view, const kpnc_area* box) {
  for (int side = kpnc_first_unbroken_side(view, box); side-- > 0;) {
    if (kpnc_length(box->sides[side]) > 1) return false;
  }
  return true;
}

// The box must lie inside both views.
static inline void kpnc_copy_box(kpnc_view to, kpnc_view from, const kpnc_area* box, size_t bytes_each) {
  if (kpnc_elements(box) == 0) return;
  const int unbroken = (int)kpnc_max(kpnc_first_unbroken_side(to, box), kpnc_first_unbroken_side(from, box));
  kpnc_area run = *box;
  for (int side = 0; side < unbroken; ++side) run.sides[side].high = run.sides[side].low;
  const size_t bytes = (size_t)kpnc_elements(&run) * bytes_each;
  for (int side = 0; side >= 0;) {
    memcpy(kpnc_corner(to, &run, bytes_each), kpnc_corner(from, &run, bytes_each), bytes);
    for (side = unbroken - 1; side >= 0 && run.sides[side].low++ == box->sides[side].high; --side)
      run.sides[side].low = box->sides[side].low;
  }
}

#endif
