#include "transform/circuit/netlist/module_builder.hpp"

#include <algorithm>

namespace kpnc {
namespace {

WideInt product(WideInt a, WideInt b) {
  WideInt result = 0;
  ensure(!__builtin_mul_overflow(a, b, &result), "a net has at most 128 bits");
  return result;
}

Range product(const Range& a, const Range& b) {
  const auto [low, high] = std::minmax(
      {product(a.low, b.low), product(a.low, b.high), product(a.high, b.low), product(a.high, b.high)});
  return {low, high};
}

Range bitwise_range(Gate gate, const Range& a, const Range& b) {
  if (gate == Gate::And && (!a.is_signed() || !b.is_signed()))
    return {0, std::min(a.is_signed() ? b.high : a.high, b.is_signed() ? a.high : b.high)};
  const Range all = hull(a, b);
  return all.is_signed() ? Range::of_signed_bits(all.bits()) : Range::of_bits(all.bits());
}

}  // namespace

ModuleBuilder::ModuleBuilder(std::string name) : module_{.name = std::move(name)} {
  input("clk", 1);
  input("rst_n", 1);
}

std::optional<WideInt> ModuleBuilder::value_of(Net net) const {
  return cell(net).gate == Gate::Constant ? std::optional(range(net).low) : std::nullopt;
}

Net ModuleBuilder::append(Cell cell) {
  if (!cell.location.file) cell.location = location_;
  module_.cells.push_back(std::move(cell));
  return module_.cells.size() - 1;
}

Net ModuleBuilder::shared(Cell made) {
  if (made.range.low == made.range.high) return constant(made.range.low);
  const std::pair key(made.gate, made.inputs);
  for (auto [at, end] = known_.equal_range(key); at != end; ++at) {
    const Cell& known = cell(at->second);
    const bool is_same_unit = !made.unit || *known.unit == *made.unit;
    if (known.range == made.range && known.amount == made.amount && known.reset == made.reset && is_same_unit)
      return at->second;
  }
  return known_.emplace(key, append(std::move(made)))->second;
}

Net ModuleBuilder::named(Net net, const std::string& name) {
  if (cell(net).name.empty() && !value_of(net)) module_.cells[net].name = name;
  return net;
}

Net ModuleBuilder::input(const std::string& name, int bits, const Role& role) {
  return input_lane({.name = name, .bits = bits, .role = role});
}

Net ModuleBuilder::input_lane(Port port) {
  ensure(port.bits <= Range::kMostBits, "a wide port is cut into lanes");
  port.net = append({.gate = Gate::Input,
                     .range = Range::of_bits(port.bits),
                     .name = port.lanes > 1 ? port.name + std::to_string(port.lane) : port.name});
  return module_.ports.emplace_back(std::move(port)).net;
}

void ModuleBuilder::output(const std::string& name, Net net, int bits, const Role& role) {
  module_.ports.push_back({.name = name, .net = net, .bits = bits, .is_output = true, .role = role});
}

Net ModuleBuilder::wire(const std::string& name, const Range& range) {
  return append({.gate = Gate::Wire, .range = range, .name = name});
}

void ModuleBuilder::drive(Net wire, Net value) { module_.cells[wire].inputs = {value}; }

Net ModuleBuilder::steady(Net net) {
  if (value_of(net)) return net;
  return append(
      {.gate = Gate::Wire, .range = range(net), .inputs = {net}, .name = cell(net).name, .is_steady = true});
}

Net ModuleBuilder::together(std::vector<Net> nets) {
  return append({.gate = Gate::Join, .range = kCondition, .inputs = std::move(nets)});
}

Net ModuleBuilder::state(const std::string& name, const Range& range, std::optional<WideInt> reset) {
  if (range.low == range.high) return constant(range.low);
  return append({.gate = Gate::Register, .range = range, .reset = reset, .name = name});
}

void ModuleBuilder::update(Net state, Net next, Net enable) {
  if (!value_of(state)) module_.cells[state].inputs = {next, enable};
}

Net ModuleBuilder::delayed(Net net, Net enable, std::optional<WideInt> reset) {
  return shared({.gate = Gate::Register,
                 .range = reset ? hull(range(net), {*reset, *reset}) : range(net),
                 .inputs = {net, enable},
                 .reset = reset,
                 .name = cell(net).name,
                 .location = cell(net).location});
}

void ModuleBuilder::instantiate(Instance instance, Net reset_n) {
  instance.ports.insert(instance.ports.begin(), {{"clk", kClock, 1}, {"rst_n", reset_n, 1}});
  module_.instances.push_back(std::move(instance));
}

Net ModuleBuilder::operate(const Operator& unit, std::vector<Net> operands, int result_bits, int result) {
  return shared({.gate = Gate::Operator,
                 .range = Range::of_bits(result_bits),
                 .inputs = std::move(operands),
                 .amount = result,
                 .unit = std::make_shared<const Operator>(unit)});
}

Net ModuleBuilder::copy(Net net, std::vector<Net> inputs) {
  Cell made = cell(net);
  made.inputs = std::move(inputs);
  return shared(std::move(made));
}

Net ModuleBuilder::constant(WideInt value) {
  const auto [found, is_new] = constants_.try_emplace(value, module_.cells.size());
  if (is_new) append({.gate = Gate::Constant, .range = {value, value}});
  return found->second;
}

Net ModuleBuilder::resize(Net net, const Range& to) {
  if (to.contains(range(net))) return net;
  // Even this range has a wire, which would keep the lowest bit.
  if (to == Range{0, 0}) return constant(0);
  if (const std::optional<WideInt> value = value_of(net)) {
    const WideInt kept = *value & Range::of_bits(to.bits()).high;
    const bool is_negative = to.is_signed() && kept >> (to.bits() - 1) != 0;
    return constant(is_negative ? kept - power_of_two(to.bits()) : kept);
  }
  const Cell& from = cell(net);
  if (from.gate == Gate::ShiftLeft && from.amount >= to.bits()) return constant(0);
  if (from.gate == Gate::Resize && to.bits() <= from.range.bits()) return resize(from.inputs[0], to);
  return shared({.gate = Gate::Resize, .range = to, .inputs = {net}});
}

Net ModuleBuilder::shift_left(Net net, int amount) {
  if (amount == 0) return net;
  const Range shifted = product(range(net), {power_of_two(amount), power_of_two(amount)});
  if (cell(net).gate == Gate::ShiftLeft) return shift_left(cell(net).inputs[0], cell(net).amount + amount);
  return shared({.gate = Gate::ShiftLeft, .range = shifted, .inputs = {net}, .amount = amount});
}

Net ModuleBuilder::shift_right(Net net, int amount) {
  if (amount == 0) return net;
  if (cell(net).gate == Gate::ShiftLeft) {
    const Net inner = cell(net).inputs[0];
    const int left = cell(net).amount - amount;
    return left >= 0 ? shift_left(inner, left) : shift_right(inner, -left);
  }
  if (range(net).is_signed()) amount = std::min(amount, range(net).bits() - 1);
  if (amount >= range(net).bits()) return constant(0);
  const Range shifted{range(net).low >> amount, range(net).high >> amount};
  return shared({.gate = Gate::ShiftRight, .range = shifted, .inputs = {net}, .amount = amount});
}

Net ModuleBuilder::shift_left_by(Net net, Net amount) {
  const auto most = static_cast<int>(range(amount).high);
  if (value_of(amount)) return shift_left(net, most);
  const Range shifted = product(range(net), {1, power_of_two(most)});
  return shared({.gate = Gate::ShiftLeftBy, .range = shifted, .inputs = {net, amount}});
}

Net ModuleBuilder::shift_right_by(Net net, Net amount) {
  if (value_of(amount)) return shift_right(net, static_cast<int>(range(amount).high));
  return shared({.gate = Gate::ShiftRightBy, .range = hull(range(net), {0, 0}), .inputs = {net, amount}});
}

// Folds (x + 1) - 2 into x - 1. Subscripts that count from 1 often have that form.
std::optional<Net> ModuleBuilder::moved_again(Net net, WideInt amount) {
  const Gate gate = cell(net).gate;
  if ((gate != Gate::Add && gate != Gate::Subtract) || !value_of(cell(net).inputs[1])) return std::nullopt;
  const Net start = cell(net).inputs[0];
  const WideInt total = amount + *value_of(cell(net).inputs[1]) * (gate == Gate::Add ? 1 : -1);
  return total < 0 ? subtract(start, constant(-total)) : add(start, constant(total));
}

Net ModuleBuilder::add(Net a, Net b) {
  if (value_of(a)) std::swap(a, b);
  if (value_of(b) == 0) return a;
  if (const std::optional<Net> moved = value_of(b) ? moved_again(a, *value_of(b)) : std::nullopt)
    return *moved;
  if (a == b) return shift_left(a, 1);
  const Range sum{range(a).low + range(b).low, range(a).high + range(b).high};
  for (const auto& [high, low] : {std::pair(a, b), std::pair(b, a)}) {
    const Cell& shifted = cell(high);
    if (shifted.gate == Gate::ShiftLeft && Range::of_bits(shifted.amount).contains(range(low)))
      return shared(
          {.gate = Gate::Join, .range = sum, .inputs = {shifted.inputs[0], low}, .amount = shifted.amount});
  }
  return shared({.gate = Gate::Add, .range = sum, .inputs = {a, b}});
}

Net ModuleBuilder::subtract(Net a, Net b) {
  if (value_of(b) == 0) return a;
  if (a == b) return constant(0);
  if (const std::optional<Net> moved = value_of(b) ? moved_again(a, -*value_of(b)) : std::nullopt)
    return *moved;
  const Range difference{range(a).low - range(b).high, range(a).high - range(b).low};
  return shared({.gate = Gate::Subtract, .range = difference, .inputs = {a, b}});
}

Net ModuleBuilder::multiply(Net a, Net b) {
  Range result = product(range(a), range(b));
  if (a == b) result.low = std::max<WideInt>(result.low, 0);
  return shared({.gate = Gate::Multiply, .range = result, .inputs = {a, b}});
}

Net ModuleBuilder::bitwise(Gate gate, Net a, Net b) {
  if (value_of(a)) std::swap(a, b);
  if (a == b) return gate == Gate::Xor ? constant(0) : a;
  if (const std::optional<WideInt> mask = value_of(b)) {
    if (const std::optional<WideInt> value = value_of(a))
      return constant(gate == Gate::And  ? *value & *mask
                      : gate == Gate::Or ? *value | *mask
                                         : *value ^ *mask);
    if (*mask == 0) return gate == Gate::And ? b : a;
    if (gate == Gate::And && is_power_of_two(*mask + 1)) return low_bits(a, bit_length(*mask));
    if (*mask == 1 && kCondition.contains(range(a))) return gate == Gate::Or ? b : invert(a);
  }
  return shared({.gate = gate, .range = bitwise_range(gate, range(a), range(b)), .inputs = {a, b}});
}

Net ModuleBuilder::invert(Net condition) {
  if (cell(condition).gate == Gate::Not) return cell(condition).inputs[0];
  const Range inverted{1 - range(condition).high, 1 - range(condition).low};
  return shared({.gate = Gate::Not, .range = inverted, .inputs = {condition}});
}

Net ModuleBuilder::equal(Net a, Net b) {
  if (a == b) return constant(1);
  if (range(a).high < range(b).low || range(b).high < range(a).low) return constant(0);
  if (value_of(a)) std::swap(a, b);
  if (value_of(b) && range(a) == kCondition) return value_of(b) == 1 ? a : invert(a);
  return shared({.gate = Gate::Equal, .range = kCondition, .inputs = {a, b}});
}

Net ModuleBuilder::less(Net a, Net b) {
  if (range(a).high < range(b).low) return constant(1);
  if (a == b || range(a).low >= range(b).high) return constant(0);
  if (const std::optional<WideInt> bound = value_of(b)) return less_than_constant(a, *bound);
  if (const std::optional<WideInt> bound = value_of(a)) return invert(less_than_constant(b, *bound + 1));
  return shared({.gate = Gate::Less, .range = kCondition, .inputs = {a, b}});
}

// Most bounds lie at an end of the range, where a test for equality needs no carry chain.
Net ModuleBuilder::less_than_constant(Net net, WideInt bound) {
  const Range values = range(net);
  if (bound == 0) return bit(net, values.bits() - 1);
  if (bound % 2 == 0) return less(shift_right(net, 1), constant(bound / 2));
  if (bound == values.low + 1) return equal(net, constant(values.low));
  if (bound == values.high) return invert(equal(net, constant(bound)));
  return shared({.gate = Gate::Less, .range = kCondition, .inputs = {net, constant(bound)}});
}

Net ModuleBuilder::mux(Net condition, Net if_true, Net if_false) {
  if (value_of(condition) || if_true == if_false) return value_of(condition) == 0 ? if_false : if_true;
  if (cell(condition).gate == Gate::Not) return mux(cell(condition).inputs[0], if_false, if_true);
  const Range all = hull(range(if_true), range(if_false));
  if (all == kCondition && value_of(if_false))
    return value_of(if_false) == 0 ? both(condition, if_true) : either(invert(condition), if_true);
  if (all == kCondition && value_of(if_true))
    return value_of(if_true) == 0 ? both(invert(condition), if_false) : either(condition, if_false);
  return shared({.gate = Gate::Mux, .range = all, .inputs = {condition, if_true, if_false}});
}

}  // namespace kpnc
