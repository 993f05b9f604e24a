#include "backend/region/statements.hpp"

#include <algorithm>
#include <utility>

#include "backend/region/region_code.hpp"

namespace kpnc::pthread {
namespace {

// The message as a format for printf.
std::string printf_format(const Region& failure) {
  const std::string place = c::short_place(failure.location);
  const auto escaped = [](std::string_view text) {
    std::string format;
    for (const char character : text) format.append(character == '%' ? 2 : 1, character);
    return format;
  };
  std::string format = escaped(failure.message);
  for (size_t left = failure.values.size(); left > 0; --left) format.replace(format.find("{}"), 2, "%lld");
  return c::string_literal(place.empty() ? format : escaped(place) + ": " + format);
}

class StatementPrinter {
 public:
  explicit StatementPrinter(Frame& frame) : frame_(frame) {
    size_t number = c::failures_of(file_.tree.kernel).size();
    for (const Region* failure : failing_regions(file_.tree)) failure_numbers_[failure] = ++number;
  }

  void print(const Regions& regions) {
    for (const Region& region : regions) print(region);
  }

 private:
  void print(const Region& region) {
    const Location& place = region.location;
    if (region.kind == Region::Kind::Discard && !file_.tree.memories[region.memory].is_resizable) return;
    const Location last = std::exchange(last_place_, place);
    if (place.line != last.line || place.file != last.file) out_.quote_source(place);
    switch (region.kind) {
      case Region::Kind::Assign: assign(region); break;
      case Region::Kind::Discard: give_room(region, "kpnc_discard"); break;
      case Region::Kind::Reserve: give_room(region, "kpnc_reserve"); break;
      case Region::Kind::If: branch(region); break;
      case Region::Kind::For: region.private_memories ? share(region) : count(region); break;
      case Region::Kind::Repeat: repeat(region); break;
      case Region::Kind::Block: print(region.body); break;
      case Region::Kind::Leave: return leave(*region.label);
      case Region::Kind::Fail: fail(region); break;
      case Region::Kind::Warn:
        out_.line("({})->warning = {};", frame_.call(),
                  c::string_literal(c::failure_text({region.location, region.message})));
        break;
      case Region::Kind::Call: call(region); break;
      case Region::Kind::Nest: nest(region); break;
      case Region::Kind::Take:
      case Region::Kind::Give: throw InternalError("only a Machine has links");
    }
    if (region.label && used_labels_.erase(*region.label) > 0) out_.line("after{}:;", *region.label);
  }

  void assign(const Region& region) {
    const std::vector<std::string> texts = frame_.evaluate(roots_of(region), region.stores.size() < 2);
    auto next = texts.begin() + std::ssize(region.values);
    for (const Store& store : region.stores) {
      std::vector<c::Term> subscripts;
      while (subscripts.size() < store.subscripts.size()) subscripts.push_back(c::term_of(*next++));
      const std::string place =
          subscripts.empty() ? frame_.write(store.memory) : frame_.element(store.memory, subscripts);
      const std::string& value = *next++;
      out_.line("{}{};", place == value ? "(void)" : place + " = ", value);
    }
  }

  void give_room(const Region& region, std::string_view function) {
    const std::vector<ExprPtr>& extents = file_.tree.memories[region.memory].extents;
    const std::vector<std::string> wanted = frame_.evaluate(region.values);
    std::vector<std::string> tests;
    for (size_t at = 0; at < extents.size(); ++at) {
      tests.push_back(fmt::format("{} > {}", c::at_least(c::Strength::Sum, c::term_of(wanted[at])),
                                  frame_.read(extents[at]->slot)));
    }
    const std::string room = file_.scope.numbered("room"), &name = frame_.read(region.memory);
    out_.open("if (__builtin_expect({}, 0))", c::join(tests, " || "));
    out_.line("int64_t {}[] = {{{}}};", room, frame_.extents(region.memory));
    out_.line("{} = {}({}, {}, {}, {}, {}, KPNC_EXTENTS({}));", name, function, frame_.call(), frame_.turn,
              frame_.block(region.memory), file_.description(region.memory, region.location), room,
              c::join(wanted));
    out_.line("if (!{}) {}", name, frame_.stop());
    for (size_t at = 0; at < extents.size(); ++at)
      out_.line("{} = {}[{}];", frame_.write(extents[at]->slot), room, at);
    out_.close();
  }

  void branch(const Region& region) {
    out_.open("if ({})", frame_.evaluate(region.values)[0]);
    print(region.body);
    if (!region.otherwise.empty()) out_.otherwise();
    print(region.otherwise);
    out_.close();
  }

  // After an interrupt, loops and nests have stopped early, so their values must not be used.
  void stop_if_asked() { out_.line("if (KPNC_MUST_STOP) {}", frame_.stop()); }

  // Whether the loop should test for an interrupt. A single loop over an array ends soon enough, and a test
  // would keep it from being vectorised.
  static bool may_take_long(const Region& loop) {
    bool has_loop = false, has_element = false;
    for_each_region(loop.body, [&](const Region& region) {
      using enum Region::Kind;
      has_loop = has_loop || region.kind == For || region.kind == Repeat || region.kind == Call;
      for (const Store& store : region.stores) has_element = has_element || !store.subscripts.empty();
      for (const ExprPtr& node : in_evaluation_order(roots_of(region)))
        has_element = has_element || node->op == Op::Load;
    });
    return has_loop || !has_element;
  }

  void share(const Region& loop) {
    print_parallel_loop(frame_, loop);
    stop_if_asked();
  }

  void count(const Region& loop) {
    const std::vector<std::string> bounds = frame_.evaluate(loop.values);
    const std::string& counter = file_.names[loop.memory];
    const std::string step = loop.step == 1    ? "++" + counter
                             : loop.step == -1 ? "--" + counter
                                               : fmt::format("{} += {}", counter, loop.step);
    out_.open("for (int64_t {0} = {1}, {2} = {3}; {0} {4} {2}; {5})", counter, bounds[0],
              file_.scope.numbered("last"), bounds[1], loop.step > 0 ? "<=" : ">=", step);
    frame_.counters.insert(loop.memory);
    if (may_take_long(loop)) stop_if_asked();
    print_loop_body(loop);
    frame_.counters.erase(loop.memory);
  }

  void repeat(const Region& loop) {
    out_.open("for (;;)");
    // Stop if an earlier iteration has failed. On one thread this one would not have begun, and it might
    // never end.
    if (frame_.is_parallel) out_.line("if (kpnc_failed_before({}, {})) return;", frame_.call(), frame_.turn);
    stop_if_asked();
    print_loop_body(loop);
  }

  void print_loop_body(const Region& loop) {
    const std::optional<size_t> outer = std::exchange(innermost_label_, loop.label);
    print(loop.body);
    innermost_label_ = outer;
    out_.close();
  }

  void leave(size_t label) {
    if (label == innermost_label_) return out_.line("break;");
    used_labels_.insert(label);
    out_.line("goto after{};", label);
  }

  void fail(const Region& region) {
    std::string values;
    for (const std::string& value : frame_.evaluate(region.values))
      values += ", (long long)" + c::at_least(c::Strength::Unary, c::term_of(value));
    out_.line("kpnc_fail_call({}, {}, {}, {}{});", frame_.call(), frame_.turn, failure_numbers_.at(&region),
              printf_format(region), values);
    out_.line("{}", frame_.stop());
  }

  void call(const Region& region) {
    const std::string length = frame_.evaluate(region.values)[0], first = frame_.write(region.arrays[0]);
    const std::string second = region.arrays.size() > 1 ? frame_.read(region.arrays[1]) : "NULL";
    if (region.routine == ArrayRoutine::FourierTable)
      return out_.line("kpnc_fourier_table({}, {});", first, length);
    if (region.routine == ArrayRoutine::Fourier)
      return out_.line("kpnc_fourier({}, {}, {});", first, second, length);
    out_.line("kpnc_sort_{}({}, {}, {}, {});", file_.tree.memories[region.arrays[0]].type.name(), first,
              second, length, region.routine == ArrayRoutine::SortDown);
  }

  void nest(const Region& region) {
    const std::optional<std::string> has_not_run = print_nest(frame_, region);
    stop_if_asked();
    if (!has_not_run) return;
    out_.open("if ({})", *has_not_run);
    print(region.body);
    out_.close();
  }

  Frame& frame_;
  RegionFile& file_ = frame_.file;
  c::Writer& out_ = frame_.body;
  std::map<const Region*, size_t> failure_numbers_;
  std::optional<size_t> innermost_label_;  // The label of the C loop that a `break` would end.
  std::set<size_t> used_labels_;
  Location last_place_;
};

}  // namespace

void print_regions(Frame& frame, const Regions& regions) { StatementPrinter(frame).print(regions); }

}  // namespace kpnc::pthread
