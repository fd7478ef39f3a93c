#pragma once

#include <cstdint>
#include <string>

namespace coppice::serve {

/// The server is a program of its own, so that other commands load no HTTP library.
inline constexpr const char* kServerProgram = "coppice-serve";

struct ServeOptions {
  std::string path;
  std::string name;
  int64_t versions = 1;
  double poll_seconds = 0.25;

  std::string host = "127.0.0.1";
  int64_t port = 8501;
  int64_t threads = 0;

  int64_t max_body_bytes = int64_t{32} << 20;
  int64_t max_held_bytes = int64_t{512} << 20;
  int64_t max_run_bytes = int64_t{512} << 20;
  int64_t max_connections = 10'000;
  double timeout_seconds = 30;
  double idle_seconds = 75;

  std::string log_folder;
  double log_share = 0.01;
};

struct ServeFlag {
  const char* name;
  const char* type;
  const char* help;
  /// The range of a number.
  double least = 0;
  double most = 1e18;
};

/// Calls `visit` with each flag and its value. The command declares and checks them, and hands all
/// of them to the server in this order, as NAME=VALUE.
template <typename Options, typename Visit>
void ForEachServeFlag(Options& options, const Visit& visit) {
  visit({"models", "PATH", "A model, a folder of its VERSION/ folders, or one of NAME/VERSION/"},
        options.path);
  visit({"--name", "NAME", "A lone model's name; by default that of its file or folder"},
        options.name);
  visit({"--versions", "N", "How many of each model's newest versions to serve", 1, 1000},
        options.versions);
  visit({"--poll", "SECONDS", "How often to look for new versions", 0.01, 86400},
        options.poll_seconds);
  visit({"--host", "ADDRESS", "Where to listen; 0.0.0.0 is everywhere"}, options.host);
  visit({"--port", "N", "0 takes any that is free", 0, 65535}, options.port);
  visit({"--threads", "N", "Event loops; 0 means one for each CPU", 0, 1024}, options.threads);
  visit({"--max-body-bytes", "N", "The largest request, after decompression", 1, 1 << 30},
        options.max_body_bytes);
  visit({"--max-held-bytes", "N", "All large requests and answers that are under way", 1},
        options.max_held_bytes);
  visit({"--max-run-bytes", "N", "The memory of one request's run", 1}, options.max_run_bytes);
  visit({"--max-connections", "N", "The most that are served at once", 1, 1e6},
        options.max_connections);
  visit({"--timeout", "SECONDS", "For each of receiving, answering and sending", 0.001, 86400},
        options.timeout_seconds);
  visit({"--idle-timeout", "SECONDS", "How long a connection may wait for a request", 0.001, 86400},
        options.idle_seconds);
  visit({"--log", "FOLDER", "Keep a sample of the rows and their answers here, for drift"},
        options.log_folder);
  visit({"--log-share", "SHARE", "The share of rows that it keeps", 0, 1}, options.log_share);
}

}  // namespace coppice::serve
