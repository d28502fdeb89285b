#pragma once

#include "client/sending.h"

namespace crosscheck::cli {

/// Who votes on what in a load test. Its accounts and items are new, so every vote is a first-time vote.
class Workload {
 public:
  static constexpr uint32_t accounts = 10'000;
  static constexpr uint32_t relations = 100'000;

  explicit Workload(uint32_t votes_per_ballot);

  /// The documents of the items, which must be posted first.
  const std::vector<Bytes>& documents() const { return documents_; }
  std::vector<Address> addresses() const;
  /// Past this many, an account would vote on a relation for the second time.
  uint64_t max_ballots() const { return uint64_t{accounts} * (relations / votes_per_ballot_); }
  /// The most that any one account pays for so many consecutive ballots.
  Amount cost_per_account(const v1::Parameters& parameters, uint64_t ballots) const;

  /// The accounts take turns, and each walks through all the relations from a starting point of its own.
  v1::Message ballot(uint64_t number) const;
  v1::Transaction sign_ballot(uint64_t number, const client::Terms& terms) const;

 private:
  uint32_t votes_per_ballot_;
  std::vector<SecretKey> keys_;
  std::vector<Bytes> documents_;
  /// In random order.
  std::vector<v1::Vote> votes_;
  std::vector<uint32_t> starts_;
};

/// How many signatures one core signs and checks in a second of its own time, at the best of ten trials.
struct SignatureRates {
  double sign = 0;
  double verify = 0;

  static SignatureRates measure();
};

}  // namespace crosscheck::cli
