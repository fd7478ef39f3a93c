#include "tools/import/forests/document.h"

#include <endian.h>

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/fail.h"
#include "runtime/values/text.h"
#include "tools/import/forests/byte_cursor.h"
#include "tools/import/forests/document_scanners.h"
#include "tools/text/model_number.h"

namespace coppice {

Document Document::Parse(std::string_view bytes, Dialect dialect) {
  return dialect == Dialect::kUbjson ? UbjsonScanner(bytes).ReadWhole()
                                     : JsonScanner(bytes, dialect).ReadWhole();
}

void Document::Expect(Kind kind) const {
  static constexpr std::array kNames = {"null",     "true or false", "a number",
                                        "a string", "a list",        "an object"};
  if (kind_ == kind) return;
  Fail("{}expected {}, got {}", key_.empty() ? "" : Quote(key_) + ": ",
       kNames[static_cast<size_t>(kind)], kNames[static_cast<size_t>(kind_)]);
}

std::span<const Document> Document::members() const {
  Expect(Kind::kObject);
  return children_;
}

const Document* Document::Find(std::string_view key) const {
  const auto all = members();
  const auto found = std::ranges::find(all, key, &Document::key_);
  return found == all.end() ? nullptr : &*found;
}

const Document& Document::operator[](std::string_view key) const {
  const Document* member = Find(key);
  Require(member != nullptr, "the key '{}' is missing", key);
  return *member;
}

std::string Document::key() const {
  return dialect_ == Dialect::kUbjson ? std::string(key_) : JsonScanner::Unescape(key_, dialect_);
}

void Document::RequireKnown(std::initializer_list<std::string_view> keys) const {
  for (const Document& member : members()) {
    if (std::ranges::find(keys, member.key_) != keys.end()) continue;
    Fail(ErrorCode::kUnsupported, "the field {}{} is not supported", Quote(member.key_),
         key_.empty() ? "" : " of " + Quote(key_));
  }
}

std::span<const Document> Document::items() const {
  Expect(Kind::kList);
  Require(TrimSpace(bytes_).empty(), "{} must be a list of objects or lists", Quote(key_));
  return children_;
}

template <typename Visit>
void Document::ForEachUnread(const Visit& visit) const {
  Expect(Kind::kList);
  Document item;
  if (marker_ == 0) {
    for (JsonScanner scanner(bytes_, dialect_); scanner.ReadItem(item);) visit(item);
    return;
  }
  item.kind_ = Kind::kNumber;
  item.marker_ = marker_;
  for (size_t start = 0, size = UbjsonScanner::SizeOf(marker_); start < bytes_.size();
       start += size) {
    item.bytes_ = {&bytes_[start], size};
    visit(item);
  }
}

std::vector<Document> Document::ReadItems() const {
  std::vector<Document> items = children_;
  ForEachUnread([&](const Document& item) { items.push_back(item); });
  return items;
}

template <typename T>
std::vector<T> Document::Numbers() const {
  std::vector<T> numbers;
  // This is nearly all of a UBJSON file: numbers that only need their bytes turned round.
  if (sizeof(T) == sizeof(uint32_t) && marker_ == (std::is_integral_v<T> ? 'l' : 'd')) {
    ByteCursor words(bytes_);
    numbers.resize(bytes_.size() / sizeof(T));
    for (T& number : numbers) {
      const uint32_t bits = be32toh(words.Read<uint32_t>());
      std::memcpy(&number, &bits, sizeof bits);
    }
    return numbers;
  }
  if (marker_ == 'U') {
    const std::span bytes(reinterpret_cast<const uint8_t*>(bytes_.data()), bytes_.size());
    return {bytes.begin(), bytes.end()};
  }
  const auto add = [&](const Document& item) {
    if constexpr (std::is_integral_v<T>) {
      numbers.push_back(item.SmallInteger());
    } else {
      numbers.push_back(static_cast<T>(item.Number()));
    }
  };
  ForEachUnread(add);
  std::ranges::for_each(children_, add);
  return numbers;
}

template <typename T>
std::vector<T> Document::Numbers(std::string_view key) const {
  const Document* list = Find(key);
  return list == nullptr ? std::vector<T>() : At(key, [&] { return list->Numbers<T>(); });
}

template std::vector<float> Document::Numbers() const;
template std::vector<double> Document::Numbers() const;
template std::vector<int32_t> Document::Numbers() const;
template std::vector<float> Document::Numbers(std::string_view) const;
template std::vector<double> Document::Numbers(std::string_view) const;
template std::vector<int32_t> Document::Numbers(std::string_view) const;

double Document::Number() const {
  if (kind_ != Kind::kNumber) return static_cast<double>(Integer());
  return marker_ != 0 ? UbjsonScanner::Number(marker_, bytes_.begin())
                      : ParseModelNumber<double>(bytes_);
}

int64_t Document::Integer() const {
  if (kind_ == Kind::kBool) return bytes_ == "true" ? 1 : 0;
  if (kind_ != Kind::kNumber) Expect(Kind::kNumber);
  return marker_ != 0 ? UbjsonScanner::Integer(marker_, bytes_.begin())
                      : ParseModelNumber<int64_t>(bytes_);
}

int32_t Document::SmallInteger() const {
  const int64_t number = Integer();
  Require(std::in_range<int32_t>(number), "{} is too large", number);
  return static_cast<int32_t>(number);
}

std::string Document::String() const {
  Expect(Kind::kString);
  return dialect_ == Dialect::kUbjson ? std::string(bytes_)
                                      : JsonScanner::Unescape(bytes_, dialect_);
}

std::string Document::Text() const {
  const bool is_as_written = kind_ == Kind::kBool || (kind_ == Kind::kNumber && marker_ == 0);
  return is_as_written ? std::string(bytes_) : String();
}

}  // namespace coppice
