// The members of RegionTarget for loops, branches, run-time checks and indices.
#include "frontend/matlab/targets/region_target.hpp"

#include <algorithm>
#include <utility>

#include "model/polyhedra/index_graph.hpp"
#include "model/support/limits.hpp"

namespace kpnc::matlab {

RegionTarget::RegionTarget(Kernel kernel, Decisions& decisions)
    : decisions_(decisions), builder_(std::move(kernel)), state_{{tuple_space(0).universe_set()}} {}

Target::Action RegionTarget::checkpoint() {
  return [this, restore = builder_.checkpoint(), saved = std::make_shared<const State>(state_),
          earlier = std::make_shared<const Kernel>(kernel()), was_trial = is_trial] {
    restore();
    state_ = *saved;
    kernel() = *earlier;
    is_trial = was_trial;
  };
}

isl::set RegionTarget::known() const {
  return state_.reach.iterations.intersect_params(builder_.kernel().context);
}

ExprPtr RegionTarget::leaf(const isl::pw_aff& value) {
  ExprPtr& made = index_leaves_[isl_text(value)];
  if (made) return made;
  leaves_.push_back({value});
  return made = make_leaf(Op::Index, Kind::I64, leaves_.size() - 1);
}

ExprPtr RegionTarget::leaf(const isl::set& condition) {
  leaves_.push_back({condition});
  return make_leaf(Op::Test, Kind::Bool, leaves_.size() - 1);
}

// Notes where an affine leaf is used. written_out turns it into arithmetic only at the end, since that is
// costly, and most attempts at a loop are undone.
ExprPtr RegionTarget::placed(const ExprPtr& node) {
  if (node->op != Op::Index && node->op != Op::Test) return node;
  leaves_.push_back({leaves_[node->slot].meaning, state_.reach.iterations, state_.coordinates});
  return make_leaf(node->op, node->type, leaves_.size() - 1);
}

void RegionTarget::add(Region region) {
  region.location = here;
  rewrite_roots(region, [&](const ExprPtr& node) { return placed(node); });
  builder_.add(std::move(region));
}

ExprPtr RegionTarget::written_out(const ExprPtr& node) {
  if (node->op != Op::Index && node->op != Op::Test) return node;
  const Leaf& leaf = leaves_[node->slot];
  const isl::set known =
      leaf.known.value_or(tuple_space(0).universe_set()).intersect_params(kernel().context);
  const IndexExpr expression = node->op == Op::Index ? index_value(std::get<isl::pw_aff>(leaf.meaning), known)
                                                     : index_test(std::get<isl::set>(leaf.meaning), known);
  const ExprPtr graph =
      graph_of(expression, leaf.coordinates, [&](const std::string& name) { return builder_.size(name); });
  return make_conversion(Op::Convert, node->type, graph);
}

void RegionTarget::write_out(Regions& regions) {
  for (Region& region : regions) {
    rewrite_roots(region, [&](const ExprPtr& node) { return written_out(node); });
    write_out(region.body);
    write_out(region.otherwise);
  }
}

RegionTree RegionTarget::finish() && {
  for (const std::string& name : std::vector(kernel().parameters)) builder_.size(name);
  for (Memory& memory : builder_.memories())
    memory.extents = rewrite(memory.extents, [&](const ExprPtr& node) { return written_out(node); });
  write_out(builder_.body());
  return std::move(builder_).finish();
}

// Lowers a block that these iterations reach. What its checks prove is forgotten at its end.
Regions RegionTarget::block_within(Reach reach, const Action& action) {
  const Location location = here;
  std::swap(state_.reach, reach);
  Regions block = builder_.block_of(known().is_empty() ? Action() : action);
  state_.reach = reach;
  here = location;
  return block;
}

void RegionTarget::loop(const LoopHeader& header, const std::function<void(const Index&)>& body) {
  const auto& [first, step, last] = header.range;
  limits::check_loop_depth(depth(), here);
  const size_t rank = depth() + 1;
  const isl::pw_aff at = coordinate(rank, rank - 1);
  const Index counter(step < 0 ? at.neg() : at, *this);
  const Index& low = step > 0 ? first : last;
  const Index& high = step > 0 ? last : first;
  Condition runs = true;
  if (low.is_static() || low.least() > -Index::kUnbounded)
    runs = counter >= (low.is_static() ? low : low.least());
  if (high.is_static() || high.most() < Index::kUnbounded)
    runs = runs && counter <= (high.is_static() ? high : high.most());
  if (first.is_static()) runs = runs && equal(modulo(counter - first, std::abs(step)), 0);
  const bool is_static = first.is_static() && last.is_static();
  const bool may_stop = header.command && !header.command->stop_flags.empty();
  const Reach& outer = state_.reach;
  const Reach inner{extend(outer.iterations, rank).intersect(runs.as_set(rank)).coalesce(),
                    outer.is_exact && is_static && !may_stop, outer.has_bounds && is_static};

  const size_t memory =
      builder_.add_memory({header.command ? shown_name(header.counter) : "", Kind::I64, here});
  const ExprPtr value = builder_.scalar(memory);
  Region region{.kind = Region::Kind::For, .memory = memory, .step = step};
  if (may_stop) region.label = builder_.new_label();
  state_.loops.push_back(header);
  state_.coordinates.push_back(step < 0 ? make_op(Op::Neg, {value}) : value);
  state_.labels.push_back(region.label.value_or(0));
  region.body = block_within(inner, [&] { body(counter); });
  state_.labels.pop_back();
  state_.coordinates.pop_back();
  state_.loops.pop_back();
  region.values = {first.expr(), last.expr()};
  if (!region.body.empty()) add(std::move(region));
}

void RegionTarget::repeat(const Action& body) {
  const size_t label = state_.labels.emplace_back(builder_.new_label());
  Regions block = block_within({state_.reach.iterations, false, state_.reach.has_bounds}, body);
  state_.labels.pop_back();
  add({.kind = Region::Kind::Repeat, .label = label, .body = std::move(block)});
}

void RegionTarget::leave_loop_if(const Condition& condition) {
  branch(condition, [&] { add({.kind = Region::Kind::Leave, .label = state_.labels.back()}); });
}

void RegionTarget::branch(const Condition& condition, const Action& then, const Action& otherwise) {
  const Condition simple = condition.simplified();
  if (const std::optional<bool> truth = simple.constant()) {
    if (const Action& taken = *truth ? then : otherwise) taken();
    return;
  }
  const auto side = [&](const Condition& taken, const Action& action) {
    if (!action) return Regions();
    Reach reach = state_.reach;
    reach.iterations = reach.iterations.intersect(taken.possible().as_set(depth())).coalesce();
    reach.is_exact = reach.is_exact && taken.is_static();
    return block_within(reach, action);
  };
  Region region{.kind = Region::Kind::If, .values = {simple.expr()}};
  try {
    region.body = side(simple, then);
    region.otherwise = side(!simple, otherwise);
  } catch (const UserError&) {
    // The fault may be in a side that never runs once the arguments in the condition are fixed.
    try_to_make_static(region.values[0]);
    throw;
  }
  if (!region.body.empty() || !region.otherwise.empty()) add(std::move(region));
}

void RegionTarget::where(const Condition& condition, const Action& compute) {
  const std::optional<isl::set> outer = state_.unconditional;
  if (!outer) state_.unconditional = state_.reach.iterations;
  branch(condition, compute);
  state_.unconditional = outer;
}

void RegionTarget::fail(const Complaint& complaint) {
  Region region{.kind = Region::Kind::Fail, .message = complaint.cause};
  for (const Index& index : complaint.shown) region.values.push_back(index.expr());
  add(std::move(region));
}

void RegionTarget::react(const std::string& message, Reaction reaction) {
  add({.kind = reaction == Reaction::Warn ? Region::Kind::Warn : Region::Kind::Fail, .message = message});
}

void RegionTarget::require(const Condition& condition, const Complaint& complaint) {
  if (is_trial || condition.constant() == true) return;
  if (condition.is_static() && state_.reach.is_exact)
    return exclude_sizes(state_.reach.iterations, condition, complaint, here);
  branch(!condition, [&] { fail(complaint); });
  const isl::set passing = state_.reach.iterations.intersect(condition.possible().as_set(depth())).coalesce();
  // Later code may assume the condition. But over an empty set of iterations, anything could be proved.
  if (!passing.intersect_params(kernel().context).is_empty()) state_.reach.iterations = passing;
}

void RegionTarget::raise(const std::string& message) { require(false, {message}); }

bool RegionTarget::fails_at_all_sizes(const Condition& condition) {
  if (!condition.is_static() || !state_.reach.has_bounds) return false;
  const Action undo = checkpoint();
  bool fails = false;
  try {
    exclude_sizes(state_.reach.iterations, condition, {}, here);
  } catch (const UserError&) {
    fails = true;
  }
  undo();
  return fails;
}

Index RegionTarget::held(const Index& number) {
  if (number.is_static() || !Scalar::counting(number).reads_memory()) return number;
  const size_t memory = builder_.add_memory({"", Kind::I64, here});
  add({.kind = Region::Kind::Assign, .stores = {{memory, {}, number.expr()}}});
  return Index::at_run_time(builder_.scalar(memory), number.least(), number.most());
}

void RegionTarget::add_terms(Terms& terms, const ExprPtr& value, int sign) {
  if (value->type == Kind::F64 && (value->op == Op::Add || value->op == Op::Sub)) {
    add_terms(terms, value->operands[0], sign);
    return add_terms(terms, value->operands[1], value->op == Op::Add ? sign : -sign);
  }
  std::optional<Index> whole = Scalar::of(value).whole();
  if (value->op == Op::Convert && value->type == Kind::F64 && value->operands[0]->op == Op::Index)
    whole = Index(std::get<isl::pw_aff>(leaves_[value->operands[0]->slot].meaning), *this);
  const auto opposite = std::ranges::find_if(
      terms.data, [&](const auto& term) { return term.second == -sign && is_same_graph(term.first, value); });
  if (whole) {
    terms.rest = terms.rest + *whole * sign;
  } else if (opposite != terms.data.end()) {
    terms.data.erase(opposite);
  } else {
    terms.data.emplace_back(value, sign);
  }
}

std::optional<Index> RegionTarget::distance(const Scalar& a, const Scalar& b) {
  Terms terms;
  add_terms(terms, b.real, 1);
  add_terms(terms, a.real, -1);
  return terms.data.empty() ? std::optional(terms.rest) : std::nullopt;
}

std::optional<std::string> RegionTarget::offset_argument(const ExprPtr& value) {
  Terms terms;
  add_terms(terms, value, 1);
  if (terms.data.size() != 1 || terms.data[0].first->op != Op::Variable) return std::nullopt;
  const auto found = state_.offset_arguments.find(terms.data[0].first->slot);
  return found == state_.offset_arguments.end() ? std::nullopt : std::optional(found->second);
}

Names RegionTarget::arguments_of(const ExprPtr& value) const {
  Names all;
  for (const ExprPtr& node : in_evaluation_order(std::vector{value})) {
    const auto found = state_.arguments.find(node->slot);
    if ((node->op == Op::Variable || node->op == Op::Load) && found != state_.arguments.end())
      all.insert(found->second.begin(), found->second.end());
  }
  return all;
}

void RegionTarget::take_as_size(const Scalar& value) {
  if (const std::optional<std::string> name = offset_argument(value.real)) decisions_.fix({*name});
}

Index RegionTarget::to_index(const Scalar& value, const std::string& what) {
  if (!value.is_whole()) take_as_size(value);
  return DynamicTarget::to_index(value, what);
}

// In hardware an argument that is a subscript must stay an input port, and not become a symbolic size.
Index RegionTarget::to_subscript(const Scalar& value) {
  return is_for_hardware ? DynamicTarget::to_index(value, "the subscript") : Target::to_subscript(value);
}

// Fixes only arguments whose values are given. Any other would become a symbolic size: that has to be whole,
// and is still not a constant.
void RegionTarget::try_to_make_static(const ExprPtr& value) {
  const Names arguments = arguments_of(value);
  if (std::ranges::includes(decisions_.given, arguments)) decisions_.fix(arguments);
}

// A value that must be constant, such as the k of varargin{k}, may become so if a loop is unrolled.
void RegionTarget::not_static(const ExprPtr& value, const std::string& what) {
  try_to_make_static(value);
  for (size_t level = state_.loops.size(); level-- > 0;) {
    const LoopHeader& loop = state_.loops[level];
    const bool is_fixed = loop.range.first.constant() && loop.range.last.constant();
    if (loop.command && is_fixed && arguments_of(value).empty() &&
        decisions_.unrolled.insert(loop.command).second)
      throw Restart{};
  }
  DynamicTarget::not_static(value, what);
}

}  // namespace kpnc::matlab
