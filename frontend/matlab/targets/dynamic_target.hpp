// A target in which loops, subscripts and sizes may depend on data.
#pragma once

#include "frontend/matlab/targets/target.hpp"

namespace kpnc::matlab {

class DynamicTarget : public Target {
 public:
  bool is_program() const override { return false; }
  void where(const Condition& condition, const Action& compute) override { branch(condition, compute); }
  ExprPtr guard() override { return make_bool(true); }
  ExprPtr checked(const ExprPtr& value, const ExprPtr& is_wrong, const std::string& message,
                  Reaction reaction) override;
  Index to_index(const Scalar& value, const std::string& what) override;
  [[noreturn]] void not_static(const ExprPtr& value, const std::string& what) override;

  // Repeats `body` until it reaches a leave_loop_if whose condition holds.
  virtual void repeat(const Action& body) = 0;
  virtual void leave_loop_if(const Condition& condition) = 0;
  // An extent of growable storage at run time: what record_shape last stored for the dimension.
  static Index recorded_extent(const Storage& storage, size_t dimension);

 protected:
  virtual void react(const std::string& message, Reaction reaction) = 0;
};

}  // namespace kpnc::matlab
