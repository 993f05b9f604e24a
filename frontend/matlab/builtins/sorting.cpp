// sort. A short vector gets a sorting network. A long one goes to a routine of the runtime, or to an
// insertion sort where the target has no routines.
#include <utility>

#include "frontend/matlab/builtins/array_calls.hpp"

namespace kpnc::matlab {
namespace {

// An element, with its original position if that is wanted.
using Record = std::vector<Scalar>;

struct Order {
  bool descends;
  Condition are_real;
};

// Puts two records in order. NaN counts as the largest, and equal elements keep their order.
void put_in_order(Record& first, Record& second, const Order& order) {
  const auto follows = [&](const Scalar& a, const Scalar& b) {
    return exceeds(a, b, order.are_real) || (is_nan(a) && !is_nan(b));
  };
  const Scalar& high = order.descends ? second[0] : first[0];
  const Scalar& low = order.descends ? first[0] : second[0];
  Condition swaps = follows(high, low);
  if (first.size() > 1) swaps = swaps || (!follows(low, high) && compare(Op::Gt, first[1], second[1]));
  for (size_t at = 0; at < first.size(); ++at) {
    const Scalar earlier = select(swaps, second[at], first[at]);
    second[at] = select(swaps, first[at], second[at]);
    first[at] = earlier;
  }
}

// Batcher's odd-even merge sort.
void apply_sorting_network(std::vector<Record>& records, const Order& order) {
  const size_t count = records.size();
  for (size_t run = 1; run < count; run *= 2) {
    for (size_t gap = run; gap >= 1; gap /= 2) {
      for (size_t start = gap % run; start + gap < count; start += 2 * gap) {
        for (size_t at = start; at < start + gap && at + gap < count; ++at) {
          if (at / (2 * run) == (at + gap) / (2 * run)) put_in_order(records[at], records[at + gap], order);
        }
      }
    }
  }
}

// Sorts constants at compile time, so that the results can be bounds and subscripts.
Values sorted_constants(const Tensor& vector, const std::vector<Scalar>& constants, const Order& order) {
  std::vector<Record> records;
  for (const Scalar& constant : constants)
    records.push_back({constant, Scalar::counting(static_cast<int64_t>(records.size()) + 1)});
  apply_sorting_network(records, order);
  std::vector<Scalar> elements, positions;
  for (const Record& record : records) {
    elements.push_back(record[0]);
    positions.push_back(record[1]);
  }
  Tensor sorted = Tensor::table(vector.kind, vector.shape, elements);
  sorted.has_uncertain_class = vector.has_uncertain_class;
  return {sorted, Tensor::table({}, vector.shape, positions)};
}

Values sorted_in_loops(Call& call, const Tensor& value, size_t dimension, const Order& order) {
  Target& target = call.target;
  const Index length = value.extent(dimension);
  std::vector<Storage> sorted = {target.allocate_temporary("sorted", value.kind, value.shape)};
  if (call.result_count > 1) sorted.push_back(target.allocate_temporary("order", {}, value.shape));
  target.for_each(moved(value.shape, dimension, 1), [&](const Subscripts& lane) {
    std::vector<Write> writes;
    const auto keep = [&](const Index& at, const Record& record) {
      for (size_t part = 0; part < sorted.size(); ++part)
        writes.push_back({sorted[part], moved(lane, dimension, at), record[part]});
    };
    const auto original = [&](const Index& at) {
      const Scalar element = value.at(moved(lane, dimension, at));
      return sorted.size() > 1 ? Record{element, Scalar::counting(at)} : Record{element};
    };
    if (length.constant().value_or(Index::kUnbounded) <= kLongestStaticLine) {
      std::vector<Record> records;
      for (int64_t at = 1; at <= length.most(); ++at) records.push_back(original(at));
      apply_sorting_network(records, order);
      for (size_t at = 0; at < records.size(); ++at) keep(static_cast<int64_t>(at) + 1, records[at]);
      return target.store(writes);
    }
    // Each new element sinks to its place among the earlier ones.
    target.loop({"next", {1, 1, length}}, [&](const Index& next) {
      keep(next, original(next));
      target.store(std::exchange(writes, {}));
      target.loop({"place", {next - 1, -1, 1}}, [&](const Index& at) {
        Record first;
        Record second;
        for (const Storage& storage : sorted) {
          first.push_back(target.load(storage, moved(lane, dimension, at)));
          second.push_back(target.load(storage, moved(lane, dimension, at + 1)));
        }
        put_in_order(first, second, order);
        keep(at, first);
        keep(at + 1, second);
        target.store(std::exchange(writes, {}));
      });
    });
  });
  Values results;
  for (const Storage& storage : sorted) results.push_back(target.view(storage, value.shape));
  return results;
}

Values sort(Call& call) {
  Target& target = call.target;
  const std::string direction = call.arguments.size() > 1 ? call.option(call.arguments.size() - 1) : "";
  if (!direction.empty()) call.arguments.pop_back();
  const Tensor value = call.arguments[0];
  const bool descends = direction == "descend";
  if (call.arguments.size() > 2 || (!direction.empty() && !descends && direction != "ascend"))
    call.unsupported();
  const size_t dimension = call.dimension_or_first(1, value);
  const Index length = value.extent(dimension);
  if (length.is(1)) return {value, Tensor(Scalar::number(1), value.shape)};
  const Order order{descends, is_nonzero(is_real(target, value).at({}))};
  if (const auto constants =
          value.vector_dimension() == dimension ? value.constants(kLongestStaticLine) : std::nullopt) {
    return sorted_constants(value, *constants, order);
  }
  Values results = takes_routine(call, "a sort", length)
                       ? sorted_by_routine(call, value, dimension, descends, order.are_real)
                       : sorted_in_loops(call, value, dimension, order);
  results[0].has_uncertain_class = value.has_uncertain_class;
  if (is_proved_real(value)) results[0].realness = Realness::Real;
  return results;
}

}  // namespace

void add_sorting(Builtins& builtins) { builtins["sort"] = {1, 3, sort}; }

}  // namespace kpnc::matlab
