#include "frontend/matlab/targets/target.hpp"

#include <algorithm>

#include "frontend/matlab/syntax/presence_flags.hpp"
#include "frontend/matlab/values/fi_scalar.hpp"

namespace kpnc::matlab {
namespace {

// Up to this many elements that each have their own expression, as in [a b c], are written by one statement.
constexpr int64_t kMostWritesAtOnce = 32;
constexpr int64_t kMostListedLines = 4;

std::string counter_name(size_t dimension) {
  const std::vector<std::string> names = {"row", "col", "page"};
  return dimension < names.size() ? names[dimension] : "dim" + std::to_string(dimension + 1);
}

}  // namespace

std::string shown_name(const std::string& name) {
  return name == kUnnamed || name.starts_with(kHiddenMark) ? "" : name;
}

std::string readable_name(const std::string& name) {
  if (!name.starts_with(kHiddenMark)) return name;
  if (name.starts_with(existence_flag(""))) return "exist(" + variable_of_flag(name) + ")";
  if (const std::optional<std::string> member = member_of_flag(name)) return "exist(" + *member + ")";
  return name.substr(1, name.find_last_not_of("0123456789"));
}

Storage Storage::of(const Layout& layout, const std::function<size_t(const Part&)>& add) {
  Storage storage{layout};
  for (const Part& part : layout.kind.parts())
    (part.is_upper       ? storage.upper.emplace_back()
     : part.is_imaginary ? storage.imaginary
                         : storage.real) = add(part);
  return storage;
}

bool Storage::includes(size_t part) const {
  return part == real || (layout.kind.is_complex && part == imaginary) || std::ranges::count(upper, part) > 0;
}

std::vector<size_t> Storage::parts() const {
  std::vector<size_t> all = layout.kind.is_complex ? std::vector{real, imaginary} : std::vector{real};
  all.insert(all.end(), upper.begin(), upper.end());
  return all;
}

Scalar Storage::element(const std::function<ExprPtr(size_t, const Type&)>& read) const {
  const Class& kind = layout.kind;
  const std::vector<size_t> all = parts();
  const Scalar found = kind.element([&](size_t number, const Type& type) { return read(all[number], type); });
  if (!is_argument || !kind.fi) return found;
  return by_parts(found, [&](const Scalar& part) {
    return as_fi(fixed::reinterpreted(fixed::LongWord::of(part.real), kind.fi->type), *kind.fi);
  });
}

std::vector<std::pair<size_t, ExprPtr>> Write::parts() const {
  ensure(value.fi == storage.layout.kind.fi, "a fi is stored in its own class");
  const std::vector<ExprPtr> values = value.parts();
  std::vector<std::pair<size_t, ExprPtr>> all;
  for (const size_t part : storage.parts()) all.emplace_back(part, values.at(all.size()));
  return all;
}

bool is_same_layout(const Layout& a, const Layout& b) {
  return a.kind == b.kind && a.is_growable == b.is_growable && a.shape.size() == b.shape.size() &&
         holds(have_same_shape(a.shape, b.shape));
}

bool depends_on_elements(const ExprPtr& number, const Storage& storage) {
  return std::ranges::any_of(in_evaluation_order(std::vector{number}), [&](const ExprPtr& node) {
    return (node->op == Op::Element || node->op == Op::Load) && storage.includes(node->slot);
  });
}

std::string filled_in(std::string pattern, const std::vector<std::string>& texts) {
  for (const std::string& text : texts) pattern.replace(pattern.find("{}"), 2, text);
  return pattern;
}

Storage Target::allocate_temporary(const std::string& name, const Class& kind, const Shape& shape) {
  return allocate(name, layout_for(kind, shape));
}

void Target::assume(const Condition& condition, const Complaint& complaint) {
  if (is_trial || holds(condition)) return;
  try {
    require(condition, complaint);
  } catch (const UserError&) {
    // Once the loops are unrolled, each iteration has constant sizes, and needs no assumption.
    if (!condition.constant()) try_to_make_static(condition.expr());
    throw;
  }
}

RunTimeCheck Target::run_time_check() {
  return [this](const ExprPtr& value, const ExprPtr& is_wrong, const std::string& message,
                Reaction reaction) { return checked(value, is_wrong, message, reaction); };
}

Step Target::reacting_step(const std::string& message, Reaction reaction) const {
  return {.kind = reaction == Reaction::Warn ? Step::Kind::Warn : Step::Kind::Fail,
          .location = here,
          .message = message,
          .is_software_only = reaction == Reaction::StopInSoftware};
}

Scalar Target::choose(const Condition& condition, const std::function<Scalar()>& then,
                      const std::function<Scalar()>& otherwise) {
  const Condition simple = condition.simplified();
  if (const std::optional<bool> truth = simple.constant()) return *truth ? then() : otherwise();
  std::optional<Scalar> first;
  std::optional<Scalar> second;
  where(simple, [&] { first = then(); });
  where(!simple, [&] { second = otherwise(); });
  return first && second ? select(simple, *first, *second) : first ? *first : second.value();
}

Scalar Target::to_scalar(const Tensor& value, const std::string& what) {
  if (!value.is_scalar()) {
    require(have_same_shape(value.shape, {1, 1}),
            {what + " must be a scalar, but has {} elements", {value.count()}});
  }
  return value.at({});
}

double Target::to_constant(const Tensor& value, const std::string& what) {
  const Scalar scalar = real_part(to_scalar(value, what));
  if (const auto whole = scalar.whole(); whole && whole->simplified().constant()) {
    return static_cast<double>(*whole->simplified().constant());
  }
  if (!scalar.constant()) not_static(scalar.real, what);
  return *scalar.constant();
}

Tensor Target::view(const Storage& storage, const Shape& shape) {
  return {storage.layout.kind, shape, {1}, [this, storage](Subscripts subscripts) {
            subscripts.resize(storage.layout.shape.size(), 1);
            return load(storage, subscripts);
          }};
}

void Target::for_each(const Shape& shape, const std::function<void(const Subscripts&)>& body) {
  Subscripts point(shape.size(), 1);
  const std::function<void(size_t)> walk = [&](size_t remaining) {
    if (remaining == 0) return body(point);
    const size_t dimension = remaining - 1;
    if (shape[dimension].is(1)) return walk(dimension);
    loop({counter_name(dimension), {1, 1, shape[dimension]}, nullptr, false}, [&](const Index& counter) {
      point[dimension] = counter;
      walk(dimension);
    });
  };
  walk(shape.size());
}

void Target::fill(const Storage& storage, const Shape& region, const Effort& effort, const Filler& filler) {
  const auto write_at = [&](const Subscripts& point) {
    auto [subscripts, value] = filler(point);
    subscripts.resize(storage.layout.shape.size(), 1);
    return Write{storage, subscripts, converted(value, storage.layout.kind)};
  };
  const int64_t count = count_of(region).constant().value_or(kMostWritesAtOnce + 1);
  if (count == 1 || (effort.is_pieced && count <= kMostWritesAtOnce)) {
    std::vector<Write> writes;
    for (int64_t position = 1; position <= count; ++position)
      writes.push_back(write_at(subscripts_at(region, position)));
    return store(writes);
  }
  // In a([k p], :) = a([p k], :) one statement takes both rows, and so needs no copy of them.
  Shape looped = region, listed(region.size(), 1);
  for (size_t at = 0; has_regions() && effort.is_pieced && at < region.size(); ++at) {
    if (region[at].constant() && count_of(listed).most() * region[at].most() <= kMostListedLines)
      std::swap(looped[at], listed[at]);
  }
  const auto loops =
      static_cast<size_t>(std::ranges::count_if(looped, [](const Index& n) { return !n.is(1); }));
  bool is_overlapping = false;
  const Action undo = is_program() ? Action() : checkpoint();
  for_each(looped, [&](const Subscripts& outer) {
    std::vector<Write> writes;
    for (int64_t position = 1; position <= count_of(listed).most(); ++position) {
      Subscripts point = subscripts_at(listed, position);
      for (size_t at = 0; at < point.size(); ++at) point[at] = listed[at].is(1) ? outer[at] : point[at];
      writes.push_back(write_at(point));
    }
    for (Write crossed : writes) {
      for (const Write& other : writes) {
        crossed.value = other.value;
        is_overlapping = is_overlapping || (effort.reads > 0 && overlaps(crossed, loops));
      }
    }
    if (!is_overlapping) store(writes);
  });
  if (!is_overlapping) return;
  if (undo) undo();
  const Tensor values = snapshot({storage.layout.kind, region, effort,
                                  [&](Subscripts point) {
                                    point.resize(region.size(), 1);
                                    return filler(point).second;
                                  }},
                                 "previous");
  for_each(region, [&](const Subscripts& point) {
    store({{storage, write_at(point).subscripts, values.at(point)}});
  });
}

Shape Target::write_all(const Storage& storage, const Tensor& value) {
  // In v = v(1:v(1)) + 1, the writes would change the extent.
  const auto is_overwritten = [&](const Index& extent) {
    return !extent.is_static() && depends_on_elements(extent.expr(), storage);
  };
  if (std::ranges::any_of(value.shape, is_overwritten))
    return write_all(storage, snapshot(value, "previous"));
  overwrite(storage, value.shape, [&] {
    fill(storage, value.shape, value.effort,
         [&](const Subscripts& point) { return std::pair(point, value.at(point)); });
  });
  return storage.layout.is_growable ? record_shape(storage, value.shape) : storage.layout.shape;
}

Tensor Target::snapshot(const Tensor& value, const std::string& name) {
  if (value.effort.reads == 0 && !value.effort.is_computed) return value;
  const Storage storage = allocate(has_regions() ? kUnnamed : name, layout_for(value.kind, value.shape));
  Tensor copy = view(storage, write_all(storage, value));
  copy.has_uncertain_class = value.has_uncertain_class;
  copy.realness = value.realness;
  return copy;
}

Tensor Target::cheapened(const Tensor& value) {
  if (!value.effort.is_computed || (value.effort.reads == 0 && value.at({}).is_whole())) return value;
  if (auto constants = value.constants(kMostWritesAtOnce))
    return tabulated(Tensor::table(value.kind, value.shape, *constants).with(value.realness));
  return snapshot(value, kUnnamed);
}

std::vector<ExprPtr> Target::located(const std::vector<ExprPtr>& roots) const {
  return rewrite(roots, [&](const ExprPtr& node) -> ExprPtr {
    if (node->location.file || node->op < Op::Element) return node;
    auto copy = std::make_shared<Expr>(*node);
    copy->location = here;
    return copy;
  });
}

}  // namespace kpnc::matlab
