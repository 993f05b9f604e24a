// Evaluates the expression graph of a firing, and the functions that it calls.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/program/kernel.hpp"
#include "model/run/tape.hpp"

namespace kpnc {

// The user's C, loaded into this process.
struct LinkedCode {
  // By name. Each takes the addresses of the arguments, then those of the results.
  std::map<std::string, std::function<void(void* const*)>> functions;
  std::map<std::string, size_t> opaque_sizes;

  size_t size_of(const Type& type) const;
};

// The values of a firing's Op::Operand, Op::Index and Op::Test leaves.
struct Leaves {
  std::vector<Value> operands;
  std::vector<int64_t> indices;
  std::vector<int64_t> tests;
};

// Holds the functions' state for one run. A function's Fail throws UserError.
class Evaluator {
 public:
  Evaluator(const Kernel& kernel, const LinkedCode& linked);

  // `read` is as for Tape::evaluate.
  template <typename Read>
  void evaluate_with(Tape& tape, const Read& read) {
    tape.evaluate(read, [this](size_t function, std::span<const Value> arguments) {
      return call(kernel_.functions[function], arguments);
    });
  }

  // The values of the tape's roots.
  std::vector<Value> evaluate(Tape& tape, const Leaves& leaves);
  // The function's results.
  std::vector<Value> call(const Function& function, std::span<const Value> arguments);
  // The first warning that a function has raised.
  const std::optional<Note>& warning() const { return warning_; }

 private:
  using Cells = std::vector<Value>;  // The elements of one variable.
  struct Frame {
    std::vector<Cells> own;
    std::vector<Cells*> variables;  // Into `own`, or into the function's state.
  };
  enum class Exit : uint8_t { Next, Break, Continue, Return };

  Frame& fresh_frame(const Function& function);
  std::vector<Value> call_linked(const Function& function, std::span<const Value> arguments) const;
  Exit run(const std::vector<Step>& steps, Frame& frame);
  Exit run(const Step& step, Frame& frame);

  const Kernel& kernel_;
  const LinkedCode& linked_;
  std::vector<std::vector<Cells>> states_;
  // No function calls itself, so each needs one frame, and each step one tape.
  std::unordered_map<const Function*, Frame> frames_;
  std::unordered_map<const Step*, Tape> tapes_;
  std::optional<Note> warning_;
};

}  // namespace kpnc
