#include <endian.h>

#include <bit>
#include <cstring>

#include "runtime/fail.h"
#include "tools/import/forests/document_scanners.h"

namespace coppice {
namespace {

template <typename T>
T Unaligned(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

}  // namespace

Document UbjsonScanner::ReadWhole() {
  Document root;
  ReadValue(root, 0);
  return root;
}

size_t UbjsonScanner::SizeOf(char marker) {
  // clang-format off
  switch (marker) {
    case 'i': case 'U': return 1;
    case 'I': return 2;
    case 'l': case 'd': return 4;
    case 'L': case 'D': return 8;
    default: return 0;
  }
  // clang-format on
}

int64_t UbjsonScanner::Integer(char marker, const char* bytes) {
  // clang-format off
  switch (marker) {
    case 'i': return Unaligned<int8_t>(bytes);
    case 'U': return Unaligned<uint8_t>(bytes);
    case 'I': return static_cast<int16_t>(be16toh(Unaligned<uint16_t>(bytes)));
    case 'l': return static_cast<int32_t>(be32toh(Unaligned<uint32_t>(bytes)));
    case 'L': return static_cast<int64_t>(be64toh(Unaligned<uint64_t>(bytes)));
    default: Fail("expected an integer, got UBJSON's type {}", Quote({&marker, 1}));
  }
  // clang-format on
}

double UbjsonScanner::Number(char marker, const char* bytes) {
  if (marker == 'd') return std::bit_cast<float>(be32toh(Unaligned<uint32_t>(bytes)));
  if (marker == 'D') return std::bit_cast<double>(be64toh(Unaligned<uint64_t>(bytes)));
  return static_cast<double>(Integer(marker, bytes));
}

void UbjsonScanner::ReadValue(Document& value, int depth) {
  using enum Document::Kind;
  Require(depth <= kMostDocumentDepth, "the UBJSON nests more than {} deep", kMostDocumentDepth);
  value.dialect_ = Document::Dialect::kUbjson;
  const char marker = Take(1)[0];
  if (marker == '[' && TakeIf('$')) {
    value.kind_ = kList;
    value.marker_ = Take(1)[0];
    Require(SizeOf(value.marker_) > 0 && TakeIf('#'), "a typed list must hold a count of numbers");
    value.bytes_ = Take(ReadCount() * SizeOf(value.marker_));
  } else if (marker == '[' || marker == '{') {
    value.kind_ = marker == '{' ? kObject : kList;
    ReadChildren(value, marker == '{' ? '}' : ']', depth);
  } else if (marker == 'S') {
    value.kind_ = kString;
    value.bytes_ = Take(ReadCount());
  } else if (marker == 'T' || marker == 'F') {
    value.kind_ = kBool;
    value.bytes_ = marker == 'T' ? "true" : "false";
  } else if (marker != 'Z') {
    Require(SizeOf(marker) > 0, "the UBJSON is damaged {} bytes before its end", rest_.size());
    value.kind_ = kNumber;
    value.marker_ = marker;
    value.bytes_ = Take(SizeOf(marker));
  }
}

void UbjsonScanner::ReadChildren(Document& parent, char end, int depth) {
  const bool is_counted = TakeIf('#');
  const size_t count = is_counted ? ReadCount() : 0;
  while (is_counted ? parent.children_.size() < count : !TakeIf(end)) {
    Document& child = parent.children_.emplace_back();
    if (end == '}') child.key_ = Take(ReadCount());
    ReadValue(child, depth + 1);
  }
}

size_t UbjsonScanner::ReadCount() {
  const char marker = Take(1)[0];
  const int64_t count = Integer(marker, Take(SizeOf(marker)).begin());
  Require(0 <= count && count <= std::ssize(rest_), "the UBJSON is cut short");
  return count;
}

std::string_view UbjsonScanner::Take(size_t size) {
  Require(size <= rest_.size(), "the UBJSON is cut short");
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return taken;
}

bool UbjsonScanner::TakeIf(char marker) {
  const bool is_next = rest_.starts_with(marker);
  if (is_next) rest_.remove_prefix(1);
  return is_next;
}

}  // namespace coppice
