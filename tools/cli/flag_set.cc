#include "tools/cli/flag_set.h"

namespace coppice::cli {

void FlagSet::Character(const char* name, char& value, const char* help) {
  const auto set = [name, &value](const std::string& text) {
    if (text.size() != 1 && text != "\\t" && text != "tab")
      throw CLI::ValidationError(name, "expected one character");
    value = text.size() == 1 ? text[0] : '\t';
  };
  command.add_option_function<std::string>(name, set, help)
      ->type_name("CHARACTER")
      ->group("Reading rows");
}

void FlagSet::GraphFlags(int most_graphs) {
  Option("graph", "PATH", flags.graphs,
         "A .cpg file, a text form, formulas, or a TensorFlow, ONNX, XGBoost, LightGBM or CatBoost "
         "model")
      ->required()
      ->expected(1, most_graphs);
  const auto trees = [&flags = flags](int count) { flags.import.trees = count; };
  command
      .add_option_function<int>(
          "--trees", trees,
          "Use this many boosting rounds of an XGBoost or LightGBM model; 0 means all")
      ->type_name("N")
      ->check(CLI::NonNegativeNumber.description(""));
  const auto missing = [&flags = flags](double value) { flags.import.missing = value; };
  command
      .add_option_function<double>(
          "--missing", missing,
          "The value that stood for a missing one when an XGBoost model was trained")
      ->type_name("NUMBER");
  LimitFlag();
}

void FlagSet::SecondGraph(const char* name, const char* help) {
  command.get_option("graph")->allow_extra_args(false);
  const auto add = [&flags = flags](const std::string& path) { flags.graphs.push_back(path); };
  command.add_option_function<std::string>(name, add, help)->type_name("PATH");
}

void FlagSet::LimitFlag() {
  Repeated("--limit", "NAME=N", flags.limits, "Change a limit, such as max_run_bytes=1000000000");
}

void FlagSet::FetchFlags() {
  SignatureFlag();
  Repeated("--fetch", "OUTPUT", flags.fetch,
           "Compute only this output, or any node's as NAME or NAME:K (may be repeated)");
}

void FlagSet::ReasonsFlags() {
  CLI::Option* count = Option("--reasons", "N", flags.reasons,
                              "Also give the N features that pushed each row's score up most")
                           ->check(CLI::Range(1, 1000).description(""));
  command.add_flag("--reasons-down", flags.reasons_down, "Give those that pushed it down")
      ->needs(count);
}

void FlagSet::ThreadsFlag() {
  Option("--threads", "N", flags.session.threads,
         "The most threads to use; by default one for each CPU")
      ->check(CLI::Range(1, 4096).description(""));
}

void FlagSet::ReadingFlags() {
  Repeated("--na", "TEXT", flags.read.missing,
           "Another spelling of a missing value (may be repeated)")
      ->group("Reading rows");
  Option("--encoding", "NAME", flags.read.encoding, "The encoding of a file that is not UTF-8")
      ->group("Reading rows");
  Character("--separator", flags.read.separator,
            "The separator of a CSV file, if it is not found by itself");
  Character("--decimal", flags.read.decimal,
            "The decimal mark, '.' or ',', if the file leaves it in doubt");
  command
      .add_flag("--skip-empty-rows", flags.read.skip_empty_rows,
                "Never read a line of separators as a row of missing values")
      ->group("Reading rows");
}

CLI::Option* FlagSet::InputFlags(int most_files) {
  ReadingFlags();
  ThreadsFlag();
  CLI::Option* input = Option("-i,--input", "FILE", flags.inputs,
                              "CSV, TSV, JSON Lines, Parquet or a folder of it, Arrow, TFRecord, "
                              ".npz or a .json request, gzipped or not; - is standard input");
  return most_files == 1 ? input->expected(1)->allow_extra_args(false)->multi_option_policy(
                               CLI::MultiOptionPolicy::Throw)
                         : input;
}

void FlagSet::ScoreFlags() {
  Option("--score", "OUTPUT", flags.score, "The output that is the score, if that is in doubt");
  KeepFlag();
}

void FlagSet::ReportFlags() {
  SignatureFlag();
  ScoreFlags();
  Option("--weight", "COLUMN", flags.weight, "A column of weights");
  WholeFlag();
  CLI::Option* json = command.add_flag("--json", flags.json, "Print JSON");
  command.add_flag("--html", flags.html, "Print one offline page with plots")->excludes(json);
  OutputFlag();
}

void FlagSet::SignatureFlag() {
  Option("--signature", "NAME", flags.signature, "The signature, if there are several");
}

void FlagSet::KeepFlag() {
  Repeated("--keep", "COLUMN", flags.read.keep,
           "A column that is no feature, for a model that takes columns by position");
}

void FlagSet::WholeFlag() {
  command.add_flag("--whole", flags.read.whole,
                   "Take the file as one batch, for a graph whose rows depend on each other");
}

void FlagSet::OutputFlag() {
  Option("-o,--output", "FILE", flags.output, "Where to write, in place of standard output");
}

void FlagSet::GraphOutputFlag() {
  Option("-o,--output", "FILE", flags.output, "A .cpg file, or .json for the text form")
      ->required();
}

void FlagSet::BaselineFlag() {
  Option("--baseline", "FILE", flags.baseline,
         "Store a summary of this file's rows in the graph, for drift");
}

}  // namespace coppice::cli
