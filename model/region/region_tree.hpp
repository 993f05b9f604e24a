// A kernel that is not one static nest: memory, and a tree of regions that data may steer.
//
// Front ends emit it as the user wrote it. transform/region/ then finds what is static or parallel inside.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "model/program/program.hpp"

namespace kpnc {

// A scalar, read by Op::Variable, or an array, read by Op::Load. Arrays lie in the order of the Notation.
struct Memory {
  enum class Lifetime : uint8_t {
    Call,      // It starts each call as zeros, or as the caller's data.
    Constant,  // It holds `initial`, and is never written.
    // It starts as `initial` in the first call, and keeps its contents and extents from call to call.
    Persistent,
  };

  bool is_scalar() const { return extents.empty(); }

  std::string name;  // The user's, or empty for one that the front end made.
  Type type;
  Location location;
  Lifetime lifetime = Lifetime::Call;
  // I64s that are never negative: functions of the symbolic sizes, or constants if the memory outlasts a
  // call. For a resizable memory, each reads a scalar memory that holds the allocated extent (its "room"),
  // and that only Discard and Reserve change.
  std::vector<ExprPtr> extents;
  bool is_resizable = false;
  std::vector<Value> initial;  // Elements after these are zeros.
  // The argument or result that it holds, in Kernel::arrays. An input that is written but is no output is
  // copied first. A resizable memory can only be a result: the caller gets the elements below the Array's
  // extents.
  std::optional<size_t> array;
  // Set if this I64 scalar is a size: one of Kernel::parameters, which is never written, or of
  // Kernel::found_sizes.
  std::optional<std::string> size;
};

// Subscripts are I64s that count from 0: one for each extent, or, unless the memory is resizable, one offset
// into all its elements. They lie inside the memory, because a Fail comes first where they might not.
struct Store {
  size_t memory;
  std::vector<ExprPtr> subscripts;
  ExprPtr value;
};

// What a Call does. It works on the first n elements of its arrays, and uses the rest as scratch space.
enum class ArrayRoutine : uint8_t {
  SortUp,        // A stable sort, with NaN as the largest value. The array needs room for 2 n elements.
  SortDown,      // For both sorts, a second array of F64s, if given, is permuted along with the first.
  FourierTable,  // Fills an array of F64s with the table that Fourier reads.
  Fourier,       // Transforms n real parts, followed by n imaginary parts. The second array is the table.
};

constexpr int64_t kFourierTablePerSample = 26;
constexpr int64_t kFourierDataPerSample = 18;

struct Region;
struct StaticNest;
using Regions = std::vector<Region>;  // One after the other.

struct Region {
  enum class Kind : uint8_t {
    Assign,  // Evaluates `values`, which are calls, and all of `stores`. Then it writes those in order.
    // The contents of `memory` are dead until written again. A resizable memory gets extents of at least
    // `values`.
    Discard,
    Reserve,  // Gives a resizable `memory` extents of at least `values`, and keeps its elements.
    If,       // Runs `body` if values[0], and `otherwise` if not.
    // Counts the I64 scalar `memory` from values[0] by `step` while it has not passed values[1]. The bounds
    // are evaluated once. The counter is only read, and only in `body`.
    For,
    Repeat,  // Runs `body` until a Leave ends it.
    Block,   // Runs `body` once. A Leave can end it.
    Leave,   // Jumps to the end of the enclosing For, Repeat or Block that has this `label`.
    Fail,    // Ends the call as the user's fault. Each "{}" in `message` stands for one of the I64 `values`.
    Warn,    // Tells the user `message` once the call is over.
    Call,    // Runs `routine` on `arrays`, with the I64 values[0].
    Nest,    // Runs `nest` if its guard and context hold, and otherwise `body`, which means the same.
    // Take and Give occur only in a Machine, and `memory` is then the number of a link.
    Take,  // Waits for a token, then writes `stores`, in which Op::Operand is one of the token's lanes.
    Give,  // Sends a token of `values`.
  };

  Kind kind;
  Location location;
  std::vector<ExprPtr> values;
  std::vector<Store> stores;
  size_t memory = 0;
  int64_t step = 1;
  std::optional<size_t> label;  // Unique in the tree.
  Regions body;
  Regions otherwise;
  std::string message;
  // Set in a parallel For: the memories of which each thread needs its own copy. They carry no value into or
  // out of an iteration. A parallel For holds no Nest and no other parallel For.
  std::optional<std::vector<size_t>> private_memories;
  // For a parallel For: I64s whose product estimates the operations in all its iterations.
  std::vector<ExprPtr> work;
  std::shared_ptr<const StaticNest> nest;
  ArrayRoutine routine = ArrayRoutine::SortUp;
  std::vector<size_t> arrays;
};

// Loops that are static once some values of the regions around them count as parameters.
struct StaticNest {
  Program program;                  // It has no arguments, results or functions.
  std::vector<ExprPtr> parameters;  // An I64 for each of program.kernel.parameters.
  // A Bool that must hold for the program to be used. It also ensures that testing the program's context
  // cannot overflow.
  ExprPtr guard;
  // For each array of the program: the tree's memory that it stands for, or nothing for a temporary of the
  // nest.
  std::vector<std::optional<size_t>> memories;
};

struct RegionTree {
  Kernel kernel;  // Its arrays are the arguments and results alone.
  std::vector<Memory> memories;
  Regions body;
  Note cause;                     // The place that keeps the kernel from being one Program, and why.
  std::string way_to_static;      // What would make it one, if anything.
  std::vector<Note> explanation;  // What runs in parallel and what does not, and why.
};

// What a front end makes of a kernel.
using LoweredKernel = std::variant<Program, RegionTree>;
const Kernel& kernel_in(const LoweredKernel& form);
Kernel& kernel_in(LoweredKernel& form);

using RegionSpan = std::span<const Region>;

// Every region, before those inside it.
void for_each_region(RegionSpan regions, const std::function<void(const Region&)>& visit);
// What the region itself evaluates: its values, then each store's subscripts and value.
std::vector<ExprPtr> roots_of(const Region& region);
void set_roots(Region& region, const std::vector<ExprPtr>& roots);
// Applies kpnc::rewrite to the region's roots.
void rewrite_roots(Region& region, const std::function<ExprPtr(const ExprPtr&)>& replace);
// The arrays that a Call changes.
std::span<const size_t> written_arrays(const Region& region);
ExprPtr read_scalar(const RegionTree& tree, size_t memory);

// Whether the memory's first value is the caller's: it is an argument or a size.
bool comes_from_caller(const RegionTree& tree, const Memory& memory);

}  // namespace kpnc
