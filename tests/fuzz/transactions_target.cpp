#include "client/drafts.h"
#include "contracts/commitments.h"
#include "contracts/judge/traversal.h"
#include "contracts/producers/roster.h"
#include "contracts/stages.h"
#include "tests/fuzz/target.h"
#include "tests/support/court.h"
#include "tests/support/producer_messages.h"

namespace crosscheck::fuzz {
namespace {

using testing::address_of;
using testing::LocalChain;
using testing::message_from;
using testing::must;

/// A sender's name and its message.
using Moves = std::vector<std::pair<std::string, v1::Message>>;

/// The one bid is true, so each proof has one true form.
void demand_true_proof(const LocalChain& before, const LocalChain& after, const workers::Workings& workings,
                       const v1::Message& message) {
  const auto is_true_move = [&](const v1::Turn& turn) {
    return same(message, testing::move_in(before, turn.dispute(), workings));
  };
  if (message.has_open_node()) invariant(is_true_move(message.open_node().turn()), "only the true nodes pass");
  if (message.has_show_leaf()) {
    const v1::Turn& turn = message.show_leaf().turn();
    invariant(is_true_move(turn) == (after.dispute(turn.dispute()).outcome() == v1::OUTCOME_DEFENDER_WON),
              "only the true leaf wins");
  }
  if (message.has_claim()) {
    invariant(same(message, testing::claim_of(workings, message.claim().row())), "only the true claim passes");
  }
}

bool fuzz_transaction(const LocalChain& before, const workers::Workings& workings, ByteView body) {
  constexpr uint64_t longest_cycle_blocks = 400;
  v1::Transaction wire;
  wire.set_body(Bytes(body));
  wire.set_signature(Signature{}.str());
  const auto transaction = Transaction::decode(wire);
  if (!transaction) return false;
  invariant(transaction->body().ByteSizeLong() == body.size(), "a body holds nothing but its fields");
  if (!contracts::check_form(*transaction)) return false;
  std::ignore = contracts::slot_of(*transaction);

  LocalChain chain = before;
  const auto receipt = chain.include(*transaction);
  const bool succeeded = receipt && receipt->code() == v1::CODE_OK;
  invariant(succeeded == contracts::Admission(before.state()).dry_run(*transaction).has_value(),
            "a dry run foretells the receipt");
  if (!receipt) return false;
  chain.end_block();
  invariant(chain.supply_balances(), "the supply balances after a transaction");
  if (!succeeded) return false;

  for (const v1::Message& message : transaction->body().messages()) {
    demand_true_proof(before, chain, workings, message);
  }
  while (!contracts::has_ended(chain.cycle())) {
    invariant(chain.height() < before.height() + longest_cycle_blocks, "no transaction strands a cycle");
    chain.end_block();
  }
  invariant(chain.supply_balances(), "the supply balances after the cycle");
  return true;
}

/// Plays cycle 1, and makes a decoder of each moment on the way, with that moment's true moves as its seeds.
class Rehearsal {
 public:
  Target run() {
    govern();
    vote();
    bid();
    attest();
    challenge();
    play_disputes();
    chain_.skip_to(v1::STAGE_SETTLED);
    record(chain_, {{"voter0", testing::claim_of(workings_, 0)},
                    {"voter1", testing::claim_of(workings_, 1)},
                    {"voter0", message_from("claim_unproven { cycle: 1 grade: 900000 }")}});
    return target_;
  }

 private:
  void record(const LocalChain& chain, const Moves& moves) {
    Decoder decoder{fmt::format("{} stage, height {}", words(chain.cycle().stage()), chain.height()),
                    {},
                    [chain, workings = workings_](ByteView body) { return fuzz_transaction(chain, workings, body); }};
    for (const auto& [sender, message] : moves) {
      decoder.seeds.push_back(chain.body_of(sender, {message}).SerializeAsString());
    }
    target_.push_back(std::move(decoder));
  }

  void play(LocalChain& chain, const Moves& moves) {
    record(chain, moves);
    for (const auto& [sender, message] : moves) must(chain.put(sender, message));
    chain.end_block();
  }

  void govern() {
    LocalChain chain(testing::local_genesis({"producer", "joiner"}));
    chain.skip_to(2);
    record(chain, {{"joiner",
                    contracts::bond_producer_message(testing::key_of("signer"), testing::local_chain_id,
                                                     address_of("joiner"), Amount{chain.parameters().producer_bond()})},
                   {"joiner", testing::double_signature(testing::key_of("producer"), testing::local_chain_id, 1)},
                   {"producer", testing::parameters_motion(0, chain.parameters())},
                   {"producer", testing::upgrade_motion(0, 500)}});
  }

  /// The court is past these stages, so they have a chain of their own.
  void vote() {
    LocalChain chain(testing::local_genesis({"voter"}));
    const SecretKey& key = testing::key_of("voter");
    const Amount stake = Amount::tokens(2);
    std::vector<v1::Vote> votes(12);
    for (uint32_t index = 0; index < votes.size(); ++index) votes[index] = testing::vote_on_relation(index, 1);
    testing::post_relations(chain, "voter", votes.size());
    must(chain.send("voter", client::bond_message(v1::ROLE_SOLVER, stake)));
    play(chain, {{"voter", client::send_message(address_of("other"), stake)},
                 {"voter", message_from(fmt::format("post_item {{ item: '{:032}' }}", 0))},
                 {"voter", client::ballot_message(votes)},
                 {"voter", client::commit_stake_message(key, testing::local_chain_id, 1, stake)},
                 {"voter", client::bond_message(v1::ROLE_ATTESTER, Amount{chain.parameters().seat_bond()})},
                 {"voter", client::unbond_message(v1::ROLE_SOLVER, Amount{})}});
    chain.skip_to(v1::STAGE_REVEAL);
    play(chain,
         {{"voter", client::reveal_stake_message(contracts::stake_opening(key, testing::local_chain_id, 1, stake))}});
  }

  void bid() {
    const v1::Solution solution = workings_.solution().value();
    v1::Message seal = message_from(fmt::format("seal_bid {{ cycle: 1 bidding: {} }}", chain_.cycle().bidding()));
    seal.mutable_seal_bid()->set_seal(
        contracts::bid_seal(testing::local_chain_id, 1, address_of("solver"), solution).str());
    must(chain_.put("validator", client::bond_message(v1::ROLE_VALIDATOR, Amount::tokens(10'000))));
    must(chain_.send("solver", client::bond_message(v1::ROLE_SOLVER, Amount{chain_.parameters().bid_bond()})));
    play(chain_, {{"solver", seal}});
    chain_.skip_to(v1::STAGE_OPEN);
    play(chain_, {{"solver", testing::opening_of(0, solution)}});
    chain_.skip_to(v1::STAGE_ATTEST);
  }

  void attest() {
    Moves answers;
    Moves salts;
    for (const std::string& attester : testing::CourtPlan().attesters) {
      answers.emplace_back(attester, testing::attestation(chain_, attester, &workings_));
      salts.emplace_back(attester, testing::salt_message(chain_, attester));
    }
    play(chain_, answers);
    v1::Message report = message_from("report_salt { cycle: 1 }");
    report.mutable_report_salt()->set_attester(address_of("attester0").str());
    report.mutable_report_salt()->set_salt(testing::salt_of(chain_, "attester0").str());
    record(chain_, {{"watcher", report}});
    chain_.skip_to(v1::STAGE_SALT);
    play(chain_, salts);
    chain_.skip_to(v1::STAGE_CHALLENGE);
  }

  void challenge() {
    Moves moves;
    v1::Target target;
    for (const v1::Tree tree : {v1::TREE_ERROR, v1::TREE_U, v1::TREE_V}) {
      target.set_tree(tree);
      moves.emplace_back("validator", testing::challenge_of(chain_, target));
    }
    target.set_attester(address_of("attester0").str());
    moves.emplace_back("validator", testing::challenge_of(chain_, target));
    moves.emplace_back("validator", testing::sample_of(chain_, target, 3));
    play(chain_, moves);
  }

  void play_disputes() {
    while (true) {
      Moves moves;
      for (uint32_t number = 0; number < chain_.cycle().disputes(); ++number) {
        const v1::Dispute dispute = chain_.dispute(number);
        if (dispute.outcome() != v1::OUTCOME_OPEN) continue;
        if (contracts::is_defenders_move(dispute)) {
          moves.emplace_back(contracts::is_custody(dispute.target()) ? "attester0" : "solver",
                             testing::move_in(chain_, number, workings_));
        } else {
          moves.emplace_back("validator", testing::pick_in(chain_, number, 1));
        }
      }
      if (moves.empty()) return;
      play(chain_, moves);
    }
  }

  LocalChain chain_ = testing::court();
  workers::Workings workings_ = testing::arbitrary_workings(chain_);
  Target target_;
};

}  // namespace

Target transactions_target() { return Rehearsal().run(); }

}  // namespace crosscheck::fuzz
