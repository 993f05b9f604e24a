// matio takes what is missing from a MAT file for zeros. These throw FormatError unless the file has all the
// bytes that its variables declare.
#pragma once

#include <string>

namespace kpnc {

void check_mat4_lengths(const std::string& path);
// Also for what MATLAB calls versions 6 and 7.
void check_mat5_lengths(const std::string& path);

}  // namespace kpnc
