#include "analysis/dependences/slices.hpp"

#include <fmt/core.h>

#include "analysis/dependences/dataflow.hpp"
#include "frontend/c/read_c.hpp"
#include "tests/support/catch.hpp"

namespace kpnc {
namespace {

std::string slices_of(const std::string& body, const ParameterValues& sizes) {
  const std::string text =
      "#define FOR(i, first) for (int i = first; i < n; i++)\n"
      "void k(int n, double a[n][n], double b[n][n], double x[n]) {" +
      body + "}";
  const auto count = count_slices(find_dataflow(std::get<Program>(
      read_c(std::make_shared<SourceFile>(SourceFile{"k.c", text}), {.parameters = sizes}).lowered)));
  return count ? fmt::format("{}{}", count->is_exact ? "" : "at least ", count->slices) : "unknown";
}

TEST_CASE("slices are counted exactly, at any size") {
  const int64_t n = GENERATE(6, 100'000);
  const auto [body, slices] = GENERATE_COPY(table<std::string, int64_t>({
      {"FOR(i, 2) FOR(j, 1) a[i][j] = a[i][j - 1] + a[i - 2][j - 1];", 2},
      // The two corners have no dependence at all.
      {"FOR(i, 1) FOR(j, 1) a[i][j] += a[i - 1][j - 1];", 2 * n - 3},
      // Sources that meet only through the last of them.
      {"FOR(i, 0) x[i] *= x[i]; FOR(i, 1) a[0][i] = x[i - 1] + x[n - 1];", 1},
      {"FOR(i, 0) FOR(j, 0) { double s = 0; FOR(k, 0) s += a[i][k] * a[k][j]; b[i][j] = s; }", n * n},
      {"FOR(t, 0) FOR(i, 1) FOR(j, 1) a[i][j] += a[i - 1][j] + a[i][j - 1];", 1},
      // A window, whose borders are left over once its inside has merged.
      {"FOR(i, 0) FOR(j, 0) b[i][j] *= 2; FOR(i, 2) FOR(j, 2) a[i][j] = b[i][j] + b[i - 1][j] + b[i - 2][j] "
       "+ "
       "b[i][j - 1] + b[i][j - 2] + b[i - 1][j - 2] + b[i - 2][j - 1] + b[i - 2][j - 2];",
       1},
      // A copy passes a dependence on, but sharing an argument or a constant is none.
      {"FOR(i, 0) { x[i] *= 2; double t = x[i]; FOR(j, 0) a[i][j] *= t; }", n},
      {"double c = 3; FOR(i, 0) { double t = x[i]; FOR(j, 0) a[i][j] *= t + c; }", n * n},
      {"FOR(i, 0) x[i] = a[i][i];", 0},
  }));
  INFO(body);
  CHECK(slices_of(body, {{"n", n}}) == std::to_string(slices));
}

TEST_CASE(
    "slices without an affine description are listed if they are few, and otherwise bounded from below") {
  // One for each odd number below n.
  const std::string doubling = "for (int i = 1; i < n; i++) x[i] += i % 2 == 0 ? x[i / 2] : 1;";
  CHECK(slices_of(doubling, {{"n", 40}}) == "20");
  CHECK(slices_of(doubling, {{"n", 4'000'000}}) == "at least 1000001");
  CHECK(slices_of(doubling, {}) == "unknown");
}

}  // namespace
}  // namespace kpnc
