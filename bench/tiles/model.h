// Included before generated code of the tile grain, this replaces its threads by a model of KPNC_THREADS
// cores. Every tile runs on the one real thread and is timed. A row goes to the core that is free first, and
// a tile starts when that core and the tile it waits for are done. Memory bandwidth and hand-overs cost
// nothing here. At exit it prints the work over the critical path.
#define _GNU_SOURCE
#include "kpnc_math.h"

#define kpnc_run_nest kpnc_threaded_run_nest
#define kpnc_await_tile kpnc_threaded_await_tile
#define kpnc_publish_tile kpnc_threaded_publish_tile
#define kpnc_end_team kpnc_threaded_end_team
#include "kpnc_team.h"
#undef kpnc_run_nest
#undef kpnc_await_tile
#undef kpnc_publish_tile
#undef kpnc_end_team

enum { MODEL_MOST_TILES_IN_ROW = 1 << 16 };

typedef struct {
  int count;
  int64_t high[MODEL_MOST_TILES_IN_ROW], done[MODEL_MOST_TILES_IN_ROW];
  int64_t end;
} model_row;

// Times are in nanoseconds. `clock` is the modelled time of the row in hand, as of the real time `stamp`.
static struct {
  model_row rows[2], *before, *own;
  int64_t clock, stamp, first_stamp, saved;
} model;

static inline void model_tick(void) {
  const int64_t now = kpnc_nanoseconds();
  model.clock += now - model.stamp;
  model.stamp = now;
}

static inline void kpnc_await_tile(const kpnc_row* row, int64_t high) {
  (void)row;
  model_tick();
  int at = 0;
  while (at < model.before->count && model.before->high[at] < high) ++at;
  model.clock = kpnc_max(model.clock, at < model.before->count ? model.before->done[at] : model.before->end);
}

static inline void kpnc_publish_tile(const kpnc_row* row, int64_t high) {
  (void)row;
  model_tick();
  if (model.own->count == MODEL_MOST_TILES_IN_ROW) abort();
  model.own->high[model.own->count] = high;
  model.own->done[model.own->count++] = model.clock;
}

static inline void kpnc_run_nest(kpnc_team* team, kpnc_nest nest) {
  if (nest.last < nest.first) return;
  const int cores = kpnc_is_worth_sharing(team, &nest) ? kpnc_team_size(team) : 1;
  const int64_t size = kpnc_even_size(&nest, cores), start = kpnc_nanoseconds();
  if (model.first_stamp == 0) model.first_stamp = start;
  int64_t free_at[KPNC_MOST_THREADS] = {0}, end = 0;
  model.rows[0].count = 0;
  model.rows[0].end = 0;
  for (int64_t number = 0; nest.first + number * size <= nest.last; ++number) {
    int core = 0;
    for (int other = 1; other < cores; ++other) core = free_at[other] < free_at[core] ? other : core;
    model.before = &model.rows[number % 2];
    model.own = &model.rows[1 - number % 2];
    model.own->count = 0;
    model.clock = free_at[core];
    model.stamp = kpnc_nanoseconds();
    const int64_t low = nest.first + number * size;
    const kpnc_row row = {team, 0, low, kpnc_min(low + size - 1, nest.last), NULL, NULL};
    nest.run_row(nest.captured, &row);
    model_tick();
    if (nest.is_pipelined) kpnc_await_tile(&row, INT64_MAX);
    free_at[core] = model.own->end = model.clock;
    end = kpnc_max(end, model.clock);
  }
  model.saved += kpnc_nanoseconds() - start - end;
}

static inline kpnc_status kpnc_end_team(kpnc_team* team, const char* const* failure_messages) {
  const double work = (double)(kpnc_nanoseconds() - model.first_stamp);
  printf("model %f\n", work / (work - (double)model.saved));
  return kpnc_threaded_end_team(team, failure_messages);
}
