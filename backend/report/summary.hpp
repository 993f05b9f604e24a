// The facts and phrases that several report formats share.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "backend/report/report.hpp"

namespace kpnc {

inline constexpr std::array<std::string_view, 4> kChannelTypes = {"IOM-", "IOM+", "OOM-", "OOM+"};

// Where the channel's type stands in kChannelTypes.
size_t type_number(const Channel& channel);
// "FIFO", "reordering memory" and so on.
std::string_view type_meaning(size_t type);
// As "#rrggbb". The four can be told apart with any colour vision.
std::string_view type_colour(size_t type);
inline constexpr std::string_view kOrderOnlyColour = "#808b96";

// More arrows than this make a graph crowded, and their labels would hide it.
inline constexpr size_t kMostArrows = 40;

struct Arrow {
  std::string id;  // In the drawing: "cK" for channel k alone, and "bK" for a bundle. Process k is "pK".
  std::vector<size_t> channels;
};
std::vector<Arrow> arrows_of(const Network& network, Bundling bundling);

// Of the channels that carry data.
struct Totals {
  size_t channels = 0;
  std::array<size_t, 4> by_type{};
  std::array<size_t, 3> questions{};  // By DecidedBy. Each channel asks two.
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
// "i, j", or "-i, j" if i counts down.
std::string counters_text(const Process& process);
// The lines of the process's statements, in order and each once.
std::vector<int> lines_of(const Process& process);
// "reads img by rows" for a source, and "lines 4, 5" for a statement.
std::string role_text(const Network& network, const Process& process);

// Values of the set's parameters that are small, but large enough to show a pattern. It must not be empty.
ParameterValues sample_sizes(const isl::set& set);

// "1 channel", "2 channels"
std::string counted(size_t count, std::string_view one, std::string_view many);
// "3 processes, 2 channels"
std::string headline(const Network& network);
// Sentences on the whole network: its context, storage, and what the classifier and the optimisations did.
ReportSection overview(const Network& network);

}  // namespace kpnc
