// Between the tokens of a design and AXI4-Stream transfers with TLAST and TUSER. C++14, for Vitis HLS.
#ifndef KPNC_HLS_AXIS_HPP
#define KPNC_HLS_AXIS_HPP

#include <ap_axi_sdata.h>

#include "kpnc_channels.hpp"

namespace kpnc {

// The unsigned integer of the same size.
template <typename T>
using WordOf = std::conditional_t<
    sizeof(T) == 1, uint8_t,
    std::conditional_t<sizeof(T) == 2, uint16_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;

// Vitis takes a union, and no cast of a pointer.
template <typename T>
union Bits {
  T value;
  WordOf<T> word;
};

template <typename Data, typename T>
void pack(Data& data, const T& element, int lane = 0) {
#pragma HLS inline
  constexpr int kWidth = 8 * sizeof(T);
  Bits<T> bits;
  bits.value = element;
  data.range(lane * kWidth + kWidth - 1, lane * kWidth) = static_cast<unsigned long long>(bits.word);
}

template <typename Data, typename T>
void unpack(Data& data, T& element, int lane = 0) {
#pragma HLS inline
  constexpr int kWidth = 8 * sizeof(T);
  Bits<T> bits;
  bits.word = static_cast<WordOf<T>>(data.range(lane * kWidth + kWidth - 1, lane * kWidth).to_uint64());
  element = bits.value;
}

template <typename Data, typename T, int Count>
void pack(Data& data, const Lanes<T, Count>& token) {
#pragma HLS inline
  for (int lane = 0; lane < Count; ++lane) pack(data, token.lane[lane], lane);
}

template <typename Data, typename T, int Count>
void unpack(Data& data, Lanes<T, Count>& token) {
#pragma HLS inline
  for (int lane = 0; lane < Count; ++lane) unpack(data, token.lane[lane], lane);
}

template <typename Transfer, typename Token>
Transfer transfer_of(const Token& token, bool is_last) {
#pragma HLS inline
  Transfer transfer{};
  pack(transfer.data, token);
  transfer.keep = -1;
  transfer.strb = -1;
  transfer.last = is_last;
  return transfer;
}

// Sends a frame with TUSER on its first pixel, and TLAST on each line's last.
template <typename Pixel, typename Transfer>
void write_video(hls::stream<Pixel>& pixels, hls::stream<Transfer>& port, int rows, int columns) {
#pragma HLS inline
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
#pragma HLS pipeline II = 1 style = flp
      Transfer transfer = transfer_of<Transfer>(pixels.read(), column == columns - 1);
      transfer.user = row == 0 && column == 0;
      port.write(transfer);
    }
  }
}

// Makes whole frames of whatever comes in, as kpnc_video_in.sv does. It drops pixels until a TUSER, pads a
// short line with zeros, drops the excess of a long one, and pads the rest of a frame if a TUSER comes early.
template <typename Pixel>
class VideoReader {
 public:
  template <typename Transfer>
  void read(hls::stream<Transfer>& port, hls::stream<Pixel>& pixels, int rows, int columns) {
#pragma HLS inline
    bool is_first = true, is_short = false, is_long = false;
    for (int row = 0, column = 0; row < rows;) {
#pragma HLS pipeline II = 1 style = flp
      if (!is_holding_ && !is_short) hold(port.read());
      const bool starts = is_holding_ && has_user_;
      const bool pads = is_short || (starts && !is_first);
      if (!pads) is_holding_ = false;
      if (!pads && !starts && (is_first || is_long)) {
        is_long = is_long && !has_last_;
        continue;
      }
      pixels.write(pads ? Pixel{} : pixel_);
      const bool ends_line = column == columns - 1;
      is_short = !ends_line && (is_short || (!pads && has_last_));
      is_long = ends_line && !pads && !has_last_;
      is_first = false;
      column = ends_line ? 0 : column + 1;
      row += ends_line ? 1 : 0;
    }
  }

 private:
  template <typename Transfer>
  void hold(Transfer transfer) {
#pragma HLS inline
    unpack(transfer.data, pixel_);
    has_user_ = transfer.user.test(0);
    has_last_ = transfer.last.test(0);
    is_holding_ = true;
  }

  Pixel pixel_{};  // An early TUSER waits here for the next frame.
  bool is_holding_ = false, has_user_ = false, has_last_ = false;
};

}  // namespace kpnc

#endif
