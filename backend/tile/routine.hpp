// A C function in the making, which notes what it needs from its caller as it is printed.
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
  // `names` holds those of the parameters and of the arrays that are given.
  TileFile(const TilePlan& plan, c::Names names, c::ParameterNames parameters,
           const std::map<size_t, std::string>& given_arrays);

  // The name of a variable of the plan, which is claimed when it is first wanted, or of a parameter.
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

  // The name of a variable of the plan that this function sets itself.
  std::string declare(const std::string& variable);
  // The arguments for calling `callee`, whose needs become this function's.
  std::string pass_to(const Routine& callee);

  // Prints the function into the file.
  void finish(const std::string& head) const;

  TileFile& file;
  c::Writer body;
  std::map<std::string, std::string> needs;  // The C type of each name.

 private:
  std::string need(const std::string& name, const std::string& type);

  std::set<std::string> declared_;
};

// Whether an array of this length, if that is constant, is a local variable.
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
