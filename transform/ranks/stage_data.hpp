// Where the statements of one stage find their arrays on a rank: as temporaries, in the rank's block and its
// halo, or in copies. Adds what must travel to the Stage, and the room for it to the plan's homes.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "transform/ranks/phase_firings.hpp"

namespace kpnc::ranks {

class StageData {
 public:
  // `stage` must already know which arrays it writes.
  StageData(SplitPlan& plan, Stage& stage, const PhaseFirings& firings);

  // The phase's statements by their numbers, with accesses redirected to the copies made so far.
  const std::map<size_t, Statement>& statements() const { return statements_; }
  // The arrays whose values live within one run of a nest, and so never travel.
  const std::set<size_t>& temporaries() const { return temporaries_; }

  // Redirects every access of the array to a new copy, and returns the copy.
  size_t work_on_copy(size_t array);
  // For a stage on rank 0 alone: copies the touched part of every array that is cut.
  void gather_on_first_rank();
  // For a stage on all ranks: halos for the reads of nearby lines, and copies for the others. `further` is
  // how many lines beyond its margins the first time step of a Stencil computes.
  void fetch_inputs(const IndexExpr& further);

 private:
  // What the stage needs of one array beyond the rank's block, in lines.
  struct HaloNeed {
    int64_t stored = 0;                                   // Room on either side.
    Range fetched;                                        // Below the block (negative) and above it.
    std::vector<std::pair<size_t, const Access*>> reads;  // Those that may see another rank's values.
    bool is_each_step = false;                            // The stage itself changes those values.
  };

  void find_temporaries();
  size_t new_copy(size_t array);
  void for_each_access(const std::function<void(size_t, Access&)>& visit);
  void copy_far_reads(const IndexExpr& further);
  std::map<size_t, HaloNeed> halo_needs() const;

  SplitPlan& plan_;
  Stage& stage_;
  const PhaseFirings& firings_;
  const Survey& survey_ = firings_.survey;
  const Layout& layout_ = firings_.layout;
  const Phase& phase_ = firings_.phase;
  std::map<size_t, Statement> statements_;
  std::set<size_t> temporaries_;
};

}  // namespace kpnc::ranks
