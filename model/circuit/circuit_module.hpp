// One hardware module as a netlist of words.
//
// A net carries an integer in its Range, in as few bits as that takes, and in two's complement if it can be
// negative. A gate gives the low bits of its exact result, so its operands may differ in width.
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

  static constexpr int kMostBits = 126;  // A power of two beyond this overflows WideInt.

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
  Constant,  // Its range holds only its value.
  Input,
  Wire,      // Repeats its input, which may be a later cell. Without one, an Instance drives it.
  Register,  // Inputs: the next value and the enable, which may be later cells.
  Operator,  // Inputs: the operands, then the enable.

  // Wiring, which needs no logic.
  Resize,
  ShiftLeft,   // By Cell::amount.
  ShiftRight,  // By Cell::amount, rounding down.
  Join,        // Concatenation: (input 0 << Cell::amount) | input 1.

  Add,
  Subtract,
  Multiply,
  And,
  Or,
  Xor,
  Not,  // Of one bit only.
  Equal,
  Less,
  Mux,  // Input 0 ? input 1 : input 2
  ShiftLeftBy,
  ShiftRightBy,
};

constexpr bool is_wiring(Gate gate) {
  return (gate >= Gate::Resize && gate <= Gate::Join) || gate == Gate::Not;
}

struct Parameter {
  std::string name;
  int64_t value;
  bool operator==(const Parameter&) const = default;
};

struct CustomOperator;

// A pipelined block that a cell instantiates. It is one of these:
//   - a module of hw/, with the ports clk, enable, a, perhaps b, and result;
//   - a custom operator's module, with a cell for each result, whose `amount` is the result's number;
//   - a ROM, which has `contents` and no module, and a latency of 0 or 1.
struct Operator {
  std::string module;
  std::vector<Parameter> parameters;
  int operand_bits = 0;
  int latency = 0;
  double delay = 0;  // The logic delay of one pipeline stage, in nanoseconds.
  std::shared_ptr<const CustomOperator> custom;
  std::vector<int> port_bits;           // For a custom operator: the arguments, then the results.
  std::vector<std::string> port_names;  // If the ports are not a, b and result. `port_bits` has their widths.
  std::vector<WideInt> contents;
  bool operator==(const Operator&) const = default;
};

// A net is the index of the cell that drives it.
using Net = size_t;

struct Cell {
  Gate gate;
  Range range;
  std::vector<Net> inputs;
  int amount = 0;
  std::optional<WideInt> reset;  // The value of a Register after a reset, if it is reset.
  std::shared_ptr<const Operator> unit;
  std::string name;  // The printer may change it, except on a port.
  Location location;
  // The value is constant while any firing is in the pipeline, so it needs no pipeline registers.
  bool is_steady = false;
};

// What a port of a process or channel is for. The top module connects the ports that have equal roles.
struct Role {
  enum class Joint : uint8_t {
    None,
    IntoChannel,
    OutOfChannel,
    Stream,    // `index` is into Circuit::streams.
    Buffer,    // The write port of a RAM that lies in another part.
    Settings,  // The bus on which the AXI4-Lite register bank copies words to their readers.
    Size,      // A symbolic size. `index` is into RegisterMap::ports.
    Error,     // `index` is into ProcessPart::checks.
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
  // Ports with one name are the lanes of one Verilog port, which may be wider than a net's 128 bits.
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
  std::vector<Cell> cells;  // In topological order, except for the inputs of a Wire or a Register.
  std::vector<Port> ports;
  std::vector<Instance> instances;
};

// The names of the modules in hw/ start with this, and no others do.
constexpr std::string_view kLibraryPrefix = "kpnc_";

// Any text as letters, digits and underscores. It may still be a keyword.
std::string identifier(std::string_view text);
// As `identifier`, with the number added if the text had to change, so that "a.b" and "a_b" stay distinct.
std::string distinct_identifier(std::string_view text, size_t number);

// For each cell, whether it can affect an output or an instance.
std::vector<bool> live_cells(const Module& module);

// The live cells that are results of custom operators.
std::vector<Net> custom_cells(const Module& module);

// The modules that this one instantiates, sorted.
std::vector<std::string> submodules_of(const Module& module);

}  // namespace kpnc
