#include "tests/support/court.h"

#include <random>

#include "client/cycles.h"
#include "client/drafts.h"
#include "contracts/commitments.h"
#include "contracts/judge/traversal.h"
#include "tests/support/local_node.h"
#include "workers/moves.h"

namespace crosscheck::testing {

std::string voter_name(size_t index) { return fmt::format("voter{}", index); }

std::vector<std::string> numbered(const std::string& prefix, size_t count) {
  std::vector<std::string> names(count);
  for (size_t index = 0; index < count; ++index) names[index] = prefix + std::to_string(index);
  return names;
}

ItemId item_number(uint32_t number) { return {sha256(std::to_string(number)).bytes}; }

v1::Vote vote_on_relation(uint32_t relation, int value) {
  return client::vote_on(item_number(relation), item_number(relation + 1), value);
}

void post_relations(LocalChain& chain, const std::string& poster, uint32_t count) {
  v1::Message message;
  for (uint32_t item = 0; item <= count; ++item) {
    message.mutable_post_item()->set_item(item_number(item).str());
    must(chain.put(poster, message));
  }
}

void cast(LocalChain& chain, const std::string& voter, std::span<const v1::Vote> votes) {
  for (size_t first = 0; first < votes.size(); first += contracts::max_ballot_votes) {
    const size_t count = std::min<size_t>(contracts::max_ballot_votes, votes.size() - first);
    must(chain.put(voter, client::ballot_message(votes.subspan(first, count))));
  }
}

void fill_matrix(LocalChain& chain, const std::vector<uint32_t>& lengths, uint32_t relations) {
  const uint64_t cycle = contracts::tables::progress.get(chain.state()).voting_cycle();
  const auto stake_of = [](size_t voter) { return Amount::tokens(5 - voter % 4); };
  post_relations(chain, voter_name(0), relations);
  for (size_t voter = 0; voter < lengths.size(); ++voter) {
    std::vector<v1::Vote> votes;
    for (uint32_t step = 0; step < lengths[voter]; ++step) {
      const auto relation = static_cast<uint32_t>((voter * 7 + step) % relations);
      const int value = voter == constant_voter ? 0 : static_cast<int>(relation % 3) - 1;
      votes.push_back(vote_on_relation(relation, voter % 3 == 2 && relation % 2 == 0 ? -value : value));
    }
    const std::string name = voter_name(voter);
    cast(chain, name, votes);
    must(chain.put(name, client::commit_stake_message(key_of(name), local_chain_id, cycle, stake_of(voter))));
  }
  chain.skip_to(v1::STAGE_REVEAL, cycle);
  for (size_t voter = 0; voter < lengths.size(); ++voter) {
    const std::string name = voter_name(voter);
    must(chain.put(name, client::reveal_stake_message(
                             contracts::stake_opening(key_of(name), local_chain_id, cycle, stake_of(voter)))));
  }
  chain.finish_stage(cycle);
}

scoring::Factors arbitrary_factors(const scoring::Matrix& matrix, uint32_t rank, uint64_t seed) {
  scoring::Factors factors{scoring::model_count(matrix.rule), rank, {}, {}};
  std::mt19937_64 random(seed);
  const auto draw = [&] { return static_cast<int32_t>(random() % 65'536) - 32'768; };
  std::generate_n(std::back_inserter(factors.u), matrix.rows() * factors.width(), draw);
  std::generate_n(std::back_inserter(factors.v), matrix.columns * factors.width(), draw);
  return factors;
}

std::shared_ptr<const scoring::Matrix> matrix_of(LocalChain& chain, uint64_t cycle) {
  LocalNode node(chain);
  return std::make_shared<const scoring::Matrix>(must(client::read_matrix(node, chain.cycle(cycle))).matrix);
}

workers::Workings arbitrary_workings(LocalChain& chain, uint64_t seed, uint64_t cycle) {
  const auto matrix = matrix_of(chain, cycle);
  return must(workers::Workings::of(matrix, arbitrary_factors(*matrix, 2, seed)));
}

LocalChain court(const CourtPlan& plan) {
  std::vector<std::string> everyone = numbered("voter", plan.lengths.size());
  std::ranges::copy(plan.attesters, std::back_inserter(everyone));
  std::ranges::copy(plan.others, std::back_inserter(everyone));
  v1::Parameters parameters = plan.parameters;
  parameters.set_seats(plan.seats.value_or(std::max<size_t>(1, plan.attesters.size())));
  LocalChain chain(local_genesis(everyone, parameters));
  for (const std::string& attester : plan.attesters) {
    must(chain.put(attester, client::bond_message(v1::ROLE_ATTESTER, Amount{parameters.seat_bond()})));
  }
  fill_matrix(chain, plan.lengths, plan.relations);
  return chain;
}

void seal(LocalChain& chain, const Offer& offer, uint64_t cycle) {
  const Amount needed{chain.account(offer.solver).solver().at_risk() + chain.parameters().bid_bond()};
  if (Amount{chain.account(offer.solver).solver().amount()} < needed) {
    must(chain.put(offer.solver, client::bond_message(v1::ROLE_SOLVER, needed)));
  }
  v1::Message message;
  message.mutable_seal_bid()->set_cycle(cycle);
  message.mutable_seal_bid()->set_bidding(chain.cycle(cycle).bidding());
  message.mutable_seal_bid()->set_seal(
      contracts::bid_seal(local_chain_id, cycle, address_of(offer.solver), offer.solution).str());
  must(chain.put(offer.solver, message));
}

v1::Message opening_of(uint32_t bid, const v1::Solution& solution, uint64_t cycle) {
  v1::Message message;
  message.mutable_open_bid()->set_cycle(cycle);
  message.mutable_open_bid()->set_bid(bid);
  *message.mutable_open_bid()->mutable_solution() = solution;
  return message;
}

void make_bids(LocalChain& chain, const std::vector<Offer>& offers, uint64_t cycle) {
  uint32_t number = chain.cycle(cycle).bids();
  for (const Offer& offer : offers) seal(chain, offer, cycle);
  chain.skip_to(v1::STAGE_OPEN, cycle);
  for (const Offer& offer : offers) must(chain.put(offer.solver, opening_of(number++, offer.solution, cycle)));
  chain.finish_stage(cycle);
}

v1::Solution claiming_error(v1::Solution solution, int64_t error) {
  SumNode root = contracts::root_of(solution, v1::TREE_ERROR);
  root.sums[scoring::fitted_error] = error;
  solution.set_error_root(scoring::error_tree().encode(root));
  return solution;
}

Signature salt_of(const LocalChain& chain, const std::string& attester, uint64_t cycle) {
  return key_of(attester).sign(contracts::salt_digest(local_chain_id, cycle, chain.draw(cycle).number()));
}

v1::Message attestation(const LocalChain& chain, const std::string& attester, const workers::Workings* held,
                        uint64_t cycle) {
  const Signature salt = salt_of(chain, attester, cycle);
  const v1::Draw draw = chain.draw(cycle);
  v1::Message message;
  v1::Attest& attest = *message.mutable_attest();
  attest.set_cycle(cycle);
  attest.set_draw(draw.number());
  attest.set_salt_hash(contracts::salt_hash(salt).str());
  for (const uint32_t bid : draw.bids()) {
    v1::Answer& answer = *attest.add_answers();
    answer.set_bid(bid);
    if (held == nullptr) continue;
    answer.set_u_custody(held->custody_root(v1::TREE_U, salt).str());
    answer.set_v_custody(held->custody_root(v1::TREE_V, salt).str());
  }
  return message;
}

v1::Message lazy_attestation(const LocalChain& chain, const std::string& attester, uint64_t cycle) {
  v1::Message message = attestation(chain, attester, nullptr, cycle);
  for (v1::Answer& answer : *message.mutable_attest()->mutable_answers()) {
    answer.set_u_custody(sha256("u").str());
    answer.set_v_custody(sha256("v").str());
  }
  return message;
}

v1::Message salt_message(const LocalChain& chain, const std::string& attester, uint64_t cycle) {
  v1::Message message;
  message.mutable_reveal_salt()->set_cycle(cycle);
  message.mutable_reveal_salt()->set_draw(chain.draw(cycle).number());
  message.mutable_reveal_salt()->set_salt(salt_of(chain, attester, cycle).str());
  return message;
}

void reveal_salts(LocalChain& chain, const std::vector<std::string>& attesters, uint64_t cycle) {
  chain.skip_to(v1::STAGE_SALT, cycle);
  const v1::Draw draw = chain.draw(cycle);
  for (const std::string& attester : attesters) {
    const v1::Seat* seat = contracts::find_seat(draw, address_of(attester).view());
    if (seat != nullptr && !seat->dismissed()) must(chain.put(attester, salt_message(chain, attester, cycle)));
  }
  chain.finish_stage(cycle);
}

void attest_all(LocalChain& chain, const std::vector<std::string>& attesters, const workers::Workings* held,
                uint64_t cycle) {
  const v1::Draw draw = chain.draw(cycle);
  for (const std::string& attester : attesters) {
    if (contracts::find_seat(draw, address_of(attester).view()) == nullptr) continue;
    must(chain.put(attester, attestation(chain, attester, held, cycle)));
  }
  reveal_salts(chain, attesters, cycle);
}

v1::Message challenge_of(const LocalChain& chain, const v1::Target& target, uint64_t cycle) {
  v1::Message message;
  message.mutable_challenge()->set_cycle(cycle);
  message.mutable_challenge()->set_draw(chain.draw(cycle).number());
  *message.mutable_challenge()->mutable_target() = target;
  return message;
}

v1::Message sample_of(const LocalChain& chain, const v1::Target& target, uint32_t row, Amount max_price) {
  v1::Message message = message_from(
      fmt::format("sample {{ cycle: 1 draw: {} row: {} max_price: {} }}", chain.draw().number(), row, max_price.units));
  *message.mutable_sample()->mutable_target() = target;
  return message;
}

Verdict challenge(LocalChain& chain, const std::string& challenger, const v1::Target& target, uint64_t cycle) {
  // Enough for a whole round. It is refused if it is there already.
  std::ignore =
      chain.put(challenger, client::bond_message(v1::ROLE_VALIDATOR, Amount{chain.parameters().challenge_bond()} * 16));
  return chain.put(challenger, challenge_of(chain, target, cycle));
}

v1::Message move_in(const LocalChain& chain, uint32_t dispute, const workers::Workings& workings) {
  return workers::next_move(1, chain.draw(), chain.dispute(dispute), workings).value();
}

v1::Message pick_in(const LocalChain& chain, uint32_t dispute, uint32_t index) {
  v1::Message message;
  *message.mutable_pick_node()->mutable_turn() = contracts::turn_of(1, chain.dispute(dispute));
  message.mutable_pick_node()->set_index(index);
  return message;
}

v1::Message claim_of(const workers::Workings& workings, uint32_t row, uint64_t cycle) {
  v1::Message message;
  *message.mutable_claim() = workings.errors.claim(cycle, row);
  return message;
}

}  // namespace crosscheck::testing
