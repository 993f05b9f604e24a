// Each harness hands any bytes to one of our parsers. A crash, or any exception but a refusal, is a fault.
#pragma once

#include <map>
#include <string>

namespace kpnc::fuzz {

using Harness = void (*)(const std::string& bytes);

// By the name of their folder in seeds/.
const std::map<std::string, Harness>& harnesses();

// False if the parser refuses the bytes.
bool is_accepted(Harness harness, const std::string& bytes);

}  // namespace kpnc::fuzz
