#include <random>

#include "client/drafts.h"
#include "client/queries.h"
#include "client/wallet.h"
#include "core/item.h"
#include "tests/cli/program.h"

namespace crosscheck::cli {
namespace {

using ConcurrentSenders = NetworkTest;

TEST_F(ConcurrentSenders, AThousandShuffledVotesOfOneKeyLandOnceEach) {
  start(4);
  const SecretKey key = client::Wallet(devnet->nodes()[0].home.keys_folder()).unlock("dev").value();
  std::vector<Bytes> documents;
  std::vector<std::pair<ItemId, ItemId>> relations;
  for (int number = 0; number < 46; ++number) {
    documents.push_back(encode_document({.title = fmt::format("Item {}", number)}).value());
    for (int other = 0; other < number; ++other) {
      relations.emplace_back(item_id(documents[other]), item_id(documents.back()));
    }
  }
  ASSERT_TRUE(
      client::wait_for_height(*apis[1], client::send_all(*apis[0], client::post_drafts(key, documents))->height));
  std::ranges::shuffle(relations, std::mt19937(1));
  relations.resize(1000);

  // Another process sends half of them to one node, while this one sends the rest to another, a vote at a time.
  std::ofstream file(scratch / "votes.csv");
  file << "item_a,item_b,vote\n";
  for (const auto& [a, b] : std::span(relations).first(500)) file << to_text(a) << ',' << to_text(b) << ",1\n";
  file.close();
  const auto terms = client::Terms::of(apis[1]->call(v1::GetChainRequest()).value());
  v1::SubmitRequest request;
  for (const auto& [a, b] : std::span(relations).last(500)) {
    *request.add_transactions() = terms.sign(key, {client::ballot_message(std::array{client::vote_on(a, b, 1)})});
  }
  Invocation other(user(0).at_home({"vote", "--file", scratch / "votes.csv", "--json"}));
  const auto first = client::deliver(*apis[1], request);
  catch_up(2, other.json());

  const auto again = client::deliver(*apis[2], request);
  for (size_t index = 0; index < first.size(); ++index) {
    EXPECT_EQ(again.at(index).value().height, first[index].value().height);
    EXPECT_EQ(again.at(index).value().receipt.SerializeAsString(), first[index]->receipt.SerializeAsString());
  }
  EXPECT_EQ(client::account_of(*apis[2], key.address()).value().votes_this_cycle(), 1000U);
  for (const auto& [a, b] : relations) {
    v1::GetRelationRequest relation;
    relation.set_item_a(a.str());
    relation.set_item_b(b.str());
    EXPECT_EQ(apis[2]->call(relation).value().supports(), 1U);
  }
}

}  // namespace
}  // namespace crosscheck::cli
