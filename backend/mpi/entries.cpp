#include "backend/mpi/entries.hpp"

#include <algorithm>

#include "model/program/array_data.hpp"

namespace kpnc::mpi {
namespace {

std::string declarations_of(const std::vector<pthread::Parameter>& parameters, std::string_view mark = "") {
  std::vector<std::string> declarations;
  for (const auto& [type, name] : parameters)
    declarations.push_back(fmt::format("{}{} {}", mark, type, name));
  return c::join(declarations);
}

}  // namespace

EntryNames::EntryNames(const Kernel& kernel)
    : pthread::Interface(kernel),
      stem(scope.claim(kernel.name + "_mpi")),
      run_whole(scope.claim(kernel.name + "_run_mpi")),
      run_split(scope.claim(kernel.name + "_run_split")),
      step_whole(scope.claim(kernel.name + "_step_mpi")),
      parts(scope.claim(kernel.name + "_parts")),
      communicator(scope.claim("communicator")),
      tally(scope.claim("tally")),
      rank(scope.claim("rank")),
      ranks(scope.claim("ranks")) {
  scope.claim(stem + "_channels");
  scope.claim(stem + "_tokens_fit");
}

Entries::Entries(const Kernel& kernel, const ranks::SplitPlan* plan, const pthread::CodeOptions& options)
    : interface(kernel), kernel_(kernel), plan_(plan), options_(options) {
  for (size_t array = 0; array < kernel.arrays.size(); ++array) {
    const bool is_planned = plan != nullptr && (plan->homes[array].is_stored || plan->homes[array].cutting ||
                                                plan->homes[array].original);
    if (is_planned || (interface.array_names.contains(array) && !has_found_size(kernel, array)))
      slots_[array] = scope.claim("array_" + kernel.arrays[array].name);
  }
}

const ranks::Cutting* Entries::cutting_of(size_t array) const {
  return plan_ != nullptr && plan_->homes[array].cutting ? &*plan_->homes[array].cutting : nullptr;
}

// The table of arrays.

std::string Entries::entry(size_t array) const { return fmt::format("kpnc_arrays[{}]", slots_.at(array)); }

size_t Entries::side_of(size_t array, size_t dimension) const {
  return kernel_.notation == Notation::C ? dimension
                                         : kernel_.arrays[array].dimensions.size() - 1 - dimension;
}

std::string Entries::area(const ranks::Box& box, const IndexSyntax& syntax) const {
  std::vector<std::string> sides;
  for (const Span& side : box.sides)
    sides.push_back(fmt::format("{{{}, {}}}", to_string(side.first, syntax), to_string(side.last, syntax)));
  if (kernel_.notation == Notation::Matlab) std::ranges::reverse(sides);
  return "{{" + (sides.empty() ? "{0, 0}" : c::join(sides)) + "}}";
}

IndexSyntax Entries::syntax(c::ParameterNames variables) const {
  variables.insert(interface.parameters.begin(), interface.parameters.end());
  for (size_t axis = 0; plan_ != nullptr && axis < plan_->axes.size(); ++axis)
    variables[ranks::shortest_block_of(axis)] = fmt::format("kpnc_shortest_block(kpnc_axes[{}])", axis);
  return c::index_syntax(variables);
}

std::string Entries::size_parameters(std::string_view type) const {
  std::string text;
  for (const std::string& name : kernel_.parameters)
    text += fmt::format(", {}{}", type, interface.parameters.at(name));
  return text;
}

void Entries::lay_out(size_t array) {
  const Array& declared = kernel_.arrays[array];
  out.open("{} = (kpnc_array)", entry(array));
  out.line(".name = {}, .bytes_each = sizeof({}),", c::string_literal(declared.name),
           c::type_name(declared.type));
  // Without a plan the array only moves whole, and may have more dimensions than an area, so describe it as
  // flat.
  out.line(".whole = {},",
           plan_ != nullptr
               ? area(ranks::whole_box(kernel_, array), syntax())
               : fmt::format("{{{{{{1, {}}}}}}}", c::size_text(element_count(kernel_, array), syntax())));
  if (const ranks::Cutting* cutting = cutting_of(array)) {
    out.line(".cut = {}, .axis = kpnc_axes[{}], .offset = {}, .halo = {}", side_of(array, cutting->dimension),
             cutting->axis, cutting->offset, to_string(plan_->homes[array].halo, syntax()));
  } else {
    out.line(".cut = KPNC_UNCUT");
  }
  out.close(";");
  out.line("{0}.stored = kpnc_stored_area(&{0}, kpnc_rank);", entry(array));
}

void Entries::define_layout() {
  has_layout_ = true;
  std::vector<std::string> names;
  for (const auto& [array, name] : slots_) names.push_back(name);
  if (!names.empty()) out.line("enum {{ {} }};", c::join(names));
  out.blank();
  out.open(
      "static void kpnc_lay_out(KPNC_UNUSED kpnc_array* kpnc_arrays, KPNC_UNUSED kpnc_axis* kpnc_axes, "
      "KPNC_UNUSED int "
      "kpnc_rank, KPNC_UNUSED int kpnc_ranks{})",
      size_parameters("KPNC_UNUSED int64_t "));
  for (size_t at = 0; plan_ != nullptr && at < plan_->axes.size(); ++at) {
    const ranks::Axis& axis = plan_->axes[at];
    const auto lines = [&](const Span& span) {
      return fmt::format("(kpnc_lines){{{}, {}}}", to_string(span.first, syntax()),
                         to_string(span.last, syntax()));
    };
    out.line("kpnc_axes[{}] = kpnc_make_axis({}, {}, {}, kpnc_ranks);", at, lines(axis.lines),
             lines(axis.all), axis.shortest_block);
  }
  for (const auto& [array, name] : slots_) {
    if (plan_ == nullptr || !plan_->homes[array].original) lay_out(array);
  }
  out.close();
  out.blank();
}

void Entries::declare_layout(const std::string& rank, const std::string& ranks) {
  out.line("kpnc_array kpnc_arrays[{}] = {{{{.name = NULL}}}};", std::max<size_t>(slots_.size(), 1));
  out.line("kpnc_axis kpnc_axes[{}];", plan_ != nullptr ? plan_->axes.size() : 1);
  out.line("kpnc_lay_out(kpnc_arrays, kpnc_axes, {}, {}{});", rank, ranks, size_parameters(""));
}

// Signatures.

std::vector<pthread::Parameter> Entries::parameters(Arrays arrays, bool takes_state) const {
  std::vector<pthread::Parameter> all = pthread::parameters_of(kernel_, interface);
  for (const auto& [array, name] : interface.array_names) {
    // The call writes the halo of a cut array, so even an input is not const.
    if (arrays == Arrays::Parts && cutting_of(array) != nullptr)
      std::ranges::find(all, name, &pthread::Parameter::name)->type =
          c::type_name(kernel_.arrays[array].type) + "*";
  }
  if (takes_state) all.insert(all.begin(), {interface.stepping->type + "*", interface.stepping->state});
  return all;
}

std::string Entries::signature(const std::string& function, Arrays arrays, bool takes_state) const {
  return fmt::format("kpnc_status {}(MPI_Comm {}, {}, kpnc_tally* {})", function, interface.communicator,
                     declarations_of(parameters(arrays, takes_state)), interface.tally);
}

std::string Entries::parts_signature() const {
  std::string parts;
  for (const size_t array : interface.arrays) {
    if (slots_.contains(array)) parts += ", kpnc_part* " + interface.array_names.at(array);
  }
  return fmt::format("void {}(int {}, int {}{}{})", interface.parts, interface.rank, interface.ranks,
                     size_parameters("int64_t "), parts);
}

std::string Entries::header_text(const std::vector<std::string>& channels) const {
  c::Writer header;
  header.comment(pthread::title(kernel_));
  header.comment("Build with: mpicc -O3 *.c YOUR_FILES.c -pthread -lm");
  header.line("#ifndef KPNC_HAS_{0}\n#define KPNC_HAS_{0}", interface.stem);
  header.blank();
  header.line("#include \"kpnc_mpi_interface.h\"");
  if (interface.stepping) header.line("#include \"{}\"", interface.header());
  header.blank();
  pthread::declare_constants(header, interface.stem, options_, channels);
  header.line("#ifdef __cplusplus\nextern \"C\" {{\n#endif");
  header.blank();
  header.comment(fmt::format(
      "Runs {}. All ranks call it with the same sizes, and get the same status and message.", kernel_.name));
  header.comment(
      fmt::format("MPI must have MPI_THREAD_FUNNELED or more. `run` and `{}` may be null.", interface.tally));
  header.comment(
      "Only rank 0 has the arrays, and the others pass null. A call that fails changes none of them.");
  pthread::describe_arguments(header, kernel_, interface);
  header.line("{};", signature(interface.run_whole, Arrays::Whole, false));
  header.blank();
  if (interface.stepping) {
    header.comment(fmt::format("The same from a state, which rank 0 has from {}.", interface.stepping->open));
    header.line("{};", signature(interface.step_whole, Arrays::Whole, true));
    header.blank();
  }
  header.comment("What one of so many ranks has of each array. It needs no MPI.");
  for (const size_t array : interface.arrays) {
    const ranks::Cutting* cutting = cutting_of(array);
    header.comment(fmt::format(
        "  {}: {}", interface.array_names.at(array),
        cutting != nullptr ? fmt::format("cut along dimension {}, counting from 0", cutting->dimension)
                           : "whole on rank 0"));
  }
  header.line("{};", parts_signature());
  header.blank();
  header.comment(
      "Runs it on those parts, which stay where they are. A call that fails leaves its results unspecified.");
  header.line("{};", signature(interface.run_split, Arrays::Parts, false));
  header.blank();
  header.line("#ifdef __cplusplus\n}}\n#endif");
  header.blank();
  header.line("#endif");
  return header.text();
}

// The source file.

void Entries::print_head(const std::vector<std::string>& headers) {
  out.comment(pthread::title(kernel_));
  out.line("#ifndef _GNU_SOURCE\n#define _GNU_SOURCE\n#endif");
  out.line("#include \"kpnc_math.h\"");
  out.blank();
  out.line("#include \"{}.h\"", interface.stem);
  out.line("#include \"kpnc_post.h\"");
  for (const std::string& header : headers) out.line("#include \"{}\"", header);
  out.blank();
}

void Entries::open_run_parts(bool takes_state) {
  out.open("static kpnc_status kpnc_{}_parts(kpnc_group* kpnc_all, {})", takes_state ? "step" : "run",
           declarations_of(parameters(Arrays::Parts, takes_state), "KPNC_UNUSED "));
}

void Entries::open_entry(const std::string& function, Arrays arrays, bool takes_state) {
  out.blank();
  out.open("{}", signature(function, arrays, takes_state));
  for (const auto& [array, name] : interface.array_names) {
    if (has_found_size(kernel_, array)) out.line("if ({0}) *{0} = NULL;", name);
  }
  pthread::print_size_check(out, kernel_, interface);
  out.line("kpnc_group kpnc_all;");
  out.line("kpnc_join(&kpnc_all, {}, {}, run);", interface.communicator, options_.threads);
  out.line("run = kpnc_all.run;");
}

void Entries::print_call(bool takes_state, const std::map<std::string, std::string>& replaced) {
  std::vector<std::string> arguments;
  for (const auto& [type, name] : parameters(Arrays::Parts, takes_state))
    arguments.push_back(replaced.contains(name) ? fmt::format("({}){}", type, replaced.at(name)) : name);
  out.line("kpnc_start_tally(&kpnc_all);");
  out.line("kpnc_conclude_call(&kpnc_all, kpnc_{}_parts(&kpnc_all, {}), {});", takes_state ? "step" : "run",
           c::join(arguments), interface.tally);
}

void Entries::define_parts() {
  out.blank();
  out.open("{}", parts_signature());
  declare_layout(interface.rank, interface.ranks);
  for (const auto& [array, name] : interface.array_names) {
    if (!slots_.contains(array)) continue;
    const ranks::Cutting* cutting = cutting_of(array);
    out.line("*{} = kpnc_part_of(&{}, {}, {});", name, entry(array), interface.rank,
             cutting != nullptr ? cutting->dimension : 0);
  }
  out.close();
}

// Defines an entry that takes whole arrays. Results are computed in separate parts, so that the caller's
// arrays change only once all ranks have succeeded.
void Entries::define_whole(const std::string& function, bool takes_state) {
  open_entry(function, Arrays::Whole, takes_state);
  declare_layout("kpnc_all.rank", "kpnc_all.ranks");
  std::vector<size_t> moved;
  std::ranges::copy_if(interface.arrays, std::back_inserter(moved), [&](size_t array) {
    return slots_.contains(array) && (kernel_.arrays[array].is_output || cutting_of(array) != nullptr);
  });
  out.line("kpnc_status status = KPNC_OK;");
  std::map<std::string, std::string> parts;
  for (const size_t array : moved) {
    out.line("kpnc_allocate_part(&kpnc_all, &{}, &status);", entry(array));
    parts[interface.array_names.at(array)] = entry(array) + ".data";
  }
  out.open("if (kpnc_agree(&kpnc_all, status) == KPNC_OK)");
  for (const size_t array : moved) {
    if (kernel_.arrays[array].is_input)
      out.line("kpnc_scatter(&kpnc_all, &{}, {});", entry(array), interface.array_names.at(array));
  }
  print_call(takes_state, parts);
  for (const size_t array : moved) {
    if (kernel_.arrays[array].is_output)
      out.line("if (kpnc_all.status == KPNC_OK) kpnc_gather(&kpnc_all, &{}, {});", entry(array),
               interface.array_names.at(array));
  }
  out.close();
  out.line("kpnc_free_parts(kpnc_arrays, {});", slots_.size());
  out.line("return kpnc_leave(&kpnc_all);");
  out.close();
}

GeneratedFiles Entries::finish(const std::vector<std::string>& channels) {
  out.blank();
  if (!has_layout_) define_layout();
  define_parts();
  open_entry(interface.run_split, Arrays::Parts, false);
  print_call(false, {});
  out.line("return kpnc_leave(&kpnc_all);");
  out.close();
  define_whole(interface.run_whole, false);
  if (interface.stepping) define_whole(interface.step_whole, true);
  GeneratedFiles files = {{interface.stem + ".h", header_text(channels)},
                          {interface.stem + ".c", out.text()}};
  for (const char* name :
       {"interface", "math", "system", "threads", "mpi_interface", "blocks", "areas", "group", "post"})
    add_embedded(files, fmt::format("runtime/kpnc_{}.h", name));
  return files;
}

}  // namespace kpnc::mpi
