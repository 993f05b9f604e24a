#include "frontend/matlab/kernel_lowering.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "frontend/matlab/lowering/calls/firing.hpp"
#include "frontend/matlab/lowering/calls/function_body.hpp"
#include "frontend/matlab/lowering/expressions/tables.hpp"
#include "frontend/matlab/lowering/variables/outlines.hpp"
#include "frontend/matlab/packing.hpp"
#include "frontend/matlab/syntax/lexer.hpp"
#include "frontend/matlab/syntax/loop_hints.hpp"
#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {
namespace {

// Arguments up to these sizes can be fixed at compile time: [rows cols], [t0 t1], or the name of a method.
constexpr int64_t kLargestFixedArray = 4;
constexpr int64_t kLongestFixedText = 256;

struct Symbol {
  std::string name;
  int64_t least;
  int64_t most;
  Location location;
};

Type token_type(const std::string& c_name) {
  static const std::map<std::string, Kind> kNumbers = {
      {"int", Kind::I32},          {"short", Kind::I16},        {"unsigned", Kind::U32},
      {"float", Kind::F32},        {"double", Kind::F64},       {"int8_t", Kind::I8},
      {"uint8_t", Kind::U8},       {"int16_t", Kind::I16},      {"uint16_t", Kind::U16},
      {"int32_t", Kind::I32},      {"uint32_t", Kind::U32},     {"int64_t", Kind::I64},
      {"uint64_t", Kind::U64},     {"unsigned char", Kind::U8}, {"unsigned short", Kind::U16},
      {"unsigned int", Kind::U32}, {"signed char", Kind::I8}};
  return kNumbers.contains(c_name) ? kNumbers.at(c_name) : Type::opaque(c_name);
}

std::optional<int64_t> whole_number(const std::string& word) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  return error == std::errc() && end == word.data() + word.size() ? std::optional(number) : std::nullopt;
}

// Reads the %parameter, %typedef, %function and %pure comments. Any other comment that ends in a semicolon is
// prose, or code that is switched off.
void read_pragmas(const Unit& unit, Declarations& declarations, std::vector<Symbol>& symbols) {
  for (const auto& [location, words] : unit.pragmas) {
    if (words.size() < 2 || !is_identifier(words[1])) continue;
    if (words[0] == "parameter") {
      const bool is_complete = words.size() == 4 && whole_number(words[2]) && whole_number(words[3]);
      if (is_complete && whole_number(words[2]) <= whole_number(words[3])) {
        symbols.push_back({words[1], *whole_number(words[2]), *whole_number(words[3]), location});
      } else if (!unit.script.body.empty()) {
        throw UserError("bad-description", location, "a parameter needs its lowest and its highest value",
                        "For example: %parameter N 8 64;");
      }
    } else if (words[0] == "typedef" && words.size() > 2 &&
               std::all_of(words.begin(), words.end(), is_identifier)) {
      std::string c_name = words[2];
      for (size_t at = 3; at < words.size(); ++at) c_name += " " + words[at];
      declarations.types[words[1]] = token_type(c_name);
    } else if ((words[0] == "function" || words[0] == "pure") && words.size() == 2) {
      declarations.linked.insert(words[1]);
      if (words[0] == "pure") declarations.pure.insert(words[1]);
    }
  }
}

const ArgumentSpec* find_spec(const FrontendOptions& options, const std::string& name) {
  const auto found = std::find_if(options.arguments.begin(), options.arguments.end(),
                                  [&](const ArgumentSpec& spec) { return spec.name == name; });
  return found == options.arguments.end() ? nullptr : &*found;
}

bool is_fixable(const ArgumentSpec& spec) {
  int64_t count = 1;
  for (const Extent& extent : spec.shape) {
    if (!std::holds_alternative<int64_t>(extent)) return false;
    count *= std::min(std::get<int64_t>(extent), kLongestFixedText + 1);
  }
  if (spec.is_complex || spec.fi || spec.holds != ArgumentSpec::Holds::Elements) return false;
  return spec.elements ? count <= (spec.is_text ? kLongestFixedText : kLargestFixedArray)
                       : count == 1 && !spec.is_text;
}

Class class_of(const ArgumentSpec& spec) {
  if (!spec.fi) return {spec.type, spec.is_text, spec.is_complex};
  FiClass fi{spec.fi->type};
  if (spec.has_fimath) fi.fimath = Fimath{spec.fi->rounding, spec.fi->overflow};
  return Class::of(fi, spec.is_complex);
}

// The described arguments. A --param that names an argument, or a member of one, describes it as a double.
std::vector<ArgumentSpec> specs_of(const KernelCall& call) {
  std::vector<ArgumentSpec> specs = call.options.arguments;
  for (const auto& parameter : call.options.parameters) {
    if (call.routine.has_parameter(root_of(parameter.first)) && !find_spec(call.options, parameter.first))
      specs.push_back({parameter.first});
  }
  return specs;
}

class KernelLowering {
 public:
  KernelLowering(const KernelCall& call, Decisions& decisions, Target& target, KernelSpace& space)
      : routine_(call.routine),
        options_(call.options),
        specs_(specs_of(call)),
        result_count_(call.results),
        target_(target),
        session_{call.sources, decisions, declarations_, space},
        frame_(session_, target, {&call.routine, &call.sources.kernel()}) {}

  void run() && {
    target_.here = routine_.location;
    target_.is_for_hardware = options_.is_for_hardware;
    target_.has_rate = options_.has_rate;
    target_.keeps_sums_as_loops = options_.keeps_sums_as_loops;
    std::vector<Symbol> symbols;
    read_pragmas(session_.sources.kernel(), declarations_, symbols);
    for (const Symbol& symbol : symbols) declare(symbol);
    kernel().loop_hints = loop_hints_in(session_.sources.kernel());
    const size_t given = bind_arguments();
    bind_globals();
    session_.persistent.allocate(session_.decisions, target_);
    try {
      if (session_.decisions.is_one_firing) {
        run_as_one_firing(given);
      } else {
        run_body(frame_, given, result_count_);
      }
    } catch (const UserError&) {
      refuse_spare_description();
      throw;
    }
    refuse_spare_description();
    target_.here = routine_.location;
    for (size_t at = 0; at < result_count_; ++at)
      kernel().packed_results.push_back(bind_result(routine_.result_name(at), result_of(frame_, at)));
    if (!session_.looks_at_fields) allow_more_fields(kernel().packed_arguments);
    // If other constraints have ruled out every matrix of one row, start over without the code for that case.
    const auto is_ruled_out = [](const Condition& is_row) { return holds(!is_row); };
    if (!session_.single_rows.empty() && std::ranges::all_of(session_.single_rows, is_ruled_out)) {
      session_.decisions.takes_single_rows = session_.decisions.has_single_rows = false;
      throw Restart{};
    }
  }

 private:
  Kernel& kernel() { return session_.space.kernel(); }

  void run_as_one_firing(size_t given) {
    Scope& scope = frame_.scope;
    Values arguments;
    for (size_t at = 0; at < given; ++at) {
      const std::string name = routine_.parameter_name(at);
      arguments.push_back(scope.find(name) ? scope.read(name) : Tensor());
    }
    const Values results = fire(session_, {&routine_, &session_.sources.kernel()}, arguments, result_count_);
    for (size_t at = 0; at < results.size(); ++at) scope.assign(routine_.result_name(at), results[at]);
    session_.note(
        "one-thread", routine_.location,
        fmt::format("{} is static but not affine, and too long to unroll, so it is one firing on one thread",
                    routine_.name));
  }

  Index symbol(const std::string& name, const std::optional<int64_t>& least) {
    if (options_.parameters.contains(name)) return options_.parameters.at(name);
    std::vector<std::string>& parameters = kernel().parameters;
    if (std::find(parameters.begin(), parameters.end(), name) == parameters.end()) parameters.push_back(name);
    if (least)
      kernel().context = kernel().context.intersect(parameter_aff(name).ge_set(constant_aff(*least)));
    return {extend(parameter_aff(name), 0), session_.space};
  }

  void declare(const Symbol& declared) {
    const auto& [name, least, most, location] = declared;
    const Index value = symbol(name, least);
    if (!value.constant())
      kernel().context = kernel().context.intersect(parameter_aff(name).le_set(constant_aff(most)));
    if (value.constant() && (value.least() < least || value.most() > most)) {
      session_.note("outside-range", location,
                    fmt::format("{} = {} lies outside the range declared for it", name, value.most()));
    }
    if (routine_.parameters.empty()) frame_.scope.assign(name, Scalar::counting(value));
  }

  // Refuses an --arg that names no argument. This waits until the end, since the name may be a global's.
  void refuse_spare_description() const {
    for (const ArgumentSpec& spec : options_.arguments) {
      const std::string name = root_of(spec.name);
      if (spec.elements || spec.holds != ArgumentSpec::Holds::Elements || routine_.has_parameter(name) ||
          session_.decisions.given_globals.contains(name))
        continue;
      throw UserError("no-such-name", routine_.location,
                      fmt::format("{} has no argument named '{}'", routine_.name, name));
    }
  }

  // Returns nargin.
  size_t bind_arguments() {
    if (&routine_ == &session_.sources.kernel().script) {
      for (const auto& [name, value] : options_.parameters)
        frame_.scope.assign(name, Scalar::counting(value));
    }
    std::vector<std::optional<Packing>> packings;
    for (size_t at = 0; at < routine_.named_parameters(); ++at)
      packings.push_back(packing_of(specs_, routine_.parameters[at]));
    if (routine_.has_varargin()) {
      const std::vector<Packing> more = packing_of(specs_, "varargin").value_or(Packing()).members;
      packings.insert(packings.end(), more.begin(), more.end());
      frame_.scope.add_outline("varargin", cell_row(Values(more.size())));
    }
    while (!packings.empty() && !packings.back()) packings.pop_back();
    for (const std::optional<Packing>& packing : packings) {
      const std::string name = routine_.parameter_name(kernel().packed_arguments.size());
      kernel().packed_arguments.push_back(packing.value_or(Packing{.name = name}));
      if (packing) {
        bind_members(*packing);
      } else {
        kernel().arguments.push_back({name});
      }
    }
    return packings.size();
  }

  void bind_members(const Packing& packing) {
    if (packing.kind == Packing::Kind::Binding) {
      const Binding binding = bind_argument(*std::ranges::find(specs_, packing.name, &ArgumentSpec::name));
      return kernel().arguments.push_back(binding);
    }
    std::vector<std::string> fields;
    for (const Packing& member : packing.members)
      fields.push_back(member.name.substr(packing.name.size() + 1));
    const Container::Kind kind =
        packing.kind == Packing::Kind::Cell ? Container::Kind::Cells : Container::Kind::Structs;
    frame_.scope.add_outline(packing.name,
                             packing.shape.empty()
                                 ? struct_value(fields, {})
                                 : container_value({kind}, {packing.shape.begin(), packing.shape.end()}));
    for (const Packing& member : packing.members) bind_members(member);
  }

  // The global variables that the caller supplies follow the arguments, as the members of one more struct.
  void bind_globals() {
    if (session_.decisions.given_globals.empty()) return;
    Packing all{Packing::Kind::Struct, "global"};
    Scope& scope = frame_.scope;
    for (const std::string& name : session_.decisions.given_globals) {
      bind_members(all.members.emplace_back(packing_of(specs_, name).value()));
      session_.globals.set(name, scope.read(name));
      erase_whole(scope.locals, name);
      erase_whole(scope.homes, name);
    }
    kernel().packed_arguments.push_back(std::move(all));
  }

  Shape shape_of(const ArgumentSpec& spec) {
    Shape shape;
    for (const Extent& extent : spec.shape) {
      shape.push_back(std::holds_alternative<int64_t>(extent) ? std::get<int64_t>(extent)
                                                              : symbol(std::get<std::string>(extent), 0));
      if (shape.back().most() < 0)
        throw UserError("bad-description", {}, fmt::format("a size of '{}' is negative", spec.name));
    }
    // One extent describes a row.
    if (shape.size() == 1) shape.insert(shape.begin(), 1);
    return Tensor(Scalar::number(0), shape).shape;
  }

  // Whether the name is also a size of some argument, as n is in --arg x=double[1,n]. The two are then one.
  bool names_a_size(const std::string& name) const {
    return std::any_of(options_.arguments.begin(), options_.arguments.end(), [&](const ArgumentSpec& spec) {
      return std::find(spec.shape.begin(), spec.shape.end(), Extent(name)) != spec.shape.end();
    });
  }

  Binding bind_argument(const ArgumentSpec& spec) {
    const std::string& name = spec.name;
    const Class kind = class_of(spec);
    const Shape shape = shape_of(spec);
    Binding binding{name, spec.type, spec.is_text};
    const bool is_symbol =
        count_of(shape).is(1) && (options_.parameters.contains(name) || names_a_size(name));
    if (is_symbol && spec.fi) {
      throw UserError("bad-description", routine_.location,
                      fmt::format("'{}' is a fi, and cannot be a size or a --param", name),
                      "Give its value with --input.");
    }
    if (spec.fi) binding.fixed_type = spec.fi->type;
    if (!is_symbol && !session_.decisions.fixed.contains(name)) {
      Storage storage = session_.space.allocate_input(name, {kind, shape});
      storage.is_argument = true;
      frame_.scope.adopt(name, storage);
      if (options_.looks_up_tables && options_.registers.contains(name) && !kind.is_complex)
        frame_.scope.locals[name] = {table_in_registers(storage)};
      session_.space.bind_input(binding, storage);
      return binding;
    }
    std::vector<Scalar> elements;
    if (spec.elements && !options_.parameters.contains(name)) {
      const auto bytes = static_cast<size_t>(spec.type.bytes());
      for (size_t at = 0; at < spec.elements->size(); at += bytes) {
        elements.push_back(
            Scalar::of(make_constant(spec.type, load_value(spec.type, spec.elements->data() + at, bytes))));
      }
    } else {
      const bool is_unsigned = !spec.type.is_float() && !spec.type.is_signed();
      const Index value = symbol(name, is_unsigned ? std::optional<int64_t>(0) : std::nullopt);
      elements = {convert(Scalar::counting(value), spec.type)};
      if (!value.constant()) {
        if (spec.type != Kind::Bool) elements[0].ratio = Ratio{value};
        binding.parameter = name;
      }
    }
    if (!binding.parameter) {
      binding.fixed.emplace();
      for (const Scalar& element : elements) binding.fixed->push_back(element.real->value);
    }
    frame_.scope.locals[name] = {Tensor::table(kind, shape, elements)};
    return binding;
  }

  Packing bind_result(const std::string& name, const Tensor& given) {
    const Tensor value = surely_set(target_, given);
    if (!value.container) {
      bind_array_result(name, value);
      return {.name = name};
    }
    if (is_struct(value) && value.count().is(0)) {
      throw UserError("bad-result", routine_.location,
                      fmt::format("the result '{}' is {}", name, described(value)),
                      "Return [] in its place.");
    }
    session_.looks_at_fields |= is_one_struct(value);
    Packing whole{is_cell(value) ? Packing::Kind::Cell : Packing::Kind::Struct, name};
    for (size_t at = 0; !is_one_struct(value) && at < value.shape.size(); ++at)
      whole.shape.push_back(value.shape[at].most());
    for (const Tensor& member : value.container->members) {
      const size_t at = whole.members.size();
      whole.members.push_back(bind_result(!is_one_struct(value)
                                              ? item_name(value, name, static_cast<int64_t>(at) + 1)
                                              : name + "." + value.container->fields[at],
                                          member));
    }
    return whole;
  }

  void bind_array_result(const std::string& name, const Tensor& value) {
    if (value.closure)
      throw UserError("bad-result", routine_.location,
                      fmt::format("the result '{}' is a function handle", name));
    if (const std::optional<FiClass>& fi = value.kind.fi;
        fi && (fi->role != FiClass::Role::Number || fi->type.part_types().size() > 1)) {
      throw UserError(
          "bad-result", routine_.location,
          fmt::format("the result '{}' is {}, and only numbers of up to 64 bits can leave a kernel", name,
                      fi->description()),
          "Return a longer word in pieces, from bitsliceget.");
    }
    // The scope may lack the name: a struct in an array gets the fields of the others only when it is read.
    const Local local = frame_.scope.find(name) ? *frame_.scope.find(name) : Local();
    if (!parent_of(name))
      target_.require(local.is_defined, {fmt::format("the result '{}' has no value", name)});
    Binding binding{name, value.kind.type, value.kind.is_text};
    binding.has_uncertain_class = value.has_uncertain_class || value.kind.may_be_logical_or_text;
    if (binding.has_uncertain_class) {
      session_.note("differs-from-matlab", routine_.location,
                    fmt::format("the class of '{}' depends on the path taken; it is always {} here", name,
                                value.kind.name()));
    }
    binding.stays_complex =
        value.realness == Realness::Complex || (value.kind.is_complex && !value.kind.type.is_float());
    if (value.kind.fi) binding.fixed_type = value.kind.fi->type;
    session_.space.bind_output(binding, value, value.effort.is_computed ? std::nullopt : local.home);
    kernel().results.push_back(binding);
  }

  const Routine& routine_;
  const FrontendOptions& options_;
  const std::vector<ArgumentSpec> specs_;
  const size_t result_count_;
  Target& target_;
  Declarations declarations_;
  Session session_;
  CallFrame frame_;
};

}  // namespace

Decisions first_decisions(const KernelCall& call) {
  const FrontendOptions& options = call.options;
  Decisions decisions;
  decisions.takes_single_rows = !options.is_for_hardware;
  decisions.fires_on_arrays = options.needs_network;
  decisions.looks_up_tables = options.looks_up_tables;
  decisions.prefers_routines = !options.needs_network && !options.prefers_network;
  for (const ArgumentSpec& spec : options.arguments) {
    if (!call.routine.has_parameter(root_of(spec.name))) decisions.spare_names.insert(root_of(spec.name));
    if (options.registers.contains(spec.name)) continue;
    if (is_fixable(spec)) decisions.fixable.insert(spec.name);
    if (is_fixable(spec) && spec.elements) decisions.given.insert(spec.name);
  }
  return decisions;
}

void lower_kernel(const KernelCall& call, Decisions& decisions, Target& target, KernelSpace& space) {
  KernelLowering(call, decisions, target, space).run();
}

}  // namespace kpnc::matlab
