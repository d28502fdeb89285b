#include "cli/demo/demo.h"

#include <future>

#include "cli/demo/narrator.h"
#include "cli/founding.h"
#include "cli/output.h"
#include "client/cycles.h"
#include "client/drafts.h"
#include "client/grpc_node.h"
#include "client/queries.h"
#include "client/wallet.h"
#include "contracts/accounts.h"
#include "contracts/stages.h"
#include "workers/worker.h"

namespace crosscheck::cli {
namespace {

constexpr uint64_t demo_cycle = 1;

/// Each stage gets a few times what its work takes on two cores that four nodes share.
Result<v1::Parameters> demo_parameters(const DemoPlan& plan, const Crowd& crowd) {
  auto parameters = node::preset("devnet");
  CROSSCHECK_TRY(parameters);
  const uint64_t votes = crowd.votes();
  const uint64_t rows = crowd.voters.size() + crowd.relations;
  const auto blocks = [&](uint64_t fixed, uint64_t for_data) {
    return static_cast<uint32_t>((fixed + for_data) * std::max(plan.nodes, 4U) / 4);
  };
  parameters->set_voting_blocks(blocks(50, votes / 1000 + crowd.voters.size() / 100 + crowd.documents.size() / 200));
  parameters->set_reveal_blocks(blocks(20, crowd.voters.size() / 60));
  parameters->set_bid_blocks(blocks(25, votes / 2000 + rows / 100));
  parameters->set_open_blocks(blocks(12, 0));
  parameters->set_attest_blocks(blocks(30, votes / 20'000 + rows / 1000));
  parameters->set_salt_blocks(blocks(12, 0));
  parameters->set_challenge_blocks(blocks(15, votes / 20'000 + rows / 1000));
  parameters->set_move_blocks(blocks(20, 0));
  parameters->set_scoring(plan.scoring);
  return parameters;
}

/// A voter whose ten votes never vary, so that its true grade is 0.
CrowdVoter false_claimant(const Crowd& crowd, const SecretKey& key) {
  std::vector<v1::Vote> votes = std::ranges::find_if(crowd.voters, &CrowdVoter::stakes)->votes;
  votes.resize(scoring::min_row_votes);
  for (v1::Vote& vote : votes) vote.set_value(1);
  return {"", "", key, Amount::tokens(1), votes};
}

}  // namespace

Demo::~Demo() = default;

void Demo::adjust_genesis(v1::Genesis& genesis) {
  std::map<Bytes, v1::GenesisAccount*> accounts;
  for (v1::GenesisAccount& account : *genesis.mutable_accounts()) accounts[account.address()] = &account;
  // A lazy attester must have a seat to be caught in, so the committee is made as large as the whole pool.
  constexpr uint32_t honest_seats = 3;
  const bool seat_everyone = cheats_.contains(Cheat::lazy_attester);
  if (seat_everyone) genesis.mutable_parameters()->set_seats(honest_seats * genesis.producers_size() + 1);

  for (size_t index = 0; const v1::GenesisProducer& producer : genesis.producers()) {
    if (seat_everyone) accounts[producer.account()]->set_attester_bond(genesis.parameters().seat_bond() * honest_seats);
    parties_[producer.account()] = {fmt::format("node{}", index++), true, Amount{producer.bond()}};
  }
  for (const auto& [cheat, key] : cheats_)
    parties_[key.address().str()] = {fmt::format("cheat ({})", name_of(cheat)), false};
  for (auto& [address, party] : parties_) {
    const v1::GenesisAccount& account = *accounts[address];
    party.before += {account.balance() + account.solver_bond() + account.validator_bond() + account.attester_bond()};
  }
  genesis_ = genesis;
}

Result<std::unique_ptr<Demo>> Demo::start(const DemoPlan& plan, const Crowd& crowd, const std::stop_token& stop) {
  const auto parameters = demo_parameters(plan, crowd);
  CROSSCHECK_TRY(parameters);
  std::unique_ptr<Demo> demo(new Demo(crowd, stop));
  DevnetPlan network{
      .folder = plan.folder, .nodes = plan.nodes, .parameters = *parameters, .accounts = crowd.accounts(*parameters)};
  for (const Cheat cheat : plan.cheats) {
    const SecretKey& key = demo->cheats_.emplace(cheat, SecretKey::generate()).first->second;
    network.accounts.push_back(cheat_account(cheat, key.address(), *parameters));
    if (cheat == Cheat::false_claim) demo->extras_.voters.push_back(false_claimant(crowd, key));
  }
  network.adjust_genesis = [&](v1::Genesis& genesis) { demo->adjust_genesis(genesis); };
  network.adjust_config = [&](size_t /*index*/, node::Config& config) {
    // Otherwise the true claim would come first, and the false one would merely be refused.
    if (plan.cheats.contains(Cheat::false_claim)) config.services.claim_delay_blocks = parameters->move_blocks();
  };
  if (plan.adjust_network) plan.adjust_network(network);
  auto devnet = Devnet::start(network, stop);
  CROSSCHECK_TRY(devnet);
  demo->devnet_ = std::move(*devnet);
  for (const DevnetNode& node : demo->devnet_->nodes()) {
    auto api = client::connect(node.grpc);
    CROSSCHECK_TRY(api);
    demo->nodes_.push_back(std::move(*api));
  }
  demo->start_cheats(plan.folder / "cheats");
  return demo;
}

void Demo::start_cheats(const std::filesystem::path& folder) {
  for (const auto& [cheat, key] : cheats_) {
    workers::Services services;
    services.push_back(cheating_service(cheat));
    client::NodeApi& node = *nodes_[cheat_threads_.size() % nodes_.size()];
    auto worker = std::make_shared<workers::Worker>(node, key, folder, Amount{}, std::move(services));
    cheat_threads_.emplace_back([worker](const std::stop_token& stop) { worker->run(stop); });
  }
}

Verdict Demo::wait_everywhere(Height height) {
  for (size_t index = 0; index < nodes_.size(); ++index) {
    for (Height reached; reached < height;) {
      if (stop_.stop_requested()) return reject(Code::unavailable, "the demo was stopped");
      CROSSCHECK_TRY(devnet_->check_running(index));
      const auto status = client::wait_for_height(*nodes_[index], reached + 1);
      CROSSCHECK_TRY(status);
      reached = {status->height()};
    }
  }
  return {};
}

Verdict Demo::send_to_all_nodes(std::span<const client::Draft> drafts) {
  std::vector<std::future<Result<client::Final>>> shares;
  for (size_t index = 0; index < nodes_.size(); ++index) {
    const size_t first = drafts.size() * index / nodes_.size();
    const auto share = drafts.subspan(first, drafts.size() * (index + 1) / nodes_.size() - first);
    if (share.empty()) continue;
    shares.push_back(std::async(
        std::launch::async, [this, index, share] { return client::send_all(*nodes_[index], share, {.stop = stop_}); }));
  }
  Height last;
  for (auto& share : shares) {
    const auto final = share.get();
    CROSSCHECK_TRY(final);
    last = std::max(last, final->height);
  }
  return wait_everywhere(last);
}

Verdict Demo::vote_and_stake() {
  const auto gather = [this](const auto& drafts_of) {
    std::vector<client::Draft> drafts = drafts_of(*crowd_);
    std::ranges::move(drafts_of(extras_), std::back_inserter(drafts));
    return drafts;
  };
  const std::string& chain_id = genesis_.chain_id();
  const auto poster = client::Wallet(devnet_->nodes().front().home.keys_folder()).unlock(dev_key_name);
  CROSSCHECK_TRY(poster);
  CROSSCHECK_TRY(send_to_all_nodes(client::post_drafts(*poster, crowd_->documents)));
  narrate("voting", fmt::format("posted {}", counted(crowd_->documents.size(), "item")));
  CROSSCHECK_TRY(send_to_all_nodes(gather([](const Crowd& crowd) { return crowd.ballots(); })));
  narrate("voting", fmt::format("{} cast {} on {}", counted(crowd_->voters.size(), "voter"),
                                counted(crowd_->votes(), "vote"), counted(crowd_->relations, "relation")));
  // The chain refuses these once voting has closed, so their success also shows that every ballot was in time.
  const auto commitments = gather([&](const Crowd& crowd) { return crowd.commitments(chain_id, demo_cycle); });
  CROSSCHECK_TRY(send_to_all_nodes(commitments));
  narrate("voting", fmt::format("{} sealed", counted(commitments.size(), "stake")));

  CROSSCHECK_TRY(wait_everywhere({genesis_.parameters().voting_blocks()}));
  CROSSCHECK_TRY(send_to_all_nodes(gather([&](const Crowd& crowd) { return crowd.reveals(chain_id, demo_cycle); })));
  narrate("reveal", fmt::format("{} revealed and locked", counted(commitments.size(), "stake")));
  return {};
}

Result<v1::GetCycleResponse> Demo::follow_cycle() {
  Narrator narrator([this](std::string_view address) { return party_name(parties_, address); });
  while (true) {
    auto state = client::read_cycle(*nodes_.front(), demo_cycle);
    CROSSCHECK_TRY(state);
    narrator.tell(*state);
    const v1::Cycle& cycle = state->cycle();
    if (cycle.stage() == v1::STAGE_UNPAID) {
      return reject(Code::unavailable, "the cycle ended unpaid: {}; run with --dir to keep the nodes' logs",
                    cycle.unpaid_because());
    }
    if (cycle.stage() == v1::STAGE_SETTLED && !contracts::owes_rewards(cycle)) return state;
    if (cycle.stage() == v1::STAGE_SETTLED && state->height() >= cycle.deadline()) {
      return reject(Code::timed_out, "no service claimed the rewards; run with --dir to keep the nodes' logs");
    }
    CROSSCHECK_TRY(wait_everywhere(Height{state->height()} + 1));
  }
}

Verdict Demo::count_holdings(DemoOutcome& outcome) {
  client::NodeApi& node = *nodes_.front();
  const auto issued = [](const v1::Supply& supply) {
    return Amount{supply.genesis() + supply.minted() - supply.burnt()};
  };
  // Accounts are read one by one, and every change of ownership mints or burns, so count until nothing did meanwhile.
  for (auto chain = node.call(v1::GetChainRequest());;) {
    CROSSCHECK_TRY(chain);
    Amount held;
    for (const v1::GenesisAccount& listed : genesis_.accounts()) {
      const auto account = client::account_of(node, Address::of(listed.address()));
      CROSSCHECK_TRY(account);
      const Amount total = contracts::Holdings::of(account->account()).total();
      held += total;
      if (parties_.contains(listed.address())) parties_[listed.address()].after = total;
    }
    const v1::Supply before = chain->supply();
    chain = node.call(v1::GetChainRequest());
    if (chain && chain->supply().minted() == before.minted() && chain->supply().burnt() == before.burnt()) {
      outcome.supply_balanced = held == issued(before);
      outcome.parties = parties_;
      return {};
    }
  }
}

Verdict Demo::compare_nodes(DemoOutcome& outcome) {
  outcome.height = outcome.state.height();
  CROSSCHECK_TRY(wait_everywhere({outcome.height}));
  v1::GetBlockRequest request;
  request.set_height(outcome.height);
  for (const auto& node : nodes_) {
    const auto block = node->call(request);
    CROSSCHECK_TRY(block);
    outcome.state_roots.push_back(block->state_root());
  }
  return {};
}

Result<DemoOutcome> Demo::run() {
  auto outcome = take_through_cycle();
  if (stop_.stop_requested()) return reject(Code::unavailable, "the demo was stopped");
  // A node that has died is the cause of whatever else went wrong.
  for (size_t index = 0; !outcome && index < nodes_.size(); ++index) CROSSCHECK_TRY(devnet_->check_running(index));
  return outcome;
}

Result<DemoOutcome> Demo::take_through_cycle() {
  CROSSCHECK_TRY(vote_and_stake());
  auto state = follow_cycle();
  CROSSCHECK_TRY(state);
  for (std::jthread& thread : cheat_threads_) thread.request_stop();
  auto rows = client::read_rows(*nodes_.front(), state->cycle());
  CROSSCHECK_TRY(rows);
  DemoOutcome outcome{std::move(*state), std::move(*rows)};
  CROSSCHECK_TRY(count_holdings(outcome));
  CROSSCHECK_TRY(compare_nodes(outcome));
  return outcome;
}

std::string party_name(const std::map<Bytes, DemoParty>& parties, std::string_view address) {
  const auto party = parties.find(Bytes(address));
  return party == parties.end() ? short_address(address) : party->second.name;
}

}  // namespace crosscheck::cli
