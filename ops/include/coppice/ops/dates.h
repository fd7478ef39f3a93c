// Generated from the ops' declarations by `./dev generate`. Do not edit.
// clang-format off
#pragma once

#include "coppice/scope.h"

namespace coppice::ops {

/// A part of each of ParseDate's moments, in UTC; Monday is 0, and NaN stays NaN.
struct DatePart : NodeBuilder {
  DatePart(const Scope& scope, const Input& moments, const std::string& part)
      : NodeBuilder(scope, "DatePart", {InputList{moments}}, {{"part", part}}), parts(NextOutput()) {}
  operator Output() const { return parts; }
  Output parts;
};

/// Writes ParseDate's moments in ISO 8601, with no time at midnight; NaN is empty.
struct FormatDate : NodeBuilder {
  FormatDate(const Scope& scope, const Input& moments)
      : NodeBuilder(scope, "FormatDate", {InputList{moments}}, {}), text(NextOutput()) {}
  operator Output() const { return text; }
  Output text;
};

/// Reads dates as microseconds since 1970 in UTC, or NaN if missing. It takes ISO 8601, and strptime's `format` or else any spelling with the year first or a month's name. Errors name `column`.
struct ParseDate : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Format(const std::string& value) const { Attrs copy = *this; copy.format_ = value; return copy; }
    [[nodiscard]] Attrs Column(const std::string& value) const { Attrs copy = *this; copy.column_ = value; return copy; }
    std::string format_ = "";
    std::string column_ = "";
  };
  ParseDate(const Scope& scope, const Input& text) : ParseDate(scope, text, Attrs()) {}
  ParseDate(const Scope& scope, const Input& text, const Attrs& attrs)
      : NodeBuilder(scope, "ParseDate", {InputList{text}}, {{"format", attrs.format_}, {"column", attrs.column_}}), moments(NextOutput()) {}
  operator Output() const { return moments; }
  Output moments;
};

}  // namespace coppice::ops
