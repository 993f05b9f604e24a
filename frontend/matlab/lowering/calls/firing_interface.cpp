#include "frontend/matlab/lowering/calls/firing_interface.hpp"

#include <fmt/core.h>

#include <utility>

namespace kpnc::matlab {
namespace {

constexpr size_t kLongestArrayOnStack = 4096;

class Interface {
 public:
  Interface(Kernel& kernel, Function function) : kernel_(kernel), function_(std::move(function)) {}

  void connect(Firing::Port& port, bool is_input) {
    const int64_t count = count_of(port.storage.layout.shape).most();
    std::vector<size_t>& list = is_input ? function_.arguments : function_.results;
    if (count > kMostScalarsForAnArray) {
      port.mover = add_mover(port.storage, is_input);
      return;
    }
    for (int64_t at = 0; at < count; ++at) {
      for (const size_t part : port.storage.parts())
        list.push_back(count == 1 ? part : add_scalar(part, at, is_input));
    }
  }

  size_t finish() && {
    // A function that has a state anyway keeps its large arrays there, off the stack.
    for (size_t at = 0; at < function_.variables.size(); ++at) {
      if (function_.state && function_.variables[at].length > kLongestArrayOnStack) move_to_state(at);
    }
    return add(std::move(function_));
  }

 private:
  size_t add(Function function) {
    kernel_.functions.push_back(std::move(function));
    return kernel_.functions.size() - 1;
  }

  size_t add_scalar(size_t array, int64_t at, bool is_input) {
    const Variable whole = function_.variables[array];
    const size_t scalar = function_.variables.size();
    function_.variables.push_back({fmt::format("{}_{}", whole.name, at + 1), whole.type});
    const ExprPtr offset = Index(at).expr();
    if (is_input) {
      function_.body.insert(function_.body.begin(), {Step::Kind::Store,
                                                     function_.location,
                                                     {array},
                                                     {offset, make_leaf(Op::Variable, whole.type, scalar)}});
    } else {
      function_.body.push_back(
          {Step::Kind::Assign, function_.location, {scalar}, {make_element(array, whole.type, offset)}});
    }
    return scalar;
  }

  Variable move_to_state(size_t array) {
    if (!function_.state) {
      function_.state = kernel_.states.size();
      kernel_.states.push_back({function_.name, {}});
    }
    Variable& variable = function_.variables[array];
    std::vector<Variable>& kept = kernel_.states[*function_.state].variables;
    if (!variable.state_slot) {
      kept.push_back(variable);
      variable.state_slot = kept.size() - 1;
    }
    return variable;
  }

  size_t add_mover(const Storage& storage, bool is_input) {
    const Location& location = function_.location;
    Function mover{fmt::format("{}_{}_{}", function_.name, is_input ? "put" : "get",
                               function_.variables[storage.real].name),
                   location,
                   {{"offset", Kind::I64}},
                   {0}};
    const ExprPtr offset = make_leaf(Op::Variable, Kind::I64, 0);
    for (const size_t part : storage.parts()) {
      const size_t array = mover.variables.size();
      const Type type = function_.variables[part].type;
      mover.variables.push_back(move_to_state(part));
      mover.variables.push_back({"element", type});
      (is_input ? mover.arguments : mover.results).push_back(array + 1);
      mover.body.push_back(
          is_input
              ? Step{Step::Kind::Store, location, {array}, {offset, make_leaf(Op::Variable, type, array + 1)}}
              : Step{Step::Kind::Assign, location, {array + 1}, {make_element(array, type, offset)}});
    }
    mover.state = function_.state;
    return add(std::move(mover));
  }

  Kernel& kernel_;
  Function function_;
};

}  // namespace

void add_to_kernel(Kernel& kernel, Function function, Firing& firing) {
  Interface interface(kernel, std::move(function));
  for (Firing::Port& port : firing.inputs) interface.connect(port, true);
  for (Firing::Port& port : firing.outputs) interface.connect(port, false);
  firing.function = std::move(interface).finish();
}

}  // namespace kpnc::matlab
