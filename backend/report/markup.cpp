#include "backend/report/markup.hpp"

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
    // XML has no place for these two.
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

}  // namespace kpnc
