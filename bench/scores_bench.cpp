// Whether ScoreTree slows consensus: the gaps between the blocks of a seven-node devnet, in an epoch with no scores and
// in one with 10,000. Run build/bin/scores_bench; it takes about two minutes.

#include <numeric>

#include "cli/demo/devnet.h"
#include "client/drafts.h"
#include "client/grpc_node.h"
#include "client/queries.h"
#include "contracts/commitments.h"
#include "core/item.h"
#include "node/scores/score_peer.h"
#include "tests/support/scratch_folder.h"

namespace crosscheck {
namespace {

constexpr uint32_t scoring_accounts = 200;
constexpr uint32_t scored_items = 250;
constexpr uint32_t scores_each = 50;
const uint64_t score_epoch_blocks = node::ScorePeer::schedule.epoch_steps();

void print_block_gaps(client::NodeApi& node, uint64_t epoch, std::string_view label) {
  client::wait_for_height(node, {(epoch + 1) * score_epoch_blocks + 1}).value();
  std::vector<int64_t> gaps_ms;
  for (uint64_t step = 1; step <= score_epoch_blocks + 1; ++step) {
    v1::GetBlockRequest request;
    request.set_height(epoch * score_epoch_blocks + step);
    gaps_ms.push_back(node.call(request).value().header().time_ms());
  }
  std::adjacent_difference(gaps_ms.begin(), gaps_ms.end(), gaps_ms.begin());
  gaps_ms.erase(gaps_ms.begin());
  std::ranges::sort(gaps_ms);
  fmt::print("{}: median gap {} ms, 99th percentile {} ms, longest {} ms\n", label, gaps_ms[gaps_ms.size() / 2],
             gaps_ms[gaps_ms.size() * 99 / 100], gaps_ms.back());
}

void lock_stakes(client::NodeApi& node, const v1::GetChainResponse& chain, std::span<const SecretKey> keys) {
  std::vector<client::Draft> commitments;
  std::vector<client::Draft> reveals;
  for (const SecretKey& key : keys) {
    commitments.push_back({&key, {client::commit_stake_message(key, chain.chain_id(), 1, contracts::max_stake)}});
    const auto opening = contracts::stake_opening(key, chain.chain_id(), 1, contracts::max_stake);
    reveals.push_back({&key, {client::reveal_stake_message(opening)}});
  }
  client::send_all(node, commitments).value();
  client::wait_for_height(node, {chain.parameters().voting_blocks()}).value();
  client::send_all(node, reveals).value();
}

void time_blocks_with_scores() {
  const testing::ScratchFolder scratch;
  cli::DevnetPlan plan{scratch / "devnet", 7, node::devnet_parameters(20).value()};
  plan.parameters.set_reveal_blocks(50);
  plan.program = plan.program.parent_path() / "crosscheck";
  std::vector<SecretKey> keys;
  while (keys.size() < scoring_accounts) {
    const SecretKey& key = keys.emplace_back(SecretKey::generate());
    plan.accounts.emplace_back().set_address(key.address().str());
    plan.accounts.back().set_balance(Amount::tokens(10).units);
  }
  const auto devnet = cli::Devnet::start(plan).value();
  const auto node = client::connect(devnet->nodes()[0].grpc).value();
  const v1::GetChainResponse chain = node->call(v1::GetChainRequest()).value();
  std::vector<Bytes> documents;
  while (documents.size() < scored_items)
    documents.push_back(encode_document({std::to_string(documents.size())}).value());
  client::send_all(*node, client::post_drafts(keys[0], documents)).value();
  lock_stakes(*node, chain, keys);

  // Lists that are put once the passes of epoch 1 have begun count from epoch 2.
  client::wait_for_height(*node, {score_epoch_blocks + 50}).value();
  HashStream dice(Hash{});
  for (const SecretKey& key : keys) {
    credibility::Scores scores{{item_id(documents[0]), dice.below(credibility::million)}};
    while (scores.size() < scores_each)
      scores[item_id(documents[dice.below(scored_items)])] = dice.below(credibility::million);
    v1::PutScoresRequest request;
    *request.mutable_list() = credibility::sign_list(scores, 1, credibility::KeyNotary(chain.chain_id(), key));
    node->call(request).value();
  }
  print_block_gaps(*node, 0, "no scores");
  print_block_gaps(*node, 2, "10,000 scores");
  v1::GetCredibilityRequest request;
  request.set_item(item_id(documents[0]).str());
  fmt::print("the item that all {} score counts {}\n", scoring_accounts, node->call(request).value().scorers());
}

}  // namespace
}  // namespace crosscheck

int main() { crosscheck::time_blocks_with_scores(); }
