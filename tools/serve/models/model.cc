#include "tools/serve/models/model.h"

#include <algorithm>

#include "coppice/sample.h"
#include "runtime/fail.h"
#include "runtime/passes/passes.h"
#include "runtime/run/session_parts.h"
#include "runtime/table/batches.h"
#include "runtime/table/binder.h"
#include "runtime/table/feed.h"
#include "runtime/table/name_index.h"
#include "runtime/table/refusals.h"
#include "runtime/table/terms.h"
#include "runtime/table/variants.h"
#include "runtime/values/memory.h"
#include "tools/serve/models/row_log.h"

namespace coppice::serve {
namespace {

/// The longest that a run may hold up an event loop.
constexpr std::chrono::milliseconds kTurnOnLoop(1);
/// Clients choose their columns and outputs, so the bindings that are kept have a bound.
constexpr size_t kMostIdleBindings = 256;
/// A runner keeps the memory of its largest batch, so one that had more is not kept.
constexpr size_t kMostBytesOfKeptRun = 256 << 10;
constexpr int64_t kWidestPlainRow = 1 << 14;

std::string BindingKey(const Query& query, const RequestTable& table) {
  const Header& header = table.header;
  std::string key;
  key.reserve(64 + 24 * header.names.size());
  // JSON's strings are UTF-8, which never has this byte.
  const auto add = [&](const std::string& name) { key.append(name).push_back('\xff'); };
  // A batch must neither borrow a row's binding nor give it a name for being slow.
  for (const bool flag :
       {table.is_batch, table.rows.has_value(), header.is_lone_value, query.has_examples})
    key.push_back(static_cast<char>(flag));
  add(query.signature.name);
  for (const std::string& output : query.outputs) add(fmt::format("{} {}", output.size(), output));
  add("");
  std::ranges::for_each(header.names, add);
  return key.append(reinterpret_cast<const char*>(header.types.data()), header.types.size());
}

/// The command can fetch any node, but a client has no business with a model's weights.
std::vector<std::string> OutputsToGive(const Graph& graph, const Signature& signature,
                                       const std::vector<std::string>& asked) {
  for (auto name = asked.begin(); name != asked.end(); ++name) {
    if (FindOutputNamed(graph, signature, *name) == nullptr) {
      Fail("there is no output {}; the signature gives {}", Quote(*name),
           QuoteNames(signature.outputs));
    }
    Require(std::find(asked.begin(), name, *name) == name, "the output {} is asked for twice",
            Quote(*name));
  }
  return asked.empty() ? DefaultOutputs(signature) : asked;
}

void IgnoreNote(const std::string& /*note*/) {}

/// Reads one request after another, all with the same columns.
class RequestReader : public RowReader {
 public:
  RequestReader(const RequestTable& like, const RequestTable* const& current)
      : header_(like.header), has_rows_(like.rows.has_value()), current_(current) {}

  Header ReadHeader(const std::vector<std::string>& /*expected*/) override { return header_; }
  bool has_rows() const override { return has_rows_; }

  void Start(std::vector<InputColumn> columns) override {
    inputs_ = std::move(columns);
    binder_.emplace(header_, inputs_, std::span<const std::string>(), IgnoreNote);
    input_of_place_.resize(header_.names.size());
    for (size_t i = 0; i < inputs_.size(); ++i) {
      for (const size_t place : binder_->places().inputs[i]) input_of_place_[place] = i;
    }
  }

  Loader Next() override {
    return [this] {
      Batch batch{.rows = current_->rows, .place_of = RowsAfter(0)};
      const auto column = [this](size_t place) {
        return current_->column(place, inputs_[input_of_place_[place]]);
      };
      try {
        batch.values = binder_->Bind({batch.rows, column});
      } catch (const BadValue& bad) {
        Fail("{}, {}", batch.place_of(bad.row), bad.cause);
      }
      return batch;
    };
  }

 private:
  Header header_;
  bool has_rows_;
  const RequestTable* const& current_;
  std::vector<InputColumn> inputs_;
  std::vector<size_t> input_of_place_;
  std::optional<Binder> binder_;
};

const Signature* DefaultSignatureOf(const Graph& graph) try {
  const auto named = std::ranges::find(graph.signatures, "serving_default", &Signature::name);
  return named != graph.signatures.end() ? &*named : &graph.FindSignature();
} catch (const Error&) {
  return nullptr;
}

/// Runs rows of zeros. Kernels lay out their tables for a batch only when the first one comes.
void Warm(Runner& runner, int64_t rows) try {
  std::vector<Value> inputs;
  for (const SignatureInput& input : runner.inputs()) {
    Shape shape;
    for (const int64_t size : input.type.shape)
      shape.push_back(size >= 0 ? size : shape.rank() == 0 ? rows : 1);
    if (std::cmp_greater(shape.elements(), kMostBytesOfKeptRun * 16)) return;
    inputs.push_back(
        input.type.layout == Layout::kDense
            ? Tensor(input.type.dtype, shape)
            : AssembleColumn(input.type, Tensor(input.type.dtype, {0}), rows, EvenSplits(rows, 0)));
  }
  runner.Run(inputs, {.deadline = ServerClock::now() + std::chrono::seconds(1)});
} catch (const Error&) {
  // A sound model may well refuse zeros.
  return;
}

/// Which of the features of Examples to read from a source. Any others are optional and absent.
std::vector<InputColumn> FeaturesToRead(const Graph& graph, const Query& query,
                                        const Header& header,
                                        const std::vector<InputColumn>& features) {
  const ColumnPlaces places = PlaceColumns(header, features, {}, IgnoreNote);
  std::vector<InputColumn> present;
  for (size_t i = 0; i < features.size(); ++i) {
    if (!places.inputs[i].empty()) present.push_back(features[i]);
  }
  // An example may have no feature at all. So may text, as in a file, but a typed table may not.
  if (present.empty() && !query.has_examples) {
    const bool is_text = header.types.size() < header.names.size();
    return is_text ? std::vector{features[0]} : features;
  }
  if (std::ranges::count(header.types, DType::kBool) > 0) {
    const auto words = BooleanWordsOf(graph);
    for (InputColumn& feature : present) feature.boolean_words = words;
  }
  return present;
}

}  // namespace

void CheckCellCount(const Query& query, size_t rows, size_t columns) {
  constexpr size_t kMostOnLoop = 1 << 15;
  const size_t most = std::max<size_t>(1 << 24, query.body_bytes);
  if (rows * columns > most)
    Fail(ErrorCode::kLimit, "its {} rows would make a table of more than {} cells", rows, most);
  if (query.on_loop && rows * columns > kMostOnLoop) throw NeedsWorker{rows > 1};
}

/// A source's columns, matched to a signature, with a runner. Matching costs several times what a
/// row does. So it is kept for the next request that has the same columns.
class ServedModel::Binding {
 public:
  Binding(const ServedModel& model, const Query& query, std::unique_ptr<RowReader> reader)
      : model_(model),
        feed_(std::move(reader)),
        signature_(feed_.ChooseSignature(model.graph(), query.signature)),
        outputs_(OutputsToGive(model.graph(), signature_, query.outputs)),
        entry_(EntryOf(model.session_, signature_, outputs_)),
        runner_(model.session_, signature_.name, outputs_) {
    if (!StartOnFeatures(query)) feed_.Start(model.session_, signature_, entry_->inputs);
  }

  Binding(const ServedModel& model, const Query& query, const RequestTable& like)
      : Binding(model, query, std::make_unique<RequestReader>(like, table_)) {
    is_batch_ = like.is_batch;
    if (encoder_ == nullptr && !is_batch_) PlacePlainRow(like.header);
  }

  bool is_worth_keeping() const { return bytes_ <= kMostBytesOfKeptRun; }

  ScoredRows ScoreOne(const Query& query, const RequestTable& table) {
    if (query.on_loop && was_slow_) throw NeedsWorker{is_batch_};
    if (!query.wants_inputs && CopyPlainRow(table))
      return Run(query, {.rows = 1, .place_of = RowsAfter(0)}, plain_row_);
    table_ = &table;
    return Run(query, feed_.Next()());
  }

  ScoredRows ScoreAll(const Query& query) {
    ScoredRows scores = Run(query, feed_.Next()());
    scores.declared = entry_->output_types;
    return scores;
  }

 private:
  /// The usual request is one row, with each input under its very name and in need of no
  /// conversion. That goes straight into tensors that are kept for it.
  void PlacePlainRow(const Header& header) {
    NameIndex index(header.names, Likeness::kExact);
    for (const SignatureInput& input : entry_->inputs) {
      const Shape& shape = input.type.shape;
      const auto match = header.is_lone_value ? NameIndex::Match() : index.Find(input.name);
      if (!match || input.type.layout != Layout::kDense || shape.rank() < 1 ||
          WidthOf(input.type) < 1 || WidthOf(input.type) > kWidestPlainRow)
        return plain_row_.clear();
      plain_places_.push_back(match->place);
      // It is borrowed, so that an output that shares its elements gets a copy.
      const Tensor& kept = plain_storage_.emplace_back(input.type.dtype, shape.With(0, 1));
      plain_row_.emplace_back(Tensor::Borrow(kept.dtype(), kept.shape(), kept.data()));
    }
  }

  bool CopyPlainRow(const RequestTable& table) {
    if (plain_row_.empty() || table.copy_plain_row == nullptr) return false;
    for (size_t i = 0; i < plain_row_.size(); ++i) {
      if (!table.copy_plain_row(plain_places_[i], plain_row_[i].tensor)) return false;
    }
    return true;
  }

  /// Returns false unless the source has features for a signature that parses Examples. The feed
  /// would plan the whole graph again to find those, and fill the absent ones without counting.
  bool StartOnFeatures(const Query& query) {
    const std::optional<ExampleEncoder>& encoder = model_.facts_.at(&signature_).encoder;
    if (!encoder) return false;
    const std::string& input = signature_.inputs[0].name;
    std::vector<std::string> expected(encoder->columns().size() + 1, input);
    std::ranges::transform(encoder->columns(), expected.begin(), &InputColumn::name);
    const Header header = feed_.reader().ReadHeader(expected);
    if (!query.has_examples && (header.is_lone_value || NameIndex(header.names).Find(input)))
      return false;
    encoder_ = &*encoder;
    feed_.Start(FeaturesToRead(model_.graph(), query, header, encoder->columns()));
    return true;
  }

  void EncodeExamples(const Query& query, Batch& batch) const {
    const std::vector<InputColumn>& features = encoder_->columns();
    const int64_t rows = InputRowsOf(batch).value_or(1);
    CheckCellCount(query, rows, features.size());
    const Tensor no_values = Tensor::Of(EvenSplits(rows, 0));
    for (const InputColumn& feature : features) {
      if (!batch.values.contains(feature.name))
        batch.values[feature.name] = Value::Ragged(Tensor(feature.type.dtype, {0}), {no_values});
    }
    batch.values = encoder_->Encode(batch);
  }

  ScoredRows Run(const Query& query, Batch batch) {
    if (encoder_ != nullptr) EncodeExamples(query, batch);
    const std::vector<Value> inputs = OrderInputs(signature_, entry_->inputs, batch.values);
    return Run(query, std::move(batch), inputs);
  }

  ScoredRows Run(const Query& query, Batch batch, std::span<const Value> inputs) {
    bytes_ = 0;
    for (const Value& input : inputs) bytes_ += BytesHeld(input.tensor);
    const std::span<const Value> outputs = RunInTime(query, inputs, batch.place_of);

    size_t output_bytes = 0;
    for (const Value& output : outputs) output_bytes += BytesHeld(output.tensor);
    bytes_ += output_bytes;
    if (std::cmp_greater(output_bytes, model_.limits_.max_run_bytes))
      FailLimit("the answer", "max_run_bytes", model_.limits_.max_run_bytes);
    ScoredRows scores{nullptr, &signature_, std::move(batch), {}};
    scores.batch.place_of = nullptr;
    scores.outputs.reserve(outputs.size());
    for (size_t i = 0; i < outputs.size(); ++i)
      scores.outputs.push_back({outputs_[i], outputs[i].Owning(), entry_->IsConstant(i)});
    return scores;
  }

  std::span<const Value> RunInTime(const Query& query, std::span<const Value> inputs,
                                   const PlaceOfRow& place_of) {
    const ServerClock::time_point end_of_turn = ServerClock::now() + kTurnOnLoop;
    const RunOptions options{query.on_loop ? end_of_turn : query.deadline};
    try {
      const std::span<const Value> outputs = runner_.Run(inputs, options);
      was_slow_ = ServerClock::now() > end_of_turn;
      return outputs;
    } catch (const Error& error) {
      if (query.on_loop) throw NeedsWorker{is_batch_};
      if (HasMutableState(model_.session_)) throw;
      const auto run = [&](std::span<const Value> part) { runner_.Run(part, options); };
      FailedRun{error, entry_->inputs, inputs, run}.Blame(place_of);
    }
  }

  const ServedModel& model_;
  const RequestTable* table_ = nullptr;
  Feed feed_;
  const Signature& signature_;
  std::vector<std::string> outputs_;
  std::shared_ptr<const Entry> entry_;
  Runner runner_;
  const ExampleEncoder* encoder_ = nullptr;
  std::vector<Tensor> plain_storage_;
  std::vector<Value> plain_row_;
  std::vector<size_t> plain_places_;
  bool is_batch_ = false;
  // Of the last run.
  bool was_slow_ = false;
  size_t bytes_ = 0;
};

ServedModel::ServedModel(std::string name, int64_t version, Graph graph, const Limits& limits)
    : name_(std::move(name)),
      version_(std::to_string(version)),
      limits_(limits),
      // Requests bring their own threads.
      session_(std::move(graph), {.threads = 1, .limits = limits}),
      fingerprint_(Fingerprint(session_.graph())),
      default_signature_(DefaultSignatureOf(session_.graph())) {
  Require(!session_.graph().signatures.empty(), "the graph has no signature");
  if (HasSample(session_.graph())) At("it fails its stored sample", [&] { Verify(session_); });
  for (const Signature& signature : session_.graph().signatures) Prepare(signature);
}

ServedModel::~ServedModel() = default;

void ServedModel::Prepare(const Signature& signature) {
  Planning planning = PlanningOf(session_);
  Lowered lowered = Lower(planning, graph(), signature.inputs, TensorsOf(signature.outputs));
  for (size_t i = 0; i < lowered.output_types.size(); ++i) {
    if (lowered.output_types[i].layout != Layout::kDense) continue;
    lowered.output_types[i] =
        lowered.program.type(lowered.program.results[lowered.first_results[i]]);
  }
  facts_[&signature] = {std::move(lowered.output_types), ExampleEncoder::For(session_, signature)};
  if (IsOfStages(signature) || IsAlias(graph(), signature)) return;
  Runner runner(session_, signature.name, DefaultOutputs(signature));
  if (HasMutableState(session_)) return;
  for (const int64_t rows : {1, 256}) Warm(runner, rows);
}

const Signature& ServedModel::FindSignature(std::string_view name) const {
  const bool is_default = name.empty() || name == "serving_default";
  return is_default && default_signature_ != nullptr ? *default_signature_
                                                     : graph().FindSignature(name);
}

std::span<const InputColumn> ServedModel::ExampleFeatures(const Signature& signature) const {
  const std::optional<ExampleEncoder>& encoder = facts_.at(&signature).encoder;
  return encoder ? std::span(encoder->columns()) : std::span<const InputColumn>();
}

ScoredRows ServedModel::Score(const Query& query, const RequestTable& table) const {
  // A run that changes the state cannot be given up and begun again.
  if (query.on_loop && HasMutableState(session_)) throw NeedsWorker{table.is_batch};
  std::string key = BindingKey(query, table);
  std::unique_lock lock(mutex_);
  Bindings::node_type loan = idle_.extract(key);
  lock.unlock();
  if (loan.empty()) {
    // It may need a new plan.
    if (query.on_loop) throw NeedsWorker{table.is_batch};
    Bindings fresh;
    loan = fresh.extract(
        fresh.emplace(std::move(key), std::make_unique<Binding>(*this, query, table)));
  }
  const auto give_back = [&] {
    if (!loan.mapped()->is_worth_keeping()) return;
    Bindings dropped;
    const std::lock_guard giving(mutex_);
    if (idle_.size() >= kMostIdleBindings) dropped.swap(idle_);
    idle_.insert(std::move(loan));
  };
  ScoredRows scores;
  try {
    scores = loan.mapped()->ScoreOne(query, table);
  } catch (...) {
    give_back();
    throw;
  }
  give_back();
  return scores;
}

ScoredRows ServedModel::Score(const Query& query, std::unique_ptr<RowReader> reader) const {
  const auto binding = std::make_shared<Binding>(*this, query, std::move(reader));
  ScoredRows scores = binding->ScoreAll(query);
  scores.source = binding;
  return scores;
}

}  // namespace coppice::serve
