#include "backend/c/writer.hpp"

namespace kpnc::c {

void Writer::add_line(std::string_view text) {
  if (!text.starts_with('#')) text_.append(2 * depth_, ' ');
  text_.append(text) += '\n';
}

void Writer::open_block(std::string_view head) {
  line("{}{}{{", head, head.empty() ? "" : " ");
  ++depth_;
}

void Writer::otherwise(std::string_view head) {
  --depth_;
  open("}} {}", head);
}

void Writer::close(std::string_view after) {
  ensure(depth_ > 0, "only an open block is closed");
  --depth_;
  line("}}{}", after);
}

void Writer::close_to(size_t depth) {
  while (depth_ > depth) close();
}

void Writer::blank() {
  if (!text_.empty() && !text_.ends_with("\n\n") && !text_.ends_with("{\n")) text_ += '\n';
}

void Writer::comment(std::string_view text) { line("//{}{}", text.empty() ? "" : " ", comment_text(text)); }

void Writer::quote_source(const Location& location) {
  if (!location.file || location.line == 0) return;
  std::string_view source = source_line(location);
  source.remove_prefix(std::min(source.find_first_not_of(" \t"), source.size()));
  comment(fmt::format("{}: {}", short_place(location), source));
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (byte == '"' || byte == '\\' || (byte == '?' && literal.back() == '?')) {
      literal += {'\\', character};
    } else if (byte == '\n') {
      literal += "\\n";
    } else if (byte < ' ' || byte > '~') {
      literal += fmt::format("\\{:03o}", byte);
    } else {
      literal += character;
    }
  }
  return literal + '"';
}

std::string comment_text(std::string_view text) {
  std::string safe;
  for (const char character : text) safe += static_cast<unsigned char>(character) < ' ' ? ' ' : character;
  safe.erase(safe.find_last_not_of(' ') + 1);
  // A backslash, or its trigraph, would join the next line to the comment.
  if (safe.ends_with('\\') || safe.ends_with("?\?/")) safe += " .";
  return safe;
}

std::string short_place(const Location& location) {
  if (!location.file) return "";
  const std::string name = location.file->path.substr(location.file->path.rfind('/') + 1);
  return location.line == 0 ? name : fmt::format("{}:{}", name, location.line);
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) text.append(&part == parts.data() ? "" : separator).append(part);
  return text;
}

}  // namespace kpnc::c
