// Balanced trees of adders and multiplexers.
#pragma once

#include <vector>

namespace kpnc {

// One level of a tree: {combine(a, b), combine(c, d), e} for {a, b, c, d, e}.
template <typename Item, typename Combine>
std::vector<Item> pairwise(const std::vector<Item>& items, const Combine& combine) {
  std::vector<Item> fewer;
  for (size_t at = 0; at < items.size(); at += 2)
    fewer.push_back(at + 1 < items.size() ? combine(items[at], items[at + 1]) : items[at]);
  return fewer;
}

}  // namespace kpnc
