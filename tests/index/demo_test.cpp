#include <csignal>

#include "client/grpc_node.h"
#include "core/files.h"
#include "core/item.h"
#include "crosscheck/v1/reader.pb.h"
#include "lab/pairs.h"
#include "lab/table_reader.h"
#include "tests/cli/program.h"
#include "tests/support/shared_data.h"

namespace crosscheck::cli {
namespace {

/// The Reader of a real node, after `crosscheck demo` has taken it through a cycle.
class ReaderAfterDemo : public ::testing::Test {
 protected:
  void run_demo(Words arguments) {
    arguments.insert(arguments.begin(), {"demo", "--json", "--nodes", "1", "--dir", scratch_ / "net"});
    result_ = Invocation(arguments).json();
    for (const auto& entry : std::filesystem::directory_iterator(scratch_ / "net")) {
      if (exists(node::Home{entry.path()}.config_file())) home_.root = entry.path();
    }
    start_node();
  }

  void start_node() {
    node_ = std::make_unique<Invocation>(Words{"node", "--home", home_.root});
    api_ = client::connect(node::read_config(home_).value().api.grpc.text()).value();
    ASSERT_TRUE(eventually([&] {
      const auto status = api_->call(v1::GetIndexStatusRequest());
      return status && status->index().model_current() && status->unsearchable_items() == 0 &&
             status->activity_height() >= status->index().height();
    })) << node_->errors();
  }

  void kill_node() {
    node_->process().signal(SIGKILL);
    node_->status();
  }

  template <class Request>
  auto ask(const Request& request) {
    return api_->call(request).value();
  }

  testing::ScratchFolder scratch_;
  boost::json::value result_;
  node::Home home_;
  std::unique_ptr<Invocation> node_;
  std::unique_ptr<client::NodeApi> api_;
};

Bytes id_of(const lab::Headline& headline) {
  return item_id(encode_document({headline.title, headline.url}).value()).str();
}

}  // namespace

TEST_F(ReaderAfterDemo, AgreesWithAnalyzeOnTheEmergentData) {
  const auto votes = testing::shared_data("votes/emergent.csv");
  const auto pairs_file = testing::shared_data("emergent-pairs.csv");
  SKIP_WITHOUT(votes);
  SKIP_WITHOUT(pairs_file);
  Invocation({"analyze", votes, "--out", scratch_ / "analysis"}).text();
  Words relations;
  Words verdicts;
  static constexpr auto columns = std::to_array<lab::Column>({{"relation"}, {"verdict"}});
  ASSERT_TRUE(lab::read_table(scratch_ / "analysis/relations.csv", columns, [&](const lab::TableRow& row) -> Verdict {
    relations.emplace_back(row.cells[0]);
    std::ranges::replace(verdicts.emplace_back(row.cells[1]), '-', ' ');
    return {};
  }));
  const auto pairs = lab::read_pairs(pairs_file, relations).value();
  ASSERT_GT(pairs.size(), 1000U);

  run_demo({"--votes", votes, "--pairs", pairs_file});
  size_t agreeing = 0;
  for (size_t index = 0; index < pairs.size(); ++index) {
    v1::GetPairRequest request;
    request.set_item_a(id_of(pairs[index].a));
    request.set_item_b(id_of(pairs[index].b));
    if (words(ask(request).pair().assessment().verdict()) == verdicts[index]) ++agreeing;
  }
  fmt::print("{} of {} verdicts agree\n", agreeing, pairs.size());
  EXPECT_GE(agreeing * 100, pairs.size() * 95);
}

TEST_F(ReaderAfterDemo, KnowsEachRewardAndSurvivesAKillAndARollback) {
  run_demo({});
  v1::GetRowsRequest rows;
  rows.set_cycle(1);
  const v1::Row row = ask(rows).rows(0);
  v1::GetVoterRequest voter;
  voter.set_account(row.voter());
  v1::ListActivityRequest history;
  history.set_account(row.voter());
  v1::ListOpenPairsRequest open;
  for (int run = 0; run < 2; ++run) {
    ASSERT_EQ(ask(voter).cycles_size(), 1);
    EXPECT_EQ(ask(voter).cycles(0).row().DebugString(), row.DebugString());
    EXPECT_EQ(ask(voter).total_votes(), row.votes());
    EXPECT_EQ(ask(history).entries(0).payments(0).paid(), row.paid());
    EXPECT_EQ(ask(v1::GetIndexStatusRequest()).votes(), number_at(result_, "votes"));
    // The votes were all cast in the first cycle, which is over.
    open.set_include_earlier(run == 1);
    EXPECT_EQ(ask(open).total(), run == 1 ? ask(v1::GetIndexStatusRequest()).relations() : 0);
    if (run == 1) break;
    kill_node();
    start_node();
  }

  const v1::Activity ballot = *ask(history).entries().rbegin();
  ASSERT_GT(ballot.votes(), 0U);
  kill_node();
  Invocation({"rollback", "--home", home_.root, "--to", std::to_string(ballot.height() - 1)}).text();
  start_node();
  EXPECT_EQ(ask(voter).total_votes(), 0U);
  EXPECT_EQ(ask(voter).cycles_size(), 0);
  EXPECT_EQ(ask(history).entries_size(), 0);
}

}  // namespace crosscheck::cli
