#include "driver/hosts/cache.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "driver/tools/compilers.hpp"
#include "model/support/diagnostic.hpp"

namespace kpnc {
namespace {

const Words kFlags = {"-O3", "-march=native", "-fPIC", "-fvisibility=hidden", "-DKPNC_CAN_STOP"};

Path cache_root() {
  const std::pair<const char*, const char*> places[] = {
      {"KPNC_CACHE", ""}, {"XDG_CACHE_HOME", "kpnc"}, {"HOME", ".cache/kpnc"}};
  for (const auto& [variable, below] : places) {
    const char* folder = std::getenv(variable);
    if (folder == nullptr || *folder == '\0') continue;
    const Path root = std::filesystem::absolute(Path(folder) / below);
    std::error_code error;
    std::filesystem::create_directories(root, error);
    if (!error) return root;
    throw UserError("cannot-write", {},
                    fmt::format("cannot make the cache {}: {}", root.string(), error.message()),
                    "Set KPNC_CACHE to a folder that you may write.");
  }
  throw UserError("cannot-write", {}, "there is no folder for the cache", "Set KPNC_CACHE or HOME.");
}

std::string key_of(const GeneratedFiles& files, std::string text) {
  for (const auto& [name, contents] : files)
    text += fmt::format("{} {}\n{}", name, contents.size(), contents);
  return fmt::format("{:016x}", std::hash<std::string>()(text));
}

// The compiler's part of the key. Its predefined macros show its version, and the instruction sets of
// -march=native.
std::string compiler_text() {
  const Outcome macros = run_compiler(Dialect::C, kFlags + Words{"-dM", "-E", "-x", "c", "/dev/null"});
  if (macros.status != 0) require_working_compiler(Dialect::C);
  return fmt::format("{}\n{}\n{}", fmt::join(words_of_variable("CC"), " "),
                     fmt::join(words_of_variable("KPNC_CFLAGS"), " "), macros.output);
}

}  // namespace

Path cached_library(const GeneratedFiles& files) {
  Path library = cache_root() / (key_of(files, compiler_text()) + ".so");
  if (std::filesystem::exists(library)) return library;
  const TemporaryFolder folder;
  write_files(folder.path(), files);
  Words arguments = kFlags;
  for (const auto& [name, text] : files) {
    if (name.ends_with(".c")) arguments.push_back(folder / name);
  }
  const PendingFile pending(library);
  compile_generated_c(arguments + Words{"-shared", "-pthread", "-lm", "-o", pending.path()});
  pending.commit();
  return library;
}

Path cached_folder(const GeneratedFiles& files) {
  Path folder = cache_root() / key_of(files, "");
  const auto is_there = [&](const auto& file) { return std::filesystem::exists(folder / file.first); };
  if (!std::ranges::all_of(files, is_there)) write_files(folder, files);
  return folder;
}

}  // namespace kpnc
