// The commands, and the flags that each takes.

#include "tools/cli/command_table.h"

#include "coppice/error.h"
#include "ops/trees/training/options.h"

namespace coppice::cli {
namespace {

/// An option of training whose text the library reads.
void TrainOption(FlagSet set, const char* flag, const char* type, const char* help) {
  const auto apply = [&flags = set.flags, flag](const std::vector<std::string>& texts) {
    std::string name = flag + 2;
    std::ranges::replace(name, '-', '_');
    try {
      for (const std::string& text : texts) ApplyTrainOption(name, text, flags.train);
    } catch (const Error& error) {
      throw UsageError(error.what());
    }
  };
  set.command.add_option_function<std::vector<std::string>>(flag, apply, help)
      ->type_name(type)
      ->allow_extra_args(false);
}

void DeclareConvert(FlagSet set) {
  set.GraphFlags(-1);
  set.GraphOutputFlag();
  set.Repeated("--tags", "TAG", set.flags.import.tags,
               "The tags of the graph to use, if a SavedModel has several (may be repeated)")
      ->delimiter(',');
  set.Repeated("--signature", "NAME", set.flags.import.signatures,
               "Keep only this signature (may be repeated)");
  set.Repeated("--fetch", "TENSOR", set.flags.fetch,
               "An output to keep, which a GraphDef needs (may be repeated)");
  set.ReasonsFlags();
  set.Repeated("--meta", "KEY=VALUE", set.flags.metadata, "Metadata to store (may be repeated)");
  set.Option("--sample", "FILE", set.flags.sample,
             "Store this file's first 16 rows and their answers in the graph, for verify");
  set.BaselineFlag();
  set.ScoreFlags();
  set.ReadingFlags();
}

void DeclareInspect(FlagSet set) {
  set.GraphFlags();
  set.FetchFlags();
  CLI::App* views = set.command.add_option_group("Views");
  views->add_flag("--json", set.flags.json, "The summary as JSON");
  views->add_flag("--dot", set.flags.dot, "The graph for Graphviz");
  views->add_flag("--html", set.flags.html, "One self-contained page");
  views->add_flag("--plan", set.flags.plan, "The steps that are left after optimizing");
  views->require_option(0, 1);
  set.OutputFlag();
}

void DeclareRun(FlagSet set) {
  set.GraphFlags();
  set.FetchFlags();
  set.InputFlags()->required();
  set.OutputFlag();
  set.Option("--format", "", set.flags.format,
             "By default that of the output's extension, or a table on a terminal, or else csv")
      ->check(CLI::IsMember({"table", "csv", "tsv", "jsonl", "json", "tensors", "npz", "parquet",
                             "arrow", "arrows"}));
  set.Repeated("--keep", "COLUMN", set.flags.read.keep,
               "Copy a column, such as an id, to the output (may be repeated)");
  set.ReasonsFlags();
  set.Option("--rejects", "FILE", set.flags.rejects,
             "Write bad rows here with their reasons, and go on");
  set.WholeFlag();
  set.command.add_flag("--verbatim", set.flags.verbatim,
                       "Do not guard CSV text that a spreadsheet would take for a formula");
  set.Option("--profile", "TRACE.json", set.flags.profile,
             "Write a trace for Perfetto, and print the costliest nodes");
}

void DeclareFit(FlagSet set) {
  set.GraphFlags();
  set.SignatureFlag();
  set.InputFlags(-1);
  set.GraphOutputFlag();
  set.command.add_flag("--partial", set.flags.partial,
                       "Write the state of one pass, to be merged with those of other shards");
  set.Option("--merge", "STATE", set.flags.states, "Merge these states in place of reading rows");
}

void DeclareTrain(FlagSet set) {
  TrainOptions& options = set.flags.train;
  set.InputFlags(-1)->required();
  set.GraphOutputFlag();
  set.Option("--label", "COLUMN", options.label, "The column to predict")->required();
  TrainOption(set, "--objective", "NAME",
              "binary, multiclass, regression, poisson or quantile:Q; by default it follows from "
              "the label");
  set.Option("--weight", "COLUMN", options.weight, "A column of weights");
  set.Repeated("--ignore", "COLUMN", set.flags.train.ignore,
               "A column not to learn from, such as an id (may be repeated)");
  set.Repeated("--categorical", "COLUMN", set.flags.train.categorical,
               "A column of numbers that are categories (may be repeated)");
  set.Option("--trees", "N", options.trees, "Boosting rounds")->capture_default_str();
  set.Option("--depth", "N", options.depth, "The most splits from a root to a leaf")
      ->capture_default_str();
  set.Option("--learning-rate", "R", options.learning_rate, "How much of each tree is added")
      ->capture_default_str();
  set.Option("--l2", "R", options.l2, "The penalty on large leaves")->capture_default_str();
  set.Option("--min-child-weight", "R", options.min_child_weight,
             "The least sum of hessians in a leaf")
      ->capture_default_str();
  set.Option("--subsample", "SHARE", options.subsample, "The share of rows that each round draws")
      ->capture_default_str();
  set.Option("--colsample", "SHARE", options.colsample,
             "The share of features that each tree draws")
      ->capture_default_str();
  TrainOption(set, "--monotone", "COLUMN=+",
              "The prediction never falls (+), or never rises (-), as this feature rises (may be "
              "repeated)");
  TrainOption(set, "--class-weight", "balanced", "Gives each class the same weight in all");
  set.Repeated("--validation", "FILE", set.flags.validation, "Rows to measure the model on");
  set.Option("--validation-split", "SHARE", options.validation_split,
             "Or the share of the input to hold out for that");
  set.Option("--early-stopping", "ROUNDS", options.early_stopping,
             "Stop after so many rounds without a better validation loss");
  TrainOption(set, "--metric", "loss|auc", "What early stopping goes by");
  set.BaselineFlag();
  set.Option("--seed", "N", options.seed, "Decides which rows are drawn and held out")
      ->capture_default_str();
  set.LimitFlag();
}

void DeclareDiff(FlagSet set) {
  set.GraphFlags();
  set.SecondGraph("other", "The graph to compare it with, in place of --expected");
  set.FetchFlags();
  set.InputFlags()->required();
  set.Repeated("--expected", "COLUMN", set.flags.expected,
               "The column of expected scores (repeat it for each class)");
  set.KeepFlag();
  set.Option("--tolerance", "GAP", set.flags.tolerance,
             "The largest gap that passes; relative for scores beyond 1")
      ->capture_default_str()
      ->check(CLI::NonNegativeNumber.description(""));
}

void DeclareExplain(FlagSet set) {
  set.GraphFlags();
  set.SignatureFlag();
  set.InputFlags()->required();
  set.Option("--row", "N", set.flags.row, "The row to explain, from 1, not counting the header")
      ->check(CLI::PositiveNumber.description(""));
  set.command.add_flag("--paths", set.flags.paths, "Also show the row's path through each tree");
  set.command.add_flag("--json", set.flags.json, "Print JSON");
  set.KeepFlag();
}

void DeclareBench(FlagSet set) {
  set.GraphFlags();
  set.FetchFlags();
  set.InputFlags()->required();
  set.Option("--batch", "N", set.flags.batch, "Rows in each run; by default the whole file")
      ->check(CLI::PositiveNumber.description(""));
  set.Option("--seconds", "S", set.flags.seconds, "How long to measure; by default 1")
      ->check(CLI::Range(0.0, 86400.0).description(""));
  set.command.add_flag("--json", set.flags.json, "Print JSON");
}

void DeclareEvaluate(FlagSet set) {
  set.GraphFlags();
  set.SecondGraph("challenger", "Another graph, to measure beside the first");
  set.InputFlags()->required();
  set.Option("--label", "COLUMN", set.flags.label, "The column of right answers")->required();
  set.Option("--by", "COLUMN", set.flags.by, "Also give the figures for each value of this column");
  set.Repeated("--require", "CONDITION", set.flags.requirements,
               "Status 1 unless this holds, such as 'auc>=0.72' (may be repeated)");
  set.Option("--task", "", set.flags.task, "By default it follows from the graph and the labels")
      ->check(CLI::IsMember({"binary", "multiclass", "regression"}));
  set.Option("--positive", "LABEL", set.flags.positive, "Which of two classes is the positive one");
  set.Repeated("--classes", "A,B,C", set.flags.classes, "The labels in the order of the scores")
      ->delimiter(',');
  set.ReportFlags();
}

void DeclareDrift(FlagSet set) {
  set.GraphFlags();
  set.InputFlags()->required();
  set.Option("--baseline", "FILE", set.flags.baseline,
             "The rows to compare with, in place of the summary that is stored in the graph");
  const auto most = [&flags = set.flags](double psi) { flags.max_psi = psi; };
  set.command
      .add_option_function<double>("--max-psi", most,
                                   "Status 1 if a population stability index is past this")
      ->type_name("NUMBER")
      ->check(CLI::NonNegativeNumber.description(""));
  set.ReportFlags();
}

void DeclareVerify(FlagSet set) {
  set.Option("graph", "PATH", set.flags.graphs, "A .cpg file or a text form")
      ->required()
      ->expected(1);
  set.ThreadsFlag();
  set.LimitFlag();
}

void DeclareServe(FlagSet set) {
  ForEachServeFlag(set.flags.serve, [&]<typename T>(const serve::ServeFlag& flag, T& value) {
    CLI::Option* option = set.Option(flag.name, flag.type, value, flag.help)->capture_default_str();
    option->required(flag.name[0] != '-');
    if (std::is_arithmetic_v<T>) option->check(CLI::Range(flag.least, flag.most).description(""));
  });
}

void DeclareOps(FlagSet set) {
  set.Option("name", "NAME", set.flags.op, "An op");
  set.command.add_flag("--json", set.flags.json, "Print JSON");
}

constexpr auto kCommands = std::to_array<Command>({
    {"convert",
     "Turn a model into one self-contained graph file, or join several: in turn, or side by "
     "side as NAME=SOURCE",
     "convert saved_model/ -o model.cpg", Convert, DeclareConvert},
    {"inspect", "Show a graph's signatures, ops, sizes, forests and learned statistics",
     "inspect model.cpg", Inspect, DeclareInspect},
    {"run", "Run a graph over a file",
     "run model.cpg --input rows.csv --keep id --output scores.csv", Run, DeclareRun},
    {"fit", "Compute a graph's whole-dataset statistics, and store them in it",
     "fit features.json --input train.csv -o features.cpg", Fit, DeclareFit},
    {"train", "Train boosted trees on a table, into one file that takes its raw columns",
     "train --input train.csv --label price -o model.cpg", Train, DeclareTrain},
    {"bench", "Time a graph in-process", "bench model.cpg --input rows.csv --batch 1", Bench,
     DeclareBench},
    {"diff", "Compare two graphs over a file, or one with expected scores; status 1 if they differ",
     "diff old.cpg new.cpg --input rows.csv", Diff, DeclareDiff},
    {"explain", "Show what moved one row's score, or each column's missing and unknown values",
     "explain model.cpg --input rows.csv --row 7", Explain, DeclareExplain},
    {"evaluate", "Measure a model, and perhaps a challenger, against a file's labels",
     "evaluate model.cpg --input test.csv --label default --require 'auc>=0.72'", Evaluate,
     DeclareEvaluate},
    {"drift", "Compare a file's inputs and scores with a baseline, worst first",
     "drift model.cpg --input june.csv --max-psi 0.2", Drift, DeclareDrift},
    {"verify", "Run the rows that are stored in a graph; status 1 if an answer has changed",
     "verify model.cpg", Verify, DeclareVerify},
    {"serve", "Answer TensorFlow Serving's and KServe's requests over HTTP",
     "serve models/ --port 8501", Serve, DeclareServe},
    {"ops", "List the ops, or describe one", "ops ReduceJoin", Ops, DeclareOps},
});

}  // namespace

std::span<const Command> Commands() { return kCommands; }

}  // namespace coppice::cli
