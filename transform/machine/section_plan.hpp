// Decides which phases share a section, and how each section stores the arrays that it receives and sends.
#pragma once

#include "transform/machine/array_use.hpp"
#include "transform/machine/phases.hpp"

namespace kpnc::machine_plan {

// Where the contents of a memory come from, at some point in the frame: a constant or a stream.
struct Version {
  bool is_stream() const { return memory.has_value(); }

  ExprPtr constant;  // The value of every element. Null for a stream, or if the contents do not matter.
  std::optional<size_t> memory;   // For a stream: element shift + k is element k of this memory.
  std::optional<size_t> section;  // The section that sends the stream. None for an input port.
  int64_t shift = 0;
};

// A slide as a shift register, which moves by one token of `stride` elements in each iteration.
struct Window {
  Slide slide;
  int64_t lead = 0;  // Iteration k takes token k + lead.
  int64_t lag = 0;   // Iteration k gives token k + lag.
};

// An array or a scalar that crosses the boundary of a section: the section receives it, sends it on, or both.
struct Crossing {
  enum class Holding : uint8_t {
    Whole,   // All in registers, and moved as one token.
    Window,  // A sliding window in a shift register.
    Ram,     // In a private RAM, which extra loops load before the work and unload after it.
    Banks,   // In a ping-pong Buffer that another section shares.
  };

  size_t memory;
  Holding holding = Holding::Whole;
  std::optional<Version> start;  // Set if the section needs the old contents.
  // Whether a later section or a port needs the new contents.
  bool is_given = false;
  bool is_renewed = false;  // Every element is written, and only old ones are read.
  size_t first_phase = 0, last_phase = 0;
  Window window;
};

struct SectionPlan {
  std::vector<Phase> phases;
  std::vector<Crossing> crossings;
};

struct FramePlan {
  std::vector<SectionPlan> sections;
  std::map<size_t, Version> results;  // By memory.
};

// Phases that share state share a section. Under --rate, all others get their own. Without a rate, phases are
// split only where every array between them streams in order.
FramePlan plan_sections(const Draft& draft);

}  // namespace kpnc::machine_plan
