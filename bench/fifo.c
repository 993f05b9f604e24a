// The cost of one 8-byte token between two threads: through kpnc's FIFO, and through a locked queue.
#define _GNU_SOURCE
#include "../tests/runtime/processes.h"
#include "median.h"

enum { QUEUE_LENGTH = 8192, BATCH = 2048, ROUNDS = 5, RING_TOKENS = 50000000, QUEUE_TOKENS = 1000000 };

static const kpnc_channel_plan line = {"line", 0, 1, sizeof(int64_t), 1};

// The textbook queue, as long as the ring.
static struct {
  pthread_mutex_t lock;
  pthread_cond_t has_token, has_room;
  int64_t written, read;
  int64_t tokens[QUEUE_LENGTH];
} queue = {.lock = PTHREAD_MUTEX_INITIALIZER,
           .has_token = PTHREAD_COND_INITIALIZER,
           .has_room = PTHREAD_COND_INITIALIZER};

static void* fill_queue(void* unused) {
  for (int64_t token = 0; token < QUEUE_TOKENS; ++token) {
    pthread_mutex_lock(&queue.lock);
    while (queue.written - queue.read == QUEUE_LENGTH) pthread_cond_wait(&queue.has_room, &queue.lock);
    queue.tokens[queue.written++ % QUEUE_LENGTH] = token;
    pthread_cond_signal(&queue.has_token);
    pthread_mutex_unlock(&queue.lock);
  }
  return unused;
}

static int64_t through_queue(void) {
  pthread_t writer;
  if (pthread_create(&writer, NULL, fill_queue, NULL) != 0) abort();
  for (int64_t token = 0; token < QUEUE_TOKENS; ++token) {
    pthread_mutex_lock(&queue.lock);
    while (queue.written == queue.read) pthread_cond_wait(&queue.has_token, &queue.lock);
    if (queue.tokens[queue.read++ % QUEUE_LENGTH] != token) abort();
    pthread_cond_signal(&queue.has_room);
    pthread_mutex_unlock(&queue.lock);
  }
  pthread_join(writer, NULL);
  return QUEUE_TOKENS;
}

static void drive(kpnc_progress (*resume)(kpnc_process*), kpnc_channel* channel) {
  kpnc_process process = {.channels = channel, .data = &(counting){RING_TOKENS}};
  while (process.progress != KPNC_FINISHED) {
    process.budget = BATCH;
    process.progress = resume(&process);
    // Looking again at once would take the counters' cache lines from the end that is working.
    for (int spins = 0; process.progress == KPNC_WAITING && spins < 16; ++spins) kpnc_relax();
  }
  if (process.failure) abort();
}

static void* fill_ring(void* channel) {
  drive(count_up, channel);
  return NULL;
}

// Each end keeps a thread to itself, so every token crosses between cores.
static int64_t through_ring(void) {
  kpnc_channel channel = {0};
  pthread_t writer;
  if (!kpnc_make_channel(&channel, &line) || pthread_create(&writer, NULL, fill_ring, &channel) != 0) abort();
  drive(check_count, &channel);
  pthread_join(writer, NULL);
  free(channel.tokens);
  return RING_TOKENS;
}

// As generated code runs: the pool decides which of two workers takes each end.
static int64_t through_network(void) {
  const kpnc_process_plan processes[] = {{"writer", count_up, 0, 0}, {"reader", check_count, 0, 1}};
  const kpnc_network network = {processes, 2, &line, 1, 2, &(counting){RING_TOKENS}, (const char*[]){"wrong"},
                                0};
  if (kpnc_run_network(&network, &(kpnc_run){.threads = 2}) != KPNC_OK) abort();
  return RING_TOKENS;
}

static double median_nanoseconds(int64_t (*pass)(void)) {
  double each[ROUNDS];
  for (int round = 0; round < ROUNDS; ++round) {
    const int64_t start = kpnc_nanoseconds();
    const int64_t tokens = pass();
    each[round] = (double)(kpnc_nanoseconds() - start) / (double)tokens;
  }
  return median(each, ROUNDS);
}

int main(void) {
  const double locked = median_nanoseconds(through_queue);
  const double ring = median_nanoseconds(through_ring);
  const double network = median_nanoseconds(through_network);
  printf("mutex and condition queue    %7.2f ns a token\n", locked);
  printf("FIFO, a thread for each end  %7.2f ns a token, %.0fx the queue\n", ring, locked / ring);
  printf("FIFO, under the worker pool  %7.2f ns a token, %.0fx the queue\n", network, locked / network);
}
