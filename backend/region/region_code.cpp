#include "backend/region/region_code.hpp"

#include <algorithm>

#include "backend/region/statements.hpp"
#include "backend/tile/routine.hpp"
#include "model/program/array_data.hpp"

namespace kpnc::pthread {
namespace {

// Prints two functions: one that runs the regions, and the public one, which gives it memory and threads.
class TreePrinter {
 public:
  TreePrinter(const RegionPlan& plan, const CodeOptions& options)
      : tree_(plan.tree), options_(options), file_(plan, interface_) {}

  GeneratedFiles print() {
    print_tree();
    prepare_memories();
    c::Writer out;
    print_source_head(out, kernel_, interface_, "kpnc_regions.h");
    std::set<std::string> routines;
    for_each_region(tree_.body, [&](const Region& region) {
      if (region.kind == Region::Kind::Call)
        routines.insert(region.routine < ArrayRoutine::FourierTable ? "kpnc_sort.h" : "kpnc_fourier.h");
    });
    for (const std::string& header : routines) out.line("#include \"{}\"", header);
    print_notes(out, tree_.explanation);
    out.blank();
    file_.printer.print_opaque_types(out, options_.opaque_sizes);
    file_.printer.print_state_types(out);
    if (interface_.stepping) print_state_type(out);
    if (file_.private_count > 0) out.line("enum {{ kpnc_private_blocks = {} }};", file_.private_count);
    file_.printer.print_functions(out);
    open_function(file_.out, kernel_, interface_);
    print_call(file_.out);
    if (interface_.stepping) print_stepping(file_.out);
    GeneratedFiles files = interface_files(kernel_, interface_, options_, {}, out.text() + file_.out.text());
    for (const char* path :
         {"runtime/kpnc_pool.h", "runtime/kpnc_team.h", "runtime/kpnc_tiles.h", "runtime/kpnc_regions.h"})
      add_embedded(files, path);
    for (const std::string& header : routines) add_embedded(files, "runtime/" + header);
    return files;
  }

 private:
  std::set<size_t> living_in(std::initializer_list<Home> homes) const {
    std::set<size_t> memories;
    for (size_t at = 0; at < file_.homes.size(); ++at) {
      if (std::ranges::count(homes, file_.homes[at]) > 0) memories.insert(at);
    }
    return memories;
  }

  const Array* array_of(size_t memory) const {
    const std::optional<size_t> array = tree_.memories[memory].array;
    return array ? &kernel_.arrays[*array] : nullptr;
  }
  bool is_input(size_t memory) const { return array_of(memory) != nullptr && array_of(memory)->is_input; }
  bool is_output(size_t memory) const { return array_of(memory) != nullptr && array_of(memory)->is_output; }
  bool lasts(size_t memory) const { return tree_.memories[memory].lifetime == Memory::Lifetime::Persistent; }

  // The parameter of the interface that passes the memory in or out.
  std::string passed(Frame& frame, size_t memory) const {
    const size_t array = *tree_.memories[memory].array;
    return frame.need(interface_.array_names.at(array),
                      pointer_type(kernel_.arrays[array]) + (has_found_size(kernel_, array) ? "*" : ""));
  }

  // The function that runs the regions.

  void print_tree() {
    print_regions(regions_, tree_.body);
    c::Writer& out = regions_.body;
    out.blank();
    for (size_t at = 0; at < tree_.memories.size(); ++at) {
      const std::optional<std::string>& size = tree_.memories[at].size;
      if (is_output(at) && file_.homes[at] != Home::Caller) give_result(at);
      if (size && interface_.found_sizes.contains(*size))
        out.line("*{} = {};", regions_.need(interface_.found_sizes.at(*size), "int64_t*"), regions_.read(at));
    }
    if (regions_.can_fail) out.line("done:;");
    for (const size_t memory : regions_.locals) {
      if (!lasts(memory) || !tree_.memories[memory].is_scalar()) continue;
      out.line("{0}->{1} = {1};", regions_.state(), regions_.read(memory));
      lasting_scalars_.push_back(memory);
    }
    c::Writer start;
    for (const size_t memory : regions_.locals) regions_.declare(start, memory, first_value(memory));
    regions_.finish(function_, start);
  }

  std::string initial_values(size_t number) const {
    const Memory& memory = tree_.memories[number];
    std::vector<std::string> values;
    for (const Value& value : memory.initial) values.push_back(c::literal(memory.type, value));
    return values.empty() ? c::literal(memory.type) : c::join(values);
  }

  std::string first_value(size_t memory) {
    if (tree_.memories[memory].is_resizable) return regions_.block(memory).substr(1) + ".elements";
    if (lasts(memory)) return fmt::format("{}->{}", regions_.state(), file_.names[memory]);
    return is_input(memory) ? "*" + passed(regions_, memory) : initial_values(memory);
  }

  void give_result(size_t number) {
    const Memory& memory = tree_.memories[number];
    c::Writer& out = regions_.body;
    const std::string result = passed(regions_, number);
    if (memory.is_scalar()) return out.line("*{} = {};", result, regions_.read(number));
    IndexSyntax syntax = c::index_syntax({});
    syntax.parameter = [&](const std::string& name) {
      if (interface_.parameters.contains(name))
        return regions_.need(interface_.parameters.at(name), "int64_t");
      const auto size = std::ranges::find(tree_.memories, std::optional(name), &Memory::size);
      return regions_.read(static_cast<size_t>(size - tree_.memories.begin()));
    };
    std::vector<std::string> wanted;
    for (const IndexExpr& extent : extents_of(kernel_, *memory.array))
      wanted.push_back(to_string(extent, syntax));
    const std::string description = file_.description(number, memory.location),
                      extents = regions_.extents(number);
    if (has_found_size(kernel_, *memory.array)) {
      return out.line("*{} = kpnc_give_result({}, {}, {}, {}, KPNC_EXTENTS({}), KPNC_EXTENTS({}));", result,
                      regions_.call(), regions_.block(number), !lasts(number), description, extents,
                      c::join(wanted));
    }
    out.line("kpnc_copy_array({}, {}, {}, KPNC_EXTENTS({}), {}, KPNC_EXTENTS({}));", regions_.call(),
             description, result, memory.is_resizable ? c::join(wanted) : extents, regions_.read(number),
             extents);
  }

  // The interface's function.

  // A resizable memory starts with the extents that its scalars start with.
  std::string first_extents(size_t number) {
    if (!tree_.memories[number].is_resizable) return entry_.extents(number);
    std::vector<std::string> extents;
    for (const ExprPtr& extent : tree_.memories[number].extents)
      extents.push_back(initial_values(extent->slot));
    return std::ranges::count(extents, "0") > 0 ? "" : c::join(extents);
  }

  void prepare_memories() {
    arguments_ = entry_.pass_to(regions_);
    for (size_t at = 0; at < tree_.memories.size(); ++at) {
      const bool is_result = file_.homes[at] == Home::Caller && is_output(at) && !is_input(at);
      const bool has_block = file_.call_blocks.contains(at) || file_.lasting_blocks.contains(at);
      if (is_result || has_block || entry_.locals.contains(at)) prepare(at);
    }
    for (const auto& [value, name] : file_.derived_extents)
      entry_.body.line("const int64_t {} = {};", name, entry_.evaluate(std::span(&value, 1))[0]);
  }

  void prepare(size_t number) {
    const Memory& memory = tree_.memories[number];
    const std::string type = c::type_name(memory.type), &name = file_.names[number];
    const bool is_callers = file_.homes[number] == Home::Caller;
    const bool needs_zeros = lasts(number) || file_.uses[number].needs_start;
    if (is_callers && !needs_zeros && memory.initial.empty()) return;
    const std::string extents = first_extents(number);
    if (extents.empty()) return;
    if (!is_callers) {
      // A persistent array that grows is allocated here only in the first call. Later calls keep its extents.
      const std::string unless = lasts(number) && memory.is_resizable
                                     ? interface_.stepping->state + "->kpnc_has_started ? NULL : "
                                     : "";
      allocations_.line("{}{}* const {} = {}kpnc_new_array({}, 0, {}, {}, KPNC_EXTENTS({}));",
                        memory.is_resizable ? "KPNC_UNUSED " : "", type, name, unless, file_.call,
                        file_.block_of(number), file_.description(number, memory.location), extents);
    }
    c::Writer& out = lasts(number) ? first_fills_ : fills_;
    const std::string bytes =
        fmt::format("kpnc_bytes(sizeof({}), {}, KPNC_EXTENTS({}))", type, memory.extents.size(), extents);
    if (is_input(number)) return out.line("kpnc_fill({}, {}, {});", name, passed(entry_, number), bytes);
    if (needs_zeros) out.line("kpnc_fill({}, NULL, {});", name, bytes);
    if (!memory.initial.empty()) out.line("kpnc_fill({0}, {1}, sizeof {1});", name, file_.table_of(number));
  }

  void print_call(c::Writer& out) {
    out.line(
        "kpnc_call* const {} = &(kpnc_call){{.team = {{.run = run, .compiled_threads = {}, "
        ".always_uses_threads "
        "= {}}}, .is_row_major = {}, .failed_turn = INT64_MAX}};",
        file_.call, options_.threads, file_.plan.always_uses_threads, kernel_.notation == Notation::C);
    for (const std::string& name : parameter_names(kernel_, interface_)) out.line("(void){};", name);
    std::vector<std::pair<std::string, std::string>> blocks;  // The name and length of each array of blocks.
    for (const auto& [name, count] :
         {std::pair(file_.blocks, file_.call_blocks.size()), std::pair(file_.scratch, file_.scratch_count)}) {
      if (count == 0) continue;
      out.line("kpnc_block {}[{}] = {{{{0}}}};", name, count);
      blocks.emplace_back(name, std::to_string(count));
    }
    if (file_.private_count > 0) {
      out.line("kpnc_block* const {} = kpnc_new_private_blocks({}, kpnc_private_blocks);",
               file_.private_blocks, file_.call);
      blocks.emplace_back(file_.private_blocks, file_.call + "->team.size * kpnc_private_blocks");
    }
    print_lines(out, entry_.body);
    print_lines(out, allocations_);
    out.open("if ({}->status == KPNC_OK)", file_.call);
    if (interface_.stepping) {
      out.open("if (!{}->kpnc_has_started)", interface_.stepping->state);
      print_lines(out, first_fills_);
      out.line("{}->kpnc_has_started = true;", interface_.stepping->state);
      out.close();
    }
    print_lines(out, fills_);
    out.line("{}({});", function_, arguments_);
    out.close();
    out.line("const kpnc_status status = kpnc_end_call({}, failure_messages);", file_.call);
    for (const auto& [name, count] : blocks) out.line("kpnc_free_blocks({}, {});", name, count);
    if (file_.private_count > 0) out.line("free({});", file_.private_blocks);
    for (const size_t array : interface_.arrays) {
      if (has_found_size(kernel_, array))
        out.line("if (status != KPNC_OK) free(*{0}), *{0} = NULL;", interface_.array_names.at(array));
    }
    out.line("return status;");
    out.close();
  }

  // The state.

  void print_state_type(c::Writer& out) const {
    out.open("struct {}", interface_.stepping->type);
    out.line("bool kpnc_has_started;");
    for (const size_t memory : lasting_scalars_)
      out.line("{} {};", c::type_name(tree_.memories[memory].type), file_.names[memory]);
    if (!file_.lasting_blocks.empty())
      out.line("kpnc_block {}[{}];", file_.blocks, file_.lasting_blocks.size());
    for (size_t at = 0; at < kernel_.states.size(); ++at) {
      if (const std::string& type = file_.printer.state_type(at); !type.empty())
        out.line("{} {};", type, file_.function_states[at]);
    }
    out.close(";");
    out.blank();
  }

  void print_stepping(c::Writer& out) const {
    const auto& [type, open, step, close, state] = *interface_.stepping;
    out.blank();
    out.open("{}* {}(void)", type, open);
    out.line("{0}* const {1} = kpnc_allocate_zeros(1, sizeof({0}));", type, state);
    for (const size_t memory : lasting_scalars_) {
      if (!tree_.memories[memory].initial.empty())
        out.line("if ({0}) {0}->{1} = {2};", state, file_.names[memory], initial_values(memory));
    }
    out.line("return {};", state);
    out.close();
    out.blank();
    out.open("void {}({}* {})", close, type, state);
    if (!file_.lasting_blocks.empty())
      out.line("if ({0}) kpnc_free_blocks({0}->{1}, {2});", state, file_.blocks, file_.lasting_blocks.size());
    out.line("free({});", state);
    out.close();
    out.blank();
    out.open("{}", signature(kernel_, interface_));
    for (const size_t array : interface_.arrays) {
      if (has_found_size(kernel_, array)) out.line("*{} = NULL;", interface_.array_names.at(array));
    }
    out.line("{}* const {} = {}();", type, state, open);
    out.line("if (!{}) return {};", state, no_memory_for("the state"));
    out.line("const kpnc_status status = {}({}, {});", step, state,
             c::join(parameter_names(kernel_, interface_)));
    out.line("{}({});", close, state);
    out.line("return status;");
    out.close();
  }

  const RegionTree& tree_;
  const Kernel& kernel_ = tree_.kernel;
  const CodeOptions& options_;
  const Interface interface_{kernel_};
  RegionFile file_;
  const std::string function_ = file_.scope.claim("run_regions");
  Frame regions_{file_, living_in({Home::Local, Home::Growing}), "0"};
  Frame entry_{file_, living_in({Home::Heap}), "0"};
  std::string arguments_;
  c::Writer allocations_, fills_, first_fills_;
  std::vector<size_t> lasting_scalars_;
};

}  // namespace

GeneratedFiles region_code(const RegionPlan& plan, const CodeOptions& options) {
  return TreePrinter(plan, options).print();
}

std::vector<const Region*> failing_regions(const RegionTree& tree) {
  std::vector<const Region*> failures;
  for_each_region(tree.body, [&](const Region& region) {
    if (region.kind == Region::Kind::Fail || region.kind == Region::Kind::Warn) failures.push_back(&region);
  });
  return failures;
}

}  // namespace kpnc::pthread
