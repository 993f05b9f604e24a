// ROMs, for tables of constants and for costly functions of a few bits, such as the sine of a counter.
#pragma once

#include <span>

#include "model/program/kernel.hpp"
#include "transform/circuit/datapath/number.hpp"

namespace kpnc {

// For these two, the result at an offset outside the list is unspecified.
Number read_rom(Numbers& numbers, std::span<const Value> contents, const Type& type, Net offset);
// A tree of multiplexers, with a level for each bit of the offset.
Number chosen_by_offset(Numbers& numbers, std::vector<Number> choices, Net offset, const Type& type);

// Watches a graph being built, node by node, and replaces costly functions of narrow values by ROMs. It
// postpones such a node, so that the ROM can absorb the operations after it too: 100 * sin(2 * pi * k / N) is
// one ROM over k.
class Tabulator {
 public:
  Tabulator(Numbers& numbers, const Kernel& kernel, NodeValues& values)
      : numbers_(numbers), kernel_(kernel), values_(values) {}

  // Call it in evaluation order. If it returns false, the caller builds the node, and then calls note_built.
  bool postpones(const ExprPtr& node);
  void note_built(const ExprPtr& node);
  // Builds the ROM of a postponed node, once something needs its value. Does nothing for other nodes.
  void complete(const ExprPtr& node);

 private:
  // What a node depends on: one or two narrow nodes that have been built, which would address its ROM.
  struct Support {
    std::vector<const Expr*> sources;
    int choices = 0;  // How many Op::Select lie between the sources and the node.
    bool is_postponed = false;
  };

  std::optional<Support> support_of(const Expr& node) const;
  bool is_costly(const Expr& node) const;
  bool only_fails(const Expr& node) const;
  WideInt entries_for(std::span<const Expr* const> sources) const;
  Range range_of(const Expr* source) const { return numbers_.builder.range(values_.at(source)[0].net); }
  ExprPtr on_sources(const ExprPtr& root, std::span<const Expr* const> sources) const;

  Numbers& numbers_;
  const Kernel& kernel_;
  NodeValues& values_;
  std::unordered_map<const Expr*, Support> supports_;
};

}  // namespace kpnc
