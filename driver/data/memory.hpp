// For messages when memory runs out: names the largest array.
#pragma once

#include <new>

#include "driver/data/data_array.hpp"
#include "driver/errors.hpp"
#include "model/program/kernel.hpp"

namespace kpnc {

// "y (32000x32000 double, 7.6 GiB)"
std::string array_text(const Kernel& kernel, size_t array, const ParameterValues& sizes);

// "the arrays, of which the largest is y (32000x32000 double, 7.6 GiB)". Those inside functions count too.
std::string largest_array(const Kernel& kernel, const ParameterValues& sizes);
std::string largest_array(std::span<const DataArray> arrays);

// What `work` returns. If memory runs out, it throws Shortage for what `describe` returns.
template <typename Describe, typename Work>
auto with_memory_for(const Describe& describe, const Work& work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw Shortage("no-memory", {}, "there is not enough memory for " + describe(), kMoreMemory);
  }
}

}  // namespace kpnc
