#include "transform/ranks/sizes.hpp"

#include "model/program/context.hpp"
#include "model/support/wide_int.hpp"

namespace kpnc::ranks {
namespace {

constexpr int64_t kLongLoop = 32;
constexpr int64_t kEnlargement = 10;

size_t long_loops(const std::vector<isl::set>& domains, const ParameterValues& sizes) {
  size_t count = 0;
  for (const isl::set& domain : domains) {
    const isl::set firings = fix_parameters(domain, sizes);
    if (firings.is_empty()) continue;
    for (size_t at = 0; at < rank_of(firings); ++at)
      count += greatest_of(firings, at).sub(least_of(firings, at)).ge(to_val(kLongLoop)) ? 1 : 0;
  }
  return count;
}

}  // namespace

ParameterValues sizes_for_weighing(const Kernel& kernel, const std::vector<isl::set>& domains) {
  ParameterValues sizes = typical_sizes(kernel);
  if (sizes.size() < 2) return sizes;
  size_t most = long_loops(domains, sizes);
  for (const std::string& name : kernel.parameters) {
    ParameterValues larger = sizes;
    larger[name] *= kEnlargement;
    const size_t count = fix_parameters(kernel.context, larger).is_empty() ? 0 : long_loops(domains, larger);
    if (count <= most) continue;
    most = count;
    sizes = larger;
  }
  return sizes;
}

int64_t bytes_of(const Type& type, const std::map<std::string, size_t>& opaque_sizes) {
  if (type.kind != Kind::Opaque) return type.bytes();
  const auto found = opaque_sizes.find(type.opaque_name);
  return found == opaque_sizes.end() ? 0 : static_cast<int64_t>(found->second);
}

int64_t add_bytes(int64_t total, int64_t count, int64_t bytes_each) {
  const WideInt sum = total + WideInt{count} * bytes_each;
  if (sum > INT64_MAX)
    throw UserError("too-large", {}, "the bytes that the ranks hold or send do not fit in 64 bits",
                    "Choose smaller sizes with --param.");
  return static_cast<int64_t>(sum);
}

}  // namespace kpnc::ranks
