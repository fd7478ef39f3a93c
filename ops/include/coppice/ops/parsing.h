// Generated from the ops' declarations by `./dev generate`. Do not edit.
// clang-format off
#pragma once

#include "coppice/scope.h"

namespace coppice::ops {

/// Reads CSV records into a tensor for each column; an empty default makes it required.
struct DecodeCSV : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs FieldDelim(const std::string& value) const { Attrs copy = *this; copy.field_delim_ = value; return copy; }
    [[nodiscard]] Attrs UseQuoteDelim(bool value) const { Attrs copy = *this; copy.use_quote_delim_ = value; return copy; }
    [[nodiscard]] Attrs NaValue(const std::string& value) const { Attrs copy = *this; copy.na_value_ = value; return copy; }
    [[nodiscard]] Attrs SelectCols(const std::vector<int64_t>& value) const { Attrs copy = *this; copy.select_cols_ = value; return copy; }
    std::string field_delim_ = ",";
    bool use_quote_delim_ = true;
    std::string na_value_ = "";
    std::vector<int64_t> select_cols_ = {};
  };
  DecodeCSV(const Scope& scope, const Input& records, const InputList& record_defaults) : DecodeCSV(scope, records, record_defaults, Attrs()) {}
  DecodeCSV(const Scope& scope, const Input& records, const InputList& record_defaults, const Attrs& attrs)
      : NodeBuilder(scope, "DecodeCSV", {InputList{records}, record_defaults}, {{"field_delim", attrs.field_delim_}, {"use_quote_delim", attrs.use_quote_delim_}, {"na_value", attrs.na_value_}, {"select_cols", attrs.select_cols_}}), output(NextOutputs(std::ssize(record_defaults))) {}
  std::vector<Output> output;
};

/// Takes the bytes of strings of one length as numbers, along a new last axis.
struct DecodeRaw : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs LittleEndian(bool value) const { Attrs copy = *this; copy.little_endian_ = value; return copy; }
    bool little_endian_ = true;
  };
  DecodeRaw(const Scope& scope, const Input& bytes, DType out_type) : DecodeRaw(scope, bytes, out_type, Attrs()) {}
  DecodeRaw(const Scope& scope, const Input& bytes, DType out_type, const Attrs& attrs)
      : NodeBuilder(scope, "DecodeRaw", {InputList{bytes}}, {{"out_type", out_type}, {"little_endian", attrs.little_endian_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Reads sparse and dense features from a vector of serialized Examples.
struct ParseExample : NodeBuilder {
  ParseExample(const Scope& scope, const Input& serialized, const Input& names, const InputList& sparse_keys, const InputList& dense_keys, const InputList& dense_defaults, const std::vector<DType>& sparse_types, const std::vector<coppice::Shape>& dense_shapes)
      : NodeBuilder(scope, "ParseExample", {InputList{serialized}, InputList{names}, sparse_keys, dense_keys, dense_defaults}, {{"Nsparse", std::ssize(sparse_keys)}, {"Ndense", std::ssize(dense_keys)}, {"sparse_types", sparse_types}, {"dense_shapes", dense_shapes}}), sparse_indices(NextOutputs(std::ssize(sparse_keys))), sparse_values(NextOutputs(std::ssize(sparse_types))), sparse_shapes(NextOutputs(std::ssize(sparse_keys))), dense_values(NextOutputs(std::ssize(dense_defaults))) {}
  std::vector<Output> sparse_indices;
  std::vector<Output> sparse_values;
  std::vector<Output> sparse_shapes;
  std::vector<Output> dense_values;
};

/// Reads sparse, dense and ragged features from a serialized Example or a vector of them.
struct ParseExampleV2 : NodeBuilder {
  ParseExampleV2(const Scope& scope, const Input& serialized, const Input& names, const Input& sparse_keys, const Input& dense_keys, const Input& ragged_keys, const InputList& dense_defaults, int64_t num_sparse, const std::vector<DType>& sparse_types, const std::vector<DType>& ragged_value_types, const std::vector<DType>& ragged_split_types, const std::vector<coppice::Shape>& dense_shapes)
      : NodeBuilder(scope, "ParseExampleV2", {InputList{serialized}, InputList{names}, InputList{sparse_keys}, InputList{dense_keys}, InputList{ragged_keys}, dense_defaults}, {{"num_sparse", num_sparse}, {"sparse_types", sparse_types}, {"ragged_value_types", ragged_value_types}, {"ragged_split_types", ragged_split_types}, {"dense_shapes", dense_shapes}}), sparse_indices(NextOutputs(num_sparse)), sparse_values(NextOutputs(std::ssize(sparse_types))), sparse_shapes(NextOutputs(num_sparse)), dense_values(NextOutputs(std::ssize(dense_defaults))), ragged_values(NextOutputs(std::ssize(ragged_value_types))), ragged_row_splits(NextOutputs(std::ssize(ragged_split_types))) {}
  std::vector<Output> sparse_indices;
  std::vector<Output> sparse_values;
  std::vector<Output> sparse_shapes;
  std::vector<Output> dense_values;
  std::vector<Output> ragged_values;
  std::vector<Output> ragged_row_splits;
};

/// Reads sparse and dense features from one serialized Example.
struct ParseSingleExample : NodeBuilder {
  ParseSingleExample(const Scope& scope, const Input& serialized, const InputList& dense_defaults, int64_t num_sparse, const std::vector<std::string>& sparse_keys, const std::vector<std::string>& dense_keys, const std::vector<DType>& sparse_types, const std::vector<coppice::Shape>& dense_shapes)
      : NodeBuilder(scope, "ParseSingleExample", {InputList{serialized}, dense_defaults}, {{"num_sparse", num_sparse}, {"sparse_keys", sparse_keys}, {"dense_keys", dense_keys}, {"sparse_types", sparse_types}, {"dense_shapes", dense_shapes}}), sparse_indices(NextOutputs(num_sparse)), sparse_values(NextOutputs(std::ssize(sparse_types))), sparse_shapes(NextOutputs(num_sparse)), dense_values(NextOutputs(std::ssize(dense_defaults))) {}
  std::vector<Output> sparse_indices;
  std::vector<Output> sparse_values;
  std::vector<Output> sparse_shapes;
  std::vector<Output> dense_values;
};

}  // namespace coppice::ops
