#include "coppice/train.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "coppice/compose.h"
#include "tests/support/testing.h"

namespace coppice {
namespace {

/// `y` follows from `x`, from whether that is missing, and from `city`. There is enough noise for
/// two groups of features.
NamedValues Table(int rows, const std::function<Tensor(const std::vector<float>&)>& label) {
  std::mt19937 random(rows);
  const auto draw = [&] { return static_cast<float>(random() % 1000) / 1000; };
  const std::vector<std::string> cities = {"Lima", "Oslo", "Rome", ""};
  std::vector<float> x(rows);
  std::vector<std::string> city(rows);
  std::vector<float> y(rows);
  for (int row = 0; row < rows; ++row) {
    x[row] = row % 7 == 0 ? std::nanf("") : draw();
    city[row] = cities[random() % cities.size()];
    y[row] = (std::isnan(x[row]) ? 3 : 2 * x[row]) + (city[row] == "Oslo" ? 1.F : 0.F);
  }
  NamedValues table = {{"x", Tensor::Of(x)}, {"city", Tensor::Of(city)}, {"y", label(y)}};
  for (int column = 0; column < 8; ++column) {
    std::ranges::generate(x, draw);
    table["noise" + std::to_string(column)] = Tensor::Of(x);
  }
  return table;
}

NamedValues Amounts(int rows) {
  return Table(rows, [](const std::vector<float>& y) { return Tensor::Of(y); });
}

NamedValues Classes(int rows, const std::vector<std::string>& names) {
  return Table(rows, [&](const std::vector<float>& y) {
    std::vector<std::string> labels(y.size());
    std::ranges::transform(y, labels.begin(), [&](float each) {
      return names[std::min(static_cast<size_t>(each), names.size() - 1)];
    });
    return Tensor::Of(labels);
  });
}

Tensor Predict(const TrainedModel& model, NamedValues table, const std::string& output) {
  table.erase("y");
  table.erase("w");
  return Session(model.graph).Run("", table).at(output).tensor;
}

double Rmse(const TrainedModel& model, const NamedValues& table) {
  const Tensor got = Predict(model, table, "prediction");
  double sum = 0;
  for (int64_t row = 0; row < got.size(); ++row)
    sum += std::pow(got.values<float>()[row] - table.at("y").tensor.values<float>()[row], 2);
  return std::sqrt(sum / static_cast<double>(got.size()));
}

Metrics Validation(const TrainedModel& model) {
  return model.result.validation.value_or(Metrics{std::nan("")});
}

TEST(Train, ReportsTheLossOfTheGraphThatItGives) {
  const NamedValues table = Amounts(2000);
  const NamedValues held_out = Amounts(500);
  const TrainedModel model = Train(table, {.label = "y", .subsample = 0.7, .validation = held_out});
  EXPECT_EQ(model.objective, Objective::kRegression);
  EXPECT_LT(Rmse(model, held_out), 0.05);
  EXPECT_NEAR(Validation(model).loss, Rmse(model, held_out), 1e-5);
  EXPECT_NEAR(model.result.training.value_or(Metrics{}).loss, Rmse(model, table), 1e-5);
  EXPECT_EQ(model.importances[0].feature, "x");
  EXPECT_EQ(model.importances[1].feature, "city");
}

TEST(Train, LearnsClassesByTheirNames) {
  for (const std::vector<std::string>& names :
       {std::vector<std::string>{"no", "yes"}, std::vector<std::string>{"a", "b", "c"}}) {
    const NamedValues table = Classes(300, names);
    const TrainedModel model = Train(table, {.label = "y", .min_child_weight = 0.01});
    EXPECT_EQ(model.objective, names.size() == 2 ? Objective::kBinary : Objective::kMulticlass);
    EXPECT_EQ(ClassLabels(model.graph), names);
    EXPECT_EQ(Predict(model, table, "label"), table.at("y").tensor);
  }
}

TEST(Train, GivesTheSameBytesForAnyThreadsButNotForAnySeed) {
  const NamedValues table = Classes(20000, {"a", "b", "c"});
  const auto fingerprint = [&](int threads, uint64_t seed) {
    TrainOptions options{
        .label = "y", .trees = 3, .subsample = 0.9, .validation_split = 0.1, .seed = seed};
    options.session.threads = threads;
    return Fingerprint(Train(table, options).graph);
  };
  EXPECT_EQ(fingerprint(1, 0), fingerprint(2, 0));
  EXPECT_EQ(fingerprint(1, 0), fingerprint(5, 0));
  EXPECT_NE(fingerprint(1, 0), fingerprint(1, 1));
}

TEST(Train, GrowsTheSameDeepTreeInLittleMemory) {
  const NamedValues table = Table(1000, [](std::vector<float> y) {
    std::ranges::shuffle(y, std::mt19937(1));
    return Tensor::Of(y);
  });
  TrainOptions options{.label = "y", .trees = 2, .depth = 12};
  const Tensor wanted = Predict(Train(table, options), table, "prediction");
  // Room for the histograms of 25 nodes, and then of 2.
  options.session.limits.max_run_bytes = 1 << 20;
  EXPECT_EQ(Predict(Train(table, options), table, "prediction"), wanted);
  options.session.limits.max_run_bytes = 100'000;
  EXPECT_THROW(Train(table, options), Error);
}

TEST(Train, WeighsRowsAndLeavesOutThoseWithNoLabel) {
  const NamedValues table = {{"x", Tensor::Of({1.F, 1.F, 1.F})},
                             {"y", Tensor::Of({0.F, 8.F, std::nanf("")})},
                             {"w", Tensor::Of({3.F, 1.F, 9.F})}};
  const NamedValues unweighted = {{"x", Tensor::Of({1.F})}, {"y", Tensor::Of({5.F})}};
  const TrainedModel model = Train(table, {.label = "y", .weight = "w", .validation = unweighted});
  EXPECT_TRUE(Near(Predict(model, unweighted, "prediction").Reshaped({1}), Tensor::Of({2.F})));
  EXPECT_NEAR(Validation(model).loss, 3, 1e-5);
  EXPECT_EQ(model.rows_without_label, 1);
}

TEST(Train, StopsEarlyAndKeepsTheBestRound) {
  NamedValues held_out = Amounts(200);
  held_out["y"] = held_out.at("noise0");
  std::vector<double> losses;
  TrainOptions options{.label = "y", .validation = held_out, .early_stopping = 4};
  options.progress = [&](const TrainProgress& progress) {
    losses.push_back(progress.validation.value_or(Metrics{}).loss);
  };
  const TrainedModel model = Train(Amounts(500), options);
  EXPECT_EQ(std::ssize(losses), model.result.rounds + 4);
  EXPECT_EQ(Predict(model, held_out, "leaves").dim(1), model.result.rounds);
  EXPECT_NEAR(Rmse(model, held_out), std::ranges::min(losses), 1e-5);
}

TEST(Train, RefusesWhatItCannotDo) {
  const auto fails = [](const TrainOptions& options, std::string_view fragment) {
    return Fails([&] { Train(Classes(30, {"a", "b", "c"}), options); }, fragment);
  };
  EXPECT_TRUE(fails({.label = "z"}, "no column 'z'"));
  EXPECT_TRUE(fails({.label = "y", .objective = Objective::kBinary}, "needs two classes"));
  EXPECT_TRUE(fails({.label = "y", .objective = Objective::kRegression}, "a number"));
  EXPECT_TRUE(fails({.label = "y", .weight = "x"}, "a weight cannot be nan"));
  EXPECT_TRUE(fails({.label = "y", .weight = "y"}, "cannot also be the weight"));
  EXPECT_TRUE(fails({.label = "y", .early_stopping = 3}, "needs validation rows"));
  EXPECT_TRUE(fails({.label = "y", .early_stopping = -3}, "cannot be negative"));
  EXPECT_TRUE(fails({.label = "y", .validation_split = 1e-9}, "no validation rows"));
}

}  // namespace
}  // namespace coppice
