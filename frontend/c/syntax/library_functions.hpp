// Recognises the calls of library functions that do more than compute a number.
#pragma once

#include "frontend/c/syntax/syntax.hpp"

namespace kpnc::c_source {

// The reader strips __builtin_ from other names, but a plain `expect` may be the user's own function.
inline constexpr std::string_view kExpect = "__builtin_expect";

inline bool is_library_call(const Node& node, std::string_view name, size_t arguments) {
  return node.form == Form::Library && node.text == name && node.children.size() == arguments;
}

inline bool is_allocation(const Node& node) {
  return is_library_call(node, "malloc", 1) || is_library_call(node, "calloc", 2);
}

inline bool is_free(const Node& node) { return is_library_call(node, "free", 1); }

inline bool is_fill_or_copy(const Node& node) {
  return is_library_call(node, "memset", 3) || is_library_call(node, "memcpy", 3) ||
         is_library_call(node, "memmove", 3);
}

// abort, exit, and what a failed assert calls.
inline bool ends_program(const Node& call) {
  return call.form == Form::Library &&
         (call.text == "abort" || call.text == "exit" || call.text == "__assert_fail");
}

}  // namespace kpnc::c_source
