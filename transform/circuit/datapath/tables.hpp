// ROMs: for tables of constants, and for costly functions of a few bits, which are worked out when compiling.
#pragma once

#include <span>

#include "model/program/kernel.hpp"
#include "transform/circuit/datapath/number.hpp"

namespace kpnc {

// These two give any value at an offset outside the list.
Number read_rom(Numbers& numbers, std::span<const Value> contents, const Type& type, Net offset);
// A tree of multiplexers, with a level for each bit of the offset.
Number chosen_by_offset(Numbers& numbers, std::vector<Number> choices, Net offset, const Type& type);

// Follows a graph as it is built, and keeps back the nodes that are better looked up.
class Tabulator {
 public:
  Tabulator(Numbers& numbers, const Kernel& kernel, NodeValues& values)
      : numbers_(numbers), kernel_(kernel), values_(values) {}

  // Its operands have had their turn. If this is false, the caller builds it, and then calls note_built.
  bool postpones(const ExprPtr& node);
  void note_built(const ExprPtr& node);
  // Gives a node that was postponed its table.
  void complete(const ExprPtr& node);

 private:
  // The node is a function of these narrow nodes, which are built.
  struct Support {
    std::vector<const Expr*> sources;
    int choices = 0;  // The selections on the way.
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
