#include "tools/serve/http/message.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>

#include "runtime/fail.h"
#include "runtime/values/text.h"
#include "tools/rows/row_writer.h"
#include "tools/text/json_writer.h"

namespace coppice::serve {

bool EqualInAnyCase(std::string_view first, std::string_view second) {
  const auto lower = [](char byte) { return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte; };
  return std::ranges::equal(first, second, {}, lower, lower);
}

std::string_view HttpFields::Find(std::string_view name) const {
  for (const auto& [key, value] : pairs) {
    if (EqualInAnyCase(key, name)) return value;
  }
  return {};
}

std::vector<std::string> HttpFields::FindAll(std::string_view name) const {
  std::vector<std::string> values;
  for (const auto& [key, value] : pairs) {
    if (EqualInAnyCase(key, name)) values.emplace_back(value);
  }
  return values;
}

HttpResponse ErrorResponse(HttpStatus status, std::string_view message) {
  return {.body = R"({"error": )" + JsonString(Printable(message)) + "}\n", .status = status};
}

std::string DescribeLargeBody(int64_t max_body_bytes) {
  return fmt::format("the body is larger than --max-body-bytes, which is {}", max_body_bytes);
}

void Decompress(HttpRequest& request, int64_t max_body_bytes) {
  const std::string encoding = Lowercase(request.headers.Find("Content-Encoding"));
  if (encoding.empty() || encoding == "identity") return;
  if (encoding != "gzip" && encoding != "deflate")
    throw HttpError(kWrongMediaType, "Content-Encoding is gzip or deflate, not " + Quote(encoding));
  constexpr int kEitherHeader = 32;
  z_stream stream = {};
  if (inflateInit2(&stream, MAX_WBITS + kEitherHeader) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> ending(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<Bytef*>(request.body.data());
  stream.avail_in = request.body.size();
  std::string body;
  for (int status = Z_OK; status != Z_STREAM_END;) {
    std::array<char, 1 << 16> piece;
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = piece.size();
    status = inflate(&stream, Z_NO_FLUSH);
    Require(status == Z_OK || (status == Z_STREAM_END && stream.avail_in == 0),
            "the body is not one whole {} stream", encoding);
    if (std::ssize(body.append(piece.data(), piece.size() - stream.avail_out)) > max_body_bytes)
      throw HttpError(kTooLarge, DescribeLargeBody(max_body_bytes));
  }
  request.body = std::move(body);
}

}  // namespace coppice::serve
