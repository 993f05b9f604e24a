#include <unordered_map>

#include "backend/c/kernel_printer.hpp"

namespace kpnc::c {
namespace {

// A longer expression gets a line of its own, which also bounds how deeply the C compiler must nest.
constexpr size_t kLongestInlined = 64;

}  // namespace

class KernelPrinter::GraphPrinter {
 public:
  GraphPrinter(const KernelPrinter& owner, Writer& out, Names& scope, const GraphSyntax& syntax)
      : owner_(owner), out_(out), scope_(scope), syntax_(syntax) {}

  std::vector<std::string> print(std::span<const ExprPtr> roots) {
    const std::vector<ExprPtr> nodes = in_evaluation_order(roots);
    for (const ExprPtr& node : nodes) {
      // An offset is printed twice: in the test of the bounds, and in the subscript.
      for (const ExprPtr& operand : node->operands)
        nodes_[operand.get()].uses += node->op == Op::Element ? 2 : 1;
      has_calls_ = has_calls_ || node->op == Op::Call;
    }
    for (const ExprPtr& root : roots) {
      ++nodes_[root.get()].uses;
      nodes_[root.get()].is_kept = roots.size() > 1 && !syntax_.uses_roots_at_once;
    }
    for (const ExprPtr& node : nodes) print(*node);
    std::vector<std::string> texts;
    for (const ExprPtr& root : roots) texts.push_back(nodes_[root.get()].term.text);
    return texts;
  }

 private:
  struct Printed {
    size_t uses = 0;
    // It gets a temporary, so that it does not change when the caller stores another root.
    bool is_kept = false;
    Term term;
    std::vector<std::string> results;  // Of a call.
  };

  void print(const Expr& node) {
    Printed& printed = nodes_[&node];
    std::vector<Term> operands;
    for (const ExprPtr& operand : node.operands) operands.push_back(nodes_[operand.get()].term);
    if (node.op == Op::Call) {
      printed.results = print_call(node, operands);
      return;
    }
    printed.term = term(node, operands);
    if (node.op == Op::Constant || node.op == Op::Result) return;
    // A later call could change a variable of the state.
    const bool may_change = has_calls_ && (node.op == Op::Variable || node.op == Op::Element);
    const bool is_repeated = printed.uses > 1 || printed.term.text.size() > kLongestInlined;
    if (printed.is_kept || ((may_change || is_repeated) && !is_identifier(printed.term.text))) {
      printed.term = {declare(node.type, printed.term.text)};
    }
  }

  std::string declare(const Type& type, const std::string& value) {
    std::string name = scope_.numbered("t");
    out_.line("const {} {} = {};", type_name(type), name, value);
    return name;
  }

  Term term(const Expr& node, const std::vector<Term>& operands) {
    switch (node.op) {
      case Op::Constant: return term_of(literal(node.type, node.value));
      case Op::Operand: return term_of(syntax_.operands.at(node.slot));
      case Op::Index: return term_of(syntax_.indices.at(node.slot));
      case Op::Test: return term_of(syntax_.tests.at(node.slot));
      case Op::Variable: return term_of(syntax_.variables.at(node.slot));
      case Op::Result: return {nodes_[node.operands[0].get()].results.at(node.slot)};
      case Op::Element:
        return {fmt::format("KPNC_HOLDS({0}, {1}) ? {0}[{1}] : {2}", syntax_.variables.at(node.slot),
                            operands[0].text, literal(node.type)),
                Strength::Loose};
      case Op::Load: return load(node, operands);
      default: return operation(node, operands);
    }
  }

  Term load(const Expr& node, std::span<const Term> operands) const {
    const std::string element = syntax_.element(node.slot, operands.subspan(1));
    if (operands[0].text == "true") return {element};
    return {fmt::format("{} ? {} : {}", at_least(Strength::Sum, operands[0]), element, literal(node.type)),
            Strength::Loose};
  }

  std::vector<std::string> print_call(const Expr& node, const std::vector<Term>& operands) {
    const Function& function = owner_.kernel_.functions[node.slot];
    std::vector<std::string> results;
    for (const size_t result : function.results) {
      const Type& type = function.variables[result].type;
      out_.line("{} {} = {};", type_name(type), results.emplace_back(scope_.numbered("t")), literal(type));
    }
    const size_t depth = out_.depth();
    if (operands[0].text != "true") out_.open("if ({})", operands[0].text);
    std::vector<std::string> arguments;
    if (owner_.takes_state(function)) arguments.push_back(syntax_.state(*function.state));
    for (size_t at = 1; at < operands.size(); ++at) {
      const Type& type = node.operands[at]->type;
      // A linked function takes addresses. A number gets a new variable, since the one that holds it may have
      // a wider C type.
      const bool has_address = type.kind == Kind::Opaque && is_identifier(operands[at].text);
      const std::string& text = operands[at].text;
      arguments.push_back(function.is_linked ? "&" + (has_address ? text : declare(type, text)) : text);
    }
    for (const std::string& result : results) arguments.push_back("&" + result);
    const std::string call = fmt::format("{}({})", owner_.functions_[node.slot].name, join(arguments));
    if (owner_.can_fail(node.slot)) {
      const std::string failure = scope_.numbered("failure");
      out_.line("const int {} = {};", failure, call);
      const bool can_warn = owner_.functions_[node.slot].can_warn;
      const size_t errors = can_warn ? failures_of(owner_.kernel_).size() : 0;
      out_.line("if ({}{}) {}", failure, can_warn ? fmt::format(" && {} <= {}", failure, errors) : "",
                syntax_.on_failure(failure));
      if (can_warn && syntax_.on_warning) {
        out_.line("if ({} > {}) {}", failure, errors,
                  syntax_.on_warning(fmt::format("({} - {})", failure, errors)));
      }
    } else {
      out_.line("{};", call);
    }
    out_.close_to(depth);
    return results;
  }

  const KernelPrinter& owner_;
  Writer& out_;
  Names& scope_;
  const GraphSyntax& syntax_;
  std::unordered_map<const Expr*, Printed> nodes_;
  bool has_calls_ = false;
};

std::vector<std::string> KernelPrinter::print_graph(Writer& out, Names& scope, std::span<const ExprPtr> roots,
                                                    const GraphSyntax& syntax) const {
  return GraphPrinter(*this, out, scope, syntax).print(roots);
}

std::vector<std::string> KernelPrinter::print_computation(Writer& out, Names& scope,
                                                          const Computation& computation,
                                                          const GraphSyntax& syntax) const {
  std::vector<std::string> texts = print_graph(out, scope, roots_of(computation), syntax);
  texts.erase(texts.begin(), texts.end() - static_cast<ptrdiff_t>(computation.values.size()));
  return texts;
}

}  // namespace kpnc::c
