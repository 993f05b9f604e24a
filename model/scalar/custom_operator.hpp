// Custom operators from a library (--operators), and the report of where a network uses them.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/scalar/function.hpp"

namespace kpnc {

// A C function or a Verilog module, with the files that hold it.
struct Implementation {
  std::string name;
  Location location;  // The line of the library that names the function or module.
  std::vector<std::shared_ptr<const SourceFile>> files;
};

// The file's text without a byte order mark, which may stand only at the very start of a C file.
std::string_view plain_text(const SourceFile& file);

// One function of a library, for one choice of classes and of overflow.
struct CustomOperator {
  std::string name;
  Location location;
  int64_t latency = 0;
  std::vector<Variable> arguments;
  std::vector<Variable> results;
  std::vector<ExprPtr> values;  // The definition: each result, in which Op::Variable k is argument k.
  // All arguments have the same class, which the Verilog module receives through its parameters.
  bool is_generic = false;
  bool wraps = false;  // Its integers wrap as in C, and do not saturate.
  // The implementation is right only if its floating-point arguments have no fraction.
  bool needs_whole_numbers = false;
  std::optional<Implementation> c_function;
  std::optional<Implementation> verilog_module;
};

using OperatorPtr = std::shared_ptr<const CustomOperator>;

// "int32", "int32, wrapping", "int16 int16 int32"
std::string classes_text(const CustomOperator& custom);

// The definition on these arguments. On constants it gives constants.
std::vector<ExprPtr> definition_on(const CustomOperator& custom, std::span<const ExprPtr> arguments);

// The definition as a Function, so that a target that knows nothing of operators still computes the right
// values.
Function function_of(const OperatorPtr& custom);

// The operators among `functions` that have a C implementation.
std::vector<OperatorPtr> operators_with_c(const std::vector<Function>& functions);
// The files of their C functions, in order and each once.
std::vector<const SourceFile*> c_files_of(std::span<const OperatorPtr> operators);

// The graph with each call of an operator replaced by its definition.
ExprPtr without_operators(const std::vector<Function>& functions, const ExprPtr& root);

// x, if the node is abs(max(x, lowest + 1)), which is how MATLAB's saturating abs is lowered. Otherwise null.
ExprPtr operand_of_saturating_abs(const Expr& node);

struct OperatorLibrary {
  std::vector<OperatorPtr> operators;        // In the file's order.
  std::map<std::string, int64_t> latencies;  // Cycles of the plain operations, by name.
};

enum class Verdict : uint8_t {
  Taken,
  Overlaps,  // It shares an operation with a match that was taken.
  SavesNothing,
  SlowsRecurrence,
  // From here on, taking the match would be unsafe.
  SpansBlocks,
  NotConvex,
  // An intermediate value is also used elsewhere, and computing it twice would cancel the saving.
  UsedOutside,
  ClosesCycle,  // Together with the matches that were taken, it would form a cycle of operators.
};

constexpr bool is_unsafe(Verdict verdict) { return verdict >= Verdict::SpansBlocks; }

struct OperatorUse {
  OperatorPtr custom;
  Verdict verdict;
  std::string block;  // The name of a process or a function.
  std::vector<int> lines;
  std::optional<int64_t> firings;  // How often the block runs, if the sizes are fixed.
  int64_t saving = 0;              // Cycles in each firing.
  // Whether the greedy method, which takes each match as it finds it, would take this one.
  bool is_in_first_match = false;
};

struct OperatorCover {
  std::vector<OperatorUse> matches;
  bool is_exact = true;  // The search was complete, so no other choice saves more.
};

}  // namespace kpnc
