// Serves a graph file over TensorFlow Serving's REST API, and swaps in a new file when one appears.
//
//     service MODEL.cpg [PORT [ADDRESS]]

#include <coppice/error.h>
#include <httplib.h>

#include <chrono>
#include <iostream>
#include <thread>

#include "model_file.h"
#include "predict.h"

namespace service {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMostRequestBytes = 4 << 20;
constexpr auto kRequestTime = 5s;
constexpr size_t kConnections = 32;
constexpr const char* kJson = "application/json";

void AnswerError(httplib::Response& response, int status, const std::string& message) {
  response.status = status;
  response.set_content(ErrorBody(message), kJson);
}

void AnswerPredict(const ModelFile& file, httplib::Response& response,
                   const httplib::ContentReader& read) {
  // The limit is on what arrives, as a chunked or compressed body states no true length.
  std::string body;
  const bool is_whole = read([&](const char* data, size_t size) {
    return body.append(data, size).size() <= kMostRequestBytes;
  });
  if (!is_whole) {
    response.set_header("Connection", "close");
    return AnswerError(
        response, 413,
        "the request is cut short, or larger than " + std::to_string(kMostRequestBytes) + " bytes");
  }
  const std::shared_ptr<const Model> model = file.current();
  response.set_header("X-Model-Fingerprint", model->fingerprint);
  try {
    response.set_content(Predict(model->session, body,
                                 {.deadline = std::chrono::steady_clock::now() + kRequestTime}),
                         kJson);
  } catch (const coppice::Error& error) {
    AnswerError(response, error.code() == coppice::ErrorCode::kCancelled ? 504 : 400, error.what());
  }
}

void Serve(const std::string& path, int port, const std::string& address) {
  ModelFile file(path);
  httplib::Server server;
  server.new_task_queue = [] { return new httplib::ThreadPool(kConnections); };
  server.set_tcp_nodelay(true);
  server.set_keep_alive_max_count(std::numeric_limits<size_t>::max());
  server.set_payload_max_length(kMostRequestBytes);
  const std::string any_model = "/v1/models/[^/:]+(?:/(?:versions|labels)/[^/:]+)?";
  server.Post(any_model + ":predict",
              [&](const httplib::Request& request, httplib::Response& response,
                  const httplib::ContentReader& read) {
                if (request.is_multipart_form_data())
                  return AnswerError(response, 400, "the body must be JSON");
                AnswerPredict(file, response, read);
              });
  server.Get(any_model, [&](const httplib::Request& /*request*/, httplib::Response& response) {
    response.set_content(R"({"model_version_status": [{"version": ")" +
                             file.current()->fingerprint + R"(", "state": "AVAILABLE"}]})",
                         kJson);
  });
  // Any other body would be read whole before it is found to have no route.
  server.set_pre_routing_handler([](const httplib::Request& request, httplib::Response& response) {
    constexpr size_t kLongestPath = 512;
    const bool is_known =
        request.method == "GET" || (request.method == "POST" && request.path.ends_with(":predict"));
    if (is_known && request.path.starts_with("/v1/models/") && request.path.size() <= kLongestPath)
      return httplib::Server::HandlerResponse::Unhandled;
    response.set_header("Connection", "close");
    AnswerError(response, 404, "POST to /v1/models/NAME:predict");
    return httplib::Server::HandlerResponse::Handled;
  });

  if (port == 0) {
    port = server.bind_to_any_port(address);
  } else if (!server.bind_to_port(address, port)) {
    port = -1;
  }
  if (port < 0) throw std::runtime_error("cannot listen on " + address + " at that port");
  const std::jthread watcher([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(100ms)) file.Refresh();
  });
  std::cout << "listening on http://" << address << ':' << port << '\n' << std::flush;
  server.listen_after_bind();
}

}  // namespace
}  // namespace service

int main(int argc, char** argv) try {
  if (argc < 2 || argc > 4) {
    std::cerr << "usage: service MODEL.cpg [PORT [ADDRESS]]\nThe defaults are 8501 and 127.0.0.1; "
                 "port 0 takes any that is free.\n";
    return 2;
  }
  service::Serve(argv[1], argc > 2 ? std::stoi(argv[2]) : 8501, argc > 3 ? argv[3] : "127.0.0.1");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
