#include "cli/founding.h"

#include "client/wallet.h"
#include "contracts/beacon.h"
#include "node/sponsor/sponsor_key.h"
#include "p2p/transport/identity.h"

namespace crosscheck::cli {

Bytes NodeKey::node_id() const { return p2p::node_id_of(p2p::NodeSecret::of(seed)).str(); }

FounderKeys Founder::keys(std::string_view chain_id) const {
  return {signing_key.address(), contracts::first_beacon_commitment(signing_key, chain_id), operator_key.address(),
          dev_key.address(), sponsor_key.address()};
}

void FounderKeys::join(v1::Genesis& genesis) const {
  const v1::Parameters& parameters = genesis.parameters();
  const auto add_account = [&](const Address& address, Amount balance) -> v1::GenesisAccount& {
    v1::GenesisAccount& account = *genesis.add_accounts();
    account.set_address(address.str());
    account.set_balance(balance.units);
    return account;
  };
  add_account(dev, founding_balance);

  v1::GenesisAccount& bonded = add_account(runner, founding_balance);
  // Enough to bid while the last bid is still examined, to take every seat of a draw, and to dispute a whole round.
  bonded.set_solver_bond((Amount{parameters.bid_bond()} * 2).units);
  bonded.set_attester_bond((Amount{parameters.seat_bond()} * parameters.seats()).units);
  bonded.set_validator_bond((Amount{parameters.challenge_bond()} * 16).units);

  add_account(sponsor, node::is_for_testing(genesis.chain_id()) ? founding_balance : node::reveal_reserve);

  v1::GenesisProducer& producer = *genesis.add_producers();
  producer.set_key(signing.str());
  producer.set_account(runner.str());
  producer.set_bond(parameters.producer_bond());
  producer.set_beacon_commitment(beacon_commitment.str());
}

Verdict Founder::write_keys(const node::Home& home) const {
  const client::Wallet wallet(home.keys_folder());
  CROSSCHECK_TRY(wallet.check_vacant(dev_key_name));
  CROSSCHECK_TRY(wallet.add(operator_key_name, operator_key, passphrase));
  CROSSCHECK_TRY(wallet.add(dev_key_name, dev_key, passphrase));
  CROSSCHECK_TRY(node::write_secret_file(node::sponsor_key_file(home), sponsor_key.secret()));
  CROSSCHECK_TRY(node::write_secret_file(home.node_key_file(), node_key.seed));
  return node::write_signing_key(home, signing_key);
}

Verdict Founder::write_home(const node::Home& home, const node::Config& config, const v1::Genesis& genesis) const {
  CROSSCHECK_TRY(write_keys(home));
  CROSSCHECK_TRY(node::write_config(home, config));
  return node::write_genesis(home, genesis);
}

v1::Genesis empty_genesis(std::string_view name, const v1::Parameters& parameters) {
  v1::Genesis genesis;
  genesis.set_chain_id(fmt::format("{}-{}", name, to_hex(random_bytes(4))));
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  genesis.set_time_ms(std::chrono::duration_cast<std::chrono::milliseconds>(now).count());
  *genesis.mutable_parameters() = parameters;
  return genesis;
}

}  // namespace crosscheck::cli
