// What the processes of a Network and its top function share in HLS: the names, and the types of the
// channels.
#pragma once

#include <set>

#include "backend/hls/declarations.hpp"
#include "backend/hls/shell.hpp"
#include "model/network/dataflow_region.hpp"
#include "model/network/hls_storage.hpp"

namespace kpnc::hls {

struct NetworkNames {
  NetworkNames(const Network& network, const DataflowRegion& region, const HlsStorage& storage,
               const Declarations& declared, const cxx::Setup& setup, Shell* shell);

  std::string token_type(const Channel& channel) const;
  // What the channel's hls::stream carries: a token, and in a reordering channel also its position.
  std::string stream_type(const Channel& channel) const;
  // In tokens. Throws UserError if HLS cannot hold so many.
  int64_t size_of(const Channel& channel) const;
  // The type of the token that starts a frame of an hls::task.
  std::string go_type() const { return task_registers.empty() ? "bool" : "kpnc_settings"; }
  // The shell's stream for a source or sink. Null for an array without elements.
  const Shell::Stream* outer_stream(size_t process) const;

  const Network& network;
  const DataflowRegion& region;
  const HlsStorage& storage;
  const Declarations& declared;
  const cxx::Setup& setup;
  Shell* const shell;                  // May be null.
  std::set<size_t> arrays_of_tasks;    // The arguments that tasks read from registers.
  std::vector<size_t> task_registers;  // Those and the sizes, as numbers in RegisterMap::ports.
};

// The slots of the process's nodes with this operation: arrays for Op::Load, and functions for Op::Call.
std::set<size_t> slots_of(const Process& process, Op op);

}  // namespace kpnc::hls
