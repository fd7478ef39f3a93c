#include <array>
#include <cmath>

#include "tests/support/testing.h"

namespace coppice {
namespace {

Tensor Int64s(std::initializer_list<int64_t> values) { return Tensor::Of(values); }

TEST(Shape, CountsElements) {
  EXPECT_EQ(Shape().elements(), 1);
  EXPECT_EQ(Shape({2, 3}).elements(), 6);
  EXPECT_EQ(Shape({int64_t{1} << 40, 0}).elements(), 0);
  EXPECT_EQ(Shape({2, -1}).elements(), Shape::kUnknown);
  EXPECT_EQ(Shape::Unknown().elements(), Shape::kUnknown);
  EXPECT_TRUE(Fails([] { Shape({int64_t{1} << 40, int64_t{1} << 40}).elements(); },
                    "too many elements", ErrorCode::kLimit));
}

TEST(Shape, IsCutAndJoined) {
  const Shape shape = {2, 3, 4};
  EXPECT_EQ(shape.With(1, 7), Shape({2, 7, 4}));
  EXPECT_EQ(shape.WithInserted(3, 7), Shape({2, 3, 4, 7}));
  EXPECT_EQ(shape.Without(0), Shape({3, 4}));
  EXPECT_EQ(shape.From(2).Then(shape.First(1)), Shape({4, 2}));
  EXPECT_EQ(Shape::Unknown().WithInserted(0, 1), Shape::Unknown());
  EXPECT_TRUE(Fails([&] { shape[3]; }, "[2, 3, 4] has no dimension 3"));
  EXPECT_TRUE(Fails([&] { (void)shape.Then(shape).Then(shape); }, "rank", ErrorCode::kLimit));
}

TEST(Shape, UnknownSizesSuitAny) {
  EXPECT_TRUE(Shape({-1, 3}).IsCompatibleWith({2, -1}));
  EXPECT_TRUE(Shape::Unknown().IsCompatibleWith({2}));
  EXPECT_FALSE(Shape({-1, 3}).IsCompatibleWith({2, 4}));
  EXPECT_FALSE(Shape({-1}).IsCompatibleWith({2, 1}));
}

TEST(Tensor, ChecksTypeAndSize) {
  const Tensor tensor = Tensor::Of({1, 2, 3, 4}, {2, 2});
  EXPECT_EQ(Tensor(DType::kInt32, {2}), Tensor::Of({0, 0}));
  EXPECT_TRUE(Fails([&] { tensor.values<float>(); }, "expected float32 values, got int32"));
  EXPECT_TRUE(Fails([&] { tensor.item<int32_t>(); }, "expected one value"));
  EXPECT_TRUE(Fails([&] { tensor.Reshaped({3}); }, "4 values do not fit the shape [3]"));
  EXPECT_TRUE(Fails([&] { tensor.Rows(1, 3); }, "has no rows 1 to 3"));
  EXPECT_TRUE(Fails([] { Tensor(DType::kInt32, {-1}); }, "cannot have the shape [-1]"));
}

TEST(Tensor, ViewsShareElementsAndKeepThemAlive) {
  Tensor whole = Tensor::Of({1, 2, 3, 4, 5, 6}, {3, 2});
  const Tensor rows = whole.Rows(1, 3);
  EXPECT_EQ(rows.data(), whole.data() + 2 * sizeof(int32_t));
  EXPECT_EQ(rows.Owning().data(), rows.data());
  whole = Tensor();
  EXPECT_EQ(rows.Reshaped({4}), Tensor::Of({3, 4, 5, 6}));
}

TEST(Tensor, OwningCopiesBorrowedStrings) {
  std::string text = "Adelie";
  const std::array<std::string_view, 2> views = {text, ""};
  const Tensor borrowed = Tensor::Borrow(DType::kString, {2}, views.data());
  const Tensor owning = borrowed.Owning();
  text[0] = 'O';
  EXPECT_EQ(borrowed, Tensor::Of({"Odelie", ""}));
  EXPECT_EQ(owning, Tensor::Of({"Adelie", ""}));
}

TEST(Tensor, ComparesBits) {
  EXPECT_EQ(Tensor::Scalar(NAN), Tensor::Scalar(NAN));
  EXPECT_NE(Tensor::Scalar(0.F), Tensor::Scalar(-0.F));
  EXPECT_NE(Tensor::Scalar(0.F), Tensor::Scalar(0));
  EXPECT_NE(Tensor::Scalar(1), Tensor::Of({1}));
}

TEST(Value, SparsePartsMustFit) {
  const auto type = [](const Tensor& indices) {
    return Value::Sparse(indices.Reshaped({indices.size() / 2, 2}), Tensor::Of({"a", "b"}),
                         Int64s({2, 3}))
        .Type();
  };
  EXPECT_EQ(ToString(type(Int64s({0, 2, 1, 0}))), "sparse string [2, 3]");
  EXPECT_TRUE(Fails([&] { type(Int64s({0, 3, 1, 0})); }, "index 3 is outside dimension 1"));
  EXPECT_TRUE(Fails([&] { type(Int64s({0, 0})); }, "do not fit values [2]"));
}

TEST(Value, RaggedPartsMustFit) {
  const auto type = [](const std::vector<Tensor>& splits) {
    return Value::Ragged(Tensor::Of({1.F, 2.F, 3.F}), splits).Type();
  };
  EXPECT_EQ(ToString(type({Int64s({0, 2}), Int64s({0, 0, 3})})), "ragged float32 [1, -1, -1]");
  EXPECT_TRUE(Fails([&] { type({Int64s({0, 4, 3})}); }, "rises from 0 to 3"));
  EXPECT_TRUE(Fails([&] { type({}); }, "needs row splits"));
}

}  // namespace
}  // namespace coppice
