// Converts the expressions of regions to isl functions and sets. A value that the regions do not change
// becomes a parameter.
#pragma once

#include <map>

#include "model/support/wide_int.hpp"
#include "transform/region/affine_form.hpp"

namespace kpnc::region_plan {

struct AffineValue {
  isl::pw_aff function;
  WideInt least;  // Rough bounds, which spare most questions to isl.
  WideInt most;
};

// Bounds on where a condition holds: in all of `surely`, and nowhere outside `possibly`.
struct Truth {
  isl::set surely;
  isl::set possibly;
  bool is_exact = false;
};

// What to do with arithmetic that may wrap.
enum class Wrapping : uint8_t {
  Disproved,  // It counts as affine only if the known facts prove that it does not wrap.
  Guarded,    // It counts as affine, and guard() tests at run time that it does not wrap.
};

class AffineReader {
 public:
  AffineReader(const RegionTree& tree, Changes changes, Wrapping wrapping);

  const Changes& changes() const { return changes_; }

  // `where` holds the values of the open loops' coordinates at which the expression is evaluated.
  std::optional<AffineValue> value(const ExprPtr& expr, const isl::set& where);
  Truth truth(const ExprPtr& condition, const isl::set& where);
  // Makes `counter` the value of the loop's counter. A missing bound means any I64.
  void bind_counter(const Region& loop, const isl::pw_aff& counter, const std::optional<AffineValue>& first,
                    const std::optional<AffineValue>& last);
  // Binds the loop's counter to a new coordinate, and returns a superset of the iterations that run.
  isl::set open_loop(const Region& loop, const isl::set& around);

  // The known facts about the parameters.
  const isl::set& known() const { return known_; }
  void learn(const isl::set& fact);
  void learn_assignment(size_t scalar, const ExprPtr& value);
  void forget(const MemorySet& written);

  // These add conditions to guard(): that `condition`, which must not vary, holds; or that `points` is empty.
  void require(const ExprPtr& condition);
  void rule_out(const isl::set& points, const isl::set& where);

  // The values and the guard are for the place just before the regions. They are safe to evaluate there even
  // if the regions would never have evaluated them.
  std::vector<std::string> parameter_names() const;
  std::vector<ExprPtr> parameter_values() const;
  ExprPtr guard() const;

 private:
  struct Parameter {
    std::string name;
    ExprPtr value;
    MemorySet read;
  };
  class Reading;

  AffineValue parameter(const ExprPtr& expr);
  AffineValue add_parameter(const ExprPtr& expr);
  void drop_parameters(const std::function<bool(const Parameter&)>& is_dropped);
  bool fits(AffineValue& value, const Type& type, bool varies, const isl::set& where);
  std::pair<WideInt, WideInt> range_of_parameter(const ExprPtr& expr) const;

  const RegionTree* tree_;
  Changes changes_;
  Wrapping wrapping_;
  std::map<size_t, AffineValue> counters_;
  std::vector<Parameter> parameters_;
  isl::set known_;
  isl::set assumed_ = all_parameters();
  std::vector<ExprPtr> required_;
};

// The parameter values at which `points`, a subset of `where`, is empty. To stay convex, the result may leave
// out some at which all of `where` is empty.
isl::set parameters_without(const isl::set& points, const isl::set& where);

}  // namespace kpnc::region_plan
