#include "frontend/c/regions/state/instances.hpp"

#include <algorithm>

namespace kpnc::c_source {

size_t Instances::frame_for(size_t caller, const Node& call) {
  return frames_.try_emplace({caller, &call}, frames_.size() + 1).first->second;
}

size_t Instances::object_for(size_t frame, const Node& expression, const std::function<Object()>& wanted) {
  const Key key(frame, &expression);
  if (!object_numbers_.contains(key)) object_numbers_[key] = objects_.add(wanted());
  return object_numbers_.at(key);
}

size_t Instances::object_for(size_t frame, const Declaration& variable, const Object& wanted) {
  const Key key(frame, &variable);
  // An extent that is read through a pointer changes as more is learnt about that pointer.
  if (!object_numbers_.contains(key) ||
      !std::ranges::equal(objects_[object_numbers_.at(key)].extents, wanted.extents, is_same_graph))
    object_numbers_[key] = objects_.add(wanted);
  return object_numbers_.at(key);
}

size_t Instances::scalar_for(size_t frame, const Node& extent, const Location& location) {
  const Key key(frame, &extent);
  if (!scalars_.contains(key)) scalars_[key] = code_.temporary(Kind::I64, location);
  return scalars_.at(key);
}

}  // namespace kpnc::c_source
