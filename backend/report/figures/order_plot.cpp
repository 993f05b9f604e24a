#include "backend/report/figures/order_plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "backend/report/summary.hpp"
#include "model/polyhedra/loop_nest.hpp"

namespace kpnc {
namespace {

using Point = std::vector<int64_t>;

constexpr size_t kMostReads = 81;
// A loop's guard may skip most turns, and the search for the next one has to end.
constexpr size_t kMostSkips = 4096;

// The points in the first `turns` turns of each loop. It gives up soon after kMostReads.
class Corner {
 public:
  Corner(const LoopNest& nest, size_t turns) : nest_(nest), turns_(turns) {
    if (evaluate(nest.guard) != 0) scan();
  }

  std::set<Point> points;
  bool is_whole = true;

 private:
  void scan() {
    if (point_.size() == nest_.loops.size()) {
      points.insert(point_);
      return;
    }
    const Loop& loop = nest_.loops[point_.size()];
    const int64_t last = evaluate(loop.last, point_);
    point_.push_back(evaluate(loop.first, point_));
    size_t taken = 0;
    size_t skipped = 0;
    for (; point_.back() <= last; point_.back() += loop.step) {
      if (taken == turns_ || skipped == kMostSkips || points.size() > kMostReads) {
        is_whole = false;
        break;
      }
      const bool runs = evaluate(loop.guard, point_) != 0;
      ++(runs ? taken : skipped);
      if (runs) scan();
    }
    point_.pop_back();
  }

  const LoopNest& nest_;
  size_t turns_;
  Point point_;
};

OrderPlot sample_at(const isl::map& mapping, const ParameterValues& sizes,
                    const std::vector<ReadPair>& witnesses) {
  const isl::map fixed = fix_parameters(mapping, sizes);
  const isl::set reads = fixed.domain().coalesce();
  const LoopNest nest = loop_nest(reads, all_parameters());
  size_t turns = 1;
  while (turns < kMostReads && Corner(nest, turns + 1).points.size() <= kMostReads) ++turns;
  Corner corner(nest, turns);

  const IndexExpr is_read = index_test(reads, reads.space().universe_set());
  for (const ReadPair& witness : witnesses) {
    for (const Point& read : {witness.first_read, witness.second_read}) {
      if (evaluate(is_read, read) != 0) corner.points.insert(read);
    }
  }
  const isl::pw_multi_aff function = fixed.as_pw_multi_aff();
  std::vector<IndexExpr> writer;
  for (unsigned at = 0; at < fixed.range_tuple_dim(); ++at)
    writer.push_back(index_value(function.at(static_cast<int>(at)), reads));

  std::set<Point> writes;
  for (const Point& read : corner.points) writes.insert(evaluate_all(writer, read));
  OrderPlot plot{.sizes = sizes, .has_every_read = corner.is_whole};
  for (const Point& read : corner.points)
    plot.tokens.push_back(
        static_cast<size_t>(std::distance(writes.begin(), writes.find(evaluate_all(writer, read)))));
  return plot;
}

}  // namespace

OrderPlot sample_order(const Channel& channel, const isl::set& context) {
  const isl::map mapping = channel.mapping.intersect_params(context);
  if (mapping.is_empty()) return {};
  const Classification& type = channel.classification;
  std::vector<ReadPair> witnesses;
  if (type.crossing) witnesses.push_back(*type.crossing);
  if (type.sharing) witnesses.push_back(*type.sharing);

  const OrderPlot plot = sample_at(mapping, sample_sizes(mapping.domain()), witnesses);
  const bool repeats = std::set(plot.tokens.begin(), plot.tokens.end()).size() < plot.tokens.size();
  const std::optional<ReadPair>& missed = !type.is_in_order && std::ranges::is_sorted(plot.tokens)
                                              ? type.crossing
                                          : type.has_multiplicity && !repeats ? type.sharing
                                                                              : std::nullopt;
  if (!missed) return plot;
  // The channel shows its type only at other sizes.
  ParameterValues sizes = sample_sizes(fix_parameters(mapping.domain(), missed->parameters));
  sizes.insert(missed->parameters.begin(), missed->parameters.end());
  return sample_at(mapping, sizes, witnesses);
}

std::string draw_plot(const OrderPlot& plot) {
  const auto place = [](size_t at, size_t last) { return last == 0 ? 42 : at * 84 / last; };
  std::string line;
  std::string dots;
  for (size_t at = 0; at < plot.tokens.size(); ++at) {
    const size_t x = 20 + place(at, plot.tokens.size() - 1);
    const size_t y = 88 - place(plot.tokens[at], std::ranges::max(plot.tokens));
    line += fmt::format("{}{} {}", at == 0 ? 'M' : 'L', x, y);
    dots += fmt::format("M{} {}h0", x, y);
  }
  return fmt::format(
      R"svg(<svg class="plot" viewBox="0 0 110 108" role="img" aria-label="Write order against read order">)svg"
      R"svg(<path class="axes" d="M15 0V93H110"/><text x="62" y="105">read order</text>)svg"
      R"svg(<text transform="translate(9 46) rotate(-90)">write order</text>)svg"
      R"svg(<path class="line" d="{}"/><path class="dots" d="{}"/></svg>)svg",
      line, dots);
}

}  // namespace kpnc
