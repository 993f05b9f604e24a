#include "model/network/process_control.hpp"

#include "model/program/array_data.hpp"
#include "model/support/work_limit.hpp"

namespace kpnc {
namespace {

constexpr unsigned kMostPiecesOfPosition = 8;

// The position of the token that `writer` gives for each point of `known`.
IndexExpr position_of(const Channel& channel, const isl::pw_multi_aff& writer, const isl::set& known) {
  const Window& window = *channel.window;
  const size_t rank = rank_of(known);
  const isl::pw_multi_aff cell = window.cell.pullback(writer);
  const isl::pw_multi_aff& origin = window.first_cell;
  IndexExpr position = 0;
  for (size_t at = 0; at < window.extents.size(); ++at) {
    const auto which = static_cast<int>(at);
    // The difference of two piecewise functions has a piece for each pair of theirs, so subtract in isl only
    // if those are few.
    const IndexExpr from_origin =
        origin.n_piece() * cell.n_piece() <= kMostPiecesOfPosition
            ? index_value(cell.at(which).sub(extend(origin.at(which), rank)), known)
            : index_value(cell.at(which), known) - index_value(origin.at(which), all_parameters());
    position = position * index_value(window.extents[at], known) + from_origin;
  }
  return position;
}

isl::set firings_of(const Network& network, size_t process) {
  return network.processes[process].domain.intersect_params(network.kernel.context);
}

}  // namespace

IndexExpr keep_from(const Network& network, const Channel& channel, const isl::set& reads) {
  const std::optional<isl::pw_multi_aff>& oldest = channel.window->oldest_after;
  // Without `oldest`, tokens are freed only by the last read. At symbolic sizes that read is too costly to
  // find, so nothing is freed. Only hardware that runs a next frame would notice.
  if (!oldest && !parameter_names(reads).empty()) return 0;
  const isl::set not_last = oldest ? oldest->domain().intersect(reads) : reads.subtract(reads.lexmax());
  return IndexExpr::make(IndexExpr::Kind::Select,
                         {index_test(not_last, reads), oldest ? position_of(channel, *oldest, not_last) : 0,
                          position_count(network, channel)});
}

InputPort input_port(const Network& network, size_t number) {
  const Channel& channel = network.channels[number];
  const isl::set firings = firings_of(network, channel.consumer);
  const isl::set reads = channel.mapping.domain().intersect(firings);
  InputPort port{.channel = number, .when = index_test(reads, firings), .is_last_read = 1};
  if (channel.window) {
    port.position = position_of(channel, channel.mapping.as_pw_multi_aff(), reads);
    port.keep_from = keep_from(network, channel, reads);
  } else if (channel.classification.has_multiplicity) {
    port.is_last_read = index_test(channel.mapping.reverse().lexmax().range(), reads);
  }
  return port;
}

OutputPort output_port(const Network& network, size_t number) {
  const Channel& channel = network.channels[number];
  const isl::set firings = firings_of(network, channel.producer);
  const isl::set writes = channel.mapping.range().intersect(firings);
  OutputPort port{.channel = number, .when = index_test(writes, firings)};
  if (channel.window)
    port.position = position_of(channel, writes.space().identity_pw_multi_aff_on_domain(), writes);
  return port;
}

IndexExpr position_count(const Network& network, const Channel& channel) {
  const Window& window = *channel.window;
  if (!window.last_writer) {
    IndexExpr cells = 1;
    for (const isl::pw_aff& extent : window.extents) cells = cells * index_value(extent, all_parameters());
    return cells;
  }
  const isl::set writes = channel.mapping.range().intersect_params(network.kernel.context);
  const isl::pw_multi_aff last = window.last_writer->insert_domain(tuple_space(0));
  return position_of(channel, last, first_coordinates(writes, 0)) + 1;
}

ProcessControl control_of(const Network& network, size_t process) {
  const Process& node = network.processes[process];
  const isl::set firings = firings_of(network, process);
  ProcessControl control{
      .nest = limited(node.location, [&] { return loop_nest(node.domain, network.kernel.context); })};
  for (const isl::pw_aff& index : node.indices) control.indices.push_back(index_value(index, firings));
  for (const isl::set& test : node.tests) control.tests.push_back(index_test(test, firings));
  for (size_t number = 0; number < network.channels.size(); ++number) {
    const Channel& channel = network.channels[number];
    if (channel.consumer == process)
      control.inputs.push_back(limited(channel.read_at, [&] { return input_port(network, number); }));
    if (channel.producer == process)
      control.outputs.push_back(limited(channel.written_at, [&] { return output_port(network, number); }));
  }
  if (!node.stream) return control;
  for (const isl::pw_multi_aff& element : node.stream->lanes) {
    const isl::set in_use = element.domain().intersect(firings);
    control.lanes.push_back(
        {index_test(in_use, firings), offset_of(network.kernel, node.stream->array, element, in_use)});
  }
  return control;
}

ProcessControl at_sizes(const ProcessControl& control, const ParameterValues& values) {
  ProcessControl bound = control;
  bound.nest = at_sizes(control.nest, values);
  std::vector<IndexExpr*> parts;
  for (StreamLane& lane : bound.lanes) parts.insert(parts.end(), {&lane.when, &lane.offset});
  for (IndexExpr& index : bound.indices) parts.push_back(&index);
  for (IndexExpr& test : bound.tests) parts.push_back(&test);
  for (InputPort& port : bound.inputs) {
    parts.insert(parts.end(), {&port.when, &port.is_last_read, &port.position, &port.keep_from});
  }
  for (OutputPort& port : bound.outputs) parts.insert(parts.end(), {&port.when, &port.position});
  for (IndexExpr* part : parts) *part = at_sizes(*part, values);
  return bound;
}

}  // namespace kpnc
