#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "coppice/tensor.h"

namespace coppice::review {

// A saved state is a list of numbers and a list of texts. Like that of a fit it is kept as a graph
// file of constants, which brings a checksum and a reader that verifies.

class StateWriter {
 public:
  void Number(double number) { numbers_.push_back(number); }
  void Count(size_t count) { Number(static_cast<double>(count)); }
  void Text(std::string_view text) { texts_.emplace_back(text); }

  std::string Finish(std::string_view kind) const;

 private:
  std::vector<double> numbers_;
  std::vector<std::string> texts_;
};

/// Gives the items in the order that they were written, and throws if one is not as it should be.
class StateReader {
 public:
  explicit StateReader(std::string_view bytes);

  const std::string& kind() const { return kind_; }
  void RequireKind(std::string_view wanted) const;

  double Number();
  /// A sum of weights.
  double Weight();
  int64_t Count(int64_t most = int64_t{1} << 53);
  bool Flag() { return Count(1) == 1; }
  std::string Text();
  void RequireEnd() const;

 private:
  std::string kind_;
  Tensor numbers_;
  Tensor texts_;
  int64_t next_number_ = 0;
  int64_t next_text_ = 0;
};

/// Adds up counts of rows, which stay within what `StateReader::Count` takes.
void AddCount(int64_t& count, int64_t more);

}  // namespace coppice::review
