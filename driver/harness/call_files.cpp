#include "driver/harness/call_files.hpp"

#include <cstring>
#include <utility>

#include "driver/data/data_array.hpp"

namespace kpnc {
namespace {

void write_calls(const Path& path, const Kernel& kernel, std::span<const RunData> calls,
                 const std::vector<std::string>& sizes, bool Array::*is_written) {
  std::string text;
  const auto add_number = [&](int64_t number) { text += as_text(as_bytes(&number, sizeof number)); };
  for (const RunData& data : calls) {
    for (const std::string& name : sizes) add_number(data.parameters.at(name));
    for (const auto& [array, bytes] : data.arrays) {
      if (!(kernel.arrays[array].*is_written)) continue;
      add_number(std::ssize(bytes));
      text += as_text(bytes);
    }
  }
  write_file(path, text);
}

}  // namespace

void write_inputs(const Path& path, const Kernel& kernel, Calls calls) {
  write_calls(path, kernel, calls, kernel.parameters, &Array::is_input);
}

void write_outputs(const Path& path, const Kernel& kernel, std::span<const RunData> outputs) {
  write_calls(path, kernel, outputs, kernel.found_sizes, &Array::is_output);
}

std::vector<RunData> read_outputs(const Path& path, const Kernel& kernel, Calls calls) {
  const std::string text = read_file(path);
  std::string_view rest = text;
  const auto take = [&](size_t count) {
    ensure(count <= rest.size(), "the file of outputs is whole");
    return std::exchange(rest, rest.substr(count)).substr(0, count);
  };
  const auto take_number = [&] {
    int64_t number = 0;
    std::memcpy(&number, take(sizeof number).data(), sizeof number);
    return number;
  };
  std::vector<RunData> all;
  for (const RunData& inputs : calls) {
    RunData& outputs = all.emplace_back(RunData{inputs.parameters});
    for (const std::string& name : kernel.found_sizes) outputs.parameters[name] = take_number();
    for (size_t array = 0; array < kernel.arrays.size(); ++array) {
      if (kernel.arrays[array].is_output)
        outputs.arrays[array] = as_bytes(take(static_cast<size_t>(take_number())));
    }
  }
  return all;
}

}  // namespace kpnc
