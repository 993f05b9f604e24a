#include "model/program/program_builder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/program/access.hpp"
#include "model/program/context.hpp"

namespace kpnc {
namespace {

// Whether `inner`, in the same loops as `outer` or in more, touches only the element that `outer` does.
bool is_covered_by(const Access& inner, const Access& outer) {
  const size_t rank = rank_of(outer.element.domain());
  const size_t extra = rank_of(inner.element.domain()) - rank;
  if (inner.array != outer.array) return false;
  const isl::map widened =
      own(isl_map_add_dims(outer.element.as_map().release(), isl_dim_in, static_cast<unsigned>(extra)));
  return inner.element.as_map().is_subset(widened);
}

}  // namespace

ProgramBuilder::ProgramBuilder(Kernel kernel)
    : kernel_(std::move(kernel)), domains_{tuple_space(0).universe_set()} {}

size_t ProgramBuilder::add_array(Array array) {
  kernel().arrays.push_back(std::move(array));
  return kernel().arrays.size() - 1;
}

size_t ProgramBuilder::add_unbounded_array(const std::string& name, const Type& type, size_t rank,
                                           const Location& location) {
  unbounded_.insert(kernel().arrays.size());
  return add_array({name, type, std::vector(rank, Dimension{constant_aff(0), constant_aff(0)}), location});
}

isl::pw_aff ProgramBuilder::open_loop(const std::string& counter, const isl::pw_aff& first,
                                      const isl::pw_aff& last, int64_t step, LoopOrigin origin) {
  ensure(step != 0, "a loop has a step");
  const size_t rank = depth() + 1;
  const auto forwards = [&](const isl::pw_aff& value) { return step < 0 ? value.neg() : value; };
  const isl::pw_aff at = coordinate(rank, rank - 1);
  const isl::pw_aff start = forwards(extend(first, rank));
  isl::set range = at.ge_set(start).intersect(at.le_set(forwards(extend(last, rank))));
  if (std::abs(step) > 1)
    range = range.intersect(at.sub(start).mod(std::abs(step)).eq_set(constant_on(rank, 0)));
  domains_.push_back(extend(domain(), rank).intersect(range).coalesce());
  counters_.push_back({counter, step < 0});
  origins_.push_back(origin);
  position_.push_back(0);
  return forwards(at);
}

void ProgramBuilder::close_loop() {
  domains_.pop_back();
  counters_.pop_back();
  origins_.pop_back();
  position_.pop_back();
  ++position_.back();
}

void ProgramBuilder::open_if(const isl::set& condition) {
  ifs_.push_back({.depth = depth(), .first_statement = statements_.size()});
  domains_.push_back(domain().intersect(extend(condition, depth())).coalesce());
}

void ProgramBuilder::open_if(const ExprPtr& condition, const Location& location) {
  const size_t outcome = add_array({"test", Kind::Bool, {}, location});
  // The outcome is stored unconditionally, even under other tests on data, so it needs no old value.
  std::vector<OpenIf> around;
  std::swap(around, ifs_);
  const size_t statements = statements_.size();
  emit({{outcome, {}, condition, location}}, {}, location);
  std::swap(around, ifs_);
  if (statements_.size() > statements) track_guarded_accesses(*statements_.back());

  if (innermost_test_on_data() == nullptr) read_before_written_.clear();
  ifs_.push_back({.outcome = outcome, .depth = depth(), .first_statement = statements_.size()});
  domains_.push_back(domain());
}

void ProgramBuilder::open_else() {
  OpenIf& open = ifs_.back();
  open.is_in_else = true;
  std::swap(open.written, open.written_by_then);
  if (!open.outcome) domains_.back() = domains_[domains_.size() - 2].subtract(domain()).coalesce();
}

void ProgramBuilder::close_if() {
  const OpenIf closed = ifs_.back();
  ifs_.pop_back();
  domains_.pop_back();
  OpenIf* outer = innermost_test_on_data();
  for (const Access& access : closed.written_by_then) {
    const auto same = [&](const Access& other) { return is_same_access(access, other); };
    if (std::none_of(closed.written.begin(), closed.written.end(), same)) continue;
    if (outer == nullptr) {
      if (!read_before_written_.contains(access.array)) drop_old_value(access, closed.first_statement);
    } else if (outer->depth == closed.depth) {
      outer->written.push_back(access);
    }
  }
}

// For an element that every branch writes and none reads first. The first of those writes can be
// unconditional, so the element no longer depends on its old value.
void ProgramBuilder::drop_old_value(const Access& written, size_t first_statement) {
  for (size_t number = first_statement; number < statements_.size(); ++number) {
    const Statement& statement = *statements_[number];
    for (size_t at = 0; at < statement.writes.size(); ++at) {
      const Access& write = statement.writes[at];
      if (write.array != written.array) continue;
      const bool is_as_deep = rank_of(statement.domain) == rank_of(written.element.domain());
      if (is_as_deep && write.element.as_map().is_disjoint(written.element.as_map())) continue;
      const ExprPtr value = statement.values[at];
      const bool is_guarded = value->op == Op::Select && value->operands[2]->op == Op::Operand &&
                              statement.reads[value->operands[2]->slot].keeps_old_value;
      if (!is_guarded || !is_same_access(write, written)) return;
      const auto unguarded = std::make_shared<Statement>(statement);
      unguarded->values[at] = value->operands[1];
      drop_unused_reads(*unguarded);
      statements_[number] = unguarded;
      return;
    }
  }
}

ProgramBuilder::OpenIf* ProgramBuilder::innermost_test_on_data() {
  const auto found =
      std::find_if(ifs_.rbegin(), ifs_.rend(), [](const OpenIf& open) { return open.outcome; });
  return found == ifs_.rend() ? nullptr : &*found;
}

ExprPtr ProgramBuilder::guard() {
  ExprPtr all = make_bool(true);
  for (const OpenIf& open : ifs_) {
    if (!open.outcome) continue;
    const ExprPtr outcome = read(*open.outcome, {}, kernel().arrays[*open.outcome].location);
    all = make_op(Op::And, {all, open.is_in_else ? make_op(Op::Not, {outcome}) : outcome});
  }
  return all;
}

ExprPtr ProgramBuilder::read(size_t array, const std::vector<isl::pw_aff>& subscripts,
                             const Location& location, const std::optional<isl::set>& only_where) {
  ensure(subscripts.size() == kernel().arrays[array].dimensions.size(),
         "a read has one subscript for each dimension");
  leaves_->reads.push_back({array, subscripts, location, only_where});
  return make_leaf(Op::Operand, kernel().arrays[array].type, leaves_->reads.size() - 1, location);
}

ExprPtr ProgramBuilder::index(const isl::pw_aff& value) {
  leaves_->indices.push_back(value);
  return make_leaf(Op::Index, Kind::I64, leaves_->indices.size() - 1);
}

ExprPtr ProgramBuilder::test(const isl::set& condition) {
  leaves_->tests.push_back(condition);
  return make_leaf(Op::Test, Kind::Bool, leaves_->tests.size() - 1);
}

// Turns a leaf that refers to the builder's tables into one that refers to the statement's own.
ExprPtr ProgramBuilder::localise(Statement& statement, const ExprPtr& leaf) const {
  if (leaf->op == Op::Index) return add_index(statement, leaves_->indices[leaf->slot]);
  if (leaf->op == Op::Test) return add_test(statement, leaves_->tests[leaf->slot]);
  if (leaf->op != Op::Operand) return leaf;
  const PendingRead& pending = leaves_->reads[leaf->slot];
  const isl::set where =
      pending.only_where ? domain().intersect(extend(*pending.only_where, depth())) : domain();
  if (where.is_empty()) return make_constant(leaf->type);
  const Read read{{pending.array, tuple_of(where, pending.subscripts).coalesce(), pending.location},
                  pending.keeps_old_value};
  size_t slot = 0;
  while (slot < statement.reads.size() && !(statement.reads[slot].keeps_old_value == read.keeps_old_value &&
                                            is_same_access(statement.reads[slot], read))) {
    ++slot;
  }
  if (slot == statement.reads.size()) statement.reads.push_back(read);
  return make_leaf(Op::Operand, leaf->type, slot, leaf->location);
}

void ProgramBuilder::emit(const std::vector<Assignment>& assignments, const std::vector<ExprPtr>& calls,
                          const Location& location) {
  if (domain().intersect_params(kernel().context).is_empty()) return;
  Statement statement{{.name = fmt::format("S{}", statements_.size()),
                       .location = location,
                       .domain = domain(),
                       .counters = counters_,
                       .calls = calls}};
  statement.position = position_;
  statement.implicit_rank = static_cast<size_t>(
      std::find(origins_.rbegin(), origins_.rend(), LoopOrigin::User) - origins_.rbegin());
  const ExprPtr holds = guard();
  for (const auto& [array, subscripts, value, place] : assignments) {
    ensure(value->type == kernel().arrays[array].type, "a value has its array's type");
    const ExprPtr old_value = read(array, subscripts, place);
    leaves_->reads.back().keeps_old_value = true;
    statement.values.push_back(make_op(Op::Select, {holds, value, old_value}, place));
    statement.writes.push_back({array, tuple_of(domain(), subscripts).coalesce(), place});
  }
  const std::vector<ExprPtr> nodes = in_evaluation_order(roots_of(statement));
  statement.calls.clear();
  std::copy_if(nodes.begin(), nodes.end(), std::back_inserter(statement.calls), [&](const ExprPtr& node) {
    return node->op == Op::Call && kernel().functions[node->slot].state;
  });
  if (statement.calls.empty() && statement.writes.empty()) return;

  rewrite_graph(statement, [&](const ExprPtr& node) { return localise(statement, node); });
  // A test that the domain decides may have folded some reads away.
  drop_unused_reads(statement);

  for (const Read& read : statement.reads) {
    if (!read.keeps_old_value) check_bounds(statement, read, "read");
  }
  for (const Access& write : statement.writes) check_bounds(statement, write, "written");
  track_guarded_accesses(statement);
  statements_.push_back(std::make_shared<Statement>(std::move(statement)));
  ++position_.back();
}

void ProgramBuilder::check_bounds(const Statement& statement, const Access& access, const char* verb) {
  const Array& array = kernel().arrays[access.array];
  if (array.dimensions.empty() || unbounded_.contains(access.array)) return;
  const isl::map outside = access.element.as_map().intersect_range(elements_of(array).complement());
  exclude_fault(kernel(), flat_pairs(outside), access.location, [&](const Sample& sample) {
    const std::vector<int64_t> subscripts(sample.point.begin() + static_cast<ptrdiff_t>(depth()),
                                          sample.point.end());
    std::string shape;
    for (const Dimension& dimension : array.dimensions) {
      const isl::set extent = fix_parameters(dimension.extent.as_set(), sample.parameters);
      shape += fmt::format("{}{}", shape.empty() ? "" : "x", first_sample(extent).point[0]);
    }
    return Fault{fmt::format("{} is {} outside the array, whose size is {}{}{}",
                             element_text(kernel(), access.array, subscripts), verb, shape,
                             depth() == 0 ? "" : ", at ", firing_text(statement, sample.point)),
                 "Correct the subscript or the loop's bounds, or make the array larger."};
  });
}

// Records what close_if needs to tell that both branches of a test on data write an element.
void ProgramBuilder::track_guarded_accesses(const Statement& statement) {
  OpenIf* innermost = innermost_test_on_data();
  if (innermost == nullptr) return;
  for (const Read& read : statement.reads) {
    const bool is_written = std::any_of(ifs_.begin(), ifs_.end(), [&](const OpenIf& open) {
      return std::any_of(open.written.begin(), open.written.end(),
                         [&](const Access& write) { return is_covered_by(read, write); });
    });
    if (!read.keeps_old_value && !is_written) read_before_written_.insert(read.array);
  }
  if (innermost->depth == depth()) {
    innermost->written.insert(innermost->written.end(), statement.writes.begin(), statement.writes.end());
  }
}

Program ProgramBuilder::finish() && {
  ensure(depth() == 0 && ifs_.empty(), "every loop and test is closed");
  std::vector<Statement> statements;
  for (const auto& statement : statements_) statements.push_back(*statement);
  for (const size_t array : unbounded_) {
    std::vector<Dimension>& dimensions = kernel().arrays[array].dimensions;
    isl::set written = isl::set::empty(tuple_space(dimensions.size()));
    for (const Statement& statement : statements) {
      for (const Access& write : statement.writes) {
        if (write.array == array) written = written.unite(write.element.as_map().range());
      }
    }
    dimensions = bounding_box(written.intersect_params(kernel().context).coalesce());
  }
  return {std::move(kernel_), std::move(statements)};
}

}  // namespace kpnc
