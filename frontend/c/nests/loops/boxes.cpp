#include "frontend/c/nests/loops/boxes.hpp"

#include <fmt/core.h>

namespace kpnc::c_source {
namespace {

// `before` numbers the point that the loops opened so far have reached.
void in_inner_box(NestWalk& walk, const std::string& counter, std::span<const isl::pw_aff> extents,
                  const Polynomial& before, const std::function<void(const Polynomial&)>& body) {
  if (extents.empty()) return body(before);
  walk.iterations.assume_none(
      walk.iterations.reach().intersect(
          extend(extents[0], walk.iterations.rank()).lt_set(constant_on(walk.iterations.rank(), 0))),
      walk.statement.location(), "a factor of the number of iterations is negative",
      "Write a loop for each factor.");
  const std::string name =
      extents.size() == 1 ? counter : fmt::format("{}_row{}", counter, extents.size() - 1);
  const auto step_inside = [&](const isl::pw_aff& at) {
    in_inner_box(walk, counter, extents.subspan(1), *before.times(extents[0]) + at, body);
  };
  walk.iterations.in_loop(name, constant_aff(0), extents[0].add_constant(-1), 1, walk.statement.location(),
                          step_inside);
}

}  // namespace

std::optional<std::vector<isl::pw_aff>> box_around(const NestWalk& walk, const Polynomial& count,
                                                   const std::vector<size_t>& storages) {
  if (count.is_affine()) return std::vector{*count.affine(walk.iterations.rank())};
  std::vector<isl::pw_aff> rows;
  for (const size_t storage : storages)
    rows.insert(rows.end(), walk.storages[storage].rows.rbegin(), walk.storages[storage].rows.rend());
  rows.insert(rows.end(), count.factors().begin(), count.factors().end());
  for (const isl::pw_aff& row : rows) {
    std::optional<Polynomial> quotient;
    for (int64_t spare = 0; spare <= 2 && !quotient; ++spare)
      quotient = (count + Polynomial(spare)).exact_quotient(row);
    if (auto box = quotient ? box_around(walk, *quotient, storages) : std::nullopt) {
      box->push_back(extend(row, walk.iterations.rank()));
      return box;
    }
  }
  return std::nullopt;
}

void in_box(NestWalk& walk, const std::string& counter, std::span<const isl::pw_aff> extents,
            const std::function<void(const Polynomial&)>& body) {
  in_inner_box(walk, counter, extents, Polynomial(0), body);
}

}  // namespace kpnc::c_source
