// The ping-pong buffers between stages, and the code with which both sides acquire and release their frames.
#pragma once

#include "transform/array/mappings.hpp"
#include "transform/machine/links.hpp"

namespace kpnc::array_plan {

// The banks that carry one Input from its stage to `reader`. `buffers` indexes Machine::buffers.
struct Crossing {
  const Input* input;
  size_t reader, operand;
  Banking banking;
  std::map<Position, size_t> buffers;
};

// Section k is stage k.
class Crossings {
 public:
  Crossings(machine_plan::Draft& draft, Machine& machine, const StageGraph& graph,
            const std::map<size_t, Placement>& placements, Buffering buffering);

  const Crossing& into(size_t stage, size_t operand) const;
  std::vector<const Crossing*> out_of(size_t stage) const;
  // Wraps the work in code that waits for all the stage's buffers, and hands them on afterwards.
  Regions with_turns(size_t stage, Regions work) const;
  // The offset in the banks of the frame that this stage is working on.
  ExprPtr base_of(const Crossing& crossing, size_t stage) const;

 private:
  void add(Crossing crossing, const Datum& datum, int64_t frames);

  machine_plan::Draft& draft_;
  Machine& machine_;
  std::vector<Crossing> crossings_;
  // By stage, and by the stage at the buffer's other end.
  std::map<std::pair<size_t, size_t>, machine_plan::Turn> turns_;
};

size_t add_memory(machine_plan::Draft& draft, const Datum& datum, const Location& location,
                  std::optional<int64_t> length = {});
// An IndexExpr as an expression graph over these counters: an I64, or for test_over a Bool.
ExprPtr graph_over(const IndexExpr& expr, std::span<const ExprPtr> counters);
ExprPtr test_over(const IndexExpr& expr, std::span<const ExprPtr> counters);

}  // namespace kpnc::array_plan
