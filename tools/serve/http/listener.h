#pragma once

#include <string>

namespace coppice::serve {

/// A listening socket that no other process shares.
class Listener {
 public:
  /// Port 0 is any that is free.
  Listener(const std::string& host, int port);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  int descriptor() const { return descriptor_; }
  /// Such as "http://127.0.0.1:8501".
  std::string Url() const;

 private:
  int descriptor_ = -1;
};

}  // namespace coppice::serve
