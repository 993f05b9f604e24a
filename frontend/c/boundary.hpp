// Which variables cross into and out of a kernel, and what the command line says of them.
#pragma once

#include "frontend/c/syntax/usage.hpp"
#include "frontend/options.hpp"
#include "model/program/kernel.hpp"

namespace kpnc::c_source {

// The extents that the user gives for an array of `rank` dimensions. A .mat file has at least two.
std::vector<std::optional<int64_t>> given_extents(const ArgumentSpec& spec, size_t rank,
                                                  const ParameterValues& values);

class Boundary {
 public:
  using Bindings = std::map<const Declaration*, Binding>;
  using Check = std::function<void(const Declaration&, const Location& use)>;

  Boundary(const Unit& unit, const Usage& usage, const FrontendOptions& options)
      : unit_(unit), usage_(usage), options_(options) {}

  // The function's arguments, then whatever else the region uses and does not declare.
  std::vector<const Declaration*> outer_variables(const Check& check) const;
  bool is_changed(const Declaration& variable) const;
  bool is_wanted_afterwards(const Declaration& variable) const;
  // Whether a variable from outside the region can be treated as if the region declared it.
  bool is_own(const Declaration& variable) const;

  const ArgumentSpec* spec_of(const Declaration& variable) const;
  // From --param. For one of `sizes` also from its data, or the shape of an array that has it as an extent.
  std::optional<int64_t> fixed_value(const Declaration& variable, const Variables& sizes) const;

  // These two throw UserError for what cannot cross the boundary.
  void check_array(const Declaration& array) const;
  void check_stays_inside(const Node& declare) const;

  // For Kernel::arguments.
  std::vector<Binding> arguments(const std::vector<const Declaration*>& outer,
                                 const Bindings& bindings) const;
  // For COrigin::addressable.
  std::set<std::string> addressable(const Bindings& bindings) const;

 private:
  std::optional<int64_t> given_value(const Declaration& variable, const Variables& sizes) const;

  const Unit& unit_;
  const Usage& usage_;
  const FrontendOptions& options_;
};

}  // namespace kpnc::c_source
