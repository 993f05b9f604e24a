// Each call is lowered in place, with objects of its own, and the whole kernel may be walked several times.
// This makes every walk find the same objects again, with all that has been learnt about them.
#pragma once

#include "frontend/c/regions/state/objects.hpp"

namespace kpnc::c_source {

// A frame is one call, as reached by one chain of calls. Frame 0 is the kernel itself.
class Instances {
 public:
  Instances(Code& code, Objects& objects) : code_(code), objects_(objects) {}

  size_t frame_for(size_t caller, const Node& call);
  // `wanted` describes the object, if the expression has none yet.
  size_t object_for(size_t frame, const Node& expression, const std::function<Object()>& wanted);
  // Likewise, and also if the variable's extents are not those of the last walk.
  size_t object_for(size_t frame, const Declaration& variable, const Object& wanted);
  // The I64 memory that keeps the value of an extent from the time of its declaration.
  size_t scalar_for(size_t frame, const Node& extent, const Location& location);

 private:
  using Key = std::pair<size_t, const void*>;  // A frame, and a Node or a Declaration.

  Code& code_;
  Objects& objects_;
  std::map<Key, size_t> frames_, object_numbers_, scalars_;
};

}  // namespace kpnc::c_source
