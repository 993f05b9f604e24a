#include <fmt/core.h>

#include <regex>

#include "driver/data/binding.hpp"
#include "frontend/c/read_c.hpp"
#include "model/region/verify_regions.hpp"
#include "model/run/region_interpreter.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/original_c.hpp"
#include "transform/region/plan_regions.hpp"

namespace kpnc {
namespace {

CKernel kernel_of(const std::string& text, const FrontendOptions& options = {}) {
  return read_c(std::make_shared<SourceFile>(SourceFile{"k.c", text}), options);
}

RegionTree tree_of(const std::string& text, const FrontendOptions& options = {}) {
  return std::get<RegionTree>(kernel_of(text, options).lowered);
}

std::string with_body(const std::string& body) {
  return "#include <assert.h>\n#include <stdlib.h>\n#include <string.h>\n"
         "void k(int n, int m, double a[n][m], int b[n]) {\n" +
         body + "\n}";
}

// "LINE: cause" of compiling the body and running it at n = 3 and m = 2. Its first line is line 1.
std::string failure_of(const std::string& body) {
  try {
    const RegionTree tree = tree_of(with_body(body));
    const RunData inputs = bind_arguments(tree.kernel, {}, {{"n", 3}, {"m", 2}}, 1);
    interpret(tree, {&inputs, 1}, {});
  } catch (const UserError& error) {
    return fmt::format("{}: {}", error.location.line - 4, error.cause);
  }
  return "it runs";
}

size_t count_of(const RegionTree& tree, Region::Kind kind) {
  size_t count = 0;
  for_each_region(tree.body, [&](const Region& region) { count += region.kind == kind ? 1U : 0U; });
  return count;
}

TEST_CASE("each dynamic construct gives the bits of the C compiler, call after call") {
  const auto file = read_source(KPNC_SOURCE_DIR "/tests/c/dynamic.c");
  const std::regex definition(R"(\n(?:void|double) (\w+)\()");
  std::vector<RegionTree> trees;
  std::vector<Kernel> kernels;
  for (std::sregex_iterator match(file->text.begin(), file->text.end(), definition), end; match != end;
       ++match) {
    INFO((*match)[1]);
    CHECK_NOTHROW(kernels.push_back(
        trees.emplace_back(std::get<RegionTree>(read_c(file, {.function = (*match)[1]}).lowered)).kernel));
  }
  REQUIRE(trees.size() > 15);
  const OriginalC original(file->path, kernels, {"-O1"});
  for (const RegionTree& tree : trees) {
    INFO(tree.kernel.name);
    CHECK_NOTHROW(verify(tree, "front-end"));
    std::vector<RunData> calls;
    for (uint64_t seed = 0; seed < 40; ++seed) {
      const ParameterValues sizes = {{"n", 1 + seed % 13}, {"m", 1 + seed % 7}};
      calls.push_back(bind_arguments(tree.kernel, {}, sizes, seed));
    }
    std::vector<RunData> results;
    CHECK_NOTHROW(results = interpret(tree, calls, {}));
    for (size_t call = 0; call < results.size(); ++call) {
      INFO("call " << call);
      CHECK((results[call].arrays == original.run(tree.kernel, calls[call]).arrays));
    }
  }
}

TEST_CASE("a fault that the data lead to is an error at its line, with the values") {
  const auto [body, expected] = GENERATE(table<std::string, std::string>({
      {"b[0] = 3;\n b[b[0]] = 1;", "2: b[3] is outside the array, which has 3 elements"},
      {"b[0] = -1;\n a[0][0] = b[b[0]];", "2: b[-1] is outside the array"},
      {"b[0] = 2;\n a[1][b[0]] = 1;", "2: a[1][2] is outside the array, whose extents are [3][2]"},
      {"b[0] = 6; double* p = a[0];\n p[b[0]] = 1;", "2: element 6 is outside a, which has 6"},
      {"b[0] = 4; static const int t[4] = {1};\n b[b[1] * 0] = t[b[0]];", "2: t[4] is outside"},
      {"b[0] = 2; struct { int v[2]; } s[2];\n s[0].v[b[0]] = 1;", "2: s[0].v[2] is outside"},
      {"b[0] = 1; int x, *p = &x;\n p[b[0]] = 1;", "2: element 1 is outside x, which has 1"},
      {"b[0] = 5; int* p = malloc(b[0] * sizeof *p);\n p[b[0]] = 1;",
       "2: p[5] is outside the array, which has 5"},
      {"b[0] = -5;\n char* p = malloc(b[0]); p[b[1]] = 1;", "2: there is not enough memory"},
      {"b[0] = -5;\n int t[b[0]]; t[b[1]] = 1;", "2: t has an extent of -5"},
      {"b[0] = 0; int* p = b[0] ? b : NULL;\n *p = 1;", "2: this pointer is null"},
      {"b[0] = 16;\n memset(b, 0, b[0]);", "2: b[3] is outside"},
      {"b[0] = 6;\n memset(b, 0, b[0]);", "2: 6 bytes are not whole elements of 4 bytes"},
      {"b[0] = 0;\n assert(b[0]);", "2: this assertion does not hold"},
      {"b[0] = 0;\n if (b[0]) b[n] = 1;", "it runs"},
      {"b[2] = 0; for (int i = 0; i <= n; i++)\n if (b[i] == 0) break;", "it runs"},
      {"for (int i = 0; i <= n; i++)\n b[i] = 0;\n b[b[0]] = 1;", "2: b[1] is written outside the array"},
  }));
  INFO(body);
  CHECK_THAT(failure_of(body), Catch::StartsWith(expected));
}

TEST_CASE("a helper that only checks its argument still ends the call") {
  const RegionTree tree = tree_of(
      "#include <assert.h>\nstatic void check(int v) { assert(v < 5); }\n"
      "void k(int b[2]) { b[0] = 5; check(b[0]); b[1] = 1; }");
  const RunData inputs = bind_arguments(tree.kernel, {}, {}, 1);
  CHECK_THROWS_WITH(interpret(tree, {&inputs, 1}, {}), Catch::Contains("this assertion does not hold"));
}

TEST_CASE("what regions cannot hold is refused at its own line") {
  const auto [body, expected] = GENERATE(table<std::string, std::string>({
      {"again: b[0]--;\n if (b[0]) goto again;", "2: this goto goes back"},
      {"\n goto inner; if (b[0]) { inner: b[0] = 1; }", "2: this goto goes back, into a block"},
      {"\n union { int i; float f; } u;", "2: u has a type that is not supported"},
      {"struct { int bits : 3; } s;\n s.bits = 1;", "2: bits is a bit-field"},
      {"\n static int* p; p = b;", "2: p is static, and may point to memory that lasts for one call"},
      {"\n free(b);", "2: this may free b, which is the caller's"},
      {"\n *(float*)b = 1;", "2: this cast changes what the pointer points to"},
      {"\n memcpy(a, b, 4);", "2: this memcpy does not plainly copy elements of one type"},
      {"\n b[0] = (int)(long)b;", "2: this takes an address as a number"},
      {"\n b[0] = rand();", "2: rand has no body here"},
  }));
  INFO(body);
  CHECK_THAT(failure_of("b[b[0]] = 0; " + body), Catch::StartsWith(expected));
}

TEST_CASE("loops that count become Fors, and masks leave no checks") {
  const RegionTree tree = tree_of(R"(
      void k(const unsigned char x[1], int count[256], int ring[8]) {
        for (unsigned long i = 0; i < 9; i += 2) { if (x[0] == 3) continue; count[x[0]]++; }
        for (int i = x[0], j = 0; i >= 0 && j < 4; i--) j += ring[i & 7];
        for (int* p = ring; p != ring + 8; p++) count[0] += (int)(p - ring);
        for (unsigned char i = x[0]; i <= count[0]; i++) ring[1]++;
      })");
  CHECK(count_of(tree, Region::Kind::For) == 3);
  CHECK(count_of(tree, Region::Kind::Repeat) == 1);
  CHECK(count_of(tree, Region::Kind::Block) == 0);
  CHECK(count_of(tree, Region::Kind::Fail) == 0);
}

TEST_CASE("the sweeps between swapped buffers are static nests") {
  const RegionTree tree = plan_regions(tree_of(R"(
      void k(int n, double u[n][n], double v[n][n]) {
        double (*from)[n] = u, (*to)[n] = v;
        while (from[0][0] > 1) {
          for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) to[i][j] = from[i][j] / 2;
          double (*t)[n] = from; from = to; to = t;
        }
      })"));
  CHECK(count_of(tree, Region::Kind::Nest) >= 2);
}

TEST_CASE("a tree has the interface of a Program, with an array for each member of a struct") {
  const std::string text = R"(
      typedef struct { char r, g, b[2]; } pixel;
      int total;
      int k(int n, int gain, const pixel img[n][4], float* out, int* count) {
        for (int i = 0; i < n; i++) out[img[i][0].r - 1] = img[i][gain].b[1];
        total += *count;
        return count[2] = 1;
      })";
  const CKernel read = kernel_of(text);
  const Kernel& kernel = std::get<RegionTree>(read.lowered).kernel;
  CHECK(names_of(kernel.arguments) == "n, gain, img, img_r, img_b, out, count, total");
  CHECK(names_of(kernel.results) == "return, out, count, total");
  CHECK(kernel.parameters == std::vector<std::string>{"n", "out_length"});
  CHECK(element_count(kernel, *find_named(kernel.arguments, "count")->array) == 3);
  CHECK(extents_of(kernel, *find_named(kernel.arguments, "img_b")->array).size() == 3);
  CHECK_THAT(read.origin.obstacle.value().text, Catch::Contains("--arg 'out=single[n]'"));

  const CKernel told =
      kernel_of(text, {.arguments = {{.name = "out", .type = Kind::F32, .shape = {1, "gain"}}}});
  CHECK(std::get<RegionTree>(told.lowered).kernel.parameters == std::vector<std::string>{"n", "gain"});
  CHECK_FALSE(told.origin.obstacle);
  CHECK(tree_of(text, {.parameters = {{"n", 2}, {"out_length", 9}}}).kernel.parameters.empty());
}

}  // namespace
}  // namespace kpnc
