#include <dlfcn.h>
#include <fmt/core.h>
#include <matio.h>

#include <algorithm>
#include <filesystem>
#include <list>
#include <memory>

#include "driver/data/formats/formats.hpp"
#include "driver/data/formats/mat_lengths.hpp"
#include "driver/errors.hpp"
#include "frontend/matlab/syntax/lexer.hpp"
#include "model/support/limits.hpp"

namespace kpnc {
namespace {

// matio brings HDF5 and some thirty other libraries, which would slow the start of every command.
void* matio_symbol(const char* name) {
  static void* const kLibrary = dlopen(KPNC_MATIO, RTLD_LAZY | RTLD_LOCAL);
  void* symbol = kLibrary == nullptr ? nullptr : dlsym(kLibrary, name);
  if (symbol != nullptr) return symbol;
  if (std::filesystem::exists(KPNC_MATIO))
    throw FormatError("it needs " KPNC_MATIO ", which cannot be loaded", "Memory may be short.");
  throw FormatError("it needs " KPNC_MATIO, "Install the package libmatio-dev.");
}

#define KPNC_MAT(name) (reinterpret_cast<decltype(&Mat_##name)>(matio_symbol("Mat_" #name)))

struct MatClass {
  Kind kind;
  matio_classes name;
  matio_types storage;
};

constexpr MatClass kClasses[] = {
    {Kind::F64, MAT_C_DOUBLE, MAT_T_DOUBLE}, {Kind::F32, MAT_C_SINGLE, MAT_T_SINGLE},
    {Kind::I8, MAT_C_INT8, MAT_T_INT8},      {Kind::U8, MAT_C_UINT8, MAT_T_UINT8},
    {Kind::I16, MAT_C_INT16, MAT_T_INT16},   {Kind::U16, MAT_C_UINT16, MAT_T_UINT16},
    {Kind::I32, MAT_C_INT32, MAT_T_INT32},   {Kind::U32, MAT_C_UINT32, MAT_T_UINT32},
    {Kind::I64, MAT_C_INT64, MAT_T_INT64},   {Kind::U64, MAT_C_UINT64, MAT_T_UINT64},
    {Kind::Bool, MAT_C_UINT8, MAT_T_UINT8},
};

using MatFile = std::unique_ptr<mat_t, decltype(&Mat_Close)>;
using MatVariable = std::unique_ptr<matvar_t, decltype(&Mat_VarFree)>;

// matio reports most faults only through its log.
bool has_complained = false;

void listen_to_matio() {
  has_complained = false;
  KPNC_MAT(LogInitFunc)("kpnc", [](int /*level*/, auto* /*message*/) { has_complained = true; });
}

// The bytes of UTF-8 are the characters in Octave, so they are if there is one for each element.
Bytes text_of(const matvar_t& variable, const std::string& name, size_t count) {
  const Bytes stored = as_bytes(variable.data, variable.nbytes);
  if (variable.data_size == 2 && stored.size() == 2 * count) return stored;
  const bool is_bytes = stored.size() == count;
  std::vector<uint32_t> codes;
  for (const std::byte each : stored) {
    const auto byte = std::to_integer<uint8_t>(each);
    if (is_bytes || byte < 0x80 || byte >= 0xC0 || codes.empty()) {
      codes.push_back(is_bytes ? byte : byte & (0x7FU >> std::countl_one(byte)));
    } else {
      codes.back() = codes.back() << 6 | (byte & 0x3FU);
    }
  }
  if (codes.size() != count) throw FormatError(name + " has characters that do not fit in char");
  Bytes text;
  for (const uint32_t code : codes) append_element(Kind::U16, text, {code});
  return text;
}

const MatClass* numeric_class_of(const matvar_t& variable) {
  const auto* found = std::find_if(std::begin(kClasses), std::end(kClasses),
                                   [&](const MatClass& known) { return known.name == variable.class_type; });
  return found == std::end(kClasses) ? nullptr : found;
}

bool is_container(const matvar_t& variable) {
  return variable.class_type == MAT_C_STRUCT || variable.class_type == MAT_C_CELL;
}

Shape shape_of(const matvar_t& variable) {
  return matlab_shape({variable.dims, variable.dims + variable.rank});
}

// matio has read their headers with that of the whole.
std::span<matvar_t* const> members_of(const matvar_t& variable) {
  if (!is_container(variable) || variable.data == nullptr) return {};
  return {static_cast<matvar_t* const*>(variable.data), variable.nbytes / sizeof(matvar_t*)};
}

bool is_readable(const matvar_t* variable, int depth = 0) {
  if (variable == nullptr || depth > limits::kNesting) return false;
  if (!is_container(*variable))
    return variable->class_type == MAT_C_CHAR || numeric_class_of(*variable) != nullptr ||
           (depth > 0 && variable->class_type == MAT_C_EMPTY);
  const size_t count = count_of(shape_of(*variable));
  if (variable->class_type == MAT_C_STRUCT
          ? count == 0 || count > limits::kMatlabListedElements || members_of(*variable).size() % count != 0
          : count != members_of(*variable).size())
    return false;
  // Octave takes any text for the name of a field.
  const size_t fields = variable->class_type == MAT_C_STRUCT ? members_of(*variable).size() / count : 0;
  for (size_t at = 0; at < fields; ++at) {
    const char* const* names = KPNC_MAT(VarGetStructFieldnames)(variable);
    if (names == nullptr || names[at] == nullptr) throw FormatError(kCutOff);
    if (!matlab::is_identifier(names[at])) return false;
  }
  return std::ranges::all_of(members_of(*variable),
                             [&](const matvar_t* member) { return is_readable(member, depth + 1); });
}

// From the variable's header, before matio makes room for it.
void check_bytes(const matvar_t& variable, const std::string& name) {
  for (const matvar_t* member : members_of(variable)) check_bytes(*member, name);
  const MatClass* numeric = numeric_class_of(variable);
  const auto width = static_cast<size_t>(numeric == nullptr ? 2 : Type(numeric->kind).bytes());
  if (count_of({variable.dims, variable.dims + variable.rank}) * width <= limits::kArrayBytes) return;
  throw FormatError(name + " is larger than the limit of " + std::to_string(limits::kArrayBytes >> 30) +
                    " GiB");
}

DataArray array_of(const matvar_t& variable, const std::string& name) {
  if (variable.class_type == MAT_C_EMPTY) return {.name = name, .shape = {0, 0}};
  DataArray array{.name = name, .shape = shape_of(variable)};
  if (is_container(variable)) {
    array.holds =
        variable.class_type == MAT_C_CELL ? ArgumentSpec::Holds::Cells : ArgumentSpec::Holds::Fields;
    const size_t structs = variable.class_type == MAT_C_STRUCT ? count_of(array.shape) : 0;
    const std::span<matvar_t* const> members = members_of(variable);
    if (structs > 1) array.members.assign(structs, {.shape = {1, 1}, .holds = array.holds});
    for (size_t at = 0; at < members.size(); ++at) {
      const size_t fields = members.size() / std::max<size_t>(structs, 1);
      (structs > 1 ? array.members[at / fields] : array)
          .members.push_back(array_of(
              *members[at], structs > 0 ? KPNC_MAT(VarGetStructFieldnames)(&variable)[at % fields] : name));
    }
    return array;
  }
  const size_t count = count_of(array.shape);
  if (variable.class_type == MAT_C_CHAR) {
    array.type = Kind::U16;
    array.is_text = true;
    if (count > 0 && variable.data == nullptr) throw FormatError(kCutOff);
    if (count > 0) array.elements = text_of(variable, name, count);
    return array;
  }
  array.type = numeric_class_of(variable)->kind;
  const size_t bytes = count * static_cast<size_t>(array.type.bytes());
  if (count > 0 && (variable.data == nullptr || variable.nbytes != bytes)) throw FormatError(kCutOff);
  if (variable.isComplex != 0 && count > 0) {
    const auto* parts = static_cast<const mat_complex_split_t*>(variable.data);
    array.elements = as_bytes(parts->Re, bytes);
    array.imaginary = as_bytes(parts->Im, bytes);
  } else {
    array.elements = as_bytes(variable.data, bytes);
  }
  if (variable.isLogical != 0) {
    Bytes truths;
    for (size_t at = 0; at < count; ++at) {
      truths.push_back(std::byte{element_at(array.type, array.elements, at).as_bool()});
    }
    array.type = Kind::Bool;
    array.elements = std::move(truths);
  }
  return array;
}

// The variable points into the array, and into `pairs`.
MatVariable variable_of(const DataArray& array, std::list<mat_complex_split_t>& pairs) {
  std::vector<size_t> extents(array.shape.begin(), array.shape.end());
  const auto create = [&](matio_classes name, matio_types storage, void* data, int flags) {
    MatVariable made(KPNC_MAT(VarCreate)(array.name.c_str(), name, storage, static_cast<int>(extents.size()),
                                         extents.data(), data, flags),
                     KPNC_MAT(VarFree));
    if (!made) throw FormatError("matio cannot store " + array.name);
    return made;
  };
  if (array.holds != ArgumentSpec::Holds::Elements) {
    // The whole takes them over.
    std::vector<matvar_t*> members;
    const bool has_structs = array.holds == ArgumentSpec::Holds::Fields && count_of(array.shape) > 1;
    for (const DataArray& member : array.members) {
      for (const DataArray& part : has_structs ? std::span(member.members) : std::span(&member, 1))
        members.push_back(variable_of(part, pairs).release());
    }
    members.push_back(nullptr);
    return array.holds == ArgumentSpec::Holds::Cells ? create(MAT_C_CELL, MAT_T_CELL, members.data(), 0)
                                                     : create(MAT_C_STRUCT, MAT_T_STRUCT, members.data(), 0);
  }
  const MatClass& known = *std::find_if(std::begin(kClasses), std::end(kClasses),
                                        [&](const MatClass& each) { return each.kind == array.type.kind; });
  // matio only reads through these pointers.
  mat_complex_split_t& parts = pairs.emplace_back(
      mat_complex_split_t{const_cast<std::byte*>(array.elements.data()),
                          array.imaginary ? const_cast<std::byte*>(array.imaginary->data()) : nullptr});
  const bool is_complex = array.imaginary && !array.elements.empty();
  const int flags = MAT_F_DONT_COPY_DATA | (is_complex ? MAT_F_COMPLEX : 0) |
                    (array.type == Kind::Bool ? MAT_F_LOGICAL : 0);
  return create(array.is_text ? MAT_C_CHAR : known.name, known.storage, is_complex ? &parts : parts.Re,
                flags);
}

size_t bytes_in(const DataArray& array) {
  size_t bytes = array.elements.size() * (array.imaginary ? 2 : 1);
  for (const DataArray& member : array.members) bytes += bytes_in(member);
  return bytes;
}

DataArray read_variable(mat_t* file, matvar_t& variable) {
  check_bytes(variable, variable.name);
  try {
    errno = 0;
    const bool is_read = !has_complained && KPNC_MAT(VarReadDataAll)(file, &variable) == 0 && !has_complained;
    if (is_read) return array_of(variable, variable.name);
    if (errno != ENOMEM) throw FormatError(kCutOff);
    throw std::bad_alloc();
  } catch (const std::bad_alloc&) {
    throw FormatError(fmt::format("there is not enough memory for {}", variable.name), kMoreMemory);
  }
}

MatFile open_to_read(const std::string& path) {
  listen_to_matio();
  MatFile file(KPNC_MAT(Open)(path.c_str(), MAT_ACC_RDONLY), KPNC_MAT(Close));
  if (!file)
    throw FormatError("it is cut off, or not a MAT file", "In Octave, save it with: save -v7 FILE.mat");
  // HDF5 checks the length of version 7.3.
  if (KPNC_MAT(GetVersion)(file.get()) == MAT_FT_MAT4) check_mat4_lengths(path);
  if (KPNC_MAT(GetVersion)(file.get()) == MAT_FT_MAT5) check_mat5_lengths(path);
  return file;
}

// Without reading their elements.
size_t count_variables(const std::string& path) {
  const MatFile file = open_to_read(path);
  size_t count = 0;
  while (const MatVariable variable{KPNC_MAT(VarReadNextInfo)(file.get()), KPNC_MAT(VarFree)}) ++count;
  return count;
}

}  // namespace

MatContents read_mat(const std::string& path) {
  const MatFile file = open_to_read(path);
  MatContents contents;
  // Mat_VarReadNext would not tell a failure from the end, and would try to read objects, which it cannot.
  while (const MatVariable variable{KPNC_MAT(VarReadNextInfo)(file.get()), KPNC_MAT(VarFree)}) {
    const bool has_name = variable->name != nullptr && *variable->name != '\0';
    if (!has_name || !is_readable(variable.get())) {
      if (has_name) contents.others.emplace_back(variable->name);
      has_complained = false;
      continue;
    }
    contents.arrays.push_back(read_variable(file.get(), *variable));
  }
  if (has_complained) {
    throw FormatError("it is cut off or damaged, or holds objects or function handles",
                      "Save it again, with its arrays alone.");
  }
  return contents;
}

void write_mat(const std::string& path, std::span<const DataArray> arrays) {
  // From the format's 32-bit lengths.
  constexpr size_t kMostBytes = (size_t{1} << 31) - 1024;
  const bool is_huge = std::any_of(arrays.begin(), arrays.end(),
                                   [](const DataArray& array) { return bytes_in(array) > kMostBytes; });
  listen_to_matio();
  // The usual header holds the date, and the same results should make the same file.
  MatFile file(is_huge
                   ? KPNC_MAT(CreateVer)(path.c_str(), nullptr, MAT_FT_MAT73)
                   : KPNC_MAT(CreateVer)(path.c_str(), "MATLAB 5.0 MAT-file, written by kpnc", MAT_FT_MAT5),
               KPNC_MAT(Close));
  if (!file) throw FormatError("matio cannot create it");
  for (const DataArray& array : arrays) {
    std::list<mat_complex_split_t> pairs;
    if (KPNC_MAT(VarWrite)(file.get(), variable_of(array, pairs).get(), MAT_COMPRESSION_NONE) != 0)
      throw FormatError("matio cannot store " + array.name);
  }
  // matio does not notice a write that fails.
  if (KPNC_MAT(Close)(file.release()) != 0 || count_variables(path) != arrays.size())
    throw FormatError(kCutOff);
}

}  // namespace kpnc
