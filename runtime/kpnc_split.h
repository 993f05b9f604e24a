// The tile grain on MPI ranks: the transfers around the tiles of a rank's block. Between two stages, the
// owner of an element has its value, and a halo holds nothing that can be relied on.
#ifndef KPNC_SPLIT_H
#define KPNC_SPLIT_H

#include "kpnc_post.h"
#include "kpnc_tiles.h"

typedef struct {
  void* data;
  int64_t bytes;
} kpnc_scratch;

typedef struct {
  kpnc_team team;
  kpnc_post post;
  kpnc_array* arrays;
  kpnc_scratch* scratch;  // For the temporaries of whichever tiles are running.
  kpnc_status status;
} kpnc_split;

// Memory for a temporary. If memory is short, marks the call as failed and returns null.
static inline void* kpnc_scratch_for(kpnc_split* split, int number, int64_t count, size_t bytes_each,
                                     const char* name) {
  kpnc_scratch* const scratch = &split->scratch[number];
  const int64_t bytes = kpnc_times(count, (int64_t)bytes_each);
  if (!scratch->data || scratch->bytes < bytes) {
    free(scratch->data);
    *scratch = (kpnc_scratch){kpnc_allocate(bytes, 1), bytes};
  }
  if (scratch->data) return scratch->data;
  split->status = kpnc_report_no_memory(split->post.group->run, "", name);
  split->post.is_spoilt = true;
  return NULL;
}

static inline void kpnc_clear_part(kpnc_array* array) {
  const int64_t count = kpnc_elements(&array->stored);
  if (count > 0) memset(array->data, 0, (size_t)count * array->bytes_each);
}

// For an argument that the kernel changes and does not return.
static inline void kpnc_work_on_copy(kpnc_group* group, kpnc_array* array, kpnc_status* status) {
  const kpnc_view given = kpnc_view_of(array);
  const kpnc_area own = kpnc_owned_area(array, group->rank);
  kpnc_allocate_part(group, array, status);
  if (array->data) kpnc_copy_box(kpnc_view_of(array), given, &own, array->bytes_each);
}

static inline void kpnc_fetch_halos(kpnc_post* post, kpnc_array* array, int64_t below, int64_t above,
                                    kpnc_area wanted, kpnc_handling handling) {
  for (int taker = 0; taker < array->axis.ranks; ++taker) {
    const kpnc_area box = kpnc_common_area(kpnc_area_around(array, taker, below, above), &wanted);
    kpnc_collect(post, array, array, &box, taker, handling);
  }
}

static inline char* kpnc_room_for(kpnc_post* post, const kpnc_array* array, const kpnc_area* box) {
  return kpnc_vital(post->group, kpnc_allocate(kpnc_elements(box), array->bytes_each), array->name);
}

// Gives the rank `taker` a copy of a box. If that rank owns the whole box, and the handling is KPNC_IN_PLACE,
// the array itself serves as the copy.
static inline void kpnc_fetch_copy(kpnc_post* post, const kpnc_array* array, kpnc_array* copy, kpnc_area box,
                                   int taker, kpnc_handling handling) {
  box = kpnc_common_area(box, &array->whole);
  if (taker == post->group->rank) {
    const kpnc_area own = kpnc_common_area(kpnc_owned_area(array, taker), &box);
    const bool is_at_hand = handling == KPNC_IN_PLACE && kpnc_elements(&own) == kpnc_elements(&box);
    *copy = *array;
    copy->owns_data = !is_at_hand;
    if (!is_at_hand) {
      copy->stored = box;
      copy->data = kpnc_room_for(post, array, &box);
    }
  }
  kpnc_collect(post, array, copy, &box, taker, handling);
}

// Sends a copy that rank 0 has changed back to the owners.
static inline void kpnc_return_copy(kpnc_post* post, kpnc_array* array, const kpnc_array* copy,
                                    kpnc_area box) {
  box = kpnc_common_area(box, &array->whole);
  kpnc_deal(post, array, copy, &box, 0);
}

// kpnc_expect_feed and kpnc_feed are the two ends of what a pipeline passes on: the part of a box that lies
// on `lines`.

static inline void kpnc_expect_feed(kpnc_post* post, kpnc_array* array, kpnc_lines lines, kpnc_area box,
                                    int from, int64_t step) {
  box = kpnc_common_area(kpnc_area_of_lines(array, lines), &box);
  kpnc_receive(post, array, &box, from, step);
}

static inline void kpnc_feed(kpnc_post* post, const kpnc_array* array, kpnc_lines lines, kpnc_area box,
                             int to) {
  box = kpnc_common_area(kpnc_area_of_lines(array, lines), &box);
  kpnc_send(post, array, &box, to, KPNC_ASIDE);
}

// A relay: an array that is not cut, such as a sum, goes from rank 0 through the ranks of an axis and back.
// Each rank calls kpnc_take_relay before its work, and kpnc_pass_relay after it.

static inline void kpnc_take_relay(kpnc_post* post, const kpnc_array* array, kpnc_array* copy,
                                   kpnc_axis axis) {
  const int rank = post->group->rank;
  *copy = *array;
  copy->owns_data = rank > 0 && rank < axis.ranks;
  if (!copy->owns_data) return;
  copy->stored = array->whole;
  copy->data = kpnc_room_for(post, array, &array->whole);
  kpnc_receive(post, copy, &array->whole, rank - 1, KPNC_AT_ONCE);
}

static inline void kpnc_pass_relay(kpnc_post* post, kpnc_array* copy, kpnc_axis axis) {
  const int rank = post->group->rank;
  if (axis.ranks == 1 || rank >= axis.ranks) return;
  kpnc_send(post, copy, &copy->whole, (rank + 1) % axis.ranks, KPNC_ASIDE);
  if (rank == 0) kpnc_receive(post, copy, &copy->whole, axis.ranks - 1, KPNC_AT_ONCE);
}

// Returns this rank's own status.
static inline kpnc_status kpnc_end_split(kpnc_split* split, int arrays, int scratches,
                                         const char* const* failure_messages) {
  // Keep the team's report from overwriting the message of an earlier failure.
  if (split->status != KPNC_OK || split->post.group->status != KPNC_OK) split->team.run = NULL;
  const kpnc_status of_team = kpnc_end_team(&split->team, failure_messages);
  kpnc_close_post(&split->post);
  kpnc_free_parts(split->arrays, arrays);
  for (int at = 0; at < scratches; ++at) free(split->scratch[at].data);
  return split->status != KPNC_OK ? split->status : of_team;
}

#endif
