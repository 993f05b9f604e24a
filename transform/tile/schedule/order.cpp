#include "transform/tile/schedule/order.hpp"

#include <isl/aff.h>

#include <algorithm>

#include "analysis/timing/nest_graph.hpp"
#include "model/program/access.hpp"
#include "transform/tile/schedule/bounds.hpp"
#include "transform/tile/schedule/statement_traits.hpp"

namespace kpnc::tile {
namespace {

using Counters = std::vector<size_t>;

constexpr int64_t kLongestOffset = 4;
// Extra offset between the rows of a stripe, so that one row's store has completed before the next row loads
// it.
constexpr int64_t kForwardingSlack = 2;
// A firing that costs more keeps the processor busy by itself, and a stripe of it would only lengthen the
// code.
constexpr int64_t kCostliestStriped = 48;
constexpr size_t kMostAccumulators = 2;
constexpr size_t kMostPanels = 4;
constexpr size_t kMostReductions = 6;
constexpr int64_t kFewestReadsInWindow = 9;

Counters without(Counters counters, const Counters& removed) {
  std::erase_if(counters, [&](size_t counter) { return std::ranges::count(removed, counter) > 0; });
  return counters;
}

// Sets of distances between two firings of one statement.
struct Distances {
  size_t rank;

  isl::aff along(size_t counter) const { return coordinate(rank, counter); }
  isl::aff zero() const { return constant_on(rank, 0); }
  isl::set none() const { return isl::set::empty(tuple_space(rank)); }

  isl::set still(const Counters& counters) const {
    isl::set set = tuple_space(rank).universe_set();
    for (const size_t counter : counters) set = set.intersect(along(counter).eq_set(zero()));
    return set;
  }

  // The distances that loops nested in this order run forwards.
  isl::set forward(const Counters& counters) const {
    isl::set set = none();
    for (auto at = counters.begin(); at != counters.end(); ++at)
      set = set.unite(still({counters.begin(), at}).intersect(along(*at).gt_set(zero())));
    return set;
  }
};

// The distances that the order respects within one iteration of its outer loops.
isl::set allowed_inside(const Statement& statement, const Order& order, const Dependence& dependence) {
  const Distances distances{statement.counters.size()};
  if (!order.inner || order.kind == Order::Kind::Lanes) return distances.none();
  if (order.kind == Order::Kind::Plain) return distances.forward({*order.inner});
  // While an element is in a register, nothing else may touch it in memory.
  bool is_held = false;
  for (size_t at = 0; at < order.writes.size(); ++at)
    is_held = is_held ||
              (order.writes[at] == Holding::Accumulator && statement.writes[at].array == dependence.array);
  if (is_held && !dependence.is_same_access) return distances.none();
  const isl::set in_one_row = distances.still(order.rows ? Counters{*order.rows} : Counters{});
  if (order.kind == Order::Kind::RegisterTile)
    return in_one_row.intersect(distances.still({*order.inner}))
        .intersect(distances.forward(order.reduction));
  const isl::set along_row = in_one_row.intersect(distances.forward({*order.inner}));
  if (is_held) return along_row;
  return along_row.unite(distances_kept_by_stripe(distances.rank, *order.rows, {*order.inner}, order.offset));
}

class OrderSearch {
 public:
  OrderSearch(const Program& program, const Part& part, const std::vector<Dependence>& dependences,
              int64_t least_width)
      : kernel_(program.kernel),
        statement_(program.statements[part.statement]),
        part_(part),
        dependences_(dependences),
        free_(part.free_counters()),
        costs_(walking_costs(kernel_, statement_)) {
    for (const Access& read : statement_.reads)
      read_strides_.push_back(strides_of(kernel_, statement_, read));
    for (const Access& write : statement_.writes)
      write_strides_.push_back(strides_of(kernel_, statement_, write));
    std::copy_if(free_.rbegin(), free_.rend(), std::back_inserter(wide_),
                 [&](size_t counter) { return !is_narrow(part.domain, counter, least_width); });
    std::ranges::stable_sort(wide_, {}, [&](size_t counter) { return costs_[counter]; });
  }

  Order best() const {
    if (free_.empty()) return {};
    const bool fits_blocks = is_convex_without_strides(part_.domain) && statement_.calls.empty();
    if (fits_blocks) {
      for (const size_t lanes : wide_) {
        if (const std::optional<Order> order = register_tile(lanes)) return *order;
      }
    }
    const int lowest = costs_[std::ranges::min(free_, {}, [&](size_t counter) { return costs_[counter]; })];
    Counters nearest = wide_;
    std::erase_if(nearest, [&](size_t counter) { return costs_[counter] > lowest + 2; });
    for (const size_t inner : nearest) {
      if (!is_written_along(inner)) continue;
      if (const std::optional<Order> order = loops(Order::Kind::Lanes, inner)) return *order;
      if (const std::optional<Order> order = fits_blocks ? stripe(inner) : std::nullopt) return *order;
    }
    for (const size_t inner : nearest) {
      if (const std::optional<Order> order = fits_blocks ? stripe(inner) : std::nullopt) return *order;
      if (const std::optional<Order> order = loops(Order::Kind::Plain, inner)) return *order;
    }
    return {.outer = {free_.begin(), free_.end() - 1}, .inner = free_.back()};
  }

 private:
  bool is_legal(const Order& order) const {
    return std::ranges::all_of(dependences_, [&](const Dependence& dependence) {
      return violations(statement_, order, dependence).is_empty();
    });
  }

  bool is_written_along(size_t counter) const {
    return std::ranges::all_of(write_strides_,
                               [&](const auto& strides) { return strides[counter] != Stride::None; });
  }

  bool is_only_write(const Access& write) const {
    return std::ranges::count(statement_.writes, write.array, &Access::array) == 1;
  }

  std::optional<Order> loops(Order::Kind kind, size_t inner) const {
    Order order{.kind = kind, .outer = without(free_, {inner}), .inner = inner};
    Order by_stride = order;
    std::ranges::stable_sort(by_stride.outer, std::greater(),
                             [&](size_t counter) { return costs_[counter]; });
    if (by_stride.outer != order.outer && is_legal(by_stride)) return by_stride;
    return is_legal(order) ? std::optional(order) : std::nullopt;
  }

  std::optional<size_t> write_of_same_element(const Access& read) const {
    for (size_t at = 0; at < statement_.writes.size(); ++at) {
      if (is_same_access(read, statement_.writes[at])) return at;
    }
    return std::nullopt;
  }

  // How a register tile would hold this read. Nothing if it cannot.
  std::optional<Operand> vector_operand(size_t at, const Order& order) const {
    const Read& read = statement_.reads[at];
    if (const std::optional<size_t> write = write_of_same_element(read))
      return Operand{Holding::Accumulator, *write};
    if (!statement_.domain.is_subset(read.element.domain())) return std::nullopt;
    const std::vector<Stride>& strides = read_strides_[at];
    if (strides[*order.inner] == Stride::None) return Operand{Holding::Memory};
    if (order.rows && strides[*order.rows] == Stride::None && order.reduction.size() == 1)
      return Operand{Holding::Packed};
    return strides[*order.inner] == Stride::Unit ? std::optional(Operand{Holding::Vector}) : std::nullopt;
  }

  bool can_lie_in_lanes(size_t counter) const {
    const auto is_unit = [&](const std::vector<Stride>& strides) { return strides[counter] == Stride::Unit; };
    const auto moves = [&](const isl::pw_aff& index) {
      return isl_pw_aff_involves_dims(index.get(), isl_dim_in, static_cast<unsigned>(counter), 1) !=
             isl_bool_false;
    };
    return !write_strides_.empty() && write_strides_.size() <= kMostAccumulators &&
           std::ranges::all_of(write_strides_, is_unit) && statement_.tests.empty() &&
           std::ranges::none_of(statement_.indices, moves) &&
           std::ranges::all_of(statement_.writes, [&](const Access& write) { return is_only_write(write); });
  }

  // Whether many narrow elements are converted to floats, as in a filter on pixels. The C compiler would load
  // full vectors of the narrow type, and split them for every read.
  bool is_widening_window() const {
    const auto widens = [](const ExprPtr& node) {
      return node->op == Op::Convert && node->type.is_float() && node->operands[0]->op == Op::Operand &&
             node->operands[0]->type.bytes() < node->type.bytes();
    };
    return std::ranges::count_if(in_evaluation_order(statement_.values), widens) >= kFewestReadsInWindow;
  }

  std::optional<Order> register_tile(size_t lanes) const {
    if (!can_lie_in_lanes(lanes)) return std::nullopt;
    Order base{.kind = Order::Kind::RegisterTile, .inner = lanes};
    base.writes.assign(write_strides_.size(), Holding::Accumulator);
    std::ranges::copy_if(free_, std::back_inserter(base.reduction), [&](size_t counter) {
      return std::ranges::all_of(write_strides_,
                                 [&](const auto& strides) { return strides[counter] == Stride::None; });
    });
    if (base.reduction.empty() ? !is_widening_window() : base.reduction.size() > kMostReductions)
      return std::nullopt;

    // Running several rows at once pays where they share a vector that each would otherwise load.
    std::vector<std::optional<size_t>> choices;
    for (const size_t rows : without(without(wide_, base.reduction), {lanes})) {
      const auto is_shared = [&](const std::vector<Stride>& strides) {
        return strides[rows] == Stride::None && strides[lanes] != Stride::None;
      };
      if (base.reduction.empty() || std::ranges::any_of(read_strides_, is_shared)) choices.emplace_back(rows);
    }
    choices.emplace_back();
    for (const std::optional<size_t>& rows : choices) {
      Order order = base;
      order.rows = rows;
      order.outer = without(without(free_, base.reduction), {lanes, rows.value_or(lanes)});
      std::vector<bool> varies;
      for (size_t at = 0; at < statement_.reads.size(); ++at) {
        const std::optional<Operand> operand = vector_operand(at, order);
        if (!operand) break;
        order.reads.push_back(*operand);
        varies.push_back(operand->holding != Holding::Memory);
      }
      const auto panels =
          static_cast<size_t>(std::ranges::count(order.reads, Holding::Packed, &Operand::holding));
      if (varies.size() == statement_.reads.size() && panels <= kMostPanels &&
          has_vector_form(statement_, varies) && is_legal(order))
        return order;
    }
    return std::nullopt;
  }

  // Whether each iteration of `inner` waits for the one before. A wrapping integer sum does not count, since
  // the C compiler regroups it.
  bool is_recurrence_along(size_t inner) const {
    const Order as_lanes{.kind = Order::Kind::Lanes, .outer = without(free_, {inner}), .inner = inner};
    const bool saturates =
        std::ranges::any_of(in_evaluation_order(statement_.values), [](const ExprPtr& node) {
          return node->type.is_float() || node->op == Op::Saturate ||
                 (node->op >= Op::AddSat && node->op <= Op::DivSat);
        });
    return std::ranges::any_of(dependences_, [&](const Dependence& dependence) {
      return dependence.is_flow && (saturates || !dependence.is_same_access) &&
             !violations(statement_, as_lanes, dependence).is_empty();
    });
  }

  Operand striped_operand(const Read& read, const Order& order) const {
    for (size_t at = 0; at < statement_.writes.size(); ++at) {
      const Access& write = statement_.writes[at];
      if (write.array != read.array || !is_only_write(write)) continue;
      if (order.writes[at] == Holding::Accumulator)
        return {is_same_access(read, write) ? Holding::Accumulator : Holding::Memory, at};
      const size_t rank = statement_.counters.size();
      const Distances distances{rank};
      const isl::map written = write.element.as_map();
      const isl::set others = distances.still(without(every_counter(), {*order.inner}));
      const isl::map before =
          others.intersect(distances.along(*order.inner).eq_set(constant_on(rank, -1))).translation();
      const isl::map previous = before.intersect_domain(statement_.domain).apply_range(written);
      const isl::set clashes =
          written.apply_range(written.reverse())
              .deltas()
              .intersect(distances.still(without(every_counter(), {*order.inner, *order.rows})));
      if (statement_.domain.is_subset(read.element.domain()) && previous.is_subset(read.element.as_map()) &&
          clashes.is_subset(distances.still(every_counter())))
        return {Holding::Carried, at};
    }
    return {};
  }

  Counters every_counter() const {
    Counters counters;
    while (counters.size() < statement_.counters.size()) counters.push_back(counters.size());
    return counters;
  }

  std::optional<Order> stripe(size_t inner) const {
    if (cost_of(kernel_, statement_) > kCostliestStriped || !is_recurrence_along(inner)) return std::nullopt;
    for (const size_t rows : Counters(free_.rbegin(), free_.rend())) {
      if (rows == inner || std::ranges::count(wide_, rows) == 0) continue;
      Order order{
          .kind = Order::Kind::Stripe, .outer = without(free_, {inner, rows}), .inner = inner, .rows = rows};
      for (size_t at = 0; at < write_strides_.size(); ++at) {
        const bool stays = write_strides_[at][inner] == Stride::None && is_only_write(statement_.writes[at]);
        order.writes.push_back(stays ? Holding::Accumulator : Holding::Memory);
      }
      while (order.offset <= kLongestOffset && !is_legal(order)) ++order.offset;
      const bool is_box = !couples(part_.firings(), inner, rows);
      if (order.offset > (is_box ? kLongestOffset : 0)) continue;
      Order rows_apart{.kind = Order::Kind::Lanes, .outer = order.outer, .inner = rows};
      rows_apart.outer.push_back(inner);
      if (is_box && !is_legal(rows_apart)) order.offset += kForwardingSlack;
      for (const Read& read : statement_.reads) order.reads.push_back(striped_operand(read, order));
      return order;
    }
    return std::nullopt;
  }

  const Kernel& kernel_;
  const Statement& statement_;
  const Part& part_;
  const std::vector<Dependence>& dependences_;
  Counters free_;
  Counters wide_;  // The free counters that are not narrow, with the best for an innermost loop first.
  std::vector<int> costs_;
  std::vector<std::vector<Stride>> read_strides_;
  std::vector<std::vector<Stride>> write_strides_;
};

}  // namespace

Order choose_order(const Program& program, const Part& part, const std::vector<Dependence>& dependences,
                   int64_t least_width) {
  return OrderSearch(program, part, dependences, least_width).best();
}

isl::map violations(const Statement& statement, const Order& order, const Dependence& dependence) {
  const Distances distances{statement.counters.size()};
  const isl::set allowed =
      distances.forward(order.outer)
          .unite(distances.still(order.outer).intersect(allowed_inside(statement, order, dependence)));
  return dependence.pairs.subtract(allowed.translation());
}

bool is_narrow(const isl::set& firings, size_t counter, int64_t width) {
  Distance across(rank_of(firings));
  across[counter] = width - 1;
  const isl::set hull = without_divisions(firings);
  return hull.intersect(hull.preimage(translation(across))).is_empty();
}

}  // namespace kpnc::tile
