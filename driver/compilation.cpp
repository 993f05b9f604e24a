#include "driver/compilation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/dependences/dataflow.hpp"
#include "driver/data/data_files.hpp"
#include "driver/data/memory.hpp"
#include "driver/data/packed.hpp"
#include "driver/errors.hpp"
#include "driver/operators/library.hpp"
#include "driver/targets/grain.hpp"
#include "driver/types/applied_types.hpp"
#include "frontend/matlab/matlab.hpp"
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
#include "transform/fix/prepare.hpp"
#include "transform/portable/portable_math.hpp"
#include "transform/region/plan_regions.hpp"

namespace kpnc {
namespace {

ArgumentSpec spec_of(const DataArray& array) {
  return {.name = array.name,
          .type = array.type,
          .is_text = array.is_text,
          .is_complex = array.imaginary.has_value(),
          .shape = {array.shape.begin(), array.shape.end()},
          .elements = array.elements,
          .imaginary = array.imaginary.value_or(Bytes()),
          .holds = array.holds};
}

Kernel& kernel_of(LoweredKernel& lowered) {
  return std::visit([](auto& form) -> Kernel& { return form.kernel; }, lowered);
}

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

// In a function, --param can fix only an argument or a size of one. In a script it is a variable.
void note_idle_parameters(const FrontendOptions& options, Kernel& kernel) {
  if (kernel.notation != Notation::Matlab || kernel.arguments.empty()) return;
  for (const auto& parameter : options.parameters) {
    const std::string& name = parameter.first;
    const bool is_size = std::ranges::any_of(options.arguments, [&](const ArgumentSpec& spec) {
      return std::ranges::count(spec.shape, Extent(name)) > 0;
    });
    if (is_size || find_named(kernel.arguments, name) != nullptr) continue;
    kernel.notes.push_back(
        {kernel.location,
         fmt::format("--param {} has no effect: it names neither an argument of {} nor a size in --arg", name,
                     kernel.name),
         "no-effect"});
  }
}

// Which arguments are signals is a guess unless --arg says so, and the user must be able to see it.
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

// Then a Machine is the better hardware, as it shares its multipliers and needs no analysis of the dataflow.
bool is_signal_at_rate(const Options& options, const FrontendOptions& frontend) {
  const auto is_signal = [&](const ArgumentSpec& spec) {
    return options.wishes.registers.contains(spec.name) || spec.holds != ArgumentSpec::Holds::Elements ||
           std::ranges::count(spec.shape, Extent(1)) + 1 >= std::ssize(spec.shape);
  };
  return !options.wishes.rates.empty() && options.wishes.maxima.empty() &&
         ending_of(options.kernel) == ".m" && std::ranges::all_of(frontend.arguments, is_signal);
}

// A scalar that only a subscript depends on was fixed, to make the kernel static. Hardware can look the
// element up.
bool scalars_want_ports(const LoweredKernel& lowered, const Options& options) {
  const Program* program = std::get_if<Program>(&lowered);
  if (program == nullptr || program->kernel.notation != Notation::Matlab) return false;
  // Without loops nothing is gained by fixing it, and the design would ignore the rest of the array.
  const bool has_loops = std::ranges::any_of(program->statements, [&](const Statement& it) {
    const bool only_renames = it.writes.size() == 1 && it.values[0]->op == Op::Operand &&
                              !program->kernel.arrays[it.writes[0].array].is_output;
    return !it.counters.empty() && !only_renames;
  });
  return std::ranges::any_of(program->kernel.arguments, [&](const Binding& argument) {
    if (options.frontend.parameters.contains(argument.name) || options.wishes.maxima.contains(argument.name))
      return false;
    return !has_loops && (argument.parameter || argument.fixed);
  });
}

// These change how fast a kernel runs on threads, and nothing that a caller sees.
bool only_tunes(const std::string& request) {
  return request == "--grain statement" || request == "--plain" || request == "--stripe";
}

[[noreturn]] void refuse_network(const RegionTree& tree, const std::string& request) {
  throw UserError(
      "not-static", tree.cause.location,
      fmt::format("{}, so the kernel is not one static network{}", tree.cause.text,
                  request.empty() ? "" : fmt::format(", which {} needs", request)),
      fmt::format("{}{}{} runs on every target.", tree.way_to_static, tree.way_to_static.empty() ? "" : " ",
                  request.empty() ? "As it is, it" : "Without " + request + ", it"));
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

FrontendOptions Compilation::frontend_options() const {
  FrontendOptions frontend = options_.frontend;
  // --arg wins over the data, so that a run can try the code for symbolic sizes.
  for (const DataArray& array : data_) {
    if (const auto declared = std::ranges::find(frontend.arguments, array.name, &ArgumentSpec::name);
        declared != frontend.arguments.end()) {
      // The fields of a struct keep the order that they have in the file.
      if (array.name.find('.') != std::string::npos)
        std::rotate(declared, declared + 1, frontend.arguments.end());
      continue;
    }
    ArgumentSpec& spec = frontend.arguments.emplace_back(spec_of(array));
    // The code must not be specialised for what only the first call gets.
    if ((blocks_ && blocks_->is_cut(array.name)) || options_.wishes.maxima.contains(array.name))
      spec.elements.reset();
  }
  frontend.needs_network =
      !options_.network_request.empty() || options_.wants_hardware || options_.wants_model;
  frontend.is_for_hardware = options_.network_request.empty() &&
                             (options_.wants_model ? !options_.wishes.is_plain() : options_.wants_hardware);
  frontend.has_rate = frontend.is_for_hardware && !options_.wishes.rates.empty();
  frontend.registers = options_.wishes.registers;
  // Beside --max, --param only gives the sizes of the frames that are tried.
  for (const auto& [name, most] : options_.wishes.maxima) frontend.parameters.erase(name);
  return frontend;
}

std::optional<LoweredKernel> Compilation::read_again(const std::function<void(FrontendOptions&)>& change) {
  if (!is_from_file_) return std::nullopt;
  FrontendOptions frontend = frontend_options();
  change(frontend);
  if (applied_types_)
    return frontend.wants_regions ? std::optional<LoweredKernel>(applied_types_->tree()) : std::nullopt;
  const std::optional<COrigin> origin = c_origin_;
  LoweredKernel again = read_kernel(frontend);
  c_origin_ = origin;
  if (options_.has_portable_math) make_math_portable(again);
  return again;
}

LoweredKernel Compilation::read_kernel(const FrontendOptions& frontend) {
  const std::string extension = ending_of(options_.kernel);
  if (extension == ".m") {
    LoweredKernel lowered = matlab::read_kernel(read_source(options_.kernel), frontend, options_.results);
    note_idle_parameters(frontend, kernel_of(lowered));
    return lowered;
  }
  if (extension == ".c") {
    if (options_.results) throw UsageError("--results is for a MATLAB function");
    CKernel read = read_c(read_source(options_.kernel), frontend);
    c_origin_ = std::move(read.origin);
    return std::move(read.lowered);
  }
  throw UserError(
      "which-kernel", {}, fmt::format("cannot tell the language of {}", options_.kernel),
      "The name of a kernel's file ends in .m or .c, and that of a network in .kpn, .sadg or .xml.");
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

void Compilation::read_with_open_scalars(FrontendOptions frontend) {
  frontend.wants_regions = true;
  for (ArgumentSpec& spec : frontend.arguments) {
    if (!spec.is_text && std::ranges::count(spec.shape, Extent(1)) == std::ssize(spec.shape))
      spec.elements.reset();
  }
  try {
    LoweredKernel again = read_kernel(frontend);
    RegionTree* tree = std::get_if<RegionTree>(&again);
    if (tree == nullptr || !tree->kernel.found_sizes.empty()) return;
    tree->cause = {tree->kernel.location, "a scalar argument picks an element"};
    lowered_ = std::move(again);
  } catch (const UserError&) {
    // A shape or a class depends on it after all, so it stays fixed.
  }
}

// What is stored decides what is rounded, so every command and target must start from the same form.
void Compilation::read_for_fixed_point() {
  FrontendOptions frontend = frontend_options();
  frontend.needs_network = frontend.is_for_hardware = true;
  frontend.has_rate = false;
  lowered_ = with_memory_for([&] { return largest_array(data_); }, [&] { return read_kernel(frontend); });
  if (std::holds_alternative<RegionTree>(*lowered_) || fix::can_inline_functions(kernel_of(*lowered_)))
    return;
  frontend.wants_regions = true;
  lowered_ = read_kernel(frontend);
  if (RegionTree* tree = std::get_if<RegionTree>(&*lowered_))
    tree->cause = {tree->kernel.location,
                   "a loop or a function with state needs fixed-point types for its variables"};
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
  const bool is_for_fixed_point = options_.chooses_types || !options_.types.empty();
  if (!lowered_ && is_for_fixed_point) read_for_fixed_point();
  if (!lowered_) {
    FrontendOptions frontend = frontend_options();
    frontend.wants_regions = frontend.is_for_hardware && is_signal_at_rate(options_, frontend);
    lowered_ = with_memory_for([&] { return largest_array(data_); }, [&] { return read_kernel(frontend); });
    if (RegionTree* tree = frontend.wants_regions ? std::get_if<RegionTree>(&*lowered_) : nullptr)
      tree->cause = {tree->kernel.location, "a signal with a rate gets state machines"};
    if (frontend.is_for_hardware && scalars_want_ports(*lowered_, options_)) read_with_open_scalars(frontend);
  }
  if (options_.has_portable_math && !is_for_fixed_point) make_math_portable(*lowered_);
  check_named_arguments(options_, kernel_of(*lowered_));
  if (Program* program = std::get_if<Program>(&*lowered_)) {
    if (!options_.operators.empty()) read_operator_library(options_, program->kernel);
    run_pass("check-reads", *program, [](Program& it) { it.kernel = with_reads_checked(it); });
  } else if (Kernel& kernel = kernel_of(*lowered_);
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
  // A broken rule would be a race or a wild access in the code, and this is quick.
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
