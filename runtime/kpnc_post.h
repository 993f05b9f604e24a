// Sends boxes of arrays from rank to rank. All ranks go through the same transfers in the same order, and
// each works out what it sends and receives, so a message holds nothing but elements. Only the kpnc_await
// functions, kpnc_scatter and kpnc_gather block.
#ifndef KPNC_POST_H
#define KPNC_POST_H

#include "kpnc_areas.h"
#include "kpnc_group.h"

// MPI counts in an int, so longer messages go in pieces.
#ifndef KPNC_LONGEST_MESSAGE
#define KPNC_LONGEST_MESSAGE (1 << 30)
#endif

// Message tags. A rank that has failed keeps sending, so that no other waits for ever, but tags its messages
// KPNC_SPOILT.
enum { KPNC_SOUND, KPNC_SPOILT };

// KPNC_ASIDE copies the elements to a buffer first, for an array that is written while they travel.
typedef enum { KPNC_IN_PLACE, KPNC_ASIDE } kpnc_handling;

#define KPNC_AT_ONCE INT64_MIN

typedef struct {
  MPI_Request request;
  // Null, or a buffer to free when the message is done. A receive first unpacks it into `box` of `array`.
  char* buffer;
  kpnc_array* array;
  kpnc_area box;
  int64_t step;  // For a receive: the step of a pipeline that needs it, or KPNC_AT_ONCE.
} kpnc_message;

typedef struct {
  kpnc_message* all;
  size_t done, count, room;
} kpnc_queue;

typedef struct {
  kpnc_group* group;
  kpnc_queue sends, receives;
  bool is_spoilt;  // This rank, or one that it has heard from, has failed. It then computes nothing more.
} kpnc_post;

static inline kpnc_message* kpnc_enqueue(kpnc_post* post, kpnc_queue* queue) {
  if (queue->done == queue->count) queue->done = queue->count = 0;
  if (queue->count == queue->room) {
    queue->room = 2 * queue->room + 8;
    queue->all = kpnc_vital(post->group, realloc(queue->all, queue->room * sizeof *queue->all), "messages");
  }
  queue->all[queue->count] = (kpnc_message){.buffer = NULL};
  return &queue->all[queue->count++];
}

// Plain malloc: aligned memory that is taken and freed in every step would leave the heap full of holes.
static inline char* kpnc_buffer_for(kpnc_post* post, const kpnc_array* array, int64_t bytes) {
  return kpnc_vital(post->group, malloc((size_t)bytes), array->name);
}

static inline void kpnc_send(kpnc_post* post, const kpnc_array* array, const kpnc_area* box, int to,
                             kpnc_handling handling) {
  const int64_t bytes = kpnc_elements(box) * (int64_t)array->bytes_each;
  if (bytes == 0) return;
  const kpnc_view view = kpnc_view_of(array);
  char* const buffer =
      handling == KPNC_IN_PLACE && kpnc_is_unbroken(view, box) ? NULL : kpnc_buffer_for(post, array, bytes);
  if (buffer) kpnc_copy_box((kpnc_view){buffer, box}, view, box, array->bytes_each);
  const char* const start = buffer ? buffer : kpnc_corner(view, box, array->bytes_each);
  for (int64_t at = 0; at < bytes; at += KPNC_LONGEST_MESSAGE) {
    kpnc_message* const message = kpnc_enqueue(post, &post->sends);
    if (bytes - at <= KPNC_LONGEST_MESSAGE) message->buffer = buffer;
    KPNC_START_SEND(start + at, (int)kpnc_min(bytes - at, KPNC_LONGEST_MESSAGE), MPI_BYTE, to,
                    post->is_spoilt ? KPNC_SPOILT : KPNC_SOUND, post->group->communicator, &message->request);
    ++post->group->tally.messages;
  }
  post->group->tally.bytes += bytes;
}

// Posts a receive. Elements that are due at a later step of a pipeline wait in a buffer until then.
static inline void kpnc_receive(kpnc_post* post, kpnc_array* array, const kpnc_area* box, int from,
                                int64_t step) {
  const int64_t bytes = kpnc_elements(box) * (int64_t)array->bytes_each;
  if (bytes == 0) return;
  const kpnc_view view = kpnc_view_of(array);
  char* const buffer =
      step == KPNC_AT_ONCE && kpnc_is_unbroken(view, box) ? NULL : kpnc_buffer_for(post, array, bytes);
  char* const start = buffer ? buffer : kpnc_corner(view, box, array->bytes_each);
  for (int64_t at = 0; at < bytes; at += KPNC_LONGEST_MESSAGE) {
    kpnc_message* const message = kpnc_enqueue(post, &post->receives);
    *message = (kpnc_message){.buffer = bytes - at <= KPNC_LONGEST_MESSAGE ? buffer : NULL,
                              .array = array,
                              .box = *box,
                              .step = step};
    MPI_Irecv(start + at, (int)kpnc_min(bytes - at, KPNC_LONGEST_MESSAGE), MPI_BYTE, from, MPI_ANY_TAG,
              post->group->communicator, &message->request);
  }
}

// Completes the receives that are due by this step.
static inline void kpnc_await_receives(kpnc_post* post, int64_t step) {
  for (kpnc_queue* queue = &post->receives; queue->done < queue->count; ++queue->done) {
    kpnc_message* const message = &queue->all[queue->done];
    if (message->step > step) return;
    MPI_Status status;
    kpnc_await(&message->request, &status, KPNC_SHORT_NAP);
    if (status.MPI_TAG == KPNC_SPOILT) post->is_spoilt = true;
    if (!message->buffer) continue;
    kpnc_copy_box(kpnc_view_of(message->array), (kpnc_view){message->buffer, &message->box}, &message->box,
                  message->array->bytes_each);
    free(message->buffer);
  }
}

// Lets MPI make progress on the sends, and frees the buffers of those that are done.
static inline void kpnc_tend_sends(kpnc_post* post) {
  kpnc_queue* const queue = &post->sends;
  while (queue->done < queue->count && kpnc_is_done(&queue->all[queue->done].request, MPI_STATUS_IGNORE))
    free(queue->all[queue->done++].buffer);
}

static inline void kpnc_await_all(kpnc_post* post) {
  kpnc_await_receives(post, INT64_MAX);
  for (kpnc_queue* queue = &post->sends; queue->done < queue->count; ++queue->done) {
    kpnc_await(&queue->all[queue->done].request, MPI_STATUS_IGNORE, KPNC_SHORT_NAP);
    free(queue->all[queue->done].buffer);
  }
}

static inline void kpnc_close_post(kpnc_post* post) {
  free(post->sends.all);
  free(post->receives.all);
}

// Moves a box of `array` from its owners into `copy` on the rank `taker`. The copy may be the array itself.
static inline void kpnc_collect(kpnc_post* post, const kpnc_array* array, kpnc_array* copy,
                                const kpnc_area* box, int taker, kpnc_handling handling) {
  const int rank = post->group->rank;
  const kpnc_area own = kpnc_common_area(kpnc_owned_area(array, rank), box);
  if (taker != rank) {
    kpnc_send(post, array, &own, taker, handling);
    return;
  }
  if (copy->data != array->data)
    kpnc_copy_box(kpnc_view_of(copy), kpnc_view_of(array), &own, array->bytes_each);
  for (int owner = 0; owner < post->group->ranks; ++owner) {
    const kpnc_area theirs = kpnc_common_area(kpnc_owned_area(array, owner), box);
    if (owner != rank) kpnc_receive(post, copy, &theirs, owner, KPNC_AT_ONCE);
  }
}

// The reverse of kpnc_collect: from `copy` on the rank `giver` to the owners.
static inline void kpnc_deal(kpnc_post* post, kpnc_array* array, const kpnc_array* copy, const kpnc_area* box,
                             int giver) {
  const int rank = post->group->rank;
  const kpnc_area own = kpnc_common_area(kpnc_owned_area(array, rank), box);
  if (giver != rank) {
    kpnc_receive(post, array, &own, giver, KPNC_AT_ONCE);
    return;
  }
  if (copy->data != array->data)
    kpnc_copy_box(kpnc_view_of(array), kpnc_view_of(copy), &own, array->bytes_each);
  for (int owner = 0; owner < post->group->ranks; ++owner) {
    const kpnc_area theirs = kpnc_common_area(kpnc_owned_area(array, owner), box);
    if (owner != rank) kpnc_send(post, copy, &theirs, owner, KPNC_IN_PLACE);
  }
}

// Allocates this rank's part. `status` keeps the first failure.
static inline void kpnc_allocate_part(kpnc_group* group, kpnc_array* array, kpnc_status* status) {
  array->data = kpnc_allocate(kpnc_elements(&array->stored), array->bytes_each);
  array->owns_data = true;
  if (!array->data && *status == KPNC_OK) *status = kpnc_report_no_memory(group->run, "", array->name);
}

static inline void kpnc_free_part(kpnc_array* array) {
  if (array->owns_data) free(array->data);
  array->data = NULL;
  array->owns_data = false;
}

static inline void kpnc_free_parts(kpnc_array* arrays, int count) {
  for (int at = 0; at < count; ++at) kpnc_free_part(&arrays[at]);
}

// Describes the caller's whole array, which only rank 0 has, for kpnc_scatter and kpnc_gather.

static inline kpnc_array kpnc_whole_array(const kpnc_array* array, const void* data) {
  return (kpnc_array){
      .name = array->name, .bytes_each = array->bytes_each, .data = (char*)data, .stored = array->whole};
}

static inline void kpnc_scatter(kpnc_group* group, kpnc_array* array, const void* data) {
  kpnc_post post = {.group = group};
  const kpnc_array whole = kpnc_whole_array(array, data);
  kpnc_deal(&post, array, &whole, &array->whole, 0);
  kpnc_await_all(&post);
  kpnc_close_post(&post);
}

static inline void kpnc_gather(kpnc_group* group, const kpnc_array* array, void* data) {
  kpnc_post post = {.group = group};
  kpnc_array whole = kpnc_whole_array(array, data);
  kpnc_collect(&post, array, &whole, &array->whole, 0, KPNC_IN_PLACE);
  kpnc_await_all(&post);
  kpnc_close_post(&post);
}

#endif
