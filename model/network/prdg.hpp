// The polyhedral reduced dependence graph (PRDG): exact dataflow from firing to firing, without arrays.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/program/computation.hpp"

namespace kpnc {

enum class NodeKind : uint8_t {
  Source,  // Operand k is the element of an argument in lane k.
  Sink,    // Value k is the element of a result in lane k.
  Copy,    // A statement that only moves a value.
  Tap,     // A chain of delays for a stencil: its line buffers and window registers.
  Compute,
};

enum class StreamOrder : uint8_t {
  Rows,     // The last subscript runs fastest.
  Columns,  // The first subscript runs fastest.
};

// A source or sink moves one element of its array in each lane of a firing. Only striping gives it more than
// one lane.
struct Stream {
  size_t array;
  StreamOrder order;
  std::vector<isl::pw_multi_aff> lanes;  // Firing -> subscripts, where the lane holds an element.
};

// A striped firing runs `factor` iterations of loop `loop` side by side, in lanes. Each lane is `offset`
// iterations of the next inner loop behind the lane before it.
struct Striping {
  size_t loop = 0;
  int64_t factor = 1;
  int64_t offset = 0;
};

// A firing takes each operand from the edge whose mapping is defined at that firing. If there is no such
// edge, the operand is zero.
struct Node : Computation {
  NodeKind kind = NodeKind::Compute;
  std::vector<Type> operands;
  // For messages: the element that the program keeps values[k] in, if there is one.
  std::vector<std::optional<Access>> labels;
  std::optional<Stream> stream;
  std::vector<int> position;         // Statement::position, while the node keeps the statement's order.
  std::vector<Location> statements;  // The source statements that were merged into the node.
  Striping striping;
};

struct Edge {
  size_t producer;
  size_t value;  // In the producer.
  size_t consumer;
  size_t operand;    // In the consumer.
  isl::map mapping;  // Reading firing -> writing firing
  Location written_at;
  Location read_at;
  // The tokens carry no data. They only keep in order two nodes' calls of functions that share a state.
  bool is_order_only = false;
  // As given by a network that was read from a file.
  std::string name;
  std::optional<int64_t> declared_size;

  bool is_self() const { return producer == consumer; }
};

struct Prdg {
  Kernel kernel;
  std::vector<Node> nodes;
  std::vector<Edge> edges;
};

std::string_view name_of(NodeKind kind);
std::string_view name_of(StreamOrder order);

}  // namespace kpnc
