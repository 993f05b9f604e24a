// The tile grain: a tree of strips, loops and blocks that runs a program's firings on its own arrays. A strip
// is a range of one loop's iterations, and a tile is where nested strips cross. A "row of tiles" is an outer
// strip with all the tiles in it: the unit that a thread takes.
//
// The tree's variables appear in index expressions as parameters. Their names are a readable stem, then '@'
// and a number, so they cannot clash with the user's.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/polyhedra/control.hpp"
#include "model/program/program.hpp"

namespace kpnc {

struct TileNode;
using TileNodes = std::vector<TileNode>;  // One after the other.

// From first to last, both included. It may be empty.
struct Span {
  IndexExpr first;
  IndexExpr last;
};

// Cuts a span into pieces. The body runs once for each piece, with the variables `low` and `high` set to its
// ends.
struct Cut {
  std::string low;
  std::string high;
  Span span;
  int64_t quantum = 1;  // Pieces should be a multiple of this long, so that vectors and blocks are full.
};

enum class Sharing : uint8_t {
  Alone,        // In order, on one thread.
  Independent,  // No dependence joins two strips, so threads take them as they come.
  // A pipeline: each strip is a row of tiles that follows the row before. The body is one Strips of Tokens.
  Processes,
  // The tiles of such a row. Each waits until the row before has passed its high end, and then reports its
  // own progress.
  Tokens,
};

struct Strips {
  Cut cut;
  int64_t size = 1;  // No strip is longer.
  Sharing sharing = Sharing::Alone;
  // For strips that threads share: the estimated operations, as a sum of products.
  std::vector<std::vector<IndexExpr>> work;
  IndexExpr tiles_in_row = 0;  // For Processes: about how many tiles a row has.
  // For Tokens: how far tiles may be shortened, so that a row has enough of them to keep every thread busy.
  int64_t least_size = 1;
  TileNodes body;
};

struct Steps {
  std::string variable;
  Span span;
  TileNodes body;
};

struct Branch {
  IndexExpr condition;
  TileNodes then;
  TileNodes otherwise;
};

// Where `condition` holds, a box contains a dependence that its fast order would break. Halving the box along
// one of `cuts` may remove it.
struct Hazard {
  IndexExpr condition;
  std::vector<size_t> cuts;
};

// Runs `fast` on a box that has no hazard. A box that has one is halved, and the halves are tried in turn. A
// box that is down to the quanta and still has a hazard runs `safe`.
struct Halving {
  std::vector<Cut> cuts;
  std::vector<Hazard> hazards;
  TileNodes fast;
  TileNodes safe;
};

// Plain loops. Control::computation is a number in TilePlan::statements.
struct Scan {
  Control control;
  std::optional<size_t> independent;  // A counter whose loops carry no dependence.
  // Set if running a firing twice is harmless: the bytes of the narrowest element. The last vector of a loop
  // can then overlap the one before, in place of a scalar remainder loop.
  std::optional<int> repeatable_bytes;
};

// Where a block keeps what a read or write touches.
enum class Holding : uint8_t {
  Memory,       // Loaded or stored in every firing. In a register tile, all lanes read the same element.
  Accumulator,  // In a register, from before the innermost loops until after them.
  Carried,      // A read of what the iteration before wrote, which is still in a register.
  Vector,       // A vector load: neighbouring lanes read neighbouring elements.
  Packed,       // Copied once into a contiguous panel, which all the block's rows then read.
};

struct Operand {
  Holding holding = Holding::Memory;
  size_t write = 0;  // The write that an Accumulator or Carried read takes its value from.
};

// One statement on a box of firings, with several iterations of an outer loop at once (unroll and jam). Those
// iterations are the block's rows, and `rows` is the counter of that loop.
struct Block {
  enum class Kind : uint8_t {
    // For a recurrence: `inner` runs in order, and each row stays `offset` iterations behind the one before.
    Stripe,
    RegisterTile,  // `inner` lies along vector lanes, and the `reduction` loops run innermost.
  };

  Kind kind = Kind::Stripe;
  size_t statement = 0;
  IndexExpr guard;
  // For each counter. Counters other than `inner`, `rows` and `reduction` have a single value.
  std::vector<Span> box;
  size_t inner = 0;
  std::optional<size_t> rows;
  std::vector<size_t> reduction;
  int64_t height = 1;  // How many rows a stripe runs at once.
  int64_t offset = 0;
  std::vector<Operand> reads;
  std::vector<Holding> writes;
};

struct TileNode : std::variant<Strips, Steps, Branch, Halving, Scan, Block> {
  using variant::variant;
};

struct Address {
  IndexExpr when;  // Whether the firing touches an element at all.
  IndexExpr offset;
};

// A statement with its accesses, indices and tests as index expressions of its own counters.
struct TileStatement : Statement {
  std::vector<Address> read_addresses;
  std::vector<Address> write_addresses;
  std::vector<IndexExpr> index_values;
  std::vector<IndexExpr> test_values;
};

struct Storage {
  IndexExpr length;
  bool is_written = false;
  // Each thread has its own copy, which carries no value from one strip to the next.
  bool is_private = false;
  bool needs_zeros = false;  // An element may be read before it is written, and is then zero.
};

struct TilePlan {
  Kernel kernel;                 // The program's, followed by arrays of the plan's own.
  std::vector<Storage> storage;  // For each array.
  std::vector<TileStatement> statements;
  TileNodes body;
  bool uses_threads = false;         // Threads share some of the strips.
  bool always_uses_threads = false;  // Use threads however little work there is.
  // Some costly calls stay on one thread, so the statement grain, with a thread for each statement, may be
  // faster.
  bool leaves_heavy_calls_unshared = false;
  std::vector<Note> explanation;
};

}  // namespace kpnc
