#include "tools/import/formulas/lowering.h"

#include "tools/import/formulas/functions.h"
#include "tools/import/formulas/mistake.h"

namespace coppice::formulas {

const std::map<std::string, Term>& ScriptLowering::Run() {
  for (const Definition& definition : script_.definitions) {
    terms_.Enter(definition.name);
    while (lowered_.size() <= definition.value) {
      const Expression& expression = script_.expressions[lowered_.size()];
      try {
        lowered_.push_back(Lower(expression));
      } catch (const Error& error) {
        throw Mistake{expression.place, error.what(), error.code()};
      }
      lowered_.back().place = expression.place;
    }
    if (!unread_.insert(definition.name).second) {
      FailAt(definition.place, "{} is defined again, and nothing used its earlier value",
             Quote(definition.name));
    }
    names_[definition.name] = lowered_[definition.value];
  }
  return names_;
}

Term ScriptLowering::Lower(const Expression& expression) {
  using enum Expression::Form;
  if (expression.form == kNone) return {};
  if (expression.form == kLiteral) return terms_.Of(terms_.Constant(expression.literal));
  if (expression.form == kCall)
    return LowerCall(terms_, BindCall(expression, script_), lowered_, expression.place);
  if (expression.form == kName) {
    unread_.erase(expression.name);
    return names_.at(expression.name);
  }
  auto items = std::make_shared<std::vector<Term>>();
  for (const Argument& argument : expression.arguments) {
    const Term& item = items->emplace_back(lowered_[argument.expression]);
    if (item.kind > Kind::kSpan) FailKind(item, "one value");
  }
  return {.kind = expression.form == kList ? Kind::kList : Kind::kDict, .items = std::move(items)};
}

}  // namespace coppice::formulas
