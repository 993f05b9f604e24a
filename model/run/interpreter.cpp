#include "model/run/interpreter.hpp"

#include <algorithm>

#include "model/polyhedra/control.hpp"
#include "model/run/quick_index.hpp"
#include "model/scalar/number_types.hpp"
#include "model/support/activity.hpp"

namespace kpnc {
namespace {

struct BoundAccess {
  const Type& type;
  std::span<std::byte> elements;
  size_t bytes_each;
  QuickIndex when, offset;

  std::byte* locate(std::span<const int64_t> point) const {
    const auto first = static_cast<size_t>(offset.at(point)) * bytes_each;
    if (first >= elements.size()) throw InternalError("an access leaves its array");
    return &elements[first];
  }
};

// A statement at the sizes of this run.
struct BoundStatement {
  Tape tape;
  std::vector<QuickIndex> indices, tests;
  std::vector<BoundAccess> reads, writes;
};

struct QuickControl {
  explicit QuickControl(const Control& control)
      : kind(control.kind),
        counter(control.counter),
        computation(control.computation),
        step(control.step),
        first(control.first),
        condition(control.condition),
        point(control.point.begin(), control.point.end()),
        body(control.body.begin(), control.body.end()),
        otherwise(control.otherwise.begin(), control.otherwise.end()) {
    if (const std::optional<IndexExpr> bound = last_of(control)) last.emplace(*bound);
  }

  Control::Kind kind;
  size_t counter, computation;
  int64_t step;
  QuickIndex first, condition;
  std::optional<QuickIndex> last;
  std::vector<QuickIndex> point;
  std::vector<QuickControl> body, otherwise;
};

class Interpreter {
 public:
  Interpreter(const Program& program, const RunData& inputs, const LinkedCode& linked)
      : kernel_(program.kernel), linked_(linked), evaluator_(kernel_, linked), memory_(inputs) {
    check_parameters(kernel_, inputs.parameters);
    for (size_t array = 0; array < kernel_.arrays.size(); ++array) {
      const auto count =
          static_cast<size_t>(evaluate(at_sizes(element_count(kernel_, array), memory_.parameters)));
      const size_t bytes = count * linked.size_of(kernel_.arrays[array].type);
      ensure(!kernel_.arrays[array].is_input || memory_.arrays[array].size() == bytes,
             "an input has its array's size");
      memory_.arrays[array].resize(bytes);
    }
    const size_t depth = loop_depth(program);
    std::vector<isl::map> times;
    for (const Statement& statement : program.statements) {
      const isl::set firings = fix_parameters(statement.domain, memory_.parameters);
      times.push_back(original_time(statement.position, depth).as_map().intersect_domain(firings));
      statements_.push_back(bind_statement(statement));
    }
    counters_.resize(counters_of_scan(times));
    point_.resize(depth);
    const Control whole = scan_in_order(times, all_parameters());
    const std::vector<Control> parts = whole.kind == Control::Kind::Block ? whole.body : std::vector{whole};
    nests_ = std::vector<QuickControl>(parts.begin(), parts.end());
  }

  RunData run() && {
    Activity activity("running the reference");
    const double each = 1.0 / static_cast<double>(std::max<size_t>(nests_.size(), 1));
    double done = 0;
    for (const QuickControl& nest : nests_) {
      run_nest(nest, [&](double share) { activity.set_share_done(done + share * each); });
      done += each;
    }
    std::erase_if(memory_.arrays, [&](const auto& array) { return !kernel_.arrays[array.first].is_output; });
    memory_.warning = evaluator_.warning();
    return std::move(memory_);
  }

 private:
  BoundStatement bind_statement(const Statement& statement) {
    const isl::set firings = statement.domain.intersect_params(kernel_.context);
    const auto fixed = [&](const IndexExpr& expr) { return QuickIndex(at_sizes(expr, memory_.parameters)); };
    const auto bind_access = [&](const Access& access) {
      const isl::set touching = access.element.domain().intersect(firings);
      const Type& type = kernel_.arrays[access.array].type;
      return BoundAccess{type, memory_.arrays[access.array], linked_.size_of(type),
                         fixed(index_test(touching, firings)),
                         fixed(offset_of(kernel_, access.array, access.element, touching))};
    };
    BoundStatement bound{Tape(roots_of(statement))};
    for (const isl::pw_aff& index : statement.indices)
      bound.indices.push_back(fixed(index_value(index, firings)));
    for (const isl::set& test : statement.tests) bound.tests.push_back(fixed(index_test(test, firings)));
    for (const Access& read : statement.reads) bound.reads.push_back(bind_access(read));
    for (const Access& write : statement.writes) bound.writes.push_back(bind_access(write));
    return bound;
  }

  template <typename Report>
  void run_nest(const QuickControl& nest, const Report& report_share) {
    if (!nest.last) return run(nest);
    const int64_t first = nest.first.at(counters_), last = nest.last->at(counters_);
    const double each = 1.0 / static_cast<double>(std::max<int64_t>(last - first + 1, 1));
    for (int64_t& counter = counters_[nest.counter] = first; counter <= last; counter += nest.step) {
      report_share(static_cast<double>(counter - first) * each);
      run(nest.body);
    }
  }

  void run(const std::vector<QuickControl>& controls) {
    for (const QuickControl& control : controls) {
      if (control.kind == Control::Kind::Fire) {
        fire(control);
      } else {
        run(control);
      }
    }
  }

  void run(const QuickControl& control) {
    switch (control.kind) {
      case Control::Kind::Block: return run(control.body);
      case Control::Kind::If:
        return run(control.condition.at(counters_) != 0 ? control.body : control.otherwise);
      case Control::Kind::For: {
        const int64_t last = control.last ? control.last->at(counters_) : 0;
        for (int64_t& counter = counters_[control.counter] = control.first.at(counters_);
             control.last ? counter <= last : control.condition.at(counters_) != 0; counter += control.step) {
          run(control.body);
        }
        return;
      }
      case Control::Kind::Fire: return fire(control);
    }
  }

  void fire(const QuickControl& firing) {
    BoundStatement& statement = statements_[firing.computation];
    for (size_t at = 0; at < firing.point.size(); ++at) point_[at] = firing.point[at].at(counters_);
    evaluator_.evaluate_with(statement.tape, [&](const Tape::Entry& entry, Value& value) {
      const Expr& leaf = *entry.node;
      if (leaf.op != Op::Operand) {
        const QuickIndex& index = (leaf.op == Op::Index ? statement.indices : statement.tests)[leaf.slot];
        value.bits = static_cast<uint64_t>(index.at(point_));
      } else if (const BoundAccess& read = statement.reads[leaf.slot]; read.when.at(point_) != 0) {
        reload(value, read.type, read.locate(point_), read.bytes_each);
      } else {
        value = {};
      }
    });
    size_t root = statement.tape.roots().size() - statement.writes.size();
    for (const BoundAccess& write : statement.writes)
      store_value(write.type, statement.tape.root(root++), write.locate(point_), write.bytes_each);
  }

  const Kernel& kernel_;
  const LinkedCode& linked_;
  Evaluator evaluator_;
  RunData memory_;
  std::vector<BoundStatement> statements_;
  std::vector<QuickControl> nests_;
  std::vector<int64_t> counters_;
  std::vector<int64_t> point_;  // The coordinates of the current firing.
};

}  // namespace

RunData interpret(const Program& program, const RunData& inputs, const LinkedCode& linked) {
  return Interpreter(program, inputs, linked).run();
}

}  // namespace kpnc
