#include "cli/demo/town.h"

#include <random>

#include "cli/output.h"
#include "client/drafts.h"
#include "client/grpc_node.h"
#include "client/queries.h"
#include "core/item.h"
#include "core/waiting.h"
#include "lab/headlines.h"
#include "node/sponsor/sponsor_key.h"

namespace crosscheck::cli {
namespace {

constexpr uint64_t stories_per_cycle = 10;

/// Of each ten voters, six share one viewpoint, three another, and one votes at random. All but the last read a plain
/// report as a person would, with the odd slip. On every third story, each viewpoint finds its own meaning in the
/// report that takes no side.
int town_vote(uint32_t voter, uint64_t story, int deserved, std::mt19937_64& random) {
  if (voter % 10 == 9 || random() % 100 < 8) return static_cast<int>(random() % 3) - 1;
  if (deserved != 0 || story % 3 != 0) return deserved;
  return voter % 10 < 6 ? 1 : -1;
}

Crowd town_crowd(std::string_view chain_id, uint64_t cycle) {
  Crowd crowd;
  for (uint32_t index = 0; index < Town::voters; ++index) {
    crowd.voters.push_back({.key = SecretKey::from_public_seed(fmt::format("{} town voter {}", chain_id, index)),
                            .stake = Amount::tokens(2 + index % 4)});
  }
  const auto post = [&](const std::string& title) {
    return item_id(crowd.documents.emplace_back(encode_document({title, "", "A made-up story."}).value()));
  };
  std::mt19937_64 random(cycle);
  for (uint64_t number = (cycle - 1) * stories_per_cycle; number < cycle * stories_per_cycle; ++number) {
    const lab::MadeUpStory story = lab::make_up_story(number);
    const ItemId claim = post(story.claim);
    for (const int deserved : {-1, 0, 1}) {
      const ItemId report = post(story.reports.at(deserved + 1));
      for (uint32_t index = 0; index < Town::voters; ++index) {
        if (random() % 100 < 15) continue;
        crowd.voters[index].votes.push_back(client::vote_on(claim, report, town_vote(index, number, deserved, random)));
      }
    }
  }
  return crowd;
}

}  // namespace

Result<std::unique_ptr<Town>> Town::start(std::span<const DevnetNode> nodes, const std::stop_token& stop) {
  const auto patron = node::load_sponsor_key(nodes.front().home);
  CROSSCHECK_TRY(patron);
  std::unique_ptr<Town> town(new Town(*patron));
  for (const DevnetNode& node : nodes) {
    auto api = client::connect(node.grpc);
    CROSSCHECK_TRY(api);
    town->nodes_.push_back(std::move(*api));
  }
  CROSSCHECK_TRY(town->step(*town->nodes_.front(), stop));
  town->thread_ = std::jthread([town = town.get()](const std::stop_token& ending) { town->run(ending); });
  return town;
}

Verdict Town::vote(client::NodeApi& node, const v1::GetChainResponse& chain, const client::Patience& patience) const {
  const Crowd crowd = town_crowd(chain.chain_id(), chain.voting_cycle());
  std::vector<Address> poor;
  for (const CrowdVoter& voter : crowd.voters) {
    const auto account = client::account_of(node, voter.key.address());
    CROSSCHECK_TRY(account);
    if (Amount{account->account().balance()} < Amount::tokens(6)) poor.push_back(voter.key.address());
  }
  std::vector<client::Draft> preparations = client::post_drafts(patron_, crowd.documents);
  std::ranges::move(client::payment_drafts(patron_, poor, Amount::tokens(20)), std::back_inserter(preparations));
  CROSSCHECK_TRY(client::send_all(node, preparations, patience));

  std::vector<client::Draft> drafts = crowd.ballots();
  std::ranges::move(crowd.commitments(chain.chain_id(), chain.voting_cycle()), std::back_inserter(drafts));
  for (const auto& fate : client::send_each(node, drafts, patience)) {
    // A devnet can resume in a cycle's last blocks. The next cycle is soon enough.
    if (!fate && fate.error().code != Code::wrong_stage) return std::unexpected(fate.error());
  }
  return {};
}

Verdict Town::step(client::NodeApi& node, const std::stop_token& stop) {
  const auto chain = node.call(v1::GetChainRequest());
  CROSSCHECK_TRY(chain);
  const client::Patience patience{std::chrono::seconds(20), stop};
  for (const v1::Cycle& cycle : chain->cycles()) {
    if (cycle.stage() != v1::STAGE_REVEAL || cycle.number() <= revealed_cycle_) continue;
    const Crowd crowd = town_crowd(chain->chain_id(), cycle.number());
    for (const auto& fate : client::send_each(node, crowd.reveals(chain->chain_id(), cycle.number()), patience)) {
      // After a restart some are revealed already, or were never committed.
      if (!fate && fate.error().code >= Code::busy) return std::unexpected(fate.error());
    }
    revealed_cycle_ = cycle.number();
  }
  if (chain->voting_cycle() <= voted_cycle_) return {};
  CROSSCHECK_TRY(vote(node, *chain, patience));
  voted_cycle_ = chain->voting_cycle();
  return {};
}

void Town::run(const std::stop_token& stop) {
  std::set<Code> told;
  for (size_t turn = 0; !wait_for_stop(stop, std::chrono::milliseconds(100));) {
    const Verdict stepped = step(*nodes_[turn % nodes_.size()], stop);
    if (stepped || stop.stop_requested()) continue;
    if (told.insert(stepped.error().code).second) progress("The crowd will try again: {}", stepped.error().detail);
    ++turn;
  }
}

}  // namespace crosscheck::cli
