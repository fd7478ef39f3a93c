#pragma once

#include <string>

#include "tools/import/tensorflow/node_importer.h"

namespace coppice {

/// An input or output of a signature: a dense tensor, or a new node that groups those of a sparse
/// or ragged one. Where the signature and the graph disagree on its type, the graph is right.
SignatureInput ImportSignatureValue(NodeImporter& importer, const std::string& name,
                                    const tf::TensorInfo& info);

}  // namespace coppice
