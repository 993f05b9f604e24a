#include "analysis/resources/parts/memories.hpp"

#include <algorithm>

#include "analysis/resources/logic/words.hpp"
#include "analysis/resources/parts/memory_layout.hpp"
#include "model/circuit/circuit_module.hpp"

namespace kpnc::logic {
namespace {

// A shorter case statement does not become a memory.
constexpr size_t kFewestRomEntries = 8;

bool comes_from_registers(const Graph& graph, const Word& word) {
  return std::ranges::all_of(word, [&](Bit bit) {
    const Bit source = graph.resolved(bit);
    return source.is_constant() || (graph.node(source).kind == Node::Kind::Register && !source.is_inverted());
  });
}

// Whether the read can be synchronous. Yosys absorbs a register on the address or on the data into the port.
bool can_be_clocked(const Graph& graph, const ReadPort& read) {
  return read.enable || read.feeds_only_a_register || comes_from_registers(graph, read.address);
}

// The enables of one row.
Word row_enables(Graph& graph, const Word& enables, const Word& row_address, int64_t row) {
  const Bit is_chosen = equal(graph, row_address, constant(row, row_address.size()));
  return bitwise(graph, &Graph::both, enables, Word(enables.size(), is_chosen));
}

// A block has the read's register inside it. Otherwise that comes after the multiplexer.
Word read_from(Graph& graph, const std::vector<Word>& rows, const Word& row_address, const ReadPort& read,
               bool is_in_blocks) {
  if (is_in_blocks) return chosen(graph, rows, delayed(graph, row_address, read.enable.value_or(kOne)));
  const Word data = chosen(graph, rows, row_address);
  return read.enable ? delayed(graph, data, *read.enable) : data;
}

// Replaces the bits of `word` that are not constants by those of `varying`, in order.
Word spread(const Word& varying, Word word) {
  auto next = varying.begin();
  for (Bit& bit : word) {
    if (!bit.is_constant()) bit = *next++;
  }
  return word;
}

}  // namespace

Word ram(Graph& graph, int64_t depth, const WritePort& write, const ReadPort& read) {
  Word stored = write.data;
  std::erase_if(stored, [](Bit bit) { return bit.is_constant(); });
  if (stored.empty()) return write.data;
  const MemoryLayout layout = layout_of({.width = std::ssize(stored),
                                         .depth = depth,
                                         .has_clocked_read = can_be_clocked(graph, read),
                                         .has_one_address = read.address == write.address,
                                         .lanes = std::ssize(write.enables)},
                                        graph.family());
  const auto inner_bits = static_cast<size_t>(bit_length(layout.row_depth - 1));
  std::vector<Word> rows;
  Word inputs = joined({stored,
                        slice(write.address, 0, inner_bits),
                        slice(read.address, 0, inner_bits),
                        {read.enable.value_or(kOne)}});
  for (int64_t row = 0; row < layout.rows; ++row) {
    const Word enables = row_enables(graph, write.enables, above(write.address, inner_bits), row);
    inputs.insert(inputs.end(), enables.begin(), enables.end());
    if (layout.row_depth > 1) continue;
    rows.push_back(stored);
    for (size_t at = 0; at < stored.size(); ++at)
      rows.back()[at] = graph.delayed(stored[at], enables[at * enables.size() / stored.size()]);
  }
  if (layout.row_depth > 1) {
    const Word outputs =
        graph.block({inputs, layout.primitives}, stored.size() * static_cast<size_t>(layout.rows));
    for (size_t at = 0; at < outputs.size(); at += stored.size())
      rows.push_back(slice(outputs, at, stored.size()));
  }
  const bool is_in_blocks = layout.primitives.ram > 0;
  const Word data =
      spread(read_from(graph, rows, above(read.address, inner_bits), read, is_in_blocks), write.data);
  const bool took_address_register = is_in_blocks && !read.enable && !read.feeds_only_a_register;
  return took_address_register ? forwarded(graph, data, write, read) : data;
}

Word rom(Graph& graph, const std::vector<WideInt>& contents, size_t width, const ReadPort& read) {
  WideInt varying = 0;
  for (const WideInt entry : contents) varying |= entry ^ contents[0];
  const Word pattern = constant(varying, width);
  const MemoryLayout layout =
      layout_of({.width = std::ranges::count(pattern, kOne),
                 .depth = int64_t{1} << read.address.size(),
                 .is_rom = true,
                 .has_clocked_read = contents.size() > kFewestRomEntries && can_be_clocked(graph, read)},
                graph.family());
  std::vector<Word> rows;
  if (layout.row_depth == 1) {
    for (const WideInt entry : contents) rows.push_back(constant(entry, width));
    rows.resize(static_cast<size_t>(layout.rows), Word(rows.back()));
    return read_from(graph, rows, read.address, read, false);
  }
  const Word outputs = graph.block({joined({read.address, {read.enable.value_or(kOne)}}), layout.primitives},
                                   width * static_cast<size_t>(layout.rows));
  for (size_t first = 0; first < outputs.size(); first += width) {
    rows.push_back(constant(contents[0], width));
    for (size_t at = 0; at < width; ++at) {
      if (pattern[at] == kOne) rows.back()[at] = outputs[first + at];
    }
  }
  return read_from(graph, rows, above(read.address, static_cast<size_t>(bit_length(layout.row_depth - 1))),
                   read, true);
}

Word forwarded(Graph& graph, const Word& data, const WritePort& write, const ReadPort& read) {
  const Bit enable = read.enable.value_or(kOne);
  const Bit collides = graph.both(write.enables[0], equal(graph, write.address, read.address));
  return mux(graph, graph.delayed(collides, enable), delayed(graph, write.data, enable), data);
}

}  // namespace kpnc::logic
