// A clocked process: a pipeline that starts at most one firing in a cycle.
//
// A firing starts when all the tokens that it reads are there. Its results leave `latency` cycles later, when
// all their channels have room. Until they do, the whole pipeline stands still.
#ifndef KPNC_PROCESS_HPP
#define KPNC_PROCESS_HPP

#include "kpnc_channels.hpp"

namespace kpnc {

class Process;

// The stall of a recurrence: a firing that reads the channel starts at least `steps` pipeline steps after the
// firing that lies `firings` before it.
struct Interlock {
  int64_t firings = 0;
  int64_t steps = 0;
};

// read() asks for a token, and Process::start_firing() brings it.
class Input : public sc_core::sc_port<ReadInterface> {
 public:
  Input(Process& owner, const char* name, Interlock interlock = {});

  void read(void* token, bool is_last = true) { ask(token, {is_last}); }
  void read_at(void* token, int64_t position, int64_t keep_from) { ask(token, {true, position, keep_from}); }

 private:
  friend class Process;

  void ask(void* token, const Read& access) {
    token_ = token;
    access_ = access;
  }

  void* token_ = nullptr;  // Null unless the next firing reads it.
  Read access_;
  Interlock interlock_;
  bool is_waiting_ = false;
};

// write() puts a token into the pipeline.
class Output : public sc_core::sc_port<WriteInterface> {
 public:
  Output(Process& owner, const char* name);

  void write(const void* token, int64_t position = 0);

 private:
  friend class Process;
  struct Stage {
    bool is_filled = false;
    int64_t position = 0;
  };

  // The stages form a ring, in which the tokens stay put.
  size_t stage_at(int64_t step) const { return static_cast<size_t>(step) % stages_.size(); }

  Process& owner_;
  size_t token_bytes_ = 0;
  std::vector<Stage> stages_;
  std::vector<unsigned char> tokens_;
  bool is_waiting_ = false;
};

struct Activity {
  int64_t firings = 0;
  int64_t starved_cycles = 0;  // Waiting for a token from another process.
  int64_t blocked_cycles = 0;  // Waiting for room.
  int64_t cycles = 0;          // Until it was done.
  int64_t last_progress = 0;   // The cycle of its last firing or write.

  // The cycles in which it fires, or waits for its own results.
  int64_t busy_cycles() const { return cycles - starved_cycles - blocked_cycles; }
};

class Process : public sc_core::sc_module {
 public:
  sc_core::sc_in<bool> clk{"clk"};

  using SC_CURRENT_USER_MODULE = Process;  // SystemC 2 needs it, and 3 warns of SC_HAS_PROCESS.
  // Firings start at least `interval` cycles apart.
  Process(const sc_core::sc_module_name& name, int64_t latency, int64_t interval)
      : sc_module(name), latency(latency), interval(interval) {
    SC_THREAD(live);
    sensitive << clk.pos();
    dont_initialize();
    // The kernel's functions may keep arrays on the stack.
    set_stack_size(size_t{8} << 20U);
  }

  const int64_t& step() const { return step_; }  // How often the pipeline has moved.
  bool is_done() const { return is_done_; }

  // "S1 waits for room in c3, which S2 reads", a line for each channel.
  std::string waits() {
    std::string text;
    const auto add = [&](const char* wanted, const Channel& channel, const sc_core::sc_object* other,
                         const char* verb) {
      text += std::string("  ") + basename() + " waits for " + wanted + channel.basename() + ", which " +
              other->basename() + verb;
    };
    for (Output* port : outputs_) {
      if (port->is_waiting_) add("room in ", (*port)->channel(), (*port)->channel().reader, " reads\n");
    }
    for (Input* port : inputs_) {
      if (port->is_waiting_) add("a token on ", (*port)->channel(), (*port)->channel().writer, " writes\n");
    }
    return text;
  }

  void add_waves(sc_core::sc_trace_file* file) const {
    const std::string prefix = std::string(name()) + '.';
    sc_core::sc_trace(file, is_firing_, prefix + "firing");
    sc_core::sc_trace(file, is_starved_, prefix + "starved");
    sc_core::sc_trace(file, is_blocked_, prefix + "blocked");
    sc_core::sc_trace(file, activity.firings, prefix + "firings", 32);
  }

  const int64_t latency;
  const int64_t interval;
  Activity activity;

 protected:
  // The loops. Each firing asks for its tokens, starts, computes, writes and ends.
  virtual void run() = 0;

  void start_firing() {
    while (step_ < next_start_) end_cycle();
    while (!has_tokens()) end_cycle();
    for (Input* port : inputs_) {
      if (port->token_ != nullptr) (*port)->read(port->access_, port->token_);
      port->token_ = nullptr;
    }
    is_firing_ = true;
    start_of(activity.firings) = step_;
    ++activity.firings;
    activity.last_progress = activity.cycles;
    next_start_ = step_ + interval;
    drained_at_ = step_ + latency + 1;
  }

  void end_firing() { end_cycle(); }

 private:
  friend class Input;
  friend class Output;

  void end_of_elaboration() override {
    for (Input* port : inputs_) {
      (*port)->channel().reader = this;
      starts_.resize(std::max(starts_.size(), static_cast<size_t>(port->interlock_.firings)));
    }
    for (Output* port : outputs_) {
      Channel& channel = (*port)->channel();
      channel.writer = this;
      port->token_bytes_ = channel.token_bytes;
      port->stages_.resize(channel.is_forwarded() ? 1 : static_cast<size_t>(latency) + 1);
      port->tokens_.resize(port->stages_.size() * channel.token_bytes);
    }
  }

  void live() {
    run();
    while (step_ < drained_at_) end_cycle();
    is_done_ = true;
  }

  int64_t& start_of(int64_t firing) { return starts_[static_cast<size_t>(firing) % starts_.size()]; }

  bool is_held_by(const Interlock& interlock) {
    return interlock.firings > 0 && activity.firings >= interlock.firings &&
           step_ < start_of(activity.firings - interlock.firings) + interlock.steps;
  }

  bool has_tokens() {
    bool has_all = true;
    for (Input* port : inputs_) {
      port->is_waiting_ =
          port->token_ != nullptr && (is_held_by(port->interlock_) || !(*port)->can_read(port->access_));
      if (!port->is_waiting_) continue;
      Channel& channel = (*port)->channel();
      has_all = false;
      is_starved_ = is_starved_ || channel.writer != this;
      ++channel.traffic.empty_cycles;
    }
    return has_all;
  }

  bool has_room() {
    is_blocked_ = false;
    for (Output* port : outputs_) {
      const Output::Stage& last = port->stages_[port->stage_at(step_ + 1)];
      port->is_waiting_ = last.is_filled && !(*port)->can_write(last.position);
      if (!port->is_waiting_) continue;
      is_blocked_ = true;
      ++(*port)->channel().traffic.full_cycles;
    }
    return !is_blocked_;
  }

  // Moves the pipeline one step, which takes a cycle once the results in its last stage have room.
  void end_cycle() {
    while (!has_room()) {
      ++activity.blocked_cycles;
      await_clock();
    }
    ++step_;
    for (Output* port : outputs_) {
      const size_t stage = port->stage_at(step_);
      if (!port->stages_[stage].is_filled) continue;
      (*port)->write(port->stages_[stage].position, &port->tokens_[stage * port->token_bytes_]);
      port->stages_[stage].is_filled = false;
      activity.last_progress = activity.cycles;
    }
    if (is_starved_) ++activity.starved_cycles;
    await_clock();
  }

  void await_clock() {
    wait();
    ++activity.cycles;
    is_firing_ = is_starved_ = false;
  }

  std::vector<Input*> inputs_;
  std::vector<Output*> outputs_;
  std::vector<int64_t> starts_ = {0};  // A ring of the steps at which the latest firings started.
  int64_t step_ = 0;
  int64_t next_start_ = 0;
  int64_t drained_at_ = 0;
  bool is_firing_ = false;
  bool is_starved_ = false;
  bool is_blocked_ = false;
  bool is_done_ = false;
};

inline Input::Input(Process& owner, const char* name, Interlock interlock)
    : sc_port(name), interlock_(interlock) {
  owner.inputs_.push_back(this);
}

inline Output::Output(Process& owner, const char* name) : sc_port(name), owner_(owner) {
  owner.outputs_.push_back(this);
}

inline void Output::write(const void* token, int64_t position) {
  const size_t stage = stage_at(owner_.step());
  stages_[stage] = {true, position};
  std::memcpy(&tokens_[stage * token_bytes_], token, token_bytes_);
}

}  // namespace kpnc

#endif
