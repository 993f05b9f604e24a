// The tile grain against the C compiler's own build of each kernel, and the shape of the plans behind that.
#include <algorithm>
#include <random>

#include "backend/tile/tile_grain.hpp"
#include "driver/harness/c_program.hpp"
#include "driver/targets/grain.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/original_c.hpp"
#include "transform/tile/plan_tiles.hpp"

namespace kpnc {
namespace {

// The benchmarks have a file each.
std::string source_of(const std::string& name) {
  const std::string benchmark = KPNC_SOURCE_DIR "/bench/tiles/kernels/" + name + ".c";
  return std::filesystem::exists(benchmark) ? benchmark : KPNC_SOURCE_DIR "/tests/tile/kernels.c";
}

Program program_of(const std::string& name) {
  FrontendOptions options;
  options.function = name;
  return std::get<Program>(read_c(read_source(source_of(name)), options).lowered);
}

// Positive numbers, with a heavy diagonal in each square array, so that no kernel meets a NaN.
RunData data_for(const Kernel& kernel, const ParameterValues& sizes) {
  RunData data;
  for (const std::string& name : kernel.parameters) data.parameters[name] = sizes.at(name);
  std::minstd_rand random;
  for (size_t at = 0; at < kernel.arrays.size(); ++at) {
    const Type& type = kernel.arrays[at].type;
    if (!kernel.arrays[at].is_input) continue;
    const auto count = static_cast<size_t>(evaluate(at_sizes(element_count(kernel, at), sizes)));
    const auto side = static_cast<size_t>(sizes.at("n")), bytes = static_cast<size_t>(type.bytes());
    data.arrays[at].resize(count * bytes);
    for (size_t element = 0; element < count; ++element) {
      const auto number = static_cast<double>(random() % 200 + 1);
      const size_t weight = count == side * side && element % (side + 1) == 0 ? side : 0;
      const double value = type.is_float() ? number / 201 + static_cast<double>(weight) : number;
      store_value(type, make_number(type, value)->value, &data.arrays[at][element * bytes], bytes);
    }
  }
  return data;
}

// Returns the number of threads that took part.
int check_bits(const std::string& name, const TileOptions& tiles, int threads, const ParameterValues& sizes,
               const Words& flags = {"-O0"}) {
  CAPTURE(name, threads);
  Compilation compilation(Options{.threads = threads}, program_of(name));
  const Kernel& kernel = compilation.kernel();
  const RunData inputs = data_for(kernel, sizes);
  const GeneratedFiles files = pthread::tile_grain(plan_tiles(compilation.program(), tiles), {});
  const RunResult result =
      run_c_program(compilation, files, {&inputs, 1}, {}, flags + Words{"-Wall", "-Wextra", "-Werror"});
  const bool are_equal =
      result.outputs[0].arrays == OriginalC(source_of(name), {kernel}).run(kernel, inputs).arrays;
  CHECK(are_equal);
  return *result.threads;
}

template <typename Node>
std::vector<Node> all_in(const TileNodes& nodes) {
  std::vector<Node> found;
  const auto add = [&](const TileNodes& inside) {
    std::ranges::copy(all_in<Node>(inside), std::back_inserter(found));
  };
  for (const TileNode& node : nodes) {
    if (const auto* wanted = std::get_if<Node>(&node)) found.push_back(*wanted);
    if (const auto* strips = std::get_if<Strips>(&node)) add(strips->body);
    if (const auto* steps = std::get_if<Steps>(&node)) add(steps->body);
    if (const auto* branch = std::get_if<Branch>(&node)) add(branch->otherwise);
    if (const auto* halving = std::get_if<Halving>(&node)) add(halving->fast);
  }
  return found;
}

bool has_strips(const TilePlan& plan, Sharing sharing) {
  return std::ranges::count(all_in<Strips>(plan.body), sharing, &Strips::sharing) > 0;
}

bool has_block(const TilePlan& plan, Block::Kind kind) {
  return std::ranges::count(all_in<Block>(plan.body), kind, &Block::kind) > 0;
}

bool explains(const TilePlan& plan, std::string_view words) {
  return std::ranges::any_of(plan.explanation,
                             [&](const Note& note) { return note.text.find(words) != std::string::npos; });
}

const std::vector<std::string> kKernels = {"matmul",
                                           "lu",
                                           "cholesky",
                                           "normal_product",
                                           "gauss_seidel",
                                           "jacobi",
                                           "shortest_paths",
                                           "time_warp",
                                           "fir",
                                           "biquad_rows",
                                           "convolve",
                                           "sweep_columns",
                                           "narrow_product",
                                           "min_plus",
                                           "rows_through_scratch",
                                           "forward_solve",
                                           "nine_points",
                                           "delay_line",
                                           "clamped_blur",
                                           "diagonals",
                                           "odd_and_even_rows",
                                           "both_products",
                                           "orbit",
                                           "clip_and_total",
                                           "red_black",
                                           "swapped_grids",
                                           "wide_window"};

TEST_CASE("small tiles on an odd number of threads keep every bit") {
  const std::string name = GENERATE(from_range(kKernels));
  CHECK(check_bits(name, {.size = 5, .always_uses_threads = true}, 3, {{"n", 43}, {"m", 22}}) > 1);
}

TEST_CASE("full tiles in the processor's own vectors keep every bit") {
  const std::string name = GENERATE(from_range(kKernels));
  check_bits(name, {.always_uses_threads = true}, 7, {{"n", 203}, {"m", 37}}, {"-O1", "-march=native"});
}

TEST_CASE("empty and tiny sizes keep every bit") {
  for (const char* name : {"lu", "jacobi", "delay_line", "clamped_blur"}) {
    for (const int64_t size : {0, 2})
      check_bits(name, {.always_uses_threads = true}, 2, {{"n", size}, {"m", size}});
  }
}

TEST_CASE("a small problem stays on the calling thread, and a large one does not") {
  CHECK(check_bits("matmul", {}, 4, {{"n", 20}, {"m", 20}}) == 1);
  CHECK(check_bits("matmul", {}, 4, {{"n", 200}, {"m", 100}}) == 4);
}

TEST_CASE("short loops inside a sequential one run as they are written") {
  CHECK(all_in<Branch>(plan_tiles(program_of("orbit")).body).size() == 1);
  for (const int64_t states : {3, 40}) check_bits("orbit", {}, 2, {{"n", 50}, {"m", states}});
}

TEST_CASE("reductions get register tiles, and recurrences stripes") {
  for (const char* name : {"matmul", "lu", "cholesky", "fir", "convolve", "narrow_product", "min_plus"}) {
    CAPTURE(name);
    CHECK(has_block(plan_tiles(program_of(name)), Block::Kind::RegisterTile));
  }
  for (const char* name : {"gauss_seidel", "time_warp", "biquad_rows", "nine_points", "delay_line"}) {
    CAPTURE(name);
    CHECK(has_block(plan_tiles(program_of(name)), Block::Kind::Stripe));
  }
}

TEST_CASE("a small window is unrolled, and needs no register tile") {
  const TilePlan plan = plan_tiles(program_of("clamped_blur"));
  REQUIRE(plan.statements.size() == 2);  // The interior and the border.
  CHECK(plan.statements[0].counters.size() == 2);
  CHECK(plan.statements[0].reads.size() == 9);
}

TEST_CASE("a window that widens its elements runs in explicit vectors") {
  CHECK(has_block(plan_tiles(program_of("wide_window")), Block::Kind::RegisterTile));
}

TEST_CASE("a context of several pieces costs no nest its register tile") {
  CHECK(all_in<Block>(plan_tiles(program_of("two_products")).body).size() == 2);
}

#ifdef __x86_64__
TEST_CASE("C compilers fuse no product with a sum") {
  const TilePlan plan = plan_tiles(program_of("complex_products"));
  REQUIRE(has_block(plan, Block::Kind::RegisterTile));
  const TemporaryFolder folder;
  for (const auto& [name, text] : pthread::tile_grain(plan, {})) write_file(folder / name, text);
  for (const char* compiler : {"gcc", "clang-19"}) {
    CAPTURE(compiler);
    const Words words = {"-O3", "-march=haswell", "-S", "-o", "-", folder / "complex_products_run.c"};
    const std::string assembly = run_tool_or_fail({compiler, compiler}, words).output;
    CHECK(assembly.find("vmulpd") != std::string::npos);
    for (const char* fused : {"vfm", "vfnm"}) CHECK(assembly.find(fused) == std::string::npos);
  }
}
#endif

TEST_CASE("slices run with no channel, and other nests as a pipeline") {
  for (const char* name : {"diagonals", "odd_and_even_rows", "shortest_paths"}) {
    CAPTURE(name);
    const TilePlan plan = plan_tiles(program_of(name), {.always_uses_threads = true});
    CHECK(has_strips(plan, Sharing::Independent));
    CHECK(!has_strips(plan, Sharing::Tokens));
  }
  CHECK(has_strips(plan_tiles(program_of("jacobi")), Sharing::Tokens));
}

TEST_CASE("a sum of floats is never split") {
  const TilePlan plan = plan_tiles(program_of("total"), {.always_uses_threads = true});
  CHECK(all_in<Strips>(plan.body).empty());
  CHECK(all_in<Block>(plan.body).empty());
  CHECK(explains(plan, "a recurrence through sum"));
}

TEST_CASE("an expanded scalar takes the memory of one tile") {
  const TilePlan plan = plan_tiles(program_of("fir"), {.size = 64});
  CHECK(plan.storage.back().is_private);
  CHECK(plan.storage.back().length == 64);
}

TEST_CASE("a scalar is not expanded where that buys no threads") {
  const TilePlan plan = plan_tiles(program_of("feedback"));
  CHECK(!explains(plan, "has its own"));
  CHECK(!plan.uses_threads);
}

TEST_CASE("without enough budget the plan is simpler, says so, and is still right") {
  CHECK(!explains(plan_tiles(program_of("lu")), "work limit"));
  CHECK(explains(plan_tiles(program_of("lu"), {.budget = 100}), "as they are written"));
  check_bits("lu", {.always_uses_threads = true, .budget = 100}, 2, {{"n", 20}});
  TileOptions options{.always_uses_threads = true, .budget = 1000};
  const Program program = program_of("delay_line");
  while (explains(plan_tiles(program, options), "as they are written")) options.budget += options.budget / 8;
  CHECK(explains(plan_tiles(program, options), "only parallel loops"));
  CHECK(check_bits("delay_line", options, 2, {{"n", 40}, {"m", 9}}) == 2);
}

TEST_CASE("one intricate array leaves the other loops their threads") {
  const TilePlan plan = plan_tiles(program_of("scrambled"));
  CHECK(plan.uses_threads);
  CHECK(!explains(plan, "as they are written"));
}

TEST_CASE("auto takes statements only for heavy calls that tiles cannot share") {
  const auto grain_of = [](const char* name) {
    Compilation compilation(Options{}, program_of(name));
    return chosen_grain(compilation);
  };
  CHECK(grain_of("total") == Grain::Tile);
  CHECK(grain_of("heavy_map") == Grain::Tile);
  CHECK(grain_of("heavy_chain") == Grain::Statement);
}

}  // namespace
}  // namespace kpnc
