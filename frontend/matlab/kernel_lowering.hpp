// One attempt at lowering a kernel, with the decisions made so far: its declarations, arguments, body and
// results.
#pragma once

#include "frontend/matlab/lowering/decisions.hpp"
#include "frontend/matlab/syntax/sources.hpp"
#include "frontend/matlab/targets/kernel_space.hpp"
#include "frontend/options.hpp"

namespace kpnc::matlab {

struct KernelCall {
  Sources& sources;
  const Routine& routine;
  const FrontendOptions& options;
  size_t results;
};

Decisions first_decisions(const KernelCall& call);

// Throws Restart if it has changed the decisions. The caller then tries again with a new target.
void lower_kernel(const KernelCall& call, Decisions& decisions, Target& target, KernelSpace& space);

}  // namespace kpnc::matlab
