#include "frontend/matlab/syntax/presence_flags.hpp"

#include <algorithm>

#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {
namespace {

constexpr std::string_view kPresence = "#has ";
// A flag's name has these in place of kMemberMarks, so that it does not count as a member of a struct.
constexpr std::string_view kFlagMarks = "<:[";

std::string translated(std::string name, std::string_view from, std::string_view to) {
  for (size_t at = 0; at < from.size(); ++at) std::ranges::replace(name, from[at], to[at]);
  return name;
}

}  // namespace

std::string presence_flag(const std::string& member) {
  return std::string(kPresence) + translated(member, kMemberMarks, kFlagMarks);
}

std::optional<std::string> member_of_flag(const std::string& name) {
  if (!name.starts_with(kPresence)) return std::nullopt;
  return translated(name.substr(kPresence.size()), kFlagMarks, kMemberMarks);
}

}  // namespace kpnc::matlab
