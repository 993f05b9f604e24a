#include "transform/machine/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analysis/regions/flow_ranges.hpp"
#include "model/program/array_data.hpp"
#include "transform/machine/simplify.hpp"

namespace kpnc::machine_plan {
namespace {

constexpr int64_t kLongestArray = int64_t{1} << 24;

StreamOrder natural_order(const Kernel& kernel) {
  return kernel.notation == Notation::C ? StreamOrder::Rows : StreamOrder::Columns;
}

bool is_vector(const Memory& memory) {
  return std::ranges::count_if(memory.extents,
                               [](const ExprPtr& extent) { return constant_value(extent) != 1; }) <= 1;
}

std::optional<StreamOrder> pinned_for(const Draft& draft, size_t memory,
                                      const std::map<std::string, StreamOrder>& pinned) {
  const Kernel& kernel = draft.tree.kernel;
  const std::optional<size_t>& array = draft[memory].array;
  for (const std::vector<Binding>* bindings : {&kernel.arguments, &kernel.results}) {
    for (const Binding& binding : *bindings) {
      if (array && (binding.array == array || binding.imaginary == array) && pinned.contains(binding.name))
        return pinned.at(binding.name);
    }
  }
  return std::nullopt;
}

// The order in which the first of the user's innermost loops walks over an argument or a result.
std::optional<StreamOrder> order_of_loops(const Draft& draft) {
  std::optional<StreamOrder> order;
  for_each_region(draft.tree.body, [&](const Region& loop) {
    if (loop.kind != Region::Kind::For || draft[loop.memory].name.empty() || holds_loop(loop.body)) return;
    for_each_region(loop.body, [&](const Region& region) {
      for (const auto& [memory, subscripts, is_write] : accesses_of(region)) {
        if (order || subscripts.size() < 2 || !draft[memory].array || is_vector(draft[memory])) continue;
        const bool moves_down = reads_any(subscripts[0], {loop.memory});
        if (moves_down != reads_any(subscripts[1], {loop.memory}))
          order = moves_down ? StreamOrder::Columns : StreamOrder::Rows;
      }
    });
  });
  return order;
}

// Reverses the loop order of statements such as `c = a + b`. Those are nests of loops with nameless counters,
// whose iterations are independent.
void reverse_whole_array_loops(const Draft& draft, Regions& regions) {
  for (Region& outer : regions) {
    std::vector<Region*> nest;
    for (Region* loop = &outer; trips_of(*loop) && !loop->label && draft[loop->memory].name.empty();
         loop = loop->body.data()) {
      nest.push_back(loop);
      if (loop->body.size() != 1) break;
    }
    const MemorySet written = nest.empty() ? MemorySet() : memories_written(draft.tree, nest.back()->body);
    const auto is_ordered = [&](const Region& region) {
      const auto is_partial = [&](const Store& store) {
        return std::ranges::any_of(nest, [&](const Region* loop) {
          return !memories_read(store.subscripts).contains(loop->memory);
        });
      };
      return is_loop(region) || std::ranges::any_of(region.stores, is_partial) ||
             std::ranges::any_of(roots_of(region),
                                 [&](const ExprPtr& root) { return reads_any(root, written); });
    };
    if (nest.size() < 2 || any_region(nest.back()->body, is_ordered)) {
      reverse_whole_array_loops(draft, outer.body);
      reverse_whole_array_loops(draft, outer.otherwise);
      continue;
    }
    for (size_t at = 0; 2 * at + 1 < nest.size(); ++at) {
      Region &one = *nest[at], &other = *nest[nest.size() - 1 - at];
      std::swap(one.values, other.values);
      std::swap(one.memory, other.memory);
      std::swap(one.step, other.step);
    }
  }
}

ExprPtr offset_in(const Memory& memory, StreamOrder order, StreamOrder natural,
                  std::vector<ExprPtr> subscripts) {
  std::vector<ExprPtr> extents = memory.extents;
  if (subscripts.size() < extents.size()) {
    if (order == natural || is_vector(memory)) return subscripts[0];
    ExprPtr rest = subscripts[0];
    subscripts.resize(extents.size());
    for (size_t step = 0; step < extents.size(); ++step) {
      const size_t at = natural == StreamOrder::Columns ? step : extents.size() - 1 - step;
      subscripts[at] = make_op(Op::Rem, {rest, extents[at]});
      rest = make_op(Op::Div, {rest, extents[at]});
    }
  }
  if (order == StreamOrder::Columns) {
    std::ranges::reverse(extents);
    std::ranges::reverse(subscripts);
  }
  ExprPtr offset = make_int64(0);
  for (size_t at = 0; at < extents.size(); ++at) {
    const int64_t extent = extents[at]->value.as_int();
    if (extent != 1)
      offset = is_zero(offset) ? subscripts[at] : make_op(Op::Add, {times(offset, extent), subscripts[at]});
  }
  return offset;
}

void flatten(Draft& draft, const Orders& orders) {
  const StreamOrder natural = natural_order(draft.tree.kernel);
  const auto is_due = [&](size_t memory) {
    return draft[memory].extents.size() > 1 && !draft[memory].is_resizable;
  };
  const auto offset = [&](size_t memory, std::vector<ExprPtr> subscripts) {
    return std::vector{offset_in(draft[memory], orders.at(memory), natural, std::move(subscripts))};
  };
  edit_each(draft.tree.body, [&](Region& region) {
    rewrite_roots(region, [&](const ExprPtr& node) {
      if (node->op != Op::Load || !is_due(node->slot)) return node;
      return make_load(node->slot, node->type, node->operands[0],
                       offset(node->slot, {node->operands.begin() + 1, node->operands.end()}),
                       node->location);
    });
    for (Store& store : region.stores) {
      if (is_due(store.memory)) store.subscripts = offset(store.memory, store.subscripts);
    }
  });
  for (size_t at = 0; at < draft.tree.memories.size(); ++at) {
    if (is_due(at)) draft.tree.memories[at].extents = {make_int64(length_of(draft[at]))};
  }
}

[[noreturn]] void refuse_size(const Memory& memory, const Location& location) {
  throw UserError("no-hardware", location,
                  fmt::format("{} has no bound on its size that a memory on a chip could meet",
                              memory.name.empty() ? "a part of this expression" : memory.name),
                  "Create it at its largest size, and keep the count of its elements beside it.");
}

[[noreturn]] void refuse_as_too_long(const Memory& memory) {
  throw UserError("too-large", memory.location,
                  fmt::format("{} is larger than the limit of {} elements for a memory on a chip",
                              memory.name.empty() ? "a part of this expression" : memory.name, kLongestArray),
                  "Call the kernel on smaller blocks of its data.");
}

// Gives each array that grows at run time the largest size that range analysis allows it.
void fix_rooms(Draft& draft) {
  const FlowRanges ranges = flow_ranges(draft.tree);
  std::map<size_t, int64_t> rooms;  // By the scalar that holds an extent.
  edit_each(draft.tree.body, [&](Region& region) {
    if (region.kind != Region::Kind::Discard && region.kind != Region::Kind::Reserve) return;
    const Memory& memory = draft[region.memory];
    for (size_t at = 0; memory.is_resizable && ranges.values.contains(&region) && at < memory.extents.size();
         ++at) {
      const ValueRange::Bound most = ranges.values.at(&region)[at].high;
      if (most > kLongestArray) refuse_size(memory, region.location);
      int64_t& room = rooms[memory.extents[at]->slot];
      room = std::max(room, static_cast<int64_t>(std::max(most, 0.0L)));
    }
    region.values.clear();
    if (region.kind == Region::Kind::Reserve) region.kind = Region::Kind::Block;
  });
  for (Memory& memory : draft.tree.memories) {
    if (!std::exchange(memory.is_resizable, false)) continue;
    double length = 1;
    for (ExprPtr& extent : memory.extents) {
      extent = make_int64(rooms[extent->slot]);
      length *= static_cast<double>(extent->value.as_int());
    }
    if (length > kLongestArray) refuse_size(memory, memory.location);
    if (!memory.array) continue;
    std::vector<int64_t> shape;
    for (const IndexExpr& extent : extents_of(draft.tree.kernel, *memory.array))
      shape.push_back(evaluate(extent));
    if (!std::ranges::equal(shape, memory.extents, {}, {},
                            [](const ExprPtr& extent) { return extent->value.as_int(); }))
      refuse_size(memory, memory.location);
  }
  rewrite_all(draft.tree.body, [&](const ExprPtr& node) {
    return node->op == Op::Variable && rooms.contains(node->slot) ? make_int64(rooms.at(node->slot)) : node;
  });
}

}  // namespace

void fix_sizes(RegionTree& tree, const ParameterValues& sizes) {
  check_parameters(tree.kernel, sizes);
  const auto fixed = [&](const ExprPtr& node) {
    const std::optional<std::string>& size =
        node->op == Op::Variable ? tree.memories[node->slot].size : std::nullopt;
    return size && sizes.contains(*size) ? make_int64(sizes.at(*size)) : node;
  };
  rewrite_all(tree.body, fixed);
  for (Memory& memory : tree.memories) memory.extents = rewrite(memory.extents, fixed);
  for (Memory& memory : tree.memories) {
    memory.size.reset();
    if (!memory.is_resizable && length_of(memory) > kLongestArray && !memory.array)
      refuse_as_too_long(memory);
  }
  Kernel& kernel = tree.kernel;
  for (size_t array = 0; array < kernel.arrays.size(); ++array) {
    const std::vector<IndexExpr> extents = extents_of(kernel, array);
    for (size_t at = 0; at < extents.size(); ++at)
      kernel.arrays[array].dimensions[at].extent = constant_aff(evaluate(at_sizes(extents[at], sizes)));
  }
  for (Binding& argument : kernel.arguments) {
    if (argument.parameter)
      argument.fixed = {Value::of_int(sizes.at(*std::exchange(argument.parameter, std::nullopt)))};
  }
  kernel.parameters.clear();
  kernel.context = all_parameters();
}

Orders lay_out_arrays(Draft& draft, const std::map<std::string, StreamOrder>& pinned) {
  const StreamOrder natural = natural_order(draft.tree.kernel);
  const size_t count = draft.tree.memories.size();
  std::optional<StreamOrder> common;
  for (size_t at = 0; at < count && !common; ++at) {
    if (!is_vector(draft[at])) common = pinned_for(draft, at, pinned);
  }
  if (!common) common = order_of_loops(draft);
  Orders orders;
  for (size_t at = 0; at < count; ++at) {
    const bool is_laid_out = !draft[at].initial.empty() || draft.registers.contains(at);
    orders[at] = is_laid_out ? natural : pinned_for(draft, at, pinned).value_or(common.value_or(natural));
  }
  if (common.value_or(natural) != natural) reverse_whole_array_loops(draft, draft.tree.body);
  flatten(draft, orders);
  if (std::ranges::any_of(draft.tree.memories, &Memory::is_resizable)) {
    specialise(draft);
    fix_rooms(draft);
    flatten(draft, orders);
  }
  return orders;
}

}  // namespace kpnc::machine_plan
