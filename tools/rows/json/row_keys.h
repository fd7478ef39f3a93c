#pragma once

#include <simdjson.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace coppice {

/// Picks the wanted members out of each row, at a cost that does not grow with their number.
class RowKeys {
 public:
  /// `keys` are as the first rows spell them, and must outlive it.
  explicit RowKeys(std::span<const std::string> keys);

  /// Each value lasts until the next call.
  void Read(simdjson::dom::object row);
  /// Null if the row has no such member.
  const simdjson::dom::element* value(size_t key) const {
    return found_[key].row == row_ ? &found_[key].value : nullptr;
  }

 private:
  struct Meaning {
    std::optional<size_t> key = {};
    bool is_exact = false;
  };
  struct Found {
    int64_t row = -1;
    bool is_exact = false;
    simdjson::dom::element value = {};
  };

  const std::pair<const std::string, Meaning>& Look(std::string_view spelling);

  std::span<const std::string> keys_;
  std::unordered_map<std::string, Meaning> meanings_;
  /// For later rows that spell a key another way. Nothing where two keys are alike.
  std::unordered_map<std::string, std::optional<size_t>> by_loose_name_;
  /// Rows mostly have their keys in the order that the last one did.
  std::vector<const std::pair<const std::string, Meaning>*> last_order_;
  std::vector<Found> found_;
  int64_t row_ = 0;
};

}  // namespace coppice
