#include "runtime/table/arrow/write_table.h"

#include <utf8proc.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "runtime/fail.h"
#include "runtime/table/arrow/formats.h"
#include "runtime/table/batches.h"

namespace coppice {
namespace {

Tensor NarrowOffsets(std::span<const int64_t> offsets) {
  if (!std::in_range<int32_t>(offsets.back()))
    Fail(ErrorCode::kLimit, "{} items or bytes do not fit one Arrow array: send smaller batches",
         offsets.back());
  return Tensor::Of(std::vector<int32_t>(offsets.begin(), offsets.end()));
}

void RequireUtf8(std::string_view text) {
  for (size_t at = 0; at < text.size();) {
    int32_t point = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data() + at),
                                       static_cast<int64_t>(text.size() - at), &point);
    if (size < 0)
      Fail(ErrorCode::kUnsupported, "{} is not UTF-8, as Arrow's strings must be", Quote(text));
    at += size;
  }
}

std::vector<Tensor> BuffersOf(const Tensor& flat) {
  if (flat.dtype() == DType::kBool) {
    Tensor bits(DType::kUInt8, {(flat.size() + 7) / 8});
    for (int64_t i = 0; i < flat.size(); ++i)
      bits.mutable_values<uint8_t>()[i / 8] |= (flat.values<bool>()[i] ? 1U : 0U) << i % 8;
    return {bits};
  }
  if (flat.dtype() != DType::kString) return {flat.Copy()};
  std::vector<int64_t> ends = {0};
  for (const std::string_view text : flat.values<std::string_view>())
    ends.push_back(ends.back() + std::ssize(text));
  const Tensor offsets = NarrowOffsets(ends);
  Tensor bytes(DType::kUInt8, {ends.back()});
  char* next = reinterpret_cast<char*>(bytes.mutable_data());
  for (const std::string_view text : flat.values<std::string_view>()) {
    RequireUtf8(text);
    next = std::ranges::copy(text, next).out;
  }
  return {offsets, bytes};
}

ArrowColumn ListsOf(ArrowColumn items, std::span<const int64_t> splits) {
  return {"item", "+l", std::ssize(splits) - 1, {NarrowOffsets(splits)}, {std::move(items)}};
}

/// What stands behind an exported schema or array. A consumer may move a child out and keep it.
template <typename Exported>
struct Backing {
  explicit Backing(const ArrowColumn& column)
      : name(column.name),
        format(column.format),
        buffers(column.buffers),
        children(column.children.size()) {
    for (Exported& child : children) child_pointers.push_back(&child);
  }
  Backing(const Backing&) = delete;
  Backing& operator=(const Backing&) = delete;
  ~Backing() {
    for (Exported& child : children) {
      if (child.release != nullptr) child.release(&child);
    }
  }

  static std::unique_ptr<Backing> WithChildren(const ArrowColumn& column) {
    auto backing = std::make_unique<Backing>(column);
    for (size_t i = 0; i < column.children.size(); ++i)
      column.children[i].Export(&backing->children[i]);
    return backing;
  }

  static void Release(Exported* exported) {
    delete static_cast<Backing*>(exported->private_data);
    exported->release = nullptr;
  }

  std::string name;
  std::string format;
  std::vector<Tensor> buffers;
  std::vector<const void*> buffer_pointers = {nullptr};
  std::vector<Exported> children;
  std::vector<Exported*> child_pointers;
};

}  // namespace

bool ArrowColumn::HasTypeOf(const ArrowColumn& other) const {
  return format == other.format &&
         std::ranges::equal(children, other.children, &ArrowColumn::HasTypeOf);
}

void ArrowColumn::Export(ArrowSchema* out) const {
  Backing<ArrowSchema>* const backing = Backing<ArrowSchema>::WithChildren(*this).release();
  backing->buffers.clear();
  *out = {.format = backing->format.c_str(),
          .name = backing->name.c_str(),
          .metadata = nullptr,
          .flags = format == "+s" ? 0 : ARROW_FLAG_NULLABLE,
          .n_children = std::ssize(children),
          .children = backing->child_pointers.data(),
          .dictionary = nullptr,
          .release = Backing<ArrowSchema>::Release,
          .private_data = backing};
}

void ArrowColumn::Export(ArrowArray* out) const {
  auto backing = Backing<ArrowArray>::WithChildren(*this);
  for (const Tensor& buffer : buffers) backing->buffer_pointers.push_back(buffer.data());
  *out = {.length = length,
          .null_count = 0,
          .offset = 0,
          .n_buffers = std::ssize(backing->buffer_pointers),
          .n_children = std::ssize(children),
          .buffers = backing->buffer_pointers.data(),
          .children = backing->child_pointers.data(),
          .dictionary = nullptr,
          .release = Backing<ArrowArray>::Release,
          .private_data = backing.release()};
}

ArrowColumn ToArrow(std::string name, const Value& value, const Shape& declared) {
  if (value.layout == Layout::kSparse)
    return ToArrow(std::move(name), AsRagged(value), Shape::Unknown());
  const Tensor& tensor = value.tensor;
  const bool is_declared = value.layout == Layout::kDense && declared.rank() == tensor.rank();
  const bool is_plain = is_declared && declared.rank() == 2 && declared[1] == 1;
  ArrowColumn column = {"item", {ArrowLetter(tensor.dtype())}, tensor.size(), BuffersOf(tensor)};
  for (int axis = tensor.rank() - 1; axis > 0 && !is_plain; --axis) {
    const int64_t lists = tensor.shape().First(axis).elements();
    if (is_declared && declared[axis] != Shape::kUnknown) {
      column = {"item", fmt::format("+w:{}", tensor.dim(axis)), lists, {}, {std::move(column)}};
    } else {
      column = ListsOf(std::move(column), EvenSplits(lists, tensor.dim(axis)));
    }
  }
  for (auto level = value.structure.rbegin(); level != value.structure.rend(); ++level)
    column = ListsOf(std::move(column), level->values<int64_t>());
  column.name = std::move(name);
  return column;
}

ArrowColumn RepeatedToArrow(std::string name, const Tensor& value, int64_t rows) {
  const Tensor one_row = value.Reshaped(value.shape().WithInserted(0, 1));
  return ToArrow(std::move(name), SelectRows(one_row, std::vector<int64_t>(rows)), one_row.shape());
}

}  // namespace coppice
