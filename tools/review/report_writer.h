#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/review/plots.h"

namespace coppice::review {

/// A result in each of the forms that can be asked for.
struct Report {
  std::string text;
  std::string html;
  std::string json;
  /// What a gate found wrong.
  std::vector<std::string> failures = {};
};

using TextTable = std::vector<std::vector<std::string>>;

/// Writes the text and the page of a report side by side. It escapes all that it is given.
class ReportWriter {
 public:
  explicit ReportWriter(std::string_view title);

  void Heading(std::string_view text);
  void Paragraph(std::string_view text);
  /// The first line has the columns' titles.
  void Table(TextTable lines);

  // Only the page shows these.
  void Failures(const std::vector<std::string>& failures);
  void Plots(const std::vector<Plot>& plots);

  Report Finish(std::string json, std::vector<std::string> failures) const;

 private:
  std::string text_;
  std::string html_;
};

/// A number for a reader, with "n/a" for one that is not finite.
std::string ShowFigure(double value);
std::string ShowPercent(double share);
/// A sum of weights, which is most often a count.
std::string ShowWeight(double weight);

/// The shortest text that reads back as the number, or null if it is not finite.
std::string JsonNumber(double value);
/// A JSON string, even of bytes that are not UTF-8.
std::string JsonText(std::string_view text);
std::string JsonTexts(const std::vector<std::string>& texts);

}  // namespace coppice::review
