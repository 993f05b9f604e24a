// The extents of a kernel's arguments, which its interface needs as affine functions of symbolic sizes.
#pragma once

#include "frontend/c/read_c.hpp"
#include "frontend/c/regions/state/objects.hpp"

namespace kpnc::c_source {

class Shapes {
 public:
  struct Factor {
    isl::pw_aff function;
    ExprPtr value;
  };
  using Factors = std::vector<Factor>;

  Shapes(Code& code, const FrontendOptions& options, COrigin& origin)
      : code_(code), options_(options), origin_(origin) {}

  // An I64 for the symbolic size that an integer argument is.
  ExprPtr add_size(const std::string& name, const Type& type);
  // Lets an extent in --arg use the name, as in a=double[n].
  void name(const std::string& name, const ExprPtr& value) { named_[name] = value; }

  // The affine factors whose product is the I64, as in a[n * m].
  std::optional<Factors> factors_of(const ExprPtr& extent) const;
  // Rules out the sizes at which a factor is negative.
  void assume_exists(const Factors& factors);

  // These three give the first extent of an array whose declaration has no affine one: from --arg or --input;
  // as a new size NAME_length, which a drop-in computes by the formula; or as such a size with no formula.
  ExprPtr given_length(const Object& array, std::span<const Extent> shape);
  ExprPtr computed_length(const Object& array, const ExprPtr& formula);
  ExprPtr unknown_length(const Object& array);

 private:
  std::optional<Factor> affine(const ExprPtr& integer, int depth) const;
  ExprPtr own_size(std::string name);

  Code& code_;
  const FrontendOptions& options_;
  COrigin& origin_;
  std::map<std::string, ExprPtr> named_;
};

}  // namespace kpnc::c_source
