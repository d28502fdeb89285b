#include <fstream>

#include "lab/table_reader.h"
#include "tests/cli/program.h"

namespace crosscheck::cli {
namespace {

using ::testing::ElementsAre;
using ::testing::Not;

class Analyze : public ::testing::Test {
 protected:
  void generate() const { Invocation({"generate", "viewpoints", "--out", input}).text(); }
  boost::json::value analyze(Words more = {}) const {
    more.insert(more.begin(), {"analyze", input, "--out", out, "--json"});
    return Invocation(more).json();
  }
  std::string written(const char* name) const {
    std::ifstream file(out / name, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }
  Words column(const char* file, std::string_view name) const {
    Words cells;
    lab::read_table(out / file, std::array{lab::Column{name}}, [&](const lab::TableRow& row) {
      cells.emplace_back(row.cells[0]);
      return Verdict{};
    }).value();
    return cells;
  }

  testing::ScratchFolder scratch;
  std::filesystem::path input = scratch / "input.csv";
  std::filesystem::path out = scratch / "out";
};

TEST_F(Analyze, WritesTablesAndFactorsThatGiveTheReportedRsbe) {
  generate();
  const auto result = analyze({"--rank", "3"});
  EXPECT_EQ(number_at(result, "votes"), 3000);
  const auto factors = [&](const char* name, size_t rows) {
    const std::string npy = written(name);
    EXPECT_THAT(npy, HasSubstr(fmt::format("({}, 4, 3,)", rows)));
    std::vector<float> values(rows * 12);
    std::memcpy(values.data(), npy.data() + npy.size() - values.size() * sizeof(float), values.size() * sizeof(float));
    return values;
  };
  const std::vector<float> u = factors("u.npy", 60);
  const std::vector<float> v = factors("v.npy", 120);
  const auto index_in = [](const Words& ids, const std::string& id) {
    return std::ranges::find(ids, id) - ids.begin();
  };
  const Words voters = column("voters.csv", "voter");
  const Words stakes = column("voters.csv", "stake");
  const Words counts = column("voters.csv", "votes");
  const Words relations = column("relations.csv", "relation");

  double rsbe = 0;
  for (const auto* matrix : {&u, &v}) {
    for (const double factor : *matrix) rsbe += result.at("lambda").as_double() * factor * factor;
  }
  lab::read_table(out / "votes.csv", std::to_array<lab::Column>({{"voter"}, {"relation"}, {"vote"}, {"fold"}}),
                  [&](const lab::TableRow& vote) {
                    const Words cells(vote.cells.begin(), vote.cells.end());
                    const auto row = index_in(voters, cells[0]);
                    const auto relation = index_in(relations, cells[1]);
                    for (int model = 0; model < 4; ++model) {
                      if (model == std::stoi(cells[3])) continue;
                      double residual = std::stoi(cells[2]);
                      for (int k = model * 3; k < model * 3 + 3; ++k)
                        residual -= u.at(row * 12 + k) * v.at(relation * 12 + k);
                      rsbe +=
                          std::stod(stakes[row]) * std::min(1.0, 128 / std::stod(counts[row])) * residual * residual;
                    }
                    return Verdict{};
                  })
      .value();
  EXPECT_NEAR(rsbe / result.at("rsbe").as_double(), 1, 1e-5);
  EXPECT_LE(result.at("rsbe_lower_bound").as_double(), rsbe);
  EXPECT_GT(result.at("rsbe_lower_bound").as_double(), 0);
}

TEST_F(Analyze, GivesTheSameResultOnAnyThreadsAndFromItsOwnVotes) {
  generate();
  const double rsbe = analyze({"--threads", "1"}).at("rsbe").as_double();
  const std::string verdicts = written("relations.csv");
  EXPECT_EQ(analyze({"--threads", "2"}).at("rsbe").as_double(), rsbe);
  EXPECT_EQ(written("relations.csv"), verdicts);
  EXPECT_NEAR(Invocation({"analyze", out, "--seed", "9", "--json"}).json().at("rsbe").as_double() / rsbe, 1, 1e-3);
}

TEST_F(Analyze, TakesThePapersRuleAndAlgorithm) {
  generate();
  EXPECT_NEAR(analyze({"--scoring", "paper", "--algorithm", "sbsvd", "--rank", "2"}).at("lambda").as_double(), 0.1,
              1e-4);
  EXPECT_THAT(written("u.npy"), HasSubstr("(60, 1, 2,)"));
  Invocation held_out({"analyze", out});
  EXPECT_EQ(held_out.status(), 0);
  EXPECT_THAT(held_out.errors(), HasSubstr("Every vote is in one fold"));
}

TEST_F(Analyze, DecidesAFileTooSmallToGradeAndKeepsItsIdsText) {
  std::ofstream(input)
      << "voter,relation,vote\na,=1+1,1\nb,=1+1,-1\na,'=1+1,1\na,<script>x</script>,1\nb,<script>x</script>,1\n";
  EXPECT_EQ(number_at(analyze(), "matrix_voters"), 0);
  EXPECT_THAT(column("relations.csv", "relation"), ElementsAre("'=1+1", "''=1+1", "<script>x</script>"));
  EXPECT_THAT(column("relations.csv", "verdict"), ElementsAre("contested", "too-few-votes", "supports"));
  EXPECT_THAT(written("report.html"), HasSubstr("script&#62;x"));
  EXPECT_THAT(written("report.html"), Not(HasSubstr("<script")));
}

TEST_F(Analyze, ReplacesNeitherItsInputNorAnybodyElsesFiles) {
  generate();
  analyze();
  EXPECT_THAT(Invocation({"analyze", out, "--out", out}).failure(), HasSubstr("would replace"));
  std::ofstream(scratch / "voters.csv") << "mine";
  EXPECT_THAT(Invocation({"analyze", input, "--out", scratch.path()}).failure(), HasSubstr("would replace"));
  EXPECT_EQ(std::filesystem::file_size(scratch / "voters.csv"), 4);
}

}  // namespace
}  // namespace crosscheck::cli
