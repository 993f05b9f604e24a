// A kernel as state machines ("sections") that run side by side, frame after frame, and are joined by FIFOs
// ("links"). A frame is one call of the kernel, and a token is one entry of a FIFO.
//
// Hardware takes this form if the kernel has state, or loops or subscripts that depend on data.
#pragma once

#include <map>
#include <set>

#include "model/machine/processor_array.hpp"
#include "model/network/prdg.hpp"
#include "model/ranges/value_range.hpp"
#include "model/region/region_tree.hpp"

namespace kpnc {

// When one end of a link moves its first and last token, as fractions of its section's frame time. The other
// tokens are spread evenly in between. Used to size the FIFO.
struct Pace {
  double first = 0;
  double last = 1;
};

struct Link {
  enum class Purpose : uint8_t {
    Data,
    FullBank,  // The writer of a Buffer has filled a frame. Only Data tokens carry values.
    FreeBank,  // Its reader has finished with a frame, which may be overwritten.
    Start,     // The registers are stable, so a section that reads them may start a frame.
    Done,      // That section has finished its frame, so the registers may change.
  };

  std::string name;
  Purpose purpose = Purpose::Data;
  Type type = Kind::Bool;
  ValueRange values;
  size_t lanes = 0;    // The elements of a token.
  int64_t tokens = 1;  // Per frame. For the links of a Buffer: the frames that it holds.
  std::optional<size_t> producer, consumer;  // Sections. An end that has none is a port or the top module.
  Pace given, taken;
};

struct MachinePort {
  size_t link;
  size_t array;  // In Kernel::arrays.
  bool is_output = false;
  StreamOrder order = StreamOrder::Rows;
};

// A ping-pong buffer: a RAM for several frames, of which one section writes one while another reads an
// earlier one. Each frame's part is called a bank.
struct Buffer {
  size_t memory;
  size_t writer;
  size_t reader;
  int64_t frames;
  size_t full_link, free_link;  // Several buffers between two sections may share these.
  // How many neighbouring elements may be written at once. HLS partitions the RAM for that.
  int64_t ways = 1;
};

// What a run of one frame without data has counted. The counts are not exact if data decide the loops.
struct SectionCounts {
  // A firing is one trip through the pipeline. It ends at a loop's back edge, or with the frame.
  std::optional<int64_t> firings;
  int64_t loop_starts = 0;
  std::map<size_t, int64_t> writes;  // By memory.
  // By array: the shortest dependence distance from a write to a read, in firings.
  std::map<size_t, int64_t> distances;
};

// One state machine. Its arrays are all flat. It has a private copy of each memory that it uses, except
// buffers and registers, and only persistent memories keep their values from frame to frame. A Fail raises a
// flag, and the section goes on. Each link is read by one Take region and written by one Give.
struct Section {
  std::string name;
  Location location;
  // Runs once after a reset, to initialise persistent arrays. The reset itself does the scalars.
  Regions startup;
  Regions frame;
  SectionCounts counts;
  std::set<size_t> turn_counters;  // The scalars that track which bank of a Buffer is in use.
  // Set for a systolic array. RTL is then made from this, and only HLS uses `frame`, which has the same
  // mapping as loops.
  std::shared_ptr<const ProcessorArray> array;
};

struct Machine {
  RegionTree tree;                 // The kernel and the memories, without a body.
  std::vector<ValueRange> ranges;  // Of each memory.
  std::vector<Section> sections;
  std::vector<Link> links;
  std::vector<MachinePort> ports;
  std::vector<Buffer> buffers;
  // The arguments that AXI4-Lite sets. They keep the element order of the source language.
  std::set<size_t> registers;
  std::optional<int64_t> cycles;  // The most cycles that --rate allows a frame.
  std::vector<Note> notes;
};

// The number of elements. The extents must be constants.
int64_t length_of(const Memory& memory);

std::string to_text(const Machine& machine);
// Throws InternalError if an invariant is broken.
void verify(const Machine& machine, std::string_view after_pass);

}  // namespace kpnc
