// The part of Objects that loads, stores and checks.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/refusals.hpp"
#include "frontend/c/regions/state/objects.hpp"

namespace kpnc::c_source {
namespace {

// The longest that an array of unknown length is guessed to be. It suffices for a subscript of 16 bits.
constexpr int64_t kLongestGuess = 65'536;

}  // namespace

// The pattern for an element in a message, such as "a[{}].taps[{}]".
std::string Objects::element_text(size_t number) const {
  const Object& object = objects_[number];
  std::string text = object.parent ? element_text(*object.parent) + "." + object.name : object.name;
  for (size_t level = 0; level < object.extents.size(); ++level) text += "[{}]";
  return text;
}

void Objects::guess_length(size_t object, const Pointer& place) {
  Object& root = objects_[root_of(object)];
  const std::vector<ExprPtr> extents = extents_of(object);
  const int64_t row = place.subscripts ? 1 : constant_in(product(std::span(extents).subspan(1))).value_or(0);
  const Range range = code_.ranges().of(place.subscripts ? place.subscripts->front() : place.offset);
  // A drop-in copies every struct of the array, so for structs the guess must not exceed what is accessed.
  const bool is_bounded = row > 0 && range.lies_in({0, kLongestGuess - 1}) &&
                          (!root.element.is_struct() || range.high < row || range.low == range.high);
  if (is_bounded && range.high / row < *constant_in(extents[0])) return;
  root.extents[0] = is_bounded ? make_int64(static_cast<int64_t>(range.high / row) + 1) : own_length_(root);
  if (!is_bounded) root.sizing = Object::Sizing::Fixed;
  needs_another_walk_ = true;
}

void Objects::check_not_null(const Pointer& place, const Location& location) {
  if (place.targets.empty()) {
    code_.fail_if(make_bool(true), location, "this pointer points to nothing");
  } else if (place.may_be_null) {
    code_.fail_if(make_op(Op::Eq, {place.tag, make_constant(Kind::I32)}), location, "this pointer is null");
  }
}

std::vector<ExprPtr> Objects::checked(size_t object, const Pointer& place, const Location& location) {
  const Object& root = objects_[root_of(object)];
  if (root.sizing == Object::Sizing::Guessed) guess_length(object, place);
  std::vector<ExprPtr> extents = extents_of(object);
  const bool is_scalar = extents.empty();
  const bool is_as_written = place.subscripts && place.subscripts->size() == extents.size();
  std::vector<ExprPtr> subscripts = is_as_written ? *place.subscripts : std::vector{place.offset};
  std::string message = element_text(object) + " is outside the array, whose extents are ";
  for (size_t level = 0; level < extents.size(); ++level) message += "[{}]";
  if (!is_as_written || (extents.size() == 1 && !objects_[object].parent)) {
    const std::string name = name_of(object).empty() ? "the array" : name_of(object);
    message = is_as_written && !root.name.empty() ? name + "[{}] is outside the array, which has {} elements"
                                                  : "element {} is outside " + name + ", which has {}";
    extents = {product(extents)};
  }
  std::vector<ExprPtr> shown = subscripts;
  shown.insert(shown.end(), extents.begin(), extents.end());
  for (size_t at = 0; at < subscripts.size(); ++at) {
    if (code_.ranges().of(subscripts[at]).lies_in({0, code_.ranges().of(extents[at]).low - 1})) continue;
    code_.fail_if(make_op(Op::Ge, {convert(Kind::U64, subscripts[at]), convert(Kind::U64, extents[at])}),
                  location, message, shown);
  }
  if (is_scalar) return {};
  return root.sizing == Object::Sizing::Varying || root.is_split || is_presetting_ ? std::vector{place.offset}
                                                                                   : subscripts;
}

Pointer Objects::member(Pointer place, const Record& record, size_t field, const Location& location) {
  const Declaration& declared = record.fields[field].declaration;
  check_usable(declared, location);
  check_not_null(place, location);
  Pointer part{.tag = make_constant(Kind::I32), .offset = place.offset};
  for (const size_t target : place.targets) {
    const size_t member = objects_[target].members.at(field).value();
    part.tag = part.targets.empty()
                   ? tag_of(member)
                   : make_op(Op::Select, {place.points_into(target), tag_of(member), part.tag});
    part.targets.insert(member);
  }
  for (size_t level = 0; level < declared.type.rank && !declared.type.below(level).is_pointer(); ++level)
    part.rows.push_back(constant_expression(*declared.extents[level]));
  part.offset = times(place.offset, product(part.rows));
  part.subscripts = std::move(place.subscripts);
  const auto is_scalar = [&](size_t target) { return extents_of(target).empty(); };
  if (is_zero(place.offset) && std::ranges::all_of(place.targets, is_scalar)) part.subscripts.emplace();
  return part;
}

ExprPtr Objects::read(const Pointer& place, std::optional<size_t> Object::*part, const Type& type,
                      const Location& location) {
  check_not_null(place, location);
  ExprPtr value;
  for (const size_t target : place.targets) {
    code_.where(place.points_into(target), [&] {
      const size_t memory = (objects_[target].*part).value();
      const std::vector<ExprPtr> subscripts = checked(target, place, location);
      const Type stored = code_.memories()[memory].type;
      const ExprPtr one =
          convert(type, subscripts.empty() ? code_.scalar(memory)
                                           : make_load(memory, stored, code_.guard(), subscripts, location));
      value = value ? make_op(Op::Select, {place.points_into(target), one, value}) : one;
    });
  }
  // A pointer with no targets may get some in a later walk. A constant here could fold that code away.
  return value ? value : code_.scalar(code_.temporary(type, location));
}

ExprPtr Objects::load(const Pointer& place, const Type& type, const Location& location) {
  return read(place, &Object::memory, type, location);
}

void Objects::check_is_own(size_t pointers, const Location& location) const {
  if (!objects_[pointers].is_callers) return;
  throw UserError("c-pointer", location,
                  fmt::format("{} holds pointers of the caller's, and what they point to may lie anywhere",
                              name_of(pointers)),
                  "Pass the numbers as an array, such as a[n][m], and subscripts in place of pointers.");
}

Pointer Objects::load_pointer(const Pointer& place, const Location& location) {
  Pointer value{.tag = make_constant(Kind::I32), .offset = make_int64(0)};
  std::vector<ExprPtr> rows;
  bool may_have_offset = false;
  for (const size_t target : place.targets) {
    check_is_own(target, location);
    Object& pointers = objects_[target];
    pointers.has_been_read = true;
    value.targets.insert(pointers.targets.begin(), pointers.targets.end());
    value.may_be_null |= pointers.may_be_null;
    may_have_offset |= pointers.may_have_offset;
    rows = pointers.rows;
  }
  value.tag = read(place, &Object::tags, Kind::I32, location);
  if (value.targets.size() == 1 && !value.may_be_null) value.tag = tag_of(*value.targets.begin());
  if (may_have_offset) value.offset = read(place, &Object::memory, Kind::I64, location);
  return in_rows(value, std::move(rows));
}

void Objects::write(const Pointer& place,
                    const std::vector<std::pair<std::optional<size_t> Object::*, ExprPtr>>& parts,
                    const Location& location) {
  const auto write_into = [&](size_t target) {
    if (objects_[target].is_read_only && !is_presetting_)
      return code_.fail_if(make_bool(true), location, name_of(target) + " is constant, and is written here");
    const std::vector<ExprPtr> subscripts = checked(target, place, location);
    std::vector<Store> stores;
    for (const auto& [part, value] : parts) {
      const size_t memory = (objects_[target].*part).value();
      stores.push_back({memory, subscripts, convert(code_.memories()[memory].type, value)});
    }
    if (!is_presetting_) return code_.assign(std::move(stores), location);
    for (const Store& store : stores) {
      if (store.value->op != Op::Constant)
        throw UserError("not-constant", location,
                        "this initial value is not a constant that kpnc can work out",
                        "Write it as a number.");
      std::vector<Value>& initial = code_.memories()[store.memory].initial;
      initial.resize(std::max<size_t>(initial.size(), place.offset->value.bits + 1));
      initial[place.offset->value.bits] = store.value->value;
    }
  };
  check_not_null(place, location);
  // An else-if chain, since after one store the test for the next target might read another tag.
  const std::function<void(std::set<size_t>::const_iterator)> choose = [&](auto target) {
    if (std::next(target) == place.targets.end()) return write_into(*target);
    code_.branch(
        place.points_into(*target), location, [&] { write_into(*target); },
        [&] { choose(std::next(target)); });
  };
  if (!place.targets.empty()) choose(place.targets.begin());
}

void Objects::store(const Pointer& place, const ExprPtr& value, const Location& location) {
  write(place, {{&Object::memory, value}}, location);
}

void Objects::store(const Pointer& place, const Pointer& value, const Location& location) {
  for (const size_t target : place.targets) {
    check_is_own(target, location);
    Object& pointers = objects_[target];
    const auto knowledge = [&] {
      return std::tuple(pointers.targets.size(), pointers.may_be_null, pointers.may_have_offset);
    };
    const auto before = knowledge();
    pointers.targets.insert(value.targets.begin(), value.targets.end());
    pointers.may_be_null |= value.may_be_null;
    pointers.may_have_offset |= !is_zero(value.offset);
    needs_another_walk_ |= pointers.has_been_read && knowledge() != before;
  }
  // For `p++`, the offset gets a store of its own and the tag none, so that the offset can count a loop.
  const size_t first = place.targets.empty() ? 0 : *place.targets.begin();
  if (place.targets.size() == 1 && extents_of(first).empty() && value.tag->op <= Op::Variable) {
    write(place, {{&Object::memory, value.offset}}, location);
    if (value.tag->op == Op::Constant || value.tag->slot != objects_[first].tags)
      write(place, {{&Object::tags, value.tag}}, location);
    return;
  }
  write(place, {{&Object::memory, value.offset}, {&Object::tags, value.tag}}, location);
}

void Objects::preset(const Code::Action& action) {
  const bool outer = std::exchange(is_presetting_, true);
  action();
  is_presetting_ = outer;
}

void Objects::copy(const Pointer& to, const Pointer& from, const CType& type, const Location& location) {
  if (type.rank > 0) return store(to, load_pointer(from, location), location);
  if (type.element) return store(to, load(from, *type.element, location), location);
  for (size_t field = 0; field < type.record->fields.size(); ++field) {
    const Pointer target = member(to, *type.record, field, location);
    const Pointer source = member(from, *type.record, field, location);
    const CType element = element_of(type.record->fields[field].declaration.type);
    if (target.rows.empty()) {
      copy(target, source, element, location);
      continue;
    }
    code_.count(make_int64(0), minus(product(target.rows), make_int64(1)), 1, location,
                [&](const ExprPtr& at) {
                  copy(target.flat().advanced(at), source.flat().advanced(at), element, location);
                });
  }
}

void Objects::fill(const Pointer& to, const ExprPtr& byte, const CType& type, const Location& location) {
  if (type.rank > 0 && !is_zero(byte))
    throw UserError("c-memory-call", location, "this memset writes other bytes than zero into a pointer",
                    "Set the members one by one.");
  if (type.rank > 0) return store(to, Pointer::null(), location);
  if (type.element) return store(to, memset_value(byte, *type.element, location), location);
  for (size_t field = 0; field < type.record->fields.size(); ++field) {
    fill_all(member(to, *type.record, field, location), byte,
             element_of(type.record->fields[field].declaration.type), location);
  }
}

void Objects::fill_all(const Pointer& array, const ExprPtr& byte, const CType& element,
                       const Location& location) {
  if (array.rows.empty()) return fill(array, byte, element, location);
  code_.count(make_int64(0), minus(array.rows[0], make_int64(1)), 1, location,
              [&](const ExprPtr& at) { fill_all(array.decayed().advanced(at), byte, element, location); });
}

}  // namespace kpnc::c_source
