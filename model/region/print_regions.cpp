#include "model/region/print_regions.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "model/program/print_program.hpp"

namespace kpnc {
namespace {

class RegionTextPrinter {
 public:
  explicit RegionTextPrinter(const RegionTree& tree) : tree_(tree) {}

  std::string print() && {
    print_kernel(out_, tree_.kernel);
    for (size_t at = 0; at < tree_.memories.size(); ++at) print_memory(at);
    print(tree_.body);
    for (const Note& note : tree_.explanation)
      line(fmt::format("note on line {}: {}", note.location.line, note.text));
    return out_.text();
  }

 private:
  void line(std::string_view text) { out_.line("{}", text); }

  std::string name(size_t memory) const {
    return fmt::format("{}#{}", memory < tree_.memories.size() ? tree_.memories[memory].name : "", memory);
  }

  std::string node_text(const ExprPtr& node, std::span<const std::string> operands) const {
    switch (node->op) {
      case Op::Constant: return to_string(node);
      case Op::Operand: return fmt::format("lane{}", node->slot);
      case Op::Variable: return name(node->slot);
      case Op::Load: {
        const std::string element =
            fmt::format("{}[{}]", name(node->slot), fmt::join(operands.subspan(1), ", "));
        return node->operands[0]->op == Op::Constant && node->operands[0]->value.as_bool()
                   ? element
                   : fmt::format("({} if {})", element, operands[0]);
      }
      case Op::Call:
        return fmt::format("call {}({})", tree_.kernel.functions.at(node->slot).name,
                           fmt::join(operands, ", "));
      case Op::Result: return fmt::format("result{}({})", node->slot, operands[0]);
      case Op::Convert:
      case Op::Saturate: return fmt::format("{}_{}({})", name_of(node->op), node->type.name(), operands[0]);
      default: return fmt::format("{}({})", name_of(node->op), fmt::join(operands, ", "));
    }
  }

  // A shared node gets a line of its own, or the text could grow exponentially.
  std::vector<std::string> texts(const std::vector<ExprPtr>& roots) {
    const std::vector<ExprPtr> nodes = in_evaluation_order(roots);
    std::unordered_map<const Expr*, int> uses;
    std::unordered_map<const Expr*, std::string> text_of;
    const auto texts_of = [&](const std::vector<ExprPtr>& some) {
      std::vector<std::string> all;
      for (const ExprPtr& node : some) all.push_back(text_of.at(node.get()));
      return all;
    };
    for (const ExprPtr& root : roots) ++uses[root.get()];
    for (const ExprPtr& node : nodes) {
      for (const ExprPtr& operand : node->operands) ++uses[operand.get()];
    }
    for (const ExprPtr& node : nodes) {
      std::string& text = text_of[node.get()] = node_text(node, texts_of(node->operands));
      if (uses[node.get()] == 1 || node->operands.empty()) continue;
      line(fmt::format("%{} = {}", shared_count_, text));
      text = fmt::format("%{}", shared_count_++);
    }
    return texts_of(roots);
  }

  void print_memory(size_t number) {
    const Memory& memory = tree_.memories[number];
    std::string text = fmt::format("memory {}: {}", name(number), memory.type.name());
    if (!memory.is_scalar()) text += fmt::format("[{}]", fmt::join(texts(memory.extents), ", "));
    if (memory.is_resizable) text += ", resizable";
    if (memory.lifetime == Memory::Lifetime::Constant) text += ", constant";
    if (memory.lifetime == Memory::Lifetime::Persistent) text += ", persistent";
    if (memory.size) text += ", the size " + *memory.size;
    if (memory.array) {
      const Array& array = tree_.kernel.arrays.at(*memory.array);
      text += fmt::format("{}{}", array.is_input ? ", input" : "", array.is_output ? ", output" : "");
    }
    if (!memory.initial.empty()) text += ", starts as";
    for (const Value& value : memory.initial) text += " " + to_string(memory.type, value);
    line(text);
  }

  void print(const Regions& regions) {
    for (const Region& region : regions) {
      const std::string head = head_of(region, texts(roots_of(region)));
      const bool has_label = region.label && region.kind != Region::Kind::Leave;
      const std::string label = has_label ? fmt::format("L{}: ", *region.label) : "";
      out_.nest(label + head + line_comment(region.location), [&] { print(region.body); });
      if (!region.otherwise.empty()) out_.nest("else", [&] { print(region.otherwise); });
    }
  }

  std::string assignment(const Region& region, std::span<const std::string> roots) const {
    std::vector<std::string> parts(roots.begin(), roots.begin() + std::ssize(region.values));
    roots = roots.subspan(region.values.size());
    for (const Store& store : region.stores) {
      const size_t rank = store.subscripts.size();
      const std::string element = rank == 0 ? "" : fmt::format("[{}]", fmt::join(roots.first(rank), ", "));
      parts.push_back(fmt::format("{}{} = {}", name(store.memory), element, roots[rank]));
      roots = roots.subspan(rank + 1);
    }
    return fmt::to_string(fmt::join(parts, "; "));
  }

  std::string sharing(const Region& loop) {
    if (!loop.private_memories) return "";
    std::vector<std::string> names;
    for (const size_t memory : *loop.private_memories) names.push_back(name(memory));
    return fmt::format(" in parallel, private {{{}}}, work {}", fmt::join(names, ", "),
                       fmt::join(texts(loop.work), " * "));
  }

  std::string nest_text(const StaticNest& nest) {
    const Kernel& kernel = nest.program.kernel;
    std::vector<ExprPtr> roots = nest.parameters;
    roots.push_back(nest.guard);
    const std::vector<std::string> values = texts(roots);
    std::vector<std::string> bindings;
    for (size_t at = 0; at < nest.parameters.size(); ++at)
      bindings.push_back(kernel.parameters.at(at) + " = " + values[at]);
    for (size_t at = 0; at < nest.memories.size(); ++at) {
      if (nest.memories[at])
        bindings.push_back(kernel.arrays.at(at).name + " is " + name(*nest.memories[at]));
    }
    return fmt::format("nest of {} statements ({}) if {} and {}", nest.program.statements.size(),
                       fmt::join(bindings, ", "), values.back(), isl_text(kernel.context));
  }

  std::string head_of(const Region& region, const std::vector<std::string>& roots) {
    const std::string values = fmt::to_string(fmt::join(roots, ", "));
    switch (region.kind) {
      case Region::Kind::Assign: return assignment(region, roots);
      case Region::Kind::Discard: return fmt::format("discard {}[{}]", name(region.memory), values);
      case Region::Kind::Reserve: return fmt::format("reserve {}[{}]", name(region.memory), values);
      case Region::Kind::If: return "if " + values;
      case Region::Kind::For:
        return fmt::format("for {} = {} by {}{}", name(region.memory), fmt::join(roots, " to "), region.step,
                           sharing(region));
      case Region::Kind::Repeat: return "repeat";
      case Region::Kind::Block: return "block";
      case Region::Kind::Leave: return fmt::format("leave L{}", region.label.value());
      case Region::Kind::Fail: return fmt::format("fail \"{}\" ({})", region.message, values);
      case Region::Kind::Warn: return fmt::format("warn \"{}\"", region.message);
      case Region::Kind::Call: {
        constexpr std::string_view kNames[] = {"sort_up", "sort_down", "fourier_table", "fourier"};
        std::string text = fmt::format("call {}({}", kNames[static_cast<size_t>(region.routine)], values);
        for (const size_t array : region.arrays) text += ", " + name(array);
        return text + ")";
      }
      case Region::Kind::Take:
        return fmt::format("take from link {}: {}", region.memory, assignment(region, roots));
      case Region::Kind::Give: return fmt::format("give to link {}: {}", region.memory, values);
      case Region::Kind::Nest: break;
    }
    return nest_text(*region.nest);
  }

  const RegionTree& tree_;
  Outline out_;
  size_t shared_count_ = 0;
};

}  // namespace

std::string to_text(const RegionTree& tree) { return RegionTextPrinter(tree).print(); }

}  // namespace kpnc
