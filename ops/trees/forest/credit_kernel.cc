// The kernel of credit_layout.h.

#include "ops/common/simd_dispatch.h"
#include "ops/trees/forest/credit_layout.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/trees/forest/credit_kernel.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace coppice::forests::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// One tree's passes. For each split and point, a vector holds first the chance of reaching the
/// split, and then how far the mean below it is from its mean with no player known.
template <typename V, bool Lone>
class TreeCredits {
  using Layout = CreditLayout<V>;
  using Fork = typename Layout::Fork;
  using Gains = typename Layout::Gains;
  using Tag = hn::ScalableTag<V>;
  using Vector = hn::Vec<Tag>;
  static constexpr size_t kLanes = hn::MaxLanes(Tag());

 public:
  HWY_INLINE TreeCredits(const typename Layout::Tree& tree, const V* channels, V* scratch)
      : channels_(channels),
        padded_(hwy::RoundUpTo(tree.points, kLanes)),
        size_(Lone ? padded_ : tree.points * kLanes),
        followed_(scratch),
        nodes_(followed_ + 2 * (tree.splits + size_t{1}) * kLanes),
        chances_(nodes_ + (tree.splits + size_t{1}) * size_) {}

  /// For each prior and point: the chance that the player is known, and its weighted slope.
  HWY_INLINE void FindChances(const V* priors, size_t count, const V* points,
                              const V* weights) const {
    V* out = chances_;
    for (const V* prior = priors; prior < priors + count; ++prior, out += 2 * padded_) {
      for (size_t i = 0; i < padded_; i += kLanes) {
        const Vector t = Load(points + i);
        const Vector scale = hn::Div(Set(1), hn::MulAdd(Set(*prior), hn::Sub(Set(1), t), t));
        Store(hn::Mul(t, scale), out + i);
        Store(hn::Mul(hn::Mul(Load(weights + i), scale), hn::Mul(Set(*prior), scale)),
              out + padded_ + i);
      }
    }
  }

  /// `forks` and `gains` start with those of split 1.
  HWY_INLINE void Add(const typename Layout::Tree& tree, const Fork* forks, const Gains* gains,
                      V* totals) const {
    const size_t first_twig = tree.first_twig;
    Store(Set(1), followed_);
    Fill(1, Set(1));
    for (size_t i = 1; i < first_twig; ++i) Descend(i, forks[i - 1]);
    Fill(0, hn::Zero(Tag()));
    for (size_t i = first_twig, last = tree.splits; i <= last; ++i)
      Turn(i, forks[i - 1], gains[i - 1], totals);
    for (size_t i = first_twig - 1; i > 0; --i) Ascend(i, forks[i - 1], gains[i - 1], totals);
  }

 private:
  static HWY_INLINE Vector Set(V value) { return hn::Set(Tag(), value); }
  static HWY_INLINE Vector Load(const V* from) { return hn::Load(Tag(), from); }
  static HWY_INLINE void Store(Vector values, V* to) { hn::Store(values, Tag(), to); }

  static HWY_INLINE Vector AtPoint(const V* list, size_t point) {
    return Lone ? Load(list + point) : Set(list[point]);
  }

  HWY_INLINE V* Node(size_t number) const { return nodes_ + number * size_; }
  /// 1 for rows that take this edge and the earlier ones of its player, and otherwise 0.
  HWY_INLINE V* Followed(size_t edge) const { return followed_ + edge * kLanes; }
  HWY_INLINE const V* Chances(const Fork& fork) const {
    return chances_ + fork.prior * 2 * padded_;
  }

  HWY_INLINE void Fill(size_t number, Vector value) const {
    for (size_t i = 0; i < size_; i += kLanes) Store(value, Node(number) + i);
  }

  HWY_INLINE auto GoRight(const Fork& fork) const {
    return hn::Gt(Load(channels_ + fork.channel * kLanes), Set(fork.level));
  }

  HWY_INLINE void Descend(size_t number, const Fork& fork) const {
    const Vector here = Load(Followed(fork.earlier_edge));
    const Vector right = hn::IfThenElseZero(GoRight(fork), here);
    const Vector left = hn::Sub(here, right);
    const Vector left_share = Set(fork.left_share);
    const Vector right_share = Set(fork.right_share);
    // How the shares change if the player is known.
    const Vector left_change = hn::NegMulAdd(here, left_share, left);
    const Vector right_change = hn::NegMulAdd(here, right_share, right);
    const V* chances = Chances(fork);
    const V* node = Node(number);
    V* left_node = Node(fork.left);
    V* right_node = Node(fork.right);
    Store(left, Followed(2 * number));
    Store(right, Followed(2 * number + 1));
    ForEachPoint([&](size_t i, size_t point) HWY_ATTR {
      const Vector known = AtPoint(chances, point);
      const Vector reached = Load(node + i);
      Store(hn::Mul(reached, hn::MulAdd(known, left_change, left_share)), left_node + i);
      Store(hn::Mul(reached, hn::MulAdd(known, right_change, right_share)), right_node + i);
    });
  }

  /// Both passes for a twig, below which nothing depends on the point.
  HWY_INLINE void Turn(size_t number, const Fork& fork, const Gains& gains, V* totals) const {
    const Vector gain = hn::Mul(Load(Followed(fork.earlier_edge)),
                                hn::IfThenElse(GoRight(fork), Set(gains.right), Set(gains.left)));
    const V* chances = Chances(fork);
    V* node = Node(number);
    V* total = totals + fork.player * kLanes;
    Vector weight = hn::Zero(Tag());
    ForEachPoint([&](size_t i, size_t point) HWY_ATTR {
      weight = hn::MulAdd(Load(node + i), AtPoint(chances + padded_, point), weight);
      Store(hn::Mul(AtPoint(chances, point), gain), node + i);
    });
    Store(hn::MulAdd(weight, gain, Load(total)), total);
  }

  HWY_INLINE void Ascend(size_t number, const Fork& fork, const Gains& gains, V* totals) const {
    const Vector left = Load(Followed(2 * number));
    const Vector right = Load(Followed(2 * number + 1));
    const Vector here = hn::Add(left, right);
    const Vector left_share = Set(fork.left_share);
    const Vector right_share = Set(fork.right_share);
    const Vector left_change = hn::NegMulAdd(here, left_share, left);
    const Vector right_change = hn::NegMulAdd(here, right_share, right);
    const Vector own_gain = hn::MulAdd(left, Set(gains.left), hn::Mul(right, Set(gains.right)));
    const V* chances = Chances(fork);
    V* node = Node(number);
    const V* left_node = Node(fork.left);
    const V* right_node = Node(fork.right);
    V* total = totals + fork.player * kLanes;
    Vector credit = hn::Zero(Tag());
    ForEachPoint([&](size_t i, size_t point) HWY_ATTR {
      const Vector left_mean = Load(left_node + i);
      const Vector right_mean = Load(right_node + i);
      const Vector gain =
          hn::MulAdd(left_change, left_mean, hn::MulAdd(right_change, right_mean, own_gain));
      const Vector mean = hn::MulAdd(left_share, left_mean, hn::Mul(right_share, right_mean));
      credit = hn::MulAdd(hn::Mul(Load(node + i), AtPoint(chances + padded_, point)), gain, credit);
      Store(hn::MulAdd(AtPoint(chances, point), gain, mean), node + i);
    });
    Store(hn::Add(credit, Load(total)), total);
  }

  /// Calls `visit(offset in a node, index of the first point)` for each of a node's vectors.
  template <typename Visitor>
  HWY_INLINE void ForEachPoint(const Visitor& visit) const {
    size_t offset = 0;
    size_t point = 0;
    do {
      visit(offset, point);
      offset += kLanes;
      point += Lone ? kLanes : 1;
    } while (offset < size_);
  }

  const V* channels_;
  /// The points, filled out to whole vectors.
  size_t padded_;
  /// Of a node.
  size_t size_;
  V* followed_;
  V* nodes_;
  V* chances_;
};

template <typename V, bool Lone>
void AddAllCredits(const CreditLayout<V>& layout, const V* channels, V* scratch, V* totals) {
  const size_t output_size = layout.player_count * hn::Lanes(hn::ScalableTag<V>());
  const auto* forks = layout.forks.data();
  const auto* gains = layout.gains.data();
  const V* priors = layout.priors.data();
  for (const auto& tree : layout.trees) {
    const TreeCredits<V, Lone> credits(tree, channels, scratch);
    const V* points = layout.rules.data() + tree.rule;
    credits.FindChances(priors, tree.priors, points,
                        points + hwy::RoundUpTo(tree.points, layout.kMostLanes));
    for (int32_t i = 0; i < layout.leaf_width; ++i, gains += tree.splits)
      credits.Add(tree, forks, gains, totals + (tree.first_output + i) * output_size);
    forks += tree.splits;
    priors += tree.priors;
  }
}

template <typename V>
constexpr CreditKernel<V> kKernel = {hn::MaxLanes(hn::ScalableTag<V>()), AddAllCredits<V, false>,
                                     AddAllCredits<V, true>};

CreditKernel<float> FloatKernel() { return kKernel<float>; }
CreditKernel<double> DoubleKernel() { return kKernel<double>; }

}  // namespace
}  // namespace coppice::forests::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace coppice::forests {

COPPICE_SIMD_EXPORT(FloatKernel)
COPPICE_SIMD_EXPORT(DoubleKernel)

#if HWY_ONCE
template <>
CreditKernel<float> CreditKernel<float>::Best() {
  return COPPICE_SIMD_DISPATCH(FloatKernel)();
}
template <>
CreditKernel<double> CreditKernel<double>::Best() {
  return COPPICE_SIMD_DISPATCH(DoubleKernel)();
}
#endif

}  // namespace coppice::forests
