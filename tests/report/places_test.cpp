// The places in the source that the JSON report gives for the two ends of a channel.
#include <nlohmann/json.hpp>
#include <set>

#include "analysis/dependences/dataflow.hpp"
#include "backend/report/markup.hpp"
#include "backend/report/report.hpp"
#include "frontend/matlab/matlab.hpp"
#include "tests/support/catch.hpp"
#include "transform/network/derive_network.hpp"

namespace kpnc {
namespace {

using nlohmann::json;

struct Analysed {
  // The source has one argument, img, of 12 by 16 bytes.
  explicit Analysed(const std::string& text, const NetworkOptions& wanted = {})
      : source(std::make_shared<SourceFile>(SourceFile{"k.m", text})) {
    const FrontendOptions options{.arguments = {{.name = "img", .type = Kind::U8, .shape = {12, 16}}}};
    channels = json::parse(json_report(
        derive_network(find_dataflow(matlab::read_program(source, options)), wanted)))["channels"];
  }

  // The source from a place to the next closing parenthesis: "p(i-1,j)".
  std::string element_at(const json& place) const {
    const std::string_view rest = split_lines(source->text)
                                      .at(place["line"].get<size_t>() - 1)
                                      .substr(place["column"].get<size_t>() - 1);
    return std::string(rest.substr(0, rest.find(')') + 1));
  }

  // The reads that the channels from a process to itself serve: all of them, or those of at least so many
  // tokens.
  std::multiset<std::string> taps(int64_t least_size = 1) const {
    std::multiset<std::string> reads;
    for (const json& channel : channels) {
      if (channel["producer"] == channel["consumer"] && channel["size"] >= least_size)
        reads.insert(element_at(channel["read_at"]));
    }
    return reads;
  }

  std::shared_ptr<const SourceFile> source;
  json channels;
};

using Reads = std::multiset<std::string>;

TEST_CASE("each tap of a window names its own read") {
  const Analysed sobel(read_source(KPNC_SOURCE_DIR "/examples/sobel.m")->text);
  // The eighth read, p(i+1,j+1), is the pixel that has just arrived.
  CHECK(sobel.taps() ==
        Reads{"p(i-1,j-1)", "p(i,j-1)", "p(i+1,j-1)", "p(i-1,j)", "p(i+1,j)", "p(i-1,j+1)", "p(i,j+1)"});
  CHECK(sobel.taps(10) == Reads{"p(i+1,j-1)", "p(i+1,j)"});
}

TEST_CASE("a line buffer that only feeds another tap names that tap's read") {
  const Analysed diagonal(R"(function y = k(img)
y = zeros(12, 16, 'uint8');
for j = 2:16
  for i = 2:12
    y(i,j) = img(i,j) - img(i-1,j-1);
  end
end
end)");
  const Reads taps = diagonal.taps();
  CHECK(std::set(taps.begin(), taps.end()) == std::set<std::string>{"img(i-1,j-1)"});
}

TEST_CASE("a value that is read again keeps the place where it was written") {
  const Analysed outer(R"(function y = k(img)
v = img(:,1) + 1; w = img(1,:) + 1;
y = zeros(12, 16, 'uint8');
for j = 1:16
  for i = 1:12
    y(i,j) = v(i) * w(j);
  end
end
end)");
  REQUIRE(outer.taps().size() == 1);
  for (const json& channel : outer.channels) {
    if (channel["producer"] == channel["consumer"]) CHECK(channel["written_at"]["line"] == 2);
  }
}

TEST_CASE("a result is read by the function's signature") {
  const Analysed sobel(read_source(KPNC_SOURCE_DIR "/examples/sobel.m")->text);
  const json& output = sobel.channels.back();
  REQUIRE(output["consumer"] == "edges_out");
  CHECK(output["read_at"]["line"] == 1);
  CHECK(sobel.element_at(output["written_at"]) == "edges(i,j)");
}

TEST_CASE("zeros are written in their own line, and not by the loop that first needs them") {
  const Analysed sobel(read_source(KPNC_SOURCE_DIR "/examples/sobel.m")->text, {.is_plain = true});
  std::set<int> lines;
  for (const json& channel : sobel.channels) {
    if (channel["consumer"] == "edges_out") lines.insert(channel["written_at"]["line"].get<int>());
  }
  CHECK(lines == std::set{5, 10});
}

}  // namespace
}  // namespace kpnc
