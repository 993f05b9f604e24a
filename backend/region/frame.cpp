#include "backend/region/frame.hpp"

#include <algorithm>

#include "backend/tile/routine.hpp"

namespace kpnc::pthread {
namespace {

constexpr size_t kElementsInLine = 8;

}  // namespace

std::optional<int64_t> constant_length(const Memory& memory) {
  int64_t length = 1;
  for (const ExprPtr& extent : memory.extents) {
    if (extent->op != Op::Constant || __builtin_mul_overflow(length, extent->value.as_int(), &length))
      return std::nullopt;
  }
  return length;
}

RegionFile::RegionFile(const RegionPlan& plan, const Interface& interface)
    : plan(plan),
      tree(plan.tree),
      interface(interface),
      scope(interface.scope),
      printer(tree.kernel, scope),
      call(scope.claim("call")),
      blocks(scope.claim("blocks")),
      scratch(scope.claim("scratch")),
      private_blocks(scope.claim("private_blocks")),
      uses(memory_uses(tree)) {
  for (size_t at = 0; at < tree.memories.size(); ++at) {
    homes.push_back(home_of(at));
    names.push_back(claim_name(at));
  }
  for (size_t at = 0; at < tree.memories.size(); ++at) {
    const Memory& memory = tree.memories[at];
    for (size_t which = 0; memory.is_resizable && which < memory.extents.size(); ++which)
      names[memory.extents[which]->slot] = scope.numbered(names[at] + "_room");
  }
  for (const State& state : tree.kernel.states) function_states.push_back(scope.claim("state_" + state.name));
}

Home RegionFile::home_of(size_t number) const {
  const Memory& memory = tree.memories[number];
  if (memory.size && interface.parameters.contains(*memory.size)) return Home::Caller;
  if (memory.is_scalar()) return Home::Local;
  if (memory.is_resizable) return Home::Growing;
  if (memory.lifetime == Memory::Lifetime::Constant) return Home::Table;
  if (memory.lifetime == Memory::Lifetime::Persistent) return Home::Heap;
  if (!memory.array) return fits_on_stack(memory.type, constant_length(memory)) ? Home::Local : Home::Heap;
  return tree.kernel.arrays[*memory.array].is_output || !uses[number].is_written ? Home::Caller : Home::Heap;
}

std::string RegionFile::claim_name(size_t number) {
  const Memory& memory = tree.memories[number];
  if (homes[number] == Home::Caller)
    return memory.size ? interface.parameters.at(*memory.size) : interface.array_names.at(*memory.array);
  if (memory.name.empty()) return scope.numbered("v");
  // A prefix, since a name at file scope could clash with one of the C library's.
  if (homes[number] == Home::Table) return scope.claim("table_" + memory.name);
  return scope.claim(memory.array || memory.size ? "own_" + memory.name : memory.name);
}

std::string RegionFile::block_of(size_t memory) {
  const bool lasts = tree.memories[memory].lifetime == Memory::Lifetime::Persistent;
  std::map<size_t, size_t>& numbers = lasts ? lasting_blocks : call_blocks;
  const size_t number = numbers.emplace(memory, numbers.size()).first->second;
  return fmt::format("&{}{}[{}]", lasts ? interface.stepping->state + "->" : "", blocks, number);
}

const std::string& RegionFile::table_of(size_t number) {
  if (tables_.contains(number)) return tables_[number];
  const Memory& memory = tree.memories[number];
  const bool is_whole = homes[number] == Home::Table;
  const std::string& name = tables_[number] =
      is_whole ? names[number] : scope.claim("initial_" + names[number]);
  const int64_t length = is_whole ? constant_length(memory).value() : std::ssize(memory.initial);
  out.open("static const {} {}[{}] =", c::type_name(memory.type), name, std::max<int64_t>(length, 1));
  if (memory.initial.empty()) out.line("0");
  for (size_t first = 0; first < memory.initial.size(); first += kElementsInLine) {
    std::vector<std::string> elements;
    for (size_t at = first; at < std::min(first + kElementsInLine, memory.initial.size()); ++at)
      elements.push_back(c::literal(memory.type, memory.initial[at]));
    out.line("{},", c::join(elements));
  }
  out.close(";");
  out.blank();
  return name;
}

std::string RegionFile::description(size_t number, const Location& location) const {
  const Memory& memory = tree.memories[number];
  const std::string place = c::short_place(location);
  const std::string shortage =
      fmt::format("{}{}there is not enough memory for {}", place, place.empty() ? "" : ": ",
                  memory.name.empty() ? "a part of this expression" : memory.name);
  return fmt::format("(kpnc_array){{{}, {}, sizeof({})}}", c::string_literal(shortage), memory.extents.size(),
                     c::type_name(memory.type));
}

Frame::Frame(RegionFile& file, std::set<size_t> own, std::string turn)
    : file(file), turn(std::move(turn)), own_(std::move(own)) {
  syntax_.variables = file.names;
  syntax_.element = [this](size_t memory, std::span<const c::Term> at) { return element(memory, at); };
  syntax_.state = [this](size_t at) {
    return fmt::format("&{}->{}", state(), this->file.function_states[at]);
  };
  syntax_.on_failure = [this](const std::string& failure) {
    return fmt::format("{{ kpnc_fail_call({0}, {1}, {2}, \"%s\", {3}[abs({2}) - 1]); {4} }}", call(),
                       this->turn, failure, need("failure_messages", "const char* const*"), stop());
  };
}

const std::string& Frame::write(size_t memory) {
  if (file.homes[memory] == Home::Table) return file.table_of(memory);
  if (!counters.contains(memory)) (own_.contains(memory) ? locals : given_).insert(memory);
  return file.names[memory];
}

const std::string& Frame::read(size_t memory) {
  read_.insert(memory);
  return write(memory);
}

std::string Frame::need(const std::string& name, const std::string& type) {
  needs_[name] = type;
  return name;
}

std::string Frame::extent(size_t memory, size_t dimension) {
  const ExprPtr& value = file.tree.memories[memory].extents[dimension];
  if (value->op == Op::Constant) return c::literal(Kind::I64, value->value);
  if (value->op == Op::Variable) return read(value->slot);
  for (const auto& [derived, name] : file.derived_extents) {
    if (is_same_graph(derived, value)) return need(name, "int64_t");
  }
  return need(file.derived_extents.emplace_back(value, file.scope.numbered("extent")).second, "int64_t");
}

std::string Frame::extents(size_t memory) {
  std::vector<std::string> texts;
  for (size_t at = 0; at < file.tree.memories[memory].extents.size(); ++at)
    texts.push_back(extent(memory, at));
  return c::join(texts);
}

std::string Frame::element(size_t memory, std::span<const c::Term> subscripts) {
  using c::Strength;
  c::Term offset{"0"};
  for (size_t step = 0; step < subscripts.size(); ++step) {
    const size_t at = file.tree.kernel.notation == Notation::C ? step : subscripts.size() - 1 - step;
    const c::Term& subscript = subscripts[at];
    if (offset.text == "0") {
      offset = subscript;
      continue;
    }
    // A literal is an int, and a product of two could overflow, so the stride gets the suffix L.
    if (const std::string stride = extent(memory, at); stride != "1") {
      const bool is_narrow = std::isdigit(static_cast<unsigned char>(stride[0])) != 0;
      offset = {
          fmt::format("{} * {}{}", c::at_least(Strength::Product, offset), stride, is_narrow ? "L" : ""),
          Strength::Product};
    }
    if (subscript.text != "0")
      offset = {c::at_least(Strength::Sum, offset) + " + " + c::at_least(Strength::Product, subscript),
                Strength::Sum};
  }
  return fmt::format("{}[{}]", write(memory), offset.text);
}

std::string Frame::block(size_t memory) {
  if (is_parallel) {
    if (!private_blocks.contains(memory)) private_blocks[memory] = file.private_count++;
    return fmt::format("&{}[{}]", need(file.private_blocks, "kpnc_block*"), private_blocks[memory]);
  }
  if (file.tree.memories[memory].lifetime == Memory::Lifetime::Persistent) {
    state();
  } else {
    need(file.blocks, "kpnc_block*");
  }
  return file.block_of(memory);
}

std::string Frame::stop() {
  can_fail = true;
  return "goto done;";
}

std::vector<std::string> Frame::evaluate(std::span<const ExprPtr> roots, bool uses_at_once) {
  for (const ExprPtr& node : in_evaluation_order(roots)) {
    if (node->op == Op::Variable || node->op == Op::Load) read(node->slot);
  }
  syntax_.uses_roots_at_once = uses_at_once;
  return file.printer.print_graph(body, file.scope, roots, syntax_);
}

std::map<std::string, std::string> Frame::parameters() const {
  std::map<std::string, std::string> all = needs_;
  for (const size_t number : given_) {
    const Memory& memory = file.tree.memories[number];
    const std::string type = c::type_name(memory.type);
    all[file.names[number]] =
        memory.is_scalar()
            ? type
            : fmt::format("{}{}* restrict", file.uses[number].is_written ? "" : "const ", type);
  }
  return all;
}

std::string Frame::pass_to(const Frame& callee) {
  for (const size_t memory : callee.given_) read(memory);
  needs_.insert(callee.needs_.begin(), callee.needs_.end());
  std::vector<std::string> arguments;
  for (const auto& [name, type] : callee.parameters()) arguments.push_back(name);
  return c::join(arguments);
}

void Frame::declare(c::Writer& out, size_t number, const std::string& value) const {
  const Memory& memory = file.tree.memories[number];
  const std::string head = (read_.contains(number) ? "" : "KPNC_UNUSED ") + c::type_name(memory.type);
  if (memory.is_scalar() || memory.is_resizable)
    return out.line("{}{} {} = {};", head, memory.is_resizable ? "*" : "", file.names[number], value);
  out.line("{} {}[{}] = {{{}}};", head, file.names[number],
           std::max<int64_t>(constant_length(memory).value(), 1), value);
}

void Frame::finish(const std::string& name, const c::Writer& start) const {
  std::vector<std::string> declarations;
  for (const auto& [parameter, type] : parameters()) declarations.push_back(type + " " + parameter);
  file.out.open("KPNC_LEAF {}({})", name, declarations.empty() ? "void" : c::join(declarations));
  print_lines(file.out, start);
  print_lines(file.out, body);
  file.out.close();
  file.out.blank();
}

}  // namespace kpnc::pthread
