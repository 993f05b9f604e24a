// Which variables cross into and out of a kernel, and what the command line says of them.
#pragma once

#include "frontend/c/syntax/usage.hpp"
#include "frontend/options.hpp"
#include "model/program/kernel.hpp"

namespace kpnc::c_source {

// The extents from an --arg or --input, fitted to an array of `rank` dimensions. For rank 1 that is their
// product, since a .mat file gives at least two.
std::vector<std::optional<int64_t>> given_extents(const ArgumentSpec& spec, size_t rank,
                                                  const ParameterValues& values);

class Boundary {
 public:
  using Bindings = std::map<const Declaration*, Binding>;
  using Check = std::function<void(const Declaration&, const Location& use)>;

  Boundary(const Unit& unit, const Usage& usage, const FrontendOptions& options)
      : unit_(unit), usage_(usage), options_(options) {}

  // With the name and the notes, but no arrays or arguments yet.
  Kernel empty_kernel() const;
  // Nothing unless the kernel is a whole function that returns a number.
  std::optional<Type> returned_type() const;

  // The arguments that the kernel uses, then the other variables that it uses and does not declare. Constant
  // tables are listed wherever they are declared. `check` sees the first use of each variable.
  std::vector<const Declaration*> outer_variables(const Check& check) const;
  // Scalars come first, since extents depend on them. Throws UserError for an array that cannot be passed.
  void in_binding_order(const std::vector<const Declaration*>& outer,
                        const std::function<void(const Declaration&)>& bind) const;

  // Whether the scalar has a value when the kernel starts, and the kernel may read that value.
  bool needs_first_value(const Declaration& scalar) const;
  // Whether the kernel assigns the variable or takes its address.
  bool is_changed(const Declaration& variable) const;
  bool is_wanted_afterwards(const Declaration& variable) const;
  // Whether an outer variable can be treated as if the kernel declared it, and so need not be an argument.
  bool is_own(const Declaration& variable) const;
  // False for a pointer that the code around the kernel may have moved.
  bool has_declared_length(const Declaration& array) const { return !usage_.around.changed.contains(&array); }

  // From --arg or --input, or null.
  const ArgumentSpec* spec_of(const Declaration& variable) const;
  // From --param. For one of `sizes` also from its --input, or from an array with it as an extent.
  std::optional<int64_t> fixed_value(const Declaration& variable, const Variables& sizes) const;

  // In a #pragma scop, these throw UserError for a variable that is used after it, and for any return.
  void check_stays_inside(const Node& declare) const;
  void check_may_return(const Node& jump) const;

  // For Kernel::arguments.
  std::vector<Binding> arguments(const std::vector<const Declaration*>& outer,
                                 const Bindings& bindings) const;
  // For COrigin::addressable.
  std::set<std::string> addressable(const Bindings& bindings) const;

 private:
  void check_array(const Declaration& array) const;
  std::optional<int64_t> given_value(const Declaration& variable, const Variables& sizes) const;

  const Unit& unit_;
  const Usage& usage_;
  const FrontendOptions& options_;
};

}  // namespace kpnc::c_source
