// The MATLAB front end: function files, and scripts in Compaan's dialect. docs/matlab.md has the subset.
#pragma once

#include <map>
#include <memory>

#include "frontend/options.hpp"
#include "model/region/region_tree.hpp"

namespace kpnc::matlab {

// A Program if the kernel is static, and otherwise regions. Throws UserError for whatever cannot be compiled
// exactly. `results` is nargout, and the default is all the results that have names.
LoweredKernel read_kernel(const std::shared_ptr<const SourceFile>& source, const FrontendOptions& options,
                          std::optional<size_t> results = std::nullopt);

struct Signature {
  Location location;
  std::vector<std::string> parameters;  // One for each argument, such as "varargin{2}".
  size_t results;
  bool reads_nargout;
  bool has_varargout;
};

Signature signature_of(const std::shared_ptr<const SourceFile>& source, const FrontendOptions& options,
                       size_t arguments);

using FilesRead = std::map<std::string, std::shared_ptr<const SourceFile>>;  // By path.

// As read_kernel, for a call from Octave or Python. It adds each helper file that it reads to `files`, even
// if it then throws.
LoweredKernel read_call(const std::shared_ptr<const SourceFile>& source, const FrontendOptions& options,
                        size_t results, FilesRead& files);

// As read_kernel, but throws UserError unless the kernel is static.
Program read_program(const std::shared_ptr<const SourceFile>& source, const FrontendOptions& options);
// Regions even for a static kernel, so that tests can compare the two.
RegionTree read_regions(const std::shared_ptr<const SourceFile>& source, const FrontendOptions& options);

}  // namespace kpnc::matlab
