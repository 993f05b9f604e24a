// A parallel For. Threads take strips of iterations, each as a kpnc_row. One C function runs a strip's
// iterations, and another sets up its private arrays and calls the first.
#include "backend/region/statements.hpp"
#include "backend/tile/routine.hpp"

namespace kpnc::pthread {
namespace {

class LoopPrinter {
 public:
  LoopPrinter(Frame& caller, const Region& loop) : caller_(caller), loop_(loop) {
    for (const size_t number : *loop.private_memories) {
      const Memory& memory = file_.tree.memories[number];
      // A long private array is passed as a parameter, so that it can be `restrict`.
      const bool is_long = !memory.is_scalar() && !memory.is_resizable && file_.homes[number] != Home::Local;
      (is_long ? long_arrays_ : own_).insert(number);
      if (!memory.is_resizable) continue;
      for (const ExprPtr& extent : memory.extents) own_.insert(extent->slot);
    }
  }

  void print() {
    Frame iterations(file_, own_, low_);
    const std::string function = print_iterations(iterations);
    Frame row(file_, long_arrays_, low_);
    row.is_parallel = true;
    call_iterations(row, iterations, function);
    run(row);
  }

 private:
  std::string print_iterations(Frame& frame) {
    frame.is_parallel = true;
    const std::string first = frame.need(first_, "int64_t"), &counter = file_.names[loop_.memory];
    const std::string times = loop_.step == 1 ? "" : fmt::format(" * {}", loop_.step);
    frame.body.quote_source(loop_.location);
    frame.body.open("for (int64_t {0} = {1} + {2}{4}; {0} {5} {1} + {3}{4}; {0} += {6})", counter, first,
                    frame.need(low_, "int64_t"), frame.need(high_, "int64_t"), times,
                    loop_.step > 0 ? "<=" : ">=", loop_.step);
    frame.counters.insert(loop_.memory);
    print_regions(frame, loop_.body);
    frame.body.close();
    if (frame.can_fail) frame.body.line("done:;");
    c::Writer start;
    for (const size_t number : frame.locals) {
      const Memory& memory = file_.tree.memories[number];
      frame.declare(start, number, memory.is_resizable ? "NULL" : c::literal(memory.type));
    }
    const std::string function = file_.scope.numbered("iterations");
    frame.finish(function, start);
    can_fail_ = frame.can_fail;
    return function;
  }

  void call_iterations(Frame& row, const Frame& iterations, const std::string& function) {
    const std::string arguments = row.pass_to(iterations);
    for (const size_t memory : row.locals) {
      row.body.line("{}* const {} = kpnc_new_array({}, {}, {}, {}, KPNC_EXTENTS({}));",
                    c::type_name(file_.tree.memories[memory].type), file_.names[memory], row.call(), low_,
                    row.block(memory), file_.description(memory, loop_.location), row.extents(memory));
      row.body.line("if (!{}) return;", file_.names[memory]);
      can_fail_ = true;
    }
    row.body.line("{}({});", function, arguments);
  }

  // Prints the function that runs one strip, and the struct of the values that it captures. Returns the
  // struct's members.
  std::vector<std::string> print_row(const Frame& row, const std::string& function, const std::string& type) {
    std::map<std::string, std::string> captured = row.parameters();
    captured.erase(low_);
    captured.erase(high_);
    c::Writer& out = file_.out;
    std::vector<std::string> members;
    out.open("typedef struct");
    for (auto& [name, its_type] : captured) {
      its_type = its_type.substr(0, its_type.rfind(" restrict"));
      out.line("{} {};", its_type, members.emplace_back(name));
    }
    out.close(fmt::format(" {};", type));
    out.blank();
    const std::string this_row = file_.scope.numbered("row");
    out.open("static void {}(const void* shared, const kpnc_row* {})", function, this_row);
    out.line("const {}* const self = shared;", type);
    out.line("const int64_t {1} = {0}->low, {2} = {0}->high;", this_row, low_, high_);
    for (const auto& [name, its_type] : captured) {
      // The number of blocks for each thread is known only once all loops are printed, so it is an enum
      // constant.
      const std::string offset =
          name == file_.private_blocks ? fmt::format(" + {}->worker * kpnc_private_blocks", this_row) : "";
      out.line("{0} const {1} = self->{1}{2};", its_type, name, offset);
    }
    print_lines(out, row.body);
    out.close();
    out.blank();
    return members;
  }

  void run(Frame& row) {
    const std::string function = file_.scope.numbered("row_of_iterations"),
                      type = file_.scope.numbered("captured");
    const std::vector<std::string> members = print_row(row, function, type);
    for (const std::string& name : {first_, low_, high_}) row.provide(name);
    caller_.pass_to(row);

    std::vector<ExprPtr> roots = loop_.values;
    roots.insert(roots.end(), loop_.work.begin(), loop_.work.end());
    const std::vector<std::string> texts = caller_.evaluate(roots);
    std::vector<std::string> factors;
    for (size_t at = 2; at < texts.size(); ++at) factors.push_back(fmt::format("kpnc_trips({})", texts[at]));
    c::Writer& out = caller_.body;
    out.line("const int64_t {} = {};", first_, texts[0]);
    out.line("kpnc_run_loop({}, {}, &({}){{{}}}, {}, {}, {}, {}, {});", caller_.call(), function, type,
             c::join(members), first_, texts[1], loop_.step, factors.empty() ? "0" : c::join(factors, " * "),
             file_.plan.longest_strip ? std::to_string(*file_.plan.longest_strip) : "INT64_MAX");
    if (can_fail_) out.line("if ({}->status != KPNC_OK) {}", caller_.call(), caller_.stop());
  }

  Frame& caller_;
  const Region& loop_;
  RegionFile& file_ = caller_.file;
  const std::string first_ = file_.scope.numbered("first");
  const std::string low_ = file_.scope.numbered("low");
  const std::string high_ = file_.scope.numbered("high");
  std::set<size_t> own_, long_arrays_;
  bool can_fail_ = false;
};

}  // namespace

void print_parallel_loop(Frame& caller, const Region& loop) { LoopPrinter(caller, loop).print(); }

}  // namespace kpnc::pthread
