#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace coppice {

/// Finds the objects of JSON Lines, or of one array, however they are spread over lines.
class ObjectScanner {
 public:
  ObjectScanner(std::string_view text, int64_t first_line) : text_(text), line_(first_line) {}

  /// The next object, or what stands in its place up to the end of the line. Empty at the end.
  std::string_view Next() {
    line_ += std::ranges::count(last_, '\n');
    const size_t start = std::min(text_.find_first_not_of(" \t\r\n,[]", position_), text_.size());
    line_ += std::ranges::count(text_.substr(position_, start - position_), '\n');
    is_whole_ = false;
    position_ = start;
    for (int depth = 0; position_ < text_.size() && !is_whole_; ++position_) {
      const char byte = text_[position_];
      if (byte == '"') SkipString();
      depth += static_cast<int>(byte == '{') - static_cast<int>(byte == '}');
      // A brace at the very start of a line opens a row, even if the last was left unfinished.
      is_whole_ =
          depth <= 0 ? byte == '}' || byte == '\n' : text_.substr(position_).starts_with("\n{");
    }
    return last_ = text_.substr(start, position_ - start);
  }

  int64_t line() const { return line_; }
  size_t position() const { return position_; }
  bool is_whole() const { return is_whole_; }

 private:
  void SkipString() {
    while (position_ + 1 < text_.size() && text_[position_ + 1] != '\n') {
      ++position_;
      if (text_[position_] == '"') return;
      if (text_[position_] == '\\' && position_ + 1 < text_.size()) ++position_;
    }
  }

  std::string_view text_;
  std::string_view last_;
  size_t position_ = 0;
  int64_t line_;
  bool is_whole_ = false;
};

}  // namespace coppice
