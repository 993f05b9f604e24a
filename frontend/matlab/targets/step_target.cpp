#include "frontend/matlab/targets/step_target.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/support/limits.hpp"

namespace kpnc::matlab {
namespace {

constexpr int64_t kLargestArray = int64_t{1} << 28;

bool is_scalar(const Layout& layout) { return count_of(layout.shape).is(1); }

ExprPtr offset_of(const Storage& storage, const Subscripts& subscripts) {
  return (position_in(storage.layout.shape, subscripts) - 1).expr();
}

}  // namespace

// Variables and steps are only ever appended, so their counts are enough.
Target::Action StepTarget::checkpoint() {
  return [this, variables = variables_.size(), blocks = blocks_.size(), steps = blocks_.back().size(),
          step_count = step_count_, was_trial = is_trial] {
    variables_.resize(variables);
    blocks_.resize(blocks);
    blocks_.back().resize(steps);
    step_count_ = step_count;
    is_trial = was_trial;
  };
}

Layout StepTarget::layout_for(const Class& kind, const Shape& shape) {
  Layout layout{kind};
  for (const Index& extent : shape) {
    layout.shape.emplace_back(extent.most() < kLargestArray ? extent.most() : kDefaultCapacity);
    layout.is_growable |= !extent.constant();
  }
  return layout;
}

size_t StepTarget::add_variable(const std::string& name, const Type& type, std::optional<size_t> length) {
  variables_.push_back({readable_name(name), type, length});
  return variables_.size() - 1;
}

ExprPtr StepTarget::variable(size_t number) const {
  return make_leaf(Op::Variable, variables_[number].type, number, here);
}

ExprPtr StepTarget::held(const ExprPtr& value, const std::string& name) {
  if (value->op == Op::Constant) return value;
  const size_t number = add_variable(name, value->type);
  add({.kind = Step::Kind::Assign, .variables = {number}, .values = {value}});
  return variable(number);
}

Storage StepTarget::allocate(const std::string& name, const Layout& layout) {
  const int64_t count = count_of(layout.shape).most();
  const auto is_open = [](const Index& extent) { return extent.is(kDefaultCapacity); };
  if (count > kLargestArray ||
      (layout.is_growable && std::count_if(layout.shape.begin(), layout.shape.end(), is_open) > 1)) {
    throw NotStatic("not-constant", here, fmt::format("the size of '{}' has no useful bound", name),
                    "Create it with zeros(...) from constants and the sizes of the arguments.");
  }
  has_guessed_room_ |= layout.is_growable && std::ranges::any_of(layout.shape, is_open);
  std::optional<size_t> length;
  if (!is_scalar(layout)) length = static_cast<size_t>(std::max<int64_t>(count, 1));
  Storage storage = Storage::of(layout, [&](const Part& part) {
    return add_variable(name + (part.is_imaginary ? "_im" : "") + (part.is_upper ? "_upper" : ""), part.type,
                        length);
  });
  for (size_t at = 0; layout.is_growable && at < layout.shape.size(); ++at) {
    storage.extents.push_back(add_variable(fmt::format("{}_size{}", name, at + 1), Kind::I64));
  }
  return storage;
}

Scalar StepTarget::load(const Storage& storage, const Subscripts& subscripts) {
  return storage.element([&](size_t number, const Type& type) {
    return is_scalar(storage.layout) ? variable(number)
                                     : make_element(number, type, offset_of(storage, subscripts), here);
  });
}

void StepTarget::store(const std::vector<Write>& writes, const std::vector<ExprPtr>& calls) {
  // One Assign computes all values and offsets, and the Stores follow it.
  Step assign{.kind = Step::Kind::Assign};
  std::vector<Step> stores;
  const bool is_alone = writes.size() == 1 && writes[0].storage.parts().size() == 1 && calls.empty();
  const auto early = [&](const ExprPtr& value) {
    if (is_alone || value->op == Op::Constant) return value;
    assign.variables.push_back(add_variable("next", value->type));
    assign.values.push_back(value);
    return variable(assign.variables.back());
  };
  const auto add_part = [&](const Write& write, size_t number, const ExprPtr& value) {
    if (is_scalar(write.storage.layout)) {
      assign.variables.push_back(number);
      assign.values.push_back(value);
    } else {
      stores.push_back({.kind = Step::Kind::Store,
                        .variables = {number},
                        .values = {early(offset_of(write.storage, write.subscripts)), early(value)}});
    }
  };
  for (const Write& write : writes) {
    for (const auto& [number, value] : write.parts()) add_part(write, number, value);
  }
  assign.values.insert(assign.values.end(), calls.begin(), calls.end());
  if (!assign.values.empty()) add(assign);
  for (const Step& step : stores) add(step);
}

Shape StepTarget::record_shape(const Storage& storage, const Shape& shape) {
  Step assign{.kind = Step::Kind::Assign, .variables = storage.extents};
  Shape recorded;
  for (size_t at = 0; at < storage.extents.size(); ++at) {
    const Index extent = at < shape.size() ? shape[at] : 1;
    require(
        extent <= storage.layout.shape[at],
        {fmt::format("'{}' outgrows the {} elements that an array without a preallocated size has room for",
                     variables_[storage.real].name, storage.layout.shape[at].most())});
    assign.values.push_back(extent.expr());
    recorded.push_back(extent.constant() ? extent : recorded_extent(storage, at));
  }
  add(assign);
  return recorded;
}

bool StepTarget::overlaps(const Write& write, size_t) {
  const Storage& storage = write.storage;
  const std::string offset = to_string(offset_of(storage, write.subscripts));
  const std::vector<ExprPtr> nodes = in_evaluation_order(write.value.parts());
  return std::any_of(nodes.begin(), nodes.end(), [&](const ExprPtr& node) {
    // Only a read of the very element being written is safe, and not if its offset comes from an array, since
    // two iterations may then share it.
    return node->op == Op::Element && storage.includes(node->slot) &&
           (to_string(node->operands[0]) != offset || offset.find(name_of(Op::Element)) != std::string::npos);
  });
}

void StepTarget::add(Step step) {
  // This is not a NotStatic, which would make each caller try again as a firing, and a larger one.
  if (++step_count_ > limits::kMatlabFiringStatements) {
    throw UserError(
        "too-long", here,
        fmt::format("once its calls are inlined, this firing has more statements than the limit of {}",
                    limits::kMatlabFiringStatements),
        "Write repeated calls as a loop.");
  }
  step.location = here;
  step.values = located(step.values);
  blocks_.back().push_back(std::move(step));
}

std::vector<Step> StepTarget::block_of(const Action& action) {
  const Location location = here;
  blocks_.emplace_back();
  if (action) action();
  std::vector<Step> block = std::move(blocks_.back());
  blocks_.pop_back();
  here = location;
  return block;
}

void StepTarget::repeat(const Action& body) { add({.kind = Step::Kind::Loop, .body = block_of(body)}); }

void StepTarget::leave_loop_if(const Condition& condition) {
  branch(condition, [&] { add({.kind = Step::Kind::Break}); });
}

void StepTarget::loop(const LoopHeader& header, const std::function<void(const Index&)>& body) {
  const Index& first = header.range.first;
  const Index& last = header.range.last;
  const int64_t step = header.range.step;
  if (holds(step > 0 ? first > last : first < last)) return;
  const size_t number = add_variable(header.counter, Kind::I64);
  const Index limit = Index::at_run_time(held(last.expr(), "last"));
  add({.kind = Step::Kind::Assign, .variables = {number}, .values = {first.expr()}});
  const Index counter = Index::at_run_time(variable(number));
  repeat([&] {
    leave_loop_if(step > 0 ? limit < counter : counter < limit);
    body(Index::at_run_time(variable(number), (step > 0 ? first : last).least(),
                            (step > 0 ? last : first).most()));
    add({.kind = Step::Kind::Assign, .variables = {number}, .values = {(counter + step).expr()}});
  });
  // A loop that only tests and counts does nothing.
  if (blocks_.back().back().body.size() == 2) blocks_.back().pop_back();
}

void StepTarget::branch(const Condition& condition, const Action& then, const Action& otherwise) {
  if (const std::optional<bool> truth = condition.constant()) {
    if (const Action& taken = *truth ? then : otherwise) taken();
    return;
  }
  Step step{.kind = Step::Kind::If,
            .values = {condition.expr()},
            .body = block_of(then),
            .tail = block_of(otherwise)};
  if (!step.body.empty() || !step.tail.empty()) add(std::move(step));
}

void StepTarget::require(const Condition& condition, const Complaint& complaint) {
  std::vector<std::string> texts;
  for (const Index& index : complaint.shown) texts.push_back(shape_text({index}));
  const std::string message = filled_in(complaint.cause, texts);
  if (condition.constant() == false && blocks_.size() == 1)
    throw UserError("wrong-shape", here, message, complaint.way_out);
  branch(!condition, [&] { raise(message); });
}

void StepTarget::raise(const std::string& message) { add({.kind = Step::Kind::Fail, .message = message}); }

void StepTarget::react(const std::string& message, Reaction reaction) {
  add(reacting_step(message, reaction));
}

Function StepTarget::finish() && {
  return {.variables = std::move(variables_), .body = std::move(blocks_[0])};
}

}  // namespace kpnc::matlab
