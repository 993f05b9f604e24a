// Processes and typed, sized channels: what the stream back ends print.
//
// A firing is one atomic step: it waits until every channel that it reads holds its token and every channel
// that it writes has room, then reads, computes and writes. On a channel from a process to itself the read
// comes first, and frees its place. With every channel at `min_size` or more, no order of such steps can
// deadlock. The same holds for a target that does a firing's reads one by one, and then its writes.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/network/prdg.hpp"
#include "model/polyhedra/index_expr.hpp"

namespace kpnc {

// Which of the classifier's three methods, from the cheapest on, answered a question.
enum class DecidedBy : uint8_t { Matrix, Witness, Ilp };

// Evidence for a channel's type: two reading firings, and the firings that wrote their tokens, at some sizes.
struct ReadPair {
  ParameterValues parameters;
  std::vector<int64_t> first_read, second_read;
  std::vector<int64_t> first_write, second_write;
};

struct Classification {
  bool is_in_order = true;
  bool has_multiplicity = false;
  DecidedBy order_decided_by = DecidedBy::Matrix;
  DecidedBy multiplicity_decided_by = DecidedBy::Matrix;
  std::optional<ReadPair> crossing;  // The second read takes an older token than the first.
  std::optional<ReadPair> sharing;   // Both take the same token.

  // "IOM-" (a FIFO), "IOM+", "OOM-" or "OOM+": in or out of order, and + if a token is read more than once.
  std::string type_name() const;
};

// The addressing of a reordering memory. Each token has a cell in a box, and the cells are written in
// lexicographic order. A token's position is the number of cells from the first token's to its own, and it is
// stored at its position modulo the size. So the memory is a window that slides over the positions: the
// writer waits until its position is less than `size` past the oldest token that is still to be read.
struct Window {
  isl::pw_multi_aff cell;            // Writing firing -> cell, each coordinate from 0
  std::vector<isl::pw_aff> extents;  // Of the box.
  // The cell of the first token, and the firing that writes the last, as functions of the sizes. Where isl
  // cannot find them within its budget, positions run over the whole box.
  isl::pw_multi_aff first_cell;
  std::optional<isl::pw_multi_aff> last_writer;
  // Reading firing -> the firing that wrote the oldest token that a later read still needs, if any does.
  // Missing if isl cannot find it within its budget: the memory then keeps every token.
  std::optional<isl::pw_multi_aff> oldest_after;
};

struct Channel : Edge {
  Type token;
  Classification classification;
  std::string reason;            // Why it has its type, in the user's terms.
  std::optional<Window> window;  // If it is out of order.
  IndexExpr min_size;            // A size that cannot deadlock. At least 1.
  IndexExpr size;                // Enough for one firing a cycle, unless --size chose it.
};

struct Process : Node {
  // Firing -> time, in one sequential order of the whole network that fits the channels' sizes. Set only
  // under NetworkOptions::wants_one_schedule.
  std::optional<isl::map> time;
};

// What a graph would cost with its values in arrays: the reads and writes, and the elements stored if each is
// written once.
struct Traffic {
  int64_t accesses = 0;
  int64_t memory = 0;
};

struct DeadlinePlan;
struct OperatorCover;

struct Network {
  Kernel kernel;
  std::vector<Process> processes;
  std::vector<Channel> channels;
  std::optional<Traffic> before_copy_propagation;  // Both are known only once the sizes are fixed.
  std::optional<Traffic> after_copy_propagation;
  std::shared_ptr<const DeadlinePlan> deadline_plan;    // With --delay.
  std::shared_ptr<const OperatorCover> operator_cover;  // With --operators.
};

std::string_view name_of(DecidedBy level);

}  // namespace kpnc
