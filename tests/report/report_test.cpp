#include "backend/report/report.hpp"

#include <nlohmann/json.hpp>

#include "backend/report/channel_kinds.hpp"
#include "backend/report/drawing_plan.hpp"
#include "backend/report/figures/order_plot.hpp"
#include "backend/report/markup.hpp"
#include "tests/support/catch.hpp"

namespace kpnc {
namespace {

using nlohmann::json;

// Latin-1, a control character, and the syntax of every format.
const std::string kAwkward = "caf\xE9 \x01 \"q\" \\N <b>&amp; --> </script>";

bool holds(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

Channel channel_named(const std::string& name, const std::string& mapping, const IndexExpr& size) {
  Channel channel{{.producer = 0, .consumer = 1, .mapping = isl::map(isl_context(), mapping), .name = name}};
  channel.size = size;
  channel.min_size = 1;
  return channel;
}

// A square that is read as it was written, and transposed.
Network two_processes() {
  const auto file =
      std::make_shared<SourceFile>(SourceFile{"k.m", "a = 1; % " + kAwkward + "\r\nb = a';\r\n"});
  const isl::set square(isl_context(), "[N] -> { [i, j] : 1 <= i, j <= N }");
  Network network{{.name = "k", .location = {file}, .parameters = {"N"}}};
  network.kernel.context = isl::set(isl_context(), "[N] -> { : N >= 1 }");
  network.kernel.notes = {{{file, 1, 1}, kAwkward}};
  network.processes = {{{{"first", {file, 1, 1}, square, {{"i"}, {"j"}}}}},
                       {{{"second", {file, 2, 1}, square, {{"i"}, {"j"}}}}}};
  const IndexExpr n = IndexExpr::parameter("N");
  network.channels = {channel_named("same", "[N] -> { [i, j] -> [i, j] : 1 <= i, j <= N }", 2),
                      channel_named("turned", "[N] -> { [i, j] -> [j, i] : 1 <= i, j <= N }", n * n + 1),
                      channel_named("turn", "[N] -> { [i, j] -> [i, j] : 1 <= i, j <= N }", 7)};
  network.channels[1].classification = {.is_in_order = false, .order_decided_by = DecidedBy::Witness};
  network.channels[1].reason = kAwkward;
  network.channels[2].is_order_only = true;
  return network;
}

TEST_CASE("any bytes become printable text") {
  CHECK(printable("gr\xC3\xBCn\tx") == "gr\xC3\xBCn\tx");
  CHECK(printable("a\xE9 \x01\xEF\xBF\xBF") == "a\uFFFD \uFFFD\uFFFD");
  CHECK(escape_markup("<a b=\"&\">") == "&lt;a b=&quot;&amp;&quot;&gt;");
}

TEST_CASE("the JSON report keeps its contract") {
  const json report = json::parse(
      json_report(two_processes(), {{.fields = {{"/slices", int64_t{3}}, {"/timing/time", int64_t{924}}}}}));
  CHECK(report["version"] == 1);
  CHECK(report["processes"][1]["kind"] == "compute");
  REQUIRE(report["channels"].size() == 2);
  CHECK(report["channels"][0]["size"] == 2);
  const json& turned = report["channels"][1];
  CHECK(turned["type"] == "OOM-");
  CHECK(turned["producer"] == "first");
  CHECK(turned["size"] == "N * N + 1");
  CHECK(turned["decided_by"] == json{{"order", "witness"}, {"multiplicity", "matrix"}});
  CHECK(isl::map(isl_context(), turned["mapping"].get<std::string>())
            .is_equal(two_processes().channels[1].mapping));
  CHECK(report["order_channels"][0]["name"] == "turn");
  CHECK(report["questions"] == json{{"matrix", 3}, {"witness", 1}, {"ilp", 0}});
  CHECK(report["storage"]["size"] == "N * N + 3");
  CHECK(report["slices"] == 3);
  CHECK(report["timing"]["time"] == 924);
}

TEST_CASE("the text report gives reasons, totals and the other analyses' sections") {
  Network network = two_processes();
  network.before_copy_propagation = {40, 30};
  network.after_copy_propagation = {20, 10};
  const std::string text = text_report(network, {{"Slices", {"3 independent slices"}}});
  CHECK(text.starts_with("k: 2 processes, 2 channels\n"));
  CHECK(holds(text, "OOM-  N * N + 1 (at least 1)\n      " + kAwkward));
  CHECK(holds(text, "turn: second waits for first"));
  CHECK(holds(text, "Valid if N >= 1."));
  CHECK(holds(text, "3 by matrix tests, 1 by counterexample, 0 by ILP"));
  CHECK(holds(text, "accesses 40 before and 20 after, values written 30 before and 10 after"));
  CHECK(holds(text, "\nSlices\n  3 independent slices\n"));
  CHECK(holds(text, "k.m:1:1: note: "));
}

TEST_CASE("dot has the network's own names, and they stay text") {
  Network network = two_processes();
  network.channels[0].name = "a\"\\";
  CHECK(holds(dot_report(network), R"("first" -> "second" [id="a~22~5C", label="  a&quot;\\\l)"));
}

TEST_CASE("like channels share an arrow in a crowded drawing") {
  Network network = two_processes();
  CHECK(plan_drawing(network).groups.size() == 3);
  for (int more = 0; more < 99; ++more) {
    network.channels.push_back(network.channels[0]);
    network.channels.back().name = "c" + std::to_string(more);
  }
  const DrawingPlan plan = plan_drawing(network);
  REQUIRE(plan.groups.size() == 3);
  CHECK(plan.groups[0].channels.size() == 100);
  CHECK(plan.groups[1].id == "turned");
  CHECK(!holds(dot_for_drawing(network), "c98"));
  CHECK(holds(dot_report(network), R"([id="c98")"));
}

TEST_CASE("a channel to its own process is named for how long it holds a value") {
  const auto kind = [](const std::string& step, int64_t size) {
    Channel channel = channel_named("c", "{ [t, i, j] -> [" + step + "] : 3 <= t, i, j < 23 }", size);
    channel.consumer = channel.producer;
    channel.min_size = size;
    return kind_of({}, channel);
  };
  CHECK(kind("t, i, j - 1", 1) == "register");
  CHECK(kind("t, i, j - 3", 3) == "delay line");
  CHECK(kind("t, i - 1, j", 20) == "line buffer");
  CHECK(kind("t - 1, i, j", 400) == "frame buffer");
  CHECK(kind_of({}, two_processes().channels[0]) == "FIFO");
}

TEST_CASE("channels are ranked by their bits, even past 2^63") {
  Network network = two_processes();
  network.channels[0].token = Kind::F64;
  network.channels[1].token = Kind::U8;
  CHECK(rank_by_size(network).channels == std::vector<size_t>{1, 0, 2});
  network.channels[1].size = 15;
  CHECK(rank_by_size(network).channels == std::vector<size_t>{0, 1, 2});
  network.channels[1].size = 16;
  CHECK(rank_by_size(network).tied_for_largest == 2);
  for (int power = 0; power < 10; ++power)
    network.channels[1].size = network.channels[1].size * IndexExpr::parameter("N");
  CHECK(rank_by_size(network).channels[0] == 1);
}

TEST_CASE("a long table is cut in the text, and whole on the page") {
  const ReportSection section{
      "T", {ReportTable{.rows = {{"n"}, {"one"}, {"two"}, {"three"}}, .most_rows_in_text = 1}}};
  CHECK(plain_lines(section) == std::vector<std::string>{"n", "one", "and 2 more rows"});
  CHECK(holds(html_report(two_processes().kernel, "", {section}, ""), "three"));
}

TEST_CASE("the page holds the source as text, and a card for each channel") {
  Network network = two_processes();
  network.channels[1].written_at = network.processes[0].location;
  network.channels[1].read_at = network.processes[1].location;
  const ReportSection awkward{
      kAwkward,
      {kAwkward, ReportTable{{{kAwkward, "line"}, {kAwkward, kAwkward}}}, ReportListing{{kAwkward}}}};
  const std::string page = html_report(network, "<?xml?>\n<svg/>", {awkward}, kAwkward);
  CHECK(holds(page, "<li id=\"line-1\">a = 1; % " + escape_markup(kAwkward) +
                        "</li>\n<li id=\"line-2\">b = a';</li>\n</ol>"));
  CHECK(holds(page, R"(data-from="first" data-to="second" data-written="line-1" data-read="line-2")"));
  CHECK(holds(page, "36 reads, N=6"));
  CHECK(page.find("</script>") == page.rfind("</script>"));
  CHECK(!holds(page, "\xE9"));
  CHECK(!holds(page, "<?xml"));
  CHECK(!holds(page, " src="));
}

TEST_CASE("a plot shows the channel's order from a bounded number of reads") {
  const auto plot_of = [](const std::string& mapping, const Classification& type = {}) {
    Channel channel = channel_named("c", mapping, 1);
    channel.classification = type;
    return sample_order(channel, all_parameters());
  };
  using Ranks = std::vector<size_t>;
  CHECK(plot_of("{ [i, j] -> [j, i] : 0 <= i < 2 and 0 <= j < 3 }").tokens == Ranks{0, 2, 4, 1, 3, 5});
  CHECK(plot_of("{ [i] -> [floor(i / 3)] : 0 <= i < 9 and i mod 3 < 2 }").tokens == Ranks{0, 0, 1, 1, 2, 2});
  CHECK(plot_of("{ [] -> [] }").tokens == Ranks{0});

  const OrderPlot huge = plot_of("{ [i, j] -> [j, i] : 0 <= i, j < 1000000000 }");
  CHECK(!huge.has_every_read);
  REQUIRE(huge.tokens.size() == 81);
  CHECK(Ranks(huge.tokens.begin() + 7, huge.tokens.begin() + 11) == Ranks{63, 72, 1, 10});

  // In order until the read at 5000, which only the witness shows.
  const OrderPlot late = plot_of("[N] -> { [i] -> [i] : 0 < i < N and i != 5000; [5000] -> [0] : N > 5000 }",
                                 {.is_in_order = false, .crossing = ReadPair{{{"N", 5001}}, {4999}, {5000}}});
  CHECK(late.sizes == ParameterValues{{"N", 5001}});
  CHECK(late.tokens.back() == 0);
}

}  // namespace
}  // namespace kpnc
