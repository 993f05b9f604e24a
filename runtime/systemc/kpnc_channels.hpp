// The four types of channel, as SystemC modules.
//
// Each holds exactly `size` tokens. What one end does in a cycle, the other sees in the next, so a channel
// passes a token in every cycle from size 2.
#ifndef KPNC_CHANNELS_HPP
#define KPNC_CHANNELS_HPP

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <systemc>
#include <vector>

namespace kpnc {

// The details of one read. Each type of channel uses only its own fields.
struct Read {
  bool is_last = true;    // In order: the token then leaves.
  int64_t position = 0;   // Out of order: the token's place in the order of writing,
  int64_t keep_from = 0;  // and the lowest place that is needed afterwards.
};

class Channel;

struct ReadInterface : virtual sc_core::sc_interface {
  virtual Channel& channel() = 0;
  virtual bool can_read(const Read& access) const = 0;
  virtual void read(const Read& access, void* token) = 0;
};

// An in-order channel ignores the position.
struct WriteInterface : virtual sc_core::sc_interface {
  virtual Channel& channel() = 0;
  virtual bool can_write(int64_t position) const = 0;
  virtual void write(int64_t position, const void* token) = 0;
};

struct Traffic {
  int64_t tokens = 0;
  int64_t peak_fill = 0;
  int64_t full_cycles = 0;   // In which the writer waited for room.
  int64_t empty_cycles = 0;  // In which the reader waited for a token.
};

// A circular buffer over the positions of the tokens, from the oldest that is still needed to the newest.
class Channel : public sc_core::sc_module, public ReadInterface, public WriteInterface {
 public:
  Channel(const sc_core::sc_module_name& name, int64_t size, size_t token_bytes)
      : sc_module(name),
        size(size),
        token_bytes(token_bytes),
        cells_(static_cast<size_t>(size) * token_bytes) {}

  Channel& channel() override { return *this; }
  bool can_read(const Read& access) const override { return located(access).position < written_.read(); }
  bool can_write(int64_t position) const override { return placed(position) - freed_.read() < size; }

  void read(const Read& access, void* token) override {
    const Read place = located(access);
    std::memcpy(token, &cells_[cell_of(place.position) * token_bytes], token_bytes);
    next_freed_ = place.keep_from;
    freed_.write(next_freed_);
    fill_ = std::max<int64_t>(next_written_ - next_freed_, 0);
  }

  void write(int64_t position, const void* token) override {
    const int64_t place = placed(position);
    std::memcpy(&cells_[cell_of(place) * token_bytes], token, token_bytes);
    std::memcpy(&newest_bits_, token, std::min(token_bytes, sizeof newest_bits_));
    next_written_ = place + 1;
    written_.write(next_written_);
    fill_ = next_written_ - next_freed_;
    ++traffic.tokens;
    traffic.peak_fill = std::max(traffic.peak_fill, next_written_ - freed_for_writer());
  }

  // Whether tokens bypass the writer's pipeline.
  virtual bool is_forwarded() const { return false; }
  virtual const char* type() const = 0;

  void add_waves(sc_core::sc_trace_file* file) const {
    const std::string prefix = std::string(name()) + '.';
    sc_core::sc_trace(file, fill_, prefix + "fill", 32);
    sc_core::sc_trace(file, traffic.tokens, prefix + "tokens", 32);
    sc_core::sc_trace(file, newest_bits_, prefix + "data",
                      static_cast<int>(8 * std::min(token_bytes, sizeof newest_bits_)));
  }

  const int64_t size;
  const size_t token_bytes;
  Traffic traffic;
  const sc_core::sc_object* writer = nullptr;  // The processes at its ends.
  const sc_core::sc_object* reader = nullptr;

 protected:
  virtual Read located(const Read& access) const = 0;
  virtual int64_t placed(int64_t position) const = 0;
  virtual int64_t freed_for_writer() const { return freed_.read(); }
  size_t cell_of(int64_t position) const { return static_cast<size_t>(position % size); }

  int64_t next_written() const { return next_written_; }
  int64_t next_freed() const { return next_freed_; }

 private:
  std::vector<unsigned char> cells_;
  sc_core::sc_signal<int64_t> written_{"written"};  // One past the newest position.
  sc_core::sc_signal<int64_t> freed_{"freed"};      // The oldest position that is needed.
  int64_t next_written_ = 0;
  int64_t next_freed_ = 0;
  int64_t fill_ = 0;
  uint64_t newest_bits_ = 0;
};

// IOM-: each token is read once, in order.
class Fifo : public Channel {
 public:
  using Channel::Channel;
  const char* type() const override { return "IOM-"; }

 protected:
  Read located(const Read& /*access*/) const override { return {true, next_freed(), next_freed() + 1}; }
  int64_t placed(int64_t /*position*/) const override { return next_written(); }
};

// IOM+: the oldest token stays until its last read.
class RepeatingFifo : public Fifo {
 public:
  using Fifo::Fifo;
  const char* type() const override { return "IOM+"; }

 protected:
  Read located(const Read& access) const override {
    return {access.is_last, next_freed(), next_freed() + (access.is_last ? 1 : 0)};
  }
};

// OOM-: both ends give positions.
class ReorderMemory : public Channel {
 public:
  using Channel::Channel;
  const char* type() const override { return "OOM-"; }

 protected:
  Read located(const Read& access) const override { return access; }
  int64_t placed(int64_t position) const override { return position; }
};

// OOM+: the same memory, since a read frees nothing until its keep_from passes the token.
class RepeatingReorderMemory : public ReorderMemory {
 public:
  using ReorderMemory::ReorderMemory;
  const char* type() const override { return "OOM+"; }
};

// A token passes through a RAM, and can be read two cycles after it is written. Each end counts the cycles.
template <typename Type>
class InRam : public Type {
 public:
  InRam(const sc_core::sc_module_name& name, int64_t size, size_t token_bytes, const int64_t& writer_cycles,
        const int64_t& reader_cycles)
      : Type(name, size, token_bytes),
        writer_cycles_(writer_cycles),
        reader_cycles_(reader_cycles),
        ready_at_(static_cast<size_t>(size)) {}

  bool can_read(const Read& access) const override {
    return Type::can_read(access) &&
           ready_at_[this->cell_of(this->located(access).position)] <= reader_cycles_;
  }
  void write(int64_t position, const void* token) override {
    ready_at_[this->cell_of(this->placed(position))] = writer_cycles_ + 2;
    Type::write(position, token);
  }

 private:
  const int64_t& writer_cycles_;
  const int64_t& reader_cycles_;
  std::vector<int64_t> ready_at_;
};

// A channel from a process to itself, which lies inside its pipeline. A read frees its place at once, and a
// token can be read `delay` steps of the pipeline after the firing that makes it.
template <typename Type>
class Forwarded : public Type {
 public:
  Forwarded(const sc_core::sc_module_name& name, int64_t size, size_t token_bytes, const int64_t& step,
            int64_t delay)
      : Type(name, size, token_bytes), step_(step), delay_(delay), ready_at_(static_cast<size_t>(size)) {}

  bool is_forwarded() const override { return true; }
  bool can_write(int64_t position) const override {
    return this->placed(position) - this->next_freed() < this->size;
  }
  bool can_read(const Read& access) const override {
    return Type::can_read(access) && ready_at_[this->cell_of(this->located(access).position)] <= step_;
  }
  void write(int64_t position, const void* token) override {
    ready_at_[this->cell_of(this->placed(position))] = step_ - 1 + delay_;  // The pipeline has just moved.
    Type::write(position, token);
  }

 protected:
  int64_t freed_for_writer() const override { return this->next_freed(); }

 private:
  const int64_t& step_;
  int64_t delay_;
  std::vector<int64_t> ready_at_;
};

}  // namespace kpnc

#endif
