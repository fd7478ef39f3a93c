#include "tools/import/formulas/inputs.h"

#include <cmath>
#include <map>
#include <optional>

#include "runtime/values/elements.h"
#include "tools/import/formulas/functions.h"
#include "tools/import/formulas/mistake.h"

namespace coppice::formulas {
namespace {

/// Sets of values that must be alike, each with the type that an input among them would have.
/// Dates count as text. The first evidence stands; lowering points at whatever contradicts it.
class Likenesses {
 public:
  size_t New(DType type = DType::kNone) {
    members_.push_back({members_.size(), type});
    return members_.size() - 1;
  }
  DType TypeOf(size_t value) { return members_[Root(value)].type; }

  void Join(size_t a, size_t b) {
    if (TypeOf(a) == DType::kNone) {
      members_[Root(a)].parent = Root(b);
    } else if (TypeOf(b) == DType::kNone) {
      members_[Root(b)].parent = Root(a);
    }
  }

 private:
  struct Member {
    size_t parent;
    DType type;
  };

  size_t Root(size_t value) {
    while (members_[value].parent != value)
      value = members_[value].parent = members_[members_[value].parent].parent;
    return value;
  }

  std::vector<Member> members_;
};

/// A float64 column also takes true and false, and gaps besides.
DType TypeLike(DType dtype) { return dtype == DType::kString ? dtype : DType::kFloat64; }

DType TypeForUse(std::string_view use) {
  if (use == "text" || use == "date" || use == "span") return DType::kString;
  return use == "number" || use == "flag" ? DType::kFloat64 : DType::kNone;
}

ScriptInput Declared(const Declaration& declaration) {
  static const std::map<std::string_view, std::string_view> kPythonNames = {
      {"str", "string"}, {"date", "string"}, {"float", "float64"}, {"int", "int64"}};
  const auto other = kPythonNames.find(declaration.type);
  const auto dtype = ParseDType(other != kPythonNames.end() ? other->second : declaration.type);
  if (!dtype || *dtype == DType::kNone || *dtype > DType::kString) {
    FailAt(declaration.place_of_type, "{} is no type, such as string, date, bool, int64 or float64",
           Quote(declaration.type));
  }
  return {declaration.name, {*dtype, {Shape::kUnknown}}, declaration.type == "date"};
}

/// Composition widens numbers, and takes a matrix of one column for that column.
ValueType TypeForOffer(const ValueType& offer) {
  ValueType type = {offer.dtype, {Shape::kUnknown}};
  if (IsFloat(offer.dtype)) type.dtype = DType::kFloat64;
  if (IsInteger(offer.dtype)) type.dtype = DType::kInt64;
  if (offer.shape.rank() == 2 && offer.shape[1] > 1) type.shape = {Shape::kUnknown, offer.shape[1]};
  return type;
}

class InputFinder {
 public:
  InputFinder(const Script& script, const ImportOptions& options)
      : script_(script), options_(options) {
    for (const Declaration& declaration : script.declarations) {
      if (!declared_.emplace(declaration.name, Declared(declaration)).second)
        FailAt(declaration.place, "{} has been declared already", Quote(declaration.name));
    }
  }

  std::vector<ScriptInput> Find() {
    for (const Definition& definition : script_.definitions) {
      while (values_.size() <= definition.value)
        values_.push_back(Visit(script_.expressions[values_.size()]));
      names_[definition.name] = values_[definition.value];
    }
    for (const size_t value : rather_text_) sets_.Join(value, sets_.New(DType::kString));
    for (size_t i = 0; i < inputs_.size(); ++i) {
      DType& dtype = inputs_[i].type.dtype;
      if (dtype == DType::kNone) dtype = TypeLike(sets_.TypeOf(values_of_inputs_[i]));
    }
    NoteIdleDeclarations();
    return std::move(inputs_);
  }

 private:
  /// What is known of an expression's value, or of a dict's keys and values.
  struct Likeness {
    size_t value = 0;
    size_t of_dict = 0;
    /// Which input it is, if it is one.
    std::optional<size_t> input = {};
  };

  Likeness Visit(const Expression& expression) {
    if (expression.form == Expression::Form::kName) return Named(expression.name);
    if (expression.form == Expression::Form::kCall) return Called(BindCall(expression, script_));
    const Likeness whole = {sets_.New(), sets_.New()};
    if (expression.form == Expression::Form::kLiteral) {
      const Tensor& literal = expression.literal;
      if (!IsFloat(literal.dtype()) || !std::isnan(NumberAt(literal, 0)))
        sets_.Join(whole.value, sets_.New(TypeLike(literal.dtype())));
    }
    for (size_t i = 0; i < expression.arguments.size(); ++i) {
      const bool is_of_dict = expression.form == Expression::Form::kDict && i % 2 == 1;
      sets_.Join(is_of_dict ? whole.of_dict : whole.value,
                 values_[expression.arguments[i].expression].value);
    }
    return whole;
  }

  Likeness Named(const std::string& name) {
    if (const auto found = names_.find(name); found != names_.end()) return found->second;
    ScriptInput input = {name, {DType::kNone, {Shape::kUnknown}}};
    if (auto declared = declared_.extract(name)) {
      input = declared.mapped();
    } else if (const auto offer = options_.offered.find(name); offer != options_.offered.end()) {
      input.type = TypeForOffer(offer->second);
    }
    const DType dtype = input.type.dtype;
    values_of_inputs_.push_back(sets_.New(dtype == DType::kNone ? dtype : TypeLike(dtype)));
    inputs_.push_back(std::move(input));
    return names_[name] = {values_of_inputs_.back(), sets_.New(), inputs_.size() - 1};
  }

  Likeness Called(const BoundCall& call) {
    const size_t t = sets_.New();
    const size_t u = sets_.New();
    const auto set_of = [&](std::string_view type) {
      if (type == "T" || type == "sequence" || type == "dict") return t;
      return type == "U" ? u : sets_.New(TypeForUse(type));
    };
    for (size_t i = 0; i < call.parameters.size(); ++i) {
      const std::optional<size_t>& expression = call.expressions[i];
      if (!expression) continue;
      const Likeness& given = values_[*expression];
      const std::string_view type = call.parameters[i].type;
      if (type == "flag" && given.input && sets_.TypeOf(given.value) == DType::kNone)
        inputs_[*given.input].type.dtype = DType::kBool;
      sets_.Join(given.value, set_of(type));
      if (type == "dict") sets_.Join(given.of_dict, u);
      if (type == "key" || type == "sequence") rather_text_.push_back(given.value);
    }
    return {set_of(call.builtin.result), sets_.New()};
  }

  void NoteIdleDeclarations() const {
    for (const auto& [name, input] : declared_)
      options_.note(fmt::format("{} is declared, but no formula uses such an input", Quote(name)));
  }

  const Script& script_;
  const ImportOptions& options_;
  /// Those that have not been used so far.
  std::map<std::string, ScriptInput> declared_;
  Likenesses sets_;
  std::vector<Likeness> values_;
  std::map<std::string, Likeness> names_;
  std::vector<ScriptInput> inputs_;
  std::vector<size_t> values_of_inputs_;
  /// These are text if nothing else says what they are.
  std::vector<size_t> rather_text_;
};

}  // namespace

std::vector<ScriptInput> FindInputs(const Script& script, const ImportOptions& options) {
  return InputFinder(script, options).Find();
}

}  // namespace coppice::formulas
