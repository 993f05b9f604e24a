// A Nest: a function that runs its tile plan, or returns false with nothing done.
#include <algorithm>

#include "backend/region/statements.hpp"
#include "backend/tile/nodes.hpp"
#include "backend/tile/routine.hpp"

namespace kpnc::pthread {
namespace {

class NestPrinter {
 public:
  NestPrinter(Frame& caller, const Region& region)
      : caller_(caller), region_(region), tiles_(plan_, scope_, parameters_, {}), whole_(tiles_) {
    tiles_.prefix = function_ + "_";
  }

  std::optional<std::string> print() {
    print_nodes(whole_);
    c::Writer start;
    const IndexExpr is_valid = index_test(kernel_.context, all_parameters());
    if (is_valid != 1) start.line("if (!({})) return false;", whole_.text(is_valid));
    c::Writer clearing;
    for (size_t array = 0; array < kernel_.arrays.size(); ++array) {
      if (whole_.needs.contains(tiles_.arrays[array])) prepare(array, start, clearing);
    }
    print_lines(start, clearing);
    define(start);
    return call(is_valid != 1 || scratch_count_ > 0);
  }

 private:
  std::optional<size_t> memory_of(size_t array) const {
    return array < nest_.memories.size() ? nest_.memories[array] : std::nullopt;
  }

  // Prints the allocation and clearing of one array. The nest's own arrays take scratch blocks, which all
  // nests share and which last until the call ends.
  void prepare(size_t array, c::Writer& start, c::Writer& clearing) {
    const Storage& storage = plan_.storage[array];
    const std::string type = c::type_name(kernel_.arrays[array].type), &name = tiles_.arrays[array];
    const std::optional<std::string> local = local_declaration(tiles_, array);
    if (local && !memory_of(array)) return start.line("{}", *local);
    if (memory_of(array) && !storage.needs_zeros) return;
    std::string length = c::size_text(storage.length, whole_.syntax());
    if (storage.is_private)
      length = fmt::format("kpnc_team_size({}), kpnc_private_length({})", whole_.team(), length);
    const std::string bytes =
        fmt::format("kpnc_bytes(sizeof({}), {}, KPNC_EXTENTS({}))", type, storage.is_private ? 2 : 1, length);
    if (!memory_of(array)) {
      start.line("{}* const {} = kpnc_room(&{}[{}], {});", type, name, scratch_, scratch_count_++, bytes);
      start.line("if (!{}) return false;", name);
    }
    if (storage.needs_zeros) clearing.line("kpnc_fill({}, NULL, {});", name, bytes);
  }

  void define(const c::Writer& start) {
    std::vector<std::string> declarations = {"KPNC_UNUSED kpnc_team* " + tiles_.team};
    if (scratch_count_ > 0) declarations.push_back("kpnc_block* " + scratch_);
    for (const std::string& name : kernel_.parameters)
      declarations.push_back("KPNC_UNUSED int64_t " + parameters_.at(name));
    for (size_t array = 0; array < nest_.memories.size(); ++array) {
      const std::string& name = tiles_.arrays[array];
      if (is_passed(array)) declarations.push_back(whole_.needs.at(name) + " " + name);
    }
    c::Writer& out = file_.out;
    print_notes(out, plan_.explanation);
    print_lines(out, tiles_.out);
    out.open("static bool {}({})", function_, c::join(declarations));
    print_lines(out, start);
    print_lines(out, whole_.body);
    out.line("return true;");
    out.close();
    out.blank();
  }

  bool is_passed(size_t array) const {
    return memory_of(array) && whole_.needs.contains(tiles_.arrays[array]);
  }

  std::optional<std::string> call(bool can_refuse) {
    c::Writer& out = caller_.body;
    const size_t depth = out.depth();
    const std::string guard = caller_.evaluate(std::span(&nest_.guard, 1))[0];
    const std::string has_run = can_refuse || guard != "true" ? file_.scope.numbered("has_run") : "";
    if (!has_run.empty()) out.line("bool {} = false;", has_run);
    if (guard != "true") out.open("if ({})", guard);

    std::vector<std::string> arguments = {fmt::format("&{}->team", caller_.call())}, write_backs;
    if (scratch_count_ > 0) arguments.push_back(caller_.need(file_.scratch, "kpnc_block*"));
    file_.scratch_count = std::max(file_.scratch_count, scratch_count_);
    std::ranges::copy(caller_.evaluate(nest_.parameters), std::back_inserter(arguments));
    for (size_t array = 0; array < nest_.memories.size(); ++array) {
      if (!is_passed(array)) continue;
      const Memory& memory = file_.tree.memories[*memory_of(array)];
      const std::string& name = caller_.read(*memory_of(array));
      // A scalar whose address was taken could no longer stay in a register, so the nest gets a copy.
      const std::string copy = memory.is_scalar() ? file_.scope.numbered("copy") : "";
      arguments.push_back(copy.empty() ? name : "&" + copy);
      if (copy.empty()) continue;
      out.line("{} {} = {};", c::type_name(memory.type), copy, name);
      if (plan_.storage[array].is_written) write_backs.push_back(fmt::format("{} = {};", name, copy));
    }
    out.line("{}{}({});", has_run.empty() ? "" : has_run + " = ", function_, c::join(arguments));
    for (const std::string& line : write_backs) out.line("{}", line);
    out.close_to(depth);
    return has_run.empty() ? std::nullopt : std::optional("!" + has_run);
  }

  Frame& caller_;
  const Region& region_;
  RegionFile& file_ = caller_.file;
  const StaticNest& nest_ = *region_.nest;
  const TilePlan& plan_ = file_.plan.nests.at(&nest_);
  const Kernel& kernel_ = plan_.kernel;
  const std::string function_ = file_.scope.numbered("nest");
  c::Names scope_{"self", "shared"};
  const std::string scratch_ = scope_.claim("scratch");
  const c::ParameterNames parameters_ = c::claim_parameters(scope_, kernel_);
  TileFile tiles_;
  Routine whole_;
  size_t scratch_count_ = 0;
};

}  // namespace

std::optional<std::string> print_nest(Frame& caller, const Region& region) {
  return NestPrinter(caller, region).print();
}

}  // namespace kpnc::pthread
