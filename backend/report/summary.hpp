// The facts and phrases that several report formats share.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "backend/report/channel_kinds.hpp"
#include "backend/report/report.hpp"

namespace kpnc {

inline constexpr std::array<std::string_view, 4> kChannelTypes = {"IOM-", "IOM+", "OOM-", "OOM+"};

// Where the channel's type stands in kChannelTypes.
size_t type_number(const Channel& channel);
// "FIFO", "reordering memory" and so on.
std::string_view type_meaning(size_t type);
// The colour of the channel's type, as "#rrggbb". The colours can be told apart with any colour vision.
std::string_view colour_of(const Channel& channel);

// Counts and sums over the channels that carry data.
struct Totals {
  size_t channels = 0;
  std::array<size_t, 4> by_type{};
  std::array<size_t, 3> questions{};  // By DecidedBy. A channel has two: its order, and its repeats.
  IndexExpr size;
  IndexExpr min_size;
};
Totals totals_of(const Network& network);

// The user's name for what the channel carries, or nothing.
std::string variable_of(const Network& network, const Channel& channel);
// "img: uint8"
std::string cargo_text(const Network& network, const Channel& channel);
// "W + 2 (at least W)"
std::string size_text(const Channel& channel);
// What follows the name of the largest channel: "line buffer, W x int16, tied with 1 more at W = 200".
std::string largest_channel_text(const Network& network, const SizeRanking& ranking);
// "i, j", or "-i, j" if i counts down.
std::string counters_text(const Process& process);
// The lines of the process's statements, in order and each once.
std::vector<int> lines_of(const Process& process);
// "reads img by rows" for a source, and "lines 4, 5" for a statement.
std::string role_text(const Network& network, const Process& process);

// Small values of the parameters of a set that is not empty, but large enough to show a pattern in a plot.
ParameterValues sample_sizes(const isl::set& set);

// "1 channel", "2 channels"
std::string counted(size_t count, std::string_view one, std::string_view many);
// "3 processes, 2 channels"
std::string headline(const Network& network);
// Sentences on the whole network: its context, storage, and what the classifier and the optimisations did.
ReportSection overview(const Network& network);

}  // namespace kpnc
