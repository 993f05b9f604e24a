#include "tests/matlab/support.hpp"

#include <fmt/format.h>

#include <cmath>

#include "analysis/dependences/dataflow.hpp"
#include "model/region/verify_regions.hpp"
#include "model/run/interpreter.hpp"
#include "model/run/region_interpreter.hpp"
#include "model/scalar/arithmetic.hpp"
#include "transform/region/plan_regions.hpp"

namespace kpnc::matlab::testing {
namespace {

const ParameterValues kSizes = {{"N", 8}, {"H", 3}, {"W", 4}, {"n", 3}};

ArgumentSpec argument(const std::string& name, const Type& type, int64_t rows,
                      const std::vector<double>& numbers) {
  const auto bytes = static_cast<size_t>(type.bytes());
  std::vector<std::byte> elements(numbers.size() * bytes);
  for (size_t at = 0; at < numbers.size(); ++at)
    store_value(type, make_number(type, numbers[at])->value, &elements[at * bytes], bytes);
  return {name, type, name == "s", false, {rows, static_cast<int64_t>(numbers.size()) / rows}, elements};
}

std::vector<ArgumentSpec> arguments() {
  return {argument("x", Kind::F64, 1, {3, 1, 4, 1, 5, 9, 2, 6}),
          argument("A", Kind::F64, 3, {2, 9, 6, 7, 4, 0, 1, 5, 11, 8, 3, 10}),
          argument("u", Kind::U8, 2, {0, 20, 50, 200, 100, 7, 150, 255}),
          argument("s", Kind::U16, 1, {'h', 'e', 'l', 'l', 'o'}), argument("n", Kind::F64, 1, {3})};
}

double number_at(const std::vector<std::byte>& elements, const Type& type, int64_t at) {
  const auto bytes = static_cast<size_t>(type.bytes());
  const Value value = load_value(type, &elements[static_cast<size_t>(at) * bytes], bytes);
  return apply(Op::Convert, Kind::F64, type, {&value, 1}).as_float();
}

std::string element_text(const RunData& data, const Binding& result, int64_t at) {
  const double real = number_at(data.arrays.at(*result.array), result.type, at);
  const double imaginary =
      result.imaginary ? number_at(data.arrays.at(*result.imaginary), result.type, at) : 0;
  if (result.is_text) return {static_cast<char>(real)};
  if (!std::isfinite(real)) return std::isnan(real) ? "NaN" : real > 0 ? "Inf" : "-Inf";
  return fmt::format("{:.6g}", real + 0.0) + (imaginary == 0 ? "" : fmt::format("{:+.6g}i", imaginary));
}

std::string literal(const RunData& data, const Binding& result, std::vector<int64_t> shape) {
  if (shape.empty()) return element_text(data, result, 0);
  int64_t count = 1;
  for (const int64_t extent : shape) count *= extent;
  if (count == 0) return fmt::format("zeros({})", fmt::join(shape, ", "));
  std::vector<std::string> pages;
  for (int64_t first = 0; first < count; first += shape[0] * shape[1]) {
    std::string page;
    for (int64_t row = 0; row < shape[0]; ++row) {
      for (int64_t column = 0; column < shape[1]; ++column) {
        page += (column > 0 ? (result.is_text ? "" : " ")
                 : row > 0  ? "; "
                            : "") +
                element_text(data, result, first + row + column * shape[0]);
      }
    }
    pages.push_back(result.is_text || count == 1 ? page : "[" + page + "]");
  }
  return pages.size() == 1 ? pages[0] : fmt::format("cat(3, {})", fmt::join(pages, ", "));
}

std::shared_ptr<SourceFile> file_of(const std::string& text) {
  return std::make_shared<SourceFile>(SourceFile{"kernel.m", text});
}

std::string with_heading(const std::string& body) {
  return "function y = kernel(x, A, u, s, n)\n" + body + "\nend\n";
}

FrontendOptions options_for(Sizes sizes) {
  FrontendOptions options{arguments()};
  if (sizes == Sizes::Symbolic) {
    options.arguments[0] = {.name = "x", .shape = {1, "N"}};
    options.arguments[1] = {.name = "A", .shape = {"H", "W"}};
    options.arguments[4] = {.name = "n"};
  }
  return options;
}

RunData inputs_of(const Kernel& kernel) {
  RunData inputs;
  for (const std::string& name : kernel.parameters) inputs.parameters[name] = kSizes.at(name);
  const std::vector<ArgumentSpec> given = arguments();
  for (size_t at = 0; at < kernel.arguments.size(); ++at) {
    if (kernel.arguments[at].array) inputs.arrays[*kernel.arguments[at].array] = *given[at].elements;
  }
  return inputs;
}

std::string result_text(const Kernel& kernel, const RunData& outputs) {
  const Binding& result = kernel.results.at(0);
  std::vector<int64_t> shape;
  for (const IndexExpr& extent : extents_of(kernel, *result.array))
    shape.push_back(evaluate(at_sizes(extent, outputs.parameters)));
  const std::string text = literal(outputs, result, shape);
  if (result.is_text) return "'" + text + "'";
  return result.type == Kind::F64 ? text : fmt::format("{}({})", result.type.name(), text);
}

}  // namespace

Program lower(const std::string& text, const FrontendOptions& options) {
  return read_program(file_of(text), options);
}

Program lower_body(const std::string& body, Sizes sizes) {
  return lower(with_heading(body), options_for(sizes));
}

std::string run(Program program) {
  Kernel& kernel = program.kernel;
  kernel.context = find_dataflow(program).kernel.context;
  const RunData inputs = inputs_of(kernel);
  RunData outputs = interpret(program, inputs);
  outputs.parameters = inputs.parameters;
  return result_text(kernel, outputs);
}

LoweredKernel lower_as_users_do(const std::string& body, Sizes sizes) {
  return read_kernel(file_of(with_heading(body)), options_for(sizes));
}

RegionTree lower_to_regions(const std::string& body, Sizes sizes) {
  return read_regions(file_of(with_heading(body)), options_for(sizes));
}

std::string run(const LoweredKernel& lowered) {
  if (const Program* program = std::get_if<Program>(&lowered)) return run(*program);
  const auto& tree = std::get<RegionTree>(lowered);
  verify(tree, "front-end");
  const RunData inputs = inputs_of(tree.kernel);
  const std::string text = result_text(tree.kernel, interpret(tree, {&inputs, 1})[0]);
  const RegionTree planned = plan_regions(tree);
  verify(planned, "plan-regions");
  PlanCounts counts;
  const std::string as_planned =
      result_text(tree.kernel, interpret_as_planned(planned, {&inputs, 1}, counts)[0]);
  return text == as_planned ? text : text + ", but as planned " + as_planned;
}

}  // namespace kpnc::matlab::testing
