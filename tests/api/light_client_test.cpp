#include "client/light_client.h"

#include <gmock/gmock.h>

#include "client/drafts.h"
#include "contracts/tables.h"
#include "core/item.h"
#include "tests/api/signed_chain.h"

namespace crosscheck::node {
namespace {

using ::testing::HasSubstr;
using Forgery = std::function<void(v1::SignedHeader&)>;

template <class Response>
Error refusal_of(const Result<Response>& answer) {
  return answer ? Error() : answer.error();
}

class Light : public ::testing::Test {
 protected:
  Light() {
    const SecretKey key = SignedChain::key(0);
    chain_.commit(client::post_drafts(key, std::vector<Bytes>{"a", "b", "c"}).at(0).messages);
    vote(1);
    relation_.set_item_a(item_id("a").str());
    relation_.set_item_b(item_id("b").str());
    account_.set_address(key.address().str());
  }

  void vote(int value) {
    chain_.commit({client::ballot_message(std::array{client::vote_on(item_id("a"), item_id("b"), value)})});
  }

  /// Lowers the first producer's bond, and goes on until the set that follows from that has signed.
  void hand_over(Amount bond) {
    chain_.commit({client::unbond_message(v1::ROLE_PRODUCER, bond)});
    chain_.commit_until(chain_.store().height().value + 5);
  }

  client::LightClient light(std::chrono::milliseconds later = {}) {
    return {chain_, trust_, client::LightClient::usual_max_age, [this, later] { return chain_.now() + later; }};
  }

  template <class Response>
  void lie_in(std::function<void(Response&)> change) {
    chain_.lie = [change = std::move(change)](google::protobuf::Message& message) -> Verdict {
      if (auto* response = dynamic_cast<Response*>(&message)) change(*response);
      return {};
    };
  }

  void lie_in_header(const Forgery& forge) {
    lie_in<v1::GetHeaderResponse>([forge](auto& response) { forge(*response.mutable_signed_header()); });
  }

  /// Both questions are refused as lies, and a false header earns no trust.
  void expect_caught(std::string_view words = "") {
    auto client = light();
    for (const Error& error : {refusal_of(client.call(relation_)), refusal_of(client.call(account_))}) {
      EXPECT_EQ(error.code, Code::bad_proof) << error.detail;
      EXPECT_THAT(error.detail, HasSubstr(words));
    }
    if (!words.empty()) {
      EXPECT_EQ(client.trust().height(), trust_.height());
    }
  }

  /// Signs it again, by the producers that it lists.
  static void sign_again(v1::SignedHeader& forged) {
    const auto producers = consensus::ProducerSet::from(forged.producers()).value();
    forged.mutable_header()->set_producers_hash(producers.hash().str());
    *forged.mutable_certificate() = SignedChain::certify(forged.header(), producers);
  }

  SignedChain chain_;
  v1::Trust trust_ = client::trust_in_genesis(SignedChain::genesis()).value();
  v1::GetRelationRequest relation_;
  v1::GetAccountRequest account_;
};

TEST_F(Light, ProvesTalliesBalancesAndAbsences) {
  auto client = light();
  EXPECT_EQ(client.call(relation_).value().supports(), 1);
  EXPECT_EQ(client.call(account_).value().account().SerializeAsString(),
            chain_.store().snapshot()->get(contracts::tables::accounts.key(SignedChain::key(0).address())));
  relation_.set_item_b(item_id("c").str());
  EXPECT_EQ(client.call(relation_).value().supports(), 0);
  relation_.set_item_b(item_id("never posted").str());
  EXPECT_EQ(client.call(relation_).error().code, Code::not_found);
  account_.set_address(Bytes(32, 'x'));
  EXPECT_EQ(client.call(account_).value().account().balance(), 0);
  EXPECT_EQ(client.trust().height(), chain_.store().height().value);
}

TEST_F(Light, FollowsManyHandoversOnAPrunedNodeFromGenesisOrAGivenBlock) {
  const Amount bond{SignedChain::genesis().producers(0).bond()};
  for (uint64_t step = 1; step <= 70; ++step) hand_over(bond - Amount::tokens(step));
  const Hash hash = Hash::of(chain_.store().block_summary({100})->hash());
  const auto given = client::trust_in_block(chain_, {100}, hash, std::chrono::hours(1)).value();
  EXPECT_EQ(client::trust_in_block(chain_, {101}, hash, std::chrono::hours(1)).error().code, Code::bad_proof);
  hand_over({});
  chain_.store().prune(chain_.store().height());
  EXPECT_EQ(light().call(relation_).value().supports(), 1);
  trust_ = given;
  EXPECT_EQ(light().call(relation_).value().supports(), 1);
}

TEST_F(Light, AnswersAtEveryHeightAroundAHandover) {
  auto client = light();
  chain_.commit({client::unbond_message(v1::ROLE_PRODUCER, {})});
  for (int block = 0; block < 8; ++block) ASSERT_EQ(refusal_of(client.call(relation_)).detail, "");
}

TEST_F(Light, CatchesForgedHeaders) {
  const Forgery other_root = [](auto& forged) { forged.mutable_header()->set_state_root(Bytes(32, 'r')); };
  lie_in_header(other_root);
  expect_caught("for another block");
  lie_in_header([&](auto& forged) {
    other_root(forged);
    forged.mutable_certificate()->set_block_hash(header_hash(forged.header()).str());
  });
  expect_caught("bad signature");
  const int small = SignedChain::key(1).address() < SignedChain::key(0).address() ? 0 : 1;
  lie_in_header(
      [&](auto& forged) { forged.mutable_certificate()->mutable_precommits()->DeleteSubrange(1 - small, 1); });
  expect_caught("too little power");
  lie_in_header([&](auto& forged) {
    auto& precommits = *forged.mutable_certificate()->mutable_precommits();
    precommits[1 - small] = precommits[small];
  });
  expect_caught("one 64-byte signature for each signer");
  lie_in_header([](auto& forged) {
    forged.mutable_producers()->mutable_producers()->DeleteSubrange(1, 1);
    forged.mutable_producers()->mutable_producers(0)->set_key(SignedChain::key(2).address().str());
    sign_again(forged);
  });
  expect_caught("no handover");
  lie_in_header([](auto& forged) {
    forged.mutable_header()->set_chain_id("another");
    sign_again(forged);
  });
  expect_caught("not on the chain");
}

TEST_F(Light, CatchesHiddenOrForgedHandoversAndRetiredProducers) {
  const v1::Producers retired = contracts::tables::producers.get(*chain_.store().snapshot());
  hand_over({});
  lie_in<v1::ListHandoversResponse>([](auto& response) { response.clear_handovers(); });
  expect_caught("no handover");
  lie_in<v1::ListHandoversResponse>(
      [](auto& response) { response.mutable_handovers(0)->mutable_header()->set_next_producers_hash(Bytes(32, 'p')); });
  expect_caught("for another block");

  chain_.lie = {};
  auto client = light();
  ASSERT_TRUE(client.call(account_));
  trust_ = client.trust();
  lie_in_header([&](auto& forged) {
    *forged.mutable_producers() = retired;
    sign_again(forged);
  });
  expect_caught("no handover");
}

TEST_F(Light, CatchesEachProofForgedTurnedIntoAnAbsenceOrLeftOut) {
  using Proofs = google::protobuf::RepeatedPtrField<ics23::Proof>;
  const auto absence_of_another = [&] { return chain_.store().prove("no such key").proof; };
  const std::vector<std::function<void(Proofs&, int)>> lies{
      [](Proofs& proofs, int which) { proofs[which].mutable_exist()->mutable_value()->back() ^= 1; },
      [](Proofs& proofs, int which) { proofs.DeleteSubrange(which, 1); },
      [](Proofs& proofs, int which) { proofs[which].Clear(); },
      [&](Proofs& proofs, int which) { proofs[which] = absence_of_another(); },
      [&](Proofs& proofs, int which) {
        const Bytes key = proofs[which].exist().key();
        (proofs[which] = absence_of_another()).mutable_nonexist()->set_key(key);
      },
      [](Proofs& proofs, int which) {
        const ics23::ExistenceProof present = proofs[which].exist();
        auto& gap = *proofs[which].mutable_nonexist();
        gap.set_key(present.key());
        *gap.mutable_left() = *gap.mutable_right() = present;
      }};
  for (const auto& lie : lies) {
    // Either answer rests on four records that are present.
    for (int which = 0; which < 4; ++which) {
      lie_in<v1::ProveResponse>([&](auto& response) { lie(*response.mutable_proofs(), which); });
      expect_caught();
    }
  }
}

TEST_F(Light, ARefusalNeverPassesForAProvedAbsence) {
  chain_.lie = [](google::protobuf::Message& message) -> Verdict {
    if (dynamic_cast<v1::ProveResponse*>(&message) == nullptr) return {};
    return reject(Code::not_found, "one of the two items is not on the chain");
  };
  expect_caught("no proof");
}

TEST_F(Light, AnOldStateDoesNotPassForTheCurrentOne) {
  v1::ProveResponse old;
  lie_in<v1::ProveResponse>([&](auto& response) { old = response; });
  ASSERT_EQ(light().call(relation_).value().supports(), 1);
  vote(-1);
  lie_in<v1::ProveResponse>([&](auto& response) { *response.mutable_proofs() = old.proofs(); });
  expect_caught("does not lead");

  // A home that has seen a later block refuses it at once, and any other once it is past the age limit.
  chain_.lie = {};
  auto informed = light();
  ASSERT_EQ(informed.call(relation_).value().opposes(), 1);
  lie_in<v1::ProveResponse>([&](auto& response) { response = old; });
  EXPECT_THAT(informed.call(relation_).error().detail, HasSubstr("does not come after"));
  chain_.commit_until(old.height() + 13);
  EXPECT_THAT(light().call(relation_).error().detail, HasSubstr("behind this machine's clock"));
  chain_.lie = {};
  EXPECT_THAT(light(std::chrono::seconds(-60)).call(relation_).error().detail, HasSubstr("ahead of"));
}

TEST_F(Light, TrustRunsOutBeforeBondsCanLeave) {
  const auto period = client::trusting_period(SignedChain::genesis().parameters());
  EXPECT_EQ(period, std::chrono::hours(16));
  EXPECT_TRUE(light(period - std::chrono::minutes(1)).check_trust_holds());
  EXPECT_THAT(light(period).call(account_).error().detail, HasSubstr("--trust"));

  // A period that was guessed too long gives way to the chain's own.
  trust_.set_period_ms(10 * period.count());
  trust_.set_time_ms(trust_.time_ms() - period.count());
  EXPECT_EQ(light().call(account_).error().code, Code::expired);
}

}  // namespace
}  // namespace crosscheck::node
