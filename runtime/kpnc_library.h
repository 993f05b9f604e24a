// Lets Ctrl-C stop the kernel of a shared library, all of which is built with KPNC_CAN_STOP.
#ifndef KPNC_LIBRARY_H
#define KPNC_LIBRARY_H

#include <signal.h>
#include <stdatomic.h>

#include "kpnc_entry.h"

#define KPNC_EXPORT __attribute__((visibility("default")))

// Stays set until the last run that may have seen the interrupt has ended.
static _Atomic int kpnc_own_interrupts;
const _Atomic int* kpnc_interrupts = &kpnc_own_interrupts;
static _Atomic int kpnc_runs_under_way;

typedef struct {
  bool listens;
  struct sigaction of_host;
} kpnc_watch;

static void kpnc_note_interrupt(int signal) {
  (void)signal;
  kpnc_own_interrupts = 1;
}

static inline void kpnc_start_watch(const kpnc_host* host, kpnc_watch* watch) {
  ++kpnc_runs_under_way;
  if (host->interrupts) kpnc_interrupts = host->interrupts;
  watch->listens = host->stops_on_interrupt && !host->interrupts &&
                   sigaction(SIGINT, NULL, &watch->of_host) == 0 && watch->of_host.sa_handler != SIG_IGN;
  if (watch->listens)
    sigaction(SIGINT, &(struct sigaction){.sa_handler = kpnc_note_interrupt, .sa_flags = SA_RESTART}, NULL);
}

// Restores the host's signal handler, and passes on an interrupt that came meanwhile.
static inline kpnc_outcome kpnc_end_watch(kpnc_host* host, const kpnc_watch* watch) {
  if (watch->listens) sigaction(SIGINT, &watch->of_host, NULL);
  const bool was_interrupted = *kpnc_interrupts > 0;
  if (--kpnc_runs_under_way == 0) kpnc_own_interrupts = 0;
  if (!was_interrupted) return KPNC_DONE;
  if (watch->listens) raise(SIGINT);
  return kpnc_refuse(host, KPNC_INTERRUPTED, "it was interrupted");
}

#endif
