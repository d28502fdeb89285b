#include "contracts/commitments.h"

namespace crosscheck::contracts {

Verdict check_stake_amount(Amount amount) {
  if (amount < min_stake || amount > max_stake || amount.units % stake_step.units != 0) {
    return reject(Code::out_of_range, "a stake is {} to {} tokens, in steps of {}; {} is not", min_stake.text(),
                  max_stake.text(), stake_step.text(), amount.text());
  }
  return {};
}

v1::RevealStake stake_opening(const SecretKey& key, std::string_view chain_id, uint64_t cycle, Amount amount) {
  static const Hasher tag = Hasher::tagged("crosscheck/stake-secret");
  v1::RevealStake opening;
  opening.set_cycle(cycle);
  opening.set_account(key.address().str());
  opening.set_amount(amount.units);
  opening.set_secret(Hasher(tag).add(key.secret()).add_sized(chain_id).add_integer(cycle).finish().str());
  return opening;
}

Hash stake_commitment(std::string_view chain_id, const v1::RevealStake& opening) {
  static const Hasher tag = Hasher::tagged("crosscheck/stake-commitment");
  return Hasher(tag)
      .add_sized(chain_id)
      .add_integer(opening.cycle())
      .add(opening.account())
      .add_integer(opening.amount())
      .add(opening.secret())
      .finish();
}

std::optional<v1::RevealStake> recover_stake_opening(const SecretKey& key, std::string_view chain_id, uint64_t cycle,
                                                     ByteView commitment) {
  v1::RevealStake opening = stake_opening(key, chain_id, cycle, min_stake);
  for (Amount amount = min_stake; amount <= max_stake; amount += stake_step) {
    opening.set_amount(amount.units);
    if (stake_commitment(chain_id, opening).view() == commitment) return opening;
  }
  return std::nullopt;
}

Hash bid_seal(std::string_view chain_id, uint64_t cycle, const Address& solver, const v1::Solution& solution) {
  static const Hasher tag = Hasher::tagged("crosscheck/bid-seal");
  return Hasher(tag)
      .add_sized(chain_id)
      .add_integer(cycle)
      .add(solver)
      .add_integer(solution.rank())
      .add(solution.u_root())
      .add(solution.v_root())
      .add(solution.error_root())
      .finish();
}

Hash salt_digest(std::string_view chain_id, uint64_t cycle, uint32_t draw) {
  static const Hasher tag = Hasher::tagged("crosscheck/salt");
  return Hasher(tag).add_sized(chain_id).add_integer(cycle).add_integer(draw).finish();
}

Hash salt_hash(const Signature& salt) {
  static const Hasher tag = Hasher::tagged("crosscheck/salt-hash");
  return Hasher(tag).add(salt).finish();
}

}  // namespace crosscheck::contracts
