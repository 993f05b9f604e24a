// What the command line asks for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "frontend/options.hpp"
#include "transform/network/derive_network.hpp"

namespace kpnc {

// FILE, or NAME=FILE.
struct NamedFile {
  std::string name;
  std::string path;
};

enum class Grain : uint8_t { Auto, Statement, Tile };

struct Options {
  std::string command_line;  // As the user would type it in a shell. Pages show it.
  std::string kernel;
  FrontendOptions frontend;  // Its arguments are those of --arg alone.
  std::vector<NamedFile> inputs;
  std::vector<std::string> links;
  NetworkOptions network;
  std::string operators;  // The file of the library, which Compilation reads into `network`.
  int threads = 0;        // 0 leaves the choice to the run time.
  Grain grain = Grain::Auto;
  std::optional<int64_t> tile;
  std::optional<int> ranks;
  std::map<std::string, int64_t> places;  // The rank of a process, by its name.
  bool allows_fallback = true;
  std::map<std::string, int64_t> latencies;  // Pipeline cycles, by the name of an operation or a function.
  std::optional<double> clock;               // In MHz.
  std::string device;                        // Empty for any FPGA.
  StreamWishes wishes;
  bool has_portable_math = false;
  std::string types;              // The file of fixed-point types.
  bool has_rtl_channels = false;  // In the SystemC model.

  std::string format = "text";       // analyze
  std::vector<std::string> targets;  // run, compile and verify
  std::string destination;           // -o
  std::vector<NamedFile> outputs;    // run
  std::string statistics;            // run
  std::string trace;                 // run
  std::string pins;                  // synth
  bool has_channels_only = false;    // synth
  bool has_estimate_only = false;    // synth
  uint64_t seed = 1;                 // verify
  std::string against;               // verify
  std::optional<int64_t> calls;      // run and verify
  std::optional<double> snr;         // fix, in dB
  std::optional<double> max_error;   // fix
  std::string page;                  // fix
  std::vector<ArgumentSpec> values;  // prepare
  std::optional<size_t> results;     // prepare
  bool wants_dispatcher = false;     // prepare
  // What needs a network, as the user wrote it: "--deadline", "--stripe". Empty if nothing does.
  std::string network_request;
  bool wants_hardware = false;
  bool wants_model = false;  // In SystemC or HLS C++, and without --axis.
  bool has_axis_ports = false;
  // Beside `types`: the code stands in for the user's function, so its arguments and results stay floats.
  bool keeps_float_interface = false;
  bool chooses_types = false;  // The kernel is read as `types` would have it read, and stays in floats.

  double clock_mhz() const { return clock.value_or(100); }
  int rank_count() const { return ranks.value_or(2); }
};

// These read the values of options, and throw UsageError.

NamedFile parse_named_file(const std::string& text);
// "img=uint8[H,W]", "gain=double", "z=complex_single[64,1]"
ArgumentSpec parse_argument(const std::string& text);
// "double[1,2]", perhaps with "=" and its bytes in hexadecimal. It has no name.
ArgumentSpec parse_value(const std::string& text);
// Of a size that the user has not named: "img_rows", "img_columns", "img_size3".
std::string size_name(const std::string& argument, size_t dimension);
// "N=8"
std::pair<std::string, int64_t> parse_named_integer(std::string_view option, const std::string& text);
// "x=2", "x=1/4"
std::pair<std::string, Rate> parse_rate(const std::string& text);
// "dsp=64,ram=100"
Budget parse_budget(const std::string& text);
// "img=rows"
std::pair<std::string, StreamOrder> parse_order(const std::string& text);

}  // namespace kpnc
