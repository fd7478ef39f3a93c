#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace coppice::review {

struct Series {
  std::string name;
  /// Empty in a plot of bars.
  std::vector<double> x = {};
  std::vector<double> y = {};
};

/// Lines against a diagonal, or bars side by side. Both axes start at 0.
struct Plot {
  std::string title;
  std::string x_title = {};
  std::string y_title = {};
  /// One or two.
  std::vector<Series> series = {};
  /// What each set of bars is for.
  std::vector<std::string> bars = {};
  /// The height of a dashed line across the bars.
  std::optional<double> level = {};
};

/// A figure with inline SVG, for a page with `ReportWriter`'s styles.
std::string DrawPlot(const Plot& plot);

/// A user's text as text of a page.
std::string EscapeHtml(std::string_view text);

}  // namespace coppice::review
