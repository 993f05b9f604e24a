#include "backend/hls/widths.hpp"

#include "backend/c/operations.hpp"

namespace kpnc::hls {

std::string stored_type(const Type& type, const std::optional<StoredWidth>& width) {
  if (!width) return c::type_name(type);
  const std::string more = width->has_minus_zero ? fmt::format(", {}, true", width->scale)
                           : width->scale != 0   ? fmt::format(", {}", width->scale)
                                                 : "";
  return fmt::format("kpnc::Narrow<{}, ap_{}int<{}>{}>", c::type_name(type), width->is_signed ? "" : "u",
                     width->bits + (width->has_minus_zero ? 1 : 0), more);
}

std::string lanes_type(const std::string& element, size_t lanes) {
  return lanes == 1 ? element : fmt::format("kpnc::Lanes<{}, {}>", element, lanes);
}

void print_stream(c::Writer& out, const std::string& type, const std::string& name, const std::string& label,
                  int64_t depth, std::string_view prefix) {
  out.line("{}hls::stream<{}, {}> {}({});", prefix, type, depth, name, c::string_literal(label));
  out.line("#pragma HLS stream variable={} depth={}", name, depth);
}

std::string open_narrow_loop(c::Writer& out, c::Names& scope, const std::string& counter, int bits,
                             const std::string& first, const std::string& last, int64_t step) {
  std::string narrow = scope.claim(counter + "_count");
  out.open("for (ap_int<{0}> {1} = {2}; {1} {3} {4}; {5})", bits, narrow, first,
           step > 0 ? "<=" : ">=", c::at_least(c::Strength::Sum, c::term_of(last)),
           step == 1 ? "++" + narrow : fmt::format("{} += {}", narrow, step));
  out.line("KPNC_UNUSED const int64_t {} = {}.to_int64();", counter, narrow);
  return narrow;
}

std::string open_narrow_nest(c::Writer& out, c::Names& scope, const LoopNest& nest, const IndexSyntax& syntax,
                             std::span<const int> bits) {
  c::open_if(out, nest.guard, syntax);
  std::string innermost;
  for (size_t level = 0; level < nest.loops.size(); ++level) {
    const Loop& loop = nest.loops[level];
    innermost = open_narrow_loop(out, scope, syntax.counters.at(level), bits[level],
                                 to_string(loop.first, syntax), to_string(loop.last, syntax), loop.step);
    c::open_if(out, loop.guard, syntax);
  }
  return innermost;
}

void print_dependence(c::Writer& out, const std::string& array, int64_t distance) {
  if (distance > 1) {
    out.line("#pragma HLS dependence variable={} type=inter direction=RAW distance={} dependent=true", array,
             distance);
  }
}

}  // namespace kpnc::hls
