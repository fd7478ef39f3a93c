#pragma once

#include <algorithm>
#include <chrono>
#include <new>
#include <span>
#include <string>
#include <vector>

#include "coppice.h"
#include "coppice/session.h"
#include "runtime/fail.h"

namespace coppice {

// What every function of the C API does with its arguments and its errors.

static_assert(COPPICE_STRING == static_cast<int>(DType::kString));
static_assert(COPPICE_RAGGED == static_cast<int>(Layout::kRagged));
static_assert(COPPICE_FILE == static_cast<int>(ErrorCode::kFile) + 1);

template <typename Work>
coppice_status Guard(coppice_error* error, const Work& work) {
  const auto report = [&](int status, std::string_view message) {
    if (error != nullptr)
      error->message[message.copy(error->message, sizeof(error->message) - 1)] = '\0';
    return static_cast<coppice_status>(status);
  };
  try {
    work();
    return COPPICE_OK;
  } catch (const Error& failure) {
    return report(static_cast<int>(failure.code()) + 1, failure.what());
  } catch (const std::bad_alloc&) {
    return report(COPPICE_LIMIT, "out of memory");
  } catch (const std::exception& failure) {
    return report(COPPICE_INVALID, failure.what());
  }
}

template <typename T>
std::span<T> Array(T* items, size_t count, std::string_view what) {
  Require(items != nullptr || count == 0, "{} is null", what);
  return {items, count};
}

inline coppice_port PortOf(const std::string& name, const ValueType& type) {
  return {name.c_str(), static_cast<int32_t>(type.dtype), type.shape.rank(), type.shape.begin(),
          static_cast<int32_t>(type.layout)};
}

inline std::vector<std::string> NamesFrom(const char* const* given, size_t count) {
  std::vector<std::string> names;
  for (const char* name : Array(given, count, "outputs"))
    names.emplace_back(Array(name, 1, "an output's name").data());
  return names;
}

inline const char* OrDefault(const char* signature) {
  return signature != nullptr ? signature : "";
}

/// A timeout of 0 means none.
inline RunOptions RunOptionsFrom(int64_t timeout_microseconds) {
  constexpr int64_t kLongest = int64_t{1} << 50;
  if (timeout_microseconds <= 0) return {};
  return {.deadline = std::chrono::steady_clock::now() +
                      std::chrono::microseconds(std::min(timeout_microseconds, kLongest))};
}

}  // namespace coppice
