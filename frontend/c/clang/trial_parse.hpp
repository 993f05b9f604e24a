// Clang expands macros without bound and cannot be stopped, so a child process tries the file first.
#pragma once

#include <functional>

#include "model/support/diagnostic.hpp"

namespace kpnc::c_source {

// Runs `parse` in a child process. Throws UserError if it passes the limit on time or memory, or crashes.
// `parse` returns false after a crash that Clang has caught.
void try_parse_within_limits(const std::shared_ptr<const SourceFile>& file,
                             const std::function<bool()>& parse);

}  // namespace kpnc::c_source
