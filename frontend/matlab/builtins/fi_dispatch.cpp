// Which functions take a fi.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/builtins/fi.hpp"
#include "frontend/matlab/values/fi_scalar.hpp"

namespace kpnc::matlab {
namespace {

// These only move, count or test the elements of their first argument, so it may be a fi. A fi among their
// other arguments is converted to double.
const Names kOnFirstArgument = {"all",
                                "any",
                                "bitrevorder",
                                "circshift",
                                "class",
                                "columns",
                                "ctranspose",
                                "downsample",
                                "fftshift",
                                "find",
                                "flip",
                                "flipdim",
                                "fliplr",
                                "flipud",
                                "full",
                                "ifftshift",
                                "internal_along",
                                "internal_find",
                                "internal_first_dimension",
                                "internal_is_complex",
                                "internal_is_row",
                                "internal_once",
                                "isa",
                                "ischar",
                                "iscolumn",
                                "iscomplex",
                                "isempty",
                                "isfloat",
                                "isinteger",
                                "islogical",
                                "ismatrix",
                                "isnan",
                                "isnumeric",
                                "isrow",
                                "isscalar",
                                "isvector",
                                "length",
                                "ndims",
                                "numel",
                                "permute",
                                "repelem",
                                "repmat",
                                "reshape",
                                "rot90",
                                "rows",
                                "size",
                                "squeeze",
                                "transpose"};

// These take a fi as any argument.
const Names kOnAnyArgument = {"and",
                              "bsxfun",
                              "colon",
                              "deal",
                              "eq",
                              "ge",
                              "gt",
                              "horzcat",
                              "internal_is",
                              "internal_matches",
                              "internal_truth",
                              "isequal",
                              "isfi",
                              "isfimath",
                              "isnumerictype",
                              "le",
                              "lt",
                              "ne",
                              "not",
                              "or",
                              "removefimath",
                              "setfimath",
                              "sfi",
                              "strcmp",
                              "ufi",
                              "vertcat",
                              "xor"};

}  // namespace

bool has_fi(const Values& values) {
  return std::ranges::any_of(values, [](const Tensor& value) { return value.kind.fi.has_value(); });
}

const Builtin* find_fi_method(const std::string& name) {
  static const Builtins kAll = [] {
    Builtins all;
    for (const auto add : {add_fi_casts, add_fi_arithmetic, add_fi_bits}) add(all);
    return all;
  }();
  const auto found = kAll.find(name);
  return found == kAll.end() ? nullptr : &found->second;
}

Values arguments_with_fi(const std::string& name, Values arguments) {
  if (kOnAnyArgument.contains(name) || (name == "cat" && !arguments[0].kind.fi)) return arguments;
  if (!kOnFirstArgument.contains(name)) refuse_fi(name);
  for (size_t at = 1; at < arguments.size(); ++at) {
    if (arguments[at].kind.fi)
      arguments[at] = converted(arguments[at], {.is_complex = arguments[at].kind.is_complex});
  }
  return arguments;
}

void refuse_fi(const std::string& function) {
  refuse("fi-unsupported",
         fmt::format("{} is not supported for fi",
                     function.starts_with("internal_") ? "this function" : function),
         "Convert its arguments with double(...), or use one of the functions in docs/fixed-point.md.");
}

Tensor without_fi(const Tensor& value) {
  if (!value.kind.fi) return value;
  if (value.is_scalar()) return without_fi(value.at({}));
  const bool is_integer =
      value.kind.fi->type.fraction_length == 0 && value.kind.parts().size() == 1 && value.effort.reads > 0;
  return converted(value, {is_integer ? value.kind.type : Kind::F64, false, value.kind.is_complex});
}

}  // namespace kpnc::matlab
