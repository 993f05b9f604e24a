// The tile grain on MPI ranks. A line is one value of the subscript along which an array is cut, such as a
// column of a matrix or a plane of a volume. Each rank owns a block of neighbouring lines, and runs the
// firings that write them. The program is a sequence of stages, and every rank goes through all of them.
// Between two stages, the owner of an element has its current value.
//
// Nothing here depends on the number of ranks. runtime/kpnc_blocks.h assigns the lines once that is known.
#pragma once

#include <set>

#include "model/tile/tile_plan.hpp"

namespace kpnc::ranks {

// Variables of the plan, which index expressions and nests have as parameters.
// The first and last line of a rank's block.
inline const std::string kLow = "low@rank", kHigh = "high@rank";
// The first and last time of one step of a Stencil or Pipeline.
inline const std::string kStepLow = "step_low@rank", kStepHigh = "step_high@rank";
std::string shortest_block_of(size_t axis);

constexpr size_t kMostDimensions = 8;

struct Axis {
  Span lines;  // The lines that are divided into equal blocks.
  Span all;    // The lines of all firings and elements. Those outside `lines` go to the first and last block.
  int64_t shortest_block = 1;  // Ranks stay idle rather than get fewer lines than this.
};

// How an array is cut: an element lies on line (subscript `dimension`) + offset of the axis.
struct Cutting {
  size_t axis;
  size_t dimension;
  int64_t offset = 0;
};

// Where an array lives.
struct Home {
  std::optional<Cutting> cutting;  // Without one, rank 0 owns it all.
  IndexExpr halo = 0;              // How many lines a rank stores beyond each end of its block.
  // Allocated for the whole call. Otherwise the array is a copy, or a temporary of one nest.
  bool is_stored = false;
  bool is_written = false;
  bool needs_zeros = false;
  std::optional<size_t> original;  // For a copy: the array that it is a copy of.
};

// A span of subscripts in each dimension, which counts only if `when` holds. It may reach outside the array.
struct Box {
  IndexExpr when = 1;
  std::vector<Span> sides;
};

// Each rank receives the `below` lines before its block and the `above` lines after it, as far as they lie in
// the box.
struct Halo {
  size_t array;
  IndexExpr below;
  IndexExpr above;
  Box box;
};

// Fills the copy `array` with a box of its original. With an axis, each of its ranks gets the box for its own
// kLow and kHigh. Without one, only rank 0 gets it.
struct Copy {
  size_t array;
  std::optional<size_t> axis;
  Box box;
};

struct Exchange {
  std::vector<Copy> copies;
  std::vector<Halo> halos;
};

// What a rank of a pipeline passes on after each step: the box that it wrote in the lines kLow to kHigh.
// Later ranks read up to `reach` lines beyond their own blocks.
struct Feed {
  size_t array;
  int64_t reach;
  Box box;
};

// The names of two variables that tell a nest which subscripts of one dimension the rank stores.
struct StoredSide {
  size_t array;
  size_t dimension;
  std::string first;
  std::string count;
};

// What one rank runs of a stage, as a Program on the plan's arrays. Its parameters are the kernel's sizes and
// some variables of the plan.
struct Nest {
  Program program;
  std::set<size_t> given;  // The arrays that it touches, other than its own temporaries.
  std::vector<StoredSide> sides;
  // Their addresses are into the parts that the rank stores. Missing under TileOptions::only_explains.
  std::optional<TilePlan> tiles;
};

// One run of a nest, with `lines` as its kLow and kHigh. It is skipped if that span is empty.
struct Piece {
  size_t nest;
  Span lines;
  bool needs_halos = true;  // Pieces without this come first, and run while the halos travel.
};

struct Stage {
  enum class Kind : uint8_t {
    Alone,  // Rank 0 runs it on copies, and sends what it wrote back to the owners.
    // All ranks run it at once. A rank recomputes the intermediate values that it needs from its neighbours'
    // lines.
    Blocks,
    // Like Blocks, but for `depth` iterations of a time loop between exchanges, with halos that are deeper to
    // match.
    Stencil,
    // The work is cut into strips across the blocks. After each strip a rank sends its results to the later
    // ranks.
    Pipeline,
    Loop,  // Runs `body` for each value of `variable`.
  };

  Kind kind = Kind::Alone;
  std::optional<size_t> axis;
  std::set<size_t> written;  // For a write to a copy, this holds the original.
  Exchange before;           // What travels before the stage. The copies last until the stage ends.
  std::vector<Nest> nests;
  std::vector<Piece> pieces;

  Span steps;  // The times or strips that a Stencil, Pipeline or Loop goes through.
  // The length of a step. With an `overhead`, kpnc_strip_length chooses the length instead.
  IndexExpr depth = 1;
  std::optional<int64_t> overhead;
  std::vector<Halo> each_step;
  bool is_backward = false;  // The pipeline leads from the last rank to the first. It then has no relays.
  std::vector<Feed> feeds;
  std::vector<size_t>
      // Copies of whole uncut arrays, such as a running sum, that a Pipeline without strips hands from rank
      // to rank, and finally back to rank 0.
      relays;
  std::string variable;
  std::vector<Stage> body;
};

struct SplitPlan {
  Kernel kernel;  // The program's, followed by arrays of the plan's own.
  std::vector<Axis> axes;
  std::vector<Home> homes;    // For each array.
  std::vector<Stage> stages;  // None if nothing can be split.
  ParameterValues sizes;      // The sizes at which work was estimated. The plan is right at all sizes.
  bool always_uses_threads = false;
  std::vector<Note> explanation;
  // The notes of `explanation` that say that much work or memory stays on one rank.
  std::vector<Note> left_alone;
};

std::string_view name_of(Stage::Kind kind);

// The subscripts of the whole array.
Box whole_box(const Kernel& kernel, size_t array);

bool mentions(const IndexExpr& expr, const std::string& variable);
bool mentions(const Box& box, const std::string& variable);

std::string to_text(const SplitPlan& plan);
// Throws InternalError, naming the pass, if an invariant is broken.
void verify(const SplitPlan& plan, std::string_view after_pass);

}  // namespace kpnc::ranks
