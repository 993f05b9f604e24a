// A pointer, or the place of a variable, as expressions: which object, and where in it.
#pragma once

#include <optional>
#include <set>

#include "model/scalar/expr.hpp"

namespace kpnc::c_source {

struct Pointer {
  static Pointer null();
  // To the whole of an object with these extents.
  static Pointer to(size_t object, std::vector<ExprPtr> extents);

  // To the first row or element of the array that it points to.
  Pointer decayed() const;
  Pointer advanced(const ExprPtr& steps) const;
  // The same address, as a pointer to single elements.
  Pointer flat() const;
  ExprPtr points_into(size_t object) const;

  std::set<size_t> targets;  // The objects that it may point into.
  bool may_be_null = false;
  ExprPtr tag;                // An I32: tag_of the object that it is in, or 0 for null.
  ExprPtr offset;             // In elements.
  std::vector<ExprPtr> rows;  // The extents of what it points to.
  // {i, j} for a[i] + j, while the pointer has the object's own rows. Each then gets its own check.
  std::optional<std::vector<ExprPtr>> subscripts;
};

ExprPtr tag_of(size_t object);
Pointer selected(const ExprPtr& condition, const Pointer& then, const Pointer& otherwise);

}  // namespace kpnc::c_source
