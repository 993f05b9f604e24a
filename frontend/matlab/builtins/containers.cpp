#include "frontend/matlab/builtins/containers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/matlab/syntax/lexer.hpp"

namespace kpnc::matlab {
namespace {

std::string field_argument(Call& call, const Tensor& value) {
  const std::optional<std::string> name = constant_text(call.target, value);
  if (!name || !is_identifier(*name))
    refuse(
        "bad-field",
        fmt::format("{} needs the name of a field here, as text that is known at compile time", call.name));
  return *name;
}

const Tensor& struct_argument(const Call& call) {
  if (!is_struct(call.arguments[0]))
    refuse("bad-field", fmt::format("{} takes a struct, not {}", call.name, described(call.arguments[0])));
  return call.arguments[0];
}

// A value in braces gives an array of structs, with one for each cell.
Values make_struct(Call& call) {
  const Values& given = call.arguments;
  if (given.size() == 1 && (is_struct(given[0]) || given[0].count().is(0)))
    return {is_struct(given[0]) ? given[0] : with_items(struct_value({}, {}), {0, 0}, {})};
  if (given.size() % 2 != 0) call.unsupported();
  Shape shape = {1, 1};
  Tensor blank = struct_value({}, {});
  for (size_t at = 0; at < given.size(); at += 2) {
    blank = with_field(blank, field_argument(call, given[at]), Tensor());
    if (!is_cell(given[at + 1]) || given[at + 1].is_scalar()) continue;
    if (!count_of(shape).is(1) && !holds(have_same_shape(shape, given[at + 1].shape)))
      refuse("wrong-shape", "the cell arrays given to struct differ in size");
    shape = given[at + 1].shape;
  }
  Values items(static_cast<size_t>(count_of(shape).most()), blank);
  for (size_t item = 0; item < items.size(); ++item) {
    for (size_t at = 0; at < given.size(); at += 2) {
      const Tensor& value = given[at + 1];
      items[item] =
          with_field(items[item], *given[at].text(),
                     is_cell(value) ? value.container->members[value.is_scalar() ? 0 : item] : value);
    }
  }
  return {with_items(blank, shape, std::move(items))};
}

Values make_cells(Call& call) {
  if (call.arguments.empty()) return {cell_row({})};
  const Shape shape = call_builtin("zeros", call.target, call.arguments, 1)[0].shape;
  return {cell_value(constant_shape(call.target, shape, "the size of this cell array"), {})};
}

Values is_field(Call& call) {
  const Tensor &whole = call.arguments[0], &names = call.arguments[1];
  std::vector<Scalar> answers;
  for (const Tensor& name : is_cell(names) ? items_of(names) : Values{names}) {
    const bool is_asked = is_struct(whole) && name.kind.is_text;
    const std::optional<std::string> text = is_asked ? constant_text(call.target, name) : "";
    if (!text) field_argument(call, name);
    answers.push_back(Scalar::logical(is_asked && std::ranges::count(whole.container->fields, *text) > 0));
  }
  return {Tensor::table({Kind::Bool}, is_cell(names) ? names.shape : Shape{1, 1}, std::move(answers))};
}

Values field_names(Call& call) {
  if (call.target.library_function != "isequal" && call.target.library_function != "numfields")
    check_order_of_fields(struct_argument(call));
  Values names;
  for (const std::string& field : struct_argument(call).container->fields)
    names.push_back(Tensor::of_text(field));
  return {cell_value({std::ssize(names), 1}, names)};
}

Values without_fields(Call& call) {
  const Tensor& whole = struct_argument(call);
  std::vector<std::string> kept = whole.container->fields;
  for (const Tensor& name :
       is_cell(call.arguments[1]) ? items_of(call.arguments[1]) : Values{call.arguments[1]}) {
    if (std::erase(kept, field_argument(call, name)) == 0)
      refuse("bad-field", fmt::format("this struct has no field '{}'", *name.text()));
  }
  Values items;
  for (const Tensor& one : items_of(whole)) {
    Values members;
    for (const std::string& field : kept) members.push_back(*field_of(one, field));
    items.push_back(container_value(
        {Container::Kind::Struct, kept, std::move(members), one.container->has_uncertain_order}, {1, 1}));
  }
  return {with_items(struct_value(kept, {}), whole.shape, std::move(items))};
}

Builtin test(bool (*holds_for)(const Tensor&)) {
  return {.fewest_arguments = 1,
          .most_arguments = 1,
          .apply = [=](Call& call) { return Values{Scalar::logical(holds_for(call.arguments[0]))}; },
          .takes_fi = true};
}

}  // namespace

bool looks_at_size_alone(const std::string& name) {
  static const Names kAll = {"class",     "columns",  "isa",      "iscell",    "ischar",    "iscolumn",
                             "isempty",   "isfi",     "isfloat",  "isinteger", "islogical", "ismatrix",
                             "isnumeric", "isreal",   "isrow",    "isscalar",  "issparse",  "issquare",
                             "isstring",  "isstruct", "isvector", "length",    "ndims",     "numel",
                             "rows",      "size"};
  return kAll.contains(name);
}

bool moves_elements(const std::string& name) {
  static const Names kAll = {"circshift", "ctranspose", "flip",     "flipdim", "fliplr",
                             "flipud",    "permute",    "repelem",  "repmat",  "reshape",
                             "rot90",     "squeeze",    "transpose"};
  return kAll.contains(name);
}

bool takes_containers(const std::string& name) {
  static const Names kOnContainers = {
      "cat",       "cell2mat",         "cell2struct", "deal",    "fieldnames",  "getfield",
      "horzcat",   "internal_matches", "iscellstr",   "isfield", "mat2cell",    "num2cell",
      "numfields", "rmfield",          "setfield",    "struct",  "struct2cell", "vertcat"};
  static const Names kOnText = {"cellstr", "contains", "deblank",    "endsWith",      "findstr", "isletter",
                                "isspace", "isstr",    "startsWith", "strcat",        "strfind", "strmatch",
                                "strncmp", "strncmpi", "strtrim",    "validatestring"};
  return looks_at_size_alone(name) || kOnContainers.contains(name) || kOnText.contains(name);
}

void check_order_of_fields(const Tensor& value) {
  if (std::ranges::any_of(items_of(value),
                          [](const Tensor& one) { return one.container->has_uncertain_order; }))
    refuse("class-varies", "the order of this struct's fields depends on the path taken",
           "Give it all its fields before the test or the loop.");
}

void add_containers(Builtins& builtins) {
  builtins["struct"] = {
      .fewest_arguments = 0, .most_arguments = kAnyNumber, .apply = make_struct, .takes_fi = true};
  builtins["cell"] = {0, kAnyNumber, make_cells};
  builtins["iscell"] = test(is_cell);
  builtins["isstruct"] = test(is_struct);
  builtins["isfield"] = {2, 2, is_field};
  builtins["fieldnames"] = {1, 1, field_names};
  builtins["rmfield"] = {2, 2, without_fields};
}

}  // namespace kpnc::matlab
