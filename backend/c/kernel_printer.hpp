// A kernel's functions and expression graphs, as text that is both C11 and C++17.
// The file that holds it must include runtime/kpnc_math.h before anything else.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "backend/c/names.hpp"
#include "backend/c/operations.hpp"
#include "backend/c/writer.hpp"
#include "model/program/computation.hpp"

namespace kpnc::c {

// The bytes of each opaque type, as in LinkedCode::opaque_sizes.
using OpaqueSizes = std::map<std::string, size_t>;

// What a graph's leaves and calls stand for where it is printed. Any C expressions will do.
struct GraphSyntax {
  std::vector<std::string> operands;
  std::vector<std::string> indices;
  std::vector<std::string> tests;
  // A pointer to state k. Needed only if KernelPrinter::state_type(k) is not empty.
  std::function<std::string(size_t)> state;
  // In a region: the text of the element of memory k at these subscripts.
  std::function<std::string(size_t, std::span<const Term>)> element;
  // The caller uses all the roots before it stores anything, so their texts may refer to leaves directly.
  bool uses_roots_at_once = false;
  // Gives the statement that runs when a function fails. The argument is the C name of the failure's number:
  // see failures_of.
  std::function<std::string(const std::string&)> on_failure;
  std::vector<std::string> variables;  // The names of the variables, in a function's body.
  // As on_failure, for a warning, after which the code goes on. Without it, warnings are ignored.
  std::function<std::string(const std::string&)> on_warning;
};

// An error or a warning that a function can raise: a Fail or Warn step, or no memory for one of its arrays.
struct Failure {
  Location location;
  std::string message;
  const Step* step = nullptr;
  const Variable* array = nullptr;
};

// Failure number k is element k - 1, and 0 means success. A generated function returns k for an error, -k for
// a lack of memory, and k plus the length of this list for a warning.
std::vector<Failure> failures_of(const Kernel& kernel);
// The text that kpnc_run.message gets.
std::string failure_text(const Failure& failure);

// Every opaque type that the kernel uses, once.
std::vector<Type> opaque_types_of(const Kernel& kernel);

// A statement that calls the operator's C function. The results are given as pointers.
std::string operator_call(const CustomOperator& custom, std::vector<std::string> arguments,
                          const std::vector<std::string>& results);

class KernelPrinter {
 public:
  // Claims the names of the functions and states. The kernel must outlive the printer.
  KernelPrinter(const Kernel& kernel, Names& file_scope);

  // Call the next four print functions in this order, at file or namespace scope.
  //
  // A token of the user's C type is held in a struct of as many bytes, so that generated code need not see
  // the user's declarations and macros. Throws UserError if a size is missing.
  void print_opaque_types(Writer& out, const OpaqueSizes& sizes) const;
  // Pastes in the C files that implement custom operators. They must be at file scope.
  void print_operator_files(Writer& out) const;
  void print_state_types(Writer& out) const;
  // Prototypes for the linked functions, and then the others as static inline.
  void print_functions(Writer& out) const;
  // Replaces print_functions for HLS. The file must define KPNC_LARGE_ARRAY as the storage class of large
  // arrays.
  void print_functions_without_heap(Writer& out) const;

  // The name of the state's struct, which starts as all zeros. Empty for a state without variables.
  const std::string& state_type(size_t state) const { return states_[state].type; }
  bool can_fail(size_t function) const { return functions_[function].can_fail; }

  // Prints the calls and the shared nodes, and returns an expression for each root (an empty one for a call).
  // Several roots are each given a temporary, so that storing one cannot change another, unless
  // GraphSyntax::uses_roots_at_once is set.
  std::vector<std::string> print_graph(Writer& out, Names& scope, std::span<const ExprPtr> roots,
                                       const GraphSyntax& syntax) const;
  // The same for the computation's calls and values. Returns the values alone.
  std::vector<std::string> print_computation(Writer& out, Names& scope, const Computation& computation,
                                             const GraphSyntax& syntax) const;

 private:
  struct StateNames {
    std::string type;
    std::vector<std::string> members;
  };
  struct FunctionNames {
    std::string name;
    bool can_fail = false;
    bool can_warn = false;
  };
  class GraphPrinter;
  class BodyPrinter;

  enum class Heap : uint8_t { Allowed, Forbidden };

  void print_functions(Writer& out, Heap heap) const;
  bool takes_state(const Function& function) const;

  const Kernel& kernel_;
  Names file_scope_;
  std::vector<StateNames> states_;
  std::vector<FunctionNames> functions_;
};

}  // namespace kpnc::c
