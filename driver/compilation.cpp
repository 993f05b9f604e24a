#include "driver/compilation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/dependences/dataflow.hpp"
#include "driver/data/data_files.hpp"
#include "driver/data/memory.hpp"
#include "driver/data/packed.hpp"
#include "driver/errors.hpp"
#include "driver/front_ends.hpp"
#include "driver/operators/library.hpp"
#include "driver/targets/grain.hpp"
#include "driver/types/applied_types.hpp"
#include "frontend/sadg/read_network.hpp"
#include "model/network/print_network.hpp"
#include "model/network/verify_network.hpp"
#include "model/passes/pass_observer.hpp"
#include "model/program/print_program.hpp"
#include "model/program/verify_program.hpp"
#include "model/region/print_regions.hpp"
#include "model/region/verify_regions.hpp"
#include "model/support/limits.hpp"
#include "model/support/read_bytes.hpp"
#include "transform/fix/graphs.hpp"
#include "transform/portable/portable_math.hpp"
#include "transform/region/plan_regions.hpp"

namespace kpnc {
namespace {

// A misspelt name must not pass unnoticed. A .mat file may hold other variables, though.
void check_named_arguments(const Options& options, const Kernel& kernel) {
  const auto check = [&](const std::string& name) {
    if (name.empty() || find_named(kernel.arguments, name) != nullptr || name == "varargin" ||
        find_packing(kernel.packed_arguments, name) != nullptr)
      return;
    throw UserError("no-such-name", kernel.location, fmt::format("{} has no argument {}", kernel.name, name),
                    kernel.arguments.empty() ? "" : fmt::format("It takes {}.", names_of(kernel.arguments)));
  };
  for (const ArgumentSpec& spec : options.frontend.arguments) check(spec.name);
  for (const NamedFile& input : options.inputs) check(input.name);
}

// Tells the user which arguments --calls cuts into blocks, since that is a guess unless --arg says so.
void print_blocks(const Kernel& kernel, const Blocks& blocks, const std::vector<DataArray>& first) {
  std::vector<std::string> shares;
  for (const Binding& argument : kernel.arguments) {
    const DataArray* array = find_named(first, argument.name);
    if (array == nullptr) continue;
    shares.push_back(blocks.is_cut(array->name)
                         ? fmt::format("the next {} of {}", shape_text(array->shape), array->name)
                         : "all of " + array->name);
  }
  if (!shares.empty())
    print_note({{}, fmt::format("each call gets {}", fmt::join(shares, ", and ")), "blocks"});
}

void make_math_portable(LoweredKernel& lowered) {
  std::visit([](auto& form) { run_pass("portable-math", form, [](auto& it) { use_portable_math(it); }); },
             lowered);
}

// Whether the option only affects the speed on threads, so that it can be ignored.
bool only_tunes(const std::string& request) {
  return request == "--grain statement" || request == "--plain" || request == "--stripe";
}

[[noreturn]] void refuse_network(const RegionTree& tree, const std::string& request) {
  const char* const targets =
      tree.kernel.found_sizes.empty()
          ? "every target"
          : "threads, but not in hardware, since the data decide the size of a result";
  throw UserError("not-static", tree.cause.location,
                  fmt::format("{}, so the kernel is not one static network{}", tree.cause.text,
                              request.empty() ? "" : fmt::format(", which {} needs", request)),
                  fmt::format("{}{}{} runs on {}.", tree.way_to_static, tree.way_to_static.empty() ? "" : " ",
                              request.empty() ? "As it is, it" : "Without " + request + ", it", targets));
}

}  // namespace

Compilation::Compilation(Options options, Tracing tracing)
    : options_(std::move(options)),
      tracing_(tracing),
      data_(read_inputs(options_.inputs, options_.frontend.arguments)) {
  if (options_.calls.value_or(1) == 1) return;
  blocks_.emplace(std::move(data_), options_.frontend, *options_.calls);
  data_ = blocks_->of_call(0);
}

Compilation::Compilation(Options options, LoweredKernel lowered)
    : options_(std::move(options)), is_from_file_(false), lowered_(std::move(lowered)) {}

std::optional<LoweredKernel> Compilation::read_again(const std::function<void(FrontendOptions&)>& change) {
  if (!is_from_file_) return std::nullopt;
  FrontendOptions frontend = frontend_options(options_, data_, blocks_);
  change(frontend);
  if (applied_types_)
    return frontend.wants_regions ? std::optional<LoweredKernel>(applied_types_->tree()) : std::nullopt;
  LoweredKernel again = run_front_end(options_, frontend).lowered;
  // A scalar that is a port must stay one, as `k` in y = table(k), which could be made static by fixing it.
  for (const Binding& argument : kernel_in(again).arguments) {
    const Binding* const before = find_named(kernel().arguments, argument.name);
    if ((argument.parameter || argument.fixed) && before != nullptr && !before->parameter && !before->fixed)
      return std::nullopt;
  }
  if (options_.has_portable_math) make_math_portable(again);
  return again;
}

bool Compilation::is_network_file() const {
  const std::string extension = ending_of(options_.kernel);
  return extension == ".kpn" || extension == ".sadg" || extension == ".adg" || extension == ".xml";
}

void Compilation::require_program() const {
  if (!is_network_file()) return;
  throw UserError("option-conflict", {},
                  fmt::format("{} holds a network, but not what its processes compute", options_.kernel),
                  "Only `kpnc analyze` takes such a file.");
}

void Compilation::apply_types_file() {
  std::shared_ptr<AppliedTypes> applied;
  const auto apply = [&]<typename Form>(Form& form) {
    applied = std::make_shared<AppliedTypes>(std::move(form), options_);
    form = std::get<Form>(applied->kernel());
  };
  std::visit([&](auto& form) { run_pass("fixed-point", form, apply); }, *lowered_);
  applied->store(blocks_ ? blocks_->whole_data() : data_);
  if (blocks_) data_ = blocks_->of_call(0);
  applied_types_ = std::move(applied);
}

const AppliedTypes* Compilation::applied_types() {
  lowered();
  return applied_types_.get();
}

const LoweredKernel& Compilation::lowered() {
  require_program();
  if (is_program_checked_) return *lowered_;
  if (!lowered_) {
    const auto read = [&] { return read_for_command(options_, frontend_options(options_, data_, blocks_)); };
    FrontendResult result = with_memory_for([&] { return largest_array(data_); }, read);
    lowered_ = std::move(result.lowered);
    c_origin_ = std::move(result.c_origin);
  }
  if (options_.has_portable_math && !is_for_fixed_point(options_)) make_math_portable(*lowered_);
  check_named_arguments(options_, kernel_in(*lowered_));
  if (Program* program = std::get_if<Program>(&*lowered_)) {
    if (!options_.operators.empty()) read_operator_library(options_, program->kernel);
    run_pass("check-reads", *program, [](Program& it) { it.kernel = with_reads_checked(it); });
  } else if (Kernel& kernel = kernel_in(*lowered_);
             kernel.has_lasting_state && only_tunes(options_.network_request)) {
    kernel.notes.push_back(
        {std::get<RegionTree>(*lowered_).cause.location,
         options_.network_request + " has no effect, since a kernel with state has no network", "no-effect"});
  } else if (!options_.network_request.empty()) {
    refuse_network(std::get<RegionTree>(*lowered_), options_.network_request);
  }
  if (!options_.types.empty()) apply_types_file();
  is_program_checked_ = true;
  return *lowered_;
}

const RegionTree* Compilation::regions() {
  return is_network_file() ? nullptr : std::get_if<RegionTree>(&lowered());
}

const RegionTree& Compilation::planned_regions() {
  if (planned_regions_) return *planned_regions_;
  RegionTree tree = std::get<RegionTree>(lowered());
  run_pass("plan-regions", tree,
           [&](RegionTree& it) { it = plan_regions(std::move(it), options_.grain == Grain::Tile); });
  // Always verified: that is quick, and a broken invariant would be a data race or an access out of bounds in
  // the generated code.
  verify(tree, "plan-regions");
  planned_regions_ = std::move(tree);
  return *planned_regions_;
}

const Program& Compilation::program() {
  if (const RegionTree* tree = regions()) refuse_network(*tree, "");
  return std::get<Program>(lowered());
}

const Kernel& Compilation::kernel() {
  return is_network_file() ? dataflow().kernel : regions() ? regions()->kernel : program().kernel;
}

const Prdg& Compilation::dataflow() {
  if (dataflow_) return *dataflow_;
  if (is_network_file()) {
    if (options_.network.is_timed()) {
      throw UserError("option-conflict", {},
                      fmt::format("{} holds a network, but no operations to time", options_.kernel),
                      "Leave out --delay and --deadline.");
    }
    if (!options_.types.empty()) require_program();
    options_.network.is_plain = true;
    const auto file = std::make_shared<const SourceFile>(
        SourceFile{options_.kernel, read_bytes(options_.kernel, limits::kNetworkFileBytes)});
    return dataflow_.emplace(
        run_pass("front-end", [&] { return read_network(file, options_.frontend.parameters); }));
  }
  return dataflow_.emplace(find_dataflow(program()));
}

const Network& Compilation::network() {
  if (network_) return *network_;
  network_ = derive_network(dataflow(), options_.network);
  // The passes add their notes after those of the dataflow.
  if (prints_notes_)
    std::ranges::for_each(std::span(network_->kernel.notes).subspan(kernel().notes.size()), print_note);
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
  kernel();
  return c_origin_;
}

void Compilation::print_notes() {
  for (const Note& note : (network_ ? network_->kernel : kernel()).notes) print_note(note);
  if (blocks_) print_blocks(kernel(), *blocks_, data_);
  prints_notes_ = true;
  // Only the network shows whether a deadline can be met, and that holds for every target.
  if (options_.network.is_timed()) network();
}

}  // namespace kpnc
