// For HLS test benches: moves one frame between a port and its elements, which lie in the order of transfer.
#ifndef KPNC_HLS_STREAM_BENCH_HPP
#define KPNC_HLS_STREAM_BENCH_HPP

#include "kpnc_axis.hpp"
#include "kpnc_bench.hpp"

namespace kpnc {

// Each of these moves `elements` on to the next frame.

template <typename Token, typename T>
Token next_token(const T*& elements) {
  Token token;
  memcpy(&token, elements, sizeof token);
  elements += sizeof token / sizeof *elements;
  return token;
}

template <typename Token, typename T>
void keep_token(const Token& token, T*& elements) {
  memcpy(elements, &token, sizeof token);
  elements += sizeof token / sizeof *elements;
}

template <typename Register, typename T>
void set_register(Register& setting, const T*& elements) {
  memcpy(&setting, elements, sizeof setting);
  elements += sizeof setting / (sizeof(T));
}

template <typename Token, typename T>
void send(hls::stream<Token>& port, const T*& elements, int64_t transfers) {
  for (int64_t at = 0; at < transfers; ++at) port.write(next_token<Token>(elements));
}

template <typename Token, typename Transfer, typename T>
void send_video(hls::stream<Transfer>& port, const T*& elements, int64_t transfers, int64_t line) {
  for (int64_t at = 0; at < transfers; ++at) {
    Transfer transfer = transfer_of<Transfer>(next_token<Token>(elements), at % line == line - 1);
    transfer.user = at == 0;
    port.write(transfer);
  }
}

template <typename Token, typename T>
void receive(hls::stream<Token>& port, T*& elements, int64_t transfers) {
  for (int64_t at = 0; at < transfers; ++at) keep_token(port.read(), elements);
}

template <typename Token, typename Transfer, typename T>
Transfer receive_one(hls::stream<Transfer>& port, T*& elements, bool is_last) {
  Transfer transfer = port.read();
  if (transfer.last.test(0) != is_last) stop("misframed", "TLAST is wrong\n");
  Token token;
  unpack(transfer.data, token);
  keep_token(token, elements);
  return transfer;
}

template <typename Token, typename Transfer, typename T>
void receive_packet(hls::stream<Transfer>& port, T*& elements, int64_t transfers) {
  for (int64_t at = 0; at < transfers; ++at) receive_one<Token>(port, elements, at == transfers - 1);
}

template <typename Token, typename Transfer, typename T>
void receive_video(hls::stream<Transfer>& port, T*& elements, int64_t transfers, int64_t line) {
  for (int64_t at = 0; at < transfers; ++at) {
    if (receive_one<Token>(port, elements, at % line == line - 1).user.test(0) != (at == 0))
      stop("misframed", "TUSER is wrong\n");
  }
}

template <int Count>
void check_errors(const ap_uint<Count>& error) {
  for (int bit = 0; bit < Count; ++bit) {
    if (error.test(bit)) stop("failed", "error bit " + std::to_string(bit) + " is set\n");
  }
}

}  // namespace kpnc

#endif
