#include "transform/network/rate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/dependences/dependences.hpp"
#include "model/polyhedra/loop_nest.hpp"
#include "model/program/access.hpp"
#include "transform/network/stripe_network.hpp"
#include "transform/tile/rewrite/unrolled_body.hpp"

namespace kpnc {
namespace {

constexpr int64_t kMostCopies = 2048;
constexpr unsigned long kBudgetPerBody = 60'000'000;

double frames_taken(const isl::set& firings, int64_t cycles, const ParameterValues& sizes) {
  return static_cast<double>(count_points(fix_parameters(firings, sizes)).value_or(0)) /
         static_cast<double>(cycles);
}

ExprPtr load_for(const Kernel& kernel, Statement& statement, const Read& read, const ParameterValues& sizes) {
  const Array& array = kernel.arrays[read.array];
  const std::vector<int64_t> shape = shape_at(kernel, read.array, sizes);
  const size_t rank = statement.counters.size();
  isl::pw_aff offset = constant_on(rank, 0);
  for (size_t step = 0; step < shape.size(); ++step) {
    const size_t at = kernel.notation == Notation::C ? step : shape.size() - 1 - step;
    offset = offset.scale(shape[at])
                 .add(read.element.at(static_cast<int>(at)))
                 .sub(extend(array.dimensions[at].first, rank));
  }
  return make_load(read.array, array.type, make_bool(true),
                   {add_index(statement, offset.gist(statement.domain))}, read.location);
}

}  // namespace

void read_from_registers(Program& program, const StreamWishes& wishes, const ParameterValues& sizes) {
  const Kernel& kernel = program.kernel;
  const auto is_register = [&](size_t array) {
    const Binding* argument = binding_of(kernel, array, false);
    return argument != nullptr && wishes.registers.contains(argument->name);
  };
  for (size_t array = 0; array < kernel.arrays.size(); ++array) {
    if (!is_register(array)) continue;
    const auto is_written = [&](const Statement& statement) {
      return std::ranges::count(statement.writes, array, &Access::array) > 0;
    };
    if (kernel.arrays[array].is_output || std::ranges::any_of(program.statements, is_written))
      throw UserError("option-conflict", kernel.arrays[array].location,
                      fmt::format("the kernel changes {}, which registers hold", kernel.arrays[array].name),
                      "Change a copy of it.");
  }
  for (Statement& statement : program.statements) {
    rewrite_graph(statement, [&](const ExprPtr& node) {
      const bool reads_register = node->op == Op::Operand && is_register(statement.reads[node->slot].array);
      return reads_register ? load_for(kernel, statement, statement.reads[node->slot], sizes) : node;
    });
    drop_unused_reads(statement);
  }
}

void unroll_inner_loops(Program& program, int64_t cycles, const ParameterValues& sizes) {
  tile::unroll_bodies(program, [&](tile::Body body, size_t depth) -> std::optional<Statement> {
    double excess = 0;
    for (const Statement& statement : body)
      excess = std::max(excess, frames_taken(statement.domain, cycles, sizes));
    // Unroll fewer than twice the copies that the rate needs, or half of that hardware would stand idle.
    const int64_t most = std::min(static_cast<int64_t>(std::ceil(2 * excess)) - 1, kMostCopies);
    if (excess <= kRoomForBorders) return std::nullopt;
    return within_budget(kBudgetPerBody, [&] {
      return tile::unrolled_body(body, depth, {most, most, kMostCopies * 8});
    });
  });
}

void stripe_to_rate(Prdg& graph, const StreamWishes& wishes, const ParameterValues& sizes) {
  const std::optional<int64_t> cycles = frame_cycles(graph.kernel, wishes, sizes);
  stripe_nodes(graph, [&](const Node& node) -> int64_t {
    if (node.stream)
      return wished_lanes(graph.kernel, node.stream->array, node.kind == NodeKind::Sink, wishes, sizes)
          .value_or(1);
    const double excess = cycles ? frames_taken(node.domain, *cycles, sizes) : 1;
    const double lanes = std::max(std::floor(excess), 1.0);
    return std::min(static_cast<int64_t>(lanes) + (excess > lanes * kRoomForBorders ? 1 : 0), kMostLanes);
  });
}

}  // namespace kpnc
