#include "runtime/table/name_index.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "runtime/fail.h"
#include "runtime/values/text.h"

namespace coppice {
namespace {

std::string FoldCase(const std::string& name) {
  if (std::ranges::all_of(name, [](unsigned char byte) { return byte < 0x80; }))
    return Lowercase(name);
  uint8_t* folded = nullptr;
  const auto size =
      utf8proc_map(reinterpret_cast<const uint8_t*>(name.data()), std::ssize(name), &folded,
                   static_cast<utf8proc_option_t>(UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE |
                                                  UTF8PROC_COMPAT));  // NOLINT(*EnumCastOutOfRange)
  std::string loose = size < 0 ? name : std::string(folded, folded + size);
  std::free(folded);
  return loose;
}

}  // namespace

std::string NameKey(std::string_view name, Likeness likeness) {
  if (likeness == Likeness::kExact) return std::string(name);
  std::string key(TrimSpace(name));
  if (likeness == Likeness::kLoose) key = FoldCase(key);
  std::ranges::replace_if(
      key, [](char each) { return each == ' ' || each == '-' || each == '\n'; }, '_');
  return key;
}

size_t EditDistance(std::string_view first, std::string_view second) {
  // The distances from the last three prefixes of `first` to each prefix of `second`.
  std::vector<size_t> current(second.size() + 1);
  std::iota(current.begin(), current.end(), 0);
  std::vector<size_t> last = current;
  std::vector<size_t> before_last = current;
  for (size_t i = 1; i <= first.size(); ++i) {
    before_last.swap(last);
    last.swap(current);
    current[0] = i;
    for (size_t j = 1; j <= second.size(); ++j) {
      const size_t change = first[i - 1] == second[j - 1] ? 0 : 1;
      current[j] = std::min({last[j] + 1, current[j - 1] + 1, last[j - 1] + change});
      if (i > 1 && j > 1 && first[i - 1] == second[j - 2] && first[i - 2] == second[j - 1])
        current[j] = std::min(current[j], before_last[j - 2] + 1);
    }
  }
  return current.back();
}

std::optional<NameIndex::Match> NameIndex::Find(std::string_view name) {
  for (const Likeness likeness : {Likeness::kExact, Likeness::kGaps, Likeness::kLoose}) {
    if (likeness > loosest_) break;
    auto& places = by_key_[static_cast<size_t>(likeness)];
    if (places.empty()) {
      for (size_t i = 0; i < names_.size(); ++i) {
        const auto [entry, is_new] = places.try_emplace(NameKey(names_[i], likeness), Places{i});
        if (!is_new && !entry->second.second) entry->second.second = i;
      }
    }
    const auto found = places.find(NameKey(name, likeness));
    if (found == places.end()) continue;
    const auto& [first, second] = found->second;
    if (second)
      Fail("columns {} and {} both match the name {}", first + 1, *second + 1, Quote(name));
    return Match{first, likeness};
  }
  return std::nullopt;
}

std::string ListNames(std::span<const std::string> names) {
  constexpr size_t kMostShown = 50;
  if (names.size() <= kMostShown) return QuoteNames(names);
  return fmt::format("{} and {} more", QuoteNames(names.first(kMostShown)),
                     names.size() - kMostShown);
}

void FailNoColumn(std::string_view name, std::span<const std::string> names) {
  Fail("there is no column {}; the table has {}", Quote(name), ListNames(names));
}

}  // namespace coppice
