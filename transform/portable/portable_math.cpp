#include "transform/portable/portable_math.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "transform/portable/math_function.hpp"

namespace kpnc {
namespace {

using Replace = std::function<ExprPtr(const ExprPtr&)>;

bool is_inexact(Op op) { return op >= Op::Cbrt && op <= Op::OwnHypot; }

void rewrite_steps(std::vector<Step>& steps, const Replace& replace) {
  for (Step& step : steps) {
    step.values = rewrite(step.values, replace);
    rewrite_steps(step.body, replace);
    rewrite_steps(step.tail, replace);
  }
}

void rewrite_regions(Regions& regions, const Replace& replace) {
  for (Region& region : regions) {
    ensure(!region.nest, "portable functions come before nests are found");
    rewrite_roots(region, replace);
    rewrite_regions(region.body, replace);
    rewrite_regions(region.otherwise, replace);
  }
}

class MathReplacer {
 public:
  explicit MathReplacer(Kernel& kernel) : kernel_(kernel) {}

  // `rewrite_code` rewrites every graph outside the kernel's functions.
  void run(const std::function<void(const Replace&)>& rewrite_code) {
    const auto rewrite_all = [&](const Replace& replace) {
      rewrite_code(replace);
      for (Function& function : kernel_.functions) {
        if (!function.custom) rewrite_steps(function.body, replace);
      }
    };
    // All new functions must be known before a call can get its new number.
    rewrite_all([&](const ExprPtr& node) {
      return portable::has_math_function(node->op) ? wanted(node) : noted(node);
    });
    for (Function& function : kernel_.functions) {
      if (function.custom) rewrite_steps(function.body, [&](const ExprPtr& node) { return noted(node); });
    }
    if (added_.empty()) return;
    rewrite_all([&](const ExprPtr& node) { return replaced(node); });
    kernel_.functions.insert(kernel_.functions.begin(), added_.begin(), added_.end());
  }

 private:
  using Key = std::pair<Op, Kind>;

  static Key key_of(const Expr& node) {
    return {node.op == Op::OwnHypot ? Op::Hypot : node.op, node.type.kind};
  }

  ExprPtr wanted(const ExprPtr& node) {
    if (!numbers_.emplace(key_of(*node), added_.size()).second) return node;
    Function& function = added_.emplace_back(portable::math_function(node->op, node->type));
    function.location = function.body[0].location = node->location;
    while (std::ranges::count(kernel_.functions, function.name, &Function::name) > 0) function.name += "_own";
    return node;
  }

  // Notes a function that stays the C library's. Unrolling and inlining copy nodes, so this keeps one note
  // for each place in the source.
  ExprPtr noted(const ExprPtr& node) {
    if (!is_inexact(node->op) || node->op == Op::OwnHypot) return node;
    const Location& place = node->location;
    const Note note{place,
                    fmt::format("{} stays the C library's under --math portable, so its last bits may "
                                "differ from one machine to another",
                                name_of(node->op)),
                    "library-math"};
    const auto is_same = [&](const Note& other) {
      return other.text == note.text && other.location.file == place.file &&
             other.location.line == place.line && other.location.column == place.column;
    };
    if (std::ranges::none_of(kernel_.notes, is_same)) kernel_.notes.push_back(note);
    return node;
  }

  ExprPtr replaced(const ExprPtr& node) const {
    if (node->op == Op::Call) {
      Expr call = *node;
      call.slot += added_.size();
      return std::make_shared<const Expr>(std::move(call));
    }
    if (!portable::has_math_function(node->op)) return node;
    const ExprPtr call =
        make_call(numbers_.at(key_of(*node)), make_bool(true), node->operands, node->location);
    return make_result(call, 0, node->type);
  }

  Kernel& kernel_;
  std::vector<Function> added_;
  std::map<Key, size_t> numbers_;  // In added_.
};

}  // namespace

void use_portable_math(Program& program) {
  MathReplacer(program.kernel).run([&](const Replace& replace) {
    for (Statement& statement : program.statements) rewrite_graph(statement, replace);
  });
}

void use_portable_math(RegionTree& tree) {
  MathReplacer(tree.kernel).run([&](const Replace& replace) { rewrite_regions(tree.body, replace); });
}

}  // namespace kpnc
