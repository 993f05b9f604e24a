// Yosys, nextpnr, and the packers of IceStorm and Trellis.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "driver/system/files.hpp"
#include "driver/system/process.hpp"
#include "model/device/device.hpp"

namespace kpnc {

// One part in one package, and the tools that take a netlist to its bitstream.
struct Chip {
  struct Resource {
    std::string key;  // In nextpnr's report.
    std::string name;
    int64_t count;
  };

  std::string name;
  Tool nextpnr;
  bool is_nextpnr_optional = false;  // If so, a machine without it still gives cell counts.
  Words selection;                   // Of the part and package, for nextpnr.
  std::string layout_option;         // Names the file that nextpnr writes for the packer.
  Tool packer;
  std::string bitstream_ending;
  std::string pins_format;  // The ending of the file, which is also nextpnr's option.
  std::string pins_example;
  Resource cells;
  Resource ram_blocks;
  std::optional<Resource> multipliers;
  std::vector<Resource> others;
};

const Chip* chip_of(const Device& device);  // Null if there are no open tools to place it.
bool is_placed(const Device& device);       // On this machine.

struct Area {
  int64_t luts = 0;
  int64_t flip_flops = 0;
  int64_t multipliers = 0;
  std::map<std::string, int64_t> rams;  // By the name of the primitive.
  Resources resources;                  // As a budget and the estimate count them.

  Area& operator-=(const Area& other);
  std::string ram_text() const;  // "2 RAMB18E1", or "none"
};

// These work on the .sv files of a folder, in which they leave TOP.json and TOP_netlist.v. A latch in the
// design is an InternalError.

Area synthesize(const TemporaryFolder& folder, const std::string& top, const Device& device);
// The area of each module, with all that it instantiates, when nothing is optimised across the instances in
// `top`.
std::map<std::string, Area> synthesize_parts(const TemporaryFolder& folder, const std::string& top,
                                             const Device& device);

// The part of the chip that it takes, by the resource of which it takes most.
double share_of(const Area& area, const Chip& chip);

// These follow `synthesize`.

struct PackedCells {
  int64_t cells = 0;
  std::string excess;  // If it does not fit: "9000 logic cells, of 7680".
};

PackedCells pack(const TemporaryFolder& folder, const std::string& top, const Chip& chip);
// Returns the highest clock in MHz, if there is a path from a register to a register. `pins` may be empty.
std::optional<double> place(const TemporaryFolder& folder, const std::string& top, const Chip& chip, int seed,
                            double goal_mhz, const std::string& pins = {});
std::string bitstream(const TemporaryFolder& folder, const std::string& top, const Chip& chip, int seed);

}  // namespace kpnc
