// Places in the user's files, and the two kinds of failure: the user's and ours.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "model/support/diagnostic_names.hpp"

namespace kpnc {

struct SourceFile {
  std::string path;
  std::string text;  // The file's bytes, in whatever encoding it has.
};

// Throws UserError if the file cannot be read.
std::shared_ptr<const SourceFile> read_source(const std::string& path);

// Lines and columns count from 1. Line 0 means the whole file, and no file the command line.
struct Location {
  std::shared_ptr<const SourceFile> file;
  int line = 0;
  int column = 0;
};

// The text of the line, without its ending.
std::string_view source_line(const Location& location);

// Something that the user should know, and that does not stop the compilation.
struct Note {
  Location location;
  std::string text;
  DiagnosticName name;
};

// "FILE:LINE:COLUMN: SEVERITY: cause [name]", then the line, a caret and the way out.
std::string render_diagnostic(DiagnosticName name, const Location& location, std::string_view cause,
                              std::string_view way_out = {});

std::string_view severity_text(Severity severity);

// A fault in the user's input: exit status 1. what() is the rendered diagnostic.
class UserError : public std::runtime_error {
 public:
  UserError(DiagnosticName name, Location location, std::string cause, std::string way_out = {});

  DiagnosticName name;
  Location location;
  std::string cause;
  std::string way_out;
};

// A bug in kpnc: exit status 3.
class InternalError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

// Throws InternalError unless the invariant holds.
void ensure(bool holds, std::string_view invariant);

}  // namespace kpnc
