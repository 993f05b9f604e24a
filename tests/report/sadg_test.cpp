#include <tinyxml2.h>

#include <algorithm>

#include "backend/report/report.hpp"
#include "frontend/sadg/notation.hpp"
#include "frontend/sadg/read_network.hpp"
#include "model/polyhedra/loop_nest.hpp"
#include "tests/support/catch.hpp"
#include "transform/network/derive_network.hpp"

namespace kpnc {
namespace {

std::string fixture(const std::string& name) {
  return read_source(KPNC_SOURCE_DIR "/tests/report/" + name)->text;
}

Prdg read_text(const std::string& text, const ParameterValues& fixed = {}) {
  return read_network(std::make_shared<SourceFile>(SourceFile{"net.kpn", text}), fixed);
}

isl::map map_of(const std::string& text) { return isl::map(isl_context(), text); }

struct Pair {
  size_t producer, consumer, operand;
  std::string mapping;
};

Network network_of(const std::vector<std::string>& domains, const std::vector<Pair>& pairs) {
  Prdg graph{
      {.name = "k", .parameters = {"N"}, .context = isl::set(isl_context(), "[N] -> { : 3 <= N <= 50 }")}};
  for (const std::string& domain : domains) {
    Node node{{.name = "S" + std::to_string(graph.nodes.size()),
               .domain = isl::set(isl_context(), "[N] -> " + domain)}};
    node.counters.assign(rank_of(node.domain), {"i"});
    node.values = {make_constant(Kind::U8)};
    node.labels = {std::nullopt};
    node.operands = {Kind::U8, Kind::U8};
    graph.nodes.push_back(node);
  }
  for (const auto& [producer, consumer, operand, mapping] : pairs) {
    graph.edges.push_back({producer, 0, consumer, operand,
                           map_of("[N] -> " + mapping)
                               .intersect_domain(graph.nodes[consumer].domain)
                               .intersect_range(graph.nodes[producer].domain)
                               .intersect_params(graph.kernel.context)});
  }
  return derive_network(graph, {.is_plain = true, .wants_one_schedule = true});
}

using Firing = std::pair<std::string, std::vector<int64_t>>;

// Runs an <ast> as ESPAM would.
void run_ast(const tinyxml2::XMLElement* parent, ParameterValues& values, const Network& network,
             std::vector<Firing>& firings) {
  for (const auto* child = parent->FirstChildElement(); child != nullptr;
       child = child->NextSiblingElement()) {
    const auto value = [&](const char* attribute) {
      const auto lookup = [&](const std::string& name) {
        return isl::pw_aff(constant_on(0, values.at(name)));
      };
      return *constant_of(sadg::parse_expression(child->Attribute(attribute), 0, lookup, {}));
    };
    if (const char* iterator = child->Attribute("iterator")) {
      const int64_t last = value("UB");
      for (int64_t at = value("LB"); at <= last; at += child->IntAttribute("stride")) {
        values[iterator] = at;
        run_ast(child, values, network, firings);
      }
      values.erase(iterator);
    } else if (const char* node = child->Attribute("node")) {
      firings.push_back({node, {}});
      for (size_t at = 0; at < rank_of(std::ranges::find(network.processes, node, &Process::name)->domain);
           ++at)
        firings.back().second.push_back(values.at("c" + std::to_string(at)));
    } else {
      const int64_t difference = value("LHS") - value("RHS");
      if (difference == 0 || difference * child->IntAttribute("sign") > 0)
        run_ast(child, values, network, firings);
    }
  }
}

void check_ast(const std::string& text, const Network& network, ParameterValues sizes) {
  std::vector<std::pair<std::vector<int64_t>, Firing>> timed;
  for (const Process& process : network.processes) {
    const isl::set pairs = fix_parameters(flat_pairs(process.time->intersect_domain(process.domain)), sizes);
    const auto rank = static_cast<ptrdiff_t>(rank_of(process.domain));
    for (NestWalker walk(loop_nest(pairs, all_parameters())); !walk.is_done(); walk.advance()) {
      const std::vector<int64_t>& both = walk.point();
      timed.push_back(
          {{both.begin() + rank, both.end()}, {process.name, {both.begin(), both.begin() + rank}}});
    }
  }
  std::ranges::sort(timed);
  std::vector<Firing> expected;
  for (const auto& [time, firing] : timed) expected.push_back(firing);

  tinyxml2::XMLDocument document;
  REQUIRE(document.Parse(text.c_str()) == tinyxml2::XML_SUCCESS);
  std::vector<Firing> firings;
  run_ast(document.RootElement()->FirstChildElement("ast"), sizes, network, firings);
  CHECK(firings == expected);
}

std::string check_round_trip(const Network& network) {
  const std::string text = sadg_report(network);
  INFO(text);
  const Network back = derive_network(read_text(text), {.is_plain = true});
  REQUIRE(back.channels.size() == network.channels.size());
  for (size_t at = 0; at < back.channels.size(); ++at) {
    const Channel& was = network.channels[at];
    const Channel& is = back.channels[at];
    CHECK(is.name == was.name);
    CHECK(is.producer == was.producer);
    CHECK(is.token == was.token);
    CHECK(is.is_order_only == was.is_order_only);
    CHECK(is.declared_size == was.size.constant());
    CHECK(is.classification.type_name() == was.classification.type_name());
    if (was.mapping.range_tuple_dim() > 0) CHECK(is.mapping.is_equal(was.mapping));
  }
  check_ast(text, network, {{"N", 3}});
  check_ast(text, network, {{"N", 8}});
  return text;
}

TEST_CASE("SADG gives one channel for edges of one name, and recovers repeated reads") {
  const Network network = derive_network(read_text(fixture("rows.sadg")), {.is_plain = true});
  REQUIRE(network.channels.size() == 2);
  const Channel& gain = network.channels[0];
  CHECK(gain.mapping.is_equal(
      map_of("[N] -> { [i, j] -> [2 * floor(i / 2), 0] : 0 <= i, j < N and 2 <= N <= 64 }")));
  CHECK(gain.classification.type_name() == "IOM+");
  CHECK(gain.token == Type(Kind::F32));
  CHECK(gain.size == 64);
  CHECK(network.channels[1].classification.type_name() == "OOM-");
  CHECK(network.channels[1].token.name() == "Pixel");
  CHECK(read_text(fixture("rows.sadg"), {{"N", 3}})
            .edges[1]
            .mapping.is_equal(map_of("{ [i, j] -> [j, i] : 0 <= i, j < 3 }")));
  CHECK_THROWS_AS(read_text(fixture("rows.sadg"), {{"N", 65}}), UserError);
  CHECK_THROWS_AS(read_text(fixture("rows.sadg"), {{"M", 3}}), UserError);
}

TEST_CASE("Compaan's links run from the reader to the writer") {
  std::string text = "\uFEFF" + fixture("table.xml");
  std::ranges::replace(text, '\n', '\r');
  const Prdg graph = read_text(text);
  CHECK(graph.nodes[0].location.line == 5);
  REQUIRE(graph.edges.size() == 1);
  CHECK(graph.nodes[graph.edges[0].producer].name == "load");
  CHECK(graph.nodes[1].operands[0].name() == "Table");
  CHECK(graph.edges[0].mapping.is_equal(
      map_of("[N] -> { [k, j] -> [3k] : 1 <= k <= N and 1 <= j <= 4 and 2 <= N <= 9 }")));
}

TEST_CASE("a faulty network file gets an error at the line of the fault") {
  struct Damage {
    std::string from, to, cause;
    int line;
  };
  const std::vector<Damage> damages = {
      {"</outport>", "</inport>", "malformed XML", 8},
      {"lb=\"2\"", "lb=2", "malformed XML", 6},
      {"lb=\"2\"", "lb=\"two\"", "expected an integer", 6},
      {"lb=\"2\"", "lb=\"65\"", "no values", 6},
      {"[1, 1, -1, 0]", "[1, 1, -1]", "has 3 entries, not 4", 21},
      {"[1, 1, -1, 0]", "[1 1 -1 0]", "expected ','", 21},
      {"[1, 1, -1, 0]", "[2, 1, -1, 0]", "starts with 2", 21},
      {"[1, 1, -1, 0]", "[1, 1, -1, -1]",
       "at c0 = 0, c1 = 0 with N = 2, node use reads a token that is never", 53},
      {"div(c0,2)", "div(c7,2)", "c7 is not an index", 13},
      {"div(c0,2)", "div(c0,0)", "positive divisor", 13},
      {"div(c0,2)", "1/2*c0", "not always an integer", 13},
      {"dynamicControl=\"\"", "dynamicControl=\"d\"", "depends on data", 11},
      {"; 1, -1, 0, 1, -1;", ";", "never stops", 7},
      {"name=\"use\"", "name=\"make\"", "two nodes", 43},
      {"toPort=\"gain_in\"", "toPort=\"gain_out\"", "needs an input port", 79},
      {"sticky_fifo", "queue", "not a type of channel", 80},
      {"[1, 0, 0, 0; 0, 0, 0, 0]", "[1, 0, 0, 0]", "has 1 rows", 81},
      {"<mapping", "<map", "has no <mapping>", 79},
      {"<sadg>", std::string("<sadg>\0", 7), "UTF-16", 0},
  };
  for (const auto& [from, to, cause, line] : damages) {
    std::string text = fixture("rows.sadg");
    text.replace(text.find(from), from.size(), to);
    try {
      read_text(text);
      FAIL("accepted " << to);
    } catch (const UserError& error) {
      INFO(error.what());
      CHECK(error.cause.find(cause) != std::string::npos);
      CHECK(error.location.line == line);
    }
  }
  const std::string whole = fixture("table.xml");
  for (size_t length = 0; length + 2 < whole.size(); length += 7)
    CHECK_THROWS_AS(read_text(whole.substr(0, length)), UserError);
}

TEST_CASE("all four types of channel read back from our SADG") {
  Network network =
      network_of({"{ [i, j] : 0 <= i, j < N }", "{ [i, j] : 0 <= i, j < N }", "{ [i, j] : 0 <= j <= i < N }"},
                 {{0, 1, 0, "{ [i, j] -> [j, i] }"},
                  {0, 1, 1, "{ [i, j] -> [i, 0] }"},
                  {1, 2, 0, "{ [i, j] -> [j, 0] }"},
                  {2, 2, 1, "{ [i, j] -> [i, j - 1] }"},
                  {0, 2, 1, "{ [i, 0] -> [i, 1] }"}});
  network.channels[4].is_order_only = true;
  network.channels[0].name = "<\"&>";
  const std::string text = check_round_trip(network);
  for (const char* type : {"\"fifo", "BroadcastInOrder", "GenericOutOfOrder", "BroadcastOutOfOrder"})
    CHECK(text.find(type) != std::string::npos);
  CHECK(text.find("<invar") == std::string::npos);
}

TEST_CASE("strides, holes and scalars read back from our SADG") {
  check_round_trip(network_of({"{ [] }", "{ [i] : 0 <= i < 3N and i mod 3 = 1 }",
                               "{ [i, j] : 0 <= i, j < N and (i = 0 or (i + floor(j / 2)) mod 3 > 0) }"},
                              {{0, 1, 0, "{ [i] -> [] }"},
                               {1, 2, 0, "{ [i, j] -> [3 * floor(min(i, j) / 2) + 1] }"},
                               {1, 2, 1, "{ [i, j] -> [i / 2] : j = 0 }"}}));
}

TEST_CASE("a token that is held while another port sets the argument has its own variable") {
  const std::string text = check_round_trip(
      network_of({"{ [i] : 0 <= i < N }", "{ [i, j] : 0 <= i < N and 0 <= j < 5 }"},
                 {{0, 1, 0, "{ [i, j] -> [i] : j = 0 or j = 3 }"}, {0, 1, 0, "{ [i, 1] -> [i] }"}}));
  CHECK(text.find("<invar") != std::string::npos);
}

}  // namespace
}  // namespace kpnc
