#include "model/tile/verify_tile_plan.hpp"

#include <algorithm>
#include <set>

#include "model/program/verify_program.hpp"

namespace kpnc {
namespace {

// What the enclosing nodes have declared, at one place in the tree.
struct Scope {
  std::set<std::string> names;  // The kernel's sizes, and the tree's variables.
  std::set<size_t> counters;
  bool is_shared = false;
  bool wants_tokens = false;
};

class TreeVerifier {
 public:
  TreeVerifier(Invariants check, const TilePlan& plan) : check_(std::move(check)), plan_(plan) {}

  void verify(const TileNodes& nodes, const Scope& scope) {
    for (const TileNode& node : nodes)
      std::visit([&](const auto& alternative) { verify(alternative, scope); }, node);
  }

  void verify(const IndexExpr& expr, const Scope& scope) {
    if (expr.kind == IndexExpr::Kind::Parameter)
      check_.at(expr.name).require(scope.names.contains(expr.name), "a variable is set where it is used");
    if (expr.kind == IndexExpr::Kind::Counter)
      check_.require(scope.counters.contains(static_cast<size_t>(expr.value)),
                     "a counter is used inside its loop");
    for (const IndexExpr& operand : expr.operands) verify(operand, scope);
  }

  bool has_run(size_t statement) const { return run_.contains(statement); }

 private:
  void declare(const std::string& name, Scope& scope) const {
    check_.at(name).require(scope.names.insert(name).second, "a variable hides no other");
  }

  void verify(const Span& span, const Scope& scope) {
    verify(span.first, scope);
    verify(span.last, scope);
  }

  void enter(const Cut& cut, Scope& scope) {
    verify(cut.span, scope);
    check_.require(cut.quantum >= 1, "a quantum has a length");
    declare(cut.low, scope);
    declare(cut.high, scope);
  }

  void verify(const Strips& strips, Scope scope) {
    check_.require(strips.size >= 1, "a strip has a length");
    check_.require((strips.sharing == Sharing::Tokens) == scope.wants_tokens,
                   "tiles pass tokens right inside rows that are processes, and nowhere else");
    scope.wants_tokens = strips.sharing == Sharing::Processes;
    check_.require(
        !scope.wants_tokens || (strips.body.size() == 1 && std::holds_alternative<Strips>(strips.body[0])),
        "a process is one row of tiles");
    if (strips.sharing == Sharing::Independent || strips.sharing == Sharing::Processes) {
      check_.require(plan_.uses_threads, "a plan with shared strips uses threads");
      check_.require(!scope.is_shared, "shared strips do not nest");
      scope.is_shared = true;
    }
    enter(strips.cut, scope);
    verify(strips.body, scope);
  }

  void verify(const Steps& steps, Scope scope) {
    verify(steps.span, scope);
    declare(steps.variable, scope);
    verify(steps.body, scope);
  }

  void verify(const Branch& branch, const Scope& scope) {
    verify(branch.condition, scope);
    verify(branch.then, scope);
    verify(branch.otherwise, scope);
  }

  void verify(const Halving& halving, Scope scope) {
    for (const Cut& cut : halving.cuts) enter(cut, scope);
    for (const Hazard& hazard : halving.hazards) {
      verify(hazard.condition, scope);
      for (const size_t cut : hazard.cuts) check_.require(cut < halving.cuts.size(), "a hazard names a cut");
    }
    verify(halving.fast, scope);
    verify(halving.safe, scope);
  }

  void verify(const Scan& scan, const Scope& scope) { verify(scan.control, scope); }

  void verify(const Control& control, Scope scope) {
    verify(control.first, scope);
    if (control.kind == Control::Kind::For) {
      check_.require(control.step >= 1, "a loop goes forwards");
      scope.counters.insert(control.counter);
    }
    verify(control.condition, scope);
    for (const IndexExpr& coordinate : control.point) verify(coordinate, scope);
    if (control.kind == Control::Kind::Fire) fire(control.computation, control.point.size(), scope);
    for (const Control& child : control.body) verify(child, scope);
    for (const Control& child : control.otherwise) verify(child, scope);
  }

  void verify(const Block& block, const Scope& scope) {
    verify(block.guard, scope);
    for (const Span& span : block.box) verify(span, scope);
    const TileStatement& statement = fire(block.statement, block.box.size(), scope);
    const Invariants check = check_.at(statement.name);
    std::vector<size_t> loops = block.reduction;
    loops.push_back(block.inner);
    if (block.rows) loops.push_back(*block.rows);
    check.require(std::ranges::max(loops) < block.box.size() &&
                      std::set(loops.begin(), loops.end()).size() == loops.size(),
                  "a block's loops are different counters");
    check.require(
        block.reads.size() == statement.reads.size() && block.writes.size() == statement.writes.size(),
        "a block says where it holds each access");
    for (size_t at = 0; at < block.reads.size(); ++at) {
      const auto [holding, write] = block.reads[at];
      if (holding != Holding::Accumulator && holding != Holding::Carried) continue;
      check.require(write < block.writes.size() && statement.writes[write].array == statement.reads[at].array,
                    "a read from a register takes a write of its array");
    }
  }

  // The statement's addresses may use the tree's variables, since an array may be shrunk to one tile.
  const TileStatement& fire(size_t number, size_t rank, Scope scope) {
    check_.require(number < plan_.statements.size() && plan_.statements[number].counters.size() == rank,
                   "a statement fires with a value for each counter");
    const TileStatement& statement = plan_.statements[number];
    run_.insert(number);
    scope.counters.clear();
    for (size_t counter = 0; counter < rank; ++counter) scope.counters.insert(counter);
    for (const auto* addresses : {&statement.read_addresses, &statement.write_addresses}) {
      for (const Address& address : *addresses) verify(Span{address.when, address.offset}, scope);
    }
    for (const auto* values : {&statement.index_values, &statement.test_values}) {
      for (const IndexExpr& value : *values) verify(value, scope);
    }
    return statement;
  }

  Invariants check_;
  const TilePlan& plan_;
  std::set<size_t> run_;
};

void verify_addressed(const Invariants& check, const TilePlan& plan, const TileStatement& statement) {
  verify_statement(check, plan.kernel, statement);
  check.require(statement.read_addresses.size() == statement.reads.size() &&
                    statement.write_addresses.size() == statement.writes.size(),
                "each access has an address");
  check.require(statement.index_values.size() == statement.indices.size() &&
                    statement.test_values.size() == statement.tests.size(),
                "each index and test has an expression");
  for (const Access& write : statement.writes)
    check.require(plan.storage[write.array].is_written, "storage knows that it is written");
}

}  // namespace

void verify(const TilePlan& plan, std::string_view after_pass) {
  const Invariants whole(after_pass);
  verify_kernel(whole, plan.kernel);
  if (plan.storage.empty() && plan.statements.empty()) return;  // A plan under TileOptions::only_explains.
  whole.require(plan.storage.size() == plan.kernel.arrays.size(), "each array has storage");
  const Scope outermost{{plan.kernel.parameters.begin(), plan.kernel.parameters.end()}};
  TreeVerifier tree(whole, plan);
  for (size_t at = 0; at < plan.storage.size(); ++at) {
    const Array& array = plan.kernel.arrays[at];
    whole.at(array.name)
        .require(!plan.storage[at].is_private || (!array.is_input && !array.is_output),
                 "only a temporary is private to a thread");
    tree.verify(plan.storage[at].length, outermost);
  }
  for (const TileStatement& statement : plan.statements)
    verify_addressed(whole.at(statement.name), plan, statement);
  tree.verify(plan.body, outermost);
  for (size_t at = 0; at < plan.statements.size(); ++at) {
    const TileStatement& statement = plan.statements[at];
    whole.at(statement.name)
        .require(tree.has_run(at) || statement.domain.intersect_params(plan.kernel.context).is_empty(),
                 "a statement that has firings is run");
  }
}

}  // namespace kpnc
