// Structs and cell arrays. Their fields, sizes and kinds are known when compiling; only their members are
// data.
#pragma once

#include "frontend/matlab/values/arrays.hpp"

namespace kpnc::matlab {

struct Container {
  enum class Kind : uint8_t {
    Struct,   // One struct, with a member for each field.
    Structs,  // An array of another size, whose members are the structs.
    Cells,
  };

  Kind kind;
  std::vector<std::string> fields;
  Values members;
  bool has_uncertain_order = false;  // The order of the fields depends on the path taken.
};

// A hidden last field, of a struct that is [] on some paths. It is false on those paths.
constexpr const char* kIsSetField = "#set";

Tensor container_value(Container container, Shape shape);
Tensor struct_value(std::vector<std::string> fields, Values members);
Tensor cell_value(Shape shape, Values members);
Tensor cell_row(Values members);

bool is_struct(const Tensor& value);  // One struct, or an array of them.
bool is_one_struct(const Tensor& value);
bool is_cell(const Tensor& value);
bool has_container(const Values& values);
// "a struct", "a cell array", "a function handle" or the class.
std::string described(const Tensor& value);

// The contents of the cells, or the single structs, column by column.
Values items_of(const Tensor& value);
// A container of the same kind as `like`, with these items. Each struct gets [] for the fields that only
// others have.
Tensor with_items(const Tensor& like, Shape shape, Values items);

// Null if the struct has no such field.
const Tensor* field_of(const Tensor& one, const std::string& field);
Tensor with_field(const Tensor& one, const std::string& field, const Tensor& member);

// The same structure, with `change` applied to each leaf: a member that is no struct or cell array.
Tensor with_leaves(const Tensor& value, const std::function<Tensor(const Tensor&)>& change);
Values leaves_of(const Tensor& value);

// False on the paths where a struct with kIsSetField is []. True for any other value.
Condition is_set(const Tensor& value);
// The value without kIsSetField. The run stops on the paths where it is [].
Tensor surely_set(Target& target, const Tensor& value);

// The numbers of an array that has to be known when compiling. `what` is its role in a message.
std::vector<int64_t> constant_numbers(Target& target, const Tensor& value, const std::string& what);
Shape constant_shape(Target& target, const Shape& shape, const std::string& what);

// Each cell or struct is a variable of its own, so their number has a limit. Refuses a count past it.
void check_item_count(const Index& count);
// The positions that a constant subscript selects, from 1. It may be a mask or ':'.
std::vector<int64_t> chosen_positions(Target& target, const Selector& selector, const Index& extent);

// Rearranges the items of `source` as `move` does the elements of an array of its size.
Tensor with_moved_items(Target& target, const Tensor& source,
                        const std::function<Tensor(const Tensor&)>& move);
// source(selectors). `name` is for messages.
Tensor subscripted_items(Target& target, const Tensor& source, const std::vector<Selector>& selectors,
                         const std::string& name);
// Brackets around structs or cell arrays. Beside a cell array, any other part becomes one cell.
Tensor concatenated_items(Target& target, size_t dimension, const Values& parts);
// source(selectors) = value, which may grow it.
Tensor with_assigned_items(Target& target, const Tensor& source, const std::vector<Selector>& selectors,
                           const Tensor& value);
// source(selectors) = []
Tensor without_items(Target& target, const Tensor& source, const std::vector<Selector>& selectors);
// The item's position, from 1. Nothing unless the selectors name exactly one item, within the shape.
std::optional<int64_t> position_of_item(Target& target, const Shape& shape,
                                        const std::vector<Selector>& selectors);

}  // namespace kpnc::matlab
