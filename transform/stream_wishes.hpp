// The hardware options --rate, --register, --max, --video and --budget, and what they mean for each port.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "model/circuit/budget.hpp"
#include "model/network/prdg.hpp"

namespace kpnc {

// So many elements in so many cycles. One of the two is 1.
struct Rate {
  int64_t elements = 1;
  int64_t cycles = 1;
};

struct StreamWishes {
  // Whether none of the options is given.
  bool is_plain() const {
    return rates.empty() && registers.empty() && maxima.empty() && !is_video && !budget;
  }

  std::map<std::string, Rate> rates;  // By the name of an argument or a result.
  std::set<std::string> registers;
  ParameterValues maxima;  // --max: the largest value of each size that a register sets.
  bool is_video = false;
  std::optional<Budget> budget;
};

// The argument or result whose real or imaginary parts the array holds. Null for a local array.
const Binding* binding_of(const Kernel& kernel, size_t array, bool is_result);
// The name of that argument or result, with "_imag" for the imaginary parts.
std::string port_variable(const Kernel& kernel, size_t array, bool is_result);
std::vector<int64_t> shape_at(const Kernel& kernel, size_t array, const ParameterValues& sizes);
// A matrix, or up to four colour planes of one.
bool is_image(std::span<const int64_t> shape);

// Throws UserError for a name that the kernel does not have, or an option that does not suit its argument.
void check_wishes(const Kernel& kernel, const StreamWishes& wishes);
// The most cycles that a frame may take. Nothing without --rate.
std::optional<int64_t> frame_cycles(const Kernel& kernel, const StreamWishes& wishes,
                                    const ParameterValues& sizes);
// The elements in one transfer, if --rate or --video decides that.
std::optional<int64_t> wished_lanes(const Kernel& kernel, size_t array, bool is_result,
                                    const StreamWishes& wishes, const ParameterValues& sizes);
// The orders of --order, plus rows for every image under --video.
std::map<std::string, StreamOrder> wished_orders(const Kernel& kernel, const StreamWishes& wishes,
                                                 const ParameterValues& sizes,
                                                 std::map<std::string, StreamOrder> pinned);

}  // namespace kpnc
