#pragma once

#include <map>
#include <string>
#include <string_view>

#include "coppice/tensor.h"
#include "runtime/file/files.h"
#include "tools/import/tensorflow/messages.pb.h"

namespace coppice {

/// A checkpoint's tensors: an index, which is a LevelDB table, and the shards that it points into.
class Bundle {
 public:
  /// `prefix` is the path up to ".index".
  explicit Bundle(std::string prefix);

  /// A whole tensor, or the part that a slice such as "20 4 7,7:0,4" names.
  Tensor Read(const std::string& name, std::string_view slice);

 private:
  tf::BundleEntry Find(const std::string& key) const;
  Tensor ReadStored(const tf::BundleEntry& entry);

  std::string prefix_;
  std::map<std::string, std::string> index_;
  int shard_count_ = 0;
  std::map<int, SharedBytes> shards_;
};

}  // namespace coppice
