// A stand-in for AMD's hls::fence. Coroutines keep the order of their accesses anyway.
#ifndef KPNC_HLS_FENCE_H
#define KPNC_HLS_FENCE_H

namespace hls {

template <typename... Streams>
void fence(Streams&... /*streams*/) {}

}  // namespace hls

#endif
