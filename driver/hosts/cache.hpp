// A cache on disk of the shared libraries that Octave and Python load. Any number of processes may share it.
#pragma once

#include "driver/system/files.hpp"
#include "driver/system/process.hpp"

namespace kpnc {

// Builds the library, unless the same code has been built with the same compiler for this kind of processor.
Path cached_library(const GeneratedFiles& files);

// A folder that holds the files.
Path cached_folder(const GeneratedFiles& files);

}  // namespace kpnc
