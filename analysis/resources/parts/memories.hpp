// RAMs and ROMs, with the decoders and multiplexers around their primitives.
#pragma once

#include "analysis/resources/logic/graph.hpp"
#include "model/support/wide_int.hpp"

namespace kpnc::logic {

struct WritePort {
  Word enables;  // One for each equal part of the data.
  Word address;
  Word data;
};

struct ReadPort {
  Word address;
  std::optional<Bit> enable;  // Set for a synchronous read.
  bool feeds_only_a_register = false;
};

// These return what is read.
Word ram(Graph& graph, int64_t depth, const WritePort& write, const ReadPort& read);
Word rom(Graph& graph, const std::vector<WideInt>& contents, size_t width, const ReadPort& read);

// Adds a bypass to a synchronous read, so that it sees a write to the same address in the same cycle.
Word forwarded(Graph& graph, const Word& data, const WritePort& write, const ReadPort& read);

}  // namespace kpnc::logic
