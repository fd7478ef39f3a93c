#include <google/protobuf/unknown_field_set.h>

#include <cstring>
#include <filesystem>
#include <fstream>

#include "coppice/fit.h"
#include "tests/support/testing.h"
#include "tools/import/tensorflow/tensorflow.h"
#include "tools/text/json.h"

namespace coppice {
namespace {

namespace fs = std::filesystem;

struct Tolerance {
  double relative;
  double absolute;
};

bool SameFloats(std::string_view got, std::string_view want, Tolerance tolerance) {
  if (got.size() != want.size() || got.size() % sizeof(float) != 0) return false;
  for (size_t at = 0; at < got.size(); at += sizeof(float)) {
    float a = 0;
    float b = 0;
    std::memcpy(&a, &got[at], sizeof(a));
    std::memcpy(&b, &want[at], sizeof(b));
    // Fields of other types look like tiny or huge floats, and get no tolerance.
    const bool is_plausible = b == 0 || (std::abs(b) > 1e-12 && std::abs(b) < 1e12);
    if (a != b &&
        !(is_plausible && std::abs(a - b) <= tolerance.absolute + tolerance.relative * std::abs(b)))
      return false;
  }
  return true;
}

/// Compares without a schema: a payload matches as bytes, as a message or as packed floats.
bool SameMessage(const std::string& got, const std::string& want, Tolerance tolerance) {
  using Field = google::protobuf::UnknownField;
  google::protobuf::UnknownFieldSet a;
  google::protobuf::UnknownFieldSet b;
  bool same =
      a.ParseFromString(got) && b.ParseFromString(want) && a.field_count() == b.field_count();
  for (int i = 0; same && i < a.field_count(); ++i) {
    const Field& x = a.field(i);
    const Field& y = b.field(i);
    if (x.number() != y.number() || x.type() != y.type()) {
      same = false;
    } else if (x.type() == Field::TYPE_LENGTH_DELIMITED) {
      same = SameMessage(x.length_delimited(), y.length_delimited(), tolerance);
    } else if (x.type() == Field::TYPE_FIXED32) {
      const auto first = std::bit_cast<std::array<char, 4>>(x.fixed32());
      const auto second = std::bit_cast<std::array<char, 4>>(y.fixed32());
      same = SameFloats({first.data(), 4}, {second.data(), 4}, tolerance);
    } else {
      same = x.type() == Field::TYPE_VARINT && x.varint() == y.varint();
    }
  }
  return same || got == want || SameFloats(got, want, tolerance);
}

NamedValues RunCase(const Json& recorded, const SessionOptions& options) {
  Graph graph = recorded.contains("graph")
                    ? GraphOf(recorded["graph"].dump())
                    : ImportGraphDef(ReadString(recorded["graphdef"]), true,
                                     {.fetch = ReadList(recorded["fetch"], ReadString)});
  if (recorded.contains("fit"))
    graph = Fit(graph, ReadList(recorded["fit"], ReadNamedValues), {.session = options});
  return Session(LoadBytes(SaveBytes(graph)), options)
      .Run("", ReadNamedValues(recorded.value("inputs", Json::object())));
}

void CheckCase(const Json& recorded, const SessionOptions& options) {
  if (recorded.contains("error")) {
    EXPECT_TRUE(Fails([&] { RunCase(recorded, options); }, ""));
    return;
  }
  NamedValues outputs;
  ASSERT_NO_THROW(outputs = RunCase(recorded, options));
  const Tolerance tolerance{recorded.value("rtol", 1e-5), recorded.value("atol", 1e-6)};
  for (const auto& [name, want] : ReadNamedValues(recorded["expect"])) {
    const Value& got = outputs.at(name);
    if (!recorded.value("compare", Json::object()).contains(name)) {
      EXPECT_TRUE(Near(got, want, tolerance.relative, tolerance.absolute)) << name;
      continue;
    }
    ASSERT_EQ(got.tensor.shape(), want.tensor.shape()) << name;
    for (int64_t i = 0; i < want.tensor.size(); ++i) {
      const auto text = [&](const Value& value) {
        return std::string(value.values<std::string_view>()[i]);
      };
      EXPECT_TRUE(SameMessage(text(got), text(want), tolerance))
          << name << ": " << Near(got, want).message();
    }
  }
}

std::vector<std::string> FilesIn(std::string_view folder) {
  std::vector<std::string> files;
  for (const auto& entry :
       fs::directory_iterator(SourcePath("tests/ops/recorded/") + std::string(folder)))
    files.push_back(entry.path());
  std::ranges::sort(files);
  return files;
}

class Recorded : public testing::TestWithParam<std::string> {};

TEST_P(Recorded, Cases) {
  std::ifstream file(GetParam());
  int count = 0;
  for (std::string line; std::getline(file, line); ++count) {
    const Json recorded = ParseJson(line);
    for (const bool optimize : {true, false}) {
      SCOPED_TRACE(ReadString(recorded["name"]) + (optimize ? "" : ", without passes"));
      CheckCase(recorded, {.optimize = optimize, .check_shapes = true});
    }
  }
  EXPECT_GT(count, 0);
}

std::string NameOf(const testing::TestParamInfo<std::string>& info) {
  return fs::path(info.param).stem();
}

INSTANTIATE_TEST_SUITE_P(TensorFlow, Recorded, testing::ValuesIn(FilesIn("tensorflow")), NameOf);
INSTANTIATE_TEST_SUITE_P(Transform, Recorded, testing::ValuesIn(FilesIn("transform")), NameOf);

}  // namespace
}  // namespace coppice
