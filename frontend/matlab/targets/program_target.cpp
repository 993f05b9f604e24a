#include "frontend/matlab/targets/program_target.hpp"

#include <fmt/core.h>
#include <isl/aff.h>

#include <algorithm>
#include <utility>

#include "frontend/matlab/syntax/flow.hpp"
#include "model/support/limits.hpp"

namespace kpnc::matlab {
namespace {

std::string quoted_list(const Names& names) {
  std::string text;
  size_t left = names.size();
  for (const std::string& name : names)
    text += fmt::format("'{}'{}", name, --left == 0 ? "" : left == 1 ? " and " : ", ");
  return text;
}

template <typename Item>
std::vector<Item> first_of(std::vector<Item> items, size_t count) {
  ensure(count <= items.size(), "checkpoints are undone from the latest to the earliest");
  items.erase(items.begin() + static_cast<ptrdiff_t>(count), items.end());
  return items;
}

}  // namespace

ProgramTarget::ProgramTarget(Kernel kernel, Decisions& decisions)
    : decisions_(decisions), state_{ProgramBuilder(std::move(kernel))} {}

// Arrays and functions are costly to copy, and are only ever appended. So a checkpoint saves their counts.
Target::Action ProgramTarget::checkpoint() {
  std::vector<Array> arrays = std::exchange(kernel().arrays, {});
  std::vector<Function> functions = std::exchange(kernel().functions, {});
  const auto saved = std::make_shared<const State>(state_);
  kernel().arrays = std::move(arrays);
  kernel().functions = std::move(functions);
  return [this, saved, array_count = kernel().arrays.size(), function_count = kernel().functions.size(),
          was_trial = is_trial] {
    Kernel later = std::move(kernel());
    state_ = *saved;
    kernel().arrays = first_of(std::move(later.arrays), array_count);
    kernel().functions = first_of(std::move(later.functions), function_count);
    is_trial = was_trial;
  };
}

isl::set ProgramTarget::known() const {
  return state_.builder.domain().intersect_params(state_.builder.kernel().context);
}

ExprPtr ProgramTarget::leaf(const isl::pw_aff& value) {
  ExprPtr made = state_.builder.index(value);
  indices_.emplace(made->slot, value);
  return made;
}

ExprPtr ProgramTarget::leaf(const isl::set& condition) {
  ExprPtr made = state_.builder.test(condition);
  tests_.emplace(made->slot, condition);
  return made;
}

Layout ProgramTarget::layout_for(const Class& kind, const Shape& shape) {
  for (const Index& extent : shape) {
    if (!extent.is_static()) not_static(extent.expr(), "the size of this array");
  }
  const std::optional<Shape> fixed = fixed_shape(shape);
  return fixed ? Layout{kind, *fixed} : Layout{kind, Shape(shape.size(), Index::kUnbounded), true};
}

Storage ProgramTarget::allocate(const std::string& name, const Layout& layout) {
  const std::string shown = readable_name(name);
  const Storage storage = Storage::of(layout, [&](const Part& part) {
    std::string own = part.is_imaginary ? "imag(" + shown + ")" : shown;
    if (part.is_upper) own = "upper(" + own + ")";
    if (!layout.is_growable)
      return state_.builder.add_array({own, part.type, dimensions_of(layout.shape), here});
    const size_t array = state_.builder.add_unbounded_array(own, part.type, layout.shape.size(), here);
    state_.grown.emplace(array, isl::set::empty(tuple_space(layout.shape.size())));
    return array;
  });
  const auto origin = std::make_shared<Origin>(Origin{.variables = {name}});
  for (const size_t array : storage.parts()) state_.origins[array] = origin;
  return storage;
}

Storage ProgramTarget::allocate_input(const std::string& name, const Layout& layout) {
  const Storage storage = allocate(name, layout);
  for (const size_t array : storage.parts()) {
    kernel().arrays[array].is_input = true;
    state_.origins[array] = std::make_shared<Origin>(Origin{.arguments = {name}});
  }
  return storage;
}

Storage ProgramTarget::allocate_tokens(const std::string& name, const Type& type, size_t rank) {
  const size_t array = state_.builder.add_unbounded_array(name, type, rank, here);
  state_.origins[array] = std::make_shared<Origin>(Origin{.arguments = {name}});
  return {{{type}, Shape(rank, Index::kUnbounded), true}, array};
}

bool ProgramTarget::make_output(const Storage& storage, const Shape& shape) {
  const std::vector<Dimension> dimensions = dimensions_of(shape);
  if (storage.layout.is_growable) {
    if (dimensions.size() != storage.layout.shape.size()) return false;
    const isl::set written = state_.grown.at(storage.real).intersect_params(kernel().context);
    if (!written.is_subset(elements_of({.dimensions = dimensions}))) return false;
  } else if (!holds(have_same_shape(shape, storage.layout.shape))) {
    return false;
  }
  for (const size_t array : storage.parts()) {
    kernel().arrays[array].is_output = true;
    if (storage.layout.is_growable) state_.final_dimensions[array] = dimensions;
  }
  return true;
}

void ProgramTarget::bind_input(Binding& binding, const Storage& storage) {
  binding.array = storage.real;
  if (!storage.layout.kind.is_complex) return;
  binding.imaginary = storage.imaginary;
  // The generated C interface has this name for the imaginary part.
  kernel().arrays[storage.imaginary].name = kernel().arrays[storage.real].name + "_im";
}

void ProgramTarget::bind_output(Binding& binding, const Tensor& value, const std::optional<Storage>& home) {
  if (home && make_output(*home, value.shape)) return bind_input(binding, *home);
  const Storage storage = allocate(binding.name, layout_for(value.kind, value.shape));
  write_all(storage, value);
  ensure(make_output(storage, value.shape), "a result's array has its shape");
  bind_input(binding, storage);
}

std::vector<isl::pw_aff> ProgramTarget::functions_of(const Subscripts& subscripts, size_t array) {
  std::vector<isl::pw_aff> functions;
  for (size_t at = 0; at < kernel().arrays[array].dimensions.size(); ++at) {
    if (!subscripts[at].is_static()) not_static(subscripts[at].expr(), "the position of this element");
    functions.push_back(subscripts[at].as_function(depth()));
  }
  return functions;
}

Scalar ProgramTarget::load(const Storage& storage, const Subscripts& subscripts) {
  std::optional<isl::set> only_where;
  if (!state_.wanted.empty()) only_where = state_.builder.domain();
  return storage.element([&](size_t array, const Type&) {
    ExprPtr made = state_.builder.read(array, functions_of(subscripts, array), here, only_where);
    reads_.emplace(made->slot, Read{array, subscripts, only_where});
    return made;
  });
}

void ProgramTarget::store(const std::vector<Write>& writes, const std::vector<ExprPtr>& calls) {
  std::vector<Assignment> assignments;
  std::vector<ExprPtr> roots = calls;
  const auto add = [&](size_t array, const Subscripts& subscripts, const ExprPtr& value) {
    assignments.push_back({array, functions_of(subscripts, array), value, here});
    roots.push_back(value);
    Origin origin = origin_of(value);
    for (const Origin& guard : state_.guards) origin.add(guard);
    for (size_t at = 0; at < depth(); ++at) {
      if (state_.loops[at].command) origin.loops.emplace(at, state_.loops[at].command);
    }
    // An unguarded write replaces a scalar, so its value no longer comes from the earlier arguments and
    // loops.
    const Origin& before = *state_.origins.at(array);
    const bool is_replaced = assignments.back().subscripts.empty() && !is_guarded();
    origin.add(is_replaced ? Origin{.variables = before.variables} : before);
    state_.origins[array] = std::make_shared<Origin>(std::move(origin));
    if (const auto grown = state_.grown.find(array); grown != state_.grown.end() && !is_trial) {
      grown->second = grown->second.unite(tuple_of(known(), assignments.back().subscripts).as_map().range());
    }
  };
  for (const Write& write : writes) {
    for (const auto& [array, value] : write.parts()) add(array, write.subscripts, value);
  }
  if (is_trial) return;
  roots = located(roots);
  for (size_t at = 0; at < assignments.size(); ++at) assignments[at].value = roots[calls.size() + at];
  roots.resize(calls.size());
  state_.builder.emit(assignments, roots, here);
  check_statement_count(++state_.statements);
}

void ProgramTarget::check_statement_count(size_t count) {
  if (count > limits::kMatlabStatements) {
    decisions_.is_too_long_to_unroll = true;
    throw NotStatic(
        "too-long", here,
        fmt::format("once unrolled and inlined, this kernel has more statements than the limit of {}",
                    limits::kMatlabStatements),
        "Split it, or move a loop that is not affine into a sub-function, which then runs as one firing.");
  }
}

bool ProgramTarget::overlaps(const Write& write, size_t loops) {
  for (const ExprPtr& node : in_evaluation_order(write.value.parts())) {
    if (node->op != Op::Operand || !reads_.contains(node->slot)) continue;
    const Read& read = reads_.at(node->slot);
    if (!write.storage.includes(read.array)) continue;
    // This refuses a subscript that is not static.
    functions_of(write.subscripts, read.array);
    if (meets_other_iteration(read.subscripts, read.only_where, write.subscripts, loops)) return true;
  }
  return false;
}

void ProgramTarget::loop(const LoopHeader& header, const std::function<void(const Index&)>& body) {
  const auto& [first, step, last] = header.range;
  for (const Index& bound : {first, last}) {
    if (!bound.is_static())
      not_static(bound.expr(), header.command ? "the range of this loop" : "the size of this array");
  }
  limits::check_loop_depth(depth(), here);
  const isl::pw_aff counter =
      state_.builder.open_loop(header.counter, first.as_function(depth()), last.as_function(depth()), step,
                               header.is_ordered ? LoopOrigin::User : LoopOrigin::WholeArray);
  state_.loops.push_back(header);
  if (!known().is_empty()) body(Index(counter, *this));
  state_.loops.pop_back();
  state_.builder.close_loop();
}

void ProgramTarget::branch_on_set(const Condition& condition, const Action& then, const Action& otherwise) {
  const Condition simple = condition.simplified();
  if (const std::optional<bool> truth = simple.constant()) {
    if (const Action& taken = *truth ? then : otherwise) taken();
    return;
  }
  state_.builder.open_if(simple.as_set(depth()));
  if (then) then();
  if (otherwise) {
    state_.builder.open_else();
    otherwise();
  }
  state_.builder.close_if();
}

void ProgramTarget::branch(const Condition& condition, const Action& then, const Action& otherwise) {
  if (condition.is_static()) return branch_on_set(condition, then, otherwise);
  const Origin origin = origin_of(condition.expr());
  const bool emits = !is_trial;
  if (emits) state_.builder.open_if(located({condition.expr()})[0], here);
  state_.guards.push_back(origin);
  try {
    // In "i < n && x(i) > 0" the first test also keeps the branch's subscripts in bounds.
    branch_on_set(condition.possible(), then, {});
    if (emits) state_.builder.open_else();
    branch_on_set((!condition).possible(), otherwise, {});
  } catch (const UserError&) {
    // The fault may be in a side that never runs once the arguments in the condition are fixed.
    decisions_.revise_for(origin);
    throw;
  }
  state_.guards.pop_back();
  if (emits) state_.builder.close_if();
}

void ProgramTarget::where(const Condition& condition, const Action& compute) {
  state_.wanted.push_back(condition);
  branch_on_set(condition.possible(), compute, {});
  state_.wanted.pop_back();
}

Condition ProgramTarget::wanted() const {
  Condition all = true;
  for (const Condition& condition : state_.wanted) all = all && condition;
  return all;
}

ExprPtr ProgramTarget::guard() { return make_op(Op::And, {state_.builder.guard(), wanted().expr()}); }

ExprPtr ProgramTarget::failing_call(const ExprPtr& when, const Type& result, const std::string& message,
                                    bool always_runs, Reaction reaction, const std::vector<ExprPtr>& passed) {
  std::vector<Function>& functions = kernel().functions;
  const auto is_same = [&](const Function& function) {
    return function.body.size() == 1 && function.body[0].message == message &&
           function.location.line == here.line && function.location.file == here.file &&
           function.variables[0].type == result;
  };
  const auto number =
      static_cast<size_t>(std::find_if(functions.begin(), functions.end(), is_same) - functions.begin());
  if (number == functions.size()) {
    Function function{fmt::format("fail_at_line_{}", here.line), here, {{"none", result}}, {}, {0}};
    function.body.push_back(reacting_step(message, reaction));
    if (!passed.empty()) function.arguments = {0};
    if (always_runs) {
      function.state = kernel().states.size();
      kernel().states.push_back({function.name, {}});
    }
    functions.push_back(function);
  }
  return make_call(number, make_op(Op::And, {guard(), when}), passed, here);
}

ExprPtr ProgramTarget::checked(const ExprPtr& value, const ExprPtr& is_wrong, const std::string& message,
                               Reaction reaction) {
  // The run goes on after a warning, so in that case the call returns the value unchanged.
  const ExprPtr call = failing_call(is_wrong, value->type, message, false, reaction,
                                    reaction == Reaction::Warn ? std::vector{value} : std::vector<ExprPtr>());
  return make_op(Op::Select, {is_wrong, make_result(call, 0, value->type), value});
}

void ProgramTarget::require(const Condition& condition, const Complaint& complaint) {
  if (is_trial || condition.constant() == true) return;
  if (!condition.is_static()) {
    const std::string message =
        filled_in(complaint.cause, std::vector<std::string>(complaint.shown.size(), "?"));
    return store({}, {failing_call((!condition).expr(), Kind::Bool, message, true)});
  }
  exclude_sizes(state_.builder.domain(), condition, complaint, here);
}

void ProgramTarget::raise(const std::string& message) {
  if (is_guarded() || !wanted().is_static())
    return store({}, {failing_call(make_bool(true), Kind::Bool, message, true)});
  require(false, {message});
}

Index ProgramTarget::to_index(const Scalar& value, const std::string& what) {
  ensure(!value.fi, "an index has a built-in class");
  if (const std::optional<Index> whole = value.whole()) return *whole;
  if (value.imaginary)
    refuse("complex", what + " is complex", "If i or j is meant as a variable, give it a value first.");
  if (const std::optional<double> number = value.constant()) {
    require(false, {fmt::format("{} is {}, where a whole number below 2^32 is needed", what, *number)});
    return 1;
  }
  if (!value.ratio || !value.ratio->numerator.is_static()) not_static(value.real, what);
  const Index& numerator = value.ratio->numerator;
  const int64_t denominator = value.ratio->denominator;
  require(equal(modulo(numerator, denominator), 0), {what + " is {}/{}, which is not a whole number",
                                                     {numerator, denominator},
                                                     "Round it with floor or ceil."});
  return floor_div(numerator, denominator).simplified();
}

Origin ProgramTarget::origin_of(const ExprPtr& value) {
  Origin origin;
  for (const ExprPtr& node : in_evaluation_order(std::vector{value})) {
    if (node->op == Op::Operand && reads_.contains(node->slot))
      origin.add(*state_.origins.at(reads_.at(node->slot).array));
    if (node->op == Op::Call) origin.variables.insert(kernel().functions[node->slot].name);
    const auto index = node->op == Op::Index ? indices_.find(node->slot) : indices_.end();
    const auto test = node->op == Op::Test ? tests_.find(node->slot) : tests_.end();
    for (unsigned at = 0; at < depth(); ++at) {
      if (!state_.loops[at].command) continue;
      const bool is_involved =
          (index != indices_.end() && isl_pw_aff_involves_dims(extend(index->second, depth()).get(),
                                                               isl_dim_in, at, 1) == isl_bool_true) ||
          (test != tests_.end() &&
           isl_set_involves_dims(extend(test->second, depth()).get(), isl_dim_set, at, 1) == isl_bool_true);
      if (is_involved) origin.loops.emplace(at, state_.loops[at].command);
    }
  }
  // A loop may carry a value from a later statement, which has not been lowered yet.
  for (size_t at = 0; at < depth(); ++at) {
    const Command* loop = state_.loops[at].command;
    if (loop && shares_a_name(loop->assigned, origin.variables)) origin.loops.emplace(at, loop);
  }
  return origin;
}

void ProgramTarget::try_to_make_static(const ExprPtr& value) { decisions_.revise_for(origin_of(value)); }

void ProgramTarget::not_static(const ExprPtr& value, const std::string& what) {
  const Origin origin = origin_of(value);
  decisions_.revise_for(origin);
  const std::string as_one_firing =
      "In a sub-function whose arguments and results are scalars, or fixed arrays of up to 32 elements, this "
      "part would be one firing of a network.";
  Names data = origin.arguments;
  std::erase_if(data, [&](const std::string& name) { return decisions_.fixable.contains(name); });
  if (data.empty() && !kernel().parameters.empty()) {
    const std::string& first = kernel().parameters[0];
    throw NotStatic("symbolic-sizes", here,
                    fmt::format("{} is not affine while the sizes are symbolic ({})", what,
                                quoted_list({kernel().parameters.begin(), kernel().parameters.end()})),
                    fmt::format("Fix them, as in --param {}=8, or give the arguments with --input.", first));
  }
  Names read;
  for (const ExprPtr& node : in_evaluation_order(std::vector{value})) {
    if (node->op != Op::Operand || !reads_.contains(node->slot)) continue;
    const size_t array = reads_.at(node->slot).array;
    const Array& source = kernel().arrays[array];
    const bool is_to_blame = data.empty() || !state_.origins.at(array)->arguments.empty();
    if (!source.is_input && is_to_blame && !data.contains(source.name) && source.name != kUnnamed)
      read.insert(source.name);
  }
  if (!data.empty()) {
    throw NotStatic("not-affine", here,
                    fmt::format("{} depends on {}the data in {}", what,
                                read.empty() ? "" : quoted_list(read) + ", and so on ", quoted_list(data)),
                    as_one_firing);
  }
  throw NotAffine(
      "not-affine", here,
      read.empty()
          ? what + " is not affine in the loop counters"
          : fmt::format(
                "{} depends on {}, which cannot be followed as an affine function of the loop counters", what,
                quoted_list(read)),
      as_one_firing);
}

void ProgramTarget::prefer_regions(const std::string& cause) {
  if (decisions_.prefers_routines)
    throw NotStatic("not-static", here, cause, "A clocked target builds it in a slower form that is static.");
}

Program ProgramTarget::finish() && {
  Program program = std::move(state_.builder).finish();
  for (const auto& [array, dimensions] : state_.final_dimensions)
    program.kernel.arrays[array].dimensions = dimensions;
  return program;
}

}  // namespace kpnc::matlab
