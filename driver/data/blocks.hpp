// For --calls: cuts a signal into a block for each call, and joins the calls' results.
#pragma once

#include "driver/data/data_array.hpp"
#include "frontend/options.hpp"

namespace kpnc {

class Blocks {
 public:
  // Throws UserError if the data cannot be cut into that many blocks.
  Blocks(std::vector<DataArray> data, const FrontendOptions& declared, int64_t calls);

  bool is_cut(const std::string& name) const { return dimensions_.contains(name); }
  // The uncut arguments. The caller may change their classes, but not their shapes.
  std::vector<DataArray>& whole_data() { return data_; }
  // The arguments of one call, which counts from 0.
  std::vector<DataArray> of_call(int64_t call) const;
  // One result from its value in each call. Throws UserError if their shapes do not fit together.
  DataArray joined(std::span<const DataArray> parts) const;

 private:
  std::vector<DataArray> data_;
  int64_t calls_;
  std::map<std::string, size_t> dimensions_;  // Along which each signal is cut.
};

}  // namespace kpnc
