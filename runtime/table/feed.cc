#include "runtime/table/feed.h"

#include <algorithm>

#include "runtime/table/name_index.h"
#include "runtime/table/placement.h"
#include "runtime/table/terms.h"
#include "runtime/table/variants.h"

namespace coppice {

const Signature& Feed::ChooseSignature(const Graph& graph, const Signature& signature) {
  const std::vector<const Signature*> variants = VariantsOf(graph, signature);
  if (variants.size() == 1) return *variants[0];
  std::vector<std::string> expected;
  for (const Signature* variant : variants) {
    for (const SignatureInput& input : variant->inputs) expected.push_back(input.name);
  }
  return *Named([&] {
    Header header = reader_->ReadHeader(expected);
    if (header.is_lone_value && signature.inputs.size() == 1)
      header.names = {signature.inputs[0].name};
    NameIndex index(header.names);
    std::vector<DType> types;
    const auto has = [&](const std::string& name) { return index.Find(name).has_value(); };
    const auto type = [&](const std::string& name) {
      if (types.empty()) types = reader_->GuessTypes(header);
      return types[index.Find(name)->place];
    };
    return &ChooseVariant(
        graph, signature,
        Offers{header.names.size(), has, type, header.is_ordered || reader_->has_rows()});
  });
}

void Feed::Start(const Session& session, const Signature& signature,
                 std::span<const SignatureInput> needed) {
  const Graph& graph = session.graph();
  std::vector<InputColumn> columns;
  std::vector<std::string> names;
  for (const SignatureInput& input : needed) {
    columns.push_back({input.name, input.type});
    names.push_back(input.name);
  }
  Named([&] {
    const Header header = reader_->ReadHeader(names);
    if (header.is_lone_value && !reader_->has_rows() && signature.inputs.size() > 1)
      FailLoneValue(QuoteNames(signature.inputs));
    if (needed.size() == 1 && !header.is_lone_value && !NameIndex(header.names).Find(names[0])) {
      const auto refusal = graph.metadata.find(kRefusesRows);
      if (refusal != graph.metadata.end() && reader_->has_rows())
        Fail(ErrorCode::kUnsupported, "{}", refusal->second);
      encoder_ = ExampleEncoder::For(session, signature);
      if (encoder_) columns = encoder_->columns();
    }
    const auto is_text = [](const InputColumn& column) {
      return column.type.dtype == DType::kString;
    };
    if (std::ranges::count(header.types, DType::kBool) > 0 &&
        std::ranges::any_of(columns, is_text)) {
      const auto words = BooleanWordsOf(graph);
      for (InputColumn& column : columns) column.boolean_words = words;
    }
  });
  Start(std::move(columns));
}

void Feed::Start(std::vector<InputColumn> columns) {
  Named([&] { reader_->Start(std::move(columns)); });
}

RowReader::Loader Feed::Next() {
  RowReader::Loader load = Named([&] { return reader_->Next(); });
  if (load == nullptr) return nullptr;
  return [this, load = std::move(load)] {
    return Named([&] {
      Batch batch = load();
      if (encoder_) batch.values = encoder_->Encode(batch);
      if (batch.place_of && !name_.empty()) {
        batch.place_of = [this, within = std::move(batch.place_of)](int64_t row) {
          return name_ + ": " + within(row);
        };
      }
      return batch;
    });
  };
}

}  // namespace coppice
