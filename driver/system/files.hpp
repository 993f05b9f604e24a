// Temporary folders, and output files that appear whole or not at all. Failures throw UserError.
#pragma once

#include <filesystem>
#include <list>
#include <string>
#include <string_view>

#include "backend/files.hpp"

namespace kpnc {

using Path = std::filesystem::path;

// Removed with all it holds, on an interrupt too.
class TemporaryFolder {
 public:
  TemporaryFolder();
  // A failed write in it is reported as "cannot write NAME".
  TemporaryFolder(const Path& parent, const std::string& name);
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const Path& path() const { return path_; }  // Absolute.
  std::string operator/(const Path& name) const { return path_ / name; }

 private:
  Path path_;
};

// Write to path(), then commit(). Until then the destination stays as it was.
class PendingFile {
 public:
  explicit PendingFile(const Path& destination);

  std::string path() const { return folder_ / destination_.filename(); }
  void commit() const;
  // Commits devices and pipes first. Only those are likely to fail, and then no regular file has been
  // replaced yet.
  static void commit_all(const std::list<PendingFile>& files);

 private:
  std::string name_;  // As the user wrote it.
  Path destination_;
  TemporaryFolder folder_;
};

// A device or a pipe, which can be written but not replaced.
bool is_stream(const Path& path);

// In lower case, as in ".csv".
std::string ending_of(const Path& path);

std::string read_file(const Path& path);
// Not atomic, so only for temporary files.
void write_file(const Path& path, std::string_view bytes);
void write_atomically(const Path& path, std::string_view bytes);
// Makes the folder if need be. Replaces no file, and leaves no new folder, unless all can be written.
void write_files(const Path& folder, const GeneratedFiles& files);

// Call it after a library or a tool has written to a temporary folder, since many ignore a write that fails.
// Throws Shortage if the disk of such a folder is full, or a file in one has reached `ulimit -f`.
void require_whole_files();
// Throws Shortage. `error` is a value of errno.
[[noreturn]] void fail_to_write_temporary_files(int error);

}  // namespace kpnc
