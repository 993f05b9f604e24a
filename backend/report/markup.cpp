#include "backend/report/markup.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace kpnc {

std::string printable(std::string_view bytes) {
  constexpr std::string_view kReplacement = "\uFFFD";
  const std::string quoted =
      nlohmann::json(bytes).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  std::string text;
  for (const char byte : nlohmann::json::parse(quoted).get<std::string>()) {
    if (static_cast<unsigned char>(byte) < ' ' && byte != '\t') {
      text += kReplacement;
    } else {
      text += byte;
    }
    // XML forbids U+FFFE and U+FFFF.
    if (text.ends_with("\xEF\xBF\xBE") || text.ends_with("\xEF\xBF\xBF")) text.back() = kReplacement.back();
  }
  return text;
}

std::string escape_markup(std::string_view bytes) {
  std::string text;
  for (const char byte : printable(bytes)) {
    switch (byte) {
      case '&': text += "&amp;"; break;
      case '<': text += "&lt;"; break;
      case '>': text += "&gt;"; break;
      case '"': text += "&quot;"; break;
      default: text += byte;
    }
  }
  return text;
}

std::string link_html(std::string_view id, std::string_view label) {
  return "<a href=\"#" + escape_markup(id) + "\">" + escape_markup(label) + "</a>";
}

bool is_name_byte(char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || (byte >= '0' && byte <= '9') ||
         byte == '_';
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  if (text.starts_with("\uFEFF")) text.remove_prefix(3);
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + (text.substr(end, 2) == "\r\n" ? 2 : 1), text.size()));
  }
  return lines;
}

}  // namespace kpnc
