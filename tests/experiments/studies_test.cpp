#include <gtest/gtest.h>

#include <gmock/gmock.h>

#include "core/files.h"
#include "lab/experiments/study.h"
#include "lab/scores/samples.h"
#include "lab/viewpoints.h"
#include "tests/support/scratch_folder.h"

namespace crosscheck::lab {
namespace {

TEST(Studies, EachWritesAWholeTableAndAPlotThatThePageShows) {
  Random random(1);
  const StudyOptions quick{
      .repetitions = 1, .votes = generate_viewpoints({4, 12, 44}).value(), .scores = make_up_scores(30, 30, random)};
  const testing::ScratchFolder folder;
  const auto read = [&](const std::string& name) { return read_file(folder / name, 1 << 20).value(); };
  for (const Study& study : all_studies()) {
    const std::vector<Exhibit> exhibits = study.run(quick).value();
    ASSERT_FALSE(exhibits.empty()) << study.name;
    ASSERT_TRUE(write_exhibits(folder.path(), exhibits));
    for (const Exhibit& exhibit : exhibits) {
      const Bytes table = read(exhibit.name + ".csv");
      const ptrdiff_t lines = std::ssize(exhibit.rows) + 1;
      EXPECT_GT(lines, 2) << exhibit.name;
      EXPECT_EQ(std::ranges::count(table, ','), lines * (std::ssize(exhibit.columns) - 1)) << exhibit.name;
      EXPECT_THAT(table, ::testing::Not(::testing::HasSubstr("nan")));
      EXPECT_TRUE(exhibit.plot.starts_with("<svg")) << exhibit.name;
      EXPECT_TRUE(read(exhibit.name + ".svg").ends_with(exhibit.plot)) << exhibit.name;
      EXPECT_TRUE(read("index.html").contains(exhibit.plot)) << exhibit.name;
    }
  }
}

TEST(Studies, ReplaceTheirOwnFilesAndNobodyElses) {
  const std::array exhibits{Exhibit{.name = "figure-5", .columns = {"degree"}, .plot = "<svg/>"}};
  for (const char* name : {"index.html", "figure-5.svg", "figure-5.csv"}) {
    const testing::ScratchFolder folder;
    replace_file(folder / name, "mine").value();
    EXPECT_FALSE(write_exhibits(folder.path(), exhibits)) << name;
    EXPECT_EQ(read_file(folder / name, 1 << 20).value(), "mine");
    std::filesystem::remove(folder / name);
    for (int run = 0; run < 2; ++run) EXPECT_TRUE(write_exhibits(folder.path(), exhibits));
  }
}

TEST(Studies, SayWhenNobodyInAFileCanBeGraded) {
  VoteTable unstaked = generate_viewpoints({4, 12, 44}).value();
  for (TableVoter& voter : unstaked.voters) voter.stake = {};
  for (const VoteTable& table : {generate_viewpoints({5, 5, 10}).value(), unstaked}) {
    const auto exhibits = study_scoring_rules({.votes = table});
    ASSERT_FALSE(exhibits);
    EXPECT_THAT(exhibits.error().detail, ::testing::HasSubstr("the stake and the 10 votes"));
  }
}

}  // namespace
}  // namespace crosscheck::lab
