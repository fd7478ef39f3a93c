#include "tools/import/tensorflow/bundle.h"

#include <leveldb/env.h>
#include <leveldb/iterator.h>
#include <leveldb/options.h>
#include <leveldb/table.h>

#include <charconv>

#include "coppice/limits.h"
#include "runtime/fail.h"
#include "runtime/values/memory.h"
#include "tools/import/tensorflow/protos.h"
#include "tools/import/weights.h"
#include "tools/rows/crc.h"

namespace coppice {
namespace {

class FileInMemory : public leveldb::RandomAccessFile {
 public:
  explicit FileInMemory(std::string_view bytes) : bytes_(bytes) {}

  leveldb::Status Read(uint64_t offset, size_t size, leveldb::Slice* result,
                       char* /*scratch*/) const override {
    if (offset > bytes_.size() || size > bytes_.size() - offset)
      return leveldb::Status::Corruption("a block lies outside the file");
    *result = {bytes_.data() + offset, size};
    return {};
  }

 private:
  std::string_view bytes_;
};

std::map<std::string, std::string> ReadIndex(std::string_view bytes) {
  FileInMemory file(bytes);
  leveldb::Options options;
  options.paranoid_checks = true;
  leveldb::Table* opened = nullptr;
  const leveldb::Status status = leveldb::Table::Open(options, &file, bytes.size(), &opened);
  const std::unique_ptr<leveldb::Table> table(opened);
  Require(status.ok(), "the index is damaged ({})", status.ToString());
  leveldb::ReadOptions reading;
  reading.verify_checksums = true;
  const std::unique_ptr<leveldb::Iterator> entry(table->NewIterator(reading));
  std::map<std::string, std::string> index;
  for (entry->SeekToFirst(); entry->Valid(); entry->Next())
    index[entry->key().ToString()] = entry->value().ToString();
  Require(entry->status().ok(), "the index is damaged ({})", entry->status().ToString());
  return index;
}

/// The checksum of strings takes their lengths as uint32s, not as the varints that are stored.
Tensor ReadStrings(const Shape& shape, std::string_view bytes, uint32_t checksum) {
  const std::vector<uint32_t> sizes = TakeStringSizes(shape, bytes);
  std::string summed(reinterpret_cast<const char*>(sizes.data()), sizes.size() * sizeof(uint32_t));
  Require(bytes.size() >= sizeof(uint32_t) && MaskedCrc32c(summed.append(bytes)) == checksum,
          "its checksum does not match");
  return StringsFromBytes(shape, sizes, bytes.substr(sizeof(uint32_t)));
}

/// A box within a tensor.
struct Region {
  void Add(int64_t start, int64_t length, int64_t whole) {
    if (length == -1) length = whole;
    Require(0 <= start && start <= whole && 0 <= length && length <= whole - start,
            "a slice lies outside it");
    starts.push_back(start);
    sizes.push_back(length);
  }

  Shape starts;
  Shape sizes;
};

Region ParseRegion(std::string_view slice, const Shape& whole) {
  Region region;
  const char* next = slice.data() + (slice.rfind(' ') + 1);
  const char* end = slice.data() + slice.size();
  const auto skip_mark = [&] { next += next < end ? 1 : 0; };
  for (const int64_t size : whole) {
    int64_t start = 0;
    int64_t length = -1;
    if (next < end && *next != '-') {
      next = std::from_chars(next, end, start).ptr;
      skip_mark();
      next = std::from_chars(next, end, length).ptr;
    } else {
      skip_mark();
    }
    skip_mark();
    region.Add(start, length, size);
  }
  return region;
}

/// A number in n bytes is n one bits, a zero bit and its value, big-endian.
std::string OrderedNumber(int64_t number) {
  if (number < 0) return "\x7f";
  int size = 1;
  while (size < 8 && number >= int64_t{1} << (7 * size - 1)) ++size;
  const uint64_t bits = static_cast<uint64_t>(number) | ~uint64_t{0} << (7 * size);
  std::string bytes;
  while (size-- > 0) bytes += static_cast<char>(bits >> (8 * size));
  return bytes;
}

/// Copies what `source` and `target` have in common, and returns how many elements that is.
int64_t CopyOverlap(const Tensor& source, const Region& from, Tensor& target, const Region& to) {
  const size_t element = SizeOf(source.dtype());
  int64_t copied = 0;
  for (int64_t position = 0; position < source.size(); ++position) {
    int64_t place = 0;
    int64_t stride = 1;
    int axis = source.rank() - 1;
    for (int64_t rest = position; axis >= 0; rest /= from.sizes[axis--]) {
      const int64_t index = from.starts[axis] + rest % from.sizes[axis] - to.starts[axis];
      if (index < 0 || index >= to.sizes[axis]) break;
      place += index * std::exchange(stride, stride * to.sizes[axis]);
    }
    if (axis >= 0) continue;
    std::copy_n(source.data() + position * element, element,
                target.mutable_data() + place * element);
    ++copied;
  }
  return copied;
}

}  // namespace

Bundle::Bundle(std::string prefix) : prefix_(std::move(prefix)) {
  const std::string path = prefix_ + ".index";
  const SharedBytes file = ReadFile(path, Limits().max_file_bytes);
  At(path, [&] {
    index_ = ReadIndex(file.view());
    tf::BundleHeader header;
    ParseBinary(index_[""], header);
    if (header.endianness() != 0) Fail(ErrorCode::kUnsupported, "the variables are big-endian");
    CheckVersion("min_consumer", header.version().min_consumer(), 1);
    shard_count_ = header.num_shards();
  });
}

tf::BundleEntry Bundle::Find(const std::string& key) const {
  const auto found = index_.find(key);
  Require(found != index_.end(), "it is not in the checkpoint");
  tf::BundleEntry entry;
  ParseBinary(found->second, entry);
  return entry;
}

Tensor Bundle::ReadStored(const tf::BundleEntry& entry) {
  const std::string path =
      fmt::format("{}.data-{:05}-of-{:05}", prefix_, entry.shard_id(), shard_count_);
  if (!shards_.contains(entry.shard_id()))
    shards_[entry.shard_id()] = ReadFile(path, Limits().max_run_bytes);
  const std::string_view shard = shards_[entry.shard_id()].view();
  Require(entry.offset() >= 0 && entry.size() >= 0 &&
              entry.size() <= std::ssize(shard) - entry.offset(),
          "{} is cut short", path);
  const std::string_view bytes = shard.substr(entry.offset(), entry.size());
  const DType dtype = ConvertType(entry.dtype());
  if (dtype == DType::kString)
    return ReadStrings(ConvertShape(entry.shape()), bytes, entry.crc32c());
  Require(MaskedCrc32c(bytes) == entry.crc32c(), "its checksum does not match");
  return TensorFromBytes(dtype, ConvertShape(entry.shape()), bytes);
}

Tensor Bundle::Read(const std::string& name, std::string_view slice) {
  return At("the variable " + Quote(name), [&] {
    const tf::BundleEntry entry = Find(name);
    const Shape whole = ConvertShape(entry.shape());
    const Region wanted = ParseRegion(slice, whole);
    std::vector<std::pair<Tensor, Region>> parts;
    if (entry.slices().empty()) parts.emplace_back(ReadStored(entry), ParseRegion("", whole));
    int64_t stored = 0;
    for (const auto& part : entry.slices()) {
      std::string key = '\0' + name + std::string("\0\1\1", 3) + static_cast<char>(whole.rank());
      Region region;
      for (const auto& extent : part.extent()) {
        const int64_t length = extent.has_length() ? extent.length() : -1;
        key += OrderedNumber(extent.start()) + OrderedNumber(length);
        region.Add(extent.start(), length, whole[region.sizes.rank()]);
      }
      if (region.starts == wanted.starts && region.sizes == wanted.sizes)
        return ReadStored(Find(key));
      parts.emplace_back(ReadStored(Find(key)), region);
    }
    for (const auto& [tensor, region] : parts) {
      Require(tensor.dtype() == parts[0].first.dtype() && tensor.shape() == region.sizes &&
                  tensor.rank() == whole.rank(),
              "a part of it has the wrong type or shape");
      if (tensor.shape() == whole && wanted.sizes == whole) return tensor;
      stored += tensor.size();
    }
    Require(stored >= wanted.sizes.elements(), "part of it is not in the checkpoint");
    Tensor joined(parts[0].first.dtype(), wanted.sizes);
    int64_t copied = 0;
    for (const auto& [tensor, region] : parts)
      copied += CopyOverlap(tensor, region, joined, wanted);
    Require(copied == joined.size(), "part of it is not in the checkpoint");
    return joined.Copy();
  });
}

}  // namespace coppice
