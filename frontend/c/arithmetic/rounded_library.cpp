#include "frontend/c/arithmetic/rounded_library.hpp"

#include <mpfr.h>

#include <cmath>
#include <limits>
#include <map>

namespace kpnc::c_source {

ExprPtr correctly_rounded(Op op, const std::vector<ExprPtr>& arguments) {
  static const std::map<Op, decltype(&mpfr_exp)> kUnary = {
      {Op::Cbrt, mpfr_cbrt}, {Op::Exp, mpfr_exp},     {Op::Exp2, mpfr_exp2},   {Op::Expm1, mpfr_expm1},
      {Op::Log, mpfr_log},   {Op::Log2, mpfr_log2},   {Op::Log10, mpfr_log10}, {Op::Log1p, mpfr_log1p},
      {Op::Sin, mpfr_sin},   {Op::Cos, mpfr_cos},     {Op::Tan, mpfr_tan},     {Op::Asin, mpfr_asin},
      {Op::Acos, mpfr_acos}, {Op::Atan, mpfr_atan},   {Op::Sinh, mpfr_sinh},   {Op::Cosh, mpfr_cosh},
      {Op::Tanh, mpfr_tanh}, {Op::Asinh, mpfr_asinh}, {Op::Acosh, mpfr_acosh}, {Op::Atanh, mpfr_atanh},
      {Op::Erf, mpfr_erf},   {Op::Erfc, mpfr_erfc},   {Op::Tgamma, mpfr_gamma}};
  static const std::map<Op, decltype(&mpfr_pow)> kBinary = {{Op::Pow, mpfr_pow},
                                                            {Op::Atan2, mpfr_atan2},
                                                            {Op::Hypot, mpfr_hypot},
                                                            {Op::Fmin, mpfr_min},
                                                            {Op::Fmax, mpfr_max}};
  if (!kUnary.contains(op) && !kBinary.contains(op)) return nullptr;
  const Type& type = arguments[0]->type;
  const bool is_single = type == Kind::F32;
  const auto number_in = [](const ExprPtr& constant) {
    return make_conversion(Op::Convert, Kind::F64, constant)->value.as_float();
  };
  mpfr_t x;
  mpfr_t y;
  for (mpfr_ptr number : {x, y})
    mpfr_init2(number, is_single ? std::numeric_limits<float>::digits : std::numeric_limits<double>::digits);
  mpfr_set_d(x, number_in(arguments.front()), MPFR_RNDN);
  mpfr_set_d(y, number_in(arguments.back()), MPFR_RNDN);
  if (kUnary.contains(op)) {
    kUnary.at(op)(x, x, MPFR_RNDN);
  } else {
    kBinary.at(op)(x, x, y, MPFR_RNDN);
  }
  const double result = mpfr_get_d(x, MPFR_RNDN);
  for (mpfr_ptr number : {x, y}) mpfr_clear(number);
  const bool is_normal = is_single ? std::isnormal(static_cast<float>(result)) : std::isnormal(result);
  return is_normal || result == 0 ? make_number(type, result) : nullptr;
}

}  // namespace kpnc::c_source
