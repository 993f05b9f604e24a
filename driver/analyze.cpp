#include <cstdio>

#include "backend/report/report.hpp"
#include "driver/commands.hpp"
#include "driver/compilation.hpp"

namespace kpnc {
namespace {

// What the analyses beside the network's own have to say.
std::vector<ReportSection> sections_of(Compilation& /*compilation*/) { return {}; }

struct Format {
  const char* name;
  std::string (*print)(Compilation&);
};

constexpr Format kFormats[] = {
    {"text", [](Compilation& it) { return text_report(it.network(), sections_of(it)); }},
    {"json", [](Compilation& it) { return json_report(it.network(), sections_of(it)); }},
    {"dot", [](Compilation& it) { return dot_report(it.network()); }},
};

}  // namespace

std::vector<std::string> report_formats() {
  std::vector<std::string> names;
  for (const Format& format : kFormats) names.emplace_back(format.name);
  return names;
}

int analyze_command(const Options& options) {
  Compilation compilation(options);
  for (const Format& format : kFormats) {
    if (format.name != options.format) continue;
    const std::string report = format.print(compilation);
    if (!options.destination.empty()) {
      write_atomically(options.destination, report);
    } else if (std::fwrite(report.data(), 1, report.size(), stdout) != report.size() ||
               std::fflush(stdout) != 0) {
      throw UserError({}, "cannot write the report to standard output");
    }
  }
  return 0;
}

}  // namespace kpnc
