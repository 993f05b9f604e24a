#include "backend/hls/network_names.hpp"

#include <algorithm>

#include "backend/hls/widths.hpp"

namespace kpnc::hls {
namespace {

const ChannelStorage& storage_of(const NetworkNames& names, const Channel& channel) {
  return names.storage.channels[static_cast<size_t>(&channel - names.network.channels.data())];
}

}  // namespace

NetworkNames::NetworkNames(const Network& network, const DataflowRegion& region, const HlsStorage& storage,
                           const Declarations& declared, const cxx::Setup& setup, Shell* shell)
    : network(network), region(region), storage(storage), declared(declared), setup(setup), shell(shell) {
  for (size_t at = 0; at < network.processes.size(); ++at) {
    if (region.is_task[at]) arrays_of_tasks.merge(slots_of(network.processes[at], Op::Load));
  }
  if (shell != nullptr && std::ranges::count(region.is_task, true) != 0)
    task_registers = shell->registers_among(arrays_of_tasks);
}

std::string NetworkNames::token_type(const Channel& channel) const {
  return channel.is_order_only ? "bool" : stored_type(channel.token, storage_of(*this, channel).width);
}

std::string NetworkNames::stream_type(const Channel& channel) const {
  if (!channel.window) return token_type(channel);
  const bool is_narrow = storage_of(*this, channel).positions <= INT32_MAX;
  return fmt::format("kpnc::Placed<{}, {}>", token_type(channel), is_narrow ? "int32_t" : "int64_t");
}

int64_t NetworkNames::size_of(const Channel& channel) const {
  constexpr int64_t kLargest = int64_t{1} << 30;
  const int64_t size = storage_of(*this, channel).size;
  if (size <= kLargest) return size;
  throw UserError(
      "too-large", channel.read_at,
      fmt::format("channel {} needs {} tokens, and HLS takes at most {}", channel.name, size, kLargest),
      "Use smaller sizes.");
}

const Shell::Stream* NetworkNames::outer_stream(size_t process) const {
  return shell->stream_of(network.processes[process].stream->array, !declared.port_of(process)->is_input);
}

std::set<size_t> slots_of(const Process& process, Op op) {
  std::set<size_t> slots;
  for (const ExprPtr& node : in_evaluation_order(roots_of(process))) {
    if (node->op == op) slots.insert(node->slot);
  }
  return slots;
}

}  // namespace kpnc::hls
