#include "tools/import/formulas/lexer.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "tools/import/formulas/mistake.h"

namespace coppice::formulas {
namespace {

using enum Token::Type;

constexpr auto kReservedWords = std::to_array<std::string_view>(
    {"and", "or", "not", "in", "is", "if", "else", "True", "False", "None", "nan", "inf"});
/// The longer ones come first.
constexpr auto kSymbols = std::to_array<std::string_view>(
    {"**", "//", "==", "!=", "<=", ">=", "+", "-", "*", "/", "%", "<", ">", "=",
     "&",  "|",  "~",  "^",  "(",  ")",  "[", "]", "{", "}", ",", ":", "."});
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

bool StartsWithDigit(std::string_view text) { return text.find_first_of("0123456789") == 0; }

struct Character {
  utf8proc_int32_t code = 0;
  /// Negative if the text is not UTF-8.
  utf8proc_ssize_t size = 0;
};

Character FirstOf(std::string_view text) {
  Character first;
  first.size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                std::ssize(text), &first.code);
  return first;
}

/// Letters, marks and digits of any script, and the underscore.
bool IsOfWord(Character character) {
  if (character.size <= 0) return false;
  const utf8proc_category_t category = utf8proc_category(character.code);
  return character.code == '_' ||
         (UTF8PROC_CATEGORY_LU <= category && category <= UTF8PROC_CATEGORY_NL);
}

}  // namespace

Token Lexer::Next() {
  SkipBlanks();
  const std::string_view rest = this->rest();
  if (rest.empty()) {
    if (!open_.empty()) FailAt(open_.back(), "this bracket is never closed");
    return {kEndOfText, position_};
  }
  if (rest[0] == '\n' || rest[0] == '\r') return {kEndOfLine, position_++};
  if (rest[0] == '"' || rest[0] == '\'') return Quoted(/*is_raw=*/false);
  if (rest[0] == '`' || rest.starts_with("r\"") || rest.starts_with("r'"))
    return Quoted(/*is_raw=*/true);
  if (StartsWithDigit(rest.substr(rest[0] == '.' ? 1 : 0))) return Number();
  return IsOfWord(FirstOf(rest)) ? Word() : Symbol();
}

void Lexer::RequireBracketsToClose() const {
  for (Lexer ahead = *this; !ahead.open_.empty();) ahead.Next();
}

void Lexer::SkipBlanks() {
  for (std::string_view rest; !(rest = this->rest()).empty();) {
    if (rest[0] == '#') {
      position_ += std::min(rest.find_first_of("\r\n"), rest.size());
    } else if (rest.starts_with("\\\r\n")) {
      position_ += 3;
    } else if (rest.starts_with("\\\n") || rest.starts_with(kNoBreakSpace)) {
      position_ += 2;
    } else if (rest[0] == ' ' || rest[0] == '\t' ||
               (!open_.empty() && (rest[0] == '\n' || rest[0] == '\r'))) {
      ++position_;
    } else {
      return;
    }
  }
}

Token Lexer::Word() {
  const size_t start = position_;
  while (IsOfWord(FirstOf(rest()))) position_ += FirstOf(rest()).size;
  const std::string_view word = text_.substr(start, position_ - start);
  return {std::ranges::count(kReservedWords, word) > 0 ? kSymbol : kName, start, std::string(word)};
}

/// Takes in whatever clings to the number, so that the parser refuses "2x" as a whole.
Token Lexer::Number() {
  Token token{kNumber, position_};
  while (!rest().empty()) {
    const char next = rest()[0];
    const bool is_sign_of_exponent =
        (next == '+' || next == '-') && (token.text.ends_with('e') || token.text.ends_with('E'));
    if (next != '.' && !is_sign_of_exponent && !IsOfWord(FirstOf(rest()))) break;
    const size_t size = FirstOf(rest()).size;
    if (next != '_' || !StartsWithDigit(rest().substr(1))) token.text += rest().substr(0, size);
    position_ += size;
  }
  return token;
}

Token Lexer::Quoted(bool is_raw) {
  Token token{kString, position_};
  if (rest()[0] == 'r') ++position_;
  const char quote = text_[position_++];
  if (quote == '`') token.type = kName;
  while (!rest().starts_with(quote)) {
    if (rest().empty() || rest()[0] == '\n' || rest()[0] == '\r')
      FailAt(token.place, "this quote is never closed");
    if (rest()[0] == '\\' && !is_raw) {
      AppendEscape(token.text);
      continue;
    }
    // In a raw string, a backslash stays but still shields what follows.
    const bool shields = quote != '`' && (rest().starts_with(R"(\\)") ||
                                          rest().starts_with(std::string{'\\', quote}));
    const auto size = shields ? 2 : FirstOf(rest()).size;
    if (size < 0) FailAt(position_, "this is not UTF-8: save the file in that encoding");
    token.text += rest().substr(0, size);
    position_ += size;
  }
  ++position_;
  if (token.type == kName && token.text.empty()) FailAt(token.place, "a name cannot be empty");
  return token;
}

void Lexer::AppendEscape(std::string& out) {
  constexpr std::string_view kLetters = "\\'\"abfnrtv";
  constexpr std::string_view kMeanings = "\\'\"\a\b\f\n\r\t\v";
  const size_t start = position_++;
  const char letter = rest().empty() ? ' ' : rest()[0];
  if (const size_t found = kLetters.find(letter); found != std::string_view::npos) {
    out += kMeanings[found];
    ++position_;
  } else if (const size_t form = std::string_view("xuU").find(letter);
             form != std::string_view::npos) {
    const size_t count = size_t{2} << form;
    const std::string_view digits = rest().substr(1, count);
    uint32_t code = 0;
    const char* end = std::from_chars(digits.begin(), digits.end(), code, 16).ptr;
    if (std::cmp_not_equal(end - digits.begin(), count) ||
        !utf8proc_codepoint_valid(static_cast<int32_t>(code)))
      FailAt(start, "\\{} needs the {} hexadecimal digits of a character", letter, count);
    std::array<utf8proc_uint8_t, 4> bytes = {};
    const auto size = utf8proc_encode_char(static_cast<int32_t>(code), bytes.data());
    out.append(bytes.begin(), bytes.begin() + size);
    position_ += 1 + count;
  } else {
    // Python keeps the backslash too, which is what a pattern such as "\d" wants.
    out += '\\';
  }
}

Token Lexer::Symbol() {
  const size_t start = position_;
  const auto* const found = std::ranges::find_if(
      kSymbols, [&](std::string_view symbol) { return rest().starts_with(symbol); });
  if (found == kSymbols.end()) {
    const Character first = FirstOf(rest());
    if (first.size < 0) FailAt(start, "this is not UTF-8: save the file in that encoding");
    const utf8proc_category_t category = utf8proc_category(first.code);
    if (category == UTF8PROC_CATEGORY_PI || category == UTF8PROC_CATEGORY_PF)
      FailAt(start, "a string needs straight quotes, not curly ones");
    FailAt(start, "{} means nothing here; a name that holds it goes in backquotes",
           Quote(rest().substr(0, first.size)));
  }
  position_ += found->size();
  if (found->find_first_of("([{") == 0) open_.push_back(start);
  if (found->find_first_of(")]}") == 0 && !open_.empty()) open_.pop_back();
  return {kSymbol, start, std::string(*found)};
}

}  // namespace coppice::formulas
