#include "analysis/dependences/last_writers.hpp"

#include <isl/flow.h>

#include <algorithm>
#include <memory>

namespace kpnc {
namespace {

// isl's callback for the order of two accesses: twice the number of loops around both, plus 1 if the first
// comes first in the text.
int precedence(void* first_touch, void* second_touch) {
  const auto& first = *static_cast<const Touch*>(first_touch);
  const auto& second = *static_cast<const Touch*>(second_touch);
  const auto [a, b] = std::mismatch(first.position->begin(), first.position->end(), second.position->begin(),
                                    second.position->end());
  const auto shared = static_cast<int>(a - first.position->begin());
  if (a == first.position->end()) return 2 * (shared - 1) + (first.turn < second.turn ? 1 : 0);
  return 2 * shared + (*a < *b ? 1 : 0);
}

}  // namespace

void add_write(std::vector<Touch>& writes, const Touch& write) {
  const auto nest_of = [](const Touch& one) { return one.position->front(); };
  if (!writes.empty() && nest_of(writes.back()) < nest_of(write)) {
    // The nest of the last write has ended before any read that is still to come.
    const Touch cover = writes.back();
    std::erase_if(writes, [&](const Touch& older) {
      return nest_of(older) < nest_of(cover) &&
             isl_map_plain_is_equal(older.elements.get(), cover.elements.get()) == isl_bool_true;
    });
  }
  writes.push_back(write);
}

LastWriters last_writers(Touch read, std::vector<Touch>& writes) {
  isl_access_info* question =
      isl_access_info_alloc(read.elements.copy(), &read, precedence, static_cast<int>(writes.size()));
  for (Touch& write : writes)
    question = isl_access_info_add_source(question, write.elements.copy(), 1, &write);
  const std::unique_ptr<isl_flow, decltype(&isl_flow_free)> flow(isl_access_info_compute_flow(question),
                                                                 isl_flow_free);
  LastWriters found{{}, own(isl_flow_get_no_source(flow.get(), 1))};
  // No exception may pass through isl's own frames.
  const auto collect = [](isl_map* dependence, int /*must*/, void* write, void* user) {
    isl_map* const mapping = isl_map_reverse(dependence);
    if (mapping == nullptr) return isl_stat_error;
    static_cast<LastWriters*>(user)->flows.emplace_back(static_cast<const Touch*>(write),
                                                        isl::manage(mapping));
    return isl_stat_ok;
  };
  if (isl_flow_foreach(flow.get(), collect, &found) != isl_stat_ok)
    isl::exception::throw_last_error(isl_context());
  std::sort(found.flows.begin(), found.flows.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });
  return found;
}

}  // namespace kpnc
