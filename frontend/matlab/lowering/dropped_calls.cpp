// Statements that only print, plot or time, and are left out. So is whatever is computed from their results.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/lowering/lowering.hpp"
#include "frontend/matlab/syntax/flow.hpp"
#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {
namespace {

// They print, plot, time or validate, and change no result.
const Names kDropped = {
    "addpath",   "axes",       "axis",      "bar",       "beep",      "box",
    "caxis",     "cla",        "clc",       "clear",     "clearvars", "clf",
    "clock",     "close",      "colorbar",  "colormap",  "contour",   "contourf",
    "cputime",   "disp",       "display",   "drawnow",   "etime",     "fdisp",
    "fflush",    "figure",     "format",    "fprintf",   "gca",       "gcf",
    "grid",      "hist",       "histogram", "hold",      "image",     "imagesc",
    "imshow",    "imshowpair", "imtool",    "inputname", "int2str",   "mfilename",
    "func2str",  "datestr",    "now",       "date",      "lastwarn",  "warndlg",
    "msgbox",    "patch",      "fill",      "errorbar",  "rectangle", "get",
    "help",      "surfc",      "waterfall", "daspect",   "zoom",      "legend",
    "line",      "loglog",     "mat2str",   "mesh",      "montage",   "more",
    "narginchk", "nargoutchk", "num2str",   "pause",     "pcolor",    "pkg",
    "plot",      "plot3",      "polar",     "printf",    "puts",      "quiver",
    "scatter",   "semilogx",   "semilogy",  "set",       "sgtitle",   "shading",
    "sound",     "soundsc",    "sprintf",   "stairs",    "stem",      "subplot",
    "surf",      "text",       "tic",       "title",     "toc",       "validateattributes",
    "view",      "waitbar",    "warning",   "xlabel",    "xlim",      "ylabel",
    "ylim",      "zlabel",     "zlim"};

// Whether the function, or one that it calls, keeps state between calls.
bool keeps_state(Session& session, const std::string& name, const Unit& caller,
                 std::set<const Routine*>& seen) {
  const Callee callee = session.sources.find_user_function(name, caller);
  const Routine* routine = callee.routine;
  if (!routine)
    return session.declarations.linked.contains(name) && !session.declarations.pure.contains(name);
  if (!seen.insert(routine).second) return false;
  return !routine->persistent.empty() || !routine->assigned_globals.empty() ||
         std::ranges::any_of(routine->mentioned, [&](const std::string& inner) {
           return !routine->assignments.contains(inner) && !routine->has_parameter(inner) &&
                  keeps_state(session, inner, *callee.unit, seen);
         });
}

bool keeps_state(Session& session, const Closure& closure, std::set<const Routine*>& seen) {
  return std::ranges::any_of(names_in(*closure.source), [&](const std::string& name) {
    const auto captured = closure.captured.find(name);
    if (captured == closure.captured.end()) return keeps_state(session, name, *closure.home.unit, seen);
    return std::ranges::any_of(leaves_of(captured->second), [&](const Tensor& leaf) {
      return leaf.closure && keeps_state(session, *leaf.closure, seen);
    });
  });
}

}  // namespace

bool is_dropped_function(const std::string& name) { return kDropped.contains(name); }

bool Lowering::has_no_effect(const Node& node, Use use) {
  const std::string outermost = use == Use::Statement ? variable_of(node) : "";
  const auto is_dropped = [&](const std::string& name) {
    if (covers(dropped_, name)) return true;
    if (!is_dropped_function(name) || !is_built_in(name) ||
        (name != outermost && session_.sources.find_library_function(name).routine))
      return false;
    session_.note("dropped-call", target_.here, fmt::format("calls of {} are dropped", name));
    return true;
  };
  const bool is_directive = Names{"coder", "eml", "hdl"}.contains(root_of(outermost)) &&
                            parent_of(outermost) && !is_variable(outermost) && !outermost.ends_with(".ceval");
  return is_directive || std::ranges::any_of(names_in(node), is_dropped);
}

std::optional<std::string> Lowering::calls_with_state(const Node& node) {
  std::set<const Routine*> seen;
  for (const std::string& name : names_in(node)) {
    if (!is_variable(name) && keeps_state(session_, name, *callee_.unit, seen)) return name;
    for (const std::string& part : concerned({name}, scope_.locals)) {
      const Local* local = scope_.find(part);
      if (local && local->value.closure && keeps_state(session_, *local->value.closure, seen)) return part;
    }
  }
  return std::nullopt;
}

void Lowering::leave_out(const Node& node) {
  if (const std::optional<std::string> name = calls_with_state(node)) {
    refuse(
        "dropped-value",
        fmt::format("{} keeps state, so its call cannot be dropped with the rest of this statement", *name),
        "Assign its result to a variable, in a statement of its own.");
  }
}

void Lowering::leave_out(const Command& command) {
  leave_out(command.value);
  for (const Node& target : command.targets) {
    const std::string name = variable_of(target);
    leave_out(target);
    if (covers(callee_.routine->persistent, name)) {
      refuse("dropped-value",
             fmt::format("the persistent variable '{}' is given a value from printing, plotting or timing, "
                         "which is dropped",
                         name),
             "Compute it from numbers alone.");
    }
    if (target.kind == Node::Kind::Name && !covers(dropped_, name)) make_member(target);
    erase_whole(scope_.locals, name);
    scope_.note_presence(name);
    dropped_.insert(name);
    sometimes_dropped_.erase(name);
    dropped_at_[name] = target_.here;
  }
  for (const Command& inner : command.body) leave_out(inner);
  for (const Command& inner : command.otherwise) leave_out(inner);
}

bool Lowering::only_reports(const Command& branch) {
  const std::function<bool(const Command&)> is_dropped = [&](const Command& command) {
    if (command.kind == Command::Kind::Evaluate) {
      const std::string name = variable_of(command.value);
      return is_dropped_function(name) && is_built_in(name);
    }
    return command.kind == Command::Kind::If && std::ranges::all_of(command.body, is_dropped) &&
           std::ranges::all_of(command.otherwise, is_dropped);
  };
  return is_dropped(branch) && has_no_effect(branch.value, Use::Value);
}

void Lowering::check_is_kept(const std::string& variable, const Location& use) const {
  if (!covers(dropped_, variable)) return;
  throw UserError("dropped-value", use,
                  fmt::format("'{}' comes from printing, plotting or timing, which is dropped", variable),
                  "Compute it from numbers alone.");
}

}  // namespace kpnc::matlab
