// An access through a pointer that may be in one of several arrays must test the pointer's tag. If a loop
// does not change that tag, it gets a copy for each array instead, with that test outside.
#pragma once

#include "frontend/c/regions/state/objects.hpp"

namespace kpnc::c_source {

class LoopVersions {
 public:
  using LowerLoop = std::function<Regions()>;

  LoopVersions(Code& code, const Objects& objects) : code_(code), objects_(objects) {}

  // Every pointer that is read must pass through here. Within a copy of a loop it gets that copy's array.
  Pointer narrowed(Pointer pointer);
  // Adds the loop to the code. It calls `lower` once to see what the loop reads, and again for each copy.
  void add_loop(const Location& location, const LowerLoop& lower);
  // Between two walks of the kernel.
  void forget_pointers() { choices_.clear(); }

 private:
  void add_copies(std::span<const size_t> tags, const Location& location, const LowerLoop& lower);

  Code& code_;
  const Objects& objects_;
  // By the scalar memory that holds a tag: the objects that it may stand for, and the one in this copy.
  std::map<size_t, std::set<size_t>> choices_;
  std::map<size_t, size_t> chosen_;
};

}  // namespace kpnc::c_source
