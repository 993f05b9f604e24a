// The AXI4-Lite registers: their address map, and the local copies in each module that reads them.
#pragma once

#include "transform/circuit/datapath/number.hpp"
#include "transform/stream_wishes.hpp"

namespace kpnc {

// The sizes come first, then the arguments in their order. `valid` is the set of values that the sizes may
// have.
RegisterMap register_map(const Kernel& kernel, const StreamWishes& wishes, const ParameterValues& sizes,
                         const isl::set& valid);

// Builds one module's copies. The register bank updates them only between frames, so they need no pipeline
// registers.
class Settings {
 public:
  explicit Settings(Numbers& numbers) : numbers(numbers) {}

  // An element of the argument in Kernel::arrays[array].
  Number read(size_t array, Net offset);
  Net size(const std::string& name);
  // For the top module, which holds the sizes itself.
  void set_size(const std::string& name, Net net) { sizes_[name] = net; }

  Numbers& numbers;

 private:
  struct Bus {
    Net write, address, data;
  };

  const Bus& bus();
  Net word_in_register(const RegisterPort& port, int64_t word, int bits);
  Net word_in_ram(const RegisterPort& port, int64_t half, int bits, Net offset);
  Number element(const RegisterPort& port, const std::function<Net(int64_t half, int bits)>& word);

  std::optional<Bus> bus_;
  std::map<int64_t, Net> words_;
  std::map<int64_t, Bus> tables_;  // By their first word.
  std::map<std::string, Net> sizes_;
};

}  // namespace kpnc
