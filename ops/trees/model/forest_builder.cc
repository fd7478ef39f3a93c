#include "coppice/forest.h"
#include "ops/trees/forest/encoding.h"
#include "ops/trees/forest/flat_forest.h"
#include "runtime/fail.h"

namespace coppice {

Output ConstantForest::Margin(const Scope& scope, const Input& features) const {
  return {scope.AddNode("ForestMargin", {InputList{features}, arrays_})};
}

Output ConstantForest::Leaves(const Scope& scope, const Input& features) const {
  return {scope.AddNode("ForestLeaves", {InputList{features}, arrays_})};
}

Output ConstantForest::Contributions(const Scope& scope, const Input& features,
                                     Attributes attrs) const {
  Require(has_cover_, "contributions need the forest's covers, and it has none");
  return {scope.AddNode("ForestContributions", {InputList{features}, arrays_}, std::move(attrs))};
}

ForestBuilder::ForestBuilder(int32_t feature_count, const Tensor& base, bool has_cover)
    : encoder_(std::make_unique<ForestEncoder>(feature_count, base, has_cover)) {}

ForestBuilder::ForestBuilder(ForestBuilder&&) noexcept = default;
ForestBuilder& ForestBuilder::operator=(ForestBuilder&&) noexcept = default;
ForestBuilder::~ForestBuilder() = default;

void ForestBuilder::AddTree(const Tree& tree) { encoder_->AddTree(tree); }

ConstantForest ForestBuilder::Build(const Scope& scope) {
  const std::vector<Tensor> arrays = encoder_->TakeArrays();
  ConstantForest forest;
  forest.has_cover_ = forests::FlatForest(arrays).has_cover();
  for (size_t i = 0; i < arrays.size(); ++i) {
    const Scope named = scope.Within("forest").WithName(std::string(ForestInputNames()[i]));
    forest.arrays_.emplace_back(Output{named.AddNode("Const", {}, {{"value", arrays[i]}})});
  }
  return forest;
}

}  // namespace coppice
