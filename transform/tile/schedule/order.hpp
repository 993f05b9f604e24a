// The order of one statement's firings inside a tile.
#pragma once

#include <optional>
#include <vector>

#include "transform/tile/schedule/group.hpp"

namespace kpnc::tile {

struct Order {
  enum class Kind : uint8_t {
    Plain,         // The loops `outer`, then `inner`.
    Lanes,         // Likewise, and `inner` carries no dependence, so the C compiler may vectorise it.
    Stripe,        // The loops `outer` around a Block::Kind::Stripe.
    RegisterTile,  // The loops `outer` around a Block::Kind::RegisterTile.
  };

  Kind kind = Kind::Plain;
  std::vector<size_t> outer;
  std::optional<size_t> inner;  // None if no counter is free.
  std::optional<size_t> rows;
  std::vector<size_t> reduction;
  int64_t offset = 0;
  std::vector<Operand> reads;
  std::vector<Holding> writes;

  bool is_block() const { return kind == Kind::Stripe || kind == Kind::RegisterTile; }
};

// The best order that respects `dependences`, which are the part's own. No block or vector runs along a
// counter that always takes fewer than `least_width` values.
Order choose_order(const Program& program, const Part& part, const std::vector<Dependence>& dependences,
                   int64_t least_width);

// The pairs, in one of the statement's dependences on itself, that the order would run the wrong way round.
isl::map violations(const Statement& statement, const Order& order, const Dependence& dependence);

// Whether the counter always takes fewer than `width` values while the other counters stand still.
bool is_narrow(const isl::set& firings, size_t counter, int64_t width);

}  // namespace kpnc::tile
