#include <gtest/gtest.h>

#include <gmock/gmock.h>

#include "lab/npy.h"
#include "lab/table_writer.h"
#include "lab/vote_table.h"
#include "tests/lab/scratch_file.h"

namespace crosscheck::lab {
namespace {

using ::testing::HasSubstr;
using testing::ScratchFile;

TEST(TableWriter, KeepsTextAsTextAndNumbersAsNumbers) {
  const ScratchFile file;
  TableWriter writer(file.path());
  writer.text("=1+1").text("+1").text("-x").text("@a").text("\t=b").text("c;=d").end_row();
  writer.text("").text("say \"hi\",\nZoë").integer(-1).number(-0.25).end_row();
  ASSERT_TRUE(writer.finish());
  EXPECT_EQ(file.content(), "'=1+1,'+1,'-x,'@a,\"'\t=b\",\"c;=d\"\n,\"say \"\"hi\"\",\nZoë\",-1,-0.25\n");
}

TEST(TableWriter, SparesTheOldFileUnlessItFinishes) {
  const ScratchFile file("old");
  TableWriter(file.path()).text(std::string(1 << 20, 'x')).end_row();
  EXPECT_EQ(file.content(), "old");
}

TEST(TableWriter, SaysWhyItCannotWrite) {
  EXPECT_THAT(TableWriter("no such folder/a.csv").finish().error().detail,
              HasSubstr("cannot write no such folder/a.csv: No such file"));
}

TEST(VoteFile, ReadsBackWhatWasWritten) {
  const VoteTable table{.voters = {{"a, \"b\"", Amount{1'250'000}, "honest", "minority"}, {"c"}},
                        .relations = {"x", "y\nz"},
                        .votes = {{0, 0, -1, 2}, {0, 1, 0}, {1, 1, 1, 0}}};
  const ScratchFile file;
  ASSERT_TRUE(write_votes(file.path(), table));
  const VoteTable read = read_votes(file.path()).value();
  EXPECT_EQ(read.votes, table.votes);
  EXPECT_EQ(read.relations, table.relations);
  EXPECT_THAT(read.voters[0], ::testing::FieldsAre("a, \"b\"", Amount{1'250'000}, "honest", "minority"));
}

TEST(Npy, WritesFormatOne) {
  const ScratchFile file;
  ASSERT_TRUE(write_npy(file.path(), std::vector<int32_t>{65536, -32768}, {2, 1, 1}));
  std::string expected("\x93NUMPY\x01\x00\x76\x00", 10);
  expected += fmt::format("{:<117}\n", "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 1, 1,)}");
  expected += from_hex("0000803f000000bf").value();
  EXPECT_EQ(file.content(), expected);
}

}  // namespace
}  // namespace crosscheck::lab
