#include "frontend/matlab/values/tensor.hpp"

#include <algorithm>
#include <span>

#include "frontend/matlab/values/container.hpp"
#include "frontend/matlab/values/fi_scalar.hpp"

namespace kpnc::matlab {
namespace {

constexpr size_t kLargestAffineTable = 256;
constexpr int64_t kLongestText = 4096;
constexpr int64_t kLargestQuantisedTable = 1 << 16;

Shape without_trailing_ones(Shape shape) {
  while (shape.size() > 2 && shape.back().is(1)) shape.pop_back();
  shape.resize(std::max<size_t>(shape.size(), 2), 1);
  return shape;
}

bool is_same_constant(const Scalar& a, const Scalar& b) {
  return a.constant() && b.constant() && a.real->value.bits == b.real->value.bits;
}

// Chooses among elements[first..last] by halving. `is_within(n)` says that one of the first n is wanted.
Scalar look_up(const std::vector<Scalar>& elements, size_t first, size_t last,
               const std::function<Condition(int64_t)>& is_within) {
  size_t same = first;
  while (same < last && is_same_constant(elements[first], elements[same + 1])) ++same;
  if (same == last) return elements[first];
  const size_t middle = (first + last) / 2;
  return select(is_within(static_cast<int64_t>(middle) + 1), look_up(elements, first, middle, is_within),
                look_up(elements, middle + 1, last, is_within));
}

std::optional<Progression> find_progression(const std::vector<Scalar>& elements) {
  std::vector<int64_t> numbers;
  for (const Scalar& element : elements) {
    if (element.type() != Kind::F64 || !element.is_constant() || !element.is_whole()) return std::nullopt;
    numbers.push_back(*element.whole()->constant());
    if (numbers.size() > 2 && numbers.back() - numbers[numbers.size() - 2] != numbers[1] - numbers[0])
      return std::nullopt;
  }
  if (numbers.size() < 2 || numbers[0] == numbers[1]) return std::nullopt;
  return Progression{numbers.front(), numbers[1] - numbers[0], numbers.back()};
}

// A stretch of a table: from `position` on, the elements are first, first + step, and so on.
struct Run {
  int64_t position, first, step;
};

// Splits a table into runs, as [1 1 2 3 4 4] for subscripts clamped at the ends. Empty unless the runs are
// few and long.
std::vector<Run> find_runs(const std::vector<Scalar>& elements) {
  constexpr size_t kMostRuns = 5, kLeastAverage = 3;
  std::vector<int64_t> numbers;
  for (const Scalar& element : elements) {
    if (element.type() != Kind::F64 || !element.is_constant() || !element.is_whole() ||
        element.ratio->may_be_minus_zero)
      return {};
    numbers.push_back(*element.whole()->constant());
  }
  std::vector<Run> runs;
  for (size_t at = 0; at < numbers.size() && runs.size() <= kMostRuns; ++at) {
    if (!runs.empty() && numbers[at] - numbers[at - 1] == runs.back().step) continue;
    const bool is_last = at + 1 == numbers.size();
    runs.push_back({static_cast<int64_t>(at) + 1, numbers[at], is_last ? 0 : numbers[at + 1] - numbers[at]});
  }
  return runs.size() <= std::min(kMostRuns, numbers.size() / kLeastAverage) ? runs : std::vector<Run>();
}

Index look_up(const std::vector<Run>& runs, const Index& position) {
  const auto in = [&](const Run& run) { return (position - run.position) * run.step + run.first; };
  Index number = in(runs[0]);
  for (const Run& run : std::span(runs).subspan(1))
    number = Index::select(position >= run.position, in(run), number);
  return number;
}

// compute(extent), made affine by a case for each value of the extent if it has only a few. A window that is
// clipped at the image's borders has such an extent.
Index by_cases(const Index& extent, const std::function<Index(const Index&)>& compute) {
  constexpr int64_t kMostCases = 8;
  const Index whole = compute(extent);
  if (whole.is_static() || !extent.space()) return whole;
  const isl::set known = extent.space()->known();
  const isl::pw_aff values = extent.as_function(rank_of(known)).intersect_domain(known);
  const isl::val least = least_of(values);
  const isl::val most = greatest_of(values);
  if (!least.is_int() || !most.is_int() || to_int(most.sub(least)) >= kMostCases) return whole;
  Index result = compute(to_int(most));
  for (int64_t value = to_int(least); value < to_int(most); ++value)
    result = Index::select(equal(extent, value), compute(value), result);
  return result;
}

std::vector<size_t> long_dimensions(const Shape& shape) {
  std::vector<size_t> dimensions;
  for (size_t at = 0; at < shape.size(); ++at) {
    if (!holds(shape[at] <= 1)) dimensions.push_back(at);
  }
  return dimensions;
}

// Converts to or from fi. That takes many operations, so constants are converted now, and not after each
// look-up.
Tensor quantised(const Tensor& source, const Class& kind) {
  const bool is_known = source.effort.reads == 0 && (source.uniform || source.count().constant());
  if (is_known && !source.count().is(0) && source.at({}).is_constant()) {
    if (source.uniform) return {converted(source.at({}), kind), source.shape};
    if (auto constants = source.constants(kLargestQuantisedTable)) {
      for (Scalar& constant : *constants) constant = converted(constant, kind);
      return Tensor::table(kind, source.shape, *std::move(constants));
    }
  }
  const bool keeps_bits = source.kind.fi && kind.fi && source.kind.fi->type == kind.fi->type;
  return {kind, source.shape, source.effort + Effort{.is_computed = !keeps_bits},
          [=](const Subscripts& at) { return converted(source.at(at), kind); }};
}

}  // namespace

std::string Class::name() const {
  if (!fi) return is_text ? "char" : type.name();
  if (fi->role == FiClass::Role::Number) return "embedded.fi";
  return fi->role == FiClass::Role::Fimath ? "embedded.fimath" : "embedded.numerictype";
}

std::vector<Part> Class::parts() const {
  std::vector<Part> all;
  for (const Type& held : fi ? fi->type.part_types() : std::vector{type}) {
    const bool is_upper = !all.empty();
    all.push_back({held, false, is_upper});
    if (is_complex) all.push_back({held, true, is_upper});
  }
  return all;
}

Scalar Class::element(const std::function<ExprPtr(size_t, const Type&)>& make) const {
  std::vector<ExprPtr> made;
  for (const Part& part : parts()) made.push_back(make(made.size(), part.type));
  const ExprPtr imaginary = is_complex ? made[1] : nullptr;
  if (!fi) return Scalar::of(made[0], imaginary);
  return {.real = made[0],
          .imaginary = imaginary,
          .fi = fi,
          .upper = {made.begin() + (is_complex ? 2 : 1), made.end()}};
}

Effort Effort::operator+(const Effort& other) const {
  constexpr int kMany = 1 << 12;
  return {std::min(reads + other.reads, kMany), is_computed || other.is_computed,
          is_pieced || other.is_pieced};
}

Tensor::Tensor(const Scalar& element, Shape shape)
    : kind(Class::of(element)),
      shape(without_trailing_ones(std::move(shape))),
      effort{element.reads_memory(),
             !element.is_constant() && !element.is_whole() && element.real->op > Op::Element},
      uniform(element.constant()),
      elements_(std::make_shared<Elements>([element](const Subscripts&) { return element; })) {
  // Extents may be variables too.
  for (const Index& extent : this->shape)
    effort.reads += !extent.is_static() && Scalar::counting(extent).reads_memory();
}

Tensor::Tensor(Class kind, Shape shape, Effort effort, Elements elements)
    : kind(std::move(kind)),
      shape(without_trailing_ones(std::move(shape))),
      effort(effort),
      elements_(std::make_shared<Elements>(std::move(elements))) {
  if (!is_scalar()) return;
  const Class wanted = this->kind;
  *this = Tensor(at({}));
  this->kind.is_text = wanted.is_text;
  this->kind.may_be_logical_or_text = wanted.may_be_logical_or_text;
}

Tensor Tensor::table(const Class& kind, Shape shape, std::vector<Scalar> elements) {
  Effort effort;
  for (const Scalar& element : elements) {
    if (!element.is_constant()) effort = {effort.reads > 0 || element.reads_memory(), true, true};
  }
  if (elements.empty()) elements.push_back(converted(Scalar::number(0), kind));
  const std::optional<Progression> progression = find_progression(elements);
  const bool has_minus_zero = progression && std::ranges::any_of(elements, [](const Scalar& x) {
                                return x.ratio->may_be_minus_zero;
                              });
  const std::vector<Run> runs = progression ? std::vector<Run>() : find_runs(elements);
  const auto listed = std::make_shared<const std::vector<Scalar>>(std::move(elements));
  Tensor result(kind, shape, effort, [=](const Subscripts& subscripts) {
    const std::vector<Scalar>& elements = *listed;
    const Index position = position_in(shape, subscripts);
    const auto size = static_cast<int64_t>(elements.size());
    if (const auto known = position.constant())
      return elements[static_cast<size_t>(std::clamp<int64_t>(*known, 1, size) - 1)];
    if (progression) {
      const Index number = progression->first + (position - 1) * progression->step;
      return has_minus_zero ? -Scalar::counting(-number) : Scalar::counting(number);
    }
    const bool wants_affine = position.space() && position.space()->wants_affine_tables();
    if (wants_affine && !runs.empty()) return Scalar::counting(look_up(runs, position));
    const bool is_affine = wants_affine && elements[0].is_whole() && elements.size() <= kLargestAffineTable;
    const Index key = is_affine ? position : Index::at_run_time(position.expr());
    return look_up(elements, 0, elements.size() - 1, [&](int64_t count) { return key <= count; });
  });
  result.progression = progression;
  result.listed_ = listed;
  return result;
}

Tensor Tensor::row(const std::vector<Index>& numbers) {
  std::vector<Scalar> elements;
  for (const Index& number : numbers) elements.push_back(Scalar::counting(number));
  return table({}, {1, static_cast<int64_t>(elements.size())}, elements);
}

Tensor Tensor::of_text(const std::string& text) {
  std::vector<Scalar> elements;
  for (const char byte : text)
    elements.push_back(Scalar::number(static_cast<unsigned char>(byte), Kind::U16));
  return table({Kind::U16, true}, {text.empty() ? 0 : 1, static_cast<int64_t>(text.size())}, elements);
}

Scalar Tensor::at(Subscripts subscripts) const {
  if (container) refuse("wrong-class", described(*this) + " is not a number", "Use one of its members.");
  if (closure)
    refuse("wrong-class", "a function handle is not a number", "Call it, with its arguments in parentheses.");
  subscripts.resize(shape.size(), 1);
  for (size_t at = 0; at < shape.size(); ++at) {
    if (shape[at].is(1) || (!shape[at].is_static() && shape[at].most() == 1)) subscripts[at] = 1;
  }
  return (*elements_)(subscripts);
}

Scalar Tensor::at_linear(const Index& position) const { return at(subscripts_at(shape, position)); }

std::vector<Scalar> Tensor::elements() const {
  const int64_t size = count().constant().value();
  if (listed_ && std::ssize(*listed_) == size) return *listed_;
  std::vector<Scalar> all;
  for (int64_t position = 1; position <= size; ++position) all.push_back(at_linear(position));
  return all;
}

Tensor Tensor::with(Realness known) const {
  Tensor copy = *this;
  copy.realness = known;
  return copy;
}

Index Tensor::count() const { return count_of(shape); }

Condition Tensor::is_empty() const {
  Condition any = false;
  for (const Index& extent : shape) any = any || extent <= 0;
  return any;
}

bool Tensor::is_scalar() const {
  return std::all_of(shape.begin(), shape.end(), [](const Index& extent) { return extent.is(1); });
}

bool Tensor::is_same_as(const Tensor& other) const {
  return elements_ == other.elements_ && closure == other.closure && container == other.container &&
         kind == other.kind && realness == other.realness && holds(have_same_shape(shape, other.shape));
}

std::optional<size_t> Tensor::vector_dimension() const {
  const std::vector<size_t> dimensions = long_dimensions(shape);
  if (dimensions.empty()) return shape[1].is(1) && !shape[0].is(1) ? 0 : 1;
  return dimensions.size() == 1 ? std::optional(dimensions[0]) : std::nullopt;
}

std::optional<std::vector<Scalar>> Tensor::constants(int64_t limit) const {
  if (!has_elements() || effort.reads > 0 || count().constant().value_or(limit + 1) > limit)
    return std::nullopt;
  std::vector<Scalar> all = elements();
  const bool are_constant =
      std::all_of(all.begin(), all.end(), [](const Scalar& x) { return x.is_constant(); });
  return are_constant ? std::optional(std::move(all)) : std::nullopt;
}

const std::vector<Scalar>* Tensor::listed_constants() const {
  return effort.reads == 0 && !effort.is_pieced ? listed_.get() : nullptr;
}

Tensor Tensor::looked_up_by(const std::function<Scalar(const Index&)>& look_up) const {
  Tensor result = *this;
  result.elements_ = std::make_shared<Elements>([=, table = *this](const Subscripts& subscripts) {
    const Index position = position_in(table.shape, subscripts);
    return position.constant() ? table.at(subscripts) : look_up(position);
  });
  return result;
}

std::optional<std::string> Tensor::text() const {
  const auto characters = kind.is_text ? constants(kLongestText) : std::nullopt;
  if (!characters) return std::nullopt;
  std::string text;
  for (const Scalar& character : *characters) {
    if (character.real->value.bits > UINT8_MAX) return std::nullopt;
    text += static_cast<char>(character.real->value.bits);
  }
  return text;
}

Index count_of(const Shape& shape) {
  // A list that grows from [] is 0x0 and then 1xn, so its count is its columns. The product of its two
  // extents would be affine only in many pieces.
  if (shape.size() == 2 && shape[0].space() && shape[1].space() && holds(equal(shape[0], 1) || shape[1] <= 0))
    return shape[1];
  Index count = 1;
  for (const Index& extent : shape) count = by_cases(extent, [&](const Index& n) { return count * n; });
  return count;
}

Subscripts moved(Subscripts point, size_t dimension, const Index& subscript) {
  point[dimension] = subscript;
  return point;
}

std::optional<Index> linear_position(const Shape& shape, const Subscripts& subscripts) {
  std::shared_ptr<const Unfolding> last;
  for (size_t at = 0; at < shape.size(); ++at) {
    if (shape[at].is(1)) continue;
    const std::shared_ptr<const Unfolding> own = at < subscripts.size() ? subscripts[at].unfolding : nullptr;
    if (!own || own->dimension != at || (last && last->position != own->position)) return std::nullopt;
    last = own;
  }
  return last && holds(have_same_shape(last->shape, shape)) ? std::optional(*last->position) : std::nullopt;
}

Index position_in(const Shape& shape, const Subscripts& subscripts) {
  if (const std::optional<Index> position = linear_position(shape, subscripts)) return *position;
  Index offset = 0;
  for (size_t at = std::min(shape.size(), subscripts.size()); at-- > 0;) {
    // An extent that is 0 or 1 is 1 wherever there is an element, so it needs no product.
    const bool is_thin = !offset.constant() && !shape[at].constant() && holds(shape[at] <= 1);
    offset = (is_thin ? offset : by_cases(shape[at], [&](const Index& n) { return offset * n; })) +
             (subscripts[at] - 1);
  }
  return offset + 1;
}

Subscripts subscripts_at(const Shape& shape, const Index& position) {
  Subscripts subscripts(shape.size(), 1);
  std::vector<size_t> dimensions = long_dimensions(shape);
  if (dimensions.empty()) dimensions = {shape.size() - 1};
  Index rest = position - 1;
  for (const size_t at : dimensions) {
    const bool is_last = at == dimensions.back();
    subscripts[at] =
        (is_last ? rest : by_cases(shape[at], [&](const Index& n) { return modulo(rest, n); })) + 1;
    if (!is_last) rest = by_cases(shape[at], [&](const Index& n) { return floor_div(rest, n); });
    if (dimensions.size() > 1) subscripts[at] = subscripts[at].simplified();
  }
  if (dimensions.size() > 1 && !std::ranges::all_of(subscripts, &Index::is_static)) {
    const auto whole = std::make_shared<const Index>(position);
    for (const size_t at : dimensions)
      subscripts[at].unfolding = std::make_shared<const Unfolding>(Unfolding{whole, shape, at});
  }
  return subscripts;
}

Condition have_same_shape(const Shape& a, const Shape& b) {
  Condition same = true;
  for (size_t at = 0; at < std::max(a.size(), b.size()); ++at) {
    same = same && equal(at < a.size() ? a[at] : 1, at < b.size() ? b[at] : 1);
  }
  return same;
}

std::string shape_text(const Shape& shape) {
  std::string text;
  for (const Index& extent : shape) {
    text += (text.empty() ? "" : "x") + (extent.constant() ? std::to_string(*extent.constant()) : "?");
  }
  return text;
}

Tensor rearranged(const Tensor& source, Shape shape,
                  const std::function<Subscripts(const Subscripts&)>& pick) {
  const size_t rank = shape.size();
  Effort effort = source.effort + Tensor(Scalar::number(0), shape).effort;
  Tensor result(source.kind, std::move(shape), effort, [=](Subscripts subscripts) {
    subscripts.resize(rank, 1);
    return source.at(pick(subscripts));
  });
  result.has_uncertain_class = source.has_uncertain_class;
  if (source.realness == Realness::Real) result.realness = Realness::Real;
  return result;
}

Tensor reshaped(const Tensor& source, Shape shape) {
  if (holds(have_same_shape(source.shape, shape))) return source;
  if (source.unflattened) return reshaped(*source.unflattened, shape);
  const Shape from = source.shape;
  Tensor result = rearranged(
      source, shape, [=](const Subscripts& at) { return subscripts_at(from, position_in(shape, at)); });
  result.progression = source.progression;
  if (result.vector_dimension() && !source.vector_dimension())
    result.unflattened = std::make_shared<Tensor>(source);
  return result;
}

Tensor flattened(const Tensor& source) { return reshaped(source, {source.count(), 1}); }

Tensor permuted(const Tensor& source, const std::vector<size_t>& order) {
  Shape shape;
  for (const size_t dimension : order) shape.push_back(source.extent(dimension));
  Tensor result = rearranged(source, shape, [order](const Subscripts& subscripts) {
    Subscripts original(order.size());
    for (size_t at = 0; at < order.size(); ++at) original[order[at]] = subscripts[at];
    return original;
  });
  if (source.progression && source.vector_dimension()) result.progression = source.progression;
  result.unflattened = source.unflattened;
  return result;
}

Scalar converted(const Scalar& element, const Class& kind) {
  if (element.imaginary && !kind.is_complex) {
    refuse("complex", "some of these results are complex", "Make the operand complex with complex(...).");
  }
  const Scalar number = kind.fi ? to_fi(element, *kind.fi) : convert(element, kind.type);
  return kind.is_complex && !number.imaginary ? make_complex(number, imaginary_part(number)) : number;
}

Tensor converted(const Tensor& source, const Class& kind) {
  Tensor result = source;
  if (source.kind != kind && (source.kind.fi || kind.fi)) {
    result = quantised(source, kind);
  } else if (source.kind != kind) {
    result = Tensor(kind, source.shape, source.effort,
                    [=](const Subscripts& at) { return converted(source.at(at), kind); });
    if (source.kind.is_complex) result.realness = source.realness;
    if (source.uniform) result.uniform = convert(Scalar::number(*source.uniform), kind.type).constant();
  }
  result.has_uncertain_class = false;
  return result;
}

}  // namespace kpnc::matlab
