#include "driver/errors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "model/polyhedra/isl.hpp"

namespace kpnc {

std::optional<UserError> refusal_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Shortage&) {
    throw;
  } catch (const UserError& refusal) {
    return refusal;
  }
  return std::nullopt;
}

void print_note(const Note& note) {
  fmt::print(stderr, "{}", render_diagnostic(note.name, note.location, note.text));
}

int explain_diagnostics(std::string_view name) {
  // As copied from a message.
  if (name.starts_with('[') && name.ends_with(']')) name = name.substr(1, name.size() - 2);
  if (!name.empty() && std::ranges::count(kDiagnostics, name, &Diagnostic::name) == 0)
    throw UsageError(fmt::format("no message is named '{}'; --explain alone lists them", name));
  for (const Diagnostic& diagnostic : kDiagnostics) {
    if (name.empty() || diagnostic.name == name)
      fmt::print("{:<20} {:<8} {}\n", diagnostic.name, severity_text(diagnostic.severity),
                 diagnostic.meaning);
  }
  return 0;
}

int with_checked_output(const std::function<int()>& work) {
  int status = 0;
  try {
    status = work();
  } catch (const std::system_error&) {
    // That is how fmt::print fails.
    if (std::ferror(stdout) == 0 && std::ferror(stderr) == 0) throw;
    status = kUsersFault;
  }
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
  throw Shortage("no-room", {}, "cannot write to standard output",
                 "It may be closed, or go to a disk that is full.");
}

int status_of(const std::function<int()>& work, const std::function<void(const std::string&)>& report) {
  const auto out_of_memory = [&] {
    report(render_diagnostic("no-memory", {}, "there is not enough memory", "Try smaller sizes."));
    return kUsersFault;
  };
  try {
    return work();
  } catch (const UserError& error) {
    report(error.what());
    return kUsersFault;
  } catch (const RelayedError& error) {
    report(error.what());
    return error.status;
  } catch (const UsageError& error) {
    report(render_diagnostic("usage", {}, error.what(), "For the commands and their options: kpnc --help"));
    return kBadUsage;
  } catch (const std::bad_alloc&) {
    return out_of_memory();
  } catch (const isl::exception_alloc&) {
    return out_of_memory();
  } catch (const std::filesystem::filesystem_error& error) {
    report(render_diagnostic("cannot-write", {}, error.path1().string() + ": " + error.code().message()));
    return kUsersFault;
  } catch (const std::exception& error) {
    report(render_diagnostic("internal", {}, error.what(),
                             "This is a bug in kpnc. Please report it with the kernel and the command."));
    return kOurFault;
  }
}

}  // namespace kpnc
