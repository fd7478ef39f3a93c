#pragma once

#include <array>
#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "tools/serve/http/message.h"

namespace coppice::serve {

/// The counts of one version of a model. Any thread may add to them.
class VersionMeter {
 public:
  VersionMeter(std::string_view model, std::string_view version);

  void CountRequest(HttpStatus status, ServerClock::duration time);
  void CountRefusal(HttpStatus status);
  void CountRows(int64_t rows) { rows_ += rows; }
  void CountLoad(bool succeeded) { ++(succeeded ? loads_ : failed_loads_); }

  /// As Prometheus writes them, without the braces.
  const std::string& labels() const { return labels_; }

 private:
  friend class ServerMetrics;

  static constexpr std::array kStatuses = {kOk,         kBadRequest, kNotFound,       kWrongMethod,
                                           kTooSlow,    kTooLarge,   kWrongMediaType, kServerFault,
                                           kUnavailable};
  static constexpr std::array kBucketSeconds = {1e-5, 2.5e-5, 1e-4, 2.5e-4, 1e-3, 2.5e-3,
                                                0.01, 0.025,  0.1,  0.25,   1.0,  10.0};

  std::string labels_;
  std::array<std::atomic<int64_t>, kStatuses.size()> requests_ = {};
  std::array<std::atomic<int64_t>, kBucketSeconds.size() + 1> buckets_ = {};
  std::atomic<int64_t> nanoseconds_ = 0;
  std::atomic<int64_t> rows_ = 0;
  std::atomic<int64_t> loads_ = 0;
  std::atomic<int64_t> failed_loads_ = 0;
};

class ServerMetrics {
 public:
  /// It is reported while it is held, and then until 32 newer ones have been let go.
  std::shared_ptr<VersionMeter> MeterOf(std::string_view model, std::string_view version);
  /// For requests that reach no model. A client's own words never become a label.
  VersionMeter& unrouted() { return *unrouted_; }
  void CountConnections(int change) { connections_ += change; }

  /// In Prometheus' text format.
  std::string Report() const;

 private:
  mutable std::mutex mutex_;
  /// The newest first.
  std::list<std::shared_ptr<VersionMeter>> meters_;
  std::shared_ptr<VersionMeter> unrouted_ = MeterOf("", "");
  std::atomic<int64_t> connections_ = 0;
};

/// The lines that come before a metric's values.
std::string MetricHeading(std::string_view name, std::string_view type, std::string_view help);

}  // namespace coppice::serve
