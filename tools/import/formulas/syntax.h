#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "coppice/limits.h"
#include "coppice/tensor.h"

namespace coppice::formulas {

struct Argument {
  /// Its position among the script's expressions.
  size_t expression = 0;
  std::string keyword = {};
};

struct Expression {
  /// An operator is a call of the function that has its symbol for a name.
  enum class Form : uint8_t { kLiteral, kNone, kName, kCall, kList, kDict };

  Form form = Form::kNone;
  size_t place = 0;
  std::string name = {};
  /// For a dict, each key and then its value.
  std::vector<Argument> arguments = {};
  Tensor literal = {};
};

/// `name = expression`.
struct Definition {
  std::string name;
  size_t place = 0;
  /// Its last expression, which gives its value. Those since the last definition's are its parts.
  size_t value = 0;
};

/// `name: type`.
struct Declaration {
  std::string name;
  size_t place = 0;
  std::string type;
  size_t place_of_type = 0;
};

/// An expression comes after its arguments, so that nothing but the parser has to recurse.
struct Script {
  std::vector<Expression> expressions;
  std::vector<Definition> definitions;
  std::vector<Declaration> declarations;
};

/// Throws `Mistake`.
Script ParseScript(std::string_view text, const Limits& limits);

}  // namespace coppice::formulas
