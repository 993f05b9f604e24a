// From exact dataflow to a sized network: the list of passes for the stream targets.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "analysis/channels/classify.hpp"
#include "model/network/network.hpp"
#include "transform/stream_wishes.hpp"

namespace kpnc {

struct OperatorLibrary;

struct NetworkOptions {
  bool is_plain = false;  // A process for each node and a channel for each edge.
  Classifier classifier = Classifier::Hierarchical;
  std::map<std::string, StreamOrder> orders;  // --order, by the name of an argument or result.
  std::map<std::string, int64_t> sizes;       // --size, by the name of a channel.
  bool wants_one_schedule = false;            // Sets Process::time, and sizes the channels to fit it.
  std::map<std::string, int64_t> delays;      // --delay, by the name of an operation or a function.
  std::optional<int64_t> deadline;
  std::optional<int64_t> stripe;
  std::shared_ptr<const OperatorLibrary> operators;
  StreamWishes wishes;            // The rates that hardware must keep up with.
  ParameterValues largest_sizes;  // The sizes at which it must do so.

  // Whether --delay or --deadline is given, so that nests are planned by their combinational delays.
  bool is_timed() const { return deadline || !delays.empty(); }
};

// Throws UserError for an unknown name in the options, and for a size that would deadlock.
Network derive_network(const Prdg& dataflow, const NetworkOptions& options = {});

}  // namespace kpnc
