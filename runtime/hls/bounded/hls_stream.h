// A stand-in for AMD's hls::stream that blocks when it is full, as hardware does. AMD's own ignores the
// depth.
#ifndef KPNC_BOUNDED_STREAMS
#define KPNC_BOUNDED_STREAMS

#include "kpnc_scheduler.hpp"

#define KPNC_PROCESS(function, ...) kpnc::Scheduler::get().spawn(#function, [&] { function(__VA_ARGS__); })
#define KPNC_END_OF_REGION kpnc::Scheduler::get().join()
#define KPNC_WATCH(statement) statement

namespace kpnc {

// A ring of bytes, so that all streams share one piece of code.
class Queue {
 public:
  // With a depth of 0 it grows, as the ports of the top function do.
  Queue(const char* name, size_t token_bytes, size_t depth)
      : name_(name),
        token_bytes_(token_bytes),
        is_bounded_(depth > 0),
        capacity_(is_bounded_ ? depth : 1),
        bytes_(capacity_ * token_bytes, '\0'),
        traffic_(is_bounded_ ? Scheduler::get().traffic_of(name) : unlisted_) {}
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  bool empty() const { return !has_token_; }

 protected:
  void pop(void* token) {
    await(has_token_, "a token on ");
    memcpy(token, &bytes_[head_ * token_bytes_], token_bytes_);
    head_ = head_ + 1 == capacity_ ? 0 : head_ + 1;
    has_token_ = --fill_ > 0;
    has_room_ = true;
  }

  void push(const void* token) {
    if (!has_room_ && !is_bounded_) grow();
    await(has_room_, "room in ");
    memcpy(&bytes_[(head_ + fill_) % capacity_ * token_bytes_], token, token_bytes_);
    has_room_ = ++fill_ < capacity_;
    has_token_ = true;
    ++traffic_.tokens;
    traffic_.count_fill(static_cast<int64_t>(fill_));
  }

 private:
  void await(const bool& condition, const char* wanted) {
    if (condition) return;
    ++traffic_.stalls;
    Scheduler::get().await(condition, wanted, name_);
  }

  // Doubles a full ring. With a second copy of the bytes appended, the tokens are contiguous from the head
  // on.
  void grow() {
    bytes_ += bytes_;
    capacity_ *= 2;
    has_room_ = true;
  }

  const std::string name_;
  const size_t token_bytes_;
  const bool is_bounded_;
  size_t capacity_;
  std::string bytes_;
  size_t head_ = 0;
  size_t fill_ = 0;
  bool has_token_ = false;
  bool has_room_ = true;
  Traffic unlisted_;
  Traffic& traffic_;
};

}  // namespace kpnc

// NOLINTBEGIN(readability-identifier-naming): the names are AMD's.
namespace hls {

template <typename T, int Depth = 0>
class stream;

template <typename T>
class stream<T, 0> : public kpnc::Queue {
 public:
  explicit stream(const char* name, size_t depth = 0) : Queue(name, sizeof(T), depth) {}

  T read() {
    T token;
    pop(&token);
    return token;
  }
  void write(const T& token) { push(&token); }
};

template <typename T, int Depth>
class stream : public stream<T, 0> {
 public:
  explicit stream(const char* name) : stream<T, 0>(name, Depth) {}
};

}  // namespace hls
// NOLINTEND(readability-identifier-naming)

#endif
