// split_counts of simplify.hpp: gives each part of a histogram's loop its own counts.
#include <algorithm>

#include "model/ranges/value_range.hpp"
#include "transform/region/affine_form.hpp"
#include "transform/region/expressions.hpp"
#include "transform/region/labels.hpp"
#include "transform/region/simplify/simplify.hpp"
#include "transform/region/work.hpp"

namespace kpnc::region_plan {
namespace {

constexpr int64_t kParts = 16;
constexpr int64_t kMostBins = 65536;
// With increments up to this, no loop runs long enough for a sum to pass 2^53, so sums of doubles stay exact.
constexpr int kLargestStep = 1024;
constexpr int64_t kWorkForEachBin = 32 * kParts;

bool is_small_whole(const ExprPtr& value) {
  const ValueRange range = GraphRanges().of(value);
  return range.places == 0 && !range.may_be_nan && !range.may_be_minus_zero &&
         range.magnitude() <= kLargestStep;
}

// The x of `h[k] = h[k] + x`, if such updates give the same result in any order. Otherwise null.
ExprPtr step_of(const Store& store) {
  const Expr& sum = *store.value;
  const bool is_exact = sum.op == Op::Add ? sum.type.is_integer() || sum.type == Kind::F64
                                          : sum.op == Op::AddSat && !sum.type.is_signed();
  if (!is_exact) return nullptr;
  const Expr& old = *sum.operands[0];
  const ExprPtr& step = sum.operands[1];
  const bool is_update =
      old.op == Op::Load && old.slot == store.memory &&
      std::ranges::equal(std::span(old.operands).subspan(1), store.subscripts, is_same_graph);
  return is_update && (sum.type.is_integer() || is_small_whole(step)) ? step : nullptr;
}

class CountSplitter {
 public:
  explicit CountSplitter(RegionTree& tree) : tree_(tree), labels_(tree) {}

  void split_in(Regions& regions) {
    for (Region& region : regions) {
      const std::optional<size_t> counts =
          region.kind == Region::Kind::For ? counts_of(region) : std::nullopt;
      if (!counts) {
        split_in(region.body);
        split_in(region.otherwise);
        continue;
      }
      const std::vector<ExprPtr> work = work_of(tree_, region);
      const ExprPtr pays =
          make_op(Op::Gt, {product(work[0], work[1]),
                           product(length_of(tree_.memories[*counts]), make_int64(kWorkForEachBin))});
      region = labels_.choice(pays, in_parts(region, *counts), region);
    }
  }

 private:
  bool stays_whole(size_t counts) const {
    const Memory& memory = tree_.memories[counts];
    const bool is_given =
        !memory.initial.empty() || (memory.array && tree_.kernel.arrays[*memory.array].is_input);
    return !is_given && !any_region(tree_.body, [&](const Region& region) {
      return std::ranges::any_of(region.stores, [&](const Store& store) {
        return store.memory == counts && !is_small_whole(store.value) && !step_of(store);
      });
    });
  }

  // The histogram, if the loop writes just one array, and only increments it at subscripts that the data
  // choose.
  std::optional<size_t> counts_of(const Region& loop) const {
    const Changes changes(tree_, {&loop, 1});
    MemorySet arrays = changes.written;
    std::erase_if(arrays, [&](size_t number) { return tree_.memories[number].is_scalar(); });
    if (loop.step != 1 || loop.label || leave_out_of(loop.body) || arrays.size() != 1 || is_short(loop) ||
        holds_call(loop.values) ||
        std::ranges::any_of(loop.values, [&](const ExprPtr& bound) { return changes.form_of(bound).varies; }))
      return std::nullopt;
    const size_t counts = *arrays.begin();
    const Memory& memory = tree_.memories[counts];
    const bool may_fail = holds_kind(loop.body, Region::Kind::Fail);
    if (whole_number(length_of(memory)).value_or(INT64_MAX) > kMostBins ||
        (may_fail && memory.lifetime != Memory::Lifetime::Call))
      return std::nullopt;
    bool is_scattered = false;
    const bool does_more = any_region(loop.body, [&](const Region& region) {
      int64_t reads = std::ranges::count(accesses_of(region), counts, &MemoryAccess::memory);
      for (const Store& store : region.stores) {
        if (store.memory != counts) continue;
        const ExprPtr step = step_of(store);
        if (!step || region.stores.size() > 1 || reads_any(step, {counts})) return true;
        reads -= 2;
        is_scattered |= std::ranges::any_of(
            store.subscripts, [&](const ExprPtr& at) { return !changes.form_of(at).is_affine; });
      }
      return reads != 0 || region.kind == Region::Kind::Call ||
             (region.kind == Region::Kind::Discard && region.memory == counts);
    });
    return is_scattered && !does_more && (memory.type.is_integer() || stays_whole(counts))
               ? std::optional(counts)
               : std::nullopt;
  }

  size_t add_memory(Memory memory) {
    tree_.memories.push_back(std::move(memory));
    return tree_.memories.size() - 1;
  }

  std::vector<ExprPtr> in_layout(const ExprPtr& bin, const ExprPtr& part) const {
    return tree_.kernel.notation == Notation::C ? std::vector{part, bin} : std::vector{bin, part};
  }

  ExprPtr offset_of(const Memory& memory, const std::vector<ExprPtr>& subscripts) const {
    ExprPtr offset = make_int64(0);
    for (size_t step = 0; step < subscripts.size(); ++step) {
      const size_t at = tree_.kernel.notation == Notation::C ? step : subscripts.size() - 1 - step;
      offset = sum(product(offset, memory.extents[at]), subscripts[at]);
    }
    return offset;
  }

  // Makes the regions count in part `part` of the array `own`, in place of `counts`. Returns the operation
  // that they add with.
  std::optional<Op> redirect(Regions& regions, size_t counts, size_t own, const ExprPtr& part) const {
    std::optional<Op> adding;
    for (Region& region : regions) {
      for (Regions* inner : {&region.body, &region.otherwise}) {
        if (const std::optional<Op> found = redirect(*inner, counts, own, part)) adding = found;
      }
      if (region.stores.empty() || region.stores[0].memory != counts) continue;
      Store& store = region.stores[0];
      const Type& type = tree_.memories[own].type;
      const std::vector<ExprPtr> place = in_layout(offset_of(tree_.memories[counts], store.subscripts), part);
      adding = store.value->op;
      store = {own, place,
               make_op(*adding, {make_load(own, type, make_bool(true), place),
                                 make_conversion(Op::Convert, type, step_of(store))})};
    }
    return adding;
  }

  Region in_parts(Region loop, size_t counts) {
    const Memory memory = tree_.memories[counts];
    const Location place = loop.location;
    const Type type = memory.type.is_float() ? Kind::I64 : memory.type;
    const ExprPtr bins = length_of(memory), always = make_bool(true);
    const size_t own =
        add_memory({memory.name, type, place, Memory::Lifetime::Call, in_layout(bins, make_int64(kParts))});
    const auto count_below = [&](const ExprPtr& end, const std::function<Regions(const ExprPtr&)>& body) {
      const size_t counter = add_memory({"", Kind::I64, place});
      return Region{.kind = Region::Kind::For,
                    .location = place,
                    .values = {make_int64(0), sum(end, make_int64(-1))},
                    .memory = counter,
                    .body = body(read_scalar(tree_, counter))};
    };
    const auto assigning = [&](Store store) {
      return Regions{{.kind = Region::Kind::Assign, .location = place, .stores = {std::move(store)}}};
    };
    Op adding = Op::Add;
    const Region counting = count_below(make_int64(kParts), [&](const ExprPtr& part) {
      const ExprPtr first = loop.values[0], last = loop.values[1];
      const ExprPtr each = sum(
          make_op(Op::Div,
                  {make_op(Op::Max, {make_op(Op::Sub, {last, first}), make_int64(0)}), make_int64(kParts)}),
          make_int64(1));
      const ExprPtr start = sum(first, product(part, each));
      loop.values = {start, make_op(Op::Min, {sum(start, sum(each, make_int64(-1))), last})};
      adding = redirect(loop.body, counts, own, part).value();
      return Regions{count_below(bins,
                                 [&](const ExprPtr& bin) {
                                   return assigning({own, in_layout(bin, part), make_constant(type)});
                                 }),
                     loop};
    });
    const Region joining = count_below(make_int64(kParts), [&](const ExprPtr& part) {
      return Regions{count_below(bins, [&](const ExprPtr& bin) {
        const ExprPtr more =
            make_conversion(Op::Convert, memory.type, make_load(own, type, always, in_layout(bin, part)));
        return assigning(
            {counts, {bin}, make_op(adding, {make_load(counts, memory.type, always, {bin}), more})});
      })};
    });
    return {.kind = Region::Kind::Block,
            .location = place,
            .body = {{.kind = Region::Kind::Discard, .location = place, .memory = own}, counting, joining}};
  }

  RegionTree& tree_;
  Labels labels_;
};

}  // namespace

void split_counts(RegionTree& tree) { CountSplitter(tree).split_in(tree.body); }

}  // namespace kpnc::region_plan
