// Every pass, by the name that --dump-after and --time-passes know it by.
#pragma once

#include <algorithm>
#include <string_view>

namespace kpnc {

// Roughly in the order in which they run, grouped by the form that they produce.
inline constexpr std::string_view kPassNames[] = {
    // Program or RegionTree, or the Prdg of a network in a file
    "front-end", "signs", "check-reads", "portable-math", "fixed-point",
    // RegionTree
    "plan-regions",
    // RegionTree, on its way to a Machine
    "specialise", "unroll-to-rate",
    // Machine
    "sections", "arrays",
    // Program, on its way to hardware
    "read-registers", "unroll-inner-loops",
    // Prdg
    "dataflow", "tidy", "copies", "constants", "dead-firings", "merge-lines", "merge-bodies", "densify",
    "borders", "pin-orders", "orders", "merge-chains", "taps", "reuse-reads", "split", "reuse-operands",
    "join", "operators", "retime", "stripe", "hoist-factors", "uniform-nests",
    // Network
    "channels", "override-sizes", "decide-choices",
    // Circuit
    "circuit",
    // Program, on its way to tiles
    "merge-statements", "dead-writes", "single-loops", "unroll-windows", "inline-temporaries",
    "merge-siblings", "straighten-windows", "split-extremes", "split-borders", "separate-windows",
    "narrow-arithmetic", "expand-temporaries",
    // TilePlan
    "tiles",
    // Program, on its way to ranks
    "wrapped-reads",
    // SplitPlan and Placement
    "split-arrays", "place-processes"};

// A name that is not listed does not compile.
struct PassName {
  consteval PassName(const char* text) : text(kPassNames[std::ranges::find(kPassNames, text) - kPassNames]) {}

  std::string_view text;
};

}  // namespace kpnc
