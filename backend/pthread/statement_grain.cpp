#include "backend/pthread/statement_grain.hpp"

#include <algorithm>

#include "backend/pthread/process_printer.hpp"
#include "model/program/array_data.hpp"

namespace kpnc::pthread {
namespace {

class NetworkPrinter {
 public:
  NetworkPrinter(c::Writer& out, const Network& network, const std::vector<size_t>& task_of,
                 const CodeOptions& options, const NetworkFunction& function)
      : out_(out),
        function_(function),
        network_(network),
        kernel_(network.kernel),
        task_of_(task_of),
        options_(options),
        interface_(kernel_),
        names_{interface_.scope},
        printer_(kernel_, names_.scope),
        syntax_(c::index_syntax(interface_.parameters)) {
    claim_names();
  }

  void print() {
    printer_.print_opaque_types(out_, options_.opaque_sizes);
    printer_.print_operator_files(out_);
    printer_.print_state_types(out_);
    printer_.print_functions(out_);
    print_declarations();
    for (size_t process = 0; process < network_.processes.size(); ++process) {
      print_process(out_, network_, process, interface_, names_, printer_);
    }
    function_.open();
    print_body();
    out_.close();
  }

 private:
  void claim_names() {
    for (const Process& process : network_.processes) {
      names_.processes.push_back(names_.scope.claim("process_" + process.name));
      // A source reads a copy of an array that is updated in place, or the sink could overwrite an element
      // first.
      if (process.kind != NodeKind::Source || !kernel_.arrays[process.stream->array].is_output) continue;
      const size_t array = process.stream->array;
      names_.initial_values[array] = names_.scope.claim("initial_" + interface_.array_names.at(array));
    }
    for (const Channel& channel : network_.channels)
      names_.channels.push_back(names_.scope.claim("channel_" + channel.name));
    for (size_t state = 0; state < kernel_.states.size(); ++state) {
      if (!printer_.state_type(state).empty())
        names_.states[state] = names_.scope.claim("state_" + kernel_.states[state].name);
    }
  }

  void print_declarations() {
    out_.comment("What the processes of one call share.");
    out_.open("typedef struct");
    for (const std::string& name : kernel_.parameters)
      out_.line("int64_t {};", interface_.parameters.at(name));
    for (const size_t array : interface_.arrays) {
      out_.line("{} {};", pointer_type(kernel_.arrays[array]), interface_.array_names.at(array));
    }
    for (const auto& [array, name] : names_.initial_values)
      out_.line("{} {};", pointer_type(kernel_.arrays[array]), name);
    for (const auto& [state, name] : names_.states)
      out_.line("KPNC_APART {} {};", printer_.state_type(state), name);
    if (kernel_.parameters.empty() && interface_.arrays.empty()) out_.line("char kpnc_never_empty;");
    out_.close(" call_data;");
    out_.blank();
    if (network_.channels.empty()) return;
    out_.open("enum");
    for (size_t at = 0; at < network_.channels.size(); ++at) {
      const Channel& channel = network_.channels[at];
      out_.line("{},  // {}", names_.channels[at],
                c::comment_text(fmt::format("{} from {} to {}", channel.classification.type_name(),
                                            network_.processes[channel.producer].name,
                                            network_.processes[channel.consumer].name)));
    }
    out_.close(";");
    out_.blank();
  }

  // Returns the table's name, or NULL, since C has no empty arrays.
  std::string print_table(std::string_view type, std::string_view wish, std::string_view columns,
                          const std::vector<std::string>& rows) {
    if (rows.empty()) return "NULL";
    std::string name = names_.scope.claim(wish);
    out_.open("const {} {}[] =", type, name);
    out_.comment(columns);
    for (const std::string& row : rows) out_.line("{{{}}},", row);
    out_.close(";");
    return name;
  }

  std::string print_processes() {
    std::vector<std::string> rows;
    for (size_t at = 0; at < network_.processes.size(); ++at) {
      const Process& process = network_.processes[at];
      rows.push_back(fmt::format("{}, {}, {}, {}", c::string_literal(process.name), names_.processes[at],
                                 process.counters.size(), task_of_.at(at)));
    }
    return print_table("kpnc_process_plan", "processes", "Name, function, counters, task", rows);
  }

  std::string print_channels() {
    std::vector<std::string> rows;
    for (const Channel& channel : network_.channels) {
      rows.push_back(fmt::format("{}, {}, {}, sizeof({}), {}", c::string_literal(channel.name),
                                 channel.producer, channel.consumer, token_type(channel),
                                 c::size_text(channel.size, syntax_)));
    }
    return print_table("kpnc_channel_plan", "channels", "Name, producer, consumer, bytes in a token, tokens",
                       rows);
  }

  void print_body() {
    const std::string processes = print_processes();
    const std::string channels = print_channels();
    out_.line("call_data* const shared = kpnc_allocate_zeros(1, sizeof(call_data));");
    std::vector<std::string> states;
    for (const auto& [state, name] : names_.states) states.push_back(kernel_.states[state].name);
    out_.line("if (!shared) return {};",
              no_memory_for(states.empty() ? "the call" : "the state of " + c::join(states)));
    for (const std::string& name : kernel_.parameters)
      out_.line("shared->{0} = {0};", interface_.parameters.at(name));
    for (const size_t array : interface_.arrays)
      out_.line("shared->{0} = {0};", interface_.array_names.at(array));
    std::vector<std::string> copies;
    std::string unless_short;
    for (const auto& [array, name] : names_.initial_values) {
      out_.line("{0} = kpnc_copy({1}, {1} ? {2} : 0, sizeof *{1});", copies.emplace_back("shared->" + name),
                interface_.array_names.at(array), c::size_text(element_count(kernel_, array), syntax_));
      unless_short +=
          fmt::format("!{} ? {} : ", copies.back(), no_memory_for("a copy of " + kernel_.arrays[array].name));
    }
    const std::string network = names_.scope.claim("network");
    out_.line("const kpnc_network {} = {{{}, {}, {}, {}, {}, shared, failure_messages, {}}};", network,
              processes, network_.processes.size(), channels, network_.channels.size(),
              task_of_.empty() ? 0 : *std::max_element(task_of_.begin(), task_of_.end()) + 1,
              options_.threads);
    out_.line("const kpnc_status status = {}{};", unless_short, function_.run("&" + network));
    for (const std::string& copy : copies) out_.line("free({});", copy);
    out_.line("free(shared);");
    out_.line("return status;");
  }

  c::Writer& out_;
  const NetworkFunction& function_;
  const Network& network_;
  const Kernel& kernel_;
  const std::vector<size_t>& task_of_;
  const CodeOptions& options_;
  const Interface interface_;
  FileNames names_;
  const c::KernelPrinter printer_;
  const IndexSyntax syntax_;
};

}  // namespace

void print_network(c::Writer& out, const Network& network, const std::vector<size_t>& task_of,
                   const CodeOptions& options, const NetworkFunction& function) {
  NetworkPrinter(out, network, task_of, options, function).print();
}

GeneratedFiles statement_grain(const Network& network, const std::vector<size_t>& task_of,
                               const CodeOptions& options) {
  const Kernel& kernel = network.kernel;
  const Interface interface(kernel);
  c::Writer out;
  print_source_head(out, kernel, interface, "kpnc_network.h");
  print_network(out, network, task_of, options,
                {[&] { open_function(out, kernel, interface); },
                 [](const std::string& plan) { return fmt::format("kpnc_run_network({}, run)", plan); }});
  GeneratedFiles files = interface_files(kernel, interface, options, channel_names(network), out.text());
  add_embedded(files, "runtime/kpnc_channel.h");
  add_embedded(files, "runtime/kpnc_network.h");
  return files;
}

std::vector<std::string> channel_names(const Network& network) {
  std::vector<std::string> names;
  for (const Channel& channel : network.channels) names.push_back(channel.name);
  return names;
}

}  // namespace kpnc::pthread
