// isl's C++ interface, the C calls that it lacks, and recurring idioms.
//
// Tuples have no names: what a set or map belongs to is told by the struct that holds it.
// An isl object that is null throws when copied, so optional ones are held in std::optional.
#pragma once

#include <isl/cpp.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace kpnc {

using ParameterValues = std::map<std::string, int64_t>;

// The one context of the calling thread.
isl::ctx isl_context();

// Owns the result of a C call, or throws the call's error.
template <typename Object>
auto own(Object* result) {
  if (result == nullptr) isl::exception::throw_last_error(isl_context());
  return isl::manage(result);
}

// While an IslBudget lives, isl throws isl::exception_quota once it has done `operations` more operations.
// Work under an inner budget counts against the outer ones too.
class IslBudget {
 public:
  explicit IslBudget(unsigned long operations);
  ~IslBudget();
  IslBudget(const IslBudget&) = delete;
  IslBudget& operator=(const IslBudget&) = delete;

  // Whether the operations are used up. isl does not always report that as the cause of its failure.
  static bool is_spent();
  static bool is_running();

 private:
  unsigned long outer_;
};

// What `compute` returns. Nothing if it needs more than `operations` isl operations, or trips one of isl's
// own assertions, as coalescing some unions with divisions does in isl 0.25. If `compute` returns an
// optional, that is not wrapped again.
template <typename Compute>
auto within_budget(unsigned long operations, Compute compute) -> decltype(std::optional(compute())) {
  const IslBudget budget(operations);
  try {
    auto result = compute();
    if (!IslBudget::is_spent()) return result;
  } catch (const isl::exception_unknown&) {
    return std::nullopt;
  } catch (const isl::exception&) {
    if (!IslBudget::is_spent()) throw;
  }
  return std::nullopt;
}

isl::val to_val(int64_t number);
int64_t to_int(const isl::val& value);

template <typename Object>
std::string isl_text(const Object& object);
template <>
std::string isl_text(const isl::set& object);
template <>
std::string isl_text(const isl::map& object);
template <>
std::string isl_text(const isl::pw_aff& object);

// Spaces, and simple functions on them. A function without a `rank` is of the parameters alone.

isl::space tuple_space(size_t rank);
isl::set all_parameters();
isl::aff coordinate(size_t rank, size_t which);  // [x0, x1, ...] -> x_which
isl::aff constant_on(size_t rank, int64_t number);
isl::pw_aff constant_aff(int64_t number);
isl::pw_aff parameter_aff(const std::string& name);
// A function of the parameters, or of a shorter tuple, as a function of `rank` coordinates.
isl::pw_aff extend(const isl::pw_aff& function, size_t rank);
isl::set extend(const isl::set& set, size_t rank);
// [x] -> [parts[0](x), parts[1](x), ...], on the part of `domain` where they are all defined.
isl::pw_multi_aff tuple_of(const isl::set& domain, const std::vector<isl::pw_aff>& parts);
// [x0, x1, ...] -> [x_picks[0], x_picks[1], ...]
isl::multi_aff pick(size_t rank, const std::vector<size_t>& picks);

// Sets.

inline size_t rank_of(const isl::set& set) { return set.tuple_dim(); }
isl::set first_coordinates(const isl::set& set, size_t count);
// The tightest convex set whose constraints are translates of the set's own, without integer divisions.
isl::set simple_hull(const isl::set& set);
// The same set, with each existential variable written as an integer division.
isl::set with_known_divisions(const isl::set& set);
std::vector<isl::basic_set> basic_sets(const isl::set& set);
struct Constraint {
  isl::aff slack;  // Inside the set this is >= 0, or == 0 for an equality.
  bool is_equality;
};
// Every existential variable must be an integer division: see with_known_divisions.
std::vector<Constraint> constraints_of(const isl::basic_set& set);
std::vector<std::string> parameter_names(const isl::set& set);
// The set at the given parameter values, which no longer appear in it.
isl::set fix_parameters(const isl::set& set, const ParameterValues& values);
isl::map fix_parameters(const isl::map& map, const ParameterValues& values);
// The extremes of one coordinate, as functions of the parameters.
isl::pw_aff lowest(const isl::set& set, size_t which);
isl::pw_aff highest(const isl::set& set, size_t which);
// The extremes of one coordinate over all parameter values. They are infinite if there is no bound.
isl::val least_of(const isl::set& set, size_t which);
isl::val greatest_of(const isl::set& set, size_t which);
// The extremes of floor(function), or NaN if its domain is empty.
isl::val least_of(const isl::pw_aff& function);
isl::val greatest_of(const isl::pw_aff& function);
// The function's value, if it has the same one everywhere.
std::optional<int64_t> constant_of(const isl::pw_aff& function);

struct Sample {
  ParameterValues parameters;
  std::vector<int64_t> point;
};
// A point of a set that is not empty. If the set is bounded below, this is its lexicographically first point,
// with the parameters as the leading coordinates.
Sample first_sample(const isl::set& set);

// Relations.

// { x -> y : x comes before y } and so on, between tuples of `rank` coordinates.
isl::map lex_before(size_t rank);
isl::map lex_before_or_same(size_t rank);
// { [x] -> [y] } as { [x, y] }
isl::set flat_pairs(const isl::map& map);
// { [x0 .. x_last] } as { [x0 .. x_last-1] -> [x_last] }
isl::map last_by_prefix(const isl::set& set);
// The transitive closure, if isl can compute it exactly.
std::optional<isl::map> exact_closure(const isl::map& map);

}  // namespace kpnc
