#include "frontend/c/regions/lower_regions.hpp"

#include "frontend/c/regions/arguments.hpp"
#include "frontend/c/regions/statements.hpp"
#include "model/support/work_limit.hpp"

namespace kpnc::c_source {
namespace {

Variables changed_in(const Node& code) {
  Variables changed = assigned_in(code);
  walk_with_callees(code, [&](const Node& node) {
    if (node.form == Form::AddressOf && node[0].form == Form::Variable) changed.insert(node[0].variable);
  });
  return changed;
}

// `result` is the object for what the kernel's function returns.
Regions walk_once(RegionWalk& walk, std::optional<size_t> result) {
  const std::map<const Declaration*, Meaning> outer = walk.names;
  walk.frame = {.result = result, .result_type = {walk.unit.kernel->result}, .end = walk.code.new_label()};
  Regions body = lower_body(walk, *walk.unit.kernel_code);
  walk.names = outer;
  walk.versions.forget_pointers();
  return body;
}

}  // namespace

CKernel lower_regions(const Unit& unit, const Usage& usage, const FrontendOptions& options) {
  const Boundary boundary(unit, usage, options);
  Code code(boundary.empty_kernel());
  COrigin origin{unit.layout};
  Shapes shapes(code, options, origin);
  Objects objects(code, [&](const Object& array) { return shapes.unknown_length(array); });
  RegionWalk walk{unit, usage, boundary, code, objects, changed_in(*unit.kernel_code)};
  TreeArguments arguments(walk, options, shapes);

  Regions body;
  limit_lowering(unit.kernel->location, [&] {
    code.add_all(code.block_of([&] { arguments.bind(); }));
    // What a pointer may point into only ever grows, so this ends.
    do {
      body = walk_once(walk, arguments.result());
    } while (objects.needs_another_walk());
  });
  arguments.finish(body, origin);
  code.add_all(std::move(body));
  RegionTree tree = std::move(code).finish();
  remove_unused(tree);
  return {std::move(tree), std::move(origin)};
}

}  // namespace kpnc::c_source
