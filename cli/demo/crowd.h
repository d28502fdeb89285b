#pragma once

#include "client/sending.h"
#include "lab/pairs.h"
#include "lab/vote_table.h"

namespace crosscheck::cli {

struct CrowdVoter {
  /// As the vote file has it.
  std::string id;
  /// What a generator made it, in words. Empty for real people.
  std::string kind;
  SecretKey key;
  Amount stake;
  std::vector<v1::Vote> votes;

  bool stakes() const { return stake > Amount{} && votes.size() >= scoring::min_row_votes; }
};

/// A vote file's voters as accounts, and its relations as pairs of items.
struct Crowd {
  /// Relations that name the same two items are one relation, on which a voter's last vote counts.
  static Result<Crowd> of(const lab::VoteTable& table, std::span<const lab::ItemPair> pairs);

  uint64_t votes() const;
  /// Enough for each voter's stake and fees.
  std::vector<v1::GenesisAccount> accounts(const v1::Parameters& parameters) const;

  /// The transactions of each step. They point into the crowd.
  std::vector<client::Draft> ballots() const;
  std::vector<client::Draft> commitments(std::string_view chain_id, uint64_t cycle) const;
  std::vector<client::Draft> reveals(std::string_view chain_id, uint64_t cycle) const;

  std::vector<Bytes> documents;
  std::vector<CrowdVoter> voters;
  size_t relations = 0;
};

}  // namespace crosscheck::cli
