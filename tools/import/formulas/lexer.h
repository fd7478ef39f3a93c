#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace coppice::formulas {

struct Token {
  /// Python's reserved words are symbols, and a name in backquotes is never one.
  enum class Type : uint8_t { kName, kNumber, kString, kSymbol, kEndOfLine, kEndOfText };

  Type type = Type::kEndOfText;
  size_t place = 0;
  /// Without quotes, and with escapes resolved.
  std::string text = {};
};

/// Cuts a text into tokens. As in Python, a line goes on within brackets or after a backslash.
class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) {}

  Token Next();
  /// Reads ahead, and throws if a bracket that is open here stays so.
  void RequireBracketsToClose() const;

 private:
  std::string_view rest() const { return text_.substr(position_); }
  void SkipBlanks();
  Token Word();
  Token Number();
  Token Quoted(bool is_raw);
  void AppendEscape(std::string& out);
  Token Symbol();

  std::string_view text_;
  size_t position_ = 0;
  /// The places of the brackets that are open.
  std::vector<size_t> open_;
};

}  // namespace coppice::formulas
