#include "runtime/file/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "runtime/file/file_format.h"
#include "tests/runtime/draft.h"
#include "tests/support/temporary_folder.h"

namespace coppice {
namespace {

namespace fs = std::filesystem;

Graph Scaling(float factor) {
  const Draft draft;
  return draft.Giving(draft.Add("Mul", {draft.Fed("x"), {factor, factor}}));
}

testing::AssertionResult IsRefused(std::string_view file) {
  if (Fails([&] { LoadBytes(file); }, "not a Coppice graph file"))
    return testing::AssertionSuccess();
  return Fails([&] { LoadBytes(file); }, "truncated or damaged");
}

TEST(GraphFile, EveryTruncationIsRefused) {
  const std::string file = SaveBytes(Scaling(2));
  for (size_t size = 0; size < file.size(); ++size)
    ASSERT_TRUE(IsRefused(file.substr(0, size))) << size;
  EXPECT_TRUE(IsRefused(file + '\0'));
}

TEST(GraphFile, EveryAlteredByteIsRefused) {
  const std::string file = SaveBytes(Scaling(2));
  for (size_t position = 0; position < file.size(); ++position) {
    for (const int flipped : {0x01, 0x04, 0x10, 0x80, 0xff}) {
      std::string altered = file;
      altered[position] = static_cast<char>(altered[position] ^ flipped);
      ASSERT_TRUE(IsRefused(altered)) << position << " ^ " << flipped;
    }
  }
}

TEST(GraphFile, ANewerVersionAsksForAnUpgrade) {
  std::string file = SaveBytes(Scaling(2));
  flatbuffers::GetMutableRoot<flatbuffers::Table>(file.data())
      ->SetField<uint32_t>(schema::Graph::VT_FORMAT_VERSION, kFormatVersion + 1, 0);
  flatbuffers::WriteScalar(file.data() + ChecksumOffset(file), ComputeChecksum(file));
  EXPECT_TRUE(Fails([&] { LoadBytes(file); }, "upgrade Coppice", ErrorCode::kUnsupported));
}

TEST(GraphFile, WhatWouldNotLoadIsNotSaved) {
  const auto save = [](const Node& node) {
    Graph graph;
    graph.nodes = {node};
    SaveBytes(graph);
  };
  EXPECT_TRUE(Fails([&] { save({"a", "Neg", {{0, 0}}}); }, "does not come before it"));
  EXPECT_TRUE(Fails([&] { save({"a", "Op", {}, {{"T", DType::kNone}}}); }, "has no type"));
  EXPECT_TRUE(Fails([&] { save({"a", "Op", {}, {{"shape", Shape{-2}}}}); }, "is not a shape"));
}

class Files : public InScratchFolder {
 protected:
  std::string Contents() const { return std::string(ReadFile(path, 1000).view()); }
  int64_t Count() const { return std::distance(fs::directory_iterator(folder), {}); }

  std::string path = folder + "/file";
};

TEST_F(Files, OverwritingALoadedFileIsHarmless) {
  Save(Scaling(2), path);
  const Graph graph = Load(path);
  // In place, as `cp` does it.
  const auto size = fs::file_size(path);
  fs::resize_file(path, 0);
  fs::resize_file(path, size);
  EXPECT_EQ(Answer(Session(graph), Tensor::Of({1.F, 2.F})), Tensor::Of({2.F, 4.F}));
  EXPECT_TRUE(Fails([&] { Load(path); }, path + ": this is not a Coppice graph file"));
}

TEST_F(Files, LoadSaysWhyItCannot) {
  EXPECT_TRUE(Fails([&] { Load(path); }, "cannot read", ErrorCode::kFile));
  EXPECT_TRUE(Fails([&] { Load(folder); }, "not a regular file", ErrorCode::kFile));
  Save(Scaling(2), path);
  const Limits small = {.max_file_bytes = 100};
  EXPECT_TRUE(Fails([&] { Load(path, small); }, "max_file_bytes = 100", ErrorCode::kLimit));
  EXPECT_TRUE(Fails([&] { LoadBytes(Contents(), small); }, "max_file_bytes", ErrorCode::kLimit));
  EXPECT_TRUE(Fails([&] { Load(path, {.max_nodes = 2}); }, "max_nodes = 2", ErrorCode::kLimit));
}

TEST_F(Files, AnAtomicFileAppearsWholeOrNotAtAll) {
  WriteFile(path, "old");
  AtomicFile(path).Write("abandoned");
  EXPECT_EQ(Contents(), "old");
  AtomicFile file(path);
  file.Write("ne");
  file.Write("w");
  EXPECT_EQ(Contents(), "old");
  file.Commit();
  EXPECT_EQ(Contents(), "new");
  EXPECT_EQ(Count(), 1);
  EXPECT_TRUE(Fails([&] { WriteFile(folder + "/no/file", ""); }, "cannot write", ErrorCode::kFile));
}

TEST_F(Files, AnAtomicFileKeepsLinksAndPermissions) {
  WriteFile(path, "old");
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(path, folder + "/link");
  WriteFile(folder + "/link", "new");
  EXPECT_EQ(Contents(), "new");
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Files, AnAtomicFileFollowsLinksThatDangle) {
  fs::create_directory(folder + "/links");
  fs::create_symlink("../file", folder + "/links/second");
  fs::create_symlink("links/second", folder + "/first");
  WriteFile(folder + "/first", "new");
  EXPECT_EQ(Contents(), "new");
  EXPECT_TRUE(fs::is_symlink(folder + "/first"));

  fs::create_symlink("loop", folder + "/loop");
  EXPECT_TRUE(Fails([&] { WriteFile(folder + "/loop", ""); }, "symbolic links", ErrorCode::kFile));
}

TEST_F(Files, AnAtomicFileKeepsItsOwner) {
  WriteFile(path, "old");
  if (chown(path.c_str(), 1234, 5678) != 0) GTEST_SKIP() << "only root can give a file away";
  WriteFile(path, "new");
  struct stat status = {};
  ASSERT_EQ(stat(path.c_str(), &status), 0);
  EXPECT_EQ(status.st_uid, 1234);
  EXPECT_EQ(status.st_gid, 5678);
}

TEST_F(Files, ADescriptorsNameIsWrittenWhereTheDescriptorStands) {
  for (const int mode : {O_APPEND, 0}) {
    WriteFile(path, "");
    const int log = open(path.c_str(), O_WRONLY | mode);
    const std::string link = folder + "/stdout" + std::to_string(mode);
    fs::create_symlink("/proc/self/fd/" + std::to_string(log), link);
    WriteAll(log, "before ");
    WriteFile(link, "one ");
    WriteFile("/dev/fd/" + std::to_string(log), "two ");
    WriteAll(log, "after");
    close(log);
    EXPECT_EQ(Contents(), "before one two after");
  }
}

}  // namespace
}  // namespace coppice
