#include "backend/verilog/print_module.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "backend/c/writer.hpp"
#include "model/scalar/custom_operator.hpp"

namespace kpnc::verilog {
namespace {

std::string literal(WideInt value, int bits) {
  __extension__ using Unsigned = unsigned __int128;
  if (bits == 1) return (value & 1) != 0 ? "1'b1" : "1'b0";
  const Unsigned kept = static_cast<Unsigned>(value) << (128 - bits) >> (128 - bits);
  return kept < 65536 && value >= 0 ? fmt::format("{}'d{}", bits, kept) : fmt::format("{}'h{:x}", bits, kept);
}

std::string dimension(int bits) { return bits == 1 ? "" : fmt::format("[{}:0] ", bits - 1); }

std::string concatenation(const std::vector<std::string>& parts) {
  return parts.size() == 1 ? parts[0] : "{" + c::join(parts) + "}";
}

std::string parameter_list(const std::vector<Parameter>& parameters) {
  std::vector<std::string> parts;
  for (const Parameter& parameter : parameters)
    parts.push_back(fmt::format(".{}({})", parameter.name, parameter.value));
  return parts.empty() ? "" : "#(" + c::join(parts) + ") ";
}

std::string lane_of(const Port& port) {
  if (port.lanes == 1) return port.name;
  return fmt::format("{}[{}:{}]", port.name, (port.lane + 1) * port.bits - 1, port.lane * port.bits);
}

class ModulePrinter {
 public:
  explicit ModulePrinter(const Module& module) : module_(module), is_live_(live_cells(module)) {}

  std::string print() {
    print_header();
    for (Net net = 0; net < module_.cells.size(); ++net) {
      if (is_live_[net]) print_cell(net);
    }
    text_ += "\n";
    for (const Net net : postponed_) print_driver(net);
    for (const Instance& instance : module_.instances) print_instance(instance);
    for (const std::vector<Net>& results : custom_) print_custom(results);
    for (const Port& port : module_.ports) {
      if (port.is_output)
        text_ += fmt::format("  assign {} = {};\n", lane_of(port), word(port.net, port.bits));
    }
    print_unused();
    return text_ + "endmodule\n";
  }

 private:
  struct Signal {
    std::string name;
    std::vector<bool> is_read;  // By bit.
  };

  int width(Net net) const { return module_.cells[net].range.bits(); }

  // The number at the end keeps a name apart from all others, and from the keywords.
  const std::string& declare(Net net) {
    const Cell& cell = module_.cells[net];
    const std::string stem = cell.name.empty() ? "t" : identifier(cell.name);
    const std::string name =
        cell.gate == Gate::Input
            ? cell.name
            : fmt::format("{}_{}{}", stem, cell.gate == Gate::Register ? "q" : "", signals_.size());
    return (signals_[net] = {name, std::vector<bool>(static_cast<size_t>(width(net)))}).name;
  }

  std::string selection(Net net, int from, int count) const {
    const std::string& name = signals_.at(net).name;
    if (count == width(net)) return name;
    return count == 1 ? fmt::format("{}[{}]", name, from)
                      : fmt::format("{}[{}:{}]", name, from + count - 1, from);
  }

  // Appends the terms of a concatenation for `count` bits of the net from bit `from`, the highest first.
  // Wiring cells are expanded in place, and get no signal.
  void append_bits(std::vector<std::string>& parts, Net net, int from, int count) {
    if (count <= 0) return;
    const Cell& cell = module_.cells[net];
    if (cell.gate == Gate::Constant) return parts.push_back(literal(cell.range.low >> from, count));
    if (const int above = std::min(from + count - width(net), count); above > 0) {
      std::vector<std::string> sign;
      if (cell.range.is_signed()) append_bits(sign, net, width(net) - 1, 1);
      parts.push_back(sign.empty() ? literal(0, above)
                      : above == 1 ? sign[0]
                                   : fmt::format("{{{}{{{}}}}}", above, sign[0]));
      return append_bits(parts, net, from, count - above);
    }
    const int below = std::clamp(cell.amount - from, 0, count);
    switch (cell.gate) {
      case Gate::Resize:
      case Gate::ShiftRight: return append_bits(parts, cell.inputs[0], from + cell.amount, count);
      case Gate::ShiftLeft:
      case Gate::Join:
        append_bits(parts, cell.inputs[0], from + below - cell.amount, count - below);
        if (cell.gate == Gate::Join) return append_bits(parts, cell.inputs[1], from, below);
        if (below > 0) parts.push_back(literal(0, below));
        return;
      case Gate::Not: {
        const std::string inverse = word(cell.inputs[0], 1);
        return parts.push_back(inverse[0] == '!' ? inverse.substr(1) : "!" + inverse);
      }
      default:
        std::fill_n(signals_.at(net).is_read.begin() + from, count, true);
        parts.push_back(selection(net, from, count));
    }
  }

  std::string word(Net net, int bits) {
    std::vector<std::string> parts;
    append_bits(parts, net, 0, bits);
    return concatenation(parts);
  }

  std::string expression(const Cell& cell) {
    const int bits = cell.range.bits();
    const Range both = hull(module_.cells[cell.inputs[0]].range, module_.cells[cell.inputs[1]].range);
    const auto infix = [&](std::string_view symbol, int count, bool is_signed = false) {
      return fmt::format(fmt::runtime(is_signed ? "$signed({}) {} $signed({})" : "{} {} {}"),
                         word(cell.inputs[0], count), symbol, word(cell.inputs[1], count));
    };
    const auto whole = [&](size_t input) { return word(cell.inputs[input], width(cell.inputs[input])); };
    switch (cell.gate) {
      case Gate::Add: return infix("+", bits);
      case Gate::Subtract: return infix("-", bits);
      case Gate::Multiply: return infix("*", bits, both.is_signed());
      case Gate::And: return infix("&", bits);
      case Gate::Or: return infix("|", bits);
      case Gate::Xor: return infix("^", bits);
      case Gate::Equal: return infix("==", both.bits());
      case Gate::Less: return infix("<", both.bits(), both.is_signed());
      case Gate::Mux:
        return fmt::format("{} ? {} : {}", word(cell.inputs[0], 1), word(cell.inputs[1], bits),
                           word(cell.inputs[2], bits));
      case Gate::ShiftLeftBy: return fmt::format("{} << {}", word(cell.inputs[0], bits), whole(1));
      case Gate::ShiftRightBy:
        return fmt::format(fmt::runtime(cell.range.is_signed() ? "$signed({}) >>> {}" : "{} >> {}"), whole(0),
                           whole(1));
      default: throw InternalError("a gate without an expression");
    }
  }

  void print_header() {
    for (const std::string& line : module_.description) text_ += "// " + c::comment_text(line) + "\n";
    std::vector<std::string> ports;
    std::string lanes;
    for (const Port& port : module_.ports) {
      if (port.lane == 0) {
        ports.push_back(fmt::format("    {} logic {}{}", port.is_output ? "output" : "input ",
                                    dimension(port.bits * port.lanes), port.name));
      }
      if (port.is_output) continue;
      const std::string& name = declare(port.net);
      if (port.lanes > 1)
        lanes += fmt::format("  wire {}{} = {};\n", dimension(port.bits), name, lane_of(port));
    }
    text_ += fmt::format("module {} (\n{}\n);\n{}", module_.name, c::join(ports, ",\n"), lanes);
  }

  void print_cell(Net net) {
    const Cell& cell = module_.cells[net];
    if (cell.gate <= Gate::Input || is_wiring(cell.gate)) return;
    const std::string signal = dimension(width(net)) + declare(net);
    const std::string place = cell.location.line > 0 ? fmt::format("  // line {}", cell.location.line) : "";
    if (cell.gate > Gate::Operator) {
      text_ += fmt::format("  wire {} = {};{}\n", signal, expression(cell), place);
      return;
    }
    text_ += fmt::format("  logic {};{}\n", signal, place);
    if (cell.unit && cell.unit->custom) {
      const auto same = std::ranges::find_if(custom_, [&](const std::vector<Net>& results) {
        return module_.cells[results[0]].inputs == cell.inputs &&
               *module_.cells[results[0]].unit == *cell.unit;
      });
      (same == custom_.end() ? custom_.emplace_back() : *same).push_back(net);
    } else if (std::any_of(cell.inputs.begin(), cell.inputs.end(), [&](Net input) { return input >= net; })) {
      postponed_.push_back(net);
    } else if (!cell.inputs.empty()) {
      print_driver(net);
    }
  }

  void print_driver(Net net) {
    const Cell& cell = module_.cells[net];
    const std::string name = signals_.at(net).name;
    if (cell.gate == Gate::Wire) {
      text_ += fmt::format("  assign {} = {};\n", name, word(cell.inputs[0], width(net)));
    } else if (cell.gate == Gate::Register) {
      const std::string reset = cell.reset ? fmt::format("if (!{}) {} <= {}; else ", word(kResetN, 1), name,
                                                         literal(*cell.reset, width(net)))
                                           : "";
      text_ += fmt::format("  always_ff @(posedge {}) {}if ({}) {} <= {};\n", word(kClock, 1), reset,
                           word(cell.inputs[1], 1), name, word(cell.inputs[0], width(net)));
    } else if (!cell.unit->contents.empty()) {
      print_rom(cell, name);
    } else {
      const std::vector<std::string>& names = cell.unit->port_names;
      Instance unit{cell.unit->module,
                    name,
                    cell.unit->parameters,
                    {{"clk", kClock, 1}, {"enable", cell.inputs.back(), 1}}};
      for (size_t at = 0; at + 1 < cell.inputs.size(); ++at) {
        unit.ports.push_back(names.empty()
                                 ? Port{at == 0 ? "a" : "b", cell.inputs[at], cell.unit->operand_bits}
                                 : Port{names[at], cell.inputs[at], cell.unit->port_bits[at]});
      }
      unit.ports.push_back({names.empty() ? "result" : names.back(), net, width(net), true});
      print_instance(unit);
    }
  }

  // A case statement is the form of a ROM that every synthesis tool knows.
  void print_rom(const Cell& cell, const std::string& name) {
    const Operator& rom = *cell.unit;
    const std::string address = word(cell.inputs[0], rom.operand_bits);
    const char* const gets = rom.latency > 0 ? "<=" : "=";
    text_ += fmt::format("  wire {}{}_address = {};\n", dimension(rom.operand_bits), name, address);
    text_ += rom.latency > 0
                 ? fmt::format("  always_ff @(posedge {}) if ({})", word(kClock, 1), word(cell.inputs[1], 1))
                 : std::string("  always_comb");
    text_ += fmt::format(" case ({}_address)\n", name);
    for (size_t at = 0; at < rom.contents.size(); ++at) {
      const std::string label =
          at + 1 < rom.contents.size() ? literal(static_cast<WideInt>(at), rom.operand_bits) : "default";
      text_ +=
          fmt::format("    {}: {} {} {};\n", label, name, gets, literal(rom.contents[at], cell.range.bits()));
    }
    text_ += "  endcase\n";
  }

  void print_custom(const std::vector<Net>& results) {
    const Cell& cell = module_.cells[results[0]];
    const Operator& unit = *cell.unit;
    const std::string name = signals_.at(results[0]).name;
    std::vector<std::string> signals = {word(kClock, 1), word(cell.inputs.back(), 1)};
    for (size_t at = 0; at + 1 < cell.inputs.size(); ++at)
      signals.push_back(word(cell.inputs[at], unit.port_bits[at]));
    for (size_t at = 0; at < unit.custom->results.size(); ++at) {
      const auto net = std::ranges::find(results, static_cast<int>(at),
                                         [&](Net each) { return module_.cells[each].amount; });
      signals.push_back(net != results.end() ? signals_.at(*net).name
                                             : fmt::format("{}_{}_unused", name, at));
      if (net == results.end())
        text_ += fmt::format("  logic {}{};\n", dimension(unit.port_bits[cell.inputs.size() - 1 + at]),
                             signals.back());
    }
    text_ += custom_instance(unit, name + "_i", signals);
  }

  void print_instance(const Instance& instance) {
    std::vector<std::string> ports;
    std::vector<std::string> lanes;
    for (const Port& port : instance.ports) {
      lanes.insert(lanes.begin(), port.is_output ? signals_.at(port.net).name : word(port.net, port.bits));
      if (port.lane + 1 == port.lanes)
        ports.push_back(fmt::format("      .{}({})", port.name, concatenation(std::exchange(lanes, {}))));
    }
    text_ += fmt::format("  {} {}{}_i (\n{}\n  );\n", instance.module, parameter_list(instance.parameters),
                         identifier(instance.name), c::join(ports, ",\n"));
  }

  // Collects all unread bits in a signal named `unused`, which tells linters that they are dropped on
  // purpose.
  void print_unused() {
    std::vector<std::string> parts;
    for (const auto& [net, signal] : signals_) {
      const auto begin = signal.is_read.begin();
      for (auto from = std::find(begin, signal.is_read.end(), false); from != signal.is_read.end();) {
        const auto to = std::find(from, signal.is_read.end(), true);
        parts.push_back(selection(net, static_cast<int>(from - begin), static_cast<int>(to - from)));
        from = std::find(to, signal.is_read.end(), false);
      }
    }
    if (!parts.empty())
      text_ +=
          fmt::format("  wire unused = &{{\n      1'b0,\n      {}\n  }};\n", c::join(parts, ",\n      "));
  }

  const Module& module_;
  std::vector<bool> is_live_;
  std::map<Net, Signal> signals_;
  std::vector<Net> postponed_;
  std::vector<std::vector<Net>> custom_;  // The results of each custom operator.
  std::string text_;
};

// Adds a module of hw/, and those that its text instantiates.
void add_library_module(GeneratedFiles& files, const std::string& name) {
  if (files.contains(name + ".sv")) return;
  add_embedded(files, "hw/" + name + ".sv");
  const std::string_view text = files.at(name + ".sv");
  const std::string mark = fmt::format(" {}", kLibraryPrefix);
  for (size_t at = text.find(mark); at != std::string_view::npos; at = text.find(mark, at + 1)) {
    const size_t end = text.find(' ', at + 1);
    if (text.substr(end, 3) == " #(")
      add_library_module(files, std::string(text.substr(at + 1, end - at - 1)));
  }
}

}  // namespace

std::string custom_instance(const Operator& unit, const std::string& name,
                            const std::vector<std::string>& signals) {
  std::vector<std::string> ports = {"clk", "enable"};
  for (const Variable& argument : unit.custom->arguments) ports.push_back(argument.name);
  for (const Variable& result : unit.custom->results) ports.push_back(result.name);
  for (size_t at = 0; at < ports.size(); ++at)
    ports[at] = fmt::format("      .{}({})", ports[at], signals.at(at));
  return fmt::format("  {} {}{} (\n{}\n  );\n", unit.module, parameter_list(unit.parameters), name,
                     c::join(ports, ",\n"));
}

std::vector<std::string> add_custom_files(GeneratedFiles& files, const CustomOperator& custom) {
  std::vector<std::string> names;
  for (const auto& file : custom.verilog_module->files) {
    std::string stem = identifier(std::filesystem::path(file->path).stem().string());
    while (files.try_emplace(stem + ".sv", plain_text(*file)).first->second != plain_text(*file))
      stem += "_2";
    names.push_back(stem + ".sv");
  }
  return names;
}

void add_file_list(GeneratedFiles& files, const std::string& name) {
  std::string list;
  for (const auto& [listed, text] : files) list += listed + "\n";
  files[name] = list;
}

std::string print_module(const Module& module) { return ModulePrinter(module).print(); }

void add_module(GeneratedFiles& files, const Module& module) {
  files[module.name + ".sv"] = print_module(module);
  for (const std::string& name : submodules_of(module)) {
    if (name.starts_with(kLibraryPrefix)) add_library_module(files, name);
  }
}

}  // namespace kpnc::verilog
