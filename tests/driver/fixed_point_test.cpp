// fi and _BitInt from the command line, against SystemC's sc_fix and against clang.
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <random>
#include <sstream>

#include "tests/driver/workspace.hpp"

namespace kpnc {
namespace {

// Reads "signed W F rounding wraps value" and prints the stored integer. sc_fix cannot round up, but it can
// round the opposite down.
constexpr const char* kSystemC = R"(
#define SC_INCLUDE_FX
#include <systemc>
#include <cstdio>
using namespace sc_dt;
int sc_main(int, char**) {
  const sc_q_mode modes[] = {SC_TRN, SC_TRN, SC_TRN_ZERO, SC_RND, SC_RND_INF, SC_RND_CONV};
  FILE* in = std::fopen("cases.txt", "r");
  FILE* out = std::fopen("wanted.csv", "w");
  int is_signed, w, f, rounding, wraps;
  for (double x; std::fscanf(in, "%d %d %d %d %d %lf", &is_signed, &w, &f, &rounding, &wraps, &x) == 6;) {
    sc_fxval value(x);
    if (rounding == 1) value = -sc_fix(-x, 200, 200 - f, SC_TRN, SC_SAT);
    const sc_o_mode overflow = wraps ? SC_WRAP : SC_SAT;
    value = is_signed ? sc_fxval(sc_fix(value, w, w - f, modes[rounding], overflow))
                      : sc_fxval(sc_ufix(value, w, w - f, modes[rounding], overflow));
    std::fprintf(out, "%.0f\n", (value << f).to_double());
  }
  return std::fclose(out);
}
)";

std::vector<double> numbers_in(const std::string& text) {
  std::vector<double> numbers;
  std::istringstream lines(text);
  for (double number = 0; lines >> number;) numbers.push_back(number);
  return numbers;
}

TEST_CASE("fi rounds and overflows as sc_fix does, on random types") {
  constexpr int kTypes = 96, kValues = 40;
  const std::array kRoundings = {"Floor", "Ceiling", "Zero", "Nearest", "Round", "Convergent"};
  std::mt19937_64 random(18);
  const auto between = [&](int64_t least, int64_t most) {
    return least + static_cast<int64_t>(random() % static_cast<uint64_t>(most - least + 1));
  };
  std::string kernel = "function [y, z] = quantised(x)\ny = zeros(size(x)); z = y;\n", cases, values;
  for (int type = 0; type < kTypes; ++type) {
    const auto word = static_cast<int>(between(1, type % 3 == 0 ? 48 : 12));
    const auto fraction = static_cast<int>(between(-6, word + 6));
    const int rounding = type % 6, wraps = type / 6 % 2, is_signed = type / 12 % 2;
    // Once from a double, and once from a longer fi.
    const std::string rows = fmt::format("{}:{}", type * kValues + 1, (type + 1) * kValues);
    const std::string to =
        fmt::format("{}, {}, {}, 'RoundingMethod', '{}', 'OverflowAction', '{}'", is_signed, word, fraction,
                    kRoundings.at(static_cast<size_t>(rounding)), wraps != 0 ? "Wrap" : "Saturate");
    kernel += fmt::format("y({0}) = int(fi(x({0}), {1}));\nz({0}) = int(fi(fi(x({0}), 1, {2}, {3}), {1}));\n",
                          rows, to, word + 5 + type % 4 * 20, fraction + 2 + type % 4 * 10);
    for (int left = kValues; left > 0; --left) {
      // In quarters of the last place: anywhere up to twice the range, or beside zero or a limit.
      const int64_t span = int64_t{4} << word;
      const int64_t quarters =
          left % 2 == 0 ? between(-2 * span, 2 * span) : between(-2, 2) * span / 2 + between(-6, 6);
      const double value = std::ldexp(static_cast<double>(quarters), -fraction - 2);
      cases += fmt::format("{} {} {} {} {} {}\n", is_signed, word, fraction, rounding, wraps, value);
      values += fmt::format("{}\n", value);
    }
  }
  const Workspace work;
  work.write("quantised.m", kernel + "end\n");
  work.write("x.csv", values);
  work.write("cases.txt", cases);
  work.write("oracle.cpp", kSystemC);
  work.output_of({"c++", "-std=c++17", "oracle.cpp", "-lsystemc", "-o", "oracle"});
  work.output_of({"./oracle"});
  work.succeed({"run", "quantised.m", "--target", "reference", "--input", "x=x.csv", "-o", "y=y.csv", "-o",
                "z=z.csv"});
  const std::vector<double> wanted = numbers_in(work.read("wanted.csv"));
  REQUIRE(wanted.size() == kTypes * kValues);
  CHECK(numbers_in(work.read("y.csv")) == wanted);
  CHECK(numbers_in(work.read("z.csv")) == wanted);
}

TEST_CASE("an argument may be a fi, whose data files hold real values") {
  const Workspace work;
  work.write("next.m",
             "function [y, stored] = next(x)\ny = x;\ny(:) = x + x * 0.25;\nstored = int(x);\nend\n");
  work.write("x.csv", "0.3\n-1.75\n9\n");
  const auto run = [&](const std::string& type, const std::string& target) {
    work.succeed({"run", "next.m", "--arg", "x=" + type + "[3,1]", "--input", "x=x.csv", "--target", target,
                  "-o", "y=y.csv", "-o", "stored=stored.csv"});
    return numbers_in(work.read("stored.csv") + work.read("y.csv"));
  };
  CHECK(run("fi(1,5,2)", "pthread") == std::vector<double>{1, -7, 15, 0.25, -2.25, 3.75});
  CHECK(run("sfix5_En2", "reference") == std::vector<double>{1, -7, 15, 0.25, -2.25, 3.75});
  CHECK(run("fi(1,5,2,hdlfimath)", "reference") == std::vector<double>{1, -7, 15, 0.25, -2.25, -3.5});
  CHECK(run("fi(0,5,2,Ceiling,Saturate)", "reference") == std::vector<double>{1, 0, 31, 0.5, 0, 7.75});
  work.refuse({"analyze", "next.m", "--arg", "x=fi(1,65,0)"}, 2, "1 to 64 bits");
  work.refuse({"analyze", "next.m", "--arg", "x=fi(1,16)"}, 2, "is not a class");
}

TEST_CASE("_BitInt gives the bits that clang gives") {
  const Workspace work;
  const std::string source = KPNC_SOURCE_DIR "/tests/c/bit_ints.c";
  work.output_of({"clang-19", "-fwrapv", source, "-o", "original"});
  for (const std::string function : {"short_words", "long_words"}) {
    work.succeed(
        {"compile", source, "--function", function, "--target", "pthread", "--no-fallback", "-o", function});
    work.output_of({"clang-19", "-Wall", "-Werror", "-fwrapv", function + "/bit_ints.c",
                    function + "/" + function + "_gate.c", function + "/" + function + "_run.c", "-pthread",
                    "-lm", "-o", "drop_in"});
    CHECK(work.output_of({"./drop_in"}) == work.output_of({"./original"}));
  }
}

TEST_CASE("a _BitInt counter that cannot wrap makes a counted loop") {
  const Workspace work;
  const auto report = [&](const std::string& head) {
    work.write("kernel.c", "void kernel(int y[128]) {\nfor (" + head + ") y[i] = 1;\n}\n");
    return work.succeed({"analyze", "kernel.c"});
  };
  CHECK(!holds(report("unsigned _BitInt(7) i = 0; i < 127; i++"), "data-dependent kernel"));
  CHECK(!holds(report("_BitInt(9) i = 127; i >= 0; --i"), "data-dependent kernel"));
  CHECK(holds(report("unsigned _BitInt(7) i = 0; i <= 127; i++"), "data-dependent kernel"));
}

TEST_CASE("a _BitInt that cannot be compiled is refused at its line") {
  const Workspace work;
  for (const auto& [statement, message] : std::vector<std::pair<std::string, std::string>>{
           {"y[0] = (_BitInt(129))y[1] * y[2] >> 64;", "129"},
           {"_BitInt(100) t[2] = {0}; y[0] = t[1];", "more than 64 bits"},
           {"_BitInt(100) t = y[0]++; y[1] = t;", "a side effect"},
           {"_BitInt(12) t[2] = {0}, *p = t; *p++ += y[0]; y[1] = t[0];", "side effects too"}}) {
    work.write("kernel.c", "void kernel(long y[3]) {\n" + statement + "\n}\n");
    work.refuse({"analyze", "kernel.c"}, 1, "kernel.c:2:");
    work.refuse({"analyze", "kernel.c"}, 1, message);
  }
}

}  // namespace
}  // namespace kpnc
