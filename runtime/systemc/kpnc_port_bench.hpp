// Drives a module through its AXI4-Stream and AXI4-Lite ports, cycle for cycle as the Verilog's bench does.
// With stall=PERCENT on the command line, every stream pauses in about so many cycles of a hundred.
#ifndef KPNC_PORT_BENCH_HPP
#define KPNC_PORT_BENCH_HPP

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <random>
#include <vector>

#include "kpnc_bench.hpp"
#include "kpnc_ports.hpp"

namespace kpnc {

using Wire = sc_core::sc_signal<bool>;
template <int Bits>
using Bus = sc_core::sc_signal<sc_dt::sc_uint<Bits>>;

// The bench's end of a stream.
struct StreamEnd {
  Wire tvalid, tready, tuser, tlast;
  int64_t transfers = 0;  // In a frame.
  int64_t line = 0;       // Transfers from one tlast to the next.
  bool is_video = false;
  int64_t moved = 0;
  bool is_paused = false;
  std::function<void()> copy;  // Copies the data of transfer number `moved` to or from tdata.

  bool moves() const { return tvalid.read() && tready.read(); }
  bool is_first() const { return moved % transfers == 0; }
  bool is_last() const { return moved % line == line - 1; }
};

// Writes each word that differs from the frame before, and reads it back.
class RegisterWriter {
 public:
  Bus<32> awaddr, wdata, araddr, rdata;
  Bus<4> wstrb;
  Bus<2> bresp, rresp;
  Wire awvalid, awready, wvalid, wready, bvalid, bready, arvalid, arready, rvalid, rready;

  // `count` elements for each frame. One of 64 bits takes two words.
  template <typename T>
  void add(uint32_t address, const T* elements, int64_t count, int64_t frames) {
    constexpr size_t kBytes = sizeof(T) < 4 ? sizeof(T) : 4;
    const int64_t words = count * static_cast<int64_t>(sizeof(T) / kBytes);
    std::vector<uint32_t> held(static_cast<size_t>(words));
    for (int64_t at = 0; at < words * frames; ++at) {
      uint32_t word = 0, &before = held[static_cast<size_t>(at % words)];
      memcpy(&word, reinterpret_cast<const char*>(elements) + static_cast<size_t>(at) * kBytes, kBytes);
      if (at < words || word != before)
        settings_[{at / words, address + 4 * static_cast<uint32_t>(at % words)}] = before = word;
    }
  }

  // The frames that may be sent with the words that have been written.
  int64_t frames_allowed() const { return settings_.empty() ? INT64_MAX : settings_.begin()->first.first; }

  void tick(int64_t frames_sent) {
    if (settings_.empty()) return;
    if (awvalid.read() && awready.read()) awvalid = false;
    if (wvalid.read() && wready.read()) wvalid = false;
    if (arvalid.read() && arready.read()) arvalid = false;
    if (bvalid.read()) arvalid = true;
    if (!is_busy_ && frames_sent >= frames_allowed()) start();
    if (!rvalid.read()) return;
    if (rdata.read() != wdata.read()) stop("misread", "a register reads back another word\n");
    settings_.erase(settings_.begin());
    is_busy_ = false;
  }

 private:
  void start() {
    awaddr.write(settings_.begin()->first.second);
    araddr.write(settings_.begin()->first.second);
    wdata.write(settings_.begin()->second);
    wstrb.write(15);
    for (Wire* wire : {&awvalid, &wvalid, &bready, &rready}) wire->write(true);
    is_busy_ = true;
  }

  std::map<std::pair<int64_t, uint32_t>, uint32_t> settings_;  // By frame and address.
  bool is_busy_ = false;
};

class PortBench : public sc_core::sc_module {
 public:
  sc_core::sc_clock clk;
  Wire rst_n;
  RegisterWriter s_axi;

  using SC_CURRENT_USER_MODULE = PortBench;  // SystemC 2 needs it, and 3 warns of SC_HAS_PROCESS.
  // `patience` is the number of cycles without a transfer that proves a deadlock.
  PortBench(const sc_core::sc_module_name& name, Bench& bench, double period_ns, int64_t frames,
            int64_t patience)
      : sc_module(name),
        clk("clk", period_ns, sc_core::SC_NS, 0.5, period_ns / 2, sc_core::SC_NS),
        bench_(bench),
        frames_(frames),
        patience_(patience),
        stall_percent_(bench.has_size("stall") ? bench.size("stall") : 0) {
    SC_METHOD(tick);
    sensitive << clk.posedge_event();
    dont_initialize();
  }

  // The elements lie in the order of transfer, frame after frame.
  template <typename Data, typename T>
  StreamEnd& add_source(sc_core::sc_signal<Data>& tdata, const T* elements, int64_t transfers, int64_t line) {
    StreamEnd& end = add(sources_, transfers, line);
    end.copy = [&end, &tdata, elements] {
      Data value;
      auto words = words_for(value);
      const auto bytes = static_cast<size_t>(value.length() / 8);
      memcpy(&words, reinterpret_cast<const char*>(elements) + static_cast<size_t>(end.moved) * bytes, bytes);
      sample(value, words);
      tdata.write(value);
    };
    return end;
  }

  template <typename Data, typename T>
  StreamEnd& add_sink(sc_core::sc_signal<Data>& tdata, T* elements, int64_t transfers, int64_t line) {
    StreamEnd& end = add(sinks_, transfers, line);
    end.copy = [&end, &tdata, elements] {
      auto words = words_for(tdata.read());
      drive(words, tdata.read());
      const auto bytes = static_cast<size_t>(tdata.read().length() / 8);
      memcpy(reinterpret_cast<char*>(elements) + static_cast<size_t>(end.moved) * bytes, &words, bytes);
    };
    return end;
  }

  // A message for each bit.
  template <typename Data>
  void watch(const sc_core::sc_signal<Data>& error, const std::vector<const char*>& messages) {
    check_errors_ = [&error, messages] {
      for (int bit = 0; bit < static_cast<int>(messages.size()); ++bit) {
        if (bit_of(error.read(), bit)) fail(bit + 1, messages[static_cast<size_t>(bit)]);
      }
    };
  }

  // Returns the exit status. `trace` adds the module's ports to a file of waves.
  int run(const std::function<void(sc_core::sc_trace_file*)>& trace) {
    sc_core::sc_report_handler::set_verbosity_level(sc_core::SC_LOW);
    sc_core::sc_trace_file* waves = nullptr;
    if (std::string path = bench_.trace_path(); !path.empty()) {
      // SystemC adds the ending.
      if (path.size() > 4 && path.substr(path.size() - 4) == ".vcd") path.resize(path.size() - 4);
      trace(waves = sc_core::sc_create_vcd_trace_file(path.c_str()));
    }
    bench_.start();
    sc_core::sc_start();
    if (waves != nullptr) sc_core::sc_close_vcd_trace_file(waves);
    const int64_t cycles =
        last_output_ - (first_input_ < 0 || first_input_ > last_output_ ? 1 : first_input_) + 1;
    bench_.record("cycles", {cycles});
    return bench_.finish(std::to_string(cycles) + " cycles from the first input to the last output\n");
  }

 private:
  template <int Bits>
  static uint64_t words_for(const sc_dt::sc_uint<Bits>& /*value*/) {
    return 0;
  }
  template <int Bits>
  static std::array<uint32_t, (Bits + 31) / 32> words_for(const sc_dt::sc_bv<Bits>& /*value*/) {
    return {};
  }

  static bool bit_of(bool value, int /*bit*/) { return value; }
  template <typename Data>
  static bool bit_of(const Data& value, int bit) {
    return value[bit].to_bool();
  }

  static StreamEnd& add(std::list<StreamEnd>& ends, int64_t transfers, int64_t line) {
    StreamEnd& end = ends.emplace_back();
    end.transfers = transfers;
    end.line = line;
    return end;
  }

  bool pauses() { return static_cast<int64_t>(random_() % 100) < stall_percent_; }
  bool is_done(const StreamEnd& end) const { return end.moved == frames_ * end.transfers; }

  void feed(StreamEnd& end) {
    if (!end.tvalid.read() || end.tready.read()) end.is_paused = pauses();
    if (end.moves()) {
      ++end.moved;
      last_move_ = now_;
      if (first_input_ < 0) first_input_ = now_;
    }
    const bool offers = !is_done(end) && !end.is_paused && end.moved / end.transfers < s_axi.frames_allowed();
    end.tvalid = offers;
    end.tuser = end.is_first();
    end.tlast = end.is_last();
    if (offers) end.copy();
  }

  void drain(StreamEnd& end) {
    if (end.moves()) {
      if (end.tlast.read() != end.is_last() || (end.is_video && end.tuser.read() != end.is_first()))
        stop("misframed", "tlast or tuser is wrong at transfer " + std::to_string(end.moved) + '\n');
      end.copy();
      ++end.moved;
      last_move_ = last_output_ = now_;
    }
    end.tready = !is_done(end) && !pauses();
  }

  void tick() {
    const auto has_ended = [this](const StreamEnd& end) { return is_done(end); };
    const bool is_over = std::all_of(sources_.begin(), sources_.end(), has_ended) &&
                         std::all_of(sinks_.begin(), sinks_.end(), has_ended);
    if (rst_n.read()) {
      if (check_errors_) check_errors_();
      int64_t frames_sent = INT64_MAX;
      for (const StreamEnd& end : sources_) frames_sent = std::min(frames_sent, end.moved / end.transfers);
      s_axi.tick(frames_sent);
      for (StreamEnd& end : sources_) feed(end);
    }
    for (StreamEnd& end : sinks_) drain(end);
    rst_n = true;
    if (now_ - last_move_ > patience_)
      stop("stalled", "no stream has moved for " + std::to_string(patience_) + " cycles\n");
    // A flag may rise a cycle after the last result.
    if (is_over && now_ > last_move_ + 1) sc_core::sc_pause();
    ++now_;
  }

  Bench& bench_;
  const int64_t frames_, patience_, stall_percent_;
  std::list<StreamEnd> sources_, sinks_;
  std::function<void()> check_errors_;
  std::minstd_rand random_;
  int64_t now_ = 0, first_input_ = -1, last_output_ = 0, last_move_ = 0;
};

}  // namespace kpnc

#endif
