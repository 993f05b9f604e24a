// One process as a function that runtime/kpnc_network.h can resume.
#pragma once

#include "backend/pthread/interface.hpp"
#include "model/network/network.hpp"

namespace kpnc::pthread {

// What the source file declares before its processes.
struct FileNames {
  c::Names scope;
  // Every process is given one struct `call_data`. Its members are the interface's parameters, and the copies
  // and states named here.
  // By array that is updated in place: the copy that its source reads.
  std::map<size_t, std::string> initial_values;
  std::map<size_t, std::string> states;
  std::vector<std::string> channels;   // Enumerators.
  std::vector<std::string> processes;  // Functions.
};

void print_process(c::Writer& out, const Network& network, size_t process, const Interface& interface,
                   const FileNames& names, const c::KernelPrinter& printer);

// The C type of a channel's tokens.
std::string token_type(const Channel& channel);

}  // namespace kpnc::pthread
