#pragma once

#include "core/amount.h"
#include "core/keys.h"
#include "crosscheck/v1/transaction.pb.h"

/// What stakers, solvers and attesters commit to before they show it.
namespace crosscheck::contracts {

inline constexpr Amount min_stake = Amount::tokens(1);
inline constexpr Amount max_stake = Amount::tokens(5);
inline constexpr Amount stake_step{10'000};

Verdict check_stake_amount(Amount amount);

/// The opening of a stake. Its secret derives from the key and the cycle, so nothing needs saving.
v1::RevealStake stake_opening(const SecretKey& key, std::string_view chain_id, uint64_t cycle, Amount amount);
Hash stake_commitment(std::string_view chain_id, const v1::RevealStake& opening);
/// Finds the opening of a commitment that this key made, by trying every amount.
std::optional<v1::RevealStake> recover_stake_opening(const SecretKey& key, std::string_view chain_id, uint64_t cycle,
                                                     ByteView commitment);

Hash bid_seal(std::string_view chain_id, uint64_t cycle, const Address& solver, const v1::Solution& solution);

/// An attester's salt is its signature over this.
Hash salt_digest(std::string_view chain_id, uint64_t cycle, uint32_t draw);
Hash salt_hash(const Signature& salt);

}  // namespace crosscheck::contracts
