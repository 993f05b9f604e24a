// Where two runs differ. Numbers must have the same bits, except that any NaN equals any other.
#pragma once

#include "driver/data/data_array.hpp"
#include "model/program/kernel.hpp"

namespace kpnc {

// The arguments of every call of a linked function, one after another.
struct Trace {
  struct Argument {
    Type type;
    size_t bytes;
  };

  std::string function;
  std::vector<Argument> arguments;
  Bytes bytes;

  size_t calls() const;
};

// Describes the first difference, or gives nothing if there is none. With a tolerance, floats may differ by
// that many units in the last place of the array's largest element, and -0 equals 0.
std::optional<std::string> difference(const DataArray& want, const DataArray& got, Notation notation,
                                      int tolerance = 0);
std::optional<std::string> difference(const Trace& want, const Trace& got);

}  // namespace kpnc
