#include "tools/serve/http/listener.h"

#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <memory>

#include "runtime/fail.h"
#include "runtime/file/files.h"

namespace coppice::serve {

Listener::Listener(const std::string& host, int port) {
  const auto fail = [&](std::string_view cause) {
    Fail(ErrorCode::kFile, "cannot listen on {} at port {}: {}", Quote(host), port, cause);
  };
  addrinfo hints = {};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found);
  if (error != 0) fail(gai_strerror(error));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  // "localhost" has two addresses, and not every client tries both.
  const addrinfo* address = found;
  while (address != nullptr && address->ai_family != AF_INET) address = address->ai_next;
  if (address == nullptr) address = found;

  // SO_REUSEADDR allows a prompt restart. Unlike SO_REUSEPORT, it allows no second server.
  constexpr int kOn = 1;
  descriptor_ = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (descriptor_ < 0 || setsockopt(descriptor_, SOL_SOCKET, SO_REUSEADDR, &kOn, sizeof(kOn)) < 0 ||
      bind(descriptor_, address->ai_addr, address->ai_addrlen) < 0 ||
      listen(descriptor_, SOMAXCONN) < 0) {
    const std::string cause = LastSystemError();
    close(descriptor_);
    fail(cause);
  }
}

Listener::~Listener() { close(descriptor_); }

std::string Listener::Url() const {
  sockaddr_storage storage = {};
  auto* const address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof(storage);
  getsockname(descriptor_, address, &size);
  std::array<char, NI_MAXHOST> host = {};
  std::array<char, NI_MAXSERV> port = {};
  getnameinfo(address, size, host.data(), host.size(), port.data(), port.size(),
              NI_NUMERICHOST | NI_NUMERICSERV);
  return storage.ss_family == AF_INET6 ? fmt::format("http://[{}]:{}", host.data(), port.data())
                                       : fmt::format("http://{}:{}", host.data(), port.data());
}

}  // namespace coppice::serve
