// Any equation of one or two operands is a stack of matrix products: each operand's elements are
// first put in the order that the product needs, and the product's then in that of the result.

#include <algorithm>
#include <array>
#include <string>

#include "ops/math/gemm_of.h"
#include "ops/math/types.h"

namespace coppice {
namespace {

/// The labels of one tensor's dimensions, such as "...ij".
struct Subscripts {
  Subscripts() = default;
  explicit Subscripts(std::string_view text) : letters(text), ellipsis_at(text.find("...")) {
    if (has_ellipsis()) letters.erase(ellipsis_at, 3);
    const auto is_label = [](char c) { return c > ' ' && c <= '~' && c != '.' && c != ','; };
    Require(std::ranges::all_of(letters, is_label), "{} is not a list of labels", Quote(text));
  }

  bool has_ellipsis() const { return ellipsis_at != std::string::npos; }
  int named() const { return static_cast<int>(letters.size()); }

  /// A label for each dimension. Those of the ellipsis are numbered from its end, as they
  /// broadcast.
  Shape Labels(int ellipsis_rank) const {
    Shape labels;
    for (size_t i = 0; i <= letters.size(); ++i) {
      for (int left = i == ellipsis_at ? ellipsis_rank : 0; left > 0;) labels.push_back(--left);
      if (i < letters.size()) labels.push_back(letters[i]);
    }
    return labels;
  }

  std::string letters;
  size_t ellipsis_at = std::string::npos;
};

struct Equation {
  explicit Equation(const NodeInfo& node) {
    const std::string_view text = node.attr<std::string>("equation");
    const size_t arrow = text.find("->");
    const size_t comma = text.substr(0, arrow).find(',');
    const bool has_two = comma != std::string_view::npos;
    Require(arrow != std::string_view::npos && node.input_count() == (has_two ? 2 : 1),
            "the equation {} must have '->', and name each of one or two inputs", Quote(text));
    operands[0] = Subscripts(text.substr(0, std::min(comma, arrow)));
    if (has_two) operands[1] = Subscripts(text.substr(comma + 1, arrow - comma - 1));
    result = Subscripts(text.substr(arrow + 2));
    for (const char label : result.letters) {
      Require(std::ranges::count(result.letters, label) == 1 &&
                  (operands[0].letters + operands[1].letters).find(label) != std::string::npos,
              "the result's label {} must come from an input, and only once", label);
    }
  }

  /// A lone operand is multiplied by a scalar 1.
  std::array<Subscripts, 2> operands;
  Subscripts result;
};

/// One loop of a copy that reorders elements.
struct CopyLoop {
  int64_t size;
  int64_t stride;
};

template <typename T>
T* CopyInLoops(const T* from, std::span<const CopyLoop> loops, T* to) {
  if (loops.empty()) return std::copy_n(from, 1, to);
  for (int64_t i = 0; i < loops[0].size; ++i, from += loops[0].stride) {
    if (loops.size() == 1) {
      *to++ = *from;
    } else {
      to = CopyInLoops(from, loops.subspan(1), to);
    }
  }
  return to;
}

/// An equation with the sizes of its labels, which may be unknown until a run.
class Contraction {
 public:
  Contraction(const Equation& equation, const std::array<Shape, 2>& shapes) {
    int most_unnamed = 0;
    for (size_t i = 0; i < shapes.size(); ++i) {
      const Subscripts& given = equation.operands[i];
      const int unnamed = shapes[i].has_rank() ? shapes[i].rank() - given.named() : 0;
      Require(unnamed == 0 || (unnamed > 0 && given.has_ellipsis()),
              "the labels {} do not fit the shape {}", given.letters, shapes[i]);
      most_unnamed = std::max(most_unnamed, unnamed);
      const Shape labels = given.Labels(unnamed);
      for (int axis = 0; axis < labels.rank(); ++axis) Bind(labels[axis], i, shapes[i], axis);
    }
    Require(most_unnamed == 0 || equation.result.has_ellipsis(),
            "the result needs an ellipsis, as an input's stands for some dimensions");
    result_labels_ = equation.result.Labels(most_unnamed);
  }

  Shape ResultShape() const {
    Shape shape;
    for (const int64_t name : result_labels_) shape.push_back(labels_[Find(name)].size);
    return shape;
  }

  template <typename T>
  void Run(Context& context, Gemm<T> gemm) {
    const std::span<T> result = context.Allocate<T>(0, ResultShape());
    const int64_t depth = SizeOfRole(kDepth);
    if (result.empty() || depth == 0) return void(std::ranges::fill(result, 0));
    const T one = 1;
    const T* second = context.input_count() > 1 ? context.input(1).values<T>().data() : &one;
    const T* a = Arrange(context, context.input(0).values<T>().data(), 0, {kStack, kRow, kDepth});
    const T* b = Arrange(context, second, 1, {kStack, kDepth, kColumn});
    const std::span<T> product = context.Scratch<T>(std::ssize(result));
    const int64_t rows = SizeOfRole(kRow);
    const int64_t columns = SizeOfRole(kColumn);
    const int64_t block_size =
        Context::BlockSize(static_cast<double>(depth) * static_cast<double>(columns) / 16);
    context.ForEachBlock(std::ssize(result) / columns, block_size, [&](Block block) {
      for (int64_t row = block.begin, end = 0; row < block.end; row = end) {
        const int64_t matrix = row / rows;
        end = std::min(block.end, (matrix + 1) * rows);
        gemm(a + row * depth, b + matrix * depth * columns, &product[row * columns], end - row,
             depth, columns);
      }
    });
    CopyInLoops(product.data(), LoopsOfResult(), result.data());
  }

 private:
  static constexpr int kMostLabels = 2 * Shape::kMaxRank;
  enum Role : uint8_t { kStack, kRow, kColumn, kDepth };

  struct Label {
    int64_t name = 0;
    int64_t size = 0;
    std::array<bool, 2> is_in = {};
    /// 0 where an operand is repeated. A label that it has twice walks a diagonal.
    std::array<int64_t, 2> strides = {};
  };

  std::span<const Label> labels() const { return {labels_.data(), count_}; }
  size_t Find(int64_t name) const {
    const std::span<const Label> all = labels();
    return std::ranges::find(all, name, &Label::name) - all.begin();
  }

  void Bind(int64_t name, size_t operand, const Shape& shape, int axis) {
    const int64_t size = shape[axis];
    if (Find(name) == count_) labels_[count_++] = {name, size};
    Label& label = labels_[Find(name)];
    const bool broadcasts = name < Shape::kMaxRank;
    if (broadcasts ? label.size == 1 || (label.size < 0 && size != 1) : label.size < 0)
      label.size = size;
    Require(size == label.size || size < 0 || (broadcasts && size == 1),
            "dimension {} of the shape {} must be {}", axis, shape, label.size);
    label.is_in[operand] = true;
    if (size > 1) label.strides[operand] += shape.From(axis + 1).elements();
  }

  Role RoleOf(const Label& label) const {
    if (std::ranges::count(result_labels_, label.name) == 0) return kDepth;
    if (label.is_in[0] && label.is_in[1]) return kStack;
    return label.is_in[0] ? kRow : kColumn;
  }

  int64_t SizeOfRole(Role role) const {
    int64_t size = 1;
    for (const Label& label : labels()) {
      if (RoleOf(label) == role) size = Shape{size, label.size}.elements();
    }
    return size;
  }

  template <typename T>
  const T* Arrange(Context& context, const T* elements, size_t operand,
                   const std::array<Role, 3>& roles) {
    size_t count = 0;
    Shape sizes;
    for (const Role role : roles) {
      sizes.push_back(SizeOfRole(role));
      for (const Label& label : labels()) {
        if (RoleOf(label) == role) loops_[count++] = {label.size, label.strides[operand]};
      }
    }
    T* arranged = context.Scratch<T>(sizes.elements()).data();
    CopyInLoops(elements, {loops_.data(), count}, arranged);
    return arranged;
  }

  std::span<const CopyLoop> LoopsOfResult() {
    int64_t stride = 1;
    for (const Role role : {kColumn, kRow, kStack}) {
      for (size_t i = count_; i-- > 0;) {
        const Label& label = labels_[i];
        if (RoleOf(label) != role) continue;
        const auto axis = std::ranges::find(result_labels_, label.name) - result_labels_.begin();
        loops_[axis] = {label.size, stride};
        stride *= label.size;
      }
    }
    return {loops_.data(), static_cast<size_t>(result_labels_.rank())};
  }

  std::array<Label, kMostLabels> labels_;
  size_t count_ = 0;
  Shape result_labels_;
  std::array<CopyLoop, kMostLabels> loops_{};
};

Kernel MakeEinsum(const NodeInfo& node) {
  return Dispatch(WideNumbers(), node.input(0).dtype, [&]<typename T>() -> Kernel {
    return [equation = Equation(node), gemm = GemmOf<T>()](Context& context) {
      const Shape second = context.input_count() > 1 ? context.input(1).shape() : Shape();
      Contraction(equation, {context.input(0).shape(), second}).Run(context, gemm);
    };
  });
}

void EinsumShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const Equation equation(node);
  const std::array shapes = {node.input(0).shape,
                             node.input_count() > 1 ? node.input(1).shape : Shape()};
  for (size_t i = 0; i < shapes.size(); ++i) {
    if (!shapes[i].has_rank() && equation.operands[i].has_ellipsis()) return;
  }
  outputs[0].shape = Contraction(equation, shapes).ResultShape();
}

/// The result's first label must lead each input that has rows, and be nowhere else.
bool ContractsWithinRows(const NodeInfo& node) {
  const Equation equation(node);
  const int rank = node.output(0).shape.rank();
  if (rank < 1) return false;
  const int64_t row_label = equation.result.Labels(rank - equation.result.named())[0];
  for (int i = 0; i < node.input_count(); ++i) {
    const Subscripts& given = equation.operands[i];
    const Shape labels = given.Labels(node.input(i).shape.rank() - given.named());
    if (std::ranges::count(labels, row_label) != (node.by_row(i) ? 1 : 0)) return false;
    if (node.by_row(i) && labels[0] != row_label) return false;
  }
  return true;
}

}  // namespace

void RegisterEinsum(Registry& registry) {
  registry.Add({
      .name = "Einsum",
      .summary = "Multiplies, sums and transposes one or two tensors by an equation such as "
                 "'ij,jk->ik'.",
      .inputs = "inputs: N * T",
      .outputs = "output: T",
      .attrs = "equation: string, N: int >= 1, T: numeric",
      .cost = 4,
      .shape = EinsumShape,
      .rows = ContractsWithinRows,
      .kernel = MakeEinsum,
      .expand = Widen,
  });
}

}  // namespace coppice
