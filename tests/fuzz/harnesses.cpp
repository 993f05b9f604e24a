#include "tests/fuzz/harnesses.hpp"

#include <cstdlib>

#include "driver/data/data_files.hpp"
#include "driver/data/formats/formats.hpp"
#include "driver/data/formats/tiff_file.hpp"
#include "driver/data/literal.hpp"
#include "driver/errors.hpp"
#include "driver/options.hpp"
#include "driver/system/files.hpp"
#include "driver/types/types_file.hpp"
#include "frontend/c/clang/text_limits.hpp"
#include "frontend/matlab/matlab.hpp"
#include "frontend/matlab/operator_library.hpp"
#include "frontend/matlab/syntax/parser.hpp"
#include "frontend/sadg/notation.hpp"
#include "frontend/sadg/read_network.hpp"

namespace kpnc::fuzz {
namespace {

std::shared_ptr<const SourceFile> as_source(const std::string& bytes) {
  return std::make_shared<SourceFile>(SourceFile{"fuzzed", bytes});
}

std::string as_file(const std::string& bytes, const std::string& name = "fuzzed") {
  static const TemporaryFolder folder;
  write_file(folder / name, bytes);
  return folder / name;
}

// The first byte chooses what the rest is taken for.
char choice(const std::string& bytes) { return bytes.empty() ? ' ' : bytes[0]; }
std::string rest(const std::string& bytes) { return bytes.substr(bytes.empty() ? 0 : 1); }

void notation(const std::string& bytes) {
  const auto lookup = [](const std::string& name) {
    return name == "i" ? isl::pw_aff(coordinate(1, 0)) : extend(parameter_aff("N"), 1);
  };
  switch (choice(bytes)) {
    case 'n': sadg::parse_names(rest(bytes), {}); break;
    case 'i': sadg::parse_integer(rest(bytes), {}); break;
    case 'm': sadg::parse_matrix(rest(bytes), {}); break;
    default: sadg::parse_expression(rest(bytes), 1, lookup, {});
  }
}

void options(const std::string& bytes) {
  switch (choice(bytes)) {
    case 'b': parse_budget(rest(bytes)); break;
    case 'f': parse_named_file(rest(bytes)); break;
    case 'i': parse_named_integer("--param", rest(bytes)); break;
    case 'o': parse_order(rest(bytes)); break;
    case 'r': parse_rate(rest(bytes)); break;
    case 'v': parse_value(rest(bytes).c_str()); break;  // A command line holds no zero byte.
    default: parse_argument(rest(bytes));
  }
}

void check_is_whole(const DataArray& array) {
  const size_t bytes = count_of(array.shape) * static_cast<size_t>(array.type.bytes());
  ensure(array.shape.size() >= 2 && array.elements.size() == bytes &&
             (!array.imaginary || array.imaginary->size() == bytes),
         "an array has the elements of its shape");
}

Kind chosen_class(const std::string& bytes) {
  return static_cast<Kind>(static_cast<unsigned char>(choice(bytes)) % (static_cast<int>(Kind::F64) + 1));
}

void csv(const std::string& bytes) { check_is_whole(read_csv(as_file(rest(bytes)), chosen_class(bytes))); }

void literal(const std::string& bytes) {
  if (const std::optional<DataArray> array = read_literal(rest(bytes), chosen_class(bytes)))
    check_is_whole(*array);
}

// As --input reads it, with structs and cell arrays taken apart.
void mat(const std::string& bytes) {
  for (const DataArray& array : read_inputs({{"", as_file(bytes, "fuzzed.mat")}}, {})) {
    if (array.holds == ArgumentSpec::Holds::Elements) check_is_whole(array);
  }
}

void types(const std::string& bytes) {
  static const fix::Survey survey = fix::survey_of(matlab::read_kernel(
      as_source("function y = k(x)\ny = x .* x;\nend\n"), {.arguments = {{.name = "x", .shape = {1, 4}}}}));
  parse_types_file(as_source(bytes), survey);
}

void operators(const std::string& bytes) {
  matlab::read_operators("fuzzed",
                         [&](const std::string& path) { return as_source(path == "fuzzed" ? bytes : ""); });
}

}  // namespace

const std::map<std::string, Harness>& harnesses() {
  static const std::map<std::string, Harness> all = {
      {"c", [](const std::string& bytes) { c_source::check_text_limits(as_source(bytes)); }},
      {"csv", csv},
      {"image", [](const std::string& bytes) { check_is_whole(read_image(as_file(bytes), std::nullopt)); }},
      {"literal", literal},
      {"mat", mat},
      {"matlab", [](const std::string& bytes) { matlab::parse(as_source(bytes)); }},
      {"network", [](const std::string& bytes) { read_network(as_source(bytes)); }},
      {"notation", notation},
      {"npy", [](const std::string& bytes) { check_is_whole(read_npy(as_file(bytes), std::nullopt)); }},
      {"operators", operators},
      {"options", options},
      {"sound", [](const std::string& bytes) { check_is_whole(read_sound(as_file(bytes), std::nullopt)); }},
      {"tiff", [](const std::string& bytes) { check_is_whole(decode_tiff(bytes, size_t{1} << 22).pixels); }},
      {"types", types}};
  return all;
}

bool is_accepted(Harness harness, const std::string& bytes) {
  try {
    harness(bytes);
  } catch (const UserError&) {
    return false;
  } catch (const FormatError&) {
    return false;
  } catch (const UsageError&) {
    return false;
  }
  return true;
}

}  // namespace kpnc::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const name = std::getenv("KPNC_HARNESS");
  kpnc::fuzz::is_accepted(kpnc::fuzz::harnesses().at(name != nullptr ? name : "matlab"), {data, data + size});
  return 0;
}
