#include "frontend/c/regions/state/pointer.hpp"

#include "frontend/c/regions/state/ranges.hpp"

namespace kpnc::c_source {

Pointer Pointer::null() { return {{}, true, make_constant(Kind::I32), make_int64(0)}; }

Pointer Pointer::to(size_t object, std::vector<ExprPtr> extents) {
  return {{object}, false, tag_of(object), make_int64(0), std::move(extents), std::vector<ExprPtr>{}};
}

Pointer Pointer::decayed() const {
  Pointer row = *this;
  // A pointer to nothing has no rows.
  if (!row.rows.empty()) row.rows.erase(row.rows.begin());
  if (row.subscripts) row.subscripts->push_back(make_int64(0));
  return row;
}

Pointer Pointer::advanced(const ExprPtr& steps) const {
  Pointer moved = *this;
  if (is_zero(steps)) return moved;
  moved.offset = plus(offset, times(steps, product(rows)));
  if (subscripts && subscripts->empty()) moved.subscripts.reset();
  if (moved.subscripts) moved.subscripts->back() = plus(subscripts->back(), steps);
  return moved;
}

Pointer Pointer::flat() const { return {targets, may_be_null, tag, offset}; }

ExprPtr Pointer::points_into(size_t object) const {
  return targets.size() == 1 ? make_bool(true) : make_op(Op::Eq, {tag, tag_of(object)});
}

ExprPtr tag_of(size_t object) { return make_constant(Kind::I32, {object + 1}); }

Pointer selected(const ExprPtr& condition, const Pointer& then, const Pointer& otherwise) {
  const auto select = [&](const ExprPtr& a, const ExprPtr& b) {
    return is_same_graph(a, b) ? a : make_op(Op::Select, {condition, a, b});
  };
  Pointer either{then.targets, then.may_be_null || otherwise.may_be_null, select(then.tag, otherwise.tag),
                 select(then.offset, otherwise.offset), then.targets.empty() ? otherwise.rows : then.rows};
  either.targets.insert(otherwise.targets.begin(), otherwise.targets.end());
  return either;
}

}  // namespace kpnc::c_source
