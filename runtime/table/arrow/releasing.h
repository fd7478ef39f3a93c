#pragma once

#include <memory>
#include <utility>

namespace coppice {

/// One of Arrow's structures, which is released along with the last pointer to it. Its `producer`
/// lasts until then.
template <typename T>
std::shared_ptr<T> MakeReleasing(std::shared_ptr<const void> producer = nullptr) {
  return {new T{}, [producer = std::move(producer)](T* owned) {
            if (owned->release != nullptr) owned->release(owned);
            delete owned;
          }};
}

}  // namespace coppice
