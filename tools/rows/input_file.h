#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "coppice/session.h"
#include "tools/rows/examples.h"
#include "tools/rows/rows.h"

namespace coppice {

/// A graph with this metadata cannot take rows of text, for the reason that the value gives.
inline constexpr std::string_view kRefusesRows = "refuses_rows";

/// A file of rows or tensors as the inputs of a signature. Errors name the file.
class InputFile {
 public:
  InputFile(const std::string& path, ReadOptions options);

  /// `signature`, or the variant of it that suits the file.
  const Signature& ChooseSignature(const Graph& graph, const Signature& signature);

  /// Starts reading `needed`, which are inputs of `signature`.
  void Start(const Session& session, const Signature& signature,
             std::span<const SignatureInput> needed);
  /// Or starts reading any columns.
  void Start(std::vector<InputColumn> columns);
  RowReader::Loader Next();

  RowReader& reader() { return *reader_; }
  const std::string& name() const { return name_; }

 private:
  std::string name_;
  ReadOptions options_;
  std::unique_ptr<RowReader> reader_;
  std::optional<ExampleEncoder> encoder_;
};

}  // namespace coppice
