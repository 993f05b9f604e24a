// The ranges come from building each datapath, since every net carries its range. On a cycle of channels, the
// ranges start empty and grow with each round. They need not converge: if no chain of dependent tokens is
// longer than n, the ranges after n rounds hold every token.
#include "transform/circuit/value_ranges.hpp"

#include <algorithm>
#include <set>

#include "analysis/math/graph.hpp"
#include "model/polyhedra/loop_nest.hpp"
#include "model/scalar/custom_operator.hpp"
#include "transform/circuit/datapath/datapath.hpp"
#include "transform/circuit/process/demand.hpp"
#include "transform/circuit/process/firing_order.hpp"

namespace kpnc {
namespace {

constexpr int64_t kMostRounds = 256;
constexpr int64_t kUnbounded = int64_t{1} << 60;

std::set<size_t> operands_of(const ExprPtr& value) {
  std::set<size_t> slots;
  for (const ExprPtr& node : in_evaluation_order(std::span(&value, 1))) {
    if (node->op == Op::Operand) slots.insert(node->slot);
  }
  return slots;
}

// Whether a change of d in these operands changes the value by at most d, as in `s = s + x` or `m = max(m,
// x)`.
bool is_accumulation(const ExprPtr& value, const std::set<size_t>& slots) {
  std::set<const Expr*> moved;
  for (const ExprPtr& node : in_evaluation_order(std::span(&value, 1))) {
    const auto moves = [&](const ExprPtr& operand) { return moved.contains(operand.get()); };
    const auto count = std::count_if(node->operands.begin(), node->operands.end(), moves);
    if (node->op == Op::Operand && slots.contains(node->slot)) moved.insert(node.get());
    if (count == 0) continue;
    const bool is_sum = (node->op == Op::Add || node->op == Op::AddSat) && count == 1;
    const bool is_difference = (node->op == Op::Sub || node->op == Op::SubSat) && !moves(node->operands[1]);
    const bool is_choice =
        node->op == Op::Min || node->op == Op::Max || (node->op == Op::Select && !moves(node->operands[0]));
    if (!is_sum && !is_difference && !is_choice) return false;
    moved.insert(node.get());
  }
  return true;
}

class RangeFinder {
 public:
  RangeFinder(const Network& network, const CircuitOptions& options)
      : network_(network),
        options_(options),
        formats_(network.channels.size()),
        inputs_(network.processes.size()) {
    for (size_t number = 0; number < network.channels.size(); ++number) {
      if (!fix_parameters(network.channels[number].mapping, options.sizes).is_empty())
        inputs_[network.channels[number].consumer].push_back(number);
    }
    for (size_t number = 0; number < network.processes.size(); ++number) {
      may_be_zero_.push_back(operands_used_unread(network, number, options.sizes));
      indices_.emplace_back();
      for (size_t index = 0; index < network.processes[number].indices.size(); ++index)
        indices_.back().push_back(range_of_index(network.processes[number], index, options.sizes));
    }
  }

  std::vector<Format> find() {
    std::vector<Arc> arcs;
    for (size_t number = 0; number < formats_.size(); ++number) {
      const Channel& channel = network_.channels[number];
      if (channel.is_order_only) continue;
      const std::set<size_t> used = operands_of(value_of(channel));
      for (const size_t input : inputs_[channel.producer]) {
        if (used.contains(network_.channels[input].operand)) arcs.push_back({input, number});
      }
    }
    const Components components = strong_components(formats_.size(), arcs);
    for (const std::vector<size_t>& members : components.members) {
      grow(members);
      if (grow(members)) settle(members);
    }
    std::vector<Format> formats;
    for (const std::optional<Format>& format : formats_) formats.push_back(*format);
    return formats;
  }

 private:
  const ExprPtr& value_of(const Channel& channel) const {
    return network_.processes[channel.producer].values[channel.value];
  }

  // What the producer can send, given what is known of its inputs.
  Format sent_on(const Channel& channel) const {
    if (channel.is_order_only) return {};
    const Process& process = network_.processes[channel.producer];
    ModuleBuilder builder;
    Numbers numbers(builder, options_);
    DatapathLeaves leaves;
    for (size_t slot = 0; slot < process.operands.size(); ++slot) {
      const Type& type = process.operands[slot];
      std::optional<Format> format;
      if (may_be_zero_[channel.producer][slot]) format = Format{};
      if (process.kind == NodeKind::Source) format = Format::of(type);
      for (const size_t input : inputs_[channel.producer]) {
        if (network_.channels[input].operand == slot && formats_[input])
          format = join(format.value_or(*formats_[input]), *formats_[input], type);
      }
      const Format known = format.value_or(Format{});
      leaves.operands.push_back(numbers.unpack(builder.wire("", Range::of_bits(known.bits())), known));
    }
    for (const Range& range : indices_[channel.producer]) leaves.indices.push_back(builder.wire("", range));
    for (size_t test = 0; test < process.tests.size(); ++test) leaves.tests.push_back(builder.wire(""));
    leaves.load = [&](const Expr& load, Net) {
      const Format format = Format::of(load.type);
      return numbers.unpack(builder.wire("", Range::of_bits(format.bits())), format);
    };
    const Number value =
        build_datapath(numbers, network_.kernel, std::span(&value_of(channel), 1), leaves)[0];
    return value.is_ieee ? Format::of(channel.token) : numbers.format_of(value);
  }

  // Widens each channel by what its producer can send now. Returns whether any format changed.
  bool grow(const std::vector<size_t>& members) {
    const std::vector<std::optional<Format>> before = formats_;
    std::vector<Format> sent;
    for (const size_t member : members) sent.push_back(sent_on(network_.channels[member]));
    for (size_t at = 0; at < members.size(); ++at) {
      std::optional<Format>& format = formats_[members[at]];
      format = join(format.value_or(sent[at]), sent[at], network_.channels[members[at]].token);
    }
    return formats_ != before;
  }

  // An upper bound on the length of a chain of tokens through these channels, each computed from the one
  // before.
  int64_t longest_chain(const std::vector<size_t>& members) const {
    const auto mapping_of = [&](size_t member) {
      return fix_parameters(network_.channels[member].mapping, options_.sizes);
    };
    WideInt length = 0;
    if (!std::all_of(members.begin(), members.end(),
                     [&](size_t member) { return network_.channels[member].is_self(); })) {
      for (const size_t member : members)
        length += count_points(mapping_of(member).range()).value_or(kUnbounded);
      return static_cast<int64_t>(std::min<WideInt>(length, kUnbounded));
    }
    // Within one process, a chain only moves along the loops in which some dependence distance is not zero.
    isl::map all = mapping_of(members[0]);
    for (const size_t member : members) all = all.unite(mapping_of(member));
    const isl::set steps = own(isl_map_deltas(all.copy()));
    const isl::set firings = all.domain().unite(all.range());
    length = 1;
    for (size_t at = 0; at < rank_of(firings); ++at) {
      if (least_of(steps, at).is_zero() && greatest_of(steps, at).is_zero()) continue;
      length = std::min<WideInt>(
          length * (to_int(greatest_of(firings, at)) - to_int(least_of(firings, at)) + 1), kUnbounded);
    }
    return static_cast<int64_t>(length);
  }

  bool all_accumulate(const std::vector<size_t>& members) const {
    return std::all_of(members.begin(), members.end(), [&](size_t member) {
      std::set<size_t> slots;
      for (const size_t other : members) {
        if (network_.channels[other].consumer == network_.channels[member].producer)
          slots.insert(network_.channels[other].operand);
      }
      return is_accumulation(
          without_operators(network_.kernel.functions, value_of(network_.channels[member])), slots);
    });
  }

  // Extrapolates an accumulation over so many rounds, since it grows no faster later than in this round.
  // Returns false if the result would not fit its type.
  bool leap(const std::vector<size_t>& members, int64_t rounds) {
    const std::vector<std::optional<Format>> before = formats_;
    grow(members);
    Range growth;
    for (const size_t member : members) {
      const Format& now = *formats_[member];
      const Format& then = *before[member];
      if (now.is_ieee || now.scale != then.scale || now.scale != formats_[members[0]]->scale ||
          now.has_negative_zero != then.has_negative_zero) {
        return false;
      }
      growth = hull(growth, {now.range.low - then.range.low, now.range.high - then.range.high});
    }
    for (const size_t member : members) {
      Format& format = *formats_[member];
      format.range = {format.range.low + growth.low * rounds, format.range.high + growth.high * rounds};
      const Type& type = network_.channels[member].token;
      if (!(type.is_float() ? is_exact_in(format, type) : Format::of(type).range.contains(format.range))) {
        formats_ = before;
        return false;
      }
    }
    return holds_one_more_round(members, growth);
  }

  // The datapath will be built for the final formats. Checks that it does not start to round, or to grow
  // faster, on operands that wide.
  bool holds_one_more_round(const std::vector<size_t>& members, const std::optional<Range>& growth) const {
    return std::all_of(members.begin(), members.end(), [&](size_t member) {
      const Format& format = *formats_[member];
      const Format sent = sent_on(network_.channels[member]);
      if (sent.is_ieee && !format.is_ieee) return false;
      return !growth ||
             Range{format.range.low + growth->low, format.range.high + growth->high}.contains(sent.range);
    });
  }

  // For channels that still grow after two rounds: follows a short chain to its end, extrapolates a long
  // accumulation, and otherwise widens each growing bound to that of the type.
  void settle(const std::vector<size_t>& members) {
    const int64_t chain = longest_chain(members);
    // For a long chain: enough rounds for a value that is only passed on to reach every channel.
    const int64_t rounds = chain <= kMostRounds ? chain : static_cast<int64_t>(members.size()) + 4;
    for (int64_t round = 0; round < rounds; ++round) {
      if (!grow(members)) return;
    }
    if (chain <= kMostRounds ? holds_one_more_round(members, {})
                             : chain < kUnbounded && all_accumulate(members) && leap(members, chain))
      return;
    while (true) {
      const std::vector<std::optional<Format>> before = formats_;
      if (!grow(members)) return;
      for (const size_t member : members) {
        Format& format = *formats_[member];
        if (format == before[member]) continue;
        const Format widest = Format::of(network_.channels[member].token);
        if (format.range.low < before[member]->range.low) format.range.low = widest.range.low;
        if (format.range.high > before[member]->range.high) format.range.high = widest.range.high;
        if (widest.is_ieee) format = widest;
      }
    }
  }

  const Network& network_;
  const CircuitOptions& options_;
  std::vector<std::optional<Format>> formats_;  // Nothing while no token is known.
  std::vector<std::vector<size_t>> inputs_;     // These three by process.
  std::vector<std::vector<bool>> may_be_zero_;
  std::vector<std::vector<Range>> indices_;
};

}  // namespace

Range range_of_index(const Process& process, size_t index, const ParameterValues& sizes) {
  const isl::pw_aff function = extend(process.indices[index], rank_of(process.domain));
  const isl::set values = fix_parameters(process.domain.apply(function.as_map()), sizes);
  if (values.is_empty()) return {};
  return {to_int(least_of(values, 0)), to_int(greatest_of(values, 0))};
}

std::vector<Format> channel_formats(const Network& network, const CircuitOptions& options) {
  return RangeFinder(network, options).find();
}

}  // namespace kpnc
