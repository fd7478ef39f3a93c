#include "coppice/train.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "ops/trees/training/column_kinds.h"
#include "ops/trees/training/options.h"
#include "ops/trees/training/training_columns.h"
#include "ops/trees/training/tree_grower.h"
#include "runtime/fail.h"
#include "runtime/run/workspace.h"

namespace coppice {
namespace {

/// Moves about `share` of the rows to `moved`. The standard's distributions differ between
/// libraries, but its generators do not.
void Draw(RowList& rows, double share, std::mt19937_64& random, RowList& moved) {
  if (share <= 0) return;
  const auto stays = [&](uint32_t /*row*/) {
    return static_cast<double>(random()) * 0x1p-64 >= share;
  };
  RowList kept;
  std::ranges::partition_copy(rows, std::back_inserter(kept), std::back_inserter(moved), stays);
  rows = std::move(kept);
}

std::vector<Importance> Importances(const std::vector<Feature>& features,
                                    const std::vector<double>& gains) {
  const double total = std::accumulate(gains.begin(), gains.end(), 0.0);
  std::vector<Importance> importances(features.size());
  for (size_t f = 0; f < features.size(); ++f)
    importances[f] = {features[f].name, total > 0 && std::isfinite(total) ? gains[f] / total : 0};
  std::ranges::sort(importances, [](const Importance& a, const Importance& b) {
    return std::tie(b.share, a.feature) < std::tie(a.share, b.feature);
  });
  return importances;
}

/// 1 for each feature that a tree may use.
std::vector<uint8_t> DrawFeatures(size_t count, double share, std::mt19937_64& random) {
  std::vector<uint8_t> usable(count, 1);
  if (share >= 1) return usable;
  auto wanted = static_cast<size_t>(std::max(1.0, std::round(share * static_cast<double>(count))));
  for (size_t f = 0; f < count; ++f) {
    usable[f] = random() % (count - f) < wanted ? 1 : 0;
    wanted -= usable[f];
  }
  return usable;
}

bool Beats(const Metrics& metrics, const Metrics& best) {
  return metrics.auc ? metrics.auc > best.auc : metrics.loss < best.loss;
}

class Booster {
 public:
  Booster(const TrainingFeatures& features, Loss& loss, int64_t table_rows,
          const TrainOptions& options, const RunContext& context)
      : table_(features.columns, context),
        dates_(features.dates),
        loss_(loss),
        options_(options),
        context_(context),
        random_(options.seed),
        grower_(table_, loss, options, context),
        gains_(features.columns.size()) {
    rows_ = features.columns.begin()->second.tensor.size();
    for (uint32_t row = 0; row < rows_; ++row) {
      if (loss.HasLabel(row)) (row < table_rows ? training_ : validation_).push_back(row);
    }
    trained_.rows_without_label = rows_ - std::ssize(training_) - std::ssize(validation_);
    Draw(training_, options.validation_split, random_, validation_);
    const bool validates = !options.validation.empty() || options.validation_split > 0;
    Require(!validates || !validation_.empty(), "there are no validation rows with a label");
    if (options.balances_classes) loss.BalanceClasses(training_);
    base_ = loss.BaseMargins(training_);
    for (const float base : base_) margins_.insert(margins_.end(), rows_, base);
    gradients_.resize(margins_.size());
  }

  TrainedModel Run() {
    constexpr int kMeasuredEvery = 10;
    std::vector<double> kept_gains;
    std::vector<float> kept_margins;
    TrainProgress& kept = trained_.result;
    for (int round = 1; round <= options_.trees && (options_.early_stopping <= 0 ||
                                                    round - kept.rounds <= options_.early_stopping);
         ++round) {
      context_.CheckInterrupt();
      AddRound();
      TrainProgress progress{round};
      if (!validation_.empty())
        progress.validation = loss_.Measure(margins_, validation_, context_);
      if (options_.stops_by_auc) progress.validation->auc = loss_.Auc(margins_, validation_);
      if (options_.progress && round % kMeasuredEvery == 0)
        progress.training = loss_.Measure(margins_, training_, context_);
      if (options_.progress) options_.progress(progress);
      const bool is_kept = options_.early_stopping > 0
                               ? round == 1 || Beats(*progress.validation, *kept.validation)
                               : round == options_.trees;
      if (!is_kept) continue;
      kept = progress;
      kept_gains = gains_;
      kept_margins = margins_;
    }
    if (!kept.training) kept.training = loss_.Measure(kept_margins, training_, context_);
    trees_.resize(static_cast<size_t>(kept.rounds) * loss_.outputs());
    trained_.objective = loss_.objective();
    trained_.importances = Importances(table_.features, kept_gains);
    trained_.graph = MakeGraph();
    return std::move(trained_);
  }

 private:
  Graph MakeGraph() const {
    const auto feature_count = static_cast<int32_t>(table_.features.size());
    ForestBuilder builder(feature_count, Tensor::Of(base_), /*has_cover=*/true);
    for (const Tree& tree : trees_) builder.AddTree(tree);
    const Link link = loss_.objective() == Objective::kPoisson ? Link::kExp
                      : loss_.classes().empty()                ? Link::kIdentity
                      : loss_.outputs() == 1                   ? Link::kSigmoid
                                                               : Link::kSoftmax;
    std::vector<Feature> features = table_.features;
    for (Feature& feature : features) {
      if (!dates_.contains(feature.name)) continue;
      feature.encode = [name = feature.name](const Scope& scope, Output column) {
        return AddDays(scope, column, name);
      };
    }
    ModelGraph graph({.feature_count = feature_count,
                      .output_count = loss_.outputs(),
                      .features = features,
                      .link = link,
                      .class_labels = loss_.classes(),
                      .source = "Coppice, trained to predict " + options_.label});
    const ConstantForest forest = builder.Build(graph.scope());
    graph.AddColumnSignature("predict", [&](const Scope& scope, Output features, DType /*dtype*/) {
      return ScoreForest(forest, scope, features);
    });
    return graph.Finish();
  }

  void AddRound() {
    RowList drawn = training_;
    RowList others = validation_;
    Draw(drawn, 1 - options_.subsample, random_, others);
    loss_.Gradients(margins_, gradients_, context_);
    for (int k = 0; k < loss_.outputs(); ++k) {
      trees_.push_back(grower_.Grow(std::span(gradients_).subspan(k * rows_, rows_), drawn, others,
                                    DrawFeatures(gains_.size(), options_.colsample, random_),
                                    std::span(margins_).subspan(k * rows_, rows_), gains_));
      trees_.back().first_output = k;
    }
  }

  const BinnedTable table_;
  const std::set<std::string>& dates_;
  const Loss& loss_;
  const TrainOptions& options_;
  const RunContext& context_;
  std::mt19937_64 random_;
  TreeGrower grower_;
  int64_t rows_ = 0;
  RowList training_;
  RowList validation_;
  std::vector<float> margins_;
  std::vector<GradientPair<float>> gradients_;
  std::vector<double> gains_;
  std::vector<float> base_;
  std::vector<Tree> trees_;
  TrainedModel trained_;
};

}  // namespace

TrainedModel Train(const NamedValues& table, const TrainOptions& options) {
  return At("training", [&] {
    CheckTrainOptions(options);
    const TrainingFeatures features = ReadFeatures(table, options);
    Require(!features.columns.empty(), "there is no column to learn from");
    const Tensor labels = ReadLabels(table, options);
    Require(labels.size() > 0, "there are no rows to train on");
    Require(std::in_range<int32_t>(labels.size()), "{} rows are too many", labels.size());
    Loss loss(labels, ReadWeights(table, options, labels.size()), options);
    Require(!options.stops_by_auc || loss.objective() == Objective::kBinary,
            "the metric auc needs a label of two classes");
    Require(options.monotone.empty() || loss.outputs() == 1,
            "a model of several classes cannot be monotone");
    const auto pool = options.session.pool != nullptr
                          ? options.session.pool
                          : std::make_shared<ThreadPool>(options.session.threads);
    StandaloneContext context(options.session.limits, pool.get(), &options.run);
    return Booster(features, loss, table.begin()->second.tensor.size(), options, context.Fresh())
        .Run();
  });
}

}  // namespace coppice
