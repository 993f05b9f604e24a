#include "driver/types/types_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

namespace kpnc {
namespace {

using Json = nlohmann::ordered_json;

// In the order of their enumerators, and with the names of MATLAB's fimath.
constexpr std::array<std::string_view, 6> kRoundings = {"Floor",   "Ceiling", "Zero",
                                                        "Nearest", "Round",   "Convergent"};
constexpr std::array<std::string_view, 2> kOverflows = {"Saturate", "Wrap"};
constexpr std::array<std::string_view, 8> kFields = {"name",     "signed",   "word_length", "fraction_length",
                                                     "rounding", "overflow", "range",       "bounds"};
constexpr const char* kRunAgain =
    "The kernel, or a class or size of its arguments, has changed. Edit the file, or run `kpnc fix` again.";

std::string text_of(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string entry_text(const fix::ChosenType& variable) {
  const fixed::Quantiser& quantiser = variable.quantiser;
  return fmt::format(
      R"(    {{"name": {}, "signed": {}, "word_length": {}, "fraction_length": {}, "rounding": "{}", )"
      R"("overflow": "{}", "range": "{}", "bounds": [{:.6g}, {:.6g}]}})",
      text_of(variable.name), quantiser.type.is_signed, quantiser.type.word_length,
      quantiser.type.fraction_length, kRoundings[static_cast<size_t>(quantiser.rounding)],
      kOverflows[static_cast<size_t>(quantiser.overflow)], variable.is_proved ? "proved" : "measured",
      variable.least, variable.most);
}

class TypesReader {
 public:
  TypesReader(const std::shared_ptr<const SourceFile>& file, const fix::Survey& survey)
      : file_(file), survey_(survey), place_{file} {}

  TypesFile read() {
    const Json json = parsed();
    if (!json.is_object() || !json.contains("variables") || !json["variables"].is_array() ||
        !json.contains("version"))
      fail(R"(this is no file of types: it needs "version" and a list "variables")",
           "`kpnc fix` writes one.");
    if (json["version"] != 1)
      fail("this kpnc reads only version 1 of a file of types", "Run `kpnc fix` again.");
    std::map<std::string, size_t> rows;
    for (const fix::Row& row : survey_.rows) rows.emplace(row.name, rows.size());
    TypesFile made{fix::Types(rows.size()), std::vector<bool>(rows.size())};
    std::set<std::string> named;
    const std::string& kernel = kernel_in(survey_.original).name;
    for (const Json& entry : json["variables"]) {
      begin(entry);
      if (!named.insert(name_).second) fail(fmt::format("{} has two types", name_), "Remove one.");
      if (!rows.contains(name_))
        fail(fmt::format("{} has no floating-point value named {}", kernel, name_), kRunAgain);
      made.types[rows.at(name_)] = quantiser_of(entry);
      made.says_proved[rows.at(name_)] = entry.contains("range") && entry["range"] == "proved";
    }
    for (const fix::Row& row : survey_.rows) {
      if (!named.contains(row.name))
        throw UserError("types-file", row.location,
                        fmt::format("{} has no type for {}", file_->path, row.name), kRunAgain);
    }
    return made;
  }

 private:
  [[noreturn]] void fail(const std::string& cause, const std::string& way_out) const {
    throw UserError("types-file", place_, cause, way_out);
  }

  void move_to(size_t offset) {
    const std::string_view before = std::string_view(file_->text).substr(0, offset);
    place_.line = 1 + static_cast<int>(std::ranges::count(before, '\n'));
    place_.column = static_cast<int>(before.size() - (before.rfind('\n') + 1)) + 1;
  }

  Json parsed() {
    // The parser would keep the later of two fields with one name.
    std::vector<std::set<std::string>> open;
    const auto check = [&](int depth, Json::parse_event_t event, const Json& value) {
      if (depth > kDeepest) fail("this is nested too deeply for a file of types", "`kpnc fix` writes one.");
      if (event == Json::parse_event_t::object_start) open.emplace_back();
      if (event == Json::parse_event_t::object_end) open.pop_back();
      if (event == Json::parse_event_t::key && !open.back().insert(value.get<std::string>()).second)
        fail(fmt::format("one entry has the field {} twice", text_of(value)), "Remove one.");
      return true;
    };
    try {
      return Json::parse(file_->text, check, true, true);
    } catch (const Json::parse_error& error) {
      move_to(std::max<size_t>(error.byte, 1) - 1);
      fail("this is not valid JSON",
           "Look for a missing or spare comma, quote or bracket, and save the file as UTF-8.");
    } catch (const Json::out_of_range&) {
      fail("a number in this file is too large", "");
    }
  }

  void begin(const Json& entry) {
    if (!entry.is_object() || !entry.contains("name") || !entry["name"].is_string())
      fail(name_.empty() ? "the first variable has no name"
                         : fmt::format("the variable after {} has no name", name_),
           R"(Give it a field "name".)");
    name_ = entry["name"].get<std::string>();
    const size_t found = file_->text.find(text_of(name_), file_->text.find("\"name\"", searched_));
    if (found == std::string::npos) return;
    move_to(found);
    searched_ = found + text_of(name_).size();
  }

  int whole_number(const Json& entry, const char* field, int least, int most) const {
    const double number =
        entry.contains(field) && entry[field].is_number() ? entry[field].get<double>() : NAN;
    if (number >= least && number <= most && number == std::floor(number)) return static_cast<int>(number);
    fail(fmt::format(R"({} needs a "{}" from {} to {})", name_, field, least, most),
         "Write a whole number, without quotes.");
  }

  template <typename Choice>
  Choice choice(const Json& entry, const char* field, std::span<const std::string_view> names,
                Choice otherwise) const {
    if (!entry.contains(field)) return otherwise;
    const auto found =
        std::ranges::find(names, entry[field].is_string() ? entry[field].get<std::string>() : "");
    if (found != names.end()) return static_cast<Choice>(found - names.begin());
    fail(fmt::format(R"({} has an unknown "{}")", name_, field),
         fmt::format("Write one of: {}.", fmt::join(names, ", ")));
  }

  fixed::Quantiser quantiser_of(const Json& entry) const {
    for (const auto& field : entry.items()) {
      if (std::ranges::count(kFields, field.key()) == 0)
        fail(fmt::format("{} has an unknown field {}", name_, text_of(field.key())),
             fmt::format("The fields are: {}.", fmt::join(kFields, ", ")));
    }
    if (!entry.contains("signed") || !entry["signed"].is_boolean())
      fail(fmt::format(R"({} needs "signed")", name_), "Write true or false, without quotes.");
    return {
        {entry["signed"].get<bool>(), whole_number(entry, "word_length", 1, fix::kLongestStoredWord),
         whole_number(entry, "fraction_length", -fix::kLongestStoredFraction, fix::kLongestStoredFraction)},
        choice(entry, "rounding", kRoundings, fixed::Rounding::Nearest),
        choice(entry, "overflow", kOverflows, fixed::Overflow::Saturate)};
  }

  static constexpr int kDeepest = 16;

  const std::shared_ptr<const SourceFile> file_;
  const fix::Survey& survey_;
  Location place_;
  std::string name_;     // Of the entry that is being read.
  size_t searched_ = 0;  // Where its name ends in the text.
};

}  // namespace

std::string types_file_text(const std::string& kernel, const fix::TypeChoice& choice) {
  Json goal = Json::object();
  if (choice.goal.snr) goal["snr"] = *choice.goal.snr;
  if (choice.goal.max_error) goal["max_error"] = *choice.goal.max_error;
  std::vector<std::string> entries;
  for (const fix::ChosenType& variable : choice.variables) entries.push_back(entry_text(variable));
  return fmt::format(
      "{{\n  \"version\": 1,\n  \"kernel\": {},\n  \"goal\": {},\n  \"variables\": [\n{}\n  ]\n}}\n",
      text_of(kernel), text_of(goal), fmt::join(entries, ",\n"));
}

TypesFile parse_types_file(const std::shared_ptr<const SourceFile>& file, const fix::Survey& survey) {
  return TypesReader(file, survey).read();
}

}  // namespace kpnc
