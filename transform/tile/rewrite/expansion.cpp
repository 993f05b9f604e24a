// expand_temporaries of temporaries.hpp: scalar and array expansion.
#include <algorithm>
#include <map>
#include <numeric>

#include "analysis/dependences/dependences.hpp"
#include "analysis/dependences/distance.hpp"
#include "model/program/access.hpp"
#include "transform/tile/rewrite/reshape.hpp"
#include "transform/tile/rewrite/temporaries.hpp"
#include "transform/tile/schedule/statement_traits.hpp"

namespace kpnc::tile {
namespace {

// Writes and reads that are connected by the flow of values. Each web could be a variable of its own.
struct Web {
  std::set<Site> writes;
  std::set<Site> reads;
};

std::vector<Web> webs_of(const ArrayFlow& flow) {
  std::vector<Web> webs;
  for (const ArrayFlow::Edge& edge : flow.edges) {
    Web joined{{edge.write}, {edge.read}};
    std::erase_if(webs, [&](const Web& web) {
      if (!web.writes.contains(edge.write) && !web.reads.contains(edge.read)) return false;
      joined.writes.insert(web.writes.begin(), web.writes.end());
      joined.reads.insert(web.reads.begin(), web.reads.end());
      return true;
    });
    webs.push_back(joined);
  }
  return webs;
}

// How many outer loops carry no value of the web from one iteration to another.
size_t private_depth(const Program& program, const ArrayFlow& flow, const Web& web) {
  size_t depth = SIZE_MAX;
  for (const ArrayFlow::Edge& edge : flow.edges) {
    if (!web.writes.contains(edge.write)) continue;
    depth = std::min(depth, common_loops(program.statements[edge.write.statement],
                                         program.statements[edge.read.statement]));
    for (size_t level = 0; level < depth; ++level) {
      if (!edge.pairs.is_subset(without_step_along(edge.pairs, level))) depth = level;
    }
  }
  return depth;
}

// The loops whose counters become new subscripts, at most `most` of them. The one that should vary fastest in
// memory comes last.
std::vector<size_t> loops_to_expand(const Program& program, const Web& web, size_t array, size_t depth,
                                    size_t most) {
  std::vector<size_t> loops(depth);
  std::iota(loops.begin(), loops.end(), 0);
  std::set<size_t> statements;
  for (const Site& site : web.reads) statements.insert(site.statement);
  for (const Site& site : web.writes) {
    statements.insert(site.statement);
    const Statement& statement = program.statements[site.statement];
    const std::vector<Stride> strides = strides_of(program.kernel, statement, statement.writes[site.access]);
    std::erase_if(loops, [&](size_t loop) { return strides[loop] != Stride::None; });
  }
  if (loops.size() > most) loops.erase(loops.begin(), loops.end() - static_cast<ptrdiff_t>(most));
  std::vector<int> costs(depth);
  for (const size_t number : statements) {
    Statement others = program.statements[number];
    std::erase_if(others.reads, [&](const Read& read) { return read.array == array; });
    const std::vector<int> walking = walking_costs(program.kernel, others);
    for (size_t loop = 0; loop < depth; ++loop) costs[loop] += walking[loop];
  }
  std::ranges::stable_sort(loops, std::greater(), [&](size_t loop) { return costs[loop]; });
  return loops;
}

// Joins the new subscripts to the old ones, such that the new vary more slowly in memory.
template <typename Item>
std::vector<Item> laid_out(Notation notation, std::vector<Item> added, std::vector<Item> old) {
  if (notation == Notation::C) {
    old.insert(old.begin(), added.begin(), added.end());
  } else {
    old.insert(old.end(), added.rbegin(), added.rend());
  }
  return old;
}

void redirect(Access& access, size_t array, const std::vector<size_t>& loops, Notation notation) {
  const isl::set firings = access.element.domain();
  std::vector<isl::pw_aff> added, old;
  for (const size_t loop : loops) added.emplace_back(coordinate(rank_of(firings), loop));
  for (unsigned at = 0; at < access.element.as_map().range_tuple_dim(); ++at)
    old.push_back(access.element.at(static_cast<int>(at)));
  access.array = array;
  access.element = tuple_of(firings, laid_out(notation, added, old));
}

size_t add_expanded_array(Program& program, const Web& web, size_t array, const std::vector<size_t>& loops) {
  Kernel& kernel = program.kernel;
  isl::set iterations = isl::set::empty(tuple_space(loops.size()));
  for (const Site& site : web.writes) {
    const isl::set& domain = program.statements[site.statement].domain;
    iterations = iterations.unite(domain.apply(pick(rank_of(domain), loops).as_map()));
  }
  Array copies = kernel.arrays[array];
  copies.is_input = copies.is_output = false;
  const isl::set used = iterations.intersect_params(kernel.context).coalesce();
  copies.dimensions = laid_out(kernel.notation, bounding_box(used), copies.dimensions);
  kernel.arrays.push_back(copies);
  const size_t expanded = kernel.arrays.size() - 1;
  for (const Site& site : web.reads)
    redirect(program.statements[site.statement].reads[site.access], expanded, loops, kernel.notation);
  for (const Site& site : web.writes)
    redirect(program.statements[site.statement].writes[site.access], expanded, loops, kernel.notation);
  return expanded;
}

// A statement to go right after `writer`, which copies the values of its last firings back to the original
// output.
Statement copy_out(const Statement& writer, Access from, Access to, const isl::set& firings,
                   const Type& type) {
  Statement copy{{.name = writer.name + "_last",
                  .location = writer.location,
                  .domain = firings,
                  .counters = writer.counters,
                  .values = {make_leaf(Op::Operand, type, 0)}}};
  from.element = from.element.intersect_domain(firings);
  to.element = to.element.intersect_domain(firings);
  copy.reads = {Read{from}};
  copy.writes = {to};
  copy.position = writer.position;
  return copy;
}

void expand_array(Program& program, size_t array, size_t most_loops, const std::set<Lifetime>& except,
                  std::vector<Expansion>& expansions) {
  const std::optional<ArrayFlow> found = find_array_flow(program, array);
  if (!found) return;
  const ArrayFlow& flow = *found;
  const std::vector<Web> webs = webs_of(flow);
  const Array original = program.kernel.arrays[array];
  std::map<Site, Statement, std::greater<>> copies;
  for (const Web& web : webs) {
    if (std::ranges::any_of(flow.initial_reads, [&](const Site& read) { return web.reads.contains(read); }))
      continue;
    const Lifetime lifetime{array, program.statements[web.writes.begin()->statement].name};
    const std::vector<size_t> loops = loops_to_expand(program, web, array, private_depth(program, flow, web),
                                                      except.contains(lifetime) ? 0 : most_loops);
    if (loops.empty() && (webs.size() == 1 || !original.dimensions.empty())) continue;
    std::map<Site, Access> old_writes;
    for (const Site& site : web.writes)
      old_writes.emplace(site, program.statements[site.statement].writes[site.access]);
    const size_t expanded = add_expanded_array(program, web, array, loops);
    for (const auto& [site, firings] : flow.last_writes) {
      if (!web.writes.contains(site)) continue;
      const Statement& writer = program.statements[site.statement];
      copies.emplace(
          site, copy_out(writer, writer.writes[site.access], old_writes.at(site), firings, original.type));
    }
    if (!loops.empty())
      expansions.push_back({lifetime, expanded, program.statements[web.writes.begin()->statement].location});
  }
  // Insert from the last to the first, so that the positions of those still to come stay valid.
  for (const auto& [site, copy] : copies) insert_after(program, copy);
}

// Whether the array is written outside all loops, or in a loop whose counter its subscripts ignore.
bool is_reused(const Program& program, size_t array) {
  return std::ranges::any_of(program.statements, [&](const Statement& statement) {
    return std::ranges::any_of(statement.writes, [&](const Access& write) {
      return write.array == array &&
             (statement.counters.empty() ||
              std::ranges::count(strides_of(program.kernel, statement, write), Stride::None) > 0);
    });
  });
}

bool is_small(const Array& array) {
  constexpr int64_t kLongestSmall = 64;
  return std::ranges::all_of(array.dimensions, [](const Dimension& dimension) {
    return constant_of(dimension.extent).value_or(INT64_MAX) <= kLongestSmall;
  });
}

}  // namespace

size_t highest_rank(const Kernel& kernel) {
  size_t rank = 1;
  for (const Array& array : kernel.arrays) rank = std::max(rank, long_dimensions(array));
  return rank;
}

size_t long_dimensions(const Array& array) {
  return static_cast<size_t>(std::ranges::count_if(
      array.dimensions, [](const Dimension& dimension) { return constant_of(dimension.extent) != 1; }));
}

std::vector<Expansion> expand_temporaries(Program& program, const std::set<Lifetime>& except) {
  std::vector<Expansion> expansions;
  const size_t highest = highest_rank(program.kernel);
  const size_t count = program.kernel.arrays.size();
  for (size_t at = 0; at < count; ++at) {
    const Array& array = program.kernel.arrays[at];
    // Copying a large array for each step of a time loop would only multiply the memory.
    const bool is_scratch = is_small(array) && (array.dimensions.empty() || !array.is_output);
    const size_t most_loops = is_scratch ? SIZE_MAX : highest - long_dimensions(array);
    if (most_loops > 0 && is_reused(program, at)) expand_array(program, at, most_loops, except, expansions);
  }
  return expansions;
}

}  // namespace kpnc::tile
