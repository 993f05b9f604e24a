// Runs a process network on MPI ranks. Each rank runs its own processes as kpnc_network.h does, and its
// calling thread also acts as a courier between the ranks.
//
// A channel between two ranks has a ring on both. The writer's rank sends its tokens and `written`, and the
// reader's rank sends back `freed`, which is the writer's credit. So the two rings behave as one slow ring,
// and the sizes that rule out deadlock on one rank do so here too. Every token that arrives has a free place,
// so a receive can always be posted, and no send relies on MPI's buffering.
#ifndef KPNC_CROSSINGS_H
#define KPNC_CROSSINGS_H

#include "kpnc_group.h"
#include "kpnc_network.h"

#ifndef KPNC_BATCH_BYTES
#define KPNC_BATCH_BYTES (1 << 18)
#endif

// Nanoseconds that the courier runs processes before it looks for messages again.
enum { KPNC_BETWEEN_POLLS = 200000 };

// A message is a batch of records. Each is followed by the channel's tokens at positions `first` to `end` -
// 1. A credit from the reader has no tokens, and `end` is its `freed`.
typedef struct {
  int64_t channel, first, end;
} kpnc_record;

// This rank's end of a channel to or from another rank. `told` is the last position that it has sent.
typedef struct {
  int peer;  // -1 if the channel has both ends here, or neither.
  bool is_writer;
  int64_t told;
  kpnc_task* task;
} kpnc_crossing;

typedef struct {
  char *outgoing, *incoming;  // Buffers for one batch each. Null if no channel leads to that rank.
  MPI_Request send, receive;
} kpnc_peer;

typedef struct {
  kpnc_pool pool;
  kpnc_network local;  // The network, with the processes of other ranks replaced by ones that finish at once.
  kpnc_group* group;
  kpnc_process_plan* processes;
  kpnc_channel_plan* channels;
  kpnc_crossing* crossings;
  kpnc_peer* peers;
  size_t token_room;  // The bytes of tokens that fit in a batch.
  size_t batch_bytes;
  int64_t sent, received;  // Batches.
  pthread_t caller;
} kpnc_courier;

static inline kpnc_progress kpnc_run_elsewhere(kpnc_process* process) {
  (void)process;
  return KPNC_FINISHED;
}

// Copies a record's tokens from the ring to the batch, or back. Returns their bytes.
static inline size_t kpnc_move_tokens(const kpnc_courier* courier, kpnc_record record, char* batch,
                                      bool is_leaving) {
  const kpnc_channel* const channel = &courier->pool.channels[record.channel];
  const size_t each = courier->channels[record.channel].token_bytes;
  for (int64_t at = record.first; at < record.end;) {
    const int64_t place = at & channel->mask, to_wrap = channel->mask + 1 - place;
    const int64_t count = record.end - at < to_wrap ? record.end - at : to_wrap;
    char* const in_ring = (char*)channel->tokens + (size_t)place * each;
    char* const in_batch = batch + (size_t)(at - record.first) * each;
    memcpy(is_leaving ? in_batch : in_ring, is_leaving ? in_ring : in_batch, (size_t)count * each);
    at += count;
  }
  return (size_t)(record.end - record.first) * each;
}

// Fills a batch with the tokens and credits that the peer has not yet been sent, as far as they fit. Returns
// its bytes.
static inline size_t kpnc_pack(kpnc_courier* courier, int peer, char* batch) {
  size_t bytes = 0, room = courier->token_room;
  for (int at = 0; at < courier->local.channel_count; ++at) {
    kpnc_crossing* const crossing = &courier->crossings[at];
    if (crossing->peer != peer) continue;
    const int64_t freed = courier->pool.channels[at].freed.position;
    kpnc_record record = {at, freed, freed};
    if (crossing->is_writer) {
      const int64_t written = courier->pool.channels[at].written.position;
      const int64_t fitting = (int64_t)(room / courier->channels[at].token_bytes);
      // A reordering memory skips positions, and may have freed some that were never written.
      record.first = freed < crossing->told ? crossing->told : freed < written ? freed : written;
      record.end = written - record.first < fitting ? written : record.first + fitting;
    }
    if (record.end == crossing->told) continue;
    crossing->told = record.end;
    memcpy(batch + bytes, &record, sizeof record);
    const size_t of_tokens = kpnc_move_tokens(courier, record, batch + bytes + sizeof record, true);
    bytes += sizeof record + of_tokens;
    room -= of_tokens;
    courier->group->tally.bytes += (int64_t)of_tokens;
  }
  return bytes;
}

static inline void kpnc_unpack(kpnc_courier* courier, char* batch, size_t bytes) {
  for (size_t at = 0; at < bytes;) {
    kpnc_record record;
    memcpy(&record, batch + at, sizeof record);
    at += sizeof record + kpnc_move_tokens(courier, record, batch + at + sizeof record, false);
    const kpnc_crossing* const crossing = &courier->crossings[record.channel];
    kpnc_channel* const channel = &courier->pool.channels[record.channel];
    (crossing->is_writer ? &channel->freed : &channel->written)->position = record.end;
    kpnc_wake(&courier->pool, crossing->task);
  }
}

static inline void kpnc_listen(kpnc_courier* courier, int rank) {
  kpnc_peer* const peer = &courier->peers[rank];
  MPI_Irecv(peer->incoming, (int)courier->batch_bytes, MPI_BYTE, rank, 0, courier->group->communicator,
            &peer->receive);
}

static inline void kpnc_take_batches(kpnc_courier* courier) {
  for (int rank = 0; rank < courier->group->ranks; ++rank) {
    kpnc_peer* const peer = &courier->peers[rank];
    MPI_Status status;
    while (peer->incoming && kpnc_is_done(&peer->receive, &status)) {
      int bytes = 0;
      MPI_Get_count(&status, MPI_BYTE, &bytes);
      kpnc_unpack(courier, peer->incoming, (size_t)bytes);
      ++courier->received;
      kpnc_listen(courier, rank);
    }
  }
}

// Only one batch to each peer is in flight, while tokens for the next collect. Returns whether nothing is in
// flight or left to send.
static inline bool kpnc_give_batches(kpnc_courier* courier) {
  bool is_all_told = true;
  for (int rank = 0; rank < courier->group->ranks; ++rank) {
    kpnc_peer* const peer = &courier->peers[rank];
    if (!peer->outgoing) continue;
    const bool is_free = kpnc_is_done(&peer->send, MPI_STATUS_IGNORE);
    const size_t bytes = is_free ? kpnc_pack(courier, rank, peer->outgoing) : 0;
    is_all_told = is_all_told && is_free && bytes == 0;
    if (bytes == 0) continue;
    KPNC_START_SEND(peer->outgoing, (int)bytes, MPI_BYTE, rank, 0, courier->group->communicator, &peer->send);
    ++courier->sent;
  }
  return is_all_told;
}

// Runs a queued task as a worker would, but only briefly. Returns false if none is queued.
static inline bool kpnc_lend_a_hand(kpnc_pool* pool) {
  if (pool->queued == 0) return false;
  kpnc_lock(pool);
  kpnc_task* const task = pool->first_queued;
  if (task) {
    pool->first_queued = task->next_queued;
    --pool->queued;
  }
  pthread_mutex_unlock(&pool->lock);
  if (!task) return false;
  bool is_runnable = true;
  for (int64_t start = kpnc_nanoseconds(), now = start; is_runnable && now - start < KPNC_BETWEEN_POLLS;) {
    atomic_exchange(&task->state, KPNC_CLAIMED);
    const int64_t before = now;
    const bool was_spent = kpnc_run_slice(pool, task);
    kpnc_wake_peers(pool, task);
    now = kpnc_nanoseconds();
    kpnc_adapt_budget(task, now - before, was_spent);
    int claimed = KPNC_CLAIMED;
    is_runnable = task->unfinished > 0 &&
                  (was_spent || !atomic_compare_exchange_strong(&task->state, &claimed, KPNC_IDLE));
  }
  kpnc_lock(pool);
  kpnc_put_back(pool, task, is_runnable);
  pthread_mutex_unlock(&pool->lock);
  return true;
}

// Moves batches until no task on any rank can run, because all have finished, failed or stalled. To detect
// that, an idle rank joins a census: a sum over all ranks of the batches sent and received. If one census
// counts as many sent as the one before counted received, all ranks were idle between the two, with nothing
// in flight.
static inline void kpnc_carry(kpnc_courier* courier) {
  MPI_Request census = MPI_REQUEST_NULL;
  int64_t counts[2], received_before = -1;
  for (int64_t busy_at = kpnc_nanoseconds();;) {
    const int64_t batches = courier->sent + courier->received;
    kpnc_take_batches(courier);
    const bool is_idle = courier->pool.active == 1;
    const bool is_all_told = kpnc_give_batches(courier);
    if (census == MPI_REQUEST_NULL) {
      counts[0] = courier->sent;
      counts[1] = courier->received;
      if (is_idle && is_all_told)
        MPI_Iallreduce(MPI_IN_PLACE, counts, 2, MPI_INT64_T, MPI_SUM, courier->group->communicator, &census);
    } else if (kpnc_is_done(&census, MPI_STATUS_IGNORE)) {
      if (counts[0] == received_before) return;
      received_before = counts[1];
    }
    if (kpnc_lend_a_hand(&courier->pool) || batches != courier->sent + courier->received) {
      busy_at = kpnc_nanoseconds();
    } else {
      kpnc_pause(busy_at, KPNC_SHORT_NAP);
    }
  }
}

// The courier counts as a task that is running, which keeps the workers waiting while tokens may still come.
static inline void* kpnc_work_or_carry(void* argument) {
  kpnc_courier* const courier = argument;
  kpnc_pool* const pool = &courier->pool;
  if (!pthread_equal(pthread_self(), courier->caller)) return kpnc_work(pool);
  kpnc_carry(courier);
  kpnc_lock(pool);
  --pool->active;
  pthread_cond_broadcast(&pool->has_work);
  pthread_mutex_unlock(&pool->lock);
  return NULL;
}

// Fills in the courier's local copy of the network. Returns how many tasks have a process on this rank.
static inline int kpnc_take_own_share(kpnc_courier* courier, const kpnc_network* network,
                                      const int* rank_of) {
  const int rank = courier->group->rank;
  int tasks = 0;
  for (int at = 0; at < network->process_count; ++at) {
    kpnc_process_plan* const process = &courier->processes[at];
    *process = network->processes[at];
    if (rank_of[at] != rank)
      *process = (kpnc_process_plan){process->name, kpnc_run_elsewhere, 0, network->task_count};
    const kpnc_process_plan* first = courier->processes;
    while (first->task != process->task) ++first;
    tasks += first == process && rank_of[at] == rank;
  }
  courier->token_room = KPNC_BATCH_BYTES;
  for (int at = 0; at < network->channel_count; ++at) {
    kpnc_channel_plan* const channel = &courier->channels[at];
    *channel = network->channels[at];
    const int writer = rank_of[channel->producer], reader = rank_of[channel->consumer];
    if (channel->token_bytes > courier->token_room) courier->token_room = channel->token_bytes;
    courier->crossings[at] = (kpnc_crossing){.is_writer = writer == rank};
    courier->crossings[at].peer = (writer == rank) == (reader == rank) ? -1
                                  : writer == rank                     ? reader
                                                                       : writer;
    if (writer == rank || reader == rank) continue;
    channel->consumer = channel->producer;
    channel->size = 1;
  }
  courier->batch_bytes = courier->token_room + (size_t)network->channel_count * sizeof(kpnc_record);
  courier->local = *network;
  courier->local.processes = courier->processes;
  courier->local.channels = courier->channels;
  ++courier->local.task_count;
  return tasks;
}

static inline kpnc_status kpnc_make_crossings(kpnc_courier* courier) {
  for (int at = 0; at < courier->local.channel_count; ++at) {
    kpnc_crossing* const crossing = &courier->crossings[at];
    const kpnc_channel_plan* const channel = &courier->channels[at];
    if (crossing->peer < 0) continue;
    crossing->task =
        &courier->pool
             .tasks[courier->processes[crossing->is_writer ? channel->producer : channel->consumer].task];
    kpnc_peer* const peer = &courier->peers[crossing->peer];
    if (peer->outgoing) continue;
    *peer = (kpnc_peer){.outgoing = kpnc_allocate(2, courier->batch_bytes), .send = MPI_REQUEST_NULL};
    if (!peer->outgoing) return kpnc_report_no_memory(courier->group->run, "the channel ", channel->name);
    peer->incoming = peer->outgoing + courier->batch_bytes;
  }
  return KPNC_OK;
}

static inline kpnc_status kpnc_run_share(kpnc_courier* courier, int threads) {
  kpnc_group* const group = courier->group;
  for (int rank = 0; rank < group->ranks; ++rank) {
    if (courier->peers[rank].incoming) kpnc_listen(courier, rank);
  }
  ++courier->pool.active;
  group->run->threads_used = kpnc_run_on_threads(threads, kpnc_work_or_carry, courier);
  for (kpnc_peer* peer = courier->peers; peer < courier->peers + group->ranks; ++peer) {
    if (!peer->incoming) continue;
    MPI_Cancel(&peer->receive);
    MPI_Wait(&peer->receive, MPI_STATUS_IGNORE);
  }
  group->tally.messages += courier->sent;
#ifdef KPNC_STATISTICS
  for (int at = 0; at < courier->local.channel_count; ++at) {
    const kpnc_traffic written = courier->pool.channels[at].written.traffic;
    int64_t sums[] = {written.tokens, written.peak_fill,
                      written.stalls + courier->pool.channels[at].freed.traffic.stalls};
    kpnc_combine(group, sums, 3, MPI_SUM);
    if (group->run->traffic) group->run->traffic[at] = (kpnc_traffic){sums[0], sums[1], sums[2]};
  }
#endif
  return kpnc_conclude(&courier->pool, group->run);
}

// Process k runs on rank_of[k]. Returns this rank's own status.
static inline kpnc_status kpnc_run_on_ranks(const kpnc_network* network, const int* rank_of,
                                            kpnc_group* group) {
  kpnc_courier courier = {.pool = {.network = &courier.local,
                                   .cores = kpnc_cores(),
                                   .lock = PTHREAD_MUTEX_INITIALIZER,
                                   .has_work = PTHREAD_COND_INITIALIZER},
                          .group = group,
                          .processes = kpnc_allocate(network->process_count, sizeof(kpnc_process_plan)),
                          .channels = kpnc_allocate(network->channel_count, sizeof(kpnc_channel_plan)),
                          .crossings = kpnc_allocate(network->channel_count, sizeof(kpnc_crossing)),
                          .peers = kpnc_allocate_zeros(group->ranks, sizeof(kpnc_peer)),
                          .caller = pthread_self()};
  const bool has_room = courier.processes && courier.channels && courier.crossings && courier.peers;
  const int tasks = has_room ? kpnc_take_own_share(&courier, network, rank_of) : 0;
  kpnc_status status = has_room ? kpnc_make_pool(&courier.pool, group->run)
                                : kpnc_report_no_memory(group->run, "the network", "");
  if (status == KPNC_OK) status = kpnc_make_crossings(&courier);
  status = kpnc_agree(group, status);
  const int wanted = kpnc_thread_count(group->run, group->threads);
  if (status == KPNC_OK) status = kpnc_run_share(&courier, wanted < tasks ? wanted : tasks);
  kpnc_free_pool(&courier.pool);
  for (int rank = 0; courier.peers && rank < group->ranks; ++rank) free(courier.peers[rank].outgoing);
  free(courier.processes);
  free(courier.channels);
  free(courier.crossings);
  free(courier.peers);
  return status;
}

#endif
