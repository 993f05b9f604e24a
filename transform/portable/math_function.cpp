#include "transform/portable/math_function.hpp"

#include <fmt/core.h>

#include <map>

#include "transform/portable/functions.hpp"

namespace kpnc::portable {
namespace {

const std::map<Op, ExprPtr (*)(const Float&)> kUnary = {
    {Op::Exp, exp}, {Op::Exp2, exp2}, {Op::Log, log}, {Op::Log2, log2}, {Op::Log10, log10},
    {Op::Sin, sin}, {Op::Cos, cos},   {Op::Tan, tan}, {Op::Atan, atan}, {Op::Tanh, tanh}};

const std::map<Op, ExprPtr (*)(const Float&, const Float&)> kBinary = {
    {Op::Pow, pow}, {Op::Atan2, atan2}, {Op::Hypot, hypot}, {Op::OwnHypot, hypot}};

}  // namespace

bool has_math_function(Op op) { return kUnary.contains(op) || kBinary.contains(op); }

Function math_function(Op op, const Type& type) {
  Function function{.name = fmt::format("portable_{}_f{}", name_of(op), type.bits()), .is_math = true};
  const auto argument = [&](const char* name) {
    function.arguments.push_back(function.variables.size());
    function.variables.push_back({name, type});
    return Float::of(make_leaf(Op::Variable, type, function.arguments.back()));
  };
  const Float first = argument("a");
  const ExprPtr value = kUnary.contains(op) ? kUnary.at(op)(first) : kBinary.at(op)(first, argument("b"));
  function.results = {function.variables.size()};
  function.variables.push_back({"result", type});
  function.body.push_back({.kind = Step::Kind::Assign, .variables = function.results, .values = {value}});
  return function;
}

}  // namespace kpnc::portable
