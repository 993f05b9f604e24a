#include "backend/report/channel_kinds.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "backend/report/summary.hpp"
#include "model/program/context.hpp"

namespace kpnc {
namespace {

constexpr unsigned long kBudgetPerChannel = 200'000;
// The size of a C struct is known only with --link, so its tokens are ranked as one word.
constexpr int kBitsOfOpaqueToken = 64;
constexpr double kMostLinesOfLineBuffer = 8;

bool stays_in_innermost_loop(const isl::map& mapping) {
  isl::map same_outer_loops = isl::map::universe(mapping.space());
  for (int loop = 0; loop + 1 < static_cast<int>(mapping.domain_tuple_dim()); ++loop)
    same_outer_loops = own(isl_map_equate(same_outer_loops.release(), isl_dim_in, loop, isl_dim_out, loop));
  return within_budget(kBudgetPerChannel, [&] { return mapping.is_subset(same_outer_loops); })
      .value_or(false);
}

// In floating point, since a product of many symbolic sizes may not fit in 64 bits.
double rough_value(const IndexExpr& size, const ParameterValues& sizes) {
  const auto operand = [&](size_t at) { return rough_value(size.operands[at], sizes); };
  switch (size.kind) {
    case IndexExpr::Kind::Add: return operand(0) + operand(1);
    case IndexExpr::Kind::Sub: return operand(0) - operand(1);
    case IndexExpr::Kind::Mul: return operand(0) * operand(1);
    case IndexExpr::Kind::FloorDiv: return std::floor(operand(0) / operand(1));
    case IndexExpr::Kind::Min: return std::min(operand(0), operand(1));
    case IndexExpr::Kind::Max: return std::max(operand(0), operand(1));
    case IndexExpr::Kind::Select: return operand(operand(0) != 0 ? 1 : 2);
    default: return static_cast<double>(evaluate(at_sizes(size, sizes)));
  }
}

// Whether the channel holds many times what the longest of its process's inner loops produces.
bool holds_many_lines(const Kernel& kernel, const Channel& channel) {
  const size_t loops = channel.mapping.domain_tuple_dim();
  if (loops < 3) return false;
  const isl::map mapping = channel.mapping.intersect_params(kernel.context);
  if (mapping.is_empty()) return false;
  ParameterValues sizes = typical_sizes(mapping.domain().params());
  sizes.merge(typical_sizes(kernel));
  const isl::set writes = fix_parameters(mapping, sizes).range();
  double longest_line = 1;
  for (size_t loop = 1; loop < loops; ++loop) {
    const int64_t length = to_int(greatest_of(writes, loop)) - to_int(least_of(writes, loop)) + 1;
    longest_line = std::max(longest_line, static_cast<double>(length));
  }
  return rough_value(channel.min_size, sizes) > kMostLinesOfLineBuffer * longest_line;
}

int bits_of_token(const Channel& channel) {
  if (channel.is_order_only) return 0;
  return channel.token.kind == Kind::Opaque ? kBitsOfOpaqueToken : channel.token.bits();
}

}  // namespace

std::string_view kind_of(const Kernel& kernel, const Channel& channel) {
  if (channel.is_order_only) return "order only";
  if (!channel.is_self() || !channel.classification.is_in_order) return type_meaning(type_number(channel));
  if (channel.min_size.constant() == 1) return "register";
  if (stays_in_innermost_loop(channel.mapping)) return "delay line";
  const bool is_frame =
      within_budget(kBudgetPerChannel, [&] { return holds_many_lines(kernel, channel); }).value_or(false);
  return is_frame ? "frame buffer" : "line buffer";
}

SizeRanking rank_by_size(const Network& network) {
  SizeRanking ranking{.channels = std::vector<size_t>(network.channels.size())};
  if (std::ranges::any_of(network.channels, [](const Channel& channel) { return !channel.size.constant(); }))
    ranking.sizes = typical_sizes(network.kernel);
  std::vector<double> bits;
  for (const Channel& channel : network.channels)
    bits.push_back(rough_value(channel.size, ranking.sizes) * bits_of_token(channel));
  std::iota(ranking.channels.begin(), ranking.channels.end(), 0);
  std::ranges::stable_sort(ranking.channels, std::greater{}, [&](size_t number) { return bits[number]; });
  if (!bits.empty() && bits[ranking.channels[0]] > 0)
    ranking.tied_for_largest = static_cast<size_t>(std::ranges::count(bits, bits[ranking.channels[0]]));
  return ranking;
}

}  // namespace kpnc
