#pragma once

#include <string>
#include <vector>

#include "tools/inspect/forests.h"

namespace coppice {

/// Says why a signature's forest gave one row its score.
class Explanation {
 public:
  /// Throws if the signature has no forest.
  Explanation(const Session& session, const Signature& signature, const Lineage& lineage);

  /// What to compute for the row.
  const std::vector<std::string>& fetches() const { return fetches_; }

  /// The features that moved the score most and, if asked, the path through each tree.
  std::string Report(const NamedValues& fetched, bool with_paths) const;

 private:
  /// What each feature added to an output, and last where it started.
  std::vector<double> Contributions(const NamedValues& fetched, const std::vector<double>& row,
                                    int output) const;
  Tensor ValuesAt(const NamedValues& fetched, const Place& place) const;
  /// A feature's value as the user's file has it.
  std::string ValueOf(const NamedValues& fetched, const std::vector<double>& row,
                      size_t feature) const;
  /// A split's test, the row's value, and the way that it went.
  std::vector<std::string> Step(const NamedValues& fetched, const std::vector<double>& row,
                                const TreeNode& split, bool goes_left) const;
  std::string Paths(const NamedValues& fetched, const std::vector<double>& row, int output) const;

  const Lineage& lineage_;
  FoundForest found_;
  std::vector<std::string> classes_;
  std::string score_;
  std::vector<std::string> fetches_;
};

/// A batch of just one of a value's rows.
Value OneRow(const Value& value, int64_t row);

}  // namespace coppice
