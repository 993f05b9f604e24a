// Between the values of SystemC's ports and Verilator's, or plain bytes.
#ifndef KPNC_PORTS_HPP
#define KPNC_PORTS_HPP

#include <cstdint>
#include <cstring>
#include <systemc>

namespace kpnc {

// A port of up to 64 bits is an integer in Verilator, and a wider one an array of 32-bit words.

template <typename Word>
void drive(Word& word, bool value) {
  word = value;
}

template <typename Word, int Bits>
void drive(Word& word, const sc_dt::sc_uint<Bits>& value) {
  word = static_cast<Word>(value.to_uint64());
}

template <typename Words, int Bits>
void drive(Words& words, const sc_dt::sc_bv<Bits>& value) {
  for (int at = 0; at * 32 < Bits; ++at) words[at] = value.get_word(at);
}

template <typename Word>
void sample(bool& value, const Word& word) {
  value = word != 0;
}

template <typename Word, int Bits>
void sample(sc_dt::sc_uint<Bits>& value, const Word& word) {
  value = static_cast<sc_dt::uint64>(word);
}

template <typename Words, int Bits>
void sample(sc_dt::sc_bv<Bits>& value, const Words& words) {
  for (int at = 0; at * 32 < Bits; ++at) value.set_word(at, words[at]);
}

template <typename T, typename Words>
void show(sc_core::sc_out<T>& port, const Words& words) {
  T value{};
  sample(value, words);
  port.write(value);
}

}  // namespace kpnc

#endif
