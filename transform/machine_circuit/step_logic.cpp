#include "transform/machine_circuit/step_logic.hpp"

#include <algorithm>
#include <utility>

#include "transform/circuit/datapath/datapath.hpp"
#include "transform/circuit/datapath/operations.hpp"
#include "transform/circuit/datapath/tables.hpp"

namespace kpnc {
namespace {

class LogicBuilder {
 public:
  LogicBuilder(SectionState& state, const Firing& firing, size_t place, Pipeline& pipeline)
      : state_(state),
        machine_(state.machine),
        builder_(state.builder),
        firing_(firing),
        place_(place),
        pipeline_(pipeline) {}

  StepLogic build() && {
    add_datapath();
    builder_.set_location({});
    return std::move(logic_);
  }

 private:
  const Memory& memory(size_t number) const { return machine_.tree.memories[number]; }

  Number read_scalar(size_t number) {
    if (machine_.registers.contains(number))
      return state_.settings.read(*memory(number).array, builder_.constant(0));
    const auto is_written = [&](const Effect& write) { return write.target == number; };
    std::optional<Net>& read = logic_.scalars[number].read;
    if (!read) {
      read = builder_.steady(state_.bits_of(number));
      // If this step does not write the scalar, it needs no pipeline registers: other steps run only while
      // this pipeline is empty.
      builder_.module().cells[*read].is_steady = std::ranges::none_of(firing_.scalars, is_written);
    }
    return state_.numbers.unpack(*read, state_.format_of(number));
  }

  Number read_element(const Expr& load, Net offset) {
    const Memory& array = memory(load.slot);
    if (machine_.registers.contains(load.slot)) return state_.settings.read(*array.array, offset);
    if (array.lifetime == Memory::Lifetime::Constant) {
      std::vector<Value> contents = array.initial;
      contents.resize(static_cast<size_t>(length_of(array)));
      return read_rom(state_.numbers, contents, array.type, offset);
    }
    const Net address = builder_.low_bits(offset, state_.address_bits(load.slot));
    if (state_.is_sliced(load.slot))
      return state_.numbers.unpack(state_.read_slices(load.slot, address), state_.format_of(load.slot));
    std::vector<RamRead>& reads = logic_.rams[load.slot].reads;
    auto same = std::ranges::find(reads, std::optional(address),
                                  [](const RamRead& read) { return read.feedback.address; });
    const Format format = state_.format_of(load.slot);
    if (same == reads.end()) {
      same = reads.insert(same, {{.read = builder_.wire(array.name, Range::of_bits(format.bits())),
                                  .read_delay = state_.numbers.options.timing.ram_delay + kLutDelay,
                                  .address = address}});
    }
    return state_.numbers.unpack(same->feedback.read, format);
  }

  DatapathLeaves leaves_of_datapath() {
    DatapathLeaves leaves;
    leaves.operands.resize(first_lane(machine_, machine_.links.size()), {builder_.constant(0)});
    for (const Effect& take : firing_.takes) {
      const SectionState::LinkEnd end = state_.add_input(take.target);
      logic_.has_token.push_back(end.partner);
      size_t next = first_lane(machine_, take.target);
      for (const Net lane : end.lanes) {
        leaves.operands[next++] = state_.numbers.unpack(lane, format_of(machine_.links[take.target]));
        pipeline_.set_delay(lane, kLutDelay);
      }
    }
    leaves.variable = [this](size_t number) { return read_scalar(number); };
    leaves.load = [this](const Expr& load, Net offset) { return read_element(load, offset); };
    leaves.fail = [this](const Note& check, Net fails) { state_.checks.add(builder_, check, fails); };
    return leaves;
  }

  void add_datapath() {
    std::vector<ExprPtr> roots = {firing_.leaves};
    const auto lists = {&firing_.scalars, &firing_.stores, &firing_.takes, &firing_.gives, &firing_.checks};
    for (const std::vector<Effect>* effects : lists) {
      for (const Effect& effect : *effects) {
        roots.push_back(effect.when);
        roots.insert(roots.end(), effect.values.begin(), effect.values.end());
      }
    }
    const std::vector<Number> values =
        build_datapath(state_.numbers, machine_.tree.kernel, roots, leaves_of_datapath());
    auto next = values.begin();
    logic_.leaves = next++->net;
    const auto built = [&](const Effect& effect, const Format& format, const Type& type, bool has_offset) {
      EffectNets made{&effect, next++->net};
      if (has_offset) made.words = {builder_.low_bits(next++->net, state_.address_bits(effect.target))};
      while (made.words.size() < effect.values.size())
        made.words.push_back(stored_bits(state_.numbers, *next++, format, type));
      std::vector<Net> all = made.words;
      all.insert(all.end(), {made.when, effect.target == place_ ? logic_.leaves : made.when});
      made.all = builder_.together(all);
      return made;
    };
    for (const Effect& write : firing_.scalars) {
      builder_.named(next[1].net, memory(write.target).name);
      logic_.scalars[write.target].write =
          built(write, state_.format_of(write.target), memory(write.target).type, false);
    }
    for (const Effect& store : firing_.stores) {
      const EffectNets write = built(store, state_.format_of(store.target), memory(store.target).type, true);
      if (builder_.value_of(write.when) != 0) logic_.rams[store.target].writes.push_back(write);
    }
    for (const Effect& take : firing_.takes) logic_.takes.push_back(built(take, {}, {}, false));
    for (const Effect& give : firing_.gives)
      logic_.gives.push_back(
          built(give, format_of(machine_.links[give.target]), machine_.links[give.target].type, false));
    for (const Effect& check : firing_.checks) {
      state_.checks.add(builder_, check.note, next->net);
      next += 1 + std::ssize(check.values);
    }
  }

  SectionState& state_;
  const Machine& machine_;
  ModuleBuilder& builder_;
  const Firing& firing_;
  const size_t place_;
  Pipeline& pipeline_;
  StepLogic logic_;
};

}  // namespace

StepLogic step_logic(SectionState& state, const Firing& firing, size_t place, Pipeline& pipeline) {
  return LogicBuilder(state, firing, place, pipeline).build();
}

}  // namespace kpnc
