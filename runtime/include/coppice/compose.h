#pragma once

#include <string>
#include <vector>

#include "coppice/op.h"

namespace coppice {

/// Joins two graphs into one that answers as they do in turn, through their default signatures or
/// the ones named. The whole answers to the names of both, and gives the outputs of `second`; those
/// of `first` can be fetched by name.
///
/// An input of `second` takes the output of `first`, or of an earlier stage within it, that has its
/// name, or else the input of `first` that has. Otherwise it becomes an input of the whole, unless
/// it is a near miss of an output's name. Numbers are converted where their types differ, and so
/// are the shapes [rows] and [rows, 1].
COPPICE_API Graph Compose(const Graph& first, const Graph& second,
                          const std::string& first_signature = {},
                          const std::string& second_signature = {},
                          const Registry& registry = AllOps());

struct NamedGraph {
  std::string name;
  Graph graph;
};

/// Joins models into one graph that gives each the same columns. Their outputs are NAME_OUTPUT.
COPPICE_API Graph SideBySide(const std::vector<NamedGraph>& models,
                             const Registry& registry = AllOps());

/// The names of a classifier's classes, in the order of its outputs, if the graph has them.
COPPICE_API std::vector<std::string> ClassLabels(const Graph& graph);

struct FeatureInfo {
  std::string name;
  /// For a categorical feature, its labels. In a matrix of features, a label is its position here.
  std::vector<std::string> labels = {};
};

/// A model's features in order, or for any other graph the inputs of its default signature.
COPPICE_API std::vector<FeatureInfo> FeaturesOf(const Graph& graph);

}  // namespace coppice
