// A C function that is being printed. It records the names that it uses and does not declare, which become
// its parameters.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "backend/pthread/interface.hpp"
#include "model/tile/tile_plan.hpp"

namespace kpnc::pthread {

// What the functions of one plan share. A variable or array has the same name in all of them.
struct TileFile {
  // `names` must already hold the names of the parameters and of the `given_arrays`.
  TileFile(const TilePlan& plan, c::Names names, c::ParameterNames parameters,
           const std::map<size_t, std::string>& given_arrays);

  // The C name of a parameter or of a variable of the plan. A variable's name is claimed on first use.
  const std::string& variable(const std::string& name);
  // A new name for a function or a type.
  std::string at_file_scope(std::string_view stem) { return scope.numbered(prefix + std::string(stem)); }

  const TilePlan& plan;
  std::string prefix;  // Keeps apart several plans in one source file.
  c::Names scope;
  c::KernelPrinter printer;
  std::string team;
  std::vector<std::string> arrays;
  std::vector<std::string> states;
  c::ParameterNames variables;
  c::Writer out;  // The finished functions.
};

class Routine {
 public:
  explicit Routine(TileFile& file) : file(file) {}

  IndexSyntax syntax(const std::vector<std::string>& counters = {});
  std::string text(const IndexExpr& expr, const std::vector<std::string>& counters = {});
  std::string array(size_t number);
  std::string state(size_t number);
  std::string team();

  // Returns the C name of a variable of the plan, and records that this function sets it itself.
  std::string declare(const std::string& variable);
  // The argument list for calling `callee`. What the callee needs, this function now needs too.
  std::string pass_to(const Routine& callee);

  // Prints the function into the file.
  void finish(const std::string& head) const;

  TileFile& file;
  c::Writer body;
  std::map<std::string, std::string> needs;  // The names that the caller must pass, each with its C type.

 private:
  std::string need(const std::string& name, const std::string& type);

  std::set<std::string> declared_;
};

// Whether an array of this length is short enough to be a local variable. False if the length is not
// constant.
bool fits_on_stack(const Type& type, std::optional<int64_t> length);

// For an array of the plan's own: its declaration, if it is short enough to be a local variable.
std::optional<std::string> local_declaration(const TileFile& file, size_t array);
// Otherwise: the elements to allocate for it, for all threads together if each has its own.
std::string allocated_length(Routine& routine, size_t array);

// A comment for each note, with its place in the user's source.
void print_notes(c::Writer& out, const std::vector<Note>& notes);

// Adds the lines at the present indentation.
void print_lines(c::Writer& out, const c::Writer& lines);

}  // namespace kpnc::pthread
