// The page of a network: its source, its drawing, a card for each channel, and the report.
// runtime/report/network.js reads the data- attributes that are written here.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "backend/files.hpp"
#include "backend/report/channel_kinds.hpp"
#include "backend/report/drawing_plan.hpp"
#include "backend/report/figures/order_plot.hpp"
#include "backend/report/markup.hpp"
#include "backend/report/page/frame.hpp"
#include "backend/report/page/report_pane.hpp"
#include "backend/report/summary.hpp"

namespace kpnc {
namespace {

class NetworkPage {
 public:
  explicit NetworkPage(const Network& network) : network_(network), group_ids_(network.channels.size()) {
    for (const ChannelGroup& group : plan_.groups) {
      for (const size_t channel : group.channels) group_ids_[channel] = group.id;
    }
  }

  std::string html(const std::string& drawing, std::vector<ReportSection> sections,
                   const std::string& command) && {
    const size_t start = drawing.find("<svg");
    ensure(start != std::string::npos, "the drawing is SVG");
    // These two add files to the source pane, so they come before the report, which links into it.
    const std::string processes = process_records();
    std::string cards;
    for (const size_t number : ranking_.channels) cards += card(number);

    const bool opens_report = std::ranges::any_of(sections, &ReportSection::is_asked_for);
    sections.insert(sections.begin(), overview(network_));
    const std::string content = fmt::format(
        fmt::runtime(embedded_file("runtime/report/network.html")),
        fmt::arg("first_view", opens_report ? "report" : "network"), fmt::arg("largest", largest()),
        fmt::arg("kinds", kind_buttons()), fmt::arg("drawing", drawing.substr(start)),
        fmt::arg("processes", processes), fmt::arg("cards", cards),
        fmt::arg("report", report_pane(sections, network_.kernel.notes, source_, ids_by_name())));
    return page_html({network_.kernel.name,
                      headline(network_),
                      command,
                      source_.html(),
                      content,
                      {"network.css"},
                      {"search.js", "graph.js", "network.js"}});
  }

 private:
  // What a channel can be filtered by. A line buffer is a FIFO too, so it has both words.
  std::vector<std::string_view> kinds_of(size_t number) const {
    const Channel& channel = network_.channels[number];
    const std::string_view kind = plan_.channel_kinds[number], type = type_meaning(type_number(channel));
    return channel.is_order_only || kind == type ? std::vector{kind} : std::vector{type, kind};
  }

  std::map<std::string, std::string> ids_by_name() const {
    std::map<std::string, std::string> ids;
    for (size_t at = 0; at < network_.processes.size(); ++at)
      ids.emplace(network_.processes[at].name, plan_.process_ids[at]);
    for (size_t at = 0; at < network_.channels.size(); ++at)
      ids.emplace(network_.channels[at].name, plan_.channel_ids[at]);
    return ids;
  }

  std::string process_records() {
    std::string html;
    for (size_t at = 0; at < network_.processes.size(); ++at) {
      const Process& process = network_.processes[at];
      std::string lines = source_.add(process.location);
      for (const Location& statement : process.statements) lines += ' ' + source_.add(statement);
      html += fmt::format(
          "<template class=\"process\" data-id=\"{}\" data-name=\"{}\" data-lines=\"{}\"></template>\n",
          plan_.process_ids[at], escape_markup(process.name), lines);
    }
    return html;
  }

  std::string largest() const {
    if (ranking_.tied_for_largest == 0) return "";
    const size_t number = ranking_.channels[0];
    return fmt::format("Largest channel: {}, {}",
                       link_html(plan_.channel_ids[number], network_.channels[number].name),
                       escape_markup(largest_channel_text(network_, ranking_)));
  }

  std::string kind_buttons() const {
    struct Tally {
      std::string_view colour;
      size_t count = 0;
    };
    std::map<std::string_view, Tally> tallies;
    for (size_t at = 0; at < network_.channels.size(); ++at) {
      for (const std::string_view kind : kinds_of(at))
        ++tallies.try_emplace(kind, Tally{colour_of(network_.channels[at])}).first->second.count;
    }
    std::string html;
    for (const auto& [kind, tally] : tallies) {
      html += fmt::format(
          "<button data-kind=\"{0}\" style=\"--type:{1}\" aria-pressed=\"false\">{0} <b>{2}</b></button>\n",
          kind, tally.colour, tally.count);
    }
    return html;
  }

  std::string process_link(size_t number) const {
    return link_html(plan_.process_ids[number], network_.processes[number].name);
  }

  // " in line 8", or nothing for a place without a line.
  std::string in_line(const Location& location) {
    const std::string line = source_.add(location);
    return line.empty() ? "" : " in " + link_html(line, source_.place_text(location));
  }

  std::string order_figure(const Channel& channel) const {
    const OrderPlot plot = sample_order(channel, network_.kernel.context);
    std::string caption = plot.has_every_read ? counted(plot.tokens.size(), "read", "reads") : "a sample";
    for (const auto& [name, value] : plot.sizes) caption += fmt::format(", {}={}", name, value);
    return fmt::format("<figure>{}<figcaption>{}</figcaption></figure>", draw_plot(plot),
                       escape_markup(caption));
  }

  // Whether the values come unchanged from an argument, as those in the line buffer of an input image do.
  bool carries_input(const Channel& channel) const {
    const auto is_source = [&](size_t process) {
      return network_.processes[process].kind == NodeKind::Source;
    };
    const Location& origin = channel.written_at;
    return is_source(channel.producer) || std::ranges::any_of(network_.channels, [&](const Channel& other) {
             const Location& argument = other.written_at;
             return is_source(other.producer) && argument.file == origin.file &&
                    argument.line == origin.line && argument.column == origin.column;
           });
  }

  // What a card shows once it is picked.
  std::string details(const Channel& channel) {
    if (channel.is_order_only)
      return "<p>Carries no data. Keeps the calls of a function with state in order.</p>";
    // A line buffer passes on values that another process may have written, so "sent by" and not "written
    // by".
    const bool is_input = carries_input(channel);
    const bool is_output = network_.processes[channel.consumer].kind == NodeKind::Sink;
    std::string html = fmt::format("<div><p>{}, sent by {}</p>\n<p>{} by {}</p>\n",
                                   is_input ? "An input" : "Set" + in_line(channel.written_at),
                                   process_link(channel.producer),
                                   is_output ? "An output, written out" : "Read" + in_line(channel.read_at),
                                   process_link(channel.consumer));
    if (channel.min_size != channel.size)
      html += fmt::format("<p>Least size that cannot deadlock: {}</p>\n",
                          escape_markup(to_string(channel.min_size)));
    return html + fmt::format("<p class=\"reason\">{}: {}</p></div>\n{}", channel.classification.type_name(),
                              escape_markup(channel.reason), order_figure(channel));
  }

  std::string card(size_t number) {
    const Channel& channel = network_.channels[number];
    const Process &producer = network_.processes[channel.producer],
                  &consumer = network_.processes[channel.consumer];
    const bool is_output = consumer.kind == NodeKind::Sink;
    const std::optional<SpeltElement> element = is_output ? std::nullopt : element_read_at(channel.read_at);
    const std::string variable = variable_of(network_, channel);
    const std::pair<std::string_view, std::string> data[] = {
        {"id", plan_.channel_ids[number]},
        {"number", std::to_string(number)},
        {"group", group_ids_[number]},
        {"from", plan_.process_ids[channel.producer]},
        {"to", plan_.process_ids[channel.consumer]},
        {"written", source_.add(channel.written_at)},
        {"read", source_.add(channel.read_at)},
        {"written-tag", carries_input(channel) ? "input" : "writes"},
        {"read-tag", is_output ? "output" : "reads"},
        {"element", element ? element->text : ""},
        {"element-offset", std::to_string(element ? element->offset : 0)},
        {"kinds", fmt::to_string(fmt::join(kinds_of(number), ","))},
        {"names", fmt::format("{} {} {} {}", channel.name, producer.name, consumer.name, variable)},
        {"terms",
         channel.is_order_only ? "" : channel.classification.type_name() + ' ' + channel.token.name()}};
    std::string html = fmt::format("<li class=\"channel\" style=\"--type:{}\"", colour_of(channel));
    for (const auto& [key, value] : data) html += fmt::format(" data-{}=\"{}\"", key, escape_markup(value));

    const std::string size = channel.is_order_only
                                 ? ""
                                 : fmt::format("<b>{}</b> &times; {}", escape_markup(to_string(channel.size)),
                                               escape_markup(channel.token.name()));
    const std::string cargo = element ? element->text : variable;
    return html +
           fmt::format(
               ">\n<a class=\"head\" href=\"#{}\"><span><b class=\"name\">{}</b> <span "
               "class=\"type\">{}</span>"
               "</span> <span class=\"size\">{}</span> <span class=\"route\"><span>{} &rarr; {}</span> "
               "<code>{}</code></span></a>\n<div class=\"details\">{}</div></li>\n",
               plan_.channel_ids[number], escape_markup(channel.name), plan_.channel_kinds[number], size,
               escape_markup(producer.name), channel.is_self() ? "itself" : escape_markup(consumer.name),
               escape_markup(cargo), details(channel));
  }

  const Network& network_;
  const DrawingPlan plan_ = plan_drawing(network_);
  const SizeRanking ranking_ = rank_by_size(network_);
  SourcePane source_{network_.kernel};
  std::vector<std::string> group_ids_;  // By channel.
};

}  // namespace

std::string html_report(const Network& network, const std::string& drawing,
                        const std::vector<ReportSection>& sections, const std::string& command) {
  return NetworkPage(network).html(drawing, sections, command);
}

}  // namespace kpnc
