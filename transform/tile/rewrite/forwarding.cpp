// The passes of temporaries.hpp that merge statements, inline temporaries and drop dead writes.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/dependences/dependences.hpp"
#include "analysis/math/affine.hpp"
#include "model/program/access.hpp"
#include "transform/tile/rewrite/merging.hpp"
#include "transform/tile/rewrite/reshape.hpp"
#include "transform/tile/rewrite/temporaries.hpp"
#include "transform/tile/schedule/order.hpp"
#include "transform/tile/schedule/statement_traits.hpp"

namespace kpnc::tile {
namespace {

// A producer that costs at most this may be recomputed at each of its reads.
constexpr int64_t kRepeatableCost = 2;
// The most reads of a merged statement. It bounds our comparisons of accesses, and the C compiler's time.
constexpr size_t kMostReads = 128;
constexpr unsigned long kBudgetPerFill = 300'000;

bool touches(const Statement& statement, size_t array) {
  return std::ranges::count(statement.reads, array, &Access::array) > 0 ||
         std::ranges::count(statement.writes, array, &Access::array) > 0;
}

bool is_in_same_body(const Statement& a, const Statement& b) {
  return a.counters.size() == b.counters.size() && common_loops(a, b) == a.counters.size();
}

// Whether a firing reads a scalar that it also writes.
bool is_recurrence(const Kernel& kernel, const Statement& statement) {
  return std::ranges::any_of(statement.reads, [&](const Read& read) {
    return kernel.arrays[read.array].dimensions.empty() && !read.keeps_old_value &&
           std::ranges::count(statement.writes, read.array, &Access::array) > 0;
  });
}

bool should_merge(const Program& program, const Statement& first, const Statement& second) {
  const Kernel& kernel = program.kernel;
  if (!is_in_same_body(first, second) || first.reads.size() + second.reads.size() > kMostReads) return false;
  // Keep a costly statement apart from a serial one, so that it can still go to several threads.
  const bool is_serial = is_recurrence(kernel, second) || !second.calls.empty();
  if (is_serial && cost_of(kernel, first) >= kHeavyCost / 4 && !is_recurrence(kernel, first)) return false;
  const bool are_linked = std::ranges::any_of(program.statements, [&](const Statement& other) {
    return is_in_same_body(first, other) && std::ranges::any_of(other.writes, [&](const Access& write) {
             return kernel.arrays[write.array].dimensions.empty() && touches(first, write.array) &&
                    touches(second, write.array);
           });
  });
  return are_linked && first.domain.is_equal(second.domain);
}

// Whether no array that the producer reads is written in its own nest or a later one.
bool has_lasting_operands(const Program& program, const Statement& producer) {
  return std::ranges::none_of(program.statements, [&](const Statement& other) {
    return other.position[0] >= producer.position[0] &&
           std::ranges::any_of(producer.reads, [&](const Read& read) {
             return std::ranges::count(other.writes, read.array, &Access::array) > 0;
           });
  });
}

bool is_fill(const Statement& statement) {
  return statement.writes.size() == 1 && statement.calls.empty() && !statement.counters.empty() &&
         statement.values[0]->op == Op::Constant;
}

// Whether the statement fills or copies a whole array, as `y = zeros(n)` and `y = x` do ahead of a loop over
// the interior.
bool presets_array(const Statement& statement) {
  return is_fill(statement) ||
         (statement.writes.size() == 1 && statement.calls.empty() && statement.implicit_rank > 0 &&
          statement.values[0]->op == Op::Operand && statement.reads.size() == 1 &&
          statement.reads[0].array != statement.writes[0].array);
}

// Whether the statement fills only thin sides, such as the zeros that pad an image.
bool fills_border(const Statement& statement) {
  return is_fill(statement) &&
         std::ranges::all_of(basic_sets(statement.domain), [&](const isl::basic_set& side) {
           for (size_t counter = 0; counter < statement.counters.size(); ++counter) {
             if (is_narrow(side, counter, kWidestBorder)) return true;
           }
           return false;
         });
}

// The producer's value as an expression in the reader. `source` maps each reading firing to the writing one.
ExprPtr forwarded(Statement& reader, const Statement& producer, const isl::pw_multi_aff& source) {
  return rewrite(producer.values, [&](const ExprPtr& node) {
    if (node->op == Op::Index) return add_index(reader, producer.indices[node->slot].pullback(source));
    if (node->op == Op::Test) return add_test(reader, producer.tests[node->slot].preimage(source));
    if (node->op != Op::Operand) return node;
    Read read = producer.reads[node->slot];
    read.element = read.element.pullback(source).coalesce();
    return add_read(reader, read, node->type);
  })[0];
}

bool is_worth_forwarding(const Program& program, const ArrayFlow& flow, const ArrayFlow::Edge& edge) {
  const Statement& producer = program.statements[edge.write.statement];
  if (producer.writes.size() != 1 || has_call(producer) || !has_lasting_operands(program, producer))
    return false;
  // In a reader with more loops, the producer's work would be repeated in the innermost loop, or its operands
  // read with a bad stride.
  if (program.statements[edge.read.statement].counters.size() > producer.counters.size() &&
      !producer.reads.empty())
    return false;
  const bool is_cheap = producer.reads.size() <= 1 && cost_of(program.kernel, producer) <= kRepeatableCost;
  return is_cheap || (flow.edges.size() == 1 && edge.pairs.is_single_valued());
}

// Replaces one read by its writers' expressions. `edges` has one entry for each writer that the read sees.
void substitute_read(Program& program, const std::vector<ArrayFlow::Edge>& edges) {
  const Site read = edges[0].read;
  Statement& reader = program.statements[read.statement];
  const isl::set reading = reader.reads[read.access].element.domain();
  ExprPtr value;
  for (const ArrayFlow::Edge& edge : edges) {
    const isl::pw_multi_aff source =
        edge.pairs.reverse().as_pw_multi_aff().gist_params(program.kernel.context).intersect_domain(reading);
    const ExprPtr written = forwarded(reader, program.statements[edge.write.statement], source);
    value =
        value ? make_op(Op::Select, {add_test(reader, source.domain().coalesce()), written, value}) : written;
  }
  rewrite_graph(reader, [&](const ExprPtr& node) {
    return node->op == Op::Operand && node->slot == read.access ? value : node;
  });
}

bool inline_array(Program& program, const ArrayFlow& flow) {
  if (flow.edges.empty() || !flow.initial_reads.empty()) return false;
  std::map<std::pair<size_t, size_t>, std::vector<ArrayFlow::Edge>> by_read;
  std::set<size_t, std::greater<>> producers;
  for (const ArrayFlow::Edge& edge : flow.edges) {
    if (!is_worth_forwarding(program, flow, edge)) return false;
    by_read[{edge.read.statement, edge.read.access}].push_back(edge);
    producers.insert(edge.write.statement);
  }
  // Choosing between writers is free only if all but one fill a border, since split_borders then takes the
  // choice out of the inner loop.
  for (auto& [read, edges] : by_read) {
    const auto others = std::stable_partition(edges.begin(), edges.end(), [&](const ArrayFlow::Edge& edge) {
      return fills_border(program.statements[edge.write.statement]);
    });
    if (edges.end() - others > 1) return false;
  }
  for (const auto& [read, edges] : by_read) substitute_read(program, edges);
  for (const auto& [read, edges] : by_read) drop_unused_reads(program.statements[read.first]);
  for (const size_t producer : producers)
    program.statements.erase(program.statements.begin() + static_cast<ptrdiff_t>(producer));
  return true;
}

// Whether the read serves nothing but that one write.
bool feeds_only(Statement statement, size_t read, size_t write) {
  statement.values.erase(statement.values.begin() + static_cast<ptrdiff_t>(write));
  return std::ranges::count(drop_unused_leaves(statement), read) == 0;
}

// Whether a value of the write reaches a result, or any read that does more than feed this same write.
bool is_live(const Statement& statement, const Site& write, const ArrayFlow& flow) {
  return std::ranges::count(flow.last_writes, write, &ArrayFlow::LastWrite::write) > 0 ||
         std::ranges::any_of(flow.edges, [&](const ArrayFlow::Edge& edge) {
           return edge.write == write && !(edge.read.statement == write.statement &&
                                           feeds_only(statement, edge.read.access, write.access));
         });
}

// Drops the firings of a fill or copy whose values are never used, unless the rest would need intricate
// loops.
void shrink_fill(Statement& fill, const Site& write, const ArrayFlow& flow, const isl::set& context) {
  const auto wanted = [&] {
    isl::set live = isl::set::empty(fill.domain.space());
    for (const ArrayFlow::LastWrite& last : flow.last_writes) {
      if (last.write == write) live = live.unite(last.firings);
    }
    for (const ArrayFlow::Edge& edge : flow.edges) {
      if (edge.write == write) live = live.unite(edge.pairs.domain());
    }
    return fill.domain.intersect_params(context).is_subset(live) ? fill.domain : live.coalesce();
  };
  const std::optional<isl::set> live = within_budget(kBudgetPerFill, wanted);
  if (!live || (live->involves_locals() && is_intricate(live->identity()))) return;
  fill.domain = *live;
  fill.writes[0].element = fill.writes[0].element.intersect_domain(*live);
  for (Read& read : fill.reads) read.element = read.element.intersect_domain(*live);
}

void drop_dead_writes(Program& program, size_t array, const ArrayFlow& flow) {
  for (size_t number = 0; number < program.statements.size(); ++number) {
    Statement& statement = program.statements[number];
    if (std::ranges::count(statement.writes, array, &Access::array) == 0) continue;
    const Statement before = statement;
    for (size_t at = before.writes.size(); at-- > 0;) {
      if (before.writes[at].array != array) continue;
      if (!is_live(before, {number, at}, flow)) {
        statement.writes.erase(statement.writes.begin() + static_cast<ptrdiff_t>(at));
        statement.values.erase(statement.values.begin() + static_cast<ptrdiff_t>(at));
      } else if (presets_array(before)) {
        shrink_fill(statement, {number, at}, flow, program.kernel.context);
      }
    }
    drop_unused_reads(statement);
  }
  std::erase_if(program.statements, [](const Statement& statement) {
    return statement.writes.empty() && statement.calls.empty();
  });
}

// Whether the statement is `y = y`, as `y = double(y)` is for a double.
bool copies_in_place(const Statement& statement) {
  return statement.writes.size() == 1 && statement.calls.empty() && statement.values[0]->op == Op::Operand &&
         is_same_access(statement.writes[0], statement.reads[statement.values[0]->slot]);
}

// Whether two nests can become one statement that loads less: the second reads only what the first reads or
// writes in the same firing.
bool are_siblings(const Program& program, const Statement& first, const Statement& second) {
  constexpr size_t kSmallestWindow = 3;
  const auto is_free = [&](const Statement& one) {
    const auto shares_nest = [&](const Statement& other) { return other.position[0] == one.position[0]; };
    return std::ranges::count_if(program.statements, shares_nest) == 1 && one.calls.empty() &&
           std::ranges::none_of(one.writes, [&](const Access& write) {
             return program.kernel.arrays[write.array].is_output ||
                    std::ranges::count(one.reads, write.array, &Access::array) > 0 ||
                    !write.element.as_map().is_injective();
           });
  };
  if (first.counters.size() != second.counters.size() || first.reads.size() < kSmallestWindow ||
      second.reads.empty() ||
      std::ranges::any_of(second.writes, [&](const Access& write) { return touches(first, write.array); }))
    return false;
  const auto is_at_hand = [&](const Read& read) {
    const auto is_same = [&](const Access& other) { return is_same_access(read, other); };
    return std::ranges::any_of(first.reads, is_same) || std::ranges::any_of(first.writes, is_same);
  };
  return std::ranges::all_of(second.reads, is_at_hand) && first.domain.is_equal(second.domain) &&
         is_free(first) && is_free(second);
}

}  // namespace

void merge_siblings(Program& program) {
  std::vector<Statement>& all = program.statements;
  for (size_t at = 1; at < all.size();) {
    const std::optional<Statement> both =
        are_siblings(program, all[at - 1], all[at]) ? merged(all[at - 1], all[at]) : std::nullopt;
    if (both) {
      all[at - 1] = *both;
      all.erase(all.begin() + static_cast<ptrdiff_t>(at));
    } else {
      ++at;
    }
  }
}

void merge_statements(Program& program) {
  std::vector<Statement> done;
  for (Statement statement : program.statements) {
    while (!done.empty() && should_merge(program, done.back(), statement)) {
      const std::optional<Statement> both = merged(done.back(), statement);
      if (!both) break;
      statement = *both;
      done.pop_back();
    }
    done.push_back(statement);
  }
  program.statements = done;
}

void inline_temporaries(Program& program, std::vector<Note>& explanation) {
  for (size_t at = 0; at < program.kernel.arrays.size(); ++at) {
    const Array& array = program.kernel.arrays[at];
    if (array.is_output || array.is_input || array.dimensions.empty()) continue;
    const std::optional<ArrayFlow> flow = find_array_flow(program, at);
    if (!flow || !inline_array(program, *flow)) continue;
    explanation.push_back(
        {array.location, fmt::format("{} is not stored, but computed where it is read", array.name)});
  }
}

void drop_dead_writes(Program& program) {
  std::erase_if(program.statements, copies_in_place);
  for (size_t at = program.kernel.arrays.size(); at-- > 0;) {
    const Array& array = program.kernel.arrays[at];
    const bool may_be_dead = std::ranges::any_of(program.statements, [&](const Statement& statement) {
      return std::ranges::count(statement.writes, at, &Access::array) > 0 &&
             (array.dimensions.empty() || presets_array(statement));
    });
    if (!may_be_dead) continue;
    if (const std::optional<ArrayFlow> flow = find_array_flow(program, at))
      drop_dead_writes(program, at, *flow);
  }
}

}  // namespace kpnc::tile
