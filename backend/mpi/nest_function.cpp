#include "backend/mpi/nest_function.hpp"

#include <algorithm>

#include "backend/tile/nodes.hpp"
#include "backend/tile/routine.hpp"

namespace kpnc::mpi {
namespace {

class NestWriter {
 public:
  NestWriter(Entries& entries, const c::Names& scope, const ranks::Nest& nest, size_t number)
      : entries_(entries),
        nest_(nest),
        function_{fmt::format("kpnc_nest{}", number)},
        tiles_(plan_, scope, entries.interface.parameters, entries.interface.array_names),
        whole_(tiles_) {
    tiles_.prefix = fmt::format("nest{}_", number);
    for (const std::string& name : kernel_.parameters) tiles_.variable(name);
  }

  NestFunction print() && {
    pthread::print_nodes(whole_);
    std::vector<std::string> declarations = {"kpnc_split* kpnc_self"};
    for (const std::string& name : nest_.program.kernel.parameters)
      declarations.push_back("KPNC_UNUSED int64_t " + tiles_.variable(name));
    for (size_t state = 0; state < kernel_.states.size(); ++state) {
      if (!whole_.needs.contains(tiles_.states[state])) continue;
      declarations.push_back(fmt::format("{}* {}", tiles_.printer.state_type(state), tiles_.states[state]));
      function_.states.push_back(state);
    }
    pthread::print_notes(out_, plan_.explanation);
    pthread::print_lines(out_, tiles_.out);
    out_.open("static void {}({})", function_.name, c::join(declarations));
    out_.line("if (kpnc_self->post.is_spoilt) return;");
    out_.line("kpnc_team* const {} = &kpnc_self->team;", tiles_.team);
    out_.line("KPNC_UNUSED const kpnc_array* const kpnc_arrays = kpnc_self->arrays;");
    for (const auto& [array, dimension, first, count] : nest_.sides) {
      out_.line(
          "KPNC_UNUSED const int64_t {0} = {2}.low, {1} = kpnc_length({2});", tiles_.variable(first),
          tiles_.variable(count),
          fmt::format("{}.stored.sides[{}]", entries_.entry(array), entries_.side_of(array, dimension)));
    }
    for (size_t array = 0; array < kernel_.arrays.size(); ++array) {
      if (whole_.needs.contains(tiles_.arrays[array])) declare(array);
    }
    pthread::print_lines(out_, whole_.body);
    out_.line("if ({}->failure) kpnc_self->post.is_spoilt = true;", tiles_.team);
    out_.close();
    out_.blank();
    return std::move(function_);
  }

 private:
  void declare(size_t array) {
    const Storage& storage = plan_.storage[array];
    const std::string type = c::type_name(kernel_.arrays[array].type), &name = tiles_.arrays[array];
    if (nest_.given.contains(array))
      return out_.line("{0} const {1} = ({0}){2}.data;", whole_.needs.at(name), name, entries_.entry(array));
    if (const std::optional<std::string> local = pthread::local_declaration(tiles_, array))
      return out_.line("{}", *local);
    const std::string length = pthread::allocated_length(whole_, array);
    out_.line("{0}* const {1} = kpnc_scratch_for(kpnc_self, {2}, {3}, sizeof({0}), {4});", type, name,
              function_.scratch_count++, length, c::string_literal(kernel_.arrays[array].name));
    out_.line("if (!{}) return;", name);
    if (storage.needs_zeros) out_.line("memset({0}, 0, (size_t)({1}) * sizeof *{0});", name, length);
  }

  Entries& entries_;
  c::Writer& out_ = entries_.out;
  const ranks::Nest& nest_;
  const TilePlan& plan_ = nest_.tiles.value();
  const Kernel& kernel_ = plan_.kernel;
  NestFunction function_;
  pthread::TileFile tiles_;
  pthread::Routine whole_;
};

}  // namespace

NestFunction print_nest(Entries& entries, const c::Names& scope, const ranks::Nest& nest, size_t number) {
  return NestWriter(entries, scope, nest, number).print();
}

}  // namespace kpnc::mpi
