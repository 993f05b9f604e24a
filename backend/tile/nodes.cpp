#include "backend/tile/nodes.hpp"

#include <algorithm>

#include "backend/tile/leaves.hpp"

namespace kpnc::pthread {
namespace {

class NodePrinter {
 public:
  explicit NodePrinter(TileFile& file) : file_(file) {}

  void print(Routine& routine, const TileNodes& nodes) {
    for (const TileNode& node : nodes)
      std::visit([&](const auto& one) { print_node(routine, one); },
                 static_cast<const TileNode::variant&>(node));
  }

 private:
  void call_leaf(Routine& caller, Routine& leaf, std::string_view stem) {
    std::vector<std::string> parameters;
    for (const auto& [name, type] : leaf.needs)
      parameters.push_back(
          fmt::format("{}{} {}", type, type.ends_with('*') && name != file_.team ? " restrict" : "", name));
    const std::string name = file_.at_file_scope(stem);
    leaf.finish(fmt::format("KPNC_LEAF {}({})", name, parameters.empty() ? "void" : c::join(parameters)));
    // Skip the call after a failure: the values are then garbage, on which a function might never end.
    const std::string unless = leaf.needs.contains(file_.team) || !c::failures_of(kernel_).empty()
                                   ? fmt::format("if (!{}->failure) ", caller.team())
                                   : "";
    caller.body.line("{}{}({});", unless, name, caller.pass_to(leaf));
  }

  void print_node(Routine& routine, const Scan& scan) {
    Routine leaf(file_);
    leaf.body.line("if (KPNC_MUST_STOP) return;");
    print_scan(leaf, scan);
    call_leaf(routine, leaf, "loops");
  }

  void print_node(Routine& routine, const Block& block) {
    Routine leaf(file_);
    leaf.body.line("if (KPNC_MUST_STOP) return;");
    const bool is_stripe = block.kind == Block::Kind::Stripe;
    (is_stripe ? print_stripe : print_register_tile)(leaf, block);
    call_leaf(routine, leaf, is_stripe ? "stripes" : "register_tiles");
  }

  void print_node(Routine& routine, const Steps& steps) {
    routine.body.open("for (int64_t {0} = {1}; {0} <= {2}; ++{0})", routine.declare(steps.variable),
                      routine.text(steps.span.first), routine.text(steps.span.last));
    routine.body.line("if (KPNC_MUST_STOP) break;");
    print(routine, steps.body);
    routine.body.close();
  }

  void print_node(Routine& routine, const Branch& branch) {
    routine.body.open("if ({})", routine.text(branch.condition));
    print(routine, branch.then);
    routine.body.otherwise();
    print(routine, branch.otherwise);
    routine.body.close();
  }

  void print_node(Routine& routine, const Strips& strips) {
    if (strips.sharing == Sharing::Independent || strips.sharing == Sharing::Processes)
      return print_shared(routine, strips);
    c::Writer& out = routine.body;
    const std::string low = routine.declare(strips.cut.low), high = routine.declare(strips.cut.high);
    const std::string first = routine.text(strips.cut.span.first), last = file_.scope.numbered("end");
    out.line("const int64_t {} = {};", last, routine.text(strips.cut.span.last));
    std::string size = std::to_string(strips.size);
    if (strips.sharing == Sharing::Tokens && strips.least_size < strips.size) {
      size = file_.scope.numbered("size");
      out.line("const int64_t {} = kpnc_tile_size({}, {} - ({}) + 1, {}, {});", size, row_, last, first,
               strips.least_size, strips.size);
    }
    out.open("for (int64_t {0} = {1}; {0} <= {2}; {0} += {3})", low, first, last, size);
    out.line("KPNC_UNUSED const int64_t {} = kpnc_min({} + {} - 1, {});", high, low, size, last);
    if (strips.sharing == Sharing::Tokens) out.line("kpnc_await_tile({}, {});", row_, high);
    print(routine, strips.body);
    if (strips.sharing == Sharing::Tokens) out.line("kpnc_publish_tile({}, {});", row_, high);
    out.close();
  }

  // For an array that is private to each thread: " + OFFSET" to the worker's own part. Otherwise empty.
  std::string private_offset(Routine& row, const std::string& name) {
    const auto array = static_cast<size_t>(std::ranges::find(file_.arrays, name) - file_.arrays.begin());
    if (array == file_.arrays.size() || !plan_.storage[array].is_private) return "";
    return fmt::format(" + {}->worker * kpnc_private_length({})", row_,
                       row.text(plan_.storage[array].length));
  }

  void print_shared(Routine& caller, const Strips& strips) {
    Routine row(file_);
    row.body.line("KPNC_UNUSED const int64_t {1} = {0}->low, {2} = {0}->high;", row_,
                  row.declare(strips.cut.low), row.declare(strips.cut.high));
    print(row, strips.body);
    std::map<std::string, std::string> offsets;
    for (const auto& [name, type] : std::map(row.needs)) offsets[name] = private_offset(row, name);
    row.team();

    c::Writer& out = file_.out;
    const std::string function = file_.at_file_scope("row_of_tiles"), type = file_.at_file_scope("captured");
    out.open("typedef struct");
    for (const auto& [name, its_type] : row.needs) out.line("{} {};", its_type, name);
    out.close(fmt::format(" {};", type));
    out.blank();
    out.open("static void {}(const void* shared, const kpnc_row* {})", function, row_);
    out.line("const {}* const self = shared;", type);
    for (const bool is_private : {false, true}) {
      for (const auto& [name, its_type] : row.needs) {
        if (is_private != offsets[name].empty())
          out.line("KPNC_UNUSED {0} const {1} = self->{1}{2};", its_type, name, offsets[name]);
      }
    }
    print_lines(out, row.body);
    out.close();
    out.blank();

    std::vector<std::string> terms;
    for (const std::vector<IndexExpr>& product : strips.work) {
      std::vector<std::string> factors;
      for (const IndexExpr& factor : product)
        factors.push_back(fmt::format("kpnc_trips({})", caller.text(factor)));
      terms.push_back(c::join(factors, " * "));
    }
    caller.body.open("kpnc_run_nest({}, (kpnc_nest)", caller.team());
    caller.body.line(".run_row = {}, .captured = &({}){{{}}},", function, type, caller.pass_to(row));
    caller.body.line(".first = {}, .last = {}, .size = {}, .quantum = {},",
                     caller.text(strips.cut.span.first), caller.text(strips.cut.span.last), strips.size,
                     strips.cut.quantum);
    if (strips.sharing == Sharing::Processes)
      caller.body.line(".is_pipelined = true, .tiles_in_row = {},", caller.text(strips.tiles_in_row));
    caller.body.line(".work = {}", c::join(terms, " + "));
    caller.body.close(");");
  }

  void print_node(Routine& routine, const Halving& halving) {
    c::Writer& out = routine.body;
    const std::string boxes = file_.scope.numbered("boxes"), found = file_.scope.numbered("hazard");
    std::vector<std::string> firsts, lasts, quanta;
    for (const Cut& cut : halving.cuts) {
      firsts.push_back(routine.text(cut.span.first));
      lasts.push_back(routine.text(cut.span.last));
      quanta.push_back(std::to_string(cut.quantum));
    }
    out.open("");
    out.line("kpnc_boxes {};", boxes);
    out.line("kpnc_start_boxes(&{}, {}, (kpnc_box){{{{{}}}, {{{}}}}});", boxes, quanta.size(),
             c::join(firsts), c::join(lasts));
    out.open("while (kpnc_next_box(&{}))", boxes);
    for (size_t at = 0; at < halving.cuts.size(); ++at) {
      out.line("KPNC_UNUSED const int64_t {2} = {0}.box.low[{1}], {3} = {0}.box.high[{1}];", boxes, at,
               routine.declare(halving.cuts[at].low), routine.declare(halving.cuts[at].high));
    }
    out.line("int {} = 0;", found);
    for (const Hazard& hazard : halving.hazards) {
      int cuts = 0;
      for (const size_t cut : hazard.cuts) cuts |= 1 << cut;
      out.line("if (!{0} && ({1})) {0} = KPNC_HAZARD | {2};", found, routine.text(hazard.condition), cuts);
    }
    out.open("if (!{})", found);
    print(routine, halving.fast);
    out.otherwise(fmt::format("else if (!kpnc_halve(&{}, {}, {}, (const int64_t[]){{{}}}))", boxes, found,
                              quanta.size(), c::join(quanta)));
    print(routine, halving.safe);
    out.close();
    out.close();
    out.close();
  }

  TileFile& file_;
  const TilePlan& plan_ = file_.plan;
  const Kernel& kernel_ = plan_.kernel;
  const std::string row_ = file_.scope.claim("this_row");
};

}  // namespace

void print_nodes(Routine& routine) { NodePrinter(routine.file).print(routine, routine.file.plan.body); }

}  // namespace kpnc::pthread
