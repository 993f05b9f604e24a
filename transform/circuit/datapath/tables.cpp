#include "transform/circuit/datapath/tables.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/timing/process_timing.hpp"
#include "model/run/evaluator.hpp"
#include "transform/circuit/netlist/pairwise.hpp"

namespace kpnc {
namespace {

// A tree of fewer selections stays multiplexers.
constexpr int kFewestChoices = 32;
// A ROM with more address bits is registered, so that it can go into block RAM.
constexpr int kMostBitsInLogic = 6;
constexpr WideInt kMostEntries = 4096;
// The limit for a function that has no operator, and so can only be a ROM.
constexpr WideInt kMostNeededEntries = 65536;

bool has_no_operator(Op op) { return op >= Op::Cbrt && op <= Op::OwnHypot; }

Value value_of(WideInt number, int scale, const Type& type) {
  return type.is_float() ? Value::of_float(std::ldexp(static_cast<double>(number), -scale))
                         : Value::of_int(static_cast<int64_t>(number));
}

}  // namespace

Number read_rom(Numbers& numbers, std::span<const Value> contents, const Type& type, Net offset) {
  ModuleBuilder& builder = numbers.builder;
  const auto last = std::clamp<WideInt>(builder.range(offset).high, 0, std::ssize(contents) - 1);
  if (builder.value_of(offset) || last == 0)
    return numbers.constant(type, contents[static_cast<size_t>(last)]);
  contents = contents.first(static_cast<size_t>(last) + 1);
  ValueRange all = ValueRange::of(type, contents[0]);
  for (const Value& value : contents) all = hull(all, ValueRange::of(type, value));
  const Format format = Format::of(type, all);
  Operator rom{.module = "rom", .operand_bits = Range{0, last}.bits()};
  rom.latency = rom.operand_bits > kMostBitsInLogic ? 1 : 0;
  rom.delay = rom.latency > 0 ? kLutDelay : rom_delay(rom.operand_bits);
  for (const Value& value : contents) rom.contents.push_back(packed(value, format, type));
  return numbers.unpack(builder.operate(rom, {builder.low_bits(offset, rom.operand_bits)}, format.bits()),
                        format);
}

Number chosen_by_offset(Numbers& numbers, std::vector<Number> choices, Net offset, const Type& type) {
  for (int bit = 0; choices.size() > 1; ++bit) {
    choices = pairwise(choices, [&](const Number& even, const Number& odd) {
      return numbers.select(numbers.builder.bit(offset, bit), odd, even, type);
    });
  }
  return choices[0];
}

WideInt Tabulator::entries_for(std::span<const Expr* const> sources) const {
  WideInt entries = 1;
  for (const Expr* source : sources) {
    const WideInt count = range_of(source).high - range_of(source).low + 1;
    // The sources are concatenated, so the range of each but the last is rounded up to a power of two.
    entries *= source == sources.back() ? count : power_of_two(bit_length(count - 1));
    if (entries > kMostNeededEntries) break;
  }
  return entries;
}

bool Tabulator::is_costly(const Expr& node) const {
  const Latencies& chosen = numbers_.options.latencies;
  const bool is_for_timing = numbers_.options.unbuilt != nullptr;
  if (node.op == Op::Call) return kernel_.functions[node.slot].is_math;
  return has_no_operator(node.op) && !(is_for_timing && named_latency(chosen, node.op));
}

// Whether the node is the result of a call that only raises an error. In hardware that result is zero.
bool Tabulator::only_fails(const Expr& node) const {
  if (node.op != Op::Result) return false;
  const Function& function = kernel_.functions[node.operands[0]->slot];
  return function.arguments.empty() && function.body.size() == 1 && function.body[0].kind == Step::Kind::Fail;
}

std::optional<Tabulator::Support> Tabulator::support_of(const Expr& node) const {
  if (node.op == Op::Constant || only_fails(node)) return Support{};
  const bool is_result_of_table = node.op == Op::Result && supports_.contains(node.operands[0].get());
  if (node.op < Op::Select && !is_costly(node) && !is_result_of_table) return std::nullopt;
  Support all{.choices = node.op == Op::Select ? 1 : 0};
  size_t widest = 0;
  for (const ExprPtr& operand : node.operands) {
    const auto found = supports_.find(operand.get());
    if (found == supports_.end()) return std::nullopt;
    for (const Expr* source : found->second.sources) {
      if (std::ranges::count(all.sources, source) == 0) all.sources.push_back(source);
    }
    widest = std::max(widest, found->second.sources.size());
    all.choices = std::min(all.choices + found->second.choices, kFewestChoices);
    all.is_postponed |= found->second.is_postponed;
  }
  const WideInt entries = entries_for(all.sources);
  const bool lacks_operator = has_no_operator(node.op) && is_costly(node);
  const bool may_widen = is_costly(node) || !all.is_postponed;
  if (entries > (lacks_operator || all.is_postponed ? kMostNeededEntries : kMostEntries) &&
      all.sources.size() > widest)
    return std::nullopt;
  if ((all.sources.size() > widest && !may_widen) || all.sources.size() > 2) return std::nullopt;
  const bool has_many_choices =
      node.op == Op::Select && all.choices >= kFewestChoices && all.sources.size() == 1;
  all.is_postponed |= lacks_operator || (entries <= kMostEntries && (is_costly(node) || has_many_choices));
  return node.op == Op::Call && !all.is_postponed ? std::nullopt : std::optional(all);
}

bool Tabulator::postpones(const ExprPtr& node) {
  const std::optional<Support> support = support_of(*node);
  if (support) supports_[node.get()] = *support;
  return support && support->is_postponed;
}

void Tabulator::note_built(const ExprPtr& node) {
  if (node->op == Op::Call || only_fails(*node)) return;
  const Number& number = values_.at(node.get())[0];
  if (number.is_ieee || number.negative_zero) return;
  const Expr* const itself = node.get();
  const WideInt own = entries_for({&itself, 1});
  const auto known = supports_.find(itself);
  // A node that is narrower than its sources becomes a source itself. Comparisons and selections do not, so
  // that a tree of them can become one ROM.
  const bool is_narrower =
      known != supports_.end() && node->type != Kind::Bool && node->op != Op::Select &&
      (2 * own <= entries_for(known->second.sources) || known->second.sources.size() > 1);
  if (own <= kMostNeededEntries && (known == supports_.end() || is_narrower)) supports_[itself] = {{itself}};
}

// A copy of the graph in which source k is Op::Operand k.
ExprPtr Tabulator::on_sources(const ExprPtr& root, std::span<const Expr* const> sources) const {
  std::unordered_map<const Expr*, ExprPtr> copies;
  for (size_t at = 0; at < sources.size(); ++at)
    copies[sources[at]] = make_leaf(Op::Operand, sources[at]->type, at);
  for (std::vector<ExprPtr> stack = {root}; !stack.empty();) {
    const ExprPtr node = stack.back();
    if (only_fails(*node)) copies[node.get()] = make_constant(node->type);
    const size_t height = stack.size();
    if (!copies.contains(node.get())) {
      std::ranges::copy_if(node->operands, std::back_inserter(stack),
                           [&](const ExprPtr& operand) { return !copies.contains(operand.get()); });
      if (stack.size() > height) continue;
      Expr copy = *node;
      for (ExprPtr& operand : copy.operands) operand = copies.at(operand.get());
      copies[node.get()] = std::make_shared<const Expr>(std::move(copy));
    }
    stack.pop_back();
  }
  return copies.at(root.get());
}

void Tabulator::complete(const ExprPtr& node) {
  if (values_.contains(node.get())) return;
  ModuleBuilder& builder = numbers_.builder;
  const std::vector<const Expr*> sources = supports_.at(node.get()).sources;
  Net offset = builder.constant(0);
  std::vector<int> shifts = {0};
  for (const Expr* source : sources) {
    const Net rank = builder.subtract(values_.at(source)[0].net, builder.constant(range_of(source).low));
    offset = builder.add(builder.shift_left(rank, shifts.back()), offset);
    shifts.push_back(shifts.back() + bit_length(builder.range(rank).high));
  }
  const ExprPtr function = on_sources(node, sources);
  Tape tape({&function, 1});
  const LinkedCode none;
  Evaluator evaluator(kernel_, none);
  std::vector<Value> contents;
  for (WideInt entry = 0; entry <= builder.range(offset).high; ++entry) {
    Leaves leaves;
    for (size_t at = 0; at < sources.size(); ++at) {
      const Range range = range_of(sources[at]);
      const WideInt rank = (entry & (power_of_two(shifts[at + 1]) - 1)) >> shifts[at];
      leaves.operands.push_back(value_of(std::min(range.low + rank, range.high),
                                         values_.at(sources[at])[0].scale, sources[at]->type));
    }
    contents.push_back(evaluator.evaluate(tape, leaves)[0]);
  }
  values_[node.get()] = {read_rom(numbers_, contents, node->type, offset)};
}

}  // namespace kpnc
