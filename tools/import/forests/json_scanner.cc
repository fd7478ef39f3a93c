#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "runtime/fail.h"
#include "tools/import/forests/document_scanners.h"

namespace coppice {
namespace {

bool IsJsonSpace(char each) { return each == ' ' || each == '\n' || each == '\r' || each == '\t'; }

bool EndsJsonWord(char each) {
  return each == ',' || each == ']' || each == '}' || IsJsonSpace(each);
}

/// The number that a text's leading \uXXXX spells.
std::optional<int32_t> EscapedUnit(std::string_view text) {
  uint16_t unit = 0;
  if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
  if (std::from_chars(&text[2], text.data() + 6, unit, 16).ptr != text.data() + 6)
    return std::nullopt;
  return unit;
}

}  // namespace

Document JsonScanner::ReadWhole() {
  Document root;
  ReadValue(root, 0);
  if (Peek() != '\0') FailHere("the end");
  return root;
}

bool JsonScanner::ReadItem(Document& item) {
  const bool is_first = position_ == 0;
  Peek();
  if (position_ == text_.size()) return false;
  if (!is_first) Take(',');
  ReadValue(item, 0);
  return true;
}

void JsonScanner::ReadValue(Document& value, int depth) {
  using enum Document::Kind;
  Require(depth <= kMostDocumentDepth, "the JSON nests more than {} deep", kMostDocumentDepth);
  value.dialect_ = dialect_;
  const char first = Peek();
  if (first == '"') {
    value.kind_ = kString;
    value.bytes_ = ReadQuoted();
  } else if (first == '{' || first == '[') {
    ++position_;
    value.kind_ = first == '{' ? kObject : kList;
    if (first == '{' || !SkipPlainList(value)) ReadChildren(value, first == '{' ? '}' : ']', depth);
  } else {
    const size_t start = position_;
    while (position_ < text_.size() && !EndsJsonWord(text_[position_])) ++position_;
    if (position_ == start) FailHere("a value");
    value.bytes_ = text_.substr(start, position_ - start);
    const bool is_bool = value.bytes_ == "true" || value.bytes_ == "false";
    value.kind_ = is_bool ? kBool : value.bytes_ == "null" ? kNull : kNumber;
  }
}

void JsonScanner::ReadChildren(Document& parent, char end, int depth) {
  while (Peek() != end) {
    if (!parent.children_.empty()) Take(',');
    Document& child = parent.children_.emplace_back();
    if (end == '}') {
      child.key_ = ReadQuoted();
      Take(':');
    }
    ReadValue(child, depth + 1);
  }
  ++position_;
}

/// Goes past a list unless it holds lists or objects.
bool JsonScanner::SkipPlainList(Document& list) {
  const size_t start = position_;
  for (;; ReadQuoted()) {
    const auto stop = std::find_if(text_.begin() + position_, text_.end(), [](char each) {
      return each == ']' || each == '"' || each == '[' || each == '{';
    });
    position_ = stop - text_.begin();
    if (stop == text_.end()) FailHere("']'");
    if (*stop == '"') continue;
    if (*stop == ']') list.bytes_ = text_.substr(start, position_ - start);
    position_ = *stop == ']' ? position_ + 1 : start;
    return *stop == ']';
  }
}

std::string_view JsonScanner::ReadQuoted() {
  Take('"');
  const size_t start = position_;
  while (position_ < text_.size() && text_[position_] != '"')
    position_ += text_[position_] == '\\' ? 2 : 1;
  if (position_ >= text_.size()) FailHere("the end of a string");
  return text_.substr(start, position_++ - start);
}

char JsonScanner::Peek() {
  while (position_ < text_.size() && IsJsonSpace(text_[position_])) ++position_;
  return position_ < text_.size() ? text_[position_] : '\0';
}

void JsonScanner::Take(char wanted) {
  if (Peek() != wanted) FailHere(fmt::format("'{}'", wanted));
  ++position_;
}

void JsonScanner::FailHere(std::string_view wanted) const {
  constexpr size_t kShown = 20;
  if (position_ >= text_.size()) Fail("the JSON is cut short: expected {}", wanted);
  Fail("line {}: expected {}, got {}", 1 + std::ranges::count(text_.substr(0, position_), '\n'),
       wanted, Quote(text_.substr(position_, kShown)));
}

std::string JsonScanner::Unescape(std::string_view text, Document::Dialect dialect) {
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  std::string plain;
  while (!text.empty()) {
    const size_t letter =
        text.size() > 1 && text[0] == '\\' ? kLetters.find(text[1]) : std::string_view::npos;
    std::optional<int32_t> code = EscapedUnit(text);
    if (!code || (dialect == Document::Dialect::kXgboostJson && *code >= ' ')) {
      plain += letter == std::string_view::npos ? text[0] : kMeanings[letter];
      text.remove_prefix(letter == std::string_view::npos ? 1 : 2);
      continue;
    }
    text.remove_prefix(6);
    if (const auto low = EscapedUnit(text); *code >> 10 == 0x36 && low && *low >> 10 == 0x37) {
      code = 0x10000 + ((*code & 0x3FF) << 10) + (*low & 0x3FF);
      text.remove_prefix(6);
    }
    std::array<uint8_t, 4> bytes{};
    plain.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(*code, bytes.data()));
  }
  return plain;
}

}  // namespace coppice
