#pragma once

#include "tests/support/local_chain.h"
#include "workers/workings.h"

/// The steps of a cycle, taken by hand.
namespace crosscheck::testing {

std::string voter_name(size_t index);
/// "prefix0", "prefix1"...
std::vector<std::string> numbered(const std::string& prefix, size_t count);

ItemId item_number(uint32_t number);
/// Relation n is between items n and n + 1.
v1::Vote vote_on_relation(uint32_t relation, int value);
/// Adds to the next block the items of relations 0 to count - 1.
void post_relations(LocalChain& chain, const std::string& poster, uint32_t count);
/// Adds to the next block as many ballots as it takes.
void cast(LocalChain& chain, const std::string& voter, std::span<const v1::Vote> votes);

/// In fill_matrix(), it always votes 0, and so earns nothing under held-out scoring.
inline constexpr size_t constant_voter = 20;

/// Voter i votes on `lengths[i]` neighbouring relations out of `relations`, taking one of two sides, and stakes. The
/// chain is then taken to the end of the reveal stage.
void fill_matrix(LocalChain& chain, const std::vector<uint32_t>& lengths, uint32_t relations);

/// Seeded factors of modest size. They fit badly, but their trees are true.
scoring::Factors arbitrary_factors(const scoring::Matrix& matrix, uint32_t rank, uint64_t seed);
std::shared_ptr<const scoring::Matrix> matrix_of(LocalChain& chain, uint64_t cycle = 1);
workers::Workings arbitrary_workings(LocalChain& chain, uint64_t seed = 1, uint64_t cycle = 1);

/// A chain with a small matrix in cycle 1, at the start of its bid stage. Everyone named is funded. Each attester has
/// bonded one seat, and the committee is as large as the pool, so all of them are drawn.
struct CourtPlan {
  std::vector<std::string> attesters = numbered("attester", 3);
  std::vector<std::string> others = {"solver", "rival", "validator", "watcher"};
  std::vector<uint32_t> lengths = {10, 11};
  uint32_t relations = 12;
  v1::Parameters parameters = quick_parameters();
  /// For a committee that is smaller than the pool.
  std::optional<uint32_t> seats;
};
LocalChain court(const CourtPlan& plan = {});

struct Offer {
  std::string solver;
  v1::Solution solution;
};
/// Bonds, seals and opens the bids, and ends the open stage.
void make_bids(LocalChain& chain, const std::vector<Offer>& offers, uint64_t cycle = 1);
/// Adds a bond and a sealed bid to the next block.
void seal(LocalChain& chain, const Offer& offer, uint64_t cycle = 1);
v1::Message opening_of(uint32_t bid, const v1::Solution& solution, uint64_t cycle = 1);
/// The same roots, with the error's sum changed.
v1::Solution claiming_error(v1::Solution solution, int64_t error);

Signature salt_of(const LocalChain& chain, const std::string& attester, uint64_t cycle = 1);
/// Says the same of every bid of the draw: that it holds these factors or, given none, that they are unavailable.
v1::Message attestation(const LocalChain& chain, const std::string& attester, const workers::Workings* held,
                        uint64_t cycle = 1);
/// Vouches for every bid with made-up roots.
v1::Message lazy_attestation(const LocalChain& chain, const std::string& attester, uint64_t cycle = 1);
v1::Message salt_message(const LocalChain& chain, const std::string& attester, uint64_t cycle = 1);
/// Ends the attest stage, has each of these reveal its salt if it can, and ends the salt stage.
void reveal_salts(LocalChain& chain, const std::vector<std::string>& attesters, uint64_t cycle = 1);
/// Each of these that has a seat gives the same answer; then the salts are revealed.
void attest_all(LocalChain& chain, const std::vector<std::string>& attesters, const workers::Workings* held,
                uint64_t cycle = 1);

v1::Message challenge_of(const LocalChain& chain, const v1::Target& target, uint64_t cycle = 1);
v1::Message sample_of(const LocalChain& chain, const v1::Target& target, uint32_t row, Amount max_price = {});
/// Adds a challenge bond and the challenge to the next block.
Verdict challenge(LocalChain& chain, const std::string& challenger, const v1::Target& target, uint64_t cycle = 1);
/// The move of someone who believes `workings`.
v1::Message move_in(const LocalChain& chain, uint32_t dispute, const workers::Workings& workings);
v1::Message pick_in(const LocalChain& chain, uint32_t dispute, uint32_t index);
v1::Message claim_of(const workers::Workings& workings, uint32_t row, uint64_t cycle = 1);

}  // namespace crosscheck::testing
