// From failures to messages and exit statuses.
#pragma once

#include <functional>
#include <optional>
#include <stdexcept>

#include "model/support/diagnostic.hpp"

namespace kpnc {

constexpr int kUsersFault = 1;
constexpr int kBadUsage = 2;
constexpr int kOurFault = 3;

// A command line that is malformed, whatever the files hold.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The disk or the memory ran out. No kernel, target or tool is to blame.
class Shortage : public UserError {
 public:
  using UserError::UserError;
};

constexpr const char* kMoreMemory = "Run it at smaller sizes, or give it more memory.";

// A failure in a child process, which left its message.
class RelayedError : public std::runtime_error {
 public:
  RelayedError(int status, const std::string& message) : std::runtime_error(message), status(status) {}
  int status;
};

// The UserError that `work` throws, if any. A Shortage passes through, since nothing else would fare better.
std::optional<UserError> refusal_of(const std::function<void()>& work);

// To standard error.
void print_note(const Note& note);

// Prints what the name means, or for an empty one all names. Returns the exit status.
int explain_diagnostics(std::string_view name);

// What `work` returns. Throws Shortage if anything that it printed was lost.
int with_checked_output(const std::function<int()>& work);

// What `work` returns. If it throws, the exit status for that, after giving the message to `report`.
int status_of(const std::function<int()>& work, const std::function<void(const std::string&)>& report);

}  // namespace kpnc
