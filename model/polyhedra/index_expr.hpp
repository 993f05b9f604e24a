// Integer expressions over counters and parameters: bounds, guards, addresses and sizes.
// Unlike isl's functions they are quick to evaluate, ready to print, and may multiply parameters.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "model/polyhedra/isl.hpp"

namespace kpnc {

struct IndexExpr {
  enum class Kind : uint8_t {
    Constant,
    Counter,    // Number `value`: a coordinate of the firing, or the counter of an enclosing loop.
    Parameter,  // By name.
    Neg,
    Add,
    Sub,
    Mul,
    FloorDiv,  // FloorDiv, Div and Rem divide by a positive constant. FloorDiv rounds down.
    Div,       // Div and Rem are used only where C's truncating / and % give the right answer.
    Rem,
    Min,
    Max,
    Select,
    // Conditions, which are 0 or 1.
    Eq,
    Lt,
    Le,
    Gt,
    Ge,
    And,
    Or,
  };

  IndexExpr(int64_t number = 0) : value(number) {}
  // Folds constants, and adding 0 or multiplying by 0 or 1.
  static IndexExpr make(Kind kind, std::vector<IndexExpr> operands);
  static IndexExpr counter(size_t number);
  static IndexExpr parameter(std::string name);

  std::optional<int64_t> constant() const;
  bool operator==(const IndexExpr&) const = default;

  Kind kind = Kind::Constant;
  int64_t value = 0;
  std::string name;
  std::vector<IndexExpr> operands;
};

IndexExpr operator+(const IndexExpr& a, const IndexExpr& b);
IndexExpr operator-(const IndexExpr& a, const IndexExpr& b);
IndexExpr operator*(const IndexExpr& a, const IndexExpr& b);
IndexExpr min(const IndexExpr& a, const IndexExpr& b);
IndexExpr max(const IndexExpr& a, const IndexExpr& b);

// The function, or the test for being in the set, simplified for points that are known to lie in `known`.
// Coordinate k becomes counter k. Where the function is not defined, the expression has any value.
IndexExpr index_value(const isl::pw_aff& function, const isl::set& known);
IndexExpr index_test(const isl::set& set, const isl::set& known);

// An expression of isl's AST. Its identifiers are parameters, except those made by counter_id.
IndexExpr from_ast(const isl::ast_expr& expr);
isl::id counter_id(size_t number);

// Replaces the given parameters by their values.
IndexExpr at_sizes(const IndexExpr& expr, const ParameterValues& values);
int64_t apply_binary(IndexExpr::Kind kind, int64_t a, int64_t b);
// The expression must hold no parameter.
int64_t evaluate(const IndexExpr& expr, std::span<const int64_t> counters = {});
std::vector<int64_t> evaluate_all(const std::vector<IndexExpr>& exprs,
                                  std::span<const int64_t> counters = {});

// Names for printing: of the counters, and of the functions that C has no operator for. Parameters keep their
// own names unless `parameter` is set.
struct IndexSyntax {
  std::vector<std::string> counters;
  std::function<std::string(const std::string&)> parameter;
  std::string min = "min";
  std::string max = "max";
  std::string floor_div = "floor_div";
};

// As a C expression, with the parentheses that -Wall asks for.
std::string to_string(const IndexExpr& expr, const IndexSyntax& syntax = {});

}  // namespace kpnc
