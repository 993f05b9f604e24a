// The parts of the four types of channel that lie inside a process. C++14, for Vitis HLS.
//
// An IOM- channel between two processes is an hls::stream and needs nothing here. Each class is a plain array
// and counters, which start() sets at the beginning of a frame.
#ifndef KPNC_HLS_CHANNELS_HPP
#define KPNC_HLS_CHANNELS_HPP

#include <ap_int.h>
#include <hls_stream.h>
#include <math.h>
#include <stdint.h>

#include <type_traits>

// A frame-sized memory would overflow the stack in simulation.
#ifdef __SYNTHESIS__
#define KPNC_MEMORY
#define KPNC_LARGE_ARRAY
#else
#define KPNC_MEMORY static
#define KPNC_LARGE_ARRAY static thread_local  // In a function, which several tasks may call.
#endif

// With the streams of bounded/, the processes of a dataflow region run concurrently.
#ifndef KPNC_BOUNDED_STREAMS
#define KPNC_PROCESS(function, ...) function(__VA_ARGS__)
#define KPNC_END_OF_REGION
#define KPNC_WATCH(statement)
#endif

namespace kpnc {

// Stores a T that is known to be Word / 2^Scale, in only the bits of Word. With HasMinusZero, an extra lowest
// bit marks -0.
template <typename T, typename Word, int Scale = 0, bool HasMinusZero = false>
class Narrow {
 public:
  Narrow() = default;
  Narrow(T value) {
#pragma HLS inline
    const int64_t whole = static_cast<int64_t>(Scale == 0 ? value : value * kUnit);
    word_ = HasMinusZero ? 2 * whole + (whole == 0 && signbit(static_cast<double>(value)) ? 1 : 0) : whole;
  }

  operator T() const {
#pragma HLS inline
    const int64_t word = word_.to_int64();
    if (HasMinusZero && word == 1) return static_cast<T>(-0.0);
    const T whole = static_cast<T>(HasMinusZero ? word >> 1 : word);
    return Scale == 0 ? whole : static_cast<T>(whole * (1 / kUnit));
  }

 private:
  static constexpr T kUnit = static_cast<T>(int64_t{1} << Scale);
  Word word_;
};

// Reads an array in registers. The offset may be out of range where the value is not used.
template <typename T, int Count>
T element(const T (&array)[Count], int64_t offset) {
#pragma HLS inline
  return array[offset >= 0 && offset < Count ? offset : 0];
}

template <typename T>
void copy_register(T& to, const T& from) {
#pragma HLS inline
  to = from;
}

template <typename T, int Count>
void copy_register(T (&to)[Count], const T (&from)[Count]) {
#pragma HLS inline
  for (int at = 0; at < Count; ++at) to[at] = from[at];
}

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

constexpr int bits_for(int64_t count) { return count <= 2 ? 1 : 1 + bits_for((count + 1) / 2); }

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
    const T token = cells[head_.to_int64()];
    if (is_last) head_ = after(head_.to_int64());
    KPNC_WATCH(gauge_.freed += is_last ? 1 : 0);
    return token;
  }

  void write(const T& token) {
#pragma HLS inline
    cells[tail_.to_int64()] = token;
    tail_ = after(tail_.to_int64());
    KPNC_WATCH(gauge_.count_write(gauge_.written));
  }

  T cells[Size];  // A dependence pragma names it.

 private:
  static int64_t after(int64_t cell) { return cell == Size - 1 ? 0 : cell + 1; }

  ap_int<bits_for(Size) + 1> head_, tail_;
  KPNC_WATCH(Gauge gauge_;)
};

constexpr int64_t power_of_two_from(int64_t least) {
  return least <= 1 ? 1 : 2 * power_of_two_from((least + 1) / 2);
}

// A circular buffer that is addressed by the tokens' positions: an OOM- or OOM+ channel from a process to
// itself. Its length is a power of two, so that an address needs no divider.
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
    return cells[position & (kLength - 1)];
  }

  void write(const T& token, int64_t position) {
#pragma HLS inline
    cells[position & (kLength - 1)] = token;
    KPNC_WATCH(gauge_.count_write(position));
  }

  static constexpr int64_t kLength = power_of_two_from(Size);
  T cells[kLength];  // A dependence pragma names it.

 private:
  KPNC_WATCH(Gauge gauge_;)
};

// What the stream of an OOM- or OOM+ channel carries. Positions rise, and may skip.
template <typename T, typename Position>
struct Placed {
  T token;
  Position position;
};

template <typename T, typename Position, typename Token>
void write_at(hls::stream<Placed<T, Position>>& stream, const Token& token, int64_t position) {
#pragma HLS inline
  stream.write({T(token), static_cast<Position>(position)});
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
