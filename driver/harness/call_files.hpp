// The files through which a child process takes the inputs of its calls, and returns their outputs.
//
// For each call in turn, a file has its sizes as int64_t, then its arrays in the order of Kernel::arrays,
// each after an int64_t that counts its bytes. The sizes are the parameters of inputs, and the found sizes of
// outputs.
#pragma once

#include <span>
#include <vector>

#include "driver/system/files.hpp"
#include "model/program/array_data.hpp"

namespace kpnc {

// The inputs of successive calls, of which the first starts from the initial state.
using Calls = std::span<const RunData>;

void write_inputs(const Path& path, const Kernel& kernel, Calls calls);
void write_outputs(const Path& path, const Kernel& kernel, std::span<const RunData> outputs);
std::vector<RunData> read_outputs(const Path& path, const Kernel& kernel, Calls calls);

}  // namespace kpnc
