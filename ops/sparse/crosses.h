#pragma once

#include <array>
#include <cstdint>
#include <memory_resource>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "coppice/kernel.h"
#include "ops/sparse/row_splits.h"

namespace coppice {

/// How crosses become numbers.
struct CrossHashing {
  /// 0 or less for as many as an int64 holds.
  int64_t buckets = 0;
  /// What a cross's hash starts from. Without it, it starts from the first feature's.
  std::optional<uint64_t> seed = {};
  /// Makes the features' hashes SipHash in place of FarmHash.
  std::optional<std::array<uint64_t, 2>> key = {};
};

/// For each row, every choice of one feature from each column, the last column varying fastest.
/// Features are int64 or strings.
class Crosses {
 public:
  explicit Crosses(Context& context) : context_(context), columns_(context.scratch()) {}

  void AddDense(const Tensor& matrix);
  void AddSparse(const Tensor& indices, const Tensor& values, const Tensor& dense_shape);
  void AddRagged(const Tensor& values, const Tensor& splits);

  /// Which crosses each row has. Call it once the columns are added, and before the next two.
  RowSplits Count();

  /// Makes an output the crosses' features, with a separator between them.
  void Join(int output, std::string_view separator) const;
  void Hash(int output, const CrossHashing& hashing) const;

 private:
  struct Column {
    const Tensor* features;
    RowSplits splits;
    bool is_sparse = false;
  };

  /// Calls `visit(cross, chosen)`, with the position of the feature chosen from each column.
  template <typename Visit>
  void ForEach(const Visit& visit) const;

  Context& context_;
  std::pmr::vector<Column> columns_;
  RowSplits splits_;
};

}  // namespace coppice
