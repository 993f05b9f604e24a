// The threads of the tile grain. The calling thread runs the program, and offers rows of tiles to a team that
// it starts once there is enough work. A row is one strip of a nest's outermost cut loop, with all the tiles
// in it. Threads take rows as they become free, so a thread that gets no core delays nobody.
#ifndef KPNC_TEAM_H
#define KPNC_TEAM_H

#include "kpnc_pool.h"

// In operations, of which a core does a few each nanosecond.
#define KPNC_LEAST_SHARED_WORK 1e5    // The least work of a nest that repays waking the team.
#define KPNC_LEAST_STARTING_WORK 2e6  // The least total of such nests that repays creating threads.
#define KPNC_LEAST_CALLING_WORK 5e5   // The same if an earlier call has left threads.

enum { KPNC_SPINS = 200, KPNC_YIELDS = 200, KPNC_LEAST_TILES_IN_ROW = 3 };

// A row's progress, for the next row: every tile that ends at or before `reached` is done.
typedef struct {
  KPNC_APART _Atomic int64_t reached;
} kpnc_counter;

typedef struct kpnc_team kpnc_team;

typedef struct {
  kpnc_team* team;
  int worker;  // From 0, below kpnc_team_size.
  int64_t low, high;
  // The progress of the row before, and this row's. Null if the nest is no pipeline, or there is no row
  // before.
  kpnc_counter *before, *own;
} kpnc_row;

typedef struct {
  void (*run_row)(const void* captured, const kpnc_row* row);
  const void* captured;
  int64_t first, last;
  int64_t size, quantum;  // The most iterations in a row, and the multiple that their number should be.
  double work;
  bool is_pipelined;
  int64_t tiles_in_row;
  // Null, or where a row that fails stores its `low`. Later rows are then skipped.
  _Atomic int64_t* failed_row;
} kpnc_nest;

typedef struct {
  kpnc_team* team;
  int number;
  kpnc_helper* helper;
} kpnc_worker;

struct kpnc_team {
  kpnc_run* run;
  int compiled_threads;
  bool always_uses_threads;
  int size;  // 0 until it is asked for.
  int started;
  double work_seen;
  kpnc_worker* workers;
  pthread_mutex_t mutex;
  pthread_cond_t changed;

  // The nest on offer. It changes only while the offer is closed and no worker is inside.
  kpnc_nest nest;
  int64_t rows;
  kpnc_counter* counters;
  KPNC_APART _Atomic int64_t offer;  // Odd while a nest is open, and INT64_MAX at the end.
  _Atomic int64_t absent;            // Minus the number of workers inside the nest.
  // How many rows have been claimed. taken_from_end counts those from the front and from the back.
  _Atomic int64_t claimed;
  _Atomic int64_t taken_from_end[2];
  KPNC_APART _Atomic int sleepers;
  _Atomic int failure;
  _Atomic int warning;
};

static inline int kpnc_team_size(kpnc_team* team) {
  if (team->size == 0) team->size = kpnc_thread_count(team->run, team->compiled_threads);
  return team->size;
}

// Waits until *value >= least: spins briefly, then yields its core, then sleeps.
static inline void kpnc_wait_for(kpnc_team* team, _Atomic int64_t* value, int64_t least) {
  for (int turn = 0; turn < KPNC_SPINS + KPNC_YIELDS; ++turn) {
    if (atomic_load_explicit(value, memory_order_acquire) >= least) return;
    if (turn < KPNC_SPINS) {
      kpnc_relax();
    } else {
      sched_yield();
    }
  }
  pthread_mutex_lock(&team->mutex);
  ++team->sleepers;
  while (*value < least) pthread_cond_wait(&team->changed, &team->mutex);
  --team->sleepers;
  pthread_mutex_unlock(&team->mutex);
}

// Call it after raising a value that others may wait for.
static inline void kpnc_wake_sleepers(kpnc_team* team) {
  if (team->sleepers == 0) return;
  pthread_mutex_lock(&team->mutex);
  pthread_cond_broadcast(&team->changed);
  pthread_mutex_unlock(&team->mutex);
}

static inline void kpnc_await_tile(const kpnc_row* row, int64_t high) {
  if (row->before) kpnc_wait_for(row->team, &row->before->reached, high);
}

static inline void kpnc_publish_tile(const kpnc_row* row, int64_t high) {
  if (!row->own) return;
  row->own->reached = high;
  kpnc_wake_sleepers(row->team);
}

static inline int64_t kpnc_row_end(const kpnc_nest* nest, int64_t low) {
  return nest->last - low < nest->size ? nest->last : low + nest->size - 1;
}

static inline bool kpnc_is_past_failure(const kpnc_nest* nest, int64_t low) {
  return nest->failed_row && atomic_load_explicit(nest->failed_row, memory_order_relaxed) < low;
}

static inline void kpnc_run_row(kpnc_team* team, int worker, int64_t number) {
  const kpnc_nest* nest = &team->nest;
  const int64_t low = nest->first + number * nest->size;
  kpnc_row row = {team, worker, low, kpnc_row_end(nest, low), NULL, NULL};
  if (team->counters) {
    row.own = &team->counters[number];
    if (number > 0) row.before = row.own - 1;
  }
  nest->run_row(nest->captured, &row);
  // The next row watches only this one. So report the end only once the earlier rows, which may be longer,
  // have ended too.
  kpnc_await_tile(&row, INT64_MAX);
  kpnc_publish_tile(&row, INT64_MAX);
}

static inline void kpnc_take_rows(kpnc_team* team, int worker) {
  // Where order does not matter, every other thread starts at the far end. From nest to nest, each then finds
  // the same data still in its cache.
  const bool goes_back = worker % 2 == 1 && !team->counters && !team->nest.failed_row;
  for (;;) {
    // Independent rows are claimed several at a time, and fewer towards the end.
    const int64_t left = team->rows - atomic_load_explicit(&team->claimed, memory_order_relaxed);
    const int64_t wanted = team->counters || left < 0 ? 1 : left / (8 * team->size) + 1;
    const int64_t still_left = team->rows - atomic_fetch_add(&team->claimed, wanted);
    if (still_left <= 0) return;
    const int64_t count = wanted < still_left ? wanted : still_left;
    const int64_t before = atomic_fetch_add(&team->taken_from_end[goes_back], count);
    const int64_t first = goes_back ? team->rows - before - count : before;
    for (int64_t at = first; at < first + count; ++at) {
      if (kpnc_is_past_failure(&team->nest, team->nest.first + at * team->nest.size)) return;
      kpnc_run_row(team, worker, at);
    }
  }
}

static inline void kpnc_work(void* argument) {
  const kpnc_worker* worker = argument;
  kpnc_team* team = worker->team;
  for (int64_t seen = 0; seen != INT64_MAX;) {
    kpnc_wait_for(team, &team->offer, (seen + 1) | 1);
    --team->absent;
    seen = team->offer;
    if (seen != INT64_MAX && seen % 2 == 1) kpnc_take_rows(team, worker->number);
    ++team->absent;
    kpnc_wake_sleepers(team);
  }
}

// Starts up to one thread for each row. If the system refuses one, the team stays smaller.
static inline void kpnc_start_workers(kpnc_team* team, int64_t rows) {
  if (!team->workers) {
    team->workers = calloc((size_t)team->size, sizeof *team->workers);
    if (!team->workers) return;
    pthread_mutex_init(&team->mutex, NULL);
    pthread_cond_init(&team->changed, NULL);
  }
  while (team->started + 1 < team->size && team->started + 1 < rows) {
    kpnc_worker* worker = &team->workers[team->started];
    *worker = (kpnc_worker){.team = team, .number = team->started + 1};
    worker->helper = kpnc_offer_job(kpnc_work, worker);
    if (!worker->helper) return;
    ++team->started;
  }
}

static inline bool kpnc_is_worth_sharing(kpnc_team* team, const kpnc_nest* nest) {
  if (team->always_uses_threads) return true;
  if (nest->work < KPNC_LEAST_SHARED_WORK) return false;
  if (nest->is_pipelined && nest->tiles_in_row < KPNC_LEAST_TILES_IN_ROW) return false;
  team->work_seen += nest->work;
  return team->work_seen >= (kpnc_helpers ? KPNC_LEAST_CALLING_WORK : KPNC_LEAST_STARTING_WORK);
}

static inline int64_t kpnc_pieces(int64_t length, int64_t each) { return (length + each - 1) / each; }

// The length of a pipeline's tiles. Long ones suit the prefetcher, but a row needs two tiles for each thread.
static inline int64_t kpnc_tile_size(const kpnc_row* row, int64_t length, int64_t least, int64_t most) {
  const int64_t size = row->team->size > 1 ? kpnc_pieces(length, 2 * row->team->size) : most;
  return size < least ? least : size > most ? most : size;
}

// Shortens the rows so that every thread can have equally many.
static inline int64_t kpnc_even_size(const kpnc_nest* nest, int threads) {
  const int64_t length = nest->last - nest->first + 1;
  const int64_t rows = kpnc_pieces(kpnc_pieces(length, nest->size), threads) * threads;
  const int64_t size = kpnc_pieces(kpnc_pieces(length, rows), nest->quantum) * nest->quantum;
  return size < nest->size ? size : nest->size;
}

// Returns false, with nothing done, if there is only one row or one thread after all.
static inline bool kpnc_share_nest(kpnc_team* team, kpnc_nest nest) {
  if (kpnc_team_size(team) == 1) return false;
  nest.size = kpnc_even_size(&nest, team->size);
  team->nest = nest;
  team->rows = kpnc_pieces(nest.last - nest.first + 1, nest.size);
  if (team->rows == 1) return false;
  kpnc_start_workers(team, team->rows);
  if (team->started == 0) return false;
  team->counters = nest.is_pipelined ? kpnc_allocate(team->rows, sizeof(kpnc_counter)) : NULL;
  if (nest.is_pipelined && !team->counters) return false;
  for (int64_t at = 0; team->counters && at < team->rows; ++at)
    atomic_init(&team->counters[at].reached, INT64_MIN);
  team->claimed = 0;
  team->taken_from_end[0] = 0;
  team->taken_from_end[1] = 0;
  ++team->offer;
  kpnc_wake_sleepers(team);
  kpnc_take_rows(team, 0);
  ++team->offer;
  // A worker counts itself in before it reads the offer, so any worker that this wait misses will see the
  // offer closed.
  if (team->absent < 0) kpnc_wait_for(team, &team->absent, 0);
  free(team->counters);
  return true;
}

// Returns when every row is done. Inlined, a small nest is a plain loop of direct calls.
__attribute__((always_inline)) static inline void kpnc_run_nest(kpnc_team* team, kpnc_nest nest) {
  if (nest.last < nest.first || (kpnc_is_worth_sharing(team, &nest) && kpnc_share_nest(team, nest))) return;
  for (int64_t low = nest.first; low <= nest.last && !kpnc_is_past_failure(&nest, low); low += nest.size) {
    const kpnc_row row = {team, 0, low, kpnc_row_end(&nest, low), NULL, NULL};
    nest.run_row(nest.captured, &row);
  }
}

// Only the first failure counts.
static inline void kpnc_fail(kpnc_team* team, int failure) {
  int none = 0;
  atomic_compare_exchange_strong(&team->failure, &none, failure);
}

static inline kpnc_status kpnc_end_team(kpnc_team* team, const char* const* failure_messages) {
  if (team->workers) {
    team->offer = INT64_MAX;
    kpnc_wake_sleepers(team);
    for (int at = 0; at < team->started; ++at) kpnc_release_helper(team->workers[at].helper);
    pthread_cond_destroy(&team->changed);
    pthread_mutex_destroy(&team->mutex);
    free(team->workers);
  }
  if (team->run) team->run->threads_used = team->started + 1;
  return team->failure ? kpnc_report_failure(team->run, team->failure, failure_messages)
                       : kpnc_report_success(team->run, team->warning, failure_messages);
}

#endif
