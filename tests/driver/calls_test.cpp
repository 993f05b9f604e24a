// Kernels that keep state or that data steer, through the commands and the generated interfaces.
#include "tests/driver/workspace.hpp"

namespace kpnc {
namespace {

const std::string kTotal = R"(function [y, last] = total(x, gain)
persistent sum
if isempty(sum), sum = 0; end
y = zeros(size(x));
for k = 1:numel(x)
  sum = sum + gain * x(k);
  y(k) = sum;
end
last = sum;
end
)";

const std::string kAbove = R"(function y = above(x, level)
y = x(x > level);
end
)";

const std::string kLookUp = R"(function y = look_up(x, table)
y = zeros(size(x));
for k = 1:numel(x)
  y(k) = table(x(k));
end
end
)";

const std::string kRelax = R"(function [u, sweeps] = relax(u)
sweeps = 0;
change = Inf;
while change > 0.01
  v = u;
  v(2:end-1, 2:end-1) = (u(1:end-2, 2:end-1) + u(3:end, 2:end-1) + u(2:end-1, 1:end-2) + u(2:end-1, 3:end)) / 4;
  change = max(max(abs(v - u)));
  sweeps = sweeps + 1;
  u = v;
end
end
)";

const std::string kSanitizers = "-fsanitize=address,undefined -fno-sanitize-recover=all";

struct Kernels : Workspace {
  Kernels() {
    write("total.m", kTotal);
    write("above.m", kAbove);
    write("look_up.m", kLookUp);
    write("relax.m", kRelax);
  }
};

}  // namespace

TEST_CASE("run cuts the signal into blocks, and joins the results") {
  const Kernels space;
  space.write("row.csv", "1,2,3,4,5,6\n");
  space.write("column.csv", "1\n2\n3\n4\n5\n6\n");
  space.write("two.csv", "2\n");
  space.write("gains.csv", "1,10,100\n");
  const Words run = {"run", "total.m", "--output", "y=y.csv", "--output", "last=last.csv"};
  const Words row = {"--input", "x=row.csv", "--input", "gain=two.csv"};
  for (const char* target : {"reference", "pthread"}) {
    space.succeed(run + row + Words{"--calls", "3", "--target", target}, kSanitizers);
    CHECK(space.read("y.csv") == "2,6,12,20,30,42\n");
    CHECK(space.read("last.csv") == "6,20,42\n");
  }
  SECTION("a column, with a gain for each block") {
    space.succeed(run + Words{"--input", "x=column.csv", "--input", "gain=gains.csv", "--arg", "gain=double",
                              "--calls", "3"});
    CHECK(space.read("last.csv") == "3\n73\n1173\n");
  }
  SECTION("blocks of unequal length need a symbolic size") {
    space.refuse(run + row + Words{"--calls", "4"}, 1,
                 "x has 6 samples, which do not divide into 4 equal blocks");
    space.succeed(run + row + Words{"--calls", "4", "--arg", "x=double[1,N]"});
    CHECK(space.read("last.csv") == "6,20,30,42\n");
  }
  SECTION("results of found size") {
    space.succeed(
        {"run", "above.m", "--input", "x=row.csv", "--input", "level=two.csv", "--calls", "3", "-o", "y.csv"},
        kSanitizers);
    CHECK(space.read("y.csv") == "3,4,5,6\n");
  }
}

TEST_CASE("verify makes several calls of a kernel with state, in Octave too") {
  const Kernels space;
  const std::string report = space.succeed(
      {"verify", "total.m", "--arg", "x=double[1,N]", "--arg", "gain=double", "--against", "octave"});
  CHECK(holds(report, "in 4 calls"));
  CHECK(holds(report, "reference: same as Octave"));
  CHECK(holds(report, "pthread: same as the reference"));
  CHECK(holds(report, "verilog: same as the reference"));
}

TEST_CASE("verify looks for random data on which a kernel ends") {
  const Kernels space;
  const std::string report = space.succeed(
      {"verify", "look_up.m", "--arg", "x=double[1,N]", "--arg", "table=single[1,M]", "--target", "pthread"});
  CHECK(holds(report, "whole numbers from 1 to 9"));
  CHECK(holds(report, "pthread: same as the reference"));

  space.write(
      "endless.m",
      "function x = endless(x)\nn = 0;\nwhile x(1) < 100\n  n = n + 1;\nend\nx(mod(n, 2) + 1) = 1;\nend\n");
  space.refuse({"verify", "endless.m", "--arg", "x=double[1,N]"}, 1, "Give data that suit it with --input");
}

TEST_CASE("a bad subscript is the same error in the reference and in C") {
  const Kernels space;
  space.write("x.csv", "1,7,2,9\n");
  space.write("table.csv", "5,6,7\n");
  const Words run = {"run",     "look_up.m",       "--input", "x=x.csv",           "--arg", "x=double[1,N]",
                     "--input", "table=table.csv", "--arg",   "table=double[1,M]", "-o",    "y.csv"};
  const Outcome reference = space.kpnc(run + Words{"--target", "reference"});
  CHECK(reference.status == 1);
  CHECK(holds(reference.errors, "look_up.m:4:"));
  CHECK(holds(reference.errors, "7"));
  CHECK(space.kpnc(run + Words{"--grain", "tile", "--tile", "1", "--threads", "3"}, kSanitizers).errors ==
        reference.errors);
  CHECK(!space.has("y.csv"));
}

TEST_CASE("the nests inside a loop on data share threads without a race") {
  const Kernels space;
  const Words verify = {"verify", "relax.m", "--arg", "u=double[H,W]", "--target", "pthread", "--grain",
                        "tile",   "--tile",  "4",     "--threads",     "3"};
  for (const std::string& flags :
       {kSanitizers, std::string("-fsanitize=thread"), std::string("-O3 -march=native")})
    space.succeed(verify, flags);
}

TEST_CASE("what needs a network refuses a tree of regions, and names itself") {
  const Kernels space;
  const Words kernel = {"above.m", "--arg", "x=double[1,N]", "--arg", "level=double"};
  space.refuse(Words{"compile", "--target", "systemc", "-o", "out"} + kernel, 1,
               "hardware needs fixed sizes");
  space.refuse(Words{"compile", "--target", "pthread", "--stripe", "2", "-o", "out"} + kernel, 1,
               "--stripe needs");
  space.refuse(Words{"analyze", "--format", "dot"} + kernel, 1, "--format dot needs");
  CHECK(!space.has("out"));
}

TEST_CASE("analyze shows regions and state in each format") {
  const Kernels space;
  const Words analyze = {"analyze", "total.m", "--arg", "x=double[1,N]", "--arg", "gain=double", "--format"};
  CHECK(holds(space.succeed(analyze + Words{"text"}), "sum (double, scalar)"));
  CHECK(holds(space.succeed(analyze + Words{"html"}), "sum (double, scalar)"));
  const std::string json = space.succeed(analyze + Words{"json"});
  for (const char* field :
       {R"("has_state": true)", R"("variable": "sum")", R"("channels": [])", R"("grain": "tile")"})
    CHECK(holds(json, field));
  CHECK(holds(space.succeed({"analyze", "relax.m", "--arg", "u=double[H,W]"}),
              "line 4: a loop that ends on a condition"));
}

TEST_CASE("C opens, steps and closes states, and frees results") {
  const Kernels space;
  space.succeed({"compile", "total.m", "--arg", "x=double[1,N]", "--arg", "gain=double", "--target",
                 "pthread", "-o", "."});
  space.succeed({"compile", "above.m", "--arg", "x=double[1,N]", "--arg", "level=double", "--target",
                 "pthread", "-o", "."});
  space.write("main.c", R"(#include <assert.h>
#include <stdlib.h>
#include "above_run.h"
#include "total_run.h"
int main(void) {
  const double x[] = {1, 2, 3}, one = 1;
  double y[3], last, *kept;
  total_state *first = total_open(), *second = total_open();
  assert(total_step(first, 3, x, &one, y, &last, 0) == KPNC_OK && last == 6);
  assert(total_step(second, 2, x, &one, y, &last, 0) == KPNC_OK && last == 3);
  assert(total_run(1, x, &one, y, &last, 0) == KPNC_OK && last == 1);
  assert(total_step(first, 1, x, &one, y, &last, 0) == KPNC_OK && last == 7);
  total_close(first), total_close(second), total_close(0);
  int64_t count;
  assert(above_run(3, x, &one, &kept, &count, 0) == KPNC_OK && count == 2 && kept[1] == 3);
  free(kept);
  assert(above_run(-1, x, &one, &kept, &count, 0) == KPNC_BAD_SIZES && !kept);
})");
  space.output_of({"cc", "-O2", "-Wall", "-Wextra", "-Werror", "-fsanitize=address", "main.c", "above_run.c",
                   "total_run.c", "-pthread", "-lm"});
  space.output_of({"./a.out"});
}

TEST_CASE("a MEX file keeps its state until clear, and returns results of any size") {
  const Kernels space;
  for (const auto& [name, scalar] :
       {std::pair<std::string, std::string>{"total", "gain"}, {"above", "level"}}) {
    space.succeed({"compile", name + ".m", "--arg", "x=double[1,N]", "--arg", scalar + "=double", "--target",
                   "mex", "-o", name});
    space.output_of({"mkoctfile", "--mex", "-O0", "-Wall", "-Werror", "-o", "mex_" + name,
                     name + "/" + name + ".c", name + "/" + name + "_run.c"});
  }
  CHECK(space.octave("printf('%g ', mex_total([1 2], 1), mex_total(4, 1)); clear mex_total;"
                     "printf('%g ', mex_total(4, 1), mex_above([1 5 2 7], 2), size(mex_above([1 2], 9)));") ==
        "1 3 7 4 5 7 1 0 ");
}

}  // namespace kpnc
