#include "driver/compilation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/dataflow.hpp"
#include "driver/data/data_files.hpp"
#include "driver/grain.hpp"
#include "driver/operators/library.hpp"
#include "frontend/matlab/matlab.hpp"
#include "frontend/sadg/read_network.hpp"
#include "model/limits.hpp"
#include "model/read_bytes.hpp"

namespace kpnc {
namespace {

ArgumentSpec spec_of(const DataArray& array) {
  return {.name = array.name,
          .type = array.type,
          .is_text = array.is_text,
          .is_complex = array.imaginary.has_value(),
          .shape = {array.shape.begin(), array.shape.end()},
          .elements = array.elements,
          .imaginary = array.imaginary.value_or(Bytes())};
}

// A misspelt name must not pass unnoticed. A .mat file may hold other variables, though.
void check_named_arguments(const Options& options, const Kernel& kernel) {
  const auto check = [&](const std::string& name) {
    if (name.empty() || find_named(kernel.arguments, name) != nullptr) return;
    throw UserError(kernel.location, fmt::format("{} has no argument {}", kernel.name, name),
                    kernel.arguments.empty() ? "" : fmt::format("It takes {}.", names_of(kernel.arguments)));
  };
  for (const ArgumentSpec& spec : options.frontend.arguments) check(spec.name);
  for (const NamedFile& input : options.inputs) check(input.name);
}

}  // namespace

Compilation::Compilation(Options options, Tracing tracing)
    : options_(std::move(options)),
      tracing_(tracing),
      data_(read_inputs(options_.inputs, options_.frontend.arguments)) {}

Compilation::Compilation(Options options, Program program)
    : options_(std::move(options)), program_(std::move(program)) {}

Program Compilation::read_program() {
  FrontendOptions frontend = options_.frontend;
  // --arg wins over the data, so that a run can try the code for symbolic sizes.
  for (const DataArray& array : data_) {
    if (find_named(frontend.arguments, array.name) == nullptr) frontend.arguments.push_back(spec_of(array));
  }
  const std::string extension = ending_of(options_.kernel);
  if (extension == ".m") return matlab::read_program(read_source(options_.kernel), frontend);
  if (extension == ".c") {
    CKernel read = read_c(read_source(options_.kernel), frontend);
    c_origin_ = std::move(read.origin);
    return std::move(read.program);
  }
  throw UserError(
      {}, fmt::format("cannot tell the language of {}", options_.kernel),
      "The name of a kernel's file ends in .m or .c, and that of a network in .kpn, .sadg or .xml.");
}

bool Compilation::is_network_file() const {
  const std::string extension = ending_of(options_.kernel);
  return extension == ".kpn" || extension == ".sadg" || extension == ".adg" || extension == ".xml";
}

void Compilation::require_program() const {
  if (!is_network_file()) return;
  throw UserError({}, fmt::format("{} holds a network, but not what its processes compute", options_.kernel),
                  "Only `kpnc analyze` takes such a file.");
}

const Program& Compilation::program() {
  require_program();
  dataflow();
  return *program_;
}

const Prdg& Compilation::dataflow() {
  if (dataflow_) return *dataflow_;
  if (is_network_file()) {
    if (options_.network.deadline || !options_.network.delays.empty()) {
      throw UserError({}, fmt::format("{} holds a network, but no operations to time", options_.kernel),
                      "Leave out --delay and --deadline.");
    }
    options_.network.is_plain = true;
    const auto file = std::make_shared<const SourceFile>(
        SourceFile{options_.kernel, read_bytes(options_.kernel, limits::kNetworkFileBytes)});
    return dataflow_.emplace(read_network(file, options_.frontend.parameters));
  }
  if (!program_) program_ = read_program();
  check_named_arguments(options_, program_->kernel);
  if (!options_.operators.empty()) read_operator_library(options_, program_->kernel);
  dataflow_ = find_dataflow(*program_);
  program_->kernel.context = dataflow_->kernel.context;
  program_->kernel.notes = dataflow_->kernel.notes;
  return *dataflow_;
}

const Network& Compilation::network() {
  if (!network_) network_ = derive_network(dataflow(), options_.network);
  return *network_;
}

const TilePlan& Compilation::tile_plan() {
  if (!tile_plan_) tile_plan_ = std::make_shared<TilePlan>(plan_tiles(program(), tile_options(options_)));
  return *tile_plan_;
}

LinkedC& Compilation::linked() {
  require_program();
  if (!linked_) linked_ = std::make_unique<LinkedC>(kernel(), options_, tracing_);
  return *linked_;
}

const std::optional<COrigin>& Compilation::c_origin() {
  dataflow();
  return c_origin_;
}

void Compilation::print_notes() {
  // What keeps a nest from a deadline shows only in the network.
  const bool is_timed = options_.network.deadline || !options_.network.delays.empty();
  for (const Note& note : is_timed ? network().kernel.notes : kernel().notes)
    fmt::print(stderr, "{}", render_diagnostic("note", note.location, note.text));
}

}  // namespace kpnc
