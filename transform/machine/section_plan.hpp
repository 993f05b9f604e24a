// Which phases share a section, and how each section holds the arrays that it takes and gives.
#pragma once

#include "transform/machine/array_use.hpp"
#include "transform/machine/phases.hpp"

namespace kpnc::machine_plan {

// What a memory holds at some place in the frame.
struct Version {
  bool is_stream() const { return memory.has_value(); }

  ExprPtr constant;               // Of all its elements. Null if they stream, or are of no use.
  std::optional<size_t> memory;   // They are those of this memory, from `shift` on,
  std::optional<size_t> section;  // as this section leaves it, or as it comes in.
  int64_t shift = 0;
};

// A slide, in whole tokens of `stride` elements.
struct Window {
  Slide slide;
  int64_t lead = 0;  // Iteration k takes token k + lead,
  int64_t lag = 0;   // and gives token k + lag.
};

// An array or scalar that a section shares with the rest of the frame.
struct Crossing {
  enum class Holding : uint8_t {
    Whole,   // In registers, as one token.
    Window,  // In registers, a few elements at a time.
    Ram,     // In a RAM, which loops fill and empty.
    Banks,   // In a Buffer.
  };

  size_t memory;
  Holding holding = Holding::Whole;
  std::optional<Version> start;  // If its old contents are needed.
  bool is_given = false;
  bool is_renewed = false;  // The section writes every element, and reads only the old ones.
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

// Under a rate, phases get sections of their own wherever state allows. Without one, only where all that they
// pass on streams in order.
FramePlan plan_sections(const Draft& draft);

}  // namespace kpnc::machine_plan
