// Runs a network of SystemC processes to its end, and reports where its cycles went.
#ifndef KPNC_SIMULATION_HPP
#define KPNC_SIMULATION_HPP

#include "kpnc_bench.hpp"
#include "kpnc_process.hpp"

namespace kpnc {

// The top module of a model. Its processes and channels are its children.
class Network : public sc_core::sc_module {
 public:
  sc_core::sc_in<bool> clk{"clk"};

  explicit Network(const sc_core::sc_module_name& name) : sc_module(name) {}

  template <typename Part>
  std::vector<Part*> parts() const {
    std::vector<Part*> found;
    for (sc_core::sc_object* child : get_child_objects()) {
      if (auto* part = dynamic_cast<Part*>(child)) found.push_back(part);
    }
    return found;
  }
};

class Simulation {
 public:
  Simulation(Bench& bench, Network& network, double period_in_ns)
      : bench_(bench),
        network_(network),
        clock_("clk", period_in_ns, sc_core::SC_NS),
        processes_(network.parts<Process>()),
        channels_(network.parts<Channel>()) {
    network.clk(clock_);
  }

  // A line to print below the count of cycles.
  void remark(const char* sentence) { remarks_ += std::string(sentence) + '\n'; }

  // Returns the exit status.
  int run() {
    sc_core::sc_trace_file* waves = bench_.trace_path().empty() ? nullptr : open_waves();
    bench_.start();
    const bool is_done = run_until_still();
    if (waves != nullptr) sc_core::sc_close_vcd_trace_file(waves);
    if (!is_done) bench_.stop("stalled", stall_report());
    for (const Process* process : processes_) cycles_ = std::max(cycles_, process->activity.cycles);
    bench_.record("cycles", {cycles_});
    std::string report = std::to_string(cycles_) + " cycles\n" + remarks_ + process_table();
    report += channel_table();
    return bench_.finish(report + bottleneck());
  }

 private:
  // No channel takes longer than this to pass a token on, in hardware or not.
  static constexpr int64_t kPatience = 256;

  sc_core::sc_trace_file* open_waves() {
    // SystemC adds the ending itself.
    std::string stem = bench_.trace_path();
    if (stem.size() > 4 && stem.compare(stem.size() - 4, 4, ".vcd") == 0) stem.resize(stem.size() - 4);
    // SystemC would find a bad path only once it runs, and then throws.
    Bench::store(stem + ".vcd", "", 0);
    sc_core::sc_report_handler::set_actions(sc_core::SC_INFO, sc_core::SC_DO_NOTHING);
    sc_core::sc_trace_file* file = sc_core::sc_create_vcd_trace_file(stem.c_str());
    sc_core::sc_trace(file, clock_, "clk");
    for (const Process* process : processes_) process->add_waves(file);
    for (const Channel* channel : channels_) channel->add_waves(file);
    return file;
  }

  // A deadlocked model would run for ever, so this checks for progress between short runs. Returns whether
  // all processes have finished.
  bool run_until_still() {
    constexpr int kCyclesAtATime = 16;
    for (int64_t cycle = kCyclesAtATime;; cycle += kCyclesAtATime) {
      // Even with no process, since a file of waves is written only when time has passed.
      sc_core::sc_start(clock_.period() * kCyclesAtATime);
      bool is_done = true;
      int64_t deadline = 0;
      for (const Process* process : processes_) {
        is_done = is_done && process->is_done();
        deadline = std::max(deadline, process->activity.last_progress + process->latency + process->interval);
      }
      if (is_done || cycle > deadline + kPatience) return is_done;
    }
  }

  std::string stall_report() const {
    int64_t cycle = 0;
    std::string waits;
    for (Process* process : processes_) {
      cycle = std::max(cycle, process->activity.last_progress);
      waits += process->waits();
    }
    return std::string(network_.basename()) + " stalled after cycle " + std::to_string(cycle) + ":\n" + waits;
  }

  std::string share(int64_t cycles) const {
    const int64_t tenths = (2000 * cycles + cycles_) / std::max<int64_t>(2 * cycles_, 1);
    return std::to_string(tenths / 10) + '.' + std::to_string(tenths % 10) + '%';
  }

  template <typename Part>
  static std::string row(const std::vector<Part*>& parts, std::string name,
                         std::initializer_list<std::string> cells) {
    constexpr size_t kCellWidth = 14;
    size_t width = sizeof "process";
    for (const Part* part : parts) width = std::max(width, std::strlen(part->basename()));
    name.resize(width, ' ');
    for (const std::string& cell : cells)
      name += std::string(kCellWidth - std::min(cell.size(), kCellWidth - 1), ' ') + cell;
    return "  " + name + '\n';
  }

  std::string process_table() {
    std::string text =
        '\n' + row(processes_, "process", {"firings", "latency", "utilisation", "starved", "blocked"});
    for (const Process* process : processes_) {
      const Activity& did = process->activity;
      bench_.record(std::string("process ") + process->basename(),
                    {did.firings, did.starved_cycles, did.blocked_cycles});
      text += row(processes_, process->basename(),
                  {std::to_string(did.firings), std::to_string(process->latency), share(did.firings),
                   share(did.starved_cycles), share(did.blocked_cycles)});
    }
    return text;
  }

  std::string channel_table() {
    std::string text = '\n' + row(channels_, "channel",
                                  {"type", "size", "peak fill", "tokens", "full stalls", "empty stalls"});
    for (const Channel* channel : channels_) {
      const Traffic& saw = channel->traffic;
      bench_.record(std::string("channel ") + channel->basename(),
                    {saw.tokens, saw.peak_fill, saw.full_cycles + saw.empty_cycles});
      text += row(
          channels_, channel->basename(),
          {channel->type(), std::to_string(channel->size), std::to_string(saw.peak_fill),
           std::to_string(saw.tokens), std::to_string(saw.full_cycles), std::to_string(saw.empty_cycles)});
    }
    return channels_.empty() ? "" : text;
  }

  // The busiest process. If even that one often waits, also the channel that it waits for most.
  std::string bottleneck() {
    const Process* busiest = nullptr;
    for (const Process* process : processes_) {
      if (busiest == nullptr || process->activity.busy_cycles() > busiest->activity.busy_cycles())
        busiest = process;
    }
    if (busiest == nullptr) return "";
    const Activity& did = busiest->activity;
    bench_.record(std::string("bottleneck ") + busiest->basename());
    std::string text = std::string("\nBottleneck: ") + busiest->basename() + ", which fires in " +
                       share(did.firings) + " of the cycles";
    const int64_t recurring = did.busy_cycles() - did.firings - busiest->latency;
    if (20 * recurring > cycles_) text += " and waits for its own results in " + share(recurring);
    std::string longest_wait;
    int64_t longest = cycles_ / 10;
    for (const Channel* channel : channels_) {
      const bool reads = channel->reader == busiest;
      const int64_t waited = reads ? channel->traffic.empty_cycles : channel->traffic.full_cycles;
      if (reads == (channel->writer == busiest) || waited <= longest) continue;
      longest = waited;
      longest_wait = std::string(" In ") + share(waited) + " it waits for " +
                     (reads ? "a token on " : "room in ") + channel->basename() + '.';
    }
    return text + '.' + longest_wait + '\n';
  }

  Bench& bench_;
  Network& network_;
  sc_core::sc_clock clock_;
  std::vector<Process*> processes_;
  std::vector<Channel*> channels_;
  std::string remarks_;
  int64_t cycles_ = 0;
};

}  // namespace kpnc

#endif
