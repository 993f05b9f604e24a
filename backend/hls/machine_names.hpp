// What all the sections of a Machine know in HLS: the names at file scope, and the types.
#pragma once

#include "backend/hls/shell.hpp"
#include "model/machine/machine.hpp"
#include "model/network/hls_storage.hpp"

namespace kpnc::hls {

struct MachineNames {
  MachineNames(const Machine& machine, const HlsStorage& storage, const Shell& shell);

  // Whether the link becomes an hls::stream. The others are not needed, since Vitis has its own handshakes
  // for ping-pong buffers and calls.
  static bool is_stream(const Link& link);
  const Buffer* buffer_of(size_t memory) const;
  // "kpnc::Narrow<double, ap_int<9>> x[64]". A buffer has one bank here.
  std::string declaration(size_t memory, const std::string& name) const;
  // " = {1, 2}"
  std::string initialiser(size_t memory) const;
  bool is_narrow(size_t memory) const;

  const Machine& machine;
  const HlsStorage& storage;
  c::Names scope;
  c::KernelPrinter functions;
  std::vector<std::string> links, tokens;  // By link: the name of its stream, and its token type.
  std::map<size_t, std::string> shared;    // By memory: the tables that are read, and the buffers.
  std::vector<std::string> sections;
};

}  // namespace kpnc::hls
