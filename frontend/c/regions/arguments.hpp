// The arguments, symbolic sizes and results of a tree of regions, in the same order as in a Program.
#pragma once

#include "frontend/c/regions/region_walk.hpp"
#include "frontend/c/regions/state/shapes.hpp"

namespace kpnc::c_source {

class TreeArguments {
 public:
  TreeArguments(RegionWalk& walk, const FrontendOptions& options, Shapes& shapes)
      : walk_(walk), options_(options), shapes_(shapes) {}

  // Before the walk: gives a meaning to each variable that comes from outside the kernel.
  void bind();
  // The object for what the function returns.
  std::optional<size_t> result() const { return result_; }
  // After the walk: lists the arrays, now that the body shows which are used and written, and their lengths.
  void finish(const Regions& body, COrigin& origin);

 private:
  Variables find_sizes() const;
  void bind_scalar(const Declaration& variable, const Variables& sizes);
  void bind_array(const Declaration& variable);
  ExprPtr first_extent(const Declaration& variable, const Object& array);
  size_t add_array(size_t object, const std::string& name);
  void add_result(size_t object, const std::string& name);
  std::vector<Binding> bind_members(const Declaration& variable, const Memories& used, COrigin& origin);
  void add_assumptions(const Memories& written, COrigin& origin);
  void check_state_is_own(COrigin& origin) const;

  RegionWalk& walk_;
  const FrontendOptions& options_;
  Shapes& shapes_;

  std::vector<const Declaration*> outer_;
  Boundary::Bindings bindings_;
  std::map<const Declaration*, size_t, InSourceOrder> data_;  // The objects that hold the caller's data.
  // Sizes that the kernel changes, with their first values.
  std::vector<std::pair<const Declaration*, ExprPtr>> changed_sizes_;
  std::optional<size_t> result_;
};

}  // namespace kpnc::c_source
