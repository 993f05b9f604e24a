// For the main program that `kpnc run --target mpi` starts. Rank 0 has the files, and tells the others of
// each call.
#ifndef KPNC_MPI_HARNESS_H
#define KPNC_MPI_HARNESS_H

#include "kpnc_group.h"
#include "kpnc_harness.h"

// Returns the rank.
static inline int kpnc_start_rank(void) {
  int provided = 0, rank = 0;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

// Broadcasts rank 0's `order`: whether there is another call, followed by that call's sizes. Returns the
// former.
static inline bool kpnc_pass_order(int64_t* order, int count) {
  MPI_Request request;
  MPI_Ibcast(order, count, MPI_INT64_T, 0, MPI_COMM_WORLD, &request);
  kpnc_await(&request, MPI_STATUS_IGNORE, KPNC_LONG_NAP);
  return order[0] != 0;
}

static inline void kpnc_save_tally(const char* path, const kpnc_tally* tally) {
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const kpnc_file file = kpnc_open_file(path, "w");
  fprintf(file.stream, "%d %" PRId64 " %" PRId64 "\n", ranks, tally->bytes, tally->messages);
  kpnc_close_file(file);
}

#endif
