// What plan_regions makes of typical kernels. Each plan must also mean what its tree does.
#include <algorithm>

#include "analysis/regions/effects.hpp"
#include "model/region/print_regions.hpp"
#include "tests/region/sketch.hpp"
#include "tests/support/catch.hpp"
#include "transform/region/plan_regions.hpp"

namespace kpnc::sketch {
namespace {

constexpr int kRows = 6, kColumns = 7;

struct Planned {
  explicit Planned(Sketch& sketch) : tree(std::move(sketch).finish()), plan(plan_regions(tree)) {
    UNSCOPED_INFO(to_text(plan));
    for (const int64_t size : {0, 1, 2}) compare(tree, plan, random_data(tree, size, 2 - size % 2, 1));
    usual = compare(tree, plan, random_data(tree, kRows, kColumns, 1));
  }

  bool explains(const std::string& words) const {
    return std::ranges::any_of(plan.explanation,
                               [&](const Note& note) { return note.text.find(words) != std::string::npos; });
  }

  std::vector<std::string> own_arrays() const {
    std::vector<std::string> names;
    for_each_region(plan.body, [&](const Region& region) {
      for (size_t at = 0; region.nest && at < region.nest->memories.size(); ++at) {
        if (!region.nest->memories[at]) names.push_back(region.nest->program.kernel.arrays[at].name);
      }
    });
    return names;
  }

  RegionTree tree, plan;
  Comparison usual;
};

struct Grid : Sketch {
  void each(const std::function<void(Term, Term)>& body, int border = 0) {
    loop(border, n - (1 + border),
         [&](const Term& i) { loop(border, m - (1 + border), [&](const Term& j) { body(i, j); }); });
  }

  const size_t a = argument("a", Kind::F64, {n, m}), b = argument("b", Kind::F64, {n, m});
  const size_t picks = argument("picks", Kind::I32, {n}), total = argument("total", Kind::F64);
};

TEST_CASE_METHOD(Grid, "the sweep in a while loop is a nest, which owns its temporary") {
  const size_t sweeps = local("sweeps", Kind::I32), next = resizable("next", 2);
  labelled(Region::Kind::Repeat, [&](const Action& leave) {
    branch(2 < get(sweeps), leave);
    discard(next, {n, m});
    each(
        [&](const Term& i, const Term& j) {
          set(next, {i, j}, get(a, {i - 1, j}) + get(a, {i, j + 1}));
        },
        1);
    each([&](const Term& i, const Term& j) { set(a, {i, j}, get(next, {i, j})); }, 1);
    set(sweeps, {}, get(sweeps) + 1);
  });
  const Planned planned(*this);
  CHECK(planned.usual.counts.nests == 3);
  CHECK(planned.own_arrays() == std::vector<std::string>{"next"});
  CHECK_FALSE(holds_kind(planned.plan.body, Region::Kind::Fail));
}

TEST_CASE_METHOD(Grid, "a row that data choose is a parameter of the nest below") {
  const size_t pivot = local("pivot", Kind::I64);
  loop(0, n - 1, [&](const Term& k) {
    set(pivot, {}, get(picks, {k}));
    loop(k + 1, n - 1, [&](const Term& i) {
      loop(0, m - 1, [&](const Term& j) { set(a, {i, j}, get(a, {i, j}) - get(a, {get(pivot), j})); });
    });
  });
  const Planned planned(*this);
  CHECK(planned.usual.counts.nests == kRows);
  CHECK(planned.explains("at each value of"));
  CHECK(planned.explains("writes elements of a that another iteration may"));
}

TEST_CASE_METHOD(Grid, "a check that fails keeps its nest from running, and is reported") {
  each([&](const Term& i, const Term& j) { set(b, {i, j}, get(a, {i + get(picks, {0}) + 1, j})); });
  const Planned planned(*this);
  CHECK(holds_kind(planned.plan.body, Region::Kind::Nest));
  CHECK(planned.usual.counts.nests == 0);
  CHECK(planned.usual.error.starts_with("subscript 6"));
}

TEST_CASE_METHOD(Grid, "a parameter is not read from outside its array when the loops are empty") {
  loop(0, n - 100, [&](const Term& i) {
    loop(0, m - 1, [&](const Term& j) { set(b, {i, j}, get(a, {get(picks, {99}), j})); });
  });
  const Planned planned(*this);
  CHECK(holds_kind(planned.plan.body, Region::Kind::Nest));
  CHECK(planned.usual.error.empty());
}

TEST_CASE_METHOD(Grid, "an offset of ints is taken apart into rows and columns") {
  const size_t flat = argument("flat", Kind::F64, {n * m}), at = local("at", Kind::I32);
  const Term width = m.to(Kind::I32);
  each(
      [&](const Term& i, const Term& j) {
        set(at, {}, i.to(Kind::I32) * width + j);
        set(flat, {get(at)}, get(flat, {get(at) - width}) + get(flat, {get(at) + 1}));
      },
      1);
  CHECK(Planned(*this).usual.counts.nests == 1);
}

TEST_CASE_METHOD(Grid, "a subscript that wraps at some sizes is static at the others") {
  const size_t ring = argument("ring", Kind::F64, {256});
  each([&](const Term& i, const Term& j) { set(ring, {(i + j).to(Kind::U8)}, get(a, {i, j})); });
  const Planned planned(*this);
  CHECK(planned.usual.counts.nests == 1);
  CHECK(compare(planned.tree, planned.plan, random_data(planned.tree, 255, 2, 1)).counts.nests == 1);
  CHECK(compare(planned.tree, planned.plan, random_data(planned.tree, 256, 2, 1)).counts.nests == 0);
}

TEST_CASE_METHOD(Grid, "tests on data, guarded reads and a jump to the end of the body are static") {
  each([&](const Term& i, const Term& j) {
    labelled(Region::Kind::Block, [&](const Action& leave) {
      branch(get(a, {i, j}) < 2, leave);
      set(b, {i, j}, get(a, {i, j - 1}, 0 < j));
    });
  });
  CHECK(Planned(*this).usual.counts.nests == 1);
}

TEST_CASE_METHOD(Grid, "a gather runs in parallel") {
  each([&](const Term& i, const Term& j) { set(b, {i, j}, get(a, {get(picks, {i}), j})); });
  const Planned planned(*this);
  CHECK(planned.usual.counts.parallel_loops == 1);
  CHECK(planned.explains("known only as the loop runs"));
}

TEST_CASE_METHOD(Grid, "a scatter runs in order, around the loop that does not") {
  each([&](const Term& i, const Term& j) { set(b, {get(picks, {i}), j}, get(a, {i, j})); });
  const Planned planned(*this);
  CHECK(planned.usual.counts.parallel_loops == kRows);
  CHECK(planned.explains("writes elements of b that another iteration may write"));
}

TEST_CASE_METHOD(Grid, "each thread has its own list of the elements that pass a test") {
  const size_t kept = resizable("kept", 1), count = local("count", Kind::I64);
  loop(0, n - 1, [&](const Term& i) {
    discard(kept, {m});
    set(count, {}, 0);
    loop(0, m - 1, [&](const Term& j) {
      branch(2 < get(a, {i, j}), [&] {
        set(kept, {get(count)}, get(a, {i, j}));
        set(count, {}, get(count) + 1);
      });
    });
    loop(0, get(count) - 1, [&](const Term& j) { set(b, {i, j}, get(kept, {j})); });
  });
  CHECK(Planned(*this).usual.counts.parallel_loops == 1);
}

TEST_CASE_METHOD(Grid, "a value that outlives its iteration keeps the loop in order") {
  loop(0, n - 1, [&](const Term& i) { set(total, {}, get(a, {get(picks, {i}), 0})); });
  const Planned planned(*this);
  CHECK(planned.usual.counts.parallel_loops == 0);
  CHECK(planned.explains("sets total"));
}

TEST_CASE_METHOD(Grid, "state that outlasts an error is written in order") {
  const size_t past = local("past", Kind::F64, {100});
  written.memories[past].lifetime = Memory::Lifetime::Persistent;
  loop(0, n - 1, [&](const Term& i) { set(past, {i}, get(a, {get(picks, {i}), 0})); });
  CHECK(Planned(*this).usual.counts.parallel_loops == 0);
}

TEST_CASE_METHOD(Grid, "a check stays if its subscript has changed since an earlier one") {
  const size_t row = local("row", Kind::I64);
  set(row, {}, get(picks, {0}));
  set(total, {}, get(a, {get(row), 0}));
  loop(0, n, [&](const Term&) {
    set(total, {}, get(total) + get(a, {get(row), 0}));
    set(row, {}, get(row) + 1);
  });
  CHECK(Planned(*this).usual.error.starts_with("subscript 6"));
}

TEST_CASE_METHOD(Grid, "a test that passes only because a sum wraps proves nothing") {
  const size_t huge = local("huge", Kind::I64);
  set(huge, {}, (get(total) + 1) * make_number(Kind::F64, 1e30));
  branch(0 < get(huge), [&] { branch(get(huge) + 1 < n, [&] { set(picks, {get(huge)}, 0); }); });
  CHECK(Planned(*this).usual.error.starts_with("subscript 9223372036854775807"));
}

}  // namespace
}  // namespace kpnc::sketch
