#include "model/support/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/support/limits.hpp"
#include "model/support/read_bytes.hpp"

namespace kpnc {
namespace {

// Blanks as wide as the text: tabs stay tabs, and UTF-8 continuation bytes take no room.
std::string blanks_under(std::string_view text) {
  std::string blanks;
  for (const char byte : text) {
    if ((static_cast<unsigned char>(byte) & 0xC0U) != 0x80U) blanks += byte == '\t' ? '\t' : ' ';
  }
  return blanks;
}

std::string place(const Location& location) {
  if (!location.file) return "kpnc";
  if (location.line == 0) return location.file->path;
  return fmt::format("{}:{}:{}", location.file->path, location.line, std::max(location.column, 1));
}

}  // namespace

std::shared_ptr<const SourceFile> read_source(const std::string& path) {
  return std::make_shared<SourceFile>(SourceFile{path, read_bytes(path, limits::kSourceBytes)});
}

std::string_view source_line(const Location& location) {
  if (!location.file || location.line < 1) return {};
  std::string_view rest = location.file->text;
  for (int line = 1; line < location.line; ++line) {
    const size_t end = rest.find_first_of("\r\n");
    if (end == std::string_view::npos) return {};
    rest.remove_prefix(end + (rest.substr(end, 2) == "\r\n" ? 2 : 1));
  }
  return rest.substr(0, rest.find_first_of("\r\n"));
}

std::string_view severity_text(Severity severity) {
  constexpr std::string_view kTexts[] = {"note", "warning", "error", "internal error"};
  return kTexts[static_cast<size_t>(severity)];
}

std::string render_diagnostic(DiagnosticName name, const Location& location, std::string_view cause,
                              std::string_view way_out) {
  std::string text =
      fmt::format("{}: {}: {} [{}]\n", place(location), severity_text(name->severity), cause, name->name);
  if (std::string_view line = source_line(location); !line.empty()) {
    // Of a very long line, only the part around the caret.
    constexpr size_t kReach = 200;
    const size_t column = std::min(static_cast<size_t>(std::max(location.column, 1) - 1), line.size());
    const size_t before_caret = std::min(column, kReach);
    line = line.substr(column - before_caret, 2 * kReach);
    text += fmt::format("  {}\n  {}^\n", line, blanks_under(line.substr(0, before_caret)));
  }
  if (!way_out.empty()) text += fmt::format("  {}\n", way_out);
  return text;
}

UserError::UserError(DiagnosticName name, Location location, std::string cause, std::string way_out)
    : std::runtime_error(render_diagnostic(name, location, cause, way_out)),
      name(name),
      location(std::move(location)),
      cause(std::move(cause)),
      way_out(std::move(way_out)) {}

void ensure(bool holds, std::string_view invariant) {
  if (!holds) throw InternalError(fmt::format("broken invariant: {}", invariant));
}

}  // namespace kpnc
