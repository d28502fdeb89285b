#include <gtest/gtest.h>

#include <gmock/gmock.h>

#include "lab/pairs.h"
#include "lab/vote_table.h"
#include "tests/lab/scratch_file.h"
#include "tests/support/shared_data.h"

namespace crosscheck::lab {
namespace {

using ::testing::HasSubstr;
using testing::ScratchFile;

// The votes as "voter relation vote stake|...", or the error with the file's name as FILE.
std::string read_text(std::string_view content) {
  const ScratchFile file(content);
  const auto table = read_votes(file.path());
  if (!table) {
    EXPECT_TRUE(table.error().detail.starts_with(file.path().string()));
    return "FILE" + table.error().detail.substr(file.path().string().size());
  }
  std::string text;
  for (const TableVote& vote : table->votes) {
    const TableVoter& voter = table->voters[vote.voter];
    text += fmt::format("{} {} {} {}|", voter.id, table->relations[vote.relation], vote.value, voter.stake.text());
  }
  return text;
}

TEST(VoteFile, ReadsTheSameHoweverItWasSaved) {
  for (const char* content : {
           "voter,relation,vote\nZoë,x,1\nb,x,-1\nb,y,0\n",
           "\ufeffvoter,relation,vote\r\nZoë,x,1\r\nb,x,-1\r\nb,y,0",
           "voter,relation,vote\rZoë,x,1\rb,x,-1\rb,y,0\r",
           "\n\nvoter,relation,vote\n\nZoë,x,1\n  \n,,\nb,x,-1\nb,y,0\n\n",
           " Vote ;RELATION; voter\n+1 ; x ;\u00a0Zoë\n\u22121;x;\" b\"\n0.0;y;b\n",
           "note\tvoter\tstake\trelation\tvote\n\tZoë\t\tx\tSupports\nhi, all\tb\t\tx\tOPPOSES\n\tb\t5\ty\tneutral\n",
           "Votes on \"x\", and y\nsep=;\n\nvoter;relation;vote;\nZoë;x;agree;\nb;x;disagree;\nb;y;pass;\n",
           "\"voter\",\"relation\",\"vote\"\n\"Zoë\",\"x\",\"1\"\n\"b\", \"x\",\"-1\"\n\"b\",\"y\",\"0\"\n",
       }) {
    EXPECT_EQ(read_text(content), "Zoë x 1 5|b x -1 5|b y 0 5|") << content;
  }
}

TEST(VoteFile, LetsALaterRowReplaceAnEarlierOne) {
  EXPECT_EQ(read_text("voter,relation,vote\na,x,1\nb,x,1\na,y,1\na,x,0\na,x,-1\n"), "a x -1 5|a y 1 5|b x 1 5|");
}

TEST(VoteFile, KeepsIdsAsText) {
  EXPECT_EQ(read_text("voter,relation,vote\n7,\"a,\"\"b\"\"\",1\n007,x,1\n"), "7 a,\"b\" 1 5|007 x 1 5|");
}

TEST(VoteFile, TakesAStakeFromAnyOfTheVotersRows) {
  EXPECT_EQ(read_text("voter,relation,vote,stake\na,x,1,\na,y,1,2.5E+00\nb,x,1,\n"), "a x 1 2.5|a y 1 2.5|b x 1 5|");
}

TEST(VoteFile, TakesDecimalCommasAndVotersWithNoStake) {
  EXPECT_EQ(read_text("voter;relation;vote;stake;fold\na;x;-1,0;2,5;1,0\nb;x;1;0;\n"), "a x -1 2.5|b x 1 0|");
}

TEST(VoteFile, OrdersChangedVotesByTimeInAPolisExportOnly) {
  const std::string rows = "\n1500000000900,x,7,3,-1\n1500000000100,x,7,3,1\n1500000000500,x,8,3,0\n";
  EXPECT_EQ(read_text("timestamp,datetime,comment-id,voter-id,vote" + rows), "3 7 -1 5|3 8 0 5|");
  EXPECT_EQ(read_text("timestamp,datetime,relation,voter,vote" + rows), "3 7 1 5|3 8 0 5|");
}

TEST(VoteFile, ReadsARealPolisExport) {
  const auto path = testing::shared_data("polis-export-brexit.csv");
  SKIP_WITHOUT(path);
  const VoteTable table = read_votes(path).value();
  EXPECT_EQ(table.votes.size(), 5303);
  const auto [matrix, voters] = to_matrix(table, v1::SCORING_HELD_OUT, Hash{});
  const VoteTable reshaped = read_votes(testing::shared_data("votes/brexit.csv")).value();
  EXPECT_EQ(voters.size(), reshaped.voters.size());
  EXPECT_EQ(matrix.cells.size(), reshaped.votes.size());
  EXPECT_EQ(std::ranges::count(matrix.cells, 1, &scoring::Cell::value),
            std::ranges::count(reshaped.votes, 1, &TableVote::value));
}

TEST(VoteFile, NamesTheLineAndCauseOfAFault) {
  const std::string header = "voter,relation,vote\n";
  const std::vector<std::pair<std::string, std::string>> faults{
      {"", "FILE is empty"},
      {std::string("\xff\xfev\0o\0", 6), "FILE is not UTF-8 text"},
      {"a,x,1\n", "line 1: there is no header"},
      {"Title\nvoter,relation,score\na,x,1\n", "line 2: the header has no column named vote"},
      {"voter,vote,relation,Vote\n", "line 1: two columns are named vote"},
      {header, "line 1: there are no rows"},
      {"a,x,1\n" + header + "b,x,1\n", "line 1: this row is above the header, which is on line 2"},
      {header + "a,x,2\n", "line 2: \"2\" is not a vote"},
      {header + "a,x,0.5\n", "line 2: \"0.5\" is not a vote"},
      {header + "a,x,1-\n", "line 2: \"1-\" is not a vote"},
      {header + "a,x,\x1b[2J\n", R"(line 2: "\x1b[2J" is not a vote)"},
      {header + "a,x,1\n" + header, "line 3: \"vote\" is not a vote"},
      {header + "a,x,\n", "line 2: the vote cell is empty"},
      {header + "a,x\n", "line 2: the row has only 2 of the header's 3 cells"},
      {header + "a,1,0,1\n", "line 2: \"1\" lies past the header's 3 columns"},
      {header + "Zo\xeb,x,1\n", "line 2: the voter cell is not UTF-8"},
      {header + "a,x,1\na,5\" nail,1\n", "line 3: a quotation mark is out of place"},
      {header + "a,\"x,1\nb,x,1\n", "line 2: a quotation mark is never closed"},
      {header + "a,\"" + std::string(6 << 20, 'x'), "line 2: the row is longer than 4 MiB"},
      {"Title\r\n\r\nvoter,relation,vote\r\n\r\na,\"x\r\ny\",1\r\nb,x,?\r\n", "line 7: \"?\" is not a vote"},
      {"voter;relation;vote;stake\na;x;1;2,500\n", "line 2: \"2,500\" is not a stake"},
      {"timestamp,comment-id,voter-id,vote\nnoon,0,0,1\n", "line 2: \"noon\" is not a timestamp"},
      {"voter,relation,vote,stake\na,x,1,6\n", "line 2: \"6\" is not a stake"},
      {"voter,relation,vote,stake\na,x,1,1.234\n", "line 2: \"1.234\" is not a stake"},
      {"voter,relation,vote,stake\na,x,1,2\na,y,1,3\n", "line 3: voter \"a\" stakes 3 here but 2 on line 2"},
      {"voter,relation,vote,fold\na,x,1,4\n", "line 2: \"4\" is not a fold"},
  };
  for (const auto& [content, message] : faults) EXPECT_THAT(read_text(content), HasSubstr(message));
}

TEST(VoteFile, CountsLinesThroughAFileOfSeveralReads) {
  std::string content = "voter,relation,vote\r\n";
  for (int row = 0; row < 400'000; ++row) content += "a,x,1\r\n";
  EXPECT_THAT(read_text(content + "a,x,7\r\n"), HasSubstr("line 400002:"));
}

TEST(VoteFile, SaysWhyItCannotBeRead) {
  EXPECT_THAT(read_votes("no such file.csv").error().detail, HasSubstr("no such file.csv: No such file"));
  EXPECT_THAT(read_votes(::testing::TempDir()).error().detail, HasSubstr("Is a directory"));
}

TEST(VoteFile, MakesAMatrixOfTheVotersWithTenVotesAndKeepsNamedFolds) {
  std::string content = "voter,relation,vote,fold\n";
  for (int relation = 0; relation < 9; ++relation) content += fmt::format("few,{},1,\n", relation);
  for (int relation = 0; relation < 10; ++relation) content += fmt::format("enough,{},-1,3\n", relation);
  const VoteTable table = read_votes(ScratchFile(content).path()).value();
  const auto [matrix, voters] = to_matrix(table, v1::SCORING_HELD_OUT, Hash{});
  EXPECT_EQ(voters, std::vector{1U});
  EXPECT_EQ(matrix.folds, std::vector<uint8_t>(10, 3));
  EXPECT_EQ(to_matrix(table, v1::SCORING_PAPER, Hash{}).matrix.folds, std::vector<uint8_t>(10, 0));
}

TEST(PairsFile, GivesThePairsInTheOrderAskedFor) {
  const ScratchFile file("Relation,Title A,title-b,url_b\nx,One,\"Two, too\",https://example.org/2\ny,Three,Four,\n");
  const auto pairs = read_pairs(file.path(), std::vector<std::string>{"y", "x"}).value();
  ASSERT_EQ(pairs.size(), 2);
  EXPECT_EQ(pairs[0].a, (Headline{"Three", ""}));
  EXPECT_EQ(pairs[1].b, (Headline{"Two, too", "https://example.org/2"}));
  EXPECT_THAT(read_pairs(file.path(), std::vector<std::string>{"z"}).error().detail,
              HasSubstr("no row for relation \"z\""));
}

TEST(PairsFile, RefusesAnItemPairedWithItself) {
  const ScratchFile file("relation,title_a,title_b\nx,Same,Same\n");
  EXPECT_THAT(read_pairs(file.path(), {}).error().detail, HasSubstr("line 2: both items are \"Same\""));
}

TEST(PairsFile, CoversTheEmergentVotes) {
  const auto path = testing::shared_data("emergent-pairs.csv");
  SKIP_WITHOUT(path);
  const VoteTable table = read_votes(testing::shared_data("votes/emergent.csv")).value();
  const auto pairs = read_pairs(path, table.relations);
  ASSERT_TRUE(pairs) << pairs.error().detail;
  EXPECT_EQ(pairs->size(), 2595);
}

}  // namespace
}  // namespace crosscheck::lab
