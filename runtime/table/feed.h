#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "coppice/session.h"
#include "runtime/fail.h"
#include "runtime/table/examples.h"
#include "runtime/table/row_reader.h"

namespace coppice {

/// A graph with this metadata cannot take a column for each feature, for the reason that the value
/// gives.
inline constexpr std::string_view kRefusesRows = "refuses_rows";

/// A source of rows as the inputs of a signature. Every table comes in this way, whether from the
/// command, C++, C or Python.
class Feed {
 public:
  /// Errors start with `name`, if there is one.
  explicit Feed(std::unique_ptr<RowReader> reader, std::string name = {})
      : name_(std::move(name)), reader_(std::move(reader)) {}

  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  virtual ~Feed() = default;

  /// `signature`, or the variant of it that suits the source.
  const Signature& ChooseSignature(const Graph& graph, const Signature& signature);

  /// Starts reading `needed`, which are inputs of `signature`.
  void Start(const Session& session, const Signature& signature,
             std::span<const SignatureInput> needed);
  /// Or starts reading any columns.
  void Start(std::vector<InputColumn> columns);
  RowReader::Loader Next();

  RowReader& reader() { return *reader_; }
  const std::string& name() const { return name_; }

  /// Calls `work`, and puts the source's name in front of any error's message.
  template <typename Work>
  decltype(auto) Named(const Work& work) const {
    return name_.empty() ? work() : At(name_, work);
  }

 private:
  std::string name_;
  std::unique_ptr<RowReader> reader_;
  std::optional<ExampleEncoder> encoder_;
};

}  // namespace coppice
