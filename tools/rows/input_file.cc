#include "tools/rows/input_file.h"

#include <algorithm>

#include "runtime/fail.h"
#include "runtime/run/session_state.h"

namespace coppice {

InputFile::InputFile(const std::string& path, ReadOptions options)
    : name_(path == "-" ? "standard input" : path), options_(std::move(options)) {
  options_.note = [this, note = options_.note](const std::string& text) {
    note(name_ + ": " + text);
  };
  reader_ = At(name_, [&] { return OpenRows(path, options_); });
}

const Signature& InputFile::ChooseSignature(const Graph& graph, const Signature& signature) {
  std::vector<const Signature*> forms = {&signature};
  for (const Signature& each : graph.signatures) {
    if (each.variant_of == signature.name) forms.push_back(&each);
  }
  if (forms.size() == 1) return *forms[0];
  const auto is_there = [&](const Signature* form) {
    return std::ranges::all_of(form->inputs, [&](const SignatureInput& input) {
      return At(name_, [&] { return reader_->Has(input.name); });
    });
  };
  if (const NamedValues* tensors = reader_->tensors()) {
    const auto has_its_types = [&](const Signature* form) {
      return is_there(form) && std::ranges::all_of(form->inputs, [&](const SignatureInput& input) {
               return tensors->at(input.name).tensor.dtype() == input.type.dtype;
             });
    };
    if (const auto exact = std::ranges::find_if(forms, has_its_types); exact != forms.end())
      return **exact;
  }
  // Later variants are closer to raw text: first full precision, and then a column for each
  // feature.
  const auto named = std::find_if(forms.rbegin(), forms.rend(), is_there);
  return named != forms.rend()           ? **named
         : reader_->tensors() != nullptr ? signature
                                         : *forms.back();
}

void InputFile::Start(const Session& session, const Signature& signature,
                      std::span<const SignatureInput> needed) {
  std::vector<InputColumn> columns;
  for (const SignatureInput& input : needed) columns.push_back({input.name, input.type});
  At(name_, [&] {
    if (reader_->tensors() != nullptr) return;
    const auto& metadata = session.graph().metadata;
    if (const auto refusal = metadata.find(kRefusesRows); refusal != metadata.end())
      Fail(ErrorCode::kUnsupported, "{}", refusal->second);
    if (needed.size() == 1 && !reader_->Has(needed[0].name))
      encoder_ = ExampleEncoder::For(session, signature);
  });
  Start(encoder_ ? encoder_->columns() : columns);
}

void InputFile::Start(std::vector<InputColumn> columns) {
  At(name_, [&] { reader_->Start(std::move(columns)); });
}

RowReader::Loader InputFile::Next() {
  RowReader::Loader load = At(name_, [&] { return reader_->Next(); });
  if (load == nullptr) return nullptr;
  return [this, load = std::move(load)] {
    return At(name_, [&] {
      Batch batch = load();
      if (encoder_) batch.values = encoder_->Encode(batch);
      return batch;
    });
  };
}

}  // namespace coppice
