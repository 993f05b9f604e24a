// Escapes the user's text, so that HTML, XML and Graphviz never take it for their own syntax.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kpnc {

// Replaces bytes that are not UTF-8, and control characters other than tabs, by U+FFFD.
std::string printable(std::string_view bytes);

// Printable, and with entities for the characters that end text or an attribute in HTML and XML.
std::string escape_markup(std::string_view bytes);

// A link within a page: <a href="#id">label</a>, with the label escaped.
std::string link_html(std::string_view id, std::string_view label);

// Whether it is an ASCII letter, a digit or an underscore.
bool is_name_byte(char byte);

// The lines of a source file, without their endings or a byte-order mark.
std::vector<std::string_view> split_lines(std::string_view text);

}  // namespace kpnc
