#include "transform/region/tree_of_program.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "model/polyhedra/index_graph.hpp"
#include "model/program/array_data.hpp"

namespace kpnc {

class TreeOfProgram::Builder {
 public:
  Builder(const TreeOfProgram& plan, const Program& program)
      : plan_(plan), program_(program), tree_{program.kernel} {}

  RegionTree build() && {
    const std::vector<Array>& arrays = program_.kernel.arrays;
    for (size_t at = 0; at < arrays.size(); ++at) {
      const Array& array = arrays[at];
      tree_.memories.push_back({array.name, array.type, array.location});
      if (array.is_input || array.is_output) tree_.memories[at].array = at;
      if (!array.is_input && !array.dimensions.empty()) fresh_.insert(at);
    }
    for (const std::string& name : program_.kernel.parameters) {
      sizes_[name] = add_scalar(name);
      tree_.memories.back().size = name;
    }
    for (size_t at = 0; at < arrays.size(); ++at)
      tree_.memories[at].extents = numbers(plan_.extents_[at], {});
    // An array whose old value a guarded write reads needs its initial zeros, so it gets no Discard.
    for (const Statement& statement : program_.statements) {
      for (const Read& read : statement.reads) {
        if (read.keeps_old_value) fresh_.erase(read.array);
      }
    }
    const Control& whole = plan_.control_;
    for (const Control& part : whole.kind == Control::Kind::Block ? whole.body : std::vector{whole}) {
      Regions nest;
      add(part, nest);
      discard_first_written(nest);
      tree_.body.insert(tree_.body.end(), nest.begin(), nest.end());
    }
    return std::move(tree_);
  }

 private:
  ExprPtr add_scalar(const std::string& name) {
    tree_.memories.push_back({name, Kind::I64, program_.kernel.location});
    return read_scalar(tree_, tree_.memories.size() - 1);
  }

  ExprPtr value(const Type& type, const IndexExpr& expr, std::span<const ExprPtr> counters) const {
    return make_conversion(Op::Convert, type, graph_of(expr, counters, [&](const std::string& name) {
                             return sizes_.at(name);
                           }));
  }

  std::vector<ExprPtr> numbers(const std::vector<IndexExpr>& exprs, std::span<const ExprPtr> counters) const {
    std::vector<ExprPtr> all;
    all.reserve(exprs.size());
    for (const IndexExpr& expr : exprs) all.push_back(value(Kind::I64, expr, counters));
    return all;
  }

  void discard_first_written(const Regions& nest) {
    for_each_region(nest, [&](const Region& region) {
      for (const Store& store : region.stores) {
        if (fresh_.erase(store.memory) > 0)
          tree_.body.push_back(
              {.kind = Region::Kind::Discard, .location = region.location, .memory = store.memory});
      }
    });
  }

  Region firing(const Control& control) const {
    const Statement& statement = program_.statements[control.computation];
    const Leaves& leaves = plan_.leaves_[control.computation];
    const std::vector<ExprPtr> point = numbers(control.point, counters_);
    const std::vector<ExprPtr> roots = rewrite(roots_of(statement), [&](const ExprPtr& node) {
      if (node->op == Op::Index) return value(Kind::I64, leaves.indices[node->slot], point);
      if (node->op == Op::Test) return value(Kind::Bool, leaves.tests[node->slot], point);
      if (node->op != Op::Operand) return node;
      const size_t array = statement.reads[node->slot].array;
      const Element& element = leaves.reads[node->slot];
      if (element.subscripts.empty()) return read_scalar(tree_, array);
      return make_load(array, node->type, value(Kind::Bool, element.is_touched, point),
                       numbers(element.subscripts, point), node->location);
    });
    Region region{Region::Kind::Assign,
                  statement.location,
                  {roots.begin(), roots.begin() + std::ssize(statement.calls)}};
    for (size_t at = 0; at < statement.writes.size(); ++at) {
      region.stores.push_back({statement.writes[at].array, numbers(leaves.writes[at].subscripts, point),
                               roots[statement.calls.size() + at]});
    }
    return region;
  }

  void add_loop(const Control& control, Regions& out) {
    const ExprPtr first = value(Kind::I64, control.first, counters_), counter = add_scalar("");
    counters_.resize(std::max(counters_.size(), control.counter + 1));
    counters_[control.counter] = counter;
    Regions body = regions_of(control.body);
    const Location location = location_of(body);
    if (const std::optional<IndexExpr> last = last_of(control)) {
      out.push_back({Region::Kind::For,
                     location,
                     {first, value(Kind::I64, *last, counters_)},
                     {},
                     counter->slot,
                     control.step,
                     {},
                     std::move(body)});
      return;
    }
    const auto set_counter = [&](const ExprPtr& to) {
      return Region{Region::Kind::Assign, location, {}, {{counter->slot, {}, to}}};
    };
    const size_t label = labels_++;
    const ExprPtr is_over = make_op(Op::Not, {value(Kind::Bool, control.condition, counters_)});
    const Region leave{.kind = Region::Kind::Leave, .location = location, .label = label};
    body.insert(body.begin(),
                {.kind = Region::Kind::If, .location = location, .values = {is_over}, .body = {leave}});
    body.push_back(set_counter(make_op(Op::Add, {counter, make_int64(control.step)})));
    out.push_back(set_counter(first));
    out.push_back(
        {.kind = Region::Kind::Repeat, .location = location, .label = label, .body = std::move(body)});
  }

  Location location_of(const Regions& body) const {
    return body.empty() ? program_.kernel.location : body[0].location;
  }

  Regions regions_of(const std::vector<Control>& controls) {
    Regions all;
    for (const Control& control : controls) add(control, all);
    return all;
  }

  void add(const Control& control, Regions& out) {
    if (control.kind == Control::Kind::Fire) return out.push_back(firing(control));
    if (control.kind == Control::Kind::For) return add_loop(control, out);
    Regions body = regions_of(control.body);
    if (control.kind == Control::Kind::Block) return void(out.insert(out.end(), body.begin(), body.end()));
    const Location location = location_of(body);
    out.push_back({.kind = Region::Kind::If,
                   .location = location,
                   .values = {value(Kind::Bool, control.condition, counters_)},
                   .body = std::move(body),
                   .otherwise = regions_of(control.otherwise)});
  }

  const TreeOfProgram& plan_;
  const Program& program_;
  RegionTree tree_;
  std::map<std::string, ExprPtr> sizes_;
  std::vector<ExprPtr> counters_;
  std::set<size_t> fresh_;  // The arrays that still need a Discard ahead of their first write.
  size_t labels_ = 0;
};

TreeOfProgram::TreeOfProgram(const Program& program) {
  const Kernel& kernel = program.kernel;
  for (size_t array = 0; array < kernel.arrays.size(); ++array) extents_.push_back(extents_of(kernel, array));
  const size_t depth = loop_depth(program);
  std::vector<isl::map> times;
  for (const Statement& statement : program.statements) {
    const isl::set firings = statement.domain.intersect_params(kernel.context);
    times.push_back(original_time(statement.position, depth).as_map().intersect_domain(firings));
    const auto element_of = [&](const Access& access) {
      const isl::set touching = access.element.domain().intersect(firings);
      Element element{index_test(touching, firings)};
      for (const Dimension& dimension : kernel.arrays[access.array].dimensions) {
        const isl::pw_aff subscript = access.element.at(static_cast<int>(element.subscripts.size()));
        element.subscripts.push_back(
            index_value(subscript.sub(extend(dimension.first, rank_of(touching))), touching));
      }
      return element;
    };
    Leaves& leaves = leaves_.emplace_back();
    for (const isl::pw_aff& index : statement.indices) leaves.indices.push_back(index_value(index, firings));
    for (const isl::set& test : statement.tests) leaves.tests.push_back(index_test(test, firings));
    for (const Access& read : statement.reads) leaves.reads.push_back(element_of(read));
    for (const Access& write : statement.writes) leaves.writes.push_back(element_of(write));
  }
  control_ = scan_in_order(times, kernel.context);
}

RegionTree TreeOfProgram::build(const Program& program) const { return Builder(*this, program).build(); }

}  // namespace kpnc
