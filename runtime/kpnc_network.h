// Runs a process network on a pool of threads.
//
// A process is a function that fires until it must wait or has used its budget of firings, and can be
// resumed. A task is a group of processes that run by turns on one thread. Workers take runnable tasks from a
// queue, and run each in time slices of some microseconds. After a slice they wake the tasks at the other end
// of every channel that moved. So the run is over, or stalled, exactly when no task is queued or running.
#ifndef KPNC_NETWORK_H
#define KPNC_NETWORK_H

#include "kpnc_channel.h"

// In nanoseconds.
enum {
  KPNC_SHORTEST_SLICE = 15000,  // Long against the cost of waking a task, and short against a whole run.
  KPNC_LONGEST_SLICE = 4 * KPNC_SHORTEST_SLICE,
  KPNC_SPIN = 2 * KPNC_LONGEST_SLICE,  // How long an idle worker spins: longer than another worker's slice.
  // A task gives way to queued ones after this long, if it has had KPNC_SLICES_IN_TURN slices.
  KPNC_TURN = 2000000
};
enum { KPNC_SLICES_IN_TURN = 8, KPNC_SLICES_IN_RING = 4 };

typedef enum { KPNC_PAUSED, KPNC_WAITING, KPNC_FINISHED } kpnc_progress;

// What a process keeps between calls.
typedef struct {
  KPNC_APART kpnc_channel* channels;
  void* data;
  int64_t* counters;
  int64_t budget;    // Firings that it may still start.
  bool has_started;  // If so it resumes at the firing that `counters` name.
  int waits_on;      // The number of a channel.
  int failure;       // The number of the kernel's error that stopped the process, or 0.
  int warning;       // The number of a warning that it raised, or 0.
  kpnc_progress progress;
} kpnc_process;

// For a process's function, which has the variable `progress` and the label `leave`.
#define KPNC_LEAVE_IF(condition, reason, note) \
  if (__builtin_expect(condition, 0)) {        \
    note;                                      \
    progress = reason;                         \
    goto leave;                                \
  }
#define KPNC_PAUSE_IF(condition) KPNC_LEAVE_IF(condition, KPNC_PAUSED, )
#define KPNC_WAIT_IF(condition, channel) KPNC_LEAVE_IF(condition, KPNC_WAITING, self->waits_on = (channel))
#define KPNC_FAIL(number) KPNC_LEAVE_IF(true, KPNC_FINISHED, self->failure = (number))

typedef struct {
  const char* name;
  kpnc_progress (*resume)(kpnc_process*);
  int counters;
  int task;  // Tasks count from 0.
} kpnc_process_plan;

typedef struct {
  const kpnc_process_plan* processes;
  int process_count;
  const kpnc_channel_plan* channels;
  int channel_count;
  int task_count;
  void* data;  // Passed to every process.
  const char* const* failure_messages;
  int threads;  // The value of --threads, or 0.
} kpnc_network;

// The rest is private to this file and kpnc_crossings.h, except kpnc_run_network at the end.

typedef struct kpnc_task kpnc_task;

// A task's own end of a channel to another task.
typedef struct kpnc_link {
  KPNC_APART struct kpnc_link* next;
  kpnc_end* end;
  int64_t told;  // The position when the peer was last woken.
  kpnc_task* peer;
} kpnc_link;

enum { KPNC_IDLE, KPNC_CLAIMED, KPNC_WOKEN };

struct kpnc_task {
  // Whoever changes the state from KPNC_IDLE to KPNC_WOKEN queues the task. Its worker sets KPNC_CLAIMED
  // before it looks at the channels, and goes idle only if the state is still that, so no wake-up is lost. A
  // finished task never goes idle.
  KPNC_APART _Atomic int state;
  kpnc_task* next_queued;
  KPNC_APART kpnc_link* links;
  int* members;
  int member_count;
  int unfinished;
  int turn;  // The index of the member that runs next.
  int64_t budget;
  int64_t largest_budget;
};

typedef struct {
  const kpnc_network* network;
  kpnc_channel* channels;
  kpnc_process* processes;
  kpnc_task* tasks;
  kpnc_link* links;
  int* members;
  int cores;

  // The lock guards what follows. Spinning workers read the two atomics without it.
  KPNC_APART pthread_mutex_t lock;
  pthread_cond_t has_work;
  kpnc_task* first_queued;
  kpnc_task* last_queued;
  int awake, spinning, sleeping;
  KPNC_APART _Atomic int queued;
  _Atomic int active;  // Tasks that are queued or running.
} kpnc_pool;

// The lock is held for a moment only, so sleeping for it would cost far more than waiting.
static inline void kpnc_lock(kpnc_pool* pool) {
  for (int tries = 0; tries < 100; ++tries) {
    if (pthread_mutex_trylock(&pool->lock) == 0) return;
    kpnc_relax();
  }
  pthread_mutex_lock(&pool->lock);
}

static inline void kpnc_push(kpnc_pool* pool, kpnc_task* task) {
  task->next_queued = NULL;
  *(pool->first_queued ? &pool->last_queued->next_queued : &pool->first_queued) = task;
  pool->last_queued = task;
  ++pool->queued;
}

static inline void kpnc_wake(kpnc_pool* pool, kpnc_task* task) {
  if (atomic_exchange(&task->state, KPNC_WOKEN) != KPNC_IDLE) return;
  kpnc_lock(pool);
  ++pool->active;
  kpnc_push(pool, task);
  // With every core busy, one more worker would only cost a switch of threads.
  const bool wants_sleeper = pool->sleeping > 0 && pool->queued > pool->spinning && pool->awake < pool->cores;
  pthread_mutex_unlock(&pool->lock);
  if (wants_sleeper) pthread_cond_signal(&pool->has_work);
}

static inline void kpnc_wake_peers(kpnc_pool* pool, kpnc_task* task) {
  for (kpnc_link* link = task->links; link; link = link->next) {
    const int64_t position = atomic_load_explicit(&link->end->position, memory_order_relaxed);
    if (position == link->told) continue;
    link->told = position;
    kpnc_wake(pool, link->peer);
  }
}

static inline bool kpnc_waits_for_room(const kpnc_pool* pool, int process) {
  return pool->network->channels[pool->processes[process].waits_on].producer == process;
}

// Returns how many firings the process made.
static inline int64_t kpnc_resume(kpnc_pool* pool, int number, int64_t budget) {
  kpnc_process* process = &pool->processes[number];
  const bool was_waiting = process->progress == KPNC_WAITING;
  process->budget = budget;
  process->progress = pool->network->processes[number].resume(process);
  process->has_started = true;
  if (process->progress == KPNC_WAITING && (process->budget < budget || !was_waiting)) {
    kpnc_channel* channel = &pool->channels[process->waits_on];
    ++(kpnc_waits_for_room(pool, number) ? &channel->written : &channel->freed)->traffic.stalls;
  }
  return budget - process->budget;
}

// Runs the task's processes by turns. Returns whether they used the whole budget, and so may be able to go
// on.
static inline bool kpnc_run_slice(kpnc_pool* pool, kpnc_task* task) {
  int64_t left = task->budget;
  for (int stuck = 0; left > 0 && stuck < task->member_count;) {
    const int member = task->members[task->turn];
    if (++task->turn == task->member_count) task->turn = 0;
    ++stuck;
    if (pool->processes[member].progress == KPNC_FINISHED) continue;
    const int64_t fired = kpnc_resume(pool, member, left);
    if (pool->processes[member].progress == KPNC_FINISHED) --task->unfinished;
    if (fired > 0) stuck = 1;
    left -= fired;
  }
  return left == 0;
}

// Adjusts the firings in a slice to the time that they take. A heavy call then publishes every token, and
// light arithmetic thousands at once.
static inline void kpnc_adapt_budget(kpnc_task* task, int64_t elapsed, bool was_spent) {
  if (elapsed > KPNC_LONGEST_SLICE) {
    task->budget = (task->budget + 1) / 2;
  } else if (was_spent && elapsed < KPNC_SHORTEST_SLICE) {
    task->budget = 2 * task->budget < task->largest_budget ? 2 * task->budget : task->largest_budget;
  }
}

// Returns true if the task gives way to others while it can still run.
static inline bool kpnc_run_task(kpnc_pool* pool, kpnc_task* task) {
  const int64_t start = kpnc_nanoseconds();
  int64_t now = start;
  for (int64_t slices = 1;; ++slices) {
    atomic_exchange(&task->state, KPNC_CLAIMED);
    const int64_t before = now;
    const bool was_spent = kpnc_run_slice(pool, task);
    kpnc_wake_peers(pool, task);
    now = kpnc_nanoseconds();
    kpnc_adapt_budget(task, now - before, was_spent);
    if (task->unfinished == 0) return false;
    int claimed = KPNC_CLAIMED;
    if (!was_spent && atomic_compare_exchange_strong(&task->state, &claimed, KPNC_IDLE)) return false;
    if (slices >= KPNC_SLICES_IN_TURN && now - start > KPNC_TURN && pool->queued > 0) return true;
  }
}

static inline bool kpnc_must_wait(const kpnc_pool* pool) { return pool->queued == 0 && pool->active > 0; }

// Waits until a task is queued or the run is over. Call it with the lock held.
static inline void kpnc_await_task(kpnc_pool* pool) {
  // A worker without a core of its own would only spin in the way of one that has work.
  if (kpnc_must_wait(pool) && pool->awake <= pool->cores) {
    ++pool->spinning;
    pthread_mutex_unlock(&pool->lock);
    const int64_t deadline = kpnc_nanoseconds() + KPNC_SPIN;
    while (kpnc_must_wait(pool) && kpnc_nanoseconds() < deadline) kpnc_relax();
    kpnc_lock(pool);
    --pool->spinning;
  }
  while (kpnc_must_wait(pool)) {
    --pool->awake;
    ++pool->sleeping;
    pthread_cond_wait(&pool->has_work, &pool->lock);
    --pool->sleeping;
    ++pool->awake;
  }
}

// Call it after the task's turn, with the pool's lock held.
static inline void kpnc_put_back(kpnc_pool* pool, kpnc_task* task, bool is_runnable) {
  if (is_runnable) {
    kpnc_push(pool, task);
  } else {
    --pool->active;
  }
}

static inline void* kpnc_work(void* argument) {
  kpnc_pool* pool = argument;
  kpnc_lock(pool);
  ++pool->awake;
  for (kpnc_await_task(pool); pool->active > 0; kpnc_await_task(pool)) {
    kpnc_task* task = pool->first_queued;
    pool->first_queued = task->next_queued;
    --pool->queued;
    pthread_mutex_unlock(&pool->lock);
    const bool is_runnable = kpnc_run_task(pool, task);
    kpnc_lock(pool);
    kpnc_put_back(pool, task, is_runnable);
  }
  pthread_cond_broadcast(&pool->has_work);
  pthread_mutex_unlock(&pool->lock);
  return NULL;
}

static inline void kpnc_add_link(kpnc_task* task, kpnc_link* link, kpnc_end* end, kpnc_task* peer,
                                 int64_t capacity) {
  *link = (kpnc_link){task->links, end, 0, peer};
  task->links = link;
  // A slice that filled or drained the whole ring would leave the peer nothing to do meanwhile.
  const int64_t part = (capacity + KPNC_SLICES_IN_RING - 1) / KPNC_SLICES_IN_RING;
  if (part < task->largest_budget) task->largest_budget = part;
}

static inline void kpnc_make_tasks(kpnc_pool* pool) {
  const kpnc_network* network = pool->network;
  for (int at = 0; at < network->process_count; ++at) ++pool->tasks[network->processes[at].task].unfinished;
  int* members = pool->members;
  for (kpnc_task* task = pool->tasks; task < pool->tasks + network->task_count; ++task) {
    task->state = KPNC_WOKEN;
    task->members = members;
    members += task->unfinished;
    task->budget = 1;
    task->largest_budget = INT32_MAX;
    kpnc_push(pool, task);
  }
  pool->active = network->task_count;
  for (int at = 0; at < network->process_count; ++at) {
    kpnc_task* task = &pool->tasks[network->processes[at].task];
    task->members[task->member_count++] = at;
  }
  kpnc_link* link = pool->links;
  for (int at = 0; at < network->channel_count; ++at) {
    kpnc_channel* channel = &pool->channels[at];
    kpnc_task* writer = &pool->tasks[network->processes[network->channels[at].producer].task];
    kpnc_task* reader = &pool->tasks[network->processes[network->channels[at].consumer].task];
    if (writer == reader) continue;
    kpnc_add_link(writer, link++, &channel->written, reader, channel->capacity);
    kpnc_add_link(reader, link++, &channel->freed, writer, channel->capacity);
  }
}

// Call kpnc_free_pool even if memory is short.
static inline kpnc_status kpnc_make_pool(kpnc_pool* pool, kpnc_run* run) {
  const kpnc_network* network = pool->network;
  pool->channels = kpnc_allocate_zeros(network->channel_count, sizeof(kpnc_channel));
  pool->processes = kpnc_allocate_zeros(network->process_count, sizeof(kpnc_process));
  pool->tasks = kpnc_allocate_zeros(network->task_count, sizeof(kpnc_task));
  pool->links = kpnc_allocate_zeros(2 * network->channel_count, sizeof(kpnc_link));
  pool->members = kpnc_allocate_zeros(network->process_count, sizeof(int));
  if (!pool->channels || !pool->processes || !pool->tasks || !pool->links || !pool->members)
    return kpnc_report_no_memory(run, "the network", "");
  for (int at = 0; at < network->channel_count; ++at) {
    if (!kpnc_make_channel(&pool->channels[at], &network->channels[at]))
      return kpnc_report_no_memory(run, "the channel ", network->channels[at].name);
  }
  for (int at = 0; at < network->process_count; ++at) {
    kpnc_process* process = &pool->processes[at];
    process->channels = pool->channels;
    process->data = network->data;
    process->counters = kpnc_allocate_zeros(network->processes[at].counters, sizeof(int64_t));
    if (!process->counters) return kpnc_report_no_memory(run, "the process ", network->processes[at].name);
  }
  kpnc_make_tasks(pool);
  return KPNC_OK;
}

static inline void kpnc_free_pool(kpnc_pool* pool) {
  for (int at = 0; pool->channels && at < pool->network->channel_count; ++at) free(pool->channels[at].tokens);
  for (int at = 0; pool->processes && at < pool->network->process_count; ++at)
    free(pool->processes[at].counters);
  free(pool->channels);
  free(pool->processes);
  free(pool->tasks);
  free(pool->links);
  free(pool->members);
  pthread_cond_destroy(&pool->has_work);
  pthread_mutex_destroy(&pool->lock);
}

// Turns the processes' final states into a status. A process that fails only stops, and the others go as far
// as they can, so the status does not depend on timing.
static inline kpnc_status kpnc_conclude(const kpnc_pool* pool, kpnc_run* run) {
  const kpnc_network* network = pool->network;
  char waits[sizeof run->message] = "";
  int warning = 0;
  for (int at = 0; at < network->process_count; ++at) {
    const kpnc_process* process = &pool->processes[at];
    if (!warning) warning = process->warning;
    if (process->failure) return kpnc_report_failure(run, process->failure, network->failure_messages);
    if (process->progress == KPNC_FINISHED) continue;
    const kpnc_channel_plan* channel = &network->channels[process->waits_on];
    const bool is_for_room = kpnc_waits_for_room(pool, at);
    const size_t used = strlen(waits);
    snprintf(waits + used, sizeof waits - used, "%s%s waits for %s %s, which %s %s",
             used == 0 ? "the network stalled: " : "; ", network->processes[at].name,
             is_for_room ? "room in" : "a token on", channel->name,
             network->processes[is_for_room ? channel->consumer : channel->producer].name,
             is_for_room ? "reads" : "writes");
  }
  return waits[0] ? kpnc_report(run, KPNC_STALLED, waits)
                  : kpnc_report_success(run, warning, network->failure_messages);
}

static inline void kpnc_report_traffic(const kpnc_pool* pool, kpnc_traffic* traffic) {
  for (int at = 0; at < pool->network->channel_count; ++at) {
    traffic[at] = pool->channels[at].written.traffic;
    traffic[at].stalls += pool->channels[at].freed.traffic.stalls;
  }
}

// Keeps nothing between calls, so any number of them may run at once.
static inline kpnc_status kpnc_run_network(const kpnc_network* network, kpnc_run* run) {
  kpnc_pool pool = {.network = network,
                    .cores = kpnc_cores(),
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .has_work = PTHREAD_COND_INITIALIZER};
  kpnc_status status = kpnc_make_pool(&pool, run);
  if (status == KPNC_OK) {
    const int wanted = kpnc_thread_count(run, network->threads);
    const int used =
        kpnc_run_on_threads(wanted < network->task_count ? wanted : network->task_count, kpnc_work, &pool);
    if (run) run->threads_used = used;
    if (run && run->traffic) kpnc_report_traffic(&pool, run->traffic);
    status = kpnc_conclude(&pool, run);
  }
  kpnc_free_pool(&pool);
  return status;
}

#endif
