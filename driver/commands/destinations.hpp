// Where a command may write. These throw UserError.
#pragma once

#include "driver/options.hpp"
#include "driver/system/files.hpp"

namespace kpnc {

// Refuses a path that is the kernel's file, or another source that the options name.
void refuse_to_replace_source(const Options& options, const Path& path);

// Into the folder of -o, unless that would replace a source.
void write_to_destination(const Options& options, const GeneratedFiles& files);

}  // namespace kpnc
