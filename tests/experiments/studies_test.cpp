#include <gtest/gtest.h>

#include <gmock/gmock.h>

#include "core/files.h"
#include "lab/experiments/study.h"
#include "lab/viewpoints.h"
#include "tests/support/scratch_folder.h"

namespace crosscheck::lab {
namespace {

TEST(Studies, EachWritesAWholeTableAndAPlotThatThePageShows) {
  const StudyOptions quick{.repetitions = 1, .votes = generate_viewpoints({4, 12, 44}).value()};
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
      EXPECT_TRUE(read("index.html").contains(read(exhibit.name + ".svg"))) << exhibit.name;
    }
  }
}

TEST(Studies, SayWhenNobodyInAFileCanBeGraded) {
  const auto exhibits = study_scoring_rules({.votes = generate_viewpoints({5, 5, 10}).value()});
  ASSERT_FALSE(exhibits);
  EXPECT_THAT(exhibits.error().detail, ::testing::HasSubstr("10 votes"));
}

}  // namespace
}  // namespace crosscheck::lab
