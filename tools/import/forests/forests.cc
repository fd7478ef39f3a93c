#include "tools/import/forests/forests.h"

#include <algorithm>
#include <cmath>

#include "runtime/fail.h"

namespace coppice {

Tree CopyTree(int64_t size, const std::function<TreeNode(int32_t, std::vector<double>&)>& read) {
  Tree tree;
  std::vector<int32_t> numbers = {0};
  for (size_t next = 0; next < numbers.size(); ++next) {
    Require(std::ssize(numbers) <= size, "its nodes do not form a tree");
    TreeNode& node = tree.nodes.emplace_back(read(numbers[next], tree.values));
    if (node.is_leaf()) continue;
    for (int32_t* child : {&node.left, &node.right})
      numbers.push_back(std::exchange(*child, static_cast<int32_t>(numbers.size())));
  }
  return tree;
}

Tensor NumberLabels(const Json& list) {
  const auto is_long = [](const Json& label) {
    return label.is_number_integer() && std::abs(ReadFloat(label)) >= 0x1p53;
  };
  if (std::ranges::none_of(ReadArray(list), is_long)) return Tensor::Of(ReadList(list, ReadFloat));
  return Tensor::Of(ReadList(list, [](const Json& label) { return label.dump(); }));
}

int64_t RoundsToUse(int64_t rounds, int64_t preferred, const ImportOptions& options) {
  if (options.trees) {
    Require(*options.trees <= rounds, "--trees is {}, but the model has {} rounds", *options.trees,
            rounds);
    return *options.trees == 0 ? rounds : *options.trees;
  }
  if (preferred <= 0 || preferred >= rounds) return rounds;
  options.note(
      fmt::format("the model stopped early: using its first {} of {} rounds, up to best_iteration; "
                  "--trees {} uses all",
                  preferred, rounds, rounds));
  return preferred;
}

}  // namespace coppice
