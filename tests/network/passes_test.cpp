// Each pass is seen by counting processes, channels and places, and each network is run at exactly its sizes.
// `after` runs only the passes that it names. A plain TestNetwork has been through them all.
#include "analysis/math/affine.hpp"
#include "model/polyhedra/loop_nest.hpp"
#include "tests/network/kernels.hpp"
#include "tests/support/test_network.hpp"
#include "transform/network/borders.hpp"
#include "transform/network/copies.hpp"
#include "transform/network/densify.hpp"
#include "transform/network/merge.hpp"
#include "transform/network/reuse.hpp"
#include "transform/network/split.hpp"

namespace kpnc::test {
namespace {

Term magnitude(const Term& term) { return make_op(Op::Abs, {term.expr}); }

Program sobel(const Sizes& sizes) {
  ProgramSketch p = image_filter(sizes);
  p.local("gx", "");
  p.local("gy", "");
  p.fill("y", 0);
  p.loops("i, j", kInterior, [&] {
    p.set("gx", p("x[i-1, j+1]") + 2 * p("x[i, j+1]") + p("x[i+1, j+1]") - p("x[i-1, j-1]") -
                    2 * p("x[i, j-1]") - p("x[i+1, j-1]"));
    p.set("gy", p("x[i+1, j-1]") + 2 * p("x[i+1, j]") + p("x[i+1, j+1]") - p("x[i-1, j-1]") -
                    2 * p("x[i-1, j]") - p("x[i-1, j+1]"));
    p.set("y[i, j]", magnitude(p("gx")) + magnitude(p("gy")));
  });
  return p.finish();
}

TEST_CASE("taps: a 3x3 stencil becomes one process with two lines, at fixed and at symbolic sizes") {
  const TestNetwork fixed(sobel(frame(12, 40)));
  CHECK(fixed.network.processes.size() == 3);
  CHECK(fixed.channels_of_type("OOM") == 0);
  CHECK(fixed.storage() <= 2 * 40 + 12);
  CHECK(fixed.runs_exactly());

  const TestNetwork symbolic(sobel(frame(kSymbolic, kSymbolic)));
  CHECK(symbolic.storage({{"H", 2160}, {"W", 3840}}) <= 2 * 3840 + 12);
  for (const int64_t side : {0, 2, 3, 4, 9}) CHECK(symbolic.runs_exactly({{"H", 7}, {"W", side}}));

  const TestNetwork plain(sobel(frame(12, 40)), {.is_plain = true});
  CHECK(plain.storage() > 12 * 40);
  CHECK(plain.runs_exactly());
}

TEST_CASE("taps: other windows store their lines once too") {
  using Reads = std::vector<std::string>;
  const auto [counters, domain, reads] = GENERATE(table<std::string, std::string, Reads>({
      {"i, j", kInterior, {"x[i-1, j]", "x[i, j-1]", "x[i, j+1]", "x[i+1, j]"}},
      {"i, j",
       "1 <= i <= H and 1 <= j <= W",
       {"x[max(i-1, 1), j]", "x[i, min(j+1, W)]", "x[min(i+1, H), max(j-1, 1)]"}},
      {"i, j, u, v", "1 <= i <= H-2 and 1 <= j <= W-2 and 0 <= u, v <= 2", {"y[i, j]", "x[i+u, j+v]"}},
      {"i, j",
       kInterior + " and i mod 2 = 0 and j mod 2 = 0",
       {"x[i-1, j-1]", "x[i+1, j+1]", "x[i, j]", "x[i-1, j+1]"}},
  }));
  CAPTURE(reads);
  ProgramSketch p = image_filter(frame(60, 60));
  p.fill("y", 0);
  p.loops(counters, domain, [&p, &reads = reads] {
    Term sum = p(reads[0]);
    for (size_t at = 1; at < reads.size(); ++at) sum = sum * 2 + p(reads[at]);
    p.set("y[i, j]", sum);
  });
  const TestNetwork kernel(p.finish());
  CHECK(kernel.channels_of_type("OOM") == 0);
  CHECK(kernel.storage() <= 2 * 60 + 40);
  CHECK(kernel.runs_exactly());
}

TEST_CASE("taps: two statements on one stream share a chain") {
  ProgramSketch p(frame(30, 50));
  p.input("x", "H, W");
  p.output("a", "H - 2, W");
  p.output("b", "H - 2, W");
  p.over_elements("a", [&] { p.set("a[i, j]", p("x[i, j]") + p("x[i+2, j]")); });
  p.over_elements("b", [&] { p.set("b[i, j]", p("x[i, j]") - p("x[i+1, j]") * p("x[i+2, j]")); });
  const TestNetwork kernel(p.finish(), {.orders = {{"x", StreamOrder::Rows}}});
  CHECK(kernel.processes_of_kind(NodeKind::Tap) == 1);
  CHECK(kernel.storage() <= 2 * 50 + 20);
  CHECK(kernel.runs_exactly());
}

TEST_CASE("taps: a time-stepped stencil keeps one frame") {
  ProgramSketch p = image_filter(frame(50, 50));
  p.local("z", "H, W");
  p.copy("y", "x");
  p.copy("z", "x");
  p.loops("t", "1 <= t <= 4", [&] {
    p.loops("i, j", kInterior,
            [&] { p.set("z[i, j]", p("y[i-1, j]") + p("y[i+1, j]") - p("y[i, j-1]") - p("y[i, j+1]")); });
    p.loops("i, j", kInterior, [&] { p.set("y[i, j]", p("z[i, j]")); });
  });
  const TestNetwork jacobi(p.finish());
  CHECK(jacobi.storage() < 2 * 50 * 50);
  CHECK(jacobi.runs_exactly());
}

TEST_CASE("borders: a border copied from the input travels through the stencils") {
  ProgramSketch p = image_filter(frame(20, 60));
  p.local("e", "H, W");
  const auto stencil = [&](const std::string& to, const std::string& from) {
    const auto at = [&](const char* subscripts) { return p(from + subscripts); };
    p.copy(to, from);
    p.loops("i, j", kInterior,
            [&] { p.set(to + "[i, j]", at("[i-1, j]") + at("[i+1, j]") - at("[i, j-1]") * at("[i, j+1]")); });
  };
  stencil("e", "x");
  stencil("y", "e");

  const auto tokens_from_source_to_sink = [](const TestNetwork& kernel) {
    const std::vector<Process>& processes = kernel.network.processes;
    int64_t tokens = 0;
    for (const Channel& channel : kernel.network.channels) {
      if (processes[channel.producer].stream && processes[channel.consumer].stream)
        tokens += count_points(channel.mapping.range()).value();
    }
    return tokens;
  };
  CHECK(tokens_from_source_to_sink(after(p.finish(), {propagate_copies})) == 20 * 60 - 18 * 58);
  const TestNetwork routed = after(p.finish(), {propagate_copies, route_borders});
  // No stencil reads the four corners.
  CHECK(tokens_from_source_to_sink(routed) == 4);
  CHECK(routed.runs_exactly());

  const TestNetwork kernel(p.finish());
  CHECK(kernel.storage() <= 4 * 60 + 20);
  CHECK(kernel.runs_exactly());
}

TEST_CASE("copies: a delay line that is shifted by copying leaves only the sums") {
  ProgramSketch p = signal_filter(60);
  p.local("line", "5");
  p.fill("line", 0);
  p.fill("y", 0);
  p.loops("n", "1 <= n <= N", [&] {
    p.loops("k", "1 <= k <= 4", [&] { p.set("line[6 - k]", p("line[5 - k]")); });
    p.set("line[1]", p("x[n]"));
    p.loops("k", "1 <= k <= 5", [&] { p.set("y[n]", p("y[n]") * 2 + p("line[k]")); });
  });
  CHECK(after(p.finish(), {}).processes_of_kind(NodeKind::Copy) == 2);
  const TestNetwork shifted(p.finish());
  CHECK(shifted.processes_of_kind(NodeKind::Copy) == 0);
  CHECK(shifted.channels_of_type("OOM") == 0);
  CHECK(shifted.runs_exactly());
  // Before: 5 + 60 zeros, then 4 + 1 copies and 5 sums for each sample. After: the sums.
  CHECK(shifted.network.before_copy_propagation->memory == 65 + 600);
  CHECK(shifted.network.after_copy_propagation->memory == 300);
  CHECK(shifted.network.after_copy_propagation->accesses < shifted.network.before_copy_propagation->accesses);
}

TEST_CASE("copies: a conversion is not a copy") {
  ProgramSketch p = signal_filter(16);
  p.local("t", "N");
  p.over_elements("t", [&] { p.set("t[i]", p("x[i]") * 9); });
  p.over_elements("y", [&] { p.set("y[i]", p("t[i]").to(Kind::I8)); });
  const TestNetwork narrowed = after(p.finish(), {propagate_copies});
  CHECK(narrowed.processes_of_kind(NodeKind::Compute) == 2);
  CHECK(narrowed.runs_exactly());
}

TEST_CASE("constants: a constant border is stored nowhere") {
  ProgramSketch p = image_filter(frame(9, 9));
  p.fill("y", 7);
  p.loops("i, j", kInterior, [&] { p.set("y[i, j]", p("x[i, j]") + 1); });
  CHECK(after(p.finish(), {}).network.channels.size() == 3);
  for (const TestNetwork& framed : {after(p.finish(), {rematerialise_constants}), TestNetwork(p.finish())}) {
    CHECK(framed.network.channels.size() == 2);
    CHECK(framed.runs_exactly());
  }
}

TEST_CASE("dead firings: a running sum stops at the last value that is used") {
  ProgramSketch p;
  p.input("x", "1000");
  p.local("t", "1000");
  p.output("y", "");
  p.copy("t", "x");
  p.loops("i", "2 <= i <= 1000", [&] { p.set("t[i]", p("t[i-1]") + p("x[i]")); });
  p.set("y", p("t[10]"));
  const TestNetwork kernel(p.finish());
  CHECK(kernel.network.after_copy_propagation->memory == 9);
  CHECK(kernel.runs_exactly());
}

TEST_CASE("merge: statements of one loop body become one process") {
  ProgramSketch p = signal_filter(20);
  p.local("t", "");
  p.loops("i", "1 <= i <= N", [&] {
    p.set("t", p("x[i]") * 3);
    p.set("y[i]", p("t") + 1);
  });
  CHECK(after(p.finish(), {}).processes_of_kind(NodeKind::Compute) == 2);
  const TestNetwork merged = after(p.finish(), {merge_straight_lines});
  CHECK(merged.processes_of_kind(NodeKind::Compute) == 1);
  CHECK(merged.runs_exactly());
}

TEST_CASE("merge: a loop joins its only reader if that takes each value in step") {
  const auto [read, processes] = GENERATE(table<std::string, ptrdiff_t>({{"t[i]", 1}, {"t[N+1-i]", 2}}));
  ProgramSketch p = signal_filter(20);
  p.local("t", "N");
  p.loops("i", "1 <= i <= N", [&] { p.set("t[i]", p("x[i]") * 3); });
  p.loops("i", "1 <= i <= N", [&p, &read = read] { p.set("y[i]", p(read) + 1); });
  const TestNetwork merged = after(p.finish(), {merge_elementwise_chains});
  CHECK(merged.processes_of_kind(NodeKind::Compute) == processes);
  CHECK(merged.runs_exactly());
}

TEST_CASE(
    "densify: a read in an intricate pattern takes every token, and drops those that it does not want") {
  std::string pattern = "4 <= i <= 5";  // Each square from 4 to 225, and the number after it.
  for (int root = 3; root <= 15; ++root) pattern += " or 0 <= i - " + std::to_string(root * root) + " <= 1";
  ProgramSketch p = signal_filter(252);
  // The second read keeps every element of x in the stream.
  p.loops("i", "1 <= i <= N", [&] { p.set("y[i]", p("x[i] : " + pattern) + p("x[N+1-i]")); });
  const auto reads_of_each_channel = [](const TestNetwork& kernel) {
    std::multiset<int64_t> counts;
    for (const Channel& channel : kernel.network.channels)
      counts.insert(count_points(channel.mapping.domain()).value());
    return counts;
  };
  CHECK(reads_of_each_channel(after(p.finish(), {})) == std::multiset<int64_t>{28, 252, 252});

  const TestNetwork kernel = after(p.finish(), {densify_intricate_edges});
  CHECK(reads_of_each_channel(kernel) == std::multiset<int64_t>{226 - 3, 252, 252});
  for (const Channel& channel : kernel.network.channels) CHECK_FALSE(is_intricate(channel.mapping));
  CHECK(kernel.runs_exactly());
}

TEST_CASE("order: streams take the order that their readers want, unless it is pinned") {
  const Program product = matrix_product(6, 10, 7);
  const TestNetwork free(product);
  CHECK(free.network.processes[0].stream->order == StreamOrder::Rows);
  CHECK(free.network.processes[1].stream->order == StreamOrder::Columns);
  CHECK(free.channels_of_type("OOM") == 0);
  CHECK(free.storage() <= 10 * 7 + 10 + 7);
  CHECK(free.runs_exactly());

  const TestNetwork pinned(product, {.orders = {{"b", StreamOrder::Rows}}});
  CHECK(pinned.network.processes[1].stream->order == StreamOrder::Rows);
  CHECK(pinned.channels_of_type("OOM") == 1);
  CHECK(pinned.runs_exactly());
  CHECK_THAT(refusal_of(product, {.orders = {{"d", StreamOrder::Rows}}}), Catch::Contains("not an argument"));
}

TEST_CASE("order: the colours of a pixel are read together, whoever chose the loops") {
  ProgramSketch p;
  p.input("x", "20, 30, 3");
  p.output("y", "20, 30");
  p.loops(
      "j, i", "1 <= j <= 30 and 1 <= i <= 20",
      [&] { p.set("y[i, j]", p("x[i, j, 1]") + 2 * p("x[i, j, 2]") + p("x[i, j, 3]")); },
      GENERATE(LoopOrigin::User, LoopOrigin::WholeArray));
  const TestNetwork kernel(p.finish());
  CHECK(kernel.network.processes[0].stream->order == StreamOrder::Rows);
  CHECK(kernel.storage() <= 12);
  CHECK(kernel.runs_exactly());
}

TEST_CASE("split: a reordering edge becomes FIFOs where its pieces are in order") {
  ProgramSketch p = signal_filter(40);
  p.loops("i", "1 <= i <= N", [&] { p.set("y[i]", p("x[(i + 4) mod 40 + 1]") + 1); });
  CHECK(after(p.finish(), {}).channels_of_type("OOM") == 1);
  for (const TestNetwork& kernel : {after(p.finish(), {split_reordering_edges}), TestNetwork(p.finish())}) {
    CHECK(kernel.channels_of_type("OOM") == 0);
    CHECK(kernel.runs_exactly());
  }
}

TEST_CASE("reuse: a row that is read again comes from its previous read") {
  ProgramSketch p;
  p.input("x", "9");
  p.output("y", "9, 6");
  p.loops("j, i", "1 <= j <= 6 and 1 <= i <= 9", [&] { p.set("y[i, j]", p("x[i]") + 1); });
  CHECK(after(p.finish(), {}).channels_of_type("OOM+") == 1);
  const TestNetwork kernel = after(p.finish(), {reuse_previous_reads});
  CHECK(kernel.channels_of_type("OOM") == 0);
  CHECK(kernel.self_channels() == 1);
  CHECK(kernel.runs_exactly());
}

TEST_CASE("reuse: an operand takes its tokens from the operand that read them last") {
  ProgramSketch p(frame(20, 50));
  p.input("x", "H, W");
  p.output("y", "H + 1, W + 1");
  p.fill("y", 0);
  p.loops("i, j", "1 <= i <= H and 1 <= j <= W", [&] {
    p.set("y[i+1, j+1]", operation(Op::Min, p("y[i, j+1]"), p("y[i+1, j]")) +
                             operation(Op::Div, p("y[i, j]"), 2) + p("x[i, j]"));
  });
  const TestNetwork kernel(p.finish());
  CHECK(kernel.storage() <= 50 + 8);
  CHECK(kernel.runs_exactly());
}

}  // namespace
}  // namespace kpnc::test
