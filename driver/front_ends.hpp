// Runs the MATLAB or the C front end on the user's file, and asks it for the form that the command needs: a
// static Program or a RegionTree.
#pragma once

#include <optional>

#include "driver/data/blocks.hpp"
#include "driver/options.hpp"
#include "frontend/c/read_c.hpp"

namespace kpnc {

struct FrontendResult {
  LoweredKernel lowered;
  std::optional<COrigin> c_origin;  // Set for a kernel in C.
};

// The options of the command line, plus a class and a shape for each argument that only `data` describes.
FrontendOptions frontend_options(const Options& options, const std::vector<DataArray>& data,
                                 const std::optional<Blocks>& blocks);

// Reads the file once, exactly as `frontend` says.
FrontendResult run_front_end(const Options& options, const FrontendOptions& frontend);

// Whether the command chooses fixed-point types or applies them.
bool is_for_fixed_point(const Options& options);

// As run_front_end, but reads a static kernel as a RegionTree where hardware or fixed point needs that.
FrontendResult read_for_command(const Options& options, const FrontendOptions& frontend);

}  // namespace kpnc
