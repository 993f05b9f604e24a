// One kernel on its way through the compiler. Each form is made when a command first asks for it, and then
// kept.
#pragma once

#include <memory>
#include <optional>

#include "driver/data/blocks.hpp"
#include "driver/linked_c.hpp"
#include "driver/options.hpp"
#include "frontend/c/read_c.hpp"
#include "model/region/region_tree.hpp"

namespace kpnc {

class AppliedTypes;
struct TilePlan;

class Compilation {
 public:
  // Reads the input files.
  explicit Compilation(Options options, Tracing tracing = Tracing::Off);
  // For a kernel that was built in memory.
  Compilation(Options options, LoweredKernel lowered);

  const Options& options() const { return options_; }
  bool is_verifying() const { return tracing_ == Tracing::On; }
  const std::vector<DataArray>& data() const { return data_; }  // From --input, for the first call.
  // The data of all calls, if --calls makes several.
  const std::optional<Blocks>& blocks() const { return blocks_; }

  // Whether the file is a network in SADG XML, which holds no program. program() and linked() then throw
  // UserError.
  bool is_network_file() const;

  // Null without --types. With --types, the kernel and its data have been converted to stored integers.
  const AppliedTypes* applied_types();
  const LoweredKernel& lowered();
  // The tree as the front end made it. Null if the kernel is one static Program.
  const RegionTree* regions();
  // That tree, with its static nests and parallel loops marked.
  const RegionTree& planned_regions();
  // Valid only at sizes where no element is read before it is written. Throws UserError if the kernel is a
  // tree of regions.
  const Program& program();
  const Prdg& dataflow();
  const Kernel& kernel();
  const Network& network();
  const TilePlan& tile_plan();
  LinkedC& linked();
  // Set if the kernel was read from C.
  const std::optional<COrigin>& c_origin();

  // Runs the front end again with changed options, for hardware that needs another form. Nothing if the
  // kernel was built in memory, or if --types cannot give that form.
  std::optional<LoweredKernel> read_again(const std::function<void(FrontendOptions&)>& change);

  // Prints the notes so far. Those of the network are printed later, if a target asks for the network.
  void print_notes();

 private:
  void apply_types_file();
  void require_program() const;

  Options options_;
  Tracing tracing_ = Tracing::Off;
  bool is_from_file_ = true;
  bool prints_notes_ = false;
  bool is_program_checked_ = false;
  std::vector<DataArray> data_;
  std::optional<Blocks> blocks_;
  std::optional<LoweredKernel> lowered_;
  std::optional<RegionTree> planned_regions_;
  std::optional<COrigin> c_origin_;
  std::optional<Prdg> dataflow_;
  std::optional<Network> network_;
  std::shared_ptr<const TilePlan> tile_plan_;
  std::shared_ptr<const AppliedTypes> applied_types_;
  std::unique_ptr<LinkedC> linked_;
};

}  // namespace kpnc
