// The storage of a RegionTarget: memories, their room, and the kernel's arrays.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/matlab/targets/region_target.hpp"

namespace kpnc::matlab {
namespace {

// Up to this length, a chain of selections is quicker than a load from a table.
constexpr size_t kLongestChosenTable = 4;

std::vector<ExprPtr> from_zero(const Subscripts& subscripts) {
  std::vector<ExprPtr> offsets;
  for (const Index& subscript : subscripts) offsets.push_back((subscript - 1).expr());
  return offsets;
}

bool reads_from(const Regions& regions, const Storage& storage) {
  bool reads = false;
  for_each_region(regions, [&](const Region& region) {
    for (const ExprPtr& node : in_evaluation_order(roots_of(region)))
      reads = reads || (node->op == Op::Load && storage.includes(node->slot));
  });
  return reads;
}

}  // namespace

// Memories are resized at run time. The layout only records whether a dimension never exceeds 1.
Index RegionTarget::room_for(const Index& extent) const { return holds(extent <= 1) ? 1 : Index::kUnbounded; }

Layout RegionTarget::layout_for(const Class& kind, const Shape& shape) {
  if (const std::optional<Shape> fixed = fixed_shape(shape)) return {kind, *fixed};
  Layout layout{kind, {}, true};
  for (const Index& extent : shape) layout.shape.push_back(room_for(extent));
  return layout;
}

Storage RegionTarget::allocate(const std::string& name, const Layout& layout, Memory::Lifetime lifetime) {
  Memory memory{shown_name(name), layout.kind.type, here, lifetime};
  memory.is_resizable = layout.is_growable;
  if (layout.is_growable) {
    memory.extents.resize(layout.shape.size());
  } else {
    for (const Dimension& dimension : dimensions_of(layout.shape))
      memory.extents.push_back(Index(extend(dimension.extent, 0), *this).expr());
  }
  Storage storage = Storage::of(layout, [&](const Part& part) {
    memory.type = part.type;
    return builder_.add_memory(memory);
  });
  for (size_t at = 0; layout.is_growable && at < layout.shape.size(); ++at)
    storage.extents.push_back(builder_.add_memory({"", Kind::I64, here, lifetime}));
  return storage;
}

Storage RegionTarget::allocate(const std::string& name, const Layout& layout) {
  return allocate(name, layout, Memory::Lifetime::Call);
}

Storage RegionTarget::allocate_persistent(const std::string& name, const Layout& layout) {
  return allocate(name, layout, Memory::Lifetime::Persistent);
}

Storage RegionTarget::allocate_temporary(const std::string&, const Class& kind, const Shape& shape) {
  const Storage storage = allocate(kUnnamed, layout_for(kind, shape));
  give_room(Region::Kind::Discard, storage, shape);
  return storage;
}

size_t RegionTarget::add_array(size_t memory, const std::vector<Dimension>& dimensions) {
  Memory& holder = builder_.memories()[memory];
  if (!holder.array) {
    holder.array = kernel().arrays.size();
    kernel().arrays.push_back({holder.name, holder.type, dimensions, holder.location});
  }
  return *holder.array;
}

Storage RegionTarget::allocate_input(const std::string& name, const Layout& layout) {
  const Storage storage = allocate(name, layout);
  for (const size_t part : storage.parts()) {
    kernel().arrays[add_array(part, dimensions_of(layout.shape))].is_input = true;
    state_.arguments[part] = {name};
  }
  if (count_of(layout.shape).is(1)) state_.offset_arguments[storage.real] = name;
  return storage;
}

void RegionTarget::bind_input(Binding& binding, const Storage& storage) {
  binding.array = builder_.memories()[storage.real].array;
  if (storage.layout.kind.is_complex) binding.imaginary = builder_.memories()[storage.imaginary].array;
}

std::vector<Dimension> RegionTarget::found_dimensions(const std::string& name, const Shape& shape) {
  std::vector<Dimension> dimensions;
  for (size_t at = 0; at < shape.size(); ++at) {
    if (const std::optional<Shape> fixed = fixed_shape({shape[at], 0})) {
      dimensions.push_back(dimensions_of(*fixed)[0]);
      continue;
    }
    std::string size = fmt::format("{}_size{}", name, at + 1);
    while (std::ranges::count(kernel().parameters, size) > 0) size += '_';
    kernel().found_sizes.push_back(size);
    const size_t memory = builder_.add_memory({.type = Kind::I64, .location = here, .size = size});
    add({.kind = Region::Kind::Assign, .stores = {{memory, {}, shape[at].expr()}}});
    dimensions.push_back({constant_aff(1), parameter_aff(size)});
  }
  return dimensions;
}

void RegionTarget::bind_output(Binding& binding, const Tensor& value, const std::optional<Storage>& home) {
  const Layout layout = layout_for(value.kind, value.shape);
  const bool will_do =
      home && builder_.memories()[home->real].lifetime == Memory::Lifetime::Call &&
      (layout.is_growable ? home->layout.is_growable && home->layout.shape.size() == layout.shape.size()
                          : is_same_layout(home->layout, layout));
  const Storage storage = will_do ? *home : allocate(binding.name, layout);
  if (!will_do) write_all(storage, value);
  const std::vector<Dimension> dimensions =
      layout.is_growable ? found_dimensions(binding.name, value.shape) : dimensions_of(storage.layout.shape);
  for (const size_t part : storage.parts()) kernel().arrays[add_array(part, dimensions)].is_output = true;
  bind_input(binding, storage);
}

// The subscripts for a memory. If they were divided out of one position, as for x(k) of a matrix, that
// position is used instead, which spares the division.
Subscripts RegionTarget::address_of(const Storage& storage, const Subscripts& subscripts) {
  if (builder_.memories()[storage.real].is_scalar()) return {};
  const std::optional<Index> position =
      storage.layout.is_growable ? std::nullopt : linear_position(storage.layout.shape, subscripts);
  if (position) return {*position};
  Subscripts address = subscripts;
  address.resize(storage.layout.shape.size(), 1);
  return address;
}

Condition RegionTarget::lies_inside(const Storage& storage, const Subscripts& address) {
  const Layout& layout = storage.layout;
  Condition inside = true;
  for (size_t at = 0; at < address.size(); ++at) {
    const Index room = layout.is_growable
                           ? Index::at_run_time(builder_.memories()[storage.real].extents[at], 0)
                       : address.size() == 1 ? count_of(layout.shape)
                                             : layout.shape[at];
    inside = inside && (address[at] >= 1).simplified() && (address[at] <= room).simplified();
  }
  return inside;
}

// An expression may be evaluated where its value is not wanted, as in the other arm of a selection. So a load
// has a guard unless it is surely in bounds. That proof must not use the conditions of `where`, since the
// expression may be emitted outside it.
Scalar RegionTarget::load(const Storage& storage, const Subscripts& subscripts) {
  const Subscripts address = address_of(storage, subscripts);
  const isl::set wanted = state_.reach.iterations;
  if (state_.unconditional) state_.reach.iterations = extend(*state_.unconditional, depth());
  const ExprPtr inside = lies_inside(storage, address).expr();
  state_.reach.iterations = wanted;
  return storage.element([&](size_t memory, const Type& type) {
    if (address.empty()) return builder_.scalar(memory);
    ExprPtr made = make_load(memory, type, inside, from_zero(address), here);
    reads_.emplace(made, Read{subscripts, wanted});
    return made;
  });
}

void RegionTarget::store(const std::vector<Write>& writes, const std::vector<ExprPtr>& calls) {
  Region region{.kind = Region::Kind::Assign, .values = calls};
  for (const Write& write : writes) {
    const std::vector<ExprPtr> offsets = from_zero(address_of(write.storage, write.subscripts));
    for (const auto& [memory, value] : write.parts()) region.stores.push_back({memory, offsets, value});
  }
  for (const Store& written : region.stores) {
    const std::optional<std::string> argument = offset_argument(written.value);
    state_.offset_arguments.erase(written.memory);
    if (argument && written.subscripts.empty() && state_.reach.is_exact && depth() == 0)
      state_.offset_arguments[written.memory] = *argument;
    state_.arguments[written.memory].merge(arguments_of(written.value));
  }
  if (!region.stores.empty() || !calls.empty()) add(std::move(region));
}

void RegionTarget::call_routine(ArrayRoutine routine, const std::vector<Storage>& arrays,
                                const Index& length) {
  Region call{.kind = Region::Kind::Call, .values = {length.expr()}, .routine = routine};
  for (const Storage& array : arrays) call.arrays.push_back(array.real);
  add(std::move(call));
}

bool RegionTarget::overlaps(const Write& write, size_t loops) {
  const std::vector<ExprPtr> nodes = in_evaluation_order(write.value.parts());
  return std::ranges::any_of(nodes, [&](const ExprPtr& node) {
    if (node->op != Op::Load || !write.storage.includes(node->slot)) return false;
    const auto read = reads_.find(node);
    return read == reads_.end() ||
           meets_other_iteration(read->second.subscripts, read->second.only_where, write.subscripts, loops);
  });
}

void RegionTarget::give_room(Region::Kind kind, const Storage& storage, const Shape& shape) {
  std::vector<ExprPtr> extents;
  for (size_t at = 0; storage.layout.is_growable && at < storage.layout.shape.size(); ++at)
    extents.push_back((at < shape.size() ? shape[at] : 1).expr());
  if (builder_.memories()[storage.real].is_scalar() || (kind == Region::Kind::Reserve && extents.empty()))
    return;
  for (const size_t part : storage.parts()) add({.kind = kind, .values = extents, .memory = part});
}

void RegionTarget::reserve(const Storage& storage, const Shape& shape) {
  give_room(Region::Kind::Reserve, storage, shape);
}

void RegionTarget::overwrite(const Storage& storage, const Shape& shape, const Action& write) {
  const Reach before = state_.reach;
  Regions writing = builder_.block_of(write);
  const Reach after = std::exchange(state_.reach, before);
  give_room(reads_from(writing, storage) ? Region::Kind::Reserve : Region::Kind::Discard, storage, shape);
  state_.reach = after;
  for (Region& region : writing) builder_.add(std::move(region));
}

Shape RegionTarget::record_shape(const Storage& storage, const Shape& shape) {
  Region region{.kind = Region::Kind::Assign};
  Shape recorded;
  for (size_t at = 0; at < storage.extents.size(); ++at) {
    const Index extent = at < shape.size() ? shape[at] : 1;
    if (storage.layout.shape[at].is(1))
      require((extent <= 1).simplified(), {"this is a matrix here, and a vector at other sizes"});
    region.stores.push_back({storage.extents[at], {}, extent.expr()});
    const bool lasts = extent.is_static() || !Scalar::counting(extent).reads_memory();
    recorded.push_back(lasts ? extent : recorded_extent(storage, at));
  }
  add(std::move(region));
  return recorded;
}

Tensor RegionTarget::tabulated(const Tensor& value) {
  const std::vector<Scalar>* listed = value.listed_constants();
  if (!listed || listed->size() <= kLongestChosenTable || value.progression) return value;
  const auto table_of = [this](const std::vector<Scalar>& elements, size_t part) {
    Memory table{"",
                 elements[0].parts()[part]->type,
                 here,
                 Memory::Lifetime::Constant,
                 {make_int64(std::ssize(elements))}};
    for (const Scalar& element : elements) table.initial.push_back(element.parts()[part]->value);
    const std::vector<Memory>& all = builder_.memories();
    const auto found = std::ranges::find_if(all, [&](const Memory& other) {
      return other.lifetime == table.lifetime && other.type == table.type &&
             std::ranges::equal(other.initial, table.initial, {}, &Value::bits, &Value::bits);
    });
    return found != all.end() ? static_cast<size_t>(found - all.begin()) : builder_.add_memory(table);
  };
  return value.looked_up_by([=, this](const Index& position) {
    const std::vector<Scalar>& elements = *value.listed_constants();
    size_t next = 0;
    const Storage storage = Storage::of({value.kind, {std::ssize(elements)}},
                                        [&](const Part&) { return table_of(elements, next++); });
    return load(storage, {position});
  });
}

}  // namespace kpnc::matlab
