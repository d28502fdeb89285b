#include "contracts/genesis.h"

#include <utility>

#include "contracts/attester_pool.h"
#include "contracts/bonds.h"
#include "contracts/cycles.h"
#include "contracts/ledger.h"
#include "contracts/producers/epochs.h"
#include "contracts/producers/roster.h"
#include "core/keys.h"

namespace crosscheck::contracts {
namespace {

Verdict check_chain_id(std::string_view chain_id) {
  if (chain_id.empty() || chain_id.size() > 64 ||
      chain_id.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") != std::string_view::npos) {
    return reject(Code::malformed, "a chain id is 1 to 64 lower-case letters, digits, dots, dashes or underscores");
  }
  return {};
}

Result<Address> genesis_key(ByteView bytes) {
  const auto address = Address::parse(bytes);
  if (!address || !is_public_key(*address)) {
    return reject(Code::malformed, "the genesis names {}, which is not a public key", to_hex(bytes));
  }
  return *address;
}

/// Gives an account tokens out of the genesis supply: as a balance or, with a role, as a bond.
Verdict grant(StateDraft& state, const Address& account, uint64_t units, v1::Role role = v1::ROLE_UNSPECIFIED) {
  if (units == 0) return {};
  v1::Supply supply = tables::supply.get(state);
  if (Amount{units} > max_supply - Amount{supply.genesis()}) {
    return reject(Code::out_of_range, "the genesis holds more than {} tokens", max_supply.text());
  }
  supply.set_genesis(supply.genesis() + units);
  tables::supply.put(state, supply);
  credit(state, account, Amount{units});
  if (role == v1::ROLE_UNSPECIFIED) return {};
  return raise_deposit(state, account, role, {deposit_of(tables::accounts.get(state, account), role).amount() + units});
}

Verdict add_genesis_account(StateDraft& state, const v1::Parameters& parameters, const v1::GenesisAccount& account) {
  const auto address = genesis_key(account.address());
  CROSSCHECK_TRY(address);
  if (tables::accounts.find(state, *address)) {
    return reject(Code::malformed, "the genesis lists the account {} twice", address->hex());
  }
  CROSSCHECK_TRY(grant(state, *address, account.balance()));
  CROSSCHECK_TRY(grant(state, *address, account.solver_bond(), v1::ROLE_SOLVER));
  CROSSCHECK_TRY(grant(state, *address, account.validator_bond(), v1::ROLE_VALIDATOR));
  CROSSCHECK_TRY(grant(state, *address, account.attester_bond(), v1::ROLE_ATTESTER));
  if (account.attester_bond() == 0) return {};
  return join_pool(state, parameters, *address, Amount{account.attester_bond()});
}

Verdict add_genesis_producers(StateDraft& state, const v1::Genesis& genesis) {
  const v1::Parameters& parameters = genesis.parameters();
  if (genesis.producers().empty() || std::cmp_greater(genesis.producers_size(), parameters.max_producers())) {
    return reject(Code::out_of_range, "a genesis has 1 to {} producers", parameters.max_producers());
  }
  for (const v1::GenesisProducer& entry : genesis.producers()) {
    const auto key = genesis_key(entry.key());
    CROSSCHECK_TRY(key);
    const auto account = genesis_key(entry.account());
    CROSSCHECK_TRY(account);
    if (tables::beacon_links.find(state, *key) || !Hash::parse(entry.beacon_commitment())) {
      return reject(Code::malformed, "the producer {} must appear once, with a 32-byte beacon commitment", key->hex());
    }
    if (entry.bond() < parameters.producer_bond()) {
      return reject(Code::bond_too_low, "a producer's bond is at least {}", Amount{parameters.producer_bond()}.text());
    }
    if (!tables::accounts.get(state, *account).producer_key().empty()) {
      return reject(Code::malformed, "the account {} stands behind two producers: give each its own", account->hex());
    }
    CROSSCHECK_TRY(grant(state, *account, entry.bond(), v1::ROLE_PRODUCER));
    register_producer_key(state, *key, *account, Hash::of(entry.beacon_commitment()));
    CROSSCHECK_TRY(list_producer(state, parameters, Height{0}, *key, Amount{entry.bond()}));
  }
  begin_first_epoch(state, parameters);
  return {};
}

}  // namespace

Result<Changes> genesis_state(const v1::Genesis& genesis) {
  CROSSCHECK_TRY(check_chain_id(genesis.chain_id()));
  CROSSCHECK_TRY(check_parameters(genesis.parameters()));
  const MemoryState nothing;
  StateDraft state(nothing);
  v1::Chain chain;
  chain.set_chain_id(genesis.chain_id());
  *chain.mutable_parameters() = genesis.parameters();
  tables::chain.put(state, chain);
  for (const v1::GenesisAccount& account : genesis.accounts()) {
    CROSSCHECK_TRY(add_genesis_account(state, genesis.parameters(), account));
  }
  CROSSCHECK_TRY(add_genesis_producers(state, genesis));

  v1::Progress progress;
  progress.set_beacon(Hasher::tagged("crosscheck/first-beacon").add(genesis.chain_id()).finish().str());
  Context context{state, genesis.chain_id(), genesis.parameters(), Height{0}, 0, {}};
  begin_cycle(context, progress);
  tables::progress.put(state, progress);

  Changes changes = state.take_changes();
  audit_supply(nothing, changes);
  return changes;
}

}  // namespace crosscheck::contracts
