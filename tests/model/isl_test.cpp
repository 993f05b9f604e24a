#include "model/isl.hpp"

#include <fmt/core.h>

#include "tests/support/catch.hpp"

namespace kpnc {
namespace {

TEST_CASE("coalescing adds no point to pieces with a division") {
  const auto up_to = [](int last) {
    return isl::set(isl_context(), fmt::format("{{ [a] : 0 < a <= 341 or (0 < a <= {} and "
                                               "360*floor(a/360) >= -340 + a) }}",
                                               last));
  };
  CHECK(greatest_of(up_to(701).coalesce(), 0).eq(700));
  CHECK(up_to(701).identity().coalesce().is_equal(up_to(700).identity()));
  CHECK(up_to(700).coalesce().n_basic_set() == 1);
}

}  // namespace
}  // namespace kpnc
