// The interface of a Circuit's HLS design, around a Network or a Machine: the top function's streams,
// registers and error output, and the small processes that serve them.
#pragma once

#include <set>

#include "backend/cxx/test_bench.hpp"
#include "model/circuit/circuit.hpp"

namespace kpnc::hls {

enum class Control : uint8_t {
  Handshake,    // A frame for each ap_start.
  FreeRunning,  // ap_ctrl_none, and TLAST on every result.
};

// The run-time errors of the design. kpnc_fail(k) raises element k - 1.
std::vector<Note> failures_of(const Circuit& circuit);

// A process of the dataflow region.
struct RegionCall {
  std::string function;
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;

  void add(const std::string& parameter, const std::string& argument);
  void add_stream(const std::string& type, const std::string& name);
  std::string head() const;       // "static void f(int a)"
  std::string statement() const;  // "KPNC_PROCESS(f, a);"
};

class Shell {
 public:
  struct Stream {
    const StreamPort* port;
    std::string name;
    std::string token;     // The type that the design reads or writes.
    std::string transfer;  // The port's own type: an ap_axiu if it has TLAST.
    std::string inner;     // The stream that the design uses: the port, or one behind an adapter.
    std::string adapter;   // The process that converts between the two. May be empty.
  };

  // The circuit must outlive it.
  Shell(const Circuit& circuit, Control control);

  const Circuit& circuit() const { return circuit_; }
  const c::Names& scope() const { return scope_; }
  const std::string& top() const { return top_; }
  const std::vector<Stream>& streams() const { return streams_; }
  const std::vector<std::string>& registers() const { return registers_; }  // By RegisterMap::ports.
  // Null for an array without elements.
  const Stream* stream_of(size_t array, bool is_output) const;
  // "int16_t h[32]". With "&" as the mark, "int16_t (&h)[32]".
  std::string register_declaration(size_t port, std::string_view mark = "") const;
  std::string error_type() const;  // Empty if there is no error output.
  // The sizes that registers set, as int64_t.
  const c::ParameterNames& sizes() const { return sizes_; }
  // C++ that reads one element of an argument in registers.
  std::string element(size_t array, const std::string& offset) const;

  std::string header() const;
  // The includes, and kpnc_fail.
  void print_prologue(c::Writer& out) const;

  // The indices in RegisterMap::ports of all sizes, and of those arrays.
  std::vector<size_t> registers_among(const std::set<size_t>& arrays) const;
  // Adds the same registers to a process's parameters.
  void pass_registers(RegionCall& call, const std::set<size_t>& arrays) const;
  // A process that may use kpnc_fail needs these three: for its call, and at the start and end of its body.
  void pass_errors(RegionCall& call);
  void print_start_of_checks(c::Writer& out) const;
  void print_end_of_checks(c::Writer& out) const;

  // The part of the dataflow region that is not the shell's.
  struct Inside {
    // For a stream of depth 2.
    std::function<void(const std::string& type, const std::string& name)> declare_stream;
    std::function<void()> declare_the_rest;
    std::vector<std::string> calls;
  };
  // Prints the shell's own processes, and then the top function.
  void print_top(c::Writer& out, const Inside& inside);

 private:
  void add_stream(const StreamPort& port);
  std::string signature() const;
  void print_failures(c::Writer& out) const;
  RegionCall print_adapter(c::Writer& out, const Stream& stream) const;
  RegionCall print_size_check(c::Writer& out);
  RegionCall print_error_collector(c::Writer& out) const;
  void print_interface(c::Writer& out) const;

  const Circuit& circuit_;
  Control control_;
  c::Names scope_;
  std::string top_;
  std::vector<Stream> streams_;
  std::vector<std::string> registers_;
  c::ParameterNames sizes_;
  std::vector<std::string> error_streams_;
};

}  // namespace kpnc::hls
