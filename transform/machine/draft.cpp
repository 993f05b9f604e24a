#include "transform/machine/draft.hpp"

#include <algorithm>

namespace kpnc::machine_plan {

ExprPtr Draft::load(size_t array, const ExprPtr& offset) const {
  return make_load(array, (*this)[array].type, make_bool(true), {offset});
}

ExprPtr Draft::element(size_t memory, int64_t offset) const {
  return (*this)[memory].is_scalar() ? read(memory) : load(memory, make_int64(offset));
}

Store Draft::store(size_t memory, int64_t offset, const ExprPtr& value) const {
  return {memory, (*this)[memory].is_scalar() ? std::vector<ExprPtr>() : std::vector{make_int64(offset)},
          value};
}

size_t Draft::add_like(size_t model, std::optional<int64_t> length) {
  Memory made{(*this)[model].name, (*this)[model].type, (*this)[model].location};
  if (length) made.extents = {make_int64(*length)};
  tree.memories.push_back(std::move(made));
  if (model < ranges.size()) ranges.resize(tree.memories.size(), ValueRange(ranges[model]));
  return tree.memories.size() - 1;
}

size_t Draft::add_counter(const std::string& name, int64_t least, int64_t most) {
  tree.memories.push_back({name, Kind::I64});
  ranges.resize(tree.memories.size(),
                {static_cast<ValueRange::Bound>(least), static_cast<ValueRange::Bound>(most)});
  return tree.memories.size() - 1;
}

size_t Draft::add_table(size_t model, const std::vector<Value>& contents) {
  const auto is_same = [&](const Memory& memory) {
    return memory.lifetime == Memory::Lifetime::Constant && memory.type == (*this)[model].type &&
           !memory.is_scalar() && length_of(memory) == std::ssize(contents) &&
           std::ranges::equal(memory.initial, contents, {}, &Value::bits, &Value::bits);
  };
  const auto found = std::ranges::find_if(tree.memories, is_same);
  if (found != tree.memories.end()) return static_cast<size_t>(found - tree.memories.begin());
  const size_t table = add_like(model, std::ssize(contents));
  tree.memories[table].lifetime = Memory::Lifetime::Constant;
  tree.memories[table].initial = contents;
  return table;
}

bool Draft::is_input(size_t memory) const {
  return (*this)[memory].array && tree.kernel.arrays[*(*this)[memory].array].is_input;
}

bool Draft::is_output(size_t memory) const {
  return (*this)[memory].array && tree.kernel.arrays[*(*this)[memory].array].is_output;
}

std::optional<int64_t> constant_value(const ExprPtr& expr) {
  return expr->op == Op::Constant ? std::optional(expr->value.as_int()) : std::nullopt;
}

std::optional<int64_t> trips_of(const Region& loop) {
  if (loop.kind != Region::Kind::For) return std::nullopt;
  const std::optional<int64_t> first = constant_value(loop.values[0]), last = constant_value(loop.values[1]);
  int64_t span = 0;
  if (!first || !last || __builtin_sub_overflow(*last, *first, &span)) return std::nullopt;
  return (loop.step > 0 ? span < 0 : span > 0) ? 0 : span / loop.step + 1;
}

ExprPtr plus(const ExprPtr& number, int64_t amount) {
  return amount == 0 ? number : make_op(Op::Add, {number, make_int64(amount)});
}

ExprPtr times(const ExprPtr& number, int64_t factor) {
  return factor == 1 ? number : make_op(Op::Mul, {number, make_int64(factor)});
}

ExprPtr compared(Op op, const ExprPtr& number, int64_t constant) {
  return make_op(op, {number, make_int64(constant)});
}

Region assignment(std::vector<Store> stores, const Location& location) {
  return {.kind = Region::Kind::Assign, .location = location, .stores = std::move(stores)};
}

Regions only_if(const ExprPtr& condition, Regions regions, const Location& location) {
  if (condition->op == Op::Constant || regions.empty()) return is_zero(condition) ? Regions() : regions;
  return {
      {.kind = Region::Kind::If, .location = location, .values = {condition}, .body = std::move(regions)}};
}

Region counting(size_t counter, int64_t first, int64_t last, Regions body, const Location& location) {
  return {.kind = Region::Kind::For,
          .location = location,
          .values = {make_int64(first), make_int64(last)},
          .memory = counter,
          .body = std::move(body)};
}

void append(Regions& regions, Regions more) { std::ranges::move(more, std::back_inserter(regions)); }

void edit_each(Regions& regions, const std::function<void(Region&)>& edit) {
  for (Region& region : regions) {
    edit_each(region.body, edit);
    edit_each(region.otherwise, edit);
    edit(region);
  }
}

void rewrite_all(Regions& regions, const std::function<ExprPtr(const ExprPtr&)>& replace) {
  edit_each(regions, [&](Region& region) { rewrite_roots(region, replace); });
}

MemorySet memories_read_in(RegionSpan regions) {
  MemorySet read;
  for_each_region(regions, [&](const Region& region) { read.merge(memories_read(roots_of(region))); });
  return read;
}

bool holds_loop(RegionSpan regions) { return any_region(regions, is_loop); }

}  // namespace kpnc::machine_plan
