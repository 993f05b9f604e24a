// A bit-level netlist, as Yosys holds it before it maps gates to LUTs. It is for counting, and cannot be
// simulated: a carry chain, a DSP block or a RAM only records its inputs and its resources.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "model/device/device.hpp"

namespace kpnc::logic {

// The output of a node, or its inverse.
struct Bit {
  uint32_t code = 0;

  static constexpr Bit of_node(size_t node) { return {static_cast<uint32_t>(2 * node)}; }
  constexpr uint32_t node() const { return code / 2; }
  constexpr bool is_inverted() const { return code % 2 != 0; }
  constexpr bool is_constant() const { return node() == 0; }
  constexpr Bit inverted_if(bool inverts) const { return {code ^ (inverts ? 1 : 0)}; }
  constexpr Bit operator!() const { return inverted_if(true); }
  auto operator<=>(const Bit&) const = default;
};

constexpr Bit kZero{0};
constexpr Bit kOne{1};

using Word = std::vector<Bit>;  // Lowest bit first.

struct Node {
  enum class Kind : uint8_t {
    Source,  // Node 0 is the constant zero. Any other is an input.
    Alias,   // Stands for input 0, which is a later node.
    And,
    Or,
    Xor,
    Mux,       // Input 0 ? input 1 : input 2
    Register,  // Inputs: the next value, the enable, and the reset. `detail` is the value after a reset.
    Chain,     // A link of a carry chain. `detail` is the number of LUTs in it.
    Block,     // An output of the block with the number `detail`.
  };

  bool is_gate() const { return kind >= Kind::And && kind <= Kind::Mux; }
  bool operator==(const Node&) const = default;

  Kind kind;
  std::array<Bit, 3> inputs;
  uint32_t detail = 0;
};

// A black box, such as a RAM or a DSP block. It costs all of `takes` if any of its outputs is read.
struct Block {
  Word inputs;
  Resources takes;
  std::optional<size_t> shared_graph;  // The number of a graph that stands for each of many equal blocks.
  bool operator==(const Block&) const = default;
};

// Folds constants, and shares equal nodes.
class Graph {
 public:
  explicit Graph(const Device& device) : device_(&device) {}

  const Device& device() const { return *device_; }
  Family family() const { return device_->family; }
  const std::vector<Node>& nodes() const { return nodes_; }
  const Node& node(Bit bit) const { return nodes_[bit.node()]; }
  const std::vector<Block>& blocks() const { return blocks_; }

  // New bits, which are inputs of the graph unless `define` gives them a value later.
  Word open(size_t bits);
  void define(const Word& opened, const Word& value);
  Bit resolved(Bit bit) const;  // Past its aliases.

  Bit both(Bit a, Bit b);
  Bit either(Bit a, Bit b);
  Bit differ(Bit a, Bit b);
  // A multiplexer with a constant input is not folded, since it may become a register's synchronous reset.
  Bit mux(Bit condition, Bit if_true, Bit if_false);
  Bit delayed(Bit next, Bit enable, Bit reset = kZero, Bit after_reset = kZero);
  Bit chain(Bit a, Bit b, Bit before, int luts);
  Word block(const Block& made, size_t output_bits);
  void add_outputs(const Word& word) { outputs.insert(outputs.end(), word.begin(), word.end()); }

  Word outputs;

 private:
  struct Hash {
    size_t operator()(const Node& key) const;
  };

  Bit shared(const Node& made);

  const Device* device_;
  std::vector<Node> nodes_{{Node::Kind::Source}};
  std::vector<Block> blocks_;
  std::unordered_map<Node, Bit, Hash> known_;
  std::unordered_multimap<uint32_t, std::pair<size_t, Word>> known_blocks_;  // By the sum of their inputs.
};

}  // namespace kpnc::logic
