#include "model/support/read_bytes.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "model/support/diagnostic.hpp"

namespace kpnc {

std::string read_bytes(const std::string& path, size_t limit) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream)
    throw UserError("cannot-read", {}, fmt::format("cannot read {}: {}", path, std::strerror(errno)));
  if (std::filesystem::is_directory(path))
    throw UserError("cannot-read", {}, fmt::format("{} is a folder, not a file", path));
  std::error_code has_no_size;  // Set for a pipe or a device.
  const uintmax_t size = std::filesystem::file_size(path, has_no_size);
  bool is_too_large = !has_no_size && size > limit;
  std::string bytes;
  if (!has_no_size && !is_too_large) bytes.reserve(size);
  std::array<char, 1 << 16> block;
  while (stream && !is_too_large) {
    stream.read(block.data(), block.size());
    is_too_large = bytes.append(block.data(), static_cast<size_t>(stream.gcount())).size() > limit;
  }
  if (stream.bad())
    throw UserError("cannot-read", {}, fmt::format("cannot read {}: {}", path, std::strerror(errno)));
  if (!is_too_large) return bytes;
  throw UserError("too-long", {std::make_shared<SourceFile>(SourceFile{path, ""})},
                  fmt::format("this file is larger than the limit of {} MiB", limit >> 20),
                  "Split it, and give a kernel its large tables as arguments.");
}

}  // namespace kpnc
