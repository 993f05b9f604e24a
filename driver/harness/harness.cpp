#include "driver/harness/harness.hpp"

#include "backend/mpi/mpi.hpp"
#include "driver/data/memory.hpp"

namespace kpnc {
namespace {

class HarnessPrinter {
 public:
  HarnessPrinter(const Kernel& kernel, Workers workers)
      : kernel_(kernel), has_ranks_(workers == Workers::Ranks) {
    for (const std::vector<std::string>* names : {&kernel.parameters, &kernel.found_sizes}) {
      for (const std::string& name : *names) sizes_.emplace(name, fmt::format("size{}", sizes_.size()));
    }
  }

  std::string print(Calls calls, const HarnessFiles& files, int threads) {
    const std::string& stem = has_ranks_ ? interface_.stem : interface_.function;
    out_.line(
        "#define _GNU_SOURCE\n#include \"kpnc_math.h\"\n#include \"kpnc_{}harness.h\"\n#include \"{}.h\"",
        has_ranks_ ? "mpi_" : "", stem);
    out_.open("int main(void)");
    if (has_ranks_) follow_first_rank(threads);
    out_.line("const kpnc_file inputs = kpnc_open_file({}, \"rb\");",
              c::string_literal(files.inputs.string()));
    out_.line("const kpnc_file outputs = kpnc_open_file({}, \"wb\");",
              c::string_literal(files.outputs.string()));
    out_.line("static kpnc_traffic traffic[{}_channels + 1];", stem);
    out_.line("kpnc_run run = {{.threads = {}, .traffic = traffic}};", threads);
    out_.line("kpnc_status status = KPNC_OK;");
    if (interface_.stepping) {
      out_.line("{}* const state = {}();", interface_.stepping->type, interface_.stepping->open);
      out_.line(R"(if (!state) status = kpnc_report_no_memory(&run, "", "the state");)");
    }
    out_.line("int64_t elapsed = 0;");
    out_.open("for (int64_t call = 0; call < {} && status == KPNC_OK; ++call)", calls.size());
    read_inputs(calls[0].parameters);
    call();
    write_outputs();
    out_.close();
    if (interface_.stepping) out_.line("{}(state);", interface_.stepping->close);
    out_.line("kpnc_close_file(inputs);");
    out_.line("kpnc_close_file(outputs);");
    out_.line("kpnc_save_report({}, status, &run, elapsed, {}_channels);",
              c::string_literal(files.report.string()), stem);
    if (has_ranks_) {
      out_.line("kpnc_save_tally({}, &tally);", c::string_literal(files.tally.string()));
      out_.line("order[0] = 0;");
      out_.line("kpnc_pass_order(order, {});", kernel_.parameters.size() + 1);
      out_.line("return MPI_Finalize();");
    }
    out_.close();
    return out_.text();
  }

 private:
  std::string bytes_of(size_t array) const {
    return fmt::format("(int64_t){} * ({})", kernel_.arrays[array].type.bytes(),
                       to_string(element_count(kernel_, array), c::index_syntax(sizes_)));
  }

  const std::string& function_for_ranks() const {
    return interface_.stepping ? interface_.step_whole : interface_.run_whole;
  }

  void follow_first_rank(int threads) {
    const size_t sizes = kernel_.parameters.size();
    std::vector<std::string> arguments(interface_.stepping ? 1 : 0, "NULL");
    for (size_t at = 1; at <= sizes; ++at) arguments.push_back(fmt::format("order[{}]", at));
    arguments.resize(arguments.size() + interface_.arrays.size() + kernel_.found_sizes.size(), "NULL");
    arguments.push_back(fmt::format("&(kpnc_run){{.threads = {}}}", threads));
    out_.line("int64_t order[{}] = {{1}};", sizes + 1);
    out_.line("kpnc_tally tally = {{0, 0, 0}};");
    out_.open("if (kpnc_start_rank() != 0)");
    out_.line("while (kpnc_pass_order(order, {})) {}(MPI_COMM_WORLD, {}, NULL);", sizes + 1,
              function_for_ranks(), c::join(arguments));
    out_.line("return MPI_Finalize();");
    out_.close();
  }

  void call_on_ranks(const std::vector<std::string>& arguments) {
    for (size_t at = 0; at < kernel_.parameters.size(); ++at)
      out_.line("order[{}] = {};", at + 1, sizes_.at(kernel_.parameters[at]));
    out_.open("if (status == KPNC_OK && kpnc_pass_order(order, {}))", kernel_.parameters.size() + 1);
    out_.line("status = {}(MPI_COMM_WORLD, {}, &tally);", function_for_ranks(), c::join(arguments));
    out_.line("elapsed += tally.nanoseconds;");
    out_.close();
  }

  void read_inputs(const ParameterValues& first_sizes) {
    for (const std::string& name : kernel_.parameters)
      out_.line("const int64_t {} = kpnc_read_number(inputs);", sizes_.at(name));
    for (const std::string& name : kernel_.found_sizes) out_.line("int64_t {} = 0;", sizes_.at(name));
    for (const auto& [array, name] : interface_.array_names) {
      if (has_found_size(kernel_, array)) {
        out_.line("{} array{} = NULL;", pthread::pointer_type(kernel_.arrays[array]), array);
      } else {
        out_.line("void* const array{} = {};", array,
                  kernel_.arrays[array].is_input ? "kpnc_read_array(inputs)"
                                                 : "kpnc_result_array(" + bytes_of(array) + ")");
        out_.line(R"(if (!array{} && status == KPNC_OK) status = kpnc_report_no_memory(&run, "", {});)",
                  array, c::string_literal(array_text(kernel_, array, first_sizes)));
      }
    }
  }

  void call() {
    std::vector<std::string> arguments;
    if (interface_.stepping) arguments.emplace_back("state");
    for (const std::string& name : kernel_.parameters) arguments.push_back(sizes_.at(name));
    for (const size_t array : interface_.arrays)
      arguments.push_back(fmt::format("{}array{}", has_found_size(kernel_, array) ? "&" : "", array));
    for (const std::string& name : kernel_.found_sizes) arguments.push_back("&" + sizes_.at(name));
    arguments.emplace_back("&run");
    if (has_ranks_) return call_on_ranks(arguments);
    out_.line("elapsed -= kpnc_nanoseconds();");
    out_.line("if (status == KPNC_OK) status = {}({});",
              interface_.stepping ? interface_.stepping->step : interface_.function, c::join(arguments));
    out_.line("elapsed += kpnc_nanoseconds();");
  }

  void write_outputs() {
    out_.open("if (status == KPNC_OK)");
    for (const std::string& name : kernel_.found_sizes)
      out_.line("kpnc_write_number(outputs, {});", sizes_.at(name));
    for (const auto& [array, name] : interface_.array_names) {
      if (kernel_.arrays[array].is_output)
        out_.line("kpnc_write_array(outputs, array{}, {});", array, bytes_of(array));
    }
    out_.close();
    for (const size_t array : interface_.arrays) out_.line("free(array{});", array);
  }

  const Kernel& kernel_;
  const bool has_ranks_;
  const mpi::EntryNames interface_{kernel_};
  c::ParameterNames sizes_;
  c::Writer out_;
};

}  // namespace

std::string harness_text(const Kernel& kernel, Calls calls, const HarnessFiles& files, int threads,
                         Workers workers) {
  return HarnessPrinter(kernel, workers).print(calls, files, threads);
}

}  // namespace kpnc
