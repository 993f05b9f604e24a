#include "driver/system/files.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <vector>

#include "driver/errors.hpp"
#include "driver/system/cleanup.hpp"
#include "model/support/diagnostic.hpp"
#include "model/support/limits.hpp"
#include "model/support/read_bytes.hpp"

namespace kpnc {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_write(const Path& path, const std::string& why) {
  throw UserError("cannot-write", {}, fmt::format("cannot write {}: {}", path.string(), why));
}

bool is_lack_of_room(int error) { return error == ENOSPC || error == EDQUOT || error == EFBIG; }

[[noreturn]] void fail_to_write(const std::string& name, int error) {
  if (!is_lack_of_room(error)) fail_to_write(name, std::strerror(error));
  throw Shortage("no-room", {}, fmt::format("cannot write {}: {}", name, std::strerror(error)),
                 error == EFBIG ? "Raise the limit on a file's size: ulimit -f"
                                : "Make room on that disk, or use another.");
}

// The name for a message. A file in a temporary folder goes by what that folder is for.
std::string name_for_user(const Path& path) {
  const std::lock_guard lock(leftovers().mutex);
  for (Path folder = path.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    if (leftovers().folders.contains(folder)) return leftovers().folders.at(folder);
  }
  return path;
}

// Returns the value of errno, or 0.
int try_to_write(const Path& path, std::string_view bytes) {
  errno = EIO;
  std::ofstream stream(path, std::ios::binary);
  stream.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  if (stream) stream.close();
  return stream ? 0 : errno;
}

// The file that a write to the path would change.
Path resolve(const Path& path) {
  std::error_code error;
  if (fs::is_directory(path, error)) fail_to_write(path, "it is a folder");
  if (is_stream(path)) return path;
  Path resolved = fs::weakly_canonical(fs::current_path() / path, error);
  if (error) fail_to_write(path, error.message());
  if (!fs::is_directory(resolved.parent_path(), error)) fail_to_write(path, "its folder does not exist");
  return resolved;
}

Path system_temporary_folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

std::string temporary_files() {
  return fmt::format("temporary files in {} (TMPDIR)", system_temporary_folder().string());
}

// Makes folders. Unless `keep` is called, the destructor removes those that are still empty.
class NewFolders {
 public:
  ~NewFolders() {
    std::error_code is_in_use;
    for (; !made_.empty(); made_.pop_back()) fs::remove(made_.back(), is_in_use);
  }

  void make(const Path& folder) {
    std::error_code error;
    if (folder.empty() || fs::is_directory(folder, error)) return;
    if (folder.has_relative_path()) make(folder.parent_path());
    if (fs::create_directory(folder, error)) made_.push_back(folder);
    if (error) fail_to_write(name_for_user(folder), error.value());
  }

  void keep() { made_.clear(); }

 private:
  std::vector<Path> made_;
};

bool has_file_of_size(const Path& folder, uintmax_t bytes) {
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    if (!entry->is_symlink(error) && entry->file_size(error) == bytes) return true;
  }
  return false;
}

}  // namespace

TemporaryFolder::TemporaryFolder() : TemporaryFolder(system_temporary_folder(), temporary_files()) {}

TemporaryFolder::TemporaryFolder(const Path& parent, const std::string& name) {
  std::string pattern = fs::absolute(parent) / "kpnc-XXXXXX";
  const std::lock_guard lock(leftovers().mutex);
  if (mkdtemp(pattern.data()) == nullptr) fail_to_write(name, errno);
  path_ = pattern;
  leftovers().folders[path_] = name;
}

TemporaryFolder::~TemporaryFolder() {
  const std::lock_guard lock(leftovers().mutex);
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  leftovers().folders.erase(path_);
}

// The temporary folder lies beside the destination, since a rename is atomic only within one file system.
PendingFile::PendingFile(const Path& destination)
    : name_(name_for_user(destination)),
      destination_(resolve(destination)),
      folder_(is_stream(destination_) ? TemporaryFolder()
                                      : TemporaryFolder(destination_.parent_path(), name_)) {}

void PendingFile::commit() const {
  if (is_stream(destination_)) return write_file(destination_, read_file(path()));
  std::error_code error;
  if (const fs::file_status old = fs::status(destination_, error); fs::exists(old)) {
    fs::permissions(path(), old.permissions(), error);
  }
  const std::lock_guard lock(leftovers().mutex);
  fs::rename(path(), destination_, error);
  if (error) fail_to_write(name_, error.value());
}

void PendingFile::commit_all(const std::list<PendingFile>& files) {
  const std::lock_guard all_or_none(leftovers().replacing);
  for (const bool wants_streams : {true, false}) {
    for (const PendingFile& file : files) {
      if (is_stream(file.destination_) == wants_streams) file.commit();
    }
  }
}

bool is_stream(const Path& path) {
  std::error_code unknown;
  return fs::is_other(path, unknown);
}

std::string ending_of(const Path& path) {
  std::string ending = path.extension();
  for (char& character : ending)
    character = static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
  return ending;
}

std::string read_file(const Path& path) { return read_bytes(path, limits::kArrayBytes); }

void write_file(const Path& path, std::string_view bytes) {
  if (const int error = try_to_write(path, bytes)) fail_to_write(name_for_user(path), error);
}

void write_atomically(const Path& path, std::string_view bytes) {
  const PendingFile file(path);
  write_file(file.path(), bytes);
  file.commit();
}

void write_files(const Path& folder, const GeneratedFiles& files) {
  NewFolders folders;
  folders.make(folder);
  std::list<PendingFile> pending;
  for (const auto& [name, text] : files) {
    folders.make((folder / name).parent_path());
    write_file(pending.emplace_back(folder / name).path(), text);
  }
  PendingFile::commit_all(pending);
  folders.keep();
}

void require_whole_files() {
  constexpr rlim_t kBlockBytes = 4096;
  rlimit limit{RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  const std::string block(std::min(limit.rlim_cur, kBlockBytes), ' ');
  const std::lock_guard lock(leftovers().mutex);
  for (const auto& [folder, name] : leftovers().folders) {
    if (limit.rlim_cur != RLIM_INFINITY && has_file_of_size(folder, limit.rlim_cur))
      fail_to_write(name, EFBIG);
    const Path probe = folder / ".kpnc-room";
    const int error = try_to_write(probe, block);
    std::error_code ignored;
    fs::remove(probe, ignored);
    if (is_lack_of_room(error)) fail_to_write(name, error);
  }
}

void fail_to_write_temporary_files(int error) { fail_to_write(temporary_files(), error); }

}  // namespace kpnc
