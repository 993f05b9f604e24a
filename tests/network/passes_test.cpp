// Each pass is seen by counting processes, channels and places, and each network is run at exactly its sizes.
#include <fmt/core.h>

#include "tests/network/derived.hpp"

namespace kpnc::test {
namespace {

std::string nest(const std::string& start, const std::string& loops, const std::string& body) {
  std::string source = "function y = f(x)\n[H, W] = size(x);\n" + start + "\n" + loops + "\n" + body + "\n";
  for (size_t at = loops.find("for "); at != std::string::npos; at = loops.find("for ", at + 1))
    source += "end\n";
  return source;
}

const std::string kZeros = "y = zeros(H, W, 'int32');";
const std::string kInterior = "for i = 2:H-1, for j = 2:W-1,";
const std::string kSobel = nest(kZeros, kInterior, R"(
  gx = x(i-1,j+1) + 2*x(i,j+1) + x(i+1,j+1) - x(i-1,j-1) - 2*x(i,j-1) - x(i+1,j-1);
  gy = x(i+1,j-1) + 2*x(i+1,j) + x(i+1,j+1) - x(i-1,j-1) - 2*x(i-1,j) - x(i-1,j+1);
  y(i,j) = abs(gx) + abs(gy);)");

TEST_CASE("a 3x3 stencil becomes one process with two lines, at fixed and at symbolic sizes") {
  const Derived fixed(kSobel, {array("x", 12, 40)});
  CHECK(fixed.network.processes.size() == 3);
  CHECK(fixed.channels_of_type("OOM") == 0);
  CHECK(fixed.storage() <= 2 * 40 + 12);
  CHECK(fixed.runs_exactly());

  const Derived symbolic(kSobel, {array("x", "H", "W")});
  CHECK(symbolic.storage({{"H", 2160}, {"W", 3840}}) <= 2 * 3840 + 12);
  for (const int64_t side : {0, 2, 3, 4, 9}) CHECK(symbolic.runs_exactly({{"H", 7}, {"W", side}}));

  const Derived plain(kSobel, {array("x", 12, 40)}, {.is_plain = true});
  CHECK(plain.storage() > 12 * 40);
  CHECK(plain.runs_exactly());
}

TEST_CASE("other windows store their lines once too") {
  const auto [loops, body, lines] = GENERATE(table<std::string, std::string, int64_t>({
      {kInterior, "y(i,j) = x(i-1,j) + x(i,j-1) + x(i,j+1) + x(i+1,j);", 2},
      {"for i = 1:H, for j = 1:W,", "y(i,j) = x(max(i-1,1),j) + x(i,min(j+1,W)) + x(min(i+1,H),max(j-1,1));",
       2},
      {"for i = 1:H-2, for j = 1:W-2, for u = 0:2, for v = 0:2,", "y(i,j) = y(i,j) * 2 + x(i+u,j+v);", 2},
      {"for i = 2:2:H-1, for j = 2:2:W-1,", "y(i,j) = x(i-1,j-1) + x(i+1,j+1) + x(i,j) + x(i-1,j+1);", 2},
      {"", "y = x(1:end-2,2:end-1) + x(3:end,2:end-1) - x(2:end-1,1:end-2) - x(2:end-1,3:end);", 2},
  }));
  INFO(body);
  const Derived kernel(nest(kZeros, loops, body), {array("x", 60, 60)});
  CHECK(kernel.channels_of_type("OOM") == 0);
  CHECK(kernel.storage() <= lines * 60 + 40);
  CHECK(kernel.runs_exactly());
}

TEST_CASE("two statements on one stream share a chain of taps") {
  const Derived kernel(R"(function [a, b] = f(x)
a = x(1:end-2,:) + x(3:end,:);
b = x(1:end-2,:) - x(2:end-1,:) .* x(3:end,:);
)",
                       {array("x", 30, 50)}, {.orders = {{"x", StreamOrder::Rows}}});
  CHECK(kernel.processes_of_kind(NodeKind::Tap) == 1);
  CHECK(kernel.storage() <= 2 * 50 + 20);
  CHECK(kernel.runs_exactly());
}

TEST_CASE("a border copied from the input travels through the stencils") {
  const auto pass = [](const std::string& to, const std::string& from) {
    return fmt::format(
        "{0} = {1};\n{2} {0}(i,j) = {1}(i-1,j) + {1}(i+1,j) - {1}(i,j-1) * {1}(i,j+1); end, end\n", to, from,
        kInterior);
  };
  const Derived kernel(nest(pass("e", "x") + pass("y", "e"), "", ""), {array("x", 20, 60)});
  CHECK(kernel.storage() <= 4 * 60 + 20);
  CHECK(kernel.runs_exactly());
}

TEST_CASE("whole-array code on colour planes reads the colours of a pixel together") {
  const Derived kernel("function y = f(x)\ny = x(:,:,1) + 2 * x(:,:,2) + x(:,:,3);\n",
                       {{.name = "x", .type = Kind::I32, .shape = {20, 30, 3}}});
  CHECK(kernel.storage() <= 10);
  CHECK(kernel.runs_exactly());
}

TEST_CASE("loops without dependences follow a colour image's pixels") {
  const Derived kernel(R"(function y = f(x)
p = int16(x); y = p(:,:,1);
for j = 1:30, for i = 1:20, y(i,j) = p(i,j,1) + p(i,j,2) - p(i,j,3); end, end
)",
                       {{.name = "x", .type = Kind::I32, .shape = {20, 30, 3}}});
  CHECK(kernel.storage() <= 12);
  CHECK(kernel.runs_exactly());
}

TEST_CASE("a time-stepped stencil keeps one frame") {
  const Derived jacobi(nest("y = x; z = x;", "for t = 1:4,", R"(
    for i = 2:H-1, for j = 2:W-1, z(i,j) = y(i-1,j) + y(i+1,j) - y(i,j-1) - y(i,j+1); end, end
    for i = 2:H-1, for j = 2:W-1, y(i,j) = z(i,j); end, end)"),
                       {array("x", 50, 50)});
  CHECK(jacobi.storage() < 2 * 50 * 50);
  CHECK(jacobi.runs_exactly());
}

TEST_CASE("copies go, in chains and recursions too") {
  const Derived padded(nest("p = [x(1) x x(W)]; y = x;", "for i = 1:W,", "y(i) = p(i) + 2*p(i+1) + p(i+2);"),
                       {array("x", 1, 50)});
  CHECK(padded.storage() <= 10);
  CHECK(padded.runs_exactly());

  const Derived shifted(nest("line = zeros(1, 5, 'int32'); y = zeros(1, W, 'int32');", "for n = 1:W,", R"(
    for k = 5:-1:2, line(k) = line(k-1); end
    line(1) = x(n);
    for k = 1:5, y(n) = y(n) * 2 + line(k); end)"),
                        {array("x", 1, 60)});
  CHECK(shifted.processes_of_kind(NodeKind::Copy) == 0);
  CHECK(shifted.channels_of_type("OOM") == 0);
  CHECK(shifted.runs_exactly());
  // Before: 5 + 60 zeros, then 4 + 1 copies and 5 sums for each sample. After: the sums.
  CHECK(shifted.network.before_copy_propagation->memory == 65 + 600);
  CHECK(shifted.network.after_copy_propagation->memory == 300);
  CHECK(shifted.network.after_copy_propagation->accesses < shifted.network.before_copy_propagation->accesses);
}

TEST_CASE("a conversion is not a copy, and constants are stored nowhere") {
  const Derived narrowed("function y = f(x)\np = int8(x * 9);\ny = int32(p);\n", {array("x", 4, 4)});
  CHECK(narrowed.runs_exactly());
  const Derived framed(nest("y = 7 * ones(H, W, 'int32');", kInterior, "y(i,j) = x(i,j) + 1;"),
                       {array("x", 9, 9)});
  CHECK(framed.network.channels.size() == 2);
  CHECK(framed.runs_exactly());
}

TEST_CASE("firings that nothing needs are removed") {
  const Derived kernel(nest("t = x;", "for i = 2:W,", "t(i) = t(i-1) + x(i);") + "y = t(10);",
                       {array("x", 1, 1000)});
  CHECK(kernel.network.after_copy_propagation->memory == 9);
  CHECK(kernel.runs_exactly());
}

const char* const kProduct = R"(function c = f(a, b)
c = zeros(size(a,1), size(b,2), 'int32');
for i = 1:size(a,1), for j = 1:size(b,2), for k = 1:size(a,2)
  c(i,j) = c(i,j) + a(i,k) * b(k,j);
end, end, end
)";

TEST_CASE("streams take the order that their readers want, unless it is pinned") {
  const std::vector<ArgumentSpec> arguments = {array("a", 6, 10), array("b", 10, 7)};
  const Derived free(kProduct, arguments);
  CHECK(free.network.processes[0].stream->order == StreamOrder::Rows);
  CHECK(free.network.processes[1].stream->order == StreamOrder::Columns);
  CHECK(free.channels_of_type("OOM") == 0);
  CHECK(free.storage() <= 10 * 7 + 10 + 7);
  CHECK(free.runs_exactly());

  const Derived pinned(kProduct, arguments, {.orders = {{"b", StreamOrder::Rows}}});
  CHECK(pinned.network.processes[1].stream->order == StreamOrder::Rows);
  CHECK(pinned.channels_of_type("OOM") == 1);
  CHECK(pinned.runs_exactly());
  CHECK(refusal(kProduct, arguments, {.orders = {{"d", StreamOrder::Rows}}}).find("not an argument") !=
        std::string::npos);
}

TEST_CASE("a reordering edge is split where its pieces are FIFOs") {
  const Derived kernel(nest("y = x;", "for i = 1:W,", "y(i) = x(mod(i + 4, 40) + 1) + 1;"),
                       {array("x", 1, 40)});
  CHECK(kernel.channels_of_type("OOM") == 0);
  CHECK(kernel.runs_exactly());
}

TEST_CASE("reordering memory holds the tokens that are live together, not the array") {
  const Derived kernel(nest("y = x;", "for i = 1:H, for j = 1:W,", "y(i,j) = x(i,W+1-j) + y(max(i-1,1),j);"),
                       {array("x", 50, 16)});
  REQUIRE(kernel.channels_of_type("OOM") == 1);
  for (const Channel& channel : kernel.network.channels) {
    if (channel.window) CHECK(channel.min_size.value <= 2 * 16);
  }
  CHECK(kernel.runs_exactly());
}

TEST_CASE("an operand takes its tokens from the one that read them last") {
  const Derived kernel(nest("y = zeros(H+1, W+1, 'int32');", "for i = 1:H, for j = 1:W,",
                            "y(i+1,j+1) = min(y(i,j+1), y(i+1,j)) + y(i,j) / 2 + x(i,j);"),
                       {array("x", 20, 50)});
  CHECK(kernel.storage() <= 50 + 8);
  CHECK(kernel.runs_exactly());
}

TEST_CASE("paths of different rates that meet again buffer little") {
  const Derived kernel(
      nest("y = x; half = zeros(1, W/2, 'int32');\nfor i = 1:W/2, half(i) = x(2*i-1) + x(2*i); end",
           "for i = 1:W,", "y(i) = x(i) - half(ceil(i/2));"),
      {array("x", 1, 400)});
  CHECK(kernel.storage() <= 20);
  CHECK(kernel.runs_exactly());
}

}  // namespace
}  // namespace kpnc::test
