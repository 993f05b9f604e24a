#include "backend/report/figures/types_plots.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace kpnc {
namespace {

constexpr double kLeft = 64;
constexpr double kRight = 550;
constexpr size_t kMostColumns = 480;

// A linear axis from one coordinate of the picture to another.
struct Axis {
  Axis(std::span<const double> values, double start, double stop) : from(start), to(stop) {
    if (!values.empty()) least = *std::ranges::min_element(values);
    if (!values.empty()) most = *std::ranges::max_element(values);
    const double margin = most > least ? (most - least) / 40 : most == 0 ? 1 : std::abs(most) / 2;
    least -= margin;
    most += margin;
  }

  double place(double value) const { return from + (to - from) * (value - least) / (most - least); }

  // A few multiples of 1, 2 or 5 times a power of ten.
  std::vector<double> ticks(double least_step = 0) const {
    const double rough = (most - least) / 6, decade = std::pow(10, std::floor(std::log10(rough)));
    const double step = std::max(least_step, decade * (rough > 5 * decade ? 10 : rough > 2 * decade ? 5 : 2));
    std::vector<double> found;
    for (int at = 0; at < 8; ++at) {
      const double tick = (std::ceil(least / step) + at) * step;
      if (tick <= most) found.push_back(tick);
    }
    return found;
  }

  double from, to;
  double least = 0, most = 0;
};

std::string grid(const Axis& x, const Axis& y, std::string_view across, std::string_view up) {
  std::string text;
  for (const double tick : y.ticks()) {
    text += fmt::format(
        R"(<path class="grid" d="M{0} {1:.1f}H{2}"/><text class="end" x="{0}" y="{1:.1f}" dx="-5" dy="4">{3:.4g}</text>)",
        kLeft, y.place(tick), kRight, tick);
  }
  for (const double tick : across.empty() ? std::vector<double>() : x.ticks(1))
    text += fmt::format(R"(<text x="{:.1f}" y="{}">{:.0f}</text>)", x.place(tick), y.from + 14, tick);
  return text +
         fmt::format(
             R"svg(<text x="{}" y="{}">{}</text><text transform="translate(12 {}) rotate(-90)">{}</text>)svg",
             (kLeft + kRight) / 2, y.from + 28, across, (y.from + y.to) / 2, up);
}

// A long signal is drawn by its least and greatest value in each column of the picture.
std::string curve(std::span<const double> values, const Axis& x, const Axis& y, std::string_view style) {
  const size_t stride = values.size() / kMostColumns + 1;
  std::string path;
  for (size_t at = 0; at < values.size(); at += stride) {
    const auto [least, most] = std::ranges::minmax(values.subspan(at, std::min(stride, values.size() - at)));
    path += fmt::format("{}{:.1f} {:.1f}V{:.1f}", at == 0 ? 'M' : 'L', x.place(static_cast<double>(at + 1)),
                        y.place(least), y.place(most));
  }
  return fmt::format(R"(<path class="curve {}" d="{}"/>)", style, path);
}

std::string picture(std::string_view label, int height, const std::string& content) {
  return fmt::format(R"(<svg class="costs" viewBox="0 0 560 {}" role="img" aria-label="{}">{}</svg>)", height,
                     label, content);
}

}  // namespace

std::string draw_bits(const fix::ChosenType& variable) {
  constexpr int kStep = 6, kHeight = 24, kBeyond = 3;
  const fixed::FixedType& type = variable.quantiser.type;
  const int lowest = -type.fraction_length, highest = type.integer_length() - (type.is_signed ? 2 : 1);
  std::map<int, int64_t> counts;
  int64_t most = 1;
  for (const auto& [bit, count] : variable.seen.leading_bits)
    most = std::max(most, counts[std::clamp(bit, lowest - kBeyond, highest + kBeyond)] += count);
  const auto place = [&](int bit) { return (highest + kBeyond - bit) * kStep; };
  std::string text = fmt::format(R"(<rect class="word" x="{}" width="{}" height="{}"/>)", place(highest),
                                 place(lowest - 1) - place(highest), kHeight);
  for (const auto& [bit, count] : counts) {
    const int64_t height = std::max<int64_t>(kHeight * count / most, 1);
    text += fmt::format(
        R"(<rect class="{}" x="{}" y="{}" width="{}" height="{}"><title>{} from 2^{}{}</title></rect>)",
        bit > highest  ? "above"
        : bit < lowest ? "below"
                       : "inside",
        place(bit), kHeight - height, kStep - 1, height, count, bit,
        bit == lowest - kBeyond    ? ", or smaller"
        : bit == highest + kBeyond ? ", or larger"
                                   : "");
  }
  return fmt::format(
      R"(<svg class="bits" viewBox="0 0 {0} {1}" width="{0}" role="img" aria-label="Leading bits">{2}<path d="M{3} 0V{1}"/></svg>)",
      place(lowest - kBeyond - 1), kHeight, text, place(-1));
}

std::string draw_result(const fix::ComparedResult& result) {
  if (result.wanted.empty() || result.wanted.size() != result.got.size()) return "";
  std::vector<double> both = result.wanted, errors;
  both.insert(both.end(), result.got.begin(), result.got.end());
  for (size_t at = 0; at < result.got.size(); ++at) errors.push_back(result.got[at] - result.wanted[at]);
  const Axis x(std::vector{1.0, static_cast<double>(errors.size())}, kLeft, kRight), value(both, 140, 20),
      error(errors, 230, 155);
  const std::string key =
      R"(<path class="curve wanted" d="M70 8h20"/><text class="start" x="96" y="12">floating point</text>)"
      R"(<path class="curve got" d="M190 8h20"/><text class="start" x="216" y="12">fixed point</text>)";
  return picture("The result and its error", 262,
                 key + grid(x, value, "", "value") + curve(result.wanted, x, value, "wanted") +
                     curve(result.got, x, value, "got") + grid(x, error, "element", "error") +
                     curve(errors, x, error, "error"));
}

std::string draw_word_lengths(const fix::TypeChoice& choice) {
  const fix::Goal& goal = choice.goal;
  std::vector<double> words, measures;
  for (const auto& [word, accuracy] : choice.by_word_length) {
    const double measure = goal.snr ? accuracy.snr : std::log10(accuracy.max_error);
    if (!std::isfinite(measure)) continue;
    words.push_back(word);
    measures.push_back(measure);
  }
  measures.push_back(goal.snr ? *goal.snr : std::log10(goal.max_error.value_or(1)));
  const Axis x(words, kLeft, kRight), y(measures, 160, 10);
  std::string text =
      grid(x, y, "word length", goal.snr ? "SNR, dB" : "largest error, log10") +
      fmt::format(
          R"(<path class="deadline" d="M{0} {1:.1f}H{2}"/><text class="start" x="{0}" y="{1:.1f}" dy="-4">goal</text>)",
          kLeft, y.place(measures.back()), kRight);
  std::string path;
  for (size_t at = 0; at < words.size(); ++at) {
    path += fmt::format("{}{:.1f} {:.1f}", at == 0 ? 'M' : 'L', x.place(words[at]), y.place(measures[at]));
    text += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3"><title>{} bits: {:.3g}</title></circle>)",
                        x.place(words[at]), y.place(measures[at]), words[at],
                        goal.snr ? measures[at] : std::pow(10, measures[at]));
  }
  return picture("Accuracy against word length", 192,
                 text + fmt::format(R"(<path class="curve got" d="{}"/>)", path));
}

}  // namespace kpnc
