#include "tools/review/plots.h"

#include <algorithm>
#include <cmath>

#include "runtime/fail.h"
#include "tools/rows/row_writer.h"

namespace coppice::review {
namespace {

constexpr double kLeft = 56;
constexpr double kRight = 386;
constexpr double kTop = 10;
constexpr double kBottom = 220;
constexpr int kTicks = 5;

/// The end of an axis that holds all values, and whose ticks are round numbers.
double AxisEnd(const Plot& plot) {
  double most = 1e-300;
  for (const Series& series : plot.series) {
    for (const std::vector<double>* values : {&series.x, &series.y}) {
      for (const double value : *values) most = std::isfinite(value) ? std::max(most, value) : most;
    }
  }
  const double power = std::pow(10, std::floor(std::log10(most)));
  for (const double step : {1.0, 1.5, 2.0, 2.5, 4.0, 5.0, 7.5}) {
    if (step * power >= most * (1 - 1e-6)) return step * power;
  }
  return 10 * power;
}

double Across(double share) { return std::lerp(kLeft, kRight, share); }
double Up(double share) { return std::isfinite(share) ? std::lerp(kBottom, kTop, share) : kBottom; }

std::string Rule(const char* style, double from_height, double to_height) {
  return fmt::format(R"(<line class="{}" x1="{}" x2="{}" y1="{:.1f}" y2="{:.1f}"/>)", style, kLeft,
                     kRight, Up(from_height), Up(to_height));
}

std::string Lettering(std::string_view text, double x, double y, const char* anchor, int turn = 0) {
  return fmt::format(
      R"svg(<text transform="translate({:.1f} {:.1f}) rotate({})" text-anchor="{}">{}</text>)svg",
      x, y, turn, anchor, EscapeHtml(text));
}

std::string Shortened(const std::string& text) {
  size_t end = 18;
  if (text.size() <= end + 2) return text;
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;
  return text.substr(0, end) + "…";
}

std::string DrawLines(const Plot& plot, double end) {
  std::string svg = Rule("guide", 0, 1);
  for (int tick = 0; tick <= kTicks; ++tick) {
    const double share = static_cast<double>(tick) / kTicks;
    svg += Lettering(fmt::format("{:.3g}", share * end), Across(share), kBottom + 16, "middle");
  }
  for (size_t k = 0; k < plot.series.size(); ++k) {
    const Series& series = plot.series[k];
    std::string points;
    std::string dots;
    for (size_t i = 0; i < series.x.size(); ++i) {
      const double x = Across(series.x[i] / end);
      const double y = Up(series.y[i] / end);
      points += fmt::format("{:.1f},{:.1f} ", x, y);
      if (series.x.size() <= 10)
        dots += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3"/>)", x, y);
    }
    svg += fmt::format(R"(<g class="series{}"><polyline points="{}"/>{}</g>)", k, points, dots);
  }
  return svg;
}

std::string DrawBars(const Plot& plot, double end) {
  std::string svg;
  const double slot = (kRight - kLeft) / static_cast<double>(plot.bars.size());
  const double width = 0.8 * slot / static_cast<double>(plot.series.size());
  for (size_t i = 0; i < plot.bars.size(); ++i) {
    const double left = kLeft + slot * static_cast<double>(i);
    for (size_t k = 0; k < plot.series.size(); ++k) {
      const double value = plot.series[k].y[i];
      const double top = Up(value / end);
      svg += fmt::format(R"(<rect class="series{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" )"
                         R"(height="{:.1f}"><title>{}: {:.3g}</title></rect>)",
                         k, left + 0.1 * slot + width * static_cast<double>(k), top, width,
                         kBottom - top, EscapeHtml(plot.bars[i]), value);
    }
    // Without a title below them, the names have room to slant.
    svg += plot.x_title.empty()
               ? Lettering(Shortened(plot.bars[i]), left + slot / 2 + 4, kBottom + 10, "end", -50)
               : Lettering(plot.bars[i], left + slot / 2, kBottom + 16, "middle");
  }
  if (plot.level && *plot.level <= end) svg += Rule("guide", *plot.level / end, *plot.level / end);
  return svg;
}

}  // namespace

std::string EscapeHtml(std::string_view text) {
  std::string escaped;
  for (const char c : Printable(text)) {
    const bool is_markup = c == '&' || c == '<' || c == '>' || c == '"';
    escaped += is_markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return escaped;
}

std::string DrawPlot(const Plot& plot) {
  const double end = AxisEnd(plot);
  std::string svg = Lettering(plot.y_title, 11, Up(0.5), "middle", -90) +
                    Lettering(plot.x_title, Across(0.5), kBottom + 34, "middle");
  for (int tick = 0; tick <= kTicks; ++tick) {
    const double share = static_cast<double>(tick) / kTicks;
    svg += Rule("grid", share, share) +
           Lettering(fmt::format("{:.3g}", share * end), kLeft - 5, Up(share) + 4, "end");
  }
  svg += plot.bars.empty() ? DrawLines(plot, end) : DrawBars(plot, end);
  std::string legend;
  for (size_t k = 0; k < plot.series.size(); ++k)
    legend +=
        fmt::format(R"(<span class="series{}">{}</span>)", k, EscapeHtml(plot.series[k].name));
  return fmt::format(R"(<figure><figcaption><b>{0}</b>{1}</figcaption>)"
                     R"(<svg viewBox="0 0 400 {2}" role="img" aria-label="{0}">{3}</svg></figure>)"
                     "\n",
                     EscapeHtml(plot.title), legend, plot.x_title.empty() ? 320 : 264, svg);
}

}  // namespace coppice::review
