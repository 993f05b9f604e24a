// For --types: the kernel converted to fixed point, and the conversion of its arguments and results.
#pragma once

#include "driver/data/data_array.hpp"
#include "driver/options.hpp"
#include "model/program/array_data.hpp"
#include "transform/fix/convert.hpp"

namespace kpnc {

struct OverflowCount {
  std::string name;
  Location location;
  fixed::Quantiser quantiser;
  int64_t count;
};

class AppliedTypes {
 public:
  // Reads the file of types. Throws UserError if it does not fit the kernel.
  AppliedTypes(LoweredKernel in_floats, const Options& options);

  const LoweredKernel& kernel() const { return kernel_; }
  // The same kernel as a tree of regions, for hardware that needs a Machine.
  const RegionTree& tree() const { return tree_; }

  // Converts the float arguments among the data to stored integers, and counts their overflows.
  void store(std::vector<DataArray>& data);
  // Converts a result back to its original float class, or to doubles if a single would lose bits.
  DataArray real_values(DataArray result) const;
  // The values that overflow: in the data given to `store`, and in a run of the reference on these calls.
  std::vector<OverflowCount> overflows(std::span<const RunData> calls) const;

 private:
  std::optional<size_t> row_of(const std::vector<Binding>& side, const std::string& name) const;

  fix::Survey survey_;
  fix::Conversion conversion_;
  LoweredKernel kernel_;
  RegionTree tree_;
  std::vector<int64_t> overflows_in_data_;  // By fix::Row.
};

}  // namespace kpnc
