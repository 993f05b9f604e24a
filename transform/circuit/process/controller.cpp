#include "transform/circuit/process/controller.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "model/polyhedra/loop_nest.hpp"
#include "transform/circuit/netlist/pipeline.hpp"

namespace kpnc {
namespace {

using IndexKind = IndexExpr::Kind;

// The next value of counter `level`, for a set with gaps that a constant step does not skip.
IndexExpr over_holes(const isl::set& points, size_t level) {
  const isl::set rows = with_known_divisions(first_coordinates(points, level + 1));
  isl::map later = lex_before(level + 1).intersect_domain(rows).intersect_range(rows);
  for (int outer = 0; outer < static_cast<int>(level); ++outer)
    later = own(isl_map_equate(later.release(), isl_dim_in, outer, isl_dim_out, outer));
  return index_value(later.lexmin_pw_multi_aff().at(static_cast<int>(level)), later.domain());
}

bool holds_counter(const IndexExpr& expr) {
  return expr.kind == IndexKind::Counter || std::ranges::any_of(expr.operands, holds_counter);
}

// min(a, b) as a < b ? a : b, and likewise max.
IndexExpr as_choice(const IndexExpr& expr) {
  if (expr.kind != IndexKind::Min && expr.kind != IndexKind::Max) return expr;
  const IndexExpr wins =
      IndexExpr::make(expr.kind == IndexKind::Min ? IndexKind::Lt : IndexKind::Gt, expr.operands);
  return IndexExpr::make(IndexKind::Select, {wins, expr.operands[0], expr.operands[1]});
}

// The sum with its first choice moved to the top, if it has one: a + (c ? x : y) as c ? a + x : a + y.
std::optional<IndexExpr> with_choice_on_top(const IndexExpr& sum) {
  const IndexExpr expr = as_choice(sum);
  if (expr.kind == IndexKind::Select) return expr;
  if (expr.kind < IndexKind::Neg || expr.kind > IndexKind::Mul) return std::nullopt;
  for (size_t at = 0; at < expr.operands.size(); ++at) {
    std::optional<IndexExpr> choice = with_choice_on_top(expr.operands[at]);
    if (!choice) continue;
    for (const size_t branch : {1, 2}) {
      std::vector<IndexExpr> operands = expr.operands;
      operands[at] = choice->operands[branch];
      choice->operands[branch] = IndexExpr::make(expr.kind, operands);
    }
    return choice;
  }
  return std::nullopt;
}

}  // namespace

int settling_cycles(const Module& module) {
  std::vector<int> cycles(module.cells.size());
  for (Net net = 0; net < cycles.size(); ++net) {
    const Cell& cell = module.cells[net];
    for (const Net input : cell.inputs) {
      if (input < net) cycles[net] = std::max(cycles[net], cycles[input]);
    }
    // As Controller::held makes it.
    const bool is_held =
        cell.is_steady && !cell.inputs.empty() && module.cells[cell.inputs[0]].gate == Gate::Register;
    if (is_held) ++cycles[net];
  }
  return std::ranges::max(cycles);
}

void Controller::Linear::add(const Linear& other, int64_t factor) {
  constant += factor * other.constant;
  for (const auto& [net, weight] : other.terms) {
    if ((terms[net] += factor * weight) == 0) terms.erase(net);
  }
}

Controller::Controller(Settings& settings, const isl::set& points, std::vector<Counter> counters)
    : settings_(settings),
      builder_(settings.numbers.builder),
      counters_(std::move(counters)),
      step_(builder_.wire("step")) {
  counters_.resize(rank_of(points), {"index"});
  const LoopNest nest = loop_nest(points, settings.numbers.options.run_time_sizes);
  has_points_ = nest.guard;
  for (size_t level = 0; level < nest.loops.size(); ++level) {
    const Loop& loop = nest.loops[level];
    levels_.push_back({loop.first, loop.last,
                       loop.guard == 1 ? IndexExpr::counter(level) + loop.step : over_holes(points, level),
                       to_int(least_of(points, level)), to_int(greatest_of(points, level))});
  }
}

Division Controller::tracked(size_t level, int64_t factor, int64_t divisor, When when) {
  auto found = std::find_if(trackers_.begin(), trackers_.end(), [&](const Tracker& tracker) {
    return tracker.level == level && tracker.factor == factor && tracker.divisor == divisor;
  });
  if (found == trackers_.end()) {
    const Level& loop = levels_[level];
    const auto [quotient, remainder] = divided((loop.first - loop.lowest) * factor, divisor, kStart);
    const Division initial{net_of(quotient), remainder};
    const std::string& name = counters_[level].name;
    const std::string suffix = std::to_string(divisor);
    const Division now{
        builder_.state(divisor == 1 ? name : name + "_div" + suffix,
                       {0, factor * (loop.highest - loop.lowest) / divisor},
                       builder_.value_of(initial.quotient)),
        builder_.state(name + "_mod" + suffix, {0, divisor - 1}, builder_.value_of(initial.remainder))};
    found = trackers_.insert(trackers_.end(), {level, factor, divisor, now, initial});
  }
  Tracker& tracker = *found;
  if (when == kNext) complete(tracker);
  const Division result = when == kNow ? tracker.now : *tracker.next;
  if (divisor == 1) level_of_[when].emplace(result.quotient, level);
  return result;
}

void Controller::complete(Tracker& tracker) {
  if (tracker.next) return;
  const Level& loop = levels_[tracker.level];
  const auto scaled = [&](const IndexExpr& counter, When when) {
    const auto [quotient, remainder] =
        divided((counter - loop.lowest) * tracker.factor, tracker.divisor, when);
    return Division{net_of(quotient), remainder};
  };
  const Division stepped = scaled(loop.following, kNow);
  const Division restarted = scaled(loop.first, kNext);
  const Net moves = all_end_from(tracker.level + 1);
  const bool wraps_by_itself = tracker.divisor == 1 && loop.first == loop.lowest &&
                               loop.last == loop.highest &&
                               loop.following == IndexExpr::counter(tracker.level) + 1 &&
                               is_power_of_two(loop.highest - loop.lowest + 1);
  const Net restarts = wraps_by_itself ? builder_.constant(0) : ends(tracker.level);
  const auto connect = [&](Net state, Net on_step, Net on_restart, Net initial) {
    const Net moved = builder_.resize(builder_.mux(restarts, on_restart, on_step), builder_.range(state));
    // A first value that depends on the sizes is loaded during the reset.
    const Net runs = builder_.value_of(initial) ? builder_.constant(1) : kResetN;
    builder_.update(state, builder_.mux(runs, moved, initial),
                    builder_.either(builder_.invert(runs), builder_.both(step_, moves)));
    return builder_.mux(moves, moved, state);
  };
  tracker.next = {
      connect(tracker.now.quotient, stepped.quotient, restarted.quotient, tracker.initial.quotient),
      connect(tracker.now.remainder, stepped.remainder, restarted.remainder, tracker.initial.remainder)};
}

Net Controller::ends(size_t level) {
  const IndexExpr test = IndexExpr::make(IndexKind::Eq, {IndexExpr::counter(level), levels_[level].last});
  return builder_.named(value_of(test), counters_[level].name + "_ends");
}

Net Controller::all_end_from(size_t level) {
  if (level == levels_.size()) return builder_.constant(1);
  const Net inner = all_end_from(level + 1);
  return builder_.both(ends(level), inner);
}

Controller::Linear Controller::atom(Net net) const {
  if (const std::optional<WideInt> value = builder_.value_of(net)) return {{}, static_cast<int64_t>(*value)};
  return {{{net, 1}}};
}

// Registers a function of the sizes. They change only during a long reset, so it need not be on any critical
// path.
Net Controller::held(Net function_of_sizes) {
  if (builder_.value_of(function_of_sizes) || builder_.cell(function_of_sizes).is_steady)
    return function_of_sizes;
  const auto [found, is_new] = held_.try_emplace(function_of_sizes);
  if (is_new) found->second = builder_.steady(builder_.delayed(function_of_sizes, builder_.constant(1)));
  return found->second;
}

// Replaces the terms that are sizes, and the constant, by one registered term whose factor is `sign`.
void Controller::gather_sizes(Linear& form, int64_t sign) {
  std::vector<Term> sizes;
  for (const auto& [net, factor] : form.terms) {
    if (builder_.cell(net).is_steady) sizes.push_back({net, sign * factor});
  }
  if (sizes.empty()) return;
  for (const Term& size : sizes) form.terms.erase(size.net);
  const Net sum = weighted_sum(builder_, sizes, sign * std::exchange(form.constant, 0));
  form.add(atom(held(sum)), sign);
}

Net Controller::net_of(Linear form) {
  gather_sizes(form, 1);
  std::vector<Term> terms;
  for (const auto& [net, factor] : form.terms) terms.push_back({net, factor});
  return weighted_sum(builder_, terms, form.constant);
}

Controller::Linear Controller::linear(const IndexExpr& expr, When when) {
  Linear form = evaluated(expr, when);
  const bool is_plain_sum = expr.kind <= IndexKind::Sub || form.terms.empty();
  return is_plain_sum || holds_counter(expr) ? form : atom(held(net_of(form)));
}

Controller::Linear Controller::evaluated(const IndexExpr& expr, When when) {
  const auto operand = [&](size_t at) { return linear(expr.operands[at], when); };
  const auto operand_net = [&](size_t at) { return net_of(operand(at)); };
  Linear result;
  switch (expr.kind) {
    case IndexKind::Constant: return {{}, expr.value};
    case IndexKind::Parameter: return atom(settings_.size(expr.name));
    case IndexKind::Counter: {
      const auto level = static_cast<size_t>(expr.value);
      if (when == kStart || levels_[level].first == levels_[level].last)
        return linear(levels_[level].first, when);
      result = atom(tracked(level, 1, 1, when).quotient);
      result.constant += levels_[level].lowest;
      return result;
    }
    case IndexKind::Neg: result.add(operand(0), -1); return result;
    case IndexKind::Add:
    case IndexKind::Sub:
      result = operand(0);
      result.add(operand(1), expr.kind == IndexKind::Add ? 1 : -1);
      return result;
    case IndexKind::Mul: {
      const size_t factor = expr.operands[0].constant() ? 0 : 1;
      if (!expr.operands[factor].constant()) {
        const std::array nets{operand_net(0), operand_net(1)};
        return atom(product(builder_, nets[0], nets[1], settings_.numbers.options.timing));
      }
      result.add(operand(1 - factor), evaluate(expr.operands[factor]));
      return result;
    }
    // Div and Rem occur only where rounding down gives the same result.
    case IndexKind::FloorDiv:
    case IndexKind::Div: return divided(expr.operands[0], evaluate(expr.operands[1]), when).quotient;
    case IndexKind::Rem: return atom(divided(expr.operands[0], evaluate(expr.operands[1]), when).remainder);
    case IndexKind::Min:
    case IndexKind::Max: return linear(as_choice(expr), when);
    case IndexKind::Select: {
      const std::array nets{operand_net(0), operand_net(1), operand_net(2)};
      return atom(builder_.mux(nets[0], nets[1], nets[2]));
    }
    case IndexKind::And:
    case IndexKind::Or: {
      const std::array nets{operand_net(0), operand_net(1)};
      return atom(expr.kind == IndexKind::And ? builder_.both(nets[0], nets[1])
                                              : builder_.either(nets[0], nets[1]));
    }
    default: return atom(comparison(expr, when));
  }
}

Net Controller::comparison(const IndexExpr& expr, When when) {
  // Brings it into the form left == right or left < right. Each term goes to the side where it is positive.
  const bool is_flipped = expr.kind == IndexKind::Gt || expr.kind == IndexKind::Ge;
  Linear difference = linear(expr.operands[is_flipped ? 1 : 0], when);
  difference.add(linear(expr.operands[is_flipped ? 0 : 1], when), -1);
  if (expr.kind == IndexKind::Le || expr.kind == IndexKind::Ge) --difference.constant;
  const auto counter = std::ranges::find_if(
      difference.terms, [&](const auto& term) { return !builder_.cell(term.first).is_steady; });
  gather_sizes(difference, counter != difference.terms.end() && counter->second > 0 ? -1 : 1);
  Linear left;
  Linear right;
  for (const auto& [net, factor] : difference.terms)
    (factor > 0 ? left : right).terms[net] = std::abs(factor);
  if (left.terms.empty() || (!right.terms.empty() && difference.constant > 0)) {
    left.constant = difference.constant;
  } else {
    right.constant = -difference.constant;
  }
  const std::array sides{net_of(left), net_of(right)};
  return expr.kind == IndexKind::Eq ? builder_.equal(sides[0], sides[1]) : builder_.less(sides[0], sides[1]);
}

Controller::LinearDivision Controller::divided(const IndexExpr& expr, int64_t divisor, When when) {
  if (is_power_of_two(divisor)) {
    const Division bits = divide(builder_, net_of(linear(expr, when)), builder_.constant(divisor));
    return {atom(bits.quotient), bits.remainder};
  }
  if (const std::optional<IndexExpr> choice = with_choice_on_top(expr)) {
    const Net condition = net_of(linear(choice->operands[0], when));
    const auto [one, one_left] = divided(choice->operands[1], divisor, when);
    const auto [other, other_left] = divided(choice->operands[2], divisor, when);
    const std::array quotients{net_of(one), net_of(other)};
    return {atom(builder_.mux(condition, quotients[0], quotients[1])),
            builder_.mux(condition, one_left, other_left)};
  }
  // Each counter's Tracker gives its share of the quotient. What is left to divide is a sum of remainders,
  // which is at most a few times the divisor.
  const Linear dividend = linear(expr, when);
  const int64_t laps = evaluate(IndexExpr::make(IndexKind::FloorDiv, {dividend.constant, divisor}));
  Linear whole{{}, laps};
  Linear rest{{}, dividend.constant - laps * divisor};
  for (const auto& [net, factor] : dividend.terms) {
    whole.add(atom(net), factor / divisor);
    const int64_t left = factor % divisor;
    const auto counter = level_of_[when].find(net);
    if (left == 0 || counter == level_of_[when].end()) {
      rest.add(atom(net), left);
      continue;
    }
    const Division part = tracked(counter->second, std::abs(left), divisor, when);
    whole.add(atom(part.quotient), left < 0 ? -1 : 1);
    rest.add(atom(part.remainder), left < 0 ? -1 : 1);
  }
  const Division carried = divide(builder_, net_of(rest), builder_.constant(divisor));
  whole.add(atom(carried.quotient), 1);
  return {whole, carried.remainder};
}

Net Controller::frame_offset(const IndexExpr& stride, int bits) {
  const int zeros = std::countr_zero(static_cast<uint64_t>(stride.constant().value_or(1)));
  if (zeros >= bits) return builder_.constant(0);
  const Net frame = builder_.state("frame", Range::of_bits(bits - zeros), 0);
  const Net increment = builder_.low_bits(builder_.shift_right(value_of(stride), zeros), bits - zeros);
  const Net following = builder_.add(frame, increment);
  builder_.update(frame, following, builder_.both(step_, is_last_point()));
  return builder_.shift_left(frame, zeros);
}

Offer Controller::offer(const std::vector<Wanted>& wanted, Net ready, const Timing& timing, int least_depth) {
  const Net has_points = value_of(has_points_);
  // Completing a tracker may add others.
  size_t completed = 0;
  while (completed < trackers_.size()) complete(trackers_[completed++]);

  Pipeline pipeline(builder_, step_, timing);
  std::vector<Net> roots;
  for (const Wanted& value : wanted) roots.push_back(value.net);
  pipeline.schedule(roots);
  Offer result{.valid = has_points};
  int depth = least_depth;
  for (const Wanted& value : wanted) depth = std::max(depth, pipeline.stage_with(value.net, value.spare));
  for (const Net root : roots) result.values.push_back(pipeline.at(root, depth));
  for (int stage = 0; stage < depth; ++stage)
    result.valid = builder_.named(builder_.delayed(result.valid, step_, 0), "started");
  builder_.drive(step_, builder_.either(ready, builder_.invert(result.valid)));
  return result;
}

}  // namespace kpnc
