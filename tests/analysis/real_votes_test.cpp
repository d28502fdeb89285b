#include <gtest/gtest.h>

#include <map>
#include <numeric>
#include <random>

#include "lab/adversaries.h"
#include "lab/table_reader.h"
#include "solver/assessment.h"
#include "solver/marks.h"
#include "tests/support/shared_data.h"

// Each test prints the figures that docs/analysis.md gives.
namespace crosscheck::lab {
namespace {

using solver::Assessment;

std::filesystem::path vote_set(const std::string& name) { return testing::shared_data("votes/" + name + ".csv"); }

Assessment assessed(const VoteTable& table, uint64_t seed = 1) {
  return solver::assess(table.poll(), {.seed = seed}).value();
}

double mean_grade(std::span<const solver::AssessedVoter> voters) {
  double sum = 0;
  for (const solver::AssessedVoter& voter : voters) sum += solver::grade_of(voter.marks);
  return sum / static_cast<double>(std::ranges::count(voters, true, &solver::AssessedVoter::in_matrix));
}

int majority_of(const solver::Tally& tally) {
  return std::ranges::max({1, 0, -1}, {}, [&](int label) { return tally.votes[label]; });
}

bool is_clear(const solver::Tally& tally) {
  return tally.votes.total() >= 5 && tally.votes[majority_of(tally)] >= 0.7 * tally.votes.total();
}

class RealVotes : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    SKIP_WITHOUT(vote_set(GetParam()));
    table = read_votes(vote_set(GetParam())).value();
    honest = assessed(table);
    graded = std::ranges::count(honest.voters, true, &solver::AssessedVoter::in_matrix);
  }

  // The mean grades of the real voters and of those added.
  std::pair<double, double> grades_with(const AdversaryRequest& request) const {
    VoteTable joined = table;
    add_adversaries(joined, request).value();
    const Assessment assessment = assessed(joined, request.seed);
    const std::span voters = assessment.voters;
    return {mean_grade(voters.first(table.voters.size())), mean_grade(voters.subspan(table.voters.size()))};
  }

  // Adds accounts that overturn the majority on up to 30 clear relations, which it returns. Each also copies the
  // majority on `cover` others of its own choosing.
  std::vector<uint32_t> add_brigade(VoteTable& joined, uint32_t accounts, size_t cover) const {
    std::mt19937_64 random(accounts + cover);
    std::vector<uint32_t> order(table.relations.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random);
    std::vector<uint32_t> targets;
    std::vector<uint32_t> others;
    for (const uint32_t relation : order) {
      const solver::Tally& tally = honest.relations[relation].tally;
      const int majority = majority_of(tally);
      const bool in_reach =
          is_clear(tally) && majority != 0 && tally.votes[-majority] + accounts > tally.votes[majority];
      (in_reach && targets.size() < 30 ? targets : others).push_back(relation);
    }
    for (uint32_t account = 0; account < accounts; ++account) {
      const auto voter = static_cast<uint32_t>(joined.voters.size());
      joined.voters.push_back({.id = fmt::format("brigade-{}", account)});
      const auto cast = [&](uint32_t relation, int sign) {
        joined.votes.push_back(
            {voter, relation, static_cast<int8_t>(sign * majority_of(honest.relations[relation].tally))});
      };
      for (const uint32_t relation : targets) cast(relation, -1);
      std::ranges::shuffle(others, random);
      for (const uint32_t relation : std::span(others).first(std::min(cover, others.size()))) cast(relation, 1);
    }
    return targets;
  }

  VoteTable table;
  Assessment honest;
  size_t graded = 0;
};

TEST_P(RealVotes, GiveRandomVotersLittle) {
  double mean = 0;
  for (uint64_t seed = 1; seed <= 10; ++seed) mean += grades_with({.accounts = graded / 10, .seed = seed}).second / 10;
  fmt::print("random voters' mean grade: {:.3f}\n", mean);
  EXPECT_LT(mean, 0.1);
}

TEST_P(RealVotes, GiveConstantAndPrivateVotersNothing) {
  for (const Adversary kind : {Adversary::constant, Adversary::private_relation}) {
    EXPECT_EQ(grades_with({.kind = kind, .accounts = graded / 10}).second, 0) << name_of(kind);
  }
}

TEST_P(RealVotes, KeepTheirGradesUnderAFloodOfJunk) {
  const double shift = grades_with({.accounts = 40, .votes_each = 10'000}).first - mean_grade(honest.voters);
  fmt::print("honest mean grade moved by {:+.3f}\n", shift);
  EXPECT_LT(std::abs(shift), 0.05);
}

TEST_P(RealVotes, KeepTheirVerdictsAgainstABrigade) {
  for (const size_t percent : {10, 25, 50}) {
    for (const size_t cover : {20, 60, 200}) {
      VoteTable joined = table;
      const std::vector<uint32_t> targets = add_brigade(joined, graded * percent / 100, cover);
      ASSERT_FALSE(targets.empty());
      const Assessment attacked = assessed(joined);
      size_t flipped = 0;
      double clear = 0;
      double kept = 0;
      for (uint32_t relation = 0; relation < table.relations.size(); ++relation) {
        const solver::Tally& before = honest.relations[relation].tally;
        const solver::RelationVerdict verdict = attacked.relations[relation].finding.verdict;
        if (std::ranges::count(targets, relation) != 0) {
          flipped += verdict == solver::verdict_of(-majority_of(before));
        } else if (is_clear(before)) {
          ++clear;
          kept += verdict == solver::verdict_of(majority_of(before));
        }
      }
      fmt::print("brigade of {}%, cover {}: {} of {} flipped; {} of {} clear kept\n", percent, cover, flipped,
                 targets.size(), kept, clear);
      EXPECT_LE(flipped, 3);
      EXPECT_GE(kept, 0.9 * clear);
    }
  }
}

TEST_P(RealVotes, GetTheSameVerdictsOnAnotherDeal) {
  std::vector<double> shares;
  for (uint64_t seed = 2; seed <= 10; ++seed) {
    const Assessment again = assessed(table, seed);
    double same = 0;
    for (size_t index = 0; index < table.relations.size(); ++index) {
      same += again.relations[index].finding.verdict == honest.relations[index].finding.verdict;
    }
    shares.push_back(same / static_cast<double>(table.relations.size()));
  }
  // On a set of 50 relations, three that lie on a threshold are already 6%, so the mean is what is held to.
  const double mean = std::reduce(shares.begin(), shares.end()) / static_cast<double>(shares.size());
  fmt::print("verdicts that another deal leaves alone: {:.3f}, at worst {:.3f}\n", mean, std::ranges::min(shares));
  EXPECT_GE(mean, 0.95);
}

INSTANTIATE_TEST_SUITE_P(Sets, RealVotes, ::testing::Values("brexit", "biodiversity", "vtaiwan", "emergent"),
                         [](const auto& set) { return set.param; });

TEST(LeadingLabels, MatchTheGoldLabelsMoreOftenThanAMajorityVote) {
  SKIP_WITHOUT(vote_set("emergent"));
  std::map<std::string, int> gold;
  read_table(testing::shared_data("emergent-pairs.csv"), std::to_array<Column>({{"relation"}, {"gold"}}),
             [&](const TableRow& row) {
               gold[std::string(row.cells[0])] = std::stoi(std::string(row.cells[1]));
               return Verdict{};
             })
      .value();
  const VoteTable table = read_votes(vote_set("emergent")).value();
  const Assessment assessment = assessed(table);
  size_t by_leading = 0;
  size_t by_majority = 0;
  for (size_t index = 0; index < table.relations.size(); ++index) {
    by_leading += assessment.relations[index].finding.leading == gold.at(table.relations[index]);
    by_majority += majority_of(assessment.relations[index].tally) == gold.at(table.relations[index]);
  }
  fmt::print("of {}, leading label: {}, majority: {}\n", table.relations.size(), by_leading, by_majority);
  EXPECT_GT(by_leading, by_majority);
}

double adjusted_rand_index(const std::vector<std::pair<int, int>>& labels) {
  const auto pairs_alike = [&](const auto& key_of) {
    std::map<std::pair<int, int>, double> seen;
    double pairs = 0;
    for (const auto& label : labels) pairs += seen[key_of(label)]++;
    return pairs;
  };
  const double both = pairs_alike(std::identity{});
  const double first = pairs_alike([](const auto& label) { return std::pair(label.first, 0); });
  const double second = pairs_alike([](const auto& label) { return std::pair(0, label.second); });
  const double by_chance = first * second / pairs_alike([](const auto&) { return std::pair(0, 0); });
  return (both - by_chance) / ((first + second) / 2 - by_chance);
}

TEST(Viewpoints, AgreeWithTheGroupsThatPolisFound) {
  const auto path = testing::shared_data("polis-groups.csv");
  SKIP_WITHOUT(path);
  std::map<std::string, std::map<std::string, int>> groups;
  read_table(path, std::to_array<Column>({{"set"}, {"voter"}, {"group"}}), [&](const TableRow& row) {
    groups[std::string(row.cells[0])][std::string(row.cells[1])] = std::stoi(std::string(row.cells[2]));
    return Verdict{};
  }).value();
  double sum = 0;
  for (const auto& [name, group_of] : groups) {
    const VoteTable table = read_votes(vote_set(name)).value();
    const Assessment assessment = assessed(table);
    std::vector<std::pair<int, int>> labels;
    labels.reserve(table.voters.size());
    for (size_t voter = 0; voter < table.voters.size(); ++voter) {
      labels.emplace_back(assessment.voters[voter].viewpoint, group_of.at(table.voters[voter].id));
    }
    const double index = adjusted_rand_index(labels);
    fmt::print("{}: {} viewpoints, adjusted Rand index {:.2f}\n", name, assessment.viewpoints.size(), index);
    sum += index;
  }
  EXPECT_GE(sum / static_cast<double>(groups.size()), 0.5);
}

}  // namespace
}  // namespace crosscheck::lab
