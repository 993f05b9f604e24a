// One hardware module as a netlist of words.
//
// A net carries an integer in its Range, in as few bits as that takes: two's complement if it can be
// negative. A gate yields the low bits of its exact result, so operands of any widths may be mixed.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/support/diagnostic.hpp"
#include "model/support/wide_int.hpp"

namespace kpnc {

constexpr WideInt power_of_two(int exponent) { return WideInt{1} << exponent; }
// The number of binary digits of a number that is not negative.
int bit_length(WideInt number);

struct Range {
  WideInt low = 0;
  WideInt high = 0;

  static Range of_bits(int bits) { return {0, power_of_two(bits) - 1}; }
  static Range of_signed_bits(int bits) { return {-power_of_two(bits - 1), power_of_two(bits - 1) - 1}; }

  bool is_signed() const { return low < 0; }
  int bits() const;  // At least 1.
  WideInt magnitude() const { return high > -low ? high : -low; }
  bool contains(const Range& other) const { return low <= other.low && other.high <= high; }
  bool operator==(const Range&) const = default;
};

Range hull(const Range& a, const Range& b);

enum class Gate : uint8_t {
  Constant,  // The one value of its range.
  Input,
  Wire,      // Its input, which may come later. Without one, an Instance drives it.
  Register,  // Inputs: the next value and the enable, which may come later.
  Operator,  // Inputs: the operands, then the enable.

  // Wiring
  Resize,
  ShiftLeft,   // By Cell::amount.
  ShiftRight,  // By Cell::amount, rounding down.
  Join,        // Input 0 shifted left by Cell::amount, above input 1.

  Add,
  Subtract,
  Multiply,
  And,
  Or,
  Xor,
  Not,  // Of a condition.
  Equal,
  Less,
  Mux,  // Input 0 ? input 1 : input 2
  ShiftLeftBy,
  ShiftRightBy,
};

// Whether the gate needs no logic of its own.
constexpr bool is_wiring(Gate gate) {
  return (gate >= Gate::Resize && gate <= Gate::Join) || gate == Gate::Not;
}

struct Parameter {
  std::string name;
  int64_t value;
  bool operator==(const Parameter&) const = default;
};

struct CustomOperator;

// A pipelined module of hw/ with the ports clk, enable, a, perhaps b, and result. Or a custom operator's,
// with a port for each argument and result: then each result is a cell, whose `amount` says which.
// A ROM has no module: it holds `contents`, and takes one cycle or none.
struct Operator {
  std::string module;
  std::vector<Parameter> parameters;
  int operand_bits = 0;
  int latency = 0;
  double delay = 0;  // Of one of its stages, in nanoseconds.
  std::shared_ptr<const CustomOperator> custom;
  std::vector<int> port_bits;           // Of a custom one: its arguments', then its results'.
  std::vector<std::string> port_names;  // In place of a, b and result. Their widths are in `port_bits`.
  std::vector<WideInt> contents;
  bool operator==(const Operator&) const = default;
};

// The number of the cell that drives it.
using Net = size_t;

struct Cell {
  Gate gate;
  Range range;
  std::vector<Net> inputs;
  int amount = 0;
  std::optional<WideInt> reset;  // Of a Register that has one.
  std::shared_ptr<const Operator> unit;
  std::string name;  // A hint. Only those of ports are kept exactly.
  Location location;
  bool is_steady = false;  // It does not change while a firing is in the pipeline, so no stage needs a copy.
};

// What a port of a part is for. The top module joins those of one role.
struct Role {
  enum class Joint : uint8_t {
    None,
    IntoChannel,
    OutOfChannel,
    Stream,    // By its number in Circuit::streams.
    Buffer,    // The write port of a RAM that lies in another part.
    Settings,  // The words that the register bank hands to their readers.
    Size,      // A symbolic size, by its number in Kernel::parameters.
    Error,     // By its number in the part's own list.
  };
  enum class Signal : uint8_t { Data, Valid, Ready, Last, Address };

  Joint joint = Joint::None;
  size_t index = 0;
  Signal signal = Signal::Data;
  size_t lane = 0;
  auto operator<=>(const Role&) const = default;
};

struct Port {
  std::string name;
  Net net;
  int bits;
  bool is_output = false;
  // A module's ports of one name are the lanes of one wide port, which may be wider than any net.
  int lane = 0;
  int lanes = 1;
  Role role;
};

struct Instance {
  std::string module;
  std::string name;
  std::vector<Parameter> parameters;
  std::vector<Port> ports;
};

// Every module's first ports: the clock, and a synchronous reset that is active low.
constexpr Net kClock = 0;
constexpr Net kResetN = 1;

struct Module {
  std::string name;
  std::vector<std::string> description;  // Lines of plain text.
  std::vector<Cell> cells;               // Each after its inputs, unless Gate says otherwise.
  std::vector<Port> ports;
  std::vector<Instance> instances;
};

// The names of the modules in hw/ start with this, and no others do.
constexpr std::string_view kLibraryPrefix = "kpnc_";

// Any text as letters, digits and underscores. It may still be a keyword.
std::string identifier(std::string_view text);
// The same, kept apart from other texts by the number if it had to be changed.
std::string distinct_identifier(std::string_view text, size_t number);

// For each cell, whether it can affect an output or an instance.
std::vector<bool> live_cells(const Module& module);

// The live cells that are results of custom operators.
std::vector<Net> custom_cells(const Module& module);

// The modules that this one instantiates, sorted.
std::vector<std::string> submodules_of(const Module& module);

}  // namespace kpnc
