#include "tools/serve/http/event_loop.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "runtime/fail.h"
#include "runtime/file/files.h"

namespace coppice::serve {
namespace {

/// It bounds a request's first line and headers.
constexpr size_t kConnectionBytes = 16 << 10;
/// A body up to this size is tried on the loop, and is not counted as held.
constexpr size_t kSmallBodyBytes = 32 << 10;
/// How often deadlines are looked at.
constexpr std::chrono::milliseconds kTick(100);
/// How long a client that is being turned away has to ask, and then to hear why.
constexpr double kLingerSeconds = 2;

int SocketOf(MHD_Connection* connection) {
  return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

/// The library misses the end of a stream that comes along with its last bytes.
bool HasHungUp(MHD_Connection* connection) {
  char byte = 0;
  return recv(SocketOf(connection), &byte, 1, MSG_PEEK | MSG_DONTWAIT) == 0;
}

void ListFields(MHD_Connection* connection, MHD_ValueKind kind, HttpFields& fields) {
  fields.pairs.resize(MHD_get_connection_values_n(connection, kind, nullptr, nullptr));
  auto next = fields.pairs.begin();
  const auto store = [](void* place, MHD_ValueKind /*kind*/, const char* key, size_t key_size,
                        const char* value, size_t value_size) {
    *(*static_cast<decltype(next)*>(place))++ = {{key, key_size}, {value, value_size}};
    return MHD_YES;
  };
  MHD_get_connection_values_n(connection, kind, store, &next);
}

}  // namespace

EventLoop::EventLoop(SharedByLoops& shared, Workers& workers, int listener)
    : shared_(shared),
      workers_(workers),
      options_(shared.options),
      bell_(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) {
  // Past even these, connections wait in the kernel's queue.
  const auto with_surplus = static_cast<unsigned>(options_.max_connections * 5 / 4 + 16);
  // clang-format off
  daemon_ = MHD_start_daemon(
      MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, nullptr, nullptr, OnProgress, this,
      MHD_OPTION_LISTEN_SOCKET, dup(listener),
      MHD_OPTION_CONNECTION_LIMIT, with_surplus,
      MHD_OPTION_CONNECTION_MEMORY_LIMIT, kConnectionBytes,
      MHD_OPTION_NOTIFY_CONNECTION, OnConnection, this,
      MHD_OPTION_URI_LOG_CALLBACK, OnFirstLine, this,
      MHD_OPTION_NOTIFY_COMPLETED, OnEnd, this,
      MHD_OPTION_END);
  // clang-format on
  if (daemon_ == nullptr || bell_ < 0)
    Fail(ErrorCode::kFile, "cannot start an event loop: {}", LastSystemError());
}

EventLoop::~EventLoop() {
  MHD_stop_daemon(daemon_);
  close(bell_);
}

void EventLoop::Run(const std::stop_token& stop) {
  const std::stop_callback on_stop(stop, [this] { Wake(); });
  while (!stop.stop_requested()) Turn();
  is_closing_ = true;
  // Connections that the kernel has already accepted count as begun.
  for (size_t before = SIZE_MAX; std::exchange(before, clients_.size()) != clients_.size();)
    MHD_run(daemon_);
  close(MHD_quiesce_daemon(daemon_));
  // So does a request that is on its way to an open connection.
  const ServerClock::time_point last_call = ServerClock::now() + 2 * kTick;
  const auto is_awaited = [&](const Client& client) {
    return (client.phase != Phase::kNew && client.phase != Phase::kIdle) ||
           ServerClock::now() < last_call;
  };
  while (std::ranges::any_of(clients_, is_awaited)) Turn();
}

void EventLoop::Turn() {
  MHD_UNSIGNED_LONG_LONG patience = 0;
  if (MHD_get_timeout(daemon_, &patience) == MHD_NO || patience > 0) {
    const int sockets = MHD_get_daemon_info(daemon_, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    std::array<pollfd, 2> awaited = {{{sockets, POLLIN, 0}, {bell_, POLLIN, 0}}};
    poll(awaited.data(), awaited.size(), kTick.count());
    if (eventfd_t rings = 0; awaited[1].revents != 0) eventfd_read(bell_, &rings);
  }
  MHD_run(daemon_);
  if (ServerClock::now() >= next_look_) EndOverdue();
}

void EventLoop::Wake() const { eventfd_write(bell_, 1); }

// The library's own timeout starts again with each byte, so a trickle would never reach it.
void EventLoop::EndOverdue() {
  const ServerClock::time_point now = ServerClock::now();
  next_look_ = now + kTick;
  for (Client& client : clients_) {
    if (client.phase == Phase::kWorking) continue;
    const bool is_overdue = now >= client.end_of_phase;
    const bool is_receiving = client.phase == Phase::kHeaders || client.phase == Phase::kBody;
    if (is_receiving && is_overdue) {
      Dismiss(client, kTooSlow,
              fmt::format("the request did not arrive within --timeout, which is {} s",
                          options_.timeout_seconds));
    } else if (is_overdue ||
               ((is_receiving || client.phase == Phase::kNew) && HasHungUp(client.connection))) {
      shutdown(SocketOf(client.connection), SHUT_RDWR);
    }
  }
}

void EventLoop::Enter(Client& client, Phase phase, double seconds) {
  client.phase = phase;
  client.end_of_phase = ServerClock::now() + DurationOf(seconds);
}

bool EventLoop::Hold(Client& client, size_t bytes) {
  const int64_t counted = bytes > kSmallBodyBytes ? static_cast<int64_t>(bytes) : 0;
  const int64_t change = counted - std::exchange(client.held_bytes, counted);
  return change == 0 || (shared_.held_bytes += change) <= options_.max_held_bytes || change < 0;
}

std::string EventLoop::DescribeHeldLimit() const {
  return fmt::format("large bodies fill --max-held-bytes, which is {}", options_.max_held_bytes);
}

void EventLoop::OnConnection(void* loop, MHD_Connection* connection, void** client,
                             MHD_ConnectionNotificationCode event) {
  EventLoop& self = *static_cast<EventLoop*>(loop);
  SharedByLoops& shared = self.shared_;
  if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
    Client& gone = *static_cast<Client*>(*client);
    if (!gone.is_surplus) --shared.connections;
    shared.handler.OnConnections(-1);
    self.Forget(gone);
    self.clients_.erase(gone.place);
    return;
  }
  Client& fresh = self.clients_.emplace_front(Client{connection});
  fresh.place = self.clients_.begin();
  fresh.is_surplus = ++shared.connections > self.options_.max_connections;
  if (fresh.is_surplus) --shared.connections;
  shared.handler.OnConnections(1);
  Enter(fresh, Phase::kNew, fresh.is_surplus ? kLingerSeconds : self.options_.idle_seconds);
  *client = &fresh;
}

void* EventLoop::OnFirstLine(void* loop, const char* /*uri*/, MHD_Connection* connection) {
  Client& client = *static_cast<Client*>(
      MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context);
  const double seconds =
      client.is_surplus ? kLingerSeconds : static_cast<EventLoop*>(loop)->options_.timeout_seconds;
  Enter(client, Phase::kHeaders, seconds);
  client.request.start = client.end_of_phase - DurationOf(seconds);
  return &client;
}

// It is called for the headers, for each piece of the body, at its end, and when a worker is done.
MHD_Result EventLoop::OnProgress(void* loop, MHD_Connection* /*connection*/, const char* path,
                                 const char* method, const char* /*version*/, const char* data,
                                 size_t* size, void** context) try {
  EventLoop& self = *static_cast<EventLoop*>(loop);
  Client& client = *static_cast<Client*>(*context);
  const std::string_view piece(data, std::exchange(*size, 0));
  if (client.phase == Phase::kWorking) return self.Send(client);
  if (client.phase == Phase::kDismissed) return piece.empty() ? MHD_NO : MHD_YES;
  if (client.phase == Phase::kHeaders) {
    self.Admit(client, method, path);
  } else if (!piece.empty()) {
    self.Receive(client, piece);
  } else {
    return self.Dispatch(client);
  }
  return MHD_YES;
} catch (const std::bad_alloc&) {
  return MHD_NO;
}

void EventLoop::OnEnd(void* loop, MHD_Connection* /*connection*/, void** context,
                      MHD_RequestTerminationCode /*cause*/) {
  if (*context == nullptr) return;
  EventLoop& self = *static_cast<EventLoop*>(loop);
  Client& client = *static_cast<Client*>(*context);
  self.Forget(client);
  Enter(client, Phase::kIdle, self.options_.idle_seconds);
}

void EventLoop::Admit(Client& client, const char* method, const char* path) {
  client.phase = Phase::kBody;
  HttpRequest& request = client.request;
  request.method = method;
  request.path = path;
  ListFields(client.connection, MHD_HEADER_KIND, request.headers);
  ListFields(client.connection, MHD_GET_ARGUMENT_KIND, request.parameters);
  const std::string_view stated = request.headers.Find(MHD_HTTP_HEADER_CONTENT_LENGTH);
  uint64_t length = 0;
  std::from_chars(stated.begin(), stated.end(), length);
  if (client.is_surplus) {
    Dismiss(client, kUnavailable,
            fmt::format("the server has its --max-connections, {}", options_.max_connections));
  } else if (std::cmp_greater(length, options_.max_body_bytes)) {
    Dismiss(client, kTooLarge, DescribeLargeBody(options_.max_body_bytes));
  }
}

void EventLoop::Receive(Client& client, std::string_view data) {
  const size_t size = client.request.body.size() + data.size();
  if (std::cmp_greater(size, options_.max_body_bytes)) {
    Dismiss(client, kTooLarge, DescribeLargeBody(options_.max_body_bytes));
  } else if (!Hold(client, size)) {
    Dismiss(client, kUnavailable, DescribeHeldLimit());
  } else {
    client.request.body += data;
  }
}

MHD_Result EventLoop::Dispatch(Client& client) {
  HttpRequest& request = client.request;
  request.deadline = ServerClock::now() + DurationOf(options_.timeout_seconds);
  request.is_batch = request.body.size() > kSmallBodyBytes ||
                     !request.headers.Find(MHD_HTTP_HEADER_CONTENT_ENCODING).empty();
  if (!request.is_batch) client.response = shared_.handler.Answer(request, /*on_loop=*/true);
  if (client.response) return Send(client);

  const auto work = [this, &client] {
    try {
      client.response = shared_.handler.Answer(client.request, /*on_loop=*/false);
    } catch (const std::bad_alloc&) {
      client.response.reset();
    }
    MHD_resume_connection(client.connection);
    Wake();
  };
  client.phase = Phase::kWorking;
  MHD_suspend_connection(client.connection);
  (request.is_batch ? workers_.for_batches : workers_.for_rows).Post(work);
  return MHD_YES;
}

MHD_Result EventLoop::Send(Client& client) {
  if (!client.response) return MHD_NO;
  Enter(client, Phase::kSending, options_.timeout_seconds);
  std::string().swap(client.request.body);
  if (!Hold(client, client.response->body.size())) {
    const size_t size = client.response->body.size();
    Forget(client);
    client.response = ErrorResponse(
        kUnavailable,
        fmt::format("no room for an answer of {} bytes: {}", size, DescribeHeldLimit()));
    shared_.handler.OnRefusal(kUnavailable);
  }
  HttpResponse& response = *client.response;
  const std::unique_ptr<MHD_Response, void (*)(MHD_Response*)> out(
      MHD_create_response_from_buffer(response.body.size(), response.body.data(),
                                      MHD_RESPMEM_PERSISTENT),
      MHD_destroy_response);
  if (out == nullptr) return MHD_NO;
  MHD_add_response_header(out.get(), MHD_HTTP_HEADER_CONTENT_TYPE, response.content_type);
  for (const auto& [name, value] : response.headers)
    MHD_add_response_header(out.get(), name, value.c_str());
  if (is_closing_) MHD_add_response_header(out.get(), MHD_HTTP_HEADER_CONNECTION, "close");
  return MHD_queue_response(client.connection, response.status, out.get());
}

// The library cannot answer in the middle of a request. And were it to close the socket while the
// client is still sending, the reset would lose the answer. So the rest is read and thrown away.
void EventLoop::Dismiss(Client& client, HttpStatus status, const std::string& message) {
  const std::string body = ErrorResponse(status, message).body;
  const std::string text = fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{}",
      static_cast<int>(status), MHD_get_reason_phrase_for(status), kJsonType, body.size(), body);
  shared_.handler.OnRefusal(status);
  send(SocketOf(client.connection), text.data(), text.size(), MSG_NOSIGNAL);
  shutdown(SocketOf(client.connection), SHUT_WR);
  Forget(client);
  Enter(client, Phase::kDismissed, kLingerSeconds);
}

void EventLoop::Forget(Client& client) {
  Hold(client, 0);
  client.response.reset();
  std::string().swap(client.request.body);
}

}  // namespace coppice::serve
