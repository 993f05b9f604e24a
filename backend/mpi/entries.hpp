// What the MPI code of every grain shares: the header, the table of arrays, and the functions that users
// call. Those functions call kpnc_run_parts, which the grain prints. That gets this rank's parts of the
// arrays, and returns this rank's own status.
#pragma once

#include "backend/mpi/mpi.hpp"

namespace kpnc::mpi {

class Entries {
 public:
  // Without a plan, rank 0 has every array whole. The arguments must outlive this object.
  Entries(const Kernel& kernel, const ranks::SplitPlan* plan, const pthread::CodeOptions& options);

  // Call print_head, open_run_parts and finish in this order, and print the grain's own code between them.
  void print_head(const std::vector<std::string>& headers);
  // Opens kpnc_run_parts, or with `takes_state` kpnc_step_parts. In the body, the group of ranks is
  // `kpnc_all`.
  void open_run_parts(bool takes_state = false);
  GeneratedFiles finish(const std::vector<std::string>& channels);

  // Defines kpnc_lay_out. A grain that uses the table of arrays calls this ahead of its own functions.
  void define_layout();
  // Declares kpnc_arrays and kpnc_axes in a function, and fills them for a rank.
  void declare_layout(const std::string& rank, const std::string& ranks);
  // The C text of the array's entry in kpnc_arrays.
  std::string entry(size_t array) const;
  size_t entry_count() const { return slots_.size(); }
  // The index of that dimension in kpnc_area::sides.
  size_t side_of(size_t array, size_t dimension) const;
  // An initialiser of a kpnc_area.
  std::string area(const ranks::Box& box, const IndexSyntax& syntax) const;
  // The C names of the sizes, of the shortest block of each axis, and of the further `variables`.
  IndexSyntax syntax(c::ParameterNames variables = {}) const;

  const EntryNames interface;
  c::Names scope = interface.scope;  // The names at file scope.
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
  std::map<size_t, std::string> slots_;  // By array: the enumerator for its index in kpnc_arrays.
  bool has_layout_ = false;
};

}  // namespace kpnc::mpi
