// The sections of a report as HTML.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "backend/report/page/source_pane.hpp"
#include "backend/report/report.hpp"

namespace kpnc {

// The sections that an option asked for come first, and the notes last. A place in the source becomes a link,
// and so does a cell that names a process or a channel in `ids_by_name`.
std::string report_pane(std::vector<ReportSection> sections, const std::vector<Note>& notes,
                        const SourcePane& source, const std::map<std::string, std::string>& ids_by_name = {});

}  // namespace kpnc
