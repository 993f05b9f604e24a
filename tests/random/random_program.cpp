#include "tests/random/random_program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>

namespace kpnc::random {
namespace {

bool is_float(const std::string& type) { return type == "double" || type == "single"; }
std::string c_type(const std::string& type) {
  return type == "double" ? type : type == "single" ? "float" : type + "_t";
}

Phrase same(Role role, const std::string& text, std::vector<Phrase> parts = {}) {
  return {role, text, text, std::move(parts)};
}

// Loops stay below N = H - 2 or M = W - 2, which leaves room for a stencil.
std::string size_of(char extent) { return extent == 'H' ? "N" : "M"; }

class Generator {
 public:
  Generator(uint64_t seed, Numbers numbers)
      : dice_(seed), has_state_(numbers == Numbers::Any && dice_.chance(15)) {
    std::vector<std::string> types = {"uint8", "int16", "int32"};
    if (numbers == Numbers::Any) types.insert(types.end(), {"double", "double", "double", "single"});
    const std::string usual = dice_.pick(types);
    const auto add = [&](const std::string& name, const std::string& extents, bool is_argument) {
      arrays_.push_back({name, dice_.chance(75) ? usual : dice_.pick(types), extents, is_argument,
                         extents.size() == 2 && dice_.chance(20)});
    };
    add("a", "HW", true);
    add("u", "H", true);
    add("s", "", false);
    if (dice_.chance(60)) add("b", "HW", dice_.chance(50));
    if (dice_.chance(40)) add("v", "W", dice_.chance(50));
    if (dice_.chance(25)) add("t", dice_.chance(50) ? "WH" : "HH", dice_.chance(30));
    if (dice_.chance(20)) add("r", "", dice_.chance(50));
  }

  RandomProgram make() && {
    statements_left_ = dice_.between(2, 6);
    Phrase body{Role::Block};
    while (statements_left_ > 0) body.parts.push_back(statement());
    return {arrays_, body};
  }

 private:
  struct OpenCounter {
    std::string name;
    char extent;
  };

  // An open counter that runs along this extent, or along any.
  std::optional<Phrase> counter(char extent = 0) {
    std::vector<OpenCounter> fitting = counters_;
    std::erase_if(fitting, [&](const OpenCounter& one) { return extent != 0 && one.extent != extent; });
    if (fitting.empty()) return std::nullopt;
    return Phrase{.role = Role::Counter,
                  .counter = (dice_.chance(50) ? fitting.back() : dice_.pick(fitting)).name};
  }

  Phrase subscript(char extent) {
    const std::optional<Phrase> own = counter(extent);
    const std::optional<Phrase> any = counter();
    const std::string size = size_of(extent);
    const int offset = dice_.between(0, 2);
    const int choice = own ? dice_.between(0, 29) : any ? dice_.between(25, 29) : 29;
    if (choice < 12) return same(Role::Index, "$0", {*own});
    if (choice < 20) return same(Role::Index, fmt::format("$0 + {}", offset), {*own});
    switch (choice) {
      case 20:
      case 21: return same(Role::Index, size + " - $0", {*own});
      case 22: return {Role::Index, "floor($0 / 2)", "$0 / 2", {*own}};
      case 23: return {Role::Index, "floor(($0 + $1) / 2)", "($0 + $1) / 2", {*own, *counter(extent)}};
      case 24: return {Role::Index, "max($0 - 1, 0)", "MAX($0 - 1, 0)", {*own}};
      case 25:
        return {Role::Index,
                fmt::format("mod($0, {})", 2 + offset / 2),
                fmt::format("$0 % {}", 2 + offset / 2),
                {*any}};
      case 26:
        return {Role::Index, "min($0 + $1, " + size + ")", "MIN($0 + $1, " + size + ")", {*any, *counter()}};
      default: return same(Role::Index, dice_.chance(70) ? std::to_string(offset) : size + " + 1");
    }
  }

  Phrase element(const RandomArray& array, Role role) {
    Phrase phrase = same(role, array.name);
    for (const char extent : array.extents) phrase.parts.push_back(subscript(extent));
    if (array.extents.size() == 1) return {role, array.name + "($0 + 1)", array.name + "[$0]", phrase.parts};
    if (array.extents.empty()) return phrase;
    return {role, array.name + "($0 + 1, $1 + 1)",
            array.name + (array.is_flat ? fmt::format("[($0) * {} + $1]", array.extents[1]) : "[$0][$1]"),
            phrase.parts};
  }

  // An array whose numbers convert to the type without any risk of C's undefined behaviour.
  RandomArray source_for(const std::string& type) {
    std::vector<RandomArray> fitting = arrays_;
    std::erase_if(fitting, [&](const RandomArray& one) { return is_float(one.type) && !is_float(type); });
    return dice_.pick(fitting);
  }

  Phrase read(const RandomArray& array, const std::string& type) {
    Phrase phrase = element(array, Role::Value);
    if (array.type != type) phrase.matlab = type + "(" + phrase.matlab + ")";
    return phrase;
  }

  Phrase test_on_counters() {
    const Phrase i = *counter();
    const Phrase j = *counter();
    const std::string number = std::to_string(dice_.between(0, 2));
    switch (dice_.between(0, 5)) {
      case 0: return same(Role::Other, "$0 == " + number, {i});
      case 1: return same(Role::Other, "$0 + " + number + " > $1 + 1", {i, j});
      case 2: return {Role::Other, "mod($0 + $1 + 1, 3) ~= 0", "($0 + $1 + 1) % 3 != 0", {i, j}};
      case 3: return {Role::Other, "mod($0, 2) == 1", "$0 & 1", {i}};
      case 4: return same(Role::Other, "$0 < 1 || 2 * $1 >= N", {i, j});
      default: return same(Role::Other, "$0 > " + number, {i});
    }
  }

  Phrase test() {
    if (!counters_.empty() && dice_.chance(55)) return test_on_counters();
    const RandomArray array = dice_.pick(arrays_);
    const Phrase on_data = same(Role::Other, dice_.chance(50) ? "$0 > $1" : "$0 <= $1",
                                {read(array, array.type), value(array.type, 0)});
    return counters_.empty() || dice_.chance(80)
               ? on_data
               : same(Role::Other, "($0) && $1", {test_on_counters(), on_data});
  }

  Phrase value(const std::string& type, int depth) {
    const int choice = depth == 0 ? dice_.between(0, 9) : dice_.between(8, 19);
    if (choice == 0 && !counters_.empty()) return {Role::Value, type + "($0)", "$0", {*counter()}};
    if (choice == 1) return same(Role::Value, std::to_string(dice_.between(0, 9)));
    if (choice < 10) return read(source_for(type), type);
    if (choice < 12) {  // A stencil, or some other reuse of one array.
      const RandomArray array = source_for(type);
      return same(Role::Value, "($0 + $1 - $2)", {read(array, type), read(array, type), read(array, type)});
    }
    const std::vector<Phrase> parts = {value(type, depth - 1), value(type, depth - 1)};
    switch (choice) {
      case 12: return same(Role::Value, "($0 * $1)", parts);
      case 13: return same(Role::Value, "($0 / 3 - $1)", parts);
      case 14: return {Role::Value, "max($0, $1)", "MAX($0, $1)", parts};
      case 15: return {Role::Value, "(abs($0) - $1)", "(($2) ? $0 : -$1)", {parts[0], parts[1], test()}};
      case 16: return same(Role::Value, "(2 * $0 - $1)", parts);
      case 17:
        return {Role::Value, fmt::format("fold({0}($0), {0}($1))", type), "fold_" + type + "($0, $1)", parts};
      default: return same(Role::Value, "($0 + $1)", parts);
    }
  }

  Phrase assignment() {
    const RandomArray array = dice_.pick(arrays_);
    const Phrase target = element(array, Role::Other);
    const int choice = dice_.between(0, 9);
    const Phrase right =
        choice < 2 ? read(source_for(array.type), array.type) : value(array.type, dice_.between(1, 2));
    // A drop-in cannot share a state, so C has none.
    if (has_state_ && dice_.chance(50))
      return {
          Role::Statement, "$0 = " + array.type + "(tally(double($1)));\n", "$0 = $1;\n", {target, right}};
    if (choice >= 7)
      return {Role::Statement, "$0 = " + array.type + "($0 + $1);\n", "$0 += $1;\n", {target, right}};
    return {Role::Statement, "$0 = " + array.type + "($1);\n", "$0 = $1;\n", {target, right}};
  }

  // C has no such statements, and gets an ordinary one in their place.
  Phrase whole_array_statement() {
    const RandomArray to = dice_.pick(arrays_);
    const RandomArray from = dice_.pick(arrays_);
    const std::string source = to.type == from.type ? from.name : to.type + "(" + from.name + ")";
    const std::string& name = to.name;
    const std::string sum = to.type + "(sum(double(" + from.name + "), {}))";
    std::vector<std::string> choices = {name + " = " + name + " + " + name + " .* 2"};
    if (to.extents == from.extents || from.extents.empty())
      choices.push_back(name + " = " + source + " - " + name);
    if (to.extents == from.extents) choices.push_back(name + " = " + source);
    if (to.extents.size() == 2) {
      choices.push_back(name + "(2:end, :) = " + name + "(1:end-1, :)");
      choices.push_back(name + "(:, end:-1:1) = " + name);
      choices.push_back(name + "($1 + 1, :) = " + name + "(2, :) + " + name + "($1 + 1, :)");
    }
    if (to.extents.size() == 2 && from.extents == std::string{to.extents[1], to.extents[0]})
      choices.push_back(name + " = " + source + "'");
    if (to.extents.size() == 1 && from.extents.size() == 2 && from.extents[0] == to.extents[0])
      choices.push_back(name + " = " + fmt::format(fmt::runtime(sum), 2));
    if (to.extents.empty() && from.extents.size() == 1)
      choices.push_back(name + " = " + fmt::format(fmt::runtime(sum), 1));
    if (to.extents == "HW" && from.extents == "HH")
      choices.push_back(name + " = " + to.type + "(double(" + from.name + ") * double(" + name + "))");
    const std::string chosen = dice_.chance(50) ? choices.back() : dice_.pick(choices);
    Phrase in_c = assignment();
    in_c.role = Role::Other;
    return {
        Role::Statement, chosen + ";\n", "$0", {in_c, subscript(to.extents.empty() ? 'H' : to.extents[0])}};
  }

  Phrase bound(char extent, bool is_upper) {
    const std::string size = size_of(extent);
    const std::optional<Phrase> outer = dice_.chance(50) ? counter(extent) : std::nullopt;
    if (!is_upper)
      return outer ? same(Role::Index, dice_.chance(50) ? "$0" : "$0 + 1", {*outer})
                   : same(Role::Index, dice_.chance(75) ? "0" : "1");
    if (outer && dice_.chance(30))
      return {Role::Index, "min($0 + 2, " + size + " - 1)", "MIN($0 + 2, " + size + " - 1)", {*outer}};
    if (outer) return same(Role::Index, dice_.chance(50) ? "$0" : "$0 - 1", {*outer});
    if (dice_.chance(8)) return {Role::Index, "floor(" + size + " / 2) - 1", size + " / 2 - 1"};
    return same(Role::Index, size + (dice_.chance(80) ? " - 1" : " - 2"));
  }

  Phrase loop() {
    const char extent = (counters_.empty() || counters_.back().extent == 'W') == dice_.chance(75) ? 'H' : 'W';
    const std::string name(1, "ijk"[counters_.size()]);
    const int step = dice_.chance(80) ? 1 : dice_.between(2, 3);
    const bool is_down = dice_.chance(20);
    Phrase made{Role::Loop,
                is_down ? fmt::format("for {} = $1:-{}:$0\n$2end\n", name, step)
                        : fmt::format("for {} = $0:{}:$1\n$2end\n", name, step),
                is_down ? fmt::format("for (int {0} = $1; {0} >= $0; {0} -= {1}) {{\n$2}}\n", name, step)
                        : fmt::format("for (int {0} = $0; {0} <= $1; {0} += {1}) {{\n$2}}\n", name, step),
                {bound(extent, false), bound(extent, true)},
                name};
    counters_.push_back({name, extent});
    made.parts.push_back(block());
    counters_.pop_back();
    return made;
  }

  Phrase block() {
    Phrase made{.role = Role::Block, .parts = {statement()}};
    while (statements_left_ > 0 && dice_.chance(40)) made.parts.push_back(statement());
    return made;
  }

  Phrase statement() {
    constexpr int kLoopChance[] = {80, 60, 15, 0};
    if (dice_.chance(kLoopChance[counters_.size()])) return loop();
    if (dice_.chance(20)) {
      if (dice_.chance(60)) return {Role::Statement, "if $0\n$1end\n", "if ($0) {\n$1}\n", {test(), block()}};
      return {Role::Statement,
              "if $0\n$1else\n$2end\n",
              "if ($0) {\n$1} else {\n$2}\n",
              {test(), block(), block()}};
    }
    --statements_left_;
    return dice_.chance(counters_.empty()       ? 60
                        : counters_.size() == 1 ? 10
                                                : 0)
               ? whole_array_statement()
               : assignment();
  }

  Dice dice_;
  bool has_state_;  // Hardware has none.
  std::vector<RandomArray> arrays_;
  std::vector<OpenCounter> counters_;
  int statements_left_ = 0;
};

std::string print(const Phrase& phrase, Language language, std::set<std::string> bound,
                  const std::string& indent) {
  if (phrase.role == Role::Counter) return bound.contains(phrase.counter) ? phrase.counter : "0";
  bound.insert(phrase.counter);
  std::string text;
  if (phrase.role == Role::Block) {
    for (const Phrase& part : phrase.parts)
      text += indent + "  " + print(part, language, bound, indent + "  ");
    return text;
  }
  const std::string& form = language == Language::C ? phrase.c : phrase.matlab;
  for (size_t at = 0; at < form.size(); ++at) {
    if (form[at] != '$') {
      text += form[at];
      continue;
    }
    const Phrase& part = phrase.parts.at(static_cast<size_t>(form[++at] - '0'));
    text += print(part, language, bound, indent) + (part.role == Role::Block ? indent : "");
  }
  return text;
}

std::string matlab_shape(const RandomArray& array) {
  const std::string& extents = array.extents;
  return fmt::format("{},{}", extents.empty() ? '1' : extents[0], extents.size() < 2 ? '1' : extents[1]);
}

// `fold` is pure and tests data. `tally` has a state, so the order of all its calls shows in the results.
std::string matlab_functions(const std::string& body) {
  std::string text;
  if (body.find("fold(") != std::string::npos)
    text += "function y = fold(p, q)\n  y = p;\n  if q > p\n    y = q - p;\n  end\nend\n";
  if (body.find("tally(") != std::string::npos) {
    text +=
        "function y = tally(p)\n  persistent total\n  if isempty(total)\n    total = 0;\n  end\n"
        "  total = total / 2 + p;\n  y = total;\nend\n";
  }
  return text;
}

std::string c_functions(const std::string& body) {
  std::string text;
  for (const std::string type : {"uint8", "int16", "int32", "single", "double"}) {
    if (body.find("fold_" + type) == std::string::npos) continue;
    text += fmt::format("static {0} fold_{1}({0} p, {0} q) {{\n  if (q > p) return q - p;\n  return p;\n}}\n",
                        c_type(type), type);
  }
  return text;
}

std::string matlab_source(const RandomProgram& program, const std::string& body) {
  std::string arguments;
  std::string results;
  std::string start;
  for (const RandomArray& array : program.arrays) {
    const bool is_written = body.find("  " + array.name + "(") != std::string::npos ||
                            body.find("  " + array.name + " =") != std::string::npos;
    if (array.is_argument) arguments += ", " + array.name;
    if (array.name == "s" || (is_written && array.name != "t")) results += ", " + array.name;
    if (!array.is_argument)
      start += fmt::format("  {} = zeros({}, '{}');\n", array.name, matlab_shape(array), array.type);
  }
  return fmt::format(
      "function [{}] = kernel({})\n  H = size(a, 1); W = size(a, 2); N = H - 2; M = W - 2;\n{}{}end\n{}",
      results.substr(2), arguments.substr(2), start, body, matlab_functions(body));
}

std::string c_source(const RandomProgram& program, const std::string& body) {
  std::string arguments;
  std::string start;
  for (const RandomArray& array : program.arrays) {
    std::string declaration = c_type(array.type) + " " + array.name;
    for (const char extent : array.is_flat ? "" : array.extents) declaration += fmt::format("[{}]", extent);
    if (array.is_flat) declaration += fmt::format("[{} * {}]", array.extents[0], array.extents[1]);
    if (array.is_argument) {
      arguments += ", " + declaration;
    } else {
      start += array.extents.empty()
                   ? fmt::format("  {} = 0;\n", declaration)
                   : fmt::format("  {0};\n  memset({1}, 0, sizeof {1});\n", declaration, array.name);
    }
  }
  return fmt::format(
      "#include <stdint.h>\n#include <string.h>\n#define MIN(x, y) ((x) < (y) ? (x) : (y))\n#define MAX(x, "
      "y) ((x) > (y) ? (x) : (y))\n"
      "{}double kernel(int H, int W{}) {{\n  const int N = H - 2, M = W - 2;\n{}{}  return s;\n}}\n",
      c_functions(body), arguments, start, body);
}

// The phrases that could stand in this one's place.
std::vector<Phrase> replacements(const Phrase& phrase) {
  std::vector<Phrase> simpler;
  for (size_t at = 0; phrase.role == Role::Block && at < phrase.parts.size(); ++at) {
    Phrase without = phrase;
    const auto gap =
        without.parts.erase(without.parts.begin() + static_cast<ptrdiff_t>(at)) - without.parts.begin();
    simpler.push_back(without);
    for (const Phrase& inner : phrase.parts[at].parts) {
      if (inner.role != Role::Block) continue;
      std::vector<Phrase>& parts = simpler.emplace_back(without).parts;
      parts.insert(parts.begin() + gap, inner.parts.begin(), inner.parts.end());
    }
  }
  if (phrase.role == Role::Value) {
    if (phrase.c != "1") simpler.push_back(same(Role::Value, "1"));
    std::copy_if(phrase.parts.begin(), phrase.parts.end(), std::back_inserter(simpler),
                 [](const Phrase& part) { return part.role == Role::Value; });
  }
  if (phrase.role == Role::Index && phrase.c != "0") simpler.push_back(same(Role::Index, "0"));
  return simpler;
}

}  // namespace

RandomProgram make_program(uint64_t seed, Numbers numbers) { return Generator(seed, numbers).make(); }

std::string to_source(const RandomProgram& program, Language language) {
  const std::string body = print(program.body, language, {}, "");
  return language == Language::C ? c_source(program, body) : matlab_source(program, body);
}

std::vector<std::string> matlab_arguments(const RandomProgram& program) {
  std::vector<std::string> arguments;
  for (const RandomArray& array : program.arrays) {
    if (array.is_argument)
      arguments.push_back(fmt::format("{}={}[{}]", array.name, array.type, matlab_shape(array)));
  }
  return arguments;
}

std::vector<RandomProgram> simpler_programs(const RandomProgram& program) {
  std::vector<RandomProgram> simpler;
  RandomProgram changed = program;
  std::vector<Phrase*> queue = {&changed.body};
  for (size_t next = 0; next < queue.size(); ++next) {
    Phrase& phrase = *queue[next];
    for (Phrase& replacement : replacements(phrase)) {
      std::swap(phrase, replacement);
      simpler.push_back(changed);
      std::swap(phrase, replacement);
    }
    for (Phrase& part : phrase.parts) queue.push_back(&part);
  }
  return simpler;
}

}  // namespace kpnc::random
