#include "tools/serve/models/metrics.h"

#include <algorithm>

#include "runtime/fail.h"
#include "tools/rows/row_writer.h"

namespace coppice::serve {
namespace {

std::string LabelText(std::string_view text) {
  std::string escaped;
  for (const char byte : Printable(text)) {
    if (byte == '"' || byte == '\\') escaped += '\\';
    escaped += byte;
  }
  return escaped;
}

}  // namespace

std::string MetricHeading(std::string_view name, std::string_view type, std::string_view help) {
  return fmt::format("# HELP {0} {2}\n# TYPE {0} {1}\n", name, type, help);
}

VersionMeter::VersionMeter(std::string_view model, std::string_view version)
    : labels_(fmt::format(R"(model="{}",version="{}")", LabelText(model), version)) {}

void VersionMeter::CountRefusal(HttpStatus status) {
  ++requests_[std::ranges::find(kStatuses, status) - kStatuses.begin()];
}

void VersionMeter::CountRequest(HttpStatus status, ServerClock::duration time) {
  CountRefusal(status);
  const double seconds = std::chrono::duration<double>(time).count();
  ++buckets_[std::ranges::lower_bound(kBucketSeconds, seconds) - kBucketSeconds.begin()];
  nanoseconds_ += std::chrono::nanoseconds(time).count();
}

std::shared_ptr<VersionMeter> ServerMetrics::MeterOf(std::string_view model,
                                                     std::string_view version) {
  constexpr int kRetiredMeters = 32;
  auto fresh = std::make_shared<VersionMeter>(model, version);
  const std::lock_guard lock(mutex_);
  for (const std::shared_ptr<VersionMeter>& meter : meters_) {
    if (meter->labels() == fresh->labels()) return meter;
  }
  int retired = 0;
  meters_.remove_if(
      [&](const auto& meter) { return meter.use_count() == 1 && ++retired > kRetiredMeters; });
  return meters_.emplace_front(std::move(fresh));
}

std::string ServerMetrics::Report() const {
  const std::lock_guard lock(mutex_);
  std::string text;
  const auto add = [&](std::string_view name, const VersionMeter& meter, std::string_view more,
                       auto value) {
    text += fmt::format("{}{{{}{}}} {}\n", name, meter.labels(), more, value);
  };

  text += MetricHeading("coppice_requests_total", "counter", "Requests, by their answer's status.");
  for (const auto& meter : meters_) {
    for (size_t i = 0; i < VersionMeter::kStatuses.size(); ++i) {
      const int status = VersionMeter::kStatuses[i];
      if (const int64_t count = meter->requests_[i]; count > 0 || status == kOk)
        add("coppice_requests_total", *meter, fmt::format(R"(,status="{}")", status), count);
    }
  }
  text += MetricHeading("coppice_request_seconds", "histogram",
                        "From a request's first line until its answer is ready.");
  for (const auto& meter : meters_) {
    int64_t count = 0;
    for (size_t i = 0; i < meter->buckets_.size(); ++i) {
      const std::string bound = i < VersionMeter::kBucketSeconds.size()
                                    ? fmt::format("{}", VersionMeter::kBucketSeconds[i])
                                    : "+Inf";
      count += meter->buckets_[i];
      add("coppice_request_seconds_bucket", *meter, fmt::format(R"(,le="{}")", bound), count);
    }
    add("coppice_request_seconds_sum", *meter, "", static_cast<double>(meter->nanoseconds_) / 1e9);
    add("coppice_request_seconds_count", *meter, "", count);
  }
  text += MetricHeading("coppice_rows_total", "counter", "Rows that were scored.");
  for (const auto& meter : meters_) {
    if (meter != unrouted_) add("coppice_rows_total", *meter, "", meter->rows_.load());
  }
  text += MetricHeading("coppice_loads_total", "counter", "Attempts to load a version.");
  for (const auto& meter : meters_) {
    if (meter == unrouted_) continue;
    add("coppice_loads_total", *meter, R"(,outcome="served")", meter->loads_.load());
    add("coppice_loads_total", *meter, R"(,outcome="refused")", meter->failed_loads_.load());
  }
  return text + MetricHeading("coppice_connections", "gauge", "Connections that are open.") +
         fmt::format("coppice_connections {}\n", connections_.load());
}

}  // namespace coppice::serve
