#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <limits>
#include <optional>
#include <utility>

#include "tools/import/formulas/lexer.h"
#include "tools/import/formulas/mistake.h"
#include "tools/import/formulas/syntax.h"

namespace coppice::formulas {
namespace {

using Form = Expression::Form;

Tensor NumberOf(const Token& token) {
  const char* const begin = token.text.data();
  const char* const end = begin + token.text.size();
  int64_t whole = 0;
  if (const auto read = std::from_chars(begin, end, whole);
      read.ptr == end && read.ec == std::errc()) {
    if (whole != 0 && token.text.starts_with('0'))
      FailAt(token.place, "a number cannot start with 0; a code that does is a string in quotes");
    return Tensor::Scalar(whole);
  }
  double number = 0;
  if (fast_float::from_chars(begin, end, number).ptr != end)
    FailAt(token.place, "{} is not a number; a name that starts with a digit goes in backquotes",
           Quote(token.text));
  return Tensor::Scalar(number);
}

/// Python's grammar, with a method for each level of precedence from the loosest to the tightest.
/// Each returns the position of the expression that it added last.
class Parser {
 public:
  Parser(std::string_view text, const Limits& limits)
      : lexer_(text), limits_(limits), next_(lexer_.Next()) {}

  Script Parse() {
    while (next_.type != Token::Type::kEndOfText) {
      if (next_.type != Token::Type::kEndOfLine) Line();
      if (next_.type != Token::Type::kEndOfLine && next_.type != Token::Type::kEndOfText)
        Unexpected("an operator or the end of the line");
      Advance();
    }
    return std::move(script_);
  }

 private:
  using Rule = size_t (Parser::*)();
  using Symbols = std::initializer_list<std::string_view>;

  Token Advance() { return std::exchange(next_, lexer_.Next()); }
  bool Sees(Symbols symbols) const {
    return next_.type == Token::Type::kSymbol && std::ranges::count(symbols, next_.text) > 0;
  }
  bool Take(std::string_view symbol) {
    if (!Sees({symbol})) return false;
    Advance();
    return true;
  }
  void Expect(std::string_view symbol) {
    if (!Take(symbol)) Unexpected(Quote(symbol));
  }

  [[noreturn]] void Unexpected(std::string_view wanted) const {
    lexer_.RequireBracketsToClose();
    std::string_view hint;
    if (Sees({"^"})) hint = "; a power is x ** y";
    if (Sees({"is"})) hint = "; isnull(x) finds what is missing";
    if (Sees({"="})) hint = "; a comparison is x == y";
    if (Sees({"."})) hint = "; a function is called as log(x), and a name with a dot is `a.b`";
    if (next_.type == Token::Type::kName) hint = "; a name with spaces goes in backquotes";
    const bool at_end =
        next_.type == Token::Type::kEndOfLine || next_.type == Token::Type::kEndOfText;
    FailAt(next_.place, "expected {}, got {}{}", wanted,
           at_end ? "the end of the line" : Quote(next_.text), hint);
  }

  size_t Add(Expression expression) {
    if (std::ssize(script_.expressions) >= limits_.max_nodes)
      PastLimit("the number of terms", "max_nodes", limits_.max_nodes);
    script_.expressions.push_back(std::move(expression));
    return script_.expressions.size() - 1;
  }
  size_t Apply(std::string name, size_t place, std::initializer_list<size_t> operands) {
    Expression call{Form::kCall, place, std::move(name)};
    for (const size_t operand : operands) call.arguments.push_back({operand});
    return Add(std::move(call));
  }
  size_t Literal(size_t place, Tensor value) {
    return Add({.form = Form::kLiteral, .place = place, .literal = std::move(value)});
  }

  [[noreturn]] void PastLimit(std::string_view what, std::string_view name, int64_t limit) const {
    throw Mistake{next_.place, fmt::format("{} is past the limit {} = {}", what, name, limit),
                  ErrorCode::kLimit};
  }

  /// Every rule that can lead back to itself goes through here.
  size_t Nested(Rule rule) {
    if (++depth_ > limits_.max_nesting)
      PastLimit("the nesting", "max_nesting", limits_.max_nesting);
    const size_t result = (this->*rule)();
    --depth_;
    return result;
  }

  void Line() {
    if (next_.type != Token::Type::kName) Unexpected("a name, as in name = expression");
    const Token name = Advance();
    if (Take(":")) {
      if (next_.type != Token::Type::kName) Unexpected("a type");
      const Token type = Advance();
      script_.declarations.push_back({name.text, name.place, type.text, type.place});
      if (Sees({"="})) FailAt(next_.place, "only an input is given a type, on a line of its own");
    } else {
      Expect("=");
      script_.definitions.push_back({name.text, name.place, Conditional()});
    }
  }

  size_t Conditional() {
    const size_t chosen = Or();
    const size_t place = next_.place;
    if (!Take("if")) return chosen;
    const size_t condition = Or();
    Expect("else");
    return Apply("where", place, {condition, chosen, Nested(&Parser::Conditional)});
  }

  size_t LeftToRight(Symbols symbols, Rule operand) {
    size_t left = (this->*operand)();
    while (Sees(symbols)) {
      const Token symbol = Advance();
      left = Apply(symbol.text, symbol.place, {left, (this->*operand)()});
    }
    return left;
  }

  size_t Or() { return LeftToRight({"or"}, &Parser::And); }
  size_t And() { return LeftToRight({"and"}, &Parser::Not); }
  size_t Not() {
    const size_t place = next_.place;
    return Take("not") ? Apply("not", place, {Nested(&Parser::Not)}) : Comparison();
  }

  /// `a < b < c` is `a < b and b < c`.
  size_t Comparison() {
    size_t left = BitOr();
    std::optional<size_t> all;
    while (Sees({"==", "!=", "<", "<=", ">", ">=", "in", "not"})) {
      const Token symbol = Advance();
      const bool is_negated = symbol.text == "not";
      if (is_negated) Expect("in");
      const size_t right = BitOr();
      size_t holds = Apply(is_negated ? "in" : symbol.text, symbol.place, {left, right});
      if (is_negated) holds = Apply("not", symbol.place, {holds});
      all = all ? Apply("and", symbol.place, {*all, holds}) : holds;
      left = right;
    }
    return all.value_or(left);
  }

  size_t BitOr() { return LeftToRight({"|"}, &Parser::BitAnd); }
  size_t BitAnd() { return LeftToRight({"&"}, &Parser::Sum); }
  size_t Sum() { return LeftToRight({"+", "-"}, &Parser::Product); }
  size_t Product() { return LeftToRight({"*", "/", "//", "%"}, &Parser::Signed); }
  size_t Signed() {
    if (!Sees({"+", "-", "~"})) return Power();
    const Token symbol = Advance();
    return Apply(symbol.text + "x", symbol.place, {Nested(&Parser::Signed)});
  }
  size_t Power() {
    const size_t base = Subscripted();
    const size_t place = next_.place;
    return Take("**") ? Apply("**", place, {base, Nested(&Parser::Signed)}) : base;
  }

  size_t Subscripted() {
    size_t whole = Atom();
    while (Sees({"["})) {
      const size_t place = Advance().place;
      const auto bound = [&](std::string_view closer) {
        return Sees({closer}) ? Add({Form::kNone, place}) : Nested(&Parser::Conditional);
      };
      const size_t start = bound(":");
      whole = Take(":") ? Apply("[:]", place, {whole, start, bound("]")})
                        : Apply("[]", place, {whole, start});
      Expect("]");
    }
    return whole;
  }

  size_t Atom() {
    const size_t place = next_.place;
    if (next_.type == Token::Type::kNumber) return Literal(place, NumberOf(Advance()));
    if (next_.type == Token::Type::kString) return Literal(place, Tensor::Scalar(Advance().text));
    if (next_.type == Token::Type::kName) {
      std::string name = Advance().text;
      if (!Take("(")) return Add({Form::kName, place, std::move(name)});
      return Items({Form::kCall, place, std::move(name)}, ")");
    }
    if (Sees({"True", "False"})) return Literal(place, Tensor::Scalar(Advance().text == "True"));
    if (Take("nan"))
      return Literal(place, Tensor::Scalar(std::numeric_limits<double>::quiet_NaN()));
    if (Take("inf")) return Literal(place, Tensor::Scalar(std::numeric_limits<double>::infinity()));
    if (Take("None")) return Add({Form::kNone, place});
    if (Take("[")) return Items({Form::kList, place}, "]");
    if (Take("{")) return Items({Form::kDict, place}, "}");
    if (!Take("(")) Unexpected("a value");
    const size_t inner = Nested(&Parser::Conditional);
    // A tuple is as good as a list.
    if (Take(",")) return Items({Form::kList, place, "", {{inner}}}, ")");
    Expect(")");
    return inner;
  }

  size_t Items(Expression whole, std::string_view closer) {
    while (!Take(closer)) {
      Argument item{Nested(&Parser::Conditional)};
      if (whole.form == Form::kDict) {
        Expect(":");
        whole.arguments.push_back(std::exchange(item, {Nested(&Parser::Conditional)}));
      } else if (whole.form == Form::kCall && script_.expressions.back().form == Form::kName &&
                 Take("=")) {
        // That name was a keyword.
        item.keyword = std::move(script_.expressions.back().name);
        script_.expressions.pop_back();
        item.expression = Nested(&Parser::Conditional);
      }
      whole.arguments.push_back(std::move(item));
      if (!Take(",") && !Sees({closer})) Unexpected("',' or " + Quote(closer));
    }
    return Add(std::move(whole));
  }

  Lexer lexer_;
  const Limits& limits_;
  Token next_;
  Script script_;
  int64_t depth_ = 0;
};

}  // namespace

Script ParseScript(std::string_view text, const Limits& limits) {
  return Parser(text, limits).Parse();
}

}  // namespace coppice::formulas
