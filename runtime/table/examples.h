#pragma once

#include <optional>
#include <string>
#include <vector>

#include "coppice/session.h"
#include "runtime/table/row_reader.h"

namespace coppice {

/// A feature that a signature parses out of tf.Examples and uses.
struct ExampleFeature {
  /// It is ragged, as a row may have any number of values.
  InputColumn column;
  /// What fetches its parsed values.
  std::string values;
};

/// None unless the signature has one input, which it parses as Examples.
std::vector<ExampleFeature> FindExampleFeatures(const Session& session, const Signature& signature);

/// Makes serialized tf.Examples out of rows, for a signature that parses them.
class ExampleEncoder {
 public:
  /// Nothing unless the signature has one input, which it parses as Examples.
  static std::optional<ExampleEncoder> For(const Session& session, const Signature& signature);

  /// The features that the signature uses, as ragged columns.
  const std::vector<InputColumn>& columns() const { return columns_; }

  /// The signature's input for a batch of those columns. A feature that a row has no value for is
  /// left out, unless it is required: then a float is NaN and a string is empty.
  NamedValues Encode(const Batch& batch) const;

 private:
  SignatureInput input_;
  std::vector<InputColumn> columns_;
};

}  // namespace coppice
