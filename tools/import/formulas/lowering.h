#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "tools/import/formulas/syntax.h"
#include "tools/import/formulas/terms.h"

namespace coppice::formulas {

/// Adds a script's nodes to a graph, definition by definition. Throws `Mistake`.
class ScriptLowering {
 public:
  ScriptLowering(const Script& script, Terms& terms) : script_(script), terms_(terms) {}

  /// Every name that the script uses before it defines it must be given first.
  void Give(const std::string& name, Term term) { names_[name] = std::move(term); }
  /// Returns the final value of every name.
  const std::map<std::string, Term>& Run();

 private:
  Term Lower(const Expression& expression);

  const Script& script_;
  Terms& terms_;
  std::vector<Term> lowered_;
  std::map<std::string, Term> names_;
  /// The names whose latest definitions nothing has used.
  std::set<std::string> unread_;
};

}  // namespace coppice::formulas
