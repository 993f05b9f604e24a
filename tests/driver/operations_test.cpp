// Every operation, as backend/c prints it and runtime/kpnc_math.h defines it, against the reference.
#include <cmath>
#include <limits>
#include <random>

#include "backend/c/names.hpp"
#include "backend/c/operations.hpp"
#include "backend/c/writer.hpp"
#include "driver/data/compare.hpp"
#include "model/run/evaluator.hpp"
#include "model/scalar/arithmetic.hpp"
#include "tests/driver/workspace.hpp"

namespace kpnc {
namespace {

std::vector<Type> numeric_types() {
  std::vector<Type> types;
  for (int kind = 0; kind <= static_cast<int>(Kind::F64); ++kind) types.emplace_back(static_cast<Kind>(kind));
  return types;
}

std::vector<Value> edge_values(const Type& type) {
  std::vector<Value> values;
  if (type.is_float()) {
    const double infinity = std::numeric_limits<double>::infinity();
    for (const double size : {0.0,           0.2,        0.49999999999999994,
                              0x1.fffffep-2, 0.5,        1.0,
                              2.0,           2.5,        3.7,
                              127.5,         254.5,      32767.5,
                              65535.5,       0x1p23 + 1, 0x1p31 - 0.5,
                              0x1p32 - 0.5,  0x1p52 + 1, 0x1p63,
                              0x1p64,        1e-310,     infinity,
                              std::nan("")}) {
      for (const double number : {size, -size}) values.push_back(make_number(type, number)->value);
    }
    return values;
  }
  const uint64_t top = type.highest();
  for (const uint64_t size :
       {0UL, 1UL, 2UL, 3UL, 7UL, 33UL, 200UL, 46341UL, top / 2, top / 2 + 1, top - 1, top, top + 1}) {
    for (const uint64_t bits : {size, 0 - size})
      values.push_back(make_conversion(Op::Convert, type, make_constant(Kind::U64, {bits}))->value);
  }
  return values;
}

// A node for each operation and type that the model allows.
std::vector<ExprPtr> all_operations() {
  std::vector<ExprPtr> nodes;
  for (const Type& type : numeric_types()) {
    const ExprPtr leaf = make_leaf(Op::Operand, type, 0);
    for (const Type& to : numeric_types()) {
      if (to != type) nodes.push_back(make_conversion(Op::Convert, to, leaf));
      if (to != type && to.is_integer()) nodes.push_back(make_conversion(Op::Saturate, to, leaf));
    }
    for (int op = static_cast<int>(Op::Add); op <= static_cast<int>(Op::Fmax); ++op) {
      for (const size_t arity : {1U, 2U}) {
        try {
          nodes.push_back(make_op(static_cast<Op>(op), std::vector(arity, leaf)));
        } catch (const InternalError&) {
          // The operation does not take these operands.
        }
      }
    }
  }
  return nodes;
}

// Compilers rewrite pairs of operations, and operations on constants. Each node has one leaf.
std::vector<ExprPtr> float_combinations() {
  std::vector<ExprPtr> nodes;
  for (const Type type : {Kind::F32, Kind::F64}) {
    const ExprPtr x = make_leaf(Op::Operand, type, 0);
    for (const Type& via : numeric_types()) {
      if (via == type) continue;
      nodes.push_back(make_conversion(Op::Convert, type, make_conversion(Op::Convert, via, x)));
      if (via.is_integer())
        nodes.push_back(make_conversion(Op::Convert, type, make_conversion(Op::Saturate, via, x)));
    }
    for (const Op op : {Op::Floor, Op::Ceil, Op::Round, Op::Trunc, Op::Rint}) {
      const ExprPtr whole = make_conversion(Op::Convert, Kind::I32, make_op(op, {x}));
      nodes.push_back(make_conversion(Op::Convert, type, whole));
    }
    const auto with_constant = [&](Op op, const ExprPtr& operand, double number) {
      nodes.push_back(make_op(op, {operand, make_number(type, number)}));
      nodes.push_back(make_op(op, {make_number(type, number), operand}));
    };
    for (const Op op : {Op::Mul, Op::Div, Op::Rem, Op::Min, Op::Max, Op::Fmin, Op::Fmax, Op::Copysign}) {
      for (const double number : {0.0, -0.0, -1.0}) with_constant(op, x, number);
    }
    const ExprPtr size = make_op(Op::Abs, {x});
    const ExprPtr whole = make_conversion(Op::Convert, type, make_leaf(Op::Operand, Kind::I32, 0));
    for (const ExprPtr& operand : {x, size, whole, make_op(Op::Neg, {size}), make_op(Op::Neg, {whole}),
                                   make_op(Op::Div, {whole, make_number(type, -1)})}) {
      for (const Op op : {Op::Add, Op::Sub}) {
        for (const double zero : {0.0, -0.0}) with_constant(op, operand, zero);
      }
    }
  }
  return nodes;
}

const Type& type_of_leaves(const Expr& node) {
  const auto variable =
      std::ranges::find_if(node.operands, [](const ExprPtr& operand) { return operand->op != Op::Constant; });
  return variable == node.operands.end() ? node.type : type_of_leaves(**variable);
}

bool has_two_leaves(const Expr& node) {
  return node.operands.size() == 2 && node.operands[0] == node.operands[1];
}

// Of a node with two leaves, the second is the edge value j.
c::Term term_for(const Expr& node, const char* subscript = "i") {
  if (node.op == Op::Constant) return c::term_of(c::literal(node.type, node.value));
  if (node.op == Op::Operand) return {fmt::format("{}_edges[{}]", node.type.name(), subscript)};
  std::vector<c::Term> operands;
  for (const ExprPtr& operand : node.operands)
    operands.push_back(term_for(*operand, has_two_leaves(node) && !operands.empty() ? "j" : "i"));
  return c::operation(node, operands);
}

Value value_of(const Expr& node, const Value& i, const Value& j) {
  if (node.operands.empty()) return node.op == Op::Constant ? node.value : i;
  std::vector<Value> operands;
  for (const ExprPtr& operand : node.operands)
    operands.push_back(value_of(*operand, has_two_leaves(node) && !operands.empty() ? j : i, j));
  return apply(node.op, node.type, node.operands[0]->type, operands);
}

// Prints the result of each node for each pair of edge values. The inner loops can be vectorised; each
// runs twice, the second time one element at a time, which leaves it to the scalar code.
std::string program_for(const std::vector<ExprPtr>& nodes) {
  c::Writer out;
  out.line("#include \"kpnc_math.h\"\n#include <stdio.h>");
  for (const Type& type : numeric_types()) {
    std::vector<std::string> literals;
    for (const Value& value : edge_values(type)) literals.push_back(c::literal(type, value));
    out.line("{} {}_edges[] = {{{}}};", c::type_name(type), type.name(), c::join(literals));
  }
  for (size_t at = 0; at < nodes.size(); ++at) {
    out.open("__attribute__((noinline)) void fill{}(void* results, int first, int end, KPNC_UNUSED int j)",
             at);
    out.line("{0}* __restrict row = ({0}*)results;", c::type_name(nodes[at]->type));
    out.line("for (int i = first; i < end; ++i) row[i] = {};", term_for(*nodes[at]).text);
    out.close();
  }
  out.line("{}", R"(__attribute__((noinline))
    void check(void (*fill)(void*, int, int, int), size_t bytes, int count, int rows) {
      void* row = malloc(bytes * count);
      for (int step = count; step > 0; step -= count - 1) {
        for (int j = 0; j < rows; ++j) {
          for (int i = 0; i < count; i += step) fill(row, i, i + step, j);
          fwrite(row, bytes, count, stdout);
        }
      }
      free(row);
    })");
  out.open("int main(void)");
  for (size_t at = 0; at < nodes.size(); ++at) {
    const size_t count = edge_values(type_of_leaves(*nodes[at])).size();
    out.line("check(fill{}, {}, {}, {});", at, nodes[at]->type.bytes(), count,
             has_two_leaves(*nodes[at]) ? count : 1);
  }
  out.close();
  return out.text();
}

DataArray reference_results(const Expr& node) {
  const Type& from = type_of_leaves(node);
  const std::vector<Value> edges = edge_values(from);
  DataArray results{.name = term_for(node).text + " at ",
                    .type = node.type,
                    .shape = {std::ssize(edges), has_two_leaves(node) ? std::ssize(edges) : 1}};
  for (size_t at = 0; at < count_of(results.shape); ++at) {
    append_element(node.type, results.elements,
                   value_of(node, edges[at % edges.size()], edges[at / edges.size()]));
  }
  return results;
}

const Words kIncludes = {"-I", Path(KPNC_SOURCE_DIR) / "runtime", "-Wall", "-Wextra", "-Werror"};

}  // namespace

TEST_CASE("every operation gives the reference's bits") {
  const Words compiler = GENERATE(
      Words{"gcc", "-O2"}, Words{"gcc", "-O3", "-march=native"},
      Words{"clang-19", "-O2", "-std=c11", "-Wpedantic"}, Words{"clang-19", "-O3", "-march=native"},
      Words{"g++", "-std=c++17", "-fsanitize=undefined,float-cast-overflow", "-fno-sanitize-recover=all"});
  CAPTURE(compiler);
  std::vector<ExprPtr> nodes = all_operations();
  REQUIRE(nodes.size() > 450);
  std::ranges::copy(float_combinations(), std::back_inserter(nodes));
  const Workspace space;
  space.write("all.c", program_for(nodes));
  space.output_of(compiler + kIncludes + Words{"all.c", "-lm", "-o", "all"});
  const Outcome outcome = space.run({"./all"});
  INFO(outcome.errors);
  REQUIRE(outcome.status == 0);

  std::string_view printed = outcome.output;
  for (const ExprPtr& node : nodes) {
    const DataArray want = reference_results(*node);
    for (const std::string code : {"vector", "scalar"}) {
      CAPTURE(code);
      DataArray got = want;
      got.elements = as_bytes(printed.substr(0, want.elements.size()));
      printed.remove_prefix(got.elements.size());
      CHECK(difference(want, got, Notation::Matlab).value_or("") == "");
    }
  }
}

TEST_CASE("rounding and conversions are vectorised") {
  const std::string value = GENERATE("floor(x[i])", "kpnc_round_f64(x[i])", "kpnc_saturate_u8_f64(x[i])",
                                     "kpnc_saturate_i16_f64(x[i])", "kpnc_truncate_i16_f32((float)x[i])");
  CAPTURE(value);
  const Workspace space;
  space.write("loop.c",
              "#include \"kpnc_math.h\"\nvoid f(double* restrict y, const double* x, int n) {\n"
              "for (int i = 0; i < n; ++i) y[i] = " +
                  value + "; }");
  const Words build = {"gcc", "-O3", "-march=native", "-fopt-info-vec-optimized=stdout", "-c", "loop.c"};
  CHECK(holds(space.output_of(build + kIncludes), "loop vectorized"));
}

TEST_CASE("a rounding to single precision is kept in vectors") {
  const Workspace space;
  space.write("pair.c", R"(#include <stdio.h>
    #include "kpnc_math.h"
    __attribute__((noinline)) void pair(const double* restrict a, double* restrict y) {
      y[0] = (double)kpnc_single(a[0]) * 2;
      y[1] = (double)kpnc_single(a[1]) * 2;
    }
    double a[2] = {0.1, -1e-300}, y[2];
    int main(void) { pair(a, y); printf("%a %a", y[0], y[1]); })");
  for (const char* compiler : {"gcc", "clang-19"}) {
    space.output_of(Words{compiler, "-O3", "-march=native", "pair.c", "-lm", "-o", "pair"} + kIncludes);
    CHECK(space.output_of({"./pair"}) == "0x1.99999ap-3 -0x0p+0");
  }
}

TEST_CASE("compilers neither fuse a product into a sum nor rewrite a library call") {
  const Workspace space;
  space.write("fused.c", R"(#include "kpnc_math.h"
    #define TIMES kpnc_mul_f64
    void complex_product(double* restrict r, const double* a, const double* b, int n) {
      for (int i = 0; i < 2 * n; i += 2) {
        r[i] = TIMES(a[i], b[i]) - TIMES(a[i + 1], b[i + 1]);
        r[i + 1] = TIMES(a[i], b[i + 1]) + TIMES(a[i + 1], b[i]);
      }
    }
    double square(double x) { return kpnc_pow_f64(x, 2); })");
  for (const char* compiler : {"gcc", "clang-19"}) {
    const std::string assembly =
        space.output_of(Words{compiler, "-O3", "-march=native", "-S", "fused.c", "-o", "-"} + kIncludes);
    CHECK(!holds(assembly, "fmadd"));
    CHECK(!holds(assembly, "fmsub"));
    CHECK(holds(assembly, "pow"));
  }
}

TEST_CASE("any names and text make valid C and C++") {
  c::Names names;
  c::Writer out;
  out.line("#include \"kpnc_math.h\"\n#include <errno.h>\n#include <pthread.h>\n#include <stdio.h>");
  out.open("double sum(void)");
  std::vector<std::string> claimed;
  for (const char* wish : {"int",    "int_", "class", "errno",   "unix",     "NAN", "EOF",
                           "M_PI",   "sqrt", "fabs",  "int64_t", "kpnc_min", "x",   "x",
                           "x_2",    "",     "2nd",   "_Bool",   "__FILE__", "a b", "gr\xC3\xB6\xC3\x9F",
                           "stdout", "E2BIG"}) {
    out.comment(std::string(wish) + "\n#error ?\?/");
    out.comment("ends in \\ ");
    out.line("const int64_t {} = kpnc_min(1, (int64_t)sqrt(fabs(1.0)));",
             claimed.emplace_back(names.claim(wish)));
  }
  out.line("return {} + puts({});", c::join(claimed, " + "), c::string_literal("\"\\\n\xFF?\?/"));
  out.close();
  CHECK(names.claim("N") == "N");
  CHECK(names.claim("img") == "img");
  const Workspace space;
  space.write("names.c", out.text());
  for (const char* compiler : {"gcc", "g++"})
    space.output_of(Words{compiler, "-trigraphs", "-fsyntax-only", "names.c"} + kIncludes);
}

}  // namespace kpnc
