#include "transform/ranks/nests.hpp"

#include <fmt/core.h>
#include <isl/aff.h>

#include <algorithm>

#include "model/program/array_data.hpp"
#include "transform/tile/rewrite/reshape.hpp"

namespace kpnc::ranks {
namespace {

void drop_outer_loops(Statement& statement, const std::vector<std::string>& outer) {
  if (outer.empty()) return;
  const size_t rank = statement.counters.size() - outer.size();
  std::vector<isl::pw_aff> old_counters;
  for (const std::string& variable : outer) old_counters.push_back(parameter_aff(variable));
  for (size_t at = 0; at < rank; ++at) old_counters.emplace_back(coordinate(rank, at));
  tile::change_counters(statement, tuple_of(tuple_space(rank).universe_set(), old_counters).as_multi_aff());
  statement.implicit_rank = std::min(statement.implicit_rank, rank);
  statement.counters.erase(statement.counters.begin(), statement.counters.begin() + std::ssize(outer));
  statement.position.erase(statement.position.begin(), statement.position.begin() + std::ssize(outer));
}

void add_sides(Nest& nest, const Home& home, size_t array) {
  const Array& declared = nest.program.kernel.arrays[array];
  for (size_t at = 0; at < declared.dimensions.size(); ++at) {
    const bool varies = home.cutting ? home.cutting->dimension == at
                                     : home.original && constant_of(declared.dimensions[at].extent) != 1;
    if (!varies) continue;
    nest.sides.push_back({array, at, fmt::format("{}_first@{}_{}", declared.name, array, at),
                          fmt::format("{}_count@{}_{}", declared.name, array, at)});
  }
}

void address_again(const Kernel& kernel, const std::set<size_t>& arrays, const isl::set& firings,
                   const Access& access, Address& address) {
  if (arrays.contains(access.array))
    address.offset =
        offset_of(kernel, access.array, access.element, access.element.domain().intersect(firings));
}

}  // namespace

Nest make_nest(const SplitPlan& plan, const std::vector<Statement>& statements,
               const std::set<size_t>& temporaries, const std::vector<std::string>& outer,
               const std::vector<std::pair<std::string, std::string>>& ranges) {
  Nest nest{{plan.kernel}};
  Kernel& kernel = nest.program.kernel;
  kernel.arguments = kernel.results = {};
  kernel.packed_arguments = kernel.packed_results = {};
  kernel.parameters.insert(kernel.parameters.end(), outer.begin(), outer.end());
  for (const auto& [low, high] : ranges) {
    kernel.parameters.insert(kernel.parameters.end(), {low, high});
    kernel.context = kernel.context.intersect(parameter_aff(low).le_set(parameter_aff(high)));
  }
  std::set<size_t> touched, written;
  for (Statement statement : statements) {
    drop_outer_loops(statement, outer);
    if (statement.domain.intersect_params(kernel.context).is_empty()) continue;
    for (const Access& read : statement.reads) touched.insert(read.array);
    for (const Access& write : statement.writes) written.insert(*touched.insert(write.array).first);
    nest.program.statements.push_back(statement);
  }
  for (size_t at = 0; at < kernel.arrays.size(); ++at) {
    kernel.arrays[at].is_input = !temporaries.contains(at);
    kernel.arrays[at].is_output = !temporaries.contains(at) && written.contains(at);
  }
  for (const size_t array : touched) {
    if (!temporaries.contains(array)) nest.given.insert(array);
    add_sides(nest, plan.homes[array], array);
  }
  return nest;
}

void add_tiles(Nest& nest, const TileOptions& options) {
  TilePlan& tiles = nest.tiles.emplace(plan_tiles(nest.program, options));
  std::set<size_t> moved;
  for (const auto& [array, at, first, count] : nest.sides) {
    tiles.kernel.parameters.insert(tiles.kernel.parameters.end(), {first, count});
    Dimension& dimension = tiles.kernel.arrays[array].dimensions[at];
    const Dimension& whole = nest.program.kernel.arrays[array].dimensions[at];
    // Leave a temporary alone if the tile plan has already shrunk it.
    if (tiles.storage[array].is_private ||
        isl_pw_aff_plain_is_equal(dimension.first.get(), whole.first.get()) != isl_bool_true)
      continue;
    dimension = {parameter_aff(first), parameter_aff(count)};
    moved.insert(array);
  }
  for (const size_t array : moved) tiles.storage[array].length = element_count(tiles.kernel, array);
  for (TileStatement& statement : tiles.statements) {
    const isl::set firings = statement.domain.intersect_params(tiles.kernel.context);
    for (size_t at = 0; at < statement.reads.size(); ++at)
      address_again(tiles.kernel, moved, firings, statement.reads[at], statement.read_addresses[at]);
    for (size_t at = 0; at < statement.writes.size(); ++at)
      address_again(tiles.kernel, moved, firings, statement.writes[at], statement.write_addresses[at]);
  }
}

}  // namespace kpnc::ranks
