// The parts of the four types of channel that lie inside a process. C++14, for Vitis HLS.
//
// An IOM- channel between two processes is an hls::stream and needs nothing here. Each class is a plain array
// and counters, which start() sets at the beginning of a frame.
#ifndef KPNC_HLS_CHANNELS_HPP
#define KPNC_HLS_CHANNELS_HPP

#include <hls_stream.h>
#include <stdint.h>

// A frame-sized memory would overflow the stack in simulation.
#ifdef __SYNTHESIS__
#define KPNC_MEMORY
#else
#define KPNC_MEMORY static
#endif

// With the streams of bounded/, the processes of a dataflow region run concurrently.
#ifndef KPNC_BOUNDED_STREAMS
#define KPNC_PROCESS(function, ...) function(__VA_ARGS__)
#define KPNC_END_OF_REGION
#define KPNC_WATCH(statement)
#endif

namespace kpnc {

// One transfer of a striped stream: neighbouring elements, the earliest in lane 0.
template <typename T, int Count>
struct Lanes {
  T lane[Count];
};

// The reading end of an IOM+ channel: a register that keeps the token until its last read.
template <typename T>
class Repeater {
 public:
  T read(hls::stream<T>& stream, bool is_last) {
#pragma HLS inline
    if (!is_holding_) token_ = stream.read();
    is_holding_ = !is_last;
    return token_;
  }

 private:
  T token_{};
  bool is_holding_ = false;
};

// An IOM- or IOM+ channel from a process to itself.
template <typename T, int Size>
class Ring {
 public:
  void start(const char* name) {
    (void)name;
    head_ = tail_ = 0;
    KPNC_WATCH(gauge_.start(name, Size));
  }

  T read(bool is_last = true) {
#pragma HLS inline
    const T token = cells_[head_];
    if (is_last) head_ = head_ == Size - 1 ? 0 : head_ + 1;
    KPNC_WATCH(gauge_.freed += is_last ? 1 : 0);
    return token;
  }

  void write(const T& token) {
#pragma HLS inline
    cells_[tail_] = token;
    tail_ = tail_ == Size - 1 ? 0 : tail_ + 1;
    KPNC_WATCH(gauge_.count_write(gauge_.written));
  }

 private:
  T cells_[Size];
  int head_, tail_;
  KPNC_WATCH(Gauge gauge_;)
};

constexpr int64_t power_of_two_from(int64_t least) {
  return least <= 1 ? 1 : 2 * power_of_two_from((least + 1) / 2);
}

// A memory that slides over the positions of the tokens: an OOM- or OOM+ channel from a process to itself.
// Its length is a power of two, so that an address needs no divider.
template <typename T, int Size>
class Window {
 public:
  void start(const char* name) {
    (void)name;
    KPNC_WATCH(gauge_.start(name, Size));
  }

  // After this read, no position below `keep_from` is needed.
  T read(int64_t position, int64_t keep_from) {
#pragma HLS inline
    (void)keep_from;
    KPNC_WATCH(gauge_.freed = keep_from);
    return cells_[position & (kLength - 1)];
  }

  void write(const T& token, int64_t position) {
#pragma HLS inline
    cells_[position & (kLength - 1)] = token;
    KPNC_WATCH(gauge_.count_write(position));
  }

 private:
  static constexpr int64_t kLength = power_of_two_from(Size);
  T cells_[kLength];
  KPNC_WATCH(Gauge gauge_;)
};

// What the stream of an OOM- or OOM+ channel carries. Positions rise, and may skip.
template <typename T, typename Position>
struct Placed {
  T token;
  Position position;
};

template <typename T, typename Position>
void write_at(hls::stream<Placed<T, Position>>& stream, const T& token, int64_t position) {
#pragma HLS inline
  stream.write({token, static_cast<Position>(position)});
}

// The reading end of an OOM- or OOM+ channel. The reader fetches from the stream until it holds its token.
template <typename T, int Size>
class Reorderer : public Window<T, Size> {
 public:
  void start(const char* name) {
    Window<T, Size>::start(name);
    newest_ = -1;
  }

  bool holds(int64_t position) const { return position <= newest_; }

  template <typename Position>
  void fetch(hls::stream<Placed<T, Position>>& stream) {
#pragma HLS inline
    const Placed<T, Position> next = stream.read();
    this->write(next.token, next.position);
    newest_ = next.position;
  }

 private:
  int64_t newest_;
};

}  // namespace kpnc

#endif
