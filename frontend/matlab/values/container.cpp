#include "frontend/matlab/values/container.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/support/limits.hpp"

namespace kpnc::matlab {
namespace {

using ContainerKind = Container::Kind;

constexpr int64_t kMostItems = limits::kMatlabUnrolledIterations;

// An array of this shape whose elements are first, first + 1, and so on.
Tensor numbered(const Shape& shape, int64_t first) {
  std::vector<Scalar> numbers;
  for (int64_t at = 0; at < count_of(shape).most(); ++at) numbers.push_back(Scalar::counting(first + at));
  return Tensor::table({}, shape, std::move(numbers));
}

Tensor picked_items(Target& target, const Tensor& like, const Values& items, const Tensor& numbers) {
  Values picked;
  for (const int64_t number : constant_numbers(target, numbers, "which cell or struct this is"))
    picked.push_back(items.at(static_cast<size_t>(number) - 1));
  return with_items(like, constant_shape(target, numbers.shape, "the number of cells or structs"),
                    std::move(picked));
}

// The same selectors, as constants.
std::vector<Selector> constant_selectors(Target& target, std::vector<Selector> selectors) {
  for (Selector& selector : selectors) {
    if (!selector) continue;
    std::vector<Scalar> numbers;
    for (const int64_t number : constant_numbers(target, *selector, "which cell or struct this is"))
      numbers.push_back(converted(Scalar::counting(number), selector->kind));
    selector =
        Tensor::table(selector->kind, constant_shape(target, selector->shape, "the subscript"), numbers);
  }
  return selectors;
}

Shape grown_to(const Shape& shape, const std::vector<std::vector<int64_t>>& positions) {
  Shape grown = folded(shape, positions.size());
  for (size_t at = 0; at < positions.size(); ++at) {
    for (const int64_t position : positions[at]) grown[at] = max(grown[at], position);
  }
  check_item_count(count_of(grown));
  if (count_of(grown).most() == count_of(shape).most()) return shape;
  if (positions.size() >= shape.size()) return grown;
  const bool is_column = shape[1].is(1) && shape[0].most() > 1;
  if (shape.size() > 2 || (!is_column && shape[0].most() > 1))
    refuse("wrong-shape", "a matrix cannot grow by one subscript");
  return is_column ? Shape{grown[0], 1} : Shape{1, grown[0]};
}

}  // namespace

void check_item_count(const Index& count) {
  if (count.most() <= kMostItems) return;
  refuse("too-large",
         fmt::format("this cell array or array of structs has more members than the limit of {}", kMostItems),
         "Keep the members in the rows or pages of one array.");
}

std::vector<int64_t> chosen_positions(Target& target, const Selector& selector, const Index& extent) {
  const std::vector<int64_t> numbers =
      constant_numbers(target, selector.value_or(range({1, 1, extent})), "which cell or struct this is");
  std::vector<int64_t> positions;
  for (size_t at = 0; at < numbers.size(); ++at) {
    const bool is_mask = selector && selector->kind.type == Kind::Bool;
    if (!is_mask && numbers[at] < 1)
      refuse("bad-subscript", fmt::format("the subscript {} is not positive", numbers[at]));
    if (!is_mask || numbers[at] != 0)
      positions.push_back(is_mask ? static_cast<int64_t>(at) + 1 : numbers[at]);
  }
  return positions;
}

Tensor container_value(Container container, Shape shape) {
  Tensor value(Scalar::number(0), std::move(shape));
  value.uniform.reset();
  value.container = std::make_shared<const Container>(std::move(container));
  return value;
}

Tensor struct_value(std::vector<std::string> fields, Values members) {
  return container_value({ContainerKind::Struct, std::move(fields), std::move(members)}, {1, 1});
}

Tensor cell_value(Shape shape, Values members) {
  check_item_count(count_of(shape));
  members.resize(static_cast<size_t>(count_of(shape).most()));
  return container_value({ContainerKind::Cells, {}, std::move(members)}, std::move(shape));
}

Tensor cell_row(Values members) {
  const Shape shape = {members.empty() ? 0 : 1, std::ssize(members)};
  return cell_value(shape, std::move(members));
}

bool is_struct(const Tensor& value) { return value.container && !is_cell(value); }
bool is_one_struct(const Tensor& value) {
  return value.container && value.container->kind == ContainerKind::Struct;
}
bool is_cell(const Tensor& value) { return value.container && value.container->kind == ContainerKind::Cells; }

bool has_container(const Values& values) {
  return std::ranges::any_of(values, [](const Tensor& value) { return value.container != nullptr; });
}

std::string described(const Tensor& value) {
  if (value.closure) return "a function handle";
  if (!value.container) return value.kind.description();
  if (is_one_struct(value)) return "a struct";
  return fmt::format("a {} {}", shape_text(value.shape), is_cell(value) ? "cell array" : "array of structs");
}

Values items_of(const Tensor& value) {
  return is_one_struct(value) ? Values{value} : value.container->members;
}

Tensor with_items(const Tensor& like, Shape shape, Values items) {
  if (is_cell(like)) return cell_value(std::move(shape), std::move(items));
  std::vector<std::string> fields = like.container->fields;
  for (const Tensor& item : items) {
    for (const std::string& field : item.container->fields) {
      if (std::ranges::count(fields, field) == 0) fields.push_back(field);
    }
  }
  for (Tensor& item : items) {
    if (item.container->fields == fields) continue;
    Values members;
    for (const std::string& field : fields)
      members.push_back(field_of(item, field) ? *field_of(item, field) : Tensor());
    item = struct_value(fields, std::move(members));
  }
  if (items.size() == 1) return items[0];
  return container_value({ContainerKind::Structs, std::move(fields), std::move(items)}, std::move(shape));
}

const Tensor* field_of(const Tensor& one, const std::string& field) {
  const std::vector<std::string>& fields = one.container->fields;
  const auto found = std::ranges::find(fields, field);
  return found == fields.end() ? nullptr
                               : &one.container->members[static_cast<size_t>(found - fields.begin())];
}

Tensor with_field(const Tensor& one, const std::string& field, const Tensor& member) {
  Container changed = *one.container;
  const auto at = static_cast<size_t>(std::ranges::find(changed.fields, field) - changed.fields.begin());
  if (at == changed.fields.size()) changed.fields.push_back(field);
  changed.members.resize(changed.fields.size());
  changed.members[at] = member;
  return container_value(std::move(changed), one.shape);
}

Tensor with_leaves(const Tensor& value, const std::function<Tensor(const Tensor&)>& change) {
  if (!value.container) return change(value);
  Container changed = *value.container;
  for (Tensor& member : changed.members) member = with_leaves(member, change);
  return container_value(std::move(changed), value.shape);
}

Values leaves_of(const Tensor& value) {
  Values leaves;
  with_leaves(value, [&](const Tensor& leaf) { return leaves.emplace_back(leaf); });
  return leaves;
}

Condition is_set(const Tensor& value) {
  const bool has_flag =
      value.container && !value.container->fields.empty() && value.container->fields.back() == kIsSetField;
  return has_flag ? is_nonzero(value.container->members.back().at({})) : true;
}

Tensor surely_set(Target& target, const Tensor& value) {
  if (is_set(value).constant()) return value;
  target.require(is_set(value), fmt::format("this is [] here, and not {}", described(value)));
  Container bare = *value.container;
  bare.fields.pop_back();
  bare.members.pop_back();
  return container_value(std::move(bare), value.shape);
}

Shape constant_shape(Target& target, const Shape& shape, const std::string& what) {
  Shape constant;
  for (const Index& extent : shape)
    constant.emplace_back(static_cast<int64_t>(target.to_constant(Scalar::counting(extent), what)));
  return constant;
}

std::vector<int64_t> constant_numbers(Target& target, const Tensor& value, const std::string& what) {
  const Shape shape = constant_shape(target, value.shape, what);
  check_item_count(count_of(shape));
  std::vector<int64_t> numbers;
  for (int64_t at = 1; at <= count_of(shape).most(); ++at) {
    const double number = target.to_constant(value.at(subscripts_at(shape, at)), what);
    if (!Scalar::number(number).is_whole())
      refuse("bad-subscript", fmt::format("{} is not a whole number", number));
    numbers.push_back(static_cast<int64_t>(number));
  }
  return numbers;
}

Tensor with_moved_items(Target& target, const Tensor& source,
                        const std::function<Tensor(const Tensor&)>& move) {
  return picked_items(target, source, items_of(source), move(numbered(source.shape, 1)));
}

Tensor subscripted_items(Target& target, const Tensor& source, const std::vector<Selector>& selectors,
                         const std::string& name) {
  const std::vector<Selector> constant = constant_selectors(target, selectors);
  const Shape extents = folded(source.shape, std::max<size_t>(selectors.size(), 1));
  // The bounds are checked now, and not at run time: without the item, lowering could not go on.
  for (size_t at = 0; at < constant.size(); ++at) {
    for (const int64_t position : chosen_positions(target, constant[at], extents[at])) {
      if (position > extents[at].most())
        refuse("bad-subscript", fmt::format("the subscript {} is outside {}, which is {}", position,
                                            name.empty() ? "this" : name, described(source)));
    }
  }
  return with_moved_items(
      target, source, [&](const Tensor& numbers) { return subscripted(target, numbers, constant, name); });
}

Tensor concatenated_items(Target& target, size_t dimension, const Values& parts) {
  const bool has_cells = std::ranges::any_of(parts, is_cell);
  const Tensor like = *std::ranges::find_if(parts, has_cells ? is_cell : is_struct);
  Values items, numbers;
  for (const Tensor& given : parts) {
    const bool is_empty = holds(given.is_empty());
    if (is_empty && (!given.container || holds(have_same_shape(given.shape, {0, 0}))) && !given.kind.is_text)
      continue;
    if (!has_cells && !given.container)
      refuse("wrong-class", fmt::format("a struct cannot be joined with {}", described(given)));
    const Tensor part = has_cells && !is_cell(given) ? cell_row({given}) : surely_set(target, given);
    numbers.push_back(numbered(part.shape, std::ssize(items) + 1));
    for (const Tensor& item : items_of(part)) items.push_back(item);
  }
  return picked_items(target, like, items, concatenated(target, dimension, numbers));
}

Tensor with_assigned_items(Target& target, const Tensor& source, const std::vector<Selector>& selectors,
                           const Tensor& value) {
  if (selectors.empty() || (is_struct(source) && !is_struct(value)))
    refuse("wrong-class",
           fmt::format("{} cannot be assigned to a part of {}", described(value), described(source)));
  const Values given = is_cell(source) && !is_cell(value) ? Values{value} : items_of(value);
  const Shape extents = folded(source.shape, selectors.size());
  std::vector<std::vector<int64_t>> positions;
  Shape region;
  for (size_t at = 0; at < selectors.size(); ++at) {
    // In an empty array a colon takes its extent from the value.
    const Index extent = holds(have_same_shape(source.shape, {0, 0})) ? std::ssize(given) : extents[at];
    region.emplace_back(std::ssize(positions.emplace_back(chosen_positions(target, selectors[at], extent))));
  }
  if (given.size() != 1 && std::ssize(given) != count_of(region).most())
    refuse("wrong-shape",
           fmt::format("{} elements are assigned {} values", count_of(region).most(), given.size()));
  const Shape shape = grown_to(source.shape, positions);
  Values items(static_cast<size_t>(count_of(shape).most()),
               is_cell(source) ? Tensor() : struct_value({}, {}));
  const auto item_at = [&](const Subscripts& point) -> Tensor& {
    return items.at(static_cast<size_t>(position_in(shape, point).most() - 1));
  };
  int64_t next = 0;
  for (const Tensor& item : items_of(source)) {
    ++next;
    item_at(subscripts_at(selectors.size() == 1 ? shape : source.shape, next)) = item;
  }
  for (int64_t at = 0; at < count_of(region).most(); ++at) {
    Subscripts point = subscripts_at(region, at + 1);
    for (size_t axis = 0; axis < point.size(); ++axis)
      point[axis] = positions[axis][static_cast<size_t>(point[axis].most() - 1)];
    item_at(unfolded(shape, point)) = given[static_cast<size_t>(at) % given.size()];
  }
  return with_items(source, shape, std::move(items));
}

Tensor without_items(Target& target, const Tensor& source, const std::vector<Selector>& selectors) {
  const auto is_partial = [](const Selector& selector) { return selector.has_value(); };
  if (selectors.empty() || std::ranges::count_if(selectors, is_partial) > 1)
    refuse("wrong-shape", "all subscripts but one must be ':' when elements are deleted");
  const auto along =
      static_cast<size_t>(std::ranges::find_if(selectors, is_partial) - selectors.begin()) % selectors.size();
  const Index extent = folded(source.shape, selectors.size())[along];
  const std::vector<int64_t> deleted = chosen_positions(target, selectors[along], extent);
  if (deleted.empty()) return source;
  if (std::ranges::max(deleted) > extent.most())
    refuse("bad-subscript", fmt::format("this deletes outside {}", described(source)));
  std::vector<Index> kept;
  for (int64_t at = 1; at <= extent.most(); ++at) {
    if (std::ranges::count(deleted, at) == 0) kept.emplace_back(at);
  }
  std::vector<Selector> rest = selectors;
  rest[along] = Tensor::row(kept);
  return subscripted_items(target, source, rest, "");
}

std::optional<int64_t> position_of_item(Target& target, const Shape& shape,
                                        const std::vector<Selector>& selectors) {
  if (selectors.empty()) return std::nullopt;
  const Shape extents = folded(shape, selectors.size());
  Subscripts point;
  for (size_t at = 0; at < selectors.size(); ++at) {
    const std::vector<int64_t> positions = chosen_positions(target, selectors[at], extents[at]);
    if (positions.size() != 1 || positions[0] > extents[at].most()) return std::nullopt;
    point.emplace_back(positions[0]);
  }
  return position_in(extents, point).most();
}

}  // namespace kpnc::matlab
