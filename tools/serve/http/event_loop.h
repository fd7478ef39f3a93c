#pragma once

#include <microhttpd.h>

#include <atomic>
#include <list>
#include <stop_token>

#include "tools/serve/http/server.h"
#include "tools/serve/http/workers.h"

namespace coppice::serve {

struct SharedByLoops {
  const ServeOptions& options;
  HttpHandler& handler;
  std::atomic<int64_t> connections = 0;
  /// Of large bodies, coming or going.
  std::atomic<int64_t> held_bytes = 0;
};

/// A costly row never waits behind a batch.
struct Workers {
  WorkerQueue for_rows;
  WorkerQueue for_batches;
};

/// The connections of one thread. libmicrohttpd speaks HTTP, and this keeps the limits.
class EventLoop {
 public:
  /// It makes its own copy of the listening socket.
  EventLoop(SharedByLoops& shared, Workers& workers, int listener);
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;
  ~EventLoop();

  /// Serves until it is stopped, and then until no request is under way.
  void Run(const std::stop_token& stop);

 private:
  enum class Phase : uint8_t {
    /// It has yet to send a whole line.
    kNew,
    kIdle,
    kHeaders,
    kBody,
    /// A worker has the request and the response.
    kWorking,
    kSending,
    /// It has had its last answer.
    kDismissed,
  };

  struct Client {
    MHD_Connection* connection = nullptr;
    std::list<Client>::iterator place = {};
    /// It came past the limit on connections.
    bool is_surplus = false;
    Phase phase = Phase::kNew;
    ServerClock::time_point end_of_phase = {};
    int64_t held_bytes = 0;
    HttpRequest request = {};
    /// Absent if memory ran out.
    std::optional<HttpResponse> response = {};
  };

  // What the library calls, in this order.
  static void OnConnection(void* loop, MHD_Connection* connection, void** client,
                           MHD_ConnectionNotificationCode event);
  static void* OnFirstLine(void* loop, const char* uri, MHD_Connection* connection);
  static MHD_Result OnProgress(void* loop, MHD_Connection* connection, const char* path,
                               const char* method, const char* version, const char* data,
                               size_t* size, void** client);
  static void OnEnd(void* loop, MHD_Connection* connection, void** client,
                    MHD_RequestTerminationCode cause);

  void Admit(Client& client, const char* method, const char* path);
  void Receive(Client& client, std::string_view data);
  MHD_Result Dispatch(Client& client);
  MHD_Result Send(Client& client);
  void Dismiss(Client& client, HttpStatus status, const std::string& message);
  void Forget(Client& client);

  /// Returns false if that takes all clients together past the limit.
  bool Hold(Client& client, size_t bytes);
  std::string DescribeHeldLimit() const;
  static void Enter(Client& client, Phase phase, double seconds);
  void Turn();
  /// Any thread may end the wait of a turn.
  void Wake() const;
  void EndOverdue();

  SharedByLoops& shared_;
  Workers& workers_;
  const ServeOptions& options_;
  std::list<Client> clients_;
  ServerClock::time_point next_look_ = {};
  bool is_closing_ = false;
  /// An eventfd. The library does not wake a loop that is not its own.
  int bell_ = -1;
  MHD_Daemon* daemon_ = nullptr;
};

}  // namespace coppice::serve
