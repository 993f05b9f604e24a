#include "backend/tile/tile_grain.hpp"

#include <algorithm>

#include "backend/tile/nodes.hpp"
#include "backend/tile/routine.hpp"

namespace kpnc::pthread {
namespace {

// The caller's arrays that the tiles use directly. An argument that the kernel changes but does not return is
// copied instead.
std::map<size_t, std::string> callers_arrays(const TilePlan& plan, const Interface& interface) {
  std::map<size_t, std::string> names = interface.array_names;
  std::erase_if(names, [&](const auto& entry) {
    return !plan.kernel.arrays[entry.first].is_output && plan.storage[entry.first].is_written;
  });
  return names;
}

class PlanPrinter {
 public:
  PlanPrinter(const TilePlan& plan, const CodeOptions& options)
      : plan_(plan),
        kernel_(plan.kernel),
        options_(options),
        interface_(kernel_),
        file_(plan, interface_.scope, interface_.parameters, callers_arrays(plan, interface_)) {}

  GeneratedFiles print() {
    c::Writer& out = file_.out;
    print_source_head(out, kernel_, interface_, "kpnc_tiles.h");
    print_notes(out, plan_.explanation);
    out.blank();
    file_.printer.print_opaque_types(out, options_.opaque_sizes);
    file_.printer.print_state_types(out);
    file_.printer.print_functions(out);
    Routine whole(file_);
    print_nodes(whole);
    open_function(out, kernel_, interface_);
    print_body(whole);
    out.close();
    GeneratedFiles files = interface_files(kernel_, interface_, options_, {}, out.text());
    add_embedded(files, "runtime/kpnc_pool.h");
    add_embedded(files, "runtime/kpnc_team.h");
    add_embedded(files, "runtime/kpnc_tiles.h");
    return files;
  }

 private:
  // Declares an array of the kernel's own. Returns whether it is on the heap.
  bool print_allocation(Routine& whole, size_t array) {
    const Storage& storage = plan_.storage[array];
    const std::string type = c::type_name(kernel_.arrays[array].type), &name = file_.arrays[array];
    const std::string length = allocated_length(whole, array);
    c::Writer& out = file_.out;
    if (interface_.array_names.contains(array)) {
      out.line("{0}* const {1} = kpnc_copy({2}, {3}, sizeof({0}));", type, name,
               interface_.array_names.at(array), length);
      return true;
    }
    if (const std::optional<std::string> local = local_declaration(file_, array)) {
      out.line("{}", *local);
      return false;
    }
    out.line("{0}* const {1} = kpnc_allocate{2}({3}, sizeof({0}));", type, name,
             storage.needs_zeros ? "_zeros" : "", length);
    return true;
  }

  void print_body(Routine& whole) {
    c::Writer& out = file_.out;
    out.line(
        "kpnc_team* const {} = &(kpnc_team){{.run = run, .compiled_threads = {}, .always_uses_threads = "
        "{}}};",
        file_.team, options_.threads, plan_.always_uses_threads);
    for (const std::string& name : kernel_.parameters) out.line("(void){};", interface_.parameters.at(name));
    for (const size_t array : interface_.arrays) out.line("(void){};", interface_.array_names.at(array));
    // The name of each in the code, and in messages.
    std::vector<std::pair<std::string, std::string>> allocated;
    std::vector<std::string> clearing;
    for (size_t at = 0; at < kernel_.arrays.size(); ++at) {
      const std::string& name = file_.arrays[at];
      if (!whole.needs.contains(name)) continue;
      if (!interface_.array_names.contains(at) || interface_.array_names.at(at) != name) {
        if (print_allocation(whole, at)) allocated.emplace_back(name, kernel_.arrays[at].name);
      } else if (plan_.storage[at].needs_zeros) {
        clearing.push_back(fmt::format("memset({0}, 0, (size_t)({1}) * sizeof *{0});", name,
                                       whole.text(plan_.storage[at].length)));
      }
    }
    for (size_t at = 0; at < kernel_.states.size(); ++at) {
      if (!whole.needs.contains(file_.states[at])) continue;
      out.line("{0}* const {1} = kpnc_allocate_zeros(1, sizeof({0}));", file_.printer.state_type(at),
               file_.states[at]);
      allocated.emplace_back(file_.states[at], "the state of " + kernel_.states[at].name);
    }
    const size_t depth = out.depth();
    if (!allocated.empty()) {
      out.line("kpnc_status status = KPNC_OK;");
      for (const auto& [name, what] : allocated)
        out.line("if (!{} && status == KPNC_OK) status = {};", name, no_memory_for(what));
      out.open("if (status == KPNC_OK)");
    }
    for (const std::string& line : clearing) out.line("{}", line);
    print_lines(out, whole.body);
    out.line("{}kpnc_end_team({}, failure_messages);",
             allocated.empty() ? "return " : "status = ", file_.team);
    out.close_to(depth);
    if (allocated.empty()) return;
    for (const auto& [name, what] : allocated) out.line("free({});", name);
    out.line("return status;");
  }

  const TilePlan& plan_;
  const Kernel& kernel_;
  const CodeOptions& options_;
  const Interface interface_;
  TileFile file_;
};

}  // namespace

GeneratedFiles tile_grain(const TilePlan& plan, const CodeOptions& options) {
  return PlanPrinter(plan, options).print();
}

}  // namespace kpnc::pthread
