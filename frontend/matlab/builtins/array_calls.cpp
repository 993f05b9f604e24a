#include "frontend/matlab/builtins/array_calls.hpp"

#include <fmt/core.h>

#include <cmath>

#include "frontend/matlab/targets/region_target.hpp"

namespace kpnc::matlab {
namespace {

constexpr int64_t kLongestTransformAsMatrix = 16;

void for_each_below(Target& target, const Index& length, const std::function<void(const Index&)>& body) {
  target.for_each({length, 1}, [&](const Subscripts& at) { body(at[0]); });
}

// internal_fourier(x) transforms each column of a matrix. It computes in doubles.
Values fourier(Call& call) {
  auto& target = dynamic_cast<RegionTarget&>(call.target);
  const Tensor& x = call.arguments[0];
  const Index length = target.held(x.shape[0]);
  const Class kind{x.kind.type, false, true};
  const Storage table = target.allocate_temporary(kUnnamed, {}, {length * kFourierTablePerSample, 1});
  target.call_routine(ArrayRoutine::FourierTable, {table}, length);
  const Storage spectra = target.allocate_temporary(kUnnamed, kind, x.shape);
  for_each_below(target, x.shape[1], [&](const Index& column) {
    const Storage data = target.allocate_temporary(kUnnamed, {}, {length * kFourierDataPerSample, 1});
    for_each_below(target, length, [&](const Index& at) {
      const Scalar sample = convert(x.at({at, column}), Kind::F64);
      target.store({{data, {at, 1}, real_part(sample)}, {data, {length + at, 1}, imaginary_part(sample)}});
    });
    target.call_routine(ArrayRoutine::Fourier, {data, table}, length);
    for_each_below(target, length, [&](const Index& at) {
      const Scalar sample = make_complex(target.load(data, {at, 1}), target.load(data, {length + at, 1}));
      target.store({{spectra, {at, column}, converted(sample, kind)}});
    });
  });
  return {target.view(spectra, x.shape)};
}

// An element's sort keys, the least significant first. Complex numbers go by magnitude and then by angle.
std::vector<Scalar> keys_of(const Scalar& element, const Condition& are_real) {
  if (!element.imaginary) return {element};
  const Scalar angle =
      library_function(Op::Atan2, without_minus_zero(imaginary_part(element)), real_part(element));
  const Condition is_missing = is_nan(element);
  return {select(are_real || is_missing, Scalar::number(0, element.type()), angle),
          select(is_missing, Scalar::number(NAN, element.type()),
                 select(are_real, real_part(element), magnitude(element)))};
}

}  // namespace

bool takes_routine(Call& call, const std::string& function, const Index& length) {
  if (length.most() <= kLongestStaticLine || holds(length <= kLongestStaticLine) ||
      call.target.is_for_hardware)
    return false;
  call.target.prefer_regions(fmt::format("{} of more than {} elements is quickest as a call on whole arrays",
                                         function, kLongestStaticLine));
  return call.target.has_regions();
}

Values sorted_by_routine(Call& call, const Tensor& given, size_t dimension, bool descends,
                         const Condition& are_real) {
  auto& target = dynamic_cast<RegionTarget&>(call.target);
  const Tensor value = given.kind.is_complex ? target.cheapened(given) : given;
  const Index length = target.held(value.extent(dimension));
  const bool is_tagged = call.result_count > 1 || value.kind.is_complex;
  std::vector<Storage> results = {target.allocate_temporary(kUnnamed, value.kind, value.shape)};
  if (call.result_count > 1) results.push_back(target.allocate_temporary(kUnnamed, {}, value.shape));
  target.for_each(moved(value.shape, dimension, 1), [&](const Subscripts& line) {
    std::vector<Storage> arrays = {target.allocate_temporary(kUnnamed, {value.kind.type}, {length * 2, 1})};
    if (is_tagged) arrays.push_back(target.allocate_temporary(kUnnamed, {}, {length * 2, 1}));
    const auto at_tag = [&](const Index& at) {
      const ExprPtr tag = make_conversion(Op::Convert, Kind::I64, target.load(arrays[1], {at, 1}).real);
      return value.at(moved(line, dimension, Index::at_run_time(tag)));
    };
    for (size_t key = 0; key < (value.kind.is_complex ? 2 : 1); ++key) {
      for_each_below(target, length, [&](const Index& at) {
        const Scalar element = key == 0 ? value.at(moved(line, dimension, at)) : at_tag(at);
        target.store({{arrays[0], {at, 1}, keys_of(element, are_real)[key]}});
        if (is_tagged && key == 0) target.store({{arrays[1], {at, 1}, Scalar::counting(at)}});
      });
      target.call_routine(descends ? ArrayRoutine::SortDown : ArrayRoutine::SortUp, arrays, length);
    }
    for_each_below(target, length, [&](const Index& at) {
      const Subscripts place = moved(line, dimension, at);
      target.store(
          {{results[0], place, value.kind.is_complex ? at_tag(at) : target.load(arrays[0], {at, 1})}});
      if (results.size() > 1) target.store({{results[1], place, target.load(arrays[1], {at, 1})}});
    });
  });
  Values views;
  for (const Storage& storage : results) views.push_back(target.view(storage, value.shape));
  return views;
}

void add_array_calls(Builtins& builtins) {
  builtins["internal_fourier"] = {1, 1, fourier};
  // internal_has_stages(n): whether an FFT of this length is written as stages of butterflies.
  builtins["internal_has_stages"] = {
      1, 1, [](Call& call) {
        const int64_t length = call.target.to_index(call.arguments[0].at({}), "the length of this transform")
                                   .constant()
                                   .value_or(0);
        const bool has_stages =
            call.target.is_for_hardware && length > kLongestTransformAsMatrix && (length & (length - 1)) == 0;
        if (has_stages && !call.target.has_regions())
          throw UserError("not-static", call.target.here,
                          "in hardware, a transform is a chain of stages with a memory between each two");
        return Values{Scalar::logical(has_stages)};
      }};
  // internal_is_long(n): whether an FFT of this length goes to internal_fourier.
  builtins["internal_is_long"] = {
      1, 1, [](Call& call) {
        const Index length = call.target.to_index(call.arguments[0].at({}), "the length of this transform");
        return Values{Scalar::logical(takes_routine(call, "a transform", length))};
      }};
}

}  // namespace kpnc::matlab
