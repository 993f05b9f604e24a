// Helper threads that outlive a call, so that the next call need not start them. They end when the code is
// unloaded. On a system where that is impossible (KPNC_KEEPS_THREADS is 0), each ends with its job, and the
// list stays empty.
#ifndef KPNC_POOL_H
#define KPNC_POOL_H

#include <stdatomic.h>

#include "kpnc_threads.h"

// How long a helper spins after a job before it sleeps, since calls tend to come in loops.
#define KPNC_AWAKE_NANOSECONDS 200000

typedef enum { KPNC_FREE, KPNC_CLAIMED, KPNC_OFFERED, KPNC_WORKING, KPNC_DISMISSED } kpnc_duty;

typedef struct kpnc_helper {
  KPNC_APART _Atomic int duty;
  _Atomic bool sleeps;
  void (*job)(void*);
  void* argument;
  pthread_t thread;
  pthread_mutex_t mutex;
  pthread_cond_t called;
  struct kpnc_helper* next;
} kpnc_helper;

static kpnc_helper* _Atomic kpnc_helpers;

static inline bool kpnc_change_duty(kpnc_helper* helper, int from, int to) {
  return atomic_compare_exchange_strong(&helper->duty, &from, to);
}

static inline bool kpnc_is_called(kpnc_helper* helper) {
  const int duty = helper->duty;
  return duty == KPNC_OFFERED || duty == KPNC_DISMISSED;
}

static inline void* kpnc_serve(void* itself) {
  kpnc_helper* const helper = itself;
  while (helper->duty != KPNC_DISMISSED) {
    if (kpnc_change_duty(helper, KPNC_OFFERED, KPNC_WORKING)) {
      helper->job(helper->argument);
      helper->duty = KPNC_CLAIMED;
    }
    const int64_t bedtime = kpnc_nanoseconds() + KPNC_AWAKE_NANOSECONDS;
    while (!kpnc_is_called(helper) && kpnc_nanoseconds() < bedtime) sched_yield();
    if (kpnc_is_called(helper)) continue;
    pthread_mutex_lock(&helper->mutex);
    helper->sleeps = true;
    // Not a loop: the helper also wakes for a job that was withdrawn meanwhile, since another may follow
    // soon.
    if (!kpnc_is_called(helper)) pthread_cond_wait(&helper->called, &helper->mutex);
    helper->sleeps = false;
    pthread_mutex_unlock(&helper->mutex);
  }
  return NULL;
}

static inline void kpnc_rouse(kpnc_helper* helper) {
  if (!helper->sleeps) return;
  pthread_mutex_lock(&helper->mutex);
  pthread_cond_signal(&helper->called);
  pthread_mutex_unlock(&helper->mutex);
}

static inline void kpnc_free_helper(kpnc_helper* helper) {
  pthread_cond_destroy(&helper->called);
  pthread_mutex_destroy(&helper->mutex);
  free(helper);
}

// Ends the helper's thread. Returns false, with nothing done, if the helper has a job.
static inline bool kpnc_dismiss(kpnc_helper* helper) {
  if (!kpnc_change_duty(helper, KPNC_FREE, KPNC_DISMISSED)) return false;
  kpnc_rouse(helper);
  pthread_join(helper->thread, NULL);
  return true;
}

// The child of a fork has none of the threads.
static inline void kpnc_forget_helpers(void) { kpnc_helpers = NULL; }
static inline void kpnc_watch_forks(void) { (void)pthread_atfork(NULL, NULL, kpnc_forget_helpers); }

static inline kpnc_helper* kpnc_new_helper(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (KPNC_KEEPS_THREADS) pthread_once(&once, kpnc_watch_forks);
  kpnc_helper* const helper = kpnc_allocate_zeros(1, sizeof *helper);
  if (!helper) return NULL;
  helper->duty = KPNC_CLAIMED;
  pthread_mutex_init(&helper->mutex, NULL);
  pthread_cond_init(&helper->called, NULL);
  if (!kpnc_start_thread(&helper->thread, kpnc_serve, helper)) {
    kpnc_free_helper(helper);
    return NULL;
  }
  if (!KPNC_KEEPS_THREADS) return helper;
  helper->next = kpnc_helpers;
  while (!atomic_compare_exchange_weak(&kpnc_helpers, &helper->next, helper)) continue;
  return helper;
}

// Null if the system refuses a thread. The helper may not get to the job before it is withdrawn.
static inline kpnc_helper* kpnc_offer_job(void (*job)(void*), void* argument) {
  kpnc_helper* helper = kpnc_helpers;
  while (helper && !kpnc_change_duty(helper, KPNC_FREE, KPNC_CLAIMED)) helper = helper->next;
  if (!helper && !(helper = kpnc_new_helper())) return NULL;
  helper->job = job;
  helper->argument = argument;
  helper->duty = KPNC_OFFERED;
  kpnc_rouse(helper);
  return helper;
}

// Withdraws the job, or waits for its end.
static inline void kpnc_release_helper(kpnc_helper* helper) {
  while (!kpnc_change_duty(helper, KPNC_OFFERED, KPNC_FREE) &&
         !kpnc_change_duty(helper, KPNC_CLAIMED, KPNC_FREE))
    sched_yield();
  if (!KPNC_KEEPS_THREADS && kpnc_dismiss(helper)) kpnc_free_helper(helper);
}

// At exit, another thread may still be in a call and walking the list, so free the helpers only if none has a
// job.
__attribute__((destructor)) static void kpnc_dismiss_helpers(void) {
  bool are_all_free = true;
  for (kpnc_helper* helper = kpnc_helpers; helper; helper = helper->next)
    are_all_free = kpnc_dismiss(helper) && are_all_free;
  for (kpnc_helper* helper = are_all_free ? atomic_exchange(&kpnc_helpers, NULL) : NULL; helper;) {
    kpnc_helper* const next = helper->next;
    kpnc_free_helper(helper);
    helper = next;
  }
}

#endif
