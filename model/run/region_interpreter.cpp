#include "model/run/region_interpreter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "model/run/interpreter.hpp"
#include "model/run/routines.hpp"
#include "model/scalar/number_types.hpp"
#include "model/support/limits.hpp"

namespace kpnc {
namespace {

using Extents = std::vector<int64_t>;

struct Contents {
  Value scalar;
  Extents extents;  // The fastest-varying dimension first.
  size_t element_bytes = 0;
  std::vector<std::byte> elements;
};

struct Prepared {
  const Region* region;
  Tape tape;
  std::vector<Prepared> body, otherwise;
};

std::vector<Prepared> prepare(const Regions& regions) {
  std::vector<Prepared> all;
  for (const Region& region : regions)
    all.push_back({&region, Tape(roots_of(region)), prepare(region.body), prepare(region.otherwise)});
  return all;
}

// Copies the elements whose subscripts lie inside both arrays.
void copy_box(const Contents& from, Contents& to) {
  const std::function<void(size_t, int64_t, int64_t)> copy = [&](size_t dimension, int64_t source,
                                                                 int64_t target) {
    const int64_t count = std::min(from.extents[dimension], to.extents[dimension]);
    source *= from.extents[dimension];
    target *= to.extents[dimension];
    for (int64_t at = 0; dimension > 0 && at < count; ++at) copy(dimension - 1, source + at, target + at);
    const auto bytes = static_cast<int64_t>(to.element_bytes);
    if (dimension == 0)
      std::copy_n(from.elements.begin() + source * bytes, count * bytes,
                  to.elements.begin() + target * bytes);
  };
  copy(to.extents.size() - 1, 0, 0);
}

class RegionInterpreter {
 public:
  RegionInterpreter(const RegionTree& tree, const LinkedCode& linked, int64_t most_steps)
      : tree_(tree),
        linked_(linked),
        most_steps_(most_steps),
        evaluator_(tree.kernel, linked),
        body_(prepare(tree.body)),
        memories_(tree.memories.size()) {}

  void follow_plan(PlanCounts& counts) { counts_ = &counts; }

  RunData call(const RunData& inputs) {
    check_parameters(tree_.kernel, inputs.parameters);
    // Scalars first, since the extents of arrays are read from them.
    for (const bool is_scalar : {true, false}) {
      for (size_t at = 0; at < memories_.size(); ++at) {
        const Memory& memory = tree_.memories[at];
        if (memory.is_scalar() == is_scalar && (is_first_call_ || memory.lifetime == Memory::Lifetime::Call))
          start(at, inputs);
      }
    }
    is_first_call_ = false;
    steps_left_ = most_steps_;
    ensure(!run(body_), "a Leave is inside what it leaves");
    return outputs(inputs.parameters);
  }

 private:
  using Exit = std::optional<size_t>;  // The label of what is being left.

  void take_steps(double count, const Location& location) {
    if (count > static_cast<double>(steps_left_))
      throw UserError("endless-run", location,
                      fmt::format("the call has not ended after {} steps", most_steps_));
    steps_left_ -= static_cast<int64_t>(count);
  }

  Contents with_room(size_t number, Extents extents, const Location& location) const {
    const Memory& memory = tree_.memories[number];
    Contents made{.element_bytes = linked_.size_of(memory.type)};
    auto bytes = static_cast<double>(made.element_bytes);
    for (const int64_t extent : extents) bytes *= static_cast<double>(extent);
    const auto refusal = [&] {
      return UserError("no-memory", location,
                       fmt::format("there is not enough memory for {} ({})",
                                   memory.name.empty() ? "a part of this expression" : memory.name,
                                   fmt::join(extents, "x")));
    };
    if (bytes > static_cast<double>(limits::kArrayBytes)) throw refusal();
    try {
      made.elements.resize(static_cast<size_t>(bytes));
    } catch (const std::bad_alloc&) {
      throw refusal();
    }
    if (tree_.kernel.notation == Notation::C) std::ranges::reverse(extents);
    made.extents = std::move(extents);
    return made;
  }

  void start(size_t number, const RunData& inputs) {
    const Memory& memory = tree_.memories[number];
    Tape tape(memory.extents);
    evaluate(tape);
    Extents extents;
    for (size_t at = 0; at < memory.extents.size(); ++at) extents.push_back(tape.root(at).as_int());
    Contents& contents = memories_[number] = with_room(number, extents, memory.location);
    for (size_t at = 0; at < memory.initial.size(); ++at) {
      store_value(memory.type, memory.initial[at], &contents.elements.at(at * contents.element_bytes),
                  contents.element_bytes);
    }
    if (memory.array && tree_.kernel.arrays[*memory.array].is_input) {
      const std::vector<std::byte>& given = inputs.arrays.at(*memory.array);
      ensure(given.size() == contents.elements.size(), "an input has its array's size");
      std::ranges::copy(given, contents.elements.begin());
    }
    if (!memory.is_scalar()) return;
    contents.scalar = load_value(memory.type, contents.elements.data(), contents.element_bytes);
    if (memory.size && std::ranges::count(tree_.kernel.parameters, *memory.size) > 0)
      contents.scalar = Value::of_int(inputs.parameters.at(*memory.size));
  }

  RunData outputs(const ParameterValues& parameters) {
    RunData made{.parameters = parameters, .warning = std::exchange(warning_, std::nullopt)};
    for (size_t at = 0; at < memories_.size(); ++at) {
      if (tree_.memories[at].size) made.parameters[*tree_.memories[at].size] = memories_[at].scalar.as_int();
    }
    for (size_t at = 0; at < memories_.size(); ++at) {
      const Memory& memory = tree_.memories[at];
      if (!memory.array || !tree_.kernel.arrays[*memory.array].is_output) continue;
      Contents& contents = memories_[at];
      if (memory.is_scalar())
        store_value(memory.type, contents.scalar, contents.elements.data(), contents.element_bytes);
      if (memory.is_resizable) {
        Extents extents;
        for (const IndexExpr& extent : extents_of(tree_.kernel, *memory.array))
          extents.push_back(kpnc::evaluate(at_sizes(extent, made.parameters)));
        Contents exact = with_room(at, extents, memory.location);
        copy_box(contents, exact);
        made.arrays[*memory.array] = std::move(exact.elements);
      } else {
        made.arrays[*memory.array] = contents.elements;
      }
    }
    return made;
  }

  std::byte* locate(size_t number, const Tape& tape, std::span<const size_t> subscripts) {
    Contents& contents = memories_[number];
    const size_t rank = subscripts.size();
    uint64_t offset = tape.value(subscripts[0]).bits;
    bool is_inside = true;
    if (rank > 1) offset = 0;
    for (size_t at = rank; rank > 1 && at-- > 0;) {
      const size_t which = tree_.kernel.notation == Notation::C ? rank - 1 - at : at;
      const uint64_t subscript = tape.value(subscripts[which]).bits;
      is_inside = is_inside && subscript < static_cast<uint64_t>(contents.extents[at]);
      offset = offset * static_cast<uint64_t>(contents.extents[at]) + subscript;
    }
    ensure(is_inside && offset < contents.elements.size() &&
               offset * contents.element_bytes < contents.elements.size(),
           "an access stays in its memory");
    return &contents.elements[offset * contents.element_bytes];
  }

  void evaluate(Tape& tape) {
    evaluator_.evaluate_with(tape, [&](const Tape::Entry& entry, Value& value) {
      const Expr& node = *entry.node;
      if (node.op == Op::Variable) {
        value = memories_[node.slot].scalar;
      } else if (tape.value(entry.first_operand).as_bool()) {
        reload(value, node.type, locate(node.slot, tape, std::span(entry.operands).subspan(1)),
               memories_[node.slot].element_bytes);
      } else {
        value = {};
      }
    });
  }

  void assign(const Region& region, const Tape& tape) {
    size_t next = region.values.size();
    for (const Store& store : region.stores) {
      const std::span<const size_t> subscripts =
          std::span(tape.roots()).subspan(next, store.subscripts.size());
      next += subscripts.size();
      const Value& value = tape.root(next++);
      Contents& contents = memories_[store.memory];
      if (subscripts.empty()) {
        contents.scalar = value;
      } else {
        store_value(store.value->type, value, locate(store.memory, tape, subscripts), contents.element_bytes);
      }
    }
  }

  void give_room(const Region& region, const Tape& tape) {
    const Memory& memory = tree_.memories[region.memory];
    const bool keeps = region.kind == Region::Kind::Reserve;
    Extents extents;
    bool fits = true;
    for (size_t at = 0; at < memory.extents.size(); ++at) {
      const int64_t room = memories_[memory.extents[at]->slot].scalar.as_int();
      const int64_t wanted = std::max<int64_t>(tape.root(at).as_int(), 0);
      fits = fits && wanted <= room;
      extents.push_back(!keeps ? wanted : wanted <= room ? room : std::max(wanted, 2 * room));
    }
    if (fits) return;
    if (most_steps_ < INT64_MAX)
      take_steps(std::accumulate(extents.begin(), extents.end(), 1.0, std::multiplies()), region.location);
    Contents larger = with_room(region.memory, extents, region.location);
    if (keeps) copy_box(memories_[region.memory], larger);
    memories_[region.memory] = std::move(larger);
    for (size_t at = 0; at < extents.size(); ++at)
      memories_[memory.extents[at]->slot].scalar = Value::of_int(extents[at]);
  }

  void call_routine(const Region& call, int64_t length) {
    take_steps(static_cast<double>(length), call.location);
    std::vector<std::span<std::byte>> arrays;
    for (const size_t array : call.arrays) arrays.emplace_back(memories_[array].elements);
    if (length > 0) run_routine(call.routine, tree_.memories[call.arrays[0]].type, arrays, length);
  }

  Exit count(Prepared& loop) {
    const int64_t step = loop.region->step;
    const int64_t last = loop.tape.root(1).as_int();
    for (int64_t at = loop.tape.root(0).as_int(); step > 0 ? at <= last : at >= last; at += step) {
      take_steps(1, loop.region->location);
      memories_[loop.region->memory].scalar = Value::of_int(at);
      if (const Exit exit = run(loop.body)) return exit;
    }
    return std::nullopt;
  }

  void scramble(size_t number) {
    const Memory& memory = tree_.memories[number];
    Contents& contents = memories_[number];
    std::ranges::fill(contents.elements, std::byte(memory.type == Kind::Bool ? 1 : 0x5a));
    if (memory.is_scalar())
      contents.scalar = load_value(memory.type, contents.elements.data(), contents.element_bytes);
  }

  void scramble_all(const std::vector<size_t>& memories) {
    for (const size_t number : memories) scramble(number);
    for (const size_t number : memories) {
      const Memory& memory = tree_.memories[number];
      if (!memory.is_resizable) continue;
      memories_[number] = with_room(number, Extents(memory.extents.size()), memory.location);
      for (const ExprPtr& extent : memory.extents) memories_[extent->slot].scalar = {};
    }
  }

  // If several iterations fail, the earliest one's error is thrown, as in a forward run.
  Exit count_backwards(Prepared& loop, const std::vector<size_t>& private_memories) {
    ++counts_->parallel_loops;
    const int64_t step = loop.region->step, first = loop.tape.root(0).as_int();
    const int64_t trips = (loop.tape.root(1).as_int() - first + step) / step;
    std::exception_ptr failure;
    for (int64_t trip = trips - 1; trip >= 0; --trip) {
      scramble_all(private_memories);
      memories_[loop.region->memory].scalar = Value::of_int(first + trip * step);
      try {
        ensure(!run(loop.body), "no Leave ends a parallel loop");
      } catch (const UserError&) {
        failure = std::current_exception();
      }
    }
    if (failure) std::rethrow_exception(failure);
    scramble_all(private_memories);
    return std::nullopt;
  }

  // Returns false, with nothing done, unless the nest's guard and context hold.
  bool run_program(const StaticNest& nest) {
    const Kernel& kernel = nest.program.kernel;
    Tape guard({&nest.guard, 1}), parameters(nest.parameters);
    evaluate(guard);
    evaluate(parameters);
    RunData data;
    for (size_t at = 0; at < kernel.parameters.size(); ++at)
      data.parameters[kernel.parameters[at]] = parameters.root(at).as_int();
    if (!guard.root(0).as_bool() || fix_parameters(kernel.context, data.parameters).is_empty()) return false;
    ++counts_->nests;
    for (size_t array = 0; array < kernel.arrays.size(); ++array) {
      const std::optional<size_t> memory = nest.memories[array];
      if (!memory) continue;
      Contents& contents = memories_[*memory];
      if (contents.extents.empty())
        store_value(kernel.arrays[array].type, contents.scalar, contents.elements.data(),
                    contents.element_bytes);
      const auto count =
          static_cast<size_t>(kpnc::evaluate(at_sizes(element_count(kernel, array), data.parameters)));
      ensure(count * contents.element_bytes <= contents.elements.size(), "a nest's array lies in its memory");
      data.arrays[array].assign(contents.elements.data(),
                                contents.elements.data() + count * contents.element_bytes);
    }
    for (const auto& [array, elements] : interpret(nest.program, data, linked_).arrays) {
      Contents& contents = memories_[nest.memories[array].value()];
      std::ranges::copy(elements, contents.elements.begin());
      if (contents.extents.empty())
        contents.scalar = load_value(kernel.arrays[array].type, elements.data(), elements.size());
    }
    return true;
  }

  Exit run(std::vector<Prepared>& regions) {
    for (Prepared& prepared : regions) {
      const Exit exit = run(prepared);
      if (exit && (exit != prepared.region->label || prepared.region->kind == Region::Kind::Leave))
        return exit;
    }
    return std::nullopt;
  }

  Exit run(Prepared& prepared) {
    const Region& region = *prepared.region;
    Tape& tape = prepared.tape;
    --steps_left_;
    evaluate(tape);
    switch (region.kind) {
      case Region::Kind::Assign: assign(region, tape); return std::nullopt;
      case Region::Kind::Discard:
      case Region::Kind::Reserve:
        if (tree_.memories[region.memory].is_resizable) give_room(region, tape);
        return std::nullopt;
      case Region::Kind::If: return run(tape.root(0).as_bool() ? prepared.body : prepared.otherwise);
      case Region::Kind::For:
        return counts_ != nullptr && region.private_memories
                   ? count_backwards(prepared, *region.private_memories)
                   : count(prepared);
      case Region::Kind::Repeat:
        while (true) {
          take_steps(1, region.location);
          if (const Exit exit = run(prepared.body)) return exit;
        }
      case Region::Kind::Block: return run(prepared.body);
      case Region::Kind::Nest:
        return counts_ != nullptr && run_program(*region.nest) ? std::nullopt : run(prepared.body);
      case Region::Kind::Call: call_routine(region, tape.root(0).as_int()); return std::nullopt;
      case Region::Kind::Leave: return region.label;
      case Region::Kind::Warn: warning_ = {region.location, region.message}; return std::nullopt;
      case Region::Kind::Take:
      case Region::Kind::Give: throw InternalError("only a Machine has links");
      case Region::Kind::Fail: break;
    }
    std::string message = region.message;
    for (size_t at = 0; at < region.values.size(); ++at)
      message.replace(message.find("{}"), 2, std::to_string(tape.root(at).as_int()));
    throw UserError("run-stopped", region.location, message);
  }

  const RegionTree& tree_;
  const LinkedCode& linked_;
  const int64_t most_steps_;
  int64_t steps_left_ = 0;
  Evaluator evaluator_;
  std::vector<Prepared> body_;
  std::vector<Contents> memories_;
  std::optional<Note> warning_;
  bool is_first_call_ = true;
  PlanCounts* counts_ = nullptr;  // Set by follow_plan.
};

}  // namespace

std::vector<RunData> interpret(const RegionTree& tree, std::span<const RunData> calls,
                               const LinkedCode& linked, int64_t most_steps) {
  RegionInterpreter interpreter(tree, linked, most_steps);
  std::vector<RunData> outputs;
  for (const RunData& inputs : calls) outputs.push_back(interpreter.call(inputs));
  return outputs;
}

std::vector<RunData> interpret_as_planned(const RegionTree& tree, std::span<const RunData> calls,
                                          PlanCounts& counts) {
  const LinkedCode linked;
  RegionInterpreter interpreter(tree, linked, INT64_MAX);
  interpreter.follow_plan(counts);
  std::vector<RunData> outputs;
  for (const RunData& inputs : calls) outputs.push_back(interpreter.call(inputs));
  return outputs;
}

}  // namespace kpnc
