// Calls: which function a name means, and whether it is inlined, fired or dropped.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/matlab/builtins/containers.hpp"
#include "frontend/matlab/builtins/fi.hpp"
#include "frontend/matlab/lowering/lowering.hpp"
#include "frontend/matlab/syntax/flow.hpp"
#include "frontend/matlab/syntax/lexer.hpp"
#include "frontend/matlab/syntax/paths.hpp"
#include "model/support/limits.hpp"

namespace kpnc::matlab {
namespace {

bool has_loop_or_element_assignment(const Block& block) {
  return std::any_of(block.begin(), block.end(), [](const Command& command) {
    const auto is_subscripted = [](const Node& target) { return target.kind == Node::Kind::Apply; };
    return command.kind == Command::Kind::For || command.kind == Command::Kind::While ||
           std::any_of(command.targets.begin(), command.targets.end(), is_subscripted) ||
           has_loop_or_element_assignment(command.body) || has_loop_or_element_assignment(command.otherwise);
  });
}

bool is_lazy(const Callee& callee) {
  return callee.is_library && !has_loop_or_element_assignment(callee.routine->body);
}

Values leaves_in(const Values& values) {
  Values all;
  for (const Tensor& value : values) {
    for (Tensor& leaf : leaves_of(value)) all.push_back(std::move(leaf));
  }
  return all;
}

bool holds_struct(const Tensor& value) {
  return is_struct(value) || (value.container && std::ranges::any_of(value.container->members, holds_struct));
}

// Calls that differ in this may take different paths through the function.
std::string known_of(const Values& arguments) {
  std::string known;
  for (const Tensor& leaf : leaves_in(arguments)) {
    known += fmt::format(";{} {} {} {}", leaf.kind.name(), leaf.kind.is_complex, shape_text(leaf.shape),
                         leaf.text().value_or(""));
    constexpr int64_t kLongestList = 8;
    for (const Scalar& element : leaf.constants(kLongestList).value_or(std::vector<Scalar>()))
      known += fmt::format(" {:x}", element.real->value.bits);
  }
  return known;
}

std::optional<int64_t> elements_in(const Values& values) {
  int64_t total = 0;
  for (const Tensor& value : leaves_in(values)) {
    int64_t count = 1;
    for (const Index& extent : value.shape) {
      if (!extent.constant()) return std::nullopt;
      count *= *extent.constant();
    }
    total += count;
  }
  return total;
}

// The library makes full matrices where MATLAB makes sparse ones, which gives the same numbers.
void check_sparse_is_unnoticed(Session& session, const std::string& name, const Callee& function,
                               const Location& here) {
  const bool makes_one = function.unit->source->path.ends_with("/sparse.m");
  const bool has_made_one =
      std::ranges::count(session.space.kernel().notes, DiagnosticName("full-not-sparse"), &Note::name) > 0;
  if (makes_one ? session.decisions.is_for_host : name == "issparse" && has_made_one)
    refuse("unsupported-call",
           fmt::format("kpnc has no sparse matrices, which {} would show", makes_one ? "the results" : name),
           "Use full ones.");
  if (makes_one) session.note("full-not-sparse", here, "sparse matrices are full here");
}

// The text of error('id:of:it', 'text', ...) or assert(condition, 'text', ...).
std::string message_of(const Node& call, size_t first) {
  std::string message;
  for (size_t at = first; at < call.children.size() && call.children[at].kind == Node::Kind::Text; ++at) {
    message = call.children[at].text;
    if (message.find(':') == std::string::npos || message.find(' ') != std::string::npos) break;
  }
  return message;
}

}  // namespace

void Session::note(DiagnosticName name, const Location& location, const std::string& text) {
  std::vector<Note>& notes = space.kernel().notes;
  const auto is_same = [&](const Note& note) { return note.text == text; };
  if (std::none_of(notes.begin(), notes.end(), is_same)) notes.push_back({location, text, name});
}

Lowering::Lowering(Session& session, Target& target, const Callee& callee)
    : session_(session),
      target_(target),
      callee_(callee),
      scope_(target, session.decisions.traced, session.decisions.optional_structs[callee.routine->name],
             is_lazy(callee), !callee.is_library) {}

void Lowering::take_arguments(const Values& arguments, const Scope::Putter& put) {
  const Routine& routine = *callee_.routine;
  const size_t named = std::min(arguments.size(), routine.named_parameters());
  for (size_t at = 0; at < named; ++at) scope_.scatter(routine.parameters[at], arguments[at], put);
  if (routine.has_varargin())
    scope_.scatter("varargin", cell_row({arguments.begin() + static_cast<ptrdiff_t>(named), arguments.end()}),
                   put);
  if (!callee_.is_library) known_arguments_ = known_of(arguments);
}

void Lowering::run(size_t argument_count, size_t result_count) {
  argument_count_ = argument_count;
  result_count_ = result_count;
  if (callee_.routine == &callee_.unit->script) find_tokens(callee_.routine->body);
  scope_.note_presence("");
  Values arguments;
  const Names parameters(callee_.routine->parameters.begin(), callee_.routine->parameters.end());
  for (const auto& [name, local] : scope_.locals) {
    if (covers(parameters, name) && !local.value.container) arguments.push_back(local.value);
  }
  const std::vector<Caller> callers = session_.callers;
  session_.callers.push_back({callee_.routine, elements_in(arguments), known_arguments_});
  execute(callee_.routine->body);
  keep_persistent();
  leave_globals();
  session_.callers = callers;
}

Tensor Lowering::result(size_t number) {
  const std::string name = callee_.routine->result_name(number);
  // A helper that only words a complaint, for a test that the data will pass.
  if (dropped_.contains(name) && session_.open_tests > 0 && target_.has_regions()) {
    const std::string cause = fmt::format(
        "the result of {} comes from printing, plotting or timing, which is dropped", callee_.routine->name);
    session_.note("stops-here", target_.here, cause + "; a run that gets here stops");
    target_.raise(cause);
    return Tensor::of_text("?");
  }
  for (const auto& [dropped, location] : dropped_at_) {
    if (dropped_.contains(dropped) && touches(Names{dropped}, name)) check_is_kept(dropped, location);
  }
  if (!scope_.find(name)) {
    throw UserError(
        "argument-count", callee_.is_library ? target_.here : callee_.routine->location,
        fmt::format("{} gives its result '{}' no value", callee_.routine->name, name),
        session_.callers.empty() && number > 0 ? fmt::format("Ask for fewer: --results {}", number) : "");
  }
  if (!callee_.routine->persistent.contains(name)) return read_assigned(name);
  // A later call in the same expression would change it.
  return with_leaves(scope_.read(name), [&](const Tensor& leaf) { return target_.snapshot(leaf, name); });
}

bool Lowering::is_built_in(const std::string& name) {
  return !is_variable(name) && !session_.declarations.linked.contains(name) &&
         (callee_.is_library || !session_.sources.find_user_function(name, *callee_.unit).routine);
}

// error(m) does nothing if m is empty, as that of nargchk is when the count is right.
Condition Lowering::has_message(const Node& message) {
  const std::string name = variable_of(message);
  if (name.starts_with("narg")) return false;
  const bool is_variable_or_call =
      (message.kind == Node::Kind::Name || message.kind == Node::Kind::Apply) &&
      (is_variable(name) || session_.sources.find_user_function(name, *callee_.unit).routine);
  if (!is_variable_or_call) return true;
  if (sometimes_dropped_.contains(name)) check_is_kept(name, target_.here);
  return has_no_effect(message, Use::Value) ? true : !evaluate(message).is_empty().simplified();
}

// error(...) and assert(...). The values in their messages are not computed.
bool Lowering::execute_guard(const Node& call) {
  const std::string name = variable_of(call);
  if (call.kind == Node::Kind::Operator || (name != "error" && name != "assert" && name != "print_usage") ||
      !is_built_in(name))
    return false;
  const std::string message = message_of(call, name == "assert" ? 2 : 1);
  const auto raise = [&] {
    place(call);
    target_.raise(callee_.is_library
                      ? message
                      : fmt::format("the kernel stops here: {}", message.empty() ? name : message));
  };
  if (name != "assert") {
    target_.branch(call.children.size() == 2 ? has_message(call.children[1]) : true, raise);
  } else if (call.children.size() > 1) {
    target_.branch(!evaluate_condition(call.children[1], false), raise);
  }
  return true;
}

std::optional<Values> Lowering::call_on_frame(const std::string& name, const Values& arguments,
                                              size_t count) {
  if (name == "nargin" || name == "nargout") {
    return Values{Scalar::counting(static_cast<int64_t>(name == "nargin" ? argument_count_ : result_count_))};
  }
  if (parent_of(name)) return call_hint(name, arguments, count);
  if (arguments.empty()) return std::nullopt;
  if (name == "exist") return Values{existence(arguments)};
  if (name == "arrayfun" || name == "cellfun" || name == "structfun")
    return map_function(name, arguments, count);
  if (name == "str2func") {
    const std::string function = constant_text(target_, arguments[0]).value_or("");
    if (!is_identifier(function))
      refuse("unsupported-call", "str2func needs the constant name of a function");
    return Values{
        make_closure(session_.handles.emplace_back(Node{Node::Kind::Handle, target_.here, function}))};
  }
  if (name != "feval") return std::nullopt;
  const Values rest(arguments.begin() + 1, arguments.end());
  if (arguments[0].closure) return call_closure(*arguments[0].closure, rest, count);
  if (!constant_text(target_, arguments[0]))
    refuse("unsupported-call", "feval needs a function handle or a constant name");
  return call(*arguments[0].text(), rest, count);
}

// What these tell a code generator changes no value. They answer as they do in MATLAB itself.
std::optional<Values> Lowering::call_hint(const std::string& name, const Values& arguments, size_t count) {
  const std::string hint = name.starts_with("eml.") ? "coder" + name.substr(3) : name;
  if (hint == "coder.isColumnMajor" || hint == "coder.isRowMajor")
    return Values{Scalar::logical(hint == "coder.isColumnMajor")};
  if (arguments.empty())
    return hint == "coder.target" ? std::optional(Values{Tensor::of_text("")}) : std::nullopt;
  if (hint == "coder.target")
    return Values{Scalar::logical(Call{hint, target_, arguments}.option(0) == "matlab")};
  if (Names{"coder.const", "coder.hdl.pipeline", "coder.ignoreConst", "coder.ignoreSize", "coder.nullcopy",
            "coder.unroll"}
          .contains(hint)) {
    if (!arguments[0].closure) return Values{arguments[0]};
    return call_closure(*arguments[0].closure, {arguments.begin() + 1, arguments.end()}, count);
  }
  const Callee function =
      session_.sources.find_library_function("internal_hdl_" + hint.substr(hint.find('.') + 1));
  return root_of(hint) == "hdl" && function.routine ? std::optional(invoke(function, arguments, count))
                                                    : std::nullopt;
}

// exist(name), or exist(name, kind).
Scalar Lowering::existence(const Values& arguments) {
  const std::optional<std::string> name = constant_text(target_, arguments[0]);
  const std::string kind = arguments.size() > 1 ? arguments[1].text().value_or("") : "";
  const bool is_asked_of_function =
      name && kind != "var" && !is_variable(*name) && !callee_.routine->assignments.contains(*name) &&
      (find_builtin(*name) || session_.sources.find_library_function(*name).routine ||
       session_.sources.find_user_function(*name, *callee_.unit).routine);
  if (is_asked_of_function && kind != "builtin" && kind != "dir" &&
      session_.sources.find_user_function(*name, *callee_.unit).routine)
    return Scalar::number(2);
  if (!name || is_asked_of_function || kind == "file" || kind == "dir")
    refuse("unsupported-call", "exist is supported for variables and for your own functions alone",
           "Write it as exist('name', 'var').");
  if (parent_of(*name)) return convert(Scalar::logical(has_member(*name)), Kind::F64);
  const Local* local = scope_.find(*name);
  Condition exists = local ? local->is_defined : dropped_.contains(*name);
  if (scope_.find(existence_flag(*name)))
    exists = exists && is_nonzero(scope_.read(existence_flag(*name)).at({}));
  Scalar number = convert(Scalar::logical(exists), Kind::F64);
  // What is static in it keeps the variable from being read before it has a value.
  if (!exists.is_static()) number.truth = exists;
  return number;
}

// A function that knows nothing of fi would compute with the stored integers, so each has to be named.
std::optional<Values> Lowering::call_on_fi(const std::string& name, const Values& arguments, size_t count) {
  if (!has_fi(arguments) || name.starts_with("internal_")) return std::nullopt;
  if (const Callee method = session_.sources.find_library_function("internal_fi_" + name); method.routine)
    return invoke(method, arguments, count);
  if (find_fi_method(name) || find_builtin(name)) return call_builtin(name, target_, arguments, count);
  const Callee function = session_.sources.find_library_function(name);
  if (!function.routine) return std::nullopt;
  return invoke(function, arguments_with_fi(name, arguments), count);
}

Values Lowering::call_on_containers(const std::string& name, Values arguments, size_t count) {
  if (name == "isempty" && is_one_struct(arguments[0])) return {Scalar::logical(!is_set(arguments[0]))};
  for (Tensor& argument : arguments) argument = surely_set(target_, argument);
  session_.looks_at_fields |= !looks_at_size_alone(name) && std::ranges::any_of(arguments, holds_struct);
  if (const Callee method = session_.sources.find_library_function("internal_cell_" + name); method.routine)
    return invoke(method, arguments, count);
  const Callee function = session_.sources.find_library_function(name);
  const auto apply = [&](const Values& given) {
    return find_builtin(name) ? call_builtin(name, target_, given, count) : invoke(function, given, count);
  };
  if (moves_elements(name) && !has_container({arguments.begin() + 1, arguments.end()})) {
    return {with_moved_items(target_, Tensor(arguments[0]), [&](const Tensor& numbers) {
      arguments[0] = numbers;
      return apply(arguments)[0];
    })};
  }
  if (!find_builtin(name) && !function.routine) refuse_call(name);
  if (takes_containers(name, function)) return apply(arguments);
  const auto container =
      std::ranges::find_if(arguments, [](const Tensor& it) { return it.container != nullptr; });
  refuse("unsupported-call",
         fmt::format("{} does not take {}", name.starts_with("internal_") ? "this" : name,
                     described(*container)),
         "Pass one of its members.");
}

Values Lowering::call_built_in(const std::string& name, const Values& arguments, size_t count) {
  if (!callee_.is_library) target_.library_function = name;
  if (has_container(arguments)) return call_on_containers(name, arguments, count);
  if (std::optional<Values> results = call_on_fi(name, arguments, count)) return *results;
  const Builtin* builtin = find_builtin(name);
  if (builtin && arguments.size() <= builtin->most_arguments)
    return call_builtin(name, target_, arguments, count);
  // The library may have a longer form of a built-in function.
  const Callee function = session_.sources.find_library_function(name);
  if (function.routine && !callee_.is_library)
    check_sparse_is_unnoticed(session_, name, function, target_.here);
  if (function.routine) return invoke(function, arguments, count);
  if (!builtin) refuse_call(name);
  return call_builtin(name, target_, arguments, count);
}

Values Lowering::call(const std::string& name, const Values& arguments, size_t count) {
  if (!callee_.is_library) {
    const Callee function = session_.sources.find_user_function(name, *callee_.unit);
    if (function.routine) {
      const size_t version = session_.globals_version;
      lend_globals();
      Values results = invoke(function, arguments, count);
      take_globals(version);
      return results;
    }
    if (session_.declarations.linked.contains(name)) {
      ExprPtr made;
      return {target_.snapshot(call_linked(name, arguments, {Kind::I32}, made)[0], name)};
    }
    const bool asks_class =
        Names{"class", "isa", "islogical", "ischar", "isnumeric", "isfloat"}.contains(name);
    if (asks_class && !arguments.empty() && arguments[0].kind.may_be_logical_or_text)
      throw UncertainClass(target_.here);
  }
  if (std::optional<Values> results = call_on_frame(name, arguments, count)) return *results;
  if (!callee_.is_library && name.starts_with("internal_")) refuse_call(name);
  if (std::optional<Values> results = reduce_either_way(name, arguments, count)) return *results;
  return call_built_in(name, arguments, count);
}

void Lowering::refuse_call(const std::string& name) const {
  if (name == "coder.load")
    refuse("unsupported-call", "coder.load is not supported",
           "Pass what the file holds as arguments, or write it as constants.");
  if (parent_of(name)) {
    refuse("unknown-function",
           fmt::format("'{}' is neither a field of a struct nor a function that kpnc knows", name),
           "Packages and classes are not supported. Call a plain function.");
  }
  if (is_dropped_function(name))
    refuse("dropped-value", fmt::format("calls of {} are dropped, so its result cannot be used", name));
  if (name.starts_with("rand")) {
    refuse("unsupported-call", fmt::format("{} gives other numbers in each run", name),
           "Draw them outside the kernel, and pass them as an argument.");
  }
  if (callee_.routine == &callee_.unit->script) {
    refuse("unknown-function", fmt::format("'{}' is not known", name),
           fmt::format("If it is a size, declare it: %parameter {} 1 100;", name));
  }
  refuse("unknown-function", fmt::format("'{}' is neither a variable nor a function that kpnc knows", name),
         fmt::format("Put {0}.m beside the kernel or in a folder given with -I. For a C function, declare it "
                     "with the comment \"%function {0};\".",
                     name));
}

Values Lowering::call_closure(const Closure& closure, const Values& arguments, size_t count) {
  const Node& source = *closure.source;
  Routine routine{"the anonymous function", source.location};
  for (size_t at = 1; at < source.children.size(); ++at)
    routine.parameters.push_back(source.children[at].text);
  Lowering inner(session_, target_, {&routine, closure.home.unit, closure.home.is_library});
  const size_t version = session_.globals_version;
  lend_globals();
  if (source.kind == Node::Kind::Handle) {
    Values results = inner.call(source.text, arguments, count);
    take_globals(version);
    return results;
  }
  if (arguments.size() > routine.parameters.size() && !routine.has_varargin())
    refuse("argument-count", "the anonymous function is given too many arguments");
  if (session_.callers.size() > limits::kCallDepth) refuse("too-deep", "this function calls itself");
  if (!session_.callers.empty() && session_.callers.back().routine) session_.anonymous_calls = 0;
  if (++session_.anonymous_calls > limits::kAnonymousCalls) {
    refuse("too-long",
           fmt::format("anonymous functions call each other more often than the limit of {}",
                       limits::kAnonymousCalls),
           "Write repeated calls as a loop.");
  }
  for (const auto& [name, value] : closure.captured) inner.scope_.share(name, value);
  inner.take_arguments(arguments, [&](const std::string& name, const Tensor& leaf) {
    inner.scope_.locals[name] = {leaf.is_scalar() ? leaf : target_.cheapened(leaf)};
  });
  inner.argument_count_ = arguments.size();
  const Location location = target_.here;
  session_.callers.emplace_back();
  Values results = inner.evaluate_many(source.children[0], count);
  session_.callers.pop_back();
  take_globals(version);
  target_.here = location;
  return results;
}

Values Lowering::call_inline(const Callee& callee, const Values& arguments, size_t count) {
  const Routine& routine = *callee.routine;
  const Location location = target_.here;
  Lowering inner(session_, target_, callee);
  inner.take_arguments(arguments, [&](const std::string& name, const Tensor& leaf) {
    // The caller's variables cannot change during the call, so they are read where they are.
    const bool is_shared = !leaf.effort.is_computed && (target_.is_program() || !leaf.is_scalar());
    if (is_shared) {
      inner.scope_.locals[name] = {leaf};
    } else {
      inner.scope_.assign(name, leaf);
    }
  });
  inner.run(arguments.size(), count);
  target_.here = location;
  Values results;
  for (size_t at = 0; at < std::max<size_t>(count, routine.results.empty() ? 0 : 1); ++at) {
    if (count > 0 || inner.scope_.find(routine.result_name(at))) results.push_back(inner.result(at));
  }
  return results;
}

// Recursion on ever smaller arrays ends whatever the data, so it is inlined. So is a call with other
// constants, classes or sizes, as when a function fills in its defaults, or takes a colour image plane by
// plane.
void Lowering::check_recursion(const Routine& routine, const Values& arguments) {
  const std::vector<Caller>& callers = session_.callers;
  const auto outer = std::find_if(callers.rbegin(), callers.rend(),
                                  [&](const Caller& caller) { return caller.routine == &routine; });
  if (outer == callers.rend()) return;
  const std::optional<int64_t> elements = elements_in(arguments);
  const std::string way_out = "Write it with a loop.";
  constexpr ptrdiff_t kMostOpenCalls = 16;
  const std::string known = known_of(arguments);
  const bool is_new = std::ranges::count(callers, &routine, &Caller::routine) < kMostOpenCalls &&
                      std::ranges::none_of(callers, [&](const Caller& caller) {
                        return caller.routine == &routine && caller.known == known;
                      });
  if (!is_new && (!elements || !outer->elements || *elements >= *outer->elements)) {
    refuse("too-deep",
           fmt::format("{} calls itself, and recursion is static only if fixed sizes or constants end it",
                       routine.name),
           elements && outer->elements ? way_out : "Fix the sizes with --param or --input. " + way_out);
  }
  if (callers.size() > limits::kCallDepth || ++session_.recursive_calls > limits::kRecursiveCalls)
    refuse("too-deep", fmt::format("{} calls itself too often to be inlined", routine.name), way_out);
}

Values Lowering::invoke(const Callee& callee, const Values& arguments, size_t result_count) {
  const Routine& routine = *callee.routine;
  const std::vector<Caller> callers = session_.callers;
  if (!callee.is_library || callers.size() > limits::kCallDepth) check_recursion(routine, arguments);
  if (callers.size() > limits::kCallDepth) {
    refuse("too-deep", fmt::format("calls are nested deeper than the limit of {}", limits::kCallDepth),
           "Join some of these functions.");
  }
  if ((arguments.size() > routine.parameters.size() && !routine.has_varargin()) ||
      (result_count > routine.results.size() && !routine.has_varargout())) {
    refuse("argument-count",
           fmt::format("{} is not {} with {} arguments and {} results", routine.name,
                       callee.is_library ? "supported" : "defined", arguments.size(), result_count));
  }
  if (!target_.is_program()) return call_inline(callee, arguments, result_count);

  const auto is_number = [](const Tensor& value) { return value.is_scalar() || value.text(); };
  const auto is_constant = [](const Tensor& value) {
    return value.closure || value.constants(1) || value.text();
  };
  Values leaves = leaves_in(arguments);
  // The prototypes in a table of types.
  if (has_container(arguments)) std::erase_if(leaves, [](const Tensor& leaf) { return leaf.count().is(0); });
  const bool takes_scalar_data =
      std::ranges::all_of(leaves, is_number) && !std::ranges::all_of(leaves, is_constant);
  const bool fires_first = !callee.is_library && result_count > 0 &&
                           !session_.decisions.traced.contains(routine.name) &&
                           (takes_scalar_data || session_.too_long.contains(&routine));
  const auto attempt = [&](bool fires) {
    return fires ? fire(session_, callee, arguments, result_count)
                 : call_inline(callee, arguments, result_count);
  };
  const Location location = target_.here;
  const Target::Action undo = target_.checkpoint();
  try {
    return attempt(fires_first);
  } catch (const NotStatic& first) {
    if (session_.program().statement_count() > limits::kMatlabStatements) session_.too_long.insert(&routine);
    undo();
    session_.callers = callers;
    target_.here = location;
    try {
      return attempt(!fires_first);
    } catch (const NotStatic& second) {
      const NotStatic& fired = fires_first ? first : second;
      const NotStatic& inlined = fires_first ? second : first;
      // Short of fixing the sizes, the user can do nothing for the firing of a built-in function.
      if (!session_.decisions.fires_on_arrays || inlined.cause == fired.cause ||
          (callee.is_library && session_.space.kernel().parameters.empty()))
        throw NotStatic(inlined);
      throw NotStatic("not-static", inlined.location,
                      fmt::format("{}; and {} cannot run as one firing, because {}", inlined.cause,
                                  callee.is_library ? target_.library_function : routine.name, fired.cause),
                      fired.way_out);
    }
  }
}

}  // namespace kpnc::matlab
