#include "cli/demo/crowd.h"

#include <map>

#include "client/drafts.h"
#include "contracts/commitments.h"
#include "core/item.h"

namespace crosscheck::cli {
namespace {

using PairIds = std::pair<ItemId, ItemId>;

std::string kind_of_voter(const lab::TableVoter& voter) {
  if (voter.viewpoint.empty() || voter.kind.empty()) return voter.kind + voter.viewpoint;
  return voter.kind + ", " + voter.viewpoint;
}

}  // namespace

Result<Crowd> Crowd::of(const lab::VoteTable& table, std::span<const lab::ItemPair> pairs) {
  Crowd crowd;
  std::set<ItemId> known;
  std::vector<PairIds> relations;
  for (size_t index = 0; index < pairs.size(); ++index) {
    std::vector<ItemId> ids;
    for (const lab::Headline* headline : {&pairs[index].a, &pairs[index].b}) {
      auto document = encode_document({headline->title, headline->url, ""});
      if (!document)
        return reject(Code::malformed, "relation {:?}: {}", table.relations[index], document.error().detail);
      if (known.insert(ids.emplace_back(item_id(*document))).second) crowd.documents.push_back(std::move(*document));
    }
    if (ids[0] == ids[1]) {
      return reject(Code::malformed, "relation {:?} pairs an item with itself: give two", table.relations[index]);
    }
    relations.emplace_back(std::minmax(ids[0], ids[1]));
  }
  crowd.relations = std::set(relations.begin(), relations.end()).size();

  for (uint32_t index = 0; index < table.voters.size(); ++index) {
    const lab::TableVoter& listed = table.voters[index];
    std::map<PairIds, int> votes;
    for (const lab::TableVote& vote : table.votes_of(index)) votes[relations[vote.relation]] = int{vote.value};
    CrowdVoter& voter = crowd.voters.emplace_back(listed.id, kind_of_voter(listed), SecretKey::generate(), listed.stake,
                                                  std::vector<v1::Vote>());
    for (const auto& [pair, value] : votes) voter.votes.push_back(client::vote_on(pair.first, pair.second, value));
  }
  if (std::ranges::none_of(crowd.voters, &CrowdVoter::stakes)) {
    return reject(Code::out_of_range, "no voter has the {} votes, on different pairs of items, that staking takes",
                  scoring::min_row_votes);
  }
  return crowd;
}

uint64_t Crowd::votes() const {
  uint64_t count = 0;
  for (const CrowdVoter& voter : voters) count += voter.votes.size();
  return count;
}

std::vector<v1::GenesisAccount> Crowd::accounts(const v1::Parameters& parameters) const {
  std::vector<v1::GenesisAccount> accounts;
  for (const CrowdVoter& voter : voters) {
    v1::GenesisAccount& account = accounts.emplace_back();
    account.set_address(voter.key.address().str());
    const Amount most_per_vote = Amount{parameters.base_fee()} * 2 + Amount{parameters.unit_fee()};
    account.set_balance((contracts::max_stake + Amount::tokens(1) + most_per_vote * voter.votes.size()).units);
  }
  return accounts;
}

std::vector<client::Draft> Crowd::ballots() const {
  std::vector<client::Draft> drafts;
  for (const CrowdVoter& voter : voters) {
    std::ranges::move(client::ballot_drafts(voter.key, voter.votes), std::back_inserter(drafts));
  }
  return drafts;
}

std::vector<client::Draft> Crowd::commitments(std::string_view chain_id, uint64_t cycle) const {
  std::vector<client::Draft> drafts;
  for (const CrowdVoter& voter : voters) {
    if (voter.stakes())
      drafts.push_back({&voter.key, {client::commit_stake_message(voter.key, chain_id, cycle, voter.stake)}});
  }
  return drafts;
}

std::vector<client::Draft> Crowd::reveals(std::string_view chain_id, uint64_t cycle) const {
  std::vector<client::Draft> drafts;
  for (const CrowdVoter& voter : voters) {
    if (!voter.stakes()) continue;
    drafts.push_back(
        {&voter.key,
         {client::reveal_stake_message(contracts::stake_opening(voter.key, chain_id, cycle, voter.stake))}});
  }
  return drafts;
}

}  // namespace crosscheck::cli
