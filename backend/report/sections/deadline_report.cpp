#include "backend/report/sections/deadline_report.hpp"

#include <fmt/format.h>
#include <isl/ast_build.h>

#include <algorithm>
#include <array>
#include <map>
#include <sstream>
#include <tuple>

#include "backend/report/figures/cost_plot.hpp"
#include "backend/report/places.hpp"
#include "model/network/deadline_plan.hpp"
#include "model/support/table.hpp"

namespace kpnc {
namespace {

constexpr unsigned long kListingBudget = 3'000'000;

// By Technique.
constexpr std::array kTechniqueFields = {"retiming_alone", "striping_alone", "both"};

void add_fields(ReportSection& section, const std::string& place, const Cost& cost) {
  section.fields.insert(section.fields.end(), {{place + "/period", cost.period},
                                               {place + "/cycles", cost.cycles},
                                               {place + "/time", cost.time()},
                                               {place + "/code_size", cost.code_size}});
}

ReportSection cost_section(const DeadlinePlan& plan) {
  ReportSection section{.title = "Timing",
                        .legend =
                            "The period is the delay of the critical path, in the units of --delay, and time "
                            "is period times cycles. Code size counts operations. Retiming moves registers "
                            "to shorten the period; striping runs iterations side by side.",
                        .is_asked_for = true};
  std::vector<TableRow> rows = {{"design", "period", "cycles", "time", "code size"}};
  const auto add_row = [&](std::string_view label, std::string_view field, const Cost& cost) {
    add_fields(section, field.empty() ? "/timing" : fmt::format("/timing/{}", field), cost);
    rows.push_back({std::string(label), std::to_string(cost.period), std::to_string(cost.cycles),
                    std::to_string(cost.time()), std::to_string(cost.code_size)});
    if (plan.deadline && cost.time() > *plan.deadline) rows.back().emplace_back("too slow");
  };
  add_row("emitted", "", plan.emitted);
  add_row("as written", "original", plan.original);
  for (const Alternative& alternative : plan.alternatives)
    add_row(label_of(alternative.technique), kTechniqueFields[static_cast<size_t>(alternative.technique)],
            alternative.best);
  if (plan.deadline) add_row("both, greedily", "greedy", plan.greedy);
  section.lines = {ReportTable{rows}};
  if (!plan.deadline) return section;

  const std::string search = plan.is_exhaustive ? "exhaustive" : "greedy";
  section.lines.insert(section.lines.begin(),
                       fmt::format("deadline {}, by {} search", *plan.deadline, search));
  section.fields.push_back({"/timing/deadline", *plan.deadline});
  section.fields.push_back({"/timing/search", search});
  if (!plan.nests.empty()) section.figure = draw_costs(plan);
  return section;
}

std::string vector_text(const std::vector<int64_t>& vector) {
  return fmt::format("({})", fmt::join(vector, ","));
}

std::string recurrences_text(const Recurrences& recurrences) {
  if (recurrences.distances.empty()) return "no iteration depends on another";
  std::string text = "dependence distances";
  for (const std::vector<int64_t>& distance : recurrences.distances) text += ' ' + vector_text(distance);
  return text + ", schedule vector " + vector_text(recurrences.schedule);
}

std::vector<std::string> names_of(const std::vector<Counter>& counters) {
  std::vector<std::string> names;
  for (const Counter& counter : counters)
    names.push_back((counter.is_descending ? "minus_" : "") + counter.name);
  return names;
}

// "2 mul (line 8), add (line 9)"
std::string operations_text(const Kernel& kernel, const std::vector<ExprPtr>& operations) {
  std::map<std::tuple<int, std::string, std::string>, int> counts;  // By line, name and place.
  for (const ExprPtr& expr : operations) {
    const std::string_view name =
        expr->op == Op::Call ? kernel.functions[expr->slot].name : name_of(expr->op);
    ++counts[{expr->location.line, std::string(name), place_in(kernel, expr->location)}];
  }
  std::vector<std::string> parts;
  for (const auto& [kind, count] : counts) {
    const auto& [line, name, place] = kind;
    parts.push_back((count > 1 ? fmt::format("{} ", count) : "") + name +
                    (line > 0 ? fmt::format(" ({})", place) : ""));
  }
  return parts.empty() ? "only registers" : fmt::format("{}", fmt::join(parts, ", "));
}

// "stage 0 in lanes 0-3, stage 1 in lane 0"
std::string work_text(const Phase& phase, const Striping& striping) {
  std::vector<std::string> parts;
  for (size_t stage = 0; stage < phase.lanes.size(); ++stage) {
    const std::vector<int64_t>& lanes = phase.lanes[stage];
    if (lanes.empty()) continue;
    std::string& text = parts.emplace_back(fmt::format("stage {}", stage));
    if (striping.factor == 1) continue;
    const bool is_range = lanes.size() > 1 && lanes.back() - lanes[0] + 1 == std::ssize(lanes);
    text += is_range ? fmt::format(" in lanes {}-{}", lanes[0], lanes.back())
                     : fmt::format(" in lane{} {}", lanes.size() > 1 ? "s" : "", fmt::join(lanes, " "));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

// The process's loops as C, with the prologue, the steady state and the epilogue apart.
std::string listing_of(const NestPlan& nest, const Process& process) {
  isl::union_map order = isl::union_map::empty(isl_context());
  for (const Phase& phase : nest.phases)
    order = order.unite(phase.firings.identity().set_domain_tuple(phase.name));
  isl::id_list counters(isl_context(), 0);
  for (const std::string& name : names_of(process.counters))
    counters = counters.add(own(isl_id_alloc(isl_context().get(), name.c_str(), nullptr)));
  return own(isl_ast_build_set_iterators(isl::ast_build(isl_context()).release(), counters.release()))
      .node_from_schedule_map(order)
      .to_C_str();
}

void add_emitted_code(const Kernel& kernel, const NestPlan& nest, const Process& process,
                      std::vector<ReportLine>& lines) {
  std::istringstream code(within_budget(kListingBudget, [&] {
                            return listing_of(nest, process);
                          }).value_or("(the loops are too intricate to list)"));
  ReportListing listing;
  for (std::string line; std::getline(code, line);) listing.lines.push_back(line);
  lines.emplace_back(listing);

  std::vector<TableRow> rows = {{"phase", "operations", "runs"}};
  for (const Phase& phase : nest.phases)
    rows.push_back({phase.name, std::to_string(phase.operations), work_text(phase, process.striping)});
  lines.emplace_back(ReportTable{.rows = rows, .indent = 2});
  for (size_t stage = 0; stage < nest.stages.size(); ++stage)
    lines.emplace_back(fmt::format("  stage {}: {}", stage, operations_text(kernel, nest.stages[stage])));

  IndexSyntax syntax{.counters = names_of(process.counters)};
  syntax.counters.insert(syntax.counters.end(), {"lane", "stage"});
  std::vector<std::string> iteration;
  for (const IndexExpr& counter : nest.iteration) iteration.push_back(to_string(counter, syntax));
  lines.emplace_back(fmt::format("  each stage and lane runs the source's iteration ({}) = ({})",
                                 fmt::join(names_of(nest.counters), ", "), fmt::join(iteration, ", ")));
}

ReportSection nest_section(const Network& network, size_t number) {
  const NestPlan& nest = network.deadline_plan->nests[number];
  const Process& process = *std::ranges::find(network.processes, nest.process, &Process::name);
  const std::string place = fmt::format("/timing/nests/{}", number);
  ReportSection section{
      fmt::format("The nest at {}, process {}", place_in(network.kernel, nest.location), nest.process)};
  section.fields = {{place + "/process", nest.process},
                    {place + "/line", int64_t{nest.location.line}},
                    {place + "/uniform", !nest.obstacle},
                    {place + "/stages", static_cast<int64_t>(nest.stages.size())},
                    {place + "/factor", process.striping.factor},
                    {place + "/offset", process.striping.offset}};
  add_fields(section, place, nest.cost);
  section.is_asked_for = true;
  std::vector<ReportLine>& lines = section.lines;
  lines.emplace_back(fmt::format("period {}, cycles {}, code size {}", nest.cost.period, nest.cost.cycles,
                                 nest.cost.code_size));
  if (nest.as_written) lines.emplace_back(recurrences_text(*nest.as_written));
  if (nest.obstacle)
    lines.emplace_back(
        fmt::format("{}: {}", place_in(network.kernel, nest.obstacle->location), nest.obstacle->text));

  const std::vector<std::string> counters = names_of(nest.counters);
  if (nest.stages.size() > 1) {
    std::vector<int64_t> vector(counters.size());
    vector[nest.shift.loop] = nest.shift.steps;
    lines.emplace_back(fmt::format("retimed by {} into {} stages: {}", vector_text(vector),
                                   nest.stages.size(), recurrences_text(*nest.as_retimed)));
    section.fields.push_back({place + "/retimed_loop", counters[nest.shift.loop]});
  }
  if (const Striping& striping = process.striping; striping.factor > 1) {
    lines.emplace_back(fmt::format("striped along {} with factor {} and offset {}", counters[striping.loop],
                                   striping.factor, striping.offset));
    section.fields.push_back({place + "/striped_loop", counters[striping.loop]});
  }
  if (nest.stages.size() == 1 && process.striping.factor == 1) return section;
  add_emitted_code(network.kernel, nest, process, lines);
  return section;
}

}  // namespace

std::vector<ReportSection> deadline_sections(const Network& network) {
  if (!network.deadline_plan) return {};
  std::vector<ReportSection> sections = {cost_section(*network.deadline_plan)};
  for (size_t nest = 0; nest < network.deadline_plan->nests.size(); ++nest)
    sections.push_back(nest_section(network, nest));
  return sections;
}

}  // namespace kpnc
