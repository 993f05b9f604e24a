// A register tile, in the C compiler's vector types. runtime/kpnc_tiles.h sets its shape for the processor.
#include <algorithm>
#include <unordered_map>

#include "backend/tile/leaves.hpp"

namespace kpnc::pthread {
namespace {

// The reduction iterations that all panels hold together, which is 32 KB with the widest vectors.
constexpr size_t kPanelDepth = 128;

std::string vector_type(const Type& type) { return "kpnc_vector_" + c::type_name(type); }

std::string splat(const Type& type, const std::string& scalar) {
  return fmt::format("KPNC_SPLAT({}, {})", c::type_name(type), scalar);
}

std::string vector_conversion(const Type& to, const Type& from, const std::string& vector) {
  // GCC converts lane by lane unless it is led through the steps that the processor has.
  if (to.is_float() && from.bits() < 32) {
    return fmt::format(
        "__extension__({{ const kpnc_vector_int32_t kpnc_words = KPNC_WIDEN(int32_t, {}); {}; }})", vector,
        vector_conversion(to, Kind::I32, "kpnc_words"));
  }
  if (to == Kind::F32 && from == Kind::F64) return fmt::format("KPNC_SINGLE({})", vector);
  return fmt::format("KPNC_{}({}, {})", to.bits() > from.bits() ? "WIDEN" : "CONVERT", c::type_name(to),
                     vector);
}

std::string vector_saturation(const Type& to, const Type& from, const std::string& vector) {
  return fmt::format("KPNC_SATURATE({}, {}, {}, {}, {}, {})", c::type_name(to), c::type_name(from),
                     c::type_name(Type::integer(from.bits(), false)), vector, to.lowest(), to.highest());
}

// For the operations that has_vector_form accepts. The operands are names.
std::string vector_operation(const Expr& node, const std::vector<std::string>& operands) {
  const std::string &a = operands[0], &b = operands.back();
  if (is_comparison(node.op)) return c::operation(node, std::vector<c::Term>{{a}, {b}}).text;
  const Type& type = node.type;
  const std::string types = c::type_name(type) + ", " + c::type_name(Type::integer(type.bits(), false));
  const auto on_bits = [&](const std::string& left, char symbol, const std::string& right) {
    return fmt::format("KPNC_ON_BITS({}, {}, {}, {})", types, left, symbol, right);
  };
  const auto arithmetic = [&](char symbol) {
    return type.is_float() ? fmt::format("{} {} {}", a, symbol, b) : on_bits(a, symbol, b);
  };
  const auto blend = [&](const std::string& mask, const std::string& yes, const std::string& no) {
    return fmt::format("KPNC_BLEND({}, {}, {}, {})", types, mask, yes, no);
  };
  const auto extreme = [&](const char* symbol) {
    const std::string order = fmt::format("({} {} {})", a, symbol, b);
    return blend(type.is_float() ? fmt::format("{0} | ({1} != {1})", order, b) : order, a, b);
  };
  const std::string negated = type.is_float() ? "-" + a : on_bits(splat(type, "0"), '-', a);
  switch (node.op) {
    case Op::Add: return arithmetic('+');
    case Op::Sub: return arithmetic('-');
    case Op::Mul: return arithmetic('*');
    case Op::Div: return arithmetic('/');
    case Op::And: return arithmetic('&');
    case Op::Or: return arithmetic('|');
    case Op::Xor: return arithmetic('^');
    case Op::Neg: return negated;
    case Op::Min: return extreme("<=");
    case Op::Max: return extreme(">=");
    case Op::Select: return blend(a, operands[1], b);
    case Op::Convert: return vector_conversion(type, node.operands[0]->type, a);
    case Op::Saturate: return vector_saturation(type, node.operands[0]->type, a);
    case Op::Abs:
      if (!type.is_float()) return type.is_signed() ? blend(a + " < 0", negated, a) : a;
      return on_bits(a, '&', splat(Type::integer(type.bits(), false), fmt::format("INT{}_MAX", type.bits())));
    default: throw InternalError("an operation without a vector form");
  }
}

class RegisterTilePrinter {
 public:
  RegisterTilePrinter(Routine& routine, const Block& block)
      : routine_(routine),
        out_(routine.body),
        block_(block),
        statement_(routine.file.plan.statements[block.statement]),
        box_(open_box(routine, scope_, block)),
        firing_(routine, block.statement, box_.counters),
        nodes_(in_evaluation_order(statement_.values)) {
    for (const ExprPtr& node : nodes_) {
      const bool is_vector = node->op == Op::Operand && block.reads[node->slot].holding != Holding::Memory;
      if (is_vector ||
          std::ranges::any_of(node->operands, [&](const ExprPtr& from) { return varies(from); })) {
        varying_.insert(node.get());
        widest_ = std::max(widest_, node->type.bytes());
      }
    }
    for (const ExprPtr& value : statement_.values) {
      widest_ = std::max(widest_, value->type.bytes());
      sums_.push_back(scope_.numbered("sum"));
    }
    for (size_t at = 0; at < block.reads.size(); ++at) {
      if (block.reads[at].holding == Holding::Packed) panels_[at] = scope_.numbered("panel");
    }
  }

  void print() {
    const std::string lanes = fmt::format("(KPNC_VECTOR_BYTES / {})", widest_);
    if (block_.reduction.empty()) return print_windows(lanes);
    if (!panels_.empty()) {
      const size_t counter = block_.reduction[0];
      const std::string from = scope_.claim("from"), to = scope_.claim("to");
      out_.open("for (int64_t {0} = {1}; {0} <= {2}; {0} += {3})", from, box_.firsts[counter],
                box_.lasts[counter], depth());
      out_.line("const int64_t {} = kpnc_min({} + {}, {});", to, from, depth() - 1, box_.lasts[counter]);
      box_.firsts[counter] = from;
      box_.lasts[counter] = to;
    }
    out_.line("int64_t {} = {};", left_, box_.firsts[block_.inner]);
    print_columns(block_.rows ? "KPNC_TILE_VECTORS" : "KPNC_ROW_VECTORS", lanes);
    if (!block_.rows) print_columns("2", lanes);
    print_columns("1", lanes);
    print_columns("1", "1");
    out_.close_to(0);
  }

 private:
  bool varies(const ExprPtr& node) const { return varying_.contains(node.get()); }
  size_t depth() const { return kPanelDepth / panels_.size(); }

  // Opens a loop that runs as many register tiles of this width as still fit.
  void open_columns(const std::string& vectors, const std::string& lanes) {
    out_.open("for (; {0} + {1} * {2} - 1 <= {3}; {0} += {1} * {2})", left_, vectors, lanes,
              box_.lasts[block_.inner]);
    out_.line("enum {{ {} = {}, {} = {} }};", vectors_, vectors, lanes_, lanes);
    out_.line("KPNC_VECTOR_TYPES({});", lanes_);
  }

  void for_each_height(const std::function<void(const char*)>& print_rows) {
    if (!block_.rows) return print_rows("1");
    out_.line("int64_t {} = {};", top_, box_.firsts[*block_.rows]);
    for (const char* height : {"KPNC_TILE_ROWS", "1"}) {
      out_.open("for (; {0} + {1} - 1 <= {2}; {0} += {1})", top_, height, box_.lasts[*block_.rows]);
      print_rows(height);
      out_.close();
    }
  }

  void print_columns(const std::string& vectors, const std::string& lanes) {
    open_columns(vectors, lanes);
    for (const auto& [read, panel] : panels_) pack(read, panel);
    for_each_height([&](const char* height) { print_tile(height); });
    out_.close();
  }

  // For a tile without a reduction. It is one vector wide: a few rows of windows fill the registers, and
  // share most of their reads.
  void print_windows(const std::string& lanes) {
    for_each_height([&](const char* height) {
      out_.line("int64_t {} = {};", left_, box_.firsts[block_.inner]);
      for (const std::string& width : {lanes, std::string("1")}) {
        open_columns("1", width);
        print_tile(height);
        out_.close();
      }
    });
  }

  void open_reduction() {
    for (const size_t at : block_.reduction)
      out_.open("for (int64_t {0} = {1}; {0} <= {2}; ++{0})", box_.counters[at], box_.firsts[at],
                box_.lasts[at]);
  }

  std::string in_panel(const std::string& panel, const std::string& column) const {
    const size_t counter = block_.reduction[0];
    return fmt::format("{}[{} - {}][{}]", panel, box_.counters[counter], box_.firsts[counter], column);
  }

  // Declares counters that no subscript here depends on, but that its text may still mention.
  void declare_idle(const std::vector<size_t>& counters) {
    for (const size_t at : counters)
      out_.line("KPNC_UNUSED const int64_t {} = {};", box_.counters[at], box_.firsts[at]);
  }

  void pack(size_t read, const std::string& panel) {
    const Type& type = routine_.file.plan.kernel.arrays[statement_.reads[read].array].type;
    out_.line("_Alignas(64) {} {}[{}][{} * {}];", c::type_name(type), panel, depth(), vectors_, lanes_);
    const size_t outside = out_.depth();
    open_reduction();
    out_.open("for (int {0} = 0; {0} < {1} * {2}; ++{0})", column_, vectors_, lanes_);
    declare_idle({*block_.rows});
    out_.line("KPNC_UNUSED const int64_t {} = {} + {};", box_.counters[block_.inner], left_, column_);
    out_.line("{} = {};", in_panel(panel, column_), firing_.read_element(read));
    out_.close_to(outside);
  }

  void open_registers(const std::string& height) {
    out_.line("KPNC_UNROLL");
    out_.open("for (int {0} = 0; {0} < {1}; ++{0})", row_, height);
    out_.line("KPNC_UNROLL");
    out_.open("for (int {0} = 0; {0} < {1}; ++{0})", column_, vectors_);
    if (block_.rows)
      out_.line("KPNC_UNUSED const int64_t {} = {} + {};", box_.counters[*block_.rows], top_, row_);
    out_.line("KPNC_UNUSED const int64_t {} = {} + {} * {};", box_.counters[block_.inner], left_, column_,
              lanes_);
  }

  std::string sum(size_t write) const { return fmt::format("{}[{}][{}]", sums_[write], row_, column_); }

  std::string in_memory(size_t write) const {
    return fmt::format("*({}*)&{}", vector_type(statement_.values[write]->type),
                       firing_.written_element(write));
  }

  void print_tile(const std::string& height) {
    const size_t outside = out_.depth();
    for (size_t at = 0; at < sums_.size(); ++at)
      out_.line("{} {}[{}][{}];", vector_type(statement_.values[at]->type), sums_[at], height, vectors_);
    open_registers(height);
    declare_idle(block_.reduction);
    for (size_t at = 0; at < sums_.size(); ++at) out_.line("{} = {};", sum(at), in_memory(at));
    out_.close_to(outside);

    open_reduction();
    open_registers(height);
    print_firing(scope_);
    out_.close_to(outside);

    open_registers(height);
    declare_idle(block_.reduction);
    for (size_t at = 0; at < sums_.size(); ++at) out_.line("{} = {};", in_memory(at), sum(at));
    out_.close_to(outside);
  }

  std::string vector_read(const Expr& node) const {
    const Operand& operand = block_.reads[node.slot];
    if (operand.holding == Holding::Accumulator) return sum(operand.write);
    return fmt::format("*(const {}*)&{}", vector_type(node.type),
                       operand.holding == Holding::Packed
                           ? in_panel(panels_.at(node.slot), column_ + " * " + lanes_)
                           : firing_.read_element(node.slot));
  }

  // The part of the graph that is the same in every lane is computed once, as scalars.
  std::unordered_map<const Expr*, std::string> print_scalars(c::Names& scope) {
    std::vector<ExprPtr> scalars;
    const auto add = [&](const ExprPtr& node) {
      if (!varies(node) && std::ranges::count(scalars, node) == 0) scalars.push_back(node);
    };
    for (const ExprPtr& node : nodes_) {
      if (varies(node)) std::ranges::for_each(node->operands, add);
    }
    std::ranges::for_each(statement_.values, add);
    c::GraphSyntax syntax = firing_.syntax();
    for (size_t at = 0; at < block_.reads.size(); ++at)
      syntax.operands.push_back(block_.reads[at].holding == Holding::Memory ? firing_.load(scope, at) : "");
    const std::vector<std::string> texts = routine_.file.printer.print_graph(out_, scope, scalars, syntax);
    std::unordered_map<const Expr*, std::string> names;
    for (size_t at = 0; at < scalars.size(); ++at) {
      const Type& type = scalars[at]->type;
      names[scalars[at].get()] = type == Kind::Bool
                                     ? splat(Kind::I32, fmt::format("({}) ? -1 : 0", texts[at]))
                                     : splat(type, texts[at]);
    }
    return names;
  }

  void print_firing(c::Names scope) {
    std::unordered_map<const Expr*, std::string> names = print_scalars(scope);
    for (const ExprPtr& node : nodes_) {
      if (!varies(node)) continue;
      std::vector<std::string> operands;
      for (const ExprPtr& operand : node->operands) operands.push_back(names.at(operand.get()));
      const std::string value =
          node->op == Op::Operand ? vector_read(*node) : vector_operation(*node, operands);
      // A comparison gives lanes of all ones or all zeros, as wide as its operands.
      const Type type =
          node->type == Kind::Bool ? Type::integer(node->operands[0]->type.bits(), true) : node->type;
      out_.line("const {0} {1} = ({0})({2});", vector_type(type), names[node.get()] = scope.numbered("v"),
                value);
    }
    for (size_t at = 0; at < sums_.size(); ++at)
      out_.line("{} = {};", sum(at), names.at(statement_.values[at].get()));
  }

  Routine& routine_;
  c::Writer& out_;
  const Block& block_;
  const TileStatement& statement_;
  c::Names scope_ = routine_.file.scope;
  BoxNames box_;
  const Firing firing_;
  const std::vector<ExprPtr> nodes_;
  std::set<const Expr*> varying_;
  int widest_ = 1;
  std::vector<std::string> sums_;         // For each write.
  std::map<size_t, std::string> panels_;  // By read.
  const std::string top_ = scope_.claim("top");
  const std::string left_ = scope_.claim("left");
  const std::string row_ = scope_.claim("row");
  const std::string column_ = scope_.claim("column");
  const std::string vectors_ = scope_.claim("vectors");
  const std::string lanes_ = scope_.claim("lanes");
};

}  // namespace

void print_register_tile(Routine& routine, const Block& block) {
  RegisterTilePrinter(routine, block).print();
}

}  // namespace kpnc::pthread
