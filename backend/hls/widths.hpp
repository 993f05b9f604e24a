// Narrow types, streams and loops, as HLS C++.
#pragma once

#include <span>

#include "backend/c/loops.hpp"
#include "model/network/hls_storage.hpp"

namespace kpnc::hls {

// "kpnc::Narrow<double, ap_int<11>>", which converts to and from the type. Without a width, the type itself.
std::string stored_type(const Type& type, const std::optional<StoredWidth>& width);

// A transfer or a token of so many elements.
std::string lanes_type(const std::string& element, size_t lanes);

// Declares an hls::stream of that depth. `label` names it in a simulation's messages, and `prefix` goes
// before the declaration.
void print_stream(c::Writer& out, const std::string& type, const std::string& name, const std::string& label,
                  int64_t depth, std::string_view prefix = "");

// Opens a loop that counts in an ap_int, and declares `counter` in it as an int64_t, so that arithmetic on it
// is C's. Returns the name of the ap_int.
std::string open_narrow_loop(c::Writer& out, c::Names& scope, const std::string& counter, int bits,
                             const std::string& first, const std::string& last, int64_t step);

// As c::open_nest, with such loops. Returns the name of the innermost ap_int.
std::string open_narrow_nest(c::Writer& out, c::Names& scope, const LoopNest& nest, const IndexSyntax& syntax,
                             std::span<const int> bits);

// Tells Vitis that a read of the array comes at least so many iterations after its write.
void print_dependence(c::Writer& out, const std::string& array, int64_t distance);

}  // namespace kpnc::hls
