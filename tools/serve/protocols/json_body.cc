#include "tools/serve/protocols/json_body.h"

#include "runtime/values/text.h"
#include "tools/text/non_finite.h"

namespace coppice::serve {

struct JsonBody::Parser {
  static constexpr size_t kMostDepth = 32;
  static constexpr size_t kSharedBytes = 32 << 10;

  explicit Parser(size_t capacity) {
    if (parser.allocate(capacity, kMostDepth) != simdjson::SUCCESS) throw std::bad_alloc();
  }

  simdjson::error_code Parse(std::string text, JsonValue& root) {
    const size_t size = text.size();
    padded = std::move(text);
    padded.append(simdjson::SIMDJSON_PADDING, ' ');
    return parser.parse(padded.data(), size, /*realloc_if_needed=*/false).get(root);
  }

  simdjson::dom::parser parser;
  std::string padded;
};

JsonBody::JsonBody(std::string_view text) {
  thread_local Parser shared(Parser::kSharedBytes);
  if (text.size() > Parser::kSharedBytes) own_ = std::make_unique<Parser>(text.size());
  Parser& chosen = own_ != nullptr ? *own_ : shared;
  JsonValue root;
  simdjson::error_code error =
      chosen.Parse(QuoteNonFinite(WithoutByteOrderMark(text), kBareNan), root);
  if (error != simdjson::SUCCESS) error = chosen.Parse(QuoteLongIntegers(chosen.padded), root);
  Require(error != simdjson::NUMBER_ERROR,
          "the body has a number that is malformed or out of range");
  Require(error != simdjson::DEPTH_ERROR, "the body nests more than {} deep", Parser::kMostDepth);
  if (error != simdjson::SUCCESS) {
    Fail("the body is not JSON ({}); CSV, JSON Lines and Arrow need their Content-Type",
         simdjson::error_message(error));
  }
  root_ = JsonAs<simdjson::dom::object>(root, "the body");
}

JsonBody::~JsonBody() = default;

}  // namespace coppice::serve
