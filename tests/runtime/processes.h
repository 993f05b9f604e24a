// Processes written by hand, as generated code writes them, that count through a channel.
#ifndef PROCESSES_H
#define PROCESSES_H

#include "kpnc_network.h"

typedef struct {
  int64_t tokens;
} counting;

// Sends 0, 1, 2, ... on channel 0.
static inline kpnc_progress count_up(kpnc_process* self) {
  const int64_t tokens = ((const counting*)self->data)->tokens;
  kpnc_port out = kpnc_open_writer(&self->channels[0]);
  int64_t budget = self->budget;
  kpnc_progress progress = KPNC_FINISHED;
  while (out.next < tokens) {
    KPNC_PAUSE_IF(budget == 0);
    KPNC_WAIT_IF(out.next >= out.limit, 0);
    --budget;
    KPNC_TOKEN(int64_t, out, out.next) = out.next;
    kpnc_wrote(&out, out.next);
  }
leave:
  self->budget = budget;
  kpnc_close_writer(&out);
  return progress;
}

// Takes them in order, and fails if one is wrong.
static inline kpnc_progress check_count(kpnc_process* self) {
  const int64_t tokens = ((const counting*)self->data)->tokens;
  kpnc_port in = kpnc_open_reader(&self->channels[0]);
  int64_t budget = self->budget;
  kpnc_progress progress = KPNC_FINISHED;
  for (; in.next < tokens; ++in.next) {
    KPNC_PAUSE_IF(budget == 0);
    KPNC_WAIT_IF(in.next >= in.limit, 0);
    --budget;
    if (KPNC_TOKEN(int64_t, in, in.next) != in.next) KPNC_FAIL(1);
  }
leave:
  self->budget = budget;
  kpnc_close_reader(&in);
  return progress;
}

#endif
