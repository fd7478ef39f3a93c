#include "tools/rows/npz.h"

#include "runtime/fail.h"
#include "tools/rows/npy.h"
#include "tools/rows/zip.h"

namespace coppice {
namespace {

std::string PartName(const std::string& name, Layout layout, size_t part) {
  if (layout == Layout::kRagged) return fmt::format("{}/row_splits_{}", name, part);
  return name + (part == 0 ? "/indices" : "/dense_shape");
}

void GroupParts(NamedValues& arrays) {
  constexpr std::string_view kValues = "/values";
  NamedValues groups;
  for (const auto& [key, values] : arrays) {
    if (!key.ends_with(kValues)) continue;
    const std::string name = key.substr(0, key.size() - kValues.size());
    Value group = values;
    group.layout = arrays.contains(name + "/indices") ? Layout::kSparse : Layout::kRagged;
    for (size_t part = 0; arrays.contains(PartName(name, group.layout, part)) &&
                          (group.layout == Layout::kRagged || part < 2);
         ++part) {
      group.structure.push_back(arrays[PartName(name, group.layout, part)].tensor);
    }
    if (!group.structure.empty()) groups[name] = group;
  }
  arrays.merge(groups);
}

}  // namespace

NamedValues ReadNpz(std::string_view bytes, int64_t max_bytes,
                    const std::function<void(const std::string&)>& note) {
  NamedValues arrays;
  ReadZip(bytes, max_bytes, [&](std::string name, const SharedBytes& file) {
    if (name.ends_with(".npy")) name.resize(name.size() - 4);
    try {
      arrays[name] = At("the array " + Quote(name), [&] { return ReadNpy(file); });
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kUnsupported || note == nullptr) throw;
      note(error.what());
    }
  });
  GroupParts(arrays);
  return arrays;
}

std::string WriteNpz(const NamedValues& values) {
  std::vector<std::pair<std::string, std::string>> files;
  const auto add = [&](const std::string& name, const Tensor& tensor) {
    files.emplace_back(name + ".npy", WriteNpy(tensor));
  };
  for (const auto& [name, value] : values) {
    add(value.layout == Layout::kDense ? name : name + "/values", value.tensor);
    for (size_t part = 0; part < value.structure.size(); ++part)
      add(PartName(name, value.layout, part), value.structure[part]);
  }
  return WriteZip(files);
}

}  // namespace coppice
