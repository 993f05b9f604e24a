// What every stage knows of a kernel: its interface, arrays and functions.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/fixed/fixed_type.hpp"
#include "model/polyhedra/isl.hpp"
#include "model/scalar/function.hpp"

namespace kpnc {

// Decides how arrays lie in memory and how messages write an element. Never what an operation means.
enum class Notation : uint8_t {
  Matlab,  // Column-major, a(i,j)
  C,       // Row-major, a[i][j]
};

// Subscripts are as the user writes them. Both members are functions of the parameters.
struct Dimension {
  isl::pw_aff first;
  isl::pw_aff extent;  // Never negative in the context.
};

// A scalar is an array without dimensions.
struct Array {
  std::string name;  // The user's name. A variable that changes class or shape is several arrays.
  Type type;
  std::vector<Dimension> dimensions;
  Location location;
  bool is_input = false;   // Every element has a value at the start.
  bool is_output = false;  // Every element is wanted at the end.
};

// An argument or a result, as the user's function declares it. Exactly one of `array`, `parameter` and
// `fixed` is set, unless the kernel ignores the argument.
struct Binding {
  std::string name;
  Type type;
  bool is_text = false;                     // MATLAB's char, whose elements are U16.
  std::optional<size_t> array;              // Its data, or their real parts.
  std::optional<size_t> imaginary;          // Their imaginary parts.
  std::optional<std::string> parameter;     // A scalar that controls loops or shapes, and stays symbolic.
  std::optional<std::vector<Value>> fixed;  // The elements for which the kernel was specialised.
  // The result came from complex(a, b). Any other complex result is returned as real if all its imaginary
  // parts are zero.
  bool stays_complex = false;
  std::optional<kpnc::fixed::FixedType> fixed_type;  // Of a fi. Its arrays hold the stored integers.
  bool has_uncertain_class = false;                  // A result that has another class on some paths.
};

// How the caller holds an argument or a result: as a plain Binding, or as a struct or cell array of members.
struct Packing {
  enum class Kind : uint8_t { Binding, Struct, Cell };

  Kind kind = Kind::Binding;
  // "options", "options.gain" or "bands{2}". The Binding of a plain member has the same name.
  std::string name;
  std::vector<int64_t> shape;  // Of a cell array.
  std::vector<Packing> members;
  // A struct argument that may have further fields, since the kernel cannot notice them.
  bool takes_more_fields = false;
};

// What a pragma, or coder.unroll, asks of the hardware of one loop.
struct LoopHint {
  enum class Wish : uint8_t { Unroll, Pipeline };

  Wish wish;
  Location loop;
  int64_t number = 0;  // Unroll: the factor, or 0 for all iterations. Pipeline: the initiation interval.
};

struct Kernel {
  std::string name;
  Location location;
  Notation notation = Notation::Matlab;
  std::vector<std::string> parameters;  // The symbolic sizes.
  isl::set context = all_parameters();  // The parameter values for which the kernel is valid.
  // Extents of results that the data decide, as of `x(x > 0)`. Dimensions use them like parameters, but the
  // call sets them.
  std::vector<std::string> found_sizes;
  // The kernel keeps values from call to call: persistent or static variables.
  bool has_lasting_state = false;
  std::vector<Array> arrays;
  std::vector<Binding> arguments;
  std::vector<Binding> results;
  // A MATLAB function's arguments and results with their structs and cell arrays. Each plain member is a
  // Binding.
  std::vector<Packing> packed_arguments;
  std::vector<Packing> packed_results;
  std::vector<Function> functions;
  std::vector<State> states;
  std::vector<Note> notes;
  std::vector<LoopHint> loop_hints;
};

// The subscripts of all its elements.
isl::set elements_of(const Array& array);

// "a(1,2)" or "a[0][1]"
std::string element_text(const Kernel& kernel, size_t array, const std::vector<int64_t>& subscripts);

// "N = 8, K = 100"
std::string parameters_text(const ParameterValues& values);

}  // namespace kpnc
