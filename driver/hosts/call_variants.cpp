#include "driver/hosts/call_variants.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "driver/errors.hpp"
#include "driver/targets/target.hpp"

namespace kpnc {
namespace {

// How much of a call is fixed at compile time: as little as possible, also the values and short lengths, or
// all of it. Text, lengths of 0 or 1, and a third dimension of 3 are always fixed.
enum class Fixing : uint8_t { Least, SmallOnes, Everything };

constexpr int64_t kLongestSmall = 4, kColours = 3;

struct Variant {
  std::vector<ArgumentSpec> arguments;
  ParameterValues sizes;  // The values of the symbolic sizes in this call.
};

Variant variant_of(const std::vector<ArgumentSpec>& values, Fixing fixing) {
  Variant variant{values};
  for (ArgumentSpec& spec : variant.arguments) {
    if ((spec.is_text && spec.elements) || spec.holds != ArgumentSpec::Holds::Elements) continue;
    if (fixing == Fixing::Least) spec.elements.reset();
    for (size_t at = 0; at < spec.shape.size() && fixing != Fixing::Everything; ++at) {
      const int64_t length = std::get<int64_t>(spec.shape[at]);
      if (length <= (fixing == Fixing::Least ? 1 : kLongestSmall) || (at == 2 && length == kColours))
        continue;
      const std::string name = size_name(spec.name, at);
      spec.shape[at] = name;
      variant.sizes[name] = length;
    }
  }
  return variant;
}

// Whether the kernel is valid for the sizes and scalars of this call.
bool takes(const Kernel& kernel, const std::vector<ArgumentSpec>& values, ParameterValues sizes) {
  for (const Binding& argument : kernel.arguments) {
    if (!argument.parameter) continue;
    const ArgumentSpec& spec = *find_named(values, argument.name);
    if (!spec.elements) return false;
    const double number = as_double(spec.type, element_at(spec.type, *spec.elements, 0));
    if (!(std::abs(number) < 0x1p53) || number != std::floor(number)) return false;
    sizes[*argument.parameter] = static_cast<int64_t>(number);
  }
  return !fix_parameters(kernel.context, sizes).is_empty();
}

void generate(Compilation& compilation, const host::EntryOptions& entry, PreparedCall& call) {
  for (const Binding& result : compilation.kernel().results) {
    if (result.fixed_type && compilation.kernel().notation == Notation::Matlab)
      throw UserError("host-call", compilation.kernel().location,
                      fmt::format("the result '{}' is a fi", result.name),
                      "Return its double or its storedInteger.");
  }
  GeneratedFiles files = host::library_entry(compilation.kernel(), entry);
  files.merge(generate_pthread(compilation));
  call.files = std::move(files);
  call.kernel = compilation.kernel();
}

// Names the value at `at`, and its members, which follow it in the list. Returns the index after them. With
// an empty name, it only skips them.
size_t name_value(std::vector<ArgumentSpec>& values, size_t at, const std::string& name) {
  if (at >= values.size()) throw UsageError("a struct or a cell array lacks the --value of a member");
  ArgumentSpec& whole = values[at++];
  if (!name.empty()) whole.name = name;
  size_t members = whole.holds == ArgumentSpec::Holds::Elements ? 0 : 1;
  for (const Extent& extent : whole.shape) members *= static_cast<size_t>(std::get<int64_t>(extent));
  // In --value, the shape of a struct gives the number of its fields. The struct itself is 1x1.
  if (!name.empty() && whole.holds == ArgumentSpec::Holds::Fields) whole.shape.assign(2, int64_t{1});
  for (size_t member = 1; member <= members; ++member) {
    const std::string path = whole.holds == ArgumentSpec::Holds::Cells ? fmt::format("{}{{{}}}", name, member)
                             : at < values.size()                      ? name + "." + values[at].name
                                                                       : "";
    at = name_value(values, at, name.empty() ? "" : path);
  }
  return at;
}

class MatlabCall {
 public:
  MatlabCall(const Options& options, PreparedCall& call)
      : options_(options), call_(call), source_(read_source(options.kernel)), values_(options.values) {
    call.sources[source_->path] = source_;
  }

  void prepare() {
    size_t count = 0;
    for (size_t at = 0; at < values_.size(); ++count) at = name_value(values_, at, "");
    matlab::Signature signature = matlab::signature_of(source_, options_.frontend, count);
    call_.result_count = signature.results;
    const size_t wanted = options_.results.value_or(signature.results);
    if (signature.has_varargout) signature.results = std::max<size_t>(wanted, 1);
    if (wanted > signature.results)
      throw UserError("host-call", signature.location, "the call has more results than the function names");
    if (signature.reads_nargout && wanted == 0 && signature.results > 0)
      throw UserError("host-call", signature.location,
                      "the function reads nargout, and the call asks for no result");
    size_t next = 0;
    for (const std::string& name : signature.parameters) next = name_value(values_, next, name);
    // Code for all results serves every call, so try that first. If kpnc refuses it, the results that this
    // call wants may still compile.
    const size_t fewest = std::min(std::max<size_t>(wanted, 1), signature.results);
    if (!signature.reads_nargout && fewest < signature.results) try_variants(signature.results, false);
    if (call_.files.empty()) try_variants(fewest, signature.reads_nargout);
    if (call_.files.empty() && !call_.refusal)
      throw UserError("invalid-sizes", signature.location, "the function is not valid for these sizes");
  }

 private:
  void try_variants(size_t results, bool is_exact) {
    for (const Fixing fixing : {Fixing::Least, Fixing::SmallOnes, Fixing::Everything}) {
      const Variant variant = variant_of(values_, fixing);
      host::EntryOptions entry{.has_exact_results = is_exact};
      for (const ArgumentSpec& spec : values_) {
        for (const Extent& extent : spec.shape)
          entry.fixed_shapes[spec.name].push_back(std::get<int64_t>(extent));
      }
      Options options = options_;
      options.frontend.arguments = variant.arguments;
      const std::optional<UserError> refusal = refusal_of([&] {
        Compilation compilation(options,
                                matlab::read_call(source_, options.frontend, results, call_.sources));
        if (takes(compilation.kernel(), values_, variant.sizes)) generate(compilation, entry, call_);
      });
      if (refusal) call_.refusal = refusal;
      if (fixing == Fixing::Least) call_.is_refusal_general = refusal.has_value();
      if (!call_.files.empty()) return;
    }
  }

  const Options& options_;
  PreparedCall& call_;
  const std::shared_ptr<const SourceFile> source_;
  std::vector<ArgumentSpec> values_;
};

void prepare_c(const Options& options, PreparedCall& call) {
  call.sources[options.kernel] = read_source(options.kernel);
  Compilation compilation(options);
  for (const c_source::Inclusion& inclusion : compilation.c_origin()->layout.inclusions)
    call.sources[inclusion.included->path] = inclusion.included;
  generate(compilation, {}, call);
}

}  // namespace

PreparedCall prepare_call(const Options& options) {
  PreparedCall call{.is_refusal_general = true};
  const std::optional<UserError> refusal = refusal_of([&] {
    if (ending_of(options.kernel) != ".m") return prepare_c(options, call);
    MatlabCall(options, call).prepare();
  });
  if (refusal || !call.files.empty()) call.refusal = refusal;
  return call;
}

}  // namespace kpnc
