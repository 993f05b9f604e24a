// A SplitPlan as C for runtime/kpnc_split.h.
#include <algorithm>

#include "backend/mpi/nest_function.hpp"
#include "backend/tile/routine.hpp"

namespace kpnc::mpi {
namespace {

using ranks::kHigh;
using ranks::kLow;
using ranks::kStepHigh;
using ranks::kStepLow;
using ranks::Stage;

class SplitPrinter {
 public:
  SplitPrinter(const ranks::SplitPlan& plan, const pthread::CodeOptions& options)
      : plan_(plan), options_(options), entries_(kernel_, &plan, options) {
    for (const std::string& name : {kLow, kHigh, kStepLow, kStepHigh}) declare(name);
  }

  GeneratedFiles print() {
    entries_.print_head({"kpnc_split.h"});
    pthread::print_notes(out_, plan_.explanation);
    out_.blank();
    printer_.print_opaque_types(out_, options_.opaque_sizes);
    printer_.print_state_types(out_);
    printer_.print_functions(out_);
    entries_.define_layout();
    print_nests(plan_.stages);
    pthread::print_failure_messages(out_, kernel_);
    entries_.open_run_parts();
    print_body();
    out_.close();
    GeneratedFiles files = entries_.finish({});
    for (const char* name : {"pool", "team", "tiles", "split"})
      add_embedded(files, fmt::format("runtime/kpnc_{}.h", name));
    return files;
  }

 private:
  const std::string& declare(const std::string& variable) {
    if (!variables_.contains(variable))
      variables_[variable] = scope_.claim(variable.substr(0, variable.find('@')));
    return variables_[variable];
  }

  std::string text(const IndexExpr& expr) const { return to_string(expr, entries_.syntax(variables_)); }
  std::string area(const ranks::Box& box) const {
    return "(kpnc_area)" + entries_.area(box, entries_.syntax(variables_));
  }
  std::string pointer(size_t array) const { return "&" + entries_.entry(array); }
  size_t original(size_t copy) const { return *plan_.homes[copy].original; }
  static std::string axis(size_t number) { return fmt::format("kpnc_axes[{}]", number); }

  void print_nests(const std::vector<Stage>& stages) {
    for (const Stage& stage : stages) {
      for (const ranks::Nest& nest : stage.nests) {
        const NestFunction function = print_nest(entries_, entries_.scope, nest, functions_.size());
        functions_.emplace(&nest, function);
        scratch_count_ = std::max(scratch_count_, function.scratch_count);
        for (const size_t state : function.states) {
          if (!states_.contains(state)) states_[state] = scope_.claim("state_" + kernel_.states[state].name);
        }
      }
      print_nests(stage.body);
    }
  }

  void print_memory() {
    for (size_t array = 0; array < plan_.homes.size(); ++array) {
      const ranks::Home& home = plan_.homes[array];
      const auto given = entries_.interface.array_names.find(array);
      if (given == entries_.interface.array_names.end()) {
        if (home.is_stored) out_.line("kpnc_allocate_part(kpnc_all, {}, &kpnc_self.status);", pointer(array));
        continue;
      }
      out_.line("{}.data = (char*){};", entries_.entry(array), given->second);
      if (home.is_written && !kernel_.arrays[array].is_output)
        out_.line("kpnc_work_on_copy(kpnc_all, {}, &kpnc_self.status);", pointer(array));
    }
    for (const auto& [state, name] : states_) {
      out_.line("{0}* const {1} = kpnc_allocate_zeros(1, sizeof({0}));", printer_.state_type(state), name);
      out_.line("if (!{}) kpnc_self.status = {};", name,
                pthread::no_memory_for("the state of " + kernel_.states[state].name));
    }
  }

  void print_body() {
    entries_.declare_layout("kpnc_all->rank", "kpnc_all->ranks");
    out_.line("kpnc_scratch kpnc_scratches[{}] = {{{{NULL, 0}}}};", std::max<size_t>(scratch_count_, 1));
    out_.open("kpnc_split kpnc_self =");
    out_.line(".team = {{.run = run, .compiled_threads = kpnc_all->threads, .always_uses_threads = {}}},",
              plan_.always_uses_threads);
    out_.line(".post = {{.group = kpnc_all}}, .arrays = kpnc_arrays, .scratch = kpnc_scratches");
    out_.close(";");
    out_.line("KPNC_UNUSED kpnc_post* const kpnc_mail = &kpnc_self.post;");
    print_memory();
    out_.open("if (kpnc_agree(kpnc_all, kpnc_self.status) == KPNC_OK)");
    for (size_t array = 0; array < plan_.homes.size(); ++array) {
      if (plan_.homes[array].needs_zeros) out_.line("kpnc_clear_part({});", pointer(array));
    }
    for (const Stage& stage : plan_.stages) print_stage(stage);
    out_.close();
    for (const auto& [state, name] : states_) out_.line("free({});", name);
    out_.line("return kpnc_end_split(&kpnc_self, {}, {}, failure_messages);", entries_.entry_count(),
              scratch_count_);
  }

  // Transfers.

  // An array that the stage writes must be copied aside to be sent. Not so in a stage on rank 0 alone, which
  // works on copies.
  static const char* handling(const Stage& stage, size_t array) {
    return stage.kind != Stage::Kind::Alone && stage.written.contains(array) ? "KPNC_ASIDE" : "KPNC_IN_PLACE";
  }

  void declare_lines(const std::string& lines) {
    out_.line("const kpnc_lines kpnc_these = {};", lines);
    out_.line("KPNC_UNUSED const int64_t {} = kpnc_these.low, {} = kpnc_these.high;", declare(kLow),
              declare(kHigh));
  }

  void print_if(const ranks::Box& box, const std::string& statement) {
    out_.line("{}{}", box.when == 1 ? "" : "if (" + text(box.when) + ") ", statement);
  }

  void print_halos(const Stage& stage, const std::vector<ranks::Halo>& halos) {
    for (const auto& [array, below, above, box] : halos) {
      out_.line("kpnc_fetch_halos(kpnc_mail, {}, {}, {}, {}, {});", pointer(array), text(below), text(above),
                area(box), handling(stage, array));
    }
  }

  void print_exchange(const Stage& stage) {
    for (const ranks::Copy& copy : stage.before.copies) {
      const size_t depth = out_.depth();
      if (copy.axis) {
        out_.open("for (int kpnc_taker = 0; kpnc_taker < {}.ranks; ++kpnc_taker)", axis(*copy.axis));
        declare_lines(fmt::format("kpnc_block_of({}, kpnc_taker)", axis(*copy.axis)));
      }
      print_if(copy.box, fmt::format("kpnc_fetch_copy(kpnc_mail, {}, {}, {}, {}, {});",
                                     pointer(original(copy.array)), pointer(copy.array), area(copy.box),
                                     copy.axis ? "kpnc_taker" : "0", handling(stage, original(copy.array))));
      out_.close_to(depth);
    }
    if (!stage.before.copies.empty()) out_.line("kpnc_await_receives(kpnc_mail, KPNC_AT_ONCE);");
    print_halos(stage, stage.before.halos);
  }

  // Work.

  void print_call(const ranks::Nest& nest, const Span& lines) {
    const NestFunction& function = functions_.at(&nest);
    std::vector<std::string> arguments = {"&kpnc_self"};
    for (const std::string& name : nest.program.kernel.parameters)
      arguments.push_back(text(name == kLow    ? lines.first
                               : name == kHigh ? lines.last
                                               : IndexExpr::parameter(name)));
    for (const size_t state : function.states) arguments.push_back(states_.at(state));
    out_.line("{}({});", function.name, c::join(arguments));
  }

  void print_pieces(const Stage& stage, bool need_halos) {
    for (const ranks::Piece& piece : stage.pieces) {
      if (piece.needs_halos != need_halos) continue;
      if (stage.axis) {
        out_.open("");
        declare_lines(fmt::format("kpnc_block_of({}, kpnc_all->rank)", axis(*stage.axis)));
        out_.open("if (kpnc_these.low <= kpnc_these.high && {} <= {})", "(" + text(piece.lines.first) + ")",
                  "(" + text(piece.lines.last) + ")");
        print_call(stage.nests[piece.nest], piece.lines);
        out_.close();
      } else {
        out_.open("if (kpnc_all->rank == 0)");
        print_call(stage.nests[piece.nest], piece.lines);
      }
      out_.close();
    }
  }

  void print_work(const Stage& stage) {
    if (!stage.pieces[0].needs_halos) out_.line("kpnc_tend_sends(kpnc_mail);");
    print_pieces(stage, false);
    out_.line("kpnc_await_receives(kpnc_mail, KPNC_AT_ONCE);");
    print_pieces(stage, true);
    out_.line("kpnc_await_all(kpnc_mail);");
  }

  void open_steps(const Stage& stage) {
    out_.open("for (int64_t {0} = {1}, kpnc_last = {2}; {0} <= kpnc_last; {0} += kpnc_stride)",
              declare(kStepLow), text(stage.steps.first), text(stage.steps.last));
    out_.line("KPNC_UNUSED const int64_t {} = kpnc_min({} + kpnc_stride - 1, kpnc_last);", declare(kStepHigh),
              declare(kStepLow));
  }

  void print_stencil(const Stage& stage) {
    out_.line("kpnc_await_all(kpnc_mail);");
    out_.line("const int64_t kpnc_stride = {};", text(stage.depth));
    open_steps(stage);
    print_halos(stage, stage.each_step);
    print_work(stage);
    out_.close();
  }

  void print_feeds(const Stage& stage, bool is_giving) {
    for (const ranks::Feed& feed : stage.feeds) {
      out_.open("for (int kpnc_other = kpnc_all->rank {0} 1;; {0}{0}kpnc_other)",
                is_giving != stage.is_backward ? '+' : '-');
      declare_lines(fmt::format("kpnc_lines_fed({}, {}, {})", axis(*stage.axis),
                                is_giving ? "kpnc_all->rank, kpnc_other" : "kpnc_other, kpnc_all->rank",
                                feed.reach));
      out_.line("if (kpnc_these.high < kpnc_these.low) break;");
      print_if(feed.box, fmt::format("{}(kpnc_mail, {}, kpnc_these, {}, kpnc_other{});",
                                     is_giving ? "kpnc_feed" : "kpnc_expect_feed", pointer(feed.array),
                                     area(feed.box), is_giving ? "" : ", " + declare(kStepLow)));
      out_.close();
    }
  }

  // All receives are posted at the start, so a rank that is ahead never waits for the next one to take a
  // message.
  void print_pipeline(const Stage& stage) {
    out_.line("kpnc_await_all(kpnc_mail);");
    const std::string count = text(stage.steps.last - stage.steps.first + 1);
    out_.line("const int64_t kpnc_stride = {};",
              stage.overhead
                  ? fmt::format("kpnc_strip_length({}, {}, {})", axis(*stage.axis), count, *stage.overhead)
                  : text(stage.depth));
    open_steps(stage);
    print_feeds(stage, false);
    out_.close();
    for (const size_t relay : stage.relays)
      out_.line("kpnc_take_relay(kpnc_mail, {}, {}, {});", pointer(original(relay)), pointer(relay),
                axis(*stage.axis));
    open_steps(stage);
    out_.line("kpnc_await_receives(kpnc_mail, {});", declare(kStepLow));
    print_pieces(stage, true);
    print_feeds(stage, true);
    out_.line("kpnc_tend_sends(kpnc_mail);");
    out_.close();
    for (const size_t relay : stage.relays)
      out_.line("kpnc_pass_relay(kpnc_mail, {}, {});", pointer(relay), axis(*stage.axis));
    out_.line("kpnc_await_all(kpnc_mail);");
    for (const size_t relay : stage.relays) out_.line("kpnc_free_part({});", pointer(relay));
  }

  void print_loop(const Stage& stage) {
    out_.line("kpnc_await_all(kpnc_mail);");
    out_.open("for (int64_t {0} = {1}; {0} <= ({2}); ++{0})", declare(stage.variable),
              text(stage.steps.first), text(stage.steps.last));
    for (const Stage& inner : stage.body) print_stage(inner);
    out_.close();
  }

  void print_alone(const Stage& stage) {
    print_work(stage);
    for (const ranks::Copy& copy : stage.before.copies) {
      if (!stage.written.contains(original(copy.array))) continue;
      print_if(copy.box, fmt::format("kpnc_return_copy(kpnc_mail, {}, {}, {});",
                                     pointer(original(copy.array)), pointer(copy.array), area(copy.box)));
      out_.line("kpnc_await_all(kpnc_mail);");
    }
  }

  void print_stage(const Stage& stage) {
    out_.comment(fmt::format("A stage: {}", name_of(stage.kind)));
    out_.open("");
    print_exchange(stage);
    switch (stage.kind) {
      case Stage::Kind::Alone: print_alone(stage); break;
      case Stage::Kind::Blocks: print_work(stage); break;
      case Stage::Kind::Stencil: print_stencil(stage); break;
      case Stage::Kind::Pipeline: print_pipeline(stage); break;
      case Stage::Kind::Loop: print_loop(stage); break;
    }
    for (const ranks::Copy& copy : stage.before.copies) out_.line("kpnc_free_part({});", pointer(copy.array));
    out_.close();
  }

  const ranks::SplitPlan& plan_;
  const Kernel& kernel_ = plan_.kernel;
  const pthread::CodeOptions& options_;
  Entries entries_;
  c::Writer& out_ = entries_.out;
  c::Names scope_ = entries_.scope;
  const c::KernelPrinter printer_{kernel_, scope_};
  c::ParameterNames variables_;
  std::map<const ranks::Nest*, NestFunction> functions_;
  std::map<size_t, std::string> states_;
  size_t scratch_count_ = 0;
};

}  // namespace

GeneratedFiles tile_grain(const ranks::SplitPlan& plan, const pthread::CodeOptions& options) {
  return SplitPrinter(plan, options).print();
}

}  // namespace kpnc::mpi
