// Connects the sections of a Machine. Where the two ends differ, it puts a small adapter section in between.
#pragma once

#include "transform/machine/draft.hpp"

namespace kpnc::machine_plan {

// One end of a connection. It moves `lanes` elements in each token, or with 0 lanes a whole frame in a
// Buffer.
struct End {
  std::optional<size_t> section;  // None for a port.
  int64_t lanes = 0;
  Pace pace;
};

// What an End is connected to. For a stream, only `link` is set. For a Buffer, `link` carries the full banks,
// `free_banks` is the link that returns them, and `memory` is the RAM.
struct Joint {
  size_t link = 0;
  size_t free_banks = 0;
  size_t memory = 0;
};

// The pace of tokens that move in the iterations `first` to `last`, out of `count`. An iteration takes a
// token at its start, and gives one at its end.
Pace pace_in_loop(int64_t first, int64_t last, int64_t count, bool is_given);

// The code with which a section acquires a bank of a Buffer before its frame, and hands it on afterwards. It
// serves all buffers that share the same two links.
struct Turn {
  // The offset of the current bank in one of those buffers.
  ExprPtr base_in(const Draft& draft, const Buffer& buffer) const;

  Regions before, after;
  // The number of the current bank.
  ExprPtr frame;
  ExprPtr base;  // base_in for the buffer that turn_at was given.
};

Turn turn_at(Draft& draft, Machine& machine, const Buffer& buffer, bool writes);

// Gives the machine the draft's memories.
Machine finished(Machine machine, Draft draft);

class Wiring {
 public:
  Wiring(Draft& draft, Machine& machine) : draft_(draft), machine_(machine) {}

  // Carries the elements of the memory from one end to the other. Returns the joints of `from` and `to`.
  std::pair<Joint, Joint> connect(size_t memory, const End& from, const End& to);
  // A fork is a section that copies each token to several consumers. `feed` connects its producer, and each
  // `tap` a consumer. Both return the joint of that other end.
  size_t add_fork(size_t memory, int64_t lanes);
  Joint feed(size_t fork, size_t memory, const End& from);
  Joint tap(size_t fork, size_t memory, const End& to);
  // Feeds the end a frame whose elements all have this value.
  Joint constants(size_t memory, const ExprPtr& value, const End& to);
  // For a section that reads registers: makes it wait for the top module before each frame, and report the
  // frame's end.
  void follow_frames(size_t section);

  // A Take into the elements of `array` from `first` on.
  Region take(size_t link, size_t array, const ExprPtr& first) const;
  // A Give from the elements of `array` from `first` on. In the token for which `is_last` holds, lanes past
  // the end of the frame are zero.
  Region give(size_t link, size_t array, const ExprPtr& first, const ExprPtr& is_last) const;

  Turn turn_at(const Joint& joint, bool writes);

 private:
  size_t add_link(size_t memory, const End& from, const End& to, int64_t lanes);
  size_t add_section(size_t memory, const char* job);
  int64_t tokens_of(size_t memory, int64_t lanes) const {
    return (length_of(draft_[memory]) + lanes - 1) / lanes;
  }
  End end_of_fork(size_t fork, size_t memory, bool gives) const;
  Joint add_buffer(size_t memory, size_t writer, size_t reader);
  std::pair<Joint, Joint> fill_buffer(size_t memory, const End& from, const End& to);
  std::pair<Joint, Joint> empty_buffer(size_t memory, const End& from, const End& to);
  std::pair<Joint, Joint> regroup(size_t memory, const End& from, const End& to);

  Draft& draft_;
  Machine& machine_;
  std::map<size_t, int64_t> lengths_;  // By link: the elements in a frame.
};

}  // namespace kpnc::machine_plan
