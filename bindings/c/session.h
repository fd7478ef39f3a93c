#pragma once

#include <deque>
#include <string>
#include <vector>

#include "coppice.h"
#include "coppice/compose.h"
#include "coppice/session.h"

/// A session, with what it says of itself laid out for C.
struct coppice_session {  // NOLINT(readability-identifier-naming)
  coppice_session(coppice::Graph graph, const coppice::SessionOptions& options);
  coppice_session(const coppice_session&) = delete;
  coppice_session& operator=(const coppice_session&) = delete;

  coppice::SessionOptions options;
  coppice::Session session;
  std::string fingerprint;
  std::vector<coppice_signature> signatures;
  std::vector<coppice_feature> features;
  std::vector<coppice_string> class_labels;
  std::vector<const char*> metadata_keys;

 private:
  // What those point into.
  std::vector<coppice::FeatureInfo> feature_texts_;
  std::vector<std::string> class_texts_;
  std::deque<std::vector<coppice_port>> ports_;
  std::deque<std::vector<const char*>> output_names_;
  std::deque<std::vector<coppice_string>> labels_;
};
