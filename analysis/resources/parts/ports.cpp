// The modules of hw/ that serve the top module's ports.
#include "analysis/resources/logic/adders.hpp"
#include "analysis/resources/logic/words.hpp"
#include "analysis/resources/parts/library.hpp"
#include "analysis/resources/parts/memories.hpp"

namespace kpnc::logic {
namespace {

struct Raster {
  Bit ends_line, ends_frame;
};

Raster add_raster(Graph& graph, const Pins& pins, Bit moves) {
  const auto counter = [&](const Word& last, Bit steps) {
    const Word count = graph.open(last.size());
    const Bit is_last = equal(graph, count, last);
    graph.define(count, delayed_with_reset(graph, mux(graph, is_last, {}, incremented(graph, count)), steps,
                                           !pins.bit("rst_n"), 0));
    return is_last;
  };
  const Bit ends_line = counter(pins.word("last_column"), moves);
  return {ends_line, graph.both(ends_line, counter(pins.word("last_row"), graph.both(moves, ends_line)))};
}

// A register of one bit, which is read before its next value is known.
class Flag {
 public:
  Flag(Graph& graph, const Pins& pins) : graph_(graph), reset_(!pins.bit("rst_n")), now_(graph.open(1)[0]) {}

  operator Bit() const { return now_; }
  Bit operator!() const { return !now_; }
  void update(Bit next, Bit enable = kOne) const {
    graph_.define({now_}, {graph_.delayed(next, enable, reset_)});
  }
  // A set/reset flag, in which `sets` wins.
  void latch(Bit sets, Bit clears) const { update(graph_.either(sets, graph_.both(now_, !clears))); }

 private:
  Graph& graph_;
  Bit reset_, now_;
};

}  // namespace

void add_register_bank(Graph& graph, Pins& pins) {
  constexpr size_t kRestBits = 4;
  constexpr int kRest = 11;
  const int64_t words = pins.parameter("WORDS", 2);
  const size_t bits = address_bits(words);
  const Bit reset = !pins.bit("rst_n");
  const auto flag = [&] { return Flag(graph, pins); };
  const auto after = [&](Bit bit) { return graph.delayed(bit, kOne, reset); };
  const Flag is_clearing = flag(), writes = flag(), reads = flag(), has_response = flag(),
             has_answer = flag(), is_copying = flag(), is_fetching = flag(), is_settled = flag();
  const Word at = graph.open(bits), lowest = graph.open(bits), highest = graph.open(bits),
             rest = graph.open(kRestBits);
  const Bit is_answering = after(reads), has_fetched = after(is_fetching), hands_over = after(has_fetched);
  const Bit wants_copy = all(graph, {pins.bit("is_idle"), !is_settled, !after(is_settled)});
  const Bit is_free = !any(graph, {is_clearing, is_copying, writes, reads, is_answering});
  const Bit starts_copy = graph.both(is_free, wants_copy), may_serve = graph.both(is_free, !wants_copy);
  const Bit starts_write = all(graph, {may_serve, pins.bit("s_axi_awvalid"), pins.bit("s_axi_wvalid"),
                                       !has_response, !any(graph, rest)});
  const Bit starts_read = all(graph, {may_serve, !starts_write, pins.bit("s_axi_arvalid"), !has_answer});
  const Bit ends_copy = graph.both(hands_over, !has_fetched), is_at_end = equal(graph, at, highest);
  const Bit exists = words == int64_t{1} << bits ? kOne : !less(graph, constant(words - 1, bits), at);
  const Bit changes = graph.both(writes, exists), scans = graph.either(is_clearing, is_fetching);
  is_clearing.latch(kZero, is_at_end);
  writes.update(starts_write);
  reads.update(starts_read);
  has_response.latch(writes, pins.bit("s_axi_bready"));
  has_answer.latch(is_answering, pins.bit("s_axi_rready"));
  is_copying.latch(starts_copy, ends_copy);
  is_fetching.latch(starts_copy, is_at_end);
  is_settled.latch(ends_copy, changes);

  const auto update = [&](const Word& state, const Word& next, Bit enable) {
    graph.define(state, delayed_with_reset(graph, next, enable, reset, 0));
  };
  update(rest, mux(graph, ends_copy, constant(kRest, kRestBits), subtract(graph, rest, {kOne})),
         graph.either(ends_copy, any(graph, rest)));
  const Word asked = mux(graph, starts_write, slice(pins.word("s_axi_awaddr"), 2, bits),
                         slice(pins.word("s_axi_araddr"), 2, bits));
  update(at, mux(graph, scans, incremented(graph, at), mux(graph, starts_copy, lowest, asked)),
         any(graph, {scans, starts_copy, starts_write, starts_read}));
  update(lowest, at, graph.both(changes, graph.either(is_settled, less(graph, at, lowest))));
  update(highest, at, graph.both(changes, graph.either(is_settled, less(graph, highest, at))));

  const Bit clears = graph.either(reset, is_clearing);
  const Word strobes = delayed_with_reset(graph, pins.word("s_axi_wstrb"), kOne, clears, -1);
  const Word enables =
      bitwise(graph, &Graph::both, strobes, Word(strobes.size(), graph.either(is_clearing, changes)));
  const Word fetched =
      ram(graph, words, {enables, at, delayed_with_reset(graph, pins.word("s_axi_wdata"), kOne, clears, 0)},
          {at, kOne});
  pins.words.insert({{"s_axi_awready", {writes}},
                     {"s_axi_wready", {writes}},
                     {"s_axi_arready", {reads}},
                     {"s_axi_bvalid", {has_response}},
                     {"s_axi_rvalid", {has_answer}},
                     {"s_axi_bresp", {kZero, graph.delayed(!exists, writes)}},
                     {"s_axi_rresp", {kZero, graph.delayed(!exists, is_answering)}},
                     {"s_axi_rdata", delayed(graph, mux(graph, exists, fetched, {}), is_answering)},
                     {"is_settled", {is_settled}},
                     {"is_copying", {is_copying}},
                     {"write", {hands_over}},
                     {"address", delayed(graph, at, kOne, 2)},
                     {"data", delayed(graph, fetched, kOne)}});
}

void add_video_in(Graph& graph, Pins& pins) {
  const Flag is_first(graph, pins), is_short(graph, pins), is_long(graph, pins);
  const Bit in_valid = pins.bit("in_valid"), in_last = pins.bit("in_last"), out_ready = pins.bit("out_ready");
  const Bit is_running = graph.delayed(pins.bit("rst_n"), kOne);
  const Bit shows_start = graph.both(in_valid, pins.bit("in_user"));
  const Bit pads = graph.either(is_short, graph.both(shows_start, !is_first));
  const Bit drops = graph.both(graph.either(is_first, is_long), !shows_start);
  const Bit out_valid = graph.both(is_running, graph.either(pads, graph.both(in_valid, !drops)));
  const Bit moves = graph.both(out_valid, out_ready);
  const auto [ends_line, ends_frame] = add_raster(graph, pins, moves);
  is_first.update(ends_frame, moves);
  is_short.update(graph.both(!ends_line, graph.either(pads, in_last)), moves);
  is_long.update(all(graph, {moves, ends_line, !pads, !in_last}),
                 graph.either(moves, all(graph, {drops, in_valid, in_last})));
  pins.words.insert({{"in_ready", {all(graph, {is_running, !pads, graph.either(drops, out_ready)})}},
                     {"out_valid", {out_valid}},
                     {"out_data", mux(graph, pads, {}, pins.word("in_data"))}});
}

void add_video_out(Graph& graph, Pins& pins) {
  const Bit moves = pins.bit("moves");
  const auto [ends_line, ends_frame] = add_raster(graph, pins, moves);
  pins.words.insert(
      {{"last", {ends_line}}, {"user", {graph.delayed(ends_frame, moves, !pins.bit("rst_n"), kOne)}}});
}

}  // namespace kpnc::logic
