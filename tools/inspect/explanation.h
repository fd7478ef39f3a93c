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

  /// Empty unless the graph has other forests too.
  std::string Caveat() const;

  /// What to compute for the row.
  const std::vector<std::string>& fetches() const { return fetches_; }

  /// The features that moved the score most and, if asked, the path through each tree.
  std::string Report(const NamedValues& fetched, bool with_paths) const;
  /// The same with every feature, as the members of a JSON object.
  std::string JsonMembers(const NamedValues& fetched, bool with_paths) const;

 private:
  /// What a feature, with the others of its name, added to the margin.
  struct Effect {
    size_t feature = 0;
    double sum = 0;
  };
  /// How a row came by its largest margin.
  struct Account {
    std::vector<double> row;
    int output = 0;
    /// The class that the margin is for, if there is one.
    std::string toward = {};
    double start = 0;
    double margin = 0;
    /// The largest first.
    std::vector<Effect> effects = {};
  };
  struct Path {
    size_t tree = 0;
    int32_t leaf = 0;
    double value = 0;
    std::vector<std::vector<std::string>> steps = {};
  };

  Account AccountFor(const NamedValues& fetched) const;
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
  std::vector<Path> Paths(const NamedValues& fetched, const Account& account) const;

  const Lineage& lineage_;
  size_t forest_count_ = 0;
  FoundForest found_;
  std::vector<std::string> classes_;
  std::string score_;
  std::vector<std::string> fetches_;
};

}  // namespace coppice
