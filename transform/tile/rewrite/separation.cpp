// separate_windows of windows.hpp. Only integers qualify, since their wrapping sums and extremes may be
// regrouped. A line is a run of elements that are neighbours in memory.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "analysis/dependences/dependences.hpp"
#include "model/program/access.hpp"
#include "transform/tile/rewrite/merging.hpp"
#include "transform/tile/rewrite/windows.hpp"
#include "transform/tile/schedule/bounds.hpp"
#include "transform/tile/schedule/order.hpp"

namespace kpnc::tile {
namespace {

// A smaller window is quicker in one pass.
constexpr size_t kSmallestWindow = 16;

using Offset = std::vector<int64_t>;

struct Window {
  ExprPtr root;
  Read corner;
  std::set<Offset> across;  // The offsets from the corner to the window's lines.
  std::set<int64_t> along;  // The offsets within a line. The window is every sum of one from each set.
};

// The operands that a tree of the root's operation combines. Nothing if the tree has other leaves.
std::optional<std::vector<size_t>> terms_of(const ExprPtr& root, size_t most) {
  std::vector<size_t> slots;
  for (std::vector<ExprPtr> left = {root}; !left.empty();) {
    const ExprPtr node = left.back();
    left.pop_back();
    const ExprPtr& plain = node->op == Op::Convert ? node->operands[0] : node;
    if (node->op == root->op) {
      left.insert(left.end(), node->operands.begin(), node->operands.end());
    } else if (plain->op == Op::Operand && slots.size() < most) {
      slots.push_back(plain->slot);
    } else {
      return std::nullopt;
    }
  }
  return slots;
}

class Separator {
 public:
  Separator(Program& program, size_t number)
      : program_(program), number_(number), statement_(program.statements[number]) {}

  // Finds a window, trying the nodes nearest the root first.
  std::optional<Window> find() const {
    std::vector<ExprPtr> nodes = in_evaluation_order(statement_.values);
    std::ranges::reverse(nodes);
    for (const ExprPtr& node : nodes) {
      const Op op = node->op;
      const bool regroups = op == Op::Min || op == Op::Max || op == Op::Add || op == Op::And || op == Op::Or;
      if (!regroups || node->type.is_float()) continue;
      const std::optional<std::vector<size_t>> slots = terms_of(node, statement_.reads.size());
      if (!slots || slots->size() < kSmallestWindow) continue;
      if (std::optional<Window> window = window_of(node, *slots)) return window;
    }
    return std::nullopt;
  }

  void separate(const Window& window) {
    const size_t rank = kernel_.arrays[window.corner.array].dimensions.size();
    isl::set elements = isl::set::empty(tuple_space(rank));
    for (const int64_t step : window.along)
      elements = elements.unite(moved(window.corner, offset_along(rank, step)).element.as_map().range());
    elements = elements.coalesce();
    const size_t lines = kernel_.arrays.size();
    kernel_.arrays.push_back({"part", window.root->type,
                              bounding_box(elements.intersect_params(kernel_.context)), statement_.location});

    Statement first{
        {.name = statement_.name + "_across", .location = statement_.location, .domain = elements}};
    while (std::ranges::count(program_.statements, first.name, &Statement::name) > 0) first.name += "_2";
    first.counters.resize(rank, {"line"});
    first.counters[line_dimension(rank)].name = "element";
    const Read own{{window.corner.array, elements.identity().as_pw_multi_aff(), statement_.location}};
    first.values = {combined(window.root, first, own, window.across)};
    first.writes = {{lines, own.element, statement_.location}};
    first.position.assign(rank + 1, 0);
    first.position[0] = statement_.position[0];

    Read corner = window.corner;
    corner.array = lines;
    std::set<Offset> along;
    for (const int64_t step : window.along) along.insert(offset_along(rank, step));
    const ExprPtr whole = combined(window.root, statement_, corner, along);
    rewrite_graph(statement_, [&](const ExprPtr& node) { return node == window.root ? whole : node; });
    drop_unused_reads(statement_);
    std::vector<Statement>& all = program_.statements;
    all[number_] = statement_;
    const auto nest =
        std::ranges::find(all, first.position[0], [](const Statement& one) { return one.position[0]; });
    std::for_each(nest, all.end(), [](Statement& later) { ++later.position[0]; });
    all.insert(nest, first);
  }

 private:
  size_t line_dimension(size_t rank) const { return kernel_.notation == Notation::C ? rank - 1 : 0; }

  Offset offset_along(size_t rank, int64_t step) const {
    Offset offset(rank);
    offset[line_dimension(rank)] = step;
    return offset;
  }

  static Read moved(Read read, const Offset& offset) {
    std::vector<isl::pw_aff> subscripts;
    for (const int64_t step : offset)
      subscripts.push_back(read.element.at(static_cast<int>(subscripts.size())).add_constant(to_val(step)));
    read.element = tuple_of(read.element.domain(), subscripts);
    return read;
  }

  ExprPtr combined(const ExprPtr& root, Statement& reader, const Read& corner,
                   const std::set<Offset>& offsets) const {
    ExprPtr all;
    for (const Offset& offset : offsets) {
      const ExprPtr term =
          make_conversion(Op::Convert, root->type,
                          add_read(reader, moved(corner, offset), kernel_.arrays[corner.array].type));
      all = all ? make_op(root->op, {all, term}) : term;
    }
    return all;
  }

  bool is_written_in_nest(size_t array) const {
    return std::ranges::any_of(program_.statements, [&](const Statement& other) {
      return other.position[0] == statement_.position[0] &&
             std::ranges::count(other.writes, array, &Access::array) > 0;
    });
  }

  std::optional<Window> window_of(const ExprPtr& root, const std::vector<size_t>& slots) const {
    Window window{root, statement_.reads[slots[0]]};
    const size_t rank = kernel_.arrays[window.corner.array].dimensions.size();
    if (rank < 2) return std::nullopt;
    std::set<Offset> offsets;
    for (const size_t slot : slots) {
      const Read& read = statement_.reads[slot];
      if (read.array != window.corner.array || read.keeps_old_value ||
          !statement_.domain.is_subset(read.element.domain()))
        return std::nullopt;
      Offset offset;
      for (int at = 0; at < static_cast<int>(rank); ++at) {
        const std::optional<int64_t> step =
            constant_of(read.element.at(at).sub(window.corner.element.at(at)));
        if (!step) return std::nullopt;
        offset.push_back(*step);
      }
      offsets.insert(offset);
      window.along.insert(std::exchange(offset[line_dimension(rank)], 0));
      window.across.insert(offset);
    }
    const bool is_rectangle =
        offsets.size() == slots.size() && offsets.size() == window.along.size() * window.across.size();
    const isl::set corners = window.corner.element.as_map().range();
    // Separation pays only if the window slides, so that neighbouring windows share partial results.
    const bool slides =
        is_convex_without_strides(corners) && !is_narrow(corners, line_dimension(rank), kSmallestWindow);
    if (!is_rectangle || window.along.size() < 3 || window.across.size() < 3 || !slides ||
        is_written_in_nest(window.corner.array))
      return std::nullopt;
    return window;
  }

  Program& program_;
  Kernel& kernel_ = program_.kernel;
  size_t number_;
  Statement statement_;
};

}  // namespace

void separate_windows(Program& program, std::vector<Note>& explanation) {
  // A separation inserts a statement ahead of this one, so the next round looks at the same statement again.
  for (size_t at = 0; at < program.statements.size(); ++at) {
    if (program.statements[at].reads.size() < kSmallestWindow) continue;
    Separator separator(program, at);
    if (const std::optional<Window> window = separator.find()) {
      explanation.push_back(
          {program.statements[at].location, "the 2-D window is separated into two 1-D passes"});
      separator.separate(*window);
    }
  }
}

}  // namespace kpnc::tile
