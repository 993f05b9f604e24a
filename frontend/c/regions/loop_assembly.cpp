#include "frontend/c/regions/loop_assembly.hpp"

#include <algorithm>
#include <utility>

#include "frontend/c/arithmetic/operators.hpp"

namespace kpnc::c_source {
namespace {

bool is_leaf_of(const ExprPtr& node, size_t memory) {
  return node->op == Op::Variable && node->slot == memory;
}

bool is_disjoint(const Memories& a, const Memories& b) {
  return std::ranges::none_of(a, [&](size_t memory) { return b.contains(memory); });
}

// The scalar that the region sets, if it does nothing else.
const Store* scalar_store(const Region& region) {
  const bool is_one = region.kind == Region::Kind::Assign && region.stores.size() == 1;
  return is_one && region.stores[0].subscripts.empty() ? region.stores.data() : nullptr;
}

void add_conjuncts(const ExprPtr& test, std::vector<ExprPtr>& conjuncts) {
  if (test->op != Op::And) return conjuncts.push_back(test);
  for (const ExprPtr& side : test->operands) add_conjuncts(side, conjuncts);
}

Op mirrored(Op op) {
  return op == Op::Lt ? Op::Gt : op == Op::Gt ? Op::Lt : op == Op::Le ? Op::Ge : op == Op::Ge ? Op::Le : op;
}

Region leave_unless(const ExprPtr& test, const LoopParts& loop) {
  Region leave{.kind = Region::Kind::Leave, .location = loop.location, .label = loop.label};
  if (is_zero(test)) return leave;
  return {.kind = Region::Kind::If, .location = loop.location, .values = {negation(test)}, .body = {leave}};
}

// A scalar that one statement near the end of the body moves by a constant, and nothing else changes.
struct Counter {
  size_t memory;
  Type type;
  int64_t step;
  bool may_wrap;      // It is unsigned or narrow. A signed overflow need not be modelled.
  size_t stepped_at;  // The index of that statement in the body.
};

std::optional<Counter> counter_at(const Regions& body, size_t at) {
  const Store* store = scalar_store(body[at]);
  if (store == nullptr || !store->value->type.is_integer()) return std::nullopt;
  const Type& type = store->value->type;
  const ExprPtr sum = store->value->op == Op::Convert ? store->value->operands[0] : store->value;
  if ((sum->op != Op::Add && sum->op != Op::Sub) || !sum->type.is_integer() || sum->type.bits() < type.bits())
    return std::nullopt;
  const size_t side = sum->op == Op::Add && constant_in(sum->operands[0]) ? 1 : 0;
  const ExprPtr& old = sum->operands[side];
  const int64_t amount = constant_in(sum->operands[1 - side]).value_or(0);
  if (amount == 0 || amount > INT32_MAX || amount < -INT32_MAX ||
      !is_leaf_of(old->op == Op::Convert ? old->operands[0] : old, store->memory))
    return std::nullopt;
  size_t changes = 0;
  for_each_region(body, [&](const Region& region) {
    changes += static_cast<size_t>(std::ranges::count(region.stores, store->memory, &Store::memory));
  });
  const auto uses_it = [&](const Region& later) { return read_by(roots_of(later)).contains(store->memory); };
  if (changes > 1 || std::ranges::any_of(std::span(body).subspan(at + 1), uses_it)) return std::nullopt;
  return Counter{store->memory, type, sum->op == Op::Add ? amount : -amount,
                 !type.is_signed() || sum->type != type, at};
}

// Turns a loop into a For, if its test bounds this counter.
class Counting {
 public:
  Counting(LoopParts& loop, const Counter& counter, Code& code)
      : loop_(loop),
        counter_(counter),
        code_(code),
        written_(written_in(loop.body)),
        start_(code.scalar(counter.memory)) {
    // Looks backwards through `for (i = 0, k = 0; ...)` for the counter's first value.
    Memories changed = written_;
    for (size_t at = loop.start.size(); at-- > 0 && !is_start_known_;) {
      const Store* store = scalar_store(loop.start[at]);
      if (store == nullptr) break;
      changed.insert(store->memory);
      if (store->memory != counter.memory) continue;
      if (!is_disjoint(read_by({&store->value, 1}), changed)) break;
      start_ = store->value;
      is_start_known_ = true;
    }
    add_conjuncts(loop.test, conjuncts_);
    while (!conjuncts_.empty() && take_bound(conjuncts_[0])) conjuncts_.erase(conjuncts_.begin());
  }

  bool has_bound() const { return last_ != nullptr; }

  Regions assemble() {
    const bool is_local = loop_.locals.contains(counter_.memory);
    code_.add_all(std::move(loop_.start));
    if (!is_local && !is_start_known_) start_ = code_.held(start_, loop_.location);
    const size_t count =
        code_.add_memory({code_.memories()[counter_.memory].name, Kind::I64, loop_.location});
    const ExprPtr first = clamped(start_);
    Regions all = {{.kind = Region::Kind::For,
                    .location = loop_.location,
                    .values = {first, last_},
                    .memory = count,
                    .step = counter_.step,
                    .body = body(code_.scalar(count))}};
    const bool has_break = leaves(all[0], loop_.label);
    if (is_local) {
      if (has_break) all[0].label = loop_.label;
      return all;
    }
    all.push_back(set_variable(make_op(Op::Add, {start_, convert(counter_.type, distance_from(first))})));
    return ended_at(loop_.label, std::move(all));
  }

 private:
  bool rises() const { return counter_.step > 0; }
  bool is_invariant(const ExprPtr& value) const { return is_disjoint(read_by({&value, 1}), written_); }
  Range range(const ExprPtr& value) const { return code_.ranges().of(value); }
  bool is_huge(const ExprPtr& value) const { return value->type == Kind::U64 && range(value).high > kHuge; }

  // The value as an I64. A U64 is cut off at kHuge, which a rising loop would never live to reach.
  ExprPtr clamped(const ExprPtr& value) const {
    return code_.index(is_huge(value) ? make_op(Op::Min, {value, make_constant(Kind::U64, {kHuge})}) : value);
  }

  // What one side of a comparison adds to the counter: 2 for `i + 2 < n`. Null if that side is no such sum.
  ExprPtr lead_of(const ExprPtr& side) const {
    if (is_leaf_of(side, counter_.memory)) return make_int64(0);
    if (!side->type.is_integer() || side->operands.empty()) return nullptr;
    const ExprPtr& inner = side->operands[0];
    if (side->op == Op::Convert && inner->type.is_integer()) {
      const bool stays_positive = rises() && range(start_).low >= 0 && is_leaf_of(inner, counter_.memory) &&
                                  side->type.bits() >= inner->type.bits() && !side->type.is_signed();
      return stays_positive || Range::of(inner->type).lies_in(Range::of(side->type)) ? lead_of(inner)
                                                                                     : nullptr;
    }
    if ((side->op != Op::Add && side->op != Op::Sub) || !side->type.is_signed() ||
        !is_invariant(side->operands[1]))
      return nullptr;
    const ExprPtr lead = lead_of(inner);
    return lead ? (side->op == Op::Add ? plus : minus)(lead, code_.index(side->operands[1])) : nullptr;
  }

  bool take_bound(const ExprPtr& test) {
    if (!is_comparison(test->op)) return false;
    const size_t side = is_invariant(test->operands[0]) ? 1 : 0;
    const ExprPtr& bound = test->operands[1 - side];
    const ExprPtr lead = lead_of(test->operands[side]);
    if (!lead || !is_invariant(bound)) return false;
    if (rises() ? is_huge(bound) && is_huge(start_) : is_huge(bound) || is_huge(start_)) return false;
    const Op strict = rises() ? Op::Lt : Op::Gt;
    Op op = side == 0 ? test->op : mirrored(test->op);
    if (op == Op::Ne && std::abs(counter_.step) == 1 && !counter_.may_wrap && !may_end_early()) op = strict;
    if (op != strict && op != (rises() ? Op::Le : Op::Ge)) return false;
    ExprPtr last = minus(clamped(bound), lead);
    if (op == strict) last = (rises() ? minus : plus)(last, make_int64(1));
    const __int128 beyond = (rises() ? range(last).high : range(last).low) + counter_.step;
    if (counter_.may_wrap && !Range{beyond, beyond}.lies_in(Range::of(counter_.type))) return false;
    last_ = last_ ? make_op(rises() ? Op::Min : Op::Max, {last_, last}) : last;
    return true;
  }

  // `i != n` is as good as `i < n` unless something else can end the loop, since a start past n overflows.
  bool may_end_early() const {
    bool may_leave = conjuncts_.size() > 1 || last_;
    for_each_region(loop_.body,
                    [&](const Region& region) { may_leave |= region.kind == Region::Kind::Leave; });
    return may_leave;
  }

  Region set_variable(const ExprPtr& value) const {
    return {.kind = Region::Kind::Assign,
            .location = loop_.location,
            .stores = {{counter_.memory, {}, convert(counter_.type, value)}}};
  }

  // The For's body. Checks of the condition that are the same in every iteration go ahead of the loop.
  Regions body(const ExprPtr& count) {
    Regions body;
    for (Region& check : loop_.before_test) {
      if (is_invariant(check.values[0]) &&
          std::ranges::all_of(check.body[0].values,
                              [&](const ExprPtr& shown) { return is_invariant(shown); })) {
        code_.add(std::move(check));
      } else {
        body.push_back(std::move(check));
      }
    }
    if (!conjuncts_.empty()) {
      ExprPtr rest = make_bool(true);
      for (const ExprPtr& conjunct : conjuncts_) rest = both(rest, conjunct);
      body.push_back(leave_unless(rest, loop_));
    }
    loop_.body.erase(loop_.body.begin() + static_cast<ptrdiff_t>(counter_.stepped_at));
    std::ranges::move(loop_.body, std::back_inserter(body));
    // Subscripts need not pass through the user's narrower type.
    rewrite_all(body, [&](const ExprPtr& node) {
      const bool is_wide = node->type == Kind::I64 &&
                           is_leaf_of(node->op == Op::Convert ? node->operands[0] : node, counter_.memory);
      return is_wide ? count : node;
    });
    body.insert(body.begin(), set_variable(count));
    return body;
  }

  // How far the counter has moved when the loop ends by itself.
  ExprPtr distance_from(const ExprPtr& first) const {
    const ExprPtr stride = make_int64(std::abs(counter_.step));
    const ExprPtr span = plus(rises() ? minus(last_, first) : minus(first, last_), stride);
    ExprPtr trips = make_op(Op::Max, {span, make_int64(0)});
    if (std::abs(counter_.step) > 1) trips = make_op(Op::Div, {trips, stride});
    return times(trips, make_int64(counter_.step));
  }

  LoopParts& loop_;
  const Counter counter_;
  Code& code_;
  const Memories written_;
  ExprPtr start_;                   // In the counter's type.
  bool is_start_known_ = false;     // start_ is an expression that the loop does not change.
  std::vector<ExprPtr> conjuncts_;  // The parts of the test's && that are not bounds of the counter.
  ExprPtr last_;
};

// The step of a plain innermost loop that ends in "i += step", with a step that the loop leaves alone.
ExprPtr symbolic_step(const LoopParts& loop) {
  const Store* store = loop.body.empty() ? nullptr : scalar_store(loop.body.back());
  if (store == nullptr || loop.tests_last || !loop.before_test.empty()) return nullptr;
  const Expr& sum = *store->value;
  if (sum.op != Op::Add || !sum.type.is_signed() || !sum.type.is_integer() ||
      !is_leaf_of(sum.operands[0], store->memory) || !read_by({&loop.test, 1}).contains(store->memory))
    return nullptr;
  const ExprPtr& step = sum.operands[1];
  bool is_plain = !constant_in(step) && is_disjoint(read_by({&step, 1}), written_in(loop.body)) &&
                  (step->op == Op::Convert ? step->operands[0] : step)->op == Op::Variable;
  for_each_region(loop.body, [&](const Region& region) {
    is_plain = is_plain && !region.label && region.kind != Region::Kind::For;
  });
  return is_plain ? step : nullptr;
}

Regions assemble_one_way(LoopParts loop, Code& code) {
  if (!loop.tests_last && std::ranges::all_of(loop.before_test, is_check)) {
    for (size_t at = loop.body.size(); at-- > 0 && loop.body[at].kind == Region::Kind::Assign;) {
      const std::optional<Counter> counter = counter_at(loop.body, at);
      if (!counter) continue;
      Counting counting(loop, *counter, code);
      if (counting.has_bound()) return code.block_of([&] { code.add_all(counting.assemble()); });
    }
  }
  Regions all = std::move(loop.start);
  Regions& test = loop.before_test;
  if (constant_in(loop.test) != 1) test.push_back(leave_unless(loop.test, loop));
  Regions body = std::move(loop.tests_last ? loop.body : test);
  std::ranges::move(loop.tests_last ? test : loop.body, std::back_inserter(body));
  if (is_zero(loop.test)) {
    std::ranges::move(ended_at(loop.label, std::move(body)), std::back_inserter(all));
  } else {
    all.push_back({.kind = Region::Kind::Repeat,
                   .location = loop.location,
                   .label = loop.label,
                   .body = std::move(body)});
  }
  return all;
}

}  // namespace

// The step of `i += stride` is often 1 at run time. So that case gets a copy of the loop, which can be a For
// and use vector instructions.
Regions assemble_loop(LoopParts loop, Code& code) {
  const ExprPtr step = symbolic_step(loop);
  if (!step) return assemble_one_way(std::move(loop), code);
  Regions all = std::exchange(loop.start, {});
  LoopParts unit = loop;
  ExprPtr& sum = unit.body.back().stores[0].value;
  const ExprPtr one = make_number(step->type, 1);
  sum = make_op(Op::Add, {sum->operands[0], one});
  Region choice{
      .kind = Region::Kind::If, .location = loop.location, .values = {make_op(Op::Eq, {step, one})}};
  choice.body = assemble_one_way(std::move(unit), code);
  choice.otherwise = assemble_one_way(std::move(loop), code);
  all.push_back(std::move(choice));
  return all;
}

}  // namespace kpnc::c_source
