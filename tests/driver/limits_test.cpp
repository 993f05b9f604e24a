#include "model/support/limits.hpp"

#include <algorithm>

#include "tests/driver/workspace.hpp"

namespace kpnc {
namespace {

std::string repeated(std::string_view text, size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

// The body starts at line 3.
std::string matlab(const std::string& body) { return "function y = k(x)\ny = x;\n" + body + "\nend\n"; }
std::string c(const std::string& body) { return "void k(const int x[8], int y[8])\n{\n" + body + "\n}\n"; }

// Each level is the pattern, with its own number for $ and that of the level below for @.
std::string levels(std::string_view pattern, int count) {
  std::string all;
  for (int level = 1; level <= count; ++level) {
    for (const char letter : pattern)
      all += letter == '$'   ? std::to_string(level)
             : letter == '@' ? std::to_string(level - 1)
                             : std::string(1, letter);
  }
  return all;
}

#ifdef __SANITIZE_ADDRESS__
// The address sanitizer reserves terabytes, and its stack frames are many times as large.
const Words kCaps = {"prlimit", "--stack=200000000", "--cpu=600"};
#else
// 2 GB of memory, of which mimalloc 3 would set half aside. The time is far more than it takes, and only ends
// a failure.
const Words kCaps = {"MIMALLOC_ARENA_RESERVE=0", "prlimit", "--as=2000000000", "--cpu=60"};
#endif

Outcome run_capped(const std::string& file, const std::string& text, const Words& command) {
  const Workspace space;
  space.write(file, text);
  const bool needs_argument = file == "k.m" && std::ranges::count(command, "--arg") == 0;
  return space.run(kCaps + Words{KPNC_BINARY} + command + Words{file} +
                   (needs_argument ? Words{"--arg", "x=double[1,8]"} : Words{}));
}

void check_right(const std::string& file, const std::string& text) {
  const Outcome outcome = run_capped(file, text, {"verify", "--target", "pthread"});
  CAPTURE(text.substr(0, 200), outcome.errors);
  CHECK(holds(outcome.output, "pthread: same as the reference"));
}

void check_refused(const std::string& text, const std::string& place, std::string_view cause,
                   const Words& command = {"analyze"}) {
  const Outcome outcome = run_capped(place.substr(0, place.find(':')), text, command);
  CAPTURE(cause, outcome.errors);
  CHECK(outcome.status == 1);
  CHECK(outcome.errors.starts_with(place));
  CHECK(holds(outcome.errors, cause));
  CHECK(outcome.errors.size() < 2000);
}

}  // namespace

TEST_CASE("MATLAB past a limit is refused at its line") {
  check_refused(matlab("%" + std::string(limits::kSourceBytes, ' ')), "k.m: ", "limit of 4 MiB");
  check_refused(matlab("y = " + repeated("(", 9999) + "1" + repeated(")", 9999)),
                "k.m:3:", "nested deeper than the limit");
  check_refused(matlab("y = x" + repeated(" + x", 9999)), "k.m:3:", "more operators than the limit");
  check_refused(matlab("y = " + repeated("[", 90) + "x" + repeated(repeated("+x", 900) + "]", 90)),
                "k.m:3:", "more operators than the limit");
  check_refused(matlab(repeated("if x(1) > 0, return, end, ", 3000)), "k.m:3:", "with the jumps before it");
  check_refused(matlab(repeated("for i = 1:2\n", 60) + repeated("end\n", 60)), "k.m:15:", "loops are nested");
  check_refused(matlab(repeated("y = y + x;\n", 100'000)), "k.m:10002:", "more statements than the limit");
  check_refused(matlab("y = [" + repeated("1 ", 100'000) + "];"), "k.m:3:", "more elements than the limit");
  check_refused(matlab("t = zeros(1e5, 1e5) + x(1);\nt(1) = 0;\ny = t(9);"), "k.m:", "limit of 16 GiB",
                {"verify"});
}

TEST_CASE("a kernel just within a limit gives the reference's bits") {
  check_right("k.m", matlab("y = " + repeated("(", 190) + "x" + repeated(")", 190) + ";"));
  check_right("k.m", matlab(repeated("if x(1) > 0\n", 95) + "y = x + 1;\n" + repeated("end\n", 95)));
  check_right("k.m", matlab("y = x" + repeated(" + x", 990) + ";"));
  check_right("k.m", matlab("y = f62(x);") + levels("function y = f$(x)\ny = f@(x);\nend\n", 62) +
                         "function y = f0(x)\ny = x + 1;\nend\n");
  check_right("k.m", matlab("a = fi(x, 1, 64, 10);\ny = double(a .* a);"));
  check_right("k.c", c("y[0] = 0" + repeated(" ^ x[0]", 1300) + ";"));
}

TEST_CASE("calls, cells and words past a limit are refused at their line") {
  const std::string last = "function y = f0(x)\ny = x * 3 + 1;\nend\n";
  check_refused(matlab("y = f70(x);") + levels("function y = f$(x)\ny = f@(x);\nend\n", 70) + last,
                "k.m:", "limit of 64 [too-deep]");
  const auto recursion = [](const std::string& call, const std::string& step) {
    return matlab(call) + "function y = r(x, n)\nif n < 2, y = x; else, y = " + step + "; end\nend\n";
  };
  check_refused(recursion("y = r(x, 100);", "r(x, n - 1) + 1"), "k.m:6:", "[too-deep]");
  check_refused(recursion("y = r(x(1), 16);", "r(x, n - 1) + r(x, n - 2)"), "k.m:6:", "too often");
  check_refused(matlab("c = cell(1, 3000);"), "k.m:3:", "limit of 2048 [too-large]");
  check_refused(matlab("a = fi(x, 1, 65, 10);\ny = double(a .* a);"), "k.m:4:", "the limit is 128 [fi-word]");
  check_refused(matlab("y = double(fi(x, 1, 16, 900));"), "k.m:3:", "[fi-word]");
  check_refused(matlab("y = fi(x, 1, 65, 10);"), "k.m:1:", "up to 64 bits");
  check_refused(c("_BitInt(129) a = x[0]; y[0] = a;"), "k.c:3:", "up to 128 [c-type]");
  check_refused("static void f0(int *y) { y[0]++; }\n" +
                    levels("static void f$(int *y) { f@(y); f@(y); }\n", 17) + c("while (y[0] < 3) f17(y);"),
                "k.c:", "limit of 100000 [too-long]");
}

TEST_CASE("hardware past a limit is refused at its line") {
  const Words verilog = {"compile", "--target", "verilog", "-o", "rtl", "--arg", "x=int16[1,8]"};
  check_refused("function y = k(x, t)\ny = t(double(x) + 40000);\nend\n", "k.m:1:", "limit of 1048576 words",
                verilog + Words{"--arg", "t=int16[1,2000000]", "--register", "t"});
  check_refused(
      matlab("t = zeros(1, 2^25, 'int16');\nt(double(x(1)) + 40000) = x(2);\ny = t(double(x) + 40000);"),
      "k.m:4:", "limit of 16777216 elements", verilog);
  check_refused(matlab("y = x';"), "k.m:", "HLS takes at most",
                {"compile", "--target", "hls", "-o", "hls", "--arg", "x=int8[40000,40000]", "--order",
                 "x=rows", "--order", "y=rows"});
  check_refused(matlab("y = x + 1;"), "k.m:3:", "too many iterations",
                {"analyze", "--deadline", "9", "--arg", "x=int8[100000000,100000000]"});
}

TEST_CASE("C past a limit is refused at its line") {
  check_refused(c("y[0] = " + repeated("- ", 99'999) + "x[0];"), "k.c:3:", "nested deeper than the limit");
  check_refused(c("y[0] = " + repeated("(", 999) + "1" + repeated(")", 999) + ";"),
                "k.c:3:", "nesting level");
  check_refused(c("y[0] = 0" + repeated(" + x[0]", 99'999) + ";"), "k.c:3:", "more operators than the limit");
  check_refused(c("y[0] = 0" + repeated(", x[0]", 5000) + ";"), "k.c:3:", "more operators than the limit");
  check_refused(c(repeated("if (x[0]) { y[0] = 1; } else\n", 20'000) + ";"), "k.c:203:", "nested deeper");
  check_refused(c(repeated("y[0]++;\n", 10'001)), "k.c:2:", "more statements than the limit");
}

TEST_CASE("C past a limit of networks is refused at its line, where a network is wanted") {
  const Words command = {"analyze", "--plain"};
  check_refused(c(repeated("for (int i = 0; i < 2; ++i)\n", 60) + "y[0]++;"), "k.c:15:", "loops are nested",
                command);
  check_refused(c(repeated("y[0]++;\n", 6000)), "k.c:5004:", "once unrolled and inlined", command);
  check_refused(c("for (int i = 0; i < 100; ++i) y[i * i % 8] = x[0] + i;"), "k.c:3:", "[not-static]",
                command);
  check_refused("static const int t[] = {" + repeated("1, 2, ", 2500) + "};\n" + c("y[0] = x[0] + t[7];"),
                "k.c:4:", "more than 4096 initial values", command);
}

TEST_CASE("C that doubles at each level is refused") {
  const std::string endless = "#define M0\n" + levels("#define M$ M@ M@\n", 60) + c("M60");
  // Clang's tables double as they grow, so a fast machine meets the cap on addresses before kpnc's limits.
  check_refused(endless, "k.c: ", "Write the macros that use other macros");
  const Workspace uncapped;
  uncapped.write("k.c", endless);
  const Outcome outcome = uncapped.run({"prlimit", "--cpu=60", KPNC_BINARY, "analyze", "k.c"});
  CHECK(outcome.status == 1);
  CHECK(
      holds(outcome.errors, "k.c: error: expanding and parsing this file pass the limit of 5 s or 1024 MiB"));
  check_refused("#define M0 -\n" + levels("#define M$ M@ M@\n", 20) + c("y[0] = M20 1;"),
                "k.c: ", "too deep");
  check_refused("#define M0 1\n" + levels("#define M$ (M@ + M@)\n", 18) + c("y[0] = M18;"),
                "k.c:22:", "500000 nodes");
  check_refused("int f0(int x) { return x; }\n" + levels("int f$(int x) { return f@(x) + f@(x); }\n", 60) +
                    c("y[0] = f60(x[0]);"),
                "k.c:", "500000 steps");
}

}  // namespace kpnc
