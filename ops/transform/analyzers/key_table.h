#pragma once

#include <span>
#include <vector>

#include "coppice/kernel.h"
#include "ops/common/string_index.h"

namespace coppice::transform {

/// Numbers a dataset's distinct strings or integers, up to `Limits::max_distinct_terms` of them.
class KeyTable {
 public:
  explicit KeyTable(DType dtype) : dtype_(dtype) {}

  int32_t size() const { return index_.size(); }

  /// The number of each key, in scratch memory.
  std::span<const int32_t> Insert(const Tensor& keys, RunContext& context);

  /// The keys by number, in their own type, which `Insert` takes back.
  Tensor Keys() const;
  /// The keys by number, with integers in decimal. Strings point into the table.
  Tensor Texts() const;
  /// Frees most of its memory. Nothing can be inserted afterwards.
  void Close() { index_.KeepOnlyStrings(); }

  struct Sorted {
    Tensor keys;
    std::vector<int32_t> numbers;
  };
  /// In ascending order of their text, which does not depend on the order of the data.
  Sorted Sort() const;

 private:
  Tensor KeysOf(std::span<const int32_t> numbers) const;

  DType dtype_;
  /// An integer is held as its bytes.
  StringIndex index_;
};

}  // namespace coppice::transform
