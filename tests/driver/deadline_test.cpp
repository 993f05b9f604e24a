// --delay and --deadline through the real program.
#include <nlohmann/json.hpp>

#include "tests/driver/workspace.hpp"

namespace kpnc {
namespace {

using nlohmann::json;

const Words kWaveFilter = {kExamples + "wave_filter.m", "--arg", "b=double[22,23]", "--arg",
                           "c=double[22,23]"};

TEST_CASE("the report gives the timing, each technique, and the emitted loops") {
  const Workspace work;
  const Words timed = Words{"analyze", "--delay", "add=2,mul=1"} + kWaveFilter;
  CHECK(json::parse(work.succeed(timed + Words{"--format", "json"}))["timing"]["time"] == 1764);

  const Words met = timed + Words{"--deadline", "1100"};
  const json report = json::parse(work.succeed(met + Words{"--format", "json"}));
  const json& timing = report["timing"];
  CHECK(json::array({timing["period"], timing["cycles"], timing["time"], timing["code_size"]}) ==
        json::array({2, 462, 924, 8}));
  CHECK(timing["retiming_alone"]["time"] == 924);
  CHECK(timing["striping_alone"]["code_size"] == 12);
  CHECK(timing["nests"][0]["retimed_loop"] == "j");
  CHECK(report["threads"]["grain"] == "statement");

  const std::string page = work.succeed(met + Words{"--format", "html"});
  for (const char* part :
       {"prologue1(i, 2);", "j &lt;= 22", "epilogue1(i, 23);", "<title>time 924, size 8</title>"})
    CHECK(holds(page, part));
}

TEST_CASE("bad delays and deadlines are refused") {
  const Workspace work;
  const Words analyze = Words{"analyze"} + kWaveFilter;
  work.refuse(analyze + Words{"--delay", "add"}, 2, "--delay takes NAME=INTEGER");
  work.refuse(analyze + Words{"--delay", "add=-1"}, 2, "a delay lies between 0 and");
  work.refuse(analyze + Words{"--deadline", "0"}, 2, "--deadline");
  work.refuse(analyze + Words{"--deadline", "9"}, 1, "the best time possible is 63");
  work.refuse({"analyze", KPNC_SOURCE_DIR "/tests/report/rows.sadg", "--deadline", "9"}, 1,
              "no operations to time");
}

TEST_CASE("rows that are striped to a deadline take about the planned cycles") {
  const Workspace work;
  std::string image;
  for (int at = 1; at <= 34 * 40; ++at)
    image += std::to_string(at * 37 % 201 - 100) + (at % 40 == 0 ? "\n" : ",");
  work.write("x.csv", image);
  const Words kernel = {kExamples + "iir_2d.m", "--input", "x=x.csv",  "--arg", "x=int16[34,40]",
                        "--deadline",           "1800",    "--stripe", "4"};
  const json timing = json::parse(work.succeed(Words{"analyze", "--format", "json"} + kernel))["timing"];
  REQUIRE(timing["nests"][0]["striped_loop"] == "i");
  work.succeed(Words{"run", "--target", "reference", "-o", "want.csv"} + kernel);
  work.succeed(Words{"run", "--target", "systemc", "-o", "got.csv", "--stats", "stats.json"} + kernel);
  CHECK(work.read("got.csv") == work.read("want.csv"));
  // A stripe comes in before the first firing, and one goes out after the last.
  CHECK(json::parse(work.read("stats.json"))["cycles"] <= timing["cycles"].get<int>() + 2 * 40 + 10);
}

}  // namespace
}  // namespace kpnc
