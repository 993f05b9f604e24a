// The syntax tree of a MATLAB file.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "model/support/diagnostic.hpp"

namespace kpnc::matlab {

using Names = std::set<std::string>;

struct Node {
  enum class Kind : uint8_t {
    Number,
    Imaginary,
    Text,
    Name,
    Colon,     // A lone ':' among subscripts.
    End,       // 'end' among subscripts.
    Ignored,   // '~' among the targets of an assignment.
    Apply,     // children[0] with the other children as subscripts or arguments.
    Operator,  // The built-in function `text` of the children.
    AndAlso,
    OrElse,
    Matrix,  // Its children are Rows.
    Row,
    Cell,       // A Matrix in braces.
    CellIndex,  // As Apply, in braces.
    Field,      // children[0].(children[1]). A plain "a.b" is one Name, and not a Field.
    Lambda,     // The body, then the parameters as Names.
    Handle,     // @text
  };

  Kind kind = Kind::Number;
  Location location;
  std::string text;
  std::vector<Node> children;
  double number = 0;
};

struct Command;
using Block = std::vector<Command>;

// A statement of the source. A switch is parsed into Ifs.
struct Command {
  enum class Kind : uint8_t {
    Evaluate,
    Assign,
    If,
    For,  // Its variable is targets[0].
    While,
    Persistent,  // Declares the targets.
    Global,      // Declares the targets.
    Break,       // prepare_flow replaces these three by flags.
    Continue,
    Return,
  };

  Kind kind;
  Location location;
  std::vector<Node> targets;
  Node value;
  Block body;
  Block otherwise;

  // Set by prepare_flow.
  Names stop_flags;      // Of a loop: once one of these variables is true, its iterations do nothing.
  Names assigned;        // The variables that it assigns, at any depth.
  Names live_after;      // Those of `assigned` whose values may be read after it.
  Names carried;         // Of a loop: variables whose values an iteration may take from the one before.
  Names first_assigned;  // The persistent variables to which it may give their first values.
};

// A function, or the statements of a script.
struct Routine {
  bool has_parameter(const std::string& wanted) const {
    return std::find(parameters.begin(), parameters.end(), wanted) != parameters.end();
  }
  bool has_varargin() const { return !parameters.empty() && parameters.back() == "varargin"; }
  bool has_varargout() const { return !results.empty() && results.back() == "varargout"; }
  size_t named_parameters() const { return parameters.size() - (has_varargin() ? 1 : 0); }
  size_t named_results() const { return results.size() - (has_varargout() ? 1 : 0); }
  // These count from 0, and go on into varargin and varargout.
  std::string parameter_name(size_t at) const {
    return at < named_parameters() ? parameters[at]
                                   : "varargin{" + std::to_string(at - named_parameters() + 1) + "}";
  }
  std::string result_name(size_t at) const {
    return at < named_results() ? results[at] : "varargout{" + std::to_string(at - named_results() + 1) + "}";
  }

  std::string name;
  Location location;
  std::vector<std::string> parameters;
  std::vector<std::string> results;
  Block body;

  Names unassigned_fields;  // Those that may be read without a value. Set by add_existence_flags.

  // Set by prepare_flow.
  std::multiset<std::string> assignments;  // The variables that it assigns, once for each statement.
  Names mentioned;                         // The variables that it reads, and the functions that it calls.
  Names persistent;
  Names globals;
  Names assigned_globals;
  Names set_when_read;  // The persistent variables that have a value at every read, other than by isempty.
};

// A comment such as "%parameter N 8 16;".
struct Pragma {
  Location location;
  std::vector<std::string> words;
};

struct Unit {
  std::shared_ptr<const SourceFile> source;
  std::vector<Pragma> pragmas;
  Routine script;  // Without a body in a function file.
  std::vector<Routine> functions;
};

// Starts the names of the variables that the front end adds. No name of the user's can.
constexpr char kHiddenMark = '#';

// The hidden variable that tells whether a plain variable has a value. Members of structs have the presence
// flags of lowering/variables/outlines.hpp instead.
inline std::string existence_flag(const std::string& variable) { return kHiddenMark + ("set_" + variable); }

inline std::string variable_of_flag(const std::string& flag) {
  return flag.substr(existence_flag("").size());
}

inline Node name_node(std::string name, const Location& location) {
  return {Node::Kind::Name, location, std::move(name)};
}

inline Node operator_node(std::string function, std::vector<Node> operands, const Location& location) {
  return {Node::Kind::Operator, location, std::move(function), std::move(operands)};
}

inline Node field_node(Node whole, Node field) {
  const Location location = whole.location;
  return {Node::Kind::Field, location, "", {std::move(whole), std::move(field)}};
}

inline Command assignment(const Node& target, Node value) {
  return {Command::Kind::Assign, target.location, {target}, std::move(value)};
}

}  // namespace kpnc::matlab
