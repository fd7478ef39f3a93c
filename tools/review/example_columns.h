#pragma once

#include <string>
#include <vector>

#include "coppice/session.h"
#include "runtime/table/row_reader.h"

namespace coppice::review {

/// Reads features out of serialized tf.Examples, each as a ragged column. The model's own parser
/// would not do, as it puts defaults in the gaps.
class ExampleColumns {
 public:
  explicit ExampleColumns(const std::vector<InputColumn>& features);

  NamedValues Parse(const Tensor& examples) const;

 private:
  std::vector<std::string> names_;
  Session session_;
};

}  // namespace coppice::review
