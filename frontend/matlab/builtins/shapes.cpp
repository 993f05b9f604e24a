// Functions that tell, make or change a shape.
#include <algorithm>
#include <limits>
#include <numbers>
#include <numeric>

#include "frontend/matlab/builtins/builtins.hpp"

namespace kpnc::matlab {
namespace {

// The elements of a short vector such as [rows cols].
std::vector<Index> numbers_in(Call& call, const Tensor& list, const std::string& what) {
  constexpr int64_t kLongestList = 32;
  if (list.count().constant().value_or(kLongestList + 1) > kLongestList) call.unsupported();
  std::vector<Index> numbers;
  for (const Scalar& element : list.elements()) {
    numbers.push_back(call.target.to_index(element, what));
    if (!numbers.back().is_static() && call.target.is_program()) call.target.not_static(element.real, what);
  }
  return numbers;
}

// zeros(n), zeros(m, n), zeros([m n]) and so on, with a class or 'like' at the end.
Values filled(Call& call, const Scalar& element) {
  Values sizes = call.arguments;
  Type type = element.type();
  const size_t count = sizes.size();
  if (count >= 2 && call.option(count - 2) == "like") {
    type = sizes.back().kind.type;
    sizes.resize(count - 2);
  } else if (count >= 1 && sizes.back().kind.is_text) {
    if (!class_named(call.option(count - 1))) call.unsupported();
    type = class_named(call.option(count - 1))->type;
    sizes.pop_back();
  }
  Shape shape;
  for (const Tensor& size : sizes) {
    if (sizes.size() > 1 && !size.is_scalar()) call.unsupported();
    for (const Index& extent : numbers_in(call, size, "the size of this array"))
      shape.push_back(max(extent, 0));
  }
  if (shape.size() == 1) shape.push_back(shape[0]);
  return {Tensor(convert(element, type), shape)};
}

Values size_of(Call& call) {
  const Tensor& value = call.arguments[0];
  Shape extents = call.result_count > 1 ? folded(value.shape, call.result_count) : value.shape;
  if (call.arguments.size() > 1) {
    extents.clear();
    for (size_t at = 1; at < call.arguments.size(); ++at) {
      for (const Index& number : numbers_in(call, call.arguments[at], "the dimension given to size")) {
        extents.push_back(
            value.extent(Call{call.name, call.target, {Scalar::counting(number)}}.dimension(0)));
      }
    }
  }
  if (call.result_count <= 1) {
    Tensor row = Tensor::row(extents);
    row.effort.is_computed = false;
    return {row};
  }
  Values each;
  for (const Index& extent : extents) each.emplace_back(Scalar::counting(extent));
  return each;
}

Values reshape(Call& call) {
  const Tensor& value = call.arguments[0];
  Shape shape;
  std::optional<size_t> open;
  for (size_t at = 1; at < call.arguments.size(); ++at) {
    if (call.arguments[at].count().is(0)) {
      open = shape.size();
      shape.emplace_back(1);
    }
    for (const Index& extent : numbers_in(call, call.arguments[at], "the new size")) shape.push_back(extent);
  }
  if (shape.size() < 2) call.unsupported();
  for (const Index& extent : shape) call.target.require(extent >= 0, "a size given to reshape is negative");
  if (open) shape[*open] = floor_div(value.count(), count_of(shape));
  call.target.require(equal(count_of(shape), value.count()),
                      {"reshape is given {} elements for {} places", {value.count(), count_of(shape)}});
  return {reshaped(value, shape)};
}

Values permute(Call& call) {
  std::vector<size_t> order;
  for (const Index& number : numbers_in(call, call.arguments[1], "the order of dimensions")) {
    order.push_back(Call{call.name, call.target, {Scalar::counting(number)}}.dimension(0));
  }
  std::vector<size_t> all(std::max(order.size(), call.arguments[0].shape.size()));
  std::iota(all.begin(), all.end(), 0);
  if (!std::is_permutation(order.begin(), order.end(), all.begin(), all.end()))
    refuse("wrong-shape", "permute must name each dimension once");
  return {permuted(call.arguments[0], order)};
}

Values transpose(Call& call) {
  Tensor value = call.arguments[0];
  if (value.shape.size() > 2) refuse("wrong-shape", "only a matrix can be transposed", "Use permute.");
  if (call.name == "ctranspose" && value.kind.is_complex)
    value = call_builtin("conj", call.target, {value}, 1)[0];
  return {value.is_scalar() ? value : permuted(value, {1, 0})};
}

// internal_along(x, dim, k) is x(:, ..., k, ..., :).
Values along(Call& call) {
  const size_t dimension = call.dimension(1);
  std::vector<Selector> selectors(std::max(call.arguments[0].shape.size(), dimension + 1));
  selectors[dimension] = call.arguments[2];
  return {subscripted(call.target, call.arguments[0], selectors, "the argument")};
}

// internal_window(x, rows, cols, ..., fill) is x(rows, cols, ...), with `fill` where that lies outside x.
Values window(Call& call) {
  Target& target = call.target;
  const Tensor source = call.arguments[0];
  const Scalar fill = converted(target.to_scalar(call.arguments.back(), "the padding"), source.kind);
  std::vector<Axis> axes;
  Shape shape;
  for (size_t at = 1; at + 1 < call.arguments.size(); ++at) {
    shape.push_back(axes.emplace_back(resolve(target, call.arguments[at], 0)).count);
  }
  return {Tensor(source.kind, shape, source.effort + call.arguments.back().effort,
                 [=, &target](Subscripts point) {
                   point.resize(axes.size(), 1);
                   Condition is_inside = true;
                   for (size_t at = 0; at < axes.size(); ++at) {
                     point[at] = axes[at].pick(point[at]);
                     is_inside = is_inside && point[at] >= 1 && point[at] <= source.extent(at);
                   }
                   return target.choose(
                       is_inside, [&] { return source.at(point); }, [&] { return fill; });
                 })};
}

// internal_pairs(x, rows, cols) is x(rows(k), cols(k)) for each k.
Values pairs(Call& call) {
  const Values& given = call.arguments;
  Tensor source = given[0];
  source.effort = source.effort + Effort{given[1].effort.reads + given[2].effort.reads};
  return {rearranged(source, given[1].shape, [given, &target = call.target](const Subscripts& point) {
    return Subscripts{target.to_index(given[1].at(point), "the subscript"),
                      target.to_index(given[2].at(point), "the subscript")};
  })};
}

Values squeeze(Call& call) {
  const Tensor& value = call.arguments[0];
  std::vector<size_t> order(value.shape.size());
  std::iota(order.begin(), order.end(), 0);
  if (order.size() > 2)
    std::stable_partition(order.begin(), order.end(), [&](size_t at) { return !value.shape[at].is(1); });
  for (size_t at = 0; order.size() > 2 && at < order.size(); ++at) {
    if (!value.shape[at].is(1))
      call.target.assume(!equal(value.shape[at], 1), {"squeeze removes another dimension here"});
  }
  return {permuted(value, order)};
}

Builtin measure(const std::function<Scalar(const Tensor&)>& compute) {
  return {1, 1, [=](Call& call) { return Values{compute(call.arguments[0])}; }};
}

void add_constants(Builtins& builtins) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  const std::map<std::string, double> numbers = {
      {"zeros", 0},           {"ones", 1},        {"pi", std::numbers::pi},
      {"e", std::numbers::e}, {"Inf", kInfinity}, {"inf", kInfinity},
      {"NaN", kNan},          {"nan", kNan}};
  for (const auto& [name, number] : numbers) {
    builtins[name] = {0, kAnyNumber,
                      [value = number](Call& call) { return filled(call, Scalar::number(value)); }};
  }
  builtins["true"] = builtins["false"] = {
      0, kAnyNumber, [](Call& call) { return filled(call, Scalar::logical(call.name == "true")); }};
  builtins["i"] = builtins["j"] = builtins["I"] = builtins["J"] = {
      0, 0, [](Call&) { return Values{make_complex(Scalar::number(0), Scalar::number(1))}; }};
}

// For the functions of the library alone.
void add_library_helpers(Builtins& builtins) {
  builtins["internal_pairs"] = {3, 3, pairs};
  // Whether a number is known at compile time to equal another.
  builtins["internal_is"] = {
      2, 2, [](Call& call) {
        const Values& x = call.arguments;
        return Values{Scalar::logical(x[0].is_scalar() && holds(compare(Op::Eq, x[0].at({}), x[1].at({}))))};
      }};
  // As isrow, but the answer is a constant: a matrix that has one row only at some sizes is ruled out.
  builtins["internal_is_row"] = {
      1, 1, [](Call& call) {
        const Tensor& x = call.arguments[0];
        if (x.vector_dimension() || x.shape.size() > 2)
          return Values{Scalar::logical(x.vector_dimension() == 1 && !x.shape[0].is(0))};
        call.target.assume(!equal(x.shape[0], 1) || equal(x.shape[1], 1),
                           {"this matrix has one row here, which turns the result"});
        return Values{Scalar::logical(false)};
      }};
  builtins["internal_along"] = {3, 3, along};
  builtins["internal_window"] = {4, kAnyNumber, window};
  builtins["internal_first_dimension"] = {
      1, 1, [](Call& call) {
        return Values{
            Scalar::counting(static_cast<int64_t>(call.dimension_or_first(1, call.arguments[0])) + 1)};
      }};
  // Whether this is a trial of a loop, whose code will be undone (Target::is_trial). A long library function
  // may then skip its work, and return any data of the right class and size.
  builtins["internal_is_trial"] = {
      0, 0,
      [](Call& call) { return Values{Scalar::logical(call.target.is_trial && call.target.has_regions())}; }};
  // A value that is used several times, computed once.
  builtins["internal_once"] = {1, 1,
                               [](Call& call) { return Values{call.target.cheapened(call.arguments[0])}; }};
  // Whether a scalar is a constant, or can be made one.
  builtins["internal_is_constant"] = {1, 1, [](Call& call) {
                                        const Scalar value =
                                            call.target.to_scalar(call.arguments[0], "this argument");
                                        if (!value.is_constant()) call.target.try_to_make_static(value.real);
                                        return Values{Scalar::logical(value.is_constant())};
                                      }};
  // The value as a constant, for a library function whose shapes depend on it.
  builtins["internal_fixed"] = {
      1, 1, [](Call& call) {
        return Values{Scalar::number(call.target.to_constant(call.arguments[0], "this argument"))};
      }};
}

}  // namespace

void add_shapes(Builtins& builtins) {
  add_constants(builtins);
  add_library_helpers(builtins);
  builtins["size"] = {1, kAnyNumber, size_of};
  builtins["numel"] = measure([](const Tensor& value) { return Scalar::counting(value.count()); });
  builtins["isempty"] =
      measure([](const Tensor& value) { return Scalar::logical(value.is_empty().simplified()); });
  builtins["length"] = measure([](const Tensor& value) {
    if (const std::optional<size_t> along = value.vector_dimension(); along && value.count().is_static())
      return Scalar::counting(value.count());
    const Index longest = std::accumulate(value.shape.begin(), value.shape.end(), Index(0),
                                          [](const Index& a, const Index& b) { return max(a, b); });
    return Scalar::counting(Index::select(value.is_empty().simplified(), 0, longest));
  });
  builtins["ndims"] = measure([](const Tensor& value) {
    Index count = 2;
    for (size_t at = 2; at < value.shape.size(); ++at)
      count = Index::select(equal(value.shape[at], 1), count, static_cast<int64_t>(at) + 1);
    return Scalar::counting(count);
  });
  builtins["reshape"] = {2, kAnyNumber, reshape};
  builtins["permute"] = {2, 2, permute};
  builtins["squeeze"] = {1, 1, squeeze};
  builtins["transpose"] = builtins["ctranspose"] = {1, 1, transpose};
  builtins["vertcat"] = builtins["horzcat"] = {
      0, kAnyNumber, [](Call& call) {
        return Values{concatenated(call.target, call.name == "vertcat" ? 0 : 1, call.arguments)};
      }};
  builtins["cat"] = {1, kAnyNumber, [](Call& call) {
                       return Values{concatenated(call.target, call.dimension(0),
                                                  {call.arguments.begin() + 1, call.arguments.end()})};
                     }};
  builtins["colon"] = {2, 3, [](Call& call) {
                         const Values& parts = call.arguments;
                         return Values{range(call.target, parts[0],
                                             parts.size() == 3 ? parts[1] : Scalar::number(1), parts.back())};
                       }};
}

}  // namespace kpnc::matlab
