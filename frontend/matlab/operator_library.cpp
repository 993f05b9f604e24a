#include "frontend/matlab/operator_library.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <sstream>

#include "frontend/matlab/builtins/builtins.hpp"
#include "frontend/matlab/lowering/calls/firing.hpp"
#include "frontend/matlab/syntax/lexer.hpp"
#include "model/scalar/straight_line.hpp"

namespace kpnc::matlab {
namespace {

constexpr int64_t kLongestLatency = 256;
constexpr std::ptrdiff_t kMostOperations = 32;
constexpr std::string_view kWhole = "whole";  // As a class: a double that holds a whole number.

using Words = std::vector<std::string>;

// An example of each comment that describes an operator.
const std::map<std::string, std::string> kKeys = {{"latency", "%latency 2;"},
                                                  {"classes", "%classes int16 int32 double;"},
                                                  {"arguments", "%arguments int16 int16 int32;"},
                                                  {"overflow", "%overflow saturate wrap;"},
                                                  {"c_function", "%c_function mac mac.h;"},
                                                  {"verilog_module", "%verilog_module mac mac.sv;"}};

[[noreturn]] void refuse_comment(const Location& location, const std::string& key, const std::string& cause) {
  throw UserError("operator-library", location, cause, "For example: " + kKeys.at(key));
}

// Refuses "% classes int16;" and "%classes int16". They would pass as prose, and silently leave an operator
// without its classes or its module.
void check_near_misses(const std::shared_ptr<const SourceFile>& source) {
  std::string_view rest = source->text;
  for (int number = 1; !rest.empty(); ++number) {
    const std::string line(rest.substr(0, rest.find_first_of("\r\n")));
    rest.remove_prefix(line.size());
    rest.remove_prefix(std::min<size_t>(rest.size(), rest.starts_with("\r\n") ? 2 : 1));
    const size_t mark = line.find_first_not_of(" \t");
    if (mark == std::string::npos || (line[mark] != '%' && line[mark] != '#')) continue;
    std::string key;
    std::istringstream(line.substr(mark + 1)) >> key;
    if (!kKeys.contains(key)) continue;
    const bool is_spaced = line.compare(mark + 1, key.size(), key) != 0;
    const bool is_ended = line.find(';') != std::string::npos;
    const bool may_be_prose = !is_ended && key.find('_') == std::string::npos;
    if (is_spaced ? may_be_prose : is_ended) continue;
    refuse_comment({source, number, static_cast<int>(mark) + 1}, key,
                   fmt::format("%{} has no blank after the %, and ends with a semicolon", key));
  }
}

using Comments = std::map<std::string, Pragma>;  // By key, such as "latency". The words follow the key.

// A comment belongs to the function in which it stands.
std::vector<Comments> comments_of(const Unit& unit) {
  std::vector<Comments> comments(unit.functions.size());
  for (const auto& [location, spaced_words] : unit.pragmas) {
    Words words;
    for (std::string word : spaced_words) {
      std::ranges::replace(word, ',', ' ');
      std::istringstream parts(word);
      while (parts >> word) words.push_back(word);
    }
    const std::string key = words[0];
    if (!kKeys.contains(key)) {
      // Code that is switched off also ends in a semicolon.
      if (words.size() < 2 || !is_identifier(key) ||
          std::isalnum(static_cast<unsigned char>(words[1][0])) == 0)
        continue;
      throw UserError(
          "operator-library", location, fmt::format("%{} says nothing of an operator", key),
          "Use latency, classes, arguments, overflow, c_function or verilog_module. For prose, put a "
          "blank after the %.");
    }
    const auto before = std::ranges::count_if(
        unit.functions,
        [line = location.line](const Routine& function) { return function.location.line <= line; });
    if (before == 0)
      throw UserError("operator-library", location, fmt::format("%{} stands before every function", key),
                      "Put it below its function's first line.");
    const auto owner = static_cast<size_t>(before - 1);
    words.erase(words.begin());
    if (words.empty()) refuse_comment(location, key, fmt::format("%{} has no value", key));
    if (!comments[owner].emplace(key, Pragma{location, words}).second) {
      throw UserError("operator-library", location,
                      fmt::format("{} already has its %{}", unit.functions[owner].name, key),
                      "A comment belongs to the function whose first line is above it.");
    }
  }
  return comments;
}

Type type_named(const std::string& word, const Pragma& comment) {
  if (const std::optional<Class> kind = class_named(word); kind && !kind->is_text) return kind->type;
  if (word == kWhole) return Kind::F64;
  throw UserError("operator-library", comment.location, fmt::format("'{}' is not a class", word),
                  "Use int8 to uint64, single, double, logical or whole.");
}

// The same graphs, with wrapping in place of each saturating operation, as C would compute them.
std::vector<ExprPtr> wrapping(const std::vector<ExprPtr>& values) {
  return rewrite(values, [](const ExprPtr& node) {
    switch (node->op) {
      case Op::AddSat: return make_op(Op::Add, node->operands, node->location);
      case Op::SubSat: return make_op(Op::Sub, node->operands, node->location);
      case Op::MulSat: return make_op(Op::Mul, node->operands, node->location);
      case Op::Saturate:
        if (node->operands[0]->type.is_float()) return node;
        return make_conversion(Op::Convert, node->type, node->operands[0], node->location);
      default: {
        const ExprPtr inner = operand_of_saturating_abs(*node);
        return inner ? make_op(Op::Abs, {inner}, node->location) : node;
      }
    }
  });
}

// An operator is matched as a pattern in a kernel's expressions. A match can bind only arguments that the
// pattern uses, and only results that each have an operation of their own.
void check_definition(const CustomOperator& custom) {
  const auto refuse_as = [&](const std::string& cause, const std::string& way_out) {
    throw UserError("operator-library", custom.location,
                    fmt::format("for {}, {} {}", classes_text(custom), custom.name, cause), way_out);
  };
  const std::vector<ExprPtr> nodes = in_evaluation_order(custom.values);
  for (size_t at = 0; at < custom.results.size(); ++at) {
    if (custom.values[at]->operands.empty() || std::ranges::count(custom.values, custom.values[at]) > 1)
      refuse_as(fmt::format("does not compute its result '{}'", custom.results[at].name),
                "Leave that result, or that class, out.");
  }
  for (size_t at = 0; at < custom.arguments.size(); ++at) {
    const auto is_it = [&](const ExprPtr& node) { return node->op == Op::Variable && node->slot == at; };
    if (std::ranges::none_of(nodes, is_it))
      refuse_as(fmt::format("does not use its argument '{}'", custom.arguments[at].name), "Leave it out.");
  }
  if (std::ranges::count_if(nodes, [](const ExprPtr& node) { return !node->operands.empty(); }) >
      kMostOperations)
    refuse_as(fmt::format("has more than {} operations", kMostOperations),
              "Split it into smaller operators.");
}

// Sets the operator's results and values. The function is lowered as a kernel's call of it on scalars would
// be, so that the pattern is the graph that such a kernel has.
void define(CustomOperator& custom, const Routine& routine, Sources& sources) {
  if (!routine.persistent.empty()) {
    throw UserError("operator-library", routine.location,
                    fmt::format("{} keeps state between calls, which an operator cannot", routine.name),
                    "Pass the state in and out as an argument and a result.");
  }
  Decisions decisions;
  const Declarations declarations;
  ProgramTarget program({.name = routine.name, .location = routine.location}, decisions);
  program.here = routine.location;
  Session session{sources, decisions, declarations, program};
  session.callers.emplace_back();
  Values arguments;
  for (const Variable& argument : custom.arguments)
    arguments.emplace_back(Scalar::of(make_leaf(Op::Operand, argument.type, arguments.size())));
  try {
    const Values results = fire(session, {&routine, &sources.kernel()}, arguments, routine.results.size());
    for (const Tensor& result : results) {
      const std::string& name = routine.results[custom.results.size()];
      if (!result.is_scalar() || result.kind.is_complex)
        refuse("operator-library", fmt::format("the result '{}' is not one real number", name),
               "Give each number a result of its own.");
      custom.results.push_back({name, result.kind.type});
    }
  } catch (const UserError& error) {
    throw UserError(error.name, error.location.file ? error.location : routine.location, error.cause,
                    error.way_out);
  }
  custom.values = straight_line(program.kernel().functions.back());
}

class OperatorReader {
 public:
  OperatorReader(const Routine& routine, const Comments& comments, Sources& sources, const FileReader& read)
      : routine_(routine), comments_(comments), sources_(sources), read_(read) {}

  void add_to(std::vector<CustomOperator>& operators) const {
    if (routine_.parameters.empty() || routine_.results.empty())
      throw UserError("operator-library", routine_.location,
                      fmt::format("the operator {} needs an argument and a result", routine_.name));
    const CustomOperator common{.name = routine_.name,
                                .location = routine_.location,
                                .latency = latency(),
                                .is_generic = !comments_.contains("arguments"),
                                .c_function = implementation("c_function"),
                                .verilog_module = implementation("verilog_module")};
    const Words overflows = overflow_words(common.is_generic);
    const size_t known = operators.size();
    std::optional<UserError> first_fault;
    for (const Words& classes : signatures()) {
      try {
        add_variants(defined_for(classes, common), overflows, operators);
      } catch (const UserError& error) {
        // Without %classes or %arguments every class is tried, and those that fail are skipped.
        if (comments_.contains("arguments") || comments_.contains("classes")) throw;
        if (!first_fault) first_fault = error;
      }
    }
    if (operators.size() == known) throw UserError(*first_fault);
  }

 private:
  int64_t latency() const {
    const auto& [location, words] = comments_.at("latency");
    int64_t cycles = -1;
    const char* end = words[0].data() + words[0].size();
    if (words.size() > 1 || std::from_chars(words[0].data(), end, cycles).ptr != end || cycles < 0 ||
        cycles > kLongestLatency)
      refuse_comment(location, "latency",
                     fmt::format("a latency is a whole number of cycles from 0 to {}", kLongestLatency));
    return cycles;
  }

  std::optional<Implementation> implementation(const std::string& key) const {
    if (!comments_.contains(key)) return std::nullopt;
    const auto& [location, words] = comments_.at(key);
    if (words.size() < 2 || !is_identifier(words[0]))
      refuse_comment(location, key, fmt::format("%{} takes a name, and then the files that hold it", key));
    if (words[0].starts_with("kpnc_"))
      throw UserError("operator-library", location, "names that start with kpnc_ belong to generated code",
                      "Rename it.");
    Implementation found{words[0], location};
    for (size_t at = 1; at < words.size(); ++at) {
      try {
        found.files.push_back(
            read_((std::filesystem::path(location.file->path).parent_path() / words[at]).lexically_normal()));
      } catch (const UserError& error) {
        throw UserError("operator-library", location, error.cause,
                        "Files are named from the library's folder, and their names have no blanks.");
      }
    }
    return found;
  }

  Words overflow_words(bool is_generic) const {
    if (!comments_.contains("overflow")) return is_generic ? Words{"saturate", "wrap"} : Words{"saturate"};
    const auto& [location, words] = comments_.at("overflow");
    if (!std::ranges::all_of(words,
                             [](const std::string& word) { return word == "saturate" || word == "wrap"; }))
      refuse_comment(location, "overflow", "integers either saturate or wrap");
    if (!is_generic && words.size() > 1)
      throw UserError("operator-library", location, "an operator with %arguments has one kind of overflow",
                      "Write a function for each.");
    return words;
  }

  // The classes of the arguments, for each variant.
  std::vector<Words> signatures() const {
    const size_t count = routine_.parameters.size();
    for (const char* key : {"arguments", "classes"}) {
      for (const std::string& word : comments_.contains(key) ? comments_.at(key).words : Words())
        type_named(word, comments_.at(key));
    }
    if (comments_.contains("arguments")) {
      const auto& [location, words] = comments_.at("arguments");
      if (comments_.contains("classes"))
        throw UserError("operator-library", location,
                        fmt::format("{} has both %arguments and %classes", routine_.name),
                        "Keep one of them.");
      if (words.size() != count)
        refuse_comment(location, "arguments",
                       fmt::format("{} takes {} arguments, and each needs one class", routine_.name, count));
      return {words};
    }
    const Words all = {"int32",  "int8",  "uint8",  "int16",  "uint16",
                       "uint32", "int64", "uint64", "single", "double"};
    std::vector<Words> signatures;
    for (const std::string& word : comments_.contains("classes") ? comments_.at("classes").words : all)
      signatures.emplace_back(count, word);
    return signatures;
  }

  CustomOperator defined_for(const Words& classes, CustomOperator custom) const {
    for (size_t at = 0; at < classes.size(); ++at)
      custom.arguments.push_back({routine_.parameters[at], type_named(classes[at], {})});
    custom.needs_whole_numbers = std::ranges::count(classes, kWhole) != 0;
    define(custom, routine_, sources_);
    check_definition(custom);
    return custom;
  }

  static void add_variants(const CustomOperator& custom, const Words& overflows,
                           std::vector<CustomOperator>& operators) {
    CustomOperator twin = custom;
    twin.values = wrapping(custom.values);
    twin.wraps = twin.values != custom.values;
    const auto add = [&](CustomOperator variant) {
      if (variant.is_generic && variant.c_function)
        variant.c_function->name += "_" + variant.arguments[0].type.name() + (variant.wraps ? "_wrap" : "");
      operators.push_back(std::move(variant));
    };
    if (!twin.wraps || std::ranges::count(overflows, "saturate") != 0) add(custom);
    if (twin.wraps && std::ranges::count(overflows, "wrap") != 0) add(twin);
  }

  const Routine& routine_;
  const Comments& comments_;
  Sources& sources_;
  const FileReader& read_;
};

}  // namespace

std::vector<CustomOperator> read_operators(const std::string& path, const FileReader& read) {
  Sources sources(read(path), {});
  const Unit& unit = sources.kernel();
  if (!unit.script.body.empty() || unit.functions.empty()) {
    throw UserError("operator-library",
                    unit.script.body.empty() ? Location{unit.source} : unit.script.body[0].location,
                    "a library of operators holds functions, and nothing else",
                    "Write each as a function, with a comment such as %latency 1; below its first line.");
  }
  check_near_misses(unit.source);
  const std::vector<Comments> comments = comments_of(unit);
  std::vector<CustomOperator> operators;
  Names names;
  for (size_t at = 0; at < comments.size(); ++at) {
    const Routine& routine = unit.functions[at];
    if (!names.insert(routine.name).second)
      throw UserError("operator-library", routine.location, fmt::format("{} is defined twice", routine.name),
                      "Rename one of them.");
    const auto calls_it = [&](const Routine& other) {
      return &other != &routine && other.mentioned.contains(routine.name);
    };
    if (comments[at].contains("latency")) {
      OperatorReader(routine, comments[at], sources, read).add_to(operators);
    } else if (!comments[at].empty() || std::ranges::none_of(unit.functions, calls_it)) {
      throw UserError("operator-library", routine.location,
                      fmt::format("the operator {} has no latency", routine.name),
                      "Give its cycles below its first line: %latency 1;");
    }
  }
  return operators;
}

}  // namespace kpnc::matlab
