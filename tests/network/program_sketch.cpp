#include "tests/network/program_sketch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "model/program/verify_program.hpp"

namespace kpnc::test {
namespace {

constexpr std::string_view kElementCounters = "ijk";

// "i, j" as {"i", "j"}
std::vector<std::string> items_of(const std::string& list) {
  std::vector<std::string> items;
  std::istringstream text(list);
  for (std::string item; std::getline(text >> std::ws, item, ',');) items.push_back(item);
  return items;
}

}  // namespace

ProgramSketch::ProgramSketch(const Sizes& sizes, const Type& element)
    : builder_(Kernel{.name = "sketch"}),
      element_(element),
      line_{std::make_shared<SourceFile>(SourceFile{"sketch", ""}), 1} {
  Kernel& kernel = builder_.kernel();
  for (const auto& [name, value] : sizes) {
    size_names_.push_back(name);
    if (value) {
      fixed_[name] = *value;
    } else {
      kernel.parameters.push_back(name);
      kernel.context = kernel.context.intersect(parameter_aff(name).ge_set(constant_aff(0)));
    }
  }
}

void ProgramSketch::local(const std::string& name, const std::string& extents) {
  Array array{.name = name, .type = element_};
  for (const std::string& extent : items_of(extents))
    array.dimensions.push_back({constant_aff(1), highest(from_counters("[" + extent + "]").range(), 0)});
  builder_.add_array(array);
}

void ProgramSketch::input(const std::string& name, const std::string& extents) {
  local(name, extents);
  builder_.kernel().arrays.back().is_input = true;
  builder_.kernel().arguments.push_back({.name = name, .type = element_, .array = array_named(name)});
}

void ProgramSketch::output(const std::string& name, const std::string& extents) {
  local(name, extents);
  builder_.kernel().arrays.back().is_output = true;
  builder_.kernel().results.push_back({.name = name, .type = element_, .array = array_named(name)});
}

void ProgramSketch::input_and_output(const std::string& name, const std::string& extents) {
  input(name, extents);
  builder_.kernel().arrays.back().is_output = true;
  builder_.kernel().results.push_back(builder_.kernel().arguments.back());
}

void ProgramSketch::loops(const std::string& counters, const std::string& condition, const Body& body,
                          LoopOrigin origin) {
  const size_t outer = counters_.size();
  for (const std::string& counter : items_of(counters)) {
    counters_.push_back(counter);
    // A loop from its own counter to its own counter has no bounds. The condition supplies them.
    const isl::pw_aff itself = coordinate(counters_.size(), counters_.size() - 1);
    builder_.open_loop(counter, itself, itself, 1, origin);
  }
  builder_.open_if(from_counters("[] : " + condition).domain());
  body();
  builder_.close_if();
  for (; counters_.size() > outer; counters_.pop_back()) builder_.close_loop();
}

void ProgramSketch::over_elements(const std::string& array, const Body& body) {
  const std::vector<Dimension> dimensions = builder_.kernel().arrays[array_named(array)].dimensions;
  const size_t outer = counters_.size();
  for (size_t at = dimensions.size(); at-- > 0;) {
    counters_.emplace_back(1, kElementCounters.at(at));
    builder_.open_loop(counters_.back(), constant_aff(1), dimensions[at].extent, 1, LoopOrigin::WholeArray);
  }
  body();
  for (; counters_.size() > outer; counters_.pop_back()) builder_.close_loop();
}

Term ProgramSketch::operator()(const std::string& element) {
  const auto [array, subscripts, where] = parse(element);
  return make_op(Op::Select, {builder_.test(where), builder_.read(array, subscripts, line_, where),
                              make_constant(element_)});
}

void ProgramSketch::set(const std::string& element, const Term& value) {
  const Element written = parse(element);
  builder_.emit({{written.array, written.subscripts, value.to(element_).expr, line_}}, {}, line_);
  ++line_.line;
}

void ProgramSketch::fill(const std::string& array, const Term& value) {
  over_elements(array, [&] { set(whole_element(array), value); });
}

void ProgramSketch::copy(const std::string& to, const std::string& from) {
  over_elements(to, [&] { set(whole_element(to), (*this)(whole_element(from))); });
}

Program ProgramSketch::finish() const {
  Program program = ProgramBuilder(builder_).finish();
  verify(program, "the sketch");
  return program;
}

size_t ProgramSketch::array_named(const std::string& name) const {
  const std::vector<Array>& arrays = builder_.kernel().arrays;
  const auto found = std::ranges::find(arrays, name, &Array::name);
  ensure(found != arrays.end(), "the sketch has declared " + name);
  return static_cast<size_t>(found - arrays.begin());
}

// "y[i, j]", for use inside over_elements.
std::string ProgramSketch::whole_element(const std::string& array) const {
  const size_t rank = builder_.kernel().arrays[array_named(array)].dimensions.size();
  return fmt::format("{}[{}]", array, fmt::join(kElementCounters.substr(0, rank), ", "));
}

// { [the open loops' counters] -> range }, at the fixed sizes.
isl::map ProgramSketch::from_counters(const std::string& range) const {
  const std::string text = fmt::format("[{}] -> {{ [{}] -> {} }}", fmt::join(size_names_, ", "),
                                       fmt::join(counters_, ", "), range);
  return fix_parameters(isl::map(isl_context(), text), fixed_);
}

ProgramSketch::Element ProgramSketch::parse(const std::string& element) const {
  const size_t bracket = std::min(element.find('['), element.size());
  const isl::map touched = from_counters(bracket < element.size() ? element.substr(bracket) : "[]");
  Element parsed{array_named(element.substr(0, bracket)), {}, touched.domain().coalesce()};
  const isl::pw_multi_aff subscripts = touched.as_pw_multi_aff();
  for (unsigned at = 0; at < touched.range_tuple_dim(); ++at)
    parsed.subscripts.push_back(subscripts.at(static_cast<int>(at)));
  return parsed;
}

}  // namespace kpnc::test
