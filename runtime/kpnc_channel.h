// A lock-free channel from one process to another. One ring serves all four types.
//
// Every token has a position, and lies in the ring at that position modulo the ring's length. The writer's
// positions rise. Each end publishes one counter: `written`, below which every token is there, and `freed`,
// below which none will be read again. The types differ only in how the reader moves:
//
//   IOM-  reads at its own counter, and steps it every time
//   IOM+  reads at its own counter, and steps it after a token's last read
//   OOM   reads at a computed position, and moves its counter to the oldest token still wanted
//
// A process works on a port, a private copy of its end, and publishes once, when it closes the port.
#ifndef KPNC_CHANNEL_H
#define KPNC_CHANNEL_H

#include <stdatomic.h>
#include <stddef.h>

#include "kpnc_threads.h"

typedef struct {
  const char* name;
  int producer;
  int consumer;
  size_t token_bytes;
  int64_t size;  // In tokens.
} kpnc_channel_plan;

typedef struct {
  KPNC_APART _Atomic int64_t position;
  kpnc_traffic traffic;
} kpnc_end;

typedef struct {
  void* tokens;
  int64_t mask;      // The ring's length, a power of two, less one.
  int64_t capacity;  // How far `written` may be ahead of `freed`.
  kpnc_end written;
  kpnc_end freed;
} kpnc_channel;

typedef struct {
  kpnc_channel* channel;
  void* tokens;
  int64_t mask;
  int64_t next;   // This end's counter.
  int64_t limit;  // This end may use the positions below it.
} kpnc_port;

#define KPNC_TOKEN(type, port, position) (((type*)(port).tokens)[(position) & (port).mask])

// How much longer than the proven size a ring is made, so that both ends can work in batches at once. For
// small tokens the ring still fits the cache. Large tokens suggest heavy stages, and get room to go on while
// the system suspends the other end.
static inline int64_t kpnc_spare_tokens(size_t token_bytes) {
  const size_t least_bytes = 60000, most_bytes = 1000000;
  const int64_t usual = 4000, least = 8;
  if (token_bytes < least_bytes / usual) return (int64_t)(least_bytes / token_bytes);
  if (token_bytes < most_bytes / usual) return usual;
  return token_bytes < most_bytes / least ? (int64_t)(most_bytes / token_bytes) : least;
}

// With KPNC_EXACT_SIZES a channel holds its size and no more.
// The channel must be all zeros. Returns false if memory is short. Free `tokens` when done.
static inline bool kpnc_make_channel(kpnc_channel* channel, const kpnc_channel_plan* plan) {
  if (plan->size > INT64_MAX / 4) return false;
  int64_t wanted = plan->size > 1 ? plan->size : 1;
#ifndef KPNC_EXACT_SIZES
  if (plan->producer != plan->consumer) wanted += kpnc_spare_tokens(plan->token_bytes);
#endif
  int64_t length = 1;
  while (length < wanted) length *= 2;
  channel->mask = length - 1;
#ifdef KPNC_EXACT_SIZES
  channel->capacity = wanted;
#else
  channel->capacity = length;
#endif
  channel->tokens = kpnc_allocate(length, plan->token_bytes);
  // A process may keep a one-token channel in a variable, which it loads from here before the first write.
  if (channel->tokens) memset(channel->tokens, 0, plan->token_bytes);
  return channel->tokens != NULL;
}

static inline kpnc_port kpnc_open_reader(kpnc_channel* channel) {
  return (kpnc_port){channel, channel->tokens, channel->mask,
                     atomic_load_explicit(&channel->freed.position, memory_order_relaxed),
                     atomic_load_explicit(&channel->written.position, memory_order_acquire)};
}

static inline kpnc_port kpnc_open_writer(kpnc_channel* channel) {
  return (kpnc_port){
      channel, channel->tokens, channel->mask,
      atomic_load_explicit(&channel->written.position, memory_order_relaxed),
      atomic_load_explicit(&channel->freed.position, memory_order_acquire) + channel->capacity};
}

static inline void kpnc_close_reader(const kpnc_port* port) {
  atomic_store_explicit(&port->channel->freed.position, port->next, memory_order_release);
}

static inline void kpnc_close_writer(const kpnc_port* port) {
  atomic_store_explicit(&port->channel->written.position, port->next, memory_order_release);
}

// For statistics: counts a write that leaves `fill` positions in use.
static inline void kpnc_count_write(kpnc_channel* channel, int64_t fill) {
#ifdef KPNC_STATISTICS
  kpnc_traffic* traffic = &channel->written.traffic;
  ++traffic->tokens;
  if (fill > traffic->peak_fill) traffic->peak_fill = fill;
#else
  (void)channel;
  (void)fill;
#endif
}

// Call it after storing the token at that position.
static inline void kpnc_wrote(kpnc_port* writer, int64_t position) {
  writer->next = position + 1;
  kpnc_count_write(writer->channel, writer->next - writer->limit + writer->channel->capacity);
}

// The same on a channel from a process to itself, which never waits and so ignores its limits.
static inline void kpnc_wrote_own(kpnc_port* writer, int64_t position, const kpnc_port* reader) {
  writer->next = position + 1;
  kpnc_count_write(writer->channel, writer->next - reader->next);
}

#endif
