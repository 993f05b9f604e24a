// What `kpnc analyze` prints for a kernel that is a tree of regions, and so has no network.
#pragma once

#include "backend/report/report.hpp"
#include "model/region/region_plan.hpp"

namespace kpnc {

// "a tree of regions with 2 static nests and 1 parallel loop"
std::string headline(const RegionPlan& plan);
std::vector<ReportSection> region_sections(const RegionPlan& plan,
                                           const std::vector<ReportSection>& more = {});

std::string text_report(const RegionPlan& plan, const std::vector<ReportSection>& more = {});
// It has the fields of a network without processes, too.
std::string json_report(const RegionPlan& plan, const std::vector<ReportSection>& more = {});
std::string html_report(const RegionPlan& plan, const std::vector<ReportSection>& more,
                        const std::string& command);

}  // namespace kpnc
