#include "bindings/c/session.h"

#include "bindings/c/calls.h"
#include "coppice/sample.h"
#include "runtime/run/settings.h"

using namespace coppice;

namespace {

SessionOptions OptionsFrom(const coppice_setting* settings, size_t count) {
  SessionOptions options;
  for (const coppice_setting& setting : Array(settings, count, "settings")) {
    ApplySetting(Array(setting.name, 1, "a setting's name").data(), setting.value, options);
  }
  return options;
}

std::vector<coppice_string> StringsOf(const std::vector<std::string>& texts) {
  std::vector<coppice_string> strings;
  strings.reserve(texts.size());
  for (const std::string& text : texts) strings.push_back({text.c_str(), text.size()});
  return strings;
}

template <typename T>
const T* Listed(const std::vector<T>& items, size_t* count) {
  *count = items.size();
  return items.data();
}

}  // namespace

coppice_session::coppice_session(Graph graph, const SessionOptions& options)
    : options(options),
      session(std::move(graph), options),
      fingerprint(Fingerprint(session.graph())),
      feature_texts_(FeaturesOf(session.graph())),
      class_texts_(ClassLabels(session.graph())) {
  for (const Signature& signature : session.graph().signatures) {
    auto& inputs = ports_.emplace_back();
    auto& outputs = output_names_.emplace_back();
    for (const SignatureInput& input : signature.inputs)
      inputs.push_back(PortOf(input.name, input.type));
    for (const SignatureOutput& output : signature.outputs) outputs.push_back(output.name.c_str());
    signatures.push_back({signature.name.c_str(),
                          signature.variant_of.empty() ? nullptr : signature.variant_of.c_str(),
                          inputs.data(), inputs.size(), outputs.data(), outputs.size()});
  }
  for (const FeatureInfo& feature : feature_texts_) {
    const auto& labels = labels_.emplace_back(StringsOf(feature.labels));
    features.push_back({feature.name.c_str(), labels.data(), labels.size()});
  }
  class_labels = StringsOf(class_texts_);
  for (const auto& [key, value] : session.graph().metadata) metadata_keys.push_back(key.c_str());
}

const char* coppice_version() { return COPPICE_VERSION; }

coppice_status coppice_session_load(const char* path, const coppice_setting* settings,
                                    size_t setting_count, coppice_session** session,
                                    coppice_error* error) {
  return Guard(error, [&] {
    Require(path != nullptr && session != nullptr, "path or session is null");
    const SessionOptions options = OptionsFrom(settings, setting_count);
    *session = new coppice_session(Load(path, options.limits), options);
  });
}

coppice_status coppice_session_load_bytes(const void* bytes, size_t size,
                                          const coppice_setting* settings, size_t setting_count,
                                          coppice_session** session, coppice_error* error) {
  return Guard(error, [&] {
    Require(bytes != nullptr && session != nullptr, "bytes or session is null");
    const SessionOptions options = OptionsFrom(settings, setting_count);
    *session = new coppice_session(
        LoadBytes({static_cast<const char*>(bytes), size}, options.limits), options);
  });
}

void coppice_session_free(coppice_session* session) { delete session; }

const char* coppice_session_fingerprint(const coppice_session* session) {
  return session->fingerprint.c_str();
}

const char* coppice_session_metadata(const coppice_session* session, const char* key) {
  const auto& metadata = session->session.graph().metadata;
  const auto found = metadata.find(std::string_view(key));
  return found == metadata.end() ? nullptr : found->second.c_str();
}

const char* const* coppice_session_metadata_keys(const coppice_session* session, size_t* count) {
  return Listed(session->metadata_keys, count);
}

const coppice_signature* coppice_session_signatures(const coppice_session* session, size_t* count) {
  return Listed(session->signatures, count);
}

const coppice_feature* coppice_session_features(const coppice_session* session, size_t* count) {
  return Listed(session->features, count);
}

const coppice_string* coppice_session_class_labels(const coppice_session* session, size_t* count) {
  return Listed(session->class_labels, count);
}

coppice_status coppice_session_save(const coppice_session* session, const char* path,
                                    coppice_error* error) {
  return Guard(error, [&] {
    Require(session != nullptr && path != nullptr, "session or path is null");
    Save(session->session.graph(), path);
  });
}

int coppice_session_has_sample(const coppice_session* session) {
  return HasSample(session->session.graph()) ? 1 : 0;
}

coppice_status coppice_session_verify(const coppice_session* session, coppice_error* error) {
  return Guard(error, [&] {
    Require(session != nullptr, "session is null");
    Verify(session->session);
  });
}
