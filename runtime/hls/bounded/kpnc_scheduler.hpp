// Runs the processes of a dataflow region as coroutines, so that streams can be bounded and a stall is found.
#ifndef KPNC_SCHEDULER_HPP
#define KPNC_SCHEDULER_HPP

#include <ucontext.h>

#include <list>
#include <string>

#include "../kpnc_bench.hpp"

namespace kpnc {

struct Traffic {
  std::string name;
  int64_t tokens = 0;
  int64_t peak_fill = 0;
  int64_t stalls = 0;

  void count_fill(int64_t fill) { peak_fill = fill > peak_fill ? fill : peak_fill; }
};

class Scheduler {
 public:
  static Scheduler& get() {
    static Scheduler scheduler;
    return scheduler;
  }

  // A reordering channel's stream and memory have one name, and share the entry.
  Traffic& traffic_of(const std::string& name) {
    for (Traffic& entry : traffic_) {
      if (entry.name == name) return entry;
    }
    traffic_.push_back({name});
    return traffic_.back();
  }

  // Between two frames.
  void clear_traffic() {
    for (Traffic& entry : traffic_) entry = {entry.name};
  }

  void record_traffic(Bench& bench) const {
    for (const Traffic& entry : traffic_)
      bench.record("channel " + entry.name, {entry.tokens, entry.peak_fill, entry.stalls});
  }

  template <typename Work>
  void spawn(const char* name, const Work& work) {
    processes_.emplace_back();
    Process& process = processes_.back();
    process.name = name;
    process.work = new Work(work);
    process.run_and_delete = [](void* erased) {
      (*static_cast<Work*>(erased))();
      delete static_cast<Work*>(erased);
    };
    getcontext(&process.context);
    process.context.uc_stack.ss_sp = process.stack = malloc(kStackBytes);
    process.context.uc_stack.ss_size = kStackBytes;
    process.context.uc_link = &region_;
    if (process.stack == nullptr) lack_memory(std::string("the process ") + name);
    makecontext(&process.context, enter, 0);
  }

  // For an hls::task, whose constructor is given no name.
  void name_self(const char* name) { running_->name = name; }

  // Returns when all the spawned processes have.
  void join() {
    for (bool has_moved = true; has_moved;) {
      has_moved = false;
      for (Process& process : processes_) {
        if (process.is_done || (process.awaited != nullptr && !*process.awaited)) continue;
        running_ = &process;
        swapcontext(&region_, &process.context);
        has_moved = true;
      }
    }
    running_ = nullptr;
    std::string waits;
    for (const Process& process : processes_) {
      if (!process.is_done)
        waits += std::string("  ") + process.name + " waits for " + process.wanted + *process.channel + '\n';
      free(process.stack);
    }
    if (!waits.empty()) stop("stalled", "the network stalled:\n" + waits);
    processes_.clear();
  }

  // Lets the others run until `condition` holds.
  void await(const bool& condition, const char* wanted, const std::string& channel) {
    if (running_ == nullptr) stop("stalled", "the test bench waits for " + (wanted + channel) + '\n');
    Process& process = *running_;
    process.awaited = &condition;
    process.wanted = wanted;
    process.channel = &channel;
    swapcontext(&process.context, &region_);
  }

 private:
  // The kernel's functions may keep arrays on the stack. Pages that are not used cost nothing.
  static constexpr size_t kStackBytes = size_t{8} << 20U;

  struct Process {
    const char* name = nullptr;
    void* work = nullptr;
    void (*run_and_delete)(void*) = nullptr;
    void* stack = nullptr;
    ucontext_t context{};
    bool is_done = false;
    const bool* awaited = nullptr;
    const char* wanted = nullptr;
    const std::string* channel = nullptr;
  };

  static void enter() {
    Process& process = *get().running_;
    process.run_and_delete(process.work);
    process.is_done = true;
  }

  std::list<Process> processes_;
  std::list<Traffic> traffic_;
  Process* running_ = nullptr;
  ucontext_t region_{};
};

// Checks that a memory inside a process never spans more positions than its channel's size.
struct Gauge {
  void start(const char* name, int64_t limit) {
    *this = {&Scheduler::get().traffic_of(name), limit, 0, 0, 0};
  }

  void count_write(int64_t position) {
    written = position + 1;
    traffic->tokens = ++tokens > traffic->tokens ? tokens : traffic->tokens;
    traffic->count_fill(written - freed);
    if (written - freed > size) stop("overflowed", "channel " + traffic->name + " overflowed\n");
  }

  Traffic* traffic;
  int64_t size, tokens, written, freed;
};

}  // namespace kpnc

#endif
