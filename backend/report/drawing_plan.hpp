// What the drawing of a network shows, and the ids that the drawing and the page's links share.
#pragma once

#include <string>
#include <vector>

#include "model/network/network.hpp"

namespace kpnc {

// With more channels than this, like ones are drawn together. With more arrows, their labels are left out.
inline constexpr size_t kMostArrows = 40;

// The channels behind one arrow, or behind one row in the box of a process.
struct ChannelGroup {
  std::string id;  // That of its only channel, or "group-c3" if c3 is the first of several.
  std::vector<size_t> channels;
};

// An id is the network's own name, as in sobel.html#S4. A byte that no identifier has is spelt in
// hexadecimal, as "a~20b" for "a b", so only the page's own ids, such as "line-8", have a hyphen.
struct DrawingPlan {
  std::vector<std::string> process_ids;
  std::vector<std::string> channel_ids;
  std::vector<std::string_view> channel_kinds;  // As kind_of names them.
  std::vector<ChannelGroup> groups;
};
DrawingPlan plan_drawing(const Network& network);

}  // namespace kpnc
