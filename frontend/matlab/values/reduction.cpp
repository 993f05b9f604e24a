// Folds over the elements of an array: any Reduction, the truth of an array, and find.
#include <algorithm>

#include "frontend/matlab/values/arrays.hpp"

namespace kpnc::matlab {
namespace {

// A reduction with at most this many steps and reads is one expression rather than a loop.
constexpr int64_t kMostUnrolledSteps = 9;
constexpr int64_t kMostUnrolledReads = 36;
constexpr int64_t kMostFoldedConstants = 1024;

Values unrolled_reduction(const Reduction& reduction, int64_t steps, const Reduction::Accumulators& classes) {
  const Effort effort{reduction.effort.reads * static_cast<int>(std::max<int64_t>(steps, 1)), true,
                      reduction.effort.is_pieced};
  const auto compute = [reduction, steps](Subscripts point) {
    point.resize(reduction.result.size(), 1);
    Reduction::Accumulators accumulators = reduction.start(point);
    for (int64_t at = reduction.start_takes_first ? 2 : 1; at <= steps; ++at) {
      accumulators = reduction.step(accumulators, point, subscripts_at(reduction.over, at));
    }
    if (reduction.is_sum) accumulators[0] = without_minus_zero(accumulators[0]);
    return accumulators;
  };
  Values results;
  if (count_of(reduction.result).is(1)) {
    for (const Scalar& accumulator : compute({})) results.emplace_back(accumulator);
    return results;
  }
  for (size_t at = 0; at < classes.size(); ++at) {
    results.emplace_back(Class::of(classes[at]), reduction.result, effort,
                         [compute, at](const Subscripts& point) { return compute(point)[at]; });
  }
  return results;
}

}  // namespace

Values reduce(Target& target, const Reduction& reduction) {
  const Subscripts origin(reduction.result.size(), 1);
  const Reduction::Accumulators sample = reduction.start(origin);
  const int64_t steps = count_of(reduction.over).constant().value_or(Index::kUnbounded);
  const bool may_be_shared = steps > 1 && reduction.effort.reads > 1 &&
                             (target.keeps_sums_as_loops ||
                              (target.has_rate && target.has_regions() && count_of(reduction.result).is(1)));
  const bool is_short =
      !may_be_shared && steps <= kMostUnrolledSteps && steps * reduction.effort.reads <= kMostUnrolledReads;
  const auto is_constant = [&] {
    return reduction.step(sample, origin, Subscripts(reduction.over.size(), 1))[0].is_constant();
  };
  if (is_short || (steps <= kMostFoldedConstants && reduction.effort.reads == 0 &&
                   count_of(reduction.result).is(1) && is_constant())) {
    return unrolled_reduction(reduction, steps, sample);
  }
  std::vector<Storage> storages;
  for (const Scalar& accumulator : sample) {
    storages.push_back(target.allocate_temporary(reduction.name, Class::of(accumulator), reduction.result));
  }
  target.for_each(reduction.result, [&](const Subscripts& point) {
    const auto keep = [&](const Reduction::Accumulators& accumulators) {
      std::vector<Write> writes;
      for (size_t at = 0; at < storages.size(); ++at) {
        writes.push_back({storages[at], point, converted(accumulators[at], storages[at].layout.kind)});
      }
      target.store(writes);
    };
    keep(reduction.start(point));
    Subscripts inner(reduction.over.size(), 1);
    const std::function<void(size_t)> walk = [&](size_t remaining) {
      if (remaining == 0) {
        Reduction::Accumulators so_far;
        for (const Storage& storage : storages) so_far.push_back(target.load(storage, point));
        return keep(reduction.step(so_far, point, inner));
      }
      if (reduction.over[remaining - 1].is(1)) return walk(remaining - 1);
      target.loop({"term", {1, 1, reduction.over[remaining - 1]}}, [&](const Index& counter) {
        inner[remaining - 1] = counter;
        walk(remaining - 1);
      });
    };
    walk(inner.size());
  });
  Values results;
  for (const Storage& storage : storages) results.push_back(target.view(storage, reduction.result));
  return results;
}

Condition truth_of(Target& target, const Tensor& value) {
  const RunTimeCheck check = target.run_time_check();
  if (value.is_scalar()) return is_true(value.at({}), check);
  const Values all =
      reduce(target,
             {"all",
              {1, 1},
              value.shape,
              value.effort,
              [&](const Subscripts&) { return std::vector{Scalar::logical(!value.is_empty())}; },
              [&](const auto& so_far, const Subscripts&, const Subscripts& inner) {
                return std::vector{Scalar::logical(is_nonzero(so_far[0]) && is_true(value.at(inner), check))};
              }});
  return is_nonzero(all[0].at({}));
}

Tensor nonzero_positions(Target& target, const Tensor& value) {
  if (const auto constants = value.constants(kMostFoldedConstants)) {
    std::vector<Index> positions;
    for (size_t at = 0; at < constants->size(); ++at) {
      if (holds(is_nonzero((*constants)[at]))) positions.emplace_back(static_cast<int64_t>(at) + 1);
    }
    return flattened(Tensor::row(positions));
  }
  if (target.is_program()) {
    target.for_each(value.shape, [&](const Subscripts& point) {
      target.not_static(value.at(point).real, "the number of elements selected here");
    });
    return {Scalar::number(0), {0, 1}};
  }
  const Storage positions = target.allocate_temporary("found", {Kind::I64}, {value.count(), 1});
  const Storage counter = target.allocate_temporary("count", {Kind::I64}, {1, 1});
  const int64_t most = positions.layout.shape[0].most();
  const Index count = Index::at_run_time(target.load(counter, {1, 1}).real, 0, most);
  target.store({{counter, {1, 1}, Scalar::number(0, Kind::I64)}});
  target.for_each(value.shape, [&](const Subscripts& point) {
    target.branch(is_nonzero(value.at(point)), [&] {
      target.store({{positions, {count + 1, 1}, Scalar::of(position_in(value.shape, point).expr())}});
      target.store({{counter, {1, 1}, Scalar::of((count + 1).expr())}});
    });
  });
  return {{}, {count, 1}, {1}, [=, found = target.view(positions, {count, 1})](const Subscripts& at) {
            return Scalar::counting(Index::at_run_time(found.at(at).real));
          }};
}

}  // namespace kpnc::matlab
