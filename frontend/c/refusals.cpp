#include "frontend/c/refusals.hpp"

#include <fmt/core.h>

#include "model/support/limits.hpp"

namespace kpnc::c_source {

void refuse_unsupported(const Node& node) {
  std::string cause = node.form == Form::Unsupported ? node.text : "this is not supported in a kernel";
  // A tree of regions supports these three, so they only ever explain why a kernel is not static.
  if (node.form == Form::Goto) cause = "a goto skips statements here";
  if (node.form == Form::Switch)
    cause = "this switch has a conditional break, a range, a goto, or a call or assignment in its selector";
  if (node.form == Form::Member) cause = "this is a member of a struct that is no argument or global";
  throw UserError(
      "unsupported-syntax", node.location, cause,
      "Write it another way, or leave it outside a region marked with #pragma scop and #pragma endscop.");
}

void check_usable(const Declaration& variable, const Location& use) {
  if (variable.refusal.empty()) return;
  throw UserError(
      "c-type", use, fmt::format("{} {}", variable.name, variable.refusal),
      "Use integers, float and double, structs of them, and arrays such as a[n][m] or a[i * m + j].");
}

void check_static(const Declaration& variable, const Location& use) {
  check_usable(variable, use);
  const auto refuse = [&](const std::string& reason) {
    throw UserError("global-state", use, variable.name + " " + reason);
  };
  if (variable.type.pointer_levels > 1) refuse("holds pointers, and its rows may lie anywhere");
  if (variable.type.record != nullptr) refuse(variable.type.rank == 0 ? "is a struct" : "holds structs");
  if (!variable.type.element) refuse("points to void");
  if (variable.elements && variable.elements->size() > limits::kCListedElements)
    refuse(fmt::format("has more than {} initial values", limits::kCListedElements));
}

void refuse_unrelated_pointers(const Node& node) {
  throw UserError("c-pointer", node.location, kUnrelatedPointers, "Make the test before the kernel.");
}

void refuse_pointer_cast(const Location& location, const std::string& way_out) {
  throw UserError("c-pointer", location, "this cast changes what the pointer points to", way_out);
}

void refuse_mixed_copy(const Node& call) {
  throw UserError("c-memory-call", call.location,
                  fmt::format("this {} does not plainly copy elements of one type", call.text),
                  "Write it as a loop.");
}

Note not_null_note(const Declaration& pointer, const Location& test) {
  return {test, fmt::format("valid only if {} is not null", pointer.name), "valid-only-if"};
}

}  // namespace kpnc::c_source
