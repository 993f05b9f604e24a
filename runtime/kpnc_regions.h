// Support for kernels with control that depends on data: their failures, arrays that grow, and parallel
// loops.
#ifndef KPNC_REGIONS_H
#define KPNC_REGIONS_H

#include <stdarg.h>

#include "kpnc_tiles.h"

// Generated code tests a subscript even where its type, or a comparison with itself, already decides the
// test.
#pragma GCC diagnostic ignored "-Wtype-limits"
#pragma GCC diagnostic ignored "-Wtautological-compare"

#define KPNC_COLD __attribute__((cold, noinline, unused)) static
#define KPNC_EXTENTS(...) ((const int64_t[]){__VA_ARGS__})

typedef struct {
  kpnc_team team;
  bool is_row_major;
  const char* _Atomic warning;
  _Atomic bool is_stopping;  // A spin lock on the members below.
  _Atomic int64_t failed_turn;
  kpnc_status status;
  int failure;
  char message[sizeof((kpnc_run*)0)->message];
} kpnc_call;

// Failures. `turn` is the first iteration of the strip of a parallel loop that failed, or 0 outside such a
// loop. The failure with the lowest turn counts, as it would on one thread. A lack of memory has a negative
// number.

__attribute__((format(KPNC_PRINTF, 4, 5))) KPNC_COLD void kpnc_fail_call(kpnc_call* call, int64_t turn,
                                                                         int failure, const char* format,
                                                                         ...) {
  while (atomic_exchange(&call->is_stopping, true)) sched_yield();
  if (call->status == KPNC_OK || turn < call->failed_turn) {
    call->failed_turn = turn;
    call->status = failure < 0 ? KPNC_NO_MEMORY : KPNC_FAILED;
    call->failure = failure;
    va_list values;
    va_start(values, format);
    vsnprintf(call->message, sizeof call->message, format, values);
    va_end(values);
  }
  call->is_stopping = false;
}

static inline bool kpnc_failed_before(kpnc_call* call, int64_t turn) {
  return atomic_load_explicit(&call->failed_turn, memory_order_relaxed) < turn;
}

static inline kpnc_status kpnc_end_call(kpnc_call* call, const char* const* failure_messages) {
  kpnc_run* const run = call->team.run;
  const kpnc_status status = kpnc_end_team(&call->team, failure_messages);
  if (call->status == KPNC_OK && status == KPNC_OK && call->warning) kpnc_report(run, status, call->warning);
  if (call->status == KPNC_OK) return status;
  if (run) run->failure = call->failure;
  return kpnc_report(run, call->status, call->message);
}

// Memory. Extents are in the order of the user's subscripts.

// The heap memory behind one array. The struct starts as zeros, and the memory only grows.
typedef struct {
  void* elements;
  int64_t bytes;
} kpnc_block;

typedef struct {
  const char* shortage;  // The start of the message for when memory is short.
  int rank;
  size_t bytes_each;
} kpnc_array;

static inline void kpnc_free_blocks(kpnc_block* blocks, int64_t count) {
  for (int64_t at = 0; blocks && at < count; ++at) free(blocks[at].elements);
}

// Negative if the product overflows. Negative extents count as 0.
static inline int64_t kpnc_bytes(size_t bytes_each, int rank, const int64_t* extents) {
  int64_t bytes = (int64_t)bytes_each;
  bool overflows = false;
  for (int at = 0; at < rank; ++at) {
    if (extents[at] <= 0) return 0;
    overflows |= __builtin_mul_overflow(bytes, extents[at], &bytes);
  }
  return overflows ? -1 : bytes;
}

// Makes the block at least `bytes` long, and returns its memory. Growing loses the contents. On failure it
// returns null, and leaves the block as it was.
static inline void* kpnc_room(kpnc_block* block, int64_t bytes) {
  if (bytes < 0) return NULL;
  if (block->elements && bytes <= block->bytes) return block->elements;
  kpnc_block larger = {.bytes = kpnc_max(bytes, 2 * block->bytes)};
  larger.elements = kpnc_allocate(larger.bytes, 1);
  if (!larger.elements) larger = (kpnc_block){kpnc_allocate(bytes, 1), bytes};
  if (!larger.elements) return NULL;
  free(block->elements);
  *block = larger;
  return larger.elements;
}

// Copies, or fills with zeros if `from` is null. `to` may be null if `bytes` is 0.
static inline void kpnc_fill(void* to, const void* from, int64_t bytes) {
  if (bytes > 0 && from) memcpy(to, from, (size_t)bytes);
  if (bytes > 0 && !from) memset(to, 0, (size_t)bytes);
}

KPNC_COLD void* kpnc_lack_memory(kpnc_call* call, int64_t turn, kpnc_array array, const int64_t* extents) {
  char shape[256] = "";
  for (int at = 0; at < array.rank; ++at) {
    const size_t used = strlen(shape);
    snprintf(shape + used, sizeof shape - used, "%s%lld", at ? "x" : "", (long long)extents[at]);
  }
  kpnc_fail_call(call, turn, -1, "%s (%s)", array.shortage, shape);
  return NULL;
}

// From here on, a function that returns null has already recorded the failure in `call`.

static inline void* kpnc_new_array(kpnc_call* call, int64_t turn, kpnc_block* block, kpnc_array array,
                                   const int64_t* extents) {
  void* const elements = kpnc_room(block, kpnc_bytes(array.bytes_each, array.rank, extents));
  return elements ? elements : kpnc_lack_memory(call, turn, array, extents);
}

// `count` blocks for each thread.
static inline kpnc_block* kpnc_new_private_blocks(kpnc_call* call, int count) {
  kpnc_block* const blocks = calloc((size_t)kpnc_team_size(&call->team) * (size_t)count, sizeof *blocks);
  if (!blocks) kpnc_fail_call(call, 0, -1, "there is not enough memory for the threads");
  return blocks;
}

// Copies the elements whose subscripts lie inside both arrays, and clears the rest of `to`. The extent
// pointers point at the outermost dimension, and `inwards` (1 or -1) steps to the next. No extent of `to` may
// be 0.
__attribute__((unused)) static void kpnc_copy_box(char* to, const int64_t* to_extents, const char* from,
                                                  const int64_t* from_extents, int rank, int inwards,
                                                  size_t bytes_each) {
  size_t to_stride = bytes_each, from_stride = bytes_each;
  bool is_alike = true;
  for (int at = 1; at < rank; ++at) {
    to_stride *= (size_t)to_extents[at * inwards];
    from_stride *= (size_t)from_extents[at * inwards];
    is_alike = is_alike && to_extents[at * inwards] == from_extents[at * inwards];
  }
  const size_t shared = from_stride ? (size_t)kpnc_min(*to_extents, *from_extents) : 0;
  if (is_alike && shared) memcpy(to, from, shared * to_stride);
  for (size_t at = 0; !is_alike && at < shared; ++at) {
    kpnc_copy_box(to + at * to_stride, to_extents + inwards, from + at * from_stride, from_extents + inwards,
                  rank - 1, inwards, bytes_each);
  }
  memset(to + shared * to_stride, 0, ((size_t)*to_extents - shared) * to_stride);
}

static inline void kpnc_copy_array(const kpnc_call* call, kpnc_array array, void* to,
                                   const int64_t* to_extents, const void* from, const int64_t* from_extents) {
  if (kpnc_bytes(array.bytes_each, array.rank, to_extents) == 0) return;
  const int outermost = call->is_row_major ? 0 : array.rank - 1;
  kpnc_copy_box(to, to_extents + outermost, from, from_extents + outermost, array.rank,
                call->is_row_major ? 1 : -1, array.bytes_each);
}

// kpnc_discard and kpnc_reserve make `extents` at least `wanted`. kpnc_discard loses the elements.
__attribute__((noinline, unused)) static void* kpnc_discard(kpnc_call* call, int64_t turn, kpnc_block* block,
                                                            kpnc_array array, int64_t* extents,
                                                            const int64_t* wanted) {
  for (int at = 0; at < array.rank; ++at) extents[at] = kpnc_max(wanted[at], 0);
  return kpnc_new_array(call, turn, block, array, extents);
}

// Keeps the elements. An extent that must grow at least doubles, if there is memory for that.
__attribute__((noinline, unused)) static void* kpnc_reserve(kpnc_call* call, int64_t turn, kpnc_block* block,
                                                            kpnc_array array, int64_t* extents,
                                                            const int64_t* wanted) {
  int64_t larger[array.rank];
  kpnc_block moved = {0};
  for (int64_t factor = 2; factor > 0 && !moved.elements; --factor) {
    for (int at = 0; at < array.rank; ++at) {
      const int64_t ample = kpnc_max(wanted[at], kpnc_mul_sat_i64(factor, extents[at]));
      larger[at] = wanted[at] <= extents[at] ? extents[at] : ample;
    }
    kpnc_room(&moved, kpnc_bytes(array.bytes_each, array.rank, larger));
  }
  if (!moved.elements) return kpnc_lack_memory(call, turn, array, larger);
  kpnc_copy_array(call, array, moved.elements, larger, block->elements, extents);
  memcpy(extents, larger, sizeof larger);
  free(block->elements);
  *block = moved;
  return moved.elements;
}

// Returns the elements below the extents `wanted` as a dense array, for the caller to free. If the block
// `is_spent` (not needed again) and already has that layout, its own memory is handed over.
static inline void* kpnc_give_result(kpnc_call* call, kpnc_block* block, bool is_spent, kpnc_array array,
                                     const int64_t* extents, const int64_t* wanted) {
  const int outermost = call->is_row_major ? 0 : array.rank - 1;
  bool is_ready = is_spent && block->elements;
  for (int at = 0; at < array.rank; ++at)
    is_ready = is_ready && (at == outermost ? wanted[at] <= extents[at] : wanted[at] == extents[at]);
  kpnc_block result = {0};
  if (is_ready) {
    result = *block;
    *block = (kpnc_block){0};
  } else if (kpnc_new_array(call, 0, &result, array, wanted)) {
    kpnc_copy_array(call, array, result.elements, wanted, block->elements, extents);
  }
  return result.elements;
}

// Parallel loops.

// Operations in one strip: enough to hide the cost of a call, and few enough to share well and to stop soon
// after a failure.
#define KPNC_WORK_IN_STRIP 1e4

// Runs a parallel loop in strips. Each strip is a kpnc_row whose `low` and `high` count the iterations from
// 0.
__attribute__((always_inline)) static inline void kpnc_run_loop(kpnc_call* call,
                                                                void (*run_row)(const void*, const kpnc_row*),
                                                                const void* captured, int64_t first,
                                                                int64_t last, int64_t step, double work,
                                                                int64_t longest_strip) {
  if (step > 0 ? last < first : first < last) return;
  const uint64_t length = step > 0 ? (uint64_t)last - (uint64_t)first : (uint64_t)first - (uint64_t)last;
  // The count is capped against overflow. A longer loop could only end by a failure anyway.
  const int64_t count = (int64_t)kpnc_min_u64(length / (uint64_t)llabs(step), INT64_MAX / 4) + 1;
  const int64_t size =
      work <= KPNC_WORK_IN_STRIP ? count : (int64_t)((double)count * KPNC_WORK_IN_STRIP / work) + 1;
  kpnc_run_nest(&call->team, (kpnc_nest){.run_row = run_row,
                                         .captured = captured,
                                         .last = count - 1,
                                         .size = kpnc_min(size, longest_strip),
                                         .quantum = 1,
                                         .work = work,
                                         .failed_row = &call->failed_turn});
}

#endif
