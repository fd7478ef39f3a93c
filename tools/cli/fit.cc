#include "coppice/fit.h"

#include <algorithm>
#include <atomic>
#include <filesystem>

#include "runtime/fail.h"
#include "runtime/fit/batch_dataset.h"
#include "runtime/run/session_parts.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/rows/columnar/folder.h"
#include "tools/rows/input_file.h"

namespace coppice::cli {
namespace {

/// Of a file, or of each part of a folder.
using Versions = std::vector<std::optional<FileVersion>>;

Versions VersionsOf(const std::string& path) {
  if (std::error_code ignored; path == "-" || !std::filesystem::is_directory(path, ignored))
    return {FileVersion::Of(path)};
  const auto parts = At(path, [&] { return ListParts(path, [](const std::string& /*note*/) {}); });
  Versions versions(parts.size());
  std::ranges::transform(parts, versions.begin(), FileVersion::Of, &FolderPart::path);
  return versions;
}

class FileDataset : public BatchDataset {
 public:
  FileDataset(const Flags& flags, const Session& session) : flags_(flags), session_(session) {
    for (const std::string& path : flags.inputs) versions_.push_back(VersionsOf(path));
  }

  void ExpectPasses(int passes) override {
    passes_ = passes;
    if (passes == 0) Say("the graph has no analyzers, so there is nothing to learn");
    for (const std::string& path : flags_.inputs) {
      Require(passes < 2 || (path != "-" && !std::filesystem::is_fifo(path)),
              "the graph needs {} passes, and a pipe can be read only once: use a file", passes);
    }
  }

  void Rewind(std::span<const SignatureInput> wanted) override {
    wanted_.assign(wanted.begin(), wanted.end());
    next_file_ = 0;
    file_ = nullptr;
    ++pass_;
  }

  RowReader::Loader NextBatch() override {
    RowReader::Loader load = file_ != nullptr ? file_->Next() : nullptr;
    if (load == nullptr) {
      if (next_file_ == flags_.inputs.size()) return nullptr;
      ReadOptions read = flags_.read;
      read.pool = PoolOf(session_);
      if (pass_ > 1) read.note = [](const std::string& /*said_already*/) {};
      const std::string& path = flags_.inputs[next_file_];
      file_ = std::make_shared<InputFile>(path, read);
      if (VersionsOf(path) != versions_[next_file_++] && passes_ > 1)
        Fail(ErrorCode::kFile, "{} changed during the fit, whose passes must all see the same rows",
             path);
      file_->Start(session_, session_.graph().FindSignature(flags_.signature), wanted_);
      load = file_->Next();
    }
    const double of_file = file_->reader().progress();
    const double of_pass =
        (static_cast<double>(next_file_) - 1 + of_file) / static_cast<double>(flags_.inputs.size());
    bar_.ShowRows(of_file < 0 ? -1 : (pass_ - 1 + of_pass) / passes_,
                  fmt::format("pass {} of {}: ", pass_, passes_), rows_);
    return [this, file = file_, load = std::move(load)] {
      Batch batch = load();
      rows_ += batch.rows.value_or(0);
      if (batch.rows != 0) has_data_ = true;
      return batch;
    };
  }

  /// Whether a pass was made, and found nothing.
  bool is_empty() const { return pass_ > 0 && !has_data_; }

 private:
  const Flags& flags_;
  const Session& session_;
  std::vector<Versions> versions_;
  std::vector<SignatureInput> wanted_;
  /// A batch that is still being parsed keeps its file.
  std::shared_ptr<InputFile> file_;
  size_t next_file_ = 0;
  int pass_ = 0;
  int passes_ = 1;
  std::atomic<int64_t> rows_ = 0;
  std::atomic<bool> has_data_ = false;
  ProgressBar bar_;
};

void WriteState(const std::string& state, const std::string& path) {
  Sink sink(path);
  sink.Write(state);
  sink.Commit();
}

}  // namespace

int Fit(const Flags& flags) {
  if (flags.inputs.empty() == flags.states.empty())
    throw UsageError("fit needs either --input or --merge");
  CheckWritable(flags.output);
  const Session session(OpenGraph(flags), flags.session);
  const Graph& graph = session.graph();
  FitOptions options{flags.signature, flags.session};
  options.session.pool = PoolOf(session);

  if (!flags.states.empty()) {
    std::vector<std::string> states;
    states.reserve(flags.states.size());
    for (const std::string& path : flags.states)
      states.emplace_back(ReadFile(path, flags.session.limits.max_file_bytes).view());
    if (flags.partial) {
      WriteState(MergeStates(graph, states, options), flags.output);
      return 0;
    }
    const Graph fitted = FinishPass(graph, states, options);
    WriteGraph(fitted, flags.output);
    if (const int left = PassesLeft(fitted); left > 0)
      Say(fmt::format("{} needs {} more pass{}", flags.output, left, left == 1 ? "" : "es"));
    return 0;
  }

  FileDataset dataset(flags, session);
  if (flags.partial) {
    WriteState(FitShard(graph, dataset, options), flags.output);
  } else {
    const Graph fitted = coppice::Fit(graph, dataset, options);
    Require(!dataset.is_empty(), "the input has no rows to learn from");
    WriteGraph(fitted, flags.output);
  }
  return 0;
}

}  // namespace coppice::cli
