// The shapes of data that a flat C array takes, however many of its sizes are fixed.
#include "driver/data/binding.hpp"
#include "frontend/c/read_c.hpp"
#include "tests/support/catch.hpp"

namespace kpnc {
namespace {

const std::string kLoops = " { for (int i = 0; i < h; i++) for (int j = 0; j < w; j++) ";
const std::string kPointer = "void k(int h, int w, int* a)" + kLoops + "a[i * w + j] += i; }";
const std::string kSized = "void k(int h, int w, int a[h * w])" + kLoops + "a[i * w + j] += i; }";
const std::string kSteered = "void k(int h, int w, int a[h * w])" + kLoops + "a[i * w + (a[j] & 1)] += i; }";
const std::string kPairs =
    "void k(int h, int w, int* a)" + kLoops + "a[(i * w + j) * 2 + 1] += a[(i * w + j) * 2]; }";
const std::string kMatrix = "void k(int h, int w, int a[h][w])" + kLoops + "a[i][j] += i; }";

Bytes counting_to_twelve() {
  Bytes elements;
  for (int number = 1; number <= 12; ++number) append_element(Kind::I32, elements, Value::of_int(number));
  return elements;
}

// Binds an --input for `a` that counts to 12 along its rows. `fixed` is --param.
RunData bound(const std::string& text, const Shape& shape, const ParameterValues& fixed) {
  const DataArray data{.name = "a",
                       .type = Kind::I32,
                       .shape = shape,
                       .elements = to_column_major(counting_to_twelve(), shape)};
  const ArgumentSpec spec{.name = "a", .type = Kind::I32, .shape = {shape.begin(), shape.end()}};
  const LoweredKernel lowered = read_c(std::make_shared<SourceFile>(SourceFile{"k.c", text}),
                                       {.arguments = {spec}, .parameters = fixed})
                                    .lowered;
  return bind_arguments(kernel_in(lowered), {data}, fixed);
}

TEST_CASE("a flat array takes a matrix or a vector in row-major order") {
  const std::string text = GENERATE(kPointer, kSized, kSteered);
  const Shape shape = GENERATE(Shape{3, 4}, Shape{1, 12}, Shape{12, 1});
  INFO(text << " with " << shape_text(shape));
  CHECK((bound(text, shape, {{"h", 3}, {"w", 4}}).arrays.begin()->second == counting_to_twelve()));
  const RunData with_rows = bound(text, shape, {{"h", 3}});
  CHECK(with_rows.parameters == ParameterValues{{"w", 4}});
  CHECK((with_rows.arrays.begin()->second == counting_to_twelve()));
}

TEST_CASE("a flat array of pixels takes an image with a dimension for its channels") {
  const RunData data = bound(kPairs, {2, 3, 2}, {{"h", 2}});
  CHECK(data.parameters == ParameterValues{{"w", 3}});
  CHECK((data.arrays.begin()->second == counting_to_twelve()));
  // 2x6 and 6x2 are both rows of pairs.
  CHECK_THROWS_WITH(bound(kPairs, {2, 3, 2}, {}), Catch::Contains("has no value"));
}

TEST_CASE("data with another count, or without the rows of a declared matrix, are refused") {
  CHECK_THROWS_WITH(bound(kSized, {3, 4}, {{"h", 3}, {"w", 5}}), Catch::Contains("a is 3x4, but must be 15"));
  CHECK_THROWS_WITH(bound(kSized, {1, 12}, {{"h", 5}}), Catch::Contains("a is 1x12, but must be"));
  CHECK_THROWS_WITH(bound(kSized, {4, 3}, {{"h", 3}}), Catch::Contains("a is 4x3, but must be"));
  const Shape shape = GENERATE(Shape{4, 3}, Shape{1, 12});
  CHECK_THROWS_WITH(bound(kMatrix, shape, {{"h", 3}, {"w", 4}}), Catch::Contains("but must be 3 by 4"));
}

}  // namespace
}  // namespace kpnc
