#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace coppice {

/// How closely two names agree, the closest first.
enum class Likeness : uint8_t {
  kExact,
  /// But for outer spaces, and for space, '-' and '_' between words.
  kGaps,
  /// And for letter case.
  kLoose,
};

/// What is the same for all names that are so alike.
std::string NameKey(std::string_view name, Likeness likeness);

/// How many letters must be added, dropped, changed or swapped with the next to make one name the
/// other.
size_t EditDistance(std::string_view first, std::string_view second);

/// Finds columns by name, each in constant time.
class NameIndex {
 public:
  struct Match {
    size_t place = 0;
    Likeness likeness = Likeness::kExact;
  };

  /// The names must outlive it.
  explicit NameIndex(std::span<const std::string> names, Likeness loosest = Likeness::kLoose)
      : names_(names), loosest_(loosest) {}

  /// The closest column. It is an error if two are equally close.
  std::optional<Match> Find(std::string_view name);

 private:
  struct Places {
    size_t first = 0;
    std::optional<size_t> second = {};
  };

  std::span<const std::string> names_;
  Likeness loosest_;
  /// By likeness, each filled when it is first needed.
  std::array<std::unordered_map<std::string, Places>, 3> by_key_;
};

/// Quoted names for a message, but only the first few of a wide table's.
std::string ListNames(std::span<const std::string> names);

[[noreturn]] void FailNoColumn(std::string_view name, std::span<const std::string> names);

}  // namespace coppice
