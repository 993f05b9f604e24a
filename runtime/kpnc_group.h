// The ranks of one call: how they wait, and how they come to one status. Only the calling thread uses MPI.
#ifndef KPNC_GROUP_H
#define KPNC_GROUP_H

#include "kpnc_mpi_interface.h"
#include "kpnc_threads.h"

// With KPNC_SYNCHRONOUS_SENDS, no send ends before its receive has begun. That is for testing.
#ifdef KPNC_SYNCHRONOUS_SENDS
#define KPNC_START_SEND MPI_Issend
#else
#define KPNC_START_SEND MPI_Isend
#endif

// In nanoseconds.
enum {
  KPNC_WAKEFUL = 1000000,  // A rank that has waited this long starts to sleep between its polls.
  // The longest sleep while data travel, since MPI may move them only when it is called.
  KPNC_SHORT_NAP = 100000,
  KPNC_LONG_NAP = 1000000  // The longest sleep while waiting for other ranks to finish.
};

typedef struct {
  MPI_Comm communicator;  // A duplicate, so that no message of the caller's is mistaken for ours.
  int rank, ranks;
  int threads;    // The default number of threads, for kpnc_thread_count.
  kpnc_run* run;  // Never null: it points at `spare` if the caller gave none.
  kpnc_run spare;
  kpnc_status status;  // What the ranks last agreed on.
  kpnc_tally tally;    // Of this rank alone.
} kpnc_group;

// The default number of threads: the ranks on one machine divide its cores among them.
static inline int kpnc_share_of_cores(const kpnc_group* group) {
  MPI_Comm machine;
  int neighbours = 1;
  MPI_Comm_split_type(group->communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_size(machine, &neighbours);
  MPI_Comm_free(&machine);
  const long share = sysconf(_SC_NPROCESSORS_ONLN) / neighbours;
  return share < 1 ? 1 : share < kpnc_cores() ? (int)share : kpnc_cores();
}

// `threads` is the value of --threads, or 0.
static inline void kpnc_join(kpnc_group* group, MPI_Comm communicator, int threads, kpnc_run* run) {
  *group = (kpnc_group){.run = run ? run : &group->spare};
  group->run->message[0] = '\0';
  group->run->failure = 0;
  MPI_Comm_dup(communicator, &group->communicator);
  MPI_Comm_set_errhandler(group->communicator, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(group->communicator, &group->rank);
  MPI_Comm_size(group->communicator, &group->ranks);
  group->threads = threads > 0 ? threads : kpnc_share_of_cores(group);
}

static inline kpnc_status kpnc_leave(kpnc_group* group) {
  MPI_Comm_free(&group->communicator);
  return group->status;
}

// Yields or sleeps between polls. MPI's own waits spin, which would take a core from the threads or ranks
// being waited for.
static inline void kpnc_pause(int64_t waiting_since, int64_t longest_nap) {
  const int64_t waited = kpnc_nanoseconds() - waiting_since;
  if (waited < KPNC_WAKEFUL) {
    sched_yield();
  } else {
    nanosleep(&(struct timespec){.tv_nsec = waited / 32 < longest_nap ? waited / 32 : longest_nap}, NULL);
  }
}

static inline bool kpnc_is_done(MPI_Request* request, MPI_Status* status) {
  int is_done = 0;
  MPI_Test(request, &is_done, status);
  return is_done;
}

// One poll moves little of a long message, so poll several times between pauses.
static inline void kpnc_await(MPI_Request* request, MPI_Status* status, int64_t longest_nap) {
  const int64_t start = kpnc_nanoseconds();
  for (int64_t looks = 1; !kpnc_is_done(request, status); ++looks) {
    if (looks % 8 == 0) kpnc_pause(start, longest_nap);
  }
}

static inline void kpnc_combine(const kpnc_group* group, int64_t* numbers, int count, MPI_Op operation) {
  MPI_Request request;
  MPI_Iallreduce(MPI_IN_PLACE, numbers, count, MPI_INT64_T, operation, group->communicator, &request);
  kpnc_await(&request, MPI_STATUS_IGNORE, KPNC_LONG_NAP);
}

// A collective call that gives all ranks one status and message. They come from the lowest rank with an
// error; failing that, with a stall (which an error elsewhere may have caused); failing that, with a warning.
// Once the ranks have agreed on a failure, later calls return at once without communicating. So a rank that
// fails early may skip ahead to its last call.
static inline kpnc_status kpnc_agree(kpnc_group* group, kpnc_status status) {
  if (group->status != KPNC_OK) return group->status;
  kpnc_run* const run = group->run;
  enum { KPNC_HAS_ERROR, KPNC_HAS_STALL, KPNC_HAS_WARNING, KPNC_HAS_NOTHING };
  const int64_t news = status == KPNC_STALLED ? KPNC_HAS_STALL
                       : status != KPNC_OK    ? KPNC_HAS_ERROR
                       : run->message[0]      ? KPNC_HAS_WARNING
                                              : KPNC_HAS_NOTHING;
  int64_t speaker = news * group->ranks + group->rank;
  kpnc_combine(group, &speaker, 1, MPI_MIN);
  if (speaker / group->ranks == KPNC_HAS_NOTHING) return KPNC_OK;
  int codes[] = {(int)status, run->failure};
  MPI_Bcast(codes, 2, MPI_INT, (int)(speaker % group->ranks), group->communicator);
  MPI_Bcast(run->message, sizeof run->message, MPI_CHAR, (int)(speaker % group->ranks), group->communicator);
  run->failure = codes[1];
  return group->status = (kpnc_status)codes[0];
}

// Call kpnc_start_tally before the kernel, and kpnc_conclude_call after it. `tally` may be null.
static inline void kpnc_start_tally(kpnc_group* group) {
  group->tally = (kpnc_tally){.nanoseconds = -kpnc_nanoseconds()};
}

static inline void kpnc_conclude_call(kpnc_group* group, kpnc_status status, kpnc_tally* tally) {
  kpnc_agree(group, status);
  const int64_t nanoseconds = group->tally.nanoseconds + kpnc_nanoseconds();
  int64_t sums[] = {group->tally.bytes, group->tally.messages};
  kpnc_combine(group, sums, 2, MPI_SUM);
  if (tally) *tally = (kpnc_tally){sums[0], sums[1], nanoseconds};
}

// Returns `memory`, or aborts all ranks if it is null: without room for a message, a rank cannot even tell
// the others.
static inline void* kpnc_vital(const kpnc_group* group, void* memory, const char* name) {
  if (memory) return memory;
  fprintf(stderr, "rank %d is out of memory, for %s\n", group->rank, name);
  MPI_Abort(group->communicator, EXIT_FAILURE);
  abort();
}

#endif
