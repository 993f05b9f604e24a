#include "backend/report/page/frame.hpp"

#include <fmt/core.h>

#include "backend/files.hpp"
#include "backend/report/markup.hpp"

namespace kpnc {
namespace {

std::string joined_files(const std::vector<std::string_view>& names) {
  std::string text;
  for (const std::string_view name : names) text += embedded_file(fmt::format("runtime/report/{}", name));
  return text;
}

}  // namespace

std::string page_html(const PageFrame& frame) {
  const std::string script = frame.scripts.empty() ? ""
                                                   : fmt::format("<script type=\"module\">\n{}</script>\n",
                                                                 joined_files(frame.scripts));
  return fmt::format(
      fmt::runtime(embedded_file("runtime/report/page.html")), fmt::arg("name", escape_markup(frame.name)),
      fmt::arg("headline", escape_markup(frame.headline)), fmt::arg("command", escape_markup(frame.command)),
      fmt::arg("source", frame.source), fmt::arg("content", frame.content),
      fmt::arg("style", joined_files({"page.css"}) + joined_files(frame.styles)), fmt::arg("script", script));
}

}  // namespace kpnc
