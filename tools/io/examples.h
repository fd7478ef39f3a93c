#pragma once

#include <optional>
#include <string>
#include <vector>

#include "coppice/session.h"
#include "tools/io/rows.h"

namespace coppice {

/// Makes serialized tf.Examples out of rows, for a signature that parses them.
class ExampleEncoder {
 public:
  /// Nothing unless the signature has one input, which it parses as Examples.
  static std::optional<ExampleEncoder> For(const Session& session, const Signature& signature);

  /// The features that the signature uses, as ragged columns.
  const std::vector<Column>& columns() const { return columns_; }

  /// The signature's input for a batch of those columns. A feature that a row has no value for is
  /// left out, unless it is a required float, which becomes NaN.
  NamedValues Encode(const Batch& batch) const;

 private:
  SignatureInput input_;
  std::vector<Column> columns_;
};

}  // namespace coppice
