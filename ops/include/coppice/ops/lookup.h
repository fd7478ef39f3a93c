// Generated from the ops' declarations by `./dev generate`. Do not edit.
// clang-format off
#pragma once

#include "coppice/scope.h"

namespace coppice::ops {

/// Folds hashes of one shape into a key for a table, element by element, as CatBoost does.
struct CombineHashes : NodeBuilder {
  CombineHashes(const Scope& scope, const InputList& parts)
      : NodeBuilder(scope, "CombineHashes", {parts}, {{"N", std::ssize(parts)}}), keys(NextOutput()) {}
  operator Output() const { return keys; }
  Output keys;
};

/// Names a table that is filled once, by `shared_name` or else by the node's name.
struct HashTableV2 : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Container(const std::string& value) const { Attrs copy = *this; copy.container_ = value; return copy; }
    [[nodiscard]] Attrs SharedName(const std::string& value) const { Attrs copy = *this; copy.shared_name_ = value; return copy; }
    [[nodiscard]] Attrs UseNodeNameSharing(bool value) const { Attrs copy = *this; copy.use_node_name_sharing_ = value; return copy; }
    std::string container_ = "";
    std::string shared_name_ = "";
    bool use_node_name_sharing_ = false;
  };
  HashTableV2(const Scope& scope, DType key_dtype, DType value_dtype) : HashTableV2(scope, key_dtype, value_dtype, Attrs()) {}
  HashTableV2(const Scope& scope, DType key_dtype, DType value_dtype, const Attrs& attrs)
      : NodeBuilder(scope, "HashTableV2", {}, {{"key_dtype", key_dtype}, {"value_dtype", value_dtype}, {"container", attrs.container_}, {"shared_name", attrs.shared_name_}, {"use_node_name_sharing", attrs.use_node_name_sharing_}}), table_handle(NextOutput()) {}
  operator Output() const { return table_handle; }
  Output table_handle;
};

/// Fills a HashTableV2 from a vector of keys and one of values.
struct InitializeTableV2 : NodeBuilder {
  InitializeTableV2(const Scope& scope, const Input& table_handle, const Input& keys, const Input& values)
      : NodeBuilder(scope, "InitializeTableV2", {InputList{table_handle}, InputList{keys}, InputList{values}}, {}) {}
};

/// A table's keys and values, in the order in which the keys were first added.
struct LookupTableExportV2 : NodeBuilder {
  LookupTableExportV2(const Scope& scope, const Input& table_handle, DType tkeys, DType tvalues)
      : NodeBuilder(scope, "LookupTableExportV2", {InputList{table_handle}}, {{"Tkeys", tkeys}, {"Tvalues", tvalues}}), keys(NextOutput()), values(NextOutput()) {}
  Output keys;
  Output values;
};

/// The value that a table has for each key, or else the default.
struct LookupTableFindV2 : NodeBuilder {
  LookupTableFindV2(const Scope& scope, const Input& table_handle, const Input& keys, const Input& default_value)
      : NodeBuilder(scope, "LookupTableFindV2", {InputList{table_handle}, InputList{keys}, InputList{default_value}}, {}), values(NextOutput()) {}
  operator Output() const { return values; }
  Output values;
};

/// Fills a HashTableV2, or replaces the contents of a mutable table.
struct LookupTableImportV2 : NodeBuilder {
  LookupTableImportV2(const Scope& scope, const Input& table_handle, const Input& keys, const Input& values)
      : NodeBuilder(scope, "LookupTableImportV2", {InputList{table_handle}, InputList{keys}, InputList{values}}, {}) {}
};

/// Sets the values of keys in a mutable table, at the cost of copying the table.
struct LookupTableInsertV2 : NodeBuilder {
  LookupTableInsertV2(const Scope& scope, const Input& table_handle, const Input& keys, const Input& values)
      : NodeBuilder(scope, "LookupTableInsertV2", {InputList{table_handle}, InputList{keys}, InputList{values}}, {}) {}
};

/// The number of keys in a table.
struct LookupTableSizeV2 : NodeBuilder {
  LookupTableSizeV2(const Scope& scope, const Input& table_handle)
      : NodeBuilder(scope, "LookupTableSizeV2", {InputList{table_handle}}, {}), size(NextOutput()) {}
  operator Output() const { return size; }
  Output size;
};

/// Names a table that starts empty and may change.
struct MutableHashTableV2 : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Container(const std::string& value) const { Attrs copy = *this; copy.container_ = value; return copy; }
    [[nodiscard]] Attrs SharedName(const std::string& value) const { Attrs copy = *this; copy.shared_name_ = value; return copy; }
    [[nodiscard]] Attrs UseNodeNameSharing(bool value) const { Attrs copy = *this; copy.use_node_name_sharing_ = value; return copy; }
    std::string container_ = "";
    std::string shared_name_ = "";
    bool use_node_name_sharing_ = false;
  };
  MutableHashTableV2(const Scope& scope, DType key_dtype, DType value_dtype) : MutableHashTableV2(scope, key_dtype, value_dtype, Attrs()) {}
  MutableHashTableV2(const Scope& scope, DType key_dtype, DType value_dtype, const Attrs& attrs)
      : NodeBuilder(scope, "MutableHashTableV2", {}, {{"key_dtype", key_dtype}, {"value_dtype", value_dtype}, {"container", attrs.container_}, {"shared_name", attrs.shared_name_}, {"use_node_name_sharing", attrs.use_node_name_sharing_}}), table_handle(NextOutput()) {}
  operator Output() const { return table_handle; }
  Output table_handle;
};

/// The value that goes with each key in a table of two tensors, or else the default.
struct StaticLookup : NodeBuilder {
  StaticLookup(const Scope& scope, const Input& keys, const Input& table_keys, const Input& table_values, const Input& default_value)
      : NodeBuilder(scope, "StaticLookup", {InputList{keys}, InputList{table_keys}, InputList{table_values}, InputList{default_value}}, {}), values(NextOutput()) {}
  operator Output() const { return values; }
  Output values;
};

}  // namespace coppice::ops
