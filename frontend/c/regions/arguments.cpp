#include "frontend/c/regions/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/c/arithmetic/operators.hpp"
#include "frontend/c/refusals.hpp"
#include "frontend/c/regions/expressions.hpp"
#include "frontend/c/regions/variables.hpp"

namespace kpnc::c_source {
namespace {

bool is_written(const Kernel& kernel, const Binding& argument) {
  return argument.array && kernel.arrays[*argument.array].is_output;
}

}  // namespace

// The variables on which an extent depends, by way of initial values and the arguments of helpers.
Variables TreeArguments::find_sizes() const {
  Variables sizes;
  const auto add_extents = [&](const Declaration& array) {
    for (const NodePtr& extent : array.extents) {
      if (extent) sizes.merge(mentioned_in(*extent));
    }
  };
  const auto pass_on = [&](const Declaration& variable, const Node& given) {
    if (sizes.contains(&variable) &&
        !contains(given, [](const Node& part) { return part.form == Form::Deref; }))
      sizes.merge(mentioned_in(given));
  };
  for (const Declaration* variable : outer_) {
    add_extents(*variable);
    const auto names_it = [&](const ArgumentSpec& spec) {
      return std::ranges::count(spec.shape, Extent(variable->name)) > 0;
    };
    if (std::ranges::any_of(options_.arguments, names_it)) sizes.insert(variable);
  }
  for (size_t known = SIZE_MAX; std::exchange(known, sizes.size()) != sizes.size();) {
    walk_with_callees(*walk_.unit.kernel_code, [&](const Node& node) {
      if (node.form == Form::Declare) add_extents(*node.variable);
      if (node.form == Form::Declare && node.variable->initial)
        pass_on(*node.variable, *node.variable->initial);
      for (size_t at = 0; node.form == Form::Call && at < node.children.size(); ++at) {
        add_extents(*node.callee->arguments[at]);
        pass_on(*node.callee->arguments[at], node[at]);
      }
    });
  }
  return sizes;
}

void TreeArguments::bind() {
  // A variable of an unsupported type is refused only if the walk reaches a use of it.
  outer_ = walk_.boundary.outer_variables([](const Declaration&, const Location&) {});
  std::erase_if(outer_, [](const Declaration* variable) { return !variable->refusal.empty(); });
  const Variables sizes = find_sizes();
  walk_.boundary.in_binding_order(outer_, [&](const Declaration& variable) {
    if (walk_.boundary.is_own(variable)) {
      declare(walk_, variable);
    } else if (variable.type.rank == 0) {
      bind_scalar(variable, sizes);
    } else {
      bind_array(variable);
    }
  });
  for (const auto& [variable, first] : changed_sizes_) {
    const size_t object = hold(walk_, *variable, {first}, variable->location);
    if (walk_.boundary.is_wanted_afterwards(*variable)) add_result(object, variable->name);
  }
  if (const std::optional<Type> type = walk_.boundary.returned_type()) {
    result_ = walk_.objects.add({"result", walk_.unit.kernel->location, {type}});
    add_result(*result_, kReturnedName);
  }
}

void TreeArguments::bind_scalar(const Declaration& variable, const Variables& sizes) {
  Binding& binding = bindings_[&variable] = {variable.name, variable.type.element.value_or(Kind::U8)};
  ExprPtr value;
  if (const std::optional<int64_t> fixed =
          variable.type.is_integer() ? walk_.boundary.fixed_value(variable, sizes) : std::nullopt) {
    binding.fixed = {Value::of_int(*fixed)};
    value = make_int64(*fixed);
  } else if (variable.type.is_integer() && sizes.contains(&variable) &&
             walk_.boundary.needs_first_value(variable)) {
    binding.parameter = variable.name;
    value = shapes_.add_size(variable.name, binding.type);
  } else {
    bind_name(walk_, variable,
              data_[&variable] = walk_.objects.add({.name = variable.name,
                                                    .location = variable.location,
                                                    .element = variable.type,
                                                    .is_callers = true}));
    return;
  }
  shapes_.name(variable.name, value);
  value = convert(binding.type, value);
  bind_name(walk_, variable, Operand{value});
  if (walk_.boundary.is_changed(variable)) changed_sizes_.emplace_back(&variable, value);
}

// From the declaration, or else from --arg or --input. Null if only the array's accesses can tell.
ExprPtr TreeArguments::first_extent(const Declaration& variable, const Object& array) {
  if (variable.extents[0] && walk_.boundary.has_declared_length(variable)) {
    const ExprPtr declared = walk_.code.index(lower_value(walk_, *variable.extents[0]));
    if (shapes_.factors_of(declared)) return declared;
    if (walk_.code.is_fixed(declared)) return shapes_.computed_length(array, declared);
  }
  const ArgumentSpec* spec = walk_.boundary.spec_of(variable);
  bool has_rows = variable.type.rank > 1;
  for (size_t at = 0;
       spec == nullptr && array.element.is_struct() && at < array.element.record->fields.size(); ++at) {
    const Declaration& field = array.element.record->fields[at].declaration;
    spec = walk_.boundary.spec_of({variable.name + "_" + field.name});
    has_rows = variable.type.rank > 1 || field.type.rank > 0;
  }
  if (spec == nullptr || spec->shape.empty()) return nullptr;
  return shapes_.given_length(array, std::span(spec->shape).first(has_rows ? 1 : spec->shape.size()));
}

void TreeArguments::bind_array(const Declaration& variable) {
  Object array{.name = variable.name,
               .location = variable.location,
               .element = element_of(variable.type.is_pointer() ? variable.type.below() : variable.type),
               .is_callers = true};
  if (array.is_void())
    throw UserError("c-type", variable.location, fmt::format("{} points to void", variable.name),
                    "Give it the type of its elements.");
  std::vector<ExprPtr> extents = {first_extent(variable, array)};
  if (!extents[0]) {
    extents[0] = make_int64(0);
    array.sizing = Object::Sizing::Guessed;
  }
  for (size_t level = 1; level < variable.type.rank - array.element.rank; ++level)
    extents.push_back(variable.extents[level] ? walk_.code.index(lower_value(walk_, *variable.extents[level]))
                                              : nullptr);
  for (const ExprPtr& extent : extents) {
    const std::optional<Shapes::Factors> factors = extent ? shapes_.factors_of(extent) : std::nullopt;
    if (!factors) {
      throw UserError(
          "c-type", variable.location,
          fmt::format("the length of the rows of {} is no sum or product of sizes", variable.name),
          "Pass that length as an argument of its own.");
    }
    shapes_.assume_exists(*factors);
    array.is_split |= factors->size() > 1;
    array.extents.push_back(make_int64(1));
    for (const Shapes::Factor& factor : *factors)
      array.extents.back() = times(array.extents.back(), factor.value);
  }
  const size_t object = data_[&variable] = walk_.objects.add(array);
  bindings_[&variable] = {variable.name, array.element.element.value_or(Kind::U8)};
  if (!variable.is_pointer) return bind_name(walk_, variable, object);
  initialise(walk_, variable, {.pointer = walk_.objects.whole(object).decayed()}, variable.location);
}

size_t TreeArguments::add_array(size_t object, const std::string& name) {
  Memory& memory = walk_.code.memories()[walk_.objects[object].memory.value()];
  std::vector<Array>& arrays = walk_.code.kernel().arrays;
  memory.array = arrays.size();
  Array& array =
      arrays.emplace_back(Array{name, memory.type, {}, memory.location, walk_.objects[object].is_callers});
  for (const ExprPtr& extent : walk_.objects.extents_of(object)) {
    const Shapes::Factors factors = shapes_.factors_of(extent).value();
    for (const Shapes::Factor& factor : factors) {
      array.dimensions.push_back({constant_aff(0), factor.function});
      memory.extents.push_back(factor.value);
    }
  }
  return *memory.array;
}

void TreeArguments::add_result(size_t object, const std::string& name) {
  Kernel& kernel = walk_.code.kernel();
  const size_t array = add_array(object, walk_.objects[object].name);
  kernel.arrays[array].is_output = true;
  kernel.results.push_back({.name = name, .type = kernel.arrays[array].type, .array = array});
}

// Each member that the kernel uses is an argument of its own: pixels[i].r is pixels_r[i].
std::vector<Binding> TreeArguments::bind_members(const Declaration& variable, const Memories& used,
                                                 COrigin& origin) {
  std::vector<Binding> members;
  const size_t whole = data_.at(&variable);
  for (const size_t leaf : walk_.objects.leaves_of(whole)) {
    if (walk_.objects[leaf].tags || !used.contains(*walk_.objects[leaf].memory)) continue;
    std::string name = walk_.objects.name_of(leaf);
    std::ranges::replace(name, '.', '_');
    const auto has_name = [&](const Declaration& other) { return other.name == name; };
    while (std::ranges::any_of(walk_.unit.declarations, has_name) || origin.struct_members.contains(name))
      name += '_';
    StructMember& member = origin.struct_members[name] = {variable.name, variable.type.rank == 0};
    for (size_t part = leaf; part != whole; part = *walk_.objects[part].parent) {
      member.offset += static_cast<int64_t>(walk_.objects[part].field->offset);
      member.inner.push_back(
          {*constant_in(product(walk_.objects[part].extents)), bytes_of(walk_.objects[part].element)});
    }
    member.stride = bytes_of(walk_.objects[whole].element);
    members.push_back(
        {.name = name, .type = *walk_.objects[leaf].element.element, .array = add_array(leaf, name)});
  }
  if (variable.is_pointer && variable.whole == nullptr &&
      (variable.lifetime == Lifetime::Argument || !members.empty()))
    origin.layout.struct_pointers.insert(variable.name);
  return members;
}

void TreeArguments::finish(const Regions& body, COrigin& origin) {
  Kernel& kernel = walk_.code.kernel();
  const Memories written = written_in(body);
  Memories used = read_in(body);
  used.insert(written.begin(), written.end());
  walk_.objects.describe_memories(written);
  std::map<std::string, std::vector<Binding>> members;
  for (const auto& [variable, object] : data_) {
    if (walk_.objects[object].element.is_struct()) {
      members[variable->name] = bind_members(*variable, used, origin);
      if (members[variable->name].empty()) bindings_.erase(variable);
    } else if (!walk_.objects[object].tags) {
      bindings_.at(variable).array = add_array(object, variable->name);
    }
    for (const size_t leaf : walk_.objects.leaves_of(object)) {
      const std::optional<size_t> array = walk_.code.memories()[*walk_.objects[leaf].memory].array;
      if (array && written.contains(*walk_.objects[leaf].memory))
        kernel.arrays[*array].is_output =
            variable->type.rank > 0 || walk_.boundary.is_wanted_afterwards(*variable);
    }
  }
  for (const Binding& argument : walk_.boundary.arguments(outer_, bindings_)) {
    kernel.arguments.push_back(argument);
    std::ranges::copy(members[argument.name], std::back_inserter(kernel.arguments));
  }
  std::ranges::copy_if(kernel.arguments, std::back_inserter(kernel.results),
                       [&](const Binding& one) { return is_written(kernel, one); });
  origin.addressable = walk_.boundary.addressable(bindings_);
  add_assumptions(written, origin);
  check_state_is_own(origin);
}

void TreeArguments::add_assumptions(const Memories& written, COrigin& origin) {
  for (const auto& [variable, object] : data_) {
    const auto tested = walk_.assumptions.not_null.find(object);
    if (!variable->is_pointer || tested == walk_.assumptions.not_null.end()) continue;
    walk_.code.kernel().notes.push_back(not_null_note(*variable, tested->second));
    if (bindings_.contains(variable) && bindings_.at(variable).array) {
      origin.not_null.insert(variable->name);
    } else {
      origin.layout.struct_pointers.insert(
          variable->whole != nullptr ? origin.layout.members.at(variable->name) : variable->name);
    }
  }
  // The caller may pass one array for two arguments only if neither is written. So only then may a comparison
  // of their addresses be wrong.
  for (const auto& [pair, location] : walk_.assumptions.distinct) {
    const auto is_ever_written = [&](size_t object) {
      return std::ranges::any_of(walk_.objects.leaves_of(walk_.objects.root_of(object)),
                                 [&](size_t leaf) { return written.contains(*walk_.objects[leaf].memory); });
    };
    if (is_ever_written(pair.first) || is_ever_written(pair.second)) continue;
    throw UserError("c-pointer", location,
                    fmt::format("this compares pointers into {} and {}, which may be one array",
                                walk_.objects.name_of(pair.first), walk_.objects.name_of(pair.second)),
                    "Make the test before the kernel.");
  }
}

// A drop-in has its own copies of the static variables in helpers, so only the kernel may call such a helper.
void TreeArguments::check_state_is_own(COrigin& origin) const {
  const auto check = [&](const Node& call) {
    walk_with_callees(*call.callee->body, [&](const Node& node) {
      if (node.form != Form::Declare || node.variable->lifetime != Lifetime::Static ||
          (node.variable->is_const && node.variable->type.pointer_levels == 0) ||
          !declared_in(*walk_.unit.kernel_code).contains(node.variable))
        return;
      origin.obstacle = {node.location, fmt::format("a drop-in cannot share {0} with other callers of {1}: "
                                                    "make {1} a static function that only the kernel calls",
                                                    node.variable->name, call.callee->name)};
    });
  };
  std::set<const Node*> inside;
  walk_nodes(*walk_.unit.kernel_code, [&](const Node& node) { inside.insert(&node); });
  walk_nodes(*walk_.unit.kernel->body, [&](const Node& node) {
    if (node.form == Form::Call && !inside.contains(&node)) check(node);
  });
  walk_with_callees(*walk_.unit.kernel_code, [&](const Node& node) {
    if (node.form == Form::Call && node.callee->has_other_callers) check(node);
  });
}

}  // namespace kpnc::c_source
