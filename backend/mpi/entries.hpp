// What the code of every grain shares: the header, the table of arrays, and the functions that users call.
// Those call kpnc_run_parts, which the grain prints. It gets this rank's parts, and returns this rank's own
// status.
#pragma once

#include "backend/mpi/mpi.hpp"

namespace kpnc::mpi {

class Entries {
 public:
  // Without a plan, rank 0 has every array whole. The arguments must outlive it.
  Entries(const Kernel& kernel, const ranks::SplitPlan* plan, const pthread::CodeOptions& options);

  // Print these in this order, with the grain's own definitions between them.
  void print_head(const std::vector<std::string>& headers);
  // In it the group of ranks is `kpnc_all`. With `takes_state` it is kpnc_step_parts.
  void open_run_parts(bool takes_state = false);
  GeneratedFiles finish(const std::vector<std::string>& channels);

  // Defines kpnc_lay_out. A grain that uses the table of arrays calls this ahead of its own functions.
  void define_layout();
  // Declares kpnc_arrays and kpnc_axes in a function, and fills them for a rank.
  void declare_layout(const std::string& rank, const std::string& ranks);
  // Its entry in kpnc_arrays.
  std::string entry(size_t array) const;
  size_t entry_count() const { return slots_.size(); }
  // Its place among the sides of a kpnc_area.
  size_t side_of(size_t array, size_t dimension) const;
  // An initialiser of a kpnc_area.
  std::string area(const ranks::Box& box, const IndexSyntax& syntax) const;
  // For the sizes and the lengths of blocks, and these further variables.
  IndexSyntax syntax(c::ParameterNames variables = {}) const;

  const EntryNames interface;
  c::Names scope = interface.scope;  // Of the file.
  c::Writer out;

 private:
  enum class Arrays : uint8_t { Whole, Parts };

  const ranks::Cutting* cutting_of(size_t array) const;
  std::vector<pthread::Parameter> parameters(Arrays arrays, bool takes_state) const;
  std::string signature(const std::string& function, Arrays arrays, bool takes_state) const;
  std::string parts_signature() const;
  std::string size_parameters(std::string_view type) const;
  std::string header_text(const std::vector<std::string>& channels) const;
  void lay_out(size_t array);
  void open_entry(const std::string& function, Arrays arrays, bool takes_state);
  void print_call(bool takes_state, const std::map<std::string, std::string>& replaced);
  void define_parts();
  void define_whole(const std::string& function, bool takes_state);

  const Kernel& kernel_;
  const ranks::SplitPlan* plan_;
  const pthread::CodeOptions& options_;
  std::map<size_t, std::string> slots_;  // Enumerators, by array.
  bool has_layout_ = false;
};

}  // namespace kpnc::mpi
