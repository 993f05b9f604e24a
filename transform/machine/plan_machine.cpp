#include "transform/machine/plan_machine.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/regions/flow_ranges.hpp"
#include "model/passes/pass_observer.hpp"
#include "model/region/print_regions.hpp"
#include "model/region/verify_regions.hpp"
#include "transform/machine/assemble.hpp"
#include "transform/machine/definitions.hpp"
#include "transform/machine/simplify.hpp"
#include "transform/machine/unroll.hpp"

namespace kpnc {
namespace {

using namespace machine_plan;

void refuse_what_has_no_machine(const RegionTree& tree) {
  for (const Memory& memory : tree.memories) {
    if (memory.type.kind == Kind::Opaque)
      throw UserError("no-hardware", memory.location,
                      fmt::format("the C type {} has no hardware", memory.type.name()));
    if (!memory.size || std::ranges::count(tree.kernel.found_sizes, *memory.size) == 0) continue;
    throw UserError("no-hardware", tree.cause.location,
                    "the data decide the size of a result, and a frame of hardware has a fixed size",
                    "Create the result at its largest size, and return the count of its elements beside it.");
  }
  for_each_region(tree.body, [&](const Region& region) {
    if (region.kind != Region::Kind::Call) return;
    throw UserError("no-hardware", region.location,
                    "this sorts or transforms a whole array with a library routine, which has no hardware",
                    "With --target verilog alone, it is built from loops.");
  });
}

// Gives float operations the line of their statement. Statements are merged later, and the refusal of an
// operation must still name its own line.
void locate_float_operations(Region& region) {
  rewrite_roots(region, [&](const ExprPtr& node) -> ExprPtr {
    if (node->location.file || node->operands.empty() || !node->type.is_float()) return node;
    auto located = std::make_shared<Expr>(*node);
    located->location = region.location;
    return located;
  });
}

// Sets Draft::registers. A kernel that writes to such an argument gets a copy to work on.
void find_registers(Draft& draft, const StreamWishes& wishes) {
  const MemorySet written = memories_written(draft.tree, draft.tree.body);
  for (size_t at = 0, count = draft.tree.memories.size(); at < count; ++at) {
    const Binding* argument =
        draft.is_input(at) ? binding_of(draft.tree.kernel, *draft[at].array, false) : nullptr;
    if (argument == nullptr || !wishes.registers.contains(argument->name)) continue;
    if (!written.contains(at) && !draft.is_output(at)) {
      draft.registers.insert(at);
      continue;
    }
    const size_t setting = *draft.registers.insert(draft.tree.memories.size()).first;
    draft.tree.memories.push_back(Memory(draft[at]));
    // The copy gets a new kernel array, which the result refers to from now on.
    std::vector<Array>& arrays = draft.tree.kernel.arrays;
    arrays.push_back(Array(arrays[*draft[at].array]));
    arrays.back().is_input = arrays[*draft[at].array].is_output = false;
    for (Binding& result : draft.tree.kernel.results) {
      for (std::optional<size_t>* part : {&result.array, &result.imaginary}) {
        if (*part == draft[at].array) *part = arrays.size() - 1;
      }
    }
    draft.tree.memories[at].array = arrays.size() - 1;
    Region copy = assignment({{at, {}, draft.read(setting)}}, draft[at].location);
    if (!draft[at].is_scalar()) {
      const size_t counter = draft.add_counter("", 0, 0);
      copy.stores = {{at, {draft.read(counter)}, draft.load(setting, draft.read(counter))}};
      copy = counting(counter, 0, length_of(draft[at]) - 1, {copy}, copy.location);
    }
    draft.tree.body.insert(draft.tree.body.begin(), copy);
  }
}

// Whether the kernel has state and streams only scalars. As in HDL Coder, each call is then meant to be one
// clock cycle.
bool is_called_each_cycle(const Draft& draft) {
  for (size_t at = 0; at < draft.tree.memories.size(); ++at) {
    if (draft[at].array && !draft.registers.contains(at) && length_of(draft[at]) > 1) return false;
  }
  return draft.tree.kernel.has_lasting_state;
}

}  // namespace

Machine plan_machine(RegionTree tree, const MachineOptions& options) {
  refuse_what_has_no_machine(tree);
  Draft draft{std::move(tree)};
  Orders orders;
  run_pass("specialise", draft.tree, [&](RegionTree&) {
    edit_each(draft.tree.body, locate_float_operations);
    fix_sizes(draft.tree, options.sizes);
    find_registers(draft, options.wishes);
    orders = lay_out_arrays(draft, wished_orders(draft.tree.kernel, options.wishes, {}, options.orders));
    simplify(draft);
    find_state_copies(draft);
    split_concatenations(draft);
  });
  draft.cycles = frame_cycles(draft.tree.kernel, options.wishes, {});
  const std::optional<int64_t> asked = draft.cycles;
  if (!asked && is_called_each_cycle(draft)) draft.cycles = 1;
  run_pass("unroll-to-rate", draft.tree, [&](RegionTree&) {
    unroll_loops(draft, draft.cycles
                            ? std::optional(std::max<int64_t>(*draft.cycles / options.extra_unrolling, 1))
                            : std::nullopt);
    draft.ranges = flow_ranges(draft.tree).memories;
  });
  Machine machine = run_pass("sections", [&] { return assemble(std::move(draft), orders, options.wishes); });
  machine.cycles = asked;
  return machine;
}

}  // namespace kpnc
