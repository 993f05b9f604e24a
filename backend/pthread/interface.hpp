// The C function that a kernel becomes, whatever the grain:
//
//   kpnc_status NAME_run(int64_t PARAMETER..., const T* INPUT..., T* OUTPUT..., kpnc_run* run);
//
// An output whose size the data decide is a T**, and an int64_t* for each found size comes before `run`.
// A kernel with lasting state also has:
//
//   NAME_state* NAME_open(void);
//   kpnc_status NAME_step(NAME_state* state, ...as NAME_run);
//   void NAME_close(NAME_state* state);
//
// All is declared in NAME_run.h and defined in NAME_run.c. runtime/kpnc_interface.h has its types.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "backend/c/kernel_printer.hpp"
#include "backend/c/loops.hpp"
#include "backend/files.hpp"
#include "model/region/found_sizes.hpp"

namespace kpnc::pthread {

// What the code of either grain depends on besides its plan.
struct CodeOptions {
  c::OpaqueSizes opaque_sizes;
  int threads = 0;  // --threads, or 0.
};

// The C names of the function and its parameters. They depend on the kernel alone, so a caller can work them
// out again.
struct Interface {
  explicit Interface(const Kernel& kernel);

  // Holds the names below, and those that printers write out literally. Claim further names from a copy of
  // it.
  c::Names scope{"run", "failure_messages", "call_data", "self", "shared", "progress", "budget", "status"};
  std::string function;
  c::ParameterNames parameters;  // They are passed in the order of Kernel::parameters.
  // The arrays of the arguments, then of the results, in the order in which they are passed. One that is both
  // an input and an output is passed once, and updated in place. A scalar is passed as a pointer too.
  std::vector<size_t> arrays;
  std::map<size_t, std::string> array_names;
  c::ParameterNames found_sizes;  // Pointers, in the order of Kernel::found_sizes.

  struct Stepping {
    std::string type, open, step, close;
    std::string state;  // The first parameter of `step` and `close`.
  };
  std::optional<Stepping> stepping;  // Of a kernel with lasting state.

  std::string header() const { return function + ".h"; }
  std::string source() const { return function + ".c"; }
};

// The first line of each generated file.
std::string title(const Kernel& kernel);

struct Parameter {
  std::string type, name;
};
// The parameters of NAME_run.
std::vector<Parameter> parameters_of(const Kernel& kernel, const Interface& interface);

// "const uint8_t*" for an array that is only read.
std::string pointer_type(const Array& array);

// The head of NAME_run, and the names of its parameters.
std::string signature(const Kernel& kernel, const Interface& interface);
std::vector<std::string> parameter_names(const Kernel& kernel, const Interface& interface);

// For a header: comments on the arrays and sizes, and FUNCTION_tokens_fit and FUNCTION_channels.
void describe_arguments(c::Writer& out, const Kernel& kernel, const Interface& interface);
void declare_constants(c::Writer& out, const std::string& function, const CodeOptions& options,
                       const std::vector<std::string>& channels);

// C text that sets the run's message, and has the value KPNC_NO_MEMORY.
std::string no_memory_for(const std::string& what);

// The start of the source file: its title, and includes that end with the grain's own runtime header.
void print_source_head(c::Writer& out, const Kernel& kernel, const Interface& interface,
                       std::string_view runtime_header);

// Defines `failure_messages`, for kpnc_report_failure, and opens NAME_run, or NAME_step if there is one. The
// function starts by returning if the sizes are outside the context. The grain prints the rest of the body,
// and closes it.
void open_function(c::Writer& out, const Kernel& kernel, const Interface& interface);

// The two parts of open_function that come before and after the function's head.
void print_failure_messages(c::Writer& out, const Kernel& kernel);
void print_size_check(c::Writer& out, const Kernel& kernel, const Interface& interface);

// The source file with that text, the header, and the runtime headers that every grain needs.
// `channels` are the names of those that kpnc_run::traffic describes.
GeneratedFiles interface_files(const Kernel& kernel, const Interface& interface, const CodeOptions& options,
                               const std::vector<std::string>& channels, const std::string& source_text);

}  // namespace kpnc::pthread
