// Instrumentation: the interpreter reports the values of rows by calling a linked function, the "watcher".
#pragma once

#include "model/run/evaluator.hpp"
#include "transform/fix/graphs.hpp"

namespace kpnc::fix {

// Adds the watcher as the kernel's last function, and returns its number. It takes a row and a value of this
// type.
size_t add_watcher(Kernel& kernel, const Type& type);
// A call of the watcher, which runs if the guard holds.
ExprPtr watch(size_t watcher, const ExprPtr& guard, size_t row, const ExprPtr& value);
// The watcher's body, for the interpreter. The value is a double or an int64_t.
LinkedCode watcher_code(const std::function<void(size_t row, const Value& value)>& take);

// For each node, a Bool that holds when its value is used, that is, when the selections above it choose it.
// `translate` maps the condition of a selection into the graph that the Bool is for.
std::unordered_map<const Expr*, ExprPtr> conditions_of_use(
    const Graph& graph, const std::function<ExprPtr(const ExprPtr&)>& translate);

}  // namespace kpnc::fix
