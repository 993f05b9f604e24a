// The page of a kernel that has no network to draw: its source beside its report.
#include "backend/report/page/frame.hpp"
#include "backend/report/page/report_pane.hpp"
#include "backend/report/region_report.hpp"

namespace kpnc {
namespace {

std::string plain_page(const Kernel& kernel, const SourcePane& source, const std::string& summary,
                       const std::vector<ReportSection>& sections, const std::string& command) {
  return page_html(
      {kernel.name, summary, command, source.html(), report_pane(sections, kernel.notes, source)});
}

}  // namespace

std::string html_report(const Kernel& kernel, const std::string& summary,
                        const std::vector<ReportSection>& sections, const std::string& command) {
  return plain_page(kernel, SourcePane(kernel), summary, sections, command);
}

std::string html_report(const RegionPlan& plan, const std::vector<ReportSection>& more,
                        const std::string& command) {
  SourcePane source(plan.tree.kernel);
  source.add(plan.tree.cause.location);
  for_each_region(plan.tree.body, [&](const Region& region) { source.add(region.location); });
  return plain_page(plan.tree.kernel, source, headline(plan), region_sections(plan, more), command);
}

}  // namespace kpnc
