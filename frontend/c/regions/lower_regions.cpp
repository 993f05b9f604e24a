#include "frontend/c/regions/lower_regions.hpp"

#include "frontend/c/regions/interface.hpp"
#include "model/support/work_limit.hpp"

namespace kpnc::c_source {

CKernel lower_regions(const Unit& unit, const Usage& usage, const FrontendOptions& options) {
  const Boundary boundary(unit, usage, options);
  Code code({.name = unit.kernel->name,
             .location = unit.kernel->location,
             .notation = Notation::C,
             .notes = unit.notes,
             .loop_hints = unit.loop_hints});
  COrigin origin{unit.layout};
  Shapes shapes(code, options, origin);
  Objects objects(code, [&](const Object& array) { return shapes.unknown_length(array); });
  Walker walker(unit, usage, boundary, code, objects);
  Interface interface(unit, usage, options, boundary, code, objects, walker, shapes);

  Regions body;
  limit_lowering(unit.kernel->location, [&] {
    code.add_all(code.block_of([&] { interface.bind(); }));
    // What a pointer may point into only ever grows, so this ends.
    do {
      body = walker.walk_kernel(interface.result());
    } while (objects.take_news());
  });
  interface.finish(body, origin);
  code.add_all(std::move(body));
  RegionTree tree = std::move(code).finish();
  remove_unused(tree);
  return {std::move(tree), std::move(origin)};
}

}  // namespace kpnc::c_source
