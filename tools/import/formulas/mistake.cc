#include "tools/import/formulas/mistake.h"

#include <utf8proc.h>

#include <algorithm>
#include <vector>

namespace coppice::formulas {
namespace {

/// Of a long line, this many characters are shown on each side of the place.
constexpr size_t kShownCharacters = 70;

struct Glyph {
  std::string_view text;
  int width = 1;
};

/// What a terminal is to show for each character. None of them can steer it.
std::vector<Glyph> GlyphsOf(std::string_view text) {
  std::vector<Glyph> glyphs;
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       std::ssize(text), &code);
    if (size < 0 || utf8proc_category(code) == UTF8PROC_CATEGORY_CC ||
        utf8proc_category(code) == UTF8PROC_CATEGORY_CF) {
      glyphs.push_back({code == '\t' ? " " : "?"});
    } else {
      glyphs.push_back({text.substr(0, size), utf8proc_charwidth(code)});
    }
    text.remove_prefix(std::max<utf8proc_ssize_t>(size, 1));
  }
  return glyphs;
}

}  // namespace

void Report(const Mistake& mistake, std::string_view text) {
  const std::string_view head = text.substr(0, mistake.place);
  const std::string_view tail = text.substr(head.size());
  int64_t line = 1;
  for (size_t i = 0; i < head.size(); ++i) {
    if (head[i] == '\n' || (head[i] == '\r' && !text.substr(i).starts_with("\r\n"))) ++line;
  }
  const std::vector<Glyph> before = GlyphsOf(head.substr(head.find_last_of("\r\n") + 1));
  const std::vector<Glyph> after = GlyphsOf(tail.substr(0, tail.find_first_of("\r\n")));

  const size_t hidden = before.size() - std::min(before.size(), kShownCharacters);
  std::string shown = hidden > 0 ? "..." : "";
  size_t indent = shown.size();
  for (size_t i = hidden; i < before.size(); ++i) {
    shown += before[i].text;
    indent += before[i].width;
  }
  for (size_t i = 0; i < std::min(after.size(), kShownCharacters); ++i) shown += after[i].text;
  if (after.size() > kShownCharacters) shown += "...";
  Fail(mistake.code, "line {}, column {}: {}\n  {}\n  {}^", line, before.size() + 1, mistake.cause,
       shown, std::string(indent, ' '));
}

}  // namespace coppice::formulas
