#include "driver/data/data_files.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "driver/data/fi_data.hpp"
#include "driver/data/formats/formats.hpp"
#include "driver/data/literal.hpp"
#include "driver/data/memory.hpp"
#include "driver/data/packed.hpp"
#include "driver/errors.hpp"

namespace kpnc {
namespace {

// A format that holds one array. A null function means that it cannot be written.
struct Format {
  std::string_view ending;
  DataArray (*read)(const std::string&, std::optional<Type>);
  void (*write)(const std::string&, const DataArray&);
};

constexpr Format kFormats[] = {
    {".npy", read_npy, write_npy},   {".csv", read_csv, write_csv},   {".png", read_image, write_png},
    {".pgm", read_image, write_pnm}, {".ppm", read_image, write_pnm}, {".jpg", read_image, nullptr},
    {".jpeg", read_image, nullptr},  {".bmp", read_image, nullptr},   {".wav", read_sound, write_wav},
    {".flac", read_sound, nullptr},  {".pbm", read_image, nullptr},   {".pnm", read_image, nullptr},
    {".tif", read_image, nullptr},   {".tiff", read_image, nullptr},
};

// Null for a .mat file.
template <typename Member>
const Format* format_of(const std::string& path, Member Format::*ability, std::string_view verb) {
  const std::string ending = ending_of(path);
  if (ending == ".mat" || path == "/dev/null") return nullptr;
  std::string endings = ".mat";
  for (const Format& format : kFormats) {
    if (format.*ability == nullptr) continue;
    if (format.ending == ending) return &format;
    endings += fmt::format(", {}", format.ending);
  }
  throw UserError(verb == "read" ? DiagnosticName("cannot-read") : DiagnosticName("cannot-write"), {},
                  fmt::format("cannot {} {}: its name does not end in a known format", verb, path),
                  fmt::format("Use one of {}.", endings));
}

std::vector<DataArray> read_from_mat(const NamedFile& file) {
  MatContents contents = read_mat(file.path);
  for (const std::string& other : contents.others) {
    if (!file.name.empty() && other != file.name) continue;
    print_note(
        {{},
         fmt::format("{} in {} is left out: it is not a full array of numbers, logicals or characters, "
                     "nor a struct or a cell array of those",
                     other, file.path),
         "data-as-read"});
  }
  if (file.name.empty()) return std::move(contents.arrays);
  if (DataArray* same_name = find_named(contents.arrays, file.name)) return {std::move(*same_name)};
  if (contents.arrays.size() == 1 && contents.others.empty()) return std::move(contents.arrays);
  throw FormatError(fmt::format("it has no array {}", file.name),
                    contents.arrays.empty() ? "" : fmt::format("It holds {}.", names_of(contents.arrays)));
}

std::vector<DataArray> read_arrays(const NamedFile& file, const std::vector<ArgumentSpec>& declared) {
  const ArgumentSpec* spec = find_named(declared, file.name);
  std::optional<Type> type;
  if (spec != nullptr) type = spec->fi && fits_double(spec->fi->type) ? Kind::F64 : spec->type;
  if (std::optional<DataArray> literal = file.name.empty() ? std::nullopt : read_literal(file.path, type))
    return {*std::move(literal)};
  if (access(file.path.c_str(), R_OK) != 0) throw FormatError(std::strerror(errno));
  if (!std::filesystem::is_regular_file(file.path)) throw FormatError("it is not a file");
  if (std::filesystem::is_empty(file.path)) throw FormatError("it is empty");
  const Format* format = format_of(file.path, &Format::read, "read");
  if (format == nullptr) return read_from_mat(file);
  if (file.name.empty()) {
    throw FormatError("it does not say which argument it is",
                      fmt::format("Write --input NAME={}", file.path));
  }
  return {format->read(file.path, type)};
}

}  // namespace

std::vector<DataArray> read_inputs(const std::vector<NamedFile>& files,
                                   const std::vector<ArgumentSpec>& declared) {
  std::vector<DataArray> arrays;
  for (const NamedFile& file : files) {
    try {
      for (DataArray& array : read_arrays(file, declared)) {
        const std::string name = file.name.empty() ? array.name : file.name;
        const auto is_replaced = [&](const DataArray& earlier) { return is_within(earlier.name, name); };
        // A struct's field that is replaced keeps its position among the other fields.
        const ptrdiff_t place = std::ranges::find_if(arrays, is_replaced) - arrays.begin();
        std::erase_if(arrays, is_replaced);
        std::vector<DataArray> parts = unpacked(std::move(array), name);
        arrays.insert(arrays.begin() + place, std::make_move_iterator(parts.begin()),
                      std::make_move_iterator(parts.end()));
      }
    } catch (const FormatError& error) {
      throw UserError("cannot-read", {}, fmt::format("cannot read {}: {}", file.path, error.what()),
                      error.way_out);
    } catch (const std::bad_alloc&) {
      throw Shortage("no-memory", {},
                     fmt::format("cannot read {}: there is not enough memory for {}", file.path,
                                 file.name.empty() ? "its arrays" : file.name),
                     kMoreMemory);
    }
  }
  return arrays;
}

bool holds_many_arrays(const std::string& path) {
  return format_of(path, &Format::write, "write") == nullptr;
}

void write_data(const std::string& path, const PendingFile& file, std::span<const DataArray> arrays) {
  try {
    const Format* format = format_of(path, &Format::write, "write");
    if (format == nullptr) return write_mat(file.path(), arrays);
    format->write(file.path(), arrays.front());
  } catch (const FormatError& error) {
    require_whole_files();
    throw UserError("cannot-write", {}, fmt::format("cannot write {}: {}", path, error.what()),
                    error.way_out);
  } catch (const std::bad_alloc&) {
    throw Shortage(
        "no-memory", {},
        fmt::format("cannot write {}: there is not enough memory for {}", path, largest_array(arrays)),
        kMoreMemory);
  }
}

}  // namespace kpnc
