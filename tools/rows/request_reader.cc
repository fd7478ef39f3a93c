#include <optional>
#include <utility>

#include "runtime/table/placement.h"
#include "runtime/table/typed_table.h"
#include "tools/rows/rows.h"
#include "tools/text/request.h"

namespace coppice {
namespace {

class RequestReader : public RowReader {
 public:
  RequestReader(NamedValues values, const ReadOptions& options)
      : header_(TableOf(values).header), batch_(Batch{std::move(values)}) {
    for (const size_t place : PlaceColumns(header_, {}, options.keep, options.note).kept)
      batch_->kept.push_back(batch_->values.at(header_.names[place]).tensor);
  }

  Header ReadHeader(const std::vector<std::string>& /*expected*/) override { return header_; }
  bool has_rows() const override { return false; }
  void Start(std::vector<InputColumn> /*columns*/) override {}

  Loader Next() override {
    if (!batch_) return nullptr;
    return [batch = *std::exchange(batch_, std::nullopt)] { return batch; };
  }

 private:
  Header header_;
  std::optional<Batch> batch_;
};

}  // namespace

std::unique_ptr<RowReader> OpenRequest(std::string_view text, const ReadOptions& options) {
  CheckUtf8(text, 1);
  return std::make_unique<RequestReader>(ReadRequest(text), options);
}

}  // namespace coppice
