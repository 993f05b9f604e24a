// The <ast> of SADG has no else, no "or" and no nested calls. So a loop of one turn names each call's value,
// and what follows a choice is written once for each outcome.
#include "backend/report/sadg/sadg_ast.hpp"

#include <fmt/core.h>

#include "backend/report/markup.hpp"
#include "model/polyhedra/control.hpp"

namespace kpnc::sadg {
namespace {

using Element = tinyxml2::XMLElement*;
using IndexKind = IndexExpr::Kind;

class AstWriter {
 public:
  AstWriter(const Network& network, const Vocabulary& words, size_t depth)
      : network_(network), words_(words), next_iterator_(depth) {}

  void write(const Control& control, Element parent) {
    const auto write_all = [this](const std::vector<Control>& parts) {
      return [this, &parts](Element inside) {
        for (const Control& part : parts) write(part, inside);
      };
    };
    switch (control.kind) {
      case Control::Kind::Block: return write_all(control.body)(parent);
      case Control::Kind::For: return write_loop(control, parent, write_all(control.body));
      case Control::Kind::Fire: return write_firing(control, 0, parent);
      case Control::Kind::If:
        when(control.condition, true, parent, write_all(control.body));
        if (!control.otherwise.empty()) when(control.condition, false, parent, write_all(control.otherwise));
    }
  }

 private:
  using Then = std::function<void(Element)>;
  using ThenWith = std::function<void(Element, const Linear&)>;

  static Element loop(Element parent, const std::string& iterator, const std::string& first,
                      const std::string& last, int64_t step = 1) {
    const Element element = parent->InsertNewChildElement("for");
    element->SetAttribute("iterator", iterator.c_str());
    element->SetAttribute("LB", first.c_str());
    element->SetAttribute("UB", last.c_str());
    element->SetAttribute("stride", step);
    return element;
  }

  // `sign` is that of a - b, which may also be 0.
  Element test(Element parent, const Linear& a, const Linear& b, int sign) {
    if (std::string_view(parent->Name()) == "ast")
      parent = loop(parent, words_.iterator(next_iterator_++), "0", "0");
    const Element element = parent->InsertNewChildElement("if");
    element->SetAttribute("LHS", a.text().c_str());
    element->SetAttribute("RHS", b.text().c_str());
    element->SetAttribute("sign", sign);
    return element;
  }

  void write_loop(const Control& control, Element parent, const Then& body) {
    const std::optional<IndexExpr> last = last_of(control);
    ensure(last.has_value(), "a loop has one upper bound");
    with_both(control.first, *last, parent, [&](Element inside, const Linear& from, const Linear& to) {
      body(loop(inside, words_.iterator(control.counter), from.text(), to.text(), control.step));
    });
  }

  void write_firing(const Control& control, size_t index, Element parent) {
    // A node without loops has one index, which is 0.
    if (index == std::max<size_t>(control.point.size(), 1)) {
      const std::string name = printable(network_.processes[control.computation].name);
      return parent->InsertNewChildElement("stmt")->SetAttribute("node", name.c_str());
    }
    with(control.point.empty() ? 0 : control.point[index], parent, [&](Element inside, const Linear& value) {
      write_firing(control, index + 1, loop(inside, words_.index(index), value.text(), value.text()));
    });
  }

  void when(const IndexExpr& condition, bool outcome, Element parent, const Then& then) {
    if (condition.constant()) {
      if ((condition.value != 0) == outcome) then(parent);
      return;
    }
    const std::vector<IndexExpr>& operands = condition.operands;
    if (condition.kind == IndexKind::And || condition.kind == IndexKind::Or) {
      const bool deciding = condition.kind == IndexKind::Or;
      if (outcome == deciding) when(operands[0], deciding, parent, then);
      return when(operands[0], !deciding, parent,
                  [&](Element inside) { when(operands[1], outcome, inside, then); });
    }
    with_both(operands.at(0), operands.at(1), parent, [&](Element inside, const Linear& a, const Linear& b) {
      // Whether each of a < b, a == b and a > b gives the outcome.
      const auto gives = [&](int64_t left) {
        return (IndexExpr::make(condition.kind, {left, 0}) != 0) == outcome;
      };
      if (gives(-1)) then(test(inside, a, b.plus({.constant = gives(0) ? 0 : -1}), -1));
      if (gives(1)) then(test(inside, a, b.plus({.constant = gives(0) ? 0 : 1}), 1));
      if (!gives(-1) && !gives(1)) then(test(inside, a, b, 0));
    });
  }

  void with_both(const IndexExpr& first, const IndexExpr& second, Element parent,
                 const std::function<void(Element, const Linear&, const Linear&)>& then) {
    with(first, parent, [&](Element outer, const Linear& a) {
      with(second, outer, [&](Element inner, const Linear& b) { then(inner, a, b); });
    });
  }

  void with(const IndexExpr& expr, Element parent, const ThenWith& then) {
    const std::vector<IndexExpr>& operands = expr.operands;
    switch (expr.kind) {
      case IndexKind::Constant: return then(parent, {.constant = expr.value});
      case IndexKind::Counter:
        return then(parent, Linear::of(words_.iterator(static_cast<size_t>(expr.value))));
      case IndexKind::Parameter: return then(parent, Linear::of(words_.parameter(expr.name)));
      case IndexKind::Neg: return with(IndexExpr(-1) * operands[0], parent, then);
      case IndexKind::Select:
        when(operands[0], true, parent, [&](Element inside) { with(operands[1], inside, then); });
        return when(operands[0], false, parent, [&](Element inside) { with(operands[2], inside, then); });
      default:
        with_both(operands[0], operands[1], parent, [&](Element inside, const Linear& a, const Linear& b) {
          combine(expr.kind, a, b, inside, then);
        });
    }
  }

  void combine(IndexKind kind, const Linear& a, const Linear& b, Element parent, const ThenWith& then) {
    if (kind == IndexKind::Add || kind == IndexKind::Sub)
      return then(parent, a.plus(b, kind == IndexKind::Add ? 1 : -1));
    if (kind == IndexKind::Mul)
      return then(parent, a.factors.empty() ? Linear().plus(b, a.constant) : Linear().plus(a, b.constant));
    ensure(kind < IndexKind::Select, "a condition is not used as a number");
    const char* function = kind == IndexKind::Min ? "min" : kind == IndexKind::Max ? "max" : "div";
    const std::string call = fmt::format("{}({},{})", function, a.text(), b.text());
    const std::string name = words_.iterator(next_iterator_++);
    then(loop(parent, name, call, call),
         kind == IndexKind::Rem ? a.plus(Linear::of(name), -b.constant) : Linear::of(name));
  }

  const Network& network_;
  const Vocabulary& words_;
  size_t next_iterator_;
};

}  // namespace

void write_ast(tinyxml2::XMLElement* ast, const Network& network, const Vocabulary& words) {
  std::vector<isl::map> times;
  for (const Process& process : network.processes) {
    ensure(process.time.has_value(), "the network has one schedule");
    times.push_back(process.time->intersect_domain(process.domain));
  }
  if (times.empty()) return;
  AstWriter(network, words, counters_of_scan(times)).write(scan_in_order(times, network.kernel.context), ast);
}

}  // namespace kpnc::sadg
