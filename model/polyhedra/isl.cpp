#include "model/polyhedra/isl.hpp"

#include <isl/aff.h>
#include <isl/constraint.h>
#include <isl/options.h>

#include <sstream>

#include "model/support/diagnostic.hpp"

namespace kpnc {
namespace {

template <typename Object>
std::string printed(const Object& object) {
  std::ostringstream text;
  text << object;
  return text.str();
}

unsigned narrow(size_t number) { return static_cast<unsigned>(number); }

unsigned parameter_count(const isl::set& set) {
  return static_cast<unsigned>(isl_set_dim(set.get(), isl_dim_param));
}

// isl 0.25 counts 0 among the values of a union whose first piece is empty, when asked for an extreme.
isl::set without_empty_pieces(const isl::set& set) {
  isl::set rest = isl::set::empty(set.space());
  for (const isl::basic_set& piece : basic_sets(set)) {
    if (!piece.is_empty()) rest = rest.unite(piece);
  }
  return rest;
}

}  // namespace

isl::ctx isl_context() {
  // Never freed: static isl objects may outlive any destructor that would do it.
  thread_local isl_ctx* const context = [] {
    isl_ctx* made = isl_ctx_alloc();
    isl_options_set_on_error(made, ISL_ON_ERROR_CONTINUE);
    return made;
  }();
  return context;
}

isl::val to_val(int64_t number) { return isl::val(isl_context(), static_cast<long>(number)); }

int64_t to_int(const isl::val& value) {
  ensure(value.is_int(), "an isl value is an integer");
  if (value.abs().gt(to_val(INT64_MAX)))
    throw UserError("too-large", {}, "a size or subscript does not fit in 64 bits");
  return value.num_si();
}

template <>
std::string isl_text(const isl::set& object) {
  return printed(object);
}
template <>
std::string isl_text(const isl::map& object) {
  return printed(object);
}
template <>
std::string isl_text(const isl::pw_aff& object) {
  return printed(object);
}

isl::space tuple_space(size_t rank) {
  return isl::space::unit(isl_context()).add_unnamed_tuple(narrow(rank));
}

isl::set all_parameters() { return isl::space::unit(isl_context()).universe_set(); }

isl::aff coordinate(size_t rank, size_t which) {
  return own(isl_aff_var_on_domain(isl_local_space_from_space(tuple_space(rank).release()), isl_dim_set,
                                   narrow(which)));
}

isl::aff constant_on(size_t rank, int64_t number) {
  return isl::aff::zero_on_domain(tuple_space(rank)).add_constant(to_val(number));
}

isl::pw_aff constant_aff(int64_t number) { return all_parameters().pw_aff_on_domain(to_val(number)); }

isl::pw_aff parameter_aff(const std::string& name) {
  return isl::pw_aff::param_on_domain(all_parameters(),
                                      own(isl_id_alloc(isl_context().get(), name.c_str(), nullptr)));
}

isl::pw_aff extend(const isl::pw_aff& function, size_t rank) {
  const isl::space domain = own(isl_pw_aff_get_domain_space(function.get()));
  if (isl_space_is_params(domain.get()) == isl_bool_true) return function.insert_domain(tuple_space(rank));
  const auto present = static_cast<size_t>(isl_space_dim(domain.get(), isl_dim_set));
  ensure(present <= rank, "a function is extended to more coordinates");
  return own(isl_pw_aff_add_dims(function.copy(), isl_dim_in, narrow(rank - present)));
}

isl::set extend(const isl::set& set, size_t rank) {
  if (isl_set_is_params(set.get()) == isl_bool_true)
    return tuple_space(rank).universe_set().intersect_params(set);
  ensure(rank_of(set) <= rank, "a set is extended to more coordinates");
  return own(isl_set_add_dims(set.copy(), isl_dim_set, narrow(rank - rank_of(set))));
}

isl::pw_multi_aff tuple_of(const isl::set& domain, const std::vector<isl::pw_aff>& parts) {
  isl::pw_multi_aff tuple = pick(rank_of(domain), {});
  for (const isl::pw_aff& part : parts) tuple = tuple.flat_range_product(extend(part, rank_of(domain)));
  return tuple.intersect_domain(domain);
}

isl::multi_aff pick(size_t rank, const std::vector<size_t>& picks) {
  isl::multi_aff picked = isl::multi_aff::zero(tuple_space(rank).add_unnamed_tuple(narrow(picks.size())));
  for (size_t at = 0; at < picks.size(); ++at)
    picked = picked.set_at(static_cast<int>(at), coordinate(rank, picks[at]));
  return picked;
}

isl::set first_coordinates(const isl::set& set, size_t count) {
  return own(isl_set_project_out(set.copy(), isl_dim_set, narrow(count), narrow(rank_of(set) - count)));
}

isl::set simple_hull(const isl::set& set) {
  return own(isl_set_simple_hull(isl_set_remove_divs(set.copy())));
}

isl::set with_known_divisions(const isl::set& set) { return own(isl_set_compute_divs(set.copy())); }

std::vector<isl::basic_set> basic_sets(const isl::set& set) {
  std::vector<isl::basic_set> pieces;
  set.foreach_basic_set([&](const isl::basic_set& piece) { pieces.push_back(piece); });
  return pieces;
}

std::vector<Constraint> constraints_of(const isl::basic_set& set) {
  const std::unique_ptr<isl_constraint_list, decltype(&isl_constraint_list_free)> list(
      isl_basic_set_get_constraint_list(set.get()), isl_constraint_list_free);
  if (!list) isl::exception::throw_last_error(isl_context());
  std::vector<Constraint> constraints;
  for (int at = 0; at < isl_constraint_list_size(list.get()); ++at) {
    const std::unique_ptr<isl_constraint, decltype(&isl_constraint_free)> one(
        isl_constraint_list_get_at(list.get(), at), isl_constraint_free);
    constraints.push_back(
        {own(isl_constraint_get_aff(one.get())), isl_constraint_is_equality(one.get()) == isl_bool_true});
  }
  return constraints;
}

std::vector<std::string> parameter_names(const isl::set& set) {
  std::vector<std::string> names;
  for (unsigned at = 0; at < parameter_count(set); ++at) {
    names.emplace_back(isl_set_get_dim_name(set.get(), isl_dim_param, at));
  }
  return names;
}

isl::set fix_parameters(const isl::set& set, const ParameterValues& values) {
  isl::set fixed = set;
  for (const auto& [name, value] : values) {
    const int at = isl_set_find_dim_by_name(fixed.get(), isl_dim_param, name.c_str());
    if (at < 0) continue;
    isl_set* pinned =
        isl_set_fix_val(fixed.release(), isl_dim_param, static_cast<unsigned>(at), to_val(value).release());
    fixed = own(isl_set_project_out(pinned, isl_dim_param, static_cast<unsigned>(at), 1));
  }
  return fixed;
}

isl::map fix_parameters(const isl::map& map, const ParameterValues& values) {
  return fix_parameters(map.wrap(), values).unwrap();
}

isl::pw_aff lowest(const isl::set& set, size_t which) {
  return own(isl_set_dim_min(set.copy(), static_cast<int>(which)));
}

isl::pw_aff highest(const isl::set& set, size_t which) {
  return own(isl_set_dim_max(set.copy(), static_cast<int>(which)));
}

isl::val least_of(const isl::set& set, size_t which) {
  return without_empty_pieces(set).dim_min_val(static_cast<int>(which));
}

isl::val greatest_of(const isl::set& set, size_t which) {
  return without_empty_pieces(set).dim_max_val(static_cast<int>(which));
}

// isl optimises only functions with integer coefficients, hence the floor: n / 2 on even n is not one.
isl::val least_of(const isl::pw_aff& function) {
  std::optional<isl::val> least;
  function.floor().foreach_piece([&](const isl::set& domain, const isl::multi_aff& piece) {
    const isl::val here = without_empty_pieces(domain).min_val(piece.at(0));
    if (!here.is_nan()) least = least.value_or(here).min(here);
  });
  return least.value_or(isl::val::nan(isl_context()));
}

isl::val greatest_of(const isl::pw_aff& function) { return least_of(function.floor().neg()).neg(); }

std::optional<int64_t> constant_of(const isl::pw_aff& function) {
  std::optional<int64_t> common;
  bool is_constant = true;
  function.foreach_piece([&](const isl::set& domain, const isl::multi_aff& piece) {
    if (!is_constant || domain.is_empty()) return;
    const isl::aff value = piece.at(0).floor();
    const isl::set points = value.is_cst() ? domain : without_empty_pieces(domain);
    const isl::val least = value.is_cst() ? value.constant_val() : points.min_val(value);
    is_constant = least.is_int() && (value.is_cst() || least.eq(points.max_val(value))) &&
                  common.value_or(to_int(least)) == to_int(least);
    if (is_constant) common = to_int(least);
  });
  return is_constant ? common : std::nullopt;
}

Sample first_sample(const isl::set& set) {
  const std::vector<std::string> names = parameter_names(set);
  const isl::set tuples = isl_set_is_params(set.get()) == isl_bool_true ? extend(set, 0) : set;
  isl::set rest =
      own(isl_set_move_dims(tuples.copy(), isl_dim_set, 0, isl_dim_param, 0, narrow(names.size())));
  Sample sample;
  for (size_t at = 0; at < rank_of(rest); ++at) {
    isl::val value = least_of(rest, at);
    if (!value.is_int()) value = rest.sample_point().multi_val().at(static_cast<int>(at));
    rest = own(isl_set_fix_val(rest.release(), isl_dim_set, narrow(at), value.copy()));
    if (at < names.size()) {
      sample.parameters[names[at]] = to_int(value);
    } else {
      sample.point.push_back(to_int(value));
    }
  }
  return sample;
}

isl::map lex_before(size_t rank) { return own(isl_map_lex_lt(tuple_space(rank).release())); }

isl::map lex_before_or_same(size_t rank) { return own(isl_map_lex_le(tuple_space(rank).release())); }

isl::set flat_pairs(const isl::map& map) { return map.wrap().flatten(); }

isl::map last_by_prefix(const isl::set& set) {
  return own(isl_map_move_dims(isl_map_from_range(set.copy()), isl_dim_in, 0, isl_dim_out, 0,
                               narrow(rank_of(set) - 1)));
}

std::optional<isl::map> exact_closure(const isl::map& map) {
  isl_bool exact = isl_bool_false;
  isl::map closure = own(isl_map_transitive_closure(map.copy(), &exact));
  if (exact != isl_bool_true) return std::nullopt;
  return closure;
}

}  // namespace kpnc
