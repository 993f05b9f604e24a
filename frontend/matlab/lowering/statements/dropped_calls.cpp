#include "frontend/matlab/lowering/statements/dropped_calls.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/lowering/calls/stateful_calls.hpp"
#include "frontend/matlab/lowering/statements/member_assignment.hpp"
#include "frontend/matlab/syntax/flow.hpp"
#include "frontend/matlab/syntax/paths.hpp"

namespace kpnc::matlab {
namespace {

// They print, plot, time or validate, and change no result.
const Names kDropped = {"addpath",  "axes",      "axis",      "bar",
                        "beep",     "box",       "caxis",     "cla",
                        "clc",      "clf",       "clock",     "close",
                        "colorbar", "colormap",  "contour",   "contourf",
                        "cputime",  "disp",      "display",   "drawnow",
                        "etime",    "fdisp",     "fflush",    "figure",
                        "format",   "fprintf",   "gca",       "gcf",
                        "grid",     "hist",      "histogram", "hold",
                        "image",    "imagesc",   "imshow",    "imshowpair",
                        "imtool",   "inputname", "int2str",   "mfilename",
                        "func2str", "datestr",   "now",       "date",
                        "lastwarn", "warndlg",   "msgbox",    "patch",
                        "fill",     "errorbar",  "rectangle", "get",
                        "help",     "surfc",     "waterfall", "daspect",
                        "zoom",     "legend",    "line",      "loglog",
                        "mat2str",  "mesh",      "montage",   "more",
                        "num2str",  "pause",     "pcolor",    "pkg",
                        "plot",     "plot3",     "polar",     "printf",
                        "puts",     "quiver",    "scatter",   "semilogx",
                        "semilogy", "set",       "sgtitle",   "shading",
                        "sound",    "soundsc",   "sprintf",   "stairs",
                        "stem",     "subplot",   "surf",      "text",
                        "tic",      "title",     "toc",       "validateattributes",
                        "view",     "waitbar",   "warning",   "xlabel",
                        "xlim",     "ylabel",    "ylim",      "zlabel",
                        "zlim"};

}  // namespace

bool is_dropped_function(const std::string& name) { return kDropped.contains(name); }

bool has_no_effect(CallFrame& frame, const Node& node, Use use) {
  const std::string outermost = use == Use::Statement ? variable_of(node) : "";
  const auto is_dropped = [&](const std::string& name) {
    if (frame.dropped.includes(name)) return true;
    if (!is_dropped_function(name) || !frame.is_built_in(name) ||
        (name != outermost && frame.session.sources.find_library_function(name).routine))
      return false;
    frame.session.note("dropped-call", frame.target.here, fmt::format("calls of {} are dropped", name));
    return true;
  };
  const bool is_directive = Names{"coder", "eml", "hdl"}.contains(root_of(outermost)) &&
                            parent_of(outermost) && !frame.is_variable(outermost) &&
                            !outermost.ends_with(".ceval");
  return is_directive || std::ranges::any_of(names_in(node), is_dropped);
}

bool only_reports(CallFrame& frame, const Command& branch) {
  const std::function<bool(const Command&)> is_dropped = [&](const Command& command) {
    if (command.kind == Command::Kind::Evaluate) {
      const std::string name = variable_of(command.value);
      return is_dropped_function(name) && frame.is_built_in(name);
    }
    return command.kind == Command::Kind::If && std::ranges::all_of(command.body, is_dropped) &&
           std::ranges::all_of(command.otherwise, is_dropped);
  };
  return is_dropped(branch) && has_no_effect(frame, branch.value, Use::Value);
}

void leave_out(CallFrame& frame, const Node& node) {
  if (const std::optional<std::string> name = calls_with_state(frame, node)) {
    refuse(
        "dropped-value",
        fmt::format("{} keeps state, so its call cannot be dropped with the rest of this statement", *name),
        "Assign its result to a variable, in a statement of its own.");
  }
  for (const std::string& name : names_in(node)) {
    const Routine* routine = frame.is_variable(name) ? nullptr : frame.user_function(name).routine;
    if (!routine || !shares_a_name({"assert", "error"}, routine->mentioned)) continue;
    frame.session.note(
        "dropped-call", frame.target.here,
        fmt::format("this call of {} is dropped with its statement, and so are its checks", name));
  }
}

void leave_out(CallFrame& frame, const Command& command) {
  leave_out(frame, command.value);
  for (const Node& target : command.targets) {
    const std::string name = variable_of(target);
    leave_out(frame, target);
    if (covers(frame.routine().persistent, name)) {
      refuse("dropped-value",
             fmt::format("the persistent variable '{}' is given a value from printing, plotting or timing, "
                         "which is dropped",
                         name),
             "Compute it from numbers alone.");
    }
    if (target.kind == Node::Kind::Name && !frame.dropped.includes(name)) make_member(frame, target);
    erase_whole(frame.scope.locals, name);
    frame.scope.note_presence(name);
    frame.dropped.add(name, frame.target.here);
  }
  for (const Command& inner : command.body) leave_out(frame, inner);
  for (const Command& inner : command.otherwise) leave_out(frame, inner);
}

}  // namespace kpnc::matlab
