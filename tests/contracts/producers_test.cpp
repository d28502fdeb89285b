#include "contracts/genesis.h"
#include "contracts/producers/governance.h"
#include "contracts/producers/roster.h"
#include "tests/contracts/common.h"
#include "tests/support/producer_messages.h"

namespace crosscheck::testing {
namespace {

/// Epochs end at 10, 20 and so on. Evidence lasts 25 blocks, and an absence 30.
class Producers : public ::testing::Test {
 protected:
  /// Each account's power, in tokens.
  using Powers = std::map<std::string, uint64_t>;

  static const SecretKey& signer(const std::string& name) {
    return key_of(name == "producer" ? name : name + " signs");
  }
  static v1::Message joining(const std::string& name, uint32_t tokens, const SecretKey& key) {
    return contracts::bond_producer_message(key, local_chain_id, address_of(name), Amount::tokens(tokens));
  }
  static v1::Message offence(const std::string& name, uint64_t height) {
    return double_signature(signer(name), local_chain_id, height);
  }

  std::optional<Code> put(const std::string& name, const v1::Message& message) {
    return code_of(chain.put(name, message));
  }
  std::optional<Code> send(const std::string& name, const v1::Message& message) {
    return code_of(chain.send(name, message));
  }
  std::optional<Code> join(const std::string& name, uint32_t tokens = 10'000) {
    return send(name, joining(name, tokens, signer(name)));
  }
  std::optional<Code> leave(const std::string& name, uint32_t keep = 0) {
    return send(name, unbond_message(v1::ROLE_PRODUCER, Amount::tokens(keep)));
  }
  /// Leaves the chain at height 10, with these signing beside "producer".
  void seat(const std::vector<std::string>& joiners) {
    for (const std::string& name : joiners) ASSERT_EQ(join(name), accepted);
    chain.skip_to(10);
  }
  void pass(const v1::Message& motion) {
    const uint64_t before = governance().passed();
    for (const auto& [name, power] : powers()) {
      if (governance().passed() == before) {
        ASSERT_EQ(send(name, motion), accepted);
      }
    }
  }

  /// Of those who sign the next block.
  Powers powers() const {
    Powers found;
    const v1::Producers set = contracts::producers_of(chain.state());
    for (const v1::Producer& producer : set.producers()) {
      const auto name =
          std::ranges::find(names, producer.account(), [](const auto& one) { return address_of(one).str(); });
      found[*name] = producer.power() / Amount::units_per_token;
    }
    return found;
  }
  v1::ProducerStatus status(const std::string& name) const {
    return contracts::tables::producer_keys.get(chain.state(), signer(name).address()).status();
  }
  v1::Governance governance() const { return contracts::tables::governance.get(chain.state()); }

  const std::vector<std::string> names{"producer", "ann", "bob", "cy"};
  LocalChain chain{local_genesis(names)};
};

TEST_F(Producers, JoinAndChangePowerOnlyAtEpochBoundaries) {
  chain.skip_to(8);
  EXPECT_EQ(join("ann", 12'000), accepted);
  // Block 10 has bound the set of block 11 already.
  EXPECT_EQ(join("bob"), accepted);
  EXPECT_EQ(contracts::tables::last_producers.get(chain.state()).producers_size(), 1);
  EXPECT_EQ(powers(), (Powers{{"producer", 10'000}, {"ann", 12'000}}));
  EXPECT_EQ(join("ann", 12'000), Code::already_done);
  EXPECT_EQ(join("ann", 15'000), accepted);
  chain.skip_to(19);
  EXPECT_EQ(powers(), (Powers{{"producer", 10'000}, {"ann", 12'000}}));
  EXPECT_EQ(leave("ann", 11'000), accepted);
  EXPECT_EQ(powers(), (Powers{{"producer", 10'000}, {"ann", 15'000}, {"bob", 10'000}}));
  chain.skip_to(30);
  EXPECT_EQ(powers().at("ann"), 11'000U);
}

TEST_F(Producers, NeedTheBondAndTheKeysConsent) {
  EXPECT_EQ(join("ann", 9'999), Code::bond_too_low);
  EXPECT_EQ(join("ann", 2'000'000), Code::unfunded);
  EXPECT_EQ(send("ann", bond_message(v1::ROLE_PRODUCER, Amount::tokens(10'000))), Code::not_allowed);
  EXPECT_EQ(send("bob", joining("ann", 10'000, signer("ann"))), Code::bad_signature);
  EXPECT_EQ(send("ann", contracts::bond_producer_message(signer("ann"), "other", address_of("ann"),
                                                         opening_balance.scaled(1, 2))),
            Code::bad_signature);
  v1::Message altered = joining("ann", 10'000, signer("ann"));
  altered.mutable_bond_producer()->set_beacon_commitment(sha256("other").str());
  EXPECT_EQ(send("ann", altered), Code::bad_signature);
  EXPECT_EQ(join("ann"), accepted);
  EXPECT_EQ(send("bob", joining("bob", 10'000, signer("ann"))), Code::not_allowed);
  EXPECT_EQ(send("ann", joining("ann", 10'000, signer("bob"))), Code::not_allowed);
}

TEST_F(Producers, ConsentSignsTheDocumentedBytes) {
  const v1::BondProducer bond = joining("ann", 10'000, signer("ann")).bond_producer();
  const Bytes tag = sha256("crosscheck/producer-consent").str();
  const Bytes bytes = tag + tag + Bytes("\5\0\0\0local", 9) + address_of("ann").str() + bond.beacon_commitment();
  EXPECT_TRUE(verify(signer("ann").address(), sha256(bytes), Signature::of(bond.consent())));
}

TEST_F(Producers, TheLargestBondsHoldThePlaces) {
  v1::Parameters parameters = chain.parameters();
  parameters.set_max_producers(2);
  pass(parameters_motion(0, parameters));
  EXPECT_EQ(join("ann", 12'000), accepted);
  EXPECT_EQ(join("bob", 10'000), Code::bond_too_low);
  EXPECT_EQ(join("bob", 11'000), accepted);
  EXPECT_EQ(status("producer"), v1::PRODUCER_STATUS_LEFT);
  chain.skip_to(10);
  EXPECT_EQ(powers(), (Powers{{"ann", 12'000}, {"bob", 11'000}}));
  parameters.set_max_producers(1);
  pass(parameters_motion(1, parameters));
  chain.skip_to(20);
  EXPECT_EQ(powers(), (Powers{{"ann", 12'000}}));
}

TEST_F(Producers, ABondReturnsOnlyAfterEvidenceOfItsLastBlockIsTooOld) {
  seat({"ann"});
  EXPECT_EQ(leave("ann"), accepted);
  EXPECT_EQ(leave("producer"), Code::not_allowed);
  chain.skip_to(19);
  EXPECT_TRUE(powers().contains("ann"));
  chain.skip_to(44);
  EXPECT_FALSE(powers().contains("ann"));
  EXPECT_EQ(code_of(LocalChain(chain).send("cy", offence("ann", 20))), accepted);
  EXPECT_EQ(put("cy", offence("ann", 21)), Code::not_found);
  EXPECT_EQ(send("ann", joining("ann", 10'000, signer("bob"))), Code::not_allowed);
  EXPECT_EQ(chain.account("ann").producer().leaving(), Amount::tokens(10'000).units);
  EXPECT_EQ(send("cy", offence("ann", 20)), Code::too_late);
  EXPECT_FALSE(chain.account("ann").has_producer());
  EXPECT_EQ(send("ann", joining("ann", 10'000, signer("bob"))), accepted);
}

TEST_F(Producers, AKeyThatReturnsKeepsItsPlaceInTheBeacon) {
  seat({"ann"});
  chain.absent = {address_of("producer")};
  EXPECT_EQ(leave("ann"), accepted);
  const v1::BeaconLink link = contracts::tables::beacon_links.get(chain.state(), signer("ann").address());
  EXPECT_EQ(link.counter(), 1U);
  chain.absent = {signer("ann").address()};
  EXPECT_EQ(join("ann"), accepted);
  EXPECT_EQ(contracts::tables::beacon_links.get(chain.state(), signer("ann").address()).commitment(),
            link.commitment());
}

TEST_F(Producers, ADoubleSignatureCostsATenthOnceEvenAfterUnbonding) {
  seat({"ann"});
  const Amount before = chain.wealth("ann");
  chain.absent = {signer("ann").address()};
  EXPECT_EQ(leave("ann", 4'000), accepted);
  EXPECT_EQ(put("stranger", offence("ann", 11)), accepted);
  EXPECT_EQ(send("cy", offence("ann", 12)), Code::already_done);
  EXPECT_EQ(chain.wealth("ann"), before - Amount::tokens(1'000));
  EXPECT_TRUE(powers().contains("ann"));
  chain.end_block();
  EXPECT_FALSE(powers().contains("ann"));
  EXPECT_EQ(join("ann"), Code::not_allowed);
  EXPECT_EQ(leave("ann"), accepted);
  chain.skip_to(50);
  EXPECT_EQ(status("ann"), v1::PRODUCER_STATUS_BANNED);
  EXPECT_FALSE(chain.account("ann").has_producer());
  EXPECT_EQ(chain.wealth("ann"), before - Amount::tokens(1'000));
  EXPECT_TRUE(chain.supply_balances());
}

TEST_F(Producers, NothingThatAnHonestProducerSignsIsEvidence) {
  const SecretKey& key = signer("producer");
  const auto with_second = [&](const std::function<void(v1::SignedStatement&)>& change, const Hash& auxiliary = {}) {
    v1::Message message = offence("producer", 1);
    v1::SignedStatement& second = *message.mutable_evidence()->mutable_second();
    change(second);
    second.set_signature(key.sign(statement_digest(second, local_chain_id), auxiliary).str());
    return put("cy", message);
  };
  EXPECT_EQ(with_second([](auto& second) { second.set_height(2); }), Code::bad_proof);
  EXPECT_EQ(with_second([](auto& second) { second.set_round(1); }), Code::bad_proof);
  EXPECT_EQ(with_second([](auto& second) { second.set_step(2); }), Code::bad_proof);
  const auto same_vote = [](v1::SignedStatement& second) {
    second.set_block_hash(sha256("one").str());
    second.set_valid_round(0);
    second.set_producer(7);
  };
  EXPECT_EQ(with_second(same_vote, sha256("another nonce")), Code::bad_proof);
  EXPECT_EQ(put("cy", double_signature(key, "other", 1)), Code::bad_proof);
  for (const auto side : {&v1::Evidence::mutable_first, &v1::Evidence::mutable_second}) {
    v1::Message forged = offence("producer", 1);
    *(forged.mutable_evidence()->*side)() = signed_prevote(signer("ann"), local_chain_id, 1, "third");
    EXPECT_EQ(put("cy", forged), Code::bad_proof);
  }
  EXPECT_EQ(with_second([](auto& second) { second.clear_block_hash(); }), accepted);
}

TEST_F(Producers, TheOnlyProducerServesOnUntilAnotherBondsAndItsBondWaits) {
  EXPECT_EQ(send("cy", offence("producer", 1)), accepted);
  EXPECT_EQ(leave("producer"), accepted);
  chain.skip_to(60);
  EXPECT_EQ(powers(), (Powers{{"producer", 10'000}}));
  EXPECT_EQ(join("ann"), accepted);
  chain.skip_to(95);
  EXPECT_EQ(powers(), (Powers{{"ann", 10'000}}));
  EXPECT_EQ(chain.account("producer").producer().leaving(), Amount::tokens(9'000).units);
  chain.end_block();
  EXPECT_FALSE(chain.account("producer").has_producer());
}

TEST_F(Producers, OneThatServedOnFreesNoOldBondByReturningWithASmallOne) {
  EXPECT_EQ(join("ann", 900'000), accepted);
  chain.skip_to(10);
  EXPECT_EQ(leave("ann"), accepted);
  EXPECT_EQ(send("cy", offence("producer", 1)), accepted);
  const uint64_t first_due = chain.account("ann").producer().release_height();
  chain.skip_to(first_due - 2);
  EXPECT_EQ(powers(), (Powers{{"ann", 900'000}}));
  EXPECT_EQ(join("ann"), accepted);
  chain.skip_to(first_due + 5);
  EXPECT_EQ(chain.account("ann").producer().leaving(), Amount::tokens(900'000).units);
}

TEST_F(Producers, LongAbsenceSuspendsUntilTheProducerBondsAgain) {
  seat({"ann", "bob", "cy"});
  chain.absent = {signer("ann").address(), signer("bob").address()};
  chain.skip_to(35);
  chain.absent.erase(signer("bob").address());
  chain.end_block();
  chain.absent.insert(signer("bob").address());
  chain.skip_to(39);
  EXPECT_EQ(powers().size(), 4U);
  chain.end_block();
  EXPECT_EQ(powers(), (Powers{{"producer", 10'000}, {"bob", 10'000}, {"cy", 10'000}}));
  chain.absent.clear();
  chain.skip_to(60);
  EXPECT_EQ(status("ann"), v1::PRODUCER_STATUS_SUSPENDED);
  EXPECT_EQ(chain.account("ann").producer().amount(), Amount::tokens(10'000).units);
  EXPECT_EQ(join("ann"), accepted);
  chain.skip_to(70);
  EXPECT_EQ(powers().size(), 4U);
}

TEST_F(Producers, AMotionNeedsMoreThanTwoThirdsAndSparesRunningCycles) {
  seat({"ann", "bob"});
  v1::Parameters parameters = chain.parameters();
  parameters.set_seats(9);
  const v1::Message motion = parameters_motion(0, parameters);
  EXPECT_EQ(send("cy", motion), Code::not_allowed);
  EXPECT_EQ(send("ann", motion), accepted);
  EXPECT_EQ(send("ann", motion), Code::already_done);
  EXPECT_EQ(send("bob", motion), accepted);
  EXPECT_EQ(send("producer", upgrade_motion(0, 500)), accepted);
  EXPECT_EQ(send("ann", message_from("govern {}")), accepted);
  EXPECT_EQ(send("producer", motion), accepted);
  EXPECT_EQ(chain.parameters().seats(), 3U);
  EXPECT_EQ(send("ann", motion), accepted);
  EXPECT_EQ(chain.parameters().seats(), 9U);
  EXPECT_EQ(send("bob", motion), Code::too_late);
  EXPECT_TRUE(governance().backings().empty());
  chain.finish_stage();
  EXPECT_EQ(chain.cycle(1).parameters().seats(), 3U);
  EXPECT_EQ(chain.cycle(2).parameters().seats(), 9U);

  parameters.set_epoch_blocks(parameters.absence_blocks());
  EXPECT_EQ(send("ann", parameters_motion(1, parameters)), Code::out_of_range);
}

TEST_F(Producers, TheBackingOfOneThatHasLeftCountsForNothing) {
  seat({"ann", "bob"});
  EXPECT_EQ(send("ann", upgrade_motion(0, 500)), accepted);
  EXPECT_EQ(leave("ann"), accepted);
  chain.skip_to(20);
  EXPECT_EQ(send("bob", upgrade_motion(0, 500)), accepted);
  EXPECT_EQ(governance().passed(), 0U);
  EXPECT_EQ(governance().backings_size(), 1);
}

TEST_F(Producers, AnUpgradeHaltsAtItsHeightUnlessCalledOff) {
  chain.skip_to(4);
  EXPECT_EQ(send("producer", upgrade_motion(0, 5)), Code::too_late);
  pass(upgrade_motion(0, 8));
  pass(upgrade_motion(1, 0));
  chain.skip_to(9);
  pass(upgrade_motion(2, 12));
  chain.skip_to(11);
  EXPECT_FALSE(contracts::upgrade_halt(chain.state()));
  chain.end_block();
  EXPECT_TRUE(contracts::upgrade_halt(chain.state()).value().detail.contains("height 12"));
}

TEST_F(Producers, AGenesisGivesEachItsOwnAccount) {
  v1::Genesis genesis = local_genesis({});
  *genesis.add_producers() = genesis.producers(0);
  genesis.mutable_producers(1)->set_key(address_of("ann").str());
  EXPECT_TRUE(contracts::genesis_state(genesis).error().detail.contains("two producers"));
}

}  // namespace
}  // namespace crosscheck::testing
