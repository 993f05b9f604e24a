#include "backend/c/kernel_printer.hpp"

#include <algorithm>
#include <utility>

#include "model/run/evaluator.hpp"
#include "model/scalar/custom_operator.hpp"

namespace kpnc::c {
namespace {

// A function's larger arrays go on the heap, since a thread's stack may be small.
constexpr size_t kLongestOnStack = 8192;
constexpr size_t kStrictestAlignment = 64;

void visit(const std::vector<Step>& steps, const std::function<void(const Step&)>& see) {
  for (const Step& step : steps) {
    see(step);
    visit(step.body, see);
    visit(step.tail, see);
  }
}

std::string declaration(const Variable& variable, const std::string& name) {
  const std::string text = fmt::format("{} {}", type_name(variable.type), name);
  return variable.length ? fmt::format("{}[{}]", text, std::max<size_t>(*variable.length, 1)) : text;
}

bool is_on_heap(const Variable& variable) {
  return !variable.state_slot && variable.length > kLongestOnStack;
}

}  // namespace

std::vector<Failure> failures_of(const Kernel& kernel) {
  std::vector<Failure> failures;
  for (const Function& function : kernel.functions) {
    visit(function.body, [&](const Step& step) {
      if (step.kind == Step::Kind::Fail || step.kind == Step::Kind::Warn)
        failures.push_back({step.location, step.message, &step});
    });
  }
  for (const Function& function : kernel.functions) {
    for (const Variable& variable : function.variables) {
      if (!is_on_heap(variable)) continue;
      failures.push_back(
          {function.location, "there is not enough memory for " + variable.name, nullptr, &variable});
    }
  }
  return failures;
}

std::string failure_text(const Failure& failure) {
  const std::string place = short_place(failure.location);
  return place.empty() ? failure.message : place + ": " + failure.message;
}

std::vector<Type> opaque_types_of(const Kernel& kernel) {
  std::vector<Type> types;
  const auto add = [&](const Type& type) {
    if (type.kind == Kind::Opaque && std::count(types.begin(), types.end(), type) == 0) types.push_back(type);
  };
  for (const Array& array : kernel.arrays) add(array.type);
  for (const Function& function : kernel.functions) {
    for (const Variable& variable : function.variables) add(variable.type);
  }
  return types;
}

std::string operator_call(const CustomOperator& custom, std::vector<std::string> arguments,
                          const std::vector<std::string>& results) {
  if (results.size() > 1) arguments.insert(arguments.end(), results.begin(), results.end());
  return fmt::format("{}{}({});", results.size() > 1 ? "" : "*" + results[0] + " = ", custom.c_function->name,
                     join(arguments));
}

class KernelPrinter::BodyPrinter {
 public:
  BodyPrinter(const KernelPrinter& owner, Writer& out, size_t number, Heap heap)
      : owner_(owner),
        out_(out),
        heap_(heap),
        function_(owner.kernel_.functions[number]),
        names_(owner.functions_[number]),
        failures_(failures_of(owner.kernel_)),
        scope_(owner.file_scope_),
        state_(scope_.claim("state")),
        status_(scope_.claim("status")) {
    syntax_.state = [this](size_t) { return state_; };
    syntax_.on_failure = [this](const std::string& failure) {
      jumps_to_end_ = true;
      return fmt::format("{{ {} = {}; goto done; }}", status_, failure);
    };
    syntax_.on_warning = [this](const std::string& warning) {
      return fmt::format("{} = {} + {};", status_, failures_.size(), warning);
    };
  }

  void print() {
    const std::vector<std::string> own_names = print_head();
    if (function_.custom && function_.custom->c_function) {
      std::vector<std::string> arguments;
      for (const size_t argument : function_.arguments) arguments.push_back(own_names[argument]);
      out_.line("{}", operator_call(*function_.custom, arguments, results_));
      return out_.close();
    }
    for (size_t at = 0; at < own_names.size(); ++at) syntax_.variables.push_back(declare(at, own_names[at]));
    if (names_.can_fail) out_.line("int {} = 0;", status_);
    for (const auto& [array, name] : on_heap_)
      out_.line("if (!{}) {}", name, syntax_.on_failure("-" + failure_number(array, &Failure::array)));
    // C++ lets a goto pass declarations only if it leaves their block.
    out_.open("");
    print(function_.body);
    out_.close();
    if (jumps_to_end_) out_.line("done:;");
    for (size_t at = 0; at < results_.size(); ++at) {
      out_.line("*{} = {};", results_[at], syntax_.variables[function_.results[at]]);
    }
    for (const auto& [array, name] : on_heap_) out_.line("free({});", name);
    if (names_.can_fail) out_.line("return {};", status_);
    out_.close();
  }

 private:
  // Where a Continue goes: the start of the tail.
  struct LoopLabel {
    std::string name;
    bool is_used = false;
  };

  template <typename Cause>
  std::string failure_number(const Cause* cause, const Cause* Failure::*member) const {
    return std::to_string(std::ranges::find(failures_, cause, member) - failures_.begin() + 1);
  }

  // In HLS C++, narrowing may leave a function or a variable unused.
  std::string_view unused_mark() const { return heap_ == Heap::Forbidden ? "KPNC_UNUSED " : ""; }

  // Prints the function's signature. Returns the names of its variables.
  std::vector<std::string> print_head() {
    std::vector<std::string> own_names;
    for (const Variable& variable : function_.variables) own_names.push_back(scope_.claim(variable.name));
    std::vector<std::string> parameters;
    if (owner_.takes_state(function_)) {
      parameters.push_back(fmt::format("KPNC_UNUSED {}* {}", owner_.state_type(*function_.state), state_));
    }
    for (const size_t argument : function_.arguments) {
      parameters.push_back(declaration(function_.variables[argument], own_names[argument]));
    }
    for (const size_t result : function_.results) {
      const Variable& variable = function_.variables[result];
      results_.push_back(scope_.claim(variable.name + "_out"));
      parameters.push_back(fmt::format("{}* {}", type_name(variable.type), results_.back()));
    }
    out_.quote_source(function_.location);
    out_.open("{}static inline {} {}({})", unused_mark(), names_.can_fail ? "int" : "void", names_.name,
              parameters.empty() ? "void" : join(parameters));
    return own_names;
  }

  // Declares a variable if it needs that. Returns the text by which to refer to it.
  std::string declare(size_t number, const std::string& name) {
    const Variable& variable = function_.variables[number];
    const bool is_argument = std::count(function_.arguments.begin(), function_.arguments.end(), number) != 0;
    if (variable.state_slot) {
      std::string member = state_ + "->" + owner_.states_[*function_.state].members[*variable.state_slot];
      if (is_argument) out_.line("{} = {};", member, name);
      return member;
    }
    if (is_on_heap(variable) && heap_ == Heap::Allowed) {
      out_.line("KPNC_HEAP_ARRAY({}, {}, {});", type_name(variable.type), name, *variable.length);
      on_heap_.emplace_back(&variable, name);
      return "(*" + name + ")";
    }
    if (variable.length) {
      out_.line("{}{};", is_on_heap(variable) ? "KPNC_LARGE_ARRAY " : "", declaration(variable, name));
      out_.line("memset({0}, 0, sizeof {0});", name);
    } else if (!is_argument) {
      out_.line("{}{} = {};", unused_mark(), declaration(variable, name), literal(variable.type));
    }
    return name;
  }

  void print(const std::vector<Step>& steps) {
    for (const Step& step : steps) print(step);
  }

  void print(const Step& step) {
    if (step.location.line != std::exchange(last_line_, step.location.line)) out_.quote_source(step.location);
    const std::vector<std::string> values = owner_.print_graph(out_, scope_, step.values, syntax_);
    switch (step.kind) {
      case Step::Kind::Assign:
        for (size_t at = 0; at < step.variables.size(); ++at) {
          out_.line("{} = {};", syntax_.variables[step.variables[at]], values[at]);
        }
        return;
      case Step::Kind::Store:
        // An empty array is declared with one element, which must stay zero.
        if (function_.variables[step.variables[0]].length == 0U) return;
        return out_.line("if (KPNC_HOLDS({0}, {1})) {0}[{1}] = {2};", syntax_.variables[step.variables[0]],
                         values[0], values[1]);
      case Step::Kind::If:
        out_.open("if ({})", values[0]);
        print(step.body);
        if (!step.tail.empty()) out_.otherwise();
        print(step.tail);
        return out_.close();
      case Step::Kind::Loop: return print_loop(step);
      case Step::Kind::Break: return out_.line("break;");
      case Step::Kind::Continue:
        loops_.back().is_used = true;
        return out_.line("goto {};", loops_.back().name);
      case Step::Kind::Return: jumps_to_end_ = true; return out_.line("goto done;");
      case Step::Kind::Fail:
        return out_.line("{}", syntax_.on_failure(failure_number(&step, &Failure::step)));
      case Step::Kind::Warn:
        return out_.line("{}", syntax_.on_warning(failure_number(&step, &Failure::step)));
    }
  }

  void print_loop(const Step& step) {
    out_.open("for (;;)");
    loops_.push_back({scope_.numbered("next")});
    out_.open("");
    print(step.body);
    out_.close();
    if (loops_.back().is_used) out_.line("{}:;", loops_.back().name);
    loops_.pop_back();
    print(step.tail);
    out_.close();
  }

  const KernelPrinter& owner_;
  Writer& out_;
  const Heap heap_;
  const Function& function_;
  const FunctionNames& names_;
  const std::vector<Failure> failures_;
  Names scope_;
  const std::string state_;
  const std::string status_;
  GraphSyntax syntax_;
  std::vector<std::string> results_;
  std::vector<std::pair<const Variable*, std::string>> on_heap_;
  std::vector<LoopLabel> loops_;
  bool jumps_to_end_ = false;
  int last_line_ = 0;
};

KernelPrinter::KernelPrinter(const Kernel& kernel, Names& file_scope) : kernel_(kernel) {
  for (const OperatorPtr& custom : operators_with_c(kernel.functions))
    file_scope.claim(custom->c_function->name);
  for (const State& state : kernel.states) {
    StateNames& names = states_.emplace_back();
    if (!state.variables.empty()) names.type = file_scope.claim("state_of_" + state.name);
    Names members = file_scope;
    for (const Variable& variable : state.variables) names.members.push_back(members.claim(variable.name));
  }
  for (const Function& function : kernel.functions) {
    FunctionNames names{file_scope.claim((function.is_linked ? "linked_" : "call_") + function.name),
                        std::ranges::any_of(function.variables, is_on_heap)};
    visit(function.body, [&](const Step& step) {
      if (step.kind == Step::Kind::Fail) names.can_fail = true;
      if (step.kind == Step::Kind::Warn) names.can_fail = names.can_warn = true;
      for (const ExprPtr& node : in_evaluation_order(step.values)) {
        if (node->op != Op::Call) continue;
        names.can_fail |= functions_.at(node->slot).can_fail;
        names.can_warn |= functions_.at(node->slot).can_warn;
      }
    });
    functions_.push_back(std::move(names));
  }
  file_scope_ = file_scope;
}

bool KernelPrinter::takes_state(const Function& function) const {
  return !function.is_linked && function.state && !state_type(*function.state).empty();
}

void KernelPrinter::print_opaque_types(Writer& out, const OpaqueSizes& sizes) const {
  for (const Type& type : opaque_types_of(kernel_)) {
    const size_t bytes = std::max<size_t>(LinkedCode{.opaque_sizes = sizes}.size_of(type), 1);
    // A type's alignment divides its size.
    const size_t alignment = std::min(size_t{1} << std::countr_zero(bytes), kStrictestAlignment);
    out.line("KPNC_OPAQUE_TYPE({}, {}, {});", type_name(type), bytes, alignment);
  }
  out.blank();
}

void KernelPrinter::print_operator_files(Writer& out) const {
  for (const SourceFile* file : c_files_of(operators_with_c(kernel_.functions))) {
    out.comment(file->path.substr(file->path.rfind('/') + 1) + ", from the library of operators");
    out.line("{}", plain_text(*file));
    out.blank();
  }
}

void KernelPrinter::print_state_types(Writer& out) const {
  for (size_t state = 0; state < states_.size(); ++state) {
    const StateNames& names = states_[state];
    if (names.type.empty()) continue;
    out.open("typedef struct");
    for (size_t at = 0; at < names.members.size(); ++at) {
      out.line("{};", declaration(kernel_.states[state].variables[at], names.members[at]));
    }
    out.close(" " + names.type + ";");
    out.blank();
  }
}

void KernelPrinter::print_functions(Writer& out) const { print_functions(out, Heap::Allowed); }

void KernelPrinter::print_functions_without_heap(Writer& out) const { print_functions(out, Heap::Forbidden); }

void KernelPrinter::print_functions(Writer& out, Heap heap) const {
  for (size_t number = 0; number < functions_.size(); ++number) {
    const Function& function = kernel_.functions[number];
    if (!function.is_linked) continue;
    std::vector<std::string> types;
    for (const size_t at : function.arguments)
      types.push_back("const " + type_name(function.variables[at].type) + "*");
    for (const size_t at : function.results) types.push_back(type_name(function.variables[at].type) + "*");
    out.line("void {}({}) KPNC_SYMBOL({});", functions_[number].name, types.empty() ? "void" : join(types),
             string_literal(function.name));
  }
  out.blank();
  for (size_t number = 0; number < functions_.size(); ++number) {
    if (kernel_.functions[number].is_linked) continue;
    BodyPrinter(*this, out, number, heap).print();
    out.blank();
  }
}

}  // namespace kpnc::c
