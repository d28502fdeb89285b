#include "contracts/news.h"

#include <random>

#include "contracts/vote_pages.h"
#include "tests/contracts/common.h"

namespace crosscheck::testing {
namespace {

contracts::Tally tally_of(const LocalChain& chain, uint32_t relation) {
  return must(contracts::read_tally(chain.state(), item_number(relation + 1), item_number(relation)));
}

void commit_five(LocalChain& chain, const std::string& voter, uint64_t cycle) {
  must(chain.put(voter, client::commit_stake_message(key_of(voter), local_chain_id, cycle, Amount::tokens(5))));
}

v1::Message reveal_five(const std::string& voter, uint64_t cycle) {
  return client::reveal_stake_message(
      contracts::stake_opening(key_of(voter), local_chain_id, cycle, Amount::tokens(5)));
}

/// The rules of votes and rows, in plain maps.
struct VoteModel {
  std::map<std::pair<size_t, uint32_t>, int> standing;
  std::map<std::pair<uint64_t, size_t>, std::vector<std::pair<uint32_t, int>>> rows;
  std::map<uint64_t, std::map<uint32_t, uint32_t>> columns;

  void vote(uint64_t cycle, size_t voter, uint32_t relation, int value) {
    auto& row = rows[{cycle, voter}];
    if (standing.insert_or_assign({voter, relation}, value).second) {
      row.emplace_back(relation, value);
      columns[cycle].try_emplace(relation, columns[cycle].size());
    }
    for (auto& [listed, listed_value] : row) {
      if (listed == relation) listed_value = value;
    }
  }

  std::vector<uint32_t> cells(uint64_t cycle, size_t voter) {
    std::vector<uint32_t> packed;
    for (const auto& [relation, value] : rows[{cycle, voter}]) {
      packed.push_back(scoring::Cell::of(columns[cycle][relation], value).packed);
    }
    return packed;
  }
};

}  // namespace

TEST(News, KeepsTalliesAndRowsAsAPlainModelDoes) {
  constexpr uint32_t relations = 3000;
  constexpr size_t voters = 3;
  LocalChain chain(local_genesis(numbered("voter", voters)));
  post_relations(chain, "voter0", relations);
  VoteModel model;
  std::mt19937 random(7);
  for (uint64_t cycle = 1; cycle <= 4; ++cycle) {
    for (size_t voter = 0; voter < voters; ++voter) commit_five(chain, voter_name(voter), cycle);
    for (int block = 0; block < 30; ++block) {
      const size_t voter = random() % voters;
      std::vector<v1::Vote> votes;
      for (uint32_t count = 1 + random() % 150; count > 0; --count) {
        // One voter keeps to few relations, and so mostly recasts.
        const uint32_t relation = random() % (voter == 0 ? 100 * cycle : relations);
        const int value = static_cast<int>(random() % 3) - 1;
        votes.push_back(vote_on_relation(relation, value));
        model.vote(cycle, voter, relation, value);
      }
      cast(chain, voter_name(voter), votes);
      // Reveals of the last cycle come both before and after a voter's first votes in this one.
      if (cycle > 1 && block == 2) {
        for (size_t revealer = 0; revealer < voters; ++revealer) {
          must(chain.put("voter0", reveal_five(voter_name(revealer), cycle - 1)));
        }
      }
      chain.end_block();
    }
    for (size_t voter = 0; cycle > 1 && voter < voters && !chain.cycle(cycle - 1).cleared(); ++voter) {
      const auto row = contracts::read_row(chain.state(), cycle - 1, address_of(voter_name(voter)));
      EXPECT_EQ(scoring::unpack<uint32_t>(view_of(std::span(row))), model.cells(cycle - 1, voter));
    }
    EXPECT_TRUE(cycle == 1 || (chain.cycle(cycle - 1).rows() == voters && !chain.cycle(cycle - 1).cleared()));
    chain.finish_stage(cycle);
  }
  std::vector<contracts::Tally> expected(relations);
  for (const auto& [key, value] : model.standing) ++expected[key.second].at(value + 1);
  for (uint32_t relation = 0; relation < relations; ++relation)
    ASSERT_EQ(tally_of(chain, relation), expected[relation]);
}

TEST(News, CountsVotesPastTheRowLimitButLeavesThemOutOfTheRow) {
  constexpr uint32_t relations = 10'100;
  LocalChain chain(local_genesis({"voter0"}));
  post_relations(chain, "voter0", relations);
  std::vector<v1::Vote> votes(relations);
  for (uint32_t relation = 0; relation < relations; ++relation) votes[relation] = vote_on_relation(relation, 1);
  cast(chain, "voter0", votes);
  cast(chain, "voter0", std::vector{vote_on_relation(9'999, -1), vote_on_relation(10'000, -1)});
  commit_five(chain, "voter0", 1);
  chain.skip_to(v1::STAGE_REVEAL);
  must(chain.send("voter0", reveal_five("voter0", 1)));
  EXPECT_EQ(chain.cycle().columns(), 10'000U);
  EXPECT_EQ(chain.row(0).votes(), 10'000U);
  EXPECT_EQ(chain.row(0).vote_sum(), 9'998);
  EXPECT_EQ(tally_of(chain, 10'000), (contracts::Tally{1, 0, 0}));
}

TEST(News, ChargesForANewColumnOnceACycle) {
  LocalChain chain(local_genesis(numbered("voter", 3)));
  post_relations(chain, "voter0", 1);
  const v1::Vote vote = vote_on_relation(0, 0);
  const auto fee_of = [&](const std::string& voter) {
    return must(chain.include(chain.body_of(voter, {client::ballot_message({&vote, 1})}))).fee();
  };
  EXPECT_EQ(fee_of("voter0"), 210U);
  EXPECT_EQ(fee_of("voter1"), 110U);
  chain.finish_stage();
  EXPECT_EQ(fee_of("voter1"), 110U);
  EXPECT_EQ(fee_of("voter2"), 210U);
}

TEST(News, WritesTwoKeysForAVoteOnARelationWithAColumn) {
  LocalChain chain(local_genesis(numbered("voter", 2)));
  post_relations(chain, "voter0", 1);
  cast(chain, "voter0", std::vector{vote_on_relation(0, 1)});
  chain.end_block();
  const size_t in_an_empty_block = chain.end_block().changes.size();
  cast(chain, "voter1", std::vector{vote_on_relation(0, 1)});
  // The third is the builder's account, once a block.
  EXPECT_EQ(chain.end_block().changes.size(), in_an_empty_block + 3);
}

TEST(News, RefusesAWholeBallotThatNamesAnUnpostedItem) {
  LocalChain chain(local_genesis({"voter0"}));
  post_relations(chain, "voter0", 1);
  EXPECT_EQ(code_of(chain.send("voter0",
                               client::ballot_message(std::vector{vote_on_relation(0, 1), vote_on_relation(1, 1)}))),
            Code::not_found);
  EXPECT_EQ(tally_of(chain, 0), contracts::Tally{});
}

}  // namespace crosscheck::testing
