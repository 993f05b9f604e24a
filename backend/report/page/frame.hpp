// The frame of every page: a header with the command, then the source beside the page's own content.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kpnc {

struct PageFrame {
  // These three are plain text.
  std::string name;
  std::string headline;
  std::string command;
  // These two are HTML.
  std::string source;
  std::string content;
  // Files of runtime/report/ that the page takes in, besides page.css.
  std::vector<std::string_view> styles;
  std::vector<std::string_view> scripts;
};

std::string page_html(const PageFrame& frame);

}  // namespace kpnc
