#include "frontend/c/arithmetic/polynomial.hpp"

#include <isl/aff.h>

#include <algorithm>

namespace kpnc::c_source {
namespace {

size_t rank_of(const isl::pw_aff& function) {
  return static_cast<size_t>(isl_pw_aff_dim(function.get(), isl_dim_in));
}

isl::pw_aff on_tuples(const isl::pw_aff& function) { return extend(function, rank_of(function)); }

bool has_counters(const isl::pw_aff& function) {
  return isl_pw_aff_involves_dims(function.get(), isl_dim_in, 0, static_cast<unsigned>(rank_of(function))) ==
         isl_bool_true;
}

isl::pw_aff on_parameters(const isl::pw_aff& function) {
  return own(isl_pw_aff_drop_unused_params(isl_pw_aff_project_domain_on_params(function.copy())));
}

// The function's formula, if it has one piece.
std::optional<isl::aff> only_piece(const isl::pw_aff& function) {
  std::optional<isl::aff> formula;
  if (function.n_piece() == 1)
    function.foreach_piece([&](const isl::set&, const isl::multi_aff& piece) { formula = piece.at(0); });
  return formula;
}

std::optional<int64_t> plain_constant(const isl::pw_aff& function) {
  const std::optional<isl::aff> formula = only_piece(function);
  if (!formula || !formula->is_cst() || formula->constant_val().abs().gt(to_val(INT64_MAX)))
    return std::nullopt;
  return to_int(formula->constant_val());
}

bool is_plain(const isl::aff& formula) {
  return !formula.involves_locals() && own(isl_aff_get_denominator_val(formula.get())).is_one();
}

}  // namespace

Polynomial::Polynomial(const isl::pw_aff& affine) : affine_(on_tuples(affine)) {}

size_t Polynomial::rank() const { return rank_of(affine_); }

std::optional<isl::pw_aff> Polynomial::affine(size_t rank) const {
  return is_affine() ? std::optional(extend(affine_, rank)) : std::nullopt;
}

std::optional<int64_t> Polynomial::constant() const {
  return is_affine() && affine_.isa_aff() ? plain_constant(affine_) : std::nullopt;
}

std::optional<isl::pw_aff> Polynomial::size() const {
  return is_affine() && !has_counters(affine_) ? std::optional(on_parameters(affine_)) : std::nullopt;
}

isl::set Polynomial::domain(size_t rank) const { return extend(affine_.domain(), rank); }

bool Polynomial::involves(const std::string& parameter) const {
  const auto is_in = [&](const isl::pw_aff& function) {
    const int at = isl_pw_aff_find_dim_by_name(function.get(), isl_dim_param, parameter.c_str());
    return at >= 0 && isl_pw_aff_involves_dims(function.get(), isl_dim_param, static_cast<unsigned>(at), 1) ==
                          isl_bool_true;
  };
  return is_in(affine_) || std::any_of(products_.begin(), products_.end(), [&](const auto& term) {
           return is_in(term.second) || std::any_of(term.first.begin(), term.first.end(),
                                                    [&](const Size& size) { return is_in(size.value); });
         });
}

std::vector<std::vector<isl::pw_aff>> Polynomial::products() const {
  std::vector<std::vector<isl::pw_aff>> terms;
  for (const auto& [product, coefficient] : products_) {
    terms.push_back({coefficient});
    for (const Size& size : product) terms.back().push_back(size.value);
  }
  return terms;
}

// The terms of a function without counters: 2 * n + 3 gives {n} -> 2 and {} -> 3.
std::optional<std::map<Polynomial::Product, int64_t>> Polynomial::expanded(const isl::pw_aff& size) {
  if (has_counters(size)) return std::nullopt;
  const isl::pw_aff value = on_parameters(size);
  const std::optional<isl::aff> formula = only_piece(value);
  if (!formula || !is_plain(*formula)) return std::map<Product, int64_t>{{{{isl_text(value), value}}, 1}};
  std::map<Product, int64_t> terms = {{{}, to_int(formula->constant_val())}};
  for (int at = 0; at < isl_aff_dim(formula->get(), isl_dim_param); ++at) {
    const std::string name = isl_aff_get_dim_name(formula->get(), isl_dim_param, static_cast<unsigned>(at));
    terms[{{name, parameter_aff(name)}}] =
        to_int(own(isl_aff_get_coefficient_val(formula->get(), isl_dim_param, at)));
  }
  std::erase_if(terms, [](const auto& term) { return term.second == 0; });
  return terms;
}

std::optional<std::map<Polynomial::Product, int64_t>> Polynomial::expanded() const {
  auto terms = expanded(affine_);
  for (const auto& [product, coefficient] : products_) {
    const std::optional<int64_t> number = plain_constant(coefficient);
    if (!terms || !number) return std::nullopt;
    (*terms)[product] += *number;
  }
  return terms;
}

void Polynomial::add_term(Product product, const isl::pw_aff& coefficient) {
  if (product.empty()) {
    affine_ = affine_.add(coefficient);
    return;
  }
  std::sort(product.begin(), product.end());
  isl::pw_aff sum = coefficient;
  if (const auto present = products_.extract(product)) sum = sum.add(present.mapped()).coalesce();
  const std::optional<int64_t> number = plain_constant(sum);
  if (number && product.size() == 1) {
    affine_ = affine_.add(extend(product[0].value, rank()).scale(to_val(*number)));
  } else if (number != 0 && sum.n_piece() > 0) {
    products_.emplace(product, sum);
  }
}

// Adds (i + n) * m as i * m and 1 * n * m, so that equal polynomials have the same terms.
void Polynomial::add_expanded(const Product& product, const isl::pw_aff& coefficient) {
  const std::optional<isl::aff> formula = only_piece(coefficient);
  if (product.empty() || !formula || !is_plain(*formula)) return add_term(product, coefficient);
  isl::aff fixed = *formula;
  for (size_t at = 0; at < rank(); ++at)
    fixed = own(isl_aff_set_coefficient_si(fixed.release(), isl_dim_in, static_cast<int>(at), 0));
  add_term(product, formula->sub(fixed));
  const auto terms = expanded(fixed);
  for (const auto& [sizes, number] : *terms) {
    Product longer = product;
    longer.insert(longer.end(), sizes.begin(), sizes.end());
    add_term(longer, constant_on(rank(), number));
  }
}

Polynomial Polynomial::transformed(size_t rank,
                                   const std::function<isl::pw_aff(const isl::pw_aff&)>& change) const {
  Polynomial result(change(extend(affine_, rank)));
  for (const auto& [product, coefficient] : products_)
    result.add_expanded(product, change(extend(coefficient, rank)));
  result.factors_ = factors_;
  return result;
}

Polynomial Polynomial::extended(size_t rank) const {
  return rank <= this->rank() ? *this : transformed(rank, [](const isl::pw_aff& same) { return same; });
}

Polynomial Polynomial::operator+(const Polynomial& other) const {
  Polynomial sum = extended(other.rank());
  sum.add_term({}, extend(other.affine_, sum.rank()));
  for (const auto& [product, coefficient] : other.products_)
    sum.add_term(product, extend(coefficient, sum.rank()));
  sum.factors_.insert(sum.factors_.begin(), other.factors_.begin(), other.factors_.end());
  constexpr size_t kMostFactors = 8;
  if (sum.factors_.size() > kMostFactors)
    sum.factors_.erase(sum.factors_.begin() + kMostFactors, sum.factors_.end());
  return sum;
}

Polynomial Polynomial::scaled(int64_t factor) const {
  return transformed(rank(),
                     [&](const isl::pw_aff& coefficient) { return coefficient.scale(to_val(factor)); });
}

std::optional<Polynomial> Polynomial::times(const Polynomial& other) const {
  if (const auto number = other.constant()) return scaled(*number);
  if (const auto number = constant()) return other.scaled(*number);
  const auto sizes = other.expanded();
  if (!sizes) return expanded() ? other.times(*this) : std::nullopt;
  const size_t counters = std::max(rank(), other.rank());
  Polynomial result(isl::pw_aff(constant_on(counters, 0))
                        .intersect_domain(domain(counters).intersect(other.domain(counters)).coalesce()));
  Terms terms = extended(counters).products_;
  terms.emplace(Product{}, extend(affine_, counters));
  if (const auto own_sizes = expanded()) {
    terms.clear();
    for (const auto& [product, number] : *own_sizes) terms.emplace(product, constant_on(counters, number));
  }
  for (const auto& [left, coefficient] : terms) {
    for (const auto& [right, number] : *sizes) {
      Product product = left;
      product.insert(product.end(), right.begin(), right.end());
      result.add_expanded(product, coefficient.scale(to_val(number)));
    }
  }
  for (const Polynomial* side : {&other, this}) {
    if (const auto factor = side->size()) result.factors_.push_back(*factor);
    result.factors_.insert(result.factors_.end(), side->factors_.begin(), side->factors_.end());
  }
  return result;
}

std::optional<Division> Polynomial::divided_by(const isl::pw_aff& size, const isl::set& where) const {
  const auto divisor = *expanded(on_tuples(size));
  Polynomial quotient(isl::pw_aff(constant_on(rank(), 0)));
  Polynomial rest = *this;
  if (divisor.empty() || divisor.rbegin()->first.empty()) return std::nullopt;
  const Size& leader = divisor.rbegin()->first[0];
  const isl::val scale = to_val(divisor.rbegin()->second);
  const size_t counters = std::max(rank(), kpnc::rank_of(where));
  // A size with a division has several forms: floor(n / 2) becomes n / 2 once n is known to be even.
  const std::optional<isl::aff> formula = only_piece(leader.value);
  const bool has_forms = !formula || !is_plain(*formula);
  const auto is_leader = [&](const Size& one) {
    return one.key == leader.key || (has_forms && where.params().is_subset(one.value.eq_set(leader.value)));
  };
  // Long division: each step removes a term with the leading size, and adds only terms with fewer of it.
  while (!rest.is_affine()) {
    const auto term = std::find_if(rest.products_.begin(), rest.products_.end(), [&](const auto& one) {
      return std::any_of(one.first.begin(), one.first.end(), is_leader);
    });
    if (term == rest.products_.end()) return std::nullopt;
    Product others = term->first;
    others.erase(std::find_if(others.begin(), others.end(), is_leader));
    const isl::pw_aff part = term->second.scale(scale.inv()).floor();
    const isl::set is_inexact = part.scale(scale).ne_set(term->second);
    if (!extend(is_inexact, counters).is_disjoint(extend(where, counters))) return std::nullopt;
    rest.products_.erase(term);
    quotient.add_expanded(others, part);
    for (const auto& [sizes, number] : divisor) {
      if (!sizes.empty() && sizes[0].key == leader.key) continue;
      Product product = others;
      product.insert(product.end(), sizes.begin(), sizes.end());
      rest.add_term(product, part.scale(to_val(-number)));
    }
  }
  quotient.factors_ = factors_;
  return Division{quotient, rest};
}

std::optional<Polynomial> product_of(std::span<const Polynomial> factors) {
  std::optional<Polynomial> product = Polynomial(1);
  for (const Polynomial& factor : factors) product = product ? product->times(factor) : std::nullopt;
  return product;
}

std::optional<Polynomial> Polynomial::exact_quotient(const isl::pw_aff& size) const {
  const auto division = divided_by(size, domain(rank()));
  if (!division) return std::nullopt;
  // What remains may still be a small multiple of the size.
  constexpr int64_t kMostTimes = 16;
  for (int64_t times = -kMostTimes; times <= kMostTimes; ++times) {
    if ((division->remainder - Polynomial(size).scaled(times)).constant() == 0)
      return division->quotient + Polynomial(times);
  }
  return std::nullopt;
}

Polynomial Polynomial::restricted(const isl::set& where) const {
  Polynomial result = extended(kpnc::rank_of(where));
  result.affine_ = result.affine_.intersect_domain(where);
  return result;
}

Polynomial Polynomial::simplified(const isl::set& known) const {
  return transformed(kpnc::rank_of(known), [&](const isl::pw_aff& coefficient) {
    if (coefficient.isa_aff() && !coefficient.involves_locals()) return coefficient;
    const isl::pw_aff inside = coefficient.intersect_domain(known).coalesce();
    const std::optional<isl::aff> formula = only_piece(inside);
    const bool is_total = formula && known.is_subset(inside.domain());
    if (is_total && !formula->involves_locals()) return isl::pw_aff(*formula);
    return is_total ? isl::pw_aff(*formula).gist(known) : inside.gist(known);
  });
}

Polynomial Polynomial::joined(const Polynomial& other) const {
  const size_t counters = std::max(rank(), other.rank());
  const Polynomial sides[] = {extended(counters), other.extended(counters)};
  Polynomial result(sides[0].affine_.union_add(sides[1].affine_).coalesce());
  Terms terms = sides[0].products_;
  terms.insert(sides[1].products_.begin(), sides[1].products_.end());
  for (const auto& term : terms) {
    const auto part = [&](const Polynomial& side) {
      const auto found = side.products_.find(term.first);
      return (found == side.products_.end() ? isl::pw_aff(constant_on(counters, 0)) : found->second)
          .intersect_domain(side.affine_.domain());
    };
    result.add_term(term.first, part(sides[0]).union_add(part(sides[1])).coalesce());
  }
  result.factors_ = factors_.empty() ? other.factors_ : factors_;
  return result;
}

}  // namespace kpnc::c_source
