#pragma once

#include "crosscheck/v1/state.pb.h"
#include "node/config.h"

namespace crosscheck::node {

/// The key of the account that pays for grants and reveals. It is apart from the wallet, so that no request from a
/// stranger comes near a key that holds much.
inline std::filesystem::path sponsor_key_file(const Home& home) { return home.root / "sponsor.key"; }

/// What the faucet leaves to the sponsor, for the fees of reveals.
inline constexpr Amount reveal_reserve = Amount::tokens(100);

/// Whether the chain's tokens are for giving away. Its id is in every signature, so no setting can change this.
inline bool is_for_testing(std::string_view chain_id) {
  return chain_id.starts_with("devnet-") || chain_id.starts_with("testnet-");
}

/// Makes the key if the home has none.
Result<SecretKey> load_sponsor_key(const Home& home);

/// With the least fee. The same message and expiry always give the same transaction.
v1::Transaction sign_as_sponsor(const SecretKey& key, const v1::Chain& chain, v1::Message message, Height expiry);

}  // namespace crosscheck::node
