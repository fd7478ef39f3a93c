#include "coppice/tensor.h"

#include <cstring>

#include "runtime/fail.h"
#include "runtime/values/memory.h"

namespace coppice {

Tensor::Tensor(DType dtype, const Shape& shape) : dtype_(dtype) {
  Point(nullptr, shape);
  const size_t bytes = CheckedBytes(size_, SizeOf(dtype));
  std::shared_ptr<std::byte> elements = AllocateShared(bytes);
  data_ = elements.get();
  owner_ = std::move(elements);
  if (dtype == DType::kString) {
    std::ranges::fill(mutable_values<std::string_view>(), "");
  } else {
    std::memset(mutable_data(), 0, bytes);
  }
}

Tensor Tensor::Reshaped(const Shape& shape) const {
  Tensor reshaped = Borrow(dtype_, shape, data_, owner_);
  reshaped.CheckSize(size_);
  return reshaped;
}

Tensor Tensor::Rows(int64_t begin, int64_t end) const {
  Require(0 <= begin && begin <= end && end <= dim(0), "the shape {} has no rows {} to {}", shape_,
          begin, end);
  const size_t offset = begin == 0 ? 0 : byte_size() / dim(0) * begin;
  return Borrow(dtype_, shape_.With(0, end - begin), data_ + offset, owner_);
}

Tensor Tensor::Copy() const {
  size_t text_size = 0;
  if (dtype_ == DType::kString) {
    for (const std::string_view text : values<std::string_view>()) text_size += text.size();
  }
  const std::shared_ptr<std::byte> block = AllocateShared(byte_size() + text_size);
  std::copy_n(data_, byte_size(), block.get());
  Tensor copy = Borrow(dtype_, shape_, block.get(), block);
  if (dtype_ == DType::kString) {
    char* next = reinterpret_cast<char*>(block.get() + byte_size());
    for (std::string_view& text : copy.mutable_values<std::string_view>()) {
      text = {next, text.copy(next, text.size())};
      next += text.size();
    }
  }
  return copy;
}

bool Tensor::operator==(const Tensor& other) const {
  if (dtype_ != other.dtype_ || shape_ != other.shape_) return false;
  if (size_ == 0 || data_ == other.data_) return true;
  if (dtype_ != DType::kString) return std::memcmp(data_, other.data_, byte_size()) == 0;
  return std::ranges::equal(values<std::string_view>(), other.values<std::string_view>());
}

void Tensor::CheckSize(int64_t given) const {
  Require(given == size_, "{} values do not fit the shape {}", given, shape_);
}

void Tensor::FailType(DType wanted) const { Fail("expected {} values, got {}", wanted, dtype_); }

void Tensor::FailNotOne() const { Fail("expected one value, got the shape {}", shape_); }

void Tensor::FailShape(const Shape& shape) { Fail("a tensor cannot have the shape {}", shape); }

}  // namespace coppice
