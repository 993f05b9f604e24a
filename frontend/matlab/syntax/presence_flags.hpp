// The names of the hidden variables that tell whether a member of a struct is there.
#pragma once

#include <optional>
#include <string>

namespace kpnc::matlab {

std::string presence_flag(const std::string& member);
// The inverse of presence_flag. Nothing for any other name.
std::optional<std::string> member_of_flag(const std::string& name);

}  // namespace kpnc::matlab
