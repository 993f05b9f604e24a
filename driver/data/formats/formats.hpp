// The readers and writers behind data_files.hpp.
#pragma once

#include <stdexcept>

#include "driver/data/data_array.hpp"

namespace kpnc {

// Why a file cannot be read or written. The caller adds the file's name.
struct FormatError : std::runtime_error {
  explicit FormatError(const std::string& cause, std::string way_out = "")
      : std::runtime_error(cause), way_out(std::move(way_out)) {}
  std::string way_out;
};

constexpr const char* kCutOff = "it is cut off or damaged";

struct MatContents {
  std::vector<DataArray> arrays;
  std::vector<std::string> others;  // The names of sparse matrices, objects and so on.
};

MatContents read_mat(const std::string& path);
void write_mat(const std::string& path, std::span<const DataArray> arrays);

DataArray read_npy(const std::string& path, std::optional<Type> declared);
void write_npy(const std::string& path, const DataArray& array);

// A matrix, double unless declared otherwise. Headings above it are skipped, and a missing number is NaN.
DataArray read_csv(const std::string& path, std::optional<Type> declared);
void write_csv(const std::string& path, const DataArray& array);

// Rows, columns and colours, as from imread: logical, uint8 or uint16, without transparency.
DataArray read_image(const std::string& path, std::optional<Type> declared);
void write_png(const std::string& path, const DataArray& array);
void write_pnm(const std::string& path, const DataArray& array);

// PBM, PGM and PPM, in binary or as text. read_image calls it for a file that starts like one.
bool is_pnm(std::string_view file);
DataArray decode_pnm(std::string_view file);

// A column for each channel, as from audioread: double from -1 to 1, unless declared single, int16 or int32.
DataArray read_sound(const std::string& path, std::optional<Type> declared);
void write_wav(const std::string& path, const DataArray& array);

}  // namespace kpnc
