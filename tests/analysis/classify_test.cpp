#include "analysis/channels/classify.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <set>

#include "model/polyhedra/loop_nest.hpp"
#include "tests/support/catch.hpp"

namespace kpnc {
namespace {

using Point = std::vector<int64_t>;

isl::map relation(const std::string& text) { return isl::map(isl_context(), text); }

std::string verdict(const std::string& mapping, Classifier classifier = Classifier::Hierarchical) {
  const Classification found = classify(relation(mapping), classifier);
  return fmt::format("{} {} {}", found.type_name(), name_of(found.order_decided_by),
                     name_of(found.multiplicity_decided_by));
}

// Reading firing -> writing firing, from isl's own enumeration.
std::map<Point, Point> list_reads(const isl::map& mapping, const ParameterValues& parameters) {
  std::map<Point, Point> reads;
  fix_parameters(flat_pairs(mapping), parameters).foreach_point([&](const isl::point& point) {
    Point read, write;
    const isl::multi_val values = point.multi_val();
    for (unsigned at = 0; at < values.size(); ++at) {
      (at < mapping.domain_tuple_dim() ? read : write).push_back(to_int(values.at(static_cast<int>(at))));
    }
    reads[read] = write;
  });
  return reads;
}

std::string type_by_listing(const std::map<Point, Point>& reads) {
  std::vector<Point> tokens;
  for (const auto& [read, token] : reads) tokens.push_back(token);
  const bool is_repeated = std::set(tokens.begin(), tokens.end()).size() < tokens.size();
  return std::string(std::is_sorted(tokens.begin(), tokens.end()) ? "IOM" : "OOM") +
         (is_repeated ? '+' : '-');
}

// A nest of up to three loops, with triangles, strides and equalities, and an affine mapping from it.
std::string random_pair(std::mt19937& random) {
  const auto pick_from = [&](int low, int high) {
    return low + static_cast<int>(random() % static_cast<unsigned>(high - low + 1));
  };
  const int depth = pick_from(1, 3);
  const auto sum = [&](int loops) {
    std::string text = std::to_string(pick_from(-2, 2));
    for (int at = 0; at < loops; ++at) {
      if (pick_from(0, 1) == 0) text += fmt::format(" + {}*x{}", pick_from(-1, 3), at);
    }
    return text;
  };
  std::string readers, writers, constraints = "3 <= N <= 6";
  for (int at = 0; at < depth; ++at) {
    readers += fmt::format("{}x{}", at == 0 ? "" : ", ", at);
    constraints += fmt::format(" and {} <= x{} <= {}", pick_from(0, 3) == 0 ? sum(at) : "0", at,
                               pick_from(0, 1) == 0 ? "N" : "3");
    if (pick_from(0, 5) == 0) constraints += fmt::format(" and x{} mod {} = 0", at, pick_from(2, 3));
  }
  if (pick_from(0, 3) == 0) constraints += fmt::format(" and x{} = {}", depth - 1, sum(depth - 1));
  for (int at = 0, count = pick_from(1, 3); at < count; ++at) {
    const std::string plain = at < depth && pick_from(0, 1) == 0 ? fmt::format("x{}", at) : sum(depth);
    const int form = pick_from(0, 9);
    writers += (at == 0 ? "" : ", ") + (form == 0   ? fmt::format("floor(({})/2)", plain)
                                        : form == 1 ? fmt::format("({}) mod 3", plain)
                                                    : plain);
  }
  return fmt::format("[N] -> {{ [{}] -> [{}] : {} }}", readers, writers, constraints);
}

TEST_CASE("matrix tests settle the regular pairs, and witnesses the others") {
  const std::string square = ": N >= 8 and 1 <= x <= N and 1 <= y <= N";
  CHECK(verdict("[N] -> { [x, y] -> [x, y] " + square + " }") == "IOM- matrix matrix");
  CHECK(verdict("[N] -> { [x, y] -> [y, x] " + square + " }") == "OOM- witness matrix");
  CHECK(verdict("[N] -> { [x, y] -> [x] " + square + " }") == "IOM+ matrix witness");
  CHECK(verdict("[N] -> { [x, y] -> [y] " + square + " }") == "OOM+ witness witness");
  CHECK(verdict("[N] -> { [x, y] -> [y, x] " + square + " and x = y }") == "IOM- matrix matrix");
  CHECK(verdict("[N] -> { [x, y] -> [y, x] " + square + " and x = 2y }") == "IOM- matrix matrix");
  CHECK(verdict("[N] -> { [x, y] -> [y, x] " + square + " and x + y = N + 1 }") == "OOM- witness matrix");
  CHECK(verdict("{ [] -> [] }") == "IOM- matrix matrix");
}

TEST_CASE("only ILP sees that narrow bounds keep a singular matrix injective") {
  CHECK(verdict("[N] -> { [x, y] -> [4x + y] : 0 <= x < N and 1 <= y <= 4 }") == "IOM- ilp ilp");
}

TEST_CASE("a step along the matrix's kernel finds a shared token far from the loops' ends") {
  CHECK(verdict("{ [x, y] -> [100x + y] : 0 <= x < 50 and 0 <= y <= 149 }") == "OOM+ witness witness");
}

TEST_CASE("the paper's scheme leaves every yes, and every singular matrix, to ILP") {
  const std::string square = ": 1 <= x <= 9 and 1 <= y <= 9 }";
  CHECK(verdict("{ [x, y] -> [x, y] " + square, Classifier::Paper) == "IOM- matrix matrix");
  CHECK(verdict("{ [x, y] -> [y, x] " + square, Classifier::Paper) == "OOM- ilp matrix");
  CHECK(verdict("{ [x, y] -> [x] " + square, Classifier::Paper) == "IOM+ ilp ilp");
  CHECK(verdict("{ [x, y] -> [x, y] " + square, Classifier::Ilp) == "IOM- ilp ilp");
}

TEST_CASE("a union of pieces in order can be out of order") {
  CHECK(verdict("{ [x] -> [x + 4] : 0 <= x < 4; [x] -> [x - 4] : 4 <= x < 8 }").starts_with("OOM-"));
}

TEST_CASE("random pairs get the type that listing their reads gives, and true evidence") {
  std::mt19937 random(1);
  for (int round = 0; round < 400; ++round) {
    const std::string text = random_pair(random);
    INFO(text);
    const isl::map mapping = relation(text);
    if (mapping.is_empty()) continue;
    bool is_in_order_always = true;
    bool is_shared_ever = false;
    for (int64_t size = 3; size <= 6; ++size) {
      const std::string listed = type_by_listing(list_reads(mapping, {{"N", size}}));
      is_in_order_always = is_in_order_always && listed[0] == 'I';
      is_shared_ever = is_shared_ever || listed[3] == '+';
    }
    for (const Classifier classifier : {Classifier::Hierarchical, Classifier::Paper, Classifier::Ilp}) {
      const Classification found = classify(mapping, classifier);
      REQUIRE(found.is_in_order == is_in_order_always);
      REQUIRE(found.has_multiplicity == is_shared_ever);
      for (const std::optional<ReadPair>& pair : {found.crossing, found.sharing}) {
        if (!pair) continue;
        const std::map<Point, Point> reads = list_reads(mapping, pair->parameters);
        REQUIRE(pair->first_read < pair->second_read);
        REQUIRE(reads.at(pair->first_read) == pair->first_write);
        REQUIRE(reads.at(pair->second_read) == pair->second_write);
      }
      if (found.crossing) REQUIRE(found.crossing->second_write < found.crossing->first_write);
      if (found.sharing) REQUIRE(found.sharing->second_write == found.sharing->first_write);
    }
  }
}

TEST_CASE("loop nests visit and count exactly the points of random sets") {
  std::mt19937 random(2);
  for (int round = 0; round < 200; ++round) {
    const std::string text = random_pair(random);
    INFO(text);
    // The writers of a random mapping make sets with holes.
    const isl::set points = relation(text).range();
    const std::map<Point, Point> listed = list_reads(points.identity(), {{"N", 5}});
    NestWalker walker(at_sizes(loop_nest(points, all_parameters()), {{"N", 5}}));
    for (const auto& [point, same] : listed) {
      REQUIRE(!walker.is_done());
      REQUIRE(walker.point() == point);
      walker.advance();
    }
    REQUIRE(walker.is_done());
    REQUIRE(count_points(fix_parameters(points, {{"N", 5}})) == static_cast<int64_t>(listed.size()));
  }
}

}  // namespace
}  // namespace kpnc
