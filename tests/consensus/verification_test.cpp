#include <gtest/gtest.h>

#include "tests/consensus/committee.h"

namespace crosscheck::consensus {
namespace {

TEST(ProducerSets, ExactThirdsAreNotEnough) {
  const Committee three({1, 1, 1});
  EXPECT_FALSE(three.set.is_quorum(2));
  EXPECT_TRUE(three.set.is_quorum(3));
  EXPECT_FALSE(three.set.includes_honest(1));
  EXPECT_TRUE(three.set.includes_honest(2));
  const Committee huge({UINT64_MAX / 2, UINT64_MAX / 2});
  EXPECT_FALSE(huge.set.is_quorum(UINT64_MAX / 2));
  EXPECT_TRUE(huge.set.is_quorum(UINT64_MAX - 1));
}

TEST(ProducerSets, TurnsFollowPower) {
  const Committee committee({10, 20, 30, 40});
  std::array<int, 4> turns{};
  for (uint64_t height = 1; height <= 1000; ++height) ++turns.at(committee.set.proposer({height}, 0));
  for (int producer = 0; producer < 4; ++producer) EXPECT_NEAR(turns.at(producer), 100 * (producer + 1), 3);
}

TEST(ProducerSets, RefuseNoProducersAndARepeatedKey) {
  v1::Producers producers;
  EXPECT_FALSE(ProducerSet::from(producers));
  v1::Producer producer;
  producer.set_key(Bytes(32, 'k'));
  producer.set_power(1);
  *producers.add_producers() = producer;
  EXPECT_TRUE(ProducerSet::from(producers));
  *producers.add_producers() = producer;
  EXPECT_FALSE(ProducerSet::from(producers));
}

TEST(Statements, AreBoundToChainStepAndTurn) {
  const Committee committee;
  const Hash block = block_named("a");
  Signed prevote = committee.sign(1, {test_height, 0, Step::prevote, block});
  EXPECT_TRUE(verify_statement(test_chain, committee.set, prevote));
  EXPECT_FALSE(verify_statement("another-chain", committee.set, prevote));
  prevote.statement.step = Step::precommit;
  EXPECT_FALSE(verify_statement(test_chain, committee.set, prevote));
  for (ProducerIndex producer = 0; producer < 4; ++producer) {
    const Signed proposal = committee.sign(producer, {test_height, 0, Step::propose, block});
    EXPECT_EQ(verify_statement(test_chain, committee.set, proposal).has_value(),
              producer == committee.set.proposer(test_height, 0));
  }
}

TEST(Statements, DecodeOnlyWhenWellFormed) {
  const Signed proposal = Committee().sign(0, {test_height, 2, Step::propose, block_named("a"), 1});
  EXPECT_EQ(Signed::decode(proposal.encode()).value(), proposal);
  const std::vector<std::function<void(v1::SignedStatement&)>> faults{
      [](auto& wire) { wire.set_step(3); },           [](auto& wire) { wire.set_step(1); },
      [](auto& wire) { wire.set_round(UINT32_MAX); }, [](auto& wire) { wire.set_valid_round(2); },
      [](auto& wire) { wire.clear_block_hash(); },    [](auto& wire) { wire.set_signature("short"); }};
  for (const auto& spoil : faults) {
    v1::SignedStatement wire = proposal.encode();
    spoil(wire);
    EXPECT_FALSE(Signed::decode(wire)) << wire.ShortDebugString();
  }
}

TEST(Certificates, NeedAQuorumOfDifferentSignersForThatBlock) {
  const Committee committee;
  const Hash block = block_named("a");
  const auto verifies = [&](const v1::Certificate& certificate) {
    return verify_certificate(test_chain, committee.set, test_height, block, certificate).has_value();
  };
  v1::Certificate good = committee.certify(block, {0, 2, 3});
  EXPECT_TRUE(verifies(good));
  EXPECT_FALSE(verifies(committee.certify(block, {0, 2})));
  EXPECT_FALSE(verifies(committee.certify(block, {0, 2, 2})));
  EXPECT_FALSE(verifies(committee.certify(block_named("b"), {0, 2, 3})));
  EXPECT_FALSE(verify_certificate(test_chain, committee.set, test_height + 1, block, good));
  good.mutable_precommits(2)->set_producer(4);
  EXPECT_FALSE(verifies(good));
}

TEST(Headers, BindTwoSetsAndCarryACommitOfTheSetBefore) {
  const Committee last({1, 1, 1, 1});
  const Committee current({1, 1, 1, 1, 9});
  const Committee next({1, 1});
  const Tip tip{.chain_id = std::string(test_chain),
                .height = test_height,
                .hash = block_named("parent"),
                .producers = current.set,
                .last_producers = last.set,
                .next_producers = next.set};
  const auto verifies = [&](const v1::Certificate& commit) {
    v1::Header header = next_header(tip, commit);
    header.set_builder(current.set.key(0).str());
    EXPECT_EQ(header.producers_hash(), current.set.hash().view());
    EXPECT_EQ(header.next_producers_hash(), next.set.hash().view());
    return verify_header(tip, header, commit).has_value();
  };
  EXPECT_TRUE(verifies(last.certify(tip.hash, {0, 1, 2})));
  EXPECT_FALSE(verifies(current.certify(tip.hash, {4})));
}

TEST(Headers, EveryFieldThatTheTipSettlesIsChecked) {
  const Committee committee;
  const Tip tip{std::string(test_chain), 100,          test_height,  block_named("parent"), 5000,
                sha256("state"),         sha256("rs"), committee.set};
  const v1::Certificate commit = committee.certify(tip.hash, {0, 1, 2});
  v1::Header good = next_header(tip, commit);
  good.set_time_ms(5100);
  good.set_builder(committee.set.key(2).str());
  EXPECT_EQ(verify_header(tip, good, commit).value(), 2);

  std::vector<const google::protobuf::FieldDescriptor*> fields;
  v1::Header::GetReflection()->ListFields(good, &fields);
  EXPECT_EQ(fields.size(), 11);
  for (const auto* field : fields) {
    v1::Header spoilt = good;
    v1::Header::GetReflection()->ClearField(&spoilt, field);
    EXPECT_FALSE(verify_header(tip, spoilt, commit)) << field->name();
  }
  good.set_time_ms(5099);
  EXPECT_FALSE(verify_header(tip, good, commit));

  const v1::Certificate weak = committee.certify(tip.hash, {0, 1});
  good.set_time_ms(5100);
  good.set_parent_commit_hash(certificate_hash(weak).str());
  EXPECT_FALSE(verify_header(tip, good, weak));
}

// The expected values come from a separate script that follows docs/consensus.md.
TEST(Vectors, PinWhatIsSignedAndHashed) {
  const Hash block = Hash::of(Bytes(32, 'b'));
  EXPECT_EQ((Statement{{7}, 2, Step::propose, block}.digest("c").hex()),
            "cf2cd7426e9fb98a005377c9f2287f8b9ddf4760b1d69fbb6f01b34effea8ff0");
  EXPECT_EQ((Statement{{7}, 2, Step::propose, block, 1}.digest("c").hex()),
            "07237eb4eacc9434a9b13518c879ef5ad1dc7597f1d9983595dbed0fe6119333");
  EXPECT_EQ((Statement{{7}, 2, Step::prevote, std::nullopt}.digest("c").hex()),
            "ffbfb6da5c630548ee8cf564eecbe69ded75c98837c67ed0790a477683de20fb");
  EXPECT_EQ((Statement{{7}, 2, Step::precommit, block}.digest("c").hex()),
            "f3a37ddfc74f46703c88c79af91b798fb81d2c1f6300351baadac23d3278e5a3");

  v1::Certificate certificate;
  certificate.set_height(7);
  certificate.set_round(2);
  certificate.set_block_hash(block.str());
  certificate.add_precommits()->set_producer(3);
  certificate.mutable_precommits(0)->set_signature(Bytes(64, 's'));
  EXPECT_EQ(certificate_hash(certificate).hex(), "580f720f9b33053bd1f23bb498a5c5d0bc79fcd597d83aaff10d6783b8316873");

  v1::Header header;
  header.set_chain_id("c");
  header.set_protocol_version(1);
  header.set_height(7);
  header.set_time_ms(5000);
  for (int number = v1::Header::kParentFieldNumber; number <= v1::Header::kBeaconFieldNumber; ++number) {
    v1::Header::GetReflection()->SetString(&header, v1::Header::GetDescriptor()->FindFieldByNumber(number),
                                           Bytes(32, static_cast<char>(number)));
  }
  EXPECT_EQ(v1::Header::GetDescriptor()->field_count(), 16);
  EXPECT_EQ(header_hash(header).hex(), "4d27fa4e7bfa340f5ed03096f9e48d53927ed389a55ee25266a98c2917c3200f");

  v1::Producers producers;
  for (const char letter : {'a', 'b', 'c'}) {
    v1::Producer& producer = *producers.add_producers();
    producer.set_key(Bytes(32, letter));
    producer.set_power(letter - 'a' + 1);
  }
  const ProducerSet set = ProducerSet::from(producers).value();
  EXPECT_EQ(set.hash().hex(), "754d4664d412a3b251dbac30608a372a4add1ec061004d83f308d9ea9e0b05e2");
  std::string turns;
  for (Round round = 0; round < 12; ++round) turns += std::to_string(set.proposer({7}, round));
  EXPECT_EQ(turns, "122121021220");
  EXPECT_EQ(transaction_leaf_hash(TransactionId::of(Bytes(32, 'i')), Bytes(64, 's')).hex(),
            "3a7d28104f0fbd009b6836a76a0d8b18c584c637e5931d8e8f87696e47ffadc9");
}

}  // namespace
}  // namespace crosscheck::consensus
