#pragma once

#include <chrono>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace coppice::serve {

using ServerClock = std::chrono::steady_clock;

inline ServerClock::duration DurationOf(double seconds) {
  return std::chrono::duration_cast<ServerClock::duration>(std::chrono::duration<double>(seconds));
}

enum HttpStatus : int {
  kOk = 200,
  kBadRequest = 400,
  kNotFound = 404,
  kWrongMethod = 405,
  kTooSlow = 408,
  kTooLarge = 413,
  kWrongMediaType = 415,
  kServerFault = 500,
  kUnavailable = 503,
};

inline constexpr const char* kJsonType = "application/json";

bool EqualInAnyCase(std::string_view first, std::string_view second);

/// A request's headers, or the parameters of its URL.
struct HttpFields {
  /// The first of that name in any letter case, or else the empty string.
  std::string_view Find(std::string_view name) const;
  std::vector<std::string> FindAll(std::string_view name) const;

  std::vector<std::pair<std::string_view, std::string_view>> pairs;
};

struct HttpRequest {
  std::string_view method;
  std::string_view path;
  HttpFields parameters;
  HttpFields headers;
  std::string body;
  /// When its first line came.
  ServerClock::time_point start;
  /// When its answer is due.
  ServerClock::time_point deadline;
  /// Whether it may have many rows, which decides the workers that it waits for.
  bool is_batch = false;
};

struct HttpResponse {
  std::string body = {};
  const char* content_type = kJsonType;
  HttpStatus status = kOk;
  std::vector<std::pair<const char*, std::string>> headers = {};
};

/// {"error": message}, as both protocols have it.
HttpResponse ErrorResponse(HttpStatus status, std::string_view message);

/// For a status that no `ErrorCode` stands for.
struct HttpError : std::runtime_error {
  HttpError(HttpStatus status, const std::string& message)
      : std::runtime_error(message), status(status) {}

  HttpStatus status;
};

/// Undoes a body's Content-Encoding.
void Decompress(HttpRequest& request, int64_t max_body_bytes);

std::string DescribeLargeBody(int64_t max_body_bytes);

}  // namespace coppice::serve
