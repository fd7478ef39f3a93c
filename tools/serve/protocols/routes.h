#pragma once

#include <cstdint>
#include <string_view>

namespace coppice::serve {

enum class Endpoint : uint8_t {
  kLive,
  kReady,
  kMetrics,
  kServerMetadata,
  // These are a model's.
  kStatus,
  kSignatures,
  kModelReady,
  kModelMetadata,
  // And these have a body.
  kPredict,
  kClassify,
  kRegress,
  kInfer,
};

struct UrlTarget {
  bool has_body() const { return endpoint >= Endpoint::kPredict; }

  Endpoint endpoint = Endpoint::kLive;
  std::string_view model = {};
  /// At most one of them is given.
  std::string_view version = {};
  std::string_view label = {};
};

/// Throws an `HttpError` for a path that leads nowhere.
UrlTarget ParseTarget(std::string_view path);

}  // namespace coppice::serve
