#include "backend/tile/leaves.hpp"

#include <algorithm>

namespace kpnc::pthread {
namespace {

class ScanPrinter {
 public:
  ScanPrinter(Routine& routine, const Scan& scan) : routine_(routine), out_(routine.body), scan_(scan) {}

  void print(const Control& control) {
    const size_t depth = out_.depth();
    switch (control.kind) {
      case Control::Kind::Block: break;
      case Control::Kind::If: out_.open("if ({})", routine_.text(control.condition, counters_)); break;
      case Control::Kind::For:
        open_loop(control);
        if (open_loops_++ == 0 && scan_.independent != control.counter && may_take_long(control))
          out_.line("if (KPNC_MUST_STOP) return;");
        break;
      case Control::Kind::Fire: fire(control); break;
    }
    for (const Control& child : control.body) print(child);
    if (!control.otherwise.empty()) out_.otherwise();
    for (const Control& child : control.otherwise) print(child);
    out_.close_to(depth);
    if (control.kind == Control::Kind::For) --open_loops_;
  }

 private:
  // Whether the loop should test for an interrupt. A single loop over an array ends soon enough, and a test
  // would keep it from being vectorised.
  bool may_take_long(const Control& control) const {
    const auto is_scalar = [&](const Access& access) {
      return routine_.file.plan.kernel.arrays[access.array].dimensions.empty();
    };
    if (control.kind == Control::Kind::Fire)
      return std::ranges::all_of(routine_.file.plan.statements[control.computation].reads, is_scalar);
    const auto is_long = [&](const Control& child) {
      return child.kind == Control::Kind::For || may_take_long(child);
    };
    return std::ranges::any_of(control.body, is_long) || std::ranges::any_of(control.otherwise, is_long);
  }

  void open_loop(const Control& loop) {
    while (counters_.size() <= loop.counter) counters_.push_back(scope_.numbered("c"));
    const std::string& counter = counters_[loop.counter];
    const std::string step = loop.step == 1 ? "++" + counter : fmt::format("{} += {}", counter, loop.step);
    std::string first = routine_.text(loop.first, counters_);
    const bool has_lanes = scan_.independent == loop.counter;
    // Compute the bound ahead of the loop. With a branch in the loop's condition, the C compiler would drop
    // the pragma.
    if (const std::optional<IndexExpr> last = last_of(loop)) {
      std::string end = routine_.text(*last, counters_);
      if (has_lanes && scan_.repeatable_bytes && loop.step == 1) {
        const std::string run = scope_.numbered("run");
        out_.open(
            "for (kpnc_lanes {0} = kpnc_first_lanes({1}, {2}, {3}); {0}.first <= {0}.last; "
            "kpnc_last_lanes(&{0}))",
            run, first, end, *scan_.repeatable_bytes);
        first = run + ".first";
        end = run + ".last";
      }
      if (has_lanes) out_.line("KPNC_INDEPENDENT");
      out_.open("for (int64_t {0} = {1}, {2} = {3}; {0} <= {2}; {4})", counter, first,
                scope_.numbered("last"), end, step);
    } else {
      if (has_lanes) out_.line("KPNC_INDEPENDENT");
      out_.open("for (int64_t {} = {}; {}; {})", counter, first, routine_.text(loop.condition, counters_),
                step);
    }
  }

  void fire(const Control& control) {
    const TileStatement& statement = routine_.file.plan.statements[control.computation];
    c::Names scope = scope_;
    const std::vector<std::string> own = c::claim_counters(scope, statement.counters);
    out_.open("");
    out_.quote_source(statement.location);
    for (size_t at = 0; at < own.size(); ++at)
      out_.line("KPNC_UNUSED const int64_t {} = {};", own[at], routine_.text(control.point[at], counters_));
    Firing(routine_, control.computation, own).print(scope);
  }

  Routine& routine_;
  c::Writer& out_;
  const Scan& scan_;
  c::Names scope_ = routine_.file.scope;
  std::vector<std::string> counters_;
  int open_loops_ = 0;
};

class StripePrinter {
 public:
  StripePrinter(Routine& routine, const Block& block)
      : routine_(routine),
        out_(routine.body),
        block_(block),
        statement_(routine.file.plan.statements[block.statement]),
        box_(open_box(routine, scope_, block)),
        firing_(routine, block.statement, box_.counters) {}

  void print() {
    out_.line("int64_t {} = {};", top_, box_.firsts[*block_.rows]);
    if (block_.offset > 0)
      out_.open("if ({} - {} >= {})", last(), first(), block_.offset * (block_.height - 1));
    print_stripes(block_.height);
    out_.close_to(0);
    print_stripes(1);
  }

 private:
  const std::string& first() const { return box_.firsts[block_.inner]; }
  const std::string& last() const { return box_.lasts[block_.inner]; }

  // Opens an unrolled loop over the stripe's rows. In it, the inner counter is `lead` less the offset times
  // the row's number.
  void open_rows(int64_t height, const std::string& lead) {
    out_.line("KPNC_UNROLL");
    out_.open("for (int {0} = 0; {0} < {1}; ++{0})", row_, height);
    out_.line("KPNC_UNUSED const int64_t {} = {} + {}, {} = {} - {} * {};", box_.counters[*block_.rows], top_,
              row_, box_.counters[block_.inner], lead, block_.offset, row_);
  }

  // Prints plain loops for the triangle of firings that the offsets leave at one end of a stripe.
  void print_triangle(int64_t height, const std::string& from, const std::string& to) {
    out_.open("for (int {0} = 0; {0} < {1}; ++{0})", row_, height);
    out_.line("const int64_t {} = {} + {};", box_.counters[*block_.rows], top_, row_);
    out_.open("for (int64_t {0} = {1}; {0} <= {2}; ++{0})", box_.counters[block_.inner], from, to);
    firing_.print(scope_);
    out_.close();
    out_.close();
  }

  void print_stripes(int64_t height) {
    const int64_t ramp = block_.offset * (height - 1);
    const std::string start = fmt::format("{} + {}", first(), ramp);
    out_.open("for (; {0} + {1} <= {2}; {0} += {3})", top_, height - 1, box_.lasts[*block_.rows], height);
    if (ramp > 0)
      print_triangle(height, first(), fmt::format("{} - 1 - {} * {}", start, block_.offset, row_));

    c::Names scope = scope_;
    // By write: the registers that hold it, and the elements that they are first loaded from.
    std::map<size_t, std::string> held, sources;
    for (size_t at = 0; at < block_.reads.size(); ++at) {
      if (block_.reads[at].holding == Holding::Carried)
        sources[block_.reads[at].write] = firing_.read_element(at);
    }
    for (size_t at = 0; at < block_.writes.size(); ++at) {
      if (block_.writes[at] == Holding::Accumulator) sources[at] = firing_.written_element(at);
      if (!sources.contains(at)) continue;
      const std::string name = scope.numbered("held");
      out_.line("{} {}[{}];", c::type_name(statement_.values[at]->type), name, height);
      held[at] = fmt::format("{}[{}]", name, row_);
    }
    open_rows(height, start);
    for (const auto& [write, name] : held) out_.line("{} = {};", name, sources[write]);
    out_.close();

    out_.open("for (int64_t {0} = {1}; {0} <= {2}; ++{0})", lead_, start, last());
    open_rows(height, lead_);
    print_firing(scope, held);
    out_.close();
    out_.close();

    if (std::ranges::count(block_.writes, Holding::Accumulator) > 0) {
      open_rows(height, last());
      for (const auto& [write, name] : held) {
        if (block_.writes[write] == Holding::Accumulator) out_.line("{} = {};", sources[write], name);
      }
      out_.close();
    }
    if (ramp > 0)
      print_triangle(height, fmt::format("{} + 1 - {} * {}", last(), block_.offset, row_), last());
    out_.close();
  }

  void print_firing(c::Names scope, const std::map<size_t, std::string>& held) {
    c::GraphSyntax syntax = firing_.syntax();
    for (size_t at = 0; at < block_.reads.size(); ++at) {
      const Operand& operand = block_.reads[at];
      syntax.operands.push_back(operand.holding == Holding::Memory ? firing_.load(scope, at)
                                                                   : held.at(operand.write));
    }
    const std::vector<std::string> values =
        routine_.file.printer.print_computation(out_, scope, statement_, syntax);
    for (size_t at = 0; at < values.size(); ++at) {
      const std::string in_memory =
          block_.writes[at] == Holding::Memory ? firing_.written_element(at) + " = " : "";
      out_.line("{}{}{};", in_memory, held.contains(at) ? held.at(at) + " = " : "", values[at]);
    }
  }

  Routine& routine_;
  c::Writer& out_;
  const Block& block_;
  const TileStatement& statement_;
  c::Names scope_ = routine_.file.scope;
  const BoxNames box_;
  const Firing firing_;
  const std::string top_ = scope_.claim("top");
  const std::string row_ = scope_.claim("row");
  const std::string lead_ = scope_.claim("lead");
};

}  // namespace

Firing::Firing(Routine& routine, size_t statement, std::vector<std::string> counters)
    : routine_(routine),
      statement_(routine.file.plan.statements[statement]),
      counters_(std::move(counters)) {}

std::string Firing::read_element(size_t read) const {
  return fmt::format("{}[{}]", routine_.array(statement_.reads[read].array),
                     routine_.text(statement_.read_addresses[read].offset, counters_));
}

std::string Firing::written_element(size_t write) const {
  return fmt::format("{}[{}]", routine_.array(statement_.writes[write].array),
                     routine_.text(statement_.write_addresses[write].offset, counters_));
}

std::string Firing::load(c::Names& scope, size_t read) const {
  const Type& type = routine_.file.plan.kernel.arrays[statement_.reads[read].array].type;
  const IndexExpr& when = statement_.read_addresses[read].when;
  std::string value = read_element(read);
  // GCC does not vectorise loads of bool, so load the byte.
  if (type == Kind::Bool) value = fmt::format("*(const uint8_t*)&{} != 0", value);
  if (when != 1)
    value = fmt::format("({}) ? {} : {}", routine_.text(when, counters_), value, c::literal(type));
  std::string name = scope.numbered("in");
  routine_.body.line("const {} {} = {};", c::type_name(type), name, value);
  return name;
}

c::GraphSyntax Firing::syntax() const {
  c::GraphSyntax syntax;
  for (const IndexExpr& index : statement_.index_values)
    syntax.indices.push_back(fmt::format("(int64_t)({})", routine_.text(index, counters_)));
  for (const IndexExpr& test : statement_.test_values)
    syntax.tests.push_back(fmt::format("(bool)({})", routine_.text(test, counters_)));
  syntax.state = [this](size_t state) { return routine_.state(state); };
  syntax.on_failure = [this](const std::string& failure) {
    return fmt::format("{{ kpnc_fail({}, {}); return; }}", routine_.team(), failure);
  };
  syntax.on_warning = [this](const std::string& warning) {
    return fmt::format("{}->warning = {};", routine_.team(), warning);
  };
  return syntax;
}

void Firing::print(c::Names scope) const {
  c::GraphSyntax leaves = syntax();
  for (size_t at = 0; at < statement_.reads.size(); ++at) leaves.operands.push_back(load(scope, at));
  const std::vector<std::string> values =
      routine_.file.printer.print_computation(routine_.body, scope, statement_, leaves);
  for (size_t at = 0; at < values.size(); ++at)
    routine_.body.line("{} = {};", written_element(at), values[at]);
}

BoxNames open_box(Routine& routine, c::Names& scope, const Block& block) {
  const TileStatement& statement = routine.file.plan.statements[block.statement];
  c::Writer& out = routine.body;
  out.quote_source(statement.location);
  if (block.guard != 1) out.line("if (!({})) return;", routine.text(block.guard));
  BoxNames names{c::claim_counters(scope, statement.counters)};
  for (size_t at = 0; at < block.box.size(); ++at) {
    const std::string& first = names.firsts.emplace_back(scope.claim(names.counters[at] + "_first"));
    const std::string& last = names.lasts.emplace_back(scope.claim(names.counters[at] + "_last"));
    if (at == block.inner || at == block.rows || std::ranges::count(block.reduction, at) > 0) {
      out.line("const int64_t {} = {}, {} = {};", first, routine.text(block.box[at].first), last,
               routine.text(block.box[at].last));
      out.line("if ({} < {}) return;", last, first);
    } else {
      out.line("KPNC_UNUSED const int64_t {} = {};", names.counters[at], routine.text(block.box[at].first));
    }
  }
  return names;
}

void print_scan(Routine& routine, const Scan& scan) { ScanPrinter(routine, scan).print(scan.control); }

void print_stripe(Routine& routine, const Block& block) { StripePrinter(routine, block).print(); }

}  // namespace kpnc::pthread
