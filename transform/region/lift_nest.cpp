#include "transform/region/lift_nest.hpp"

#include <algorithm>

#include "model/program/access.hpp"
#include "model/program/program_builder.hpp"
#include "transform/region/affine_reader.hpp"
#include "transform/region/obstacle.hpp"
#include "transform/region/views.hpp"

namespace kpnc::region_plan {
namespace {

constexpr unsigned long kBudgetPerNest = 1'500'000;
constexpr unsigned kMostPiecesOfContext = 8;

class NestLifter {
 public:
  NestLifter(const RegionTree& tree, RegionSpan regions, const MemorySet& live_before,
             const MemorySet& live_after)
      : tree_(tree),
        regions_(regions),
        live_before_(live_before),
        live_after_(live_after),
        reader_(tree, Changes(tree, regions), Wrapping::Guarded),
        views_(tree, regions, reader_.changes()),
        builder_(Kernel{tree.kernel.name, regions[0].location, tree.kernel.notation}) {}

  std::optional<StaticNest> lift() && {
    add(regions_);
    const ExprPtr guard = is_static_ ? reader_.guard() : make_bool(false);
    if (is_zero(guard) || builder_.statement_count() == 0) return std::nullopt;
    StaticNest nest{std::move(builder_).finish(), reader_.parameter_values(), guard};
    Kernel& kernel = nest.program.kernel;
    kernel.parameters = reader_.parameter_names();
    nest.memories.resize(kernel.arrays.size());
    for (const auto& [memory, array] : arrays_) {
      for (Dimension& dimension : kernel.arrays[array].dimensions)
        dimension.extent = dimension.extent.gist_params(kernel.context).coalesce();
      if (!is_own(memory)) {
        nest.memories[array] = memory;
      } else if (read_under_test_.contains(memory)) {
        allow_idle_reads(nest.program, array, tree_.memories[memory].is_resizable);
      }
    }
    return nest;
  }

 private:
  using Translated = std::unordered_map<const Expr*, ExprPtr>;

  // In a Program, a read under a test on data happens whatever the outcome, so it may find an unwritten
  // element. Marks such reads as harmless, and makes an unbounded array large enough for them.
  static void allow_idle_reads(Program& program, size_t array, bool is_unbounded) {
    isl::set touched = elements_of(program.kernel.arrays[array]);
    for (Statement& statement : program.statements) {
      for (Read& read : statement.reads) {
        if (read.array != array) continue;
        read.keeps_old_value = true;
        touched = touched.unite(read.element.as_map().range());
      }
    }
    if (is_unbounded) {
      program.kernel.arrays[array].dimensions =
          bounding_box(touched.intersect_params(program.kernel.context).coalesce());
    }
  }

  bool is_own(size_t memory) const {
    return reader_.changes().written.contains(memory) && !live_before_.contains(memory) &&
           !live_after_.contains(memory);
  }

  isl::pw_aff affine(const ExprPtr& expr, const isl::set& where) {
    const std::optional<AffineValue> value = reader_.value(expr, where);
    is_static_ &= value.has_value();
    return value ? value->function : constant_on(rank_of(where), 0);
  }

  void narrow_context(const isl::set& parameters) {
    isl::set& context = builder_.kernel().context;
    if (context.is_subset(parameters)) return;
    context = context.intersect(parameters).coalesce();
    is_static_ &= !context.is_empty() && context.n_basic_set() <= kMostPiecesOfContext;
  }

  void rule_out(const isl::set& points, const isl::set& where) {
    if (!points.intersect_params(builder_.kernel().context).is_empty())
      narrow_context(parameters_without(points, where));
  }

  bool is_unbounded(size_t memory) const { return is_own(memory) && tree_.memories[memory].is_resizable; }

  size_t array_of(size_t number) {
    if (arrays_.contains(number)) return arrays_.at(number);
    const Memory& memory = tree_.memories[number];
    Array array{name_or(memory, "temporary"), memory.type, {}, memory.location};
    if (is_unbounded(number)) {
      return arrays_[number] =
                 builder_.add_unbounded_array(array.name, array.type, memory.extents.size(), array.location);
    }
    for (size_t at = 0; !memory.is_scalar() && at < views_.extents(number).size(); ++at) {
      const isl::pw_aff extent = affine(views_.extents(number)[at], tuple_space(0).universe_set());
      narrow_context(extent.ge_set(constant_on(0, 0)).params().coalesce());
      array.dimensions.push_back({constant_aff(0), own(isl_pw_aff_project_domain_on_params(extent.copy()))});
    }
    // An array of the tree is an input too, so that the elements that the nest does not write keep their
    // values. If written, it is an output even when it is dead afterwards, so that it is updated in place.
    array.is_input = !is_own(number);
    array.is_output = array.is_input && reader_.changes().written.contains(number) &&
                      (!memory.is_scalar() || live_after_.contains(number));
    return arrays_[number] = builder_.add_array(std::move(array));
  }

  // The subscripts of an access. Narrows the context to the parameters at which they stay inside the array.
  std::vector<isl::pw_aff> element(size_t memory, const std::vector<ExprPtr>& subscripts,
                                   const isl::set& where) {
    const size_t array = array_of(memory);
    if (subscripts.empty()) return {};
    const std::optional<ViewedAccess> viewed = views_.access(memory, subscripts);
    is_static_ &= viewed.has_value();
    std::vector<isl::pw_aff> functions(views_.extents(memory).size(), constant_aff(0));
    if (!viewed) return functions;
    if (viewed->condition) reader_.require(viewed->condition);
    for (size_t at = 0; at < functions.size(); ++at) functions[at] = affine(viewed->subscripts[at], where);
    if (!is_static_ || is_unbounded(memory)) return functions;
    const isl::set outside = elements_of(builder_.kernel().arrays[array]).complement();
    rule_out(tuple_of(where, functions).as_map().intersect_range(outside).domain(), where);
    return functions;
  }

  ExprPtr load(const ExprPtr& node, Translated& done) {
    const ExprPtr& guard = node->operands[0];
    const Truth holds = reader_.truth(guard, builder_.domain());
    if (tests_on_data_ > 0 || !holds.is_exact) read_under_test_.insert(node->slot);
    const isl::set where = builder_.domain().intersect(holds.possibly).coalesce();
    const std::vector<isl::pw_aff> subscripts =
        element(node->slot, {node->operands.begin() + 1, node->operands.end()}, where);
    const ExprPtr read = builder_.read(array_of(node->slot), subscripts, node->location, where);
    return make_op(Op::Select, {translate(guard, done), read, make_constant(node->type)}, node->location);
  }

  ExprPtr translate(const ExprPtr& node, Translated& done) {
    if (!done.contains(node.get())) done.emplace(node.get(), translate_once(node, done));
    return done.at(node.get());
  }

  ExprPtr translate_once(const ExprPtr& node, Translated& done) {
    if (node->op == Op::Constant) return node;
    if (node->op == Op::Load) return load(node, done);
    if (node->op == Op::Variable) {
      const bool is_size = tree_.memories[node->slot].size && !reader_.changes().written.contains(node->slot);
      if (is_size || reader_.changes().counters.contains(node->slot))
        return builder_.index(affine(node, builder_.domain()));
      return builder_.read(array_of(node->slot), {}, node->location);
    }
    if (is_comparison(node->op)) {
      const AffineForm form = reader_.changes().form_of(node);
      if (form.varies && form.is_affine) {
        const Truth holds = reader_.truth(node, builder_.domain());
        if (holds.is_exact) return builder_.test(holds.surely);
      }
    }
    std::vector<ExprPtr> operands;
    for (const ExprPtr& operand : node->operands) operands.push_back(translate(operand, done));
    if (is_conversion(node->op)) return make_conversion(node->op, node->type, operands[0], node->location);
    return make_op(node->op, std::move(operands), node->location);
  }

  void add_assignment(const Region& region) {
    Translated done;
    std::vector<Assignment> assignments;
    for (const auto& [memory, subscripts, value] : region.stores) {
      assignments.push_back({array_of(memory), element(memory, subscripts, builder_.domain()),
                             translate(value, done), region.location});
    }
    if (is_static_) builder_.emit(assignments, {}, region.location);
  }

  // Turns a check into conditions on the nest's guard and context. Where it might fail, the original regions
  // run instead, and report the error.
  void add_check(const ExprPtr& condition) {
    const isl::set where = builder_.domain();
    if (where.is_empty()) return;
    for (const ExprPtr& failure : alternatives_of(condition)) {
      const AffineForm form = reader_.changes().form_of(failure);
      const auto offset = form.is_affine ? std::nullopt : views_.offset_check(failure);
      if (!form.varies) {
        reader_.require(make_op(Op::Not, {failure}));
      } else if (offset) {
        element(offset->memory, {offset->offset}, where);
        reader_.require(make_op(Op::Not, {offset->at_either_end}));
      } else {
        rule_out(where.intersect(reader_.truth(failure, where).possibly), where);
      }
    }
  }

  void add_branches(const Region& region) {
    add(region.body);
    if (!region.otherwise.empty()) builder_.open_else();
    add(region.otherwise);
    builder_.close_if();
  }

  void add_if(const Region& region) {
    const Truth holds = reader_.truth(region.values[0], builder_.domain());
    if (holds.is_exact) {
      builder_.open_if(holds.surely);
      return add_branches(region);
    }
    if (region.otherwise.empty()) builder_.open_if(holds.possibly);
    Translated done;
    const ExprPtr condition = translate(region.values[0], done);
    if (!is_static_) return;
    builder_.open_if(condition, region.location);
    ++tests_on_data_;
    add_branches(region);
    --tests_on_data_;
    if (region.otherwise.empty()) builder_.close_if();
  }

  void add_loop(const Region& loop) {
    const std::optional<AffineValue> first = reader_.value(loop.values[0], builder_.domain());
    const std::optional<AffineValue> last = reader_.value(loop.values[1], builder_.domain());
    is_static_ &= first && last && std::abs(loop.step) <= kLargestParameter;
    if (!first || !last || !is_static_) return;
    // Only MATLAB's whole-array statements have counters without a name.
    const std::string name =
        name_or(tree_.memories[loop.memory], holds_kind(loop.body, Region::Kind::For) ? "col" : "row");
    reader_.bind_counter(loop, builder_.open_loop(name, first->function, last->function, loop.step), first,
                         last);
    add(loop.body);
    builder_.close_loop();
  }

  void add(RegionSpan regions) {
    for (const Region& region : regions) {
      if (!is_static_) return;
      if (is_check(region)) {
        add_check(region.values[0]);
      } else if (region.kind == Region::Kind::If) {
        add_if(region);
      } else if (region.kind == Region::Kind::For) {
        add_loop(region);
      } else if (region.kind == Region::Kind::Assign) {
        add_assignment(region);
      } else {
        add(region.body);
      }
    }
  }

  const RegionTree& tree_;
  RegionSpan regions_;
  const MemorySet& live_before_;
  const MemorySet& live_after_;
  AffineReader reader_;
  Views views_;
  ProgramBuilder builder_;
  std::map<size_t, size_t> arrays_;  // By memory.
  MemorySet read_under_test_;
  int tests_on_data_ = 0;  // How many tests on data are open.
  bool is_static_ = true;  // Once this is false, what has been built is discarded.
};

}  // namespace

std::optional<StaticNest> lift_nest(const RegionTree& tree, RegionSpan regions, const MemorySet& live_before,
                                    const MemorySet& live_after) {
  return within_budget(kBudgetPerNest,
                       [&] { return NestLifter(tree, regions, live_before, live_after).lift(); });
}

}  // namespace kpnc::region_plan
