// The user's C from --link: built once, then loaded for the reference and linked into the other targets.
#pragma once

#include <map>
#include <optional>

#include "driver/data/compare.hpp"
#include "driver/system/files.hpp"
#include "driver/system/process.hpp"
#include "model/run/evaluator.hpp"

namespace kpnc {

struct Options;

// Whether linked functions with state record their arguments, for `verify` to compare.
enum class Tracing : uint8_t { Off, On };

class LinkedC {
 public:
  // Throws UserError if a file does not compile, lacks a token's type, or declares a function otherwise than
  // the kernel calls it. The kernel must outlive it.
  LinkedC(const Kernel& kernel, const Options& options, Tracing tracing);

  const std::map<std::string, size_t>& opaque_sizes() const { return code_.opaque_sizes; }

  // These two throw UserError if a function has no body.
  const Words& objects();  // To link into a program, with -lm.
  const LinkedCode& code();

  // How to start a program that holds the objects.
  Launch launch() const;
  // The arguments that the functions have received since the last take_traces. Empty unless tracing is on.
  std::vector<Trace> take_traces();

 private:
  Outcome probe(const std::string& file, const std::string& text, const Words& flags) const;
  std::map<std::string, size_t> measure_types(const std::string& file) const;
  void check_declarations(const std::string& file, const std::map<std::string, size_t>& known_types) const;
  void check_bodies(const Words& objects) const;
  bool is_traced(const Function& function) const;
  std::string trace_file(const Function& function) const;
  std::string tracers() const;

  const Kernel& kernel_;
  const Tracing tracing_;
  const Words files_;
  Words flags_;
  std::vector<const Function*> functions_;
  TemporaryFolder folder_;
  std::optional<Words> objects_;
  std::shared_ptr<void> library_;
  LinkedCode code_;
};

}  // namespace kpnc
