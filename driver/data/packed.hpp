// Packs and unpacks structs and cell arrays. Files hold them whole, and a kernel takes each member as a
// variable of its own.
#pragma once

#include <functional>

#include "driver/data/data_array.hpp"
#include "model/program/kernel.hpp"

namespace kpnc {

// Whether `name` is `whole`, or one of its members at any depth.
bool is_within(std::string_view name, std::string_view whole);

// A member's path as an identifier: "bands_2" for "bands{2}".
std::string plain_name(std::string name);

// Flattens the value: first itself, then its members at every depth, under names such as "options.gain".
std::vector<DataArray> unpacked(DataArray value, const std::string& name);

// The reverse of `unpacked`. `array_named` gives the data of each member that is an array.
DataArray packed(const Packing& packing, const std::function<DataArray(const std::string&)>& array_named);

// Searches the packings and their members at every depth. Null if none has that name.
const Packing* find_packing(const std::vector<Packing>& packings, const std::string& name);

// The results as variables, with those of varargout in one cell array.
std::vector<Packing> result_variables(const Kernel& kernel);

}  // namespace kpnc
