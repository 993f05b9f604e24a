// What use_portable_math does to a kernel.
#include <memory>
#include <string>
#include <vector>

#include "model/program/verify_program.hpp"
#include "model/run/evaluator.hpp"
#include "model/scalar/custom_operator.hpp"
#include "tests/support/catch.hpp"
#include "transform/portable/portable_math.hpp"

namespace kpnc {
namespace {

using Names = std::vector<std::string>;

const ExprPtr kOperand = make_leaf(Op::Operand, Kind::F64, 0);
const ExprPtr kVariable = make_leaf(Op::Variable, Kind::F64, 0);

// x = value, inside a test.
Function function_with(const std::string& name, const ExprPtr& value) {
  const Step assign{.kind = Step::Kind::Assign, .variables = {0}, .values = {value}};
  return {.name = name,
          .variables = {{"x", Kind::F64}},
          .arguments = {0},
          .results = {0},
          .body = {{.kind = Step::Kind::If, .values = {make_bool(false)}, .tail = {assign}}}};
}

ExprPtr called(size_t function, const ExprPtr& argument) {
  return make_result(make_call(function, make_bool(true), {argument}), 0, Kind::F64);
}

Program program_with(const std::vector<ExprPtr>& values, const std::vector<Function>& functions = {}) {
  Program program;
  program.kernel.functions = functions;
  program.statements.emplace_back().values = values;
  return program;
}

Names function_names(const Kernel& kernel) {
  Names names;
  for (const Function& function : kernel.functions) names.push_back(function.name);
  return names;
}

double value_at(const Kernel& kernel, const ExprPtr& root, double operand) {
  const LinkedCode none;
  Tape tape({&root, 1});
  return Evaluator(kernel, none).evaluate(tape, {{Value::of_float(operand)}})[0].as_float();
}

TEST_CASE("only the functions that are used are added, each once") {
  const ExprPtr single = make_conversion(Op::Convert, Kind::F32, kOperand);
  Program program =
      program_with({make_op(Op::Sin, {single}), make_op(Op::Sin, {make_op(Op::Sin, {kOperand})}),
                    make_op(Op::Hypot, {kOperand, kOperand}), make_op(Op::OwnHypot, {kOperand, kOperand})});
  use_portable_math(program);
  CHECK(function_names(program.kernel) ==
        Names{"portable_sin_f32", "portable_sin_f64", "portable_hypot_f64"});
  for (const Function& function : program.kernel.functions) CHECK(function.is_math);
  for (const ExprPtr& node : in_evaluation_order(program.statements[0].values))
    CHECK(!is_library_function(node->op));
  CHECK(program.kernel.notes.empty());
}

TEST_CASE("the user's functions come after the new ones, and still call each other") {
  Program program = program_with({make_op(Op::Exp2, {called(1, kOperand)})},
                                 {function_with("inner", make_op(Op::Log2, {kVariable})),
                                  function_with("outer", make_op(Op::Neg, {called(0, kVariable)}))});
  use_portable_math(program);
  CHECK(function_names(program.kernel) == Names{"portable_exp2_f64", "portable_log2_f64", "inner", "outer"});
  CHECK(value_at(program.kernel, program.statements[0].values[0], 8) == 0.125);
  for (size_t number = 0; number < program.kernel.functions.size(); ++number)
    CHECK_NOTHROW(verify_function(Invariants("portable"), program.kernel, number));
}

TEST_CASE("a new function does not take the name of the user's") {
  Program program = program_with({}, {function_with("portable_exp_f64", make_op(Op::Exp, {kVariable}))});
  use_portable_math(program);
  CHECK(function_names(program.kernel) == Names{"portable_exp_f64_own", "portable_exp_f64"});
}

TEST_CASE("each place of an inexact operation that remains gets one note") {
  const auto at_line = [](Op op, int line) { return make_op(op, {kOperand}, {nullptr, line}); };
  Program program =
      program_with({at_line(Op::Erf, 3), at_line(Op::Erf, 3), at_line(Op::Sqrt, 4), at_line(Op::Asin, 5)});
  use_portable_math(program);
  REQUIRE(program.kernel.notes.size() == 2);
  CHECK(program.kernel.notes[0].location.line == 3);
  CHECK(program.kernel.notes[1].text.starts_with("asin "));
  CHECK(program.kernel.functions.empty());
}

TEST_CASE("a custom operator keeps its definition") {
  const ExprPtr definition = make_op(Op::Exp, {kVariable});
  Program program = program_with({called(0, kOperand)}, {function_with("custom", definition)});
  program.kernel.functions[0].custom = std::make_shared<const CustomOperator>();
  use_portable_math(program);
  REQUIRE(function_names(program.kernel) == Names{"custom"});
  CHECK(program.kernel.functions[0].body[0].tail[0].values[0] == definition);
  CHECK(program.kernel.notes.size() == 1);
}

TEST_CASE("operations are replaced in nested regions") {
  const Region assign{.kind = Region::Kind::Assign, .stores = {{0, {}, make_op(Op::Log10, {kOperand})}}};
  const Region test{.kind = Region::Kind::If, .values = {make_bool(false)}, .otherwise = {assign}};
  RegionTree tree{.body = {{.kind = Region::Kind::Block, .body = {test}}}};
  use_portable_math(tree);
  const ExprPtr value = tree.body[0].body[0].otherwise[0].stores[0].value;
  CHECK(value->op == Op::Result);
  CHECK(value_at(tree.kernel, value, 1000) == 3);
}

}  // namespace
}  // namespace kpnc
