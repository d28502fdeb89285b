#include <deque>

#include "client/wallet.h"
#include "core/item.h"
#include "credibility/score_finder.h"
#include "credibility/score_list.h"
#include "crosscheck/v1/credibility.pb.h"
#include "tests/cli/program.h"

namespace crosscheck::cli {
namespace {

class Scores : public NetworkTest {
 protected:
  /// Nothing while the node cannot say.
  std::optional<v1::GetCredibilityResponse> credibility_at(size_t node, const std::string& item) const {
    v1::GetCredibilityRequest request;
    request.set_item(parse_item_id(item).value().str());
    const auto found = apis.at(node)->call(request);
    return found ? std::optional(*found) : std::nullopt;
  }

  /// Until every one of those nodes shows results from an epoch that began after this call.
  void await_fresh_results(size_t nodes, const std::string& item) const {
    constexpr uint64_t epoch_blocks = 264;
    const uint64_t epoch = (apis[0]->call(v1::GetStatusRequest()).value().height() - 1) / epoch_blocks + 1;
    for (uint64_t height = epoch * epoch_blocks; height <= (epoch + 1) * epoch_blocks; height += epoch_blocks / 8) {
      for (size_t node = 0; node < nodes; ++node) catch_up(node, boost::json::object{{"height", height}});
    }
    ASSERT_TRUE(eventually(
        [&] { return credibility_at(nodes - 1, item).value_or(v1::GetCredibilityResponse()).epoch() == epoch; }));
  }
};

TEST_F(Scores, GivenAtDifferentNodesComeOutTheSameOnAllEvenAfterTwoAreKilled) {
  start(7, 10);
  const std::vector items{user(0).post("A"), user(0).post("B"), user(0).post("C"), user(0).post("Unscored")};
  catch_up(6, boost::json::object{{"height", 20}});
  EXPECT_THAT(user(0).failure({"score", items[0], "0.5"}), HasSubstr("stake"));
  EXPECT_THAT(user(0).failure({"score", items[0], "1.5"}), HasSubstr("from 0 to 1"));

  const std::array<size_t, 4> annotators{0, 1, 5, 6};
  std::deque<Invocation> staking;
  for (const size_t node : annotators)
    staking.emplace_back(user(node).at_home({"stake", "5", "--wait", "--keep-opening"}));
  for (Invocation& each : staking) each.text();

  const credibility::ScoreMatrix matrix{
      3, {{{0, 0.9}, {1, 0.4}, {2, 0.2}}, {{0, 1.0}, {1, 0.7}}, {{0, 0.6}, {2, 0.0}}, {{1, 0.5}, {2, 0.3}}}};
  for (size_t row = 0; row < annotators.size(); ++row) {
    for (const auto& [item, value] : matrix.rows[row]) {
      // Each score goes through another node than the one before.
      user(annotators[row])
          .json({"score", items[item], std::to_string(value), "--node", devnet->nodes()[(row + 2 * item) % 7].grpc});
    }
  }
  EXPECT_THAT(user(0).failure({"score", to_text(item_id("never posted")), "1"}), HasSubstr("not on the chain"));
  const credibility::KeyNotary notary(apis[0]->call(v1::GetChainRequest()).value().chain_id(),
                                      client::Wallet(devnet->nodes()[0].home.keys_folder()).unlock("dev").value());
  v1::PutScoresRequest put;
  *put.mutable_list() = credibility::sign_list({}, 3, notary);
  EXPECT_THAT(apis[3]->call(put).error().detail, HasSubstr("stale"));
  put.mutable_list()->mutable_head()->set_sequence(4);
  EXPECT_EQ(apis[3]->call(put).error().code, Code::bad_signature);
  put.mutable_list()->mutable_scores()->Resize(5000, 1);
  EXPECT_THAT(apis[3]->call(put).error().detail, HasSubstr("at most 4096 scores"));

  const credibility::Credibilities central = credibility::find_scores(matrix, {});
  const auto expect_the_same_on = [&](size_t nodes) {
    await_fresh_results(nodes, items[0]);
    for (size_t node = 0; node < nodes; ++node) {
      for (size_t item = 0; item < 3; ++item) {
        const auto found = credibility_at(node, items[item]).value();
        EXPECT_EQ(found.scorers(), 3U);
        EXPECT_EQ(found.millionths(), credibility_at(0, items[item]).value().millionths());
        EXPECT_NEAR(credibility::to_fraction(found.millionths()), central.results[item], 0.002);
      }
    }
  };
  expect_the_same_on(7);
  EXPECT_THAT(user(2).text({"item", items[0]}), HasSubstr("from 3 scores"));
  EXPECT_THAT(user(2).text({"item", items[3]}), HasSubstr("unscored"));
  for (const size_t node : {5, 6}) devnet->nodes()[node].process->signal(SIGKILL);
  expect_the_same_on(5);
}

}  // namespace
}  // namespace crosscheck::cli
