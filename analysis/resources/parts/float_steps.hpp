// What the floating-point operators of hw/ share: kpnc_stage, and kpnc_float_unpack, _normalize and _finish.
#pragma once

#include "analysis/resources/logic/words.hpp"

namespace kpnc::logic {

struct FloatFields {
  Word exponent, significand;
  Bit sign, is_infinite, is_nan;
};

FloatFields unpacked(Graph& graph, const Word& number, size_t fraction_bits);

// Counts the steps of an operator, and adds the pipeline registers after each, as kpnc_stage does. Copy it
// for logic that runs in parallel.
class FloatSteps {
 public:
  FloatSteps(Graph& graph, Bit enable, size_t steps, size_t latency)
      : graph_(graph), enable_(enable), steps_(steps), latency_(latency) {}

  // Puts the values through the registers that follow the current step.
  template <typename... Values>
  void end_step(Values&... values) {
    const auto cycles = static_cast<int64_t>((done_ + 1) * latency_ / steps_ - done_ * latency_ / steps_);
    (delay(values, cycles), ...);
    ++done_;
  }

  // Three steps.
  void normalize(FloatFields& number, size_t most_zeros);
  // Six steps.
  Word finish(FloatFields number, size_t most_zeros, size_t exponent_bits, size_t fraction_bits);

 private:
  void delay(Word& word, int64_t cycles) { word = delayed(graph_, word, enable_, cycles); }
  void delay(Bit& bit, int64_t cycles) { bit = delayed(graph_, {bit}, enable_, cycles)[0]; }
  void delay(FloatFields& number, int64_t cycles);

  Graph& graph_;
  Bit enable_;
  size_t steps_, latency_;
  size_t done_ = 0;
};

// Whether a shift to the right by `amount` drops a bit that is set.
Bit drops_bits(Graph& graph, const Word& word, const Word& amount);
// The amount, saturated to so many bits.
Word limited(Graph& graph, const Word& amount, size_t bits);

}  // namespace kpnc::logic
