#include "tools/rows/json/row_keys.h"

#include "runtime/table/name_index.h"

namespace coppice {

RowKeys::RowKeys(std::span<const std::string> keys) : keys_(keys), found_(keys.size()) {
  for (size_t key = 0; key < keys.size(); ++key) meanings_[keys[key]] = {key, true};
}

void RowKeys::Read(simdjson::dom::object row) {
  ++row_;
  size_t place = 0;
  for (const auto member : row) {
    if (place == last_order_.size()) last_order_.push_back(&Look(member.key));
    auto& known = last_order_[place++];
    if (known->first != member.key) known = &Look(member.key);
    const Meaning& meaning = known->second;
    if (!meaning.key) continue;
    Found& found = found_[*meaning.key];
    if (found.row != row_ || (meaning.is_exact && !found.is_exact))
      found = {row_, meaning.is_exact, member.value};
  }
}

const std::pair<const std::string, RowKeys::Meaning>& RowKeys::Look(std::string_view spelling) {
  const auto [known, is_new] = meanings_.try_emplace(std::string(spelling));
  if (!is_new) return *known;
  if (by_loose_name_.empty()) {
    for (size_t key = 0; key < keys_.size(); ++key) {
      const auto [entry, is_first] =
          by_loose_name_.emplace(NameKey(keys_[key], Likeness::kLoose), key);
      if (!is_first) entry->second.reset();
    }
  }
  const auto alike = by_loose_name_.find(NameKey(spelling, Likeness::kLoose));
  if (alike != by_loose_name_.end()) known->second.key = alike->second;
  return *known;
}

}  // namespace coppice
