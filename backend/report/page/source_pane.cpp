#include "backend/report/page/source_pane.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "backend/report/markup.hpp"

namespace kpnc {
namespace {

std::string file_name(const SourceFile& file) { return std::filesystem::path(file.path).filename().string(); }

std::string id_of_line(size_t file, std::string_view line) {
  return file == 0 ? fmt::format("line-{}", line) : fmt::format("file{}-line-{}", file + 1, line);
}

// The digits that follow `prefix` at the start of the text, if any do.
std::string_view number_after(std::string_view prefix, std::string_view text) {
  if (!text.starts_with(prefix)) return {};
  text.remove_prefix(prefix.size());
  return text.substr(0, text.find_first_not_of("0123456789"));
}

}  // namespace

SourcePane::SourcePane(const Kernel& kernel) {
  add(kernel.location);
  for (const Note& note : kernel.notes) add(note.location);
}

std::optional<size_t> SourcePane::number_of(const SourceFile& file) const {
  const auto found = std::ranges::find(files_, file.path, &SourceFile::path);
  return found == files_.end() ? std::nullopt : std::optional(static_cast<size_t>(found - files_.begin()));
}

std::string SourcePane::add(const Location& location) {
  if (!location.file) return "";
  const size_t number = number_of(*location.file).value_or(files_.size());
  if (number == files_.size()) files_.push_back(location.file);
  return location.line > 0 ? id_of_line(number, std::to_string(location.line)) : "";
}

std::string SourcePane::place_text(const Location& location) const {
  return !location.file || number_of(*location.file) == 0
             ? fmt::format("line {}", location.line)
             : fmt::format("{}:{}", file_name(*location.file), location.line);
}

std::string SourcePane::link_to_line(std::string_view number) const {
  return files_.empty() || number == "0" ? escape_markup(number) : link_html(id_of_line(0, number), number);
}

std::string SourcePane::with_links(std::string_view text) const {
  std::vector<std::pair<std::string, size_t>> prefixes;  // Each with the file whose lines it names.
  if (!files_.empty()) prefixes = {{"line ", 0}, {"Line ", 0}};
  for (size_t file = 0; file < files_.size(); ++file)
    prefixes.emplace_back(file_name(*files_[file]) + ':', file);

  std::string html;
  size_t done = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (at < done || (at > 0 && is_name_byte(text[at - 1]))) continue;
    for (const auto& [prefix, file] : prefixes) {
      const std::string_view number = number_after(prefix, text.substr(at));
      const bool is_ambiguous = prefix.ends_with(' ') && at > 0 && !has_one_file();
      if (number.empty() || number == "0" || is_ambiguous) continue;
      const std::string_view place = text.substr(at, prefix.size() + number.size());
      html += escape_markup(text.substr(done, at - done)) + link_html(id_of_line(file, number), place);
      done = at + place.size();
      break;
    }
  }
  return html + escape_markup(text.substr(done));
}

std::string SourcePane::html() const {
  std::string html;
  for (size_t file = 0; file < files_.size(); ++file) {
    html += fmt::format("<h2>{}</h2>\n<ol class=\"listing\">\n", escape_markup(file_name(*files_[file])));
    int count = 0;
    for (const std::string_view line : split_lines(files_[file]->text)) {
      const std::string id = id_of_line(file, std::to_string(++count));
      html += fmt::format("<li id=\"{}\">{}{}</li>\n", id, escape_markup(line),
                          annotations_.contains(id) ? annotations_.at(id) : "");
    }
    html += "</ol>\n";
  }
  // What has no line stands last.
  return annotations_.contains("") ? html + annotations_.at("") : html;
}

std::optional<SpeltElement> element_read_at(const Location& location) {
  const std::string_view line = location.file ? source_line(location) : "";
  if (location.column < 1 || static_cast<size_t>(location.column) > line.size()) return std::nullopt;
  const auto start = static_cast<size_t>(location.column - 1);
  size_t name_end = start;
  while (name_end < line.size() && is_name_byte(line[name_end])) ++name_end;
  size_t end = name_end;
  int depth = 0;
  for (; end < line.size() && (depth > 0 || line[end] == '(' || line[end] == '['); ++end) {
    if (line[end] == '(' || line[end] == '[') ++depth;
    if (line[end] == ')' || line[end] == ']') --depth;
  }
  // The reads of an assignment to a whole slice, y(2:n) = x(1:n-1), are placed at the start of the statement.
  const std::string_view rest = line.substr(std::min(line.find_first_not_of(" \t", end), line.size()));
  const bool is_assigned = rest.starts_with('=') && !rest.starts_with("==");
  if (name_end == start || end == name_end || depth > 0 || is_assigned) return std::nullopt;
  const auto starts_character = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; };
  return SpeltElement{
      std::string(line.substr(start, end - start)),
      static_cast<size_t>(std::ranges::count_if(printable(line.substr(0, start)), starts_character))};
}

}  // namespace kpnc
