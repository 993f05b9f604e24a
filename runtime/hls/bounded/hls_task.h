// A stand-in for AMD's hls::task. It runs its function once for each call of the dataflow region.
#ifndef KPNC_HLS_TASK_H
#define KPNC_HLS_TASK_H

#include "hls_stream.h"

#define hls_thread_local

namespace hls {

struct task {  // NOLINT(readability-identifier-naming): the name is AMD's.
  template <typename Function, typename... Streams>
  explicit task(Function function, Streams&... streams) {
    kpnc::Scheduler::get().spawn("a task", [function, &streams...] { function(streams...); });
  }
};

}  // namespace hls

#endif
