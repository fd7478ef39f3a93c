#pragma once

#include <span>
#include <string>
#include <vector>

#include "bindings/python/src/arrow.h"
#include "coppice/fit.h"

namespace coppice::python {

/// Data from Python, in batches. Nothing here needs the GIL.
class BatchedTable : public Dataset {
 public:
  void Append(std::vector<LazyBatch> batches);

  std::vector<std::string> names() const;

  /// `signature`, or the variant of it whose inputs the table has.
  const Signature& ChooseSignature(const Graph& graph, const Signature& signature) const;

  /// All the rows of the wanted inputs, in their types. Several batches are copied into one.
  NamedValues Whole(std::span<const SignatureInput> wanted) const;
  /// The same for columns in the types that they have.
  NamedValues Whole(const std::vector<std::string>& columns) const;

  void Rewind(std::span<const SignatureInput> wanted) override;
  Loader Next() override;

 private:
  std::vector<LazyBatch> batches_;
  std::vector<SignatureInput> wanted_;
  size_t next_ = 0;
};

}  // namespace coppice::python
