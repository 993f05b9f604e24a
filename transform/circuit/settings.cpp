#include "transform/circuit/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "transform/circuit/datapath/tables.hpp"
#include "transform/circuit/netlist/ram_operator.hpp"

namespace kpnc {
namespace {

constexpr int kWordBits = 32;
constexpr int64_t kMostWords = 1 << 20;
// A longer array that is read at a variable offset is copied into a RAM.
constexpr int64_t kLongestInRegisters = 8;

}  // namespace

RegisterMap register_map(const Kernel& kernel, const StreamWishes& wishes, const ParameterValues& sizes,
                         const isl::set& valid) {
  RegisterMap map;
  const auto add = [&](RegisterPort port) {
    const int64_t words = port.count * port.words_each();
    const auto alignment = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(words)));
    port.first_word = (map.words + alignment - 1) / alignment * alignment;
    map.words = port.first_word + words;
    if (map.words > kMostWords)
      throw UserError(
          "too-large", kernel.location,
          fmt::format("with {}, the registers pass the limit of {} words", port.variable, kMostWords),
          "Let it stream.");
    if (words > 0) map.ports.push_back(std::move(port));
  };
  ParameterValues largest = sizes;
  for (const std::string& name : kernel.parameters) {
    if (sizes.contains(name)) continue;
    const isl::pw_aff size = parameter_aff(name).intersect_params(valid);
    add({.variable = name,
         .type = Kind::U32,
         .shape = {1, 1},
         .values = {to_int(least_of(size)), to_int(greatest_of(size))}});
    largest[name] = to_int(greatest_of(size));
  }
  for (const Binding& argument : kernel.arguments) {
    for (const std::optional<size_t>& array : {argument.array, argument.imaginary}) {
      if (!array || !wishes.registers.contains(argument.name)) continue;
      const std::vector<int64_t> shape = shape_at(kernel, *array, largest);
      add({port_variable(kernel, *array, false), array, argument.type, shape,
           kernel.notation == Notation::C ? StreamOrder::Rows : StreamOrder::Columns,
           std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies())});
    }
  }
  return map;
}

const Settings::Bus& Settings::bus() {
  ModuleBuilder& builder = numbers.builder;
  const auto input = [&](const char* name, int bits, Role::Signal signal) {
    return builder.input(name, bits, {Role::Joint::Settings, 0, signal});
  };
  if (!bus_) {
    bus_ = {input("setting_write", 1, Role::Signal::Valid),
            input("setting_address", numbers.options.registers.address_bits(), Role::Signal::Address),
            input("setting_data", kWordBits, Role::Signal::Data)};
  }
  return *bus_;
}

Net Settings::word_in_register(const RegisterPort& port, int64_t word, int bits) {
  ModuleBuilder& builder = numbers.builder;
  const auto [found, is_new] = words_.try_emplace(port.first_word + word);
  if (!is_new) return found->second;
  const Net held = builder.state(port.count == 1 ? port.variable : fmt::format("{}_{}", port.variable, word),
                                 Range::of_bits(bits));
  const Net is_addressed = builder.equal(bus().address, builder.constant(port.first_word + word));
  builder.update(held, builder.low_bits(bus().data, bits), builder.both(bus().write, is_addressed));
  return found->second = builder.steady(held);
}

Net Settings::word_in_ram(const RegisterPort& port, int64_t half, int bits, Net offset) {
  ModuleBuilder& builder = numbers.builder;
  const int address_bits = Range{0, port.count - 1}.bits(), shift = port.words_each() == 2 ? 1 : 0;
  const auto [found, is_new] = tables_.try_emplace(port.first_word + half);
  if (is_new) {
    const int span = address_bits + shift;
    Net writes =
        builder.equal(builder.shift_right(bus().address, span), builder.constant(port.first_word >> span));
    if (shift > 0)
      writes = builder.both(writes, builder.equal(builder.bit(bus().address, 0), builder.constant(half)));
    found->second = {
        builder.steady(builder.both(bus().write, writes)),
        builder.steady(builder.low_bits(builder.shift_right(bus().address, shift), address_bits)),
        builder.steady(builder.low_bits(bus().data, bits))};
  }
  // The depth is a power of two, since writes to other registers just past the table's end reach this RAM
  // too.
  const Operator ram = ram_operator(bits, int64_t{1} << address_bits, 1);
  const Bus& port_of_bank = found->second;
  return builder.named(builder.operate(ram,
                                       {builder.low_bits(offset, address_bits), port_of_bank.write,
                                        port_of_bank.address, port_of_bank.data},
                                       bits),
                       port.variable);
}

Number Settings::element(const RegisterPort& port, const std::function<Net(int64_t, int)>& word) {
  ModuleBuilder& builder = numbers.builder;
  Net bits = word(0, std::min(port.type.bits(), kWordBits));
  if (port.words_each() == 2) bits = builder.add(builder.shift_left(word(1, kWordBits), kWordBits), bits);
  return numbers.unpack(bits, Format::of(port.type));
}

Number Settings::read(size_t array, Net offset) {
  const RegisterPort& port = *numbers.options.registers.find(array);
  const Range offsets = numbers.builder.range(offset);
  const auto in_registers = [&](WideInt at) {
    const int64_t first =
        static_cast<int64_t>(std::clamp<WideInt>(at, 0, port.count - 1)) * port.words_each();
    return element(port, [&](int64_t half, int bits) { return word_in_register(port, first + half, bits); });
  };
  if (offsets.low == offsets.high) return in_registers(offsets.low);
  if (port.count > kLongestInRegisters)
    return element(port, [&](int64_t half, int bits) { return word_in_ram(port, half, bits, offset); });
  std::vector<Number> choices;
  while (std::ssize(choices) < port.count) choices.push_back(in_registers(std::ssize(choices)));
  return chosen_by_offset(numbers, choices, offset, port.type);
}

Net Settings::size(const std::string& name) {
  const auto [found, is_new] = sizes_.try_emplace(name);
  if (!is_new) return found->second;
  ModuleBuilder& builder = numbers.builder;
  const std::vector<RegisterPort>& ports = numbers.options.registers.ports;
  const auto port = std::ranges::find_if(
      ports, [&](const RegisterPort& one) { return !one.array && one.variable == name; });
  ensure(port != ports.end(), "a register sets each size that is not fixed");
  const Net given = builder.input("size_" + identifier(name), port->values.bits(),
                                  {Role::Joint::Size, static_cast<size_t>(port - ports.begin())});
  return found->second = builder.steady(builder.resize(given, port->values));
}

}  // namespace kpnc
