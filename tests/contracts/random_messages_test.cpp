#include <random>

#include "contracts/producers/roster.h"
#include "tests/contracts/common.h"
#include "tests/support/producer_messages.h"
#include "workers/moves.h"

namespace crosscheck::testing {
namespace {

/// A few accounts that play every role. They mostly do what the stage calls for, truly or falsely, and then a share of
/// their messages is mangled or sent by the wrong account.
class RandomPlayers {
 public:
  explicit RandomPlayers(uint64_t seed) : random_(seed), chain_(local_genesis(names_, random_parameters())) {
    post_relations(chain_, names_[0], relations);
  }

  LocalChain& chain() { return chain_; }

  void play_block() {
    const v1::Progress progress = contracts::tables::progress.get(chain_.state());
    for (const std::string& name : names_) {
      if (chance(10)) send(name, bond_message(role(), Amount::tokens(below(4) * 1000 + below(2) * 40'000)));
      if (chance(1)) send(name, unbond_message(role(), Amount::tokens(below(3) * 1000)));
      if (chance(2)) send(name, client::send_message(address_of(anyone()), Amount{random_() >> (20 + below(44))}));
      play_producer(name);
      for (const auto* numbers : {&progress.running_cycles(), &progress.ended_cycles()}) {
        for (const uint64_t number : *numbers) play_cycle(name, chain_.cycle(number));
      }
    }
    for (const v1::Event& event : chain_.end_block().events) reasons.insert(event.payment().reason());
  }

  std::set<v1::Reason> reasons;
  std::set<v1::Message::KindCase> succeeded;

 private:
  static constexpr uint32_t relations = 600;

  uint32_t below(uint64_t bound) { return static_cast<uint32_t>(random_() % bound); }
  bool chance(uint32_t percent) { return below(100) < percent; }
  const std::string& anyone() { return names_[below(names_.size())]; }
  v1::Role role() { return contracts::roles.at(below(contracts::roles.size())); }
  v1::Tree matrix_tree() { return chance(50) ? v1::TREE_U : v1::TREE_V; }

  v1::Parameters random_parameters() {
    v1::Parameters parameters = quick_parameters();
    parameters.set_voting_blocks(10 + below(20));
    parameters.set_seats(1 + below(5));
    parameters.set_max_attesters(2 + below(6));
    parameters.set_max_producers(1 + below(4));
    parameters.set_epoch_blocks(2 + below(10));
    parameters.set_claim_wait_blocks(4 + below(10));
    parameters.set_scoring(chance(30) ? v1::SCORING_PAPER : v1::SCORING_HELD_OUT);
    return parameters;
  }

  void mangle(google::protobuf::Message& message) {
    using Field = google::protobuf::FieldDescriptor;
    const Field* field =
        message.GetDescriptor()->field(static_cast<int>(below(message.GetDescriptor()->field_count())));
    const auto* fields = message.GetReflection();
    const uint64_t number = chance(70) ? below(5) : UINT64_MAX >> (below(2) * 32);
    if (field->is_repeated() && fields->FieldSize(message, field) > 0) {
      mangle(*fields->MutableRepeatedMessage(&message, field, 0));
    } else if (field->is_repeated() || chance(15)) {
      fields->ClearField(&message, field);
    } else if (field->cpp_type() == Field::CPPTYPE_MESSAGE) {
      mangle(*fields->MutableMessage(&message, field));
    } else if (field->cpp_type() == Field::CPPTYPE_STRING) {
      Bytes bytes = fields->GetString(message, field);
      if (bytes.empty() || chance(30)) bytes.resize(below(3) * 32, 'x');
      if (!bytes.empty()) bytes[below(bytes.size())] = static_cast<char>(random_());
      fields->SetString(&message, field, bytes);
    } else if (field->cpp_type() == Field::CPPTYPE_UINT64) {
      fields->SetUInt64(&message, field, number);
    } else if (field->cpp_type() == Field::CPPTYPE_UINT32) {
      fields->SetUInt32(&message, field, static_cast<uint32_t>(number));
    } else if (field->cpp_type() == Field::CPPTYPE_ENUM) {
      fields->SetEnumValue(&message, field, static_cast<int>(number));
    } else {
      fields->SetInt32(&message, field, static_cast<int>(number));
    }
  }

  void send(const std::string& name, v1::Message message) {
    if (chance(15)) {
      mangle(*message.GetReflection()->MutableMessage(&message,
                                                      message.GetDescriptor()->FindFieldByNumber(message.kind_case())));
    }
    std::vector<v1::Message> messages{message};
    if (chance(3)) messages.push_back(last_);
    last_ = message;
    const auto receipt = chain_.include(chain_.body_of(chance(4) ? anyone() : name, messages));
    if (!receipt || receipt->code() != v1::CODE_OK) return;
    succeeded.insert(message.kind_case());
    for (const v1::Event& event : receipt->events()) reasons.insert(event.payment().reason());
  }

  const Workings& workings(uint64_t cycle) {
    if (!workings_.contains(cycle)) workings_.emplace(cycle, arbitrary_workings(chain_, cycle, cycle));
    return workings_.at(cycle);
  }

  /// The first two accounts understate their error.
  v1::Solution solution_of(const std::string& name, uint64_t cycle) {
    const v1::Solution solution = workings(cycle).solution().value();
    return name < names_[2] ? claiming_error(solution, 1) : solution;
  }

  void vote(const std::string& name, uint64_t cycle) {
    std::vector<v1::Vote> votes(1 + below(8));
    for (v1::Vote& vote : votes) vote = vote_on_relation(below(relations), static_cast<int>(below(3)) - 1);
    if (chance(20)) send(name, client::ballot_message(votes));
    if (chance(15)) send(name, client::commit_stake_message(key_of(name), local_chain_id, cycle, Amount::tokens(2)));
    if (chance(1)) send(name, message_from(fmt::format("post_item {{ item: '{:032}' }}", below(100))));
  }

  void bid(const std::string& name, const v1::Cycle& cycle) {
    v1::Message message =
        message_from(fmt::format("seal_bid {{ cycle: {} bidding: {} }}", cycle.number(), cycle.bidding()));
    message.mutable_seal_bid()->set_seal(
        contracts::bid_seal(local_chain_id, cycle.number(), address_of(name), solution_of(name, cycle.number())).str());
    send(name, message);
  }

  void attest(const std::string& name, uint64_t cycle) {
    const bool withheld = (cycle + chain_.cycle(cycle).rounds()) % 5 == 0;
    send(name, chance(10) ? lazy_attestation(chain_, name, cycle)
                          : attestation(chain_, name, withheld ? nullptr : &workings(cycle), cycle));
    if (!chance(2)) return;
    v1::Message report =
        message_from(fmt::format("report_salt {{ cycle: {} draw: {} }}", cycle, chain_.draw(cycle).number()));
    report.mutable_report_salt()->set_attester(address_of(name).str());
    report.mutable_report_salt()->set_salt(salt_of(chain_, name, cycle).str());
    send(anyone(), report);
  }

  void dispute(const std::string& name, const v1::Cycle& cycle) {
    const v1::Draw draw = chain_.draw(cycle.number());
    const uint32_t bid = cycle.examined(static_cast<int>(below(cycle.examined_size())));
    const v1::Target custody = target_of(bid, matrix_tree(), address_of(anyone()).view());
    if (chance(8))
      send(name, challenge_of(chain_, target_of(bid, chance(60) ? v1::TREE_ERROR : matrix_tree()), cycle.number()));
    if (chance(5)) send(name, challenge_of(chain_, custody, cycle.number()));
    if (chance(25)) {
      v1::Message sample = message_from(fmt::format("sample {{ cycle: {} draw: {} row: {} max_price: 1000000 }}",
                                                    cycle.number(), draw.number(), below(3)));
      *sample.mutable_sample()->mutable_target() = custody;
      send(name, sample);
    }
    for (uint32_t number = draw.first_dispute(); number < cycle.disputes(); ++number) {
      const v1::Dispute game = chain_.dispute(number, cycle.number());
      if (!contracts::awaits(game, address_of(name)) || chance(30)) continue;
      v1::Message pick = message_from(fmt::format("pick_node {{ index: {} }}", below(4)));
      *pick.mutable_pick_node()->mutable_turn() = contracts::turn_of(cycle.number(), game);
      send(name, workers::next_move(cycle.number(), draw, game, workings(cycle.number())).value_or(pick));
    }
  }

  void play_producer(const std::string& name) {
    const SecretKey& key = key_of(fmt::format("{} signs {}", name, below(3)));
    const Amount bond = Amount::tokens(below(5) * 10'000);
    if (chance(3)) send(name, contracts::bond_producer_message(key, local_chain_id, address_of(name), bond));
    if (chance(1)) send(anyone(), double_signature(key, local_chain_id, chain_.height() + 1 - below(40)));
    if (!chance(2)) return;
    v1::Parameters parameters = chain_.parameters();
    parameters.set_max_producers(1 + below(2) * 3);
    parameters.set_seats(2 + below(2));
    parameters.set_seat_bond(Amount::tokens(1000 + below(2) * 1000).units);
    send(name, parameters_motion(contracts::tables::governance.get(chain_.state()).passed(), parameters));
  }

  void play_cycle(const std::string& name, const v1::Cycle& cycle) {
    const uint64_t number = cycle.number();
    const v1::Stage stage = cycle.stage();
    if (stage == v1::STAGE_VOTING) vote(name, number);
    if (stage == v1::STAGE_REVEAL && chance(60)) {
      send(anyone(), client::reveal_stake_message(
                         contracts::stake_opening(key_of(name), local_chain_id, number, Amount::tokens(2))));
    }
    if (stage == v1::STAGE_BID && chance(12)) bid(name, cycle);
    for (uint32_t index = 0; stage == v1::STAGE_OPEN && index < cycle.bids(); ++index) {
      if (chance(50)) send(name, opening_of(index, solution_of(name, number), number));
    }
    if (stage == v1::STAGE_ATTEST && chance(50)) attest(name, number);
    if (stage == v1::STAGE_SALT && chance(65)) send(name, salt_message(chain_, name, number));
    if (stage == v1::STAGE_CHALLENGE) dispute(name, cycle);
    if (!contracts::owes_rewards(cycle)) return;
    if (chance(5)) send(name, claim_of(workings(number), below(cycle.rows()), number));
    if (chance(10))
      send(name, message_from(fmt::format("claim_unproven {{ cycle: {} grade: {} }}", number, below(2) * 900'000)));
  }

  const std::vector<std::string> names_ = numbered("player", 6);
  std::mt19937_64 random_;
  LocalChain chain_;
  std::map<uint64_t, Workings> workings_;
  v1::Message last_;
};

}  // namespace

TEST(RandomMessages, NeverUnbalanceTheSupplyHaltABlockOrStrandACycle) {
  std::set<v1::Reason> reasons;
  std::set<v1::Message::KindCase> succeeded;
  std::map<v1::Stage, int> endings;
  for (uint64_t seed = 1; seed <= 16; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    RandomPlayers players(seed);
    LocalChain& chain = players.chain();
    for (int block = 0; block < 350; ++block) {
      players.play_block();
      ASSERT_TRUE(chain.supply_balances());
      ASSERT_FALSE(contracts::producers_of(chain.state()).producers().empty());
    }
    const uint64_t cycles = contracts::tables::progress.get(chain.state()).voting_cycle();
    chain.skip_to(chain.height() + 400);
    for (uint64_t cycle = 1; cycle <= cycles; ++cycle) {
      ASSERT_TRUE(contracts::has_ended(chain.cycle(cycle))) << cycle;
      ++endings[chain.cycle(cycle).stage()];
    }
    EXPECT_TRUE(chain.supply_balances());
    EXPECT_EQ(chain.total_at_risk(), Amount{});
    reasons.merge(players.reasons);
    succeeded.merge(players.succeeded);
  }
  // The play is worth something only if it gets everywhere.
  EXPECT_EQ(std::ssize(succeeded), v1::Message::descriptor()->field_count());
  EXPECT_EQ(std::ssize(reasons), v1::Reason_descriptor()->value_count());
  EXPECT_GT(endings[v1::STAGE_SETTLED], 40);
  EXPECT_GT(endings[v1::STAGE_UNPAID], 40);
}

}  // namespace crosscheck::testing
