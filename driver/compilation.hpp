// One kernel on its way through the compiler. Each stage runs when it is first wanted.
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
  const std::optional<Blocks>& blocks() const {
    return blocks_;
  }  // Those of all calls, if --calls makes several.

  // Whether the file is Leiden's XML, which holds no program. Then program() and linked() throw UserError.
  bool is_network_file() const;

  // Null without --types. With it, the kernel and its data are in stored integers.
  const AppliedTypes* applied_types();
  const LoweredKernel& lowered();
  // Null if the kernel is one static Program. Otherwise it is as the front end made it.
  const RegionTree* regions();
  // The same with its nests and parallel loops.
  const RegionTree& planned_regions();
  // Its context rules out reads of what was never written. Throws UserError for a tree of regions.
  const Program& program();
  const Prdg& dataflow();
  const Kernel& kernel();
  const Network& network();
  const TilePlan& tile_plan();
  LinkedC& linked();
  // Set if the kernel was read from C.
  const std::optional<COrigin>& c_origin();

  // The kernel read again, in another form that hardware can have. Nothing if it was built in memory.
  std::optional<LoweredKernel> read_again(const std::function<void(FrontendOptions&)>& change);

  // Prints the notes so far, and from now on those of the network, should a target want it.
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
