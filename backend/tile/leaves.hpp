// The bodies of the functions that hold a tile plan's firings.
#pragma once

#include <string>
#include <vector>

#include "backend/tile/routine.hpp"

namespace kpnc::pthread {

void print_scan(Routine& routine, const Scan& scan);
void print_stripe(Routine& routine, const Block& block);
void print_register_tile(Routine& routine, const Block& block);

// One firing of a statement, whose counters are C variables.
class Firing {
 public:
  Firing(Routine& routine, size_t statement, std::vector<std::string> counters);

  std::string read_element(size_t read) const;
  std::string written_element(size_t write) const;
  // Declares a constant for the operand, and returns its name. A load ahead of the computation is
  // unconditional, and so can be vectorised.
  std::string load(c::Names& scope, size_t read) const;
  // The syntax for the statement's graph, with `operands` left for the caller to fill.
  c::GraphSyntax syntax() const;
  // Reads, computes and writes, all in memory.
  void print(c::Names scope) const;

 private:
  Routine& routine_;
  const TileStatement& statement_;
  std::vector<std::string> counters_;
};

// The names of a block's counters, and of the ends of its box.
struct BoxNames {
  std::vector<std::string> counters;
  std::vector<std::string> firsts;
  std::vector<std::string> lasts;
};

// Declares the ends and the counters that have one value, and returns from the function if the box is empty.
BoxNames open_box(Routine& routine, c::Names& scope, const Block& block);

}  // namespace kpnc::pthread
