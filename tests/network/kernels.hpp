// Small programs that several tests of network passes share.
#pragma once

#include "tests/network/program_sketch.hpp"

namespace kpnc::test {

inline const std::string kInterior = "2 <= i < H and 2 <= j < W";

inline Sizes frame(std::optional<int64_t> height, std::optional<int64_t> width) {
  return {{"H", height}, {"W", width}};
}

// A kernel from the image x to the image y, both H by W, whose statements are still to be written.
inline ProgramSketch image_filter(const Sizes& sizes) {
  ProgramSketch p(sizes);
  p.input("x", "H, W");
  p.output("y", "H, W");
  return p;
}

// The same for two signals of N samples.
inline ProgramSketch signal_filter(std::optional<int64_t> length) {
  ProgramSketch p(Sizes{{"N", length}});
  p.input("x", "N");
  p.output("y", "N");
  return p;
}

// c = a * b, for a of M by K and b of K by N.
inline Program matrix_product(int64_t m, int64_t k, int64_t n) {
  ProgramSketch p({{"M", m}, {"K", k}, {"N", n}});
  p.input("a", "M, K");
  p.input("b", "K, N");
  p.output("c", "M, N");
  p.fill("c", 0);
  p.loops("i, j, k", "1 <= i <= M and 1 <= j <= N and 1 <= k <= K",
          [&] { p.set("c[i, j]", p("c[i, j]") + p("a[i, k]") * p("b[k, j]")); });
  return p.finish();
}

}  // namespace kpnc::test
