// put_loops_in_lanes of simplify.hpp: vectorises a For around a Repeat, as over the pixels of a Mandelbrot
// set. Each lane is one iteration of the For.
#include <algorithm>
#include <map>

#include "analysis/regions/liveness.hpp"
#include "transform/region/expressions.hpp"
#include "transform/region/independence.hpp"
#include "transform/region/simplify/simplify.hpp"
#include "transform/region/work.hpp"

namespace kpnc::region_plan {
namespace {

// Several vectors, so that one's latency hides behind the others.
constexpr int64_t kLanes = 32;

bool has_vector_form(const Expr& node) {
  if (node.type.kind > Kind::F64) return false;
  if (node.op == Op::Div || node.op == Op::DivSat || node.op == Op::Rem)
    return node.type.is_float() ? node.op == Op::Div : node.operands[1]->op == Op::Constant;
  return node.op < Op::Cbrt;
}

// Whether the Repeat only tests and sets scalars, with operations that vectorise, and loads only at
// subscripts that it does not change.
bool fits_lanes(const RegionTree& tree, const Region& repeat) {
  const MemorySet written = memories_written(tree, repeat.body);
  return !any_region(repeat.body, [&](const Region& region) {
    const bool is_plain = region.kind == Region::Kind::Assign || region.kind == Region::Kind::If ||
                          (region.kind == Region::Kind::Leave && region.label == repeat.label);
    return !is_plain ||
           std::ranges::any_of(region.stores, [](const Store& store) { return !store.subscripts.empty(); }) ||
           std::ranges::any_of(in_evaluation_order(roots_of(region)), [&](const ExprPtr& node) {
             return !has_vector_form(*node) || (node->op == Op::Load && reads_any(node, written));
           });
  });
}

class LaneBuilder {
 public:
  // `wanted` is what is live before the Repeat, which is loop.body[at].
  LaneBuilder(RegionTree& tree, const Region& loop, size_t at, const MemorySet& wanted)
      : tree_(tree), loop_(loop), at_(at), changed_(memories_written(tree, loop.body[at].body)) {
    MemorySet own = memories_written(tree, RegionSpan(loop.body).first(at + 1));
    own.insert(loop.memory);
    for (const size_t number : own) {
      const Memory memory = tree.memories[number];
      if (memory.is_scalar() && (wanted.contains(number) || changed_.contains(number)) &&
          number != loop.memory)
        lanes_[number] = add_lanes(memory.type);
    }
  }

  Region build() {
    const Region stepping = step_all();
    const Region starting = for_lanes(last_lane(), [&](const ExprPtr& lane) {
      Regions body = for_iteration(RegionSpan(loop_.body).first(at_), lane);
      Region saving = assignment({{running_, {lane}, make_int64(1)}});
      for (const auto& [scalar, lanes] : lanes_)
        saving.stores.push_back({lanes, {lane}, read_scalar(tree_, scalar)});
      for (const auto& [value, lanes] : fixed_)
        saving.stores.push_back({lanes, {lane}, with_safe_loads(tree_, value)});
      body.push_back(for_iteration({&saving, 1}, lane)[0]);
      return body;
    });
    const Region ending = for_lanes(last_lane(), [&](const ExprPtr& lane) {
      Regions body = for_iteration(RegionSpan(loop_.body).subspan(at_ + 1), lane);
      Region restoring = assignment({});
      for (const auto& [scalar, lanes] : lanes_) restoring.stores.push_back({scalar, {}, load(lanes, lane)});
      body.insert(body.begin(), restoring);
      return body;
    });
    Region blocks{.kind = Region::Kind::For,
                  .location = loop_.location,
                  .values = loop_.values,
                  .memory = block_,
                  .step = kLanes};
    for (const size_t lanes : arrays_)
      blocks.body.push_back({.kind = Region::Kind::Discard, .location = loop_.location, .memory = lanes});
    blocks.body.push_back(for_lanes(make_int64(kLanes - 1), [&](const ExprPtr& lane) {
      Region clearing = assignment({});
      for (const size_t lanes : arrays_)
        clearing.stores.push_back({lanes, {lane}, make_constant(tree_.memories[lanes].type)});
      return Regions{clearing};
    }));
    blocks.body.insert(blocks.body.end(), {starting, stepping, ending});
    return blocks;
  }

 private:
  using Values = std::map<size_t, ExprPtr>;

  size_t add_memory(Memory memory) {
    tree_.memories.push_back(std::move(memory));
    return tree_.memories.size() - 1;
  }

  size_t add_lanes(const Type& type) {
    return arrays_.emplace_back(
        add_memory({"", type, loop_.location, Memory::Lifetime::Call, {make_int64(kLanes)}}));
  }

  ExprPtr load(size_t lanes, const ExprPtr& lane) const {
    return make_load(lanes, tree_.memories[lanes].type, make_bool(true), {lane});
  }
  Region assignment(std::vector<Store> stores) const {
    return {.kind = Region::Kind::Assign, .location = loop_.body[at_].location, .stores = std::move(stores)};
  }
  ExprPtr last_lane() const {
    return make_op(Op::Min,
                   {make_op(Op::Sub, {loop_.values[1], read_scalar(tree_, block_)}), make_int64(kLanes - 1)});
  }

  Region for_lanes(const ExprPtr& last, const std::function<Regions(const ExprPtr&)>& body) {
    const size_t counter = add_memory({"", Kind::I64, loop_.location});
    return {.kind = Region::Kind::For,
            .location = loop_.location,
            .values = {make_int64(0), last},
            .memory = counter,
            .body = body(read_scalar(tree_, counter))};
  }

  Regions for_iteration(RegionSpan regions, const ExprPtr& lane) const {
    Regions copy(regions.begin(), regions.end());
    for (Region& region : copy) {
      rewrite_roots(region, [&](const ExprPtr& node) {
        return node->op == Op::Variable && node->slot == loop_.memory ? sum(read_scalar(tree_, block_), lane)
                                                                      : node;
      });
      region.body = for_iteration(region.body, lane);
      region.otherwise = for_iteration(region.otherwise, lane);
    }
    return copy;
  }

  // The expression for one lane. A part that the Repeat does not change is computed ahead of it, into an
  // array of lanes.
  ExprPtr in_lane(const ExprPtr& node, const Values& values, const ExprPtr& lane,
                  std::map<ExprPtr, ExprPtr>& done) {
    if (node->op == Op::Constant) return node;
    if (node->op == Op::Variable && values.contains(node->slot)) return values.at(node->slot);
    if (done.contains(node)) return done.at(node);
    if (!reads_any(node, changed_))
      return done[node] = load(fixed_.emplace_back(node, add_lanes(node->type)).second, lane);
    auto copy = std::make_shared<Expr>(*node);
    for (ExprPtr& operand : copy->operands) operand = in_lane(operand, values, lane, done);
    return done[node] = copy;
  }

  // Turns the regions into selections under the mask `runs`. Returns the mask of the lanes that reach their
  // end.
  ExprPtr run(const Regions& regions, ExprPtr runs, Values& values, const ExprPtr& lane) {
    for (const Region& region : regions) {
      if (region.kind == Region::Kind::Leave) return make_bool(false);
      std::map<ExprPtr, ExprPtr> done;
      const Values before = values;
      for (const Store& store : region.stores)
        values[store.memory] =
            make_op(Op::Select, {runs, in_lane(store.value, before, lane, done), values.at(store.memory)});
      if (region.kind != Region::Kind::If) continue;
      const ExprPtr holds = in_lane(region.values[0], before, lane, done);
      const ExprPtr then = run(region.body, both(runs, holds), values, lane);
      const ExprPtr otherwise = run(region.otherwise, both(runs, make_op(Op::Not, {holds})), values, lane);
      if (holds_kind({&region, 1}, Region::Kind::Leave)) runs = make_op(Op::Or, {then, otherwise});
    }
    return runs;
  }

  Region step_all() {
    const Region& repeat = loop_.body[at_];
    const size_t any = add_memory({"", Kind::I64, repeat.location});
    const Region step = for_lanes(make_int64(kLanes - 1), [&](const ExprPtr& lane) {
      Values values;
      for (const auto& [scalar, lanes] : lanes_) values[scalar] = load(lanes, lane);
      const ExprPtr goes_on =
          as_int64(run(repeat.body, make_op(Op::Ne, {load(running_, lane), make_int64(0)}), values, lane));
      Region all = assignment(
          {{running_, {lane}, goes_on}, {any, {}, make_op(Op::Or, {read_scalar(tree_, any), goes_on})}});
      for (const size_t scalar : changed_)
        all.stores.push_back({lanes_.at(scalar), {lane}, values.at(scalar)});
      return Regions{all};
    });
    const Region ending{
        .kind = Region::Kind::If,
        .location = repeat.location,
        .values = {make_op(Op::Eq, {read_scalar(tree_, any), make_int64(0)})},
        .body = {{.kind = Region::Kind::Leave, .location = repeat.location, .label = repeat.label}}};
    return {.kind = Region::Kind::Repeat,
            .location = repeat.location,
            .label = repeat.label,
            .body = {assignment({{any, {}, make_int64(0)}}), step, ending}};
  }

  RegionTree& tree_;
  const Region& loop_;
  const size_t at_;
  const MemorySet changed_;  // The scalars that the Repeat writes.
  std::vector<size_t> arrays_;
  const size_t block_ = add_memory(tree_.memories[loop_.memory]);
  const size_t running_ = add_lanes(Kind::I64);
  std::map<size_t, size_t> lanes_;  // By scalar: the array that holds its value in each lane.
  std::vector<std::pair<ExprPtr, size_t>> fixed_;
};

// The index of the Repeat in the loop's body, if the loop suits lanes. `live` is what is live after an
// iteration.
std::optional<size_t> repeat_for_lanes(const RegionTree& tree, const Region& loop, const MemorySet& live) {
  const auto repeat = std::ranges::find(loop.body, Region::Kind::Repeat, &Region::kind);
  if (loop.kind != Region::Kind::For || loop.step != 1 || repeat == loop.body.end() || !repeat->label ||
      is_short(loop) || !fits_lanes(tree, *repeat))
    return std::nullopt;
  const RegionSpan before(loop.body.begin(), repeat), after(repeat + 1, loop.body.end());
  const MemorySet written = memories_written(tree, loop.body);
  // With checks both before and after the Repeat, lanes would change which error comes first. And only
  // scalars, not arrays, get a copy for each lane.
  const bool is_ordered = holds_kind(before, Region::Kind::Fail) && holds_kind(after, Region::Kind::Fail);
  const bool keeps_arrays = std::ranges::any_of(memories_written(tree, before), [&](size_t number) {
    return !tree.memories[number].is_scalar() && !live.contains(number);
  });
  const bool has_moving_bounds = holds_call(loop.values) || reads_any(loop.values[1], written);
  if (is_ordered || keeps_arrays || has_moving_bounds ||
      any_region(loop.body, [](const Region& one) { return holds_call(roots_of(one)); }))
    return std::nullopt;
  const std::variant<Independence, Note> verdict = find_independence(tree, loop, live);
  const auto* independence = std::get_if<Independence>(&verdict);
  if (independence == nullptr || independence->guard->op != Op::Constant) return std::nullopt;
  return repeat - loop.body.begin();
}

void make_lanes(RegionTree& tree, Regions& regions, MemorySet live, Liveness& liveness) {
  for (size_t at = regions.size(); at-- > 0;) {
    Region& region = regions[at];
    const MemorySet before = liveness.before(region, live);
    if (holds_kind(region.body, Region::Kind::Repeat) || holds_kind(region.otherwise, Region::Kind::Repeat)) {
      const MemorySet inside = liveness.enter(region, live);
      if (const std::optional<size_t> repeat = repeat_for_lanes(tree, region, inside)) {
        tree.explanation.push_back(
            {region.body[*repeat].location,
             "32 iterations of the enclosing loop run this loop together, in vector lanes"});
        region = LaneBuilder(tree, region, *repeat,
                             liveness.before(RegionSpan(region.body).subspan(*repeat), inside))
                     .build();
      } else {
        make_lanes(tree, region.body, inside, liveness);
        make_lanes(tree, region.otherwise, inside, liveness);
      }
    }
    live = before;
  }
}

}  // namespace

void put_loops_in_lanes(RegionTree& tree) {
  Liveness liveness(tree);
  make_lanes(tree, tree.body, liveness.after_call(), liveness);
}

}  // namespace kpnc::region_plan
