#include "driver/operators/trial.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <sstream>

#include "backend/c/writer.hpp"
#include "driver/operators/checks.hpp"

namespace kpnc::operator_test {

uint64_t Encoding::word_of(const Value& value) const {
  uint64_t word = 0;
  store_value(type, value, reinterpret_cast<std::byte*>(&word), static_cast<size_t>(type.bytes()));
  if (is_whole && type.is_float()) word = static_cast<uint64_t>(static_cast<int64_t>(value.as_float()));
  return word & static_cast<uint64_t>(Range::of_bits(bits).high);
}

Value Encoding::value_of(uint64_t word) const {
  if (!is_whole)
    return load_value(type, reinterpret_cast<const std::byte*>(&word), static_cast<size_t>(type.bytes()));
  if (!type.is_signed() && !type.is_float()) return {word};
  const int64_t number = static_cast<int64_t>(word << (64 - bits)) >> (64 - bits);
  return type.is_float() ? Value::of_float(static_cast<double>(number)) : Value::of_int(number);
}

bool Encoding::is_same(const Value& a, const Value& b) const {
  if (!type.is_float()) return a.bits == b.bits;
  return is_whole ? a.as_float() == b.as_float()
                  : a.bits == b.bits || (std::isnan(a.as_float()) && std::isnan(b.as_float()));
}

void Trial::fail(const std::string& cause, const std::string& way_out) const {
  throw WrongOperator("wrong-operator", implementation.location,
                      fmt::format("{}, for the operator {}, {}", title, custom.name, cause), way_out);
}

std::string Trial::argument_words() const {
  std::string text;
  for (const Values& arguments : calls) {
    for (size_t at = 0; at < arguments.size(); ++at)
      text += fmt::format("{:x}\n", encodings[at].word_of(arguments[at]));
  }
  return text;
}

void Trial::compare(const std::string& result_words, const std::string& way_out) const {
  std::istringstream words(result_words);
  for (const Values& arguments : calls) {
    std::vector<ExprPtr> constants;
    for (const Value& value : arguments)
      constants.push_back(make_constant(encodings[constants.size()].type, value));
    const std::vector<ExprPtr> wanted = definition_on(custom, constants);
    for (size_t at = 0; at < wanted.size(); ++at) {
      const Encoding& encoding = encodings[arguments.size() + at];
      std::string word = "nothing";
      words >> word;
      uint64_t bits = 0;
      const bool is_number =
          std::from_chars(word.data(), word.data() + word.size(), bits, 16).ptr == word.data() + word.size();
      if (is_number && encoding.is_same(encoding.value_of(bits), wanted[at]->value)) continue;
      std::vector<std::string> given;
      for (const ExprPtr& constant : constants)
        given.push_back(fmt::format("{} = {}", custom.arguments[given.size()].name, to_string(constant)));
      fail(fmt::format("gives {} = {} where the definition gives {}, on {}", custom.results[at].name,
                       is_number ? to_string(encoding.type, encoding.value_of(bits)) : word,
                       to_string(wanted[at]), c::join(given)),
           way_out);
    }
  }
}

std::vector<Variable> ports_of(const CustomOperator& custom) {
  std::vector<Variable> ports = custom.arguments;
  ports.insert(ports.end(), custom.results.begin(), custom.results.end());
  return ports;
}

}  // namespace kpnc::operator_test
