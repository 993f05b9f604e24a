#include "tests/fuzz/harnesses.hpp"

#include <cstdlib>

#include "driver/data/formats/formats.hpp"
#include "driver/data/formats/tiff_file.hpp"
#include "driver/errors.hpp"
#include "driver/options.hpp"
#include "driver/system/files.hpp"
#include "frontend/c/clang/text_limits.hpp"
#include "frontend/matlab/syntax/parser.hpp"
#include "frontend/sadg/notation.hpp"
#include "frontend/sadg/read_network.hpp"

namespace kpnc::fuzz {
namespace {

std::shared_ptr<const SourceFile> as_source(const std::string& bytes) {
  return std::make_shared<SourceFile>(SourceFile{"fuzzed", bytes});
}

std::string as_file(const std::string& bytes) {
  static const TemporaryFolder folder;
  write_file(folder / "fuzzed", bytes);
  return folder / "fuzzed";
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
    case 'f': parse_named_file(rest(bytes)); break;
    case 'i': parse_named_integer("--param", rest(bytes)); break;
    case 'o': parse_order(rest(bytes)); break;
    default: parse_argument(rest(bytes));
  }
}

void check_is_whole(const DataArray& array) {
  const size_t bytes = count_of(array.shape) * static_cast<size_t>(array.type.bytes());
  ensure(array.shape.size() >= 2 && array.elements.size() == bytes &&
             (!array.imaginary || array.imaginary->size() == bytes),
         "an array has the elements of its shape");
}

void csv(const std::string& bytes) {
  const auto kind = static_cast<unsigned char>(choice(bytes)) % (static_cast<int>(Kind::F64) + 1);
  check_is_whole(read_csv(as_file(rest(bytes)), static_cast<Kind>(kind)));
}

}  // namespace

const std::map<std::string, Harness>& harnesses() {
  static const std::map<std::string, Harness> all = {
      {"c", [](const std::string& bytes) { c_source::check_text_limits(as_source(bytes)); }},
      {"csv", csv},
      {"matlab", [](const std::string& bytes) { matlab::parse(as_source(bytes)); }},
      {"network", [](const std::string& bytes) { read_network(as_source(bytes)); }},
      {"notation", notation},
      {"npy", [](const std::string& bytes) { check_is_whole(read_npy(as_file(bytes), std::nullopt)); }},
      {"options", options},
      {"tiff", [](const std::string& bytes) { check_is_whole(decode_tiff(bytes, size_t{1} << 22).pixels); }}};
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
