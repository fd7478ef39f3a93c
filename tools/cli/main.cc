#include <CLI/CLI.hpp>

#include <csignal>

#include "ops/trees/training/options.h"
#include "runtime/fail.h"
#include "runtime/table/name_index.h"
#include "runtime/values/text.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/heap.h"

namespace coppice::cli {
namespace {

enum ExitStatus : uint8_t { kSuccess, kInvalid, kUsage, kUnsupported };

constexpr const char* kGraphHelp =
    "A .cpg file, a text form, formulas, or a TensorFlow, ONNX, XGBoost, LightGBM or CatBoost "
    "model";

constexpr const char* kBaselineHelp = "Store a summary of this file's rows in the graph, for drift";

/// Declares the commands and their flags.
class CommandLine {
 public:
  /// `first_word` is that of the arguments.
  explicit CommandLine(std::string_view first_word) : first_word_(first_word) {
    app_.set_version_flag("--version", "coppice " COPPICE_VERSION);
    app_.require_subcommand(1);
    app_.footer(
        "Exit status: 0 success, 1 invalid graph or input, 2 wrong usage, 3 valid but not "
        "supported.");
    flags_.read.note = Say;
    Command("convert",
            "Turn a model into one self-contained graph file, or join several: in turn, or side by "
            "side as NAME=SOURCE",
            "convert saved_model/ -o model.cpg", Convert, &CommandLine::DeclareConvert);
    Command("inspect", "Show a graph's signatures, ops, sizes, forests and learned statistics",
            "inspect model.cpg", Inspect, &CommandLine::DeclareInspect);
    Command("run", "Run a graph over a file",
            "run model.cpg --input rows.csv --keep id --output scores.csv", Run,
            &CommandLine::DeclareRun);
    Command("fit", "Compute a graph's whole-dataset statistics, and store them in it",
            "fit features.json --input train.csv -o features.cpg", Fit, &CommandLine::DeclareFit);
    Command("train", "Train boosted trees on a table, into one file that takes its raw columns",
            "train --input train.csv --label price -o model.cpg", Train,
            &CommandLine::DeclareTrain);
    Command("bench", "Time a graph in-process", "bench model.cpg --input rows.csv --batch 1", Bench,
            &CommandLine::DeclareBench);
    Command("diff",
            "Compare two graphs over a file, or one with expected scores; status 1 if they differ",
            "diff old.cpg new.cpg --input rows.csv", Diff, &CommandLine::DeclareDiff);
    Command("explain",
            "Show what moved one row's score, or each column's missing and unknown values",
            "explain model.cpg --input rows.csv --row 7", Explain, &CommandLine::DeclareExplain);
    Command("evaluate", "Measure a model, and perhaps a challenger, against a file's labels",
            "evaluate model.cpg --input test.csv --label default --require 'auc>=0.72'", Evaluate,
            &CommandLine::DeclareEvaluate);
    Command("drift", "Compare a file's inputs and scores with a baseline, worst first",
            "drift model.cpg --input june.csv --max-psi 0.2", Drift, &CommandLine::DeclareDrift);
    Command("verify", "Run the rows that are stored in a graph; status 1 if an answer has changed",
            "verify model.cpg", Verify, &CommandLine::DeclareVerify);
    Command("serve", "Answer TensorFlow Serving's and KServe's requests over HTTP",
            "serve models/ --port 8501", Serve, &CommandLine::DeclareServe);
    Command("ops", "List the ops, or describe one", "ops ReduceJoin", Ops,
            &CommandLine::DeclareOps);
  }

  int Execute(int argc, char** argv) {
    if (argc > 1 && argv[1][0] != '-') RequireCommand(argv[1]);
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? kSuccess : kUsage;
    }
    if (flags_.read.decimal != 0 && flags_.read.decimal != '.' && flags_.read.decimal != ',')
      throw UsageError("--decimal takes '.' or ','");
    ApplyLimits(flags_);
    return chosen_(flags_);
  }

 private:
  void RequireCommand(std::string_view word) const {
    std::pair<size_t, std::string> nearest = {SIZE_MAX, ""};
    for (const CLI::App* command : app_.get_subcommands({})) {
      const std::string& name = command->get_name();
      if (name == word) return;
      const size_t distance = name.starts_with(word) ? 0 : EditDistance(Lowercase(word), name);
      nearest = std::min(nearest, {distance, name});
    }
    throw UsageError(fmt::format("there is no command {}; the nearest is {}, and --help lists all",
                                 Quote(word), Quote(nearest.second)));
  }

  void Command(const char* name, const char* summary, const char* example,
               int (*function)(const Flags&), void (CommandLine::*declare_flags)()) {
    command_ = app_.add_subcommand(name, summary);
    command_->footer(std::string("Example: coppice ") + example);
    command_->callback([this, function] { chosen_ = function; });
    // Declaring the flags of every command would be a tenth of a short run.
    if (first_word_ == name || first_word_.starts_with('-')) (this->*declare_flags)();
  }

  template <typename T>
  CLI::Option* Option(const char* name, const char* type, T& value, const char* help) {
    return command_->add_option(name, value, help)->type_name(type);
  }
  /// A flag that may be given again and again, with one value each time.
  CLI::Option* Repeated(const char* name, const char* type, std::vector<std::string>& values,
                        const char* help) {
    return Option(name, type, values, help)->allow_extra_args(false);
  }
  void Character(const char* name, char& value, const char* help) {
    const auto set = [name, &value](const std::string& text) {
      if (text.size() != 1 && text != "\\t" && text != "tab")
        throw CLI::ValidationError(name, "expected one character");
      value = text.size() == 1 ? text[0] : '\t';
    };
    command_->add_option_function<std::string>(name, set, help)
        ->type_name("CHARACTER")
        ->group("Reading rows");
  }

  /// An option of training whose text the library reads.
  void TrainOption(const char* flag, const char* type, const char* help) {
    const auto set = [this, flag](const std::vector<std::string>& texts) {
      std::string name = flag + 2;
      std::ranges::replace(name, '-', '_');
      try {
        for (const std::string& text : texts) ApplyTrainOption(name, text, flags_.train);
      } catch (const Error& error) {
        throw UsageError(error.what());
      }
    };
    command_->add_option_function<std::vector<std::string>>(flag, set, help)
        ->type_name(type)
        ->allow_extra_args(false);
  }

  void GraphFlags(int most_graphs = 1) {
    Option("graph", "PATH", flags_.graphs, kGraphHelp)->required()->expected(1, most_graphs);
    const auto trees = [this](int count) { flags_.import.trees = count; };
    command_
        ->add_option_function<int>(
            "--trees", trees,
            "Use this many boosting rounds of an XGBoost or LightGBM model; 0 means all")
        ->type_name("N")
        ->check(CLI::NonNegativeNumber.description(""));
    const auto missing = [this](double value) { flags_.import.missing = value; };
    command_
        ->add_option_function<double>(
            "--missing", missing,
            "The value that stood for a missing one when an XGBoost model was trained")
        ->type_name("NUMBER");
    LimitFlag();
  }

  void LimitFlag() {
    Repeated("--limit", "NAME=N", flags_.limits,
             "Change a limit, such as max_run_bytes=1000000000");
  }

  void SignatureFlags() {
    Option("--signature", "NAME", flags_.signature, "The signature, if there are several");
    Repeated("--fetch", "OUTPUT", flags_.fetch,
             "Compute only this output, or any node's as NAME or NAME:K (may be repeated)");
  }

  void ReasonsFlags() {
    CLI::Option* count = Option("--reasons", "N", flags_.reasons,
                                "Also give the N features that pushed each row's score up most")
                             ->check(CLI::Range(1, 1000).description(""));
    command_->add_flag("--reasons-down", flags_.reasons_down, "Give those that pushed it down")
        ->needs(count);
  }

  void ThreadsFlag() {
    Option("--threads", "N", flags_.session.threads,
           "The most threads to use; by default one for each CPU")
        ->check(CLI::Range(1, 4096).description(""));
  }

  void ReadingFlags() {
    Repeated("--na", "TEXT", flags_.read.missing,
             "Another spelling of a missing value (may be repeated)")
        ->group("Reading rows");
    Option("--encoding", "NAME", flags_.read.encoding, "The encoding of a file that is not UTF-8")
        ->group("Reading rows");
    Character("--separator", flags_.read.separator,
              "The separator of a CSV file, if it is not found by itself");
    Character("--decimal", flags_.read.decimal,
              "The decimal mark, '.' or ',', if the file leaves it in doubt");
    command_
        ->add_flag("--skip-empty-rows", flags_.read.skip_empty_rows,
                   "Never read a line of separators as a row of missing values")
        ->group("Reading rows");
  }

  CLI::Option* InputFlags(int most_files = 1) {
    ReadingFlags();
    ThreadsFlag();
    CLI::Option* input = Option("-i,--input", "FILE", flags_.inputs,
                                "CSV, TSV, JSON Lines, Parquet or a folder of it, Arrow, TFRecord, "
                                ".npz or a .json request, gzipped or not; - is standard input");
    return most_files == 1 ? input->expected(1)->allow_extra_args(false)->multi_option_policy(
                                 CLI::MultiOptionPolicy::Throw)
                           : input;
  }

  void ScoreFlags() {
    Option("--score", "OUTPUT", flags_.score, "The output that is the score, if that is in doubt");
    Repeated("--keep", "COLUMN", flags_.read.keep,
             "A column that is no feature, for a model that takes columns by position");
  }

  void ReportFlags() {
    Option("--signature", "NAME", flags_.signature, "The signature, if there are several");
    ScoreFlags();
    Option("--weight", "COLUMN", flags_.weight, "A column of weights");
    command_->add_flag("--whole", flags_.read.whole,
                       "Take the file as one batch, for a graph whose rows depend on each other");
    CLI::Option* json = command_->add_flag("--json", flags_.json, "Print JSON");
    command_->add_flag("--html", flags_.html, "Print one offline page with plots")->excludes(json);
    Option("-o,--output", "FILE", flags_.output, "Where to write, in place of standard output");
  }

  void DeclareConvert() {
    GraphFlags(-1);
    Option("-o,--output", "FILE", flags_.output, "A .cpg file, or .json for the text form")
        ->required();
    Repeated("--tags", "TAG", flags_.import.tags,
             "The tags of the graph to use, if a SavedModel has several (may be repeated)")
        ->delimiter(',');
    Repeated("--signature", "NAME", flags_.import.signatures,
             "Keep only this signature (may be repeated)");
    Repeated("--fetch", "TENSOR", flags_.fetch,
             "An output to keep, which a GraphDef needs (may be repeated)");
    ReasonsFlags();
    Repeated("--meta", "KEY=VALUE", flags_.metadata, "Metadata to store (may be repeated)");
    Option("--sample", "FILE", flags_.sample,
           "Store this file's first 16 rows and their answers in the graph, for verify");
    Option("--baseline", "FILE", flags_.baseline, kBaselineHelp);
    ScoreFlags();
    ReadingFlags();
  }

  void DeclareInspect() {
    GraphFlags();
    SignatureFlags();
    CLI::App* views = command_->add_option_group("Views");
    views->add_flag("--json", flags_.json, "The summary as JSON");
    views->add_flag("--dot", flags_.dot, "The graph for Graphviz");
    views->add_flag("--html", flags_.html, "One self-contained page");
    views->add_flag("--plan", flags_.plan, "The steps that are left after optimizing");
    views->require_option(0, 1);
    Option("-o,--output", "FILE", flags_.output, "Where to write, in place of standard output");
  }

  void DeclareRun() {
    GraphFlags();
    SignatureFlags();
    InputFlags()->required();
    Option("-o,--output", "FILE", flags_.output, "Where to write, in place of standard output");
    Option("--format", "", flags_.format,
           "By default that of the output's extension, or a table on a terminal, or else csv")
        ->check(CLI::IsMember({"table", "csv", "tsv", "jsonl", "json", "tensors", "npz", "parquet",
                               "arrow", "arrows"}));
    Repeated("--keep", "COLUMN", flags_.read.keep,
             "Copy a column, such as an id, to the output (may be repeated)");
    ReasonsFlags();
    Option("--rejects", "FILE", flags_.rejects,
           "Write bad rows here with their reasons, and go on");
    command_->add_flag("--whole", flags_.read.whole,
                       "Take the file as one batch, for a graph whose rows depend on each other");
    command_->add_flag("--verbatim", flags_.verbatim,
                       "Do not guard CSV text that a spreadsheet would take for a formula");
    Option("--profile", "TRACE.json", flags_.profile,
           "Write a trace for Perfetto, and print the costliest nodes");
  }

  void DeclareFit() {
    GraphFlags();
    Option("--signature", "NAME", flags_.signature, "The signature, if there are several");
    InputFlags(-1);
    Option("-o,--output", "FILE", flags_.output, "A .cpg file, or .json for the text form")
        ->required();
    command_->add_flag("--partial", flags_.partial,
                       "Write the state of one pass, to be merged with those of other shards");
    Option("--merge", "STATE", flags_.states, "Merge these states in place of reading rows");
  }

  void DeclareTrain() {
    TrainOptions& options = flags_.train;
    InputFlags(-1)->required();
    Option("-o,--output", "FILE", flags_.output, "A .cpg file, or .json for the text form")
        ->required();
    Option("--label", "COLUMN", options.label, "The column to predict")->required();
    TrainOption("--objective", "NAME",
                "binary, multiclass, regression, poisson or quantile:Q; by default it follows from "
                "the label");
    Option("--weight", "COLUMN", options.weight, "A column of weights");
    Repeated("--ignore", "COLUMN", flags_.train.ignore,
             "A column not to learn from, such as an id (may be repeated)");
    Repeated("--categorical", "COLUMN", flags_.train.categorical,
             "A column of numbers that are categories (may be repeated)");
    Option("--trees", "N", options.trees, "Boosting rounds")->capture_default_str();
    Option("--depth", "N", options.depth, "The most splits from a root to a leaf")
        ->capture_default_str();
    Option("--learning-rate", "R", options.learning_rate, "How much of each tree is added")
        ->capture_default_str();
    Option("--l2", "R", options.l2, "The penalty on large leaves")->capture_default_str();
    Option("--min-child-weight", "R", options.min_child_weight,
           "The least sum of hessians in a leaf")
        ->capture_default_str();
    Option("--subsample", "SHARE", options.subsample, "The share of rows that each round draws")
        ->capture_default_str();
    Option("--colsample", "SHARE", options.colsample, "The share of features that each tree draws")
        ->capture_default_str();
    TrainOption("--monotone", "COLUMN=+",
                "The prediction never falls (+), or never rises (-), as this feature rises (may be "
                "repeated)");
    TrainOption("--class-weight", "balanced", "Gives each class the same weight in all");
    Repeated("--validation", "FILE", flags_.validation, "Rows to measure the model on");
    Option("--validation-split", "SHARE", options.validation_split,
           "Or the share of the input to hold out for that");
    Option("--early-stopping", "ROUNDS", options.early_stopping,
           "Stop after so many rounds without a better validation loss");
    TrainOption("--metric", "loss|auc", "What early stopping goes by");
    Option("--baseline", "FILE", flags_.baseline, kBaselineHelp);
    Option("--seed", "N", options.seed, "Decides which rows are drawn and held out")
        ->capture_default_str();
    LimitFlag();
  }

  void DeclareDiff() {
    GraphFlags(2);
    SignatureFlags();
    InputFlags()->required();
    Repeated("--expected", "COLUMN", flags_.expected,
             "The column of expected scores (repeat it for each class)");
    Repeated("--keep", "COLUMN", flags_.read.keep,
             "A column that is no feature, for a model that takes columns by position");
    Option("--tolerance", "GAP", flags_.tolerance,
           "The largest gap that passes; relative for scores beyond 1")
        ->capture_default_str()
        ->check(CLI::NonNegativeNumber.description(""));
  }

  void DeclareExplain() {
    GraphFlags();
    Option("--signature", "NAME", flags_.signature, "The signature, if there are several");
    InputFlags()->required();
    Option("--row", "N", flags_.row, "The row to explain, from 1, not counting the header")
        ->check(CLI::PositiveNumber.description(""));
    command_->add_flag("--paths", flags_.paths, "Also show the row's path through each tree");
    command_->add_flag("--json", flags_.json, "Print JSON");
    Repeated("--keep", "COLUMN", flags_.read.keep,
             "A column that is no feature, for a model that takes columns by position");
  }

  void DeclareBench() {
    GraphFlags();
    SignatureFlags();
    InputFlags()->required();
    Option("--batch", "N", flags_.batch, "Rows in each run; by default the whole file")
        ->check(CLI::PositiveNumber.description(""));
    Option("--seconds", "S", flags_.seconds, "How long to measure; by default 1")
        ->check(CLI::Range(0.0, 86400.0).description(""));
    command_->add_flag("--json", flags_.json, "Print JSON");
  }

  void DeclareEvaluate() {
    GraphFlags(2);
    InputFlags()->required();
    Option("--label", "COLUMN", flags_.label, "The column of right answers")->required();
    Option("--by", "COLUMN", flags_.by, "Also give the figures for each value of this column");
    Repeated("--require", "CONDITION", flags_.requirements,
             "Status 1 unless this holds, such as 'auc>=0.72' (may be repeated)");
    Option("--task", "", flags_.task, "By default it follows from the graph and the labels")
        ->check(CLI::IsMember({"binary", "multiclass", "regression"}));
    Option("--positive", "LABEL", flags_.positive, "Which of two classes is the positive one");
    Repeated("--classes", "A,B,C", flags_.classes, "The labels in the order of the scores")
        ->delimiter(',');
    ReportFlags();
  }

  void DeclareDrift() {
    GraphFlags();
    InputFlags()->required();
    Option("--baseline", "FILE", flags_.baseline,
           "The rows to compare with, in place of the summary that is stored in the graph");
    const auto most = [this](double psi) { flags_.max_psi = psi; };
    command_
        ->add_option_function<double>("--max-psi", most,
                                      "Status 1 if a population stability index is past this")
        ->type_name("NUMBER")
        ->check(CLI::NonNegativeNumber.description(""));
    ReportFlags();
  }

  void DeclareVerify() {
    Option("graph", "PATH", flags_.graphs, "A .cpg file or a text form")->required()->expected(1);
    ThreadsFlag();
    LimitFlag();
  }

  void DeclareServe() {
    ForEachServeFlag(flags_.serve, [this]<typename T>(const serve::ServeFlag& flag, T& value) {
      CLI::Option* option = Option(flag.name, flag.type, value, flag.help)->capture_default_str();
      option->required(flag.name[0] != '-');
      if (std::is_arithmetic_v<T>) option->check(CLI::Range(flag.least, flag.most).description(""));
    });
  }

  void DeclareOps() {
    Option("name", "NAME", flags_.op, "An op");
    command_->add_flag("--json", flags_.json, "Print JSON");
  }

  std::string_view first_word_;
  CLI::App app_{"Coppice converts, inspects, fits and runs tabular machine-learning graphs.",
                "coppice"};
  CLI::App* command_ = nullptr;
  Flags flags_;
  int (*chosen_)(const Flags&) = nullptr;
};

int Main(int argc, char** argv) {
  try {
    return CommandLine(argc > 1 ? argv[1] : "").Execute(argc, argv);
  } catch (const UsageError& error) {
    Say(error.what());
    return kUsage;
  } catch (const Error& error) {
    Say(error.what());
    return error.code() == ErrorCode::kUnsupported ? kUnsupported : kInvalid;
  } catch (const std::bad_alloc&) {
    Say("out of memory");
  } catch (const std::exception& error) {
    Say(error.what());
  }
  return kInvalid;
}

}  // namespace
}  // namespace coppice::cli

int main(int argc,
         char** argv) {  // NOLINT(bugprone-exception-escape): only a failing message could
  coppice::cli::TuneHeap();
  // A file-size limit is then an error with a message, as a full disk is.
  std::signal(SIGXFSZ, SIG_IGN);
  return coppice::cli::Main(argc, argv);
}
