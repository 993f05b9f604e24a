// The source files that a page shows, and links to their lines.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/program/kernel.hpp"

namespace kpnc {

class SourcePane {
 public:
  // Starts with the files of the kernel and its notes.
  explicit SourcePane(const Kernel& kernel);

  // Shows the location's file too. Returns the id of its line: "line-8" in the kernel's own file, and
  // "file2-line-8" in the next. The id is empty if the location has no line.
  std::string add(const Location& location);
  // Puts some HTML under a line, given by its id.
  void annotate(const std::string& line_id, const std::string& html) { annotations_[line_id] += html; }

  // "line 8", or "helper.m:8" outside the kernel's own file.
  std::string place_text(const Location& location) const;
  // The text, escaped, with a link for each place that it names as place_text does. Inside a sentence,
  // some analyses say "line 8" of any file. So with several files, that form is linked only at the text's
  // start.
  std::string with_links(std::string_view text) const;
  // A link to a line of the kernel's own file.
  std::string link_to_line(std::string_view number) const;
  bool has_one_file() const { return files_.size() == 1; }

  std::string html() const;

 private:
  std::optional<size_t> number_of(const SourceFile& file) const;

  std::vector<std::shared_ptr<const SourceFile>> files_;
  std::map<std::string, std::string> annotations_;
};

// An array element as the source spells it: "p(i-1,j)" or "a[k][j]".
struct SpeltElement {
  std::string text;
  size_t offset;  // In its line, in characters.
};
// Nothing unless a read of that form starts at the location.
std::optional<SpeltElement> element_read_at(const Location& location);

}  // namespace kpnc
