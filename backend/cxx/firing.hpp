// The parts of a process's firing that are the same in SystemC and in HLS C++.
#pragma once

#include <string>
#include <vector>

#include "backend/c/kernel_printer.hpp"
#include "backend/c/loops.hpp"
#include "model/network/process_control.hpp"

namespace kpnc::cxx {

// The C type of a channel's tokens. It is bool for a channel that only orders calls, and carries no data.
std::string token_type(const Channel& channel);

// "c2: IOM-, from S0 to S1"
std::string describe(const Network& network, const Channel& channel);

// Comments with the process's role or its source lines.
void quote_process(c::Writer& out, const Network& network, const Process& process);

class Firing {
 public:
  // The scope holds the parameters, and whatever else the process's code refers to.
  Firing(c::Writer& out, c::Names scope, const Network& network, size_t process, const ParameterValues& sizes,
         const c::ParameterNames& parameters);

  const ProcessControl& control() const { return control_; }
  c::Names& scope() { return scope_; }
  const IndexSyntax& syntax() const { return syntax_; }
  std::string text(const IndexExpr& expr) const { return to_string(expr, syntax_); }

  // Declares a variable for each operand, set to zero. In a source, the lanes in use start as `elements`
  // instead.
  void declare_operands(const std::vector<std::string>& elements);
  // For a source or a sink: the C++ expression of each lane's element in the array.
  std::vector<std::string> elements_in(const std::string& array) const;
  // The variable that a port's token is read into.
  const std::string& operand(const InputPort& port) const;

  // `states` are the variables of the kernel's states, and `element` reads the arguments in registers.
  void compute(const c::KernelPrinter& printer, const std::vector<std::string>& states,
               const decltype(c::GraphSyntax::element)& element = {});
  // The variable that holds a value, or a port's token.
  const std::string& value(size_t number) const { return values_[number]; }
  const std::string& value(const OutputPort& port) const;

  // The statement, under an `if` unless the condition always holds.
  void print_if(const IndexExpr& condition, const std::string& statement);

 private:
  c::Writer& out_;
  c::Names scope_;
  const Network& network_;
  const Process& process_;
  ProcessControl control_;
  IndexSyntax syntax_;
  std::vector<std::string> operands_;
  std::vector<std::string> values_;
  std::string turn_;  // The token of the channels that only keep an order.
};

}  // namespace kpnc::cxx
