#include "transform/region/independence.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "transform/region/affine_reader.hpp"
#include "transform/region/obstacle.hpp"
#include "transform/region/views.hpp"

namespace kpnc::region_plan {
namespace {

constexpr unsigned long kBudgetPerLoop = 400'000;

using Verdict = std::variant<ExprPtr, Note>;  // The guard, or what stands in the way.

bool is_pure(const Kernel& kernel, std::span<const ExprPtr> roots);

bool is_pure(const Kernel& kernel, const std::vector<Step>& steps) {
  return std::ranges::all_of(steps, [&](const Step& step) {
    return is_pure(kernel, step.values) && is_pure(kernel, step.body) && is_pure(kernel, step.tail);
  });
}

bool is_pure(const Kernel& kernel, std::span<const ExprPtr> roots) {
  return std::ranges::all_of(in_evaluation_order(roots), [&](const ExprPtr& node) {
    if (node->op != Op::Call) return true;
    const Function& function = kernel.functions[node->slot];
    return !function.state && !function.is_linked && is_pure(kernel, function.body);
  });
}

// Looks for an element of the shared arrays that one iteration writes and another touches.
class ConflictFinder {
 public:
  ConflictFinder(const RegionTree& tree, const Region& loop, const MemorySet& shared, Wrapping wrapping)
      : tree_(tree),
        loop_(loop),
        shared_(shared),
        wrapping_(wrapping),
        reader_(tree, Changes(tree, {&loop, 1}), wrapping),
        views_(tree, {&loop, 1}, reader_.changes()) {}

  Verdict run() {
    const isl::set outside = tuple_space(0).universe_set();
    collect(loop_.body, reader_.open_loop(loop_, outside));
    const isl::map same_iteration = tuple_space(1).universe_set().identity();
    for (const Use& write : uses_) {
      for (const Use& other : uses_) {
        if (!write.is_write || other.memory != write.memory) continue;
        const isl::map pairs = write.elements.apply_range(other.elements.reverse());
        if (pairs.intersect_params(reader_.known()).is_subset(same_iteration)) continue;
        return Note{write.location, fmt::format("writes elements of {} that another iteration may {}",
                                                name_or(tree_.memories[write.memory], "an array"),
                                                other.is_write ? "write" : "read")};
      }
    }
    return wrapping_ == Wrapping::Guarded ? reader_.guard() : make_bool(true);
  }

 private:
  struct Use {
    size_t memory;
    isl::map elements;  // The loop's counter -> the elements touched
    bool is_write;
    Location location;
  };

  // A subscript that is not affine may have any value.
  isl::map elements_of(const MemoryAccess& access, const isl::set& where) {
    const std::vector<ExprPtr>& extents = views_.extents(access.memory);
    const size_t depth = rank_of(where), rank = depth + extents.size();
    const auto by_iteration = [&](const isl::set& points) {
      isl_set* const outermost =
          isl_set_project_out(points.copy(), isl_dim_set, 1, static_cast<unsigned>(depth - 1));
      return own(isl_map_move_dims(isl_map_from_range(outermost), isl_dim_in, 0, isl_dim_out, 0, 1))
          .coalesce();
    };
    const isl::set anywhere = extend(where, rank);
    const std::optional<ViewedAccess> viewed = views_.access(access.memory, access.subscripts);
    if (!viewed || (viewed->condition && wrapping_ != Wrapping::Guarded)) return by_iteration(anywhere);
    isl::set points = anywhere, inside = where;
    for (size_t at = 0; at < extents.size(); ++at) {
      const std::optional<AffineValue> subscript = reader_.value(viewed->subscripts[at], where);
      if (subscript)
        points = points.intersect(extend(subscript->function, rank).eq_set(coordinate(rank, depth + at)));
      if (!viewed->condition) continue;
      const std::optional<AffineValue> extent = reader_.value(extents[at], where);
      if (!subscript || !extent) return by_iteration(anywhere);
      inside = inside.intersect(subscript->function.ge_set(constant_on(depth, 0)))
                   .intersect(subscript->function.lt_set(extent->function));
    }
    if (viewed->condition) {
      reader_.require(viewed->condition);
      reader_.rule_out(where.subtract(inside), where);
    }
    return by_iteration(points);
  }

  bool touches_shared(const Region& region) const {
    return any_region({&region, 1}, [&](const Region& inside) {
      return std::ranges::any_of(accesses_of(inside),
                                 [&](const MemoryAccess& access) { return shared_.contains(access.memory); });
    });
  }

  void add(const Use& use) {
    const auto same = std::ranges::find_if(uses_, [&](const Use& other) {
      return other.memory == use.memory && other.elements.is_equal(use.elements);
    });
    if (same == uses_.end()) {
      uses_.push_back(use);
    } else if (use.is_write && !same->is_write) {
      *same = use;
    }
  }

  void collect(RegionSpan regions, const isl::set& where) {
    for (const Region& region : regions) {
      if (!touches_shared(region)) continue;
      for (const MemoryAccess& access : accesses_of(region)) {
        if (shared_.contains(access.memory))
          add({access.memory, elements_of(access, where), access.is_write, region.location});
      }
      if (region.kind == Region::Kind::If) {
        const Truth holds = reader_.truth(region.values[0], where);
        collect(region.body, where.intersect(holds.possibly).coalesce());
        collect(region.otherwise, where.subtract(holds.surely).coalesce());
      } else {
        collect(region.body, region.kind == Region::Kind::For ? reader_.open_loop(region, where) : where);
      }
    }
  }

  const RegionTree& tree_;
  const Region& loop_;
  const MemorySet& shared_;
  Wrapping wrapping_;
  AffineReader reader_;
  Views views_;
  std::vector<Use> uses_;
};

// Why the region forces the loop to run in order, whatever its subscripts are. Nothing if it does not.
std::optional<std::string> ordering_in(const RegionTree& tree, const Region& region, const MemorySet& live,
                                       bool may_fail) {
  if (!is_pure(tree.kernel, roots_of(region))) return "calls a function that may keep a state";
  if (std::ranges::any_of(written_arrays(region), [&](size_t array) { return live.contains(array); }))
    return "works on a whole array that is needed after the iteration";
  for (const Store& store : region.stores) {
    const Memory& memory = tree.memories[store.memory];
    if (!live.contains(store.memory)) continue;
    if (memory.is_scalar())
      return fmt::format("sets {}, which is needed after the iteration", name_or(memory, "a running value"));
    if (may_fail && memory.lifetime == Memory::Lifetime::Persistent)
      return fmt::format("writes {}, a state that must stay correct if the loop stops with an error",
                         name_or(memory, "an array"));
  }
  if ((region.kind == Region::Kind::Discard || region.kind == Region::Kind::Reserve) &&
      live.contains(region.memory)) {
    return fmt::format("{} {}, which is needed after the iteration",
                       region.kind == Region::Kind::Discard ? "replaces" : "lengthens",
                       name_or(tree.memories[region.memory], "a value"));
  }
  return std::nullopt;
}

}  // namespace

std::variant<Independence, Note> find_independence(const RegionTree& tree, const Region& loop,
                                                   const MemorySet& live) {
  if (const Region* const leave = leave_out_of(loop.body)) return Note{leave->location, "can end it early"};
  const bool may_fail = any_region(loop.body, [](const Region& region) {
    return region.kind == Region::Kind::Fail || holds_call(roots_of(region));
  });
  std::optional<Note> ordering;
  for_each_region(loop.body, [&](const Region& region) {
    if (ordering) return;
    if (const auto words = ordering_in(tree, region, live, may_fail))
      ordering = Note{region.location, *words};
  });
  if (ordering) return *ordering;

  // The extent scalars of a private resizable array are private too: they carry no value between iterations.
  const MemorySet written = memories_written(tree, loop.body);
  MemorySet privates, shared;
  for (const size_t number : written) {
    const Memory& memory = tree.memories[number];
    (live.contains(number) && !memory.is_scalar() ? shared : privates).insert(number);
    if (memory.is_resizable && !live.contains(number)) privates.merge(memories_read(memory.extents));
  }
  Note fault{loop.location, "has subscripts that are too complex to compare"};
  for (const Wrapping wrapping : {Wrapping::Disproved, Wrapping::Guarded}) {
    const std::optional<Verdict> verdict =
        within_budget(kBudgetPerLoop, [&] { return ConflictFinder(tree, loop, shared, wrapping).run(); });
    if (!verdict) break;
    const ExprPtr* const guard = std::get_if<ExprPtr>(&*verdict);
    if (guard == nullptr) {
      fault = std::get<Note>(*verdict);
    } else if (!is_zero(*guard)) {
      return Independence{{privates.begin(), privates.end()}, *guard};
    }
  }
  return fault;
}

}  // namespace kpnc::region_plan
