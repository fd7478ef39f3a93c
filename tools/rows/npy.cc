#include "tools/rows/npy.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include "runtime/fail.h"
#include "runtime/values/memory.h"
#include "runtime/values/text.h"

namespace coppice {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
/// By `DType`.
constexpr std::array<std::string_view, 13> kCodes = {"",   "b1", "i1", "i2", "i4", "i8", "u1",
                                                     "u2", "u4", "u8", "f2", "f4", "f8"};

/// The text of a key's value in the header, between `open` and `close`.
std::string_view HeaderValue(std::string_view header, std::string_view key, char open, char close) {
  const size_t at = header.find(key);
  const size_t start = at == std::string_view::npos ? at : header.find(open, at + key.size());
  const size_t end = start == std::string_view::npos ? start : header.find(close, start + 1);
  Require(end != std::string_view::npos, "the array's header has no {}", key);
  return header.substr(start + 1, end - start - 1);
}

int64_t ParseSize(std::string_view text) {
  int64_t size = -1;
  std::from_chars(text.data(), text.data() + text.size(), size);
  if (size < 0) Fail("{} is not a size", Quote(text));
  return size;
}

Tensor ReadStrings(const Shape& shape, std::string_view data, size_t width, bool is_unicode) {
  std::string text;
  std::vector<size_t> ends;
  for (int64_t i = 0; i < shape.elements(); ++i) {
    const size_t start = text.size();
    const std::string_view element = data.substr(i * width, width);
    if (!is_unicode) text += element;
    for (size_t at = 0; is_unicode && at < width; at += sizeof(int32_t)) {
      int32_t point = 0;
      std::memcpy(&point, element.data() + at, sizeof(point));
      Require(utf8proc_codepoint_valid(point), "{} is not a code point", point);
      std::array<uint8_t, 4> bytes{};
      text.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(point, bytes.data()));
    }
    while (text.size() > start && text.back() == '\0') text.pop_back();
    ends.push_back(text.size());
  }
  std::vector<std::string_view> strings(ends.size());
  for (size_t i = 0, start = 0; i < ends.size(); start = ends[i++])
    strings[i] = std::string_view(text).substr(start, ends[i] - start);
  return Tensor::Of(strings, shape);
}

Tensor FromColumnMajor(const Tensor& stored) {
  Tensor tensor = stored.Copy();
  const size_t element = SizeOf(stored.dtype());
  for (int64_t position = 0; position < stored.size(); ++position) {
    int64_t place = 0;
    int64_t rest = position;
    for (const int64_t size : stored.shape())
      place = place * size + std::exchange(rest, rest / size) % size;
    std::copy_n(stored.data() + position * element, element,
                tensor.mutable_data() + place * element);
  }
  return tensor.Copy();
}

Tensor ReadElements(std::string_view descr, const Shape& shape, std::string_view data,
                    const SharedBytes& file) {
  const std::string_view code = descr.substr(std::min<size_t>(1, descr.size()));
  const bool is_text = code.starts_with('S') || code.starts_with('U');
  const auto* known = std::find(kCodes.begin() + 1, kCodes.end(), code);
  if (descr.starts_with('>') || (!is_text && known == kCodes.end())) {
    Fail(ErrorCode::kUnsupported, "arrays of the type {} cannot be read{}", Quote(descr),
         code == "O" ? ": save strings with astype(str)" : "");
  }
  const size_t width =
      CheckedBytes(ParseSize(code.substr(1)), code[0] == 'U' ? sizeof(int32_t) : 1);
  Require(width > 0 && data.size() == CheckedBytes(shape.elements(), width),
          "{} bytes do not fit the shape {}", data.size(), shape);
  if (is_text) return ReadStrings(shape, data, width, code[0] == 'U');
  const auto dtype = static_cast<DType>(known - kCodes.begin());
  Require(dtype != DType::kBool ||
              data.find_first_not_of(std::string_view("\0\1", 2)) == std::string_view::npos,
          "a bool is neither 0 nor 1");
  const Tensor tensor = Tensor::Borrow(dtype, shape, data.data(), file.data);
  return reinterpret_cast<uintptr_t>(data.data()) % width == 0 ? tensor : tensor.Copy();
}

}  // namespace

Tensor ReadNpy(const SharedBytes& file) {
  std::string_view bytes = file.view();
  Require(bytes.size() >= 12 && bytes.starts_with(kMagic), "it is not a NumPy array");
  const size_t length_size = bytes[kMagic.size()] == 1 ? 2 : 4;
  uint32_t length = 0;
  std::memcpy(&length, bytes.data() + kMagic.size() + 2, length_size);
  bytes.remove_prefix(kMagic.size() + 2 + length_size);
  Require(length <= bytes.size(), "the array is cut short");
  const std::string_view header = bytes.substr(0, length);
  Shape shape;
  for (const std::string_view size : Split(HeaderValue(header, "'shape'", '(', ')'), ','))
    shape.push_back(ParseSize(TrimSpace(size)));
  const Tensor tensor =
      ReadElements(HeaderValue(header, "'descr'", '\'', '\''), shape, bytes.substr(length), file);
  return TrimSpace(HeaderValue(header, "'fortran_order'", ':', ',')) == "True"
             ? FromColumnMajor(tensor)
             : tensor;
}

std::string WriteNpy(const Tensor& tensor) {
  const bool is_text = tensor.dtype() == DType::kString;
  size_t width = 1;
  for (int64_t i = 0; is_text && i < tensor.size(); ++i)
    width = std::max(width, tensor.values<std::string_view>()[i].size());
  std::string sizes;
  for (const int64_t size : tensor.shape()) sizes += fmt::format("{},", size);
  std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}",
                  is_text ? fmt::format("|S{}", width)
                          : fmt::format("<{}", kCodes[static_cast<size_t>(tensor.dtype())]),
                  sizes);
  constexpr size_t kBeforeHeader = kMagic.size() + 4;
  while ((kBeforeHeader + header.size() + 1) % kAlignment != 0) header += ' ';
  header += '\n';
  std::string file = std::string(kMagic) + '\1' + '\0' + static_cast<char>(header.size()) +
                     static_cast<char>(header.size() >> 8U) + header;
  if (!is_text)
    return file.append(reinterpret_cast<const char*>(tensor.data()), tensor.byte_size());
  for (const std::string_view text : tensor.values<std::string_view>())
    file.append(text).append(width - text.size(), '\0');
  return file;
}

}  // namespace coppice
