#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/graph/splicer.h"
#include "runtime/table/name_index.h"

namespace coppice {

/// A signature's outputs, and then those that can be fetched beside them.
std::vector<SignatureOutput> FetchableOutputs(const Graph& graph, const Signature& signature);

/// What a later stage can take from a signature: its fetchable outputs, and then the inputs that
/// those do not hide.
class StageOffers {
 public:
  /// By default gaps are alike, as LightGBM turns a name's spaces into underscores.
  StageOffers(const Graph& graph, const Signature& signature, const Registry& registry,
              Likeness loosest = Likeness::kGaps);
  StageOffers(const StageOffers&) = delete;
  StageOffers& operator=(const StageOffers&) = delete;

  std::span<const Offer> all() const { return offers_; }
  std::span<const Offer> outputs() const { return all().first(output_count_); }

  const Offer* Find(const std::string& name);

  /// The variant of a later stage's signature that suits them.
  const Signature& ChooseVariantOf(const Graph& later, const Signature& signature);

 private:
  std::vector<Offer> offers_;
  size_t output_count_ = 0;
  std::vector<std::string> names_;
  std::optional<NameIndex> index_;
};

}  // namespace coppice
