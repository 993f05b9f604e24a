#include "driver/data/formats/mat_lengths.hpp"

#include <zlib.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <memory>

#include "driver/data/formats/formats.hpp"

namespace kpnc {
namespace {

void require(bool is_whole) {
  if (!is_whole) throw FormatError(kCutOff);
}

struct MatBytes {
  explicit MatBytes(const std::string& path)
      : stream(path, std::ios::binary), size(std::filesystem::file_size(path)) {}

  std::string bytes_at(uint64_t offset, size_t count) {
    std::string bytes(count, '\0');
    stream.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes));
    require(stream.good());
    return bytes;
  }

  uint64_t word_at(uint64_t offset) { return number_in(bytes_at(offset, 4), order); }

  std::ifstream stream;
  uint64_t size;
  std::endian order = std::endian::little;
};

// An element of version 5 starts with a tag: a word for its type, and one for the length of the rest.
constexpr uint64_t kTagBytes = 8;

// A writer that ran out of room may have made the matrix's own length fit what it wrote, but not its parts'.
void check_matrix(MatBytes& file, uint64_t start, uint64_t end) {
  constexpr uint64_t kCharClass = 4, kSparseClass = 5, kLastNumericClass = 15, kIsComplex = 0x800;
  const uint64_t flags = file.word_at(start + kTagBytes), its_class = flags & 0xFF;
  if (its_class < kCharClass || its_class == kSparseClass || its_class > kLastNumericClass) return;
  const uint64_t extents = start + 3 * kTagBytes;
  bool is_empty = false;
  for (uint64_t at = 0, bytes = file.word_at(extents - 4); at < bytes && !is_empty; at += 4)
    is_empty = file.word_at(extents + at) == 0;
  // Flags, extents, name, real parts, imaginary parts.
  for (int parts = is_empty ? 3 : (flags & kIsComplex) != 0 ? 5 : 4; parts > 0; --parts) {
    const bool is_inside_its_tag = file.word_at(start) >> 16 != 0;
    const uint64_t bytes = is_inside_its_tag ? 0 : file.word_at(start + 4);
    require(start + kTagBytes + bytes <= end);
    start += kTagBytes + (bytes + 7) / 8 * 8;
  }
}

// Not every writer ends the stream as zlib does, so one without an end is judged by its length.
void check_compressed(MatBytes& file, uint64_t start, uint64_t end) {
  z_stream stream{};
  if (inflateInit(&stream) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
  std::array<char, 1 << 16> block;
  std::string tag;
  while (start < end) {
    std::string packed = file.bytes_at(start, std::min<uint64_t>(end - start, block.size()));
    start += packed.size();
    stream.next_in = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_in = static_cast<uInt>(packed.size());
    do {
      stream.next_out = reinterpret_cast<Bytef*>(block.data());
      stream.avail_out = block.size();
      const int status = inflate(&stream, Z_NO_FLUSH);
      if (status == Z_STREAM_END) return;
      if (status == Z_MEM_ERROR) throw std::bad_alloc();
      require(status == Z_OK || status == Z_BUF_ERROR);
      tag.append(block.data(), std::min<size_t>(block.size() - stream.avail_out, kTagBytes - tag.size()));
    } while (stream.avail_out == 0);
  }
  require(tag.size() == kTagBytes && stream.total_out >= kTagBytes + number_in(tag.substr(4), file.order));
}

}  // namespace

// A variable is five words, its name and its elements. The words are its type in decimal digits, its rows and
// columns, whether it is complex, and the length of its name.
void check_mat4_lengths(const std::string& path) {
  constexpr uint64_t kHeaderBytes = 20, kLargestType = 4052;
  constexpr std::array kElementBytes = {8, 4, 4, 2, 2, 1};
  MatBytes file(path);
  if (file.word_at(0) > kLargestType) file.order = std::endian::big;
  for (uint64_t at = 0; at < file.size;) {
    const uint64_t precision = file.word_at(at) / 10 % 10,
                   count = file.word_at(at + 4) * file.word_at(at + 8);
    require(precision < kElementBytes.size() && count <= file.size);
    const uint64_t parts = file.word_at(at + 12) != 0 ? 2 : 1;
    at += kHeaderBytes + file.word_at(at + 16) + parts * count * kElementBytes.at(precision);
    require(at <= file.size);
  }
}

void check_mat5_lengths(const std::string& path) {
  constexpr uint64_t kHeaderBytes = 128, kMatrix = 14, kCompressed = 15;
  MatBytes file(path);
  if (file.bytes_at(kHeaderBytes - 2, 2) == "MI") file.order = std::endian::big;
  for (uint64_t at = kHeaderBytes; at < file.size;) {
    const uint64_t type = file.word_at(at), start = at + kTagBytes;
    at = start + file.word_at(at + 4);
    require(at <= file.size);
    if (type == kMatrix) check_matrix(file, start, at);
    if (type == kCompressed) check_compressed(file, start, at);
  }
}

}  // namespace kpnc
