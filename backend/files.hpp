// What a back end returns, and the files of runtime/ and hw/ that go with it.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace kpnc {

// Contents, by path relative to the output folder.
using GeneratedFiles = std::map<std::string, std::string>;

// A file of runtime/, hw/ or operators/, by its path in the repository, such as "runtime/kpnc_math.h".
std::string_view embedded_file(std::string_view path);

// Adds that file under the last part of its path.
void add_embedded(GeneratedFiles& files, std::string_view path);

}  // namespace kpnc
