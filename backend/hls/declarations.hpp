// What the HLS design and its test bench both know: the names at file scope, and the ports.
#pragma once

#include <string>
#include <vector>

#include "backend/cxx/test_bench.hpp"
#include "model/network/network.hpp"

namespace kpnc::hls {

// The stream through which a source or sink meets the caller.
struct Port {
  size_t process;
  bool is_input;
  std::string name;
  std::string type;  // Of a transfer.
  size_t lanes;

  std::string parameter() const;
  // These two move one transfer. print_read returns a C++ expression for each lane.
  std::vector<std::string> print_read(c::Writer& out) const;
  void print_write(c::Writer& out, const std::vector<std::string>& elements) const;
};

struct Declarations {
  // `outer` has the names that are taken. With a Shell, those include the real top function and ports, so
  // `top` and the ports here get other names.
  Declarations(const Network& network, c::Names outer);

  // Null unless the process is a source or sink.
  const Port* port_of(size_t process) const;

  c::Names scope;
  std::string top;
  c::KernelPrinter functions;
  std::vector<cxx::ArrayNames> arrays;
  std::vector<Port> ports;                     // The inputs come first.
  std::vector<std::string> states;             // By state of the kernel.
  std::vector<std::string> bodies;             // By process.
  std::vector<std::string> streams, memories;  // By channel.
};

// The identifiers that the design and the bench use themselves, and that no user's name may take.
c::Names own_names();

// "hls::stream<int16_t>& s_axis_x"
std::string stream_parameter(const std::string& type, const std::string& name);

}  // namespace kpnc::hls
