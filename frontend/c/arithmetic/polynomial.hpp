// Integers such as i * m + j: affine in the counters, with products of sizes as coefficients.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/polyhedra/isl.hpp"

namespace kpnc::c_source {

struct Division;

// Like an isl function, it may be defined for only some iterations.
class Polynomial {
 public:
  Polynomial(const isl::pw_aff& affine);
  explicit Polynomial(int64_t number) : Polynomial(isl::pw_aff(constant_on(0, number))) {}

  size_t rank() const;
  // As a function of `rank` counters. Nothing if it has a product.
  std::optional<isl::pw_aff> affine(size_t rank) const;
  bool is_affine() const { return products_.empty(); }
  std::optional<int64_t> constant() const;
  // As a function of the parameters, if it is affine and does not depend on counters.
  std::optional<isl::pw_aff> size() const;
  isl::set domain(size_t rank) const;
  bool involves(const std::string& parameter) const;
  // The sizes by which it has been multiplied, the latest first. Each may be the length of a row.
  const std::vector<isl::pw_aff>& factors() const { return factors_; }

  // For each product, its coefficient and then its sizes: {i, m} for i * m + j.
  std::vector<std::vector<isl::pw_aff>> products() const;
  const isl::pw_aff& affine_term() const { return affine_; }

  Polynomial operator+(const Polynomial& other) const;
  Polynomial operator-(const Polynomial& other) const { return *this + other.scaled(-1); }
  Polynomial scaled(int64_t factor) const;
  // Nothing if both depend on counters.
  std::optional<Polynomial> times(const Polynomial& other) const;
  // q and an affine r such that this is q * size + r on `where`. The r need not lie between 0 and size.
  std::optional<Division> divided_by(const isl::pw_aff& size, const isl::set& where) const;
  std::optional<Polynomial> exact_quotient(const isl::pw_aff& size) const;

  // Applies the function to each coefficient, on `rank` counters.
  Polynomial transformed(size_t rank, const std::function<isl::pw_aff(const isl::pw_aff&)>& change) const;
  // Only on `where`.
  Polynomial restricted(const isl::set& where) const;
  // A simpler form that is equal on `known`. Elsewhere it is wrong, and may not even be an integer.
  Polynomial simplified(const isl::set& known) const;
  // Each of the two on its own domain. Their domains must be disjoint.
  Polynomial joined(const Polynomial& other) const;

 private:
  // A parameter, or a function of the parameters that has pieces or divisions.
  struct Size {
    std::string key;
    isl::pw_aff value;
    bool operator<(const Size& other) const { return key < other.key; }
  };
  using Product = std::vector<Size>;  // Sorted.
  using Terms = std::map<Product, isl::pw_aff>;

  static std::optional<std::map<Product, int64_t>> expanded(const isl::pw_aff& size);
  std::optional<std::map<Product, int64_t>> expanded() const;
  void add_term(Product product, const isl::pw_aff& coefficient);
  void add_expanded(const Product& product, const isl::pw_aff& coefficient);
  Polynomial extended(size_t rank) const;

  isl::pw_aff affine_;
  Terms products_;
  std::vector<isl::pw_aff> factors_;
};

struct Division {
  Polynomial quotient;
  Polynomial remainder;
};

std::optional<Polynomial> product_of(std::span<const Polynomial> factors);

}  // namespace kpnc::c_source
