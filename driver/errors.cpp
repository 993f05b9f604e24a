#include "driver/errors.hpp"

#include <fmt/core.h>

#include <filesystem>

namespace kpnc {

void print_note(const Note& note) {
  fmt::print(stderr, "{}", render_diagnostic("note", note.location, note.text));
}

int status_of(const std::function<int()>& work, const std::function<void(const std::string&)>& report) {
  try {
    return work();
  } catch (const UserError& error) {
    report(error.what());
    return kUsersFault;
  } catch (const RelayedError& error) {
    report(error.what());
    return error.status;
  } catch (const UsageError& error) {
    report(render_diagnostic("error", {}, error.what(), "For the commands and their options: kpnc --help"));
    return kBadUsage;
  } catch (const std::bad_alloc&) {
    report(render_diagnostic("error", {}, "out of memory", "Try smaller sizes."));
    return kUsersFault;
  } catch (const std::filesystem::filesystem_error& error) {
    report(render_diagnostic("error", {}, error.path1().string() + ": " + error.code().message()));
    return kUsersFault;
  } catch (const std::exception& error) {
    report(render_diagnostic("internal error", {}, error.what(),
                             "This is a bug in kpnc. Please report it with the kernel and the command."));
    return kOurFault;
  }
}

}  // namespace kpnc
